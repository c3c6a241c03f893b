//! Raises reviews, and applies a person's verdict on one.

use super::edit::revised;
use super::{Decision, State, changeable, writable};
use crate::{
    Caller, Event, Id, Learning, LearningEvent, Reach, Refusal, RequestedChange, Review, ReviewKind, Revision, Status,
    Supersession, Switch, Verdict,
};

impl Learning {
    /// Whether a person was asked about the two, and kept both.
    pub fn is_kept_beside(&self, other: &Self) -> bool {
        let is_settled = |one: &Self, other: &Self| {
            one.settled
                .iter()
                .any(|review| review.concern == ReviewKind::Contradiction && review.other == Some(other.id))
        };
        is_settled(self, other) || is_settled(other, self)
    }
}

pub fn doubt<S: State>(state: &S, caller: &Caller, id: Id) -> Result<Decision, S::Error> {
    let learning = writable(state, caller, id)?;
    let reason = "an earlier version picked this up from a message, and it may not have been meant to last";
    let review = Review::new(ReviewKind::Proposal, None, reason);
    let is_new = learning.is_active() && !learning.was_asked(&review);
    let events = [LearningEvent::Raised(review), LearningEvent::StatusChanged(Status::Proposed)];
    Ok(Decision::about(&learning, events.into_iter().filter(|_| is_new)))
}

/// A later request takes the place of one that still waits.
pub fn request<S: State>(state: &S, caller: &Caller, id: Id, change: RequestedChange) -> Result<Decision, S::Error> {
    state.machine().consent.require(Switch::Remember)?;
    let learning = writable(state, caller, id)?;
    if !learning.is_active() {
        return Err(Refusal::NotInUse { id, status: learning.status }.into());
    }
    let (change, reason) = match change {
        RequestedChange::Forget => (RequestedChange::Forget, "an agent asks that it be forgotten"),
        RequestedChange::Revise(wanted) => match revised(&learning, wanted) {
            Some(LearningEvent::Revised(revision)) if revision.guards.is_some() && revision.kind.is_none() => {
                (RequestedChange::Revise(revision), "a guard is offered for this rule")
            }
            Some(LearningEvent::Revised(revision)) => {
                (RequestedChange::Revise(revision), "an agent asks that it be changed")
            }
            _ => return Ok(Decision::about(&learning, [])),
        },
    };
    let review = Review { change: Some(change), ..Review::new(ReviewKind::Request, None, reason) };
    Ok(Decision::about(&learning, (!learning.reviews.contains(&review)).then_some(LearningEvent::Raised(review))))
}

/// Applies a person's verdict. If the other learning is in another stream, a second command must supersede it.
pub fn settle<S: State>(
    state: &S,
    caller: &Caller,
    id: Id,
    review: Review,
    verdict: Verdict,
) -> Result<Decision, S::Error> {
    let learning = changeable(state, caller, id, "settle a review")?;
    // A colleague may have settled it first.
    if caller.shares(learning.stream)
        && learning.status != Status::Proposed
        && !learning.reviews.contains(&review)
        && review.concern != ReviewKind::Outdated
    {
        return Err(Refusal::Overtaken(id).into());
    }
    let other =
        review.other.map(|other| state.learning(other)).transpose()?.flatten().filter(|o| o.stream == learning.stream);
    // Ignore the other learning if it has since been forgotten or superseded.
    let other = other.filter(|other| !matches!(other.status, Status::Forgotten | Status::Superseded));
    let own = |event| Event::Learning(id, event);
    let mut events = vec![own(LearningEvent::Settled(review.clone()))];

    match (verdict, other) {
        (Verdict::Accept, _) if let Some(change) = review.change.clone() => events.extend(match change {
            RequestedChange::Revise(revision) if revision == Revision::default() => Some(own(LearningEvent::Repeated)),
            RequestedChange::Revise(revision) => revised(&learning, revision).map(own),
            RequestedChange::Forget => Some(own(LearningEvent::StatusChanged(Status::Forgotten))),
        }),
        (Verdict::Reject | Verdict::Keep, _) if review.change.is_some() || review.concern == ReviewKind::Widening => {}
        (Verdict::Keep, _) if learning.status == Status::Proposed => {
            events.push(own(LearningEvent::StatusChanged(Status::Paused)))
        }
        (Verdict::Keep, _) => {}
        (Verdict::Accept, other) => {
            if learning.status == Status::Proposed {
                // Approving a risky step is not a statement, so its confidence still comes from evidence.
                events.extend(
                    (!matches!(review.concern, ReviewKind::Risk | ReviewKind::Harm))
                        .then_some(own(LearningEvent::Repeated)),
                );
                events.push(own(LearningEvent::StatusChanged(Status::Active)));
            }
            if matches!(review.concern, ReviewKind::Risk | ReviewKind::Widening) && learning.reach != Reach::Everywhere
            {
                events.push(own(LearningEvent::Revised(Revision {
                    reach: Some(Reach::Everywhere),
                    ..Revision::default()
                })));
            }
            events.extend(other.iter().flat_map(|other| supersede(&learning, other, &review)));
        }
        (Verdict::Reject, Some(other)) if learning.is_active() => events.extend(supersede(&other, &learning, &review)),
        (Verdict::Reject, _) => events.push(own(LearningEvent::StatusChanged(Status::Forgotten))),
    }
    Ok(Decision::new(learning.stream, Some(id), events))
}

fn supersede(winner: &Learning, loser: &Learning, review: &Review) -> Vec<Event> {
    let because = match review.concern {
        ReviewKind::Supersession => Some(review.reason.clone()),
        ReviewKind::Contradiction => Some("a person chose it when the two were found to conflict".into()),
        // A duplicate says the same thing, so agents need no reason for the replacement.
        _ => None,
    };
    let reason = because.map(|because| LearningEvent::Supersedes(Supersession { earlier: loser.id, because }));
    let events = reason.map(|event| Event::Learning(winner.id, event));
    events.into_iter().chain([Event::Learning(loser.id, LearningEvent::SupersededBy(winner.id))]).collect()
}
