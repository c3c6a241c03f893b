//! What Tacit knows and the rules for changing it.
//!
//! [`decide`] turns a command into events or refuses it; the `apply` functions turn events into state and cannot
//! fail. Invariant: nothing here does I/O, reads a clock or is async, so a replay always gives the same state.

mod access;
mod anchor;
mod bank;
mod changes;
mod command;
mod consent;
mod curation;
mod decide;
mod event;
mod evidence;
mod guard;
mod id;
pub mod identity;
mod learning;
mod lesson;
pub mod limits;
mod machine;
mod marks;
mod observation;
mod occurrences;
mod privacy;
mod profile;
mod project;
mod project_ids;
mod reach;
mod receipt;
mod refusal;
mod review;
mod roster;
mod sharing;
mod text_digest;
mod texts;
mod unfinished;
mod visibility;

pub use access::{Caller, Channel, MemberAccess, Role, Scope, StreamId, User};
pub use anchor::{
    Anchor, AnchorKind, AnchorPart, AnchorState, Citation, Fingerprint, Freshness, Lines, Source, SourceChange,
};
pub use bank::{Application, Bank, BankChoice, Banks, NamedProfile};
pub use changes::{Change, ChangeStack, EarlierLearning, MARKING, OwnMarks};
pub use command::{
    Command, Confirmation, Edit, ImportedCommand, PassageToLearn, RelayedCommand, Remember, RestatePolicy,
};
pub use consent::{AssessorIdentity, Consent, Service, Switch};
pub use curation::{
    AssessorRequest, Batch, CurationEvent, CurationProgress, Episode, LearningDraft, Proposal, RejectedProposal,
    RejectionReason, StreamCuration,
};
pub use decide::{
    Decision, Outcome, State, SubmittedProposal, check_revision, decide, shared_id, with_earlier_fingerprints,
};
pub use event::{
    Cursor, Envelope, Erasure, Event, Expiry, LearningEvent, MachineEvent, RecordedEvent, Remembered, Revision,
};
pub use evidence::{Basis, Confidence, Evidence, EvidenceTally, Stance};
pub use guard::{Guard, GuardCondition, GuardFields, Incident, Incidents};
pub use id::{Digest, Id, Time};
pub use learning::{Form, Kind, Learning, Origin, Status, Supersession, Tier};
pub use lesson::{Circumstances, DetailFields, Facet, Label, Lesson, LessonDetail};
pub use machine::{Capture, Machine, Study};
pub use marks::{Mark, MarkedSearch, RequestSketch, UnhelpfulMark, UnhelpfulMarks};
pub use observation::{Ending, Observation, ToolClass, minor_version};
pub use occurrences::{MistakeCounts, Occurrences, Sighting, SightingKind};
pub use privacy::{Privacy, PrivacySource};
pub use profile::{Blend, Flexibility, Precision, Profile};
pub use project::{Checkout, Project, ProjectMatch};
pub use reach::{Globs, Reach, ReachContext, ReachKind};
pub use receipt::{Occasion, Omission, Receipt, ReceiptWords, Withheld};
pub use refusal::Refusal;
pub use review::{RequestedChange, Review, ReviewKind, Verdict};
pub use roster::{Member, MemberRole, OrganisationLimits, Policy, Roster, RosterEvent, Token, TokenKind};
pub use sharing::{Contribution, Membership, Pack, SharedLearning, SharedObservation};
pub use text_digest::{differ_in_code, erasure_digest, twin_digest};
pub use unfinished::{FailingCheck, UnfinishedWork};
pub use visibility::{Viewer, Visible, VisibleEvent};
