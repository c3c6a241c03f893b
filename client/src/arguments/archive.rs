//! The flags of `tacit export` and `tacit import`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct Export {
    /// `-` is standard output. A name that ends in .gz is compressed
    pub file: PathBuf,
    /// Write the active learnings for a person to read, as a name that ends in .md does. That cannot be imported
    #[arg(long)]
    pub markdown: bool,
    /// Overwrite the file without asking. An earlier export of this same memory is always replaced
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Import {
    /// An export or a backup. `-` is standard input
    pub file: PathBuf,
    /// Read another program's memory. It counts as an agent's word, so its rules wait in `tacit review`
    #[arg(long, value_name = "PROGRAM")]
    pub from: Option<OtherMemory>,
    /// With --from: it applies only in the current project
    #[arg(long, requires = "from", conflicts_with = "everywhere")]
    pub here: bool,
    /// With --from: it applies everywhere [default, but for claude]
    #[arg(long, requires = "from")]
    pub everywhere: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OtherMemory {
    /// The JSON that Mem0's get_all returns, with all its pages one after another
    Mem0,
    /// The memory.jsonl of the MCP reference memory server
    #[value(alias = "mcp-memory")]
    Mcp,
    /// A memory folder of Claude Code's, such as ~/.claude/projects/NAME/memory
    #[value(alias = "claude-code")]
    Claude,
}
