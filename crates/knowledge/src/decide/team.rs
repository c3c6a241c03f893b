//! A team's restrictions on a decision: admin approval, and conflicts with changes that the sender had not seen.
//!
//! Both look at the events and not at the command, so that no kind of command can get around them.

use super::{Decision, State};
use crate::{
    Caller, Command, Event, Learning, LearningEvent, Refusal, RequestedChange, Review, ReviewKind, Revision, Status,
};

/// Decides a command that was made on a copy of its stream, which then ended at `seen`.
pub fn relayed<S: State>(
    state: &S,
    caller: &Caller,
    seen: u64,
    command: Command,
    decide: impl FnOnce(Command) -> Result<Decision, S::Error>,
) -> Result<Decision, S::Error> {
    if let Command::Remember(said) = &command
        && state.erased_at(caller.stream(said.scope)?, said.erasure_digest)?.is_some_and(|position| position > seen)
    {
        return Err(Refusal::WasErased.into());
    }
    amended(state, decide(command)?, |learning, event| {
        let is_overtaken = learning.changed.is_some_and(|(position, by)| position > seen && by != caller.user.id);
        match event {
            _ if !is_overtaken => Ok(Some(event)),
            LearningEvent::StatusChanged(Status::Forgotten) | LearningEvent::Erased(_) => Ok(Some(event)),
            _ if learning.status == Status::Forgotten => {
                Err(Refusal::NotInUse { id: learning.id, status: learning.status })
            }
            LearningEvent::Revised(revision) => Ok(Some(amendment(
                RequestedChange::Revise(revision),
                "a member changed it without having seen another's change",
            ))),
            LearningEvent::StatusChanged(_) | LearningEvent::SupersededBy(_) => Err(Refusal::Overtaken(learning.id)),
            _ => Ok(Some(event)),
        }
    })
}

/// Refuses a member's changes to the organisation's stream, or turns them into proposals, as the policy demands.
pub fn approved<S: State>(state: &S, caller: &Caller, mut decision: Decision) -> Result<Decision, S::Error> {
    let Some(member_access) =
        caller.member_access.filter(|member_access| !member_access.is_admin && caller.shares(decision.stream))
    else {
        return Ok(decision);
    };
    let waits = member_access.needs_approval && caller.is_person();
    for event in decision.events.iter_mut().filter(|_| waits) {
        match event {
            Event::Learning(_, LearningEvent::Remembered(new)) => new.status = Status::Proposed,
            Event::Learning(id, LearningEvent::Supersedes(change)) => {
                let review = Review::new(ReviewKind::Supersession, Some(change.earlier), &change.because);
                *event = Event::Learning(*id, LearningEvent::Raised(review));
            }
            _ => {}
        }
    }
    amended(state, decision, |learning, event| {
        let is_author = learning.origin.caller.user == member_access.user;
        let is_own_proposal = is_author && learning.status == Status::Proposed;
        let needs_admin = |to| Err(Refusal::NeedsAdmin { to });
        match event {
            LearningEvent::Erased(_) if !is_author || (waits && learning.is_stated() && !is_own_proposal) => {
                needs_admin("erase a standard, or what a colleague has shared")
            }
            _ if !waits => Ok(Some(event)),
            // What was done while no approval was needed may need one to be taken back.
            LearningEvent::Undone(_)
                if learning.is_stated() && !is_own_proposal && !learning.before_last_change().acts_like(learning) =>
            {
                needs_admin("take back a change to a standard")
            }
            LearningEvent::Settled(_) => needs_admin("settle the organisation's reviews"),
            LearningEvent::SupersededBy(_) => Ok(None),
            LearningEvent::Revised(_) | LearningEvent::StatusChanged(Status::Forgotten) if is_own_proposal => {
                Ok(Some(event))
            }
            LearningEvent::Revised(revision) => {
                Ok(Some(amendment(RequestedChange::Revise(revision), "a member proposes a change")))
            }
            LearningEvent::Repeated if !learning.is_stated() && learning.status != Status::Proposed => {
                Ok(Some(amendment(RequestedChange::Revise(Revision::default()), "a member proposes it as a standard")))
            }
            LearningEvent::StatusChanged(Status::Forgotten) if learning.is_stated() => {
                Ok(Some(amendment(RequestedChange::Forget, "a member proposes that it be forgotten")))
            }
            // Repeating a proposal adds support, but does not approve it.
            LearningEvent::StatusChanged(Status::Active) if learning.status == Status::Proposed => Ok(None),
            LearningEvent::StatusChanged(_) if learning.is_stated() || learning.status == Status::Proposed => {
                needs_admin("pause a standard, or put one to use")
            }
            _ => Ok(Some(event)),
        }
    })
}

fn amendment(change: RequestedChange, reason: &str) -> LearningEvent {
    LearningEvent::Raised(Review { change: Some(change), ..Review::new(ReviewKind::Amendment, None, reason) })
}

/// Keeps, replaces, drops or refuses each event about a learning that exists.
fn amended<S: State>(
    state: &S,
    decision: Decision,
    amend: impl Fn(&Learning, LearningEvent) -> Result<Option<LearningEvent>, Refusal>,
) -> Result<Decision, S::Error> {
    let mut events = Vec::new();
    for event in decision.events {
        match event {
            Event::Learning(id, event) if let Some(learning) = state.learning(id)? => {
                events.extend(amend(&learning, event)?.map(|event| Event::Learning(id, event)))
            }
            event => events.push(event),
        }
    }
    Ok(Decision::new(decision.stream, decision.subject, events))
}
