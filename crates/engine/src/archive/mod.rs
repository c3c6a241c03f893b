//! Knowledge out of a home and into one: exports, the backups that are made of them, and imports.

mod backups;
mod export;
mod import;
mod vetting;

pub use backups::newest_backup;
pub use export::ExportSummary;
pub use import::ImportSummary;
