//! Finds what one request needs, and renders it for an agent.
//!
//! Invariant: the index only suggests candidates. Each learning is read from the knowledge view and checked for access,
//! status, reach and freshness just before it is returned.

mod answers;
mod banks;
mod briefing;
mod causes;
mod checked;
mod conflict;
mod context;
mod copies;
mod deep_answer;
mod delivered;
mod documents;
mod error;
mod explain;
mod filter;
mod graph;
pub mod guards;
mod incidents;
mod list;
mod local_environment;
mod neighbours;
mod pool;
mod query;
mod ranking;
mod receipt;
mod relevance;
mod render;
mod reviews;
mod search;
mod selection;
mod statistics;
mod unfinished;

pub use answers::RankingModels;
pub use causes::{CauseGraph, LabelNode};
pub use checked::{CheckedLearning, Match, RequestEnvironment};
pub use conflict::ClaimCache;
pub use context::{Context, MOST_REFERENCES, QueryKind, Request, Task};
pub use deep_answer::{DeepReply, deep_prompt, describe_results};
pub use delivered::{DeliveredLearnings, DeliveryState, Retraction};
pub use documents::{PointerTarget, Presentation, SectionIndex};
pub use error::ErrorMatches;
pub use explain::{CandidateRecord, Explain, Explanation};
pub use filter::{BoundFilter, Filter};
pub use graph::{Edge, GraphResult};
pub use incidents::{IncidentCounter, IncidentCounts, RuleIncidents};
pub use list::{LearningPage, Paging, list};
pub use local_environment::LocalEnvironment;
pub use query::{KEYWORD_BYTES, Query, RecentWork, both_ends};
pub use ranking::{Candidate, ScoreParts};
pub use receipt::receipt_of;
pub use relevance::Calibration;
pub use render::{one_line, tokens_in};
pub use reviews::{
    OpenReview, activating_review, open_reviews, reviews_of, sort_by_urgency, try_guards, try_proposed_guards,
};
pub use search::{QueryEmbedding, Search};
pub use statistics::{LearningUse, Stats, StatsBuilder};
pub use unfinished::unfinished_lines;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] tacit_store::Error),
    #[error(transparent)]
    Index(#[from] tacit_index::Error),
}

pub type Result<T> = std::result::Result<T, Error>;
