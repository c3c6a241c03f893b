//! One caller's search of the views.

use std::collections::BTreeSet;
use std::time::Instant;

use parking_lot::RwLock;
use tacit_classify::Period;
use tacit_index::{Index, Partition, Vectors};
use tacit_knowledge::{Bank, Id, Learning, RequestSketch};
use tacit_language::RequestShape;
use tacit_store::Store;

use crate::answers::READ_FOR_SEARCH;
use crate::ranking::Ranking;
use crate::{
    Calibration, Candidate, CheckedLearning, ClaimCache, RankingModels, RequestEnvironment, Result, SectionIndex,
};

/// Extra matches to fetch beyond the limit, since some will be filtered out.
const SPARE: usize = 1_000;

pub struct QueryEmbedding<'a> {
    pub vectors: &'a Vectors,
    pub query: &'a [f32],
    pub calibration: Calibration,
}

pub struct Search<'a> {
    pub store: &'a Store,
    pub index: &'a Index,
    pub claim_sets: &'a ClaimCache,
    /// What the caller has forgotten or paused, though their team's server has not heard of it yet.
    pub set_aside: &'a BTreeSet<Id>,
    pub environment: &'a RequestEnvironment<'a>,
    pub sections: &'a RwLock<SectionIndex>,
    pub query: &'a str,
    /// The query's own sentences, without what was pasted.
    pub gist: &'a str,
    pub shape: RequestShape,
    pub sketch: RequestSketch,
    pub meaning: Option<QueryEmbedding<'a>>,
    /// Set if there is a reranker.
    pub reader: Option<&'a dyn RankingModels>,
    /// The dates that the query names.
    pub period: Option<Period>,
    /// When to stop looking, and answer with what has been found.
    pub enough_at: Option<Instant>,
}

impl Search<'_> {
    /// The best matches however weak, from every project, rules and outdated learnings included.
    pub fn best(&self, limit: usize) -> Result<Vec<CheckedLearning>> {
        self.best_among(None, limit, |_| true, |_, _| Ok(true))
    }

    /// Like [`Self::best`], with `bank`'s profile, among the partitions and learnings that the filters accept.
    pub fn best_among(
        &self,
        bank: Option<&Bank>,
        limit: usize,
        within: impl Fn(&Partition) -> bool,
        keep: impl Fn(&Learning, &Candidate) -> Result<bool>,
    ) -> Result<Vec<CheckedLearning>> {
        let ranking = self.ranking(bank, within)?;
        let matches = ranking.best(limit + SPARE, |signal| {
            signal.bm25 > 0.0 || signal.cosine.is_some() || ranking.in_period(signal) == 1.0
        });
        let is_reranked = self.reader.is_some() && self.shape == RequestShape::Question;
        let wanted = if is_reranked { limit.max(READ_FOR_SEARCH) } else { limit };
        let mut found = Vec::new();
        for candidate in matches {
            if found.len() == wanted {
                break;
            }
            if let Some(learning) = self.learning(candidate.signal.id)?
                && self.environment.shows(&learning)
                && keep(&learning, &candidate)?
            {
                found.push((candidate, learning));
            }
        }
        let read = if is_reranked { found.len().min(READ_FOR_SEARCH) } else { 0 };
        self.order_by_answer(&mut found[..read]);
        found.into_iter().take(limit).map(|(_, learning)| self.check(learning)).collect()
    }

    /// Whether a match shares a word with the query, or is near it in meaning.
    pub fn is_related(&self, candidate: &Candidate) -> bool {
        candidate.signal.bm25 > 0.0 || candidate.signal.cosine.is_some_and(|cosine| cosine >= self.calibration().enough)
    }

    /// Scores what the caller may read in the partitions that `within` accepts, by `bank`'s profile or the general one.
    pub(crate) fn ranking(&self, bank: Option<&Bank>, within: impl Fn(&Partition) -> bool) -> Result<Ranking> {
        let meaning = self.meaning.as_ref().map(|meaning| (meaning.vectors, meaning.query));
        let may_search =
            |partition: &Partition| self.environment.viewer.sees_stream(partition.stream) && within(partition);
        let signals = self.index.signals(self.query, meaning, may_search)?;
        let profile = self.store.machine().banks.profile(bank.unwrap_or(&Bank::general()));
        Ok(Ranking::new(signals, profile, self.calibration(), self.period))
    }

    pub(crate) fn calibration(&self) -> Calibration {
        self.meaning.as_ref().map_or(Calibration::DEFAULT, |meaning| meaning.calibration)
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        self.enough_at.is_some_and(|end| end <= Instant::now())
    }

    pub(crate) fn learning(&self, id: Id) -> Result<Option<Learning>> {
        Ok(self.store.learning(id)?.filter(|learning| self.may_serve(learning)))
    }

    /// Leaves out other owners' learnings before any limit counts them, so that they change no result.
    pub(crate) fn readable(
        &self,
        learnings: impl Iterator<Item = tacit_store::Result<Learning>>,
    ) -> impl Iterator<Item = tacit_store::Result<Learning>> {
        learnings.filter(|learning| {
            learning.as_ref().map_or(true, |learning| self.environment.viewer.sees_stream(learning.stream))
        })
    }

    pub(crate) fn may_serve(&self, learning: &Learning) -> bool {
        learning.is_active() && self.environment.viewer.sees(learning) && !self.set_aside.contains(&learning.id)
    }

    /// Whether an agent here may be given it.
    pub(crate) fn may_give(&self, learning: &Learning) -> bool {
        let here = self.environment.project;
        self.may_serve(learning)
            && learning.reach.includes(here)
            && self.environment.viewer.for_agent().may_reach(learning)
    }

    pub(crate) fn check(&self, learning: Learning) -> Result<CheckedLearning> {
        CheckedLearning::new(learning, self.store, self.environment)
    }
}
