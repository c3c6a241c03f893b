//! Changes to a learning that exists.

use super::Decision;
use crate::{Anchor, Citation, Edit, Learning, LearningEvent, Refusal, Revision, Status, limits};

pub fn decide(learning: &Learning, edit: Edit) -> Result<Decision, Refusal> {
    let resumes = edit.active == Some(true);
    if learning.status == Status::Forgotten || (learning.status == Status::Superseded && !resumes) {
        return Err(Refusal::NotInUse { id: learning.id, status: learning.status });
    }
    let mut events = Vec::from_iter(revised(learning, edit.revision));
    let (replaces_all, replaces_inferred) = (edit.citations.is_some(), edit.inferred.is_some());
    let is_replaced = |anchor: &Anchor| {
        replaces_all || (replaces_inferred && anchor.kind.is_inferred()) || edit.dropped.contains(anchor)
    };
    let citations = edit.citations.or(edit.inferred).into_iter().flatten().chain(edit.added);
    events.extend(cited(&learning.anchors, citations.collect(), is_replaced)?);
    match edit.active {
        Some(true) if !learning.is_active() => {
            // Activating an agent's proposal counts as stating it.
            events.extend((!learning.is_stated()).then_some(LearningEvent::Repeated));
            events.push(LearningEvent::StatusChanged(Status::Active));
        }
        Some(false) if learning.status != Status::Paused => events.push(LearningEvent::StatusChanged(Status::Paused)),
        _ => {}
    }
    Ok(Decision::about(learning, events))
}

/// The part of `wanted` that differs from the learning, if any does.
pub fn revised(learning: &Learning, wanted: Revision) -> Option<LearningEvent> {
    let revision = Revision {
        text: wanted.text.filter(|text| *text != learning.text),
        kind: wanted.kind.filter(|kind| *kind != learning.kind),
        reach: wanted.reach.filter(|reach| *reach != learning.reach),
        bank: wanted.bank.filter(|bank| *bank != learning.bank),
        at: wanted.at.filter(|at| *at != learning.at),
        guards: wanted.guards.filter(|guards| *guards != learning.guards),
    };
    (revision != Revision::default()).then_some(LearningEvent::Revised(revision))
}

/// Adds the citations that are new, and drops the `replaceable` anchors that are not cited again.
pub fn cited(
    anchors: &[Anchor],
    citations: Vec<Citation>,
    replaceable: impl Fn(&Anchor) -> bool,
) -> Result<Option<LearningEvent>, Refusal> {
    let cited_again = |anchor: &Anchor| citations.iter().any(|citation| citation.anchor.same_as(anchor));
    let dropped: Vec<Anchor> = anchors.iter().filter(|a| replaceable(a) && !cited_again(a)).cloned().collect();
    let mut added: Vec<Citation> = Vec::new();
    for citation in citations {
        if !anchors.iter().chain(added.iter().map(|c| &c.anchor)).any(|anchor| anchor.same_as(&citation.anchor)) {
            added.push(citation);
        }
    }
    limits::count("citations", anchors.len() + added.len() - dropped.len(), limits::CITATIONS)?;
    Ok((!added.is_empty() || !dropped.is_empty()).then_some(LearningEvent::Cited { added, dropped }))
}
