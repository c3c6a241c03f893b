//! Learns from shell commands: which one failed, what cured it, and how often the mistake comes back.
//!
//! An observation is read into runs, one for each command of its line. A failed run and the success that ends it are an
//! episode. Episodes with one cure, from any conversation, become one lesson.

mod blame;
mod change;
mod episode;
mod folder;
mod history;
mod learn;
mod lesson;
mod lessons;
mod mistake_counts;
mod pitfall;
mod placeholders;
mod rejudge;
mod run;
mod steps;
mod unfinished;
mod upkeep;
mod warning;
mod wording;

pub(crate) use episode::{closed_by_last, with_picked_steps};
pub use history::RunHistory;
pub use lessons::{Lessons, Mistake};
pub use mistake_counts::MistakeCounter;
pub(crate) use pitfall::MISSING;
pub use rejudge::rejudge;
pub(crate) use steps::could_cure;
pub use unfinished::LastConversation;
