//! Turns a document's passages into learnings, and retires those that the document no longer has.
//!
//! Invariant: a passage becomes a fact, whatever it says. Studying never undoes what a person has done with one.

use super::anchors::with_earlier_fingerprints;
use super::edit::cited;
use super::{Decision, State, was_erased, writable};
use crate::{
    Bank, Caller, Event, Form, Id, Kind, Learning, LearningEvent, PassageToLearn, Privacy, Refusal, Remembered,
    RequestedChange, Review, ReviewKind, Revision, Status, StreamId, Time, twin_digest,
};

pub fn learn<S: State>(state: &S, caller: &Caller, now: Time, studied: PassageToLearn) -> Result<Decision, S::Error> {
    let (stream, project) = (StreamId::User(caller.user), studied.passage.anchor.project);
    if state.machine().privacy(Some(project)) == Privacy::Off {
        return Err(Refusal::ProjectOff.into());
    }
    if let Some(known) = state.with_key(stream, &studied.key)? {
        return Ok(Decision::about(&known, met_again(&known, studied)));
    }
    // A passage's key changes after a project merge or stricter masking, so look it up by its text too.
    let is_same = |twin: &Learning| twin.passage().is_some_and(|passage| passage.same_source(&studied.passage.anchor));
    let mut twins = state.twins(stream, twin_digest(&studied.text))?.into_iter().filter(is_same);
    if let Some(stated) = twins.find(Learning::is_stated) {
        return Ok(Decision::about(&stated, []));
    }
    let is_removed = |twin: &Learning| {
        matches!(twin.status, Status::Forgotten | Status::Paused)
            && twin.passage().is_some_and(|own| own.project == project)
    };
    for digest in &studied.twin_digests {
        if let Some(removed) = state.twins(stream, *digest)?.into_iter().find(is_removed) {
            return Ok(Decision::about(&removed, []));
        }
    }
    for digest in &studied.erasure_digests {
        if was_erased(state, caller, *digest)? {
            return Err(Refusal::WasErased.into());
        }
    }
    let offer = offer(&studied);
    let PassageToLearn { id, key, text, reach, passage, named, at, .. } = studied;
    let (kind, form, status, bank) = (Kind::Fact, Form::Note, Status::Active, Bank::general());
    let remembered = Remembered {
        key: Some(key),
        text,
        kind,
        form,
        status,
        reach,
        bank,
        project: Some(project),
        at: at.unwrap_or(now),
    };
    let anchored = cited(&[], [passage].into_iter().chain(named).collect(), |_| false)?;
    let events = [LearningEvent::Remembered(Box::new(remembered))]
        .into_iter()
        .chain(anchored)
        .chain(offer.map(LearningEvent::Raised));
    Ok(Decision::new(stream, Some(id), events.map(|event| Event::Learning(id, event)).collect()))
}

fn offer(studied: &PassageToLearn) -> Option<Review> {
    let guards = Some(studied.guards.clone()).filter(|guards| !guards.is_empty());
    let reason = format!("{} gives this as an instruction", studied.passage.anchor.path);
    studied.is_instruction.then(|| Review {
        change: Some(RequestedChange::Revise(Revision { kind: Some(Kind::Rule), guards, ..Revision::default() })),
        ..Review::new(ReviewKind::Instruction, None, reason)
    })
}

/// Offers the passage's guards, if its offer is still open or it has become a rule without guards.
fn offer_of_guards(known: &Learning, studied: &PassageToLearn) -> Option<Review> {
    let mut offer = offer(studied).filter(|_| known.is_active() && !studied.guards.is_empty())?;
    let was_guarded =
        |review: &Review| matches!(&review.change, Some(RequestedChange::Revise(change)) if change.guards.is_some());
    let is_open = known.kind == Kind::Rule || known.reviews.iter().any(|open| open.asks_the_same_as(&offer));
    if known.kind == Kind::Rule {
        (offer.concern, offer.reason) = (ReviewKind::Request, "a guard is offered for this rule".into());
    }
    (is_open && known.guards.is_empty() && !known.reviews.iter().chain(&known.settled).any(was_guarded))
        .then_some(offer)
}

/// Updates a known passage. Its anchors in code are not refreshed, since rereading it proves nothing of the code.
fn met_again(known: &Learning, studied: PassageToLearn) -> Vec<LearningEvent> {
    let was_retired = known.status == Status::Superseded && known.superseded_by.is_none();
    let earlier = known.passage().filter(|_| known.is_active() || was_retired);
    let is_new =
        |earlier: &&crate::Anchor| studied.passage.anchor.accepted.iter().all(|now| !earlier.accepted.contains(now));
    let moved = earlier.filter(is_new).map(|earlier| LearningEvent::Cited {
        added: vec![with_earlier_fingerprints(earlier, studied.passage.clone())],
        dropped: vec![earlier.clone()],
    });
    let offered = offer_of_guards(known, &studied).map(LearningEvent::Raised);
    was_retired
        .then_some(LearningEvent::StatusChanged(Status::Active))
        .into_iter()
        .chain(moved)
        .chain(offered)
        .collect()
}

/// Sets aside a learning whose document no longer says it. It comes back if the passage does.
pub fn retire<S: State>(state: &S, caller: &Caller, id: Id) -> Result<Decision, S::Error> {
    let learning = writable(state, caller, id)?;
    let goes = learning.is_active() && learning.passage().is_some() && !learning.is_stated();
    Ok(Decision::about(&learning, goes.then_some(LearningEvent::StatusChanged(Status::Superseded))))
}
