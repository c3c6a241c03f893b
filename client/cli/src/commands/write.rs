//! `remember`, `edit`, `confirm`, `forget` and `watch`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tacit_api::EnumWord;
use tacit_api::v1::edit_batch_request::Change;
use tacit_api::v1::edit_request::{Citations, Guards};
use tacit_api::v1::{
    ConfirmRequest, EditRequest, ForgetRequest, Guard, Kind, Learning, Outcome, Reach, ReachKind, RememberRequest,
    RestoreRequest, Scope, Statement, Status, Supersession,
};
use tacit_common::error::{ClientError, Result, cannot};
use tacit_common::output::{DIM, Report, aside, count, inert, note, paint};
use tacit_common::session::{Session, request_id, seen};
use tacit_common::show::{guards, json, text};

use super::guard_flags::GuardFlags;
use super::{batch, erase};
use crate::ask;
use crate::commands::one_of;

#[derive(Args, Clone)]
pub struct KindFlags {
    /// A rule: it goes with every task in its reach
    #[arg(long, conflicts_with = "fact")]
    pub rule: bool,
    /// A fact: it is recalled only when relevant
    #[arg(long)]
    pub fact: bool,
}

#[derive(Args, Clone)]
pub struct ReachFlags {
    /// Apply in this project only
    #[arg(long, conflicts_with = "everywhere")]
    pub here: bool,
    /// Apply in every project
    #[arg(long)]
    pub everywhere: bool,
    /// Apply only to paths in this project that match, as in .gitignore (repeatable)
    #[arg(long, value_name = "GLOB", conflicts_with = "everywhere")]
    pub paths: Vec<String>,
}

#[derive(Args)]
pub struct Remember {
    /// What to remember. A standing instruction or a correction becomes a rule, and anything else a fact
    #[arg(required_unless_present = "jsonl")]
    pub text: Option<String>,
    #[command(flatten)]
    pub kind: KindFlags,
    /// What it rests on: PATH, PATH:FIRST-LAST, or PATH#NAME for a symbol, a heading, a key or a locked dependency.
    /// Narrows it to this project (repeatable) [default: what the text names]
    #[arg(long, value_name = "CITATION")]
    pub cite: Vec<String>,
    #[command(flatten)]
    pub reach: ReachFlags,
    /// The application that it is about. It then applies where that bank is in use
    #[arg(long)]
    pub bank: Option<String>,
    /// Whose it is [default: user]
    #[arg(long, value_parser = one_of::<Scope>(&["user", "org"]))]
    pub scope: Option<Scope>,
    /// Your own name for it. Using the name again updates it
    #[arg(long)]
    pub key: Option<String>,
    /// The learning that it replaces
    #[arg(long, value_name = "ID", requires = "because")]
    pub supersedes: Option<String>,
    /// Why it replaces that one
    #[arg(long, value_name = "TEXT", requires = "supersedes")]
    pub because: Option<String>,
    /// Read {"text", "key"?, "kind"?, "bank"?, "at"?, "cites"?} from each line of a file, or of standard input for `-`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["text", "cite", "key", "supersedes", "guards"])]
    pub jsonl: Option<PathBuf>,
    #[command(flatten)]
    pub guards: Box<GuardFlags>,
}

#[derive(Args)]
pub struct Edit {
    /// The learning's id, or any unique start of it. Several can be paused, resumed or given a reach together
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
    /// Its new text
    #[arg(long)]
    pub text: Option<String>,
    #[command(flatten)]
    pub kind: KindFlags,
    /// Replace its citations, which makes a stale learning fresh (repeatable)
    #[arg(long, value_name = "CITATION")]
    pub cite: Vec<String>,
    /// Add a citation, and leave the others as they are (repeatable)
    #[arg(long, value_name = "CITATION", conflicts_with_all = ["cite", "no_cites"])]
    pub add_cite: Vec<String>,
    /// Remove one citation (repeatable)
    #[arg(long, value_name = "CITATION", conflicts_with_all = ["cite", "no_cites"])]
    pub drop_cite: Vec<String>,
    /// Remove its citations
    #[arg(long, conflicts_with = "cite")]
    pub no_cites: bool,
    #[command(flatten)]
    pub reach: ReachFlags,
    /// Apply only where its bank is in use
    #[arg(long, conflicts_with_all = ["here", "everywhere", "paths"])]
    pub in_bank: bool,
    /// Move it to this bank
    #[arg(long)]
    pub bank: Option<String>,
    /// Stop serving it for now
    #[arg(long, conflicts_with = "resume")]
    pub pause: bool,
    /// Serve a paused or superseded learning again, or accept a proposed one
    #[arg(long, visible_alias = "accept")]
    pub resume: bool,
    /// Stop checking the guard with this number, as `tacit why` shows it (repeatable)
    #[arg(long, value_name = "N")]
    pub pause_guard: Vec<usize>,
    /// Resume checking the guard with this number (repeatable)
    #[arg(long, value_name = "N")]
    pub resume_guard: Vec<usize>,
    /// Remove the guard with this number (repeatable)
    #[arg(long, value_name = "N")]
    pub remove_guard: Vec<usize>,
    #[command(flatten)]
    pub guards: Box<GuardFlags>,
}

const FORGETS_MANY: [&str; 3] = ["document", "project", "everything"];

#[derive(Args)]
pub struct Forget {
    /// The learnings' ids, or any unique start of each
    #[arg(value_name = "ID", required_unless_present_any = FORGETS_MANY, conflicts_with_all = FORGETS_MANY)]
    pub ids: Vec<String>,
    /// Forget all that was studied from this file
    #[arg(long, value_name = "PATH", conflicts_with_all = ["project", "everything", "erase"])]
    pub document: Option<String>,
    /// Erase all your learnings and observations of a project
    #[arg(long, value_name = "DIR|NAME", requires = "erase", conflicts_with = "everything")]
    pub project: Option<String>,
    /// Erase all your learnings and observations
    #[arg(long, requires = "erase")]
    pub everything: bool,
    /// Bring a forgotten learning back
    #[arg(long, conflicts_with = "erase")]
    pub undo: bool,
    /// Remove its text from the disk for good. This cannot be undone
    #[arg(long)]
    pub erase: bool,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
}

pub fn statement(remember: &Remember) -> Statement {
    let supersedes = remember.supersedes.clone().zip(remember.because.clone());
    Statement {
        text: remember.text.clone().unwrap_or_default(),
        key: remember.key.clone(),
        kind: kind(&remember.kind).into(),
        scope: remember.scope.unwrap_or_default().into(),
        reach: reach(&remember.reach),
        bank: remember.bank.clone(),
        at: None,
        cites: remember.cite.clone(),
        supersedes: supersedes.map(|(id, because)| Supersession { id, because, text: None }),
        picked_up: false,
        guards: remember.guards.guards(),
    }
}

pub fn remember(session: &Session, remember: &Remember) -> Result<Report> {
    let request = RememberRequest {
        folder: session.folder.clone(),
        request_id: request_id(),
        statement: Some(statement(remember)),
    };
    let reply = session.call(session.client.knowledge().remember(request))?;
    let (outcome, learning) = (reply.outcome(), reply.learning.unwrap_or_default());
    let id = text::short(&learning.id);
    let (meaning, other) = match learning.kind() {
        Kind::Rule => ("a rule: it goes with every task in its reach", "fact"),
        _ => ("a fact: it is recalled when relevant", "rule"),
    };
    let said = match outcome {
        Outcome::Added => format!("Remembered as {meaning}."),
        Outcome::Repeated => format!("Already known as a {}, which now has more evidence.", learning.kind().word()),
        Outcome::Unchanged if remember.kind.fact && learning.kind() == Kind::Rule => {
            format!("That is a rule already, so nothing changed. To make it a fact: tacit edit {id} --fact")
        }
        Outcome::Unchanged => "Already known, so nothing changed.".into(),
        _ => "Updated.".into(),
    };
    if let Some(Supersession { id: earlier, text: Some(words), .. }) =
        learning.supersedes.as_ref().filter(|_| remember.supersedes.is_none() && outcome != Outcome::Unchanged)
    {
        let earlier = text::short(earlier);
        note(&format!("it has replaced \"{}\"; `tacit edit {earlier} --resume` brings that back", inert(words)));
    }
    if reply.review.is_some() {
        note(
            "it may conflict with something that you said earlier; both are in use, and `tacit review` asks which holds",
        );
    }
    let was_chosen = outcome == Outcome::Added && kind(&remember.kind) == Kind::Unspecified;
    let hint = guards::hint(&learning).or(was_chosen.then(|| format!("If it is a {other}: tacit edit {id} --{other}")));
    Ok(written(&learning, outcome, reply.masked, &said, hint.map(|hint| paint(DIM, hint))))
}

pub fn edit(session: &Session, edit: Edit) -> Result<Report> {
    let learnings = batch::named(session, &edit.ids)?;
    let shown = learnings.first().cloned().unwrap_or_default();
    let mut request = EditRequest {
        guards: edited_guards(&shown, &edit)?,
        text: edit.text,
        kind: kind(&edit.kind).into(),
        reach: if edit.in_bank {
            Some(Reach { kind: ReachKind::Bank.into(), ..Reach::default() })
        } else {
            reach(&edit.reach)
        },
        bank: edit.bank,
        cites: (edit.no_cites || !edit.cite.is_empty()).then_some(Citations { cites: edit.cite }),
        add_cites: edit.add_cite,
        drop_cites: edit.drop_cite,
        active: (edit.pause || edit.resume).then_some(edit.resume),
        ..EditRequest::default()
    };
    if learnings.len() > 1 {
        return edit_many(session, &learnings, request);
    }
    // The editor's text and the list of guards are made from the learning as it was read.
    let is_from_shown = request == EditRequest::default() || request.guards.is_some();
    if request == EditRequest::default() {
        request.text = Some(text_from_editor(&shown.text)?);
    }
    let (folder, seen) = (session.folder.clone(), is_from_shown.then(|| seen(&shown)));
    let request = EditRequest { folder, request_id: request_id(), id: shown.id, seen, ..request };
    let typed = request.text.clone().filter(|_| is_from_shown && request.guards.is_none());
    let reply = session.call(session.client.knowledge().edit(request));
    let reply =
        reply.inspect_err(|_| typed.iter().for_each(|text| note(&format!("you had written: {}", inert(text)))))?;
    let (outcome, learning) = (reply.outcome(), reply.learning.unwrap_or_default());
    let said = if outcome == Outcome::Unchanged { "Nothing changed." } else { "Updated." };
    Ok(written(&learning, outcome, reply.masked, said, None))
}

fn edit_many(session: &Session, learnings: &[Learning], request: EditRequest) -> Result<Report> {
    let has_more = EditRequest { active: None, reach: None, ..request.clone() } != EditRequest::default();
    match (request.active, request.reach) {
        (Some(active), None) if !has_more => {
            batch::change(session, learnings, Change::Active(active), if active { "Resumed" } else { "Paused" })
        }
        (None, Some(reach)) if !has_more => {
            batch::change(session, learnings, Change::Reach(reach), "Changed the reach of")
        }
        _ => Err(ClientError::new(
            "several learnings take one change: --pause, --resume or a reach",
            "edit them one at a time for anything else",
        )),
    }
}

/// All of the rule's guards as the flags leave them, or `None` if no flag is about guards.
fn edited_guards(rule: &Learning, edit: &Edit) -> Result<Option<Guards>> {
    let (added, named) =
        (edit.guards.guards(), [&edit.pause_guard[..], &edit.resume_guard, &edit.remove_guard].concat());
    if added.is_empty() && named.is_empty() {
        return Ok(None);
    }
    let own = rule.guards.clone();
    if let Some(number) = named.iter().find(|number| !(1..=own.len()).contains(number)) {
        let hint = format!("`tacit why {}` shows its guards", text::short(&rule.id));
        return Err(ClientError::new(format!("it has no guard {number}"), hint));
    }
    let kept = own.into_iter().zip(1..).filter(|(_, number)| !edit.remove_guard.contains(number));
    let edited = kept.map(|(guard, number)| Guard {
        paused: (guard.paused || edit.pause_guard.contains(&number)) && !edit.resume_guard.contains(&number),
        ..guard
    });
    Ok(Some(Guards { guards: edited.chain(added).collect() }))
}

#[derive(Args)]
pub struct ConfirmArgs {
    /// The learning's id, or any unique start of it
    id: String,
    /// Its new text
    #[arg(long)]
    text: Option<String>,
    /// What it rests on now, in place of what is gone: PATH, PATH#NAME or PATH:FIRST-LAST
    #[arg(long = "cite", value_name = "SOURCE")]
    cites: Vec<String>,
}

pub fn confirm(session: &Session, ConfirmArgs { id, text, cites }: ConfirmArgs) -> Result<Report> {
    let request =
        ConfirmRequest { folder: session.folder.clone(), request_id: request_id(), id, text, cites, seen: None };
    let reply = session.call(session.client.sources().confirm(request))?;
    let (outcome, learning) = (reply.outcome(), reply.learning.unwrap_or_default());
    let said =
        if outcome == Outcome::Unchanged { "It is not outdated here, so nothing changed." } else { "Confirmed." };
    Ok(written(&learning, outcome, 0, said, None))
}

fn text_from_editor(earlier: &str) -> Result<String> {
    let hint = "say what to change, as in `--text \"…\"`; `tacit edit --help` lists the flags";
    if !ask::has_terminal() {
        return Err(ClientError::new("no change was given, and there is no terminal for an editor", hint));
    }
    let edited = dialoguer::Editor::default().edit(earlier).map_err(cannot("run your editor", hint))?;
    Ok(edited.unwrap_or_else(|| earlier.into()))
}

fn written(learning: &Learning, outcome: Outcome, masked: u32, said: &str, footer: Option<String>) -> Report {
    if masked > 0 {
        note(&format!("{} masked before anything was stored", count(masked, "secret")));
    }
    if learning.freshness().is_outdated() {
        let id = text::short(&learning.id);
        note(&format!(
            "what it rests on has changed; `tacit why {id}` shows how, and `tacit confirm {id}` says that it holds"
        ));
    }
    let said = text::waiting(learning, outcome).unwrap_or(said);
    let json = json::with(json::learning(learning), json!({"outcome": outcome.word(), "masked": masked}));
    Report::new(json, format!("{said}\n{}{}", text::entry(learning), footer.unwrap_or_default()))
}

/// A sentence about what happened to a learning, followed by the learning.
pub fn learning_report(said: &str, learning: &Learning) -> Report {
    Report::new(json::learning(learning), format!("{said}\n{}", text::entry(learning)))
}

pub fn forget(session: &Session, forget: Forget) -> Result<Report> {
    let (folder, request_id) = (session.folder.clone(), request_id());
    let id = match (&forget.ids[..], &forget.document) {
        ([], None) => return erase::all(session, forget.project, forget.yes),
        ([id], _) => id.clone(),
        _ => return forget_many(session, &forget),
    };
    if forget.undo {
        let restored = session.call(session.client.knowledge().restore(RestoreRequest { folder, request_id, id }))?;
        let learning = restored.learning.unwrap_or_default();
        let said = text::waiting(&learning, Outcome::Updated).unwrap_or("Brought back.");
        return Ok(learning_report(said, &learning));
    }

    // The whole id is sent, so that what is removed is what was shown.
    let shown = session.why(&id)?.learning.unwrap_or_default();
    if !forget.yes && ask::has_terminal() {
        aside(text::entry(&shown).trim_end());
    }
    ask::confirm(if forget.erase { "Erase it for good? This cannot be undone." } else { "Forget it?" }, forget.yes)?;
    let id = text::short(&shown.id).to_owned();
    if forget.erase {
        return erase::one(session, shown.id);
    }
    let request = ForgetRequest { folder, request_id, seen: Some(seen(&shown)), id: shown.id };
    let forgotten = session.call(session.client.knowledge().forget(request))?;
    let learning = forgotten.learning.unwrap_or_default();
    let undo = format!("Forgotten. To undo: tacit forget {id} --undo");
    let said = text::not_forgotten(&learning).unwrap_or(&undo);
    Ok(learning_report(said, &learning))
}

fn forget_many(session: &Session, forget: &Forget) -> Result<Report> {
    if forget.erase {
        return Err(ClientError::new("only one learning can be erased at a time", "name one, or a whole --project"));
    }
    let learnings = match &forget.document {
        Some(path) if forget.undo => batch::studied_from(session, path, &[Status::Forgotten])?,
        Some(path) => batch::studied_from(session, path, &[Status::Active, Status::Paused, Status::Proposed])?,
        None => batch::named(session, &forget.ids)?,
    };
    if forget.undo {
        return batch::change(session, &learnings, Change::Forget(false), "Brought back");
    }
    batch::confirm_forgetting(&learnings, forget.yes)?;
    batch::change(session, &learnings, Change::Forget(true), "Forgot")
}

#[derive(Args)]
pub struct WatchArgs {
    /// [default: the current folder]
    dir: Option<PathBuf>,
}

pub fn watch(session: &Session, WatchArgs { dir }: WatchArgs) -> Result<Report> {
    let folder = dir.map_or_else(|| session.folder.clone().into(), |dir| PathBuf::from(&session.folder).join(dir));
    let checkout = session.watch(folder.display().to_string())?.unwrap_or_default();
    let (project, sort) =
        (checkout.project.clone().unwrap_or_default().name, if checkout.git { "Git checkout" } else { "folder" });
    let said = format!("Watching the files that are cited in the {sort} {}, as the project {project}.", checkout.root);
    Ok(Report::new(json::checkout(&checkout), inert(&said)))
}

fn kind(flags: &KindFlags) -> Kind {
    match (flags.rule, flags.fact) {
        (true, _) => Kind::Rule,
        (_, true) => Kind::Fact,
        _ => Kind::Unspecified,
    }
}

fn reach(flags: &ReachFlags) -> Option<Reach> {
    let chosen = [
        (!flags.paths.is_empty(), ReachKind::Paths),
        (flags.here, ReachKind::Project),
        (flags.everywhere, ReachKind::Everywhere),
    ];
    let (_, kind) = chosen.into_iter().find(|(is_set, _)| *is_set)?;
    Some(Reach { kind: kind.into(), project: None, paths: flags.paths.clone() })
}
