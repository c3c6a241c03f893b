//! The commands and their flags. The comments here are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use tacit_api::Word;
use tacit_api::v1::{Caller, Privacy, ReachKind, Scope, Status, Switch, Tier, Verdict};

macro_rules! examples {
    ($($line:literal),+ $(,)?) => { concat!("Examples:" $(, "\n  ", $line)+) };
}

fn one_of<T: Word + Clone + Send + Sync + 'static>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| T::from_word(&word).ok_or("unknown to this version"))
}

const SWITCHES: &[&str] = &["remember", "curate", "use"];

/// A memory for AI agents that knows why it believes each thing, and notices when that stops holding.
#[derive(Parser)]
#[command(name = "tacit", version, max_term_width = 110, after_help = examples!(
    "tacit init",
    "tacit remember \"Uploads are retried three times.\" --cite src/limits.py:10-12",
    "tacit recall \"make the uploader more patient\"",
))]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Global options")]
pub struct Options {
    /// Print the result as one JSON value
    #[arg(long, global = true)]
    pub json: bool,
    /// Give up on the daemon after this long [default: 30, and no limit for erase, curate, ask, verify and rebuild]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Set Tacit up, and start the daemon
    #[command(after_help = examples!("tacit init", "tacit init --yes --enable remember,curate,use --model default"))]
    Init(Init),
    /// Watch a learning go stale, on a scratch home and repository
    #[command(after_help = examples!("tacit demo"))]
    Demo,
    /// Keep a rule or a fact
    #[command(after_help = examples!(
        "tacit remember \"Always sign release tags.\"",
        "tacit remember \"Uploads are retried three times.\" --cite src/limits.py:10-12",
        "tacit remember \"Use uv, not pip.\" --supersedes 3f9k --because \"it locks versions\"",
        "tacit remember --jsonl notes.jsonl",
    ))]
    Remember(Remember),
    /// Show what an agent would be given for a request
    #[command(after_help = examples!(
        "tacit recall \"make the uploader more patient\"",
        "make 2>&1 | tacit recall --error --input make",
        "tacit recall \"add an index\" --file db/schema.sql",
    ))]
    Recall(Recall),
    /// Find learnings by keyword and meaning, however weak the match
    #[command(after_help = examples!("tacit search \"retry policy\"", "tacit search E0502 --limit 3"))]
    Search(Search),
    /// List learnings, with their freshness here
    #[command(after_help = examples!("tacit list --rules --here", "tacit list --stale", "tacit list --status forgotten"))]
    List(List),
    /// Show a learning with its evidence and history
    #[command(after_help = examples!("tacit why 3f9k"))]
    Why {
        /// The learning's id, or any unique start of it
        id: String,
    },
    /// Reword, narrow, pause or cite a learning anew; with no flags, open its text in your editor
    #[command(after_help = examples!(
        "tacit edit 3f9k --text \"Uploads are retried five times.\" --cite src/limits.py:10-12",
        "tacit edit 3f9k --rule --paths \"db/**\"",
        "tacit edit 3f9k --pause",
    ))]
    Edit(Edit),
    /// Stop serving a learning, undo that, or erase it from the disk
    #[command(after_help = examples!("tacit forget 3f9k", "tacit forget 3f9k --undo", "tacit forget 3f9k --erase --yes"))]
    Forget(Forget),
    /// Show the receipt of the last recall, or of an earlier one
    #[command(after_help = examples!("tacit used", "tacit used --limit 5"))]
    Used {
        /// A receipt's id, or the start of it
        receipt: Option<String>,
        /// How many receipts to show
        #[arg(long, short = 'n', default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
        limit: u32,
    },
    /// Keep observations from standard input, one JSON object a line
    #[command(after_help = examples!(
        "echo '{\"tool\": \"shell\", \"ok\": false, \"input\": \"make\", \"error\": \"no rule\"}' | tacit observe",
    ))]
    Observe,
    /// Run a command as it is, observe how it ends, and show the known fix if it fails
    #[command(after_help = examples!("tacit run -- cargo test", "tacit run -- blender --background --python cut.py"))]
    Run {
        /// Group this with other runs [default: this terminal session, today]
        #[arg(long, env = "TACIT_CONVERSATION", value_name = "ID")]
        conversation: Option<String>,
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<OsString>,
    },
    /// Learn from everything that was observed since the last pass
    #[command(after_help = examples!("tacit curate", "tacit curate --dry-run"))]
    Curate {
        /// Show what would be learned. Nothing is changed, and nothing is sent
        #[arg(long)]
        dry_run: bool,
    },
    /// Go through proposals, conflicts, risky steps and flagged rules
    #[command(after_help = examples!("tacit review", "tacit review 7c2d accept"))]
    Review {
        /// One review to settle, without being asked
        #[arg(requires = "verdict")]
        id: Option<String>,
        #[arg(value_parser = one_of::<Verdict>(&["accept", "reject", "keep"]))]
        verdict: Option<Verdict>,
    },
    /// Show what was learned, revised and refused lately, and why
    #[command(after_help = examples!("tacit digest", "tacit digest --days 1"))]
    Digest {
        /// How far back to look
        #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..=36_500))]
        days: u32,
    },
    /// Search through root causes and resolutions, across applications
    #[command(after_help = examples!("tacit ask \"why does the cut fail with an invalid shape?\""))]
    Ask {
        /// A question, or an error's text
        #[arg(allow_hyphen_values = true)]
        question: String,
    },
    /// Show what is kept of each tool's calls, or choose it for one
    #[command(after_help = examples!(
        "tacit capture",
        "tacit capture mcp__db__query --input sql --attribute database",
        "tacit capture shell --off",
    ))]
    Capture(Capture),
    /// Show this project's privacy, make it private, or turn Tacit off or on in it
    #[command(after_help = examples!("tacit project private", "tacit project on"))]
    Project {
        #[arg(value_parser = one_of::<Privacy>(&["private", "off", "on"]))]
        privacy: Option<Privacy>,
    },
    /// Make a checkout or a plain folder a known project (citing a file does this too)
    #[command(after_help = examples!("tacit watch", "tacit watch ~/notes"))]
    Watch {
        /// [default: the current folder]
        dir: Option<PathBuf>,
    },
    /// Show the three switches, or turn one on or off
    #[command(after_help = examples!("tacit consent", "tacit consent grant use", "tacit consent revoke remember"))]
    Consent {
        #[command(subcommand)]
        change: Option<ConsentChange>,
    },
    /// Show or choose the model that finds learnings by meaning
    #[command(after_help = examples!("tacit model default", "tacit model ~/models/bge-small-en", "tacit model none"))]
    Model {
        /// `default`, `none`, or a folder with config.json, tokenizer.json and model.safetensors
        name: Option<String>,
        /// Download without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Start the daemon in the background, unless it is running
    #[command(after_help = examples!("tacit start"))]
    Start,
    /// Stop the daemon, if it is running
    #[command(after_help = examples!("tacit stop"))]
    Stop,
    /// Show what the daemon holds, and anything that is wrong
    #[command(after_help = examples!("tacit status", "tacit status --json"))]
    Status,
    /// Show the latest events, or follow them as they happen
    #[command(after_help = examples!("tacit log -n 50", "tacit log --follow --json"))]
    Log(Log),
    /// Check the log's checksums, and compare the views with a replay of it
    #[command(after_help = examples!("tacit verify"))]
    Verify,
    /// Make the views again from the log
    #[command(after_help = examples!("tacit rebuild", "tacit rebuild --vectors"))]
    Rebuild {
        /// Also embed every learning again, instead of keeping the vectors that are sound
        #[arg(long)]
        vectors: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = examples!(
        "tacit completions bash > ~/.local/share/bash-completion/completions/tacit",
        "tacit completions fish > ~/.config/fish/completions/tacit.fish",
    ))]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Init {
    /// Do what the flags say without asking, and nothing else
    #[arg(long, short)]
    pub yes: bool,
    /// The switches to turn on
    #[arg(long, value_name = "SWITCHES", value_delimiter = ',', value_parser = one_of::<Switch>(SWITCHES))]
    pub enable: Vec<Switch>,
    /// `default` (a download), `none` (keywords only), or a folder with a model
    #[arg(long)]
    pub model: Option<String>,
}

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
    /// What it rests on: PATH, PATH:LINE or PATH:FIRST-LAST. Narrows it to this project (repeatable)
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
    #[arg(long, value_name = "FILE", conflicts_with_all = ["text", "cite", "key", "supersedes"])]
    pub jsonl: Option<PathBuf>,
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
    /// Search this bank alone [default: general, the project's banks, and those that the request names]
    #[arg(long)]
    pub bank: Option<String>,
    /// A file in hand, which brings in what is narrowed to its path (repeatable)
    #[arg(long, value_name = "PATH")]
    pub file: Vec<String>,
    /// The most characters to give [default: recall.budget of the configuration]
    #[arg(long, value_name = "CHARACTERS", value_parser = clap::value_parser!(u32).range(1..))]
    pub budget: Option<u32>,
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
    #[arg(long, value_parser = ["cli", "api"])]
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
}

#[derive(Args)]
pub struct Forget {
    /// The learning's id, or any unique start of it
    pub id: String,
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

#[derive(Subcommand)]
pub enum ConsentChange {
    /// Show what a switch will do, and turn it on
    Grant {
        #[arg(value_parser = one_of::<Switch>(SWITCHES))]
        switch: Switch,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Turn a switch off, at once
    Revoke {
        #[arg(value_parser = one_of::<Switch>(SWITCHES))]
        switch: Switch,
        /// Accepted for scripts; turning a switch off never asks
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Capture {
    /// The tool's name, as agents report it
    pub tool: Option<String>,
    /// An argument that says what was asked for (repeatable) [default: all of them, unless --attribute is given]
    #[arg(long, value_name = "FIELD", requires = "tool")]
    pub input: Vec<String>,
    /// An argument to keep as a circumstance (repeatable)
    #[arg(long, value_name = "FIELD", requires = "tool")]
    pub attribute: Vec<String>,
    /// The bank for what is learned from it
    #[arg(long, requires = "tool")]
    pub bank: Option<String>,
    /// Keep only that it ran, and how it ended
    #[arg(long, requires = "tool", conflicts_with_all = ["input", "attribute", "bank", "reset"])]
    pub off: bool,
    /// Drop your choice for it, so that its shipped profile applies, if it has one
    #[arg(long, requires = "tool", conflicts_with_all = ["input", "attribute", "bank"])]
    pub reset: bool,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Log {
    /// How many events to show
    #[arg(long, short = 'n', default_value_t = 20)]
    pub limit: usize,
    /// Show new events until interrupted; with --json, one object a line
    #[arg(long, short, conflicts_with = "limit")]
    pub follow: bool,
    /// Carry on after the event whose JSON had this "resume"
    #[arg(long, value_name = "TOKEN", requires = "follow")]
    pub resume: Option<String>,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_is_well_formed_and_has_an_example() {
        super::Arguments::command().debug_assert();
        for command in super::Arguments::command().get_subcommands() {
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(examples.contains(&format!("tacit {}", command.get_name())), "{}", command.get_name());
        }
    }
}
