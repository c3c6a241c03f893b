//! Reads the log and the views for one user. Nothing here writes.

use std::collections::BTreeSet;
use std::sync::Arc;

use tacit_knowledge::erasure_digest;
use tacit_knowledge::identity::{passage_texts, topic_text};
use tacit_knowledge::{
    Anchor, Channel, Citation, Cursor, Digest, Erasure, Event, Id, Learning, LearningEvent, Machine, Mark, Observation,
    RecordedEvent, Refusal, State, StreamCuration, StreamId, Time,
};
use tacit_ledger::{LedgerReader, Views};
use tacit_log::Log;

use crate::principal::Principal;
use crate::{Error, Result};

/// How many of a thread's earlier observations are read again, to find episodes that end in the new ones.
const LOOK_BACK: usize = 64;

/// Read-only access to the log and the views.
pub struct Records {
    principal: Arc<Principal>,
    reader: LedgerReader,
}

impl Records {
    pub fn new(principal: Arc<Principal>, reader: LedgerReader) -> Self {
        Self { principal, reader }
    }

    pub fn log(&self) -> &Log {
        self.reader.log()
    }

    pub fn views(&self) -> Arc<Views> {
        self.reader.views()
    }

    pub fn machine(&self) -> Arc<Machine> {
        self.views().store.machine()
    }

    /// The keyed hash by which an erased text is recognised.
    pub fn erasure_digest(&self, text: &str) -> Digest {
        erasure_digest(self.log().erasure_key(), text)
    }

    /// The last position of the user's stream that the views have.
    pub fn head(&self) -> Result<u64> {
        Ok(Cursor::position_in(&self.views().store.cursors()?, self.principal.user.stream()))
    }

    pub fn curation_progress(&self) -> Result<StreamCuration> {
        Ok(self.views().store.curation(self.principal.user.stream())?)
    }

    /// The one learning that passes `is_seen` and whose id starts with `prefix`.
    pub(crate) fn find_among(&self, prefix: &str, is_seen: impl Fn(&Learning) -> bool) -> Result<Learning> {
        let prefix = prefix.trim().trim_matches(['[', ']']).to_lowercase();
        if prefix.is_empty() {
            return Err(Refusal::Empty { what: "the id" }.into());
        }
        let store = &self.views().store;
        let readable = store.with_prefix(&prefix).filter(|l| l.as_ref().map_or(true, &is_seen));
        let mut found = readable.take(5).collect::<tacit_store::Result<Vec<_>>>()?;
        match found.len() {
            0 => Err(Refusal::Unknown(prefix).into()),
            1 => Ok(found.remove(0)),
            _ => Err(Error::Ambiguous { prefix, ids: found.iter().map(|learning| learning.id).collect() }),
        }
    }

    /// The events about a learning or an observation that the user may read, oldest first. They name
    /// projects by the ids that those have now.
    pub fn history(&self, subject: Id) -> Result<Vec<RecordedEvent>> {
        let (mut events, caller) = (self.log().about(subject)?, self.principal.own_call().caller);
        events.retain(|event| caller.may_read(event.envelope.cursor.stream));
        let machine = self.machine();
        let projects = events.iter_mut().flat_map(|event| &mut event.body).flat_map(Event::projects_mut);
        projects.for_each(|project| *project = machine.current(*project));
        Ok(events)
    }

    pub fn observations(&self, ids: impl IntoIterator<Item = Id>) -> Result<Vec<Observation>> {
        let mut observations = Vec::new();
        for id in ids {
            observations.extend(self.history(id)?.into_iter().find_map(RecordedEvent::into_observation));
        }
        Ok(observations)
    }

    pub fn lessons(&self) -> Result<Vec<Learning>> {
        self.lessons_in(self.principal.user.stream())
    }

    pub fn lessons_in(&self, stream: StreamId) -> Result<Vec<Learning>> {
        Ok(self.views().store.lessons_in(stream).collect::<tacit_store::Result<_>>()?)
    }

    /// The event that recorded one of this user's own observations.
    pub fn own_observation(&self, id: Id) -> Result<Option<RecordedEvent>> {
        Ok(self.log().latest_about(id, self.principal.user.stream(), u64::MAX, 1)?.pop())
    }

    /// The observations among a stream's last `events` events up to a position, oldest first.
    pub fn latest_observations(&self, stream: StreamId, position: u64, events: usize) -> Result<Vec<Observation>> {
        let latest = self.log().back_from(stream, position, events)?;
        Ok(latest.into_iter().rev().filter_map(RecordedEvent::into_observation).collect())
    }

    /// The latest observations of `seen`'s thread, up to a position of the stream, oldest first.
    pub fn thread_until(&self, seen: &Observation, position: u64) -> Result<Vec<Observation>> {
        let latest = self.log().latest_about(seen.thread(), self.principal.user.stream(), position, LOOK_BACK)?;
        Ok(latest.into_iter().rev().filter_map(RecordedEvent::into_observation).collect())
    }

    /// Whether a caller has cited or confirmed the learning's anchors. A study or an automatic upgrade does not count.
    pub fn was_confirmed(&self, id: Id) -> Result<bool> {
        let history = self.history(id)?;
        let undone = BTreeSet::from_iter(history.iter().filter_map(undone_action));
        let vouches = |event: &RecordedEvent| {
            matches!(event.body, Some(Event::Learning(_, LearningEvent::Cited { .. })))
                && !undone.contains(&event.envelope.action())
                && ![Channel::Study, Channel::Daemon].contains(&event.envelope.caller.channel)
        };
        Ok(history.iter().any(vouches))
    }

    /// The action that the command with this idempotency key has taken back.
    pub fn undone_by(&self, request: Id) -> Result<Option<Id>> {
        Ok(self.log().of_request(request)?.iter().find_map(undone_action))
    }

    /// The id of the team's copy of one of the user's own lessons.
    pub fn shared_copy_of(&self, learning: &Learning) -> Result<Option<Id>> {
        let Some((member_access, lesson)) = self.principal.member_access().zip(learning.lesson.as_ref()) else {
            return Ok(None);
        };
        let copy = self.views().store.draft().with_topic(StreamId::Org(member_access.user.org), lesson.topic)?;
        Ok(copy.map(|copy| copy.id).filter(|copy| *copy != learning.id))
    }

    /// What erasing a learning must cover: every wording that it has had, and the observations that it rests on.
    pub fn erasure_of(&self, learning: &Learning) -> Result<Erasure> {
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
        if learning.passage().is_some() {
            wordings.extend(Vec::from_iter(wordings.iter().flat_map(|text| passage_texts(text))));
        }
        wordings.extend(learning.lesson.iter().flat_map(|lesson| lesson.topics()).map(topic_text));
        // Its observations contain its words, so they go even if another learning rests on them too.
        Ok(Erasure {
            digests: wordings.iter().map(|text| self.erasure_digest(text)).collect(),
            observations: self.observed_in(learning.stream, weighed)?,
            absent: 0,
        })
    }

    /// Those of the observations that are in the stream, and have not been erased or expired.
    pub fn observed_in(&self, stream: StreamId, ids: impl IntoIterator<Item = Id>) -> Result<Vec<Id>> {
        let mut found = Vec::new();
        for id in ids {
            let is_here = |event: &RecordedEvent| event.envelope.cursor.stream == stream && event.body.is_some();
            found.extend(self.log().about(id)?.iter().any(is_here).then_some(id));
        }
        Ok(found)
    }
}

fn undone_action(event: &RecordedEvent) -> Option<Id> {
    match event.body.as_ref()? {
        Event::Learning(_, LearningEvent::Undone(action)) | Event::Marked(_, Mark::Undone(action)) => Some(*action),
        _ => None,
    }
}

/// The latest citation in a learning's history that added this anchor, with its time.
pub fn citation_of<'a>(anchor: &Anchor, history: &'a [RecordedEvent]) -> Option<(Time, &'a Citation)> {
    history.iter().rev().find_map(|event| match &event.body {
        Some(Event::Learning(_, LearningEvent::Cited { added, .. })) => {
            Some((event.envelope.time, added.iter().find(|citation| citation.anchor == *anchor)?))
        }
        _ => None,
    })
}
