//! Reads other programs' memories. Models wrote those, so they come in as an agent's word, under keys that make a second
//! import harmless.

use std::path::Path;

use tacit_api::Identity;
use tacit_api::v1::{Reach, ReachKind, RememberBatchRequest, Statement};

use crate::arguments::{Import, OtherMemory};
use crate::commands::bulk;
use crate::failure::{Failure, Result};
use crate::input;
use crate::jsonl::{self, Object, Parsed};
use crate::output::{Report, note};
use crate::session::{Session, request_id};

/// Characters in a learning.
const LONGEST: usize = 4_000;

/// Each with its line, or its place among the items.
type Memories = Vec<(usize, Parsed<Statement>)>;

pub fn import(session: &Session, from: OtherMemory, import: &Import) -> Result<Report> {
    if from == OtherMemory::Claude && !import.here && !import.everywhere {
        let hint = "go to that project and add --here, or add --everywhere";
        return Err(Failure::new("a memory folder of Claude Code's belongs to one project", hint));
    }
    let memories = match from {
        OtherMemory::Mem0 => each(&import.file, &["results", "memories"], mem0)?,
        OtherMemory::Mcp => each(&import.file, &["entities", "relations"], mcp)?,
        OtherMemory::Claude => claude(&import.file)?,
    };
    if memories.is_empty() {
        return Err(Failure::new(format!("{} has no memories", import.file.display()), "check the path and --from"));
    }
    let reach = import.here.then(|| Reach { kind: ReachKind::Project.into(), ..Reach::default() });
    let placed = memories.into_iter().map(|(at, one)| (at, one.map(|one| Statement { reach: reach.clone(), ..one })));
    let agent = session.client.with_identity(Identity::AGENT);
    let tally = bulk::send_all(placed, |statements| {
        let request = RememberBatchRequest { folder: session.folder.clone(), request_id: request_id(), statements };
        Ok(session.call(agent.knowledge().remember_batch(request))?.results)
    })?;
    if session.status()?.reviews > 0 {
        note("what reads as a rule is not used until you accept it in `tacit review`");
    }
    Ok(tally.report("learning"))
}

/// The file has one item a line, an array of them, or an object with arrays under `lists`.
fn each(file: &Path, lists: &[&'static str], read: fn(Object) -> Parsed<Vec<Statement>>) -> Result<Memories> {
    let mut items = Vec::new();
    for (line, mut object) in jsonl::read(file)? {
        let wrapped: Vec<_> = lists.iter().filter_map(|list| object.as_mut().ok()?.items(list)).collect();
        if wrapped.is_empty() {
            items.push((line, object))
        } else {
            items.extend((1..).zip(wrapped.into_iter().flatten()))
        }
    }
    let statements = |(at, object): (usize, Parsed<Object>)| match object.and_then(read) {
        Ok(statements) => statements.into_iter().map(|statement| (at, Ok(statement))).collect(),
        Err(why) => vec![(at, Err(why))],
    };
    Ok(items.into_iter().flat_map(statements).collect())
}

fn mem0(mut item: Object) -> Parsed<Vec<Statement>> {
    let text = item.text("memory")?.ok_or("it has no \"memory\"")?;
    let (at, id) = (item.time("updated_at")?.or(item.time("created_at")?), item.name("id")?);
    let statement = keyed("mem0", text);
    Ok(vec![Statement { at, key: id.map(|id| format!("mem0:{id}")).or(statement.key.clone()), ..statement }])
}

fn mcp(mut item: Object) -> Parsed<Vec<Statement>> {
    if let Some(name) = item.text("name")? {
        let sort = item.text("entityType")?.map(|sort| format!(" ({sort})")).unwrap_or_default();
        let named = |observed| keyed("mcp", format!("{}{sort}: {observed}", name.replace('_', " ")));
        return Ok(item.texts("observations")?.into_iter().map(named).collect());
    }
    let parts = [item.text("from")?, item.text("relationType")?, item.text("to")?];
    let parts: Option<Vec<String>> = parts.into_iter().collect();
    let parts = parts.ok_or("it is neither an entity with a \"name\" nor a relation")?;
    Ok(vec![keyed("mcp", format!("{}.", parts.join(" ").replace('_', " ")))])
}

fn claude(folder: &Path) -> Result<Memories> {
    let folder = Some(folder.join("memory")).filter(|inner| inner.is_dir()).unwrap_or_else(|| folder.into());
    let listed = folder.read_dir().and_then(|files| files.map(|file| Ok(file?.path())).collect());
    let mut files: Vec<std::path::PathBuf> = listed.map_err(|error| input::unreadable(&folder, error))?;
    files.retain(|file| file.is_file() && file.extension().is_some_and(|extension| extension == "md"));
    files.sort();
    let mut memories = Vec::new();
    for file in files {
        match input::text(&file) {
            Ok(text) => memories.extend(notes_in(&text).into_iter().map(|note| Ok(keyed("claude", note)))),
            Err(failure) => memories.push(Err(failure.cause)),
        }
    }
    Ok((1..).zip(memories).collect())
}

/// A file with front matter is one memory. Any other is a list of them, each under its heading.
fn notes_in(text: &str) -> Vec<String> {
    let text = text.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>();
    let body = text.trim_start().strip_prefix("---\n").and_then(|rest| Some(rest.split_once("\n---\n")?.1.trim()));
    if let Some(body) = body.filter(|body| !body.is_empty() && body.chars().count() <= LONGEST) {
        return vec![body.into()];
    }
    let (mut notes, mut heading, mut is_open, mut is_fenced) = (Vec::<String>::new(), "", false, false);
    for line in body.unwrap_or(&text).lines() {
        let is_fence = line.trim_start().starts_with("```");
        let item = ["- ", "* ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet));
        // The index's lines only point to the other files.
        let is_pointer = item.is_some_and(|item| item.contains(".md)") && item.starts_with('['));
        match notes.last_mut() {
            Some(last) if is_fenced || is_fence => *last += &format!("\n{line}"),
            _ if line.starts_with('#') => (heading, is_open) = (line.trim_start_matches(['#', ' ']), false),
            _ if line.is_empty() || is_pointer => is_open = false,
            Some(last) if is_open && item.is_none() => *last += &format!("\n{line}"),
            _ => {
                let joint = if heading.is_empty() { "" } else { ": " };
                notes.push(format!("{heading}{joint}{}", item.unwrap_or(line)));
                is_open = true;
            }
        }
        is_fenced ^= is_fence;
    }
    notes
}

/// The key holds none of the text, which may have a secret.
fn keyed(program: &str, text: String) -> Statement {
    let key = format!("{program}:{}", &blake3::hash(text.as_bytes()).to_hex()[..16]);
    Statement { key: Some(key), text, ..Statement::default() }
}
