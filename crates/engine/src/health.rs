//! What the daemon holds, and what is wrong with it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use tacit_access::{Places, Principal, Records, Result, TeamOutbox};
use tacit_conversation::{AgentActivity, Tallies};
use tacit_curation::capture::profile_of;
use tacit_embedding::{Embeddings, ModelState};
use tacit_knowledge::{Checkout, Ending, Observation, StreamId};
use tacit_ledger::{Call, Ledger, MaskingReport, ReceiptKeeper, now};
use tacit_recall::CheckedLearning;
use tacit_sources::{WatchCoverage, WatcherHandle};

use crate::archive::Archive;
use crate::background::JobCount;
use crate::curation::{CurationState, Curator};
use crate::settings::EngineSettings;

pub struct StatusSummary {
    pub learnings: u64,
    pub rules: u64,
    /// Active learnings that are stale or withdrawn.
    pub outdated: u64,
    pub observations: u64,
    /// Background work still to do.
    pub pending: u64,
    pub model: ModelState,
    pub curation: CurationState,
    pub problems: Vec<String>,
    pub checkouts: Vec<Checkout>,
}

/// How many of the latest events are searched for failing tools.
const RECENT: usize = 5_000;
const OFTEN: u32 = 5;
const TOLD_FOR: std::time::Duration = std::time::Duration::from_hours(30 * 24);

pub struct Diagnosis {
    pub agents: BTreeMap<String, AgentActivity>,
    pub coverage: WatchCoverage,
    pub model_problem: Option<String>,
    pub assessor_problem: Option<String>,
    pub failing_tools: Vec<FailingTool>,
    /// Set if secrets that an earlier release stored were masked lately.
    pub masking: Option<MaskingReport>,
}

pub struct FailingTool {
    pub tool: String,
    pub failures: u32,
    pub calls: u32,
}

/// Reports counts and problems, for `tacit status` and `tacit doctor`.
pub struct Health {
    pub(crate) settings: Arc<EngineSettings>,
    pub(crate) principal: Arc<Principal>,
    pub(crate) ledger: Arc<Ledger>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) archive: Arc<Archive>,
    pub(crate) curator: Arc<Curator>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) late_writes: JobCount,
    pub(crate) outbox: Arc<TeamOutbox>,
    pub(crate) receipts: Arc<ReceiptKeeper>,
    pub(crate) restudies: JobCount,
    pub(crate) tallies: Arc<Tallies>,
    pub(crate) watcher: Arc<WatcherHandle>,
}

impl Health {
    pub fn summary(&self, call: &Call, folder: Option<&Path>) -> Result<StatusSummary> {
        self.embeddings.await_model(call.deadline);
        let (place, model) = (self.places.place(call, folder)?, self.embeddings.state());
        let (curation, problems) = (self.curator.curation_state()?, self.problems()?);
        let pending = model.pending + self.restudies.get() + self.late_writes.get();
        let mut summary = StatusSummary {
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

        let (store, environment) = (&self.records.views().store, self.places.environment(&place));
        let is_listed =
            |checkout: &&Checkout| environment.viewer.sees_project(Some(checkout.project)) && checkout.root.is_dir();
        summary.checkouts = place.machine.checkouts.iter().filter(is_listed).cloned().collect();
        for cursor in store.cursors()?.into_iter().filter(|cursor| environment.viewer.sees_stream(cursor.stream)) {
            let counts = store.counts(cursor.stream)?;
            summary.learnings += counts.learnings;
            summary.rules += counts.rules;
            summary.observations += counts.observations;
        }
        for id in store.perishable()? {
            if let Some(learning) = store.learning(id)?.filter(|learning| environment.viewer.sees(learning)) {
                summary.outdated +=
                    u64::from(CheckedLearning::new(learning, store, &environment)?.freshness().is_outdated());
            }
        }
        Ok(summary)
    }

    /// What has stopped working, and why.
    pub(crate) fn problems(&self) -> Result<Vec<String>> {
        let mut problems = Vec::from_iter(self.embeddings.state().problem);
        problems.extend(self.ledger.problems()?);
        problems.extend(self.archive.upkeep.problem());
        problems.extend(self.receipts.problem());
        problems.extend(self.outbox.problems()?);
        problems.extend(self.curator.curation_state()?.stopped.map(|why| format!("learning has stopped: {why}")));
        Ok(problems)
    }

    pub fn diagnose(&self, call: &Call) -> Result<Diagnosis> {
        call.caller.must_be_person("diagnose the daemon")?;
        // Do not contact an outside assessor until a person has consented to it.
        let assessor = self.settings.curation.outside.as_ref().filter(|_| self.curator.may_curate());
        Ok(Diagnosis {
            agents: self.tallies.agents(),
            coverage: self.watcher.coverage(),
            model_problem: self.embeddings.probe().err(),
            assessor_problem: assessor.and_then(|assessor| assessor.probe().err()).map(|fault| fault.to_string()),
            failing_tools: self.failing_tools()?,
            masking: self
                .ledger
                .masking()
                .filter(|masking| masking.at.is_some_and(|at| now() < at.after(TOLD_FOR)))
                .cloned(),
        })
    }

    fn failing_tools(&self) -> Result<Vec<FailingTool>> {
        let machine = self.records.machine();
        // A person who turned a tool's capture off has made their choice.
        let is_unseen = |seen: &Observation| {
            (&seen.input, &seen.error, &seen.note) == (&None, &None, &None)
                && seen.attributes.is_empty()
                && profile_of(&seen.tool).is_none()
                && !machine.captures.contains_key(&seen.tool.to_lowercase())
        };
        let latest =
            self.records.latest_observations(StreamId::User(self.principal.user), self.records.head()?, RECENT)?;
        let mut counts: BTreeMap<String, (u32, u32)> = BTreeMap::new();
        for seen in latest.into_iter().filter(is_unseen) {
            let (failures, calls) = counts.entry(seen.tool).or_default();
            (*failures, *calls) = (*failures + u32::from(seen.ending == Ending::Failed), *calls + 1);
        }
        let often = counts.into_iter().filter(|(_, (failures, calls))| *failures >= OFTEN && failures * 10 >= *calls);
        let mut tools: Vec<_> = often.map(|(tool, (failures, calls))| FailingTool { tool, failures, calls }).collect();
        tools.sort_by_key(|tool| Reverse(tool.failures));
        Ok(tools)
    }
}
