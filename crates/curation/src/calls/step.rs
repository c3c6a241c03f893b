//! Interprets an observation as one step of a thread: what it did, and how it failed.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use tacit_classify::{Resolution, RootCause};
use tacit_knowledge::limits::start_of;
use tacit_knowledge::{Ending, Observation, ToolClass};
use tacit_shell::{Action, Line, ShellCommand};

use crate::commands::could_cure;
use crate::failure::ErrorLine;
use crate::{CurationContext, Thread};

/// Without a conversation to go by, a longer silence than this ends an episode.
const LONGEST_GAP_MICROSECONDS: i64 = 2 * 3_600_000_000;
/// A success more than this many steps after a failure is treated as unrelated.
const LONGEST_EPISODE: usize = 60;

pub struct Step<'a> {
    pub seen: &'a Observation,
    pub is_new: bool,
    /// The command or call. For a tool that sent none, its attributes.
    pub text: String,
    pub action: Action,
    /// As reported, unless a later finding has disputed it.
    pub ending: Ending,
    pub failure: Option<ErrorLine>,
    pub symptom: Option<&'a RootCause>,
}

impl<'a> Step<'a> {
    pub fn all_of(thread: &'a Thread, context: &CurationContext<'a>) -> Vec<Self> {
        let disputed: HashSet<_> = thread.observations.iter().filter_map(|seen| seen.disputes).collect();
        let mut steps = Vec::new();
        for (n, seen) in thread.observations.iter().enumerate() {
            let mut step = Self { is_new: n >= thread.seen, ..Self::new(seen, context) };
            if disputed.contains(&seen.id) {
                step.ending = Ending::Unknown;
            }
            steps.push(step);
        }
        steps
    }

    pub fn new(seen: &'a Observation, context: &CurationContext<'a>) -> Self {
        let input = seen.input.as_deref().map(str::trim);
        let is_shell = seen.class == ToolClass::Shell;
        let (text, action) = match input {
            _ if is_shell => of_command(input.and_then(Line::parse)),
            _ if seen.class == ToolClass::Edit => (input.unwrap_or_default().into(), Action::Edits),
            _ => {
                let attributes =
                    circumstances(&seen.attributes).into_iter().map(|(name, value)| format!("{name}={value}"));
                let looks = is_looking(&seen.tool) || input.is_some_and(is_looking);
                let text = input.map_or_else(|| attributes.collect::<Vec<_>>().join(", "), String::from);
                (text, if looks { Action::Looks } else { Action::Acts })
            }
        };
        // A shell command may be part of a cure here, but its own failures are handled in `commands`.
        let error = seen.error_text().filter(|_| seen.ending == Ending::Failed && !is_shell);
        let failure = error.and_then(ErrorLine::of);
        let symptom_of = |text: &str| context.taxonomy.symptom(seen.bank.as_ref(), text);
        let symptom = failure.as_ref().and_then(|failure| symptom_of(&failure.line).or_else(|| symptom_of(error?)));
        Self { seen, is_new: true, text, action, ending: seen.ending, failure, symptom }
    }

    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Succeeded
    }

    pub fn error(&self) -> &str {
        self.seen.error_text().unwrap_or_default()
    }

    /// Whether it is the same thing tried again.
    pub fn repeats(&self, other: &Self) -> bool {
        self.is_same_tool(other) && self.text == other.text
    }

    pub fn is_same_tool(&self, other: &Self) -> bool {
        self.seen.tool == other.seen.tool
    }

    pub fn fails_like(&self, other: &Self) -> bool {
        self.failure.as_ref().zip(other.failure.as_ref()).is_some_and(|(own, other)| own.signature == other.signature)
    }

    /// What to call it in a list of steps. `None` if all that is known is that it ran.
    pub fn as_step(&self) -> Option<String> {
        let has_details = self.seen.note.is_some() || self.seen.error.is_some() || !self.seen.attributes.is_empty();
        match &self.seen.input {
            Some(_) if self.text.starts_with('{') => Some(format!("{} {}", self.seen.tool, self.text)),
            Some(_) => Some(self.text.clone()),
            None => has_details.then(|| self.seen.tool.clone()),
        }
    }

    pub fn resolution(&self, context: &CurationContext<'a>) -> Option<&'a Resolution> {
        context.taxonomy.resolution_of(self.seen.bank.as_ref(), &self.as_step()?)
    }

    pub fn is_own_bug(&self) -> bool {
        self.symptom.is_some_and(|symptom| symptom.own_code)
    }

    pub fn is_transient(&self) -> bool {
        self.symptom.is_some_and(|symptom| symptom.transient)
    }

    pub fn symptom_is(&self, name: &str) -> bool {
        self.symptom.is_some_and(|symptom| symptom.name == name)
    }
}

/// A command line as a step. One that cannot be repeated on its own counts as an edit.
fn of_command(line: Option<Line>) -> (String, Action) {
    let Some(line) = line else { return (String::new(), Action::Edits) };
    let acting: Vec<&ShellCommand> = line.commands.iter().filter(|command| command.action() >= Action::Acts).collect();
    match acting[..] {
        [] => (String::new(), Action::Looks),
        [only] if could_cure(only) && line.commands.first().is_some_and(|first| std::ptr::eq(first, only)) => {
            (only.text(), only.action())
        }
        _ => (String::new(), Action::Edits),
    }
}

/// Whether a call, or a tool by its name, only reads.
pub fn is_looking(call: &str) -> bool {
    static READS: LazyLock<Regex> = LazyLock::new(|| {
        crate::regex(
            r"(?i)^(print|dir|help|len|repr|type)\(|^[\w.]*\b_*(get|list|read|show|inspect|describe|search|find|view|glob|grep|screenshot)([_(]|$)",
        )
    });
    call.lines().all(|line| READS.is_match(line.trim()))
}

/// The steps after `at` that can still belong to its episode.
pub fn following<'t, 'a>(thread: &'t [Step<'a>], at: usize) -> &'t [Step<'a>] {
    let (start, rest) = (thread[at].seen, &thread[at + 1..]);
    let is_near =
        |step: &&Step| start.conversation.is_some() || step.seen.at.0 - start.at.0 <= LONGEST_GAP_MICROSECONDS;
    &rest[..rest.iter().take(LONGEST_EPISODE).take_while(is_near).count()]
}

/// The attributes that describe a run. The version describes the tool, and the exit status its ending.
pub fn circumstances(attributes: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    attributes
        .iter()
        .filter(|(name, _)| !["version", "exit_status"].contains(&name.as_str()))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// `a is 1 and b is 2`.
pub fn in_words(circumstances: &BTreeMap<String, String>) -> String {
    let said = circumstances.iter().take(4).map(|(name, value)| format!("{name} is {}", start_of(value, 60)));
    said.collect::<Vec<_>>().join(" and ")
}
