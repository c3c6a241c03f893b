//! Drafts the lesson of one episode: its steps, its harm, its reach and its identity.

mod identity;
mod reach;
mod refusal;
mod steps;

use tacit_knowledge::identity::{TopicContext, TopicKey};
use tacit_knowledge::{Bank, Digest, Facet, Form, Label, LearningDraft, Lesson, LessonDetail, RejectionReason, Stance};
use tacit_redact::{with_root_as, without_places};
use tacit_shell::{Line, Severity, ShellWord};

use self::identity::{cure_key, gist_of, is_whole_task};
use self::reach::is_about_a_tool;
use self::refusal::gets_round_a_refusal;
use self::steps::{anonymous, steps_of};
use super::change::{Change, Kind};
use super::episode::{Cure, Episode};
use super::folder::{LEFT_IN_SUBFOLDER, Move};
use super::pitfall::{Avoided, Pitfall};
use super::placeholders::{placeholder, without_branches, without_importer, without_operands};
use super::steps::resolution_of;
use super::wording;
use crate::CurationContext;
use crate::draft::{Placement, placed};
use crate::failure::ErrorLine;

const LONGEST_STEP: usize = 300;

pub fn draft(context: &CurationContext, episode: &Episode) -> Result<LearningDraft, RejectionReason> {
    let (failed, seen) = (&*episode.failed, &*episode.failed.seen);
    let own_steps = steps_of(context, episode);
    let files = context.checkouts.files(seen.checkout);
    let mut harm = None;
    for step in &own_steps {
        let line = Line::parse_step(step).filter(|_| step.len() <= LONGEST_STEP).ok_or(RejectionReason::Unclear)?;
        harm = harm.max(line.harm(&*files));
    }
    if harm.is_some_and(|harm| harm.severity == Severity::Bypasses) || gets_round_a_refusal(context, episode) {
        return Err(RejectionReason::Bypass);
    }
    // A change that makes the command destructive has forced it through, and has not fixed it.
    if harm.is_some_and(|harm| harm.severity == Severity::Destroys)
        && matches!(episode.cure, Cure::Changed(_) | Cure::Avoided(_))
    {
        return Err(RejectionReason::Destroys);
    }

    let pattern = error_pattern(episode);
    let error = wording::error(&with_root_as(&pattern, context.root_of(seen), ""), &episode.failure);
    // If the shell mangled the line, the error is only a side effect, so it is not quoted.
    let is_of_shell = matches!(&episode.cure, Cure::Avoided(avoided) if avoided.pitfall.is_of_shell());
    let error = if is_of_shell { String::new() } else { error };
    let travels = is_about_a_tool(episode, &error)
        && !own_steps.iter().chain([&error]).any(|text| context.particulars(seen).are_in(text));
    let steps = match &episode.cure {
        Cure::Changed(change) if travels => vec![anonymous(episode.worked.command(), change)],
        _ => own_steps.clone(),
    };
    let steps: Vec<String> = steps.iter().map(|step| without_places(step)).collect();
    let resolution = match &episode.cure {
        Cure::Before(runs) => runs.iter().find_map(|run| resolution_of(context, run)),
        _ => None,
    };
    let cause = context.taxonomy.symptom(seen.bank.as_ref(), &episode.failure.line).filter(|cause| !cause.own_code);
    let signature = match &episode.cure {
        Cure::Moved(Move::BackToRoot) if pattern != episode.failure.line => vec![LEFT_IN_SUBFOLDER.into()],
        Cure::Avoided(avoided) => avoided.pitfall.signature(&failed.job),
        _ => ErrorLine::pattern(&pattern),
    };
    let mut jobs = vec![failed.job.clone(), episode.worked.job.clone()];
    jobs.truncate(if matches!(&episode.cure, Cure::Changed(_)) && jobs[0] != jobs[1] { 2 } else { 1 });
    let lesson = Lesson {
        signature,
        detail: LessonDetail::Command { jobs, blamed: blamed_words(episode), covers_jobs: covers_job(episode) },
        mechanism: resolution
            .filter(|resolution| context.taxonomy.treats(resolution, &episode.failure.line))
            .map(|resolution| resolution.mechanism.clone())
            .unwrap_or_default(),
        steps,
        own_steps,
        error,
        ..Lesson::default()
    };
    let is_confined = !travels && seen.project.is_some();
    let text = wording::sentence(episode, &lesson, &[wording::subject(episode, travels)], is_confined);
    let parts = gist_of(context, episode);
    let gist = parts.with(&episode.failure.signature);
    let key = cure_key(episode, &lesson, resolution.is_some());
    let mut draft = placed(context, seen, Form::Fix, text, lesson, Placement { is_local: !travels, harm }, gist);

    let bank = seen.bank.clone().unwrap_or_else(Bank::general);
    let topic =
        |gist: TopicKey, project| gist.topic(TopicContext { bank: &bank, project, version: seen.version().as_deref() });
    draft.lesson.aliases = vec![topic(TopicKey::Cure(&key), draft.reach.project())];
    // Release 0.1.0 may have taken any line for the error, and may have placed the lesson elsewhere.
    let signatures: Vec<ErrorLine> =
        failed.error().lines().filter_map(ErrorLine::of_line).chain(failed.failures.clone()).collect();
    let gists = signatures.iter().map(|failure| parts.with(&failure.signature)).chain([TopicKey::Cure(&key)]);
    draft.former_topics =
        gists.flat_map(|gist| [topic(gist, None), topic(gist, seen.project)]).collect::<Vec<Digest>>();

    let operation = context.taxonomy.operation_of(seen.bank.as_ref(), &failed.command().name());
    let is_changed = matches!(episode.cure, Cure::Changed(_) | Cure::Avoided(_));
    let labels = [
        (Facet::Cause, cause.map(|cause| cause.name.as_str())),
        (Facet::Resolution, resolution.map(|r| r.name.as_str()).or(is_changed.then_some("correct-the-call"))),
        (Facet::Operation, operation.map(|operation| operation.name.as_str())),
    ];
    draft.labels = labels.into_iter().filter_map(|(facet, name)| Some(Label::new(facet, name?))).collect();
    let support = seen.as_evidence(Stance::Supports);
    draft.evidence = episode.observations().into_iter().map(|id| support.about(id)).collect();
    crate::vetting::flaw(&draft.text, &draft.lesson, &*files).filter(|_| harm.is_none()).map_or(Ok(draft), Err)
}

/// The error's line, with placeholders for what is the task's own and plays no part in the cure.
fn error_pattern(episode: &Episode) -> String {
    let (line, command) = (&episode.failure.line, episode.failed.command());
    let line = &if command.program() == "git" { without_branches(line) } else { without_importer(line) };
    match &episode.cure {
        Cure::Changed(Change { kind: Kind::Quoting | Kind::Order, wrong, .. }) => {
            wrong.iter().fold(line.clone(), |line, word| line.replace(&word.value, "<argument>"))
        }
        Cure::Changed(change) if change.kind == Kind::Surplus || change.right == [ShellWord::plain("--")] => command
            .operands()
            .fold(line.clone(), |line, word| line.replace(&format!("'{}'", word.value), "'<argument>'")),
        Cure::Changed(Change { kind: Kind::Name, wrong, .. }) => line.replace(&wrong[0].value, "<name>"),
        Cure::Changed(change) => without_operands(line, command, |word| change.wrong.contains(word)),
        Cure::Before(runs) => without_operands(line, command, |word| {
            placeholder(command, word).is_none() && runs.iter().any(|run| run.command().text().contains(&word.value))
        }),
        Cure::Moved(_) if command.changes_folder() => {
            command.values().fold(line.clone(), |line, folder| line.replace(folder, "<folder>"))
        }
        Cure::Moved(_) | Cure::Avoided(_) => without_operands(line, command, |_| false),
    }
}

/// The words whose presence in a command is the mistake.
fn blamed_words(episode: &Episode) -> Vec<String> {
    let change = match &episode.cure {
        Cure::Changed(change) => change,
        Cure::Avoided(Avoided { pitfall: Pitfall::NoPath(_), wrong, .. }) => return vec![wrong.clone()],
        _ => return Vec::new(),
    };
    let wrong = match change.kind {
        Kind::Words | Kind::Command => &change.wrong[..],
        Kind::Unwrapped => &change.wrong[..1],
        Kind::Program if change.right.iter().all(|word| word.value != change.wrong[0].value) => &change.wrong[..1],
        _ => &[],
    };
    let is_whole = |word: &&ShellWord| episode.failed.command().all_words().any(|own| own.value == word.value);
    wrong.iter().filter(is_whole).map(|word| word.value.clone()).collect()
}

/// Whether the cure is the same whatever the error's subject, as installing all of a project's dependencies is.
fn covers_job(episode: &Episode) -> bool {
    match &episode.cure {
        Cure::Before(runs) => !runs.iter().map(|run| run.command()).any(|step| {
            step.sets_up_machine() || step.program() == "git" || (step.program() != "rm" && !is_whole_task(step))
        }),
        Cure::Changed(change) => change.kind == Kind::Wrapped,
        Cure::Moved(_) | Cure::Avoided(_) => false,
    }
}
