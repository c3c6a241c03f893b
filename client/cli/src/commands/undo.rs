//! `undo`: takes back the last change.

use clap::Args;
use serde_json::json;
use tacit_api::v1::undo_request::Write;
use tacit_api::v1::{UndoRequest, UndoResponse};
use tacit_common::error::Result;
use tacit_common::output::{Report, aside, inert};
use tacit_common::session::{Session, request_id};
use tacit_common::show::{json, text};

use crate::ask;

/// How many of the learnings are shown.
const MOST_SHOWN: usize = 5;

#[derive(Args)]
pub struct UndoArgs {
    /// Take back your last change to this learning, with all else that the same command did
    id: Option<String>,
    /// Only say what would be taken back
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(session: &Session, UndoArgs { id, dry_run, yes }: UndoArgs) -> Result<Report> {
    let call = |write, dry_run| {
        let request = UndoRequest { folder: session.folder.clone(), request_id: request_id(), write, dry_run };
        session.call(session.patient.knowledge().undo(request))
    };
    let found = call(id.map(Write::Id), true)?;
    let described = format!("At {} you {}.\n{}", text::time(found.time), inert(&found.summary), entries(&found));
    if dry_run {
        return Ok(report(&found, false, described));
    }
    if !yes && ask::has_terminal() {
        aside(described.trim_end());
        ask::confirm("Take that back?", false)?;
    }
    // By its id, so that what is taken back is what was shown.
    let undone = call(Some(Write::Action(found.action)), false)?;
    let said = match undone.queued {
        true => format!("You {}. That is taken back once the team's server is reached.", inert(&undone.summary)),
        false => format!("You {}. That is taken back.\n{}", inert(&undone.summary), entries(&undone)),
    };
    Ok(report(&undone, !undone.queued, said))
}

fn entries(response: &UndoResponse) -> String {
    response.learnings.iter().take(MOST_SHOWN).map(text::entry).collect()
}

fn report(response: &UndoResponse, is_undone: bool, said: String) -> Report {
    let UndoResponse { summary, time, channel, learnings, queued, .. } = response;
    let json = json!({
        "undone": is_undone, "queued": queued, "summary": summary, "at": json::time(*time), "channel": channel,
        "learnings": json::each(learnings, json::learning),
    });
    Report::new(json, said)
}
