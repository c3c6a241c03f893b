//! Judges a lesson that an earlier release stored by today's rules.

use std::collections::HashSet;

use tacit_knowledge::{
    Digest, Facet, Form, Learning, LearningDraft, Lesson, Observation, Proposal, RejectionReason, Revision,
};

use super::episode::{follow, runs_of};
use super::learn::{add_aliases, same_steps};
use super::lesson;
use crate::CurationContext;
use crate::capture::is_shell;
use crate::vetting::flaw;

/// Proposes to amend the lesson or to set it aside. `threads` are the remaining observations up to each of its
/// successes. `kept` has the cures of the lessons that were judged before it.
pub fn rejudge(
    context: &CurationContext,
    learning: &Learning,
    threads: &[Vec<Observation>],
    kept: &mut HashSet<Digest>,
) -> Option<Proposal> {
    let stored = learning.lesson.as_deref()?;
    let set_aside = |objection| Some(Proposal::SetAside(learning.id, objection));
    let checkout = threads.iter().flatten().find_map(|seen| seen.checkout);
    let flaw = flaw(&learning.text, stored, &*context.checkouts.files(checkout));
    let mut lesson = Lesson { edition: Lesson::EDITION, ..stored.clone() };
    // Only the built-in assessor's lessons can be derived again from their observations.
    let is_built_in = is_shell(&stored.tool) && learning.text.contains(&format!(" with \"{}\"", stored.error));
    if threads.is_empty() || !is_built_in || matches!(flaw, Some(RejectionReason::Bypass | RejectionReason::Destroys)) {
        return flaw.map_or(Some(Proposal::Amend(learning.id, Box::new(lesson), Revision::default())), set_aside);
    }
    let today = match as_learned_today(context, learning, stored, threads) {
        Ok(draft) if learning.form == Form::Fix => draft,
        outcome => return set_aside(flaw.or(outcome.err()).unwrap_or(RejectionReason::Unclear)),
    };
    if let Some(objection) = crate::vetting::flaw(&today.text, &today.lesson, &*context.checkouts.files(checkout)) {
        return set_aside(objection);
    }
    if today.lesson.aliases.iter().any(|cure| !kept.insert(*cure)) {
        return set_aside(RejectionReason::Repeats);
    }
    let is_cause_shown = today.labels.iter().find(|label| label.facet == Facet::Cause) == learning.label(Facet::Cause);
    let is_sound =
        is_cause_shown && (&stored.error, &stored.own_steps) == (&today.lesson.error, &today.lesson.own_steps);
    if is_sound {
        lesson.edit_detail(|detail| detail.blamed = today.lesson.blamed().to_vec());
        lesson.edit_detail(|detail| detail.covers_jobs = today.lesson.covers_jobs());
        add_aliases(&mut lesson, &today.lesson);
    } else {
        lesson = Lesson { topic: stored.topic, ..today.lesson.clone() };
        add_aliases(&mut lesson, &today.lesson);
    }
    let reach = Some(today.reach).filter(|reach| reach.project().is_some());
    Some(Proposal::Amend(
        learning.id,
        Box::new(lesson),
        Revision { text: (!is_sound).then_some(today.text), reach, ..Revision::default() },
    ))
}

/// Today's draft of the same lesson, or why its episodes no longer give one.
fn as_learned_today(
    context: &CurationContext,
    learning: &Learning,
    stored: &Lesson,
    threads: &[Vec<Observation>],
) -> Result<LearningDraft, RejectionReason> {
    let cited: HashSet<_> = learning.weight.evidence.iter().filter_map(|evidence| evidence.observation()).collect();
    let mut why_not = RejectionReason::Unclear;
    for runs in threads.iter().map(|thread| runs_of(context, thread)) {
        for (at, failed) in
            runs.iter().enumerate().filter(|(_, run)| !run.failures.is_empty() && cited.contains(&run.seen.id))
        {
            let follow_up = follow(context, failed, &runs[at + 1..]);
            why_not = follow_up.end.and_then(|(_, objection)| objection).unwrap_or(why_not);
            for episode in &follow_up.episodes {
                let is_same = |draft: &LearningDraft| {
                    draft.former_topics.contains(&stored.topic)
                        || same_steps(&draft.lesson, stored)
                        || episode.observations().iter().all(|id| cited.contains(id))
                };
                match lesson::draft(context, episode) {
                    Ok(_) if !episode.is_sure && learning.weight.supports < 2 => why_not = RejectionReason::Unconfirmed,
                    Ok(draft) if is_same(&draft) => return Ok(draft),
                    Ok(_) => why_not = RejectionReason::NoCure,
                    Err(objection) => why_not = objection,
                }
            }
        }
    }
    Err(why_not)
}
