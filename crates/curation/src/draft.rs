//! Decides where a lesson may apply, and whether it waits for a person.

use tacit_knowledge::identity::{TopicContext, TopicKey};
use tacit_knowledge::{
    Bank, Form, LearningDraft, Lesson, Machine, Observation, Privacy, Reach, Review, ReviewKind, ToolClass,
};
use tacit_shell::{Harm, Line, Severity};

use crate::CurationContext;

pub const LONGEST_ERROR: usize = 200;

#[derive(Clone, Copy)]
pub struct Placement {
    /// It is not plainly about a tool or this machine, or names something of its project.
    pub is_local: bool,
    pub harm: Option<Harm>,
}

impl Placement {
    pub const LOCAL: Self = Self { is_local: true, harm: None };
}

/// Builds a draft with its reach, review and topic. `gist` identifies the lesson, whatever its wording.
pub fn placed(
    context: &CurationContext,
    seen: &Observation,
    form: Form,
    text: String,
    mut lesson: Lesson,
    Placement { is_local, harm }: Placement,
    gist: TopicKey,
) -> LearningDraft {
    let is_private = context.machine.privacy(seen.project) != Privacy::On;
    let confined = seen.project.filter(|_| is_local || is_private || harm.is_some());
    let bank = bank_of(seen, context.machine).unwrap_or_else(Bank::general);
    // The topic uses the reported bank, so that moving a tool to another bank does not duplicate its lessons.
    let reported = seen.bank.clone().unwrap_or_else(Bank::general);
    (lesson.tool, lesson.version, lesson.edition) = (seen.tool.clone(), seen.version(), Lesson::EDITION);
    lesson.topic = gist.topic(TopicContext { bank: &reported, project: confined, version: lesson.version.as_deref() });
    LearningDraft {
        reach: confined.map_or(Reach::Everywhere, Reach::Project),
        bank,
        project: seen.project,
        review: harm
            .filter(|harm| !is_private || harm.severity > Severity::Risky)
            .map(|harm| review_of("a step", harm)),
        rewords: false,
        ..LearningDraft::new(form, text, lesson)
    }
}

/// The review that asks a person about possible harm. `subject` names what could do it.
pub fn review_of(subject: &str, harm: Harm) -> Review {
    let concern = if harm.severity == Severity::Risky { ReviewKind::Risk } else { ReviewKind::Harm };
    Review::new(concern, None, format!("{subject} {}", harm.about))
}

/// The bank that an observation names, or else that of the program that it ran or of its tool.
pub fn bank_of(seen: &Observation, machine: &Machine) -> Option<Bank> {
    let command = seen.input.as_deref().filter(|_| seen.class == ToolClass::Shell);
    let program = command.and_then(Line::parse).and_then(|line| Some(line.main()?.program().to_owned()));
    let of_tool = || machine.banks.of_tool(program.as_deref().unwrap_or(&seen.tool));
    seen.bank.as_ref().or_else(of_tool).cloned()
}

/// `` `a`, then `b` ``.
pub fn listed(steps: &[String]) -> String {
    steps.iter().map(|step| format!("`{step}`")).collect::<Vec<_>>().join(", then ")
}
