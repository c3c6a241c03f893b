//! Lets a person answer Tacit's questions with "tacit yes" or "tacit no".

use tacit_conversation::notes::{Note, NoteKind};
use tacit_conversation::{Offer, notes, reply_in};
use tacit_knowledge::{Id, Verdict};

use crate::conversation::Exchange;

impl Exchange<'_> {
    /// A note that asks for a reply, for each offered review that is still open.
    pub(super) fn show_offers(&self) -> Vec<Note> {
        let mut waiting = self.with_tally(|tally| std::mem::take(&mut tally.offers.waiting));
        waiting.retain(
            |offer| matches!(offer, Offer::Review { rule, review, .. } if self.service.reviews.is_open(*rule, *review)),
        );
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
            let note = NoteKind::Review.saying("Tacit was not waiting for an answer · see: tacit review".into());
            self.with_tally(|tally| tally.notes.push(note));
        }
        for offer in shown {
            match offer {
                Offer::AllowOnce(guards) if is_yes => {
                    self.with_tally(|tally| tally.stops.lifted.extend(guards));
                    line = "The user lets the call that Tacit stopped run once. It can be made again now.";
                }
                Offer::AllowOnce(_) => line = "The user does not allow the call that Tacit stopped.",
                Offer::Review { review, .. } => self.settle_in_background(review, is_yes),
            }
        }
        Some(line)
    }

    fn settle_in_background(&self, review: Id, is_yes: bool) {
        let (conversation, folder) = (self.id, self.place.folder.clone());
        let write = self.service.write_in_background(self.call, move |service, call| {
            let verdict = if is_yes { Verdict::Accept } else { Verdict::Reject };
            let note = match service.reviews.settle(
                call,
                folder.as_deref(),
                None,
                &review.to_string(),
                verdict,
                Default::default(),
            ) {
                Ok(rule) if is_yes => notes::kept(&rule.learning, None, &service.records.machine()),
                Ok(_) => NoteKind::Kept.saying("Tacit has dropped that".into()),
                Err(error) => NoteKind::Problem.saying(format!("Tacit could not do that: {error} · see: tacit review")),
            };
            service.tallies.with_tally(conversation, |tally| tally.notes.push(note));
        });
        // Wait briefly, so that the note can go with this answer.
        write.ok().and_then(|write| write.outcome(self.service, self.call));
    }
}
