//! Reads of the knowledge view.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::RwLock;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tacit_knowledge::{
    Cursor, Id, Label, Learning, Machine, OwnMarks, StreamCuration, StreamId, Time, UnhelpfulMarks, User,
};

use crate::{Error, LearningSummary, Result, StoreTransaction, keys};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Active ones, rules included.
    pub learnings: u64,
    pub rules: u64,
    pub observations: u64,
}

/// A file that active learnings cite, in whichever checkout.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CitedSource {
    pub project: Id,
    pub path: String,
}

/// A lesson's signatures, and the commands whose other failures it may answer too.
#[derive(Deserialize)]
pub struct ErrorSignatures {
    pub signatures: Vec<Vec<String>>,
    pub jobs: Vec<String>,
}

pub struct Store {
    pub(crate) tree: sled::Db,
    pub(crate) folder: PathBuf,
    /// Nearly every request reads it, so it is kept decoded.
    pub(crate) machine: RwLock<Arc<Machine>>,
}

impl Store {
    /// Call [`Self::check`] before trusting files that were there already.
    pub fn open(folder: &Path, cache_bytes: u64) -> Result<Self> {
        // sled's flush timer would wake an idle daemon twice a second.
        let tree = sled::Config::new().path(folder).cache_capacity(cache_bytes).flush_every_ms(None).open()?;
        let store = Self { tree, folder: folder.into(), machine: RwLock::default() };
        match store.get::<u32>(keys::LAYOUT_KEY)? {
            Some(keys::LAYOUT) => {}
            None if store.tree.is_empty() => {
                drop(store.tree.insert(keys::LAYOUT_KEY, postcard::to_stdvec(&keys::LAYOUT)?)?)
            }
            _ => return Err(Error::OtherLayout),
        }
        *store.machine.write() = Arc::new(store.get(keys::MACHINE)?.unwrap_or_default());
        Ok(store)
    }

    /// Verifies the checksum over all entries. After a power cut, sled can silently mix old and new pages.
    pub fn check(&self) -> Result<()> {
        let mut sum = 0u64;
        for entry in self.tree.iter() {
            let (key, value) = entry?;
            if key != keys::SUM && key != keys::LAYOUT_KEY {
                sum = sum.wrapping_add(keys::checksum(&key, &value));
            }
        }
        if sum == self.get(keys::SUM)?.unwrap_or(0u64) { Ok(()) } else { Err(Error::WrongSum) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Begins a change. Only one draft may be open at a time.
    pub fn draft(&self) -> StoreTransaction<'_> {
        StoreTransaction::new(self)
    }

    /// Writes the view to its files, so that the next start has fewer events to replay.
    pub fn flush(&self) -> Result<()> {
        Ok(self.tree.flush().map(drop)?)
    }

    pub fn cursors(&self) -> Result<Vec<Cursor>> {
        self.values(keys::CURSORS).collect()
    }

    pub fn machine(&self) -> Arc<Machine> {
        self.machine.read().clone()
    }

    pub fn counts(&self, stream: StreamId) -> Result<Counts> {
        Ok(self.get(&keys::counts(stream))?.unwrap_or_default())
    }

    pub fn learning(&self, id: Id) -> Result<Option<Learning>> {
        self.get(&keys::learning(id))
    }

    /// The learnings whose ids start with `prefix`, which may be empty.
    pub fn with_prefix(&self, prefix: &str) -> impl Iterator<Item = Result<Learning>> + use<> {
        self.values(&keys::learning(prefix))
    }

    /// The learnings that `keep` accepts, oldest or newest first, from just past the given one.
    pub fn in_order(
        &self,
        past: Option<(Time, Id)>,
        newest_first: bool,
        keep: impl Fn(&LearningSummary) -> bool,
    ) -> impl Iterator<Item = Result<Learning>> {
        let past = past.map(|(created, id)| keys::order(created, id));
        let (first, end) = (keys::ORDER.to_vec(), vec![keys::ORDER[0] + 1]);
        let (first, end) = if newest_first { (first, past.unwrap_or(end)) } else { (past.unwrap_or(first), end) };
        let mut range = self.tree.range((Bound::Excluded(first), Bound::Excluded(end)));
        let entries = std::iter::from_fn(move || if newest_first { range.next_back() } else { range.next() });
        let is_ruled_out = move |outline: &[u8]| postcard::from_bytes(outline).is_ok_and(|outline| !keep(&outline));
        self.learnings(entries.filter(move |entry| !entry.as_ref().is_ok_and(|(_, outline)| is_ruled_out(outline))))
    }

    pub fn active_rules(&self) -> impl Iterator<Item = Result<Learning>> {
        self.learnings(self.tree.scan_prefix(keys::ACTIVE_RULES))
    }

    /// The active learnings that cite a file.
    pub fn citing(&self, project: Id, path: &str) -> impl Iterator<Item = Result<Learning>> {
        self.learnings(self.tree.scan_prefix(keys::citing(project, path)))
    }

    /// The ids of the active learnings that can go out of date: those that cite a source or other learnings.
    pub fn perishable(&self) -> Result<BTreeSet<Id>> {
        let keys = self.tree.scan_prefix(keys::CITING).chain(self.tree.scan_prefix(keys::PRINCIPLES));
        keys.filter_map(|entry| entry.map(|(key, _)| keys::id_in(&key)).map_err(Error::from).transpose()).collect()
    }

    /// The learnings that an assessor drew, whatever their status.
    pub fn lessons(&self) -> impl Iterator<Item = Result<Learning>> {
        self.learnings(self.tree.scan_prefix(keys::LESSONS))
    }

    pub fn lessons_in(&self, stream: StreamId) -> impl Iterator<Item = Result<Learning>> {
        self.learnings(self.tree.scan_prefix(keys::lessons_in(stream)))
    }

    /// The learnings that are proposed, or have a review open.
    pub fn waiting(&self) -> impl Iterator<Item = Result<Learning>> {
        self.learnings(self.tree.scan_prefix(keys::WAITING))
    }

    /// The active learnings with this label: one node's edges.
    pub fn labelled(&self, label: &Label) -> impl Iterator<Item = Result<Learning>> + use<'_> {
        self.learnings(self.tree.scan_prefix(keys::labelled(label)))
    }

    /// The active learnings that have this observation or learning as evidence.
    pub fn resting_on(&self, evidence: Id) -> impl Iterator<Item = Result<Learning>> {
        self.learnings(self.tree.scan_prefix(keys::resting_on(evidence)))
    }

    pub fn recurring(&self, project: Option<Id>) -> impl Iterator<Item = Result<Learning>> {
        self.learnings(self.tree.scan_prefix(keys::recurring(project)))
    }

    pub fn unjudged(&self, stream: StreamId) -> impl Iterator<Item = Result<Learning>> {
        self.learnings(self.tree.scan_prefix(keys::unjudged(stream)))
    }

    /// The error signatures of every active learning that has any.
    pub fn signatures(&self) -> impl Iterator<Item = Result<(Id, ErrorSignatures)>> {
        let signature = |entry: sled::Result<(sled::IVec, sled::IVec)>| {
            let (key, value) = entry?;
            keys::id_in(&key).map(|id| Ok((id, postcard::from_bytes(&value)?))).transpose()
        };
        self.tree.scan_prefix(keys::SIGNATURES).map(signature).filter_map(Result::transpose)
    }

    pub fn curation(&self, stream: StreamId) -> Result<StreamCuration> {
        Ok(self.get(&keys::curation(stream))?.unwrap_or_default())
    }

    /// The version that a tool was last seen with: in the project if it was seen there, or else anywhere.
    pub fn version_in_use(&self, user: User, project: Option<Id>, tool: &str) -> Result<Option<String>> {
        let seen_in = |project| self.get(&keys::version(user.stream(), project, tool));
        Ok(seen_in(project)?.or(seen_in(None)?))
    }

    /// The marks that count against a learning for this user.
    pub fn marks(&self, user: User, learning: &Learning) -> Result<UnhelpfulMarks> {
        let is_own = learning.stream == user.stream();
        let apart: Option<OwnMarks> = if is_own { None } else { self.get(&keys::marks(user.stream(), learning.id))? };
        Ok(apart.map_or_else(|| learning.unhelpful.clone(), |apart| apart.marks))
    }

    /// The changes that a user has made as a person and not taken back, newest first: when, the action, and the learning.
    pub fn changes_by(&self, user: User) -> impl Iterator<Item = Result<(Time, Id, Id)>> + use<> {
        let keys = self.tree.scan_prefix(keys::changes_by(user.id)).keys().rev();
        keys.filter_map(|key| key.map(|key| keys::change_in(&key)).map_err(Error::from).transpose())
    }

    /// The learnings in which an action of the user's has not been taken back.
    pub fn changed_in(&self, user: User, action: Id) -> Result<BTreeSet<Id>> {
        let of_action = |(_, own, learning)| (own == action).then_some(learning);
        self.changes_by(user).filter_map(|change| change.map(of_action).transpose()).collect()
    }

    pub fn incidents(&self, user: User, rule: Id) -> Result<tacit_knowledge::Incidents> {
        Ok(self.get(&keys::incidents(user.stream(), rule))?.unwrap_or_default())
    }

    /// Every cited file, with a value that changes whenever the anchors on it do.
    pub fn cited_sources(&self) -> Result<BTreeMap<CitedSource, Vec<u8>>> {
        let mut sources = BTreeMap::<_, Vec<u8>>::new();
        for entry in self.tree.scan_prefix(keys::CITING) {
            let (key, anchors) = entry?;
            if let Some((project, path)) = keys::cited_in(&key) {
                sources.entry(CitedSource { project, path }).or_default().extend_from_slice(&anchors);
            }
        }
        Ok(sources)
    }

    /// How many entries are in only one of the two views, or differ between them.
    pub fn differences(&self, other: &Self) -> Result<usize> {
        let mut differences = 0;
        for entry in self.tree.iter() {
            let (key, value) = entry?;
            differences += usize::from(other.tree.get(key)? != Some(value));
        }
        for key in other.tree.iter().keys() {
            differences += usize::from(!self.tree.contains_key(key?)?);
        }
        Ok(differences)
    }

    fn get<T: DeserializeOwned>(&self, key: &[u8]) -> Result<Option<T>> {
        Ok(self.tree.get(key)?.map(|bytes| postcard::from_bytes(&bytes)).transpose()?)
    }

    fn values<T: DeserializeOwned>(&self, prefix: &[u8]) -> impl Iterator<Item = Result<T>> + use<T> {
        self.tree.scan_prefix(prefix).values().map(|bytes| Ok(postcard::from_bytes(&bytes?)?))
    }

    /// The learnings that an index's entries name. One that was removed meanwhile is passed over.
    fn learnings(
        &self,
        entries: impl Iterator<Item = sled::Result<(sled::IVec, sled::IVec)>>,
    ) -> impl Iterator<Item = Result<Learning>> {
        entries
            .map(|entry| keys::id_in(&entry?.0).map_or(Ok(None), |id| self.learning(id)))
            .filter_map(Result::transpose)
    }
}
