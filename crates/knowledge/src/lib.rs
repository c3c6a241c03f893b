//! What Tacit knows and the rules for changing it.
//!
//! [`decide`] turns a command into events or refuses it; the `apply` functions turn events into state and cannot
//! fail. Invariant: nothing here does I/O, reads a clock or is async, so a replay always gives the same state.

mod access;
mod anchor;
mod command;
mod consent;
mod decide;
mod event;
mod id;
mod learning;
pub mod limits;
mod machine;
mod observation;
mod reach;
mod receipt;
mod refusal;
mod twin;

pub use access::{Caller, Channel, Role, Scope, StreamId, User};
pub use anchor::{Anchor, Citation, Fingerprint, Freshness, Lines, Part, Source, SourceChange};
pub use command::{Command, Edit, Remember, Restating};
pub use consent::{Consent, Switch};
pub use decide::{Decision, Outcome, State, decide};
pub use event::{Cursor, Envelope, Event, LearningEvent, MachineEvent, Recorded, Remembered, Revision};
pub use id::{Digest, Id, Time};
pub use learning::{Basis, Confidence, Evidence, Form, Kind, Learning, Origin, Stance, Status, Supersession, Tier};
pub use machine::{Checkout, Machine, Project};
pub use observation::{Ending, Observation};
pub use reach::{Bank, Globs, Reach, ReachKind, Situation};
pub use receipt::Receipt;
pub use refusal::Refusal;
pub use twin::{erasure_digest, twin_digest};
