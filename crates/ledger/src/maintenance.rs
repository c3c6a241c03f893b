//! Rebuilding, healing, compacting, verifying and finishing an erasure. Reads and writes go on beside them.

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use tacit_knowledge::{RecordedEvent, StreamId};
use tacit_log::fail_point;
use tacit_store::Store;

use crate::views::{self, Views};
use crate::{Error, Follower, Ledger, Result};

/// Limits automatic rebuilds, in case the fault is one that a rebuild does not fix.
const HEAL_AT_MOST_EVERY: Duration = Duration::from_mins(5);
const LOOK_FOR_READERS_EVERY: Duration = Duration::from_millis(2);

/// Its lock is held for the whole of a rebuild, a compaction or a verification, so that only one runs at a time.
#[derive(Default)]
pub struct Maintenance {
    /// When the views were last rebuilt because they were found damaged.
    last_healed: Option<Instant>,
}

/// What [`Ledger::verify`] found.
pub struct Verification {
    pub events: u64,
    /// What is wrong with the log. A rebuild cannot mend these.
    pub log_faults: Vec<String>,
    pub view_faults: Vec<String>,
}

impl Ledger {
    /// Makes the views again from the log.
    pub fn rebuild(&self, follower: &dyn Follower) -> Result<()> {
        self.replace_views(&self.maintenance.lock(), follower)
    }

    /// Rebuilds the views, after a read of them has failed.
    pub fn heal(&self, follower: &dyn Follower) {
        let mut maintenance = self.maintenance.lock();
        if !self.disk.is_short() && maintenance.last_healed.is_none_or(|then| then.elapsed() > HEAL_AT_MOST_EVERY) {
            maintenance.last_healed = Some(Instant::now());
            match self.replace_views(&maintenance, follower) {
                Ok(()) => tracing::warn!("rebuilt the views, which were damaged"),
                Err(error) => tracing::error!(%error, "cannot rebuild the damaged views"),
            }
        }
    }

    /// Replaces the knowledge view with a smaller copy, if that is worthwhile. Writes wait while the copy is made.
    pub fn compact(&self) -> Result<()> {
        let _maintenance = self.maintenance.lock();
        let bytes = self.views().store.bytes()?;
        if !self.views().store.is_worth_compacting()? || self.disk.is_short() || self.disk.has_less_than(2 * bytes) {
            return Ok(());
        }
        let replaced =
            self.with_gate(|gate| self.views().compacted(&self.directory).map(|compacted| gate.swap(compacted)));
        replaced.map(|old| drop(after_readers(old))).and(self.views().remove_other_stores())
    }

    /// Overwrites stored events, to remove text from them. [`Self::finish_erasure`] then removes its other copies.
    pub fn rewrite(&self, events: &[RecordedEvent]) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        self.with_gate(|gate| gate.rewrite(events))
    }

    /// Removes the last copies of any text that was erased from the log.
    pub fn finish_erasure(&self, follower: &dyn Follower) -> Result<()> {
        if self.log.unfinished_erasure()?.is_none() {
            return Ok(());
        }
        let maintenance = self.maintenance.lock();
        if self.log.unfinished_erasure()?.is_some() { self.replace_views(&maintenance, follower) } else { Ok(()) }
    }

    /// Drops copies of others' streams, and every trace of them in this home.
    pub fn remove_streams(&self, streams: &[StreamId], follower: &dyn Follower) -> Result<()> {
        let maintenance = self.maintenance.lock();
        self.paused(|| streams.iter().try_for_each(|stream| self.log.remove(*stream)))?;
        if self.log.unfinished_erasure()?.is_some() { self.replace_views(&maintenance, follower) } else { Ok(()) }
    }

    /// Builds new views and deletes the old ones. This is also how text is erased from them, because sled and tantivy
    /// keep removed values in their files.
    fn replace_views(&self, _: &MutexGuard<Maintenance>, follower: &dyn Follower) -> Result<()> {
        // An erasure that comes during the replay stays unfinished, since the replay may have read its text.
        let erasure = self.log.unfinished_erasure()?;
        let new = Views::build(&self.directory, &self.log)?;
        fail_point("rebuilt");
        let folder = new.folder.clone();
        let old = self.with_gate(|gate| {
            new.catch_up(&self.log, |changes| follower.committed(changes)).map(|()| gate.swap(new))
        })?;
        after_readers(old).close();
        views::remove_all_but(&self.directory.root, &[&folder])?;
        follower.rebuilt()?;
        self.notify();
        if erasure.is_some() {
            follower.erased()?;
            fail_point("cleared");
        }
        if let Err(error) = self.lock_backups().replace_outdated(follower) {
            tracing::error!(%error, "cannot replace the backups after an erasure");
        }
        Ok(erasure.map_or(Ok(()), |erasure| self.log.finish_erasure(erasure))?)
    }

    /// Checks the log's checksums, and compares the views with a replay of it.
    pub fn verify(&self, follower: &dyn Follower) -> Result<Verification> {
        self.catch_up_or_rebuild(follower)?;
        let _maintenance = self.maintenance.lock();
        let mut verification =
            Verification { events: self.log.event_count()?, log_faults: self.log.verify()?, view_faults: Vec::new() };
        if verification.log_faults.is_empty() {
            // The replay is kept beside the views, so that a later erasure also deletes whatever a crash leaves of it.
            let scratch = self.directory.root.join("replay");
            let faults = Store::open(&scratch, self.directory.cache_bytes)
                .map_err(Error::from)
                .and_then(|replay| self.compare_with(&replay, follower));
            fs::remove_dir_all(scratch)?;
            verification.view_faults = faults?;
        }
        Ok(verification)
    }

    fn compare_with(&self, replay: &Store, follower: &dyn Follower) -> Result<Vec<String>> {
        views::catch_up(replay, &self.log, |_| Ok(()))?;
        self.with_gate(|gate| {
            gate.catch_up(follower)?;
            views::catch_up(replay, &self.log, |_| Ok(()))?;
            let views = self.views();
            let mut faults = match views.store.differences(replay) {
                Ok(0) => Vec::new(),
                Ok(differences) => vec![format!("the knowledge view differs from a replay in {differences} places")],
                Err(error) => vec![error.to_string()],
            };
            faults.extend(
                views.index.verify(replay.with_prefix("").flatten()).unwrap_or_else(|error| vec![error.to_string()]),
            );
            Ok(faults)
        })
    }
}

/// Waits until no request is using these views, and returns them.
fn after_readers(mut views: Arc<Views>) -> Views {
    loop {
        match Arc::try_unwrap(views) {
            Ok(views) => return views,
            Err(shared) => views = shared,
        }
        std::thread::sleep(LOOK_FOR_READERS_EVERY);
    }
}
