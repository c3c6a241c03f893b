//! The API's messages, as the engine's types.

use std::path::Path;
use std::time::Duration;

use prost_types::Timestamp;
use tacit_api::{EnumWord, MOST_ITEMS, Reason, v1};
use tacit_engine::{
    Amendment, BatchChange, Filter, Paging, RawCall, ReachChoice, Seen, StatementInput, ToolReport, UndoChoice,
};
use tacit_knowledge::{Bank, Capture, Cursor, Ending, Id, Label, ReachKind, Status, StreamId, Time, limits};

use super::Failure;

type Result<T> = std::result::Result<T, Failure>;

/// The years 1 to 9999, which RFC 3339 can write.
const SECONDS: std::ops::Range<i64> = -62_135_596_800..253_402_000_000;

fn bad(message: impl ToString) -> Failure {
    Failure::new(Reason::BadField, message)
}

pub fn bad_page_token() -> Failure {
    bad("the page token did not come from an earlier answer to this call")
}

pub fn folder(folder: &str) -> Option<&Path> {
    if_set(folder).map(Path::new)
}

pub fn if_set(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// A period of `asked` days, or of `default` days if `asked` is 0. It is at most 100 years.
pub fn days(asked: u32, default: u32) -> Duration {
    let days = if asked == 0 { default } else { asked.min(36_500) };
    Duration::from_hours(24 * u64::from(days))
}

pub fn size(asked: u32, default: usize) -> usize {
    if asked == 0 { default } else { MOST_ITEMS.min(asked as usize) }
}

/// Converts a batch. Returns the valid items, and a result for every item, so one bad item does not fail the others.
pub fn batch<In, Out>(items: Vec<In>, convert: fn(In) -> Result<Out>) -> Result<(Vec<Out>, Vec<Result<()>>)> {
    limits::count("items in the batch", items.len(), MOST_ITEMS)?;
    let mut good = Vec::new();
    let places = items.into_iter().map(|item| convert(item).map(|item| good.push(item))).collect();
    Ok((good, places))
}

/// Converts an API enum to the engine's enum value of the same name. `None` if it is unspecified.
pub fn choice<Api: EnumWord + TryFrom<i32>, Own: std::str::FromStr>(number: i32, field: &str) -> Result<Option<Own>> {
    let own = || Api::try_from(number).ok()?.word().parse().ok();
    (number != 0).then(|| own().ok_or_else(|| bad(format!("{number} is not a {field}")))).transpose()
}

/// Like [`choice`], for a field that must be set.
pub fn required<Api: EnumWord + TryFrom<i32>, Own: std::str::FromStr>(number: i32, field: &str) -> Result<Own> {
    choice::<Api, _>(number, field)?.ok_or_else(|| bad(format!("the {field} is required")))
}

pub fn capture(capture: v1::Capture) -> Result<Capture> {
    let bank = capture.bank.as_deref().map(Bank::parse).transpose()?;
    Ok(Capture {
        tool: capture.tool,
        input: capture.input,
        attributes: capture.attributes,
        errors: capture.errors,
        bank,
    })
}

pub fn statement(statement: v1::Statement) -> Result<StatementInput> {
    Ok(StatementInput {
        text: statement.text,
        key: statement.key,
        kind: choice::<v1::Kind, _>(statement.kind, "kind")?,
        scope: choice::<v1::Scope, _>(statement.scope, "scope")?,
        reach: reach(statement.reach)?,
        bank: statement.bank,
        at: statement.at.map(time).transpose()?,
        cites: statement.cites,
        supersedes: statement.supersedes.map(|earlier| (earlier.id, earlier.because)),
        reads_as: None,
        picked_up: statement.picked_up,
        guards: super::guard::from_request(statement.guards)?,
        quote: None,
    })
}

pub fn amendment(request: &v1::EditRequest) -> Result<Amendment> {
    let request = request.clone();
    limits::count("citations", request.drop_cites.len(), limits::CITATIONS)?;
    Ok(Amendment {
        text: request.text,
        kind: choice::<v1::Kind, _>(request.kind, "kind")?,
        reach: reach(request.reach)?,
        bank: request.bank,
        cites: request.cites.map(|citations| citations.cites),
        add_cites: request.add_cites,
        drop_cites: request.drop_cites,
        still_holds: request.still_holds,
        active: request.active,
        guards: request.guards.map(|list| super::guard::from_request(list.guards)).transpose()?,
    })
}

pub fn seen(seen: Option<v1::Seen>) -> Result<Seen> {
    let seen = seen.unwrap_or_default();
    let sources = if_set(&seen.sources).map(|sources| id(sources, "version of the sources")).transpose()?;
    Ok(Seen { revision: revision(&seen.revision)?, sources })
}

fn revision(revision: &str) -> Result<Option<u64>> {
    if_set(revision).map(str::parse).transpose().map_err(|_| bad("the revision did not come from a learning"))
}

/// Parses a whole id. `what` names it in an error.
pub fn id(text: &str, what: &str) -> Result<Id> {
    Id::parse(text).ok_or_else(|| bad(format!("the {what} did not come from an earlier answer")))
}

pub fn batch_item(item: v1::edit_batch_request::Item) -> Result<(String, Option<u64>)> {
    Ok((item.id, revision(&item.revision)?))
}

pub fn batch_change(change: Option<v1::edit_batch_request::Change>) -> Result<BatchChange> {
    use v1::edit_batch_request::Change;
    let amendment = match change.ok_or_else(|| bad("one of `forget`, `active` and `reach` is required"))? {
        Change::Forget(true) => return Ok(BatchChange::Forget),
        Change::Forget(false) => return Ok(BatchChange::Restore),
        Change::Active(active) => Amendment { active: Some(active), ..Amendment::default() },
        Change::Reach(wanted) => Amendment { reach: reach(Some(wanted))?, ..Amendment::default() },
    };
    Ok(BatchChange::Amend(Box::new(amendment)))
}

pub fn undo_choice(write: Option<&v1::undo_request::Write>) -> Result<UndoChoice<'_>> {
    use v1::undo_request::Write;
    Ok(match write {
        None => UndoChoice::Last,
        Some(Write::OfRequest(key)) => UndoChoice::OfRequest(key),
        Some(Write::Id(prefix)) => UndoChoice::OfLearning(prefix),
        Some(Write::Action(action)) => UndoChoice::Action(id(action, "action")?),
    })
}

/// Returns `None` if the request is to forget the learning.
pub fn requested_change(request: v1::RequestChangeRequest) -> Result<Option<Amendment>> {
    let v1::RequestChangeRequest { forget, text, kind, reach, .. } = request;
    (!forget).then(|| amendment(&v1::EditRequest { text, kind, reach, ..Default::default() })).transpose()
}

pub fn report(observation: v1::Observation) -> Result<ToolReport> {
    Ok(ToolReport {
        tool: observation.tool,
        ending: observation.ok.map_or(Ending::Unknown, |ok| if ok { Ending::Succeeded } else { Ending::Failed }),
        call: observation.id,
        conversation: observation.conversation,
        subagent: observation.subagent,
        at: observation.at.map(time).transpose()?,
        bank: observation.bank,
        input: observation.input,
        error: observation.error,
        note: observation.note,
        attributes: observation.attributes,
        disputes: observation.disputes,
        exit_status: observation.raw.as_ref().and_then(|raw| raw.exit_status),
        raw: observation.raw.map(|raw| RawCall { arguments: raw.arguments, output: raw.output }),
    })
}

pub fn filter(request: &v1::ListLearningsRequest) -> Result<Filter> {
    let statuses = request.statuses.iter().filter_map(|status| choice::<v1::Status, _>(*status, "status").transpose());
    let statuses: Vec<Status> = statuses.collect::<Result<_>>()?;
    let channel = |name: &String| {
        name.parse().map_err(|_| bad("a channel is `cli`, `web`, `editor`, `hook`, `mcp`, `api`, `study` or `daemon`"))
    };
    let label = |text: &String| Label::parse(text).ok_or_else(|| bad("a label is like `cause:wrong-mode`"));
    limits::count("ids", request.ids.len(), MOST_ITEMS)?;
    let ids = (!request.ids.is_empty()).then(|| request.ids.iter().filter_map(|id| Id::parse(id)).collect());
    Ok(Filter {
        statuses: if statuses.is_empty() && ids.is_none() { vec![Status::Active] } else { statuses },
        kind: choice::<v1::Kind, _>(request.kind, "kind")?,
        form: choice::<v1::Form, _>(request.form, "form")?,
        document: request.document.clone(),
        related_only: false,
        outdated: request.outdated,
        freshness: choice::<v1::Freshness, _>(request.freshness, "freshness")?,
        scope: choice::<v1::Scope, _>(request.scope, "scope")?,
        tier: choice::<v1::Tier, _>(request.tier, "tier")?,
        reach: choice::<v1::ReachKind, _>(request.reach, "reach")?,
        bank: request.bank.as_deref().map(Bank::parse).transpose()?,
        role: choice::<v1::Caller, _>(request.caller, "caller")?,
        channel: request.channel.as_ref().map(channel).transpose()?,
        project: request.project.clone(),
        here: request.here,
        ids,
        label: request.label.as_ref().map(label).transpose()?,
    })
}

pub fn search_filter(request: &v1::SearchRequest) -> Result<Filter> {
    let v1::SearchRequest { kind, tier, outdated, freshness, form, bank, project, document, .. } = request.clone();
    let list = v1::ListLearningsRequest {
        kind,
        tier,
        outdated,
        freshness,
        form,
        bank,
        project,
        document,
        ..Default::default()
    };
    Ok(Filter { related_only: request.related_only, ..filter(&list)? })
}

pub fn paging(request: &v1::ListLearningsRequest) -> Result<Paging> {
    let past = if_set(&request.page_token).map(learnings_token).transpose()?;
    Ok(Paging { past, newest_first: request.newest_first, size: size(request.page_size, 100) })
}

pub fn cursor(cursor: &v1::Cursor) -> Result<Cursor> {
    let stream = StreamId::parse(&cursor.stream).ok_or_else(|| bad("a cursor's stream name is not valid"))?;
    Ok(Cursor { stream, epoch: cursor.epoch, position: cursor.position })
}

/// Parses a token that [`super::response::learnings_token`] made.
fn learnings_token(token: &str) -> Result<(Time, Id)> {
    let parse = || token.split_once('.').and_then(|(time, id)| Some((Time(time.parse().ok()?), Id::parse(id)?)));
    parse().ok_or_else(bad_page_token)
}

/// Parses a token that [`super::response::events_token`] made.
pub fn events_token(token: &str) -> Result<Vec<Cursor>> {
    let parse = |cursor: &str| match cursor.split('.').collect::<Vec<_>>()[..] {
        [stream, epoch, position] => Some(Cursor {
            stream: StreamId::parse(stream)?,
            epoch: epoch.parse().ok()?,
            position: position.parse().ok()?,
        }),
        _ => None,
    };
    token.split(',').map(parse).collect::<Option<_>>().ok_or_else(bad_page_token)
}

pub fn reach(reach: Option<v1::Reach>) -> Result<Option<ReachChoice>> {
    let reach = reach.unwrap_or_default();
    match (choice::<v1::ReachKind, _>(reach.kind, "reach")?, reach.paths.is_empty()) {
        (Some(ReachKind::Paths), false) => Ok(Some(ReachChoice::Paths(reach.paths))),
        (Some(ReachKind::Paths), true) | (_, false) => {
            Err(bad("a reach of the kind `paths` needs at least one pattern, and other kinds take no patterns"))
        }
        (Some(ReachKind::Everywhere), _) => Ok(Some(ReachChoice::Everywhere)),
        (Some(ReachKind::Project), _) => Ok(Some(ReachChoice::Here)),
        (Some(ReachKind::Bank), _) => Ok(Some(ReachChoice::Bank)),
        (None, _) => Ok(None),
    }
}

pub fn time(time: Timestamp) -> Result<Time> {
    if !SECONDS.contains(&time.seconds) || !(0..1_000_000_000).contains(&time.nanos) {
        return Err(bad("the time is not between the years 1 and 9999"));
    }
    Ok(Time(time.seconds * 1_000_000 + i64::from(time.nanos) / 1_000))
}
