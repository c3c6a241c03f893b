//! Weighs the known fixes by how they fare when they are used again.

use std::collections::HashMap;

use tacit_knowledge::{Ending, Form, Learning, Lesson, Proposal, Stance};

use super::step::{Step, following};
use crate::{Assessment, CurationContext};

pub struct Fixes<'a> {
    by_signature: HashMap<&'a [String], Vec<(&'a Learning, &'a Lesson)>>,
}

impl<'a> Fixes<'a> {
    pub fn new(known: &'a [Learning]) -> Self {
        let mut fixes = Self { by_signature: HashMap::new() };
        for learning in known.iter().filter(|learning| learning.is_active() && learning.form != Form::Note) {
            let Some(lesson) = learning.lesson.as_deref() else { continue };
            fixes.by_signature.entry(&lesson.signature).or_default().push((learning, lesson));
        }
        fixes
    }

    pub fn weigh(&self, context: &CurationContext, thread: &[Step], assessment: &mut Assessment) {
        for (at, step) in thread.iter().enumerate() {
            let known = step.failure.as_ref().and_then(|failure| self.by_signature.get(&failure.signature[..]));
            for (learning, lesson) in
                known.into_iter().flatten().filter(|(learning, _)| speaks_to(context, step, learning))
            {
                let verdict = verdict(context, step, following(thread, at), lesson).filter(|(retry, _)| retry.is_new);
                assessment.proposals.extend(
                    verdict.map(|(retry, stance)| Proposal::Weigh(learning.id, vec![retry.seen.as_evidence(stance)])),
                );
            }
        }
    }
}

/// Whether what happened in `step` may count for or against the learning. A private project's evidence stays in it.
pub fn speaks_to(context: &CurationContext, step: &Step, learning: &Learning) -> bool {
    let version = learning.lesson.as_ref().and_then(|lesson| lesson.version.clone());
    let is_same_version = version.zip(step.seen.version()).is_none_or(|(learned, used)| learned == used);
    is_same_version && context.counts_for(step.seen, &learning.reach)
}

/// The retry that shows whether the fix worked, if all of its steps were taken.
fn verdict<'t, 'a>(
    context: &CurationContext,
    failed: &Step,
    after: &'t [Step<'a>],
    lesson: &Lesson,
) -> Option<(&'t Step<'a>, Stance)> {
    let mut left: Vec<&String> = lesson.steps.iter().collect();
    for step in after {
        let done = step.as_step().map(|text| context.particulars(step.seen).scrub(&text)).unwrap_or_default();
        let was_left = left.len();
        if step.ending != Ending::Failed || step.fails_like(failed) {
            left.retain(|wanted| !done.lines().any(|call| call == *wanted));
        }
        match () {
            () if left.is_empty() && step.fails_like(failed) && (step.repeats(failed) || was_left > 0) => {
                return Some((step, Stance::Disputes));
            }
            () if step.repeats(failed) => {
                return (left.is_empty() && step.succeeded()).then_some((step, Stance::Supports));
            }
            () => {}
        }
    }
    None
}
