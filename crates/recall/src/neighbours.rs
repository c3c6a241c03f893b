//! Follows the graph a step or two, from what matches a request to what belongs with it.

use std::collections::BTreeMap;

use tacit_knowledge::{Anchor, AnchorKind, AnchorPart, Facet, Id, Learning, ReachContext};

use crate::{Candidate, Result, Search};

/// The most learnings that are read for one file, label or piece of evidence.
const WIDTH: usize = 32;
/// If more learnings than this cite the same part of a file, the link between them is weak.
const CROWD: usize = 4;
/// Limits the learnings, anchors and files from which a step is taken.
const MOST_STARTS: usize = 8;

pub type Neighbours = BTreeMap<Id, Neighbour>;

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub strength: Strength,
    pub steps: u8,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Strength {
    /// They share a file, a cause or a resolution. This only helps a learning that nearly matches.
    Weak,
    /// They cite the same code, or are a principle and its fix. The neighbour inherits this relevance.
    Strong(f32),
}

impl Search<'_> {
    pub(crate) fn add_tied_to_files(
        &self,
        neighbours: &mut Neighbours,
        situation: &ReachContext,
        strength: Strength,
    ) -> Result<()> {
        let Some(project) = situation.project else { return Ok(()) };
        for path in situation.paths.iter().take(MOST_STARTS * 2) {
            for learning in self.readable(self.store.citing(project, path)).take(WIDTH) {
                let learning = learning?;
                if learning.anchors.iter().any(|anchor| anchor.path == *path && anchor.kind != AnchorKind::Passage) {
                    add(neighbours, learning.id, Neighbour { strength, steps: 1 });
                }
            }
        }
        Ok(())
    }

    pub(crate) fn add_tied_to<'c>(
        &self,
        neighbours: &mut Neighbours,
        seeds: impl Iterator<Item = &'c Candidate>,
        most_steps: u8,
    ) -> Result<()> {
        let mut starts = Vec::new();
        for seed in seeds.take(if most_steps == 0 { 0 } else { MOST_STARTS }) {
            starts.extend(self.learning(seed.signal.id)?.map(|learning| (learning, Strength::Strong(seed.relevance))));
        }
        let mut seen: Vec<Id> = starts.iter().map(|(learning, _)| learning.id).collect();
        for steps in 1..=most_steps {
            let mut next = Vec::new();
            for (start, reached_by) in starts.iter().filter(|(start, _)| self.may_give(start)).take(MOST_STARTS) {
                for (other, is_strong) in self.companions(start)?.into_iter().filter(|(o, _)| !seen.contains(&o.id)) {
                    let strength = if is_strong { *reached_by } else { Strength::Weak };
                    add(neighbours, other.id, Neighbour { strength, steps });
                    next.push((other, strength));
                }
            }
            next.sort_by_key(|(_, strength)| *strength == Strength::Weak);
            seen.extend(next.iter().map(|(learning, _)| learning.id));
            starts = next;
        }
        Ok(())
    }

    /// The learning's neighbours, each with whether the link is strong.
    fn companions(&self, learning: &Learning) -> Result<Vec<(Learning, bool)>> {
        let read = |others: &mut dyn Iterator<Item = tacit_store::Result<Learning>>| -> Result<Vec<Learning>> {
            let mut others = self.readable(others).take(WIDTH).collect::<tacit_store::Result<Vec<_>>>()?;
            others.retain(|other| other.id != learning.id && self.may_give(other));
            Ok(others)
        };
        let mut companions = Vec::new();
        if learning.lesson.is_some() {
            let mut grounds = learning.drawn_from().iter().filter_map(|id| self.store.learning(*id).transpose());
            companions.extend(read(&mut self.store.resting_on(learning.id))?.into_iter().map(|other| (other, true)));
            companions.extend(read(&mut grounds)?.into_iter().map(|other| (other, true)));
        }
        for anchor in learning.anchors.iter().filter(|anchor| is_about_content(anchor)).take(MOST_STARTS) {
            let others = read(&mut self.store.citing(anchor.project, &anchor.path))?;
            let is_on_file = |other: &Anchor| other.path == anchor.path && is_about_content(other);
            let on_part = |other: &Learning| {
                anchor.part != AnchorPart::File && other.anchors.iter().any(|a| is_on_file(a) && a.part == anchor.part)
            };
            let is_crowded = others.iter().filter(|other| on_part(other)).count() > CROWD;
            for other in others.into_iter().filter(|other| other.anchors.iter().any(is_on_file)) {
                let is_strong = on_part(&other) && !is_crowded;
                companions.push((other, is_strong));
            }
        }
        for label in [Facet::Cause, Facet::Resolution].into_iter().filter_map(|facet| learning.label(facet)) {
            companions.extend(read(&mut self.store.labelled(label))?.into_iter().map(|other| (other, false)));
        }
        Ok(companions)
    }
}

/// Sharing a document, or only naming the same file, does not link two learnings.
fn is_about_content(anchor: &Anchor) -> bool {
    matches!(anchor.kind, AnchorKind::Cited | AnchorKind::Content)
}

/// Records a link, unless the learning already has one that is at least as strong.
fn add(neighbours: &mut Neighbours, id: Id, new: Neighbour) {
    let known = neighbours.entry(id).or_insert(new);
    if new.strength > known.strength {
        *known = new;
    }
}
