//! What has lately been run, across conversations. It lives for one pass.
//!
//! Invariant: it holds a bounded number of observations, and each is read once, so a pass is linear in its backlog.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use tacit_knowledge::{Digest, Id, LearningDraft, Observation, RejectedProposal, RejectionReason};
use tacit_shell::Action;

use super::change::{self, Between};
use super::episode::{self, Episode, LONGEST};
use super::lessons::Mistake;
use super::run::Run;
use super::{lesson, steps};
use crate::{Assessment, CurationContext};

/// Failures without a cure, and successes, that are kept for each kind of command.
const MOST_ALIKE: usize = 8;
/// How many commands before a success are searched for the cure of another conversation's failure.
const FEW_BEFORE: usize = 12;

/// A project, and a job or a program family. Runs with the same key are compared with each other.
type SimilarityKey = (Option<Id>, String);

#[derive(Default)]
pub struct RunHistory {
    /// The sequence numbers of the next observation, and of the first one in this step.
    order: u64,
    pub(super) first_new: u64,
    ids: HashMap<Id, u64>,
    pub(super) disputed: HashSet<Id>,
    pub(super) threads: HashMap<Id, Thread>,
    /// The threads that have grown since they were last read, in the order in which they did.
    pub(super) grown: Vec<Id>,
    failures: Vec<Rc<Failed>>,
    pub(super) by_signature: HashMap<Vec<String>, Vec<Rc<Failed>>>,
    pub(super) by_job: HashMap<String, Vec<Rc<Failed>>>,
    /// How many observations each failure took to get past, by its order.
    pub(super) wasted: HashMap<u64, u32>,
    uncured: HashMap<SimilarityKey, VecDeque<Rc<Run>>>,
    worked: HashMap<SimilarityKey, VecDeque<Rc<Run>>>,
    /// Episodes by their cure, and the cures that have new ones.
    pub(super) cures: HashMap<Digest, Vec<CuredEpisode>>,
    pub(super) new_cures: BTreeSet<Digest>,
}

/// What a conversation and its subagents did in one checkout.
#[derive(Default)]
pub(super) struct Thread {
    /// The latest, oldest first.
    pub runs: Vec<Rc<Run>>,
    pub jobs: HashSet<String>,
    /// The failures that have not ended yet.
    open: Vec<Rc<Run>>,
    /// The order of its first run that has not been read.
    unread: u64,
}

pub(super) struct Failed {
    pub run: Rc<Run>,
    pub mistake: Mistake,
}

pub(super) struct CuredEpisode {
    pub episode: Episode,
    pub draft: LearningDraft,
}

impl RunHistory {
    /// How many observations it goes back.
    pub const LENGTH: usize = 20_000;

    /// Begins with observations that an earlier pass has seen, oldest first.
    pub fn after(context: &CurationContext, earlier: Vec<Observation>) -> Self {
        let mut history = Self { first_new: u64::MAX, ..Self::default() };
        history.add(context, earlier);
        history.find_episodes(context, &mut Assessment::default());
        history
    }

    pub fn has(&self, observation: Id) -> bool {
        self.ids.contains_key(&observation)
    }

    /// Reads one step's new observations.
    pub(crate) fn read(&mut self, context: &CurationContext, new: Vec<Observation>, assessment: &mut Assessment) {
        self.drop_oldest();
        (self.first_new, self.grown, self.new_cures) = (self.order, Vec::new(), BTreeSet::new());
        self.add(context, new);
        self.find_episodes(context, assessment);
    }

    pub(super) fn is_new(&self, run: &Run) -> bool {
        run.order >= self.first_new
    }

    pub(super) fn is_new_episode(&self, episode: &Episode) -> bool {
        self.is_new(&episode.failed) || self.is_new(&episode.worked)
    }

    pub(super) fn new_failures(&self) -> &[Rc<Failed>] {
        &self.failures[self.failures.partition_point(|failed| !self.is_new(&failed.run))..]
    }

    fn add(&mut self, context: &CurationContext, observations: Vec<Observation>) {
        let mut grown = HashSet::new();
        for seen in observations {
            self.ids.insert(seen.id, self.order);
            self.disputed.extend(seen.disputes);
            for run in Run::all_of(seen, self.order, context) {
                let id = Id::derive(&[&run.conversation().0, &run.seen.checkout.map_or([0; 16], |id| id.0)]);
                let thread = self.threads.entry(id).or_default();
                if grown.insert(id) {
                    self.grown.push(id);
                    thread.unread = run.order;
                }
                thread.jobs.insert(run.job.clone());
                thread.runs.push(run.clone());
                let Some(mistake) = Mistake::of_run(&run) else { continue };
                thread.open.push(run.clone());
                let failed = Rc::new(Failed { run, mistake });
                for signature in failed.mistake.signatures() {
                    self.by_signature.entry(signature.clone()).or_default().push(failed.clone());
                }
                self.by_job.entry(failed.run.job.clone()).or_default().push(failed.clone());
                self.failures.push(failed);
            }
            self.order += 1;
        }
    }

    fn drop_oldest(&mut self) {
        for thread in self.threads.values_mut() {
            thread.runs.drain(..thread.runs.len().saturating_sub(LONGEST));
            let first = thread.runs.first().map_or(0, |run| run.order);
            thread.open.retain(|run| run.order >= first);
        }
        // This reads everything, so it waits until there is enough to drop.
        if self.ids.len() < Self::LENGTH + Self::LENGTH / 10 {
            return;
        }
        let oldest = self.order - Self::LENGTH as u64;
        self.ids.retain(|_, order| *order >= oldest);
        self.disputed.retain(|id| self.ids.contains_key(id));
        self.wasted.retain(|order, _| *order >= oldest);
        self.failures.retain(|failed| failed.run.order >= oldest);
        for thread in self.threads.values_mut() {
            thread.runs.retain(|run| run.order >= oldest);
            thread.open.retain(|run| run.order >= oldest);
        }
        self.threads.retain(|_, thread| !thread.runs.is_empty());
        self.by_signature.retain(|_, all| retained(all, |failed| failed.run.order >= oldest));
        self.by_job.retain(|_, all| retained(all, |failed| failed.run.order >= oldest));
        let is_recent = |one: &CuredEpisode| one.episode.failed.order.min(one.episode.worked.order) >= oldest;
        self.cures.retain(|_, all| retained(all, is_recent));
        for alike in [&mut self.uncured, &mut self.worked] {
            alike.retain(|_, runs| {
                runs.retain(|run| run.order >= oldest);
                !runs.is_empty()
            });
        }
    }

    fn find_episodes(&mut self, context: &CurationContext, assessment: &mut Assessment) {
        let mut kinships = BTreeSet::new();
        for id in self.grown.clone() {
            let Some(mut thread) = self.threads.remove(&id) else { continue };
            for failed in std::mem::take(&mut thread.open) {
                let after = &thread.runs[thread.runs.partition_point(|run| run.order <= failed.order)..];
                let follow_up = episode::follow(context, &failed, after);
                let is_cured = follow_up.episodes.iter().any(|episode| episode.is_sure);
                let mut objection = follow_up.end.and_then(|(_, objection)| objection);
                for episode in follow_up.episodes {
                    objection = self.add_episode(context, episode).err();
                }
                if !is_cured && failed.order >= thread.unread && may_have_a_cure_elsewhere(&failed) {
                    kinships.extend(remember(&mut self.uncured, &failed));
                }
                let Some((end, _)) = follow_up.end else {
                    thread.open.push(failed);
                    continue;
                };
                if is_cured {
                    self.forget_uncured(&failed);
                    let calls = after[..=end].chunk_by(|one, next| one.order == next.order).count();
                    self.wasted.insert(failed.order, calls as u32);
                }
                if self.is_new(&after[end]) && after[end].worked() {
                    let is_worth_asking = !matches!(
                        objection,
                        Some(RejectionReason::Flaky | RejectionReason::OneTask | RejectionReason::Bypass)
                    );
                    assessment.episodes.extend(is_worth_asking.then(|| episode::shown(&failed, &after[..=end])));
                    assessment.left_out.extend(
                        objection.map(|objection| RejectedProposal { objection, observation: Some(failed.seen.id) }),
                    );
                }
            }
            for (at, run) in
                thread.runs.iter().enumerate().filter(|(_, run)| run.order >= thread.unread && run.worked())
            {
                kinships.extend(remember(&mut self.worked, run));
                self.find_steps_for_others(context, run, &thread.runs[at.saturating_sub(FEW_BEFORE)..at]);
            }
            self.threads.insert(id, thread);
        }
        kinships.iter().for_each(|kinship| self.compare(context, kinship));
    }

    /// Looks for the cure of another conversation's failure in the commands just before a success.
    fn find_steps_for_others(&mut self, context: &CurationContext, worked: &Rc<Run>, before: &[Rc<Run>]) {
        let uncured = self.uncured.get(&(worked.seen.project, worked.job.clone())).cloned().unwrap_or_default();
        let is_earlier =
            |failed: &&Rc<Run>| failed.order < worked.order && failed.conversation() != worked.conversation();
        for failed in uncured.iter().filter(is_earlier).filter(|failed| steps::is_retry(failed, worked)) {
            let before = &before[before.partition_point(|run| run.order <= failed.order)..];
            let found = steps::find(context, failed, before, false).unwrap_or_default();
            for steps in found.into_iter().filter(|steps| steps.is_sure) {
                let _ = self.add_episode(context, Episode::of_steps(failed, worked, steps));
            }
            // It has worked since, so whatever is done later is no cure for it.
            self.forget_uncured(failed);
        }
    }

    /// Compares uncured failures with successes in other conversations, to find a change that cures them.
    fn compare(&mut self, context: &CurationContext, kinship: &SimilarityKey) {
        let Some((uncured, worked)) = self.uncured.get(kinship).cloned().zip(self.worked.get(kinship).cloned()) else {
            return;
        };
        for failed in &uncured {
            let others = worked.iter().rev().filter(|run| run.conversation() != failed.conversation());
            let mut episodes =
                others.filter_map(|run| Episode::of_change(failed, run, change::find(failed, run, Between::Much)?));
            if let Some(episode) = episodes.find(|episode| !self.has_failed_too(episode)) {
                let _ = self.add_episode(context, episode);
            }
        }
    }

    /// Whether a command with the same variables and wrappers as the one that worked has had this failure as well.
    fn has_failed_too(&self, episode: &Episode) -> bool {
        let (wrong, right) = (episode.failed.command(), episode.worked.command());
        let start = |command: &tacit_shell::ShellCommand| (command.assignments.clone(), command.wrappers.clone());
        let mut failures = self.by_signature.get(&episode.failure.signature).into_iter().flatten().rev().take(LONGEST);
        start(wrong) != start(right) && failures.any(|failed| start(failed.run.command()) == start(right))
    }

    fn forget_uncured(&mut self, failed: &Rc<Run>) {
        for kinship in similarity_keys(failed) {
            self.uncured.get_mut(&kinship).into_iter().for_each(|runs| runs.retain(|run| !Rc::ptr_eq(run, failed)));
        }
    }

    fn add_episode(&mut self, context: &CurationContext, episode: Episode) -> Result<(), RejectionReason> {
        let draft = lesson::draft(context, &episode)?;
        let key = draft.lesson.aliases.first().copied().unwrap_or(draft.lesson.topic);
        let is_new = self.is_new_episode(&episode);
        let cured = self.cures.entry(key).or_default();
        let earlier = cured.iter().rev().take(LONGEST).position(|one| Rc::ptr_eq(&one.episode.failed, &episode.failed));
        match earlier.map(|from_end| cured.len() - 1 - from_end) {
            Some(at) if cured[at].episode.is_sure || !episode.is_sure => return Ok(()),
            Some(at) => cured[at] = CuredEpisode { episode, draft },
            None => cured.push(CuredEpisode { episode, draft }),
        }
        self.new_cures.extend(is_new.then_some(key));
        Ok(())
    }

    /// The new runs of each thread that has some, with those just before them.
    pub(super) fn grown_threads(&self) -> BTreeMap<Id, &Thread> {
        self.grown.iter().filter_map(|id| Some((*id, self.threads.get(id)?))).collect()
    }
}

fn may_have_a_cure_elsewhere(failed: &Run) -> bool {
    failed.lacks_environment() || failed.shows(&["wrong-parameter"])
}

/// The keys under which a run is compared: its job, and its program's family (`python` and `python3`).
fn similarity_keys(run: &Run) -> Vec<SimilarityKey> {
    let (command, project) = (run.command(), run.seen.project);
    let family = format!("program {}", command.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
    let is_compared = run.failures.is_empty() || run.shows(&["missing-program"]);
    let is_looking = run.failures.is_empty() && run.action == Action::Looks && !command.has_inline_code();
    [(project, run.job.clone())].into_iter().chain((is_compared && !is_looking).then_some((project, family))).collect()
}

fn remember(alike: &mut HashMap<SimilarityKey, VecDeque<Rc<Run>>>, run: &Rc<Run>) -> Vec<SimilarityKey> {
    let kinships = similarity_keys(run);
    for kinship in &kinships {
        let runs = alike.entry(kinship.clone()).or_default();
        // Keep one of each identical success, so that a rare form of the command is not pushed out.
        let is_twin =
            |other: &Rc<Run>| run.failures.is_empty() && other.command().all_words().eq(run.command().all_words());
        runs.retain(|other| !is_twin(other));
        runs.push_back(run.clone());
        if runs.len() > MOST_ALIKE {
            let is_plain = |run: &Rc<Run>| run.command().wrappers.is_empty() && run.command().assignments.is_empty();
            runs.remove(runs.iter().position(is_plain).filter(|at| *at < MOST_ALIKE).unwrap_or(0));
        }
    }
    kinships
}

fn retained<T>(all: &mut Vec<T>, is_kept: impl Fn(&T) -> bool) -> bool {
    all.retain(is_kept);
    !all.is_empty()
}
