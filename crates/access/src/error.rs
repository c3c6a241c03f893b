//! Why a request failed. No message here holds a learning's text, so any of them may be logged.

use std::path::PathBuf;

use tacit_knowledge::{Id, Refusal, StreamId};
use tacit_ledger::Error as LedgerError;

/// The error of every service of the engine.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Citation(#[from] tacit_sources::CitationError),
    #[error(transparent)]
    Git(#[from] tacit_sources::GitFailure),
    #[error("`{prefix}` is the start of several ids: {}", ids.iter().map(|id| id.to_string()).collect::<Vec<_>>().join(", "))]
    Ambiguous { prefix: String, ids: Vec<Id> },
    #[error("{0} looks like a secret, and a name cannot be masked")]
    SecretName(&'static str),
    #[error("cannot use the folder `{}`: {why}", path.display())]
    Folder { path: PathBuf, why: String },
    #[error("the request does not say which folder it was made in")]
    NoFolder,
    #[error(
        "a server has no checkouts: it cites no files, and knows a project only by a remote or a name of the team's"
    )]
    NoCheckouts,
    #[error("no project is called `{0}`")]
    UnknownProject(String),
    #[error("no observation in that conversation has the id `{0}`")]
    UnknownObservation(String),
    #[error("`{0}` is not an episode of this project")]
    UnknownEpisode(String),
    #[error("Git knows no revision `{0}` that shares history with this checkout")]
    UnknownRevision(String),
    #[error("`{0}` is not a text, Markdown or PDF document, or a folder with one")]
    NoDocuments(String),
    #[error("no recent receipt has {} among its references", .0.short())]
    NeverGiven(Id),
    #[error("{} does not cite {citation}", id.short())]
    NotCited { id: Id, citation: String },
    #[error("{0} has been changed since it was published in")]
    PublishedFileChanged(String),
    #[error("the bank {0} has no learnings")]
    EmptyBank(tacit_knowledge::Bank),
    #[error("no review, or more than one, has an id that starts with {0}")]
    UnknownReview(String),
    #[error("the cursor for {0} belongs to another log")]
    ForeignCursor(StreamId),
    #[error("{0} commands are already waiting to be sent to the team's server")]
    OutboxFull(usize),
    #[error("the command from the laptop is not valid: {0}")]
    BadCommand(&'static str),
    /// The team's server refused a command. `reason` is the API's code for the refusal.
    #[error("{message}")]
    TurnedDown { reason: String, message: String },
    #[error("the pack has a step that {0}")]
    RiskyPack(&'static str),
    #[error("no pack called `{0}` is installed")]
    UnknownPack(String),
    #[error("{} cannot be published, because {why}", id.short())]
    CannotPublish { id: Id, why: &'static str },
    #[error("no published line, or more than one, has the id {0}")]
    UnknownLine(String),
    /// `place` is a file's path, with the line if one is at fault.
    #[error("cannot publish in {place}: {why}")]
    PublishedFile { place: String, why: String },
    #[error("a published citation is malformed, or leads out of the checkout")]
    BadCitation,
    #[error("{} cannot be shared, because {why}", id.short())]
    CannotShare { id: Id, why: &'static str },
    #[error("the file cannot be imported: {0}")]
    BadExport(String),
    #[error(transparent)]
    Model(#[from] tacit_models::Error),
    /// It never holds a refusal, which becomes [`Self::Refused`].
    #[error(transparent)]
    Ledger(LedgerError),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<LedgerError> for Error {
    fn from(error: LedgerError) -> Self {
        match error {
            LedgerError::Refused(refusal) => Self::Refused(refusal),
            other => Self::Ledger(other),
        }
    }
}

/// Lets `?` convert the errors that the ledger's own error wraps.
macro_rules! from_through_ledger {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                LedgerError::from(error).into()
            }
        }
    )*};
}

from_through_ledger!(tacit_log::Error, tacit_store::Error, tacit_index::Error, std::io::Error);

impl From<tacit_recall::Error> for Error {
    fn from(error: tacit_recall::Error) -> Self {
        match error {
            tacit_recall::Error::Store(error) => error.into(),
            tacit_recall::Error::Index(error) => error.into(),
        }
    }
}

impl From<tacit_embedding::Error> for Error {
    fn from(error: tacit_embedding::Error) -> Self {
        use tacit_embedding::Error::*;
        match error {
            Model(error) => error.into(),
            Index(error) => error.into(),
            Store(error) => error.into(),
            Ledger(error) => error.into(),
            Io(error) => error.into(),
        }
    }
}
