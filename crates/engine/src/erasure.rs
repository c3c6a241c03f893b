//! Erasing a learning, a project or everything of the user's, and telling what that cannot reach.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tacit_knowledge::identity::topic_text;
use tacit_knowledge::{
    Command, CurationEvent, Erasure, Event, Id, Learning, LearningEvent, Project, StreamId, erasure_digest,
};

use crate::engine::LOG;
use crate::writer::Submission;
use crate::{Call, Engine, Error, Result};

/// Observations in one command, and commands that are submitted together.
const BATCH: usize = 1_000;

pub struct Erased {
    pub learning: Learning,
    /// The team's server has not heard of it yet.
    pub is_queued: bool,
    /// The team's copy of it, which stays.
    pub shared_as: Option<Id>,
    pub observations: usize,
    pub remains: Remains,
}

/// What an erasure of many learnings takes.
pub struct Swept {
    pub project: Option<Project>,
    pub learnings: usize,
    pub observations: usize,
    pub shared_as: Vec<Id>,
    pub is_queued: bool,
    pub remains: Remains,
}

/// Where something of an erased text may be left.
pub struct Remains {
    /// The learnings that were drawn from it, or took its place.
    pub derived: Vec<Id>,
    /// The outside assessors that were sent it, or its evidence.
    pub destinations: BTreeSet<String>,
    /// The damaged logs that salvages have kept.
    pub files: Vec<PathBuf>,
}

impl Engine {
    /// Returns once no file of the home holds the learning's text, in any wording that it had.
    pub fn erase(&self, call: &Call, id: &str) -> Result<Erased> {
        call.caller.must_be_person("erase a learning")?;
        let learning = self.find(call, id)?;
        let (shared_as, erasure) = (self.shared_copy_of(&learning)?, self.erasure_of(&learning)?);
        let (observations, gone) = (erasure.observations.len(), erasure.observations.iter().copied().collect());
        let remains = self.remains(call, std::slice::from_ref(&learning), gone)?;
        let decided = self.submit(call, Submission::new(Command::Erase(learning.id, erasure)))?;
        self.finish_erasure()?;
        Ok(Erased { learning, is_queued: decided.queued.is_some(), shared_as, observations, remains })
    }

    /// Erases the user's own learnings and observations: those of one project, or all.
    ///
    /// A project keeps its name, folders and privacy, or one that was turned off would be observed again.
    pub fn erase_all(&self, call: &Call, project: Option<&str>, is_dry_run: bool) -> Result<Swept> {
        call.caller.must_be_person("erase learnings")?;
        let project = project.map(|project| self.project_named(project)).transpose()?;
        let is_of = |of: Option<Id>| project.as_ref().is_none_or(|project| of == Some(project.id));
        let is_own = |stream| call.caller.may_read(stream) && !call.caller.shares(stream);
        let mut learnings = Vec::new();
        for learning in self.views.read().store.with_prefix("") {
            let learning = learning?;
            let anchored = learning.anchors.iter().map(|anchor| Some(anchor.project));
            let goes = anchored.chain([learning.origin.project, learning.reach.project()]).any(is_of);
            learnings.extend((goes && is_own(learning.stream)).then_some(learning));
        }
        let mut observations = Vec::new();
        self.each_event(self.user.stream(), 0, |event| {
            observations.extend(event.into_observation().filter(|seen| is_of(seen.project)).map(|seen| seen.id));
            Ok(true)
        })?;
        let shared_as = learnings.iter().filter_map(|learning| self.shared_copy_of(learning).transpose());
        let mut swept = Swept {
            learnings: learnings.len(),
            observations: observations.len(),
            shared_as: shared_as.collect::<Result<_>>()?,
            is_queued: false,
            remains: self.remains(call, &learnings, observations.iter().copied().collect())?,
            project: None,
        };
        if !is_dry_run {
            let (machine, mut commands) = (self.machine(), Vec::new());
            commands.extend(machine.studies.iter().filter(|s| is_of(Some(s.project))).cloned().map(Command::StopStudy));
            commands.extend(observations.chunks(BATCH).map(|some| Command::EraseObservations(some.into())));
            for learning in &learnings {
                commands.push(Command::Erase(
                    learning.id,
                    Erasure { observations: Vec::new(), ..self.erasure_of(learning)? },
                ));
            }
            for some in commands.chunks(BATCH) {
                for answer in self.submit_all(call, some.iter().cloned().map(Submission::new).collect())? {
                    swept.is_queued |= answer?.queued.is_some();
                }
            }
            self.finish_erasure()?;
        }
        Ok(Swept { project, ..swept })
    }

    pub(crate) fn erasure_of(&self, learning: &Learning) -> Result<Erasure> {
        let (mut wordings, mut weighed) = (Vec::new(), BTreeSet::new());
        for event in self.history(learning.id)? {
            match event.body {
                Some(Event::Learning(_, LearningEvent::Remembered(remembered))) => wordings.push(remembered.text),
                Some(Event::Learning(_, LearningEvent::Revised(revision))) => wordings.extend(revision.text),
                // The learning itself lists only the latest of these.
                Some(Event::Learning(_, LearningEvent::Weighed(evidence))) => {
                    weighed.extend(evidence.iter().filter_map(|evidence| evidence.observation()))
                }
                _ => {}
            }
        }
        wordings.extend(learning.lesson.iter().flat_map(|lesson| lesson.topics()).map(topic_text));
        // What it was drawn from has its words, even if another learning rests on that too.
        Ok(Erasure {
            digests: wordings.iter().map(|text| erasure_digest(self.log.erasure_key(), text)).collect(),
            observations: self.observed_in(learning.stream, weighed)?,
            absent: 0,
        })
    }

    /// Those of the observations whose bodies the stream has.
    pub(crate) fn observed_in(&self, stream: StreamId, ids: impl IntoIterator<Item = Id>) -> Result<Vec<Id>> {
        let mut found = Vec::new();
        for id in ids {
            let is_here =
                |event: &tacit_knowledge::Recorded| event.envelope.cursor.stream == stream && event.body.is_some();
            found.extend(self.log.about(id)?.iter().any(is_here).then_some(id));
        }
        Ok(found)
    }

    fn remains(&self, call: &Call, learnings: &[Learning], mut gone: BTreeSet<Id>) -> Result<Remains> {
        gone.extend(learnings.iter().map(|learning| learning.id));
        let mut derived = BTreeSet::from_iter(learnings.iter().filter_map(|learning| learning.superseded_by));
        for lesson in self.views.read().store.lessons() {
            let lesson = lesson?;
            let rests_on_it = lesson.drawn_from().iter().any(|ground| gone.contains(ground));
            derived.extend((rests_on_it && call.caller.may_read(lesson.stream)).then_some(lesson.id));
        }
        let sent = self.history(CurationEvent::SUBJECT)?.into_iter().filter_map(|event| match event.body? {
            Event::Curation(CurationEvent::Sent(sent)) => {
                sent.observations.iter().chain(&sent.learnings).any(|id| gone.contains(id)).then_some(sent.destination)
            }
            _ => None,
        });
        Ok(Remains {
            destinations: sent.collect(),
            derived: derived.into_iter().filter(|id| !gone.contains(id)).collect(),
            files: if self.is_server { Vec::new() } else { tacit_log::damaged_copies(&self.data.join(LOG)) },
        })
    }

    /// By a folder in it, its id, or its name if no other has that.
    fn project_named(&self, name: &str) -> Result<Project> {
        let machine = self.machine();
        let folder = Some(Path::new(name)).filter(|folder| folder.is_absolute());
        let holding = folder.map(|folder| self.place(Some(folder))).transpose()?.and_then(|place| place.project());
        let is_it =
            |project: &&Project| holding == Some(project.id) || project.name == name || project.id.to_string() == name;
        match machine.projects.values().filter(is_it).collect::<Vec<_>>()[..] {
            [] => Err(Error::UnknownProject(name.into())),
            [project] => Ok(project.clone()),
            ref several => Err(Error::Ambiguous { prefix: name.into(), ids: several.iter().map(|p| p.id).collect() }),
        }
    }
}
