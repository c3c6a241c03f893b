//! Judges a person's words: whether they are a correction, a rule or a fact, and whether two statements can hold together.
//!
//! Invariant: in doubt, it says so. Only an unmistakable statement is kept without asking, and only a conflict hides or
//! replaces anything.

mod hearing;
mod position;
pub mod tokens;

pub use hearing::{Message, Moment, Statement, Suspect, is_order, is_rule, model};
pub use position::{Agreement, Bound, Position, Topic, Version, versions_in};

/// Reads the tables and the weights, so that the first prompt does not wait for it.
pub fn warm_up() {
    hearing::warm_up();
    position::warm_up();
}
