//! The write path and the read path. Only this crate appends knowledge to the log.
//!
//! A write: mask secrets, classify, resolve anchors, decide, append, project, acknowledge.
//! A read: search the views, check access and freshness, fit the budget, leave a receipt.
//!
//! Every method blocks, so call them off the async runtime. Locks are taken in one order: a tally, the write gate,
//! the backups, the embedding lock, then the views. Nothing submits a command while it holds any of them.

mod archive;
mod banks;
mod check;
mod confirm;
mod conversation;
mod curation;
mod diagnosis;
mod engine;
mod erasure;
mod error;
mod events;
mod expiry;
mod intake;
mod locate;
mod maintenance;
mod meaning;
mod packs;
mod place;
mod reads;
mod receipts;
mod room;
mod study;
mod team;
mod upkeep;
mod usage;
mod views;
mod watching;
mod writer;
mod writes;

pub use archive::{ExportSummary, ImportSummary, newest_backup};
pub use banks::BankSummary;
pub use check::CheckReport;
pub use confirm::{Cited, Confirmed};
pub use conversation::{AgentActivity, Conversation, Delivery, HandedIn, Note, NoteKind, Opening, ToolAnswer};
pub use curation::{
    Answer, Change, CurationSettings, CurationState, Digest, Graph, Happened, Limits, Node, Objected, OpenReview,
    PassReport, Trigger,
};
pub use diagnosis::{Diagnosis, FailingTool};
pub use engine::{Call, Engine, Running, Settings, new_id, now};
pub use erasure::{Erased, Remains, Swept};
pub use error::{Error, Result};
pub use intake::{Amendment, ReachChoice, Report, Statement};
pub use locate::Located;
pub use maintenance::{Verification, salvage};
pub use meaning::ModelState;
pub use reads::{Filter, Page, Paging, Question, Summary, Why};
pub use study::{StudiedDocument, StudyRequest};
pub use tacit_assessors::Assessor as Outside;
pub use tacit_classify::Taxonomy;
pub use tacit_curation::capture::{RawCall, profiles};
pub use tacit_documents::pdf;
pub use tacit_log::{Error as LogError, Salvaged};
pub use tacit_models::{Error as ModelError, Hub, Model, Progress};
pub use tacit_recall::{Checked, Context, Explanation, Finding, Match};
pub use tacit_sources::{Cause, CitationError};
pub use team::{Reply, Team};
pub use usage::{Stats, Use};
pub use writes::Written;
