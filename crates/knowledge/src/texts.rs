//! Every text that a person, an agent or a tool has put into an event.

use crate::{CurationEvent, Event, LearningEvent, Lesson, LessonDetail, Observation, RequestedChange, Revision};

impl Event {
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Learning(_, event) => event.texts_mut(),
            Self::Observed(seen) => {
                let Observation { tool, call, conversation, subagent, folder, input, error, note, attributes, .. } =
                    &mut **seen;
                let details = [call, conversation, subagent, folder, input, error, note].into_iter().flatten();
                details.chain([tool]).chain(attributes.values_mut()).collect()
            }
            Self::Curation(CurationEvent::Sent(sent)) => vec![&mut sent.assessor, &mut sent.destination],
            _ => Vec::new(),
        }
    }
}

impl LearningEvent {
    fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Remembered(new) => new.key.iter_mut().chain([&mut new.text]).collect(),
            Self::Quoted(words) => vec![words],
            Self::Revised(revision) => revision.texts_mut(),
            Self::Supersedes(supersession) => vec![&mut supersession.because],
            Self::Cited { added, .. } => added.iter_mut().map(|citation| &mut citation.text).collect(),
            Self::Described(lesson) => lesson.texts_mut(),
            Self::Raised(review) | Self::Settled(review) => {
                let requested = if let Some(RequestedChange::Revise(revision)) = &mut review.change {
                    revision.texts_mut()
                } else {
                    Vec::new()
                };
                requested.into_iter().chain([&mut review.reason]).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Revision {
    fn texts_mut(&mut self) -> Vec<&mut String> {
        let guards = self.guards.iter_mut().flatten().flat_map(|guard| guard.condition.texts_mut());
        self.text.iter_mut().chain(guards).collect()
    }
}

impl Lesson {
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let (lists, tables) = match &mut self.detail {
            LessonDetail::Plain | LessonDetail::Principle { .. } => (vec![], vec![]),
            LessonDetail::Command { jobs, blamed, .. } => (vec![jobs, blamed], vec![]),
            LessonDetail::TrackRecord { when } => (vec![], vec![when]),
            LessonDetail::Workflow { when, other_order, other_when } => (vec![other_order], vec![when, other_when]),
            LessonDetail::Mixed(all) => {
                (vec![&mut all.other_order, &mut all.jobs, &mut all.blamed], vec![&mut all.when, &mut all.other_when])
            }
        };
        let lists = [&mut self.signature, &mut self.steps, &mut self.own_steps].into_iter().chain(lists);
        ([&mut self.tool, &mut self.error, &mut self.cause, &mut self.mechanism].into_iter())
            .chain(&mut self.version)
            .chain(lists.chain(&mut self.other_signatures).flatten())
            .chain(tables.into_iter().flat_map(|table| table.values_mut()))
            .collect()
    }
}
