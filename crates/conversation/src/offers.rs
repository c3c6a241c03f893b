//! Questions that a person answers with a short reply, where their agent has no dialog for them.
//!
//! Invariant: a reply counts only as the person's very next message after the note that offered it.

use tacit_knowledge::{Digest, Id, Kind, Status};
use tacit_recall::guards::Trial;
use tacit_recall::{OpenReview, one_line};

use crate::notes;

const MOST_WAITING: usize = 8;
/// How many characters of a rule or a guard are shown. No correction is longer, so the person sees all that they
/// approve.
pub const LONGEST_WORDING: usize = 500;

/// Something that the person can accept by replying "tacit yes".
#[derive(Clone, PartialEq)]
pub enum Offer {
    /// To accept a review of this rule.
    Review { rule: Id, review: Id, question: String },
    /// To lift these guards for one call.
    AllowOnce(Vec<Digest>),
}

/// A conversation's offers. They are only ever held in memory, and a review that is lost here still waits in `tacit review`.
#[derive(Clone, Default, PartialEq)]
pub struct Offers {
    pub waiting: Vec<Offer>,
    pub shown: Vec<Offer>,
}

impl Offers {
    /// Queues an offer, to be shown with the next notes.
    pub fn add(&mut self, offer: Offer) {
        self.waiting.retain(|earlier| *earlier != offer);
        self.waiting.truncate(MOST_WAITING - 1);
        self.waiting.push(offer);
    }

    /// Makes this the only offer that a reply answers, so that one "yes" cannot both lift a guard and make a rule.
    pub fn show(&mut self, offer: Offer) {
        self.shown = vec![offer];
    }
}

impl Offer {
    pub fn of(open: &OpenReview, machine: &tacit_knowledge::Machine) -> Self {
        let rule = &open.learning.learning;
        let words = one_line(&rule.text, LONGEST_WORDING);
        let mut question = match rule.status == Status::Proposed || rule.kind == Kind::Fact {
            true => {
                format!("Tacit can keep this as a rule {}: \"{words}\"", notes::place(&rule.reach, machine))
            }
            false => format!("Tacit can guard your rule \"{words}\""),
        };
        let replaced = open.other.iter().map(|other| one_line(&other.learning.text, LONGEST_WORDING));
        question.extend(replaced.map(|words| format!(", in place of \"{words}\"")));
        question.extend(open.trials.iter().map(|trial| format!(" · {}", one_line(&of_trial(trial), LONGEST_WORDING))));
        Self::Review { rule: rule.id, review: open.id, question }
    }
}

fn of_trial(trial: &Trial) -> String {
    let at_most = if trial.is_at_most && trial.stopped > 0 { "at most " } else { "" };
    let latest = trial.examples.first().map(|call| format!(", last `{}`", one_line(call, 60))).unwrap_or_default();
    format!(
        "its guard {}, and would have stopped {at_most}{} of {} recent calls{latest}",
        trial.condition, trial.stopped, trial.calls
    )
}

/// Whether the prompt starts with "tacit yes" (true) or "tacit no" (false) as a sentence of its own.
pub fn reply_in(prompt: &str) -> Option<bool> {
    let first = prompt.trim().trim_start_matches(['"', '`']).split(['\n', '.', ',', '!', '"', '`']).next()?;
    match first.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
        ["tacit", "yes"] => Some(true),
        ["tacit", "no"] => Some(false),
        _ => None,
    }
}
