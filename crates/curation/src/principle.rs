//! Draws a principle from three or more independent fixes that share a root cause and an operation.

use std::collections::{BTreeMap, BTreeSet};

use tacit_knowledge::identity::principle_topic;
use tacit_knowledge::{
    Bank, Confidence, Facet, Form, Id, Label, Learning, LearningDraft, Lesson, LessonDetail, Privacy, Proposal, Reach,
};

use crate::CurationContext;

const FEWEST: usize = 3;
const MOST_CITED: usize = 12;

pub fn draw(context: &CurationContext, learnings: &[Learning]) -> Vec<Proposal> {
    let mut clusters: BTreeMap<(&Label, &Label, Option<Id>), Vec<&Learning>> = BTreeMap::new();
    for fix in learnings.iter().filter(|l| l.is_active() && l.form == Form::Fix && l.confidence() != Confidence::Mixed)
    {
        let private = fix.origin.project.filter(|project| context.machine.privacy(Some(*project)) != Privacy::On);
        if let Some((cause, operation)) = fix.label(Facet::Cause).zip(fix.label(Facet::Operation)) {
            clusters.entry((cause, operation, fix.reach.project().or(private))).or_default().push(fix);
        }
    }
    let drafts = clusters.into_iter().filter_map(|((cause, operation, project), fixes)| {
        draft(context, cause, operation, project, independent(fixes))
    });
    drafts.map(Proposal::learn).collect()
}

/// Keeps the fixes that each come from a different conversation, so that one conversation cannot make a principle.
fn independent(mut fixes: Vec<&Learning>) -> Vec<&Learning> {
    fixes.sort_by_key(|fix| (fix.created, fix.id));
    let mut taken = BTreeSet::new();
    fixes.retain(|fix| {
        fix.weight
            .evidence
            .iter()
            .filter_map(|evidence| evidence.conversation())
            .any(|conversation| taken.insert(conversation))
    });
    fixes.truncate(MOST_CITED);
    fixes
}

fn draft(
    context: &CurationContext,
    cause: &Label,
    operation: &Label,
    project: Option<Id>,
    fixes: Vec<&Learning>,
) -> Option<LearningDraft> {
    let taxonomy = context.taxonomy;
    let root = taxonomy.cause(&cause.name).filter(|_| fixes.len() >= FEWEST)?;
    let attempt =
        taxonomy.operation(&operation.name).and_then(|entry| entry.about.as_deref()).unwrap_or(&operation.name);
    // It names the kinds of cure and quotes no fix, so erasing a fix leaves none of its words here.
    let cures: BTreeSet<&str> = fixes
        .iter()
        .filter_map(|fix| Some(taxonomy.resolution(&fix.label(Facet::Resolution)?.name)?.about.as_str()))
        .collect();
    let cured =
        if cures.is_empty() { String::new() } else { format!(" What worked: {}.", Vec::from_iter(cures).join("; ")) };
    let advice = root.principle.as_ref()?.replace("{operation}", attempt);
    let banks: BTreeSet<&Bank> = fixes.iter().map(|fix| &fix.bank).collect();
    let text = format!("{advice} It has failed in {} separate ways because {}.{cured}", fixes.len(), root.about);
    let lesson = Lesson {
        topic: principle_topic(&cause.name, &operation.name, project),
        cause: root.about.clone(),
        detail: LessonDetail::Principle { drawn_from: fixes.iter().map(|fix| fix.id).collect() },
        ..Lesson::default()
    };
    Some(LearningDraft {
        reach: project.map_or(Reach::Everywhere, Reach::Project),
        bank: banks.first().filter(|_| banks.len() == 1).map_or_else(Bank::general, |bank| (*bank).clone()),
        project,
        labels: vec![cause.clone(), operation.clone()],
        ..LearningDraft::new(Form::Principle, text, lesson)
    })
}
