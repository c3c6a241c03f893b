//! Finds the cure among the commands that ran between a failure and its retry.

use std::collections::HashSet;
use std::rc::Rc;

use tacit_classify::Resolution;
use tacit_knowledge::{Ending, RejectionReason};
use tacit_shell::{Action, ControlOperator, ShellCommand, ShellWord, is_path};

use super::blame::has_word;
use super::change::is_narrower;
use super::placeholders::is_text;
use super::run::Run;
use crate::CurationContext;
use crate::failure::ErrorLine;

const MOST_STEPS: usize = 4;
/// With more unexplained steps than this, none of them is proposed as a guess.
const MOST_GUESSES: usize = 3;

pub struct Steps {
    pub runs: Vec<Rc<Run>>,
    /// The line of the error that they answer.
    pub failure: ErrorLine,
    /// Whether one episode is enough to believe it.
    pub is_sure: bool,
}

/// A step that was taken, with the evidence that it was the cure.
struct TriedStep<'a> {
    run: Rc<Run>,
    resolution: Option<&'a Resolution>,
    /// The line of the error that this kind of step is known to cure.
    treats: Option<&'a ErrorLine>,
    /// The line whose subject it names, or that tells to run it.
    names: Option<&'a ErrorLine>,
    /// The error tells to run it.
    is_advised: bool,
}

/// Whether `later` tries again what `failed` tried, and no less of it.
pub fn is_retry(failed: &Run, later: &Run) -> bool {
    if failed.job != later.job {
        return false;
    }
    let (first, again) = (failed.command(), later.command());
    // A commit's message may change from try to try. A query or inline code that does is other work.
    let counts =
        |word: &&ShellWord| !(ShellCommand::only_shapes_run(word) || (is_text(word) && first.is_housekeeping()));
    let values = |command: &ShellCommand| -> HashSet<String> {
        command.all_words().filter(counts).map(|word| word.value.clone()).filter(|value| value != "run").collect()
    };
    let options =
        |command: &ShellCommand| values(command).into_iter().filter(|v| v.starts_with('-')).collect::<HashSet<_>>();
    let is_as_wide = match failed.action {
        Action::Checks => options(first) == options(again) && first.wrappers == again.wrappers,
        _ => values(first) == values(again),
    };
    is_as_wide && !is_narrower(failed, later)
}

/// Whether a command could put anything right. Looking, checking, waiting and turning on a trace cannot.
pub(crate) fn could_cure(command: &ShellCommand) -> bool {
    let sets = if command.program() == "export" { command.arguments() } else { &command.assignments[..] };
    let only_traces =
        (command.words.is_empty() || command.program() == "export") && sets.iter().all(ShellCommand::only_shapes_run);
    command.action() >= Action::Acts && !only_traces && !command.has_here_document && !command.has_inline_code()
}

/// Finds one sure cure or a few guesses in `between`. `has_worked` is false if the retry failed in a new way.
pub fn find(
    context: &CurationContext,
    failed: &Run,
    between: &[Rc<Run>],
    has_worked: bool,
) -> Result<Vec<Steps>, RejectionReason> {
    let first = failed.failures.first().ok_or(RejectionReason::Unclear)?;
    let (mut tried, is_edited) = sort_out(context, failed, between);
    let nothing = match () {
        () if failed.symptom.is_own_bug && (is_edited || !tried.is_empty()) => RejectionReason::OneTask,
        () if is_edited => RejectionReason::OnlyEdits,
        () if !has_worked || (!tried.is_empty() && !failed.symptom.is_transient) => RejectionReason::Unclear,
        () => RejectionReason::Flaky,
    };
    if tried.iter().any(|step| step.treats.is_some()) {
        return known_cures(failed, tried, is_edited || !has_worked).map(|steps| vec![steps]).ok_or(nothing);
    }
    // What the error asked for is the cure, whatever else was done.
    if is_edited && has_worked && !failed.symptom.is_own_bug && !failed.symptom.is_transient {
        tried.retain(|step| step.is_advised && step.names.is_some());
    }
    let is_in_doubt = is_edited && !matches!(&tried[..], [step] if step.is_advised && !failed.symptom.is_own_bug);
    if is_in_doubt || !has_worked || failed.symptom.is_transient {
        return Err(nothing);
    }
    let steps = |step: &TriedStep, is_sure| Steps {
        runs: vec![step.run.clone()],
        failure: step.names.unwrap_or(first).clone(),
        is_sure,
    };
    let named: Vec<&TriedStep> = tried.iter().filter(|step| step.names.is_some()).collect();
    match (&named[..], &tried[..]) {
        ([step], _) => Ok(vec![steps(step, true)]),
        (_, [step]) if step.run.command().is_formatter() => Ok(vec![steps(step, true)]),
        _ if first.is_vague() || failed.symptom.is_own_bug => Err(nothing),
        // A step that is known to cure something else is likely part of other work.
        (_, [step]) => {
            Ok(vec![steps(step, step.resolution.is_none_or(|r| !r.treats.contains(&"working-tree".into())))])
        }
        _ => {
            tried.truncate(if tried.len() > MOST_GUESSES { 0 } else { MOST_GUESSES });
            Some(tried.iter().map(|step| steps(step, false)).collect::<Vec<_>>())
                .filter(|all| !all.is_empty())
                .ok_or(nothing)
        }
    }
}

/// A formatter that succeeds has made the same checks as the linter that failed, so it needs no retry.
pub fn formatted(context: &CurationContext, failed: &Run, run: &Rc<Run>) -> Option<Steps> {
    let is_its_own = run.job.starts_with(&failed.job) && failed.action == Action::Checks;
    if !is_its_own || !run.worked() || !run.command().is_formatter() {
        return None;
    }
    let failure = TriedStep::new(context, failed, run).treats.or(failed.failures.first())?.clone();
    Some(Steps { runs: vec![run.clone()], failure, is_sure: true })
}

/// The steps that could have mattered, and whether anything else may have changed the task's files meanwhile.
fn sort_out<'a>(context: &CurationContext<'a>, failed: &'a Run, between: &[Rc<Run>]) -> (Vec<TriedStep<'a>>, bool) {
    let (mut tried, mut is_edited, mut written) = (Vec::<TriedStep>::new(), false, HashSet::new());
    for run in between.iter().filter(|run| run.action >= Action::Acts && run.ending != Ending::Failed) {
        let (command, step) = (run.command(), TriedStep::new(context, failed, run));
        let files = files_of(run);
        let is_setting = |name: &String| {
            let extension = name.rsplit('.').next().unwrap_or_default();
            name.starts_with(".env")
                || name.ends_with("rc")
                || ["json", "yaml", "yml", "toml", "ini", "cfg", "conf"].contains(&extension)
        };
        // A short command that edits a settings file can be a step, since it shows the change itself.
        let shows_its_effect = run.action == Action::Acts
            || (command.text().len() <= 160 && (step.treats.is_some() || files.iter().any(is_setting)));
        // A script that the agent wrote a moment ago may do anything, and nobody else has it.
        let is_own_script = step.resolution.is_none() && files.iter().any(|file| written.contains(file));
        if run.job.is_empty() && command.assignments.is_empty()
            || !shows_its_effect
            || is_own_script
            || command.has_inline_code()
            || command.has_here_document
        {
            is_edited = true;
            written.extend(files);
            continue;
        }
        let is_asked_for = command.program() != failed.command().program()
            && command
                .subcommands()
                .last()
                .zip(failed.failures.first())
                .is_some_and(|(verb, why)| has_word(&why.line, &verb.value, "-_"));
        let is_piped_on =
            run.line.commands[run.at + 1..run.line.pipeline(run.at).end].iter().any(|c| c.action() != Action::Looks);
        let is_aside = (run.job == failed.job && !command.is_formatter())
            || is_piped_on
            || (run.is_elsewhere_than(failed) && run.folder.iter().any(|f| f.to_string_lossy().contains("worktree")))
            || (command.is_housekeeping() && !is_asked_for);
        is_edited |= run.ending == Ending::Unknown || (command.is_housekeeping() && moves_files(command));
        if run.ending == Ending::Succeeded && run.folder.is_some() && could_cure(command) && !is_aside {
            tried.retain(|earlier| earlier.run.command().text() != command.text());
            tried.push(step);
        }
    }
    (tried, is_edited)
}

fn moves_files(command: &ShellCommand) -> bool {
    command.subcommands().iter().any(|word| ["checkout", "switch", "merge", "pop"].contains(&word.value.as_str()))
}

/// The names of the files that a run edited or was given.
fn files_of(run: &Run) -> Vec<String> {
    let command = run.command();
    let words = command.words.iter().chain(command.redirections.iter().map(|(_, file)| file)).map(|w| w.value.as_str());
    let edited = run.seen.input.as_deref().filter(|_| run.seen.class == tacit_knowledge::ToolClass::Edit);
    let paths = words.filter(|word| is_path(word) || word.starts_with('.')).chain(edited);
    paths.filter_map(|path| path.rsplit('/').next()).filter(|name| name.len() > 2).map(String::from).collect()
}

fn known_cures(failed: &Run, mut tried: Vec<TriedStep>, in_doubt: bool) -> Option<Steps> {
    let is = |step: &TriedStep, name: &str| step.resolution.is_some_and(|resolution| resolution.name == name);
    tried.retain(|step| step.treats.is_some() || (step.names.is_some() && step.resolution.is_some()));
    // If a step names the error's subject, keep only such steps and those that enter an environment.
    let naming: Vec<_> =
        tried.iter().filter(|step| step.names.is_some()).map(|s| s.resolution.map(|r| &r.name)).collect();
    tried.retain(|step| step.names.is_some() || naming.is_empty() || is(step, "enter-environment"));
    // `git fetch` before `git pull` adds nothing.
    let pulls = tried.iter().any(|step| step.run.job == "git pull");
    tried.retain(|step| !pulls || step.run.job != "git fetch");
    let last = tried.last()?;
    let failure = last.names.filter(|_| last.treats.is_none()).or(last.treats)?.clone();
    // After an edit, "not found" may as well have been about the task's own code.
    let may_be_own =
        failed.symptom.is_own_bug || failed.shows(&["missing-file", "missing-dependency", "stale-build", ""]);
    let is_sure = !in_doubt || !may_be_own || !naming.is_empty() || last.run.command().is_formatter();
    let runs: Vec<Rc<Run>> = tried.iter().map(|step| step.run.clone()).collect();
    (runs.len() <= MOST_STEPS).then_some(Steps { runs, failure, is_sure })
}

impl<'a> TriedStep<'a> {
    fn new(context: &CurationContext<'a>, failed: &'a Run, run: &Rc<Run>) -> Self {
        let (command, taxonomy) = (run.command(), context.taxonomy);
        let resolution = resolution_of(context, run);
        let is_treated = |text: &str| resolution.is_some_and(|resolution| taxonomy.treats(resolution, text));
        let lines = || failed.failures.iter().filter(|failure| !failure.is_vague());
        // Some programs say what is wrong only in their advice.
        let by_advice = || lines().next().filter(|_| !failed.symptom.is_own_bug && is_treated(failed.error()));
        let treats = lines().find(|failure| is_treated(&failure.line)).or_else(by_advice);

        let subcommands = command.subcommands();
        let operands = command.assignments.iter().chain(command.arguments());
        let operands: Vec<&str> =
            operands.filter(|w| !w.is_option() && !subcommands.contains(w)).map(|w| &*w.value).collect();
        let is_advised = command.joint != ControlOperator::Pipe
            && !subcommands.is_empty()
            && failed
                .error()
                .lines()
                .any(|line| !line.starts_with(['$', '>']) && has_word(line, &command.name(), "-_:"));
        let names_path = |failure: &ErrorLine| {
            operands.iter().any(|path| path.len() > 3 && path.contains('/') && failure.line.contains(path))
        };
        let names_subject =
            |failure: &ErrorLine| !failed.symptom.is_own_bug && failure.is_named_in(&operands.join(" "));
        // Prefer the line that explains the step ("it is not trusted") to the line that only advises running it.
        let explains = |failure: &ErrorLine| {
            let has_verb = subcommands.last().is_some_and(|verb| failure.line.contains(&verb.value));
            is_advised && has_verb && !failure.line.contains(&command.name())
        };
        let names = lines()
            .find(|failure| names_path(failure) || explains(failure))
            .or(lines().next().filter(|f| names_subject(f) || is_advised));
        Self { run: run.clone(), resolution, treats, names, is_advised }
    }
}

pub fn resolution_of<'a>(context: &CurationContext<'a>, run: &Run) -> Option<&'a Resolution> {
    let command = run.command();
    if command.is_formatter() {
        return context.taxonomy.resolution("format");
    }
    let assignments = if command.words.is_empty() { command.assignments.clone() } else { Vec::new() };
    let bare = ShellCommand { assignments, wrappers: Vec::new(), ..command.clone() };
    context.taxonomy.resolution_of(run.seen.bank.as_ref(), &bare.text())
}
