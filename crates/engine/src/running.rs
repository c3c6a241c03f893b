//! Opens a home's data, or an organisation's on a server, and starts and stops the threads that work on it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use tacit_access::Result;
use tacit_classify::Taxonomy;
use tacit_curation::Mistake;
use tacit_curation::ending::{ReportedCall, settle};
use tacit_embedding::LoadedModel;
use tacit_knowledge::{Channel, Command, Ending, Id, Role, User};
use tacit_ledger::{Call, DiskReserve, Owner, ReceiptKeeper, Submission, new_id};
use tacit_log::Log;
use tacit_sources::WatcherHandle;

use crate::archive::LOG;
use crate::engine::Engine;
use crate::settings::EngineSettings;
use crate::shared::SharedParts;

/// An engine and its threads. Dropping it finishes the queued writes and stops them.
pub struct RunningEngine {
    pub engine: Arc<Engine>,
    threads: Vec<JoinHandle<()>>,
}

impl RunningEngine {
    /// Returns once the views have caught up. The model loads meanwhile. If it fails to, search goes on by keyword,
    /// and the status says why.
    pub fn start(settings: EngineSettings, data: PathBuf) -> Result<Self> {
        std::fs::create_dir_all(&data)?;
        DiskReserve::at(&data).keep_reserve();
        // SQLite would take an empty file for a new log.
        if data.join("views").exists() && data.join(LOG).metadata().is_ok_and(|log| log.len() == 0) {
            return Err(tacit_log::Error::Emptied.into());
        }
        let log = Arc::new(Log::open(&data.join(LOG))?);
        // The model loads while the views open, which takes as long in a large home.
        let model = settings.model.clone();
        let load = move || model.as_ref().map(LoadedModel::from_disk).transpose();
        let loading = std::thread::Builder::new().name("loader".into()).spawn(load)?;
        let ((watcher, sources), (documents, studied)) =
            (crate::watching::watcher(), crate::documents::watching::watcher());
        let mut running = Self::open(Arc::new(settings), data, log, None, [sources, studied])?;
        running.spawn("model", |engine| {
            engine.embeddings.use_chosen_model(loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        let engine = running.engine.clone();
        warm_up(&engine.shared.settings.curation.taxonomy);
        engine.curator.notice_backlog()?;
        engine.curator.rejudge_or_log();
        engine.conversations.doubt_earlier_picks();
        running.finish_starting()?;
        engine.source_watch.upgrade_anchors_at_start();
        running.spawn("watcher", move |engine| crate::watching::run(&engine.source_watch, watcher))?;
        running.spawn("study", move |engine| crate::documents::watching::run(&engine.documents, documents))?;
        Ok(running)
    }

    /// Opens an organisation's views on a server, with the settings and the model of the server's own home.
    pub fn start_organisation(home: &Engine, org: Id, log: Arc<Log>, data: PathBuf) -> Result<Self> {
        std::fs::create_dir_all(&data)?;
        let watchers = [WatcherHandle::idle(), WatcherHandle::idle()];
        let mut running = Self::open(home.shared.settings.clone(), data, log, Some(org), watchers)?;
        running.engine.embeddings.use_model_of(&home.embeddings)?;
        running.finish_starting()?;
        Ok(running)
    }

    fn open(
        settings: Arc<EngineSettings>,
        data: PathBuf,
        log: Arc<Log>,
        org: Option<Id>,
        watchers: [WatcherHandle; 2],
    ) -> Result<Self> {
        let (receipts, keep_receipts) = ReceiptKeeper::open(&data.join("receipts.db"), settings.receipts_kept)?;
        let owner = org.map_or(Owner::Home { backups_kept: settings.backups_kept }, |_| Owner::Organisation);
        let shared = Arc::new(SharedParts::open(settings, data, log, owner, receipts, watchers)?);
        let user = org.map(User::organisation).or(shared.ledger.views().store.machine().user);
        let user = user.unwrap_or_else(|| User { org: new_id(), id: new_id() });
        let mut running = Self { engine: Engine::new(shared, user), threads: Vec::new() };
        running.spawn("writer", |engine| engine.shared.ledger.write_until_stopped(&*engine.shared.follower))?;
        running.spawn("receipts", |_| keep_receipts())?;
        let call = Call::new(running.engine.caller(Role::Tool, Channel::Daemon));
        running.engine.writer.submit(&call, Submission::new(Command::Start(user)))?;
        Ok(running)
    }

    fn finish_starting(&mut self) -> Result<()> {
        // A full disk must not keep the daemon from answering reads. The status reports it until it is done.
        if let Err(error) = self.engine.archive.finish_erasure() {
            tracing::error!(%error, "cannot finish an erasure");
        }
        for worker in 0..self.engine.embeddings.workers() {
            self.spawn("embedder", move |engine| engine.embeddings.embed_until_stopped(worker))?;
        }
        Ok(())
    }

    /// Whether anything but its own threads holds the organisation's engine.
    pub fn is_held(&self) -> bool {
        Arc::strong_count(&self.engine) > self.threads.len() + 1
    }

    fn spawn(&mut self, name: &str, work: impl FnOnce(&Engine) + Send + 'static) -> Result<()> {
        let engine = self.engine.clone();
        let thread = std::thread::Builder::new().name(name.into()).spawn(move || {
            // Without this thread the daemon would seem healthy but not work. The log makes a restart safe.
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&engine))).is_err() {
                std::process::abort();
            }
        })?;
        self.threads.push(thread);
        Ok(())
    }
}

impl Drop for RunningEngine {
    fn drop(&mut self) {
        let shared = &self.engine.shared;
        shared.shutdown.request();
        shared.shutdown.assessors.wait_for_all();
        shared.watcher.stop();
        shared.document_watcher.stop();
        shared.embeddings.stop();
        shared.receipts.stop();
        shared.late_writes.wait_for_all();
        shared.ledger.stop();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

/// Patterns are compiled on first use, which would otherwise come out of the first hook's deadline.
fn warm_up(taxonomy: &Taxonomy) {
    const ERROR: &str = "main.py:1: error: cannot find module 'a'";
    tacit_classify::warm_up();
    tacit_documents::warm_up();
    tacit_redact::mask("Log in with `redis-cli -a 1a2b3c`.");
    let call =
        ReportedCall { ending: Ending::Unknown, exit_status: None, command: Some("make all"), output: Some(ERROR) };
    settle(call);
    settle(ReportedCall { ending: Ending::Failed, ..call });
    Mistake::new(taxonomy, "make all", Path::new(""), ERROR);
    tacit_curation::capture::profiles();
}
