//! The record of what one request was given.

use strum::{Display, EnumString};

use crate::{Bank, Id, RequestSketch, Time};

/// Invariant: it never holds a prompt's text. A learning's text is only in `words`, which an erasure drops.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Receipt {
    pub id: Id,
    pub at: Time,
    pub project: Option<Id>,
    /// The agent's name, and Tacit's id for the conversation, if the request was part of one.
    pub conversation: Option<(String, Id)>,
    /// For a subagent's receipt, the id of the conversation that it is part of.
    pub parent: Option<Id>,
    /// `None` in a receipt of 0.1.0.
    pub occasion: Option<Occasion>,
    /// Stored apart, and read only when they are asked for.
    pub words: Option<ReceiptWords>,
    /// The banks that were searched.
    pub banks: Vec<Bank>,
    pub rules: Vec<Id>,
    pub references: Vec<Id>,
    /// Those of the references that were lines of a briefing.
    pub briefing: Vec<Id>,
    pub outdated: Vec<Id>,
    /// The rules, references and outdated learnings that the conversation had already, and were not sent again.
    pub held: Vec<Id>,
    /// What was in reach or relevant, but did not fit the budget.
    pub left_out: Vec<Id>,
    /// Learnings that were relevant but not given, each with the reason.
    pub withheld: Vec<Withheld>,
    /// How relevant each reference that came from a search was found, in hundredths.
    pub relevance: Vec<(Id, i32)>,
    /// A sketch of the request if it led to a search, so that a later mark applies only to similar requests.
    pub request: Option<RequestSketch>,
    /// Whether the request was an error, so that its references are fixes.
    pub is_for_error: bool,
    /// An estimate of what the text cost the agent.
    pub tokens: u32,
    /// Warnings that recall was limited, such as by a deadline.
    pub notices: Vec<String>,
}

impl Receipt {
    pub fn is_in_conversation(&self, id: Id) -> bool {
        self.parent == Some(id) || self.conversation.as_ref().is_some_and(|(_, own)| *own == id)
    }

    /// Whether a guard caused it, and not a request for knowledge.
    pub fn is_of_guard(&self) -> bool {
        matches!(self.occasion, Some(Occasion::StoppedCall | Occasion::HeldTurn))
    }
}

/// What caused a receipt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Occasion {
    Recall,
    Opening,
    Message,
    Call,
    Failure,
    StoppedCall,
    HeldTurn,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReceiptWords {
    /// The text that the agent was sent.
    pub sent: String,
    /// The command or the path of the call, as far as an observation would keep it.
    pub call: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Withheld {
    pub id: Id,
    pub why: Omission,
    pub in_favour_of: Option<Id>,
}

/// Why a learning was not given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Omission {
    NotActive,
    OutOfReach,
    OtherBank,
    NotRelevant,
    /// It is on the topic of a question, and does not answer it.
    NoAnswer,
    Unhelpful,
    TooLittleEvidence,
    /// One of a higher tier says otherwise. A rule is still given, with a word on which of the two wins.
    Contradicted,
    Older,
    Duplicate,
    OtherVersion,
    MissingFiles,
    Outdated,
    /// The agent loads it by itself, or was given it earlier.
    AlreadyKnown,
    NoRoom,
    /// It could do harm, or is no cure, and no person has read it.
    Unfit,
    /// It was left out of a briefing, to see whether its mistake is still made.
    OnTrial,
}

impl Omission {
    /// Whether a receipt lists this reason. The other reasons apply to most learnings at every request.
    pub fn is_notable(self) -> bool {
        use Omission::*;
        matches!(
            self,
            Unhelpful | TooLittleEvidence | Contradicted | Older | OtherVersion | MissingFiles | Unfit | OnTrial
        )
    }
}
