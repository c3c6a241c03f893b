//! Notices a message that may be a correction, and asks the agent to word it.

use tacit_conversation::notes::NoteKind;
use tacit_conversation::{CorrectionSketch, SAME_CORRECTION};
use tacit_embedding::VectorSpace;
use tacit_knowledge::{Digest, Incident, Learning};
use tacit_language::{CorrectionCandidate, LIKELY_CORRECTION};

use crate::conversation::Exchange;

const ASK: &str = "Tacit: this message may hold a correction. If it says how to work in later tasks too, the tool \
    `keep_correction` keeps it, given the user's words, a wording that stands alone, and guards if any fit.";

impl Exchange<'_> {
    /// The question for the agent, if the sentence is likely enough to be a correction.
    pub(super) fn notice(&self, suspect: &CorrectionCandidate) -> Option<String> {
        let Some((space, vector)) = self.service.embeddings.of_query(suspect.sentence, self.call.deadline).vector
        else {
            return (suspect.chance(None) >= LIKELY_CORRECTION).then(|| ASK.into());
        };
        if suspect.chance(Some((space.model.embedder.identity(), &vector))) < LIKELY_CORRECTION {
            return None;
        }
        if let Some(rule) = self.rule_like(&space, &vector) {
            return Some(self.ask_about(&rule));
        }
        let sketch = CorrectionSketch::new(self.id, self.place.project(), space.model.embedder.identity(), &vector);
        Some(match self.service.tallies.add_sketch(sketch, self.service.settings.receipts_kept) {
            0 => ASK.into(),
            1 => format!("{ASK} The user has said something like it in an earlier conversation."),
            earlier => format!("{ASK} The user has said something like it in {earlier} earlier conversations."),
        })
    }

    /// Counts the rule as broken, and returns the line that asks the agent for a guard.
    pub(super) fn ask_about(&self, rule: &Learning) -> String {
        let id = rule.id.short();
        // Before the agent has done any work, it cannot have broken the rule.
        let has_worked = self.with_tally(|tally| tally.has_worked);
        if has_worked && self.with_tally(|tally| tally.broken.insert(rule.id)) {
            self.count(vec![(rule.id, Incident::Broken)]);
            let note =
                format!("Tacit: you have had to repeat your rule {id}, so it counts as broken · see: tacit why {id}");
            self.with_tally(|tally| tally.notes.push(NoteKind::Kept.saying(note)));
        }
        format!(
            "Tacit: this message seems to repeat the rule {id}. If a guard could hold you to it, the tool `keep_correction` \
             offers one, given that id as `rule`. It also keeps a correction that is new."
        )
    }

    fn rule_like(&self, space: &VectorSpace, vector: &[f32]) -> Option<Learning> {
        let (views, viewer) = (self.service.records.views(), self.place.for_agent().viewer());
        let is_here = |rule: &Learning| rule.reach.includes(self.place.project());
        let rules = views.store.active_rules().flatten().filter(|rule| is_here(rule) && viewer.sees(rule));
        let scored = rules.filter_map(|rule| Some((space.vectors.cosine_with(Digest::of(&rule.text), vector)?, rule)));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(cosine, _)| *cosine >= SAME_CORRECTION).map(|(_, rule)| rule)
    }
}
