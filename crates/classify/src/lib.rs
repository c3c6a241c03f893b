//! Reads text without a model: whether it is a rule, where in the taxonomy an error or a step belongs, and what
//! shape and period a request has.

mod kind;
mod period;
mod phrases;
mod pick;
mod shape;
mod taxonomy;

pub use kind::{is_order, kind_of};
pub use period::{Period, is_only_about_time, period_in};
pub use pick::{Feedback, Pick, Picked, picks, work_of};
pub use shape::{Shape, leans_on_its_date};
pub use tacit_language::{Bound, Version, versions_in};
pub use taxonomy::{Cause, Entry, Resolution, Taxonomy};

/// Compiles the patterns and reads the tables, so that the first prompt does not wait for it.
pub fn warm_up() {
    pick::warm_up();
    tacit_language::warm_up();
    period::warm_up();
    shape::warm_up();
}

/// For patterns that are written in this project.
fn regex(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a valid pattern")
}
