//! A scratch home and project, and what `/proc` says of the daemon.

pub mod agents;
pub mod workload;

use std::error::Error;
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Bench(pub tempfile::TempDir);

impl Bench {
    /// With an empty project, and a home that has only this configuration.
    pub fn new(config: &str) -> Result<Self> {
        let bench = Self(tempfile::tempdir()?);
        [bench.project(), bench.home()].iter().try_for_each(fs::create_dir)?;
        bench.configure(config).map(|()| bench)
    }

    pub fn configure(&self, config: &str) -> Result<()> {
        Ok(fs::write(self.home().join("config.toml"), config)?)
    }

    pub fn home(&self) -> PathBuf {
        self.0.path().join("home")
    }

    pub fn project(&self) -> PathBuf {
        self.0.path().join("project")
    }

    pub fn tacit(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tacit"));
        command.args(arguments).current_dir(self.project()).env("TACIT_HOME", self.home());
        command
    }

    pub fn json(&self, arguments: &[&str]) -> Result<Value> {
        Ok(serde_json::from_slice(&output_of(self.tacit(arguments).arg("--json"))?)?)
    }

    pub fn fed(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>> {
        let mut file = tempfile::tempfile()?;
        file.write_all(input.as_bytes()).and_then(|()| file.rewind())?;
        output_of(self.tacit(arguments).stdin(file))
    }

    pub fn git(&self, arguments: &[&str]) -> Result<()> {
        let settings = ["-c", "user.name=Tacit", "-c", "user.email=tacit@example.test", "-c", "gc.auto=0"];
        let mut git = Command::new("git");
        git.args(settings).args(arguments).current_dir(self.project()).env("GIT_CONFIG_GLOBAL", "/dev/null");
        output_of(&mut git).map(drop)
    }

    /// The daemon's folder in `/proc`.
    pub fn process(&self) -> Result<PathBuf> {
        Ok(format!("/proc/{}", self.json(&["status"])?["pid"]).into())
    }

    /// Returns once the model has loaded, and embedded everything.
    pub fn settle(&self) -> Result<()> {
        while let status = self.json(&["status"])?
            && (status["pending"] != 0 || status["model"].is_null())
        {
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        let _ = self.tacit(&["stop"]).output();
    }
}

pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output()?;
    if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

pub fn megabytes(process: &Path, field: &str) -> Result<u64> {
    let status = fs::read_to_string(process.join("status"))?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()).ok_or(field)?;
    Ok(kilobytes.parse::<u64>()? * 1024 / 1_000_000)
}

/// Summed over its threads, to the nanosecond.
pub fn processor_time(process: &Path) -> Result<Duration> {
    let of_thread = |thread: fs::DirEntry| {
        fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
    };
    Ok(Duration::from_nanos(fs::read_dir(process.join("task"))?.flatten().filter_map(of_thread).sum()))
}
