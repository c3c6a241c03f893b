//! The checks that are too slow for a status: the model, the assessor, and tools that fail unseen.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tacit_curation::capture::profile_of;
use tacit_knowledge::{Ending, Observation, Recorded, StreamId};
use tacit_ledger::{Masking, now};
use tacit_sources::Coverage;

use crate::{AgentActivity, Call, Engine, Result};

/// Events that are searched for failing tools.
const RECENT: usize = 5_000;
const OFTEN: u32 = 5;
const TOLD_FOR: std::time::Duration = std::time::Duration::from_hours(30 * 24);

pub struct Diagnosis {
    pub agents: BTreeMap<String, AgentActivity>,
    pub coverage: Coverage,
    pub model_problem: Option<String>,
    pub assessor_problem: Option<String>,
    pub failing_tools: Vec<FailingTool>,
    /// Set if secrets that an earlier release stored were masked lately.
    pub masking: Option<Masking>,
}

pub struct FailingTool {
    pub tool: String,
    pub failures: u32,
    pub calls: u32,
}

impl Engine {
    pub fn diagnose(&self, call: &Call) -> Result<Diagnosis> {
        call.caller.must_be_person("diagnose the daemon")?;
        // A server hears nothing from Tacit until a person has agreed to it.
        let assessor = self.settings.curation.outside.as_ref().filter(|_| self.may_curate());
        Ok(Diagnosis {
            agents: self.tallies.agents(self),
            coverage: self.watcher.coverage(),
            model_problem: self.meaning.probe().err(),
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
        let machine = self.machine();
        // A person who turned a tool's capture off has made their choice.
        let is_unseen = |seen: &Observation| {
            (&seen.input, &seen.error, &seen.note) == (&None, &None, &None)
                && seen.attributes.is_empty()
                && profile_of(&seen.tool).is_none()
                && !machine.captures.contains_key(&seen.tool.to_lowercase())
        };
        let events = self.ledger.log().back_from(StreamId::User(self.user), self.head()?, RECENT)?;
        let mut counts: BTreeMap<String, (u32, u32)> = BTreeMap::new();
        for seen in events.into_iter().filter_map(Recorded::into_observation).filter(is_unseen) {
            let (failures, calls) = counts.entry(seen.tool).or_default();
            (*failures, *calls) = (*failures + u32::from(seen.ending == Ending::Failed), *calls + 1);
        }
        let often = counts.into_iter().filter(|(_, (failures, calls))| *failures >= OFTEN && failures * 10 >= *calls);
        let mut tools: Vec<_> = often.map(|(tool, (failures, calls))| FailingTool { tool, failures, calls }).collect();
        tools.sort_by_key(|tool| Reverse(tool.failures));
        Ok(tools)
    }
}
