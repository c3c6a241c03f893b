//! An export may have been edited, or written before a kind of secret was known. So its texts are masked again.

use std::collections::BTreeMap;

use tacit_knowledge::{CurationEvent, Event, LearningEvent, Lesson, MachineEvent, Observation, Wish, limits};
use tacit_redact::{mask, mask_named};

use crate::intake::{keep_little, name};
use crate::team::is_sound;
use crate::{Error, Result};

/// Characters in any text. Masking can have taken one past the limit that it was said under.
const LONGEST: usize = 2 * limits::DETAIL;

pub fn vet_event(event: &mut Event) -> Result<()> {
    match event {
        Event::Learning(_, LearningEvent::Remembered(new)) => {
            limits::text("the text", &new.text, LONGEST)?;
            texts([&mut new.text].into_iter().chain(&mut new.key))
        }
        Event::Learning(_, LearningEvent::Revised(revision)) => texts(&mut revision.text),
        Event::Learning(_, LearningEvent::Supersedes(supersession)) => texts([&mut supersession.because]),
        Event::Learning(_, LearningEvent::Cited { added, .. }) => {
            added.iter_mut().for_each(keep_little);
            let outside = || Error::BadExport("an anchor is not one that a checkout could have".into());
            added.iter().all(|citation| is_sound(&citation.anchor)).then_some(()).ok_or_else(outside)
        }
        Event::Learning(_, LearningEvent::Described(lesson)) => {
            let Lesson {
                tool,
                version,
                error,
                signature,
                steps,
                own_steps,
                cause,
                mechanism,
                other_order,
                other_signatures,
                jobs,
                blamed,
                ..
            } = &mut **lesson;
            let lists =
                [signature, steps, own_steps, other_order, jobs, blamed].into_iter().chain(other_signatures).flatten();
            texts([tool, error, cause, mechanism].into_iter().chain(version).chain(lists))?;
            table(&mut lesson.when).and(table(&mut lesson.other_when))
        }
        Event::Learning(_, LearningEvent::Raised(review) | LearningEvent::Settled(review)) => {
            let wished =
                if let Some(Wish::Revise(revision)) = &mut review.wish { revision.text.as_mut() } else { None };
            texts([&mut review.reason].into_iter().chain(wished))
        }
        Event::Observed(seen) => {
            let Observation { tool, call, conversation, subagent, folder, input, error, note, attributes, .. } =
                &mut **seen;
            texts([call, conversation, subagent, folder, input, error, note].into_iter().flatten().chain([tool]))?;
            table(attributes)
        }
        Event::Curation(CurationEvent::Sent(sent)) => texts([&mut sent.assessor, &mut sent.destination]),
        _ => Ok(()),
    }
}

pub fn vet_setting(setting: &mut MachineEvent) -> Result<()> {
    match setting {
        MachineEvent::ProjectNamed(project) => texts(project.aliases.iter_mut().chain([&mut project.name])),
        MachineEvent::CaptureSet(capture) => name("the tool's name", capture.tool.clone()).map(drop),
        _ => Ok(()),
    }
}

fn texts<'a>(texts: impl IntoIterator<Item = &'a mut String>) -> Result<()> {
    for text in texts {
        limits::count("characters in a text", text.chars().count(), LONGEST)?;
        *text = mask(text).text;
    }
    Ok(())
}

fn table(table: &mut BTreeMap<String, String>) -> Result<()> {
    limits::count("attributes", table.len(), limits::PARTS)?;
    texts(table.values_mut())?;
    *table = table.iter().map(|(name, value)| (mask(name).text, mask_named(name, value).text)).collect();
    Ok(())
}
