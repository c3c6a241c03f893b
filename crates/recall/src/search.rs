//! One caller's search of the views.

use tacit_index::{Index, Partition, Signal, Signals, Vectors};
use tacit_knowledge::{Anchor, Bank, Caller, Freshness, Learning};
use tacit_store::Store;

use crate::Result;
use crate::ranking::ranked;

/// A learning as it stands for one caller, in one place, now.
#[derive(Clone, Debug)]
pub struct Checked {
    pub learning: Learning,
    /// One for each of its anchors.
    pub anchors: Vec<Freshness>,
    /// The text of the learning that it superseded, unless that is forgotten or erased.
    pub earlier_text: Option<String>,
}

impl Checked {
    pub fn new(learning: Learning, store: &Store, freshness: &dyn Fn(&Anchor) -> Freshness) -> Result<Self> {
        let earlier = learning.supersedes.as_ref().map(|s| store.learning(s.earlier)).transpose()?.flatten();
        let earlier_text = earlier
            .filter(|earlier| {
                earlier.superseded_by == Some(learning.id) && earlier.status == tacit_knowledge::Status::Superseded
            })
            .map(|e| e.text);
        Ok(Self { anchors: learning.anchors.iter().map(freshness).collect(), learning, earlier_text })
    }

    pub fn freshness(&self) -> Freshness {
        self.anchors.iter().copied().max().unwrap_or_default()
    }
}

pub struct Meaning<'a> {
    pub vectors: &'a Vectors,
    pub query: &'a [f32],
}

pub struct Search<'a> {
    pub store: &'a Store,
    pub index: &'a Index,
    pub caller: &'a Caller,
    /// Checks an anchor against the disk.
    pub freshness: &'a dyn Fn(&Anchor) -> Freshness,
    pub query: &'a str,
    pub meaning: Option<Meaning<'a>>,
}

impl Search<'_> {
    /// The best matches however weak, from every project, rules and outdated learnings included.
    pub fn best(&self, bank: Option<&Bank>, limit: usize) -> Result<Vec<Checked>> {
        let signals = self.signals(|partition| bank.is_none_or(|bank| partition.bank == *bank))?;
        let matches = ranked(&signals.learnings, |signal| signal.bm25 > 0.0 || signal.cosine.is_some());
        let learnings = matches.filter_map(|signal| self.learning(&signal).transpose());
        learnings.take(limit).map(|learning| self.check(learning?)).collect()
    }

    pub(crate) fn signals(&self, within: impl Fn(&Partition) -> bool) -> Result<Signals> {
        let meaning = self.meaning.as_ref().map(|meaning| (meaning.vectors, meaning.query));
        Ok(self
            .index
            .signals(self.query, meaning, |partition| self.caller.may_read(partition.stream) && within(partition))?)
    }

    pub(crate) fn learning(&self, signal: &Signal) -> Result<Option<Learning>> {
        Ok(self.store.learning(signal.id)?.filter(|learning| self.may_serve(learning)))
    }

    pub(crate) fn may_serve(&self, learning: &Learning) -> bool {
        learning.is_active() && self.caller.may_read(learning.stream)
    }

    pub(crate) fn check(&self, learning: Learning) -> Result<Checked> {
        Checked::new(learning, self.store, self.freshness)
    }
}
