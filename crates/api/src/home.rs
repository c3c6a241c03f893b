//! Where one daemon keeps its files. The daemon and its clients must agree on this.

use std::fs::{DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

/// A socket's path must fit in 104 bytes on macOS, and 108 on Linux.
const LONGEST_SOCKET_PATH: usize = 100;

#[derive(Clone, Debug)]
pub struct Home {
    config: PathBuf,
    /// Holds the data, the logs, the lock and the socket.
    state: PathBuf,
}

impl Home {
    /// `TACIT_HOME`, or else the XDG folders.
    pub fn from_env() -> io::Result<Self> {
        if let Some(home) = std::env::var_os("TACIT_HOME").filter(|home| !home.is_empty()) {
            return Ok(Self::at(&std::path::absolute(home)?));
        }
        let folders = etcetera::choose_base_strategy().map_err(io::Error::other)?;
        Ok(Self { config: folders.config_dir().join("tacit"), state: folders.data_dir().join("tacit") })
    }

    /// Everything in one folder, whose path must be absolute.
    pub fn at(folder: &Path) -> Self {
        Self { config: folder.into(), state: folder.into() }
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn data_folder(&self) -> PathBuf {
        self.state.join("data")
    }

    pub fn logs_folder(&self) -> PathBuf {
        self.state.join("logs")
    }

    /// The daemon holds a lock on this file for as long as it runs.
    pub fn lock_file(&self) -> PathBuf {
        self.state.join("tacitd.lock")
    }

    /// Makes the folders, for their owner alone.
    pub fn create(&self) -> io::Result<()> {
        [self.data_folder(), self.logs_folder()].iter().try_for_each(|folder| private_folder(folder))
    }

    /// Whether a daemon has this home, answering or not.
    pub fn is_locked(&self) -> bool {
        File::open(self.lock_file()).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// In the home, or in a private folder under `/tmp` when the home's path is too long for a socket.
    pub fn socket(&self) -> io::Result<PathBuf> {
        let state = self.state.canonicalize().unwrap_or_else(|_| self.state.clone());
        let socket = state.join("tacitd.sock");
        if socket.to_str().is_some_and(|path| path.len() <= LONGEST_SOCKET_PATH) {
            return Ok(socket);
        }
        let user = rustix::process::geteuid().as_raw();
        let folder = PathBuf::from(format!("/tmp/tacit-{user}"));
        private_folder(&folder)?;
        // Anyone can make a folder in /tmp, and would then be able to pose as the daemon.
        let found = folder.symlink_metadata()?;
        if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
            return Err(io::Error::other(format!("{} is not a private folder of yours", folder.display())));
        }
        Ok(folder.join(format!("{:08x}.sock", crc32fast::hash(state.as_os_str().as_bytes()))))
    }
}

fn private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}
