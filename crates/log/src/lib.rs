//! The event log, which is the only truth, and what is kept beside it: receipts, and a laptop's outbox.
//!
//! Invariant: when [`Log::append`] returns, its events are on the disk. Everything else in a home can be made again
//! from them.

mod backend;
mod database;
mod decode;
mod encode;
pub mod export;
mod export_text;
mod fail_point;
mod log;
mod logs;
mod outbox;
mod postgres;
mod receipts;
mod roster;
// A salvage writes a new log while no ledger has one open.
#[allow(clippy::disallowed_methods)]
mod salvage;
mod sqlite;
pub mod wire;

#[allow(clippy::large_enum_variant)]
mod stored {
    include!(concat!(env!("OUT_DIR"), "/stored.v1.rs"));
}

use std::path::PathBuf;

use tacit_knowledge::StreamId;

pub use fail_point::fail_point;
pub use log::Log;
pub use logs::{AppendListener, OrganisationLogs};
pub use outbox::{Outbox, OutboxEntry};
pub use receipts::Receipts;
pub use salvage::{SalvageReport, damaged_copies, salvage};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} was written by a newer Tacit (format {found}; this one reads up to {known})", path.display())]
    Newer { path: PathBuf, found: u32, known: u32 },
    #[error("{} has format {found}, which no release of Tacit reads; move it away to start an empty log", path.display())]
    Older { path: PathBuf, found: u32 },
    #[error("event {position} of {stream} was written by a newer Tacit")]
    NewerEvent { stream: StreamId, position: u64 },
    #[error("event {position} of {stream} is damaged")]
    Damaged { stream: StreamId, position: u64 },
    #[error("the log's file has been emptied")]
    Emptied,
    #[error("another write reached {0} after the command was decided")]
    Conflict(StreamId),
    #[error("the log cannot be used: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("the log's folder cannot be used: {0}")]
    Io(#[from] std::io::Error),
    /// A write that fails with this error may still have been committed.
    #[error("the server's database is unavailable: {0}")]
    Unavailable(String),
    #[error("the database cannot be used with this URL: {0}")]
    BadDatabase(String),
    #[error("this node has organisations in its embedded logs that the database lacks")]
    NotMoved,
    #[error("the logs are in PostgreSQL already")]
    AlreadyMoved,
    #[error("that database belongs to another Tacit server")]
    DatabaseInUse,
}

impl Error {
    pub fn is_disk_full(&self) -> bool {
        match self {
            Self::Sqlite(error) => error.sqlite_error_code() == Some(rusqlite::ErrorCode::DiskFull),
            Self::Io(error) => error.kind() == std::io::ErrorKind::StorageFull,
            _ => false,
        }
    }

    pub fn is_damage(&self) -> bool {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        match self {
            Self::Sqlite(error) => {
                error.sqlite_error_code().is_none_or(|code| [DatabaseCorrupt, NotADatabase].contains(&code))
            }
            Self::Damaged { .. } | Self::Emptied => true,
            _ => false,
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

#[cfg(test)]
#[allow(clippy::disallowed_methods)]
mod tests;
