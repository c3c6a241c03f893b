//! Picks a context's references from the pool, leaving out what is outdated, overruled or a duplicate.

use std::cell::OnceCell;

use tacit_index::topic_words;
use tacit_knowledge::{Digest, Id, Learning, Omission, Tier, differ_in_code};
use tacit_language::{Agreement, ClaimSet, RequestShape};

use crate::answers::{READ_AS_NEAR_MISSES, READ_FOR_RECALL};
use crate::conflict::Authorities;
use crate::context::Criteria;
use crate::pool::Pool;
use crate::{Candidate, CheckedLearning, Context, MOST_REFERENCES, Result, Search, Task};

/// More than there are places, since a newer version of a learning may rank a little below it.
const MOST_CHOSEN: usize = MOST_REFERENCES + 4;
/// The places that each tier's best have before any other is filled, so that no tier crowds out another.
const PLACES_A_TIER: usize = 2;
/// The stated facts that are read for conflicts, relevant or only nearly so.
const MOST_AUTHORITIES: usize = 8;
/// A match must reach this share of the best match's relevance. The next constant caps that requirement.
const BESIDE_THE_BEST: f32 = 0.2;
const MOST_BESIDE_THE_BEST: f32 = 0.03;
const FEW_NEAR_MISSES: usize = 6;
/// Without a model, the share of words that two duplicates have in common.
const DUPLICATE_WORDS: f32 = 0.8;
/// Two statements that were made closer together than this are more likely a list than a change.
const CHANGE_MICROSECONDS: u64 = 3_600_000_000;

struct Chosen {
    /// Its place in the order.
    rank: usize,
    checked: CheckedLearning,
    text: Digest,
}

impl Chosen {
    fn new(rank: usize, checked: CheckedLearning) -> Self {
        Self { rank, text: Digest::of(&checked.learning.text), checked }
    }
}

struct Selection<'s, 'a> {
    search: &'s Search<'a>,
    criteria: &'s Criteria<'s>,
    pool: &'s Pool,
    chosen: Vec<Chosen>,
    authorities: OnceCell<(Authorities, Vec<CheckedLearning>)>,
}

impl Search<'_> {
    pub(crate) fn add_references(
        &self,
        context: &mut Context,
        pool: &Pool,
        task: &Task,
        criteria: &Criteria,
    ) -> Result<()> {
        let mut selection =
            Selection { search: self, criteria, pool, chosen: Vec::new(), authorities: OnceCell::new() };
        let mut relevant = selection.relevant(context, task)?;
        relevant.extend(self.needed_passages(context, &pool.passages, task, criteria)?);
        for (rank, candidate) in side_by_side(&relevant) {
            if selection.chosen.iter().filter(|chosen| !criteria.has_read(&chosen.checked)).count() >= MOST_CHOSEN {
                break;
            }
            // The first few are cheap, so they are checked even after the deadline.
            if context.considered.len() > MOST_CHOSEN && self.is_out_of_time() {
                context.notices.push("time ran out before every match was looked at".into());
                break;
            }
            context.consider(candidate);
            if let Some(checked) = self.admit(context, candidate.signal.id, Some(candidate), criteria)? {
                selection.weigh(context, Chosen::new(rank, checked))?;
            }
        }

        let mut room = MOST_REFERENCES.saturating_sub(criteria.places_taken(context));
        let mut placed = Vec::new();
        for chosen in selection.chosen {
            if let Some(left) = room.checked_sub(usize::from(!criteria.has_read(&chosen.checked))) {
                room = left;
                placed.push(chosen);
            } else {
                context.omit(chosen.checked.learning.id, Omission::NoRoom, None);
            }
        }
        placed.sort_by_key(|chosen| chosen.rank);
        context.references.extend(placed.into_iter().map(|chosen| chosen.checked));
        Ok(())
    }
}

impl Selection<'_, '_> {
    /// For a question, the candidates that answer it. Otherwise those that match or, if there are none, the near misses
    /// that the reranker scores well.
    fn relevant(&self, context: &mut Context, task: &Task) -> Result<Vec<Candidate>> {
        let best = self.pool.candidates.iter().map(|found| found.relevance).fold(0.0, f32::max);
        let needed = |found: &Candidate| {
            if found.by_circumstance > 0.0 { 0.0 } else { (BESIDE_THE_BEST * best).min(MOST_BESIDE_THE_BEST) }
        };
        let matching =
            Vec::from_iter(self.pool.candidates.iter().filter(|found| found.relevance >= needed(found)).copied());
        if task.shape != RequestShape::Question {
            // Many near misses are likely to be chance. And only a question may wait for a busy reranker.
            let is_worth_it = matching.is_empty()
                && task.shape.has_subject()
                && self.pool.candidates.len() <= FEW_NEAR_MISSES
                && self.search.reader.is_some_and(|reader| reader.is_free());
            let near = if is_worth_it { self.to_rerank(READ_AS_NEAR_MISSES)? } else { Vec::new() };
            return Ok([matching, self.search.vouched_for(near)].concat());
        }
        let mut read = self.to_rerank(READ_FOR_RECALL)?;
        if !self.search.judge_as_answers(&mut read) {
            return Ok(matching);
        }
        let (answers, others): (Vec<_>, Vec<_>) = read.into_iter().map(|(c, _)| c).partition(|c| c.relevance >= 0.0);
        for other in &others {
            context.consider(other);
            context.omit(other.signal.id, Omission::NoAnswer, None);
        }
        Ok(answers)
    }

    fn to_rerank(&self, most: usize) -> Result<Vec<(Candidate, Learning)>> {
        let mut read: Vec<(Candidate, Learning)> = Vec::new();
        for (_, candidate) in side_by_side(&self.pool.candidates) {
            if self.search.reader.is_none() || read.len() == most {
                break;
            }
            let learning = self.search.learning(candidate.signal.id)?;
            let learning = learning.filter(|learning| self.search.is_fact_in_reach(learning, &self.criteria.situation));
            // The reranker's time is not spent twice on the same words.
            let is_new = |learning: &Learning| !read.iter().any(|(_, other)| other.text == learning.text);
            read.extend(learning.filter(is_new).map(|learning| (*candidate, learning)));
        }
        Ok(read)
    }

    fn weigh(&mut self, context: &mut Context, mut new: Chosen) -> Result<()> {
        if let Some(winner) = self.overruled(context, &new.checked)? {
            context.omit(new.checked.learning.id, Omission::Contradicted, Some(winner));
            // The winning fact takes the loser's place. Otherwise the agent would get neither.
            let facts = self.authorities.get().into_iter().flat_map(|(_, facts)| facts);
            let Some(winner) = facts.into_iter().find(|fact| fact.learning.id == winner) else { return Ok(()) };
            self.pool.find(winner.learning.id).iter().for_each(|candidate| context.consider(candidate));
            new = Chosen::new(new.rank, winner.clone());
        }
        let id = new.checked.learning.id;
        if context.references.iter().chain(self.chosen.iter().map(|c| &c.checked)).any(|c| c.learning.id == id) {
            return Ok(());
        }
        for at in 0..self.chosen.len() {
            let Some((why, new_wins)) = self.rivalry(&self.chosen[at], &new) else { continue };
            let winner = &mut self.chosen[at];
            if new_wins {
                std::mem::swap(winner, &mut new);
                std::mem::swap(&mut winner.rank, &mut new.rank);
            }
            if let Some(why) = why {
                winner.rank = winner.rank.min(new.rank);
                context.omit(new.checked.learning.id, why, Some(winner.checked.learning.id));
                return Ok(());
            }
            if new.checked.learning.is_stated() && new.checked.caveats.is_empty() {
                let later = winner.checked.learning.id.short();
                new.checked.caveats.push(format!("[{later}] was said later, and may say otherwise"));
            }
        }
        self.chosen.push(new);
        Ok(())
    }

    /// For duplicates and conflicts: why the loser is dropped (`None` if it only ranks lower), and if `new` wins.
    fn rivalry(&self, earlier: &Chosen, new: &Chosen) -> Option<(Option<Omission>, bool)> {
        let search = self.search;
        let by_meaning = search.meaning.as_ref().and_then(|meaning| meaning.vectors.cosine(earlier.text, new.text));
        let (earlier, new) = (&earlier.checked, &new.checked);
        let (one, other) = (&earlier.learning, &new.learning);
        let likeness = by_meaning.unwrap_or_else(|| words_in_common(&one.text, &other.text));
        let (claims, other_claims) = (search.claim_sets.of(earlier), search.claim_sets.of(new));
        let enough = if by_meaning.is_some() { search.calibration().duplicate } else { DUPLICATE_WORDS };
        let differ = || claims.differs_from(&other_claims) || differ_in_code(&one.text, &other.text);
        if likeness >= enough && earlier.steps() == new.steps() && !differ() {
            let standing = |checked: &CheckedLearning| {
                (!self.criteria.has_read(checked), checked.learning.tier(), checked.learning.confidence())
            };
            return Some((Some(Omission::Duplicate), standing(new) < standing(earlier)));
        }
        // A request that names a date or a version may well want the older one.
        let wants_newest = search.period.is_none() && self.criteria.local.named.is_empty();
        let counts_time = search.store.machine().banks.profile(&other.bank).blend.time > 0;
        let are_notes = one.lesson.is_none() && other.lesson.is_none() && one.tier() == other.tier();
        if !wants_newest || !counts_time || !are_notes || one.is_kept_beside(other) {
            return None;
        }
        let new_wins = other.at > one.at;
        let (later, older) = if new_wins { (&other_claims, &claims) } else { (&claims, &other_claims) };
        let is_change = one.at.0.abs_diff(other.at.0) >= CHANGE_MICROSECONDS && one.reach == other.reach;
        let is_asked_for = || older.is_singled_out(&ClaimSet::of(search.query), later);
        match later.judge_as_successor(older) {
            Agreement::BothHold => None,
            Agreement::Conflict => Some(((is_change && !is_asked_for()).then_some(Omission::Older), new_wins)),
            // When a passage was studied says nothing of when it was written.
            Agreement::Doubtful => one.passage().or(other.passage()).is_none().then_some((None, new_wins)),
        }
    }

    fn overruled(&self, context: &Context, checked: &CheckedLearning) -> Result<Option<Id>> {
        let tier = checked.learning.tier();
        let is_higher = |candidate: &&Candidate| candidate.signal.tier < tier;
        if !context.rules.iter().any(|rule| rule.learning.tier() < tier)
            && !self.pool.candidates.iter().any(|c| is_higher(&c))
        {
            return Ok(None);
        }
        if self.authorities.get().is_none() {
            let mut facts = Vec::new();
            for tier in [Tier::Standard, Tier::Preference] {
                for candidate in self.pool.candidates.iter().filter(|c| c.signal.tier == tier).take(MOST_AUTHORITIES) {
                    let learning = self.search.learning(candidate.signal.id)?;
                    let learning = learning.filter(|fact| self.search.is_fact_in_reach(fact, &self.criteria.situation));
                    facts.extend(learning.map(|fact| self.search.check(fact)).transpose()?);
                }
            }
            facts.retain(|fact| !fact.freshness().is_outdated());
            self.authorities.get_or_init(|| (Authorities::new(self.search, context.rules.iter().chain(&facts)), facts));
        }
        Ok(self.authorities.get().and_then(|(authorities, _)| authorities.against(self.search, checked)))
    }
}

/// The candidates with their ranks: each tier's best, and then the rest in order.
fn side_by_side(candidates: &[Candidate]) -> impl Iterator<Item = (usize, &Candidate)> {
    let of_tier = |tier| candidates.iter().enumerate().filter(move |(_, c)| c.signal.tier == tier).take(PLACES_A_TIER);
    let mut first: Vec<_> = [Tier::Standard, Tier::Preference, Tier::KnowHow].into_iter().flat_map(of_tier).collect();
    first.sort_by_key(|(rank, _)| *rank);
    let ranks: Vec<usize> = first.iter().map(|(rank, _)| *rank).collect();
    first.into_iter().chain(candidates.iter().enumerate().filter(move |(rank, _)| !ranks.contains(rank)))
}

fn words_in_common(one: &str, other: &str) -> f32 {
    let (one, other) = (topic_words(one), topic_words(other));
    one.intersection(&other).count() as f32 / one.union(&other).count().max(1) as f32
}
