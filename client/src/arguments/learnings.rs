//! The flags of the commands that write and read learnings.

use std::path::PathBuf;

use clap::Args;
use tacit_api::v1::{Caller, ReachKind, Scope, Status, Tier};

use super::guards::GuardFlags;
use super::one_of;

#[derive(Args, Clone)]
pub struct KindFlags {
    /// A rule: it goes with every task in its reach
    #[arg(long, conflicts_with = "fact")]
    pub rule: bool,
    /// A fact: it is recalled only when relevant
    #[arg(long)]
    pub fact: bool,
}

#[derive(Args, Clone)]
pub struct ReachFlags {
    /// Apply in this project only
    #[arg(long, conflicts_with = "everywhere")]
    pub here: bool,
    /// Apply in every project
    #[arg(long)]
    pub everywhere: bool,
    /// Apply only to paths in this project that match, as in .gitignore (repeatable)
    #[arg(long, value_name = "GLOB", conflicts_with = "everywhere")]
    pub paths: Vec<String>,
}

#[derive(Args)]
pub struct Remember {
    /// What to remember. A standing instruction or a correction becomes a rule, and anything else a fact
    #[arg(required_unless_present = "jsonl")]
    pub text: Option<String>,
    #[command(flatten)]
    pub kind: KindFlags,
    /// What it rests on: PATH, PATH:FIRST-LAST, or PATH#NAME for a symbol, a heading, a key or a locked dependency.
    /// Narrows it to this project (repeatable) [default: what the text names]
    #[arg(long, value_name = "CITATION")]
    pub cite: Vec<String>,
    #[command(flatten)]
    pub reach: ReachFlags,
    /// The application that it is about. It then applies where that bank is in use
    #[arg(long)]
    pub bank: Option<String>,
    /// Whose it is [default: user]
    #[arg(long, value_parser = one_of::<Scope>(&["user", "org"]))]
    pub scope: Option<Scope>,
    /// Your own name for it. Using the name again updates it
    #[arg(long)]
    pub key: Option<String>,
    /// The learning that it replaces
    #[arg(long, value_name = "ID", requires = "because")]
    pub supersedes: Option<String>,
    /// Why it replaces that one
    #[arg(long, value_name = "TEXT", requires = "supersedes")]
    pub because: Option<String>,
    /// Read {"text", "key"?, "kind"?, "bank"?, "at"?, "cites"?} from each line of a file, or of standard input for `-`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["text", "cite", "key", "supersedes", "guards"])]
    pub jsonl: Option<PathBuf>,
    #[command(flatten)]
    pub guards: Box<GuardFlags>,
}

#[derive(Args)]
pub struct Recall {
    /// The request
    #[arg(allow_hyphen_values = true, required_unless_present = "error")]
    pub query: Option<String>,
    /// Find the known fix for the error on standard input, from any project
    #[arg(long, conflicts_with = "query")]
    pub error: bool,
    /// The command that failed
    #[arg(long, value_name = "COMMAND", requires = "error", allow_hyphen_values = true)]
    pub input: Option<String>,
    /// Search this bank alone [default: general, and those that the tool, the project or the request points to]
    #[arg(long)]
    pub bank: Option<String>,
    /// The program or tool about to be used, whose bank is then searched too
    #[arg(long, value_name = "NAME", conflicts_with = "bank")]
    pub tool: Option<String>,
    /// A file in hand, which brings in what is narrowed to it and helps what cites it (repeatable)
    #[arg(long, value_name = "PATH")]
    pub file: Vec<String>,
    /// Leave out what this agent loads by itself, such as AGENTS.md for `codex`
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// The most characters to give [default: recall.budget of the configuration]
    #[arg(long, value_name = "CHARACTERS", value_parser = clap::value_parser!(u32).range(1..))]
    pub budget: Option<u32>,
    /// Show each signal's part, and why the nearest others were left out
    #[arg(long)]
    pub explain: bool,
    /// Explain, and account for this learning too
    #[arg(long, value_name = "ID")]
    pub why_not: Option<String>,
}

#[derive(Args)]
pub struct Search {
    /// Any text
    #[arg(allow_hyphen_values = true)]
    pub query: String,
    /// Search this bank alone
    #[arg(long)]
    pub bank: Option<String>,
    /// How many results to show
    #[arg(long, short = 'n', default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub limit: u32,
}

#[derive(Args)]
pub struct List {
    /// Only rules
    #[arg(long, conflicts_with = "facts")]
    pub rules: bool,
    /// Only facts
    #[arg(long)]
    pub facts: bool,
    /// Only those that are stale or withdrawn
    #[arg(long)]
    pub stale: bool,
    /// Leave out those that are limited to another project
    #[arg(long)]
    pub here: bool,
    /// Only those with these statuses [default: active]
    #[arg(long, value_delimiter = ',', value_parser = one_of::<Status>(&["proposed", "active", "paused", "superseded", "forgotten"]))]
    pub status: Vec<Status>,
    /// Only this owner's
    #[arg(long, value_parser = one_of::<Scope>(&["user", "org", "global"]))]
    pub scope: Option<Scope>,
    /// Only those with this authority
    #[arg(long, value_parser = one_of::<Tier>(&["standard", "preference", "know-how"]))]
    pub tier: Option<Tier>,
    /// Only those with this kind of reach
    #[arg(long, value_parser = one_of::<ReachKind>(&["everywhere", "project", "paths", "bank"]))]
    pub reach: Option<ReachKind>,
    /// Only this bank's
    #[arg(long)]
    pub bank: Option<String>,
    /// Only those that came from this kind of caller
    #[arg(long, value_parser = one_of::<Caller>(&["person", "agent", "tool", "assessor"]))]
    pub origin: Option<Caller>,
    /// Only those that came in this way
    #[arg(long, value_parser = ["cli", "web", "editor", "api", "hook", "mcp", "study", "daemon"])]
    pub channel: Option<String>,
    /// Only those that came from this project, or are limited to it
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
}

#[derive(Args)]
pub struct Edit {
    /// The learning's id, or any unique start of it
    pub id: String,
    /// Its new text
    #[arg(long)]
    pub text: Option<String>,
    #[command(flatten)]
    pub kind: KindFlags,
    /// Replace its citations, which makes a stale learning fresh (repeatable)
    #[arg(long, value_name = "CITATION")]
    pub cite: Vec<String>,
    /// Remove its citations
    #[arg(long, conflicts_with = "cite")]
    pub no_cites: bool,
    #[command(flatten)]
    pub reach: ReachFlags,
    /// Apply only where its bank is in use
    #[arg(long, conflicts_with_all = ["here", "everywhere", "paths"])]
    pub in_bank: bool,
    /// Move it to this bank
    #[arg(long)]
    pub bank: Option<String>,
    /// Stop serving it for now
    #[arg(long, conflicts_with = "resume")]
    pub pause: bool,
    /// Serve a paused or superseded learning again, or accept a proposed one
    #[arg(long, visible_alias = "accept")]
    pub resume: bool,
    /// Stop checking the guard with this number, as `tacit why` shows it (repeatable)
    #[arg(long, value_name = "N")]
    pub pause_guard: Vec<usize>,
    /// Check it again (repeatable)
    #[arg(long, value_name = "N")]
    pub resume_guard: Vec<usize>,
    /// Remove it (repeatable)
    #[arg(long, value_name = "N")]
    pub remove_guard: Vec<usize>,
    #[command(flatten)]
    pub guards: Box<GuardFlags>,
}

#[derive(Args)]
pub struct Forget {
    /// The learning's id, or any unique start of it
    #[arg(required_unless_present_any = ["project", "everything"], conflicts_with_all = ["project", "everything"])]
    pub id: Option<String>,
    /// Erase all your learnings and observations of a project
    #[arg(long, value_name = "DIR|NAME", requires = "erase", conflicts_with = "everything")]
    pub project: Option<String>,
    /// Erase all your learnings and observations
    #[arg(long, requires = "erase")]
    pub everything: bool,
    /// Bring a forgotten learning back
    #[arg(long, conflicts_with = "erase")]
    pub undo: bool,
    /// Remove its text from the disk for good. This cannot be undone
    #[arg(long)]
    pub erase: bool,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
}
