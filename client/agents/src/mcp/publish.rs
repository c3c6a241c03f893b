//! `publish`: an agent says what should go into the instruction file, and the person approves those lines.

use rmcp::model::CallToolResponse;
use tacit_api::v1::{Kind, PublishRequest, PublishResponse, PublishedLine, RememberRequest, Statement, Status};
use tacit_common::error::Result;
use tacit_common::session::request_id;
use tacit_common::show::text::short;

use super::confirm::{Answer, Person};
use super::inputs::{self, Publish, Reach};
use super::link::Connection;
use super::wording::{entry, fenced, indented, quoted, said};

const NOT_ASKED: &str =
    "Nothing was written: that needs the user's own confirmation, and they could not be asked here.";

pub async fn publish(link: &Connection, person: Person, input: Publish) -> Result<CallToolResponse> {
    let Publish { ids, text, kind, file } = input;
    let (text, file) = (text.filter(|text| !text.is_empty()), file.filter(|file| !file.is_empty()));
    let (folder, kind) = (link.folder.clone(), inputs::kind(kind));
    let request = PublishRequest { folder, ids, text, kind, file, dry_run: true, ..Default::default() };
    // The plan is made as an agent, so that no dialog can be about a learning that the agent may not see.
    let planned = link.client.sources().publish(request.clone()).await?.into_inner();
    if request.ids.is_empty() && request.text.is_none() {
        return Ok(said(match planned.candidates.is_empty() {
            true => "This project has no rule or lesson left to publish. Give `text` to add a new one.".into(),
            false => {
                format!("These can be published by their `ids`.\n{}", fenced(planned.candidates.iter().map(entry)))
            }
        }));
    }
    if !planned.lines.iter().any(is_written) {
        return Ok(said(format!("Nothing was changed.\n{}", outcomes(&planned))));
    }
    match person.confirms(question(&planned, request.text.is_some())).await {
        Answer::Yes => {
            let request = PublishRequest { dry_run: false, expected: Some(planned.digest), ..request };
            let written = link.as_person().sources().publish(request).await?.into_inner();
            let files = indented(&written.files.join(" and "));
            Ok(said(format!("Wrote {files}. Nothing is committed.\n{}", outcomes(&written))))
        }
        Answer::No => Ok(said("The user declined, so nothing was changed.".into())),
        Answer::Absent => leave_to_person(link, request).await.map(said),
        Answer::Awaited(asking) => Ok(asking.into()),
    }
}

/// Keeps a new sentence as an agent may, so that the person has an id to publish.
async fn leave_to_person(link: &Connection, request: PublishRequest) -> Result<String> {
    let (mut ids, mut first) = (request.ids, "");
    if let Some(text) = request.text {
        let reach = inputs::reach(Some(Reach::Project), Vec::new());
        let statement = Some(Statement { text, kind: request.kind, reach, ..Statement::default() });
        let request = RememberRequest { folder: request.folder, request_id: request_id(), statement };
        let kept = link.client.knowledge().remember(request).await?.into_inner().learning.unwrap_or_default();
        first = if kept.status() == Status::Proposed { "accept it with `tacit review`, and then " } else { "" };
        ids.push(kept.id);
    }
    let ids = Vec::from_iter(ids.iter().map(|id| short(id.trim_matches(['[', ']', ' '])))).join(" ");
    Ok(format!("{NOT_ASKED} In their own terminal they can {first}run `tacit publish {ids}`."))
}

fn is_written(line: &PublishedLine) -> bool {
    matches!(line.outcome.as_str(), "added" | "updated")
}

fn question(planned: &PublishResponse, is_new: bool) -> String {
    let kept = if is_new { "keep this for the project, and " } else { "" };
    let files = indented(&planned.files.join(" and "));
    let mut question = format!("Tacit: {kept}write this into {files}, for everyone who has the repository?");
    for line in planned.lines.iter().filter(|line| is_written(line)) {
        question +=
            &format!("\n{}: {}", if line.kind() == Kind::Rule { "A rule" } else { "A note" }, quoted(&line.text));
        question.extend(line.guards.iter().map(|guard| format!("\n    Its guard {}", indented(guard))));
    }
    question
}

fn outcomes(response: &PublishResponse) -> String {
    let line = |line: &PublishedLine| {
        let outcome = match line.outcome.as_str() {
            "edited" => "a person has edited it in the repository, and it stays so",
            "deleted" => "a person has deleted it from the repository, and it stays out",
            "unchanged" => "it is there already",
            other => other,
        };
        format!("- [{}] {outcome}\n", line.id)
    };
    let notices = response.notices.iter().map(|notice| format!("- Tell the user: {}\n", indented(notice)));
    response.lines.iter().map(line).chain(notices).collect()
}
