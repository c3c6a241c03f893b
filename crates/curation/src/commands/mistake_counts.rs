//! Counts the conversations that made each lesson's mistake, before the lesson was known and since.
//!
//! Invariant: a mistake is placed by when it was made, and never by when it was reported or found.
//! Tested by `a_mistake_counts_as_before_or_since_by_when_it_was_made`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tacit_knowledge::{
    Ending, Event, Form, Id, Learning, LearningEvent, MistakeCounts, Observation, RecordedEvent, SightingKind, Stance,
    Time, ToolClass,
};

use super::lessons::{Lessons, Mistake};
use super::run::Run;
use crate::CurationContext;
use crate::failure::{ErrorLine, FailureMatch, likeness};

/// Reads a user's events once, in any order.
pub struct MistakeCounter<'a> {
    context: &'a CurationContext<'a>,
    lessons: Lessons,
    /// The lessons that are about each command.
    by_job: HashMap<String, Vec<Id>>,
    /// Only this project's conversations count, if it is set.
    only_in: Option<Option<Id>>,
    /// Where the period of the `since` counts begins.
    start: Time,
    conversations: BTreeMap<Id, Conversations>,
}

#[derive(Default)]
struct Conversations {
    before: BTreeSet<Id>,
    since: BTreeSet<Id>,
    /// Those that have run its command since, however that went.
    ran: BTreeSet<Id>,
}

impl<'a> MistakeCounter<'a> {
    pub fn new(
        context: &'a CurationContext<'a>,
        mut lessons: Vec<Learning>,
        only_in: Option<Option<Id>>,
        start: Time,
    ) -> Self {
        lessons.retain(|one| one.is_active() && only_in.is_none_or(|project| one.reach.includes(project)));
        let mut by_job: HashMap<String, Vec<Id>> = HashMap::new();
        for learning in &lessons {
            for job in learning.lesson.iter().flat_map(|lesson| lesson.jobs()) {
                by_job.entry(job.clone()).or_default().push(learning.id);
            }
        }
        Self { context, lessons: Lessons::from_iter(lessons), by_job, only_in, start, conversations: BTreeMap::new() }
    }

    pub fn add(&mut self, event: RecordedEvent) {
        match event.body {
            Some(Event::Observed(seen)) => self.add_observation(*seen),
            // The sightings that a lesson began with outlast the observations, which expire.
            Some(Event::Learning(id, LearningEvent::Sighted(sightings)))
                if self.lessons.get(id).is_some_and(|learning| learning.created == event.envelope.time) =>
            {
                for sighting in sightings {
                    if matches!(sighting.seen, SightingKind::Made { .. }) && self.is_wanted(sighting.project) {
                        self.conversations.entry(id).or_default().before.insert(sighting.conversation);
                    }
                }
            }
            _ => {}
        }
    }

    fn is_wanted(&self, project: Option<Id>) -> bool {
        self.only_in.is_none_or(|only| only == project.map(|project| self.context.machine.current(project)))
    }

    fn add_observation(&mut self, mut seen: Observation) {
        seen.project = seen.project.map(|project| self.context.machine.current(project));
        let Some(conversation) = seen.as_evidence(Stance::Supports).conversation() else { return };
        if !self.is_wanted(seen.project) || (seen.ending != Ending::Failed && !self.may_run_a_job(&seen)) {
            return;
        }
        let (mut made, mut ran) = (Vec::new(), Vec::new());
        if seen.class == ToolClass::Shell {
            for run in Run::all_of(seen.clone(), 0, self.context) {
                made.extend(Mistake::of_run(&run).iter().flat_map(|mistake| self.lessons.repeated_by(mistake)));
                ran.extend(self.by_job.get(&run.job).into_iter().flatten().filter_map(|id| self.lessons.get(*id)));
            }
        } else if let Some(error) = seen.error_text().and_then(ErrorLine::of) {
            made.extend(self.lessons.others().iter().filter(|learning| is_fix_for(learning, &seen.tool, &error)));
        }
        let counts = |learning: &&Learning| self.context.counts_for(&seen, &learning.reach);
        let is_since = |learning: &&Learning| seen.at > learning.created && seen.at >= self.start;
        for learning in made.into_iter().filter(counts) {
            let conversations = self.conversations.entry(learning.id).or_default();
            conversations.before.extend((seen.at <= learning.created).then_some(conversation));
            conversations.since.extend(is_since(&learning).then_some(conversation));
        }
        for learning in ran.into_iter().filter(counts).filter(is_since) {
            self.conversations.entry(learning.id).or_default().ran.insert(conversation);
        }
    }

    /// A quick test, which spares most command lines from being parsed.
    fn may_run_a_job(&self, seen: &Observation) -> bool {
        let is_in = |input: &str| self.by_job.keys().any(|job| job.split(' ').all(|word| input.contains(word)));
        seen.class == ToolClass::Shell && seen.at >= self.start && seen.input.as_deref().is_some_and(is_in)
    }

    /// The lessons whose mistake was seen, the most often made first.
    pub fn finish(self) -> Vec<(Learning, MistakeCounts)> {
        let count = |(id, Conversations { before, since, ran }): (Id, Conversations)| {
            let learning = self.lessons.get(id).filter(|_| !before.is_empty() || !since.is_empty())?;
            // A conversation that met the mistake before the lesson was known has found the cure by itself.
            let without = ran.iter().filter(|one| !before.contains(one) && !since.contains(one)).count();
            let has_command = learning.lesson.as_ref().is_some_and(|lesson| !lesson.jobs().is_empty());
            let (before, since) = (before.len() as u32, since.len() as u32);
            Some((
                learning.clone(),
                MistakeCounts { before, since, since_without: has_command.then_some(without as u32) },
            ))
        };
        let mut all = Vec::from_iter(self.conversations.into_iter().filter_map(count));
        all.sort_by_key(|(_, counts)| std::cmp::Reverse((counts.before + counts.since, counts.since_without)));
        all
    }
}

/// Whether the learning is the fix for this failure of an application's call.
fn is_fix_for(learning: &Learning, tool: &str, error: &ErrorLine) -> bool {
    let lesson = learning.lesson.as_deref().filter(|lesson| learning.form == Form::Fix && lesson.tool == tool);
    lesson
        .iter()
        .flat_map(|own| own.signatures())
        .any(|own| likeness(&error.signature, own) == Some(FailureMatch::Same))
}
