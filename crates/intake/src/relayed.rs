//! Checks and masks commands from a laptop, and the content of packs.
//!
//! Both end up on other people's machines, and the sender cannot be trusted to have checked them.

use tacit_access::{Error, Result};
use tacit_knowledge::identity::topic_text;
use tacit_knowledge::{
    Citation, Command, Form, Lesson, Project, RequestedChange, Revision, SharedLearning, SharedObservation,
    erasure_digest, limits, never_relayed,
};
use tacit_redact::mask;

use crate::anchoring::{UNSOUND_ANCHOR, vet_citations};
use crate::guards::vet_guards;
use crate::intake::check_names;

/// Checks and masks a command that a laptop has sent to the team's server.
pub fn vet_command(command: &mut Command, erasure_key: &[u8; 32]) -> Result<()> {
    match command {
        Command::Remember(said) => {
            text(&mut said.text)?;
            said.erasure_digest = erasure_digest(erasure_key, &said.text);
            check_names("the key", &said.key)?;
            said.supersedes.iter_mut().try_for_each(|earlier| text(&mut earlier.because))?;
            said.lesson.iter_mut().try_for_each(|(own, _)| lesson(own))?;
            vet_guards(&mut said.guards)?;
            citations(&mut said.citations)
        }
        Command::Edit(_, edit) => {
            revision(&mut edit.revision)?;
            edit.citations
                .iter_mut()
                .chain(&mut edit.inferred)
                .chain([&mut edit.added])
                .try_for_each(|all| citations(all))
        }
        Command::Request(_, RequestedChange::Revise(wanted)) => revision(wanted),
        Command::Confirm(_, confirmation) => {
            confirmation.text.iter_mut().try_for_each(text)?;
            citations(&mut confirmation.added)
        }
        Command::Settle(_, review, _) => {
            detail(&mut review.reason)?;
            if let Some(RequestedChange::Revise(wanted)) = &mut review.change { revision(wanted) } else { Ok(()) }
        }
        Command::Share(shared) => vet_shared(shared, erasure_key),
        Command::Attest(_, all) => witnesses(all),
        Command::NameProject(named) => vet_project(named),
        // These have no text. The server works out an erasure for itself.
        Command::Forget(_)
        | Command::Restore(_)
        | Command::Undo(..)
        | Command::Erase(..)
        | Command::Request(_, RequestedChange::Forget) => Ok(()),
        never_relayed!() => Err(Error::BadCommand("it is not one that a laptop sends")),
    }
}

/// Checks and masks a lesson that is shared with a team or comes in a pack.
pub fn vet_shared(shared: &mut SharedLearning, erasure_key: &[u8; 32]) -> Result<()> {
    if shared.form == Form::Note {
        return Err(Error::BadCommand("only a fix, a workflow or a principle is shared"));
    }
    text(&mut shared.text)?;
    lesson(&mut shared.lesson)?;
    limits::count("labels and grounds", shared.labels.len() + shared.grounds.len(), limits::PARTS)?;
    check_names("a label", shared.labels.iter().map(|label| &label.name))?;
    let words = [shared.text.clone(), topic_text(shared.lesson.topic)];
    shared.erasure_digests = words.iter().map(|words| erasure_digest(erasure_key, words)).collect();
    citations(&mut shared.citations)?;
    witnesses(&mut shared.witnesses)
}

/// Checks a project's names, and drops the aliases that mean nothing on another machine.
pub fn vet_project(project: &mut Project) -> Result<()> {
    project.aliases.retain(|alias| Project::is_portable(alias));
    limits::count("aliases", project.aliases.len(), limits::PARTS)?;
    check_names("a project's name", project.aliases.iter().chain([&project.name]))
}

fn text(text: &mut String) -> Result<()> {
    limits::text("the text", text, limits::TEXT)?;
    detail(text)
}

/// Checks and masks a text that may be empty.
fn detail(text: &mut String) -> Result<()> {
    limits::count("characters in a detail", text.chars().count(), limits::DETAIL)?;
    *text = mask(text).text;
    Ok(())
}

fn revision(revision: &mut Revision) -> Result<()> {
    revision.guards.iter_mut().try_for_each(|guards| vet_guards(guards))?;
    revision.text.iter_mut().try_for_each(text)
}

fn lesson(lesson: &mut Lesson) -> Result<()> {
    // These ids belong to another stream, and could be used to find out whether those learnings exist.
    lesson.edit_detail(|detail| detail.drawn_from.clear());
    limits::count("errors and topics", lesson.other_signatures.len() + lesson.aliases.len(), limits::PARTS)?;
    let lists: [&[String]; 6] =
        [&lesson.signature, &lesson.steps, &lesson.own_steps, lesson.other_order(), lesson.jobs(), lesson.blamed()];
    let longest =
        lists.into_iter().map(<[String]>::len).chain(lesson.other_signatures.iter().map(Vec::len)).max().unwrap_or(0);
    limits::count("steps", longest.max(lesson.when().len() + lesson.other_when().len()), limits::PARTS)?;
    check_names("a circumstance", lesson.when().keys().chain(lesson.other_when().keys()))?;
    lesson.texts_mut().into_iter().try_for_each(detail)
}

fn witnesses(all: &mut [SharedObservation]) -> Result<()> {
    limits::count("observations", all.len(), limits::PARTS)?;
    for SharedObservation { seen, .. } in all {
        (seen.call, seen.conversation, seen.subagent, seen.note, seen.attributes) = Default::default();
        (seen.project, seen.checkout, seen.folder, seen.disputes) = Default::default();
        [&mut seen.tool].into_iter().chain(&mut seen.input).chain(&mut seen.error).try_for_each(detail)?;
    }
    Ok(())
}

fn citations(all: &mut [Citation]) -> Result<()> {
    limits::count("citations", all.len(), limits::CITATIONS)?;
    if vet_citations(all) { Ok(()) } else { Err(Error::BadCommand(UNSOUND_ANCHOR)) }
}
