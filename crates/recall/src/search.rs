//! One caller's search of the views.

use tacit_index::{Index, Partition, Signal, Signals, Vectors};
use tacit_knowledge::{Bank, Caller, Learning};
use tacit_store::Store;

use crate::ranking::ranked;
use crate::{Checked, Result, Viewpoint};

pub struct Meaning<'a> {
    pub vectors: &'a Vectors,
    pub query: &'a [f32],
}

pub struct Search<'a> {
    pub store: &'a Store,
    pub index: &'a Index,
    pub caller: &'a Caller,
    pub viewpoint: &'a Viewpoint<'a>,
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
        let may_see =
            self.caller.is_person() || self.store.machine().may_cross(&learning.origin, self.viewpoint.project);
        learning.is_active() && self.caller.may_read(learning.stream) && may_see
    }

    /// Whether an agent here may be given it.
    pub(crate) fn may_give(&self, learning: &Learning) -> bool {
        let here = self.viewpoint.project;
        self.may_serve(learning)
            && learning.reach.project().is_none_or(|project| here == Some(project))
            && self.store.machine().may_cross(&learning.origin, here)
    }

    pub(crate) fn check(&self, learning: Learning) -> Result<Checked> {
        Checked::new(learning, self.store, self.viewpoint)
    }
}
