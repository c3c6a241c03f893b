//! What the daemon holds, and what is wrong with it.

use crate::{Call, Checked, Engine, ModelState, Result};
use std::path::Path;
use std::sync::atomic::Ordering;

pub struct Summary {
    pub learnings: u64,
    pub rules: u64,
    /// Active learnings that are stale or withdrawn.
    pub outdated: u64,
    pub observations: u64,
    /// Background work still to do.
    pub pending: u64,
    pub model: ModelState,
    pub curation: crate::CurationState,
    pub problems: Vec<String>,
}

impl Engine {
    pub fn summary(&self, call: &Call, folder: Option<&Path>) -> Result<Summary> {
        self.meaning.await_model(call.deadline);
        let (place, model) = (self.place(folder)?, self.meaning.state());
        let (curation, problems) = (self.curation_state()?, self.problems()?);
        let pending = model.pending + self.pending.load(Ordering::SeqCst);
        let mut summary =
            Summary { learnings: 0, rules: 0, outdated: 0, observations: 0, pending, model, curation, problems };

        let store = &self.views.read().store;
        for cursor in store.cursors()?.into_iter().filter(|cursor| call.caller.may_read(cursor.stream)) {
            let counts = store.counts(cursor.stream)?;
            summary.learnings += counts.learnings;
            summary.rules += counts.rules;
            summary.observations += counts.observations;
        }
        let viewpoint = self.viewpoint(&place);
        for id in store.perishable()? {
            if let Some(learning) = store.learning(id)?.filter(|learning| call.caller.may_read(learning.stream)) {
                summary.outdated += u64::from(Checked::new(learning, store, &viewpoint)?.freshness().is_outdated());
            }
        }
        Ok(summary)
    }

    pub fn model_state(&self) -> ModelState {
        self.meaning.state()
    }

    /// What has stopped working, and why.
    pub(crate) fn problems(&self) -> Result<Vec<String>> {
        let mut problems = Vec::from_iter(self.meaning.state().problem);
        if self.log.unfinished_erasure()?.is_some() {
            problems.push("an erased text may still be on the disk; `tacit rebuild` finishes removing it".into());
        }
        problems
            .extend(self.room.is_short().then(|| "the disk is full, so writes are refused until it has room".into()));
        problems.extend(self.upkeep.problem());
        problems.extend(self.receipts.problem());
        problems.extend(self.relay.problems()?);
        problems.extend(self.curation_state()?.stopped.map(|why| format!("learning has stopped: {why}")));
        Ok(problems)
    }
}
