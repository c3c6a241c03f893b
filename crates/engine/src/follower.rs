//! Keeps what is held in memory in step with the ledger.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tacit_embedding::Embeddings;
use tacit_ledger::{Follower, ReceiptKeeper};
use tacit_sources::WatcherHandle;
use tacit_store::Changes;

use crate::background::Shutdown;
use crate::guard_index::GuardIndex;

/// Passes each commit and rebuild on to the embedder, the guard index and the watchers.
pub struct ViewFollower {
    pub(crate) document_watcher: Arc<WatcherHandle>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) guard_index: Arc<GuardIndex>,
    pub(crate) lesson_changes: Arc<AtomicU64>,
    pub(crate) receipts: Arc<ReceiptKeeper>,
    pub(crate) shutdown: Arc<Shutdown>,
    pub(crate) watcher: Arc<WatcherHandle>,
}

impl Follower for ViewFollower {
    fn committed(&self, changes: &Changes) {
        self.embeddings.note(changes);
        self.guard_index.update_guards_and_sections(changes);
        if changes.learnings.values().flatten().any(|learning| learning.lesson.is_some()) {
            self.lesson_changes.fetch_add(1, Ordering::SeqCst);
        }
        if changes.sources {
            self.watcher.refresh();
            self.document_watcher.refresh();
        }
    }

    fn rebuilt(&self) -> tacit_ledger::Result<()> {
        self.watcher.refresh();
        self.guard_index
            .load_guards_and_sections()
            .and_then(|()| Ok(self.embeddings.drop_unused_vectors()?))
            .map_err(|error| tacit_ledger::Error::WriteFailed(error.to_string()))
    }

    fn erased(&self) -> tacit_ledger::Result<()> {
        self.receipts.erase_words()
    }

    fn is_stopping(&self) -> bool {
        self.shutdown.is_requested()
    }
}
