//! Erases a learning, a project or all of a user's data, and reports where copies may remain.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tacit_access::{Error, Result};
use tacit_knowledge::{
    Command, CurationEvent, Erasure, Event, Id, Kind, Learning, LearningEvent, Project, Status, User,
};
use tacit_ledger::{Call, Submission};
use tacit_recall::CheckedLearning;

use crate::archive::{Archive, LOG};

/// The most observations in one command, and the most commands in one submission.
const BATCH: usize = 1_000;
const MOST_SHOWN: usize = 200;

pub struct SingleErasure {
    pub id: Id,
    pub superseded_by: Option<Id>,
    /// The copies that curation had made of it, which were erased too.
    pub copies: Vec<Id>,
    /// The team's server has not heard of it yet.
    pub is_queued: bool,
    /// The team's copy of it, which stays.
    pub shared_as: Option<Id>,
    pub observations: usize,
    pub remains: ErasureRemains,
}

/// The result of erasing a project, or everything.
pub struct BulkErasure {
    pub project: Option<Project>,
    pub learnings: usize,
    pub observations: usize,
    /// In a dry run: the first learnings that would be erased, starting with those that a person stated.
    pub going: Vec<CheckedLearning>,
    /// The rules that were said in the project, and stay because they apply beyond it.
    pub staying: Vec<CheckedLearning>,
    pub shared_as: Vec<Id>,
    pub is_queued: bool,
    pub remains: ErasureRemains,
}

/// Where something of an erased text may be left.
pub struct ErasureRemains {
    /// The learnings that were drawn from it, took its place, or have much the same words.
    pub derived: Vec<Id>,
    /// The outside assessors that were sent it, or its evidence.
    pub destinations: BTreeSet<String>,
    /// The damaged logs that salvages have kept, and backups that could not be replaced.
    pub files: Vec<PathBuf>,
}

impl Archive {
    /// Returns once no file of the home holds the learning's text, in any wording that it had.
    pub fn erase(&self, call: &Call, id: &str) -> Result<SingleErasure> {
        call.caller.must_be_person("erase a learning")?;
        let learning = self.places.find(call, id)?;
        let (shared_as, mut erasure) = (self.records.shared_copy_of(&learning)?, self.records.erasure_of(&learning)?);
        let related = self.records_related_to(call, &learning)?;
        let (own, observations) = (erasure.observations.len(), related.observations);
        let gone = erasure.observations.iter().chain(&observations).copied().collect();
        let erased = Vec::from_iter(related.copies.iter().cloned().chain([learning.clone()]));
        let mut remains = self.remains(call, &erased, gone)?;
        remains.derived =
            BTreeSet::from_iter(remains.derived.into_iter().chain(related.learnings)).into_iter().collect();

        let mut others = Vec::from_iter(observations.into_iter().filter(|id| !erasure.observations.contains(id)));
        let observations = own + others.len();
        if learning.stream == self.principal.user.stream() {
            erasure.observations.append(&mut others);
        }
        // The learning itself is erased last, so that a retry can finish an interrupted erasure.
        let command = Submission::new(Command::Erase(learning.id, erasure));
        self.writer
            .rehearse(call, std::slice::from_ref(&command))?
            .into_iter()
            .try_for_each(|answer| answer.map(drop))?;
        self.ledger.rewrite(&related.rewritten)?;
        let mut commands = Vec::from_iter((!others.is_empty()).then_some(Command::EraseObservations(others)));
        for copy in &related.copies {
            commands
                .push(Command::Erase(copy.id, Erasure { observations: Vec::new(), ..self.records.erasure_of(copy)? }));
        }
        if !commands.is_empty() {
            self.writer.submit_each(call, commands)?;
        }
        let decided = self.writer.submit(call, command)?;
        self.forget_messages();
        self.finish_erasure()?;
        remains.files.extend(self.ledger.outdated_backups());
        Ok(SingleErasure {
            id: learning.id,
            superseded_by: learning.superseded_by,
            copies: related.copies.iter().map(|copy| copy.id).collect(),
            is_queued: decided.queued.is_some(),
            shared_as,
            observations,
            remains,
        })
    }

    /// Erases the user's own learnings and observations: those of one project, or all.
    ///
    /// A project keeps its name, folders and privacy. Otherwise one that was off would be observed again.
    pub fn erase_all(&self, call: &Call, project: Option<&str>, is_dry_run: bool) -> Result<BulkErasure> {
        call.caller.must_be_person("erase learnings")?;
        let (project, place) = (
            project.map(|project| self.places.project_named(call, project)).transpose()?,
            self.places.place(call, None)?,
        );
        let is_of = |of: Option<Id>| {
            project.as_ref().is_none_or(|project| of.map(|id| place.machine.current(id)) == Some(project.id))
        };
        let is_own = |stream| call.caller.may_read(stream) && !call.caller.shares(stream);
        let (mut learnings, mut staying) = (Vec::new(), Vec::new());
        for learning in self.records.views().store.with_prefix("") {
            let Some(learning) = Some(learning?).filter(|learning| is_own(learning.stream)) else { continue };
            let cited =
                learning.anchors.iter().filter(|anchor| !anchor.kind.is_inferred()).map(|anchor| Some(anchor.project));
            let is_about_it = cited.chain([learning.reach.project()]).any(is_of);
            let is_from_it =
                learning.anchors.iter().map(|anchor| Some(anchor.project)).chain([learning.origin.project]).any(is_of);
            let is_persons_rule =
                learning.kind == Kind::Rule && learning.is_stated() && learning.status != Status::Forgotten;
            match () {
                () if is_about_it || (is_from_it && !is_persons_rule) => learnings.push(learning),
                () if is_from_it => staying.push(learning),
                () => {}
            }
        }
        learnings.sort_by_key(|learning| (learning.tier(), learning.kind, learning.created));
        let shown = |all: &[Learning]| -> Result<Vec<CheckedLearning>> {
            let (store, environment) = (&self.records.views().store, self.places.environment(&place));
            all.iter()
                .take(MOST_SHOWN)
                .map(|learning| Ok(CheckedLearning::new(learning.clone(), store, &environment)?))
                .collect()
        };
        let mut observations = Vec::new();
        self.records.log().each_event::<Error>(self.principal.user.stream(), 0, |event| {
            observations.extend(event.into_observation().filter(|seen| is_of(seen.project)).map(|seen| seen.id));
            Ok(true)
        })?;
        let shared_as = learnings.iter().filter_map(|learning| self.records.shared_copy_of(learning).transpose());
        let mut swept = BulkErasure {
            learnings: learnings.len(),
            observations: observations.len(),
            shared_as: shared_as.collect::<Result<_>>()?,
            going: shown(if is_dry_run { &learnings } else { &[] })?,
            staying: shown(&staying)?,
            is_queued: false,
            remains: self.remains(call, &learnings, observations.iter().copied().collect())?,
            project: None,
        };
        if !is_dry_run {
            let (machine, mut commands) = (self.records.machine(), Vec::new());
            commands.extend(machine.studies.iter().filter(|s| is_of(Some(s.project))).cloned().map(Command::StopStudy));
            commands.extend(observations.chunks(BATCH).map(|some| Command::EraseObservations(some.into())));
            for learning in &learnings {
                commands.push(Command::Erase(
                    learning.id,
                    Erasure { observations: Vec::new(), ..self.records.erasure_of(learning)? },
                ));
            }
            // For each rule that stays, erase the text that it cited.
            for rule in &staying {
                let mut quoting = self.records.history(rule.id)?;
                quoting.retain_mut(|event| match &mut event.body {
                    Some(Event::Learning(_, LearningEvent::Cited { added, .. })) => {
                        added.iter_mut().for_each(|citation| (citation.text, citation.partial) = (String::new(), true));
                        !call.caller.follows(rule.stream)
                    }
                    _ => false,
                });
                self.ledger.rewrite(&quoting)?;
            }
            for some in commands.chunks(BATCH) {
                for answer in self.writer.submit_all(call, some.iter().cloned().map(Submission::new).collect())? {
                    swept.is_queued |= answer?.queued.is_some();
                }
            }
            self.forget_messages();
            self.finish_erasure()?;
            swept.remains.files.extend(self.ledger.outdated_backups());
        }
        Ok(BulkErasure { project, ..swept })
    }

    /// On a server: removes these members' own streams. The roster decides who may ask for that.
    pub fn erase_members(&self, members: &[Id]) -> Result<()> {
        let streams = Vec::from_iter(members.iter().map(|&id| User { org: self.principal.user.org, id }.stream()));
        Ok(self.ledger.remove_streams(&streams, &*self.follower)?)
    }

    fn remains(&self, call: &Call, learnings: &[Learning], mut gone: BTreeSet<Id>) -> Result<ErasureRemains> {
        gone.extend(learnings.iter().map(|learning| learning.id));
        let mut derived = BTreeSet::from_iter(learnings.iter().filter_map(|learning| learning.superseded_by));
        for lesson in self.records.views().store.lessons() {
            let lesson = lesson?;
            let rests_on_it = lesson.drawn_from().iter().any(|ground| gone.contains(ground));
            derived.extend((rests_on_it && call.caller.may_read(lesson.stream)).then_some(lesson.id));
        }
        let sent = self.records.history(CurationEvent::SUBJECT)?.into_iter().filter_map(|event| match event.body? {
            Event::Curation(CurationEvent::Sent(sent)) => {
                sent.observations.iter().chain(&sent.learnings).any(|id| gone.contains(id)).then_some(sent.destination)
            }
            _ => None,
        });
        Ok(ErasureRemains {
            destinations: sent.collect(),
            derived: derived.into_iter().filter(|id| !gone.contains(id)).collect(),
            files: if self.principal.is_on_server {
                Vec::new()
            } else {
                tacit_log::damaged_copies(&self.data.join(LOG))
            },
        })
    }

    /// Drops all recent messages and correction sketches, since we cannot tell which had the erased text.
    fn forget_messages(&self) {
        self.recent_messages.forget(None);
        self.tallies.forget_sketches();
    }
}
