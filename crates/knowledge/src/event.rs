//! What the log holds.
//!
//! Invariant: an event with a learning's text in it is about that learning alone. Dropping one learning's bodies
//! then removes all of its text, and changes no other learning's replay.

use serde::{Deserialize, Serialize};

use crate::{
    Anchor, Bank, BankChoice, Caller, Capture, Checkout, Citation, CurationEvent, Digest, Evidence, Form, Guard, Id,
    Incident, Kind, Label, Lesson, Mark, Membership, Observation, Pack, Privacy, Project, Reach, RejectionReason,
    Review, RosterEvent, Sighting, Source, SourceChange, Status, StreamId, Study, Supersession, Switch, Time,
    UnhelpfulMark, User,
};

/// How far a reader has come in one stream. Positions count from 1, so 0 is the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub stream: StreamId,
    /// Changes when a stream is restored, since its positions then mean other events.
    pub epoch: u64,
    pub position: u64,
}

impl Cursor {
    /// Moves its stream's entry in `cursors` to here.
    pub fn advance(self, cursors: &mut Vec<Self>) {
        cursors.retain(|cursor| cursor.stream != self.stream);
        cursors.push(self);
    }

    /// Whether a log with these `heads` contains this position, in the same epoch.
    pub fn is_within(&self, heads: &[Self]) -> bool {
        heads
            .iter()
            .any(|head| (head.stream, head.epoch) == (self.stream, self.epoch) && self.position <= head.position)
    }

    /// The position of `stream` in `cursors`, or 0.
    pub fn position_in(cursors: &[Self], stream: StreamId) -> u64 {
        cursors.iter().find(|cursor| cursor.stream == stream).map_or(0, |cursor| cursor.position)
    }
}

/// The part of an event that is kept for good. It holds no text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Envelope {
    pub cursor: Cursor,
    pub id: Id,
    /// The idempotency key of the command that it came from.
    pub request: Id,
    /// Shared by all the commands that a person asked for at once, which one undo takes back.
    pub action: Option<Id>,
    pub caller: Caller,
    pub time: Time,
    pub subjects: Vec<Id>,
}

impl Envelope {
    /// A command without an action of its own counts as one.
    pub fn action(&self) -> Id {
        self.action.unwrap_or(self.request)
    }

    /// Works without the body, because only observations have two subjects in a user's stream.
    pub fn is_of_observation(&self) -> bool {
        matches!(self.cursor.stream, StreamId::User(_)) && self.subjects.len() == 2
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedEvent {
    pub envelope: Envelope,
    /// `None` once it has been erased, or has expired.
    pub body: Option<Event>,
}

impl RecordedEvent {
    pub fn into_observation(self) -> Option<Observation> {
        if let Event::Observed(observation) = self.body? { Some(*observation) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Learning(Id, LearningEvent),
    Observed(Box<Observation>),
    Machine(MachineEvent),
    SourceChanged(SourceChange),
    Curation(CurationEvent),
    /// A user's mark on a shared learning. It is stored in that user's stream.
    Marked(Id, Mark),
    /// Stored in the stream of the user to whom it happened, whoever owns the rule.
    Incident(Id, Incident),
    Roster(RosterEvent),
    Expired(Expiry),
    /// Erases observations without erasing a learning.
    Erased(Erasure),
}

/// Drops the bodies of old observations in a user's stream, or of old source changes in the machine's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expiry {
    /// The position up to which the stream has been checked for expiry.
    pub through: u64,
    pub positions: Vec<u64>,
    /// The sources whose latest change is among the expired events.
    pub sources: Vec<Source>,
}

impl Event {
    /// For an erasure: the erased learning, if there is one, and what else was erased.
    pub fn erasure(&self) -> Option<(Option<Id>, &Erasure)> {
        match self {
            Self::Learning(id, LearningEvent::Erased(erasure)) => Some((Some(*id), erasure)),
            Self::Erased(erasure) => Some((None, erasure)),
            _ => None,
        }
    }

    /// The ids under which the event can be looked up.
    pub fn subjects(&self) -> Vec<Id> {
        match self {
            Self::Learning(id, _) | Self::Marked(id, _) | Self::Incident(id, _) => vec![*id],
            Self::Observed(observation) => vec![observation.id, observation.thread()],
            Self::Curation(_) => vec![CurationEvent::SUBJECT],
            Self::Machine(MachineEvent::ProjectNamed(project) | MachineEvent::TeamProjectNamed(project)) => {
                vec![project.id]
            }
            Self::Machine(MachineEvent::Watched(checkout)) => vec![checkout.id],
            Self::Machine(_) | Self::Roster(_) | Self::Expired(_) | Self::Erased(_) => Vec::new(),
            Self::SourceChanged(change) => change.learnings.iter().map(|(id, _)| *id).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LearningEvent {
    Remembered(Box<Remembered>),
    /// It was said again, or a person accepted it.
    Repeated,
    /// The person's own words, from which it was drawn.
    Quoted(String),
    Revised(Revision),
    Cited {
        added: Vec<Citation>,
        dropped: Vec<Anchor>,
    },
    StatusChanged(Status),
    Supersedes(Supersession),
    SupersededBy(Id),
    Described(Box<Lesson>),
    /// Observations that speak for or against it.
    Weighed(Vec<Evidence>),
    /// Records whether conversations made the lesson's mistake.
    Sighted(Vec<Sighting>),
    /// Curation has paused it. A person can resume it.
    SetAside(RejectionReason),
    Labelled(Vec<Label>),
    /// Its project has become part of another.
    Moved {
        from: Id,
        into: Id,
    },
    Raised(Review),
    Settled(Review),
    MarkedUnhelpful(UnhelpfulMark),
    /// Takes back every such mark.
    Unmarked,
    /// Takes back all that this action did to it.
    Undone(Id),
    Erased(Erasure),
}

impl LearningEvent {
    pub(crate) fn changes_wording_or_status(&self) -> bool {
        matches!(self, Self::Revised(_) | Self::StatusChanged(_) | Self::SupersededBy(_) | Self::Undone(_))
    }

    /// Whether a write that was made on the learning as it was before is out of date.
    pub(crate) fn starts_revision(&self) -> bool {
        use LearningEvent::*;
        self.changes_wording_or_status()
            || matches!(self, Remembered(_) | Cited { .. } | SetAside(_) | Described(_) | Moved { .. })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Erasure {
    /// All that is left of the learning: a keyed hash of each wording that it had.
    pub digests: Vec<Digest>,
    /// The observations that held its words, and go with it.
    pub observations: Vec<Id>,
    /// How many of those this log never had. An import lists them, so that an older export cannot bring them.
    pub absent: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remembered {
    pub key: Option<String>,
    pub text: String,
    pub kind: Kind,
    pub form: Form,
    pub status: Status,
    pub reach: Reach,
    pub bank: Bank,
    /// The project in which it was said.
    pub project: Option<Id>,
    pub at: Time,
}

/// The fields that changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub text: Option<String>,
    pub kind: Option<Kind>,
    pub reach: Option<Reach>,
    pub bank: Option<Bank>,
    pub at: Option<Time>,
    /// Replaces all of its guards.
    pub guards: Option<Vec<Guard>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MachineEvent {
    Started(User),
    Granted {
        switch: Switch,
        terms: String,
    },
    Revoked(Switch),
    /// A new project, or a known one with more aliases.
    ProjectNamed(Project),
    Watched(Checkout),
    PrivacySet(Id, Privacy),
    /// For the folders that an absolute pattern matches. `On` takes the pattern back.
    PatternSet(String, Privacy),
    ProjectsMerged {
        from: Id,
        into: Id,
    },
    CaptureSet(Capture),
    /// The tool's shipped profile applies again.
    CaptureReset(String),
    StudyStarted(Study),
    StudyStopped(Study),
    /// Replaces all the settings of the bank.
    BankSet(Bank, BankChoice),
    /// `None` on leaving the team.
    MembershipSet(Option<Membership>),
    /// In an organisation's stream.
    TeamProjectNamed(Project),
    /// The first event of a pack's stream.
    PackInstalled(Pack),
}
