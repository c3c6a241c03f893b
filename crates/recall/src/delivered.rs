//! What a conversation has been given, so that nothing is repeated and what stops holding is retracted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tacit_knowledge::{Digest, Id, Kind, Status};

use crate::documents::section_of;
use crate::{CheckedLearning, Context, Presentation, Result, Search};

/// Beyond this many, a learning is no longer tracked, and may be repeated.
const MOST_TRACKED: usize = 4_096;

/// Invariant: it holds no text, so erasure has nothing to remove from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(Id, Entry)>", into = "Vec<(Id, Entry)>")]
pub struct DeliveredLearnings(BTreeMap<Id, Entry>);

/// A learning as it stood when it was given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    kind: Kind,
    revisions: u32,
    outdated: bool,
    hold: DeliveryState,
    /// It was only a line of the briefing, so it is given again in full if its mistake is made.
    #[serde(default)]
    is_line: bool,
    /// Set if only a pointer to this section was given.
    #[serde(default)]
    section: Option<Digest>,
}

/// How sure it is that the agent has a learning.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DeliveryState {
    Sure,
    /// It was sent through a hook whose output may not reach the model.
    Unsure,
    /// The agent may have only a summary of it.
    Lost,
}

/// Something that was given, and no longer holds. It is named by its id alone, since its text may have been erased.
#[derive(Clone, Debug)]
pub struct Retraction {
    pub id: Id,
    pub why: &'static str,
}

impl From<Vec<(Id, Entry)>> for DeliveredLearnings {
    fn from(entries: Vec<(Id, Entry)>) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl From<DeliveredLearnings> for Vec<(Id, Entry)> {
    fn from(given: DeliveredLearnings) -> Self {
        given.0.into_iter().collect()
    }
}

impl DeliveredLearnings {
    pub fn lose(&mut self, kinds: &[Kind]) {
        self.0
            .values_mut()
            .filter(|entry| kinds.contains(&entry.kind))
            .for_each(|entry| entry.hold = DeliveryState::Lost);
    }

    pub fn lose_these(&mut self, ids: &[Id]) {
        for id in ids {
            self.0.entry(*id).and_modify(|entry| entry.hold = DeliveryState::Lost);
        }
    }

    pub fn add(&mut self, checked: &CheckedLearning, hold: DeliveryState) {
        let learning = &checked.learning;
        if self.0.len() < MOST_TRACKED || self.0.contains_key(&learning.id) {
            let outdated = checked.freshness().is_outdated();
            let (kind, revisions, section) = (learning.kind, learning.revisions, pointed_section(checked));
            self.0.insert(learning.id, Entry { kind, revisions, outdated, hold, is_line: false, section });
        }
    }

    /// Notes that a context has been sent. A retraction that may not have arrived will be made again.
    pub fn record(&mut self, context: &Context, hold: DeliveryState) {
        for retraction in context.retracted.iter().filter(|_| hold == DeliveryState::Sure) {
            self.0.remove(&retraction.id);
        }
        let sent = context.rules.iter().chain(&context.references).chain(&context.outdated);
        sent.for_each(|checked| self.add(checked, hold));
        for line in &context.briefing {
            self.add(line, hold);
            self.0.entry(line.learning.id).and_modify(|entry| entry.is_line = true);
        }
    }

    /// Whether the agent has the current version, at least as surely as sending it with `hold` would ensure.
    fn has(&self, checked: &CheckedLearning, hold: DeliveryState) -> bool {
        let (is_held, section) =
            (|entry: &Entry| entry.hold == DeliveryState::Sure || entry.hold == hold, pointed_section(checked));
        let is_as_given = |entry: &Entry| {
            (entry.revisions, entry.outdated) == (checked.learning.revisions, checked.freshness().is_outdated())
                && !(entry.is_line && checked.matched.is_some())
                && (entry.section.is_none() || section.is_some())
        };
        self.0.get(&checked.learning.id).is_some_and(|entry| is_held(entry) && is_as_given(entry))
            || section.is_some() && self.0.values().any(|entry| entry.section == section && is_held(entry))
    }

    /// Whether the agent still has a reference, and so also the preamble on how to use references.
    fn has_frame(&self) -> bool {
        self.0.values().any(|entry| {
            entry.kind == Kind::Fact && entry.hold == DeliveryState::Sure && !entry.is_line && !entry.outdated
        })
    }
}

fn pointed_section(checked: &CheckedLearning) -> Option<Digest> {
    section_of(&checked.learning).filter(|_| matches!(checked.shown, Presentation::Pointer(_)))
}

impl Search<'_> {
    /// Adds what has changed since it was given, and takes out what the agent still has.
    pub(crate) fn reconcile(
        &self,
        context: &mut Context,
        given: &DeliveredLearnings,
        hold: DeliveryState,
    ) -> Result<()> {
        context.has_frame = given.has_frame();
        for (&id, entry) in &given.0 {
            let mut retract = |why| context.retracted.push(Retraction { id, why });
            let learning = match self.store.learning(id)? {
                Some(learning) if learning.is_active() && !self.set_aside.contains(&id) => learning,
                gone => {
                    retract(match gone.map(|learning| learning.status) {
                        Some(Status::Superseded) => "has been replaced",
                        Some(Status::Paused) => "has been paused",
                        _ => "has been removed",
                    });
                    continue;
                }
            };
            let is_revised = learning.revisions != entry.revisions;
            if is_revised {
                retract("has been changed");
            }
            let mut listed =
                context.rules.iter().chain(&context.briefing).chain(&context.references).chain(&context.outdated);
            if listed.any(|checked| checked.learning.id == id) || learning.kind == Kind::Rule {
                continue;
            }
            let may_give = self.may_give(&learning);
            let checked = self.check(learning)?;
            match checked.freshness().is_outdated() {
                true if !may_give && !entry.outdated && !is_revised => retract("is out of date"),
                true if may_give && (!entry.outdated || entry.hold == DeliveryState::Unsure) => {
                    context.outdated.push(checked)
                }
                false if may_give && entry.hold == DeliveryState::Unsure => {
                    let shown = entry.section.and_then(|_| self.pointer(&checked)).unwrap_or_default();
                    context.references.push(CheckedLearning { shown, ..checked });
                }
                _ => {}
            }
        }
        for list in [&mut context.rules, &mut context.briefing, &mut context.references, &mut context.outdated] {
            context.held.extend(list.extract_if(.., |checked| given.has(checked, hold)));
        }
        Ok(())
    }
}
