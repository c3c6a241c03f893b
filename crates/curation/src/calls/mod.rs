//! Learns from the calls of applications and other opted-in tools: fixes, workflows and track records.

mod correction;
mod episode;
mod fix;
mod step;
mod track_record;
mod weighing;
mod workflow;

use tacit_knowledge::{Learning, ToolClass};

pub(crate) use self::episode::{closed_by_last, with_picked_steps};
use self::step::Step;
pub(crate) use self::step::circumstances;
use crate::{Assessment, CurationContext, Thread};

/// `known` is every lesson of these tools.
pub(crate) fn assess(context: &CurationContext, threads: &[Thread], known: &[Learning], assessment: &mut Assessment) {
    let steps = steps_of(context, threads);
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
    steps_of(context, threads).iter().for_each(|thread| fixes.weigh(context, thread, assessment));
}

fn steps_of<'a>(context: &CurationContext<'a>, threads: &'a [Thread]) -> Vec<Vec<Step<'a>>> {
    let has_calls = |thread: &&Thread| {
        thread.observations.iter().any(|seen| matches!(seen.class, ToolClass::Script | ToolClass::Other))
    };
    threads.iter().filter(has_calls).map(|thread| Step::all_of(thread, context)).collect()
}
