//! Projects events into the view.
//!
//! A draft holds its changes in memory until they are committed. That lets each command of a group be decided on the
//! ones before it, while readers see nothing that the log does not have yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tacit_knowledge::{
    Curation, Cursor, Digest, Envelope, Event, Id, Kind, Learning, LearningEvent, Machine, Observation, Source,
    SourceChange, State, StreamId, Unhelpful,
};

use crate::{Counts, Error, Result, Store, keys};

pub struct Draft<'a> {
    store: &'a Store,
    /// `None` removes the key.
    writes: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
    machine: Arc<Machine>,
    changes: Changes,
}

/// What a commit changed, for the views and workers that follow this one.
#[derive(Default)]
pub struct Changes {
    /// Each learning as it now is; `None` if it is gone.
    pub learnings: BTreeMap<Id, Option<Learning>>,
    /// Whether the files to watch may have changed.
    pub sources: bool,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(store: &'a Store) -> Self {
        Self { store, writes: BTreeMap::new(), machine: store.machine(), changes: Changes::default() }
    }

    pub fn cursor(&self, stream: StreamId) -> Result<Option<Cursor>> {
        self.get(&keys::cursor(stream))
    }

    /// An event whose body is gone only moves the cursor.
    pub fn apply(&mut self, envelope: &Envelope, body: Option<&Event>) -> Result<()> {
        let stream = envelope.cursor.stream;
        match body {
            Some(Event::Learning(id, event)) => self.apply_to_learning(*id, envelope, event)?,
            Some(Event::Observed(observation)) => self.apply_observation(stream, observation)?,
            Some(Event::Curation(event)) => {
                let mut curation: Curation = self.get(&keys::curation(stream))?.unwrap_or_default();
                curation.apply(envelope.time, event);
                self.put(keys::curation(stream), &curation)?;
            }
            Some(Event::Machine(event)) => {
                Arc::make_mut(&mut self.machine).apply(event);
                self.put(keys::MACHINE.to_vec(), &self.machine.clone())?;
                self.changes.sources = true;
            }
            Some(Event::SourceChanged(change)) if change.all_fresh() => {
                self.writes.insert(keys::last_change(&change.source), None);
            }
            Some(Event::SourceChanged(change)) => self.put(keys::last_change(&change.source), change)?,
            Some(Event::Marked(id, mark)) => {
                let marks: Unhelpful = self.get(&keys::marks(stream, *id))?.unwrap_or_default();
                self.put(keys::marks(stream, *id), &marks.with(*mark))?;
            }
            Some(Event::Roster(_)) | None => {}
        }
        self.put(keys::cursor(stream), &envelope.cursor)
    }

    pub fn commit(self) -> Result<Changes> {
        let mut batch = sled::Batch::default();
        for (key, value) in self.writes {
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        self.store.tree.apply_batch(batch)?;
        *self.store.machine.write() = self.machine;
        Ok(self.changes)
    }

    fn apply_observation(&mut self, stream: StreamId, observation: &Observation) -> Result<()> {
        // In a shared stream it is a learning's evidence, and nothing that happened here.
        if !matches!(stream, StreamId::User(_)) {
            return Ok(());
        }
        if let Some(earlier) = observation.disputes {
            self.put(keys::disputed(earlier), &())?;
        }
        if let Some(version) = observation.version() {
            self.put(keys::version(stream, observation.project, &observation.tool), &version)?;
            self.put(keys::version(stream, None, &observation.tool), &version)?;
        }
        self.count(stream, |counts| counts.observations += 1)
    }

    fn apply_to_learning(&mut self, id: Id, envelope: &Envelope, event: &LearningEvent) -> Result<()> {
        let before = self.learning(id)?;
        if let Some(before) = &before {
            self.writes.extend(keys::entries(before)?.into_iter().map(|(key, _)| (key, None)));
            self.tally(before, -1)?;
        }
        let after = Learning::apply(before, id, envelope, event);
        if let Some(after) = &after {
            self.writes.extend(keys::entries(after)?.into_iter().map(|(key, value)| (key, Some(value))));
            self.tally(after, 1)?;
        }
        if let LearningEvent::Erased(erasure) = event {
            let Cursor { stream, position, .. } = envelope.cursor;
            erasure.digests.iter().try_for_each(|digest| self.put(keys::erased_text(stream, *digest), &position))?;
        }
        self.changes.learnings.insert(id, after);
        Ok(())
    }

    fn tally(&mut self, learning: &Learning, by: i64) -> Result<()> {
        self.changes.sources |= !learning.anchors.is_empty();
        self.count(learning.stream, |counts| {
            if learning.is_active() {
                counts.learnings = counts.learnings.saturating_add_signed(by);
                counts.rules = counts.rules.saturating_add_signed(if learning.kind == Kind::Rule { by } else { 0 });
            }
        })
    }

    fn count(&mut self, stream: StreamId, change: impl FnOnce(&mut Counts)) -> Result<()> {
        let key = keys::counts(stream);
        let mut counts: Counts = self.get(&key)?.unwrap_or_default();
        change(&mut counts);
        // A replay never sees an erased learning, so zero counts must leave no entry behind.
        let value = (counts != Counts::default()).then(|| postcard::to_stdvec(&counts)).transpose()?;
        self.writes.insert(key, value);
        Ok(())
    }

    fn put(&mut self, key: Vec<u8>, value: &impl Serialize) -> Result<()> {
        self.writes.insert(key, Some(postcard::to_stdvec(value)?));
        Ok(())
    }

    fn get<T: DeserializeOwned>(&self, key: &[u8]) -> Result<Option<T>> {
        let value = match self.writes.get(key) {
            Some(written) => written.as_deref().map(postcard::from_bytes),
            None => self.store.tree.get(key)?.as_deref().map(postcard::from_bytes),
        };
        Ok(value.transpose()?)
    }
}

impl State for Draft<'_> {
    type Error = Error;

    fn machine(&self) -> &Machine {
        &self.machine
    }

    fn learning(&self, id: Id) -> Result<Option<Learning>> {
        self.get(&keys::learning(id))
    }

    fn with_key(&self, stream: StreamId, key: &str) -> Result<Option<Learning>> {
        self.get(&keys::named(stream, key))?.map_or(Ok(None), |id| self.learning(id))
    }

    fn twins(&self, stream: StreamId, digest: Digest) -> Result<Vec<Learning>> {
        let prefix = keys::twins(stream, digest);
        let drafted = self.writes.range(prefix.clone()..).take_while(|(key, _)| key.starts_with(&prefix));
        let mut ids: Vec<Id> =
            drafted.filter(|(_, value)| value.is_some()).filter_map(|(key, _)| keys::id_in(key)).collect();
        for key in self.store.tree.scan_prefix(&prefix).keys() {
            let key = key?;
            ids.extend(keys::id_in(&key).filter(|_| !self.writes.contains_key(&*key)));
        }
        ids.into_iter().filter_map(|id| self.learning(id).transpose()).collect()
    }

    fn with_topic(&self, stream: StreamId, topic: Digest) -> Result<Option<Learning>> {
        self.get(&keys::topic(stream, topic))?.map_or(Ok(None), |id| self.learning(id))
    }

    fn is_disputed(&self, observation: Id) -> Result<bool> {
        Ok(self.get::<()>(&keys::disputed(observation))?.is_some())
    }

    fn erased_at(&self, stream: StreamId, digest: Digest) -> Result<Option<u64>> {
        self.get(&keys::erased_text(stream, digest))
    }

    fn last_change(&self, source: &Source) -> Result<Option<SourceChange>> {
        self.get(&keys::last_change(source))
    }
}
