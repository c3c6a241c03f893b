//! What curation has done, as a person is told it.

use tacit_knowledge::{
    AssessorRequest, Event, Id, Learning, LearningEvent, Observation, Outcome, Proposal, RecordedEvent,
    RejectionReason, Role, Time, Viewer, VisibleEvent,
};

#[derive(Default)]
pub struct CurationDigest {
    /// Newest first.
    pub changes: Vec<LearningChange>,
    pub refused: Vec<RejectionGroup>,
    pub requests: Vec<(Time, AssessorRequest)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeType {
    Learned,
    Revised,
    /// It has a question for a person.
    Raised,
    SetAside,
}

impl ChangeType {
    /// What an accepted proposal did. `None` if it changed nothing that a person would read.
    pub fn of(proposal: &Proposal, outcome: Outcome) -> Option<Self> {
        match proposal {
            Proposal::Label(..) | Proposal::Count(..) => None,
            Proposal::Raise(..) => Some(Self::Raised),
            Proposal::SetAside(..) => Some(Self::SetAside),
            _ if outcome == Outcome::Added => Some(Self::Learned),
            _ => Some(Self::Revised),
        }
    }
}

pub struct LearningChange {
    pub happened: ChangeType,
    pub id: Id,
    pub text: String,
    /// For a digest: the events of its last change that say why.
    pub events: Vec<VisibleEvent>,
}

/// Something that was not learned.
pub struct RejectionGroup {
    pub objection: RejectionReason,
    pub count: usize,
    /// A few of the failures that it was about.
    pub examples: Vec<Observation>,
}

impl LearningChange {
    /// The last change that an assessor has made to the learning since a time. `events` is the learning's history.
    pub fn latest(learning: Learning, mut events: Vec<RecordedEvent>, since: Time, viewer: &Viewer) -> Option<Self> {
        events.retain(|event| event.envelope.caller.role == Role::Assessor && event.envelope.time >= since);
        // Counting a mistake, or recording a lesson's details, changes nothing that a person would read.
        let is_upkeep = |event: &RecordedEvent| match &event.body {
            Some(Event::Learning(_, LearningEvent::Described(lesson))) => lesson.drawn_from().is_empty(),
            body => {
                matches!(body, Some(Event::Learning(_, LearningEvent::Sighted(_) | LearningEvent::Cited { .. })))
            }
        };
        events.retain(|event| !is_upkeep(event));
        let last = events.last()?.envelope.time;
        let says_why = |event: &RecordedEvent| match &event.body {
            Some(Event::Learning(_, LearningEvent::Described(lesson))) => !lesson.drawn_from().is_empty(),
            Some(Event::Learning(_, event)) => matches!(
                event,
                LearningEvent::Weighed(_)
                    | LearningEvent::SetAside(_)
                    | LearningEvent::Revised(_)
                    | LearningEvent::Raised(_)
                    | LearningEvent::SupersededBy(_)
            ),
            _ => false,
        };
        events.retain(|event| event.envelope.time == last && says_why(event));
        let happened = match () {
            () if learning.is_set_aside => ChangeType::SetAside,
            () if learning.lesson.is_some() && learning.created == last => ChangeType::Learned,
            () if learning.lesson.is_none() && !learning.reviews.is_empty() => ChangeType::Raised,
            () => ChangeType::Revised,
        };
        let events = events.into_iter().map(|event| viewer.event(event, Some(&learning))).collect();
        Some(Self { happened, id: learning.id, text: learning.text, events })
    }
}
