//! Reads text without a model: where in the taxonomy an error or a step belongs, and what shape and period a request has.

mod period;
mod phrases;
mod shape;
mod taxonomy;

pub use period::{Period, is_only_about_time, period_in};
pub use shape::{Shape, leans_on_its_date};
pub use tacit_language::{Bound, Version, versions_in};
pub use taxonomy::{Cause, Entry, Resolution, Taxonomy};

/// Compiles the patterns and reads the tables, so that the first prompt does not wait for it.
pub fn warm_up() {
    tacit_language::warm_up();
    period::warm_up();
    shape::warm_up();
}
