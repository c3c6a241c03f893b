//! Makes this the one daemon of its home.
//!
//! The lock is the kernel's, so it ends with the process however that ends. A lock file or a socket that is left
//! behind means nothing.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tacit_api::Home;
use tokio::net::UnixListener;

use crate::Error;

/// A daemon that was just killed, or a client that is asking whether one runs, holds the lock for a moment.
const PATIENCE: Duration = Duration::from_secs(2);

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
                Err(TryLockError::WouldBlock) if started.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(10))
                }
                Err(TryLockError::WouldBlock) => return Err(Error::AlreadyRunning),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        lock.set_len(0)?;
        // A full disk must not keep it from answering reads.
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
        fs::remove_file(&self.socket)
            .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
    }

    /// A free lock then means that the process is gone, with every file that it had open.
    pub fn hold_until_exit(self) {
        std::mem::forget(self.lock);
    }
}
