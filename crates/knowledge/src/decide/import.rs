//! Decides which events of an export to import. Later decisions that a person made in this home are kept.

use super::{Decision, State, machine, was_erased};
use crate::{
    Caller, CurationEvent, Digest, Event, Id, ImportedCommand, LearningEvent, Machine, MachineEvent, Privacy, Refusal,
    StreamId,
};

pub fn command<S: State>(state: &S, caller: &Caller, imported: ImportedCommand) -> Result<Decision, S::Error> {
    caller.must_be_person("import")?;
    let stream = caller.own_stream(imported.scope)?;
    for digest in &imported.erasure_digests {
        if was_erased(state, caller, *digest)? {
            return Err(Refusal::WasErased.into());
        }
    }
    let (mut begun, mut taken) = (Vec::new(), Vec::new());
    for event in &imported.events {
        let is_taken = match event {
            Event::Learning(id, _) if state.is_erased(*id)? => false,
            Event::Learning(id, change) => match (state.learning(*id)?, change) {
                (None, LearningEvent::Remembered(new)) => {
                    let has_key = new.key.as_ref().map(|key| state.with_key(stream, key)).transpose()?.flatten();
                    let is_new = has_key.is_none() && !knows_topic(state, stream, topic_of(*id, &imported.events))?;
                    begun.extend(is_new.then_some(*id));
                    is_new
                }
                (None, LearningEvent::Erased(_)) => true,
                (None, _) => begun.contains(id),
                (Some(_), LearningEvent::Remembered(_)) => false,
                (Some(known), _) => known.stream == stream && !(replaces(change) && imported.time < known.changed_at),
            },
            Event::Observed(seen) => !state.is_erased(seen.id)?,
            Event::Erased(_) | Event::Marked(..) | Event::Incident(..) => true,
            Event::Curation(event) => !matches!(event, CurationEvent::Progressed(_)),
            Event::Machine(_) | Event::SourceChanged(_) | Event::Roster(_) | Event::Expired(_) => false,
        };
        taken.extend(is_taken.then(|| event.clone()));
    }
    let subject = taken.first().and_then(|first| first.subjects().first().copied());
    Ok(Decision::new(stream, subject, taken))
}

fn replaces(change: &LearningEvent) -> bool {
    use LearningEvent::*;
    matches!(change, Revised(_) | Cited { .. } | StatusChanged(_) | SupersededBy(_) | Undone(_))
}

fn topic_of(learning: Id, events: &[Event]) -> Option<Digest> {
    events.iter().find_map(|event| match event {
        Event::Learning(id, LearningEvent::Described(lesson)) if *id == learning => Some(lesson.topic),
        _ => None,
    })
}

fn knows_topic<S: State>(state: &S, stream: StreamId, topic: Option<Digest>) -> Result<bool, S::Error> {
    Ok(topic.map(|topic| state.with_topic(stream, topic)).transpose()?.flatten().is_some())
}

/// Imports only safe settings: an export cannot give consent, opt a tool in or make a project less private.
pub fn settings(known: &Machine, caller: &Caller, mut events: Vec<MachineEvent>) -> Result<Decision, Refusal> {
    caller.must_be_person("import")?;
    events.retain(|event| match event {
        MachineEvent::ProjectNamed(project) => !known.projects.contains_key(&known.current(project.id)),
        MachineEvent::Watched(checkout) => {
            known.checkouts.iter().all(|c| c.root != checkout.root && c.id != checkout.id)
        }
        MachineEvent::PrivacySet(project, privacy) => {
            *privacy != Privacy::On && known.chosen_privacy(*project) == Privacy::On
        }
        MachineEvent::PatternSet(pattern, privacy) => {
            *privacy != Privacy::On
                && !known.patterns().contains_key(pattern)
                && crate::privacy::check_pattern(pattern).is_ok()
        }
        MachineEvent::ProjectsMerged { from, into } => from != into && known.project(*from).is_none(),
        MachineEvent::CaptureSet(capture) => capture.keeps_nothing() && !known.captures.contains_key(&capture.tool),
        MachineEvent::StudyStarted(study) => known.studies.iter().all(|other| !other.is_of_the_same(study)),
        MachineEvent::BankSet(bank, choice) => !known.banks.0.contains_key(bank) && choice.check(bank).is_ok(),
        _ => false,
    });
    Ok(machine::decision(None, events))
}
