//! `recall`, `brief`, `search`, `list`, `why` and `ask`.

use serde_json::json;
use tacit_api::MOST_ITEMS;
use tacit_api::v1::{AskRequest, Kind, Learning, ListLearningsRequest, RecallRequest, SearchRequest};

use crate::arguments::{List, Recall, Search};
use crate::failure::{Failure, Result};
use crate::output::{DIM, Report, STRONG, aside, inert, note, paint};
use crate::session::Session;
use crate::show::{explanation, json, text};

pub fn recall(session: &Session, recall: Recall) -> Result<Report> {
    let Recall { query, error, input, bank, file: files, agent, budget, tool, explain, why_not } = recall;
    let is_explained = explain || why_not.is_some();
    let request = RecallRequest {
        folder: session.folder.clone(),
        query: query.map_or_else(error_on_standard_input, Ok)?,
        failed_input: error.then(|| input.unwrap_or_default()),
        bank,
        files,
        agent: agent.unwrap_or_default(),
        budget: budget.unwrap_or_default(),
        tool,
        explain: is_explained.then(|| why_not.unwrap_or_default()),
        briefing: false,
    };
    let context = session.call(session.client.knowledge().recall(request))?;
    let receipt = context.receipt.unwrap_or_default();
    receipt.notices.iter().for_each(|notice| note(notice));
    if context.text.is_empty() && !is_explained {
        aside(paint(DIM, "Nothing is relevant enough to give an agent. `--explain` shows the nearest, and why not."));
    }
    let json = json!({
        "rules": json::each(&context.rules, json::learning),
        "references": json::each(&context.references, json::learning),
        "outdated": json::each(&context.outdated, json::learning),
        "receipt": json::receipt(&receipt),
        "text": context.text,
    });
    if !is_explained {
        return Ok(Report::new(json, context.text));
    }
    let json = json::with(json, json!({"explanations": json::each(&context.explanations, explanation::as_json)}));
    let given = if context.text.is_empty() { "Nothing is given.\n" } else { &context.text };
    Ok(Report::new(json, format!("{given}\n{}", explanation::text(&context.explanations, &receipt.banks))))
}

pub fn brief(session: &Session) -> Result<Report> {
    let request = RecallRequest { folder: session.folder.clone(), briefing: true, ..RecallRequest::default() };
    let context = session.call(session.client.knowledge().recall(request))?;
    let receipt = context.receipt.unwrap_or_default();
    receipt.notices.iter().for_each(|notice| note(notice));
    if context.text.is_empty() {
        aside(paint(DIM, "A conversation here opens with nothing: there are no rules, and no mistake has come back."));
    }
    let json = json!({
        "rules": json::each(&context.rules, json::learning),
        "briefing": json::each(&context.briefing, json::learning),
        "receipt": json::receipt(&receipt),
        "text": context.text,
    });
    Ok(Report::new(json, context.text))
}

fn error_on_standard_input() -> Result<String> {
    let mut kept = crate::ends::Ends::default();
    std::io::copy(&mut std::io::stdin(), &mut kept)
        .map_err(|error| Failure::new(format!("cannot read the error: {error}"), "pipe its text in"))?;
    Ok(kept.text())
}

pub fn ask(session: &Session, question: String) -> Result<Report> {
    let reply =
        session.call(session.patient.curation().ask(AskRequest { folder: session.folder.clone(), question }))?;
    reply.notices.iter().for_each(|notice| note(notice));
    let node = |node: &String| if node.contains(':') || node == "question" { inert(node) } else { text::id(node) };
    let paths: String = reply
        .findings
        .iter()
        .map(|f| format!("  {}\n", f.path.iter().map(node).collect::<Vec<_>>().join(" → ")))
        .collect();
    let said = match &reply.answer {
        Some(answer) => format!("{}\n\n{}\n{paths}", inert(answer), paint(STRONG, "How it was found")),
        None => "Tacit does not know: nothing that it has learned bears on this.".into(),
    };
    let citations = json::each(&reply.findings, |f| {
        json::with(json!(f.learning.as_ref().map(json::learning)), json!({"path": f.path}))
    });
    let known = reply.answer.is_some();
    Ok(Report::new(
        json!({"known": known, "answer": reply.answer, "citations": citations, "reasoned": reply.reasoned, "notices": reply.notices}),
        said,
    ))
}

pub fn search(session: &Session, search: Search) -> Result<Report> {
    let request = SearchRequest {
        folder: session.folder.clone(),
        query: search.query,
        bank: search.bank,
        limit: search.limit,
        ..Default::default()
    };
    let found = session.call(session.client.knowledge().search(request))?;
    found.notices.iter().for_each(|notice| note(notice));
    let json = json!({"results": json::each(&found.results, json::learning), "notices": found.notices});
    Ok(Report::new(json, entries(&found.results, "Nothing matches.")))
}

pub fn list(session: &Session, list: List) -> Result<Report> {
    let request = ListLearningsRequest {
        statuses: list.status.into_iter().map(Into::into).collect(),
        kind: list.rules.then_some(Kind::Rule).or(list.facts.then_some(Kind::Fact)).unwrap_or_default().into(),
        outdated: list.stale,
        scope: list.scope.unwrap_or_default().into(),
        tier: list.tier.unwrap_or_default().into(),
        reach: list.reach.unwrap_or_default().into(),
        bank: list.bank,
        caller: list.origin.unwrap_or_default().into(),
        channel: list.channel,
        project: list.project,
        here: list.here,
        ..ListLearningsRequest::default()
    };
    let if_none =
        if request == ListLearningsRequest::default() { "Nothing yet. Try: tacit remember \"…\"" } else { "None." };
    let learnings = all_learnings(session, request)?;
    Ok(Report::new(json!({"learnings": json::each(&learnings, json::learning)}), entries(&learnings, if_none)))
}

pub fn all_learnings(session: &Session, mut request: ListLearningsRequest) -> Result<Vec<Learning>> {
    (request.folder, request.page_size) = (session.folder.clone(), MOST_ITEMS as u32);
    let mut learnings = Vec::new();
    loop {
        let page = session.call(session.client.knowledge().list_learnings(request.clone()))?;
        learnings.extend(page.learnings);
        request.page_token = page.next_page_token;
        if request.page_token.is_empty() {
            return Ok(learnings);
        }
    }
}

pub fn why(session: &Session, id: &str) -> Result<Report> {
    let why = session.why(id)?;
    let learning = why.learning.clone().unwrap_or_default();
    let more = json!({"evidence": json::each(&why.evidence, json::evidence), "history": json::each(&why.history, json::event),
 "edges": json::each(&why.edges, |edge| json!({"id": edge.id, "through": edge.through}))});
    Ok(Report::new(json::with(json::learning(&learning), more), text::why(&why, &learning)))
}

fn entries(learnings: &[Learning], if_none: &str) -> String {
    if learnings.is_empty() { if_none.into() } else { learnings.iter().map(text::entry).collect() }
}
