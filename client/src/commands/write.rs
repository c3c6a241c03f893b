//! `remember`, `edit`, `confirm`, `forget` and `watch`.

use std::path::PathBuf;

use serde_json::json;
use tacit_api::Word;
use tacit_api::v1::edit_request::{Citations, Guards};
use tacit_api::v1::{
    ConfirmRequest, EditRequest, ForgetRequest, Freshness, Guard, Kind, Learning, Outcome, Reach, ReachKind,
    RememberRequest, RestoreRequest, Statement, Supersession, WatchRequest,
};

use super::erase;
use crate::arguments::{Edit, Forget, KindFlags, ReachFlags, Remember};
use crate::ask;
use crate::failure::{Failure, Result};
use crate::output::{DIM, Report, aside, count, inert, note, paint};
use crate::session::{Session, request_id};
use crate::show::{guards, json, text};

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
    let mut request = EditRequest {
        guards: edited_guards(session, &edit)?,
        text: edit.text,
        kind: kind(&edit.kind).into(),
        reach: if edit.in_bank {
            Some(Reach { kind: ReachKind::Bank.into(), ..Reach::default() })
        } else {
            reach(&edit.reach)
        },
        bank: edit.bank,
        cites: (edit.no_cites || !edit.cite.is_empty()).then_some(Citations { cites: edit.cite }),
        active: (edit.pause || edit.resume).then_some(edit.resume),
        ..EditRequest::default()
    };
    if request == EditRequest::default() {
        request.text = Some(text_from_editor(session, &edit.id)?);
    }
    let request = EditRequest { folder: session.folder.clone(), request_id: request_id(), id: edit.id, ..request };
    let reply = session.call(session.client.knowledge().edit(request))?;
    let (outcome, learning) = (reply.outcome(), reply.learning.unwrap_or_default());
    let said = if outcome == Outcome::Unchanged { "Nothing changed." } else { "Updated." };
    Ok(written(&learning, outcome, reply.masked, said, None))
}

/// All of the rule's guards as the flags leave them, or `None` if no flag is about guards.
fn edited_guards(session: &Session, edit: &Edit) -> Result<Option<Guards>> {
    let (added, named) =
        (edit.guards.guards(), [&edit.pause_guard[..], &edit.resume_guard, &edit.remove_guard].concat());
    if added.is_empty() && named.is_empty() {
        return Ok(None);
    }
    let own = session.why(&edit.id)?.learning.unwrap_or_default().guards;
    if let Some(number) = named.iter().find(|number| !(1..=own.len()).contains(number)) {
        return Err(Failure::new(
            format!("it has no guard {number}"),
            format!("`tacit why {}` shows its guards", edit.id),
        ));
    }
    let kept = own.into_iter().zip(1..).filter(|(_, number)| !edit.remove_guard.contains(number));
    let edited = kept.map(|(guard, number)| Guard {
        paused: (guard.paused || edit.pause_guard.contains(&number)) && !edit.resume_guard.contains(&number),
        ..guard
    });
    Ok(Some(Guards { guards: edited.chain(added).collect() }))
}

pub fn confirm(session: &Session, id: String, text: Option<String>, cites: Vec<String>) -> Result<Report> {
    let request = ConfirmRequest { folder: session.folder.clone(), request_id: request_id(), id, text, cites };
    let reply = session.call(session.client.sources().confirm(request))?;
    let (outcome, learning) = (reply.outcome(), reply.learning.unwrap_or_default());
    let said =
        if outcome == Outcome::Unchanged { "It is not outdated here, so nothing changed." } else { "Confirmed." };
    Ok(written(&learning, outcome, 0, said, None))
}

fn text_from_editor(session: &Session, id: &str) -> Result<String> {
    let earlier = session.why(id)?.learning.unwrap_or_default().text;
    let hint = "say what to change, as in `--text \"…\"`; `tacit edit --help` lists the flags";
    if !ask::has_terminal() {
        return Err(Failure::new("no change was given, and there is no terminal for an editor", hint));
    }
    let edited = dialoguer::Editor::default()
        .edit(&earlier)
        .map_err(|error| Failure::new(format!("cannot run your editor: {error}"), hint))?;
    Ok(edited.unwrap_or(earlier))
}

fn written(learning: &Learning, outcome: Outcome, masked: u32, said: &str, footer: Option<String>) -> Report {
    if masked > 0 {
        note(&format!("{} masked before anything was stored", count(masked, "secret")));
    }
    if matches!(learning.freshness(), Freshness::Stale | Freshness::Withdrawn) {
        let id = text::short(&learning.id);
        note(&format!(
            "what it rests on has changed; `tacit why {id}` shows how, and `tacit confirm {id}` says that it holds"
        ));
    }
    let said = text::waiting(learning, outcome).unwrap_or(said);
    let json = json::with(json::learning(learning), json!({"outcome": outcome.word(), "masked": masked}));
    Report::new(json, format!("{said}\n{}{}", text::entry(learning), footer.unwrap_or_default()))
}

pub fn forget(session: &Session, forget: Forget) -> Result<Report> {
    let (folder, request_id) = (session.folder.clone(), request_id());
    let Some(id) = forget.id else { return erase::all(session, forget.project, forget.yes) };
    if forget.undo {
        let restored = session.call(session.client.knowledge().restore(RestoreRequest { folder, request_id, id }))?;
        let learning = restored.learning.unwrap_or_default();
        let said = text::waiting(&learning, Outcome::Updated).unwrap_or("Brought back.");
        return Ok(Report::new(json::learning(&learning), format!("{said}\n{}", text::entry(&learning))));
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
    let forgotten =
        session.call(session.client.knowledge().forget(ForgetRequest { folder, request_id, id: shown.id }))?;
    let learning = forgotten.learning.unwrap_or_default();
    let undo = format!("Forgotten. To undo: tacit forget {id} --undo");
    let said = text::not_forgotten(&learning).unwrap_or(&undo);
    Ok(Report::new(json::learning(&learning), format!("{said}\n{}", text::entry(&learning))))
}

pub fn watch(session: &Session, dir: Option<PathBuf>) -> Result<Report> {
    let folder = dir
        .map_or_else(|| session.folder.clone(), |dir| PathBuf::from(&session.folder).join(dir).display().to_string());
    let checkout =
        session.call(session.client.knowledge().watch(WatchRequest { folder }))?.checkout.unwrap_or_default();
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
