//! Finds a learning's words elsewhere in the log, so that they can be erased with it.

use std::collections::BTreeSet;

use tacit_access::{Error, Result};
use tacit_knowledge::{AnchorKind, Event, Id, Learning, LearningEvent, RecordedEvent, ReviewKind};
use tacit_ledger::Call;

use crate::archive::Archive;

/// Replaces an erased line in a cited text.
const ERASED: &str = "[erased]";
/// A text with fewer words is too common to search for.
const FEWEST_WORDS: usize = 3;
/// A line of a cited text is erased if it shares this many consecutive words with the learning.
const RUN: usize = 5;

#[derive(Default)]
pub struct RelatedRecords {
    /// Curation's rewordings of the learning, unless a person has stated them. They are erased too.
    pub copies: Vec<Learning>,
    /// The user's observations that quote the learning in full. They are erased too.
    pub observations: Vec<Id>,
    /// Events of other learnings, with the erased lines taken out of their cited texts.
    pub rewritten: Vec<RecordedEvent>,
    /// The other learnings that still have much the same words.
    pub learnings: BTreeSet<Id>,
}

/// Every wording that a learning had, and the passage that it was studied from, each as its words.
struct Wordings(Vec<Vec<String>>);

impl Archive {
    pub(crate) fn records_related_to(&self, call: &Call, learning: &Learning) -> Result<RelatedRecords> {
        let (wordings, mut related) = (Wordings::of(self.records.history(learning.id)?), RelatedRecords::default());
        let is_own = |stream| !call.caller.shares(stream) && !call.caller.follows(stream);
        let mut streams = self.records.log().streams()?;
        streams.retain(|stream| call.caller.may_read(*stream));
        for stream in streams {
            self.records.log().each_event::<Error>(stream, 0, |mut event| {
                let Some(body) = event.body.as_mut().filter(|_| !event.envelope.subjects.contains(&learning.id)) else {
                    return Ok(true);
                };
                match body {
                    Event::Learning(id, LearningEvent::Cited { added, .. }) => {
                        let mut has_changed = false;
                        for citation in added.iter_mut() {
                            if let Some(text) = wordings.taken_out_of(&citation.text) {
                                (citation.text, citation.partial, has_changed) = (text, true, true);
                            }
                        }
                        match has_changed {
                            true if is_own(stream) => related.rewritten.push(event),
                            true => drop(related.learnings.insert(*id)),
                            false => {}
                        }
                    }
                    &mut Event::Learning(id, _) => {
                        related
                            .learnings
                            .extend(body.texts_mut().iter().any(|text| wordings.are_like(text)).then_some(id));
                    }
                    Event::Observed(seen) if stream == self.principal.user.stream() => {
                        let id = seen.id;
                        related
                            .observations
                            .extend(body.texts_mut().iter().any(|text| wordings.are_in(&words(text))).then_some(id));
                    }
                    _ => {}
                }
                Ok(true)
            })?;
        }
        for other in self.records.views().store.lessons_in(self.principal.user.stream()) {
            let other = other?;
            let mut reviews = other.reviews.iter().chain(&other.settled);
            let is_copy =
                reviews.any(|review| (review.concern, review.other) == (ReviewKind::Supersession, Some(learning.id)));
            if is_copy && !other.is_stated() {
                related.learnings.remove(&other.id);
                related.copies.push(other);
            }
        }
        Ok(related)
    }
}

impl Wordings {
    fn of(history: Vec<RecordedEvent>) -> Self {
        let texts = history.into_iter().flat_map(|event| match event.body {
            Some(Event::Learning(_, LearningEvent::Remembered(new))) => vec![new.text],
            Some(Event::Learning(_, LearningEvent::Revised(revision))) => Vec::from_iter(revision.text),
            Some(Event::Learning(_, LearningEvent::Cited { added, .. })) => added
                .into_iter()
                .filter(|citation| citation.anchor.kind == AnchorKind::Passage)
                .map(|citation| citation.text)
                .collect(),
            _ => Vec::new(),
        });
        Self(texts.map(|text| words(&text)).filter(|words| words.len() >= FEWEST_WORDS).collect())
    }

    fn are_in(&self, text: &[String]) -> bool {
        self.0.iter().any(|wording| has_run(text, wording))
    }

    /// Whether the text contains a wording, or has three quarters of its words and is not much longer.
    fn are_like(&self, text: &str) -> bool {
        let text = words(text);
        let is_like = |wording: &Vec<String>| {
            text.len() <= 3 * wording.len()
                && 4 * wording.iter().filter(|word| text.contains(word)).count() >= 3 * wording.len()
        };
        self.are_in(&text) || self.0.iter().any(is_like)
    }

    /// The text without the lines that are part of a wording. `None` if it has none.
    fn taken_out_of(&self, text: &str) -> Option<String> {
        let has_whole = self.are_in(&words(text));
        let is_part = |line: &str| {
            let line = words(line);
            let is_within = |run: &[String]| self.0.iter().any(|wording| has_run(wording, run));
            // The last line of a wrapped passage may be one word.
            let is_whole_line = (line.len() >= FEWEST_WORDS || (has_whole && !line.is_empty())) && is_within(&line);
            is_whole_line || self.are_in(&line) || line.windows(RUN).any(is_within)
        };
        let lines =
            || text.lines().map(|line| if is_part(line) { ERASED } else { line }).collect::<Vec<_>>().join("\n");
        text.lines().any(is_part).then(lines)
    }
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn has_run(words: &[String], run: &[String]) -> bool {
    words.windows(run.len()).any(|window| window == run)
}
