//! What curation knows of a learning beyond its text: its failure and steps, its place in the graph, and the questions
//! that it raises for a person.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Digest, Id};

/// The substance of a learning that was drawn from observations or from other learnings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    /// Equal for the same lesson however it is worded, so that meeting it again adds evidence.
    pub topic: Digest,
    pub tool: String,
    /// The tool's version that it was learned on.
    pub version: Option<String>,
    /// The line that says what failed, without the project's name, paths or hosts.
    pub error: String,
    /// What a recurrence is recognised by. It is never shown.
    pub signature: Vec<String>,
    /// Without the project's name, paths or hosts.
    pub steps: Vec<String>,
    /// The steps as they were run. They are shown only in the project that they came from.
    pub own_steps: Vec<String>,
    pub cause: String,
    pub mechanism: String,
    /// The circumstances in which it holds.
    pub when: BTreeMap<String, String>,
    /// For a workflow: the order that failed, and the circumstances in which that order has worked.
    pub other_order: Vec<String>,
    pub other_when: BTreeMap<String, String>,
    /// For a principle: the learnings that it was drawn from.
    pub drawn_from: Vec<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Facet {
    Cause,
    Resolution,
    Operation,
    Condition,
    Context,
}

/// A node of the graph. Learnings that share one are joined by an edge.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Label {
    pub facet: Facet,
    pub name: String,
}

impl Label {
    pub fn new(facet: Facet, name: impl Into<String>) -> Self {
        Self { facet, name: name.into() }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (facet, name) = text.split_once(':')?;
        Some(Self::new(facet.parse().ok()?, name))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.facet, self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Concern {
    /// It waits to be accepted.
    Proposal,
    /// A step of it needs a look before it leaves its project.
    Risk,
    Contradiction,
    Twin,
    /// It is proposed in place of the other learning.
    Supersession,
    /// A rule whose source has changed.
    Outdated,
}

/// A question about a learning that only a person can settle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub concern: Concern,
    pub other: Option<Id>,
    /// It never quotes the other learning, which may be erased without this one.
    pub reason: String,
}

impl Review {
    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        (self.concern, self.other) == (other.concern, other.other)
    }
}

/// A person's answer to a review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// The learning wins: it is put to use, let out of its project, or takes the other's place.
    Accept,
    /// The learning loses: the other takes its place, or else it is forgotten.
    Reject,
    /// Everything stays as it is, and the question is not asked again.
    Keep,
}
