//! The parts that the engine's services are built from: [`Records`] reads, [`Searcher`] searches, [`Places`] finds
//! where a request is made, and [`Writer`] writes.
//!
//! Invariant: only a [`Writer`] submits a command and waits for it, so a service without one never waits for a write.

mod error;
mod outbox;
mod outbox_entry;
mod past_folder;
mod place;
mod places;
mod principal;
mod recognition;
mod records;
mod scripts;
mod searcher;
mod seen;
mod target;
mod writer;

pub use error::{Error, Result};
pub use outbox::{ServerReply, TeamOutbox};
pub use past_folder::PastFolder;
pub use place::{Place, resolved};
pub use places::Places;
pub use principal::{Principal, TeamStanding};
pub use recognition::AliasCache;
pub use records::{Records, citation_of};
pub use searcher::Searcher;
pub use seen::Seen;
pub use tacit_ledger::Error as LedgerError;
pub use target::absolute;
pub use writer::{Writer, request_id, subject_of};
