//! `recall`, `brief`, `search`, `list`, `why` and `ask`.

use clap::Args;
use serde_json::json;
use tacit_api::MOST_ITEMS;
use tacit_api::v1::{
    AskRequest, Caller, Form, Kind, Learning, ListLearningsRequest, ReachKind, RecallRequest, Scope, SearchRequest,
    Status, Tier,
};
use tacit_common::error::{Result, cannot};
use tacit_common::output::{DIM, Report, STRONG, aside, inert, note, paint};
use tacit_common::session::Session;
use tacit_common::show::{explanation, json, text};

use crate::commands::one_of;

#[derive(Args)]
pub struct Recall {
    /// The request
    #[arg(allow_hyphen_values = true, required_unless_present = "error")]
    pub query: Option<String>,
    /// Find the known fix for the error on standard input, from any project
    #[arg(long, conflicts_with = "query")]
    pub error: bool,
    /// The command that failed
    #[arg(long, value_name = "COMMAND", requires = "error", allow_hyphen_values = true)]
    pub input: Option<String>,
    /// Search this bank alone [default: general, and those that the tool, the project or the request points to]
    #[arg(long)]
    pub bank: Option<String>,
    /// The program or tool about to be used, whose bank is then searched too
    #[arg(long, value_name = "NAME", conflicts_with = "bank")]
    pub tool: Option<String>,
    /// A file being worked on. Includes learnings limited to it, and favours those that cite it (repeatable)
    #[arg(long, value_name = "PATH")]
    pub file: Vec<String>,
    /// Leave out what this agent loads by itself, such as AGENTS.md for `codex`
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// The most characters to give [default: recall.budget of the configuration]
    #[arg(long, value_name = "CHARACTERS", value_parser = clap::value_parser!(u32).range(1..))]
    pub budget: Option<u32>,
    /// Show how each signal scored the results, and why the next best were left out
    #[arg(long)]
    pub explain: bool,
    /// Like --explain, and also say why this learning was or was not given
    #[arg(long, value_name = "ID")]
    pub why_not: Option<String>,
}

#[derive(Args)]
pub struct Search {
    /// Any text
    #[arg(allow_hyphen_values = true)]
    pub query: String,
    /// Search this bank alone
    #[arg(long)]
    pub bank: Option<String>,
    /// How many results to show
    #[arg(long, short = 'n', default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub limit: u32,
}

#[derive(Args)]
pub struct List {
    /// Only rules
    #[arg(long, conflicts_with = "facts")]
    pub rules: bool,
    /// Only facts
    #[arg(long)]
    pub facts: bool,
    /// Only those that are stale or withdrawn
    #[arg(long)]
    pub stale: bool,
    /// Leave out those that are limited to another project
    #[arg(long)]
    pub here: bool,
    /// Only those with these statuses [default: active]
    #[arg(long, value_delimiter = ',', value_parser = one_of::<Status>(&["proposed", "active", "paused", "superseded", "forgotten"]))]
    pub status: Vec<Status>,
    /// Only this owner's
    #[arg(long, value_parser = one_of::<Scope>(&["user", "org", "global"]))]
    pub scope: Option<Scope>,
    /// Only those with this authority
    #[arg(long, value_parser = one_of::<Tier>(&["standard", "preference", "know-how"]))]
    pub tier: Option<Tier>,
    /// Only those with this kind of reach
    #[arg(long, value_parser = one_of::<ReachKind>(&["everywhere", "project", "paths", "bank"]))]
    pub reach: Option<ReachKind>,
    /// Only this bank's
    #[arg(long)]
    pub bank: Option<String>,
    /// Only those that came from this kind of caller
    #[arg(long, value_parser = one_of::<Caller>(&["person", "agent", "tool", "assessor"]))]
    pub origin: Option<Caller>,
    /// Only those that came in this way
    #[arg(long, value_parser = ["cli", "web", "editor", "api", "hook", "mcp", "study", "daemon"])]
    pub channel: Option<String>,
    /// Only those that came from this project, or are limited to it
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
    /// Only those of this form
    #[arg(long, value_parser = one_of::<Form>(&["note", "fix", "workflow", "principle"]))]
    pub form: Option<Form>,
    /// Only those that were studied from this file. With --project, its path is from that project's root
    #[arg(long, value_name = "PATH")]
    pub document: Option<String>,
    /// Print only their ids, for `tacit edit`, `forget` or `publish`
    #[arg(long)]
    pub ids: bool,
}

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
        "unfinished": context.unfinished,
        "briefing": json::each(&context.briefing, json::learning),
        "receipt": json::receipt(&receipt),
        "text": context.text,
    });
    Ok(Report::new(json, context.text))
}

fn error_on_standard_input() -> Result<String> {
    let mut kept = tacit_common::head_and_tail::HeadAndTail::default();
    std::io::copy(&mut std::io::stdin(), &mut kept).map_err(cannot("read the error", "pipe its text in"))?;
    Ok(kept.text())
}

#[derive(Args)]
pub struct AskArgs {
    /// A question, or an error's text
    #[arg(allow_hyphen_values = true)]
    question: String,
}

pub fn ask(session: &Session, AskArgs { question }: AskArgs) -> Result<Report> {
    let reply =
        session.call(session.patient.curation().ask(AskRequest { folder: session.folder.clone(), question }))?;
    reply.notices.iter().for_each(|notice| note(notice));
    let node = |node: &String| if node.contains(':') || node == "question" { inert(node) } else { text::id(node) };
    let line = |path: &[String]| format!("  {}\n", path.iter().map(node).collect::<Vec<_>>().join(" → "));
    let paths: String = reply.findings.iter().map(|finding| line(&finding.path)).collect();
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

pub fn search(session: &Session, Search { query, bank, limit }: Search) -> Result<Report> {
    let request = SearchRequest { folder: session.folder.clone(), query, bank, limit, ..Default::default() };
    let found = session.call(session.client.knowledge().search(request))?;
    found.notices.iter().for_each(|notice| note(notice));
    let json = json!({"results": json::each(&found.results, json::learning), "notices": found.notices});
    Ok(Report::new(json, entries(&found.results, "Nothing matches.")))
}

pub fn list(session: &Session, list: List) -> Result<Report> {
    let (project, document) = match (list.project, list.document) {
        (None, Some(path)) => Some(super::batch::document_here(session, &path)?).unzip(),
        given => given,
    };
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
        project,
        document,
        form: list.form.unwrap_or_default().into(),
        here: list.here,
        ..ListLearningsRequest::default()
    };
    let if_none =
        if request == ListLearningsRequest::default() { "Nothing yet. Try: tacit remember \"…\"" } else { "None." };
    let learnings = all_learnings(session, request)?;
    let ids = || learnings.iter().map(|learning| format!("{}\n", learning.id)).collect();
    let shown = if list.ids { ids() } else { entries(&learnings, if_none) };
    Ok(Report::new(json!({"learnings": json::each(&learnings, json::learning)}), shown))
}

pub fn all_learnings(session: &Session, filter: ListLearningsRequest) -> Result<Vec<Learning>> {
    pages(usize::MAX, |page_size, page_token| {
        let request = ListLearningsRequest { folder: session.folder.clone(), page_size, page_token, ..filter.clone() };
        let page = session.call(session.client.knowledge().list_learnings(request))?;
        Ok((page.learnings, page.next_page_token))
    })
}

/// Up to `limit` items of a paged list. `fetch` takes a page's size and token, and returns its items and the next token.
pub fn pages<T>(limit: usize, fetch: impl Fn(u32, String) -> Result<(Vec<T>, String)>) -> Result<Vec<T>> {
    let (mut items, mut token) = (Vec::new(), String::new());
    while items.len() < limit {
        let (page, next) = fetch(MOST_ITEMS.min(limit - items.len()) as u32, token)?;
        items.extend(page);
        if next.is_empty() {
            break;
        }
        token = next;
    }
    Ok(items)
}

#[derive(Args)]
pub struct WhyArgs {
    /// The learning's id, or any unique start of it
    id: String,
}

pub fn why(session: &Session, WhyArgs { id }: &WhyArgs) -> Result<Report> {
    let why = session.why(id)?;
    let learning = why.learning.clone().unwrap_or_default();
    let more = json!({"evidence": json::each(&why.evidence, json::evidence), "history": json::each(&why.history, json::event),
 "edges": json::each(&why.edges, |edge| json!({"id": edge.id, "through": edge.through}))});
    Ok(Report::new(json::with(json::learning(&learning), more), text::why(&why, &learning)))
}

fn entries(learnings: &[Learning], if_none: &str) -> String {
    if learnings.is_empty() { if_none.into() } else { learnings.iter().map(text::entry).collect() }
}
