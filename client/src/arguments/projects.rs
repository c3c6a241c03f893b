//! The arguments of `project`.

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum ProjectAction {
    /// Keep what is learned here, and in every folder beneath, from other projects and from outside assessors
    Private(Folders),
    /// Observe, learn and recall nothing here, nor in any folder beneath
    Off(Folders),
    /// Take back `private` or `off`
    On(Folders),
    /// Make this clone, with its worktrees, a project of its own
    Split {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Make another project part of this one, with its learnings
    Merge {
        /// A folder in it, its name or its id
        other: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Folders {
    /// Folders, or quoted patterns of them, also of those that do not exist yet [default: this project]
    #[arg(value_name = "PATTERN")]
    pub patterns: Vec<String>,
}
