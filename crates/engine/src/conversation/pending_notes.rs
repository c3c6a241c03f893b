//! Gathers the notes that a person has yet to be shown.

use tacit_access::{Error, Result};
use tacit_conversation::notes::{KEPT, Note, NoteKind, count};
use tacit_knowledge::{Privacy, Review, ReviewKind};
use tacit_recall::one_line;

use crate::conversation::Exchange;

/// The most notes that are kept to be shown again, in case they did not arrive.
const MOST_UNSURE: usize = 5;

impl Exchange<'_> {
    /// The notes and offers of this turn, and those of earlier answers that may not have arrived.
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

    /// The announcements, and the daily reminders of open reviews and problems.
    pub(super) fn notes_for_person(&self) -> Result<Vec<Note>> {
        let service = self.service;
        let mut notes = self.announcements();
        let has_offer = notes.iter().any(|note| note.kind == NoteKind::Review);
        let waiting = service.tallies.once_a_day("reviews", || {
            // A document's instructions are already served as facts, so their reviews need no reminder. A published guard is
            // mentioned only once.
            let is_pressing =
                |review: &Review| !matches!(review.concern, ReviewKind::Instruction | ReviewKind::Published);
            let waiting = service.reviews.count_reviews(self.call, self.place.folder.as_deref(), is_pressing)?;
            let text = format!("Tacit has {} for you: tacit review", count(waiting, "question"));
            Ok::<_, Error>((waiting > 0).then(|| NoteKind::Review.saying(text)))
        })?;
        // If this prompt led to an offer, that replaces the day's reminder.
        notes.extend(waiting.filter(|_| !has_offer));
        notes.extend(self.note_of_published_guards()?);
        notes.extend(service.tallies.once_a_day("problems", || {
            let problem = service.health.problems()?.into_iter().next();
            let text = |problem: String| format!("Tacit needs attention: {} (tacit doctor)", one_line(&problem, KEPT));
            Ok::<_, Error>(problem.map(|problem| NoteKind::Problem.saying(text(problem))))
        })?);
        Ok(notes)
    }

    fn note_of_published_guards(&self) -> Result<Option<Note>> {
        if self.place.privacy == Privacy::Off {
            return Ok(None);
        }
        let service = self.service;
        let rules = service.publishing.count_offers(&self.place, |offer| service.tallies.is_first_mention(offer))?;
        let text = format!(
            "Tacit: this repository offers new guards for {}. None holds until you accept it: tacit review",
            count(rules, "rule")
        );
        Ok((rules > 0).then(|| NoteKind::Review.saying(text)))
    }
}
