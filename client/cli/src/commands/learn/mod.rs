//! `learn`: reads the agents' past conversations, and ends with what they show.

mod deciding;
mod findings;
mod plan;
mod reading;

use std::path::PathBuf;

use clap::Args;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use serde_json::json;
use tacit_api::v1::{CurateRequest, GetFindingsRequest, GetFindingsResponse, Switch};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{Report, aside, note};
use tacit_common::session::{GlobalOptions, Session};
use tacit_common::show::json;

pub use self::plan::Plan;
use super::consent;
use crate::ask;

#[derive(Args, Default)]
pub struct LearnArgs {
    /// Read the conversations of every project, and not only of this one
    #[arg(long)]
    all: bool,
    /// Only what happened since a date, or in the last while, such as `30d`
    #[arg(long, value_name = "DATE", value_parser = since)]
    since: Option<Timestamp>,
    /// A folder that is gone, and was a checkout of this project or held its worktrees (repeatable)
    #[arg(long, value_name = "DIR")]
    from: Vec<PathBuf>,
    /// Only say what would be read
    #[arg(long)]
    dry_run: bool,
    /// Do not ask. Corrections are then only listed
    #[arg(long, short)]
    yes: bool,
}

pub fn run(session: &Session, args: LearnArgs, options: GlobalOptions) -> Result<Report> {
    let plan = Plan::new(session, &args)?;
    if args.dry_run || plan.is_empty() {
        let json = json::with(plan.json(), json!({"mistakes": [], "corrections": []}));
        return Ok(Report::new(json, plan.text(session)?));
    }
    aside(plan.text(session)?.trim_end());
    let is_guided = !args.yes && ask::has_terminal();
    turn_on_switches(session, is_guided)?;
    ask::confirm("Read them?", args.yes)?;
    let (report, found) = read(session, plan)?;
    if !is_guided || options.json || found.corrections.is_empty() {
        return Ok(findings::report(report, &found));
    }
    aside(format_args!("{}{}", report.text(), findings::mistakes(&found)));
    deciding::go_through(session, &found.corrections, args.all)
}

/// For `init`, which has shown the plan and asked.
pub fn carry_out(session: &Session, plan: Plan) -> Result<Report> {
    read(session, plan).map(|(report, found)| findings::report(report, &found))
}

fn read(session: &Session, plan: Plan) -> Result<(Report, GetFindingsResponse)> {
    let (about, all) = (plan.json(), plan.all);
    let mut read = reading::read(session, plan)?;
    if is_on(session, Switch::Curate)? {
        let spinner = reading::spinner("Looking for mistakes and their cures");
        let pass = session.call(session.patient.curation().curate(CurateRequest { dry_run: false }));
        spinner.finish_and_clear();
        pass?.stopped.iter().for_each(|why| note(why));
    } else {
        note("`curate` is off, so no lesson was drawn; run `tacit consent grant curate`, then `tacit learn` again");
    }
    let corrections = std::mem::take(&mut read.corrections);
    let request = GetFindingsRequest { folder: session.folder.clone(), all, corrections };
    let found = session.call(session.patient.history().get_findings(request))?;
    Ok((Report::new(json::with(about, read.json()), read.text()), found))
}

/// Offers the switches that are off. It fails if `remember` stays off.
pub fn turn_on_switches(session: &Session, is_guided: bool) -> Result<()> {
    let is_needed = |switch| [Switch::Remember, Switch::Curate].contains(&switch);
    for consent in consent::all(session)?.iter().filter(|consent| is_needed(consent.switch()) && !consent.on) {
        if is_guided {
            consent::disclose(session, consent)?;
        }
        if is_guided && ask::yes_or_no(&consent::question(consent), false)? {
            consent::grant(session, consent)?;
        } else if consent.switch() == Switch::Remember {
            return Err(ClientError::new(
                "`remember` is off, so nothing can be kept",
                "run `tacit consent grant remember`",
            ));
        }
    }
    Ok(())
}

pub fn is_on(session: &Session, switch: Switch) -> Result<bool> {
    Ok(consent::all(session)?.iter().any(|consent| consent.switch() == switch && consent.on))
}

fn since(text: &str) -> std::result::Result<Timestamp, &'static str> {
    let now = ZonedDateTime::now();
    let day = || text.parse::<civil::DateTime>()?.to_zoned_datetime(now.time_zone().clone());
    let lately = || now.checked_sub(text.parse::<Span>()?.abs());
    let time = text.parse().or_else(|_| day().or_else(|_| lately()).map(|time| time.timestamp()));
    time.map_err(|_: jiff::Error| "give a date such as 2026-09-01, or a length of time such as 30d")
}
