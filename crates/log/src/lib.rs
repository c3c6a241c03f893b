//! The event log, which is the only truth, and the receipts that are kept beside it.
//!
//! Invariant: when [`Log::append`] returns, its events are on the disk. Everything else in a home can be made again
//! from them.

mod database;
mod decode;
mod encode;
mod log;
mod receipts;

#[allow(clippy::large_enum_variant)]
mod stored {
    include!(concat!(env!("OUT_DIR"), "/stored.v1.rs"));
}

use std::path::PathBuf;

use tacit_knowledge::StreamId;

pub use log::{Batch, Log};
pub use receipts::Receipts;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} was written by a newer Tacit (format {found}; this one reads up to {known})", path.display())]
    Newer { path: PathBuf, found: u32, known: u32 },
    #[error("event {position} of {stream} was written by a newer Tacit")]
    NewerEvent { stream: StreamId, position: u64 },
    #[error("event {position} of {stream} is damaged")]
    Damaged { stream: StreamId, position: u64 },
    #[error("{0} has moved on since the command was decided")]
    Conflict(StreamId),
    #[error("the log cannot be used: {0}")]
    Sqlite(#[from] rusqlite::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

#[cfg(test)]
mod tests;
