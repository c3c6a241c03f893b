//! What the daemon holds, and what is wrong with it.

use crate::{Call, Checked, Engine, ModelState, Result};
use std::path::Path;

pub struct Summary {
    pub learnings: u64,
    pub rules: u64,
    /// Active learnings that are stale or withdrawn.
    pub outdated: u64,
    pub observations: u64,
    pub model: ModelState,
    pub curation: crate::CurationState,
    pub problems: Vec<String>,
}

impl Engine {
    pub fn summary(&self, call: &Call, folder: Option<&Path>) -> Result<Summary> {
        let (place, model) = (self.place(folder)?, self.meaning.state());
        let mut problems = Vec::from_iter(model.problem.clone());
        if self.log.erasure_is_unfinished()? {
            problems.push("an erased text may still be on the disk; `tacit rebuild` finishes removing it".into());
        }
        problems.extend(self.receipts.problem());
        let curation = self.curation_state()?;
        problems.extend(curation.stopped.as_ref().map(|why| format!("learning has stopped: {why}")));
        let mut summary = Summary { learnings: 0, rules: 0, outdated: 0, observations: 0, model, curation, problems };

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
}
