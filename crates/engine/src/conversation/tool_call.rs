//! After a tool: observes how it ended, and answers with the fix, what is anchored to its files, or a question.

use tacit_curation::capture::files_touched;
use tacit_curation::{Failure, bank_of};
use tacit_knowledge::{Command, Ending, Id, Outcome, Switch};

use super::delivery::put_first;
use super::{Conversation, Delivery, Step};
use crate::intake::Intake;
use crate::reads::Question;
use crate::writer::Submission;
use crate::writes::request_id;
use crate::{Call, Engine, Report, Result};

/// Characters of a budget that are left for the question about a lesson.
pub const ROOM_TO_ASK: usize = 600;

pub struct ToolAnswer {
    pub delivery: Delivery,
    /// `None` if nothing may be kept here.
    pub observed: Option<Result<(Id, Outcome)>>,
    /// The episode that the agent is asked about, named by the success that ended it.
    pub episode: Option<Id>,
}

impl Engine {
    pub fn report_tool_call(
        &self,
        call: &Call,
        conversation: &Conversation,
        request: Option<&str>,
        mut report: Report,
        mut files: Vec<String>,
    ) -> Result<ToolAnswer> {
        let mut visit = self.visit(call, conversation)?;
        self.tallies.heard_from(self, &conversation.agent, Step::ToolCall);
        (report.conversation, report.subagent) = (Some(conversation.id.clone()), conversation.subagent.clone());
        files.extend(report.raw.iter().flat_map(|raw| files_touched(&report.tool, raw)));
        // A tool that is not opted in can still be answered, since recall keeps nothing of the error.
        let output = report.raw.as_ref().and_then(|raw| raw.output.clone());

        let patient = visit.patient_call();
        let mut intake = Intake::new(self, &patient, visit.place.clone());
        let mut seen = intake.observation(report)?;
        let observed = visit.may(Switch::Remember).then(|| {
            intake.locate_observation(&mut seen)?;
            let request = seen.call.as_ref().map(|_| seen.id).or_else(|| request_id(call, "tool call", request));
            let decided =
                self.submit(&patient, Submission { command: Command::Observe(Box::new(seen.clone())), request })?;
            self.curator.notice(&seen);
            Ok((
                decided.subject.unwrap_or(seen.id),
                if decided.is_retry { Outcome::Unchanged } else { decided.outcome },
            ))
        });
        visit.place = intake.place;
        if let Some(bank) = bank_of(&seen, &self.machine()) {
            visit.with_tally(|tally| put_first(&mut tally.lately.banks, &bank));
        }

        let error =
            seen.error.clone().or(output).filter(|error| seen.ending == Ending::Failed && Failure::of(error).is_some());
        let question = error.map(|query| Question {
            query,
            failed: Some(seen.input.clone().unwrap_or_default()),
            ..Question::default()
        });
        let mut delivery = visit.deliver(question, &files, Step::ToolCall)?;
        if !visit.is_late() {
            delivery.notes.extend(visit.announcements());
        }
        let may_ask = matches!(observed, Some(Ok((_, Outcome::Added)))) && seen.ending == Ending::Succeeded;
        let asking = if may_ask && visit.may(Switch::Use) { visit.question_after(&seen)? } else { None };
        if let Some(question) = &asking {
            let gap = if delivery.context.text.is_empty() { "" } else { "\n" };
            delivery.context.text.extend([gap, question]);
        }
        Ok(ToolAnswer { delivery, observed, episode: asking.map(|_| seen.id) })
    }
}
