//! One change to many learnings, for `edit` and `forget`.

use std::path::Path;

use serde_json::json;
use tacit_api::v1::edit_batch_request::{Change, Item};
use tacit_api::v1::{EditBatchRequest, GetProjectRequest, Learning, ListLearningsRequest, Outcome, Status};
use tacit_api::{EnumWord, MOST_ITEMS};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{Report, aside, count, inert};
use tacit_common::session::{Session, request_id};
use tacit_common::show::text;

use super::read::all_learnings;
use crate::ask;

/// How many learnings are shown before the person is asked.
const MOST_SHOWN: usize = 5;

/// Fails if any id names no learning, before anything is changed.
pub fn named(session: &Session, ids: &[String]) -> Result<Vec<Learning>> {
    let mut found: Vec<Learning> = Vec::new();
    for id in ids {
        let learning = session.why(id)?.learning.unwrap_or_default();
        if found.iter().all(|earlier| earlier.id != learning.id) {
            found.push(learning);
        }
    }
    Ok(found)
}

/// The id of the project here, and the document's path from its root. The file need not exist any more.
pub fn document_here(session: &Session, path: &str) -> Result<(String, String)> {
    let here =
        session.call(session.client.curation().get_project(GetProjectRequest { folder: session.folder.clone() }))?;
    let whole = Path::new(&session.folder).join(path);
    let whole = whole.canonicalize().unwrap_or(whole);
    let within = here.checkout.and_then(|checkout| {
        Some((checkout.project?.id, whole.strip_prefix(checkout.root).ok()?.display().to_string()))
    });
    let hint = "run this in the project that has the document";
    within.ok_or_else(|| ClientError::new(format!("{path} is not in this project, or nothing was studied here"), hint))
}

/// What was studied from a document, and has one of these statuses.
pub fn studied_from(session: &Session, path: &str, statuses: &[Status]) -> Result<Vec<Learning>> {
    let (project, document) = document_here(session, path)?;
    let statuses = statuses.iter().map(|status| (*status).into()).collect();
    let filter =
        ListLearningsRequest { project: Some(project), document: Some(document), statuses, ..Default::default() };
    let hint = "`tacit list --channel study` shows what was studied";
    let found = Some(all_learnings(session, filter)?).filter(|found| !found.is_empty());
    found.ok_or_else(|| ClientError::new(format!("no such learning was studied from {path}"), hint))
}

pub fn confirm_forgetting(learnings: &[Learning], yes: bool) -> Result<()> {
    if !yes && ask::has_terminal() {
        let more = learnings.len().checked_sub(MOST_SHOWN + 1).map(|more| format!("and {} more", more + 1));
        aside(learnings.iter().take(MOST_SHOWN).map(text::entry).chain(more).collect::<String>().trim_end());
    }
    ask::confirm(&format!("Forget {}?", count(learnings.len(), "learning")), yes)
}

/// Makes the change to each learning as one action. `done` is its verb, in the past tense.
pub fn change(session: &Session, learnings: &[Learning], change: Change, done: &str) -> Result<Report> {
    let (request_id, mut results) = (request_id(), Vec::new());
    for chunk in learnings.chunks(MOST_ITEMS) {
        let items = chunk.iter().map(|one| Item { id: one.id.clone(), revision: one.revision.clone() }).collect();
        let (folder, request_id, change) = (session.folder.clone(), request_id.clone(), Some(change.clone()));
        let request = EditBatchRequest { folder, request_id, items, change };
        results.extend(session.call(session.patient.knowledge().edit_batch(request))?.results);
    }
    let total = |outcome| results.iter().filter(|result| result.outcome() == outcome).count();
    let mut said = format!("{done} {}.", count(total(Outcome::Updated), "learning"));
    let others = [
        (Outcome::Unchanged, "Already so"),
        (Outcome::Proposed, "Proposed to the team"),
        (Outcome::Queued, "Waiting in the outbox"),
    ];
    for (outcome, words) in others.into_iter().filter(|(outcome, _)| total(*outcome) > 0) {
        said += &format!(" {words}: {}.", total(outcome));
    }
    if total(Outcome::Unchanged) + total(Outcome::Rejected) < results.len() {
        said += " To take it back: tacit undo";
    }
    let paired = || learnings.iter().zip(&results);
    for (learning, refused) in paired().filter(|(_, result)| result.outcome() == Outcome::Rejected) {
        said += &format!("\n{}  {}", text::id(&learning.id), inert(&refused.message));
    }
    let results = paired().map(|(learning, result)| {
        let message = Some(&result.message).filter(|message| !message.is_empty());
        json!({"id": learning.id, "outcome": result.outcome().word(), "message": message})
    });
    let failure = Some(total(Outcome::Rejected)).filter(|refused| *refused > 0).map(|refused| {
        ClientError::new(format!("{} could not be changed", count(refused, "learning")), "see the reason beside each")
    });
    Ok(Report::new(json!({"results": Vec::from_iter(results)}), said).failing(failure))
}
