//! Takes an export into a home.

mod import;
mod vetting;

pub use import::ImportSummary;
