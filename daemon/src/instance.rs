//! Ensures that only one daemon runs for a home.
//!
//! The kernel releases the lock when the process ends, even after a crash. So a leftover lock file or socket is
//! harmless.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tacit_api::Home;
use tokio::net::UnixListener;

use crate::Error;

/// How long to wait for the lock. A daemon that was just killed, or a client that is checking for one, holds it
/// briefly.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Instance {
    lock: File,
    socket: PathBuf,
}

impl Instance {
    pub fn claim(home: &Home) -> Result<Self, Error> {
        let mut lock = File::options().create(true).truncate(false).write(true).open(home.lock_file())?;
        let started = Instant::now();
        loop {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_TIMEOUT => {
                    std::thread::sleep(Duration::from_millis(10))
                }
                Err(TryLockError::WouldBlock) => return Err(Error::AlreadyRunning),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        lock.set_len(0)?;
        // Errors are ignored, so that the daemon can start and answer reads on a full disk.
        let _ = writeln!(lock, "{}", std::process::id());
        let _ = fs::write(home.version_file(), env!("CARGO_PKG_VERSION"));
        let instance = Self { lock, socket: home.socket()? };
        instance.remove_socket()?;
        Ok(instance)
    }

    pub fn socket(&self) -> &Path {
        &self.socket
    }

    pub fn listen(&self) -> io::Result<UnixListener> {
        let listener = UnixListener::bind(&self.socket)?;
        fs::set_permissions(&self.socket, Permissions::from_mode(0o600))?;
        Ok(listener)
    }

    pub fn remove_socket(&self) -> io::Result<()> {
        tacit_platform::files::remove_if_present(&self.socket)
    }

    /// Keeps the lock until the process exits. Whoever gets it next then knows that all of this daemon's files are
    /// closed.
    pub fn hold_until_exit(self) {
        std::mem::forget(self.lock);
    }
}
