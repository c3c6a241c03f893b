//! Drafts the lesson of one episode: its steps, its harm, its reach and its identity.

use std::path::Path;
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;
use tacit_knowledge::identity::{Gist, TopicSetting};
use tacit_knowledge::{Bank, Digest, Draft, Facet, Form, Label, Lesson, Objection, Stance};
use tacit_shell::{Action, Command, Line, Severity, Word};

use super::change::{Change, Kind};
use super::episode::{Cure, Episode};
use super::folder::{LEFT_IN_SUBFOLDER, Move, is_other_checkout};
use super::placeholders::{generalised, placeholder, without_importer, without_operands};
use super::run::Run;
use super::steps::resolution_of;
use super::wording;
use crate::Setting;
use crate::draft::{Placing, placed};
use crate::failure::Failure;
use crate::scrub::{names_project, scrubbed, with_root_as, without_places};

const LONGEST_STEP: usize = 300;

pub fn draft(setting: &Setting, episode: &Episode) -> Result<Draft, Objection> {
    let (failed, seen) = (&*episode.failed, &*episode.failed.seen);
    let own_steps = steps_of(setting, episode);
    let files = setting.checkouts.files(seen.checkout);
    let mut harm = None;
    for step in &own_steps {
        let line = Line::parse_step(step).filter(|_| step.len() <= LONGEST_STEP).ok_or(Objection::Unclear)?;
        harm = harm.max(line.harm(&*files));
    }
    if harm.is_some_and(|harm| harm.severity == Severity::Bypasses) || gets_round_a_refusal(setting, episode) {
        return Err(Objection::Bypass);
    }
    // The command was not put right, but made to do something else or to do it by force.
    if harm.is_some_and(|harm| harm.severity == Severity::Destroys) && matches!(episode.cure, Cure::Changed(_)) {
        return Err(Objection::Destroys);
    }

    let pattern = error_pattern(episode);
    let error = wording::error(&with_root_as(&pattern, setting.root_of(seen), ""), &episode.failure);
    let travels = is_about_a_tool(episode, &error)
        && !own_steps.iter().chain([&error]).any(|text| names_project(text, seen, setting.machine));
    let steps = match &episode.cure {
        Cure::Changed(change) if travels => vec![anonymous(episode.worked.command(), change)],
        _ => own_steps.clone(),
    };
    let steps: Vec<String> = steps.iter().map(|step| without_places(step)).collect();
    let resolution = match &episode.cure {
        Cure::Before(runs) => runs.iter().find_map(|run| resolution_of(setting, run)),
        _ => None,
    };
    let cause = setting.taxonomy.symptom(seen.bank.as_ref(), &episode.failure.line).filter(|cause| !cause.own_code);
    let signature = match &episode.cure {
        Cure::Moved(Move::BackToRoot) if pattern != episode.failure.line => vec![LEFT_IN_SUBFOLDER.into()],
        _ => Failure::pattern(&pattern),
    };
    let mut jobs = vec![failed.job.clone(), episode.worked.job.clone()];
    jobs.truncate(if matches!(&episode.cure, Cure::Changed(_)) && jobs[0] != jobs[1] { 2 } else { 1 });
    let lesson = Lesson {
        signature,
        jobs,
        blamed: blamed_words(episode),
        covers_jobs: covers_job(episode),
        mechanism: resolution
            .filter(|resolution| setting.taxonomy.treats(resolution, &episode.failure.line))
            .map(|resolution| resolution.mechanism.clone())
            .unwrap_or_default(),
        steps,
        own_steps,
        error,
        ..Lesson::default()
    };
    let is_confined = !travels && seen.project.is_some();
    let text = wording::sentence(episode, &lesson, &[wording::subject(episode, travels)], is_confined);
    let former = former_gist(setting, episode);
    let gist = former.with(&episode.failure.signature);
    let key = cure_key(episode, &lesson, resolution.is_some());
    let mut draft = placed(setting, seen, Form::Fix, text, lesson, Placing { is_local: !travels, harm }, gist);

    let bank = seen.bank.clone().unwrap_or_else(Bank::general);
    let topic =
        |gist: Gist, project| gist.topic(TopicSetting { bank: &bank, project, version: seen.version().as_deref() });
    draft.lesson.aliases = vec![topic(Gist::Cure(&key), draft.reach.project())];
    // Release 0.1.0 may have taken any line for the error, and may have placed the lesson elsewhere.
    let signatures: Vec<Failure> =
        failed.error().lines().filter_map(Failure::of_line).chain(failed.failures.clone()).collect();
    let gists = signatures.iter().map(|failure| former.with(&failure.signature)).chain([Gist::Cure(&key)]);
    draft.former_topics =
        gists.flat_map(|gist| [topic(gist, None), topic(gist, seen.project)]).collect::<Vec<Digest>>();

    let operation = setting.taxonomy.operation_of(seen.bank.as_ref(), &failed.command().name());
    let is_changed = matches!(episode.cure, Cure::Changed(_));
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

fn steps_of(setting: &Setting, episode: &Episode) -> Vec<String> {
    let (worked, root) = (&episode.worked, setting.root_of(&episode.failed.seen));
    let relative = |run: &Run, text: String| {
        with_root_as(&text, root, if run.folder.as_deref() == Some(Path::new("")) { "" } else { "<root>" })
    };
    match &episode.cure {
        Cure::Before(runs) => runs.iter().map(|run| relative(run, whole_step(run, &episode.failed))).collect(),
        Cure::Changed(change) => {
            let input = if worked.command().has_here_document { " < <text>" } else { "" };
            vec![relative(worked, generalised(worked.command(), |word| change.right.contains(word)) + input)]
        }
        Cure::Moved(Move::To(folder)) => vec![change_to(folder)],
        Cure::Moved(Move::BackToRoot) if worked.folder.as_deref() == Some(Path::new("")) => {
            vec![change_to(Path::new(""))]
        }
        Cure::Moved(_) => Vec::new(),
    }
}

/// With what is piped into it, and with its folder wherever leaving that out would change what it does.
fn whole_step(run: &Rc<Run>, failed: &Run) -> String {
    let pipeline = &run.line.commands[run.line.pipeline(run.at).start..=run.at];
    let step = pipeline.iter().map(|command| generalised(command, |_| true)).collect::<Vec<_>>().join(" | ");
    let names_files = pipeline.iter().any(|command| {
        command.subcommands().is_empty() && !["export", "unset", ""].contains(&command.program()) || command.is_script()
    });
    let Some(folder) = run.folder.as_deref() else { return step };
    let is_subfolder = folder != Path::new("") && (names_files || !is_other_checkout(folder));
    if run.is_elsewhere_than(failed) || (is_subfolder && names_files) {
        format!("{} && {step}", change_to(folder))
    } else {
        step
    }
}

fn change_to(folder: &Path) -> String {
    match folder.to_string_lossy() {
        folder if folder.is_empty() => "cd <root>".into(),
        folder => match folder.strip_prefix("~/") {
            Some(rest) => format!("cd ~/{}", shlex::try_quote(rest).unwrap_or_default()),
            None => format!("cd {}", shlex::try_quote(&folder).unwrap_or_default()),
        },
    }
}

/// For another project: only the program, its subcommands, its options and what was changed.
fn anonymous(command: &Command, change: &Change) -> String {
    let (mut command, subcommands) = (command.clone(), Vec::from_iter(command.subcommands().into_iter().cloned()));
    let is_kept = |word: &Word| change.kind != Kind::Quoting && change.right.contains(word);
    for word in command.words.iter_mut().skip(1).filter(|word| !is_kept(word)) {
        match word.value.split_once('=') {
            _ if change.right.contains(word) => *word = Word::plain("'<pattern>'"),
            Some((name, _)) if word.is_option() => *word = Word::plain(&format!("{name}=<value>")),
            _ if word.is_option() || (subcommands.contains(word) && !tacit_shell::is_path(&word.value)) => {}
            _ if tacit_shell::is_path(&word.value) => *word = Word::plain("<file>"),
            _ if !word.value.chars().all(|c| c.is_ascii_digit()) => *word = Word::plain("<value>"),
            _ => {}
        }
    }
    command.assignments.retain(is_kept);
    generalised(&command, is_kept)
}

/// Whether the failure was somebody's "no", and the cure only found a way past it.
fn gets_round_a_refusal(setting: &Setting, episode: &Episode) -> bool {
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        crate::regex(
            r"(?i)\b(?:blocked|not allowed|disallowed|prohibited|protected|policy|refus(?:es|ing) to|hook (?:\S+ )?(?:declined|denied|failed|id)|(?:commit|push|msg) (?:hook|script))",
        )
    });
    let is_refusal = REFUSAL.is_match(episode.failed.error());
    match &episode.cure {
        Cure::Before(runs) => {
            let only_permits = |run: &Rc<Run>| {
                resolution_of(setting, run)
                    .is_some_and(|resolution| resolution.treats.contains(&"not-permitted".into()))
            };
            is_refusal
                && !episode.failed.shows(&["missing-program", "missing-dependency"])
                && runs.iter().any(only_permits)
        }
        Cure::Changed(change) => {
            let is_misuse = episode.failed.shows(&["wrong-parameter", "missing-program"]);
            let insists = change.right.iter().any(Command::insists) && !(is_misuse && !change.wrong.is_empty());
            insists || (!is_misuse && (is_refusal || episode.failed.shows(&["not-permitted"])))
        }
        Cure::Moved(_) => is_refusal,
    }
}

/// The error's line, with placeholders for what is the task's own and plays no part in the cure.
fn error_pattern(episode: &Episode) -> String {
    let (line, command) = (&without_importer(&episode.failure.line), episode.failed.command());
    match &episode.cure {
        Cure::Changed(Change { kind: Kind::Quoting | Kind::Order, wrong, .. }) => {
            wrong.iter().fold(line.clone(), |line, word| line.replace(&word.value, "<argument>"))
        }
        Cure::Changed(change) => without_operands(line, command, |word| change.wrong.contains(word)),
        Cure::Before(runs) => without_operands(line, command, |word| {
            placeholder(command, word).is_none() && runs.iter().any(|run| run.command().text().contains(&word.value))
        }),
        Cure::Moved(_) if command.changes_folder() => {
            command.values().fold(line.clone(), |line, folder| line.replace(folder, "<folder>"))
        }
        Cure::Moved(_) => without_operands(line, command, |_| false),
    }
}

/// Whether it is plainly about a tool or this machine, and has no script, path or branch in it.
fn is_about_a_tool(episode: &Episode, error: &str) -> bool {
    let (failed, command) = (&episode.failed, episode.failed.command());
    let has_no_path = |word: &Word| !tacit_shell::is_path(&word.value) || word.value.starts_with("/usr/");
    let is_of_tool = |run: &Rc<Run>| {
        let (step, subcommands) = (run.command(), run.command().subcommands().len());
        let is_bare_git = [step, command].map(Command::program) == ["git"; 2] && step.operands().count() == subcommands;
        let is_wanted = failed.lacks_environment() || step.program() == command.program();
        let is_local = |word: &Word| word.value.starts_with(['.', '/', '~']) || word.value.contains("://");
        (is_bare_git || (step.sets_up_machine() && is_wanted && !step.arguments().iter().any(is_local)))
            && !run.is_elsewhere_than(failed)
            && run.line.pipeline(run.at).start == run.at
    };
    let is_tools = match &episode.cure {
        Cure::Before(runs) => runs.iter().all(is_of_tool),
        Cure::Changed(change) => match change.kind {
            Kind::Program => change.right.len() == 1 && change.wrong.iter().chain(&change.right).all(has_no_path),
            Kind::Unwrapped => !command.wrappers[0].value.contains('/'),
            Kind::Quoting => failed.error().contains("no matches found"),
            Kind::Words => {
                wording::lacks_option(episode, change) && !command.runs_project_code() && command.wrappers.is_empty()
            }
            Kind::Wrapped | Kind::Order | Kind::Command => false,
        },
        Cure::Moved(_) => false,
    };
    let is_path = |word: &str| word.contains('/') && tacit_shell::is_path(word);
    is_tools && !error.split([' ', '\'', '"', '`']).any(|word| is_path(word.trim_end_matches([':', '.', ','])))
}

/// The words whose presence in a command is the mistake.
fn blamed_words(episode: &Episode) -> Vec<String> {
    let Cure::Changed(change) = &episode.cure else { return Vec::new() };
    let wrong = match change.kind {
        Kind::Words | Kind::Command => &change.wrong[..],
        Kind::Unwrapped => &change.wrong[..1],
        Kind::Program if change.right.iter().all(|word| word.value != change.wrong[0].value) => &change.wrong[..1],
        _ => &[],
    };
    let is_whole = |word: &&Word| episode.failed.command().all_words().any(|own| own.value == word.value);
    wrong.iter().filter(is_whole).map(|word| word.value.clone()).collect()
}

/// Whether the cure is the same whatever the error's subject, as installing all of a project's dependencies is.
fn covers_job(episode: &Episode) -> bool {
    match &episode.cure {
        Cure::Before(runs) => !runs.iter().map(|run| run.command()).any(|step| {
            step.sets_up_machine() || step.program() == "git" || (step.program() != "rm" && !is_whole_task(step))
        }),
        Cure::Changed(change) => change.kind == Kind::Wrapped,
        Cure::Moved(_) => false,
    }
}

fn is_whole_task(step: &Command) -> bool {
    let has_subcommands = !step.subcommands().is_empty();
    step.is_formatter()
        || step.script_name().is_some()
        || (has_subcommands && step.operands().count() == step.subcommands().len())
}

/// Equal for the episodes of one mistake, whatever their errors say and however their cures are spelled.
fn cure_key(episode: &Episode, lesson: &Lesson, is_known_cure: bool) -> Vec<String> {
    let (job, command) = (episode.failed.job.clone(), episode.failed.command());
    let first = command.wrappers.first().map_or(command.program(), |word| &word.value).to_owned();
    match &episode.cure {
        Cure::Before(runs) => {
            let key = |run: &Rc<Run>| match run.command() {
                step if is_whole_task(step) || (step.program() == "git" && !step.sets_up_machine()) => run.job.clone(),
                step => {
                    let words = step.assignments.iter().chain(step.operands());
                    let names = words.map(|word| placeholder(step, word).unwrap_or_else(|| word.name().into()));
                    let names = names.map(|name| name.rsplitn(3, '/').take(2).collect::<Vec<_>>().join("/"));
                    let mut names: Vec<String> = [run.job.clone()].into_iter().chain(names).collect();
                    names.dedup();
                    names.join(" ")
                }
            };
            let is_of_job = !is_known_cure || runs.iter().any(|run| run.command().program() == "git");
            ["before".into()].into_iter().chain(runs.iter().map(key)).chain(is_of_job.then_some(job)).collect()
        }
        Cure::Changed(change) => match change.kind {
            Kind::Program => vec!["program".into(), change.wrong[0].value.clone()],
            Kind::Wrapped => vec!["wrapped".into(), change.right[0].value.clone()],
            Kind::Order => vec!["order".into(), job],
            Kind::Quoting => vec!["quoting".into()],
            Kind::Command => vec!["command".into(), job, episode.worked.job.clone()],
            Kind::Words | Kind::Unwrapped => {
                ["words".into(), first].into_iter().chain(lesson.signature.clone()).collect()
            }
        },
        Cure::Moved(Move::BackToRoot) => vec!["root".into()],
        Cure::Moved(Move::To(folder)) => vec!["folder".into(), folder.to_string_lossy().into(), job],
        Cure::Moved(Move::ToOtherCheckout) => vec!["other checkout".into()],
    }
}

/// The parts of the episode that a topic is made of.
enum FormerGist {
    Steps(Vec<String>),
    Change(String, String),
    Program(String),
}

impl FormerGist {
    fn with<'a>(&'a self, signature: &'a [String]) -> Gist<'a> {
        match self {
            Self::Steps(steps) => Gist::Steps { signature, steps },
            Self::Change(wrong, right) => Gist::Change { signature, wrong, right },
            Self::Program(right) => Gist::Program { signature, right },
        }
    }
}

fn former_gist(setting: &Setting, episode: &Episode) -> FormerGist {
    let scrub = |text: String| scrubbed(&text, &episode.failed.seen, setting.machine);
    let words = |words: &[Word]| scrub(words.iter().map(|word| word.written.as_str()).collect::<Vec<_>>().join(" "));
    match &episode.cure {
        Cure::Before(runs) => {
            let acting = |run: &Rc<Run>| {
                let pipeline = &run.line.commands[run.line.pipeline(run.at).start..=run.at];
                scrub(pipeline.iter().map(Command::text).collect::<Vec<_>>().join(" | "))
            };
            FormerGist::Steps(runs.iter().filter(|run| run.action != Action::Looks).map(acting).collect())
        }
        Cure::Changed(change) if change.kind == Kind::Program => FormerGist::Program(words(&change.right)),
        Cure::Changed(change) => FormerGist::Change(words(&change.wrong), words(&change.right)),
        Cure::Moved(_) => FormerGist::Steps(vec!["cd".into()]),
    }
}
