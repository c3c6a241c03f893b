//! The commands that are made durable together, each decided on the state that the one before left.

use std::collections::HashMap;
use std::sync::Arc;

use tacit_knowledge::{
    Caller, Command, Decision, Envelope, Event, Id, Learning, Outcome, Recorded, Refusal, Relayed, State, Time, decide,
};
use tacit_log::Log;
use tacit_store::Draft;

use super::{Decided, Queued, Submission};
use crate::engine::{new_id, now};
use crate::views::Views;
use crate::{Engine, Error, Result};

pub struct Group<'a> {
    engine: &'a Engine,
    pub draft: Draft<'a>,
    pub events: Vec<Recorded>,
    /// For the outbox: the commands for streams that only the team's server appends to.
    pub letters: Vec<Relayed>,
    answered: HashMap<Id, Decided>,
    latest: Time,
    /// Of the command in hand. An imported one keeps its own.
    time: Time,
}

impl<'a> Group<'a> {
    pub fn new(engine: &'a Engine, views: &'a Views) -> Self {
        let (events, letters, answered, latest, time) = Default::default();
        Self { engine, draft: views.store.draft(), events, letters, answered, latest, time }
    }

    /// The inner error refuses this command; the outer one fails the whole group.
    pub fn add(&mut self, caller: &Caller, submission: &Submission) -> Result<Result<Decided>> {
        if let Some(earlier) = submission.request.map(|request| self.earlier_answer(request)).transpose()?.flatten() {
            return Ok(Ok(Decided { is_retry: true, ..earlier }));
        }
        // Distinct times keep the order of a file's lines.
        self.latest = now().max(Time(self.latest.0 + 1));
        self.time = self.latest;
        let request = submission.request.unwrap_or_else(new_id);
        let decision = match decide(&self.draft, caller, self.time, submission.command.clone()).map_err(Error::from) {
            // The forget that it undoes is still in the outbox.
            Err(Error::Refused(Refusal::NotForgotten(id)))
                if let Some(learning) =
                    self.draft.learning(id)?.filter(|_| self.engine.relay.set_aside().contains(&id)) =>
            {
                Decision { stream: learning.stream, events: Vec::new(), subject: Some(id), outcome: Outcome::Updated }
            }
            Err(refusal @ Error::Refused(_)) => return Ok(Err(refusal)),
            decision => decision?,
        };
        let mut caller = *caller;
        if let Command::Import(old) = &submission.command {
            (caller.role, caller.channel, self.time) = (old.role, old.channel, old.time);
        }
        let caller = &caller;
        if caller.follows(decision.stream) {
            return self.relay(caller, request, submission.command.clone(), decision);
        }

        let decided = Decided { subject: decision.subject, outcome: decision.outcome, is_retry: false, queued: None };
        for event in self.enveloped(caller, request, decision)? {
            self.draft.apply(&event.envelope, event.body.as_ref())?;
            self.events.push(event);
        }
        self.answered.insert(request, decided.clone());
        Ok(Ok(decided))
    }

    /// Even what changes nothing here is sent, since the copy may be old or another command may be waiting.
    fn relay(&mut self, caller: &Caller, request: Id, command: Command, decision: Decision) -> Result<Result<Decided>> {
        if let Err(full) = self.engine.relay.has_room(self.letters.len()) {
            return Ok(Err(full));
        }
        let seen = self.draft.cursor(decision.stream)?.map_or(0, |cursor| cursor.position);
        let letter = match self.engine.letter(self.draft.machine(), caller, request, seen, command) {
            Ok(letter) => letter,
            Err(refusal) => return Ok(Err(refusal.into())),
        };
        let mut learning = decision.subject.map(|id| self.draft.learning(id)).transpose()?.flatten();
        let (here, is_new) = (decision.subject, decision.outcome == Outcome::Added);
        let subject = if is_new { Some(Relayed::new_id(caller.member(), request)) } else { here };
        for event in self.enveloped(caller, request, decision)? {
            if let Some((Event::Learning(id, change), subject)) = event.body.zip(subject)
                && Some(id) == here
            {
                learning = Learning::apply(learning, subject, &event.envelope, &change);
            }
        }
        self.letters.push(letter);
        let queued = Some(Arc::new(Queued { request, learning }));
        Ok(Ok(Decided { subject, outcome: Outcome::Queued, is_retry: false, queued }))
    }

    fn enveloped(&self, caller: &Caller, request: Id, decision: Decision) -> Result<Vec<Recorded>> {
        let mut cursor = self.draft.cursor(decision.stream)?.unwrap_or_else(|| Log::new_stream(decision.stream));
        let record = |(number, event): (u64, Event)| {
            cursor.position += 1;
            let (caller, subjects) = (caller.recorded(), event.subjects());
            // So an import gives it the same id again.
            let id = Id::derive(&[&request.0, &number.to_le_bytes()]);
            let envelope = Envelope { cursor, id, request, caller, time: self.time, subjects };
            Recorded { envelope, body: Some(event) }
        };
        Ok((0..).zip(decision.events).map(record).collect())
    }

    fn earlier_answer(&self, request: Id) -> Result<Option<Decided>> {
        if let Some(decided) = self.answered.get(&request) {
            return Ok(Some(decided.clone()));
        }
        let recorded = self.engine.log.of_request(request)?;
        let bodies: Vec<Event> = recorded.iter().filter_map(|event| event.body.clone()).collect();
        let subject = recorded.first().map(|first| first.envelope.subjects.first().copied());
        Ok(subject.map(|subject| Decided { subject, outcome: Outcome::of(&bodies), is_retry: true, queued: None }))
    }
}
