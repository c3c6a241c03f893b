//! The flags of `tacit team`, `tacit server` and `tacit pack`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use jiff::{Span, SpanRelativeTo};
use tacit_api::v1::{Role, Scope, Switch};

use super::{SWITCHES, one_of};

#[derive(Subcommand)]
pub enum TeamAction {
    /// Join with an invitation, and choose what goes to the team
    Join {
        /// As `tacit team invite` printed it. `-` reads standard input
        invitation: String,
        #[command(flatten)]
        contributing: Contributing,
        /// Do not ask. Only what the flags name goes to the team
        #[arg(long, short)]
        yes: bool,
    },
    /// Drop the team's copy, and give up this laptop's token. What you shared stays with the team
    Leave {
        /// Also if commands are in the outbox, which are then lost
        #[arg(long)]
        discard: bool,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Have more projects or banks contribute their fixes, workflows and principles
    Share(Contributing),
    /// Stop projects or banks from contributing. What has gone to the team stays there
    Unshare(Contributing),
    /// Take a command out of the outbox
    Discard {
        /// Its id, or the start of it [default: all that the server turned down]
        id: Option<String>,
    },
    /// Make an invitation for a colleague, or with your own name for another laptop of yours
    Invite {
        name: String,
        /// Make a new member an admin
        #[arg(long)]
        admin: bool,
    },
    /// List the members
    Members,
    /// Make a member an admin, or the reverse
    Role {
        name: String,
        #[arg(value_parser = one_of::<Role>(&["admin", "member"]))]
        role: Role,
    },
    /// Revoke all of a member's tokens. What they shared stays
    Remove {
        name: String,
        /// Also erase their own knowledge on the server, even if they were removed before
        #[arg(long)]
        erase: bool,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// List tokens, issue one for an agent that calls the server itself, or revoke one
    Token {
        #[command(subcommand)]
        action: Option<TokenAction>,
    },
    /// Show the organisation's policy, or change it
    Policy(PolicyFlags),
    /// Show who changed the roster or the organisation's learnings
    Audit {
        /// How many entries to show, newest first
        #[arg(long, short = 'n', default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
        limit: u32,
    },
}

#[derive(Args, Default, PartialEq)]
pub struct Contributing {
    /// The project in the current folder
    #[arg(long)]
    pub here: bool,
    /// The project in this folder (repeatable)
    #[arg(long, value_name = "DIR")]
    pub project: Vec<PathBuf>,
    /// This bank, in any project that is not private (repeatable)
    #[arg(long, value_name = "NAME")]
    pub bank: Vec<String>,
    /// Every project that is not private, and every bank, now and later
    #[arg(long, conflicts_with_all = ["here", "project", "bank"])]
    pub everything: bool,
}

#[derive(Subcommand)]
pub enum TokenAction {
    /// Make a token for an agent that works for you. Its secret is shown once
    Issue {
        /// What it is for
        name: String,
        /// `use` lets it read, `remember` write, and `curate` has the server learn from what it reports
        #[arg(long, value_delimiter = ',', default_value = "use,remember,curate", value_parser = one_of::<Switch>(SWITCHES))]
        scopes: Vec<Switch>,
        /// The same as `--scopes use`
        #[arg(long, conflicts_with = "scopes")]
        read_only: bool,
        /// At most a year [default: 90d]
        #[arg(long, value_name = "TIME", value_parser = seconds)]
        lasts: Option<u64>,
    },
    /// End a token or an invitation, on every node at once
    Revoke {
        /// Its id, or any unique start of it
        id: String,
    },
}

#[derive(Args)]
pub struct PolicyFlags {
    /// Whether a member's standard, or their change to one, waits for an admin
    #[arg(long, value_parser = on_or_off())]
    pub approval: Option<bool>,
    /// How long a laptop keeps its copy without hearing from the server, such as 12h or 30d
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    pub lease: Option<u64>,
    /// Whether the server's assessor works for this organisation
    #[arg(long, value_parser = on_or_off())]
    pub curate: Option<bool>,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum ServerAction {
    /// Make an organisation, and print the invitation for its first admin
    Add {
        name: String,
        #[arg(long, value_name = "NAME")]
        admin: String,
    },
    /// Invite an admin to an organisation that has locked itself out. Its audit trail shows this
    InviteAdmin { organisation: String, name: String },
    /// Give an organisation limits of its own. 0 goes back to the server's
    Limit {
        organisation: String,
        #[command(flatten)]
        limits: Limits,
    },
    /// Move the logs from this home to PostgreSQL, while serving
    MoveTo {
        /// Such as postgres://tacit@db.example.com/tacit. `-` reads it from standard input
        database: String,
    },
    /// After restoring a backup: have every node and laptop read the logs anew
    Restored,
}

#[derive(Args)]
#[group(required = true, multiple = true)]
pub struct Limits {
    /// On each node
    #[arg(long, value_name = "N")]
    pub calls_a_second: Option<u32>,
    /// Of its log
    #[arg(long, value_name = "N")]
    pub megabytes: Option<u32>,
    #[arg(long, value_name = "N")]
    pub members: Option<u32>,
}

#[derive(Subcommand)]
pub enum PackAction {
    /// Write verified know-how to a pack's file, without anything of its owner's
    Build(PackContents),
    /// Install a pack's file, or one that comes with Tacit
    Install {
        /// A file, or a name that `tacit pack` lists
        pack: PathBuf,
    },
    /// Replace an installed pack with a later version
    Update {
        /// A file, or a name that `tacit pack` lists
        pack: PathBuf,
    },
    /// Remove a pack, with all its learnings
    Remove { name: String },
}

#[derive(Args)]
pub struct PackContents {
    pub name: String,
    /// Numbers with dots between them
    #[arg(long, default_value = "1.0.0")]
    pub version: String,
    /// A line on what it is for
    #[arg(long, default_value = "", hide_default_value = true)]
    pub about: String,
    /// Only this bank's (repeatable)
    #[arg(long, value_name = "NAME")]
    pub bank: Vec<String>,
    /// Whose know-how
    #[arg(long, default_value = "user", value_parser = one_of::<Scope>(&["user", "org"]))]
    pub scope: Scope,
    /// Where to write it [default: NAME-VERSION.json]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Overwrite the file without asking
    #[arg(long, short)]
    pub yes: bool,
}

fn on_or_off() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word == "on")
}

fn seconds(time: &str) -> Result<u64, &'static str> {
    let length = time.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let seconds = length.ok().and_then(|length| u64::try_from(length.as_secs()).ok());
    seconds
        .filter(|seconds| *seconds > 0)
        .ok_or("give it in seconds, minutes, hours, days or weeks, such as 12h or 30d")
}
