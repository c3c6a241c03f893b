//! The lines that a person is shown in their agent.

use tacit_knowledge::{Id, Kind, Learning, Machine, Reach, Receipt, Refusal};
use tacit_recall::{CheckedLearning, Context, one_line};

use crate::tally::HookStep;

/// Characters of a learning that are quoted when it is kept, and when it is used.
pub const KEPT: usize = 160;
const USED: usize = 60;

/// One line for the person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub text: String,
}

/// What a note is about.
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
    pub fn saying(self, text: String) -> Note {
        Note { kind: self, text }
    }
}

/// The notes that say what the agent was given, and whether any rules did not fit.
pub fn of_context(context: &Context, receipt: &Receipt, step: HookStep) -> Vec<Note> {
    let more = format!("tacit used {}", receipt.id.short());
    let mut parts = Vec::new();
    parts.extend(
        (!receipt.rules.is_empty() && (step == HookStep::Turn || !context.rules.is_empty()))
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
    if !context.unfinished.is_empty() {
        notes.push(
            NoteKind::Used.saying("Tacit told the agent where the last conversation stopped · tacit brief".into()),
        );
    }
    if context.rules_left_out > 0 && step != HookStep::ToolCall {
        let rules = count(context.rules_left_out, "rule");
        notes.push(
            NoteKind::Problem
                .saying(format!("Tacit had no room for {rules}, which will follow as room allows · {more}")),
        );
    }
    notes
}

/// Says that a learning was kept, and how to undo that. `replaced` is the learning that it superseded.
pub fn kept(learning: &Learning, replaced: Option<&Learning>, machine: &Machine) -> Note {
    let what = if learning.kind == Kind::Rule { "rule" } else { "fact" };
    let (text, id) = (one_line(&learning.text, KEPT), learning.id.short());
    let mut said = format!("Tacit kept your {what} {}: \"{text}\"", place(&learning.reach, machine));
    let guards = learning.guards.iter().filter(|guard| !guard.is_paused);
    said.extend(guards.map(|guard| format!(", with a guard that {}", one_line(&guard.condition.to_string(), KEPT))));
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

/// Asks whether the statement that was just kept should replace an `earlier` one.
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

pub fn not_kept(sentence: &str, refusal: Option<&Refusal>, error: &str) -> Note {
    let why = match refusal {
        Some(Refusal::NotInUse { id, .. }) => {
            format!("you had it forgotten · bring it back: tacit forget {} --undo", id.short())
        }
        Some(Refusal::WasErased) => "you had it erased · bring it back: tacit remember".into(),
        _ => format!("{error} · see: tacit doctor"),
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

/// Describes a reach, as in "for every project".
pub fn place(reach: &Reach, machine: &Machine) -> String {
    match reach.project().and_then(|project| machine.projects.get(&project)) {
        Some(project) => format!("for {}", one_line(&project.name, USED)),
        None => "for every project".into(),
    }
}

fn quoted(checked: &CheckedLearning) -> String {
    format!("\"{}\"", one_line(&checked.learning.text, USED))
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
