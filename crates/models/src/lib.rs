//! Gets and runs the model that turns text into vectors.
//!
//! Invariant: only [`Model::download`] uses the network, and nothing calls it until a person chooses a model.

mod catalogue;
mod download;
mod embedder;

use std::path::PathBuf;

pub use catalogue::{Model, Published};
pub use download::{Hub, Progress};
pub use embedder::Embedder;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no model called `{0}`")]
    UnknownName(String),
    #[error("the model {0} is not downloaded")]
    NotDownloaded(&'static str),
    #[error("cannot download {url}: {why}")]
    Download { url: String, why: String },
    #[error("the download was stopped")]
    Cancelled,
    #[error("{} does not have the checksum that it was published with", .0.display())]
    Checksum(PathBuf),
    #[error("cannot use {}: {source}", path.display())]
    File { path: PathBuf, source: std::io::Error },
    #[error("{} does not hold a BERT sentence model: {why}", folder.display())]
    Unsuitable { folder: PathBuf, why: String },
    #[error("the model failed: {0}")]
    Run(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn file(path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::File { path: path.into(), source }
    }
}
