//! The commands and their flags. The comments here are the text of `--help`.

mod archive;
mod banks;
mod guards;
mod learnings;
mod projects;
mod setup;
mod sources;
mod teams;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use tacit_api::Word;
use tacit_api::v1::Verdict;

pub use self::archive::*;
pub use self::banks::*;
pub use self::learnings::*;
pub use self::projects::ProjectAction;
pub use self::setup::*;
pub use self::sources::*;
pub use self::teams::*;

macro_rules! examples {
    ($($line:literal),+ $(,)?) => { concat!("Examples:" $(, "\n  ", $line)+) };
}

fn one_of<T: Word + Clone + Send + Sync + 'static>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| T::from_word(&word).ok_or("unknown to this version"))
}

/// A memory for AI agents that knows why it believes each thing, and notices when that stops holding.
#[derive(Parser)]
#[command(name = "tacit", version, max_term_width = 110, after_help = examples!(
    "tacit init",
    "tacit remember \"Uploads are retried three times.\" --cite src/limits.py#retries",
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
    /// Give up on the daemon after this long [default: 30, and no limit for commands whose work grows with the data]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Set Tacit up, and start the daemon
    #[command(after_help = examples!(
        "tacit init",
        "tacit init --yes --enable remember,curate,use --model default",
        "tacit init --yes --connect claude,codex --service",
    ))]
    Init(Init),
    /// Add Tacit's hooks and MCP server to an agent's settings, or its hooks to a Git repository
    #[command(after_help = examples!(
        "tacit connect",
        "tacit connect codex --dry-run",
        "tacit connect claude --yes --ask-first",
        "tacit connect mcp",
        "tacit connect git",
    ))]
    Connect(Connect),
    /// Take out of an agent's settings what `connect` put in
    #[command(after_help = examples!("tacit disconnect", "tacit disconnect gemini --yes"))]
    Disconnect(Disconnect),
    /// Have systemd or launchd start the daemon at login, and restart it when it fails
    #[command(after_help = examples!("tacit service install", "tacit service status", "tacit service uninstall"))]
    Service {
        #[command(subcommand)]
        action: ServiceAction,
    },
    /// Test the whole path from each agent to the daemon, and say how to mend what is broken
    #[command(after_help = examples!("tacit doctor", "tacit doctor --json"))]
    Doctor,
    /// Watch a learning go stale, on a scratch home and repository
    #[command(after_help = examples!("tacit demo"))]
    Demo,
    /// Open the web page, where all that Tacit knows can be seen and changed
    #[command(after_help = examples!("tacit ui", "tacit ui --port 7411 --no-open", "tacit ui --close"))]
    Ui(Ui),
    /// Keep a rule or a fact
    #[command(after_help = examples!(
        "tacit remember \"Always sign release tags.\"",
        "tacit remember \"Uploads are retried three times.\" --cite src/limits.py#retries",
        "tacit remember \"Use uv, not pip.\" --supersedes 3f9k --because \"it locks versions\"",
        "tacit remember \"Commit on a branch.\" --here --never 'git commit' --on-branch main",
        "tacit remember --jsonl notes.jsonl",
    ))]
    Remember(Remember),
    /// Show what an agent would be given for a request
    #[command(after_help = examples!(
        "tacit recall \"make the uploader more patient\"",
        "make 2>&1 | tacit recall --error --input make",
        "tacit recall \"add an index\" --file db/schema.sql",
        "tacit recall \"add an index\" --explain",
    ))]
    Recall(Recall),
    /// Show what a conversation opens with here: the rules, and what keeps going wrong
    #[command(after_help = examples!("tacit brief"))]
    Brief,
    /// Find learnings by keyword and meaning, however weak the match
    #[command(after_help = examples!("tacit search \"retry policy\"", "tacit search E0502 --limit 3"))]
    Search(Search),
    /// List learnings, with their freshness here
    #[command(after_help = examples!("tacit list --rules --here", "tacit list --stale", "tacit list --status forgotten"))]
    List(List),
    /// Show a learning with its evidence, its history, and the change that outdated it
    #[command(after_help = examples!("tacit why 3f9k"))]
    Why {
        /// The learning's id, or any unique start of it
        id: String,
    },
    /// Say that an outdated learning still holds, or what holds now, and anchor it again
    #[command(after_help = examples!("tacit confirm 3f9k", "tacit confirm 3f9k --text \"Uploads are retried five times.\""))]
    Confirm {
        /// The learning's id, or any unique start of it
        id: String,
        /// Its new text
        #[arg(long)]
        text: Option<String>,
        /// What it rests on now, in place of what is gone: PATH, PATH#NAME or PATH:FIRST-LAST
        #[arg(long = "cite", value_name = "SOURCE")]
        cites: Vec<String>,
    },
    /// Learn from instruction files, READMEs, decision records or notes, and keep up with them
    #[command(after_help = examples!("tacit study", "tacit study docs/", "tacit study ~/notes --everywhere"))]
    Study(Study),
    /// List the claims in instruction files, and the learnings, that the code no longer bears out. Needs no set-up
    #[command(after_help = examples!("tacit check", "tacit check --since origin/main --format github", "tacit check README.md"))]
    Check(Check),
    /// Reword, narrow, pause or cite a learning anew; with no flags, open its text in your editor
    #[command(after_help = examples!(
        "tacit edit 3f9k --text \"Uploads are retried five times.\" --cite src/limits.py:10-12",
        "tacit edit 3f9k --rule --paths \"db/**\"",
        "tacit edit 3f9k --pause",
    ))]
    Edit(Edit),
    /// Stop serving a learning, undo that, or erase it from the disk
    #[command(after_help = examples!(
        "tacit forget 3f9k",
        "tacit forget 3f9k --undo",
        "tacit forget 3f9k --erase --yes",
        "tacit forget --erase --project ~/src/shop",
    ))]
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
    /// Say that a reference was no help, so that it takes a better match to be given again
    #[command(after_help = examples!("tacit unhelpful 3f9k", "tacit unhelpful 3f9k --undo"))]
    Unhelpful {
        /// The learning's id, or any unique start of it
        id: String,
        /// The receipt that gave it [default: the latest that did]
        #[arg(long, value_name = "ID")]
        receipt: Option<String>,
        /// Take back every such mark on it
        #[arg(long, conflicts_with = "receipt")]
        undo: bool,
    },
    /// Show what was used, which fixes worked, and the tokens that it cost
    #[command(after_help = examples!("tacit stats", "tacit stats --days 7 --here"))]
    Stats {
        /// How far back to look
        #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=36_500))]
        days: u32,
        /// Only this project's requests
        #[arg(long)]
        here: bool,
    },
    /// List the banks, each of which holds one application's knowledge, or change one
    #[command(after_help = examples!(
        "tacit bank",
        "tacit bank set fenics --profile simulation --tool dolfin-run --here",
        "tacit bank set blender --flexibility strict --time 0",
        "tacit bank move blendr blender",
    ))]
    Bank {
        #[command(subcommand)]
        action: Option<BankAction>,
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
    /// Show this project's privacy, change it, or split and merge projects
    #[command(after_help = examples!("tacit project private", "tacit project off '~/clients/**'", "tacit project merge ../shop-fork"))]
    Project {
        #[command(subcommand)]
        action: Option<ProjectAction>,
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
    #[command(after_help = examples!("tacit model default", "tacit model multilingual", "tacit model ~/models/bge-small-en", "tacit model none"))]
    Model {
        /// `default` (English), `multilingual`, `none`, or a folder with config.json, tokenizer.json and model.safetensors
        name: Option<String>,
        /// Download without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Show how this laptop stands with its team, join one, or look after it
    #[command(after_help = examples!(
        "tacit team invite robin",
        "tacit team join tacit-invite-… --here --bank blender",
        "tacit team share --project ~/src/shop",
        "tacit team token issue nightly-build --read-only --lasts 30d",
        "tacit team policy --approval off --lease 3d",
    ))]
    Team {
        #[command(subcommand)]
        action: Option<TeamAction>,
    },
    /// On a node of a team's server: list its organisations, add one, or move its logs to PostgreSQL
    #[command(after_help = examples!(
        "tacit server",
        "tacit server add acme --admin robin",
        "tacit server limit acme --megabytes 5000",
        "tacit server move-to postgres://tacit@db.example.com/tacit",
    ))]
    Server {
        #[command(subcommand)]
        action: Option<ServerAction>,
    },
    /// List the packs of read-only know-how, or build, install, update or remove one
    #[command(after_help = examples!(
        "tacit pack install git",
        "tacit pack build blender --bank blender --version 1.1",
        "tacit pack update blender-1.1.json",
    ))]
    Pack {
        #[command(subcommand)]
        action: Option<PackAction>,
    },
    /// Start the daemon in the background, unless it is running
    #[command(after_help = examples!("tacit start"))]
    Start,
    /// Stop the daemon. Hooks and commands then leave it stopped, until `tacit start`
    #[command(after_help = examples!("tacit stop"))]
    Stop,
    /// Show what the daemon holds, and anything that is wrong
    #[command(after_help = examples!("tacit status", "tacit status --json"))]
    Status,
    /// Show the latest events, or follow them as they happen
    #[command(after_help = examples!("tacit log -n 50", "tacit log --follow --json"))]
    Log(Log),
    /// Write all your learnings, with their evidence and history, and your observations, as JSON Lines
    #[command(after_help = examples!("tacit export all.jsonl", "tacit export all.jsonl.gz", "tacit export memory.md"))]
    Export(Export),
    /// Take in an export, a backup or another program's memory. It can be repeated
    #[command(after_help = examples!(
        "tacit import all.jsonl",
        "tacit import --from mem0 memories.json",
        "tacit import --from claude ~/.claude/projects/-src-shop/memory --here",
    ))]
    Import(Import),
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
    /// Go on with what can be read of a damaged log, keep a copy of it, and count what was lost
    #[command(after_help = examples!("tacit salvage"))]
    Salvage {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Remove the hooks and the service, and stop the daemon. What it knows is kept
    #[command(after_help = examples!("tacit uninstall", "tacit uninstall --erase-data"))]
    Uninstall {
        /// Also remove the log, the backups and the configuration. This cannot be undone
        #[arg(long)]
        erase_data: bool,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Answer one of an agent's hook events on standard input. `tacit connect` sets this up. Always exits 0
    #[command(after_help = examples!(
        "echo '{\"hook_event_name\": \"UserPromptSubmit\", \"session_id\": \"1\", \"prompt\": \"hi\"}' | tacit hook claude",
    ))]
    Hook {
        #[arg(value_parser = ["claude", "codex", "gemini", "cursor", "git"])]
        agent: String,
    },
    /// Serve the Model Context Protocol on standard input and output. `tacit connect` sets this up
    #[command(after_help = examples!("tacit mcp"))]
    Mcp,
    /// Serve the Language Server Protocol on standard input and output, for an editor to run
    #[command(after_help = examples!("tacit lsp"))]
    Lsp {
        /// Changes nothing. Some editors add it
        #[arg(long)]
        stdio: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = examples!(
        "tacit completions bash > ~/.local/share/bash-completion/completions/tacit",
        "tacit completions fish > ~/.config/fish/completions/tacit.fish",
    ))]
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    #[command(hide = true, after_help = examples!("tacit manual ~/.local/share/man/man1"))]
    Manual { folder: PathBuf },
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
