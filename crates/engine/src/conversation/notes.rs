//! The lines that a person is shown in their agent.

use tacit_knowledge::{Concern, Id, Kind, Learning, Machine, Reach, Receipt, Review};
use tacit_recall::one_line;

use super::{Step, Visit};
use crate::{Checked, Context, Error, Result};

/// Characters of a learning that are quoted when it is kept, and when it is used.
const KEPT: usize = 160;
const USED: usize = 60;
/// Announcements that wait to be made again.
const MOST_UNSURE: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum NoteKind {
    Used,
    Kept,
    Review,
    Problem,
    Stopped,
}

impl NoteKind {
    pub(super) fn saying(self, text: String) -> Note {
        Note { kind: self, text }
    }
}

impl Visit<'_> {
    /// What was picked up, in this turn or in one whose answer did not arrive.
    pub(super) fn announcements(&self) -> Vec<Note> {
        let offers = self.show_offers();
        self.with_tally(|tally| {
            let new = [std::mem::take(&mut tally.notes), offers].concat();
            if !self.conversation.unsure {
                return std::mem::take(&mut tally.unsure_notes).into_iter().chain(new).collect();
            }
            tally.unsure_notes.extend(new.iter().cloned());
            tally.unsure_notes.drain(..tally.unsure_notes.len().saturating_sub(MOST_UNSURE));
            new
        })
    }

    /// Those, and what is mentioned once a day.
    pub(super) fn notes_for_person(&self) -> Result<Vec<Note>> {
        let engine = self.engine;
        let mut notes = self.announcements();
        let has_offer = notes.iter().any(|note| note.kind == NoteKind::Review);
        let waiting = engine.tallies.once_a_day(engine, "reviews", || {
            // A document's instructions are in use as facts, so they can wait for good.
            let is_pressing = |review: &Review| review.concern != Concern::Instruction;
            let waiting = engine.count_reviews(self.call, self.place.folder.as_deref(), is_pressing)?;
            let text = format!("Tacit has {} for you: tacit review", count(waiting, "question"));
            Ok::<_, Error>((waiting > 0).then(|| NoteKind::Review.saying(text)))
        })?;
        // An offer that this very prompt led to is an answer to it, and stands in for the day's reminder.
        notes.extend(waiting.filter(|_| !has_offer));
        notes.extend(engine.tallies.once_a_day(engine, "problems", || {
            let problem = engine.problems()?.into_iter().next();
            let text = |problem: String| format!("Tacit needs attention: {} (tacit doctor)", one_line(&problem, KEPT));
            Ok::<_, Error>(problem.map(|problem| NoteKind::Problem.saying(text(problem))))
        })?);
        Ok(notes)
    }
}

pub fn of_context(context: &Context, receipt: &Receipt, step: Step) -> Vec<Note> {
    let more = format!("tacit used {}", receipt.id.short());
    let mut parts = Vec::new();
    parts.extend(
        (!receipt.rules.is_empty() && (step == Step::Turn || !context.rules.is_empty()))
            .then(|| count(receipt.rules.len(), "rule")),
    );
    parts.extend((!context.briefing.is_empty()).then(|| count(context.briefing.len(), "known mistake")));
    parts.extend(context.references.first().map(|first| {
        format!("{} ({})", count(receipt.references.len() - receipt.briefing.len(), "reference"), quoted(first))
    }));
    let withdrawn = context.outdated.len() + context.retracted.len();
    parts.extend((withdrawn > 0).then(|| format!("{withdrawn} no longer to be relied on")));

    let mut notes = Vec::new();
    if !parts.is_empty() && (context.rules.len() + context.briefing.len() + context.references.len() + withdrawn > 0) {
        notes.push(NoteKind::Used.saying(format!("Knowledge used: {} · {more}", parts.join(", "))));
    }
    if context.rules_left_out > 0 && step != Step::ToolCall {
        let rules = count(context.rules_left_out, "rule");
        notes.push(
            NoteKind::Problem
                .saying(format!("Tacit had no room for {rules}, which will follow as room allows · {more}")),
        );
    }
    notes
}

/// `replaced` is the learning that it took the place of.
pub fn kept(learning: &Learning, replaced: Option<&Learning>, machine: &Machine) -> Note {
    let what = if learning.kind == Kind::Rule { "rule" } else { "fact" };
    let (text, id) = (one_line(&learning.text, KEPT), learning.id.short());
    let mut said = format!("Tacit kept your {what} {}: \"{text}\"", place(&learning.reach, machine));
    let guards = learning.guards.iter().filter(|guard| !guard.is_paused);
    said.extend(guards.map(|guard| format!(", with a guard that {}", one_line(&guard.demand.to_string(), KEPT))));
    NoteKind::Kept.saying(match replaced {
        Some(earlier) => format!(
            "{said}, in place of \"{}\" · undo: tacit forget {id}; tacit edit {} --resume",
            one_line(&earlier.text, USED),
            earlier.id.short()
        ),
        None => format!("{said} · undo: tacit forget {id}"),
    })
}

pub fn proposed(learning: &Learning) -> Note {
    let text = one_line(&learning.text, USED);
    NoteKind::Kept.saying(format!("Tacit cannot tell who wrote \"{text}\", so it is only proposed · see: tacit review"))
}

/// Asks about the statement that was just kept, and an `earlier` one.
pub fn doubt(earlier: &Learning, review: Id) -> Note {
    let (text, id) = (one_line(&earlier.text, USED), review.short());
    NoteKind::Review.saying(format!(
        "Tacit: that may conflict with \"{text}\", and both are in use. To replace it: tacit review {id} accept; \
         to keep both: tacit review {id} keep"
    ))
}

pub fn how_to_make_standard() -> Note {
    NoteKind::Kept.saying("To make it a standard for your team: tacit remember \"…\" --scope org".into())
}

pub fn not_kept(sentence: &str, error: &Error) -> Note {
    use tacit_knowledge::Refusal::{NotInUse, WasErased};
    let why = match error {
        Error::Refused(NotInUse { id, .. }) => {
            format!("you had it forgotten · bring it back: tacit forget {} --undo", id.short())
        }
        Error::Refused(WasErased) => "you had it erased · bring it back: tacit remember".into(),
        other => format!("{other} · see: tacit doctor"),
    };
    NoteKind::Problem.saying(format!(
        "Tacit did not keep \"{}\": {}",
        one_line(&tacit_redact::mask(sentence).text, USED),
        one_line(&why, KEPT)
    ))
}

pub fn widening(reason: &str, review: Id) -> Note {
    NoteKind::Review.saying(format!("Tacit: {reason}. To use it everywhere: tacit review {} accept", review.short()))
}

pub fn place(reach: &Reach, machine: &Machine) -> String {
    match reach.project().and_then(|project| machine.projects.get(&project)) {
        Some(project) => format!("for {}", one_line(&project.name, USED)),
        None => "for every project".into(),
    }
}

fn quoted(checked: &Checked) -> String {
    format!("\"{}\"", one_line(&checked.learning.text, USED))
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
