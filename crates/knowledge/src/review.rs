//! The questions that only a person can settle.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Id, Revision};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ReviewKind {
    /// It waits to be accepted.
    Proposal,
    /// A step of it needs a look before it leaves its project.
    Risk,
    /// A step of it could destroy work, so it is not offered until a person has read it.
    Harm,
    Contradiction,
    Twin,
    /// It is proposed in place of the other learning.
    Supersession,
    /// A rule or a lesson whose source has changed.
    Outdated,
    /// The other learning says the same in another project, so it may hold everywhere.
    Widening,
    /// Feedback that keeps being given. Accepting the review makes it a rule.
    Feedback,
    /// An agent asked for a change that no person has confirmed.
    Request,
    /// A document gives it as an instruction. Accepting the review makes it a rule.
    Instruction,
    /// A member's change that needs an admin or conflicts with another. An empty revision makes it a standard.
    Amendment,
    /// A published line offers a rule, its guards, or a change to them.
    Published,
}

/// A question about a learning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub concern: ReviewKind,
    pub other: Option<Id>,
    /// It never quotes the other learning, which may be erased without this one.
    pub reason: String,
    /// What accepting it does. Any other verdict then leaves the learning as it is.
    pub change: Option<RequestedChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RequestedChange {
    Revise(Revision),
    Forget,
}

impl Review {
    pub fn new(concern: ReviewKind, other: Option<Id>, reason: impl Into<String>) -> Self {
        Self { concern, other, reason: reason.into(), change: None }
    }

    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        // One member's amendment does not take the place of another's.
        (self.concern, self.other) == (other.concern, other.other)
            && (self.concern != ReviewKind::Amendment || self.change == other.change)
    }

    pub fn id(&self, learning: Id) -> Id {
        crate::identity::review_id(learning, self)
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
