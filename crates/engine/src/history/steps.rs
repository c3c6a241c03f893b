//! Observes past tool calls as the hooks would have, and looks for corrections in past messages.
//!
//! Invariant: no call is observed twice, whether a hook or an earlier run saw it first, and no message is stored.

use std::collections::HashMap;
use std::path::PathBuf;

use tacit_access::{Error, PastFolder, Result, request_id};
use tacit_conversation::PossibleCorrection;
use tacit_curation::capture::files_touched;
use tacit_intake::{Intake, ToolReport};
use tacit_knowledge::{Caller, Channel, Command, Observation, Refusal, Role, Switch, Time};
use tacit_language::{LIKELY_CORRECTION, Message, PrecedingTurn};
use tacit_ledger::{Call, Submission};
use tacit_recall::one_line;
use tacit_redact::mask;

use super::History;

/// A longer sentence describes a task, and could not be a rule as it stands.
const LONGEST_CORRECTION: usize = 400;

/// One tool call, or one message of a person's.
pub struct PastStep {
    pub conversation: String,
    pub subagent: Option<String>,
    pub folder: PathBuf,
    pub at: Time,
    /// The same for every copy of this step.
    pub key: String,
    pub event: PastEvent,
}

pub enum PastEvent {
    Call { report: Box<ToolReport>, files: Vec<String> },
    Message { text: String, preceding: PrecedingTurn, refused: Option<String> },
}

#[derive(Default)]
pub struct HistoryReport {
    pub added: u32,
    pub known: u32,
    /// Steps in a folder that is off or gone.
    pub left_out: u32,
    pub rejected: u32,
    pub corrections: Vec<PossibleCorrection>,
}

impl History {
    pub fn report(&self, call: &Call, steps: Vec<PastStep>) -> Result<HistoryReport> {
        call.caller.must_be_person("learn from past conversations")?;
        self.records.machine().consent.require(Switch::Remember)?;
        // The person asks for it, but what is reported is a tool's output and has no more authority than a hook's.
        let call = &Call { caller: Caller { role: Role::Tool, channel: Channel::Learn, ..call.caller }, ..*call };
        let (nowhere, mut intakes) = (self.places.place(call, None)?, HashMap::new());
        let (mut report, mut submissions) = (HistoryReport::default(), Vec::new());
        for PastStep { conversation, subagent, folder, at, key, event } in steps {
            let intake = intakes.entry(folder).or_insert_with_key(|folder| {
                match self.places.past_folder(call, folder, &nowhere, &[]) {
                    PastFolder::Found { place, .. } => Some(Intake::new(&self.write_path, call, *place)),
                    PastFolder::Off | PastFolder::Gone => None,
                }
            });
            match (intake, event) {
                (None, _) => report.left_out += 1,
                (Some(intake), PastEvent::Message { text, preceding, refused }) => {
                    let said = PossibleCorrection {
                        text: String::new(),
                        conversation,
                        root: intake.place.root_or_folder()?.path,
                        at,
                        chance: 0.0,
                        refused: refused.map(|command| one_line(&mask(&command).text, LONGEST_CORRECTION)),
                    };
                    report.corrections.extend(self.possible_corrections(&text, preceding, said));
                }
                (Some(intake), PastEvent::Call { report: past, mut files }) => {
                    files.extend(past.raw.iter().flat_map(|raw| files_touched(&past.tool, raw)));
                    let past = ToolReport { conversation: Some(conversation), subagent, at: Some(at), ..*past };
                    match intake.report(past, &files).map(|submission| submission.command) {
                        Ok(Command::Observe(seen)) if self.is_observed(&seen)? => report.known += 1,
                        Ok(command) => {
                            submissions.push(Submission { command, request: request_id(call, "past", Some(&key)) })
                        }
                        Err(Error::Refused(Refusal::ProjectOff)) => report.left_out += 1,
                        Err(Error::Refused(_)) => report.rejected += 1,
                        Err(error) => return Err(error),
                    }
                }
            }
        }
        for answer in self.writer.submit_all(call, submissions)? {
            *(if answer?.is_retry { &mut report.known } else { &mut report.added }) += 1;
        }
        // The client asks for a pass when it has finished. This one is for a client that is interrupted.
        self.schedule.notice_backlog();
        Ok(report)
    }

    fn is_observed(&self, seen: &Observation) -> Result<bool> {
        if self.records.own_observation(seen.id)?.is_some() {
            return Ok(true);
        }
        // Some agents' hooks name neither the call nor the subagent. A conversation that they saw is left out whole.
        let thread = match seen.subagent {
            None => seen.thread(),
            Some(_) => Observation { subagent: None, ..seen.clone() }.thread(),
        };
        let by_hook =
            self.records.own_observation(thread)?.filter(|last| last.envelope.caller.channel == Channel::Hook);
        Ok(by_hook.is_some_and(|last| last.into_observation().is_none_or(|last| last.call.is_none())))
    }

    /// The rules that the message states, and the other sentence that reads most like a correction.
    fn possible_corrections(
        &self,
        text: &str,
        preceding: PrecedingTurn,
        said: PossibleCorrection,
    ) -> Vec<PossibleCorrection> {
        // A secret can span sentences, so the whole message is masked first.
        let text = mask(text).text;
        let message = Message::read(&text);
        let statements = message.statements();
        let suspect = message.suspect(preceding, &statements).map(|suspect| {
            let vector = self.embeddings.of_query(suspect.sentence, None).vector;
            let vector = vector.as_ref().map(|(space, vector)| (space.model.embedder.identity(), &vector[..]));
            (suspect.sentence, suspect.chance(vector))
        });
        let rules = statements.iter().filter(|statement| statement.is_rule).map(|rule| (rule.text, 1.0));
        let sentences = rules
            .chain(suspect)
            .filter(|(text, chance)| text.len() <= LONGEST_CORRECTION && *chance >= LIKELY_CORRECTION);
        sentences.map(|(text, chance)| PossibleCorrection { text: text.into(), chance, ..said.clone() }).collect()
    }
}
