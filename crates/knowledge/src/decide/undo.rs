//! Takes back a person's action, and refuses a write that was made on an old revision.

use super::{Decision, State, changeable, readable};
use crate::{Caller, ChangeStack, Event, Id, LearningEvent, Mark, Refusal};

/// Takes the action back in each of the learnings, or in none. Their changes must all be in one stream.
pub fn undo<S: State>(state: &S, caller: &Caller, action: Id, learnings: Vec<Id>) -> Result<Decision, S::Error> {
    caller.must_be_person("undo a change")?;
    let (mut stream, mut events) = (caller.user.stream(), Vec::new());
    for &id in &learnings {
        let marks = state.own_marks(caller.user.stream(), id)?;
        if marks.changes.of_persons().any(|change| change.action == action) {
            check_is_last(&marks.changes, caller, action, id)?;
            events.push(Event::Marked(id, Mark::Undone(action)));
            continue;
        }
        let learning = changeable(state, caller, id, "undo a change")?;
        check_is_last(&learning.changes, caller, action, id)?;
        stream = learning.stream;
        events.push(Event::Learning(id, LearningEvent::Undone(action)));
        // It may go back to a project that has since become part of another.
        let mut earlier = learning.before_last_change();
        let mut merged = Vec::from_iter(earlier.projects_mut().into_iter().map(|project| *project));
        merged.retain(|project| state.machine().current(*project) != *project);
        merged.dedup();
        let moved = |from| Event::Learning(id, LearningEvent::Moved { from, into: state.machine().current(from) });
        events.extend(merged.into_iter().map(moved));
    }
    Ok(Decision::new(stream, learnings.first().copied(), events))
}

fn check_is_last<T>(changes: &ChangeStack<T>, caller: &Caller, action: Id, id: Id) -> Result<(), Refusal> {
    if !changes.of_persons().any(|change| change.action == action && caller.is_or_acts_as(change.by.user)) {
        return Err(Refusal::NothingToUndo);
    }
    match changes.last().filter(|last| last.action != action || last.before.is_none()) {
        Some(later) => Err(Refusal::ChangedSince { id, by: later.author(caller) }),
        None => Ok(()),
    }
}

/// Refuses unless the learning is at this [`crate::Learning::revision`].
pub fn check_revision<S: State>(state: &S, caller: &Caller, id: Id, revision: u64) -> Result<(), S::Error> {
    let learning = readable(state, caller, id)?;
    if learning.revision == revision {
        return Ok(());
    }
    let latest = learning.changes.last().filter(|last| last.at == learning.updated);
    Err(Refusal::ChangedSince { id, by: latest.map_or("elsewhere", |last| last.author(caller)) }.into())
}
