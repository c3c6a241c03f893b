//! `connect` and `disconnect`: show the change to an agent's settings, ask, and make it. No agent is ever run.

mod git;

use clap::Args;
use clap::builder::PossibleValuesParser;
use serde::Serialize;
use serde_json::{Value, json};
use tacit_agents::adapters;
use tacit_agents::settings::plan::{SettingsPlan, TargetState};
use tacit_agents::settings::{Agent, entries};
use tacit_api::Home;
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{BAD, DIM, GOOD, Report, STRONG, aside, inert, note, paint, wrapped};
use tacit_common::process::Invocation;
use tacit_common::session::home;

use crate::ask;

pub const ACTS_AS_YOU: &str =
    "Any program that runs as you can run `tacit`, and so make rules and forget things in your name.";

#[derive(Args)]
pub struct Connect {
    /// `git` adds hooks to this repository, and `mcp` prints the entry for any other MCP client [default: the agents that are found]
    #[arg(value_parser = PossibleValuesParser::new(adapters::names().chain(["git", "mcp"])))]
    pub agent: Option<String>,
    /// Make the agent ask you before it runs `tacit` itself, since the command line acts as you
    #[arg(long)]
    pub ask_first: bool,
    #[command(flatten)]
    pub flags: ConfirmFlags,
}

#[derive(Args)]
pub struct Disconnect {
    /// [default: the agents that are found]
    #[arg(value_parser = PossibleValuesParser::new(adapters::names().chain(["git"])))]
    pub agent: Option<String>,
    #[command(flatten)]
    pub flags: ConfirmFlags,
}

#[derive(Args, Clone, Copy)]
pub struct ConfirmFlags {
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
    /// Show the change, and make none
    #[arg(long)]
    pub dry_run: bool,
    #[arg(skip)]
    pub was_shown: bool,
}

pub fn connect(Connect { agent, ask_first, flags }: Connect) -> Result<Report> {
    if agent.as_deref() == Some("git") {
        return git::run(true, flags);
    }
    if agent.as_deref() == Some("mcp") {
        let snippet = json!({"mcpServers": {entries::SERVER_NAME: entries::server(&Invocation::client()?, false)}});
        aside("Add this to the client's MCP settings:");
        return Ok(Report::new(snippet.clone(), format!("{snippet:#}")));
    }
    let outcomes = each(agent.as_slice(), ask_first, flags)?;
    if outcomes.0.is_empty() {
        let hint = format!(
            "name one: {}. `tacit connect mcp` prints the entry for any other",
            Vec::from_iter(adapters::names()).join(", ")
        );
        return Err(ClientError::new("no agent was found", hint));
    }
    if !home()?.is_set_up() {
        note("Tacit is not set up, so hooks do nothing until you run `tacit init`");
    }
    Ok(outcomes.report())
}

/// Connects the agents with these names, or with no names, those that are found.
fn each(names: &[String], ask_first: bool, flags: ConfirmFlags) -> Result<Outcomes> {
    let (home, tacit) = (home()?, Invocation::client()?);
    let connect = |agent: Agent| {
        let question = format!("Connect {}?", agent.title);
        let outcome = change(&home, &agent, TargetState::Connected { tacit: &tacit, ask_first }, &question, flags);
        let outcome = outcome.and_then(|outcome| offer_asking(&home, &agent, &tacit, flags, outcome));
        (agent, outcome)
    };
    Ok(Outcomes(Agent::chosen(names)?.into_iter().map(connect).collect()))
}

/// The change that connecting would make, as it is shown. `None` if the agent is connected already.
pub fn preview(agent: &Agent, ask_first: bool) -> Result<Option<String>> {
    let plan = SettingsPlan::new(&home()?, agent, TargetState::Connected { tacit: &Invocation::client()?, ask_first })?;
    Ok((!plan.paths().is_empty()).then(|| shown(agent.title, &plan.diff())))
}

/// For `init`, which has asked. With no names it connects nothing.
pub fn without_asking(names: &[String], ask_first: bool, shows_changes: bool) -> Result<Outcomes> {
    let flags = ConfirmFlags { yes: true, dry_run: false, was_shown: !shows_changes };
    if names.is_empty() { Ok(Outcomes::default()) } else { each(names, ask_first, flags) }
}

pub fn disconnect(Disconnect { agent, flags }: Disconnect) -> Result<Report> {
    if agent.as_deref() == Some("git") {
        return git::run(false, flags);
    }
    Ok(disconnect_each(agent.as_slice(), flags)?.report())
}

pub fn disconnect_each(names: &[String], flags: ConfirmFlags) -> Result<Outcomes> {
    let home = home()?;
    let disconnect = |agent: Agent| {
        let outcome = change(&home, &agent, TargetState::Disconnected, &format!("Disconnect {}?", agent.title), flags);
        (agent, outcome)
    };
    Ok(Outcomes(Agent::chosen(names)?.into_iter().map(disconnect).collect()))
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Connected,
    Disconnected,
    Declined,
    /// There is a change to make, and this was a dry run.
    Planned,
}

struct Outcome {
    state: State,
    /// The files that changed, or would.
    files: Vec<String>,
    diff: String,
    /// A warning that the agent can run `tacit` without asking, if it can.
    caution: Option<String>,
}

fn change(home: &Home, agent: &Agent, goal: TargetState, question: &str, flags: ConfirmFlags) -> Result<Outcome> {
    let plan = SettingsPlan::new(home, agent, goal)?;
    let reached = if matches!(goal, TargetState::Disconnected) { State::Disconnected } else { State::Connected };
    let outcome = Outcome { state: reached, files: plan.paths(), diff: plan.diff(), caution: None };
    if outcome.files.is_empty() {
        return Ok(outcome);
    }
    if flags.dry_run {
        return Ok(Outcome { state: State::Planned, ..outcome });
    }
    if !flags.was_shown {
        aside(format_args!("\n{}", shown(agent.title, &outcome.diff)));
    }
    if !flags.yes && !ask::yes_or_no(question, false)? {
        return Ok(Outcome { state: State::Declined, files: Vec::new(), diff: String::new(), caution: None });
    }
    // Planned anew, since a running agent may have saved its settings while the person was reading.
    SettingsPlan::new(home, agent, goal)?.apply(home)?;
    Ok(outcome)
}

fn offer_asking(
    home: &Home,
    agent: &Agent,
    tacit: &Invocation,
    flags: ConfirmFlags,
    mut outcome: Outcome,
) -> Result<Outcome> {
    let Agent { name, title, .. } = agent;
    let goal = TargetState::Connected { tacit, ask_first: true };
    if outcome.state != State::Connected {
        return Ok(outcome);
    }
    if !agent.can_ask_first() {
        let caution =
            format!("Tacit knows of no setting that makes {title} ask first: do not let it run `tacit` unasked.");
        return Ok(Outcome { caution: Some(caution), ..outcome });
    }
    // An error here is reported only if the person passes `--ask-first`.
    let is_open = SettingsPlan::new(home, agent, goal).map(|plan| !plan.paths().is_empty());
    if matches!(is_open, Ok(false)) {
        return Ok(outcome);
    }
    if is_open.is_ok() && !flags.yes && !flags.dry_run && ask::has_terminal() {
        aside(format_args!("\n{}", wrapped(ACTS_AS_YOU, "")));
        let asking = change(home, agent, goal, &format!("Make {title} ask before it runs `tacit`?"), flags)?;
        outcome.files.extend(asking.files.into_iter().filter(|file| !outcome.files.contains(file)).collect::<Vec<_>>());
        outcome.diff += &asking.diff;
        return Ok(outcome);
    }
    Ok(Outcome { caution: Some(format!("`tacit connect {name} --ask-first` makes {title} ask first.")), ..outcome })
}

fn shown(title: &str, diff: &str) -> String {
    let line = |line: &str| {
        let style = match line.get(..2) {
            Some("--" | "++") => DIM,
            _ if line.starts_with('+') => GOOD,
            _ => BAD,
        };
        paint(style, line) + "\n"
    };
    let lines: String = inert(diff).lines().map(line).collect();
    format!("{} {}\n{lines}", paint(STRONG, title), paint(DIM, "(only Tacit's entries are shown)"))
}

/// One agent's failure does not hold up the others.
#[derive(Default)]
pub struct Outcomes(Vec<(Agent, Result<Outcome>)>);

impl Outcomes {
    pub fn json(&self) -> Value {
        let one = |(agent, outcome): &(Agent, Result<Outcome>)| match outcome {
            Ok(Outcome { state, files, diff, .. }) => {
                json!({"agent": agent.name, "state": state, "files": files, "diff": diff})
            }
            Err(failure) => json!({"agent": agent.name, "state": "failed", "files": [], "problem": failure.cause}),
        };
        self.0.iter().map(one).collect()
    }

    pub fn text(&self) -> String {
        let (mut text, mut cautions) = (String::new(), Vec::new());
        for (agent, outcome) in &self.0 {
            let (title, Ok(outcome)) = (agent.title, outcome) else { continue };
            text += &match (outcome.state, outcome.files.is_empty()) {
                (State::Connected, false) => format!("{title} is connected. {}\n", agent.afterwards),
                (State::Connected, true) => format!("{title} is connected already.\n"),
                (State::Disconnected, false) => format!("{title} is disconnected.\n"),
                (State::Disconnected, true) => format!("{title} is not connected.\n"),
                (State::Declined, _) => format!("{title} was left as it is.\n"),
                (State::Planned, _) => shown(agent.title, &outcome.diff) + "This is a dry run: nothing was changed.\n",
            };
            cautions.extend(outcome.caution.as_ref().map(|caution| format!("  {caution}\n")));
        }
        if !cautions.is_empty() {
            text += &format!("\n{ACTS_AS_YOU}\n{}", cautions.concat());
        }
        text
    }

    pub fn failure(&self) -> Option<ClientError> {
        let failures: Vec<_> = self.0.iter().filter_map(|(_, outcome)| outcome.as_ref().err()).collect();
        let causes: Vec<_> = failures.iter().map(|failure| failure.cause.as_str()).collect();
        failures.first().map(|first| ClientError::new(causes.join("\n"), &first.hint))
    }

    fn report(&self) -> Report {
        let text = if self.0.is_empty() { "No agent was found.".into() } else { self.text() };
        Report::new(json!({"agents": self.json()}), text).failing(self.failure())
    }
}
