//! Drafts the fix for a call that failed.

use tacit_knowledge::identity::{TopicContext, TopicKey};
use tacit_knowledge::limits::start_of;
use tacit_knowledge::{Bank, Facet, Form, Id, Label, LearningDraft, Lesson, RejectionReason, Stance};
use tacit_shell::{Line, Severity, harm_in_text};

use super::correction::{callee, failing_call};
use super::step::Step;
use crate::CurationContext;
use crate::draft::{LONGEST_ERROR, Placement, listed, placed};
use crate::failure::ErrorLine;

const LONGEST_STEP: usize = 300;

pub enum Cure {
    /// What was done before the retry, each with the observation that shows it.
    Steps(Vec<(String, Id)>),
    /// The call was changed: `right` took the place of `wrong`, and `step` is the result.
    Instead { wrong: String, right: String, step: String },
}

pub struct FoundFix<'t, 'a> {
    pub failed: &'t Step<'a>,
    pub failure: &'t ErrorLine,
    pub success: &'t Step<'a>,
    pub cure: Cure,
}

impl FoundFix<'_, '_> {
    pub fn draft(&self, context: &CurationContext) -> Result<LearningDraft, RejectionReason> {
        let (seen, taxonomy, signature) = (self.failed.seen, context.taxonomy, &self.failure.signature);
        let scrub = |text: &str| start_of(&context.particulars(seen).scrub(text), LONGEST_STEP);
        let (own_steps, [wrong, right]): (Vec<String>, _) = match &self.cure {
            Cure::Steps(steps) => (steps.iter().map(|(step, _)| step.clone()).collect(), Default::default()),
            Cure::Instead { wrong, right, step } => (vec![step.clone()], [scrub(wrong), scrub(right)]),
        };
        let files = context.checkouts.files(seen.checkout);
        let harm =
            own_steps.iter().map(|step| Line::parse(step).and_then(|line| line.harm(&*files)).max(harm_in_text(step)));
        let harm = harm.max().flatten();
        if harm.is_some_and(|harm| harm.severity == Severity::Bypasses) {
            return Err(RejectionReason::Bypass);
        }
        let steps: Vec<String> = own_steps.iter().map(|step| scrub(step)).collect();
        let error = start_of(&scrub(&self.failure.line), LONGEST_ERROR);
        let what = scrub(failing_call(self.failed).and_then(callee).unwrap_or(&seen.tool));

        let is_before = matches!(self.cure, Cure::Steps(_));
        let resolution =
            own_steps.iter().find_map(|step| taxonomy.resolution_of(seen.bank.as_ref(), step)).filter(|_| is_before);
        let advice = match (wrong.is_empty(), right.is_empty()) {
            _ if is_before => format!("call {} first", listed(&steps)),
            (true, _) => format!("add `{right}`, as in {}", listed(&steps)),
            (_, true) => format!("leave out `{wrong}`, as in {}", listed(&steps)),
            _ => format!("use `{right}` instead of `{wrong}`, as in {}", listed(&steps)),
        };
        let on_version =
            seen.version().map(|version| format!(" in {} {version}", scrub(&seen.tool))).unwrap_or_default();
        let text = format!("When `{what}` fails{on_version} with \"{error}\", {advice}.");

        // The cause label may be guessed from the cure. The lesson states the cause only if the error shows it.
        let cause =
            taxonomy.root_cause(seen.bank.as_ref(), self.failed.error(), resolution).filter(|cause| !cause.own_code);
        let is_shown = cause.is_some_and(|cause| cause.is_shown_in(self.failed.error()));
        let attempt = format!("{}\n{}", failing_call(self.failed).unwrap_or(&self.failed.text), self.failure.line);
        let operation = taxonomy
            .operation_of(seen.bank.as_ref(), &attempt)
            .or_else(|| taxonomy.operation_of(seen.bank.as_ref(), &seen.tool));
        let labels = [
            (Facet::Cause, cause.map(|cause| cause.name.as_str())),
            (Facet::Resolution, resolution.map(|r| r.name.as_str()).or((!is_before).then_some("correct-the-call"))),
            (Facet::Operation, operation.map(|operation| operation.name.as_str())),
        ];
        let is_local = (is_before && self.failed.is_own_bug())
            || steps != own_steps
            || own_steps.iter().any(|step| is_projects(step));
        let lesson = Lesson {
            error,
            signature: signature.clone(),
            steps: steps.clone(),
            own_steps,
            cause: cause.filter(|_| is_shown).map(|cause| cause.about.clone()).unwrap_or_default(),
            mechanism: resolution
                .filter(|_| is_shown)
                .map(|resolution| resolution.mechanism.clone())
                .unwrap_or_default(),
            ..Lesson::default()
        };
        let gist = if is_before {
            TopicKey::Steps { signature, steps: &steps }
        } else {
            TopicKey::Change { signature, wrong: &wrong, right: &right }
        };
        let mut draft = placed(context, seen, Form::Fix, text, lesson, Placement { is_local, harm }, gist);
        draft.labels = labels.into_iter().filter_map(|(facet, name)| Some(Label::new(facet, name?))).collect();
        let (bank, version) = (seen.bank.clone().unwrap_or_else(Bank::general), seen.version());
        draft.former_topics =
            vec![gist.topic(TopicContext { bank: &bank, project: None, version: version.as_deref() })];

        let support = self.success.seen.as_evidence(Stance::Supports);
        let done =
            if let Cure::Steps(steps) = &self.cure { steps.iter().map(|(_, id)| *id).collect() } else { Vec::new() };
        let mut ids: Vec<Id> = [seen.id].into_iter().chain(done).chain([self.success.seen.id]).collect();
        ids.dedup();
        draft.evidence = ids.into_iter().map(|id| support.about(id)).collect();
        Ok(draft)
    }
}

/// Whether the step is a shell command that does more than set up this machine.
fn is_projects(step: &str) -> bool {
    Line::parse(step).is_some_and(|line| step.contains(' ') && !line.commands.iter().all(|one| one.sets_up_machine()))
}
