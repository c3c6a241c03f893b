//! Finds workflows: the same steps failing in one order and working in another, and when to choose which.

use std::collections::{BTreeMap, HashMap, HashSet};

use tacit_knowledge::identity::TopicKey;
use tacit_knowledge::limits::start_of;
use tacit_knowledge::{
    Facet, Form, Id, Label, Learning, LearningDraft, Lesson, LessonDetail, Proposal, Stance, ToolClass,
};
use tacit_shell::{Action, harm_in_text};

use super::step::{Step, circumstances, in_words};
use super::weighing::speaks_to;
use crate::draft::{LONGEST_ERROR, Placement, listed, placed};
use crate::{Assessment, CurationContext};

const LONGEST: usize = 6;
/// Steps, such as an undo, that may stand between the failure and the order that worked.
const MOST_BETWEEN: usize = 2;

/// A step that does something, with the name that it has in an order.
struct NamedStep<'t, 'a> {
    step: &'t Step<'a>,
    name: String,
    thread: usize,
}

type Run<'r, 't, 'a> = &'r [NamedStep<'t, 'a>];

/// Returns the failures that a workflow accounts for.
pub fn find(
    context: &CurationContext,
    threads: &[Vec<Step>],
    known: &[Learning],
    assessment: &mut Assessment,
) -> HashSet<Id> {
    let acts: Vec<Vec<NamedStep>> = threads.iter().enumerate().map(|(thread, steps)| acts_of(thread, steps)).collect();
    let mut successes: HashMap<Vec<&str>, Vec<Run>> = HashMap::new();
    for length in 2..=LONGEST {
        let runs = acts.iter().flat_map(|acts| acts.windows(length));
        for run in runs.filter(|run| run.iter().all(|act| act.step.succeeded())) {
            successes.entry(sorted(&names(run))).or_default().push(run);
        }
    }

    let mut explained = HashSet::new();
    for (acts, at) in acts.iter().flat_map(|acts| (0..acts.len()).map(move |at| (acts, at))) {
        let failed = acts[at].step;
        if failed.failure.is_none() || failed.is_transient() || failed.is_own_bug() {
            continue;
        }
        let longest = acts[..at].iter().rev().take(LONGEST - 1).take_while(|act| act.step.succeeded()).count();
        let found = (1..=longest).rev().find_map(|before| {
            let bad = &acts[at - before..=at];
            let alike = successes.get(&sorted(&names(bad))).filter(|alike| may_be_at_fault(bad, alike))?;
            Some((bad, *alike.iter().find(|good| is_remedy(context, bad, good, &acts[at + 1..]))?, alike))
        });
        if let Some((bad, good, alike)) = found {
            explained.insert(failed.seen.id);
            if failed.is_new || good.iter().any(|act| act.step.is_new) {
                assessment.proposals.extend(draft(context, bad, good, alike).map(Proposal::learn));
            }
        }
    }
    for learning in known.iter().filter(|learning| learning.is_active() && learning.form == Form::Workflow) {
        assessment.proposals.extend(weigh(context, learning, &successes));
    }
    explained
}

fn acts_of<'t, 'a>(thread: usize, steps: &'t [Step<'a>]) -> Vec<NamedStep<'t, 'a>> {
    let name =
        |step: &Step| step.as_step().or_else(|| Some(step.seen.tool.clone())).filter(|name| !name.contains('\n'));
    steps
        .iter()
        .filter(|step| {
            step.action == Action::Edits || (step.action != Action::Looks && step.seen.class != ToolClass::Shell)
        })
        .filter_map(|step| Some(NamedStep { step, name: name(step)?, thread }))
        .collect()
}

fn names<'r>(run: Run<'r, '_, '_>) -> Vec<&'r str> {
    run.iter().map(|act| act.name.as_str()).collect()
}

fn sorted<'n>(names: &[&'n str]) -> Vec<&'n str> {
    let mut sorted = names.to_vec();
    sorted.sort_unstable();
    sorted
}

/// The circumstances that its steps report.
fn conditions(run: Run) -> BTreeMap<String, String> {
    run.iter().flat_map(|act| circumstances(&act.step.seen.attributes)).collect()
}

/// Whether the order of a run that failed could be to blame. `alike` are the successes with the same steps.
fn may_be_at_fault(bad: Run, alike: &[Run]) -> bool {
    let is_distinct = names(bad).iter().collect::<HashSet<_>>().len() == bad.len();
    let has_edits = bad.iter().any(|act| act.step.action == Action::Edits);
    is_distinct && !has_edits && !alike.iter().any(|run| names(run) == names(bad) && conditions(run) == conditions(bad))
}

/// Whether `good` shows that it was the order that made `bad` fail. `later` is what followed the failure.
fn is_remedy(context: &CurationContext, bad: Run, good: Run, later: Run) -> bool {
    if names(good) == names(bad) {
        return false;
    }
    let (failed, worked) = (bad[bad.len() - 1].step, good[0].step);
    if good[0].thread == bad[0].thread {
        let between = later.iter().take(MOST_BETWEEN + 1).position(|act| act.step.seen.id == worked.seen.id);
        let is_cure = |act: &NamedStep| {
            act.step.action == Action::Edits
                || act.step.resolution(context).is_some_and(|cure| context.taxonomy.treats(cure, failed.error()))
        };
        return between.is_some_and(|between| !later[..between].iter().any(is_cure));
    }
    let was_cured = later.iter().any(|act| act.step.repeats(failed) && act.step.succeeded());
    !was_cured && worked.seen.project == failed.seen.project && conditions(good) == conditions(bad)
}

fn draft(context: &CurationContext, bad: Run, good: Run, alike: &[Run]) -> Option<LearningDraft> {
    let (failed, worked) = (bad.last()?.step, good.last()?.step);
    let (seen, failure) = (failed.seen, failed.failure.as_ref()?);
    let scrub = |text: &str| start_of(&context.particulars(seen).scrub(text), LONGEST_ERROR);
    let order = |run: Run| names(run).into_iter().map(scrub).collect::<Vec<_>>();
    let scrubbed_conditions =
        |run: Run| conditions(run).into_iter().map(|(name, value)| (name, scrub(&value))).collect::<BTreeMap<_, _>>();
    let elsewhere = alike.iter().find(|run| names(run) == names(bad) && run[0].step.seen.project == seen.project);
    let lesson = Lesson {
        error: scrub(&failure.line),
        signature: failure.signature.clone(),
        steps: order(good),
        own_steps: names(good).into_iter().map(String::from).collect(),
        detail: LessonDetail::Workflow {
            when: scrubbed_conditions(bad),
            other_order: order(bad),
            other_when: elsewhere.map(|run| scrubbed_conditions(run)).unwrap_or_default(),
        },
        ..Lesson::default()
    };
    let harm = lesson.own_steps.iter().filter_map(|step| harm_in_text(step)).max();
    let placement = Placement { is_local: lesson.steps != lesson.own_steps, harm };
    let gist = TopicKey::Workflow { steps: &lesson.steps, when: lesson.when() };
    let mut draft = placed(context, seen, Form::Workflow, wording(&lesson), lesson.clone(), placement, gist);
    let operation =
        context.taxonomy.operation_of(seen.bank.as_ref(), &format!("{}\n{}", bad.last()?.name, failure.line));
    draft.labels.extend(failed.symptom.map(|symptom| Label::new(Facet::Cause, &symptom.name)));
    draft.labels.extend(operation.map(|operation| Label::new(Facet::Operation, &operation.name)));
    draft.labels.extend(
        draft.lesson.when().iter().take(4).map(|(name, value)| Label::new(Facet::Condition, format!("{name}={value}"))),
    );
    let support = worked.seen.as_evidence(Stance::Supports);
    draft.evidence =
        [failed].into_iter().chain(good.iter().map(|act| act.step)).map(|step| support.about(step.seen.id)).collect();
    Some(draft)
}

fn wording(lesson: &Lesson) -> String {
    let opening = if lesson.when().is_empty() { "Do".into() } else { format!("When {}, do", in_words(lesson.when())) };
    let other = if lesson.other_when().is_empty() {
        String::new()
    } else {
        format!(" That order works when {}.", in_words(lesson.other_when()))
    };
    format!(
        "{opening} {}, in that order. {} failed with \"{}\".{other}",
        listed(&lesson.steps),
        listed(lesson.other_order()),
        lesson.error
    )
}

/// What new runs of either order say about a known workflow.
fn weigh(context: &CurationContext, learning: &Learning, successes: &HashMap<Vec<&str>, Vec<Run>>) -> Vec<Proposal> {
    let Some(lesson) = learning.lesson.as_deref() else { return Vec::new() };
    let steps: Vec<&str> = lesson.own_steps.iter().map(String::as_str).collect();
    let mut proposals = Vec::new();
    for run in successes.get(&sorted(&steps)).into_iter().flatten() {
        let last = run[run.len() - 1].step;
        let scrub = |text: &str| context.particulars(last.seen).scrub(text);
        let now: BTreeMap<_, _> = conditions(run).into_iter().map(|(name, value)| (name, scrub(&value))).collect();
        let is_other_order = names(run).into_iter().map(scrub).eq(lesson.other_order().iter().cloned());
        let weighed = |stance| Proposal::Weigh(learning.id, vec![last.seen.as_evidence(stance)]);
        match () {
            () if !last.is_new || !speaks_to(context, last, learning) => {}
            () if names(run) == steps && now == *lesson.when() => proposals.push(weighed(Stance::Supports)),
            () if is_other_order && (now == *lesson.when() || now.is_empty()) => {
                proposals.push(weighed(Stance::Disputes))
            }
            () if is_other_order && lesson.other_when().is_empty() => {
                let mut lesson = lesson.clone();
                lesson.edit_detail(|detail| detail.other_when = now);
                let evidence = vec![last.seen.as_evidence(Stance::Supports)];
                proposals.push(Proposal::learn(LearningDraft {
                    text: wording(&lesson),
                    evidence,
                    ..LearningDraft::revising(learning, lesson)
                }));
            }
            () => {}
        }
    }
    proposals
}
