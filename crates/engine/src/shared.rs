//! The parts that exist once for each log. On a server, all members of an organisation share them.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use parking_lot::Mutex;
use tacit_access::{AliasCache, Result, TeamOutbox};
use tacit_embedding::Embeddings;
use tacit_ledger::{Ledger, Owner, ReceiptKeeper};
use tacit_log::Log;
use tacit_recall::ClaimCache;
use tacit_sources::{SourceCache, WatcherHandle};

use crate::background::{JobCount, Shutdown};
use crate::documents::StudiedContents;
use crate::follower::ViewFollower;
use crate::guard_index::GuardIndex;
use crate::settings::EngineSettings;

pub struct SharedParts {
    pub data: PathBuf,
    pub is_on_server: bool,
    pub settings: Arc<EngineSettings>,
    pub ledger: Arc<Ledger>,
    pub embeddings: Arc<Embeddings>,
    pub outbox: Arc<TeamOutbox>,
    pub guard_index: Arc<GuardIndex>,
    pub follower: Arc<ViewFollower>,
    pub receipts: Arc<ReceiptKeeper>,
    pub watcher: Arc<WatcherHandle>,
    pub document_watcher: Arc<WatcherHandle>,
    pub late_writes: JobCount,
    pub lesson_changes: Arc<AtomicU64>,
    pub shutdown: Arc<Shutdown>,
    pub source_cache: Arc<SourceCache>,
    pub aliases: Arc<AliasCache>,
    pub claim_sets: Arc<ClaimCache>,
    pub studied: Arc<Mutex<StudiedContents>>,
}

impl SharedParts {
    /// Returns once the views have caught up with the log. `watchers` are for cited files and for documents.
    pub fn open(
        settings: Arc<EngineSettings>,
        data: PathBuf,
        log: Arc<Log>,
        owner: Owner,
        receipts: ReceiptKeeper,
        watchers: [WatcherHandle; 2],
    ) -> Result<Self> {
        let (ledger, is_on_server) = (Arc::new(Ledger::open(log, &data, owner)?), owner == Owner::Organisation);
        let loads_model = !is_on_server && settings.model.is_some();
        let embeddings = Arc::new(Embeddings::new(ledger.reader(), data.join("vectors"), loads_model));
        let guard_index = Arc::new(GuardIndex {
            reader: ledger.reader(),
            publish_words: (!is_on_server).then(|| settings.publish_guard_words.clone()),
            guards: Default::default(),
            sections: Default::default(),
        });
        guard_index.load_guards_and_sections()?;
        let [watcher, document_watcher] = watchers.map(Arc::new);
        let (lesson_changes, shutdown) = (Arc::<AtomicU64>::default(), Arc::<Shutdown>::default());
        let receipts = Arc::new(receipts);
        let follower = Arc::new(ViewFollower {
            document_watcher: document_watcher.clone(),
            embeddings: embeddings.clone(),
            guard_index: guard_index.clone(),
            lesson_changes: lesson_changes.clone(),
            receipts: receipts.clone(),
            shutdown: shutdown.clone(),
            watcher: watcher.clone(),
        });
        Ok(Self {
            outbox: Arc::new(TeamOutbox::new(&data)),
            receipts,
            data,
            is_on_server,
            settings,
            ledger,
            embeddings,
            guard_index,
            follower,
            watcher,
            document_watcher,
            lesson_changes,
            shutdown,
            late_writes: JobCount::default(),
            source_cache: Arc::default(),
            aliases: Arc::default(),
            claim_sets: Arc::default(),
            studied: Arc::default(),
        })
    }
}
