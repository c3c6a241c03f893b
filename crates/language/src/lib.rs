//! Judges a person's words: what kind of request they are, whether they are a correction, a rule or a fact, and whether
//! two statements can hold together.
//!
//! Invariant: a doubtful case is reported as doubtful. Only an unmistakable statement is kept without asking, and only
//! a conflict hides or replaces anything.

mod activity;
mod claims;
mod hearing;
pub mod model;
mod own_words;
mod shape;
pub mod tokens;

pub use activity::{Activity, activity_features};
pub use claims::{Agreement, Bound, ClaimSet, Topic, Version, versions_in};
pub use hearing::{
    CorrectionCandidate, ExplicitStatement, LIKELY_CORRECTION, Message, PrecedingTurn, is_order, is_rule, objects,
};
pub use shape::{RequestShape, shape_features};

/// Reads the tables and the weights, so that the first prompt does not wait for it.
pub fn warm_up() {
    activity::warm_up();
    hearing::warm_up();
    shape::warm_up();
    claims::warm_up();
}
