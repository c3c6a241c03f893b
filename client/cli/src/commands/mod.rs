//! The list of commands. A command's flags, action and output are in its own module.
//!
//! The doc comments on commands and flags are the text of `--help`.

mod archive;
mod bank;
mod batch;
mod bulk;
mod capture;
mod check;
mod connect;
mod consent;
mod curate;
mod daemon;
mod demo;
mod doctor;
mod erase;
mod guard_flags;
mod init;
mod learn;
mod log;
mod model;
mod pack;
mod project;
mod publish;
mod read;
mod review;
mod run;
mod salvage;
mod server;
mod service;
mod share;
mod stats;
mod study;
mod team;
mod ui;
mod undo;
mod uninstall;
mod usage;
mod write;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand};
use serde_json::json;
use tacit_agents::adapters;
use tacit_api::EnumWord;
use tacit_common::error::{Result, cannot};
use tacit_common::output::Report;
use tacit_common::session::{GlobalOptions, Session};

macro_rules! examples {
    ($($line:literal),+ $(,)?) => { concat!("Examples:" $(, "\n  ", $line)+) };
}

fn one_of<T: EnumWord + Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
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
    pub options: GlobalOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// Set Tacit up, and start the daemon
    #[command(after_help = examples!(
        "tacit init",
        "tacit init --yes --enable remember,curate,use --model default",
        "tacit init --yes --connect claude,codex --service",
    ))]
    Init(init::Init),
    /// Learn from your agents' past conversations: the mistakes that come back, and the corrections that you repeat
    #[command(after_help = examples!(
        "tacit learn",
        "tacit learn --all --since 2026-09-01",
        "tacit learn --from ~/src/shop-old --dry-run",
    ))]
    Learn(learn::LearnArgs),
    /// Add Tacit's hooks and MCP server to an agent's settings, or its hooks to a Git repository
    #[command(after_help = examples!(
        "tacit connect",
        "tacit connect codex --dry-run",
        "tacit connect claude --yes --ask-first",
        "tacit connect mcp",
        "tacit connect git",
    ))]
    Connect(connect::Connect),
    /// Remove what `connect` added to an agent's settings
    #[command(after_help = examples!("tacit disconnect", "tacit disconnect gemini --yes"))]
    Disconnect(connect::Disconnect),
    /// Have systemd or launchd start the daemon at login, and restart it when it fails
    #[command(after_help = examples!("tacit service install", "tacit service status", "tacit service uninstall"))]
    Service {
        #[command(subcommand)]
        action: service::ServiceAction,
    },
    /// Test the whole path from each agent to the daemon, and say how to mend what is broken
    #[command(after_help = examples!("tacit doctor", "tacit doctor --json"))]
    Doctor,
    /// See it learn, brief, stop a call and notice a change, on a scratch home and repository
    #[command(after_help = examples!("tacit demo"))]
    Demo,
    /// Open the web page, where all that Tacit knows can be seen and changed
    #[command(after_help = examples!("tacit ui", "tacit ui --port 7411 --no-open", "tacit ui --close"))]
    Ui(ui::Ui),
    /// Keep a rule or a fact
    #[command(after_help = examples!(
        "tacit remember \"Always sign release tags.\"",
        "tacit remember \"Uploads are retried three times.\" --cite src/limits.py#retries",
        "tacit remember \"Use uv, not pip.\" --supersedes 3f9k --because \"it locks versions\"",
        "tacit remember \"Commit on a branch.\" --here --never 'git commit' --on-branch main",
        "tacit remember --jsonl notes.jsonl",
    ))]
    Remember(write::Remember),
    /// Show what an agent would be given for a request
    #[command(after_help = examples!(
        "tacit recall \"make the uploader more patient\"",
        "make 2>&1 | tacit recall --error --input make",
        "tacit recall \"add an index\" --file db/schema.sql",
        "tacit recall \"add an index\" --explain",
    ))]
    Recall(read::Recall),
    /// Show what a conversation opens with here: the rules, unfinished work, and what keeps going wrong
    #[command(after_help = examples!("tacit brief"))]
    Brief,
    /// Find learnings by keyword and meaning, however weak the match
    #[command(after_help = examples!("tacit search \"retry policy\"", "tacit search E0502 --limit 3"))]
    Search(read::Search),
    /// List learnings, with their freshness here
    #[command(after_help = examples!("tacit list --rules --here", "tacit list --stale", "tacit list --document README.md", "tacit list --status forgotten"))]
    List(read::List),
    /// Show a learning with its evidence, its history, and the change that outdated it
    #[command(after_help = examples!("tacit why 3f9k"))]
    Why(read::WhyArgs),
    /// Say that an outdated learning still holds, or what holds now, and anchor it again
    #[command(after_help = examples!("tacit confirm 3f9k", "tacit confirm 3f9k --text \"Uploads are retried five times.\""))]
    Confirm(write::ConfirmArgs),
    /// Learn from instruction files, READMEs, decision records or notes, and keep up with them
    #[command(after_help = examples!("tacit study", "tacit study docs/", "tacit study ~/notes --everywhere", "tacit study --stop docs/old-notes.md"))]
    Study(study::Study),
    /// List the claims in instruction files, and the learnings, that no longer match the code. Needs no set-up
    #[command(after_help = examples!("tacit check", "tacit check --since origin/main --format github", "tacit check README.md"))]
    Check(check::Check),
    /// Write rules and lessons into this repository's AGENTS.md, as a diff to review
    #[command(after_help = examples!(
        "tacit publish",
        "tacit publish 3f9k 7c2d --dry-run",
        "tacit publish --confirm 3f9k",
        "tacit publish --remove 3f9k",
    ))]
    Publish(publish::Publish),
    /// Give one of your lessons to your team, or propose one of your rules as its standard
    #[command(after_help = examples!("tacit share 3f9k"))]
    Share(share::Share),
    /// Reword, narrow or pause a learning, or change what it cites; with no flags, open its text in your editor
    #[command(after_help = examples!(
        "tacit edit 3f9k --text \"Uploads are retried five times.\" --cite src/limits.py:10-12",
        "tacit edit 3f9k --rule --paths \"db/**\"",
        "tacit edit 3f9k 7c2d --pause",
        "tacit edit $(tacit list --ids --form fix --project shop) --here",
    ))]
    Edit(write::Edit),
    /// Stop serving learnings, bring them back, or erase one from the disk
    #[command(after_help = examples!(
        "tacit forget 3f9k",
        "tacit forget --document docs/old-notes.md",
        "tacit forget 3f9k --undo",
        "tacit forget 3f9k --erase --yes",
        "tacit forget --erase --project ~/src/shop",
    ))]
    Forget(write::Forget),
    /// Take back your last change to learnings, wherever you made it. Run it again for the one before
    #[command(after_help = examples!("tacit undo", "tacit undo --dry-run", "tacit undo 3f9k"))]
    Undo(undo::UndoArgs),
    /// Show the receipt of the last recall, or of an earlier one
    #[command(after_help = examples!("tacit used", "tacit used --limit 5", "tacit used --conversation"))]
    Used(usage::UsedArgs),
    /// Mark a reference as unhelpful, so that it needs a better match to be given again
    #[command(after_help = examples!("tacit unhelpful 3f9k", "tacit unhelpful 3f9k --undo"))]
    Unhelpful(usage::UnhelpfulArgs),
    /// Count mistakes before and since each lesson, stopped calls, repeated corrections and tokens
    #[command(after_help = examples!("tacit stats", "tacit stats --days 7 --here"))]
    Stats(stats::StatsArgs),
    /// List the banks, each of which holds one application's knowledge, or change one
    #[command(after_help = examples!(
        "tacit bank",
        "tacit bank set fenics --profile simulation --tool dolfin-run --here",
        "tacit bank set blender --flexibility strict --time 0",
        "tacit bank move blendr blender",
    ))]
    Bank {
        #[command(subcommand)]
        action: Option<bank::BankAction>,
    },
    /// Keep observations from standard input, one JSON object a line
    #[command(after_help = examples!(
        "echo '{\"tool\": \"shell\", \"ok\": false, \"input\": \"make\", \"error\": \"no rule\"}' | tacit observe",
    ))]
    Observe,
    /// Run a command as it is, observe how it ends, and show the known fix if it fails
    #[command(after_help = examples!("tacit run -- cargo test", "tacit run -- blender --background --python cut.py"))]
    Run(run::RunArgs),
    /// Learn from everything that was observed since the last pass
    #[command(after_help = examples!("tacit curate", "tacit curate --dry-run"))]
    Curate(curate::CurateArgs),
    /// Go through what is out of date, risky steps, conflicts and proposals
    #[command(after_help = examples!("tacit review", "tacit review 7c2d accept"))]
    Review(review::ReviewArgs),
    /// Show what was learned, revised and refused lately, and why
    #[command(after_help = examples!("tacit digest", "tacit digest --days 1"))]
    Digest(curate::DigestArgs),
    /// Search through root causes and resolutions, across applications
    #[command(after_help = examples!("tacit ask \"why does the cut fail with an invalid shape?\""))]
    Ask(read::AskArgs),
    /// Show what is kept of each tool's calls, or choose it for one
    #[command(after_help = examples!(
        "tacit capture",
        "tacit capture mcp__db__query --input sql --attribute database",
        "tacit capture shell --off",
    ))]
    Capture(capture::CaptureArgs),
    /// Show this project's privacy, change it, or split and merge projects
    #[command(after_help = examples!("tacit project private", "tacit project off '~/clients/**'", "tacit project merge ../shop-fork"))]
    Project {
        #[command(subcommand)]
        action: Option<project::ProjectAction>,
    },
    /// Make a checkout or a plain folder a known project (citing a file does this too)
    #[command(after_help = examples!("tacit watch", "tacit watch ~/notes"))]
    Watch(write::WatchArgs),
    /// Show the three switches, or turn one on or off
    #[command(after_help = examples!("tacit consent", "tacit consent grant use", "tacit consent revoke remember"))]
    Consent {
        #[command(subcommand)]
        change: Option<consent::ConsentChange>,
    },
    /// Show or choose the model that finds learnings by meaning
    #[command(after_help = examples!("tacit model default", "tacit model multilingual", "tacit model ~/models/bge-small-en", "tacit model none"))]
    Model(model::ModelArgs),
    /// Show this laptop's team status, join a team, or manage one
    #[command(after_help = examples!(
        "tacit team invite robin",
        "tacit team join tacit-invite-… --here --bank blender",
        "tacit team share --project ~/src/shop",
        "tacit team token issue nightly-build --read-only --lasts 30d",
        "tacit team policy --approval off --lease 3d",
    ))]
    Team {
        #[command(subcommand)]
        action: Option<team::TeamAction>,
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
        action: Option<server::ServerAction>,
    },
    /// List the packs of read-only know-how, or build, install, update or remove one
    #[command(after_help = examples!(
        "tacit pack install git",
        "tacit pack build blender --bank blender --version 1.1",
        "tacit pack update blender-1.1.json",
    ))]
    Pack {
        #[command(subcommand)]
        action: Option<pack::PackAction>,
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
    Log(log::Log),
    /// Write all your learnings, with their evidence and history, and your observations, as JSON Lines
    #[command(after_help = examples!("tacit export all.jsonl", "tacit export all.jsonl.gz", "tacit export memory.md"))]
    Export(archive::Export),
    /// Import an export, a backup or another program's memory. Importing twice adds nothing twice
    #[command(after_help = examples!(
        "tacit import all.jsonl",
        "tacit import --from mem0 memories.json",
        "tacit import --from claude ~/.claude/projects/-src-shop/memory --here",
    ))]
    Import(archive::Import),
    /// Check the log's checksums, and compare the views with a replay of it
    #[command(after_help = examples!("tacit verify"))]
    Verify,
    /// Rebuild the views from the log
    #[command(after_help = examples!("tacit rebuild", "tacit rebuild --vectors"))]
    Rebuild(daemon::RebuildArgs),
    /// Recover what can be read of a damaged log, keep a copy of the original, and count what was lost
    #[command(after_help = examples!("tacit salvage"))]
    Salvage(salvage::SalvageArgs),
    /// Remove the hooks and the service, and stop the daemon. What it knows is kept
    #[command(after_help = examples!("tacit uninstall", "tacit uninstall --erase-data"))]
    Uninstall(uninstall::UninstallArgs),
    /// Answer one of an agent's hook events on standard input. `tacit connect` sets this up. Always exits 0
    #[command(after_help = examples!(
        "echo '{\"hook_event_name\": \"UserPromptSubmit\", \"session_id\": \"1\", \"prompt\": \"hi\"}' | tacit hook claude",
    ))]
    Hook {
        #[arg(value_parser = PossibleValuesParser::new(adapters::names_with_hooks().chain(["git"])))]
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

pub fn run(command: Command, options: GlobalOptions) -> Result<Report> {
    let session = || Session::open(options);
    match command {
        Command::Init(init) => init::run(init, options),
        Command::Learn(args) => learn::run(&session()?, args, options),
        Command::Connect(choice) => connect::connect(choice),
        Command::Disconnect(choice) => connect::disconnect(choice),
        Command::Service { action } => service::run(action, options),
        Command::Doctor => doctor::run(options),
        Command::Demo => demo::run(options),
        Command::Remember(remember) => match &remember.jsonl {
            Some(file) => bulk::remember(&session()?, file, write::statement(&remember)),
            None => write::remember(&session()?, &remember),
        },
        Command::Recall(recall) => read::recall(&session()?, recall),
        Command::Brief => read::brief(&session()?),
        Command::Search(search) => read::search(&session()?, search),
        Command::List(list) => read::list(&session()?, list),
        Command::Why(args) => read::why(&session()?, &args),
        Command::Ui(choice) => ui::run(&session()?, choice, options),
        Command::Confirm(args) => write::confirm(&session()?, args),
        Command::Study(study) => study::run(&session()?, study, crate::ask::has_terminal() && !options.json),
        Command::Check(check) => check::run(check, options),
        Command::Publish(args) => publish::run(args, options),
        Command::Share(args) => share::run(&session()?, args),
        Command::Edit(edit) => write::edit(&session()?, edit),
        Command::Forget(forget) => write::forget(&session()?, forget),
        Command::Undo(args) => undo::run(&session()?, args),
        Command::Used(args) => usage::used(&session()?, args),
        Command::Unhelpful(args) => usage::unhelpful(&session()?, args),
        Command::Stats(args) => stats::run(&session()?, args),
        Command::Bank { action } => bank::run(&session()?, action),
        Command::Observe => bulk::observe(&session()?),
        Command::Run(args) => run::run(args, options),
        Command::Curate(args) => curate::curate(&session()?, args),
        Command::Review(args) => review::run(&session()?, args, options),
        Command::Digest(args) => curate::digest(&session()?, args),
        Command::Ask(args) => read::ask(&session()?, args),
        Command::Capture(choice) => capture::run(&session()?, choice),
        Command::Project { action } => project::run(&session()?, action),
        Command::Watch(args) => write::watch(&session()?, args),
        Command::Consent { change } => consent::run(&session()?, change),
        Command::Model(args) => model::run(&session()?, args),
        Command::Team { action } => team::run(&session()?, action, options),
        // A node is started by its own unit, and as its own user.
        Command::Server { action } => server::run(&Session::open_in(&tacit_common::session::home()?, options)?, action),
        Command::Pack { action } => pack::run(&session()?, action),
        Command::Start => daemon::start(options),
        Command::Stop => daemon::stop(options),
        Command::Status => daemon::status(&session()?),
        Command::Log(log) if log.follow => log::follow(&session()?, log.resume, options),
        Command::Log(log) => log::latest(&session()?, log.limit),
        Command::Export(export) => archive::export(&session()?, export, options),
        Command::Import(import) => archive::import(&session()?, import),
        Command::Salvage(args) => salvage::run(args, options),
        Command::Uninstall(args) => uninstall::run(args, options),
        Command::Verify => daemon::verify(&session()?),
        Command::Rebuild(args) => daemon::rebuild(&session()?, args),
        Command::Hook { agent } => Ok(tacit_agents::hook::run(&agent)),
        Command::Mcp => tacit_agents::mcp::run(),
        Command::Lsp { .. } => tacit_lsp::run(),
        Command::Completions { shell } => Ok(completions(shell)),
        Command::Manual { folder } => manual(&folder),
    }
}

fn completions(shell: clap_complete::Shell) -> Report {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "tacit", &mut script);
    let script = String::from_utf8_lossy(&script);
    Report::new(json!({"script": script}), script)
}

fn manual(folder: &std::path::Path) -> Result<Report> {
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Arguments::command(), folder));
    written.map_err(cannot(format!("write to {}", folder.display()), "name a folder of yours"))?;
    Ok(Report::new(json!({"folder": folder.to_string_lossy()}), ""))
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
