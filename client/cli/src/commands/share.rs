//! `share`: gives one learning to the team.

use clap::Args;
use serde_json::json;
use tacit_api::EnumWord;
use tacit_api::v1::{Outcome, ShareRequest};
use tacit_common::error::Result;
use tacit_common::output::Report;
use tacit_common::session::Session;
use tacit_common::show::{json, text};

#[derive(Args)]
pub struct Share {
    /// The lesson, rule or fact
    id: String,
}

pub fn run(session: &Session, Share { id }: Share) -> Result<Report> {
    let shared = session.call(session.client.team().share(ShareRequest { folder: session.folder.clone(), id }))?;
    let (outcome, copy) = (shared.outcome(), shared.learning.unwrap_or_default());
    let is_waiting = copy.status() == tacit_api::v1::Status::Proposed;
    let said = text::waiting(&copy, if is_waiting { Outcome::Added } else { outcome }).unwrap_or(match outcome {
        Outcome::Added => "Shared with the team:",
        Outcome::Unchanged => "The team has it already:",
        _ => "The team had it already, and now has your evidence too:",
    });
    let json = json::with(json::learning(&copy), json!({"outcome": outcome.word()}));
    Ok(Report::new(json, format!("{said}\n{}", text::entry(&copy))))
}
