//! Notices a message that may be a correction, and asks the agent to word it.
//!
//! Invariant: no text of it is kept. To know it again in another conversation, the signs of its vector are.

use serde::{Deserialize, Serialize};
use tacit_knowledge::{Digest, Id, Incident, Learning, Time};
use tacit_language::Suspect;
use tacit_ledger::now;

use super::{NoteKind, Visit, tally};
use crate::Engine;
use crate::meaning::Space;

/// The chance from which the agent is asked.
const LIKELY: f32 = 0.34;
/// The cosine from which two sentences are taken for one correction.
const SAME: f32 = 0.55;
const MOST_SKETCHES: usize = 256;

const ASK: &str = "Tacit: this message may hold a correction. If it says how to work in later tasks too, the tool \
    `keep_correction` keeps it, given the user's words, a wording that stands alone, and guards if any fit.";

/// What is left of a correction that was noticed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sketch {
    conversation: Id,
    project: Option<Id>,
    embedder: Digest,
    at: Time,
    /// Whether each component of its vector is positive.
    signs: Vec<u64>,
}

impl Sketch {
    /// The share of signs that differ estimates the angle between the vectors.
    fn is_like(&self, other: &Self) -> bool {
        let differing: u32 = self.signs.iter().zip(&other.signs).map(|(a, b)| (a ^ b).count_ones()).sum();
        let angle = std::f32::consts::PI * differing as f32 / (self.signs.len() as f32 * 64.0);
        (self.project, self.embedder) == (other.project, other.embedder) && angle.cos() >= SAME
    }
}

impl Visit<'_> {
    /// The line for the agent, if the suspect is likely enough.
    pub(super) fn notice(&self, suspect: &Suspect) -> Option<String> {
        let Some((space, vector)) = self.engine.meaning.of_query(suspect.sentence, self.call.deadline).vector else {
            return (suspect.chance(None) >= LIKELY).then(|| ASK.into());
        };
        if suspect.chance(Some((space.model.embedder.identity(), &vector))) < LIKELY {
            return None;
        }
        if let Some(rule) = self.rule_like(&space, &vector) {
            return Some(self.ask_about(&rule));
        }
        Some(match self.conversations_like(&space, &vector) {
            0 => ASK.into(),
            1 => format!("{ASK} The user has said something like it in an earlier conversation."),
            earlier => format!("{ASK} The user has said something like it in {earlier} earlier conversations."),
        })
    }

    /// Counts the rule as broken, and returns the line that asks the agent for a guard.
    pub(super) fn ask_about(&self, rule: &Learning) -> String {
        let id = rule.id.short();
        // What opens a conversation is said in advance.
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

    fn rule_like(&self, space: &Space, vector: &[f32]) -> Option<Learning> {
        let (views, viewer) = (self.engine.ledger.views(), self.place.for_agent().viewer());
        let is_here = |rule: &Learning| rule.reach.includes(self.place.project());
        let rules = views.store.active_rules().flatten().filter(|rule| is_here(rule) && viewer.sees(rule));
        let scored = rules.filter_map(|rule| Some((space.vectors.cosine_with(Digest::of(&rule.text), vector)?, rule)));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(cosine, _)| *cosine >= SAME).map(|(_, rule)| rule)
    }

    /// Keeps a sketch of it, and counts the other conversations that had one like it.
    fn conversations_like(&self, space: &Space, vector: &[f32]) -> usize {
        let signs = vector.chunks(64).map(|some| some.iter().fold(0, |bits, x| bits << 1 | u64::from(*x > 0.0)));
        let embedder = Digest::of(space.model.embedder.identity());
        let own = Sketch {
            conversation: self.id,
            project: self.place.project(),
            embedder,
            at: now(),
            signs: signs.collect(),
        };
        self.engine.with_sketches(|all| {
            let mut others: Vec<Id> = all.iter().filter(|one| one.is_like(&own)).map(|one| one.conversation).collect();
            others.retain(|conversation| *conversation != self.id);
            others.sort();
            others.dedup();
            all.insert(0, own);
            others.len()
        })
    }
}

impl Engine {
    fn with_sketches<T>(&self, change: impl FnOnce(&mut Vec<Sketch>) -> T) -> T {
        let (id, mut held) = (Id::derive(&[b"sketches", &self.user.id.0]), self.tallies.sketches.lock());
        let all = held.get_or_insert_with(|| tally::load(self, id));
        all.retain(|sketch| sketch.at > now().before(self.settings.receipts_kept));
        let result = change(all);
        all.truncate(MOST_SKETCHES);
        tally::store(self, id, all);
        result
    }

    /// An erasure cannot tell which of them were of its text, so all go.
    pub(crate) fn forget_messages(&self) {
        self.recent_messages.forget(None);
        self.with_sketches(Vec::clear);
    }
}
