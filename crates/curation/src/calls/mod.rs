//! Learns from the calls of applications and other opted-in tools: fixes, workflows and track records.

mod correction;
mod episode;
mod fix;
mod step;
mod track_record;
mod weighing;
mod workflow;

use std::collections::HashSet;

use tacit_knowledge::{Learning, Observation, ToolClass};

pub(crate) use self::episode::{closed_by_last, with_picked_steps};
use self::step::Step;
pub(crate) use self::step::circumstances;
use crate::{Assessment, CurationContext, Thread};

/// `known` is every lesson of these tools.
pub(crate) fn assess(context: &CurationContext, threads: &[Thread], known: &[Learning], assessment: &mut Assessment) {
    let steps = steps_of(context, threads, known);
    let mut explained = workflow::find(context, &steps, known, assessment);
    let fixes = weighing::Fixes::new(known);
    for thread in &steps {
        episode::find(context, thread, &mut explained, assessment);
        fixes.weigh(context, thread, assessment);
    }
    track_record::find(context, &steps, known, &explained, assessment);
}

/// Adds evidence for and against the known fixes, and proposes no new ones.
pub(crate) fn weigh(context: &CurationContext, threads: &[Thread], known: &[Learning], assessment: &mut Assessment) {
    let fixes = weighing::Fixes::new(known);
    steps_of(context, threads, known).iter().for_each(|thread| fixes.weigh(context, thread, assessment));
}

/// Skips the threads whose only calls are of tools that keep no details and have no lesson, such as reading a file.
fn steps_of<'a>(context: &CurationContext<'a>, threads: &'a [Thread], known: &[Learning]) -> Vec<Vec<Step<'a>>> {
    let is_call = |seen: &&Observation| matches!(seen.class, ToolClass::Script | ToolClass::Other);
    let has_details = |seen: &&Observation| {
        seen.input.is_some() || seen.error_text().is_some() || !seen.attributes.is_empty() || seen.disputes.is_some()
    };
    let calls = threads.iter().flat_map(|thread| &thread.observations).filter(is_call);
    let mut tools = HashSet::<&String>::from_iter(calls.filter(has_details).map(|seen| &seen.tool));
    tools.extend(known.iter().filter_map(|learning| Some(&learning.lesson.as_ref()?.tool)));
    let matters = |thread: &&Thread| thread.observations.iter().filter(is_call).any(|seen| tools.contains(&seen.tool));
    threads.iter().filter(matters).map(|thread| Step::all_of(thread, context)).collect()
}
