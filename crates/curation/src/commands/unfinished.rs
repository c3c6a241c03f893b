//! Reads what the last conversation on a branch left: the checks that were failing, and the files that it edited.
//!
//! Invariant: in doubt, a check is not reported. Tested by `tests/programs/unfinished.rs`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use tacit_knowledge::{Ending, FailingCheck, Observation, Time, ToolClass};
use tacit_shell::{Action, CheckKind, Files, Line, Severity, ShellCommand, harm_in_text, joined};

use super::change::is_narrower;
use super::run::Run;
use crate::CurationContext;
use crate::ending::was_stopped;
use crate::failure::ErrorLine;

/// How the last conversation that did more than look around on a branch ended.
pub struct LastConversation {
    pub id: String,
    pub stopped_at: Time,
    /// At most one of each kind, the latest first.
    pub checks: Vec<FailingCheck>,
    /// Each file with the time of its last edit, the latest first. A path is absolute, or from the checkout's root.
    pub edited: Vec<(PathBuf, Time)>,
}

/// A failed line's checks. There is one, unless the error does not show which failed.
struct FailedChecks<'a> {
    suspects: Vec<&'a Run>,
    /// The runs of every conversation that came after it.
    later: &'a [Rc<Run>],
}

impl LastConversation {
    /// `observations` are the latest of one checkout, in any order. `is_on_branch` is `None` for an unknown branch.
    pub fn find(
        context: &CurationContext,
        mut observations: Vec<Observation>,
        is_on_branch: &dyn Fn(&Observation) -> Option<bool>,
    ) -> Option<Self> {
        observations.sort_by_key(|seen| seen.at);
        let runs_of = |(order, seen): (usize, &Observation)| Run::all_of(seen.clone(), order as u64, context);
        // One whose branch is not known may have been on this one, and then those before it were not the last.
        let may_be_last =
            |(_, seen): &(usize, &Observation)| seen.conversation.is_some() && is_on_branch(seen) != Some(false);
        let last =
            observations.iter().enumerate().rev().filter(may_be_last).flat_map(runs_of).find(|run| is_work(run))?;
        let id = last.seen.conversation.clone().filter(|_| is_on_branch(&last.seen).is_some())?;
        let is_its = |seen: &Observation| seen.conversation.as_ref() == Some(&id);
        let (first, stopped_at) =
            (observations.iter().position(is_its)?, observations.iter().rfind(|seen| is_its(seen))?.at);
        let mut runs = Vec::from_iter(observations.iter().enumerate().skip(first).flat_map(runs_of));

        let mut edited: Vec<(PathBuf, Time)> = Vec::new();
        for run in runs.iter().rev().filter(|run| is_its(&run.seen)) {
            for path in files_edited_by(run) {
                if edited.iter().all(|(known, _)| *known != path) {
                    edited.push((path, run.seen.at));
                }
            }
        }

        runs.retain(|run| is_on_branch(&run.seen) != Some(false));
        let (files, root) = (context.checkouts.files(last.seen.checkout), context.root_of(&last.seen));
        let (mut checks, mut kinds) = (Vec::new(), Vec::new());
        for failed in failed_checks(&runs).iter().rev() {
            let (run, own_kinds) = (failed.suspects[0], failed.kinds());
            let is_new = own_kinds.iter().all(|kind| !kinds.contains(kind));
            if is_new && is_its(&run.seen) && is_on_branch(&run.seen).is_some() && !failed.may_have_passed(root) {
                kinds.extend(own_kinds);
                checks.extend(failed.describe(&*files, root));
            }
        }
        Some(Self { id, stopped_at, checks, edited })
    }
}

/// Whether it edits, checks or commits. Fetching or switching branches is no work on this one.
fn is_work(run: &Run) -> bool {
    run.action == Action::Edits || run.command().check_kind().is_some() || run.job == "git commit"
}

fn files_edited_by(run: &Run) -> Vec<PathBuf> {
    match (run.seen.class, &run.folder) {
        _ if run.ending == Ending::Failed => Vec::new(),
        (ToolClass::Edit, _) => Vec::from_iter(run.seen.input.iter().map(|path| joined(Path::new(""), path))),
        (_, Some(folder)) if run.action == Action::Edits => {
            run.command().written_files().into_iter().map(|path| joined(folder, path)).collect()
        }
        _ => Vec::new(),
    }
}

fn is_inside(path: &Path, root: Option<&Path>) -> bool {
    root.is_some_and(|root| path.starts_with(root)) || !["/", "..", "~"].iter().any(|start| path.starts_with(start))
}

/// The lines in which a check failed, oldest first. One that ran on stashed or other code says nothing of the branch.
fn failed_checks(runs: &[Rc<Run>]) -> Vec<FailedChecks<'_>> {
    let (mut failed, mut end, mut is_stashed) = (Vec::new(), 0, false);
    for line in runs.chunk_by(|one, next| one.order == next.order) {
        end += line.len();
        let (commands, seen) = (&line[0].line.commands, &line[0].seen);
        let is_on_other_code =
            is_stashed || commands.iter().any(|command| stashes(command).is_some() || command.next_branch().is_some());
        is_stashed = commands.iter().rev().find_map(stashes).unwrap_or(is_stashed);
        if is_on_other_code || seen.ending != Ending::Failed || was_stopped(line[0].error()) {
            continue;
        }
        let is_check = |run: &&Run| run.command().check_kind().is_some();
        let acting = || line.iter().map(|run| &**run).filter(|run| run.action != Action::Looks);
        let suspects = match line.iter().find(|run| run.ending == Ending::Failed) {
            Some(culprit) => Vec::from_iter(Some(&**culprit).filter(|run| is_check(run) && has_judged(run))),
            None if acting().all(|run| is_check(&run) || run.command().is_formatter()) => {
                acting().filter(is_check).collect()
            }
            None => Vec::new(),
        };
        failed.extend((!suspects.is_empty()).then_some(FailedChecks { suspects, later: &runs[end..] }));
    }
    failed
}

/// `true` if it puts the changes aside, and `false` if it brings them back.
fn stashes(command: &ShellCommand) -> Option<bool> {
    let mut operands = command.operands().map(|word| word.value.as_str());
    let is_stash = command.program() == "git" && operands.next() == Some("stash") && command.action() != Action::Looks;
    is_stash.then(|| !matches!(operands.next(), Some("pop" | "apply" | "drop" | "clear")))
}

/// Whether a failed check got as far as judging the work. How to call it and set it up is a lesson's business.
fn has_judged(run: &Run) -> bool {
    run.pitfall.is_none()
        && !run.shows(&["wrong-parameter", "missing-program", "missing-file", "not-permitted"])
        && !run.shows(&["missing-setting", "wrong-version", "service-down"])
}

fn may_have_worked(run: &Run) -> bool {
    run.action != Action::Looks && (run.ending == Ending::Succeeded || run.seen.ending != Ending::Failed)
}

/// Whether the run hands the other's command to a program that is not known as a wrapper, such as a container's.
fn passes_on(run: &Run, other: &Run) -> bool {
    run.command().words.ends_with(&other.command().words) && run.job != other.job
}

impl FailedChecks<'_> {
    fn kinds(&self) -> Vec<CheckKind> {
        self.suspects.iter().filter_map(|run| run.command().check_kind()).collect()
    }

    /// Where the first change to the checkout's files is among the later runs.
    fn first_change(&self, root: Option<&Path>) -> Option<usize> {
        self.later.iter().position(|run| {
            run.command().is_formatter() || files_edited_by(run).iter().any(|path| is_inside(path, root))
        })
    }

    /// An agent that mends a failure often runs only the part that failed, or another check that covers it, or
    /// leaves it to a commit's hooks. So after a change, any of those that does not fail may be a pass.
    fn may_have_passed(&self, root: Option<&Path>) -> bool {
        let (kinds, changed) = (self.kinds(), self.first_change(root));
        let mut later = self.later.iter().enumerate().filter(|(_, run)| may_have_worked(run));
        later.any(|(at, run)| {
            let kind = run.command().check_kind();
            let is_alike = kind.is_some_and(|kind| kinds.iter().any(|own| own.overlaps(kind)));
            let builds_too = kind == Some(CheckKind::Tests) && kinds.contains(&CheckKind::Build);
            let covers = |failed: &&Run| {
                let is_as_wide = !is_narrower(failed, run) && !run.is_elsewhere_than(failed);
                ((is_alike || failed.job == run.job) && is_as_wide) || passes_on(run, failed)
            };
            let is_after_change = changed.is_some_and(|changed| changed <= at);
            self.suspects.iter().any(covers) || (is_after_change && (is_alike || builds_too || run.job == "git commit"))
        })
    }

    /// `None` if it ran outside the checkout, or if running it again could destroy work or get past a safeguard.
    fn describe(&self, files: &dyn Files, root: Option<&Path>) -> Option<FailingCheck> {
        let first = self.suspects.first()?;
        let folder = first.folder.as_ref().filter(|folder| folder.is_relative() && is_inside(folder, None))?;
        let mut commands = Vec::new();
        for run in &self.suspects {
            let command =
                ShellCommand { folder: Some(folder.clone()), redirections: Vec::new(), ..run.command().clone() };
            commands.push(command.text());
            // As with a lesson's step, one that only runs a download or uses credentials may stay in its project.
            let harm = Line { commands: vec![command] }.harm(files).filter(|harm| harm.severity > Severity::Risky);
            if run.folder != first.folder || harm.is_some() {
                return None;
            }
        }
        Some(FailingCheck {
            commands,
            folder: folder.to_str()?.into(),
            at: first.seen.at,
            error: ErrorLine::of(first.error()).map(|error| error.line).filter(|line| harm_in_text(line).is_none()),
            is_before_changes: self.first_change(root).is_some(),
        })
    }
}
