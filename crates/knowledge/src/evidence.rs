//! What speaks for and against a learning, and the confidence that this amounts to.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Caller, Id, Time};

/// The most observations listed per stance, and statements per caller. Earlier ones still count in the totals.
const LISTED: usize = 32;
/// How many conversations are remembered so that none counts twice. One step of a pass brings fewer.
const HEARD: usize = 4_096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Stance {
    Supports,
    Disputes,
}

/// What a piece of evidence is. A learning's anchors, and those that a principle is drawn from, are kept apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    Statement(Caller),
    Observation { id: Id, conversation: Id },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub stance: Stance,
    pub basis: Basis,
    pub at: Time,
}

impl Evidence {
    /// The same evidence, pointing at another observation of the episode.
    pub fn about(self, id: Id) -> Self {
        let basis = self.conversation().map_or(self.basis, |conversation| Basis::Observation { id, conversation });
        Self { basis, ..self }
    }

    pub fn observation(&self) -> Option<Id> {
        if let Basis::Observation { id, .. } = self.basis { Some(id) } else { None }
    }

    fn is_statement_of_person(&self) -> bool {
        matches!(self.basis, Basis::Statement(by) if by.is_person())
    }

    /// A short key for this conversation and stance, used to count each pair once.
    fn voice(&self) -> Option<u32> {
        let [a, b, c, d, ..] = self.conversation()?.0;
        Some(u32::from_le_bytes([a, b, c, d]) << 1 | u32::from(self.stance == Stance::Disputes))
    }

    pub fn conversation(&self) -> Option<Id> {
        if let Basis::Observation { conversation, .. } = self.basis { Some(conversation) } else { None }
    }
}

/// Ordered from the most to be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Confidence {
    Stated,
    Established,
    Supported,
    /// A document says it.
    Documented,
    Anecdote,
    Mixed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EvidenceTally {
    pub evidence: Vec<Evidence>,
    /// In how many conversations it held, and in how many it did not.
    pub supports: u32,
    pub disputes: u32,
    /// The latest [`Evidence::voice`]s, oldest first.
    heard: Vec<u32>,
}

impl EvidenceTally {
    /// The part of `offered` that is new. A conversation counts once for each stance.
    pub fn news_in(&self, offered: &[Evidence]) -> Vec<Evidence> {
        offered.iter().filter(|new| new.voice().is_some_and(|voice| !self.heard.contains(&voice))).copied().collect()
    }

    /// Adds what [`Self::news_in`] gave.
    pub fn add(&mut self, news: &[Evidence]) {
        for (stance, count) in [(Stance::Supports, &mut self.supports), (Stance::Disputes, &mut self.disputes)] {
            let of_stance = news.iter().filter(|evidence| evidence.stance == stance);
            for voice in of_stance.clone().filter_map(Evidence::voice) {
                if !self.heard.contains(&voice) {
                    self.heard.push(voice);
                    *count += 1;
                }
            }
            self.heard.drain(..self.heard.len().saturating_sub(HEARD));
            self.evidence.extend(of_stance);

            let is_listed = |evidence: &Evidence| evidence.stance == stance && evidence.observation().is_some();
            let mut excess = self.evidence.iter().filter(|evidence| is_listed(evidence)).count().saturating_sub(LISTED);
            self.evidence.retain(|evidence| {
                let goes = excess > 0 && is_listed(evidence);
                excess -= usize::from(goes);
                !goes
            });
        }
    }

    /// Adds a statement. When a caller has too many, their first and their latest ones are kept.
    pub fn add_statement(&mut self, by: Caller, at: Time) {
        let basis = Basis::Statement(by);
        let theirs = Vec::from_iter((0..self.evidence.len()).filter(|at| self.evidence[*at].basis == basis));
        if theirs.len() >= LISTED {
            self.evidence.remove(theirs[1]);
        }
        self.evidence.push(Evidence { stance: Stance::Supports, basis, at });
    }

    pub fn is_stated(&self) -> bool {
        self.evidence.iter().any(Evidence::is_statement_of_person)
    }

    pub(crate) fn statements_of_persons(&self) -> usize {
        self.evidence.iter().filter(|evidence| evidence.is_statement_of_person()).count()
    }

    /// Drops the statements that persons made after their first `count`.
    pub(crate) fn keep_statements_of_persons(&mut self, count: usize) {
        let mut places = 0..count;
        self.evidence.retain(|evidence| !evidence.is_statement_of_person() || places.next().is_some());
    }

    /// `more` is support that is not an observation: the learnings that a principle is drawn from.
    pub fn confidence(&self, more: usize) -> Confidence {
        match self.supports + more as u32 {
            _ if self.is_stated() => Confidence::Stated,
            // An occasional failure among many successes does not make it mixed.
            supports if supports < 5 * self.disputes => Confidence::Mixed,
            0 | 1 => Confidence::Anecdote,
            2..=4 => Confidence::Supported,
            _ => Confidence::Established,
        }
    }
}
