//! After a tool call: records how it ended, and answers with a fix, related learnings or a question.

use tacit_access::{Place, Result, absolute, request_id};
use tacit_conversation::{HookStep, put_first};
use tacit_curation::capture::{command_line, files_touched, skill_loaded};
use tacit_curation::{ErrorLine, bank_of};
use tacit_intake::{Intake, ToolReport};
use tacit_knowledge::{Command, Ending, Id, Observation, Outcome, Switch, ToolClass, limits};
use tacit_ledger::{Call, Submission};
use tacit_shell::{Action, Line};

use crate::conversation::delivery::{Delivery, LONGEST_CALL};
use crate::conversation::{Conversation, Conversations, Exchange};
use crate::recalling::RecallQuery;
use crate::unfinished::head_of;

pub struct ToolAnswer {
    pub delivery: Delivery,
    /// `None` if nothing may be kept here, or if the hook was answered before the write finished.
    pub observed: Option<Result<(Id, Outcome)>>,
    /// The episode that the agent is asked about, named by the success that ended it.
    pub episode: Option<Id>,
}

struct KeptCall {
    seen: Observation,
    outcome: Outcome,
    place: Place,
}

impl Conversations {
    pub fn report_tool_call(
        &self,
        call: &Call,
        conversation: &Conversation,
        request: Option<&str>,
        mut report: ToolReport,
        mut files: Vec<String>,
    ) -> Result<ToolAnswer> {
        let mut exchange = self.exchange(call, conversation)?;
        self.tallies.heard_from(&conversation.agent, HookStep::ToolCall);
        (report.conversation, report.subagent) = (Some(conversation.id.clone()), conversation.subagent.clone());
        files.extend(report.raw.iter().flat_map(|raw| files_touched(&report.tool, raw)));
        // A tool that is not opted in can still be answered, since recall keeps nothing of the error.
        let output = report.raw.as_ref().and_then(|raw| raw.output.clone());

        let elsewhere = self.places.place_of_call(call, &exchange.place, || report.targets(&files));
        let (tool, raw, is_live) = (report.tool.clone(), report.raw.clone(), report.at.is_none());
        let seen = Intake::new(&self.write_path, call, exchange.place.clone()).observation(report)?;
        exchange.with_main_tally(|tally| {
            (tally.moment, tally.has_worked) = (tacit_language::PrecedingTurn::AfterWork, true)
        });
        raw.iter().for_each(|raw| exchange.note_work(&tool, raw, seen.ending));
        let paths = Vec::from_iter(
            exchange.place.folder.iter().flat_map(|folder| files.iter().map(|file| absolute(folder, file.as_ref()))),
        );
        let absolute_files = || Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
        let start = elsewhere.map(|place| std::mem::replace(&mut exchange.place, place));
        let files = if start.is_some() { absolute_files() } else { files };
        let request = seen.call.as_ref().map(|_| seen.id).or_else(|| request_id(call, "tool call", request));
        let write = exchange.may(Switch::Remember).then(|| {
            let (place, seen) = (exchange.place.clone(), seen.clone());
            self.write_in_background(call, move |service, call| {
                let kept =
                    service.keep_call(Intake::new(&service.write_path, call, place), call, seen, start, request)?;
                // A call that comes with a time of its own may have been made on another branch.
                if is_live && kept.outcome == Outcome::Added {
                    service.note_branch(&kept);
                }
                Ok(kept)
            })
        });

        let command = raw.as_ref().and_then(|raw| command_line(&tool, raw));
        exchange.with_tally(|tally| {
            bank_of(&seen, &self.records.machine()).inspect(|bank| put_first(&mut tally.recent_work.banks, bank));
            raw.as_ref().and_then(|raw| skill_loaded(&tool, raw)).inspect(|skill| tally.note_skill(skill));
            let main = command.as_ref().and_then(Line::main).filter(|main| main.action() != Action::Looks);
            main.inspect(|main| put_first(&mut tally.recent_work.commands, &main.name()));
        });

        let error = seen
            .error
            .clone()
            .or(output)
            .filter(|error| seen.ending == Ending::Failed && ErrorLine::of(error).is_some());
        let failed = error.is_some().then(|| seen.input.clone().unwrap_or_default());
        let kept = seen.input.as_ref().filter(|_| exchange.may(Switch::Remember));
        let kept_of_call = kept.map(|input| limits::start_of(input, LONGEST_CALL));
        let question = RecallQuery {
            query: error.unwrap_or_default(),
            failed,
            command,
            kept_of_call: kept_of_call.clone(),
            ..RecallQuery::default()
        };
        let mut delivery = exchange.deliver(Some(question), &files, HookStep::ToolCall)?;
        if exchange.may(Switch::Use) {
            for place in self.places.places_citing(call, &exchange.place, &paths)? {
                exchange.add_from(place, &absolute_files(), &mut delivery)?;
            }
        }
        if !exchange.is_late() {
            delivery.notes.extend(exchange.announcements());
        }

        let kept = write
            .and_then(|write| write.map(|write| write.outcome(self, call)).unwrap_or_else(|error| Some(Err(error))));
        let asking = match &kept {
            Some(Ok(KeptCall { seen, outcome: Outcome::Added, place }))
                if seen.ending == Ending::Succeeded && exchange.may(Switch::Use) =>
            {
                exchange.place = place.clone();
                exchange.question_after(seen)?
            }
            _ => None,
        };
        if let Some(question) = &asking {
            exchange.add_line(&mut delivery, question, kept_of_call);
        }
        let observed = kept.map(|kept| kept.map(|kept| (kept.seen.id, kept.outcome)));
        Ok(ToolAnswer { delivery, observed, episode: asking.map(|_| seen.id) })
    }

    fn note_branch(&self, KeptCall { seen, place, .. }: &KeptCall) {
        if matches!(seen.class, ToolClass::Shell | ToolClass::Edit)
            && let Some((conversation, (checkout, head))) = seen.conversation.as_ref().zip(head_of(place))
        {
            self.tallies.with_visits(checkout, |visits| visits.note_call(conversation, head, seen.at));
        }
    }

    /// `start` is the agent's own place. It is set if the call acted on another project.
    fn keep_call(
        &self,
        mut intake: Intake,
        call: &Call,
        mut seen: Observation,
        start: Option<Place>,
        request: Option<Id>,
    ) -> Result<KeptCall> {
        match start {
            Some(start) => intake.adopt(&mut seen, &start)?,
            None => intake.locate_observation(&mut seen)?,
        }
        let decided =
            self.writer.submit(call, Submission { command: Command::Observe(Box::new(seen.clone())), request })?;
        self.schedule.notice(&seen);
        seen.id = decided.subject.unwrap_or(seen.id);
        Ok(KeptCall {
            seen,
            outcome: if decided.is_retry { Outcome::Unchanged } else { decided.outcome },
            place: intake.place,
        })
    }
}

impl Exchange<'_> {
    /// Adds another project's learnings about the files, within what is left of the budget.
    fn add_from(&self, place: Place, files: &[String], delivery: &mut Delivery) -> Result<()> {
        let context = &mut delivery.context;
        let budget =
            self.conversation.budget.unwrap_or(self.service.settings.budget).saturating_sub(context.text.len() + 1);
        let conversation = Conversation { budget: Some(budget), ..self.conversation.clone() };
        let more = Exchange { conversation: &conversation, place, ..*self }.deliver(None, files, HookStep::ToolCall)?;
        let gap = if context.text.is_empty() || more.context.text.is_empty() { "" } else { "\n" };
        context.text.extend([gap, &more.context.text]);
        context.rules.extend(more.context.rules);
        context.references.extend(more.context.references);
        context.outdated.extend(more.context.outdated);
        delivery.receipt = delivery.receipt.take().or(more.receipt);
        delivery.notes.extend(more.notes);
        Ok(())
    }
}
