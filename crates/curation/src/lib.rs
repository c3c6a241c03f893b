//! Turns what happened into proposals: a batch in, proposals out.
//!
//! Invariant: nothing here reads or changes the log, and a proposal's steps are only ever inputs that were observed.
//! Whether a proposal is accepted is the gate's business.

pub mod capture;
mod correction;
mod draft;
mod episode;
pub mod feedback;
pub mod handed_in;
mod kinship;
mod outcome;
pub mod outside;
mod principle;
mod scrub;
mod shift;
mod step;
mod track_record;
pub mod trim;
mod workflow;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jiff::tz::TimeZone;
use tacit_classify::Taxonomy;
use tacit_knowledge::{Episode, Evidence, Id, Learning, Machine, Objection, Observation, Proposal, Refused, ToolClass};

pub use crate::draft::bank_of;
pub use crate::episode::{Closed, closed_by_last};
pub use crate::kinship::contradicts;
use crate::step::Step;

/// What an assessor needs to know besides its batch.
pub struct Setting<'a> {
    pub taxonomy: &'a Taxonomy,
    pub machine: &'a Machine,
    /// Where "Saturday" is.
    pub zone: TimeZone,
}

/// What one agent did in one conversation and checkout, oldest first.
pub struct Thread {
    pub observations: Vec<Observation>,
    /// How many of them an earlier pass has seen. They are there for the episodes that end in the new ones.
    pub seen: usize,
}

#[derive(Default)]
pub struct Assessment {
    pub proposals: Vec<Proposal>,
    pub left_out: Vec<Refused>,
    /// The episodes that a language model could add to.
    pub episodes: Vec<Episode>,
}

/// The built-in assessor's reading of new observations. `known` is every learning that an assessor has drawn.
pub fn assess(setting: &Setting, threads: &[Thread], known: &[Learning]) -> Assessment {
    let mut assessment = Assessment::default();
    let is_feedback = |thread: &&Thread| thread.observations.iter().any(|seen| seen.class == ToolClass::Feedback);
    let (verdicts, calls): (Vec<&Thread>, Vec<&Thread>) = threads.iter().partition(is_feedback);
    let steps: Vec<Vec<Step>> = calls.iter().map(|thread| Step::all_of(thread, setting)).collect();
    let mut explained = workflow::find(setting, &steps, known, &mut assessment);
    let fixes = outcome::Fixes::new(known);
    for thread in &steps {
        // Whatever one thread trips over, the others are still learned from.
        let read = catch_unwind(AssertUnwindSafe(|| {
            episode::find(setting, thread, &mut explained, &mut assessment);
            fixes.weigh(setting, thread, &mut assessment);
        }));
        if read.is_err() {
            assessment
                .left_out
                .push(Refused { objection: Objection::Unreadable, observation: thread.first().map(|s| s.seen.id) });
        }
    }
    track_record::find(setting, &steps, known, &explained, &mut assessment);
    assessment.proposals = gathered(assessment.proposals);
    let verdicts = verdicts.iter().flat_map(|thread| &thread.observations[thread.seen..]);
    assessment.proposals.extend(feedback::find(setting, verdicts, known));
    assessment
}

/// How fixes that others learned have fared in these threads: the evidence for and against each.
pub fn outcomes(setting: &Setting, threads: &[Thread], others: &[Learning]) -> Vec<(Id, Vec<Evidence>)> {
    let (fixes, mut assessment) = (outcome::Fixes::new(others), Assessment::default());
    for thread in threads.iter().filter(|_| !others.is_empty()) {
        fixes.weigh(setting, &Step::all_of(thread, setting), &mut assessment);
    }
    let weighed = |proposal| if let Proposal::Weigh(id, evidence) = proposal { Some((id, evidence)) } else { None };
    assessment.proposals.into_iter().filter_map(weighed).collect()
}

/// The built-in assessor's reading of what is known: principles, twins, contradictions, contexts and changes of habit.
/// `recent` is the latest observations, oldest first.
pub fn reflect(setting: &Setting, learnings: &[Learning], recent: &[Observation]) -> Vec<Proposal> {
    let mut proposals = principle::draw(setting, learnings);
    proposals.extend(kinship::label_contexts(setting, learnings));
    proposals.extend(kinship::compare(learnings));
    proposals.extend(shift::notice(setting, learnings, recent));
    proposals
}

/// One proposal for each topic, with all of its evidence.
fn gathered(proposals: Vec<Proposal>) -> Vec<Proposal> {
    let (mut gathered, mut places) = (Vec::new(), HashMap::new());
    for proposal in proposals {
        let Proposal::Learn(draft) = proposal else {
            gathered.push(proposal);
            continue;
        };
        let place = *places.entry(draft.lesson.topic).or_insert(gathered.len());
        match gathered.get_mut(place) {
            Some(Proposal::Learn(first)) => first.evidence.extend(draft.evidence),
            _ => gathered.push(Proposal::Learn(draft)),
        }
    }
    gathered
}

/// For patterns that are written in this project.
fn regex(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a valid pattern")
}
