//! The home's paths, small files, child processes, and all that differs between Linux and macOS.

pub mod allocator;
pub mod child;
pub mod files;
mod home;

use std::path::{Path, PathBuf};

pub use home::Home;

/// Lowers the calling thread's priority. It does nothing on macOS, where `nice` would slow the whole process.
pub fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

/// Lets this process open more files, as far as the system allows. launchd gives a job 256, and macOS watches one
/// folder for every twelve.
pub fn raise_open_file_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    /// macOS refuses more.
    const WANTED: u64 = 10_240;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let allowed = maximum.map_or(WANTED, |maximum| maximum.min(WANTED));
    if current.is_some_and(|current| current < allowed) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), maximum });
    }
}

/// The absolute path that an environment variable names.
pub fn path_from_env(variable: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(variable)?).ok()
}

/// The folder in which desktop applications keep their settings. `user` is the user's home folder.
pub fn application_settings(user: &Path) -> PathBuf {
    if cfg!(target_os = "macos") {
        user.join("Library/Application Support")
    } else {
        path_from_env("XDG_CONFIG_HOME").unwrap_or_else(|| user.join(".config"))
    }
}

/// Whether this process ignores a signal, as it does under `nohup`. Always false on macOS, which has no `/proc`.
pub fn is_signal_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
