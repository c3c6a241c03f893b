//! One service for each job. [`Engine`] puts them together, and the daemon calls them.
//!
//! Every method blocks, so call them off the async runtime.
//!
//! Lock order: `Engine::new` gives each service only the ones made before it, so calls between them go one way. Only a
//! `Writer` waits for a write, and what runs during a commit reads through a `LedgerReader`, which has none of the
//! writer's locks. `tacit_ledger` says how the order of its own locks follows from its types.

mod archive;
mod assessor;
mod background;
mod banks;
mod browsing;
mod consent;
mod conversation;
mod curation;
mod deep_search;
mod documents;
mod engine;
mod follower;
mod guard_index;
mod health;
mod history;
mod packs;
mod projects;
mod publishing;
mod recalling;
mod remembering;
mod reviews;
mod running;
mod settings;
mod shared;
mod sharing;
mod team;
mod undoing;
mod unfinished;
mod usage;
mod watching;

pub use archive::{BulkErasure, ErasureRemains, ImportSummary, SingleErasure, salvage};
pub use banks::BankSummary;
pub use browsing::{AnchorEvidence, FileAnchors, Provenance};
pub use conversation::{Conversation, Correction, Delivery, GuardAction, GuardAnswer, Opening, ToolAnswer};
pub use curation::{AgentLesson, CurationState, PassReport, Trigger};
pub use deep_search::DeepAnswer;
pub use documents::{KnownDocument, StudiedDocument, StudyRequest};
pub use engine::Engine;
pub use health::{Diagnosis, FailingTool, StatusSummary};
pub use history::{Findings, FolderState, HistoryReport, PastEvent, PastStep};
pub use projects::{FolderProject, ProjectMerge};
pub use publishing::{PublishReport, PublishRequest};
pub use recalling::RecallQuery;
pub use remembering::{BatchChange, ConfirmOutcome, ConfirmRequest};
pub use running::RunningEngine;
pub use settings::{AssessorLimits, CurationSettings, EngineSettings};
pub use tacit_access::{Error, LedgerError, Result, Seen, ServerReply, TeamStanding};
pub use tacit_assessors::OutsideAssessor as Outside;
pub use tacit_classify::Taxonomy;
pub use tacit_conversation::{Note, NoteKind, PossibleCorrection};
pub use tacit_curation::capture::{RawCall, profiles};
pub use tacit_curation::{ChangeType, CurationDigest, LearningChange, RejectionGroup};
pub use tacit_documents::{CheckReport, pdf};
pub use tacit_intake::{Amendment, ReachChoice, StatementInput, ToolReport, WriteResult};
pub use tacit_language::PrecedingTurn;
pub use tacit_ledger::{Call, new_id, newest_backup, now};
pub use tacit_log::Error as LogError;
pub use tacit_models::{Error as ModelError, Hub, Model};
pub use tacit_recall::guards::Trial;
pub use tacit_recall::{
    CauseGraph, CheckedLearning, Explanation, Filter, GraphResult, LabelNode, LearningUse, Match, OpenReview, Paging,
    Stats,
};
pub use tacit_sources::{CitationError, StaleCause};
pub use undoing::{UndoChoice, UndoReport};
pub use usage::ReceiptQuery;
