//! What the daemon holds, and what is wrong with it.

use std::path::Path;
use std::sync::atomic::Ordering;

use tacit_knowledge::Checkout;

use crate::{Call, Checked, Engine, ModelState, Result};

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
    pub checkouts: Vec<Checkout>,
}

impl Engine {
    pub fn summary(&self, call: &Call, folder: Option<&Path>) -> Result<Summary> {
        self.meaning.await_model(call.deadline);
        let (place, model) = (self.place(call, folder)?, self.meaning.state());
        let (curation, problems) = (self.curation_state()?, self.problems()?);
        let pending = model.pending + self.pending.load(Ordering::SeqCst) + self.late_writes.load(Ordering::SeqCst);
        let mut summary = Summary {
            learnings: 0,
            rules: 0,
            outdated: 0,
            observations: 0,
            pending,
            model,
            curation,
            problems,
            checkouts: Vec::new(),
        };

        let (store, viewpoint) = (&self.ledger.views().store, self.viewpoint(&place));
        let is_listed =
            |checkout: &&Checkout| viewpoint.viewer.sees_project(Some(checkout.project)) && checkout.root.is_dir();
        summary.checkouts = place.machine.checkouts.iter().filter(is_listed).cloned().collect();
        for cursor in store.cursors()?.into_iter().filter(|cursor| viewpoint.viewer.sees_stream(cursor.stream)) {
            let counts = store.counts(cursor.stream)?;
            summary.learnings += counts.learnings;
            summary.rules += counts.rules;
            summary.observations += counts.observations;
        }
        for id in store.perishable()? {
            if let Some(learning) = store.learning(id)?.filter(|learning| viewpoint.viewer.sees(learning)) {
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
        problems.extend(self.ledger.problems()?);
        problems.extend(self.upkeep.problem());
        problems.extend(self.receipts.problem());
        problems.extend(self.relay.problems()?);
        problems.extend(self.curation_state()?.stopped.map(|why| format!("learning has stopped: {why}")));
        Ok(problems)
    }
}
