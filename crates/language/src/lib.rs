//! Judges a person's words: whether two statements can hold together, and which versions a text speaks of.
//!
//! Invariant: in doubt, [`Agreement::Doubtful`]. Only a conflict hides or replaces anything. Tested on the labelled
//! pairs in `tests/data`.

mod position;
pub mod tokens;

pub use position::{Agreement, Bound, Position, Topic, Version, versions_in, warm_up};
