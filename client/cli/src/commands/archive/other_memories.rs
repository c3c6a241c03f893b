//! Reads other programs' memories. Models wrote those, so they come in as an agent's word, under keys that make a second
//! import harmless.

mod earlier;
mod mem0;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use tacit_agents::adapters::{Adapter, Claude};
use tacit_agents::memory::{Memories, Memory};
use tacit_api::v1::{
    ForgetRequest, ItemResult, Learning, ListLearningsRequest, Outcome, Reach, ReachKind, RememberBatchRequest,
    RequestChangeRequest, Statement, Status,
};
use tacit_api::{Identity, Reason};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{Report, note};
use tacit_common::session::{Session, request_id};

use self::earlier::EarlierImports;
use super::import::{Import, OtherMemory};
use crate::commands::bulk;
use crate::commands::read::all_learnings;
use crate::jsonl::{self, Line, Object, Parsed};

pub fn import(session: &Session, from: OtherMemory, import: &Import) -> Result<Report> {
    if from == OtherMemory::Claude && !import.here && !import.everywhere {
        let hint = "go to that project and add --here, or add --everywhere";
        return Err(ClientError::new("a memory folder of Claude Code's belongs to one project", hint));
    }
    let checkout = if import.here { session.watch(session.folder.clone())? } else { None };
    let project = checkout.and_then(|checkout| Some(checkout.project?.id));
    let (memories, lack) = match from {
        OtherMemory::Mem0 => mem0::read(&import.file)?,
        OtherMemory::Mcp => (mcp(&import.file)?, None),
        OtherMemory::Claude => (Claude.memories(&import.file, project.as_deref())?, None),
    };
    if memories.is_empty() {
        let cause = format!("{} has no memories", import.file.display());
        return Err(ClientError::new(cause, "check the path and --from"));
    }

    let statuses = [Status::Proposed, Status::Active, Status::Paused, Status::Superseded, Status::Forgotten];
    let every = ListLearningsRequest { statuses: statuses.map(Into::into).into(), ..Default::default() };
    let (earlier, mut seen) = (EarlierImports::new(all_learnings(session, every)?), HashSet::new());
    let sound = memories.iter().filter_map(|(_, one)| one.as_ref().ok());
    let distinct: Vec<&Memory> = sound.filter(|one| seen.insert(one.identity())).collect();
    let keys: HashMap<_, _> =
        distinct.iter().map(|one| one.identity()).zip(earlier.keys(&distinct, project.as_deref())).collect();
    let statement = |memory: &Memory| Statement {
        text: memory.text.clone(),
        key: keys.get(memory.identity()).cloned(),
        at: memory.at,
        reach: import.here.then(|| Reach { kind: ReachKind::Project.into(), ..Reach::default() }),
        ..Statement::default()
    };
    let statements = memories.iter().map(|(at, one)| (*at, one.as_ref().map(statement).map_err(String::clone)));

    let taken = RefCell::new(keys.values().cloned().collect::<HashSet<_>>());
    let tally = bulk::send_all(statements, |statements| {
        let settle = |(result, statement): (ItemResult, Statement)| match result.reason.parse() {
            // The person has removed this since an earlier import. It stays removed, and is not an error.
            Ok(Reason::Forgotten | Reason::Superseded | Reason::Erased) => Ok(with_outcome(Outcome::Unchanged)),
            Ok(Reason::NeedsPerson) => match earlier.get(statement.key()) {
                Some(known) if known.status() == Status::Active => ask_to_reword(session, known, statement),
                Some(known) if known.status() == Status::Proposed => {
                    let key = earlier.free_key(statement.key(), &taken.borrow());
                    taken.borrow_mut().insert(key.clone());
                    propose_anew(session, known, Statement { key: Some(key), ..statement })
                }
                _ => Ok(result),
            },
            _ => Ok(result),
        };
        remember(session, statements.clone())?.into_iter().zip(statements).map(settle).collect()
    })?;
    if session.status()?.reviews > 0 {
        note("what reads as a rule, or changes one, is not used until you accept it in `tacit review`");
    }
    let report = tally.report("learning");
    Ok(if lack.is_some() { report.failing(lack) } else { report })
}

fn remember(session: &Session, statements: Vec<Statement>) -> Result<Vec<ItemResult>> {
    let request = RememberBatchRequest { folder: session.folder.clone(), request_id: request_id(), statements };
    Ok(session.call(session.client.with_identity(Identity::AGENT).knowledge().remember_batch(request))?.results)
}

/// What the person has accepted holds until they accept the new words too.
fn ask_to_reword(session: &Session, known: &Learning, Statement { text, reach, .. }: Statement) -> Result<ItemResult> {
    let (folder, id) = (session.folder.clone(), known.id.clone());
    let request = RequestChangeRequest { folder, id, text: Some(text), reach, ..Default::default() };
    let asked = session.call(session.client.with_identity(Identity::AGENT).knowledge().request_change(request))?;
    Ok(with_outcome(if asked.review.is_some() { Outcome::Proposed } else { Outcome::Unchanged }))
}

/// The new words get an id of their own, so that nobody accepts a proposal with other words than they have read.
fn propose_anew(session: &Session, known: &Learning, statement: Statement) -> Result<ItemResult> {
    let result = remember(session, vec![statement])?.pop().unwrap_or_default();
    if result.outcome() != Outcome::Added {
        return Ok(result);
    }
    let request =
        ForgetRequest { folder: session.folder.clone(), request_id: request_id(), id: known.id.clone(), seen: None };
    session.call(session.client.knowledge().forget(request))?;
    Ok(with_outcome(Outcome::Updated))
}

fn with_outcome(outcome: Outcome) -> ItemResult {
    ItemResult { outcome: outcome.into(), ..ItemResult::default() }
}

/// The file's items. It may have one a line, arrays of them, or wrapper objects that hold them in the fields `lists`.
/// `wrapping` is called with each wrapper.
fn unwrapped(file: &Path, lists: &[&'static str], mut wrapping: impl FnMut(&mut Object)) -> Result<Vec<Line>> {
    let mut items = Vec::new();
    for line in jsonl::read(file)? {
        let mut open = vec![line];
        while let Some((number, mut object)) = open.pop() {
            // A memory may have lists of its own.
            let is_wrapping =
                object.as_ref().is_ok_and(|object| !object.has("memory") && lists.iter().any(|list| object.has(list)));
            match &mut object {
                Ok(object) if is_wrapping => {
                    wrapping(object);
                    let inner: Vec<_> = lists.iter().filter_map(|list| object.items(list)).flatten().collect();
                    open.extend(inner.into_iter().enumerate().map(|(at, item)| (items.len() + at + 1, item)).rev());
                }
                _ => items.push((number, object)),
            }
        }
    }
    Ok(items)
}

fn mcp(file: &Path) -> Result<Memories> {
    let memories = |(at, item): Line| match item.and_then(mcp_texts) {
        Ok(texts) => texts.into_iter().map(|text| (at, Ok(Memory::known_by_words("mcp", text)))).collect(),
        Err(why) => vec![(at, Err(why))],
    };
    Ok(unwrapped(file, &["entities", "relations"], |_| ())?.into_iter().flat_map(memories).collect())
}

fn mcp_texts(mut item: Object) -> Parsed<Vec<String>> {
    if let Some(name) = item.text("name")? {
        let sort = item.text("entityType")?.map(|sort| format!(" ({sort})")).unwrap_or_default();
        let named = |observed| format!("{}{sort}: {observed}", name.replace('_', " "));
        return Ok(item.texts("observations")?.into_iter().map(named).collect());
    }
    let parts = [item.text("from")?, item.text("relationType")?, item.text("to")?];
    let parts: Option<Vec<String>> = parts.into_iter().collect();
    let parts = parts.ok_or("it is neither an entity with a \"name\" nor a relation")?;
    Ok(vec![format!("{}.", parts.join(" ").replace('_', " "))])
}
