//! The rest of a test's machine: the user's own files, and the programs that are installed.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tacit_agents::adapters;

use super::Tacit;

/// What Tacit looks for on the `PATH`. A test finds only the stand-ins that it installs.
static HIDDEN: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let agents = adapters::names().filter_map(adapters::named).flat_map(|agent| agent.locate(Path::new("/")).programs);
    agents.copied().chain(["launchctl", "systemctl", "tacit", "tacitd"]).collect()
});

/// The inherited `PATH`, with each folder that has a hidden program replaced by links to its other programs.
pub fn bare_path() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| {
        let bare = |folder: PathBuf| {
            if HIDDEN.iter().all(|name| !folder.join(name).exists()) {
                return folder;
            }
            let links =
                Path::new(env!("CARGO_TARGET_TMPDIR")).join("path").join(folder.to_string_lossy().replace('/', "_"));
            fs::create_dir_all(&links).unwrap();
            for entry in fs::read_dir(&folder).unwrap().flatten() {
                if HIDDEN.iter().all(|name| entry.file_name() != *name) {
                    // It may be there from an earlier run.
                    let _ = symlink(entry.path(), links.join(entry.file_name()));
                }
            }
            links
        };
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = std::env::split_paths(&inherited).filter(|folder| folder.is_absolute()).map(bare);
        std::env::join_paths(folders).unwrap().into_string().unwrap()
    });
    &PATH
}

impl Tacit {
    /// A path under the scratch `HOME`.
    pub fn user_file(&self, path: &str) -> PathBuf {
        self.root.join("user").join(path)
    }

    pub fn write_user_file(&self, path: &str, content: impl AsRef<[u8]>) {
        self.write(self.user_file(path).to_str().unwrap(), content);
    }

    #[track_caller]
    pub fn read_user_file(&self, path: &str) -> String {
        fs::read_to_string(self.user_file(path)).unwrap()
    }

    /// Puts a shell script first on the `PATH`.
    pub fn install_script(&self, name: &str, script: &str) -> PathBuf {
        let (source, program) = (self.root.join("bin/.source"), self.root.join("bin").join(name));
        self.write(source.to_str().unwrap(), format!("#!/bin/sh\n{script}\n"));
        // A file that this process wrote could still be open in a child of another test, and so too busy to run.
        assert!(self.program("install").args([&source, &program]).status().unwrap().success());
        program
    }

    /// Puts a link to `tacit` first on the `PATH`, as a package manager does.
    pub fn install_link(&self) -> PathBuf {
        let link = self.root.join("bin/tacit");
        fs::create_dir_all(self.root.join("bin")).unwrap();
        symlink(env!("CARGO_BIN_EXE_tacit"), &link).unwrap();
        link
    }

    /// Stands in for `systemctl` or `launchctl`. It runs the daemon as the installed unit says.
    pub fn install_manager(&self, name: &str) {
        self.install_script(name, include_str!("service-manager.sh"));
    }
}
