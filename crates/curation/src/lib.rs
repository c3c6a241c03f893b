//! Turns what happened into proposals: a batch in, proposals out.
//!
//! Invariant: nothing here reads or changes the log, and a proposal's steps are only ever inputs that were observed.
//! Whether a proposal is accepted is the gate's business.

mod calls;
pub mod capture;
mod commands;
mod comparison;
mod digest;
mod draft;
pub mod ending;
mod failure;
mod finding;
mod habit_change;
pub mod handed_in;
mod output;
pub mod outside;
mod principle;
mod replay;
mod retries;
mod schedule;
pub mod target;
pub mod trim;
pub mod vetting;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use jiff::tz::TimeZone;
use tacit_classify::Taxonomy;
use tacit_knowledge::{
    Episode, Evidence, Id, Learning, LearningDraft, Machine, Observation, Privacy, Proposal, Reach, RejectedProposal,
    RejectionReason, Stance, Status, ToolClass,
};
use tacit_redact::{ProjectIdentifiers, mask};
use tacit_shell::Files;

pub use crate::commands::{LastConversation, Lessons, Mistake, MistakeCounter, RunHistory, rejudge};
pub use crate::digest::{ChangeType, CurationDigest, LearningChange, RejectionGroup};
pub use crate::draft::{bank_of, review_of};
pub use crate::failure::{ErrorLine, FailureMatch, likeness};
pub use crate::replay::split_at_conversation_ends;
pub use crate::retries::RetryState;
pub use crate::schedule::Schedule;

/// Opens a checkout's files, so that a script is judged by what it runs.
pub trait Checkouts {
    fn files(&self, checkout: Option<Id>) -> Box<dyn Files + '_>;
}

/// What an assessor needs to know besides its batch.
pub struct CurationContext<'a> {
    pub taxonomy: &'a Taxonomy,
    pub machine: &'a Machine,
    /// The time zone for the weekdays in track records.
    pub zone: TimeZone,
    pub checkouts: &'a dyn Checkouts,
}

impl CurationContext<'_> {
    /// The names and paths to remove from a lesson about `seen` before it leaves its project.
    fn particulars(&self, seen: &Observation) -> ProjectIdentifiers<'_> {
        let name = seen.project.and_then(|project| self.machine.project(project)).map(|project| project.name.as_str());
        ProjectIdentifiers { names: Vec::from_iter(name), roots: Vec::from_iter(self.root_of(seen)), login: None }
    }

    /// Whether `seen` may count for or against a learning with this reach. A private project's evidence stays in it.
    fn counts_for(&self, seen: &Observation, reach: &Reach) -> bool {
        match reach.project() {
            Some(project) => seen.project == Some(project),
            None => self.machine.privacy(seen.project) == Privacy::On,
        }
    }

    fn root_of(&self, seen: &Observation) -> Option<&Path> {
        self.machine
            .checkouts
            .iter()
            .find(|checkout| Some(checkout.id) == seen.checkout)
            .map(|checkout| &*checkout.root)
    }
}

/// What one agent did in one conversation and checkout, oldest first.
pub struct Thread {
    pub observations: Vec<Observation>,
    /// How many of them an earlier pass has seen. They are there for the episodes that end in the new ones.
    pub seen: usize,
}

impl Thread {
    /// The threads with a new call of a tool that is neither a shell nor an editor. `earlier` reads what came before
    /// a thread's first new observation.
    pub fn with_calls<E>(
        new: &[Observation],
        earlier: impl Fn(&Observation) -> Result<Vec<Observation>, E>,
    ) -> Result<Vec<Self>, E> {
        let is_call = |seen: &&Observation| matches!(seen.class, ToolClass::Script | ToolClass::Other);
        let with_calls: BTreeSet<Id> = new.iter().filter(is_call).map(Observation::thread).collect();
        let (mut threads, mut places) = (Vec::new(), HashMap::new());
        for seen in new.iter().filter(|seen| with_calls.contains(&seen.thread())) {
            let place = *places.entry(seen.thread()).or_insert(threads.len());
            if place == threads.len() {
                let observations = earlier(seen)?;
                threads.push(Self { seen: observations.len(), observations });
            }
            threads[place].observations.push(seen.clone());
        }
        Ok(threads)
    }
}

#[derive(Default)]
pub struct Assessment {
    pub proposals: Vec<Proposal>,
    pub left_out: Vec<RejectedProposal>,
    /// The episodes that a language model could add to.
    pub episodes: Vec<Episode>,
}

/// The new observations of one step of a pass.
pub struct Observed<'a> {
    /// In the order in which they were reported.
    pub all: Vec<Observation>,
    /// Those of the threads that have more than commands and edits, with what came before them.
    pub threads: &'a [Thread],
    /// Whether a conversation, by its own id, opened with a learning's line.
    pub was_briefed: &'a dyn Fn(&str, Id) -> bool,
}

/// An episode that has just ended.
pub struct FinishedEpisode {
    pub failure: ErrorLine,
    pub error: String,
    pub episode: Episode,
    /// What the built-in assessor makes of it, if anything.
    pub fix: Option<LearningDraft>,
    /// Whether the agent knows something of the cure that the observations do not show.
    pub needs_explaining: bool,
}

/// The observations of projects that are not off, each with its project's current id.
pub fn curatable(observations: impl IntoIterator<Item = Observation>, machine: &Machine) -> Vec<Observation> {
    let current =
        |seen: Observation| Observation { project: seen.project.map(|project| machine.current(project)), ..seen };
    observations.into_iter().map(current).filter(|seen| machine.privacy(seen.project) != Privacy::Off).collect()
}

/// The built-in assessor's reading of new observations. It adds them to the history.
pub fn assess(context: &CurationContext, new: Observed, history: &mut RunHistory, known: &Lessons) -> Assessment {
    let mut assessment = Assessment::default();
    for (seen, success) in new.all.iter().filter_map(|seen| Some((seen, seen.disputes?))) {
        let supports = |e: &Evidence| e.stance == Stance::Supports && e.observation() == Some(success);
        let undone =
            known.all().filter(|learning| learning.is_active() && learning.weight.evidence.iter().any(supports));
        assessment
            .proposals
            .extend(undone.map(|one| Proposal::Weigh(one.id, vec![seen.as_evidence(Stance::Disputes)])));
    }

    // A panic loses only this step, and the pass goes on with the next.
    let first = new.all.first().map(|seen| seen.id);
    let read = catch_unwind(AssertUnwindSafe(|| {
        let mut of_calls = Assessment::default();
        calls::assess(context, new.threads, known.others(), &mut of_calls);
        assessment.proposals.extend(gathered(of_calls.proposals, known));
        (assessment.left_out, assessment.episodes) = (of_calls.left_out, of_calls.episodes);

        history.read(context, new.all, &mut assessment);
        history.propose_lessons(context, known, &mut assessment);
        history.propose_warnings(context, known, &mut assessment);
        let weighed = history.outcomes(context, known).into_iter();
        assessment.proposals.extend(weighed.map(|(id, evidence)| Proposal::Weigh(id, evidence)));
        history.count_mistakes(context, known, new.was_briefed, &mut assessment);
    }));
    if read.is_err() {
        *history = RunHistory::default();
        assessment.left_out.push(RejectedProposal { objection: RejectionReason::Unreadable, observation: first });
    }
    assessment
}

/// The evidence for and against other people's fixes in the step that was last assessed.
pub fn outcomes(
    context: &CurationContext,
    threads: &[Thread],
    history: &RunHistory,
    others: &Lessons,
) -> Vec<(Id, Vec<Evidence>)> {
    let mut assessment = Assessment::default();
    calls::weigh(context, threads, others.others(), &mut assessment);
    let weighed = |proposal| if let Proposal::Weigh(id, evidence) = proposal { Some((id, evidence)) } else { None };
    assessment.proposals.into_iter().filter_map(weighed).chain(history.outcomes(context, others)).collect()
}

/// The episode that the last of a thread's observations ends, if it ends one.
pub fn closed_by_last(context: &CurationContext, observations: Vec<Observation>) -> Option<FinishedEpisode> {
    match observations.last()?.class {
        ToolClass::Shell => commands::closed_by_last(context, &observations),
        _ => calls::closed_by_last(context, observations),
    }
}

/// The built-in assessor's reading of what is known: principles, twins, contradictions, contexts and changes of habit.
/// `recent` is the latest observations, oldest first.
pub fn reflect(context: &CurationContext, learnings: &[Learning], recent: &[Observation]) -> Vec<Proposal> {
    let mut proposals = principle::draw(context, learnings);
    proposals.extend(comparison::label_contexts(context, learnings));
    proposals.extend(comparison::compare(learnings));
    proposals.extend(habit_change::notice(context, learnings, recent));
    proposals
}

/// Masks secrets in what an assessor wrote, as in any other input.
pub fn masked(mut proposal: Proposal) -> Proposal {
    if let Proposal::Learn(draft) = &mut proposal {
        for text in [&mut draft.text, &mut draft.lesson.cause, &mut draft.lesson.mechanism] {
            *text = mask(text).text;
        }
    }
    proposal
}

/// Merges the drafts that share a topic. A draft whose former topic was forgotten takes it, so the gate refuses it.
fn gathered(proposals: Vec<Proposal>, known: &Lessons) -> Vec<Proposal> {
    let (mut gathered, mut places) = (Vec::new(), HashMap::new());
    let forgotten = known.others().iter().filter(|learning| learning.status == Status::Forgotten);
    let forgotten: HashSet<_> = forgotten.filter_map(|learning| Some(learning.lesson.as_ref()?.topic)).collect();
    for proposal in proposals {
        let Proposal::Learn(mut draft) = proposal else {
            gathered.push(proposal);
            continue;
        };
        let former = draft.former_topics.iter().find(|topic| forgotten.contains(topic));
        draft.lesson.topic = former.copied().unwrap_or(draft.lesson.topic);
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
