//! Gives past conversations the steps of curation that they would have had when they were held.

use std::collections::{HashSet, VecDeque};

use tacit_knowledge::{Channel, Event, RecordedEvent};

/// Splits a step's events wherever a past conversation ends. A lesson is then known in the conversations after the one
/// that taught it, and those can bear it out, dispute it, or show that its mistake has stopped.
pub fn split_at_conversation_ends(events: Vec<RecordedEvent>) -> VecDeque<Vec<RecordedEvent>> {
    let (mut steps, mut ended) = (VecDeque::from([Vec::new()]), HashSet::new());
    for event in events.into_iter().rev() {
        if let Some(Event::Observed(seen)) = &event.body
            && event.envelope.caller.channel == Channel::Learn
            && ended.insert(seen.conversation.clone())
        {
            steps.push_front(Vec::new());
        }
        steps[0].push(event);
    }
    steps.retain(|step| !step.is_empty());
    steps.iter_mut().for_each(|step| step.reverse());
    steps
}
