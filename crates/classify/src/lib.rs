//! Reads text without a model: whether it is a rule, where in the taxonomy an error or a step belongs, whether two
//! learnings conflict, and what shape and period a request has.

mod kind;
mod period;
mod phrases;
mod pick;
mod position;
mod shape;
mod taxonomy;
mod tokens;

pub use kind::{is_order, kind_of};
pub use period::{Period, is_only_about_time, period_in};
pub use pick::{Feedback, Pick, Picked, picks, work_of};
pub use position::{Bound, Position, Version, versions_in};
pub use shape::Shape;
pub use taxonomy::{Cause, Entry, Resolution, Taxonomy};

/// Compiles the patterns and reads the tables, so that the first prompt does not wait for it.
pub fn warm_up() {
    pick::warm_up();
    position::warm_up();
    period::warm_up();
    shape::warm_up();
}

/// For patterns that are written in this project.
fn regex(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a valid pattern")
}
