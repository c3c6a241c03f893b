//! Learns from conversations that are over, which a client reads from the agents' transcripts.

mod findings;
mod steps;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tacit_access::{PastFolder, Places, Records, Result, Writer};
use tacit_conversation::Tallies;
use tacit_curation::Schedule;
use tacit_embedding::Embeddings;
use tacit_intake::WritePath;
use tacit_ledger::Call;

pub use self::findings::Findings;
pub use self::steps::{HistoryReport, PastEvent, PastStep};

/// Takes in past conversations, and says what they show.
pub struct History {
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) write_path: Arc<WritePath>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) schedule: Arc<Schedule>,
    pub(crate) tallies: Arc<Tallies>,
}

/// Whether a folder's conversations are to be read.
pub enum FolderState {
    Included { root: PathBuf, former_root: Option<PathBuf> },
    Elsewhere,
    Off,
    Gone,
}

impl History {
    /// Without `all`, only the folders of the project that holds `here` are included.
    pub fn place_folders(
        &self,
        call: &Call,
        here: Option<&Path>,
        all: bool,
        folders: &[PathBuf],
        moved_from: &[PathBuf],
    ) -> Result<Vec<FolderState>> {
        call.caller.must_be_person("learn from past conversations")?;
        let here = self.places.place(call, here)?;
        let state = |folder: &PathBuf| match self.places.past_folder(call, folder, &here, moved_from) {
            PastFolder::Found { place, former_root } if all || self.places.is_same_project(&here, &place) => {
                Ok(FolderState::Included { root: place.root_or_folder()?.path, former_root })
            }
            PastFolder::Found { .. } => Ok(FolderState::Elsewhere),
            PastFolder::Off => Ok(FolderState::Off),
            PastFolder::Gone => Ok(FolderState::Gone),
        };
        folders.iter().map(state).collect()
    }
}
