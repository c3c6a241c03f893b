//! Observes past tool calls as the hooks would have, and looks for corrections in past messages.
//!
//! Invariant: no call is observed twice, whether a hook or an earlier run saw it first, and no message is stored.

use std::collections::{BTreeSet, HashMap};
use std::panic::resume_unwind;
use std::path::PathBuf;

use tacit_access::{Error, PastFolder, Place, Result, request_id};
use tacit_conversation::PossibleCorrection;
use tacit_curation::capture::files_touched;
use tacit_intake::{Intake, ToolReport};
use tacit_knowledge::{Caller, Channel, Command, Id, Observation, Refusal, Role, Switch, Time};
use tacit_language::{Message, PrecedingTurn};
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

/// What one step comes to.
enum Prepared {
    New(Box<Submission>),
    Known,
    LeftOut,
    Rejected,
    Message(Vec<PossibleCorrection>),
}

/// Whether the log has calls of a thread. If hooks gave them no ids, the whole thread counts as observed.
#[derive(Clone, Copy)]
enum ThreadSeen {
    Never,
    WithIds,
    WithoutIds,
}

impl History {
    pub fn report(&self, call: &Call, mut steps: Vec<PastStep>) -> Result<HistoryReport> {
        call.caller.must_be_person("learn from past conversations")?;
        self.records.machine().consent.require(Switch::Remember)?;
        // The person asks for it, but what is reported is a tool's output and has no more authority than a hook's.
        let call = &Call { caller: Caller { role: Role::Tool, channel: Channel::Learn, ..call.caller }, ..*call };
        let places = &self.places_of(call, &steps)?;
        // Parsing and masking take most of the time, so each half of the steps has a thread.
        let later = steps.split_off(steps.len() / 2);
        let halves = std::thread::scope(|scope| {
            let later = scope.spawn(|| self.prepare(call, places, later));
            [self.prepare(call, places, steps), later.join().unwrap_or_else(|panic| resume_unwind(panic))]
        });

        let (mut report, mut submissions) = (HistoryReport::default(), Vec::new());
        for prepared in halves.into_iter().flatten() {
            match prepared? {
                Prepared::New(submission) => submissions.push(*submission),
                Prepared::Known => report.known += 1,
                Prepared::LeftOut => report.left_out += 1,
                Prepared::Rejected => report.rejected += 1,
                Prepared::Message(corrections) => report.corrections.extend(corrections),
            }
        }
        for answer in self.writer.submit_all(call, submissions)? {
            *(if answer?.is_retry { &mut report.known } else { &mut report.added }) += 1;
        }
        self.schedule.notice_import();
        // The scheduler sleeps until a commit.
        self.writer.notify();
        Ok(report)
    }

    /// The places of the steps' folders, without those that are off or gone. Their checkouts become watched.
    fn places_of(&self, call: &Call, steps: &[PastStep]) -> Result<HashMap<PathBuf, Place>> {
        let mut places = HashMap::new();
        for folder in BTreeSet::from_iter(steps.iter().map(|step| &step.folder)) {
            let nowhere = self.places.place(call, None)?;
            if let PastFolder::Found { mut place, .. } = self.places.past_folder(call, folder, &nowhere, &[]) {
                if place.root.is_some() {
                    self.write_path.watch_place(call, &mut place)?;
                }
                places.insert(folder.clone(), *place);
            }
        }
        Ok(places)
    }

    fn prepare(&self, call: &Call, places: &HashMap<PathBuf, Place>, steps: Vec<PastStep>) -> Vec<Result<Prepared>> {
        let mut threads = HashMap::new();
        let prepare = |PastStep { conversation, subagent, folder, at, key, event }| {
            let Some(place) = places.get(&folder) else { return Ok(Prepared::LeftOut) };
            match event {
                PastEvent::Message { text, preceding, refused } => {
                    let root = place.root_or_folder()?.path;
                    let refused = refused.map(|command| one_line(&mask(&command).text, LONGEST_CORRECTION));
                    let said = PossibleCorrection { text: String::new(), conversation, root, at, chance: 0.0, refused };
                    Ok(Prepared::Message(possible_corrections(&text, preceding, said)))
                }
                PastEvent::Call { report, mut files } => {
                    files.extend(report.raw.iter().flat_map(|raw| files_touched(&report.tool, raw)));
                    let report = ToolReport { conversation: Some(conversation), subagent, at: Some(at), ..*report };
                    let submission = Intake::new(&self.write_path, call, place.clone()).report(report, &files);
                    match submission.map(|submission| submission.command) {
                        Ok(Command::Observe(seen)) if self.is_observed(&seen, &mut threads)? => Ok(Prepared::Known),
                        Ok(command) => {
                            let request = request_id(call, "past", Some(&key));
                            Ok(Prepared::New(Box::new(Submission { command, request })))
                        }
                        Err(Error::Refused(Refusal::ProjectOff)) => Ok(Prepared::LeftOut),
                        Err(Error::Refused(_)) => Ok(Prepared::Rejected),
                        Err(error) => Err(error),
                    }
                }
            }
        };
        steps.into_iter().map(prepare).collect()
    }

    fn is_observed(&self, seen: &Observation, threads: &mut HashMap<Id, ThreadSeen>) -> Result<bool> {
        let mut seen_of = |thread: Id| match threads.get(&thread) {
            Some(known) => Ok(*known),
            None => self.thread_seen(thread).inspect(|found| threads.extend([(thread, *found)])),
        };
        // Hooks that give no call's id name no subagent either, so its calls went to the conversation's own thread.
        let main = seen.subagent.as_ref().map(|_| Observation { subagent: None, ..seen.clone() }.thread());
        Ok(match (seen_of(seen.thread())?, main.map(seen_of).transpose()?) {
            (ThreadSeen::WithoutIds, _) | (_, Some(ThreadSeen::WithoutIds)) => true,
            (ThreadSeen::WithIds, _) => self.records.own_observation(seen.id)?.is_some(),
            (ThreadSeen::Never, _) => false,
        })
    }

    fn thread_seen(&self, thread: Id) -> Result<ThreadSeen> {
        let Some(last) = self.records.own_observation(thread)? else { return Ok(ThreadSeen::Never) };
        let is_by_hook = last.envelope.caller.channel == Channel::Hook;
        let lacks_ids = is_by_hook && last.into_observation().is_none_or(|last| last.call.is_none());
        Ok(if lacks_ids { ThreadSeen::WithoutIds } else { ThreadSeen::WithIds })
    }
}

/// The rules that the message states, and the other sentence whose words read most like a correction.
fn possible_corrections(text: &str, preceding: PrecedingTurn, said: PossibleCorrection) -> Vec<PossibleCorrection> {
    // A secret can span sentences, so the whole message is masked first.
    let text = mask(text).text;
    // The same output gets pasted again and again, and would count as a repeat.
    let message = Message::read(&text).surely_typed();
    let statements = message.statements();
    let suspect = message.suspect(preceding, &statements).map(|suspect| (suspect.sentence, suspect.chance(None)));
    let rules = statements.iter().filter(|statement| statement.is_rule).map(|rule| (rule.text, 1.0));
    let sentences = rules.chain(suspect).filter(|(text, _)| text.len() <= LONGEST_CORRECTION);
    sentences.map(|(text, chance)| PossibleCorrection { text: text.into(), chance, ..said.clone() }).collect()
}
