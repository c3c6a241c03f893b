//! The flags of the commands that set Tacit up and look after it.

use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};
use tacit_api::v1::Switch;

use super::one_of;

pub(super) const SWITCHES: &[&str] = &["remember", "curate", "use"];
pub const AGENTS: &[&str] = &["claude", "codex", "gemini", "cursor", "claude-desktop", "vscode"];

#[derive(Args)]
pub struct Init {
    /// Do what the flags say without asking, and nothing else
    #[arg(long, short)]
    pub yes: bool,
    /// The switches to turn on
    #[arg(long, value_name = "SWITCHES", value_delimiter = ',', value_parser = one_of::<Switch>(SWITCHES))]
    pub enable: Vec<Switch>,
    /// `default` (English) or `multilingual`, which are downloads; `none` (keywords only), or a folder with a model
    #[arg(long)]
    pub model: Option<String>,
    /// The agents to connect [default: in a terminal, it offers those that it finds]
    #[arg(long, value_name = "AGENTS", value_delimiter = ',', value_parser = PossibleValuesParser::new(AGENTS))]
    pub connect: Vec<String>,
    /// Make those agents ask you before they run `tacit` themselves
    #[arg(long, requires = "connect")]
    pub ask_first: bool,
    /// Study this repository's instruction files, READMEs and decision records [default: in a terminal, it offers to]
    #[arg(long)]
    pub study: bool,
    /// Run the daemon as a service of systemd or launchd
    #[arg(long)]
    pub service: bool,
}

#[derive(Args)]
pub struct Connect {
    /// `git` adds hooks to this repository, and `mcp` prints the entry for any other MCP client [default: the agents that are found]
    #[arg(value_parser = PossibleValuesParser::new(AGENTS.iter().chain(&["git", "mcp"])))]
    pub agent: Option<String>,
    /// Make the agent ask you before it runs `tacit` itself, since the command line acts as you
    #[arg(long)]
    pub ask_first: bool,
    #[command(flatten)]
    pub manner: Manner,
}

#[derive(Args)]
pub struct Disconnect {
    /// [default: the agents that are found]
    #[arg(value_parser = PossibleValuesParser::new(AGENTS.iter().chain(&["git"])))]
    pub agent: Option<String>,
    #[command(flatten)]
    pub manner: Manner,
}

#[derive(Args, Clone, Copy)]
pub struct Manner {
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
    /// Show the change, and make none
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Subcommand)]
pub enum ServiceAction {
    /// Write the unit, enable it, and hand the daemon over to it
    Install,
    /// Stop the service and remove its unit. Hooks and commands then start the daemon when they need it
    Uninstall,
    /// Show whether it is installed and running
    Status,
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

#[derive(Args)]
pub struct Ui {
    /// Only print the link
    #[arg(long)]
    pub no_open: bool,
    /// Serve it on this port of 127.0.0.1 from now on [default: the port that it has, or any free one]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    pub port: Option<u16>,
    /// Stop serving it, and lock out every browser
    #[arg(long, conflicts_with_all = ["no_open", "port"])]
    pub close: bool,
}
