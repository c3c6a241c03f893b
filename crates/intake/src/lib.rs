//! Turns what a caller sent into commands.
//!
//! Invariant: every text that is stored passes through here, and is checked and masked on the way.

mod anchoring;
mod confirming;
mod conflicts;
mod editing;
mod guards;
mod imported;
mod intake;
mod relayed;
mod report;
mod write_path;

pub use anchoring::{NamedAnchors, keep_little, vet_citations};
pub use confirming::ConfirmMode;
pub use editing::Amendment;
pub use guards::vet_guards;
pub use imported::{vet_events, vet_setting};
pub use intake::{Intake, ReachChoice, StatementInput, checked_bank, checked_name};
pub use relayed::{vet_command, vet_project, vet_shared};
pub use report::ToolReport;
pub use write_path::{WritePath, WriteResult};
