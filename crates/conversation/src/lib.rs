//! The state that Tacit keeps for a conversation between its calls, and the notes that it shows the person there.
//!
//! Invariant: the text of a message is only ever held in memory.

mod guard_history;
mod messages;
pub mod notes;
mod offers;
mod prompt_history;
mod repeats;
mod sketch;
mod tallies;
mod tally;
mod visits;

pub use guard_history::{BrokenRule, GuardHistory, IN_A_NOTE, describe_call, how_to_pause, rules_of};
pub use messages::RecentMessages;
pub use notes::{Note, NoteKind};
pub use offers::{LONGEST_WORDING, Offer, Offers, reply_in};
pub use prompt_history::PromptHistory;
pub use repeats::{PossibleCorrection, RepeatedCorrection, SentenceMeaning, repeated_corrections};
pub use sketch::{CorrectionSketch, SAME_CORRECTION};
pub use tallies::{AgentActivity, Tallies};
pub use tally::{HookStep, MOST_OPENED, MOST_RECENT, Tally, put_first};
pub use visits::{HeadMark, Visits};
