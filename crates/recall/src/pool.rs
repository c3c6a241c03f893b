//! The candidates for one task. Each bank is searched apart, by its own profile, and each signal can add its own.

use tacit_index::Signal;
use tacit_knowledge::{Id, Kind, ReachContext, Tier};
use tacit_language::RequestShape;

use crate::context::Criteria;
use crate::neighbours::{Neighbours, Strength};
use crate::ranking::{Ranking, best_first, share};
use crate::{Candidate, Result, Search, Task};

/// The most candidates per bank and tier. Many may turn out to be outdated, out of reach or duplicates.
const MOST_CANDIDATES: usize = 256;
/// The lowest relevance at which a candidate is still reranked or checked for conflicts.
pub const NEAR: f32 = -0.08;
/// Matches from which the graph is followed.
const SEEDS: usize = 3;
/// The most candidates that the graph alone may add, so that a much-cited file does not take every place.
const MOST_BY_GRAPH: usize = 3;
/// What a direct link in the graph adds to a candidate's score and relevance, at full weight.
const NEIGHBOUR_SCORE: f32 = 2.0;
const NEIGHBOUR_RELEVANCE: f32 = 0.2;
/// The relevance of what is given for its file or its date, and not for its words.
const CIRCUMSTANTIAL: f32 = 0.02;

pub struct Pool {
    /// The candidates that are relevant or nearly so, best first.
    pub candidates: Vec<Candidate>,
    /// Documents are ranked separately, since they have a different threshold.
    pub passages: Ranking,
    rankings: Vec<Ranking>,
}

impl Pool {
    /// Any learning that was searched.
    pub fn find(&self, id: Id) -> Option<Candidate> {
        let searched = |ranking: &Ranking| Some(ranking.candidate(&ranking.signals.iter().find(|s| s.id == id)?));
        self.candidates
            .iter()
            .find(|c| c.signal.id == id)
            .copied()
            .or_else(|| self.rankings.iter().chain([&self.passages]).find_map(searched))
    }
}

impl Search<'_> {
    pub(crate) fn pool(&self, task: &Task, criteria: &Criteria) -> Result<Pool> {
        let (situation, mut placed, mut rankings) = (&criteria.situation, Vec::new(), Vec::new());
        for bank in &situation.banks {
            let ranking = self.ranking(Some(bank), |partition| {
                (partition.kind, &partition.bank) == (Kind::Fact, bank)
                    && !partition.is_documented
                    && partition.project.is_none_or(|project| situation.project == Some(project))
            })?;
            let mut candidates = Vec::new();
            for &tier in &ranking.signals.tiers {
                candidates.extend(of_tier(&ranking, tier, task));
            }
            best_first(&mut candidates);
            self.add_neighbours(&mut candidates, &ranking, task, situation)?;
            best_first(&mut candidates);
            // Scores do not compare across banks. So each bank keeps its order, and banks are interleaved by relevance.
            let mut turns: Vec<f32> = candidates.iter().map(|candidate| candidate.relevance).collect();
            turns.sort_by(|a, b| b.total_cmp(a));
            placed.extend(turns.into_iter().zip(candidates));
            rankings.push(ranking);
        }
        placed.sort_by(|a, b| b.0.total_cmp(&a.0));
        let candidates = placed.into_iter().map(|(_, candidate)| candidate).collect();
        Ok(Pool { candidates, passages: self.passages(criteria)?, rankings })
    }

    /// The graph's signal: what is linked to the best matches, or to the files in hand.
    fn add_neighbours(
        &self,
        candidates: &mut Vec<Candidate>,
        ranking: &Ranking,
        task: &Task,
        situation: &ReachContext,
    ) -> Result<()> {
        let profile = ranking.threshold.profile;
        let weight = share(profile.blend.graph);
        if weight == 0.0 || ranking.signals.tiers.is_empty() {
            return Ok(());
        }
        let mut neighbours = Neighbours::new();
        let strength =
            if task.shape == RequestShape::Reply { Strength::Strong(CIRCUMSTANTIAL) } else { Strength::Weak };
        self.add_tied_to_files(&mut neighbours, situation, strength)?;
        let seeds = candidates.iter().filter(|candidate| candidate.relevance >= 0.0).take(SEEDS);
        self.add_tied_to(&mut neighbours, seeds, profile.inference)?;
        if neighbours.is_empty() {
            return Ok(());
        }

        let mut linked = Vec::new();
        for (signal, neighbour) in
            ranking.signals.iter().filter_map(|signal| Some((signal, neighbours.get(&signal.id)?)))
        {
            let known = candidates.iter().position(|candidate| candidate.signal.id == signal.id);
            let mut candidate = known.map_or_else(|| ranking.candidate(&signal), |at| candidates.remove(at));
            let (was_relevant, weight) = (candidate.relevance >= 0.0, weight / f32::from(neighbour.steps));
            candidate.parts.graph =
                NEIGHBOUR_SCORE * weight * if neighbour.strength == Strength::Weak { 0.5 } else { 1.0 };
            candidate.relevance += NEIGHBOUR_RELEVANCE * weight;
            candidate.by_circumstance += NEIGHBOUR_RELEVANCE * weight;
            if let Strength::Strong(inherited) = neighbour.strength {
                candidate.relevance = candidate.relevance.max(inherited * weight);
            }
            if was_relevant || candidate.relevance < 0.0 {
                candidates.extend((candidate.relevance >= NEAR).then_some(candidate));
            } else {
                linked.push(candidate);
            }
        }
        best_first(&mut linked);
        candidates.extend(linked.into_iter().take(MOST_BY_GRAPH));
        Ok(())
    }
}

fn of_tier(ranking: &Ranking, tier: Tier, task: &Task) -> Vec<Candidate> {
    let is_by_date = task.is_only_about_time && ranking.period.is_some() && ranking.threshold.profile.blend.time > 0;
    let is_of_date = |signal: &Signal| ranking.in_period(signal) == 1.0;
    let mut candidates = ranking.best(MOST_CANDIDATES, |signal| {
        signal.tier == tier && if is_by_date { is_of_date(signal) } else { ranking.relevance(signal) >= NEAR }
    });
    if is_by_date {
        candidates.iter_mut().for_each(|candidate| candidate.relevance = candidate.relevance.max(CIRCUMSTANTIAL));
    }
    candidates
}
