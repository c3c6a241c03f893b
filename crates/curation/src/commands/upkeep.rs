//! Updates the known lessons: whether their cures still work, and whether their mistakes are still made.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use tacit_knowledge::{
    Ending, Evidence, Id, Label, Learning, LearningDraft, Lesson, Occurrences, Proposal, Sighting, SightingKind, Stance,
};
use tacit_shell::{Line, ShellCommand};

use super::episode::LONGEST;
use super::history::{CuredEpisode, Failed, RunHistory};
use super::lessons::Lessons;
use super::run::Run;
use super::steps::is_retry;
use crate::failure::FailureMatch;
use crate::{Assessment, CurationContext};

/// The most that one mistake is taken to have cost.
const MOST_WASTED: u32 = 10;

impl RunHistory {
    /// `was_briefed` says whether a conversation, by its own id, opened with a learning's line.
    pub(crate) fn count_mistakes(
        &self,
        context: &CurationContext,
        known: &Lessons,
        was_briefed: &dyn Fn(&str, Id) -> bool,
        assessment: &mut Assessment,
    ) {
        let mut all: BTreeMap<Id, Vec<Sighting>> = BTreeMap::new();
        for learning in known.uncounted.iter().filter_map(|id| known.get(*id)) {
            let earlier = learning.lesson.iter().flat_map(|lesson| self.failures_like(lesson, &learning.labels));
            let earlier = earlier.filter(|failed| context.counts_for(&failed.run.seen, &learning.reach));
            all.entry(learning.id).or_default().extend(earlier.map(|failed| self.sighting(&failed.run)));
        }
        for failed in self.new_failures() {
            for learning in
                known.repeated_by(&failed.mistake).iter().filter(|l| context.counts_for(&failed.run.seen, &l.reach))
            {
                all.entry(learning.id).or_default().push(self.sighting(&failed.run));
            }
        }
        for (learning, run) in self.wrong_ways_that_worked(context, known) {
            all.entry(learning.id).or_default().push(Sighting { seen: SightingKind::Gone, ..self.sighting(run) });
        }
        let threads = self.grown_threads();
        for learning in known.recurring.iter().filter_map(|id| known.get(*id)) {
            let jobs = learning.lesson.iter().flat_map(|lesson| lesson.jobs());
            let trying = threads.values().filter(|thread| jobs.clone().any(|job| thread.jobs.contains(job)));
            let without_it = |run: &Rc<Run>| {
                let was_told = run.seen.conversation.as_ref().is_some_and(|name| was_briefed(name, learning.id));
                Sighting {
                    seen: if was_told { SightingKind::Spared } else { SightingKind::Absent },
                    ..self.sighting(run)
                }
            };
            let runs = trying.filter_map(|thread| thread.runs.last());
            let runs = runs
                .filter(|run| context.counts_for(&run.seen, &learning.reach) && !predates(run, learning))
                .take(Occurrences::SPARED as usize);
            all.entry(learning.id).or_default().extend(runs.map(without_it));
        }
        for (id, mut sightings) in all {
            sightings.retain(|sighting| known.get(id).is_some_and(|learning| learning.occurrences.is_news(sighting)));
            assessment.proposals.extend((!sightings.is_empty()).then_some(Proposal::Count(id, sightings)));
        }
    }

    pub(super) fn sighting(&self, run: &Run) -> Sighting {
        let wasted_calls = self.wasted.get(&run.order).map_or(1, |calls| (*calls).min(MOST_WASTED));
        Sighting {
            conversation: run.conversation(),
            project: run.seen.project,
            seen: SightingKind::Made { wasted_calls },
        }
    }

    /// Every time that a new lesson's mistake has been made, cured or not.
    pub(super) fn sightings_of(
        &self,
        context: &CurationContext,
        draft: &LearningDraft,
        group: &[&CuredEpisode],
    ) -> Vec<Sighting> {
        let alike = self.failures_like(&draft.lesson, &draft.labels).map(|failed| &failed.run);
        let runs = group
            .iter()
            .map(|one| &one.episode.failed)
            .chain(alike.filter(|run| context.counts_for(&run.seen, &draft.reach)));
        let mut heard = HashSet::new();
        runs.filter(|run| heard.insert(run.conversation())).map(|run| self.sighting(run)).collect()
    }

    fn failures_like<'h>(&'h self, lesson: &'h Lesson, labels: &'h [Label]) -> impl Iterator<Item = &'h Rc<Failed>> {
        let is_loose =
            lesson.covers_jobs() || lesson.signatures().flatten().any(|word| word == crate::failure::ANY_WORDS);
        let by_job = lesson.jobs().iter().filter(move |_| is_loose).filter_map(|job| self.by_job.get(job));
        let lists = lesson.signatures().filter_map(|signature| self.by_signature.get(signature)).chain(by_job);
        lists.flat_map(|all| all.iter().rev().take(LONGEST)).filter(|failed| failed.mistake.repeats(lesson, labels))
    }

    /// The evidence for and against each lesson in the new observations.
    pub fn outcomes(&self, context: &CurationContext, known: &Lessons) -> Vec<(Id, Vec<Evidence>)> {
        let mut all: BTreeMap<Id, Vec<Evidence>> = BTreeMap::new();
        for thread in self.grown_threads().into_values() {
            for (at, failed) in thread.runs.iter().enumerate() {
                let Some(mistake) = super::Mistake::of_run(failed) else { continue };
                for learning in
                    known.repeated_by(&mistake).iter().filter(|l| context.counts_for(&failed.seen, &l.reach))
                {
                    let lesson =
                        learning.lesson.as_deref().filter(|own| mistake.fit(own, &[]) == Some(FailureMatch::Same));
                    let verdict = lesson.and_then(|lesson| verdict(lesson, failed, &thread.runs[at + 1..]));
                    let verdict = verdict.filter(|(run, _)| self.is_new(run));
                    all.entry(learning.id)
                        .or_default()
                        .extend(verdict.map(|(run, stance)| run.seen.as_evidence(stance)));
                }
            }
        }
        for (learning, run) in self.wrong_ways_that_worked(context, known) {
            all.entry(learning.id).or_default().push(run.seen.as_evidence(Stance::Disputes));
        }
        all.into_iter().filter(|(_, evidence)| !evidence.is_empty()).collect()
    }

    /// The new runs that did just what a lesson warns of, and plainly succeeded.
    fn wrong_ways_that_worked<'h>(
        &'h self,
        context: &CurationContext,
        known: &'h Lessons,
    ) -> Vec<(&'h Learning, &'h Rc<Run>)> {
        let runs = self.grown_threads().into_values().flat_map(|thread| &thread.runs);
        let is_plain = |run: &&Rc<Run>| self.is_new(run) && run.worked() && run.line.shows_status_of(run.at);
        let warned = |run: &'h Rc<Run>| {
            let warns = move |learning: &&Learning| {
                let lesson = learning.lesson.as_deref().filter(|_| learning.is_active());
                lesson.is_some_and(|lesson| has_all(run.command(), lesson.blamed()))
                    && context.counts_for(&run.seen, &learning.reach)
                    && !predates(run, learning)
            };
            known.with_job(&run.job).filter(warns).map(move |learning| (learning, run))
        };
        runs.filter(is_plain).flat_map(warned).collect()
    }
}

/// Whether the run was made before the lesson last held. An old conversation cannot show that a mistake has stopped.
fn predates(run: &Run, lesson: &Learning) -> bool {
    lesson.weight.evidence.iter().any(|evidence| evidence.stance == Stance::Supports && run.seen.at < evidence.at)
}

fn has_all(command: &ShellCommand, words: &[String]) -> bool {
    !words.is_empty() && words.iter().all(|word| command.all_words().any(|own| own.value == *word))
}

/// The run that shows whether the lesson worked, if it was followed.
fn verdict<'r>(lesson: &Lesson, failed: &Run, after: &'r [Rc<Run>]) -> Option<(&'r Rc<Run>, Stance)> {
    let lines = lesson.own_steps.iter().filter_map(|step| Line::parse_step(step));
    let mut left: Vec<ShellCommand> = lines.filter_map(|line| line.commands.last().cloned()).collect();
    left.retain(|step| !step.changes_folder());
    let is_step = |step: &ShellCommand, run: &Run| {
        let mut named = step
            .wrappers
            .iter()
            .chain(step.arguments())
            .filter(|word| !word.value.contains('%') && word.value != "sudo");
        step.job() == run.job && named.all(|word| run.command().all_words().any(|own| own.value == word.value))
    };
    let is_instead = left.iter().any(|step| lesson.jobs().contains(&step.job()) || step.job() == failed.job);
    left.first()?;
    for run in after.iter().take(LONGEST) {
        if run.ending != Ending::Failed || is_instead {
            left.retain(|step| !is_step(step, run) || has_all(run.command(), lesson.blamed()));
        }
        let is_try = is_retry(failed, run) || (is_instead && left.is_empty());
        match () {
            () if !is_try => {}
            () if left.is_empty() && run.fails_like(failed) => return Some((run, Stance::Disputes)),
            () => return (left.is_empty() && run.worked()).then_some((run, Stance::Supports)),
        }
    }
    None
}
