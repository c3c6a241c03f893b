//! Questions that a person answers with a short reply, where their agent has no dialog for them.
//!
//! Invariant: a reply counts only as the person's very next message after the note that offered it.

use tacit_knowledge::{Digest, Id, Kind, Status, Verdict};
use tacit_recall::one_line;

use super::{Note, NoteKind, Visit, notes};
use crate::{OpenReview, Trial};

const MOST_WAITING: usize = 8;
/// Characters of a wording or a guard. A correction's wording is never longer, so the person sees all of it.
pub const LONGEST_WORDING: usize = 500;

#[derive(Clone, PartialEq)]
pub enum Offer {
    /// To accept a review of this rule.
    Review { rule: Id, review: Id, question: String },
    /// To lift these guards for one call.
    Lift(Vec<Digest>),
}

/// A conversation's offers. They are only ever held in memory, and a review that is lost here still waits in `tacit review`.
#[derive(Clone, Default, PartialEq)]
pub struct Offers {
    waiting: Vec<Offer>,
    shown: Vec<Offer>,
}

impl Offers {
    /// It is shown with the next notes.
    pub fn add(&mut self, offer: Offer) {
        self.waiting.retain(|earlier| *earlier != offer);
        self.waiting.truncate(MOST_WAITING - 1);
        self.waiting.push(offer);
    }

    /// One "yes" must not both lift a guard and make a rule, so this takes the place of the others.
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
        trial.demand, trial.stopped, trial.calls
    )
}

/// "tacit yes" or "tacit no", alone or as the first sentence.
fn reply_in(prompt: &str) -> Option<bool> {
    let first = prompt.trim().trim_start_matches(['"', '`']).split(['\n', '.', ',', '!', '"', '`']).next()?;
    match first.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
        ["tacit", "yes"] => Some(true),
        ["tacit", "no"] => Some(false),
        _ => None,
    }
}

impl Visit<'_> {
    /// The notes that offer a reply for each review that a dialog has not settled meanwhile.
    pub(super) fn show_offers(&self) -> Vec<Note> {
        let mut waiting = self.with_tally(|tally| std::mem::take(&mut tally.offers.waiting));
        waiting
            .retain(|offer| matches!(offer, Offer::Review { rule, review, .. } if self.engine.is_open(*rule, *review)));
        let note = |offer: &Offer| {
            let Offer::Review { question, .. } = offer else { return None };
            Some(NoteKind::Review.saying(format!("{question} · Reply \"tacit yes\" or \"tacit no\"")))
        };
        let notes = waiting.iter().filter_map(note).collect();
        if !waiting.is_empty() {
            self.with_tally(|tally| {
                tally.offers.shown.retain(|earlier| matches!(earlier, Offer::Review { .. }));
                tally.offers.shown.extend(waiting);
            });
        }
        notes
    }

    /// Acts on a person's message if it is a reply. Returns what the agent needs to know to make sense of it.
    pub(super) fn take_reply(&self, prompt: &str) -> Option<&'static str> {
        let shown = self.with_tally(|tally| std::mem::take(&mut tally.offers.shown));
        let is_yes = reply_in(prompt)?;
        let mut line = "The user's reply answers a question of Tacit's, and needs nothing from you.";
        if shown.is_empty() {
            let note = NoteKind::Review.saying("Tacit had not just asked you anything · see: tacit review".into());
            self.with_tally(|tally| tally.notes.push(note));
        }
        for offer in shown {
            match offer {
                Offer::Lift(guards) if is_yes => {
                    self.with_tally(|tally| tally.stops.lifted.extend(guards));
                    line = "The user lets the call that Tacit stopped run once. It can be made again now.";
                }
                Offer::Lift(_) => line = "The user does not allow the call that Tacit stopped.",
                Offer::Review { review, .. } => self.settle_beside(review, is_yes),
            }
        }
        Some(line)
    }

    fn settle_beside(&self, review: Id, is_yes: bool) {
        let (conversation, folder) = (self.id, self.place.folder.clone());
        let write = self.engine.write_beside(self.call, move |engine, call| {
            let verdict = if is_yes { Verdict::Accept } else { Verdict::Reject };
            let note = match engine.settle(call, folder.as_deref(), &review.to_string(), verdict) {
                Ok(rule) if is_yes => notes::kept(&rule.learning, None, &engine.machine()),
                Ok(_) => NoteKind::Kept.saying("Tacit has dropped that".into()),
                Err(error) => NoteKind::Problem.saying(format!("Tacit could not do that: {error} · see: tacit review")),
            };
            engine.with_tally(conversation, |tally| tally.notes.push(note));
        });
        write.ok().and_then(|write| write.outcome(self.engine, self.call));
    }
}
