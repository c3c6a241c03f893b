//! Projects events into the view.
//!
//! A draft holds its changes in memory until they are committed. That lets each command of a group be decided on the
//! ones before it, while readers see nothing that the log does not have yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tacit_knowledge::{
    Cursor, Digest, Envelope, Erasure, Event, Expiry, Id, Incidents, Kind, Learning, LearningEvent, Machine,
    Observation, OwnMarks, Source, SourceChange, State, StreamCuration, StreamId,
};

use crate::{Counts, Error, Result, Store, keys};

pub struct StoreTransaction<'a> {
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

impl<'a> StoreTransaction<'a> {
    pub(crate) fn new(store: &'a Store) -> Self {
        Self { store, writes: BTreeMap::new(), machine: store.machine(), changes: Changes::default() }
    }

    pub fn cursor(&self, stream: StreamId) -> Result<Option<Cursor>> {
        self.get(&keys::cursor(stream))
    }

    /// Applies one event. Observations are counted by envelope, so a replay without their bodies counts the same.
    pub fn apply(&mut self, envelope: &Envelope, body: Option<&Event>) -> Result<()> {
        let stream = envelope.cursor.stream;
        if envelope.is_of_observation() {
            self.count(stream, |counts| counts.observations += 1)?;
        }
        if let Some((learning, erasure)) = body.and_then(Event::erasure) {
            self.apply_erasure(envelope.cursor, learning, erasure)?;
        }
        match body {
            Some(Event::Learning(id, event)) => self.apply_to_learning(*id, envelope, event)?,
            Some(Event::Observed(observation)) => self.apply_observation(stream, observation)?,
            Some(Event::Curation(event)) => {
                let mut curation: StreamCuration = self.get(&keys::curation(stream))?.unwrap_or_default();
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
                let mut marks = self.own_marks(stream, *id)?;
                self.writes.extend(keys::changes(*id, &marks.changes).map(|key| (key, None)));
                marks.apply(envelope, *mark);
                self.writes.extend(keys::changes(*id, &marks.changes).map(|key| (key, Some(Vec::new()))));
                self.put(keys::marks(stream, *id), &marks)?;
            }
            Some(Event::Incident(rule, incident)) => {
                let mut incidents: Incidents = self.get(&keys::incidents(stream, *rule))?.unwrap_or_default();
                incidents.add(*incident);
                self.put(keys::incidents(stream, *rule), &incidents)?;
            }
            Some(Event::Expired(expiry)) => self.apply_expiry(stream, expiry)?,
            Some(Event::Roster(_) | Event::Erased(_)) | None => {}
        }
        self.put(keys::cursor(stream), &envelope.cursor)
    }

    pub fn commit(self) -> Result<Changes> {
        let (mut batch, mut sum) = (sled::Batch::default(), self.get(keys::SUM)?.unwrap_or(0u64));
        for (key, value) in self.writes {
            let checksum = |value: Option<&[u8]>| value.map_or(0, |value| keys::checksum(&key, value));
            let earlier = self.store.tree.get(&key)?;
            if earlier.as_deref() == value.as_deref() {
                continue;
            }
            sum = sum.wrapping_sub(checksum(earlier.as_deref())).wrapping_add(checksum(value.as_deref()));
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        batch.insert(keys::SUM, postcard::to_stdvec(&sum)?);
        self.store.tree.apply_batch(batch)?;
        *self.store.machine.write() = self.machine;
        Ok(self.changes)
    }

    fn apply_observation(&mut self, stream: StreamId, observation: &Observation) -> Result<()> {
        // In a shared stream an observation is only evidence. It says nothing of this machine's tools.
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
        Ok(())
    }

    fn apply_erasure(&mut self, at: Cursor, learning: Option<Id>, erasure: &Erasure) -> Result<()> {
        erasure.digests.iter().try_for_each(|digest| self.put(keys::erased_text(at.stream, *digest), &at.position))?;
        erasure.observations.iter().chain(&learning).try_for_each(|id| self.put(keys::erased(*id), &()))?;
        let gone = (erasure.observations.len() as u64).saturating_sub(erasure.absent);
        self.count(at.stream, |counts| counts.observations = counts.observations.saturating_sub(gone))
    }

    fn apply_expiry(&mut self, stream: StreamId, expiry: &Expiry) -> Result<()> {
        self.put(keys::expired_through(stream), &expiry.through)?;
        self.writes.extend(expiry.sources.iter().map(|source| (keys::last_change(source), None)));
        let gone = expiry.positions.len() as u64;
        self.count(stream, |counts| counts.observations = counts.observations.saturating_sub(gone))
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

impl State for StoreTransaction<'_> {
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

    fn own_marks(&self, stream: StreamId, learning: Id) -> Result<OwnMarks> {
        Ok(self.get(&keys::marks(stream, learning))?.unwrap_or_default())
    }

    fn is_disputed(&self, observation: Id) -> Result<bool> {
        Ok(self.get::<()>(&keys::disputed(observation))?.is_some())
    }

    fn erased_at(&self, stream: StreamId, digest: Digest) -> Result<Option<u64>> {
        self.get(&keys::erased_text(stream, digest))
    }

    fn is_erased(&self, id: Id) -> Result<bool> {
        Ok(self.get::<()>(&keys::erased(id))?.is_some())
    }

    fn expired_through(&self, stream: StreamId) -> Result<u64> {
        Ok(self.get(&keys::expired_through(stream))?.unwrap_or(0))
    }

    fn last_change(&self, source: &Source) -> Result<Option<SourceChange>> {
        self.get(&keys::last_change(source))
    }
}
