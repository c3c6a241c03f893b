//! Writes rules and lessons into a repository, and reads them back.
//!
//! A published learning is a line in the marked section of an instruction file, and an entry in the record, which has
//! its guards and citations. Both are known by the start of the learning's id.
//!
//! Invariant: what a person has edited or deleted in either file is written again only when that is asked for. Both
//! files come with a clone, so nothing that is read from them is trusted.

mod checking;
mod citations;
mod draft;
mod instruction_file;
mod offers;
mod placing;
mod plan;
mod publication;
mod record;
mod target;
mod text_file;
mod written_files;

pub use checking::check;
pub use draft::{Draft, Drafter, is_of_project, is_worth_offering, objection};
pub use plan::{LineChange, LineOutcome, Plan};
pub use publication::{Fault, Publication, PublishedLine};
pub use record::{Entry, RECORD};
pub use written_files::WrittenFiles;
