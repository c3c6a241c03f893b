//! The commands that are made durable together, each decided on the state that the one before left.

use std::collections::HashMap;
use std::sync::Arc;

use tacit_knowledge::{
    Caller, Command, Decision, Envelope, Event, Id, Learning, Outcome, RecordedEvent, RelayedCommand, State, Time,
    decide,
};
use tacit_log::Log;
use tacit_store::StoreTransaction;

use crate::{Call, CommandResult, Error, QueuedCommand, Result, Submission, Views, new_id, now};

/// Decided commands whose events are not in the log yet.
pub struct Group<'a> {
    log: &'a Log,
    pub draft: StoreTransaction<'a>,
    pub events: Vec<RecordedEvent>,
    answered: HashMap<Id, CommandResult>,
    latest: Time,
    /// The time of the current command. An imported command keeps its original time.
    time: Time,
    /// The action of the current command, if it is a person's.
    action: Option<Id>,
}

impl<'a> Group<'a> {
    pub fn new(log: &'a Log, views: &'a Views) -> Self {
        let (events, answered, latest, time, action) = Default::default();
        Self { log, draft: views.store.draft(), events, answered, latest, time, action }
    }

    /// The inner error refuses this command; the outer one fails the whole group.
    pub fn add(&mut self, call: &Call, submission: &Submission) -> Result<Result<CommandResult>> {
        let caller = &call.caller;
        if let Some(earlier) = submission.request.map(|request| self.earlier_answer(request)).transpose()?.flatten() {
            return Ok(Ok(CommandResult { is_retry: true, ..earlier }));
        }
        // Distinct times keep the order of a file's lines.
        self.latest = now().max(Time(self.latest.0 + 1));
        (self.time, self.action) = (self.latest, call.action.filter(|_| caller.is_person()));
        let request = submission.request.unwrap_or_else(new_id);
        let decision = match decide(&self.draft, caller, self.time, submission.command.clone()).map_err(Error::from) {
            Err(refusal @ Error::Refused(_)) => return Ok(Err(refusal)),
            decision => decision?,
        };
        let mut caller = *caller;
        if let Command::Import(old) = &submission.command {
            (caller.role, caller.channel, self.time, self.action) = (old.role, old.channel, old.time, old.action);
        }
        let caller = &caller;
        if caller.follows(decision.stream) {
            // A revision is a position in this copy. The server goes by how much of the stream the laptop had seen.
            return self.for_server(caller, request, submission.command.unconditional().clone(), decision).map(Ok);
        }

        let decided =
            CommandResult { subject: decision.subject, outcome: decision.outcome, is_retry: false, queued: None };
        for event in self.enveloped(caller, request, decision)? {
            self.draft.apply(&event.envelope, event.body.as_ref())?;
            self.events.push(event);
        }
        self.answered.insert(request, decided.clone());
        Ok(Ok(decided))
    }

    /// The result of a command that must go to the team's server. It is sent even if it changes nothing here, because
    /// the local copy may be old or an earlier command may still be queued.
    fn for_server(&self, caller: &Caller, request: Id, command: Command, decision: Decision) -> Result<CommandResult> {
        let seen = self.draft.cursor(decision.stream)?.map_or(0, |cursor| cursor.position);
        let mut learning = decision.subject.map(|id| self.draft.learning(id)).transpose()?.flatten();
        let (here, is_new) = (decision.subject, decision.outcome == Outcome::Added);
        let subject = if is_new { Some(RelayedCommand::new_id(caller.member(), request)) } else { here };
        for event in self.enveloped(caller, request, decision)? {
            if let Some((Event::Learning(id, change), subject)) = event.body.zip(subject)
                && Some(id) == here
            {
                learning = Learning::apply(learning, subject, &event.envelope, &change);
            }
        }
        let queued = Some(Arc::new(QueuedCommand { request, seen, command, learning }));
        Ok(CommandResult { subject, outcome: Outcome::Queued, is_retry: false, queued })
    }

    fn enveloped(&self, caller: &Caller, request: Id, decision: Decision) -> Result<Vec<RecordedEvent>> {
        let mut cursor = self.draft.cursor(decision.stream)?.unwrap_or_else(|| Log::new_stream(decision.stream));
        let record = |(number, event): (u64, Event)| {
            cursor.position += 1;
            let (caller, subjects) = (caller.recorded(), event.subjects());
            // The id is derived, so that an import gives the event the same id again.
            let id = Id::derive(&[&request.0, &number.to_le_bytes()]);
            let action = self.action.filter(|_| matches!(event, Event::Learning(..) | Event::Marked(..)));
            let envelope = Envelope { cursor, id, request, action, caller, time: self.time, subjects };
            RecordedEvent { envelope, body: Some(event) }
        };
        Ok((0..).zip(decision.events).map(record).collect())
    }

    fn earlier_answer(&self, request: Id) -> Result<Option<CommandResult>> {
        if let Some(decided) = self.answered.get(&request) {
            return Ok(Some(decided.clone()));
        }
        let recorded = self.log.of_request(request)?;
        let bodies: Vec<Event> = recorded.iter().filter_map(|event| event.body.clone()).collect();
        let subject = recorded.first().map(|first| first.envelope.subjects.first().copied());
        Ok(subject.map(|subject| CommandResult {
            subject,
            outcome: Outcome::of(&bodies),
            is_retry: true,
            queued: None,
        }))
    }
}
