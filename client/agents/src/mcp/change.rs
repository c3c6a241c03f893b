//! The tools that write. What needs a person is done once one confirms, and otherwise left for `tacit review`.

use rmcp::model::CallToolResponse;
use tacit_api::v1::{
    ConfirmRequest, EditRequest, ForgetRequest, HandInLessonRequest, Outcome, RememberRequest, RequestChangeRequest,
    Statement, Status, StudiedDocument, StudyRequest,
};
use tacit_common::error::{ClientError, Result};
use tacit_common::session::request_id;
use tacit_common::show::text::{self, short};

use super::confirm::{Answer, Person};
use super::inputs::{self, Kind, Reach, Scope};
use super::link::Connection;
use super::wording::{entry, indented, quoted, said};

const DECLINED: &str = "The user declined, so nothing was changed.";

pub async fn lesson(link: &Connection, lesson: inputs::HandInLesson) -> Result<String> {
    let inputs::HandInLesson { text, cause, mechanism, episode, error, cites, scope } = lesson;
    let (folder, request_id, scope) = (link.folder.clone(), request_id(), inputs::scope(scope));
    let request =
        HandInLessonRequest { folder, request_id, text, cause, mechanism, scope, cites, episode, error, bank: None };
    let kept = link.client.conversations().hand_in_lesson(request).await?.into_inner();
    Ok(format!("Kept as know-how:\n{}", entry(&kept.learning.unwrap_or_default())))
}

pub async fn remember(link: &Connection, person: Person, input: inputs::Remember) -> Result<CallToolResponse> {
    let whose = if matches!(input.scope, Some(Scope::Org)) { "your organisation" } else { "you" };
    let place = match input.reach {
        Some(Reach::Project) => "in this project",
        Some(Reach::Everywhere) => "in every project",
        None => "in this project, or everywhere if this folder is in none",
    };
    let question = format!("Tacit: keep this as a rule for {whose}, {place}?\n{}", quoted(&input.text));
    let client = match if input.kind == Kind::Rule { person.confirms(question).await } else { Answer::Absent } {
        Answer::Yes => link.as_person(),
        Answer::Absent => link.client.clone(),
        Answer::No => return Ok(said(DECLINED.into())),
        Answer::Awaited(asking) => return Ok(asking.into()),
    };
    let statement = Statement {
        text: input.text,
        kind: inputs::kind(Some(input.kind)),
        scope: inputs::scope(input.scope),
        reach: inputs::reach(input.reach, Vec::new()),
        picked_up: true,
        ..Statement::default()
    };
    let request = RememberRequest { folder: link.folder.clone(), request_id: request_id(), statement: Some(statement) };
    let reply = client.knowledge().remember(request).await?.into_inner();
    let kept = reply.learning.unwrap_or_default();
    let replaced = kept.supersedes.as_ref().filter(|earlier| earlier.text.is_some());
    let replaced = replaced.map(|earlier| format!(" It has replaced [{}].", short(&earlier.id))).unwrap_or_default();
    let doubt =
        reply.review.map_or("", |_| " It may conflict with an earlier one, and `tacit review` asks which holds.");
    Ok(said(if let Some(waiting) = text::waiting(&kept, Outcome::Added) {
        format!("{waiting}\n{}", entry(&kept))
    } else if kept.status() == Status::Proposed {
        format!(
            "Not in use yet, since only a person can make a rule. The user can accept it with `tacit review`.\n{}",
            entry(&kept)
        )
    } else {
        format!(
            "Kept. The user can undo that with `tacit forget {}`.{replaced}{doubt}\n{}",
            short(&kept.id),
            entry(&kept)
        )
    }))
}

pub async fn change(link: &Connection, person: Person, input: inputs::Change) -> Result<CallToolResponse> {
    let learning = link.why(&input.id).await?.learning.unwrap_or_default();
    let changes = in_words(&input);
    if changes.is_empty() {
        return Err(ClientError::new(
            "no change was named: give `kind`, `reach`, `paths` or `text`",
            "say what should change",
        ));
    }
    let answer = person.confirms(format!("Tacit: {}?\n{}", changes.join(", and "), quoted(&learning.text))).await;
    let (folder, id, text) = (link.folder.clone(), learning.id, input.text);
    let (kind, reach) = (inputs::kind(input.kind), inputs::reach(input.reach, input.paths));
    match answer {
        Answer::Yes => {
            let request =
                EditRequest { folder, request_id: request_id(), id, text, kind, reach, ..EditRequest::default() };
            let reply = link.as_person().knowledge().edit(request).await?.into_inner();
            let (outcome, changed) = (reply.outcome(), reply.learning.unwrap_or_default());
            Ok(said(format!("{}\n{}", text::waiting(&changed, outcome).unwrap_or("Changed:"), entry(&changed))))
        }
        Answer::No => Ok(said(DECLINED.into())),
        Answer::Absent => {
            leave_for_review(link, RequestChangeRequest { folder, id, forget: false, text, kind, reach }).await
        }
        Answer::Awaited(asking) => Ok(asking.into()),
    }
}

pub async fn forget(link: &Connection, person: Person, input: inputs::Forget) -> Result<CallToolResponse> {
    let learning = link.why(&input.id).await?.learning.unwrap_or_default();
    let (folder, id) = (link.folder.clone(), learning.id);
    match person.confirms(format!("Tacit: forget {}?\n{}", short(&id), quoted(&learning.text))).await {
        Answer::Yes => {
            let undo = format!("Forgotten. The user can undo that with `tacit forget {} --undo`.", short(&id));
            let request = ForgetRequest { folder, request_id: request_id(), id, seen: None };
            let forgotten = link.as_person().knowledge().forget(request).await?.into_inner().learning;
            Ok(said(text::not_forgotten(&forgotten.unwrap_or_default()).map_or(undo, String::from)))
        }
        Answer::No => Ok(said(DECLINED.into())),
        Answer::Absent => {
            leave_for_review(link, RequestChangeRequest { folder, id, forget: true, ..Default::default() }).await
        }
        Answer::Awaited(asking) => Ok(asking.into()),
    }
}

pub async fn confirm(link: &Connection, inputs::Confirm { id, text, cites }: inputs::Confirm) -> Result<String> {
    let cites = cites.unwrap_or_default();
    let later = if cites.is_empty() { "" } else { " Once they have, confirm it again with the same `cites`." };
    let request = ConfirmRequest { folder: link.folder.clone(), request_id: request_id(), id, text, cites, seen: None };
    let reply = link.client.sources().confirm(request).await?.into_inner();
    Ok(match reply.review {
        Some(review) => format!(
            "The user stated this, so the new wording waits for them to run `tacit review {} accept`.{later}",
            short(&review)
        ),
        None => {
            let (outcome, learning) = (reply.outcome(), reply.learning.unwrap_or_default());
            let done = text::waiting(&learning, outcome).unwrap_or("Anchored to the code as it is now:");
            format!("{done}\n{}", entry(&learning))
        }
    })
}

pub async fn study(link: &Connection, inputs::Study { paths }: inputs::Study) -> Result<String> {
    let request = StudyRequest { folder: link.folder.clone(), paths, ..StudyRequest::default() };
    let documents = link.client.sources().study(request).await?.into_inner().documents;
    let line = |document: &StudiedDocument| {
        let StudiedDocument { path, learned, known, instructions, problem, .. } = document;
        let outcome =
            format!("{learned} learned, of which {instructions} are offered as rules in `tacit review`; {known} known");
        format!("- {}\n", indented(&format!("{path}: {}", problem.as_ref().unwrap_or(&outcome))))
    };
    Ok(if documents.is_empty() { "There is no such document.".into() } else { documents.iter().map(line).collect() })
}

/// Leaves a change for the person to settle in `tacit review`.
async fn leave_for_review(link: &Connection, request: RequestChangeRequest) -> Result<CallToolResponse> {
    Ok(said(match link.client.knowledge().request_change(request).await?.into_inner().review {
        Some(review) => format!(
            "Nothing has changed yet: this needs the user's own confirmation, and they could not be asked here. It \
             waits for them to run `tacit review {} accept` in their own terminal.",
            short(&review)
        ),
        None => "Nothing was changed, since the learning is already as you asked.".into(),
    }))
}

fn in_words(change: &inputs::Change) -> Vec<String> {
    let kind = change.kind.map(|kind| match kind {
        Kind::Rule => "make this a rule, which goes with every task".into(),
        Kind::Fact => "make this a fact, which is recalled only when relevant".into(),
    });
    let reach = match change.reach {
        _ if !change.paths.is_empty() => Some(format!("apply this only to {}", quoted(&change.paths.join(", ")))),
        Some(Reach::Everywhere) => Some("apply this in every project".into()),
        Some(Reach::Project) => Some("apply this only in this project".into()),
        None => None,
    };
    let text = change.text.as_ref().map(|text| format!("reword this as {}", quoted(text)));
    [kind, reach, text].into_iter().flatten().collect()
}
