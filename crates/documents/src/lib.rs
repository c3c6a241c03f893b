//! Reads what people have written about their code: what a text names, what a document teaches, and which of its claims
//! no longer match the code.
//!
//! Invariant: a document is only ever read. An instruction in one is at most offered to a person.

mod check;
mod claim;
mod document;
mod front_matter;
mod imports;
mod listing;
mod loading;
mod markup;
mod mention;
mod naming;
mod passages;
pub mod pdf;
pub mod published;
mod study;
mod watching;

pub use check::{
    CheckReport, Checker, DocumentFinding, DocumentReport, Doubt, IncompleteReason, LearningCheck, Problem,
    UncheckedItem,
};
pub use document::{Document, DocumentKind, DocumentSelection, is_document};
pub use imports::real_path;
pub use listing::{documents_of, documents_to_check, selection};
pub use loading::AutoloadedDocuments;
pub use naming::{NameResolver, ResolvedName, may_name_something};
pub use study::{StudiedPassage, StudyError, study, written_at};
pub use watching::{folders_to_watch, sources_to_watch, studies};

/// Compiles a pattern that is written in this crate, and so is known to be valid.
fn regex(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a valid pattern")
}

/// Compiles the patterns, so that the first prompt does not wait for it.
pub fn warm_up() {
    const TEXT: &str = "`a_b` runs `make b` with c 1.0";
    for mention in mention::mentions(TEXT) {
        claim::claims_content(TEXT, &mention);
    }
}
