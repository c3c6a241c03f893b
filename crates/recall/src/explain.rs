//! Records why each learning was given or left out, and explains that on request.

use std::cmp::Reverse;

use tacit_knowledge::{Id, Kind, Learning, Omission, Reach, Status, Withheld};
use tacit_language::tokens::subject_words;
use tacit_store::LearningSummary;

use crate::context::{Criteria, reaches};
use crate::pool::Pool;
use crate::relevance::hundredths;
use crate::{Candidate, CheckedLearning, Context, Result, Search};

/// How many of the best matches from any project or bank are explained, even if they were not candidates.
const NEAREST: usize = 5;
/// The most omitted learnings that an explanation or a receipt lists.
const MOST_OMITTED: usize = 16;
/// How many of the newest paused and proposed learnings are compared with the request.
const MOST_NOT_IN_USE: usize = 2_000;

#[derive(Clone, Copy, Debug)]
pub enum Explain {
    Nearest,
    /// This learning too, however far it is from the request.
    Also(Id),
}

#[derive(Clone, Copy, Debug)]
pub struct CandidateRecord {
    pub id: Id,
    /// `None` if it did not come from a search.
    pub candidate: Option<Candidate>,
    pub omission: Option<Omission>,
    pub in_favour_of: Option<Id>,
}

#[derive(Debug)]
pub struct Explanation {
    pub checked: CheckedLearning,
    pub considered: CandidateRecord,
}

impl Context {
    pub(crate) fn consider(&mut self, candidate: &Candidate) {
        self.record_of(candidate.signal.id).candidate.get_or_insert(*candidate);
    }

    pub(crate) fn candidate(&self, id: Id) -> Option<Candidate> {
        self.considered.iter().rfind(|record| record.id == id)?.candidate
    }

    pub(crate) fn omit(&mut self, id: Id, why: Omission, in_favour_of: Option<Id>) {
        let record = self.record_of(id);
        (record.omission, record.in_favour_of) = (Some(why), in_favour_of);
    }

    /// What a receipt lists as withheld.
    pub fn withheld(&self) -> Vec<Withheld> {
        let withheld = |record: &CandidateRecord| {
            let why = record.omission.filter(|why| why.is_notable())?;
            Some(Withheld { id: record.id, why, in_favour_of: record.in_favour_of })
        };
        self.considered.iter().filter_map(withheld).take(MOST_OMITTED).collect()
    }

    /// The relevance of each reference that came from a search, in hundredths.
    pub fn relevance(&self) -> Vec<(Id, i32)> {
        let is_given = |id| self.references.iter().chain(&self.held).any(|checked| checked.learning.id == id);
        let given = self.considered.iter().filter(|record| is_given(record.id));
        given.filter_map(|record| Some((record.id, hundredths(record.candidate?.relevance)))).collect()
    }

    fn record_of(&mut self, id: Id) -> &mut CandidateRecord {
        let at = self.considered.iter().rposition(|record| record.id == id).unwrap_or_else(|| {
            self.considered.push(CandidateRecord::of(id));
            self.considered.len() - 1
        });
        &mut self.considered[at]
    }
}

impl CandidateRecord {
    fn of(id: Id) -> Self {
        Self { id, candidate: None, omission: None, in_favour_of: None }
    }
}

impl Search<'_> {
    /// The references in their order, and then what was left out.
    pub(crate) fn explain(
        &self,
        context: &Context,
        pool: Option<&Pool>,
        criteria: &Criteria,
        explain: Explain,
    ) -> Result<Vec<Explanation>> {
        let asked = if let Explain::Also(id) = explain { Some(id) } else { None };
        let omitted = context.considered.iter().filter(|record| record.omission.is_some()).take(MOST_OMITTED);
        let nearest = self.ranking(None, |partition| partition.kind == Kind::Fact)?;
        let nearest = nearest.best(NEAREST, |signal| signal.bm25 > 0.0 || signal.cosine.is_some());
        let ids = (context.references.iter().map(|checked| checked.learning.id))
            .chain(asked)
            .chain(omitted.map(|record| record.id))
            .chain(nearest.iter().map(|candidate| candidate.signal.id))
            .chain(self.related_rules_left_out(context)?)
            .chain(self.related_but_not_in_use()?);

        let mut explanations: Vec<Explanation> = Vec::new();
        for id in ids {
            let is_new = explanations.iter().all(|known| known.considered.id != id);
            let Some(learning) = self.store.learning(id)?.filter(|l| is_new && self.environment.viewer.sees(l)) else {
                continue;
            };
            let mut considered =
                context.considered.iter().find(|r| r.id == id).copied().unwrap_or(CandidateRecord::of(id));
            considered.candidate = considered.candidate.or_else(|| pool?.find(id));
            let is_given = context.rules.iter().chain(&context.references).any(|given| given.learning.id == id);
            considered.omission = match considered.omission {
                _ if is_given => None,
                Some(why) => Some(why),
                None if context.left_out.contains(&id) => Some(Omission::NoRoom),
                None => Some(self.why_not_considered(&learning, considered.candidate, criteria)),
            };
            explanations.push(Explanation { checked: self.check(learning)?, considered });
        }
        Ok(explanations)
    }

    fn related_rules_left_out(&self, context: &Context) -> Result<Vec<Id>> {
        let is_given = |id| context.rules.iter().any(|rule| rule.learning.id == id);
        let rules = self.ranking(None, |partition| partition.kind == Kind::Rule)?;
        let nearest = rules.best(NEAREST, |signal| !is_given(signal.id));
        Ok(nearest.iter().filter(|rule| self.is_related(rule)).map(|rule| rule.signal.id).collect())
    }

    /// What is paused or proposed is in no index, so it is matched by its words alone.
    fn related_but_not_in_use(&self) -> Result<Vec<Id>> {
        let (words, mut found) = (subject_words(self.query), Vec::new());
        let waits = |summary: &LearningSummary| matches!(summary.status, Status::Paused | Status::Proposed);
        for learning in self.readable(self.store.in_order(None, true, waits)).take(MOST_NOT_IN_USE) {
            let learning = learning?;
            found.push((Reverse(subject_words(&learning.text).intersection(&words).count()), learning.id));
        }
        found.retain(|(Reverse(shared), _)| *shared > 0);
        found.sort_unstable();
        Ok(found.into_iter().take(NEAREST).map(|(_, id)| id).collect())
    }

    fn why_not_considered(&self, learning: &Learning, candidate: Option<Candidate>, criteria: &Criteria) -> Omission {
        let situation = &criteria.situation;
        let is_in_reach = learning.reach == Reach::Bank || reaches(learning, situation);
        match candidate {
            _ if !learning.is_active() => Omission::NotActive,
            _ if !self.may_give(learning) || !is_in_reach => Omission::OutOfReach,
            _ if !situation.banks.contains(&learning.bank) => Omission::OtherBank,
            Some(candidate) if candidate.relevance >= 0.0 && learning.documented_at().is_none() => Omission::NoRoom,
            _ => Omission::NotRelevant,
        }
    }
}
