//! Follows a failed command to the success that ends it, and says what cured it.

use std::rc::Rc;

use tacit_knowledge::{Ending, Id, LearningDraft, Observation, RejectionReason};
use tacit_shell::Action;

use super::change::{self, Between, Change};
use super::folder::{self, Move};
use super::pitfall::{Avoided, Pitfall};
use super::run::Run;
use super::steps::{self, Steps, is_retry};
use crate::failure::ErrorLine;
use crate::{CurationContext, FinishedEpisode};

/// A success more than this many commands and edits after a failure is treated as unrelated.
pub const LONGEST: usize = 300;
/// Commands that may come before a changed command, which then still counts as the next try.
const FEW_COMMANDS: usize = 3;
/// Observations of an episode that a language model is shown.
const MOST_SHOWN: usize = 12;

#[derive(Clone)]
pub enum Cure {
    Before(Vec<Rc<Run>>),
    Changed(Change),
    Moved(Move),
    Avoided(Avoided),
}

#[derive(Clone)]
pub struct Episode {
    pub failed: Rc<Run>,
    /// The line of its error that the cure answers.
    pub failure: ErrorLine,
    pub worked: Rc<Run>,
    pub cure: Cure,
    /// Whether this one episode is enough to believe the cure. Otherwise it takes a second conversation.
    pub is_sure: bool,
}

/// What followed a failure, as far as its conversation has come.
pub struct FollowUp {
    /// The cures that it may have had.
    pub episodes: Vec<Episode>,
    /// Set once the failure is over: the index of the run that ended it, and any reason why it teaches nothing.
    pub end: Option<(usize, Option<RejectionReason>)>,
}

impl Episode {
    pub fn of_change(failed: &Rc<Run>, worked: &Rc<Run>, change: Change) -> Option<Self> {
        let (failure, is_sure) = (failed.failures.first()?.clone(), change.is_sure);
        Some(Self { failed: failed.clone(), failure, worked: worked.clone(), cure: Cure::Changed(change), is_sure })
    }

    pub fn of_steps(failed: &Rc<Run>, worked: &Rc<Run>, Steps { runs, failure, is_sure }: Steps) -> Self {
        Self { failed: failed.clone(), failure, worked: worked.clone(), cure: Cure::Before(runs), is_sure }
    }

    /// The failure, the steps and the success.
    pub fn observations(&self) -> Vec<Id> {
        let steps = if let Cure::Before(steps) = &self.cure { &steps[..] } else { &[] };
        let mut ids: Vec<Id> =
            [&self.failed].into_iter().chain(steps).chain([&self.worked]).map(|r| r.seen.id).collect();
        ids.dedup();
        ids
    }
}

pub fn follow(context: &CurationContext, failed: &Rc<Run>, after: &[Rc<Run>]) -> FollowUp {
    let mut follow_up = FollowUp { episodes: Vec::new(), end: None };
    let ended = |at, episodes: Vec<Episode>| FollowUp { episodes, end: Some((at, None)) };
    // A look-up that finds nothing is exploration, not a mistake.
    let was_probing = failed.action != Action::Acts
        && failed.action != Action::Checks
        && !failed.command().has_inline_code()
        && failed.shows(&["", "missing-file"]);
    let (mut commands, mut is_edited) = (0, false);
    for (at, run) in after.iter().enumerate().take(LONGEST).filter(|(_, run)| run.order > failed.order) {
        let is_again = is_retry(failed, run);
        if run.job == failed.job && run.fails_like(failed) {
            // What was tried did not help. The later failure is followed separately.
            return ended(at, Vec::new());
        }
        let between = match (is_edited, commands) {
            (false, 0) => Between::Nothing,
            (false, 1..=FEW_COMMANDS) => Between::Little,
            _ => Between::Much,
        };
        let is_past_it = run.worked() || (run.ending == Ending::Failed && !run.failures.is_empty());
        if let Some((to, is_sure)) = folder::find(failed, run).filter(|_| is_past_it && between <= Between::Little) {
            let (failure, cure) = (failed.failures[0].clone(), Cure::Moved(to));
            return ended(at, vec![Episode { failed: failed.clone(), failure, worked: run.clone(), cure, is_sure }]);
        }
        let pitfall = failed.pitfall.as_ref().filter(|_| run.worked());
        if let Some((avoided, is_sure)) = pitfall.and_then(|pitfall| pitfall.avoided(context, failed, run, between)) {
            let (failure, cure) = (failed.failures[0].clone(), Cure::Avoided(avoided));
            return ended(at, vec![Episode { failed: failed.clone(), failure, worked: run.clone(), cure, is_sure }]);
        }
        // The shell caused the failure, so do not look for a change in the command.
        if failed.pitfall.as_ref().is_some_and(Pitfall::is_of_shell) {
            continue;
        }
        if let Some(steps) = steps::formatted(context, failed, run).filter(|_| !is_edited) {
            return ended(at, vec![Episode::of_steps(failed, run, steps)]);
        }
        let change = match run.worked() {
            true => change::find(failed, run, between),
            false => change::got_further(failed, run, between),
        };
        match change.and_then(|change| Episode::of_change(failed, run, change)) {
            Some(episode) if episode.is_sure => return ended(at, vec![episode]),
            guess if follow_up.episodes.is_empty() => follow_up.episodes.extend(guess),
            _ => {}
        }
        let may_be_looking_it_up = between == Between::Nothing && failed.shows(&["schema-behind"]);
        if is_again && is_past_it && was_probing {
            return ended(at, Vec::new());
        }
        if is_again && is_past_it {
            match steps::find(context, failed, &after[..at], run.worked()) {
                Ok(all) => return ended(at, all.into_iter().map(|s| Episode::of_steps(failed, run, s)).collect()),
                Err(objection) if run.worked() => return FollowUp { end: Some((at, Some(objection))), ..follow_up },
                Err(_) => {}
            }
        } else if run.job == failed.job && run.worked() && failed.action == Action::Acts && !may_be_looking_it_up {
            // It has moved on to other work of the same kind.
            return FollowUp { end: Some((at, None)), ..follow_up };
        }
        is_edited |= run.action == Action::Edits;
        commands += usize::from(run.action == Action::Acts && run.ending != Ending::Failed);
    }
    follow_up
}

/// The failure, the last things that were done, and the success that `after` ends with.
pub fn shown(failed: &Run, after: &[Rc<Run>]) -> tacit_knowledge::Episode {
    let latest = after.iter().rev().enumerate().filter(|(n, run)| *n == 0 || run.action != Action::Looks);
    let mut ids: Vec<Id> = latest.map(|(_, run)| run.seen.id).filter(|id| *id != failed.seen.id).collect();
    ids.dedup();
    ids.truncate(MOST_SHOWN - 1);
    ids.push(failed.seen.id);
    ids.reverse();
    tacit_knowledge::Episode(ids)
}

pub fn runs_of(context: &CurationContext, observations: &[Observation]) -> Vec<Rc<Run>> {
    observations.iter().zip(0..).flat_map(|(seen, order)| Run::all_of(seen.clone(), order, context)).collect()
}

/// The failed command that the last of these observations put right, if it did.
pub(crate) fn closed_by_last(context: &CurationContext, observations: &[Observation]) -> Option<FinishedEpisode> {
    let (runs, last) = (runs_of(context, observations), observations.last()?.id);
    runs.iter().enumerate().filter(|(_, run)| !run.failures.is_empty()).find_map(|(at, failed)| {
        let after = &runs[at + 1..];
        let follow_up = follow(context, failed, after);
        let (end, objection) = follow_up.end.filter(|(end, _)| after[*end].seen.id == last && after[*end].worked())?;
        let fix = follow_up
            .episodes
            .iter()
            .find(|episode| episode.is_sure)
            .and_then(|e| super::lesson::draft(context, e).ok());
        Some(FinishedEpisode {
            failure: failed.failures[0].clone(),
            error: failed.error().into(),
            episode: shown(failed, &after[..=end]),
            needs_explaining: objection == Some(RejectionReason::OnlyEdits)
                && !failed.shows(&["missing-file", "working-tree"])
                && failed.action != Action::Looks,
            fix,
        })
    })
}

/// The fix with the steps that a language model picked among an episode's observations.
pub(crate) fn with_picked_steps(
    context: &CurationContext,
    episode: &[Observation],
    picked: &[Id],
) -> Option<Result<LearningDraft, RejectionReason>> {
    let runs = runs_of(context, episode);
    let failed = runs.iter().find(|run| !run.failures.is_empty())?;
    let worked = runs.iter().rfind(|run| run.job == failed.job).or(runs.last())?;
    let is_step = |run: &&Rc<Run>| {
        let is_between = failed.order < run.order && !Rc::ptr_eq(run, worked);
        is_between && picked.contains(&run.seen.id) && run.action == Action::Acts && run.ending == Ending::Succeeded
    };
    let runs: Vec<Rc<Run>> =
        runs.iter().filter(is_step).filter(|run| steps::could_cure(run.command())).cloned().collect();
    let steps = Steps { failure: failed.failures[0].clone(), is_sure: true, runs };
    (!steps.runs.is_empty()).then(|| super::lesson::draft(context, &Episode::of_steps(failed, worked, steps)))
}
