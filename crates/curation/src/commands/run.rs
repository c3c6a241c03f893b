//! One command of an observed line, with how it ended and where it ran.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use tacit_classify::Taxonomy;
use tacit_knowledge::{Bank, Ending, Id, Observation, Stance, ToolClass};
use tacit_shell::{Action, ControlOperator, Line, ShellCommand, joined};

use super::blame::blamed;
use super::pitfall::Pitfall;
use crate::CurationContext;
use crate::ending::was_stopped;
use crate::failure::ErrorLine;

pub struct Run {
    pub seen: Rc<Observation>,
    /// Grows with each observation.
    pub order: u64,
    pub line: Rc<Line>,
    pub at: usize,
    /// Equal for runs with the same intent. Empty for an edit, and for a line that does not parse.
    pub job: String,
    pub action: Action,
    pub ending: Ending,
    /// From the checkout's root if they are inside it: where the line started, and where this command ran.
    pub start: PathBuf,
    pub folder: Option<PathBuf>,
    /// The lines that may say why it failed, from the likeliest.
    pub failures: Vec<ErrorLine>,
    pub symptom: Symptom,
    pub pitfall: Option<Pitfall>,
}

/// What kind of failure an error shows, by the taxonomy. The name is empty if it shows none.
#[derive(Clone, Default)]
pub struct Symptom {
    pub name: String,
    pub is_own_bug: bool,
    pub is_transient: bool,
}

impl Run {
    /// One run for each command of the observation. Empty for a tool that is neither a shell nor an editor.
    pub fn all_of(seen: Observation, order: u64, context: &CurationContext) -> Vec<Rc<Self>> {
        if !matches!(seen.class, ToolClass::Shell | ToolClass::Edit) {
            return Vec::new();
        }
        let line = seen.input.as_deref().filter(|_| seen.class == ToolClass::Shell).and_then(Line::parse);
        let is_read = line.is_some();
        let line = Rc::new(line.unwrap_or_else(|| Line { commands: vec![ShellCommand::default()] }));
        let error = seen.error_text().unwrap_or_default();
        let ending = if seen.ending == Ending::Failed && was_stopped(error) { Ending::Unknown } else { seen.ending };
        let mut failures = if ending == Ending::Failed && is_read { ErrorLine::all(error) } else { Vec::new() };
        let of_line = seen.input.as_deref().and_then(|input| Pitfall::of_line(input, &line, error));
        let culprit = (ending == Ending::Failed && is_read)
            .then(|| blamed(&line, error, &failures).or(of_line.as_ref().map(|_| 0)))
            .flatten();
        let symptom = symptom_of(context.taxonomy, seen.bank.as_ref(), &failures, error);
        let (start, root) = (start_of(&seen, &line, culprit), context.root_of(&seen));
        let mut pitfall =
            culprit.and_then(|at| of_line.or_else(|| Pitfall::of_command(&line.commands[at], &start, error)));
        let seen = Rc::new(seen);

        let mut runs = Vec::new();
        for (at, command) in line.commands.iter().enumerate() {
            let may_not_have_run = command.is_conditional || command.joint == ControlOperator::Or;
            let ending = match culprit {
                Some(culprit) if at == culprit => Ending::Failed,
                Some(culprit) if at > culprit && line.shows_status_of(culprit) => break,
                _ if may_not_have_run || command.is_in_background => Ending::Unknown,
                Some(culprit) if at < line.pipeline(culprit).start => Ending::Succeeded,
                _ if ending == Ending::Failed => Ending::Unknown,
                _ => ending,
            };
            let folder = command.folder.as_deref().and_then(Path::to_str).map(|folder| joined(&start, folder));
            let inside = |folder: PathBuf| {
                root.and_then(|root| folder.strip_prefix(root).ok()).map_or(folder.clone(), Into::into)
            };
            runs.push(Rc::new(Self {
                seen: seen.clone(),
                order,
                line: line.clone(),
                at,
                job: command.job(),
                // What cannot be read may have changed anything.
                action: if is_read { command.action() } else { Action::Edits },
                ending,
                start: start.clone(),
                folder: folder.map(inside),
                failures: if ending == Ending::Failed { std::mem::take(&mut failures) } else { Vec::new() },
                pitfall: pitfall.take_if(|_| ending == Ending::Failed),
                symptom: if ending == Ending::Failed { symptom.clone() } else { Symptom::default() },
            }));
        }
        runs
    }

    pub fn command(&self) -> &ShellCommand {
        &self.line.commands[self.at]
    }

    pub fn error(&self) -> &str {
        self.seen.error_text().unwrap_or_default()
    }

    pub fn conversation(&self) -> Id {
        self.seen.as_evidence(Stance::Supports).conversation().unwrap_or(self.seen.id)
    }

    /// Whether it is known to have worked. A status that a pipe hid says nothing, unless the output was read.
    pub fn worked(&self) -> bool {
        let was_read = self.seen.inferred || self.action == Action::Looks;
        self.ending == Ending::Succeeded && (was_read || self.line.shows_status_of(self.at))
    }

    pub fn shows(&self, symptoms: &[&str]) -> bool {
        symptoms.contains(&self.symptom.name.as_str())
    }

    /// Whether the error is about what the command needs around it, which no edit of the task's code would change.
    pub fn lacks_environment(&self) -> bool {
        self.shows(&["missing-program", "missing-dependency", "missing-setting", "wrong-version", "service-down"])
    }

    pub fn fails_like(&self, other: &Self) -> bool {
        let signature = |run: &Self| run.failures.first().map(|failure| failure.signature.clone());
        self.ending == Ending::Failed && signature(self) == signature(other)
    }

    /// Whether it ran in another folder than `other`, as far as both are known.
    pub fn is_elsewhere_than(&self, other: &Self) -> bool {
        self.folder.as_ref().zip(other.folder.as_ref()).is_some_and(|(own, other)| own != other)
    }
}

/// Classifies a failure by its likeliest error line, then as the task's own bug, and last by the whole output.
pub fn symptom_of(taxonomy: &Taxonomy, bank: Option<&Bank>, failures: &[ErrorLine], error: &str) -> Symptom {
    let of = |text: &str| taxonomy.symptom(bank, text);
    let Some(first) = failures.first() else { return Symptom::default() };
    let own_bug = || taxonomy.causes(bank).find(|cause| cause.own_code && cause.is_shown_in(error));
    let cause = of(&first.line).or_else(own_bug).or_else(|| of(error));
    cause.map_or_else(Symptom::default, |cause| Symptom {
        name: cause.name.clone(),
        is_own_bug: cause.own_code,
        is_transient: cause.transient,
    })
}

/// The folder that the line started in. Some agents report the folder after the line's own `cd`, so undo that.
fn start_of(seen: &Observation, line: &Line, culprit: Option<usize>) -> PathBuf {
    let mut start = PathBuf::from(seen.folder.as_deref().unwrap_or_default());
    let moved = line.commands.last().and_then(|last| last.folder.as_deref()).unwrap_or(Path::new(""));
    if culprit.is_none_or(|culprit| !line.commands[culprit].changes_folder()) && start.ends_with(moved) {
        start = start.ancestors().nth(moved.components().count()).unwrap_or(&start).into();
    }
    start
}
