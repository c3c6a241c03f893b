//! An observation, read for what it did.

use std::collections::{BTreeMap, HashSet};

use tacit_classify::{Action, Cause, CommandLine, Failure, Resolution, call_is_looking, is_path};
use tacit_knowledge::limits::start_of;
use tacit_knowledge::{Ending, Observation, ToolClass};

use crate::{Setting, Thread};

/// Without a conversation to go by, a longer silence than this ends an episode.
const LONGEST_GAP_MICROSECONDS: i64 = 2 * 3_600_000_000;
/// A success this many steps after a failure is another story.
const LONGEST_EPISODE: usize = 60;

pub struct Step<'a> {
    pub seen: &'a Observation,
    pub is_new: bool,
    /// The command or call. For a tool that sent none, its attributes.
    pub text: String,
    /// Set for a shell.
    pub line: Option<CommandLine>,
    pub action: Action,
    /// As reported, unless a later finding has disputed it.
    pub ending: Ending,
    pub failure: Option<Failure>,
    pub symptom: Option<&'a Cause>,
}

impl<'a> Step<'a> {
    pub fn all_of(thread: &'a Thread, setting: &Setting<'a>) -> Vec<Self> {
        let disputed: HashSet<_> = thread.observations.iter().filter_map(|seen| seen.disputes).collect();
        let mut written: HashSet<String> = HashSet::new();
        let mut steps = Vec::new();
        for (n, seen) in thread.observations.iter().enumerate() {
            let mut step = Self { is_new: n >= thread.seen, ..Self::new(seen, setting) };
            if disputed.contains(&seen.id) {
                step.ending = Ending::Unknown;
            }
            if step.action == Action::Edits {
                written.extend(step.files());
            } else if step.action == Action::Acts
                && step.files().any(|file| written.contains(&file))
                && step.resolution(setting).is_none()
            {
                // A script that the agent wrote a moment ago may do anything, and nobody else has it.
                step.action = Action::Edits;
            }
            steps.push(step);
        }
        steps
    }

    pub fn new(seen: &'a Observation, setting: &Setting<'a>) -> Self {
        let input = seen.input.as_deref().map(str::trim);
        let line = input.filter(|_| seen.class == ToolClass::Shell).map(CommandLine::parse);
        let text = match (&line, input) {
            (Some(line), _) => line.text.clone(),
            (None, Some(input)) => input.to_owned(),
            (None, None) => circumstances(&seen.attributes)
                .iter()
                .map(|(name, value)| format!("{name}={value}"))
                .collect::<Vec<_>>()
                .join(", "),
        };
        let action = match (&line, seen.class) {
            (Some(line), _) => line.action(),
            (None, ToolClass::Edit) => Action::Edits,
            _ if call_is_looking(&seen.tool) || input.is_some_and(call_is_looking) => Action::Looks,
            _ => Action::Acts,
        };
        let error = seen.error.as_deref().or(seen.note.as_deref()).filter(|_| seen.ending == Ending::Failed);
        let failure = error.and_then(Failure::of);
        let symptom_of = |text: &str| setting.taxonomy.symptom(seen.bank.as_ref(), text);
        let symptom = failure.as_ref().and_then(|failure| symptom_of(&failure.line).or_else(|| symptom_of(error?)));
        Self { seen, is_new: true, text, line, action, ending: seen.ending, failure, symptom }
    }

    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Succeeded
    }

    pub fn error(&self) -> &str {
        self.seen.error.as_deref().or(self.seen.note.as_deref()).unwrap_or_default()
    }

    /// Whether it is the same thing tried again.
    pub fn repeats(&self, other: &Self) -> bool {
        self.is_same_tool(other) && self.text == other.text
    }

    pub fn is_same_tool(&self, other: &Self) -> bool {
        self.seen.tool == other.seen.tool || (self.line.is_some() && other.line.is_some())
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

    pub fn resolution(&self, setting: &Setting<'a>) -> Option<&'a Resolution> {
        resolution_of(setting, self.seen, &self.as_step()?)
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

    fn files(&self) -> impl Iterator<Item = String> {
        let words: Vec<&str> =
            self.line.as_ref().map_or_else(|| vec![self.text.as_str()], |line| line.words().collect());
        let paths = words.into_iter().map(|word| word.trim_matches(['>', '"', '\''])).filter(|word| is_path(word));
        paths.filter_map(|path| path.rsplit('/').next().filter(|name| !name.is_empty()).map(String::from))
    }
}

pub fn resolution_of<'a>(setting: &Setting<'a>, seen: &Observation, step: &str) -> Option<&'a Resolution> {
    let of = |text: &str| setting.taxonomy.resolution_of(seen.bank.as_ref(), text);
    CommandLine::parse(step).bare_commands().find_map(|command| of(&command)).or_else(|| of(step))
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
