//! Studies documents, and checks them against the code.

mod check;
mod list;
mod reading;
mod study;
pub mod watching;

pub use self::list::KnownDocument;
pub use self::study::{StudiedDocument, StudyRequest};

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use tacit_access::{Places, Principal, Records, Writer};
use tacit_embedding::Embeddings;
use tacit_intake::WritePath;
use tacit_knowledge::{Digest, Id};

use crate::background::{JobCount, Shutdown};
use crate::publishing::Publishing;

/// For each document of each checkout: its content when it was last read, and the keys of its passages.
pub type StudiedContents = HashMap<(Id, String), (Digest, BTreeSet<String>)>;

/// Runs `tacit study` and `tacit check`.
pub struct Documents {
    pub(crate) principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) write_path: Arc<WritePath>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) publishing: Arc<Publishing>,
    pub(crate) restudies: JobCount,
    pub(crate) shutdown: Arc<Shutdown>,
    /// Locked for the length of a study.
    pub(crate) studied: Arc<Mutex<StudiedContents>>,
}
