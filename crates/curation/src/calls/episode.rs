//! Finds episodes, and in each the steps that mattered.

use std::collections::HashSet;

use tacit_classify::Resolution;
use tacit_knowledge::{Ending, Episode, Id, LearningDraft, Observation, Proposal, RejectedProposal, RejectionReason};
use tacit_shell::Action;

use super::correction;
use super::fix::{Cure, FoundFix};
use super::step::{Step, following};
use crate::failure::ErrorLine;
use crate::{Assessment, CurationContext, FinishedEpisode, Thread};

const MOST_STEPS: usize = 5;
/// The most steps that the taxonomy does not know. With more, the cure cannot be identified.
const MOST_UNKNOWN_STEPS: usize = 2;
/// Observations of an episode that a language model is shown.
const MOST_SHOWN: usize = 12;

/// Adds each failure that a fix accounts for to `explained`, and passes over those that are in it.
pub fn find(context: &CurationContext, thread: &[Step], explained: &mut HashSet<Id>, assessment: &mut Assessment) {
    for (at, failed) in thread.iter().enumerate() {
        let Some(failure) = &failed.failure else { continue };
        if was_looking(failed) || explained.contains(&failed.seen.id) {
            continue;
        }
        let after = following(thread, at);
        let Some((end, cure)) = ending_of(context, failed, failure, after) else { continue };
        if cure.is_ok() {
            let same = thread[..=at].iter().filter(|step| step.fails_like(failed) && step.is_same_tool(failed));
            explained.extend(same.map(|step| step.seen.id));
        }
        let success = &after[end];
        if !success.is_new {
            continue;
        }
        if !matches!(cure, Err(RejectionReason::Flaky | RejectionReason::OneTask)) {
            assessment.episodes.push(shown(failed, &after[..=end]));
        }
        match cure.and_then(|cure| FoundFix { failed, failure, success, cure }.draft(context)) {
            Ok(draft) => assessment.proposals.push(Proposal::learn(draft)),
            Err(objection) => {
                assessment.left_out.push(RejectedProposal { objection, observation: Some(failed.seen.id) })
            }
        }
    }
}

/// The episode that the last of a thread's observations ends, if it ends one.
pub fn closed_by_last(context: &CurationContext, observations: Vec<Observation>) -> Option<FinishedEpisode> {
    let thread = Thread { observations, seen: 0 };
    let steps = Step::all_of(&thread, context);
    steps.iter().enumerate().filter(|(_, failed)| !was_looking(failed)).find_map(|(at, failed)| {
        let (failure, after) = (failed.failure.as_ref()?, following(&steps, at));
        let (end, cure) = ending_of(context, failed, failure, after).filter(|(end, _)| at + end + 2 == steps.len())?;
        let is_lasting = !matches!(cure, Err(RejectionReason::Flaky | RejectionReason::OneTask));
        let fix = cure.and_then(|cure| FoundFix { failed, failure, success: &after[end], cure }.draft(context)).ok();
        Some(FinishedEpisode {
            failure: failure.clone(),
            error: failed.error().into(),
            episode: shown(failed, &after[..=end]),
            needs_explaining: is_lasting && fix.as_ref().is_none_or(|fix| fix.lesson.mechanism.is_empty()),
            fix,
        })
    })
}

/// The fix with the steps that a language model picked among an episode's observations.
pub fn with_picked_steps(
    context: &CurationContext,
    episode: &[Observation],
    picked: &[Id],
) -> Option<Result<LearningDraft, RejectionReason>> {
    let (failed, success) = (Step::new(episode.first()?, context), Step::new(episode.last()?, context));
    let is_done =
        |seen: &&Observation| seen.ending != Ending::Failed && seen.id != success.seen.id && picked.contains(&seen.id);
    let done =
        episode.iter().filter(is_done).map(|seen| Step::new(seen, context)).filter(|step| step.action == Action::Acts);
    let steps: Vec<_> = done.filter_map(|step| Some((step.as_step()?, step.seen.id))).collect();
    let failure = failed.failure.as_ref().filter(|_| !steps.is_empty())?;
    Some(FoundFix { failed: &failed, failure, success: &success, cure: Cure::Steps(steps) }.draft(context))
}

/// Whether the agent was only exploring. A look-up that finds nothing is not a mistake.
fn was_looking(failed: &Step) -> bool {
    failed.action != Action::Acts && (failed.symptom.is_none() || failed.symptom_is("missing-file"))
}

/// The failure, the last things that were done, and the success that `after` ends with.
fn shown(failed: &Step, after: &[Step]) -> Episode {
    let latest = after.iter().rev().enumerate().filter(|(n, step)| *n == 0 || step.action != Action::Looks);
    let mut ids: Vec<Id> = latest.take(MOST_SHOWN - 1).map(|(_, step)| step.seen.id).chain([failed.seen.id]).collect();
    ids.reverse();
    Episode(ids)
}

/// Where in `after` the failure ended in a success, and what cured it. `None` if it has not ended, or was a dead end.
fn ending_of(
    context: &CurationContext,
    failed: &Step,
    failure: &ErrorLine,
    after: &[Step],
) -> Option<(usize, Result<Cure, RejectionReason>)> {
    let retry = after.iter().position(|step| step.repeats(failed));
    if let Some((end, cure)) = correction::find(failed, failure, &after[..retry.unwrap_or(after.len())]) {
        return Some((end, Ok(cure)));
    }
    let (before, retried) = (&after[..retry?], &after[retry?]);
    if retried.fails_like(failed) {
        return None;
    }
    let success = after.iter().position(|step| step.succeeded() && step.repeats(failed))?;
    let tried: Vec<TriedStep> =
        before.iter().filter_map(|step| TriedStep::of(context, step, failed, failure)).collect();
    let edited = before.iter().any(|step| step.action == Action::Edits);
    // Be stricter if the retry only failed differently, or if an edit may have caused the success.
    let steps = steps_that_mattered(tried, failed, edited || !retried.succeeded());
    let objection = |objection| match objection {
        RejectionReason::Flaky if failed.is_own_bug() && edited => RejectionReason::OneTask,
        RejectionReason::Flaky if edited => RejectionReason::OnlyEdits,
        RejectionReason::Flaky if !retried.succeeded() => RejectionReason::Unclear,
        other => other,
    };
    Some((success, steps.map(Cure::Steps).map_err(objection)))
}

/// Something that was done between a failure and its retry.
struct TriedStep<'a> {
    text: String,
    observation: Id,
    resolution: Option<&'a Resolution>,
    /// It is the kind of thing that cures this kind of error.
    treats: bool,
    /// It names what the error is about.
    names: bool,
}

impl<'a> TriedStep<'a> {
    /// `None` for looking around, for edits and for what failed.
    fn of(context: &CurationContext<'a>, step: &Step<'a>, failed: &Step, failure: &ErrorLine) -> Option<Self> {
        let text = step.as_step().filter(|_| step.action == Action::Acts && step.ending != Ending::Failed)?;
        let resolution = step.resolution(context);
        let treats = resolution.is_some_and(|resolution| context.taxonomy.treats(resolution, failed.error()));
        Some(Self { observation: step.seen.id, resolution, treats, names: failure.is_named_in(&text), text })
    }

    fn is(&self, resolution: &str) -> bool {
        self.resolution.is_some_and(|own| own.name == resolution)
    }
}

/// With no step left, the objection is [`RejectionReason::Flaky`].
fn steps_that_mattered(
    mut tried: Vec<TriedStep>,
    failed: &Step,
    in_doubt: bool,
) -> Result<Vec<(String, Id)>, RejectionReason> {
    // A commit or a stash on the way is no cure, unless it is known to treat this error.
    tried.retain(|step| step.treats || !step.is("settle-working-tree"));
    if in_doubt {
        tried.retain(|step| step.treats && !failed.symptom_is("missing-file") && (step.names || !step.is("install")));
    } else if failed.is_transient() || tried.iter().any(|step| step.treats) {
        tried.retain(|step| step.treats || (step.names && step.resolution.is_some()) || step.is("enter-environment"));
    } else if failed.is_own_bug() || tried.iter().any(|step| step.resolution.is_some() || step.names) {
        tried.retain(|step| step.resolution.is_some() || (step.names && !failed.is_own_bug()));
    }
    // Among several installs or settings, keep the one that names the error's subject.
    let naming: HashSet<_> =
        tried.iter().filter(|step| step.names).filter_map(|step| Some(&step.resolution?.name)).collect();
    tried.retain(|step| step.names || step.resolution.is_none_or(|resolution| !naming.contains(&resolution.name)));
    let mut seen = HashSet::new();
    tried.retain(|step| seen.insert(step.text.clone()));

    match tried.len() {
        0 => Err(RejectionReason::Flaky),
        count if count > MOST_STEPS || tried.iter().filter(|s| s.resolution.is_none()).count() > MOST_UNKNOWN_STEPS => {
            Err(RejectionReason::Unclear)
        }
        _ => Ok(tried.into_iter().map(|step| (step.text, step.observation)).collect()),
    }
}
