//! What can be asked of the engine. Texts here are already masked, and citations already resolved.

use crate::{
    Anchor, AssessorIdentity, Bank, BankChoice, Capture, Channel, Checkout, Citation, CurationEvent, Digest, Erasure,
    Event, Evidence, Expiry, Guard, Id, Incident, Kind, Lesson, MachineEvent, Membership, Observation, Pack, Privacy,
    Project, Reach, RequestedChange, Review, Revision, Role, Scope, SharedLearning, SharedObservation, SourceChange,
    StreamId, Study, SubmittedProposal, Supersession, Switch, Time, User, Verdict,
};

#[derive(Clone, Debug)]
pub enum Command {
    Remember(Box<Remember>),
    Edit(Id, Edit),
    Forget(Id),
    /// Undoes a forget.
    Restore(Id),
    /// Takes back what an action did to these learnings. A team's server finds the learnings for itself.
    Undo(Id, Vec<Id>),
    /// Refused unless the learning is still at this [`crate::Learning::revision`].
    IfUnchanged {
        learning: Id,
        revision: u64,
        command: Box<Command>,
    },
    Erase(Id, Erasure),
    EraseObservations(Vec<Id>),
    /// Takes effect only if the stream's last expiry stopped exactly at position `after`.
    Expire {
        stream: StreamId,
        after: u64,
        expiry: Expiry,
    },
    Import(Box<ImportedCommand>),
    /// An export's projects and choices. Only what this machine lacks is taken.
    ImportSettings(Vec<MachineEvent>),
    /// Leaves a change for a person to confirm.
    Request(Id, RequestedChange),
    MarkUnhelpful(Id, crate::UnhelpfulMark),
    Unmark(Id),
    Count(Id, Incident),
    /// Suspends a learning that an earlier release picked up, until a person has reviewed it.
    Doubt(Id),
    /// Anchors a learning again.
    Confirm(Id, Confirmation),
    Study(Box<PassageToLearn>),
    /// Sets aside a studied learning whose document no longer says it.
    Retire(Id),
    /// Makes a fact of a published line, or brings that fact in step with it.
    TakeUp(Box<PassageToLearn>),
    /// Offers a person what a published line says of a learning, with the reason. An empty revision withdraws the offer.
    Offer(Id, Revision, String),
    StartStudy(Study),
    StopStudy(Study),
    Observe(Box<Observation>),
    /// Gives a new home its user.
    Start(User),
    /// Turns a switch on, to the terms that the person was shown.
    Grant(Switch, String, AssessorIdentity),
    Revoke(Switch),
    /// Watches a checkout of this project. If a known project matches the checkout, that one is used instead.
    Watch(Checkout, Project),
    /// Replaces a known project's aliases.
    SetAliases(Id, Vec<String>),
    /// Makes a new project of these checkouts, with the choices of the one that they leave.
    SplitProject(Vec<Id>, Project),
    MergeProjects {
        from: Id,
        into: Id,
    },
    /// Moves a learning from a merged project to the project that absorbed it.
    Move {
        learning: Id,
        from: Id,
        into: Id,
    },
    SetPattern(String, Privacy),
    RecordChange(SourceChange),
    SetPrivacy(Id, Privacy),
    SetCapture(Capture),
    ResetCapture(String),
    /// Changes what is set in the choice, and adds its tools and projects.
    SetBank(Bank, BankChoice),
    ResetBank(Bank),
    /// This and `RecordCuration` are refused unless consent to curate covers the assessor.
    Propose(AssessorIdentity, Box<SubmittedProposal>),
    RecordCuration(AssessorIdentity, CurationEvent),
    Settle(Id, Review, Verdict),
    SetMembership(Option<Membership>),
    /// Copies know-how to the caller's organisation, or adds its evidence to the copy that is there.
    Share(Box<SharedLearning>),
    /// Adds the caller's observations as evidence for or against one of the organisation's learnings.
    Attest(Id, Vec<SharedObservation>),
    /// Makes a project known to the caller's organisation.
    NameProject(Project),
    /// This machine's id for a project, and the team's.
    PairProject(Id, Id),
    Install(Pack, Vec<SharedLearning>),
    /// From a laptop, whose copy of the stream ended at `seen` when the command was made.
    Relayed {
        seen: u64,
        command: Box<Command>,
    },
}

impl Command {
    /// The command, refused unless the learning is at `revision`, if there is one.
    pub fn if_unchanged(self, learning: Id, revision: Option<u64>) -> Self {
        match revision {
            Some(revision) => Self::IfUnchanged { learning, revision, command: Box::new(self) },
            None => self,
        }
    }

    /// The command without its condition.
    pub fn unconditional(&self) -> &Self {
        if let Self::IfUnchanged { command, .. } = self { command } else { self }
    }
}

/// A pattern for the commands that a laptop never sends to its team's server. A match on relayed commands ends with it
/// instead of `_`, so that the compiler asks about a new command.
#[macro_export]
macro_rules! never_relayed {
    () => {
        $crate::Command::EraseObservations(..)
            | $crate::Command::IfUnchanged { .. }
            | $crate::Command::Expire { .. }
            | $crate::Command::Import(..)
            | $crate::Command::ImportSettings(..)
            | $crate::Command::MarkUnhelpful(..)
            | $crate::Command::Unmark(..)
            | $crate::Command::Count(..)
            | $crate::Command::Doubt(..)
            | $crate::Command::Study(..)
            | $crate::Command::Retire(..)
            | $crate::Command::TakeUp(..)
            | $crate::Command::Offer(..)
            | $crate::Command::StartStudy(..)
            | $crate::Command::StopStudy(..)
            | $crate::Command::Observe(..)
            | $crate::Command::Start(..)
            | $crate::Command::Grant(..)
            | $crate::Command::Revoke(..)
            | $crate::Command::Watch(..)
            | $crate::Command::SetAliases(..)
            | $crate::Command::SplitProject(..)
            | $crate::Command::MergeProjects { .. }
            | $crate::Command::Move { .. }
            | $crate::Command::SetPattern(..)
            | $crate::Command::RecordChange(..)
            | $crate::Command::SetPrivacy(..)
            | $crate::Command::SetCapture(..)
            | $crate::Command::ResetCapture(..)
            | $crate::Command::SetBank(..)
            | $crate::Command::ResetBank(..)
            | $crate::Command::Propose(..)
            | $crate::Command::RecordCuration(..)
            | $crate::Command::SetMembership(..)
            | $crate::Command::PairProject(..)
            | $crate::Command::Install(..)
            | $crate::Command::Relayed { .. }
    };
}

/// The events of one command of an export, with who made it and when.
#[derive(Clone, Debug)]
pub struct ImportedCommand {
    pub scope: Scope,
    pub request: Id,
    pub action: Option<Id>,
    pub role: Role,
    pub channel: Channel,
    pub time: Time,
    pub events: Vec<Event>,
    /// [`crate::erasure_digest`] of each wording and topic in them.
    pub erasure_digests: Vec<Digest>,
}

/// A laptop's command on its way to the team's server.
#[derive(Clone, Debug)]
pub struct RelayedCommand {
    /// The idempotency key.
    pub request: Id,
    /// As in [`crate::Envelope`].
    pub action: Option<Id>,
    pub role: Role,
    pub channel: Channel,
    /// As in [`Command::Relayed`].
    pub seen: u64,
    /// Those that the command names, for the server to recognise.
    pub projects: Vec<Project>,
    pub command: Command,
}

impl RelayedCommand {
    /// The learning that it changes, if that exists already.
    pub fn learning(&self) -> Option<Id> {
        use Command::*;
        match self.command {
            Edit(id, _) | Forget(id) | Restore(id) | Confirm(id, _) | Settle(id, ..) | Request(id, _) => Some(id),
            _ => None,
        }
    }

    /// Its action, if it is a person's command that can be taken back.
    pub fn action_to_undo(&self) -> Option<Id> {
        self.action.filter(|_| self.learning().is_some() || matches!(self.command, Command::Remember(_)))
    }

    /// The id of the learning that a request creates. It is derived, so the laptop and the server agree on it.
    pub fn new_id(member: User, request: Id) -> Id {
        Id::derive(&[b"relayed", &member.id.0, &request.0])
    }
}

#[derive(Clone, Debug)]
pub struct Remember {
    /// The id that it gets if it is new.
    pub id: Id,
    pub scope: Scope,
    pub key: Option<String>,
    pub text: String,
    /// The kind that the caller asked for.
    pub kind: Option<Kind>,
    /// The kind that the classifier found in the text.
    pub reads_as: Kind,
    /// The reach that the caller asked for.
    pub reach: Option<Reach>,
    /// The default reach of a new learning, used unless `reach`, a citation or a bank narrows it.
    pub usual_reach: Reach,
    pub bank: Option<Bank>,
    /// The project in which it is said.
    pub project: Option<Id>,
    pub at: Option<Time>,
    /// The explicit citations or, if there are none, those inferred from the text.
    pub citations: Vec<Citation>,
    pub supersedes: Option<Supersession>,
    pub guards: Vec<Guard>,
    /// As [`crate::Learning::quote`].
    pub quote: Option<String>,
    /// Set when an agent hands in a lesson, with the observations that it explains.
    pub lesson: Option<(Box<Lesson>, Vec<Evidence>)>,
    /// Set if it has to wait for a person.
    pub review: Option<Review>,
    /// [`crate::erasure_digest`] of the text.
    pub erasure_digest: Digest,
    pub restating: RestatePolicy,
}

/// What happens if the text was forgotten, erased or set aside before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum RestatePolicy {
    /// The learning becomes active again. This is for a person's deliberate statement.
    Revives,
    /// The same, unless a person removed it. This is for remarks that may have been misread.
    RevivesUnlessRemoved,
    /// The command is refused, so that loading a file again does not undo a person's decision.
    IsRefused,
}

#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub revision: Revision,
    /// Replaces every citation.
    pub citations: Option<Vec<Citation>>,
    /// Replaces only the citations that were inferred from the text.
    pub inferred: Option<Vec<Citation>>,
    /// Citations to add and anchors to drop, besides those above.
    pub added: Vec<Citation>,
    pub dropped: Vec<Anchor>,
    /// `true` resumes a paused or superseded learning or accepts a proposed one; `false` pauses it.
    pub active: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub struct Confirmation {
    /// Its new wording.
    pub text: Option<String>,
    pub added: Vec<Citation>,
    pub dropped: Vec<Anchor>,
}

/// One passage of a document.
#[derive(Clone, Debug)]
pub struct PassageToLearn {
    /// The id that it gets if it is new.
    pub id: Id,
    /// Identifies the passage. It stays the same until the passage's words change.
    pub key: String,
    pub text: String,
    pub reach: Reach,
    pub passage: Citation,
    /// The code that it names.
    pub named: Vec<Citation>,
    pub is_instruction: bool,
    /// The guards to offer if the passage is an instruction.
    pub guards: Vec<Guard>,
    /// When it was written, if that is known and matters.
    pub at: Option<Time>,
    /// The [`crate::twin_digest`] and the [`crate::erasure_digest`] of each text under which it may have been removed.
    pub twin_digests: Vec<Digest>,
    pub erasure_digests: Vec<Digest>,
}
