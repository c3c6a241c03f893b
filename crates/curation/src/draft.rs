//! Words a fix, and decides where it may apply.

use tacit_classify::{CommandLine, Failure, is_path, risk_of};
use tacit_knowledge::identity::{Gist, TopicSetting};
use tacit_knowledge::limits::start_of;
use tacit_knowledge::{
    Bank, Concern, Draft, Facet, Form, Id, Kind, Label, Lesson, Machine, Observation, Privacy, Reach, Review, Stance,
    ToolClass,
};

use crate::Setting;
use crate::correction::{callee, failing_call};
use crate::scrub::scrubbed;
use crate::step::{Step, resolution_of};

const LONGEST_STEP: usize = 300;
pub const LONGEST_ERROR: usize = 200;

pub enum Cure {
    /// What was done before the retry, each with the observation that shows it.
    Steps(Vec<(String, Id)>),
    /// The command or call was changed: `right` took the place of `wrong`, and `step` is the result.
    Instead { wrong: String, right: String, step: String },
}

pub struct Found<'t, 'a> {
    pub failed: &'t Step<'a>,
    pub failure: &'t Failure,
    pub success: &'t Step<'a>,
    pub cure: Cure,
}

impl Found<'_, '_> {
    pub fn draft(&self, setting: &Setting) -> Draft {
        let (seen, taxonomy) = (self.failed.seen, setting.taxonomy);
        let scrub = |text: &str| start_of(&scrubbed(text, seen, setting.machine), LONGEST_STEP);
        let own_steps: Vec<String> = match &self.cure {
            Cure::Steps(steps) => steps.iter().map(|(step, _)| step.clone()).collect(),
            Cure::Instead { step, .. } => vec![step.clone()],
        };
        let steps: Vec<String> = own_steps.iter().map(|step| scrub(step)).collect();
        let error = start_of(&scrub(&self.failure.line), LONGEST_ERROR);
        let what = self.what_failed().map_or_else(|| "a script".into(), |what| format!("`{}`", scrub(&what)));

        let resolution = own_steps
            .iter()
            .find_map(|step| resolution_of(setting, seen, step))
            .filter(|_| matches!(self.cure, Cure::Steps(_)));
        let signature = &self.failure.signature;
        let [wrong, right] = match &self.cure {
            Cure::Instead { wrong, right, .. } => [scrub(wrong), scrub(right)],
            Cure::Steps(_) => Default::default(),
        };
        let (cause, advice, gist) = match &self.cure {
            Cure::Steps(_) => {
                let advice =
                    format!("{} {} first", if self.failed.line.is_some() { "run" } else { "call" }, listed(&steps));
                (
                    taxonomy.root_cause(seen.bank.as_ref(), self.failed.error(), resolution),
                    advice,
                    Gist::Steps { signature, steps: &steps },
                )
            }
            Cure::Instead { .. } => {
                let change = match (wrong.is_empty(), right.is_empty()) {
                    (true, _) => format!("add `{right}`"),
                    (_, true) => format!("leave out `{wrong}`"),
                    _ => format!("use `{right}` instead of `{wrong}`"),
                };
                let cause =
                    self.failed.symptom.filter(|cause| !cause.own_code).or_else(|| taxonomy.cause("wrong-parameter"));
                // However the missing program was called, the lesson is which one is there.
                let gist = if self.failed.symptom_is("missing-program") {
                    Gist::Program { signature, right: &right }
                } else {
                    Gist::Change { signature, wrong: &wrong, right: &right }
                };
                (cause, format!("{change}, as in {}", listed(&steps)), gist)
            }
        };
        let on_version =
            seen.version().map(|version| format!(" in {} {version}", scrub(&seen.tool))).unwrap_or_default();
        let because = cause.map(|cause| format!(" Cause: {}.", cause.about)).unwrap_or_default();

        let attempt = format!("{}\n{}", failing_call(self.failed).unwrap_or(&self.failed.text), self.failure.line);
        let operation = taxonomy
            .operation_of(seen.bank.as_ref(), &attempt)
            .or_else(|| taxonomy.operation_of(seen.bank.as_ref(), &seen.tool));
        let labels = [
            cause.map(|cause| Label::new(Facet::Cause, &cause.name)),
            resolution
                .map(|r| r.name.as_str())
                .or(matches!(self.cure, Cure::Instead { .. }).then_some("correct-the-call"))
                .map(|name| Label::new(Facet::Resolution, name)),
            operation.map(|operation| Label::new(Facet::Operation, &operation.name)),
        ];
        let lesson = Lesson {
            error: error.clone(),
            signature: self.failure.signature.clone(),
            steps: steps.clone(),
            own_steps,
            cause: cause.map(|cause| cause.about.clone()).unwrap_or_default(),
            mechanism: resolution.map(|resolution| resolution.mechanism.clone()).unwrap_or_default(),
            ..Lesson::default()
        };
        let text = format!("When {what} fails{on_version} with \"{error}\", {advice}.{because}");
        let mut draft = placed(setting, seen, Form::Fix, text, lesson, self.is_local(), gist);
        draft.labels = labels.into_iter().flatten().collect();

        let support = self.success.seen.as_evidence(Stance::Supports);
        let done =
            if let Cure::Steps(steps) = &self.cure { steps.iter().map(|(_, id)| *id).collect() } else { Vec::new() };
        let mut ids: Vec<Id> = [seen.id].into_iter().chain(done).chain([self.success.seen.id]).collect();
        ids.dedup();
        draft.evidence = ids.into_iter().map(|id| support.about(id)).collect();
        draft
    }

    /// `None` for one of the project's own scripts, whose name means nothing elsewhere.
    fn what_failed(&self) -> Option<String> {
        match &self.failed.line {
            Some(line) if line.program().starts_with('/') => line.program().rsplit('/').next().map(String::from),
            Some(line) => Some(line.program()).filter(|program| !is_path(program)),
            None => Some(failing_call(self.failed).and_then(callee).unwrap_or(&self.failed.seen.tool).to_owned()),
        }
    }

    /// Whether it could only ever hold in this project: its own tests' failure, or its own script as the cure.
    fn is_local(&self) -> bool {
        match &self.cure {
            Cure::Instead { right, .. } => {
                self.failed.symptom_is("missing-program") && right.split(' ').next().is_some_and(is_path)
            }
            Cure::Steps(steps) => self.failed.is_own_bug() || steps.iter().any(|(step, _)| runs_own_script(step)),
        }
    }
}

/// Many projects have a `./configure` or a `./gradlew`, so it takes a script with an extension.
fn runs_own_script(command: &str) -> bool {
    let program = command.split(' ').next().unwrap_or_default();
    !program.starts_with(['/', '~', '$']) && program.rsplit_once('/').is_some_and(|(_, name)| name.contains('.'))
}

/// A draft with its reach, review and topic. `gist` is what makes it the lesson that it is, whatever its wording.
pub fn placed(
    setting: &Setting,
    seen: &Observation,
    form: Form,
    text: String,
    mut lesson: Lesson,
    is_local: bool,
    gist: Gist,
) -> Draft {
    let risk = lesson.own_steps.iter().find_map(|step| risk_of(step));
    let is_private = setting.machine.privacy(seen.project) != Privacy::On;
    let confined = seen.project.filter(|_| is_local || is_private || risk.is_some());
    let bank = bank_of(seen, setting.machine).unwrap_or_else(Bank::general);
    // Giving a tool to another bank must not make its lessons new ones.
    let reported = seen.bank.clone().unwrap_or_else(Bank::general);
    (lesson.tool, lesson.version) = (seen.tool.clone(), seen.version());
    lesson.topic = gist.topic(TopicSetting { bank: &reported, project: confined, version: lesson.version.as_deref() });
    Draft {
        text,
        kind: Kind::Fact,
        form,
        reach: confined.map_or(Reach::Everywhere, Reach::Project),
        bank,
        project: seen.project,
        lesson,
        labels: Vec::new(),
        evidence: Vec::new(),
        review: risk.filter(|_| !is_private).map(|risk| Review::new(Concern::Risk, None, format!("a step {risk}"))),
        helps_others: true,
        rewords: false,
    }
}

/// The bank that an observation names, or else that of the program that it ran or of its tool.
pub fn bank_of(seen: &Observation, machine: &Machine) -> Option<Bank> {
    let command = seen.input.as_deref().filter(|_| seen.class == ToolClass::Shell);
    let program = command.map(|command| CommandLine::parse(command).program());
    let of_tool = || machine.banks.of_tool(program.as_deref().unwrap_or(&seen.tool));
    seen.bank.as_ref().or_else(of_tool).cloned()
}

/// `` `a`, then `b` ``.
pub fn listed(steps: &[String]) -> String {
    steps.iter().map(|step| format!("`{step}`")).collect::<Vec<_>>().join(", then ")
}
