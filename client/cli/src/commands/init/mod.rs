//! `init`: asks three questions at most in a terminal, and otherwise does what its flags say and no more.

mod tasks;

use indicatif::DecimalBytes;
use std::path::Path;
use tacit_api::EnumWord;

use clap::Args;
use clap::builder::PossibleValuesParser;
use serde_json::json;
use tacit_agents::adapters;
use tacit_api::v1::{GetStatusResponse, Switch};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{DIM, Report, STRONG, aside, paint, wrapped};
use tacit_common::process;
use tacit_common::session::{GlobalOptions, Session};
use tacit_common::show::{json, text};

use self::tasks::Tasks;
use super::consent::SWITCHES;
use super::model::{self, ModelChoice};
use super::study::Study;
use super::{check, connect, consent, learn, service, study};
use crate::ask;
use crate::commands::one_of;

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
    #[arg(long, value_name = "AGENTS", value_delimiter = ',', value_parser = PossibleValuesParser::new(adapters::names()))]
    pub connect: Vec<String>,
    /// Make those agents ask you before they run `tacit` themselves
    #[arg(long, requires = "connect")]
    pub ask_first: bool,
    /// Study this repository's instruction files, READMEs and decision records [default: in a terminal, it offers to]
    #[arg(long)]
    pub study: bool,
    /// Learn from this project's past conversations [default: in a terminal, it offers to]
    #[arg(long)]
    pub learn: bool,
    /// Run the daemon as a service of systemd or launchd
    #[arg(long)]
    pub service: bool,
}

pub fn run(init: Init, options: GlobalOptions) -> Result<Report> {
    let guided = !init.yes && ask::has_terminal();
    if !init.yes && !guided && !init.enable.is_empty() {
        return Err(ClientError::new("there is no terminal to confirm the switches in", "add --yes to confirm them"));
    }
    if !init.yes && !guided && (!init.connect.is_empty() || init.learn) {
        return Err(ClientError::new("there is no terminal to confirm that in", "add --yes to confirm"));
    }
    if init.service {
        aside(service::install(options)?.text());
    }
    let (session, _) = process::start(options)?;
    // The model comes first, so that a failed download leaves everything as it was.
    choose_model(&session, init.model.as_deref(), guided)?;
    turn_on_switches(&session, &init.enable, guided)?;
    let tasks = if guided { Tasks::ask(&session, &init)? } else { Tasks::of_flags(&session, &init)? };

    let agents = connect::without_asking(&tasks.agents, tasks.ask_first, !guided)?;
    if tasks.study {
        aside(study::run(&session, Study::default(), false)?.text().trim_end());
    }
    let learned = tasks.learn.map(|plan| learn::carry_out(&session, plan)).transpose()?;
    // Outside a repository, a check would search everything beneath the folder.
    let is_in_repository = Path::new(&session.folder).ancestors().any(|folder| folder.join(".git").exists());
    let checked = is_in_repository.then(|| check::findings(&session)).flatten();

    let status = session.status()?;
    let [learned_json, checked_json] = [&learned, &checked].map(|report| report.as_ref().map(Report::json));
    let json = json!({"agents": agents.json(), "learn": learned_json, "check": checked_json});
    let findings = learned.iter().chain(&checked).map(|report| format!("\n{}\n", report.text().trim_end()));
    let text = summary(&status, &agents.text(), &String::from_iter(findings));
    Ok(Report::new(json::with(json::status(&status), json), text).failing(agents.failure()))
}

fn choose_model(session: &Session, name: Option<&str>, guided: bool) -> Result<()> {
    if let Some(name) = name {
        let choice = ModelChoice::describe(session, name)?;
        choice.announce();
        return choice.make(session);
    }
    if !guided || session.status()?.model.is_some() {
        return Ok(());
    }
    let (default, multilingual) =
        (ModelChoice::describe(session, "default")?, ModelChoice::describe(session, "multilingual")?);
    let about = format!(
        "A small model on this machine finds learnings by meaning. Without it, search is by keyword only. It reads \
         English. For other languages there is a slower one, `multilingual`, which takes a download of {}.",
        DecimalBytes(multilingual.model.download_bytes)
    );
    aside(format_args!("{}\n{}", paint(STRONG, "model"), wrapped(&about, "  ")));
    let question = if default.announce() { "Download it?" } else { "Use the one that is on this machine?" };
    loop {
        match ask::line(&format!("{question} [Y/n, or: multilingual]"), "")?.trim().to_lowercase().as_str() {
            "" | "y" | "yes" => return default.make(session),
            "m" | "multilingual" => return multilingual.make(session),
            "n" | "no" | "none" => return Ok(()),
            _ => aside("That is not one of the choices."),
        }
    }
}

fn turn_on_switches(session: &Session, named: &[Switch], guided: bool) -> Result<()> {
    let mut offered = consent::all(session)?;
    offered.retain(|consent| !consent.on && (named.contains(&consent.switch()) || (guided && named.is_empty())));
    for consent in &offered {
        if guided {
            aside("");
        }
        consent::disclose(session, consent)?;
    }
    if guided && !offered.is_empty() {
        let words = Vec::from_iter(offered.iter().map(|consent| consent.switch().word()));
        let chosen = ask::some_of("Turn these on?", &Vec::from_iter(words.iter().map(String::as_str)))?;
        offered.retain(|consent| chosen.contains(&consent.switch().word().as_str()));
    }
    offered.iter().try_for_each(|consent| consent::grant(session, consent))
}

fn summary(status: &GetStatusResponse, agents: &str, findings: &str) -> String {
    let may_use = status.consent.iter().any(|consent| consent.switch() == Switch::Use && consent.on);
    let mut next = vec![
        ("tacit learn", "learn from past conversations, and make rules of your corrections"),
        ("tacit remember \"…\" --cite FILE#NAME", "tell it something about your code"),
        ("tacit demo", "see it all at work, on a scratch repository"),
        ("tacit ui", "see and change all that it knows, in a browser"),
    ];
    next.push(if may_use {
        ("tacit brief", "see what a conversation opens with here")
    } else {
        ("tacit consent grant use", "let agents be given what it knows")
    });
    if status.model.is_none() {
        next.push(("tacit model default", "download the model, to search by meaning"));
    }
    next.push(if agents.is_empty() {
        ("tacit connect", "put it inside the agents on this machine")
    } else {
        ("tacit doctor", "test the path from each agent to the daemon")
    });
    let next: String = next.iter().map(|(command, effect)| format!("  {command:38}{}\n", paint(DIM, effect))).collect();
    let state = text::table(&[("model", model::summary(status)), ("consent", consent::summary(&status.consent))]);
    let gap = if agents.is_empty() { "" } else { "\n" };
    format!("\n{}\n{state}{gap}{agents}\nTry next:\n{next}{findings}", paint(STRONG, "Tacit is running."))
}
