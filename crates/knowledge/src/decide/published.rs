//! Takes up the lines that were published in a repository, and offers what they say of rules and guards.
//!
//! Invariant: a line becomes a fact. Its kind and its guards, and any change to what a person has accepted, are only
//! ever offered.

use std::collections::BTreeSet;

use super::anchors::with_earlier_fingerprints;
use super::edit::{cited, revised};
use super::{Decision, State, study, writable};
use crate::{
    Anchor, AnchorKind, Caller, Citation, Guard, Id, Learning, LearningEvent, PassageToLearn, Refusal, RequestedChange,
    Review, ReviewKind, Revision, Status, Time,
};

impl Learning {
    /// Whether some part of the offer differs both from the learning and from the last offer that a person answered.
    pub fn is_new_offer(&self, offer: &Revision) -> bool {
        fn is_new<T: PartialEq>(offered: Option<T>, own: T, answered: Option<T>) -> bool {
            offered.is_some_and(|offered| offered != own && Some(offered) != answered)
        }
        let none = Revision::default();
        let answered = self.settled.iter().rev().find_map(offered_in).unwrap_or(&none);
        let ids = |guards: &Vec<Guard>| BTreeSet::from_iter(guards.iter().map(|guard| guard.condition.id()));
        is_new(offer.text.as_ref(), &self.text, answered.text.as_ref())
            || is_new(offer.kind, self.kind, answered.kind)
            || is_new(offer.reach.as_ref(), &self.reach, answered.reach.as_ref())
            || is_new(offer.guards.as_ref().map(ids), ids(&self.guards), answered.guards.as_ref().map(ids))
    }

    /// What its published line offers, while that waits for a person.
    pub fn open_offer(&self) -> Option<&Revision> {
        self.reviews.iter().find_map(offered_in)
    }
}

fn offered_in(review: &Review) -> Option<&Revision> {
    match &review.change {
        Some(RequestedChange::Revise(offer)) if review.concern == ReviewKind::Published => Some(offer),
        _ => None,
    }
}

/// A line's key does not depend on its words, so a line that is reworded is still the same learning.
pub fn take_up<S: State>(state: &S, caller: &Caller, now: Time, line: PassageToLearn) -> Result<Decision, S::Error> {
    match state.with_key(caller.user.stream(), &line.key)? {
        Some(known) => Ok(Decision::about(&known, met_again(&known, line)?)),
        None => study::learn(state, caller, now, line),
    }
}

fn met_again(known: &Learning, line: PassageToLearn) -> Result<Vec<LearningEvent>, Refusal> {
    let was_retired = known.status == Status::Superseded && known.superseded_by.is_none();
    if !known.is_active() && !was_retired {
        return Ok(Vec::new());
    }
    // The line's citations vouch for the line's words, and not for others that a person has accepted.
    let is_same_claim = !known.is_stated() || known.text == line.text;
    let named = if is_same_claim { line.named } else { Vec::new() };
    let wording = Revision { text: Some(line.text), reach: Some(line.reach), ..Revision::default() };
    let reworded = revised(known, wording).filter(|_| !known.is_stated());
    // An anchor that already accepts what is cited stays, since it may accept what a person has confirmed too.
    let as_known = |citation: Citation| {
        let new = &citation.anchor;
        let accepts = |own: &&Anchor| {
            own.same_source(new) && own.kind == new.kind && new.accepted.iter().all(|one| own.accepted.contains(one))
        };
        match (known.anchors.iter().find(accepts), known.passage()) {
            _ if new.kind == AnchorKind::Passage && reworded.is_some() => citation,
            (Some(own), _) => Citation { anchor: own.clone(), ..citation },
            (None, Some(earlier)) if new.kind == AnchorKind::Passage => with_earlier_fingerprints(earlier, citation),
            (None, _) => citation,
        }
    };
    let citations: Vec<Citation> = [line.passage].into_iter().chain(named).map(as_known).collect();
    // What a person has cited in other files is theirs.
    let is_replaced = |own: &Anchor| {
        !known.is_stated() || own.kind == AnchorKind::Passage || citations.iter().any(|new| new.anchor.same_source(own))
    };
    let anchored = cited(&known.anchors, citations.clone(), is_replaced)?;
    Ok(was_retired
        .then_some(LearningEvent::StatusChanged(Status::Active))
        .into_iter()
        .chain(reworded)
        .chain(anchored)
        .collect())
}

/// Raises the offer unless it has been answered, and otherwise withdraws the one that waits.
pub fn offer<S: State>(
    state: &S,
    caller: &Caller,
    id: Id,
    mut offer: Revision,
    reason: String,
) -> Result<Decision, S::Error> {
    let learning = writable(state, caller, id)?;
    for guard in offer.guards.iter_mut().flatten() {
        // A guard that the person has paused stays paused.
        if let Some(own) = learning.guards.iter().find(|own| own.condition == guard.condition) {
            guard.clone_from(own);
        }
    }
    let event = if learning.is_active() && learning.is_new_offer(&offer) {
        let is_open = learning.open_offer() == Some(&offer);
        let review =
            Review { change: Some(RequestedChange::Revise(offer)), ..Review::new(ReviewKind::Published, None, reason) };
        (!is_open).then_some(LearningEvent::Raised(review))
    } else {
        // It names no change, so it does not count as a person's answer.
        let withdrawal = Review::new(ReviewKind::Published, None, "the repository no longer offers this");
        learning.open_offer().map(|_| LearningEvent::Settled(withdrawal))
    };
    Ok(Decision::about(&learning, event.filter(|_| learning.stream == caller.user.stream())))
}
