//! Computes the keys that identify a lesson, whatever its wording.
//!
//! These parts are hashed into stored topics. Changing one makes old lessons new, forgotten ones included.

use std::rc::Rc;

use tacit_knowledge::Lesson;
use tacit_knowledge::identity::TopicKey;
use tacit_shell::{Action, ShellCommand, ShellWord};

use crate::CurationContext;
use crate::commands::change::Kind;
use crate::commands::episode::{Cure, Episode};
use crate::commands::folder::Move;
use crate::commands::placeholders::placeholder;
use crate::commands::run::Run;

/// Equal for the episodes of one mistake, whatever their errors say and however their cures are spelled.
pub fn cure_key(episode: &Episode, lesson: &Lesson, is_known_cure: bool) -> Vec<String> {
    let (job, command) = (episode.failed.job.clone(), episode.failed.command());
    let first = command.wrappers.first().map_or(command.program(), |word| &word.value).to_owned();
    match &episode.cure {
        Cure::Before(runs) => {
            let key = |run: &Rc<Run>| match run.command() {
                step if is_whole_task(step) || (step.program() == "git" && !step.sets_up_machine()) => run.job.clone(),
                step => {
                    let words = step.assignments.iter().chain(step.operands());
                    let names = words.map(|word| placeholder(step, word).unwrap_or_else(|| word.name().into()));
                    let end = |name: String| {
                        let path = name.trim_end_matches("<name>").trim_end_matches(['/', '*']);
                        path.rsplit('/').take(2).collect::<Vec<_>>().join("/")
                    };
                    let names = names.map(end);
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
            Kind::Name => vec!["name".into(), change.right[0].value.clone()],
            Kind::Script => vec!["script".into(), episode.worked.job.clone()],
            Kind::Order => vec!["order".into(), job],
            Kind::Quoting => vec!["quoting".into()],
            Kind::Command => vec!["command".into(), job, episode.worked.job.clone()],
            Kind::Words | Kind::Surplus | Kind::Unwrapped => {
                ["words".into(), first].into_iter().chain(lesson.signature.clone()).collect()
            }
        },
        Cure::Avoided(_) => lesson.signature.clone(),
        Cure::Moved(Move::BackToRoot) => vec!["root".into()],
        Cure::Moved(Move::To(folder)) => vec!["folder".into(), folder.to_string_lossy().into(), job],
        Cure::Moved(Move::ToOtherCheckout) => vec!["other checkout".into()],
    }
}

/// Whether a step's name alone says what it does, as with `npm install` and `make generate`.
pub fn is_whole_task(step: &ShellCommand) -> bool {
    let has_subcommands = !step.subcommands().is_empty();
    step.is_formatter()
        || step.script_name().is_some()
        || (has_subcommands && step.operands().count() == step.subcommands().len())
}

/// The parts of the episode that a topic is made of.
pub enum OwnedTopicKey {
    Steps(Vec<String>),
    Change(String, String),
    Program(String),
}

impl OwnedTopicKey {
    pub fn with<'a>(&'a self, signature: &'a [String]) -> TopicKey<'a> {
        match self {
            Self::Steps(steps) => TopicKey::Steps { signature, steps },
            Self::Change(wrong, right) => TopicKey::Change { signature, wrong, right },
            Self::Program(right) => TopicKey::Program { signature, right },
        }
    }
}

pub fn gist_of(context: &CurationContext, episode: &Episode) -> OwnedTopicKey {
    let scrub = |text: String| context.particulars(&episode.failed.seen).scrub(&text);
    let words =
        |words: &[ShellWord]| scrub(words.iter().map(|word| word.written.as_str()).collect::<Vec<_>>().join(" "));
    match &episode.cure {
        Cure::Before(runs) => {
            let acting = |run: &Rc<Run>| {
                let pipeline = &run.line.commands[run.line.pipeline(run.at).start..=run.at];
                scrub(pipeline.iter().map(ShellCommand::text).collect::<Vec<_>>().join(" | "))
            };
            OwnedTopicKey::Steps(runs.iter().filter(|run| run.action != Action::Looks).map(acting).collect())
        }
        Cure::Changed(change) if change.kind == Kind::Program => OwnedTopicKey::Program(words(&change.right)),
        Cure::Changed(change) => OwnedTopicKey::Change(words(&change.wrong), words(&change.right)),
        Cure::Moved(_) => OwnedTopicKey::Steps(vec!["cd".into()]),
        Cure::Avoided(avoided) => OwnedTopicKey::Steps(avoided.pitfall.signature(&episode.failed.job)),
    }
}
