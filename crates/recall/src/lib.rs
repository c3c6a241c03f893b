//! Finds what one request needs, and renders it for an agent.
//!
//! Invariant: the index only nominates. Each learning is read from the knowledge view and checked for access, status,
//! reach and freshness just before it leaves.

mod context;
mod ranking;
mod relevance;
mod render;
mod search;

pub use context::{Context, MOST_REFERENCES, Request};
pub use search::{Checked, Meaning, Search};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] tacit_store::Error),
    #[error(transparent)]
    Index(#[from] tacit_index::Error),
}

pub type Result<T> = std::result::Result<T, Error>;
