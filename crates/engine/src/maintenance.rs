//! Rebuilding, healing, compacting, verifying and finishing an erasure. Writes wait for these; reads go on.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use tacit_knowledge::StreamId;
use tacit_log::{Salvaged, fail_point};
use tacit_store::Store;

use crate::engine::LOG;
use crate::views::{self, Views};
use crate::{Call, Engine, Error, Result};

/// A fault that a rebuild does not mend must not keep the daemon rebuilding.
const HEAL_AT_MOST_EVERY: Duration = Duration::from_mins(5);

/// Replaces a home's damaged log with what can be read of it. Its daemon must not be running.
pub fn salvage(data: &Path) -> Result<Salvaged> {
    Ok(tacit_log::salvage(&data.join(LOG))?)
}

pub struct Verification {
    pub events: u64,
    /// What is wrong with the log. A rebuild cannot mend these.
    pub log_faults: Vec<String>,
    pub view_faults: Vec<String>,
}

impl Engine {
    /// Makes the views again from the log, and returns how many events it has. Vectors that are sound are kept unless
    /// `embed_again` is set.
    pub fn rebuild(&self, call: &Call, embed_again: bool) -> Result<u64> {
        call.caller.must_be_person("rebuild the views")?;
        let _gate = self.gate.lock();
        self.replace_views()?;
        if embed_again {
            self.discard_vectors()?;
        }
        self.event_count()
    }

    /// Rebuilds the views, after a read of them has failed.
    pub fn heal(&self) {
        let _gate = self.gate.lock();
        self.heal_views();
    }

    /// Call it holding the gate.
    pub(crate) fn heal_views(&self) {
        let mut healed = self.healed.lock();
        if !self.room.is_short() && healed.is_none_or(|then| then.elapsed() > HEAL_AT_MOST_EVERY) {
            *healed = Some(Instant::now());
            match self.replace_views() {
                Ok(()) => tracing::warn!("rebuilt the views, which were damaged"),
                Err(error) => tracing::error!(%error, "cannot rebuild the damaged views"),
            }
        }
    }

    pub(crate) fn compact_views(&self) -> Result<()> {
        let _gate = self.gate.lock();
        if self.room.is_short() {
            return Ok(());
        }
        self.tidy_vectors()?;
        let views = self.views.read();
        if !views.store.is_worth_compacting()? || self.room.has_less_than(2 * views.store.bytes()?) {
            return Ok(());
        }
        let compacted = views.compacted_store(&self.site);
        drop(views);
        let replaced = compacted.map(|store| self.views.write().store = store);
        replaced.and(self.views.read().remove_other_stores())
    }

    /// Removes the last copies of any text that was erased from the log.
    pub fn finish_erasure(&self) -> Result<()> {
        if self.log.unfinished_erasure()?.is_none() {
            return Ok(());
        }
        let _gate = self.gate.lock();
        if self.log.unfinished_erasure()?.is_some() { self.replace_views() } else { Ok(()) }
    }

    /// Drops copies of others' streams, and every trace of them in this home.
    pub(crate) fn remove_streams(&self, streams: &[StreamId]) -> Result<()> {
        let _gate = self.gate.lock();
        // A pack holds nothing of anyone's, so its going is no reason to give up the backups.
        let are_packs = streams.iter().all(|stream| matches!(stream, StreamId::Pack(_)));
        let spares_backups = are_packs && self.log.unfinished_erasure()?.is_none();
        streams.iter().try_for_each(|stream| self.log.remove(*stream))?;
        if self.log.unfinished_erasure()?.is_some() { self.replace_copies(spares_backups) } else { Ok(()) }
    }

    /// sled and tantivy keep removed values in their files, so erasing is rebuilding. Call it holding the gate.
    pub(crate) fn replace_views(&self) -> Result<()> {
        self.replace_copies(false)
    }

    fn replace_copies(&self, spares_backups: bool) -> Result<()> {
        let erasure = self.log.unfinished_erasure()?;
        let new = Views::build(&self.site, &self.log)?;
        fail_point("rebuilt");
        let folder = new.folder.clone();
        let old = std::mem::replace(&mut *self.views.write(), new);
        old.close();
        self.watcher.refresh();
        views::remove_all_but(&self.site.root, &[&folder])?;
        self.drop_unused_vectors()?;
        self.commits.send_replace(());
        let Some(erasure) = erasure else { return Ok(()) };
        fail_point("cleared");
        if !spares_backups {
            self.replace_backups()?;
        }
        Ok(self.log.finish_erasure(erasure)?)
    }

    /// Checks the log's checksums, and compares the views with a replay of it.
    pub fn verify(&self, call: &Call) -> Result<Verification> {
        call.caller.must_be_person("verify the data")?;
        let _gate = self.gate.lock();
        self.catch_up()?;
        let mut verification =
            Verification { events: self.event_count()?, log_faults: self.log.verify()?, view_faults: Vec::new() };
        if verification.log_faults.is_empty() {
            // Beside the views and not in a temporary folder, so that an erasure reaches what a crash leaves of it.
            let scratch = self.site.root.join("replay");
            let faults = Store::open(&scratch, self.site.cache_bytes)
                .map_err(Error::from)
                .and_then(|replay| self.compare_with(&replay));
            fs::remove_dir_all(scratch)?;
            verification.view_faults = faults?;
            verification.view_faults.extend(self.verify_vectors()?);
        }
        Ok(verification)
    }

    fn compare_with(&self, replay: &Store) -> Result<Vec<String>> {
        views::catch_up(replay, &self.log, |_| Ok(()))?;
        let views = self.views.read();
        let mut faults = match views.store.differences(replay) {
            Ok(0) => Vec::new(),
            Ok(differences) => vec![format!("the knowledge view differs from a replay in {differences} places")],
            Err(error) => vec![error.to_string()],
        };
        faults.extend(
            views.index.verify(replay.with_prefix("").flatten()).unwrap_or_else(|error| vec![error.to_string()]),
        );
        Ok(faults)
    }

    pub(crate) fn event_count(&self) -> Result<u64> {
        Ok(self.log.heads()?.iter().map(|head| head.position).sum())
    }
}
