//! Hands commands to the ledger, and those for a team's streams to the outbox.

use std::sync::Arc;
use std::time::Duration;

use tacit_embedding::Embeddings;
use tacit_knowledge::{Command, Cursor, Id, Outcome, Refusal, RelayedCommand};
use tacit_ledger::{Call, CommandResult, Ledger, QueuedCommand, Submission, new_id};

use crate::outbox::TeamOutbox;
use crate::principal::Principal;
use crate::records::Records;
use crate::{Error, LedgerError, Result};

/// Submits commands and waits for their results. It is the only way for a service to write.
pub struct Writer {
    pub(crate) principal: Arc<Principal>,
    ledger: Arc<Ledger>,
    records: Arc<Records>,
    embeddings: Arc<Embeddings>,
    outbox: Arc<TeamOutbox>,
}

impl Writer {
    pub fn new(
        principal: Arc<Principal>,
        ledger: Arc<Ledger>,
        records: Arc<Records>,
        embeddings: Arc<Embeddings>,
        outbox: Arc<TeamOutbox>,
    ) -> Self {
        Self { principal, ledger, records, embeddings, outbox }
    }

    pub fn submit(&self, call: &Call, submission: Submission) -> Result<CommandResult> {
        self.submit_all(call, vec![submission])?.pop().unwrap_or(Err(LedgerError::Stopping.into()))
    }

    /// Each command is decided by itself, so a refusal does not affect the others.
    pub fn submit_all(&self, call: &Call, submissions: Vec<Submission>) -> Result<Vec<Result<CommandResult>>> {
        let requests = Vec::from_iter(submissions.iter().map(|submission| submission.request));
        let (mut answers, mut entries) = (Vec::new(), Vec::new());
        for (answer, request) in self.ledger.submit(call, submissions)?.into_iter().zip(requests) {
            let answer = match answer.map_err(Error::from) {
                Err(Error::Refused(Refusal::NotForgotten(id))) if self.outbox.set_aside().contains(&id) => {
                    self.restore_in_outbox(id, request)
                }
                answer => answer,
            };
            answers.push(answer.and_then(|decided| self.add_entry(call, &decided, &mut entries).map(|()| decided)));
        }
        if !entries.is_empty() {
            self.outbox.post(entries)?;
            self.ledger.notify();
        }
        Ok(self.outbox.await_server(call, answers))
    }

    /// Fails if any of them is refused.
    pub fn submit_each(&self, call: &Call, commands: Vec<Command>) -> Result<()> {
        self.submit_all(call, commands.into_iter().map(Submission::new).collect())?
            .into_iter()
            .try_for_each(|answer| answer.map(drop))
    }

    /// The answers that [`Self::submit_all`] would give. Nothing is written.
    pub fn rehearse(&self, call: &Call, submissions: &[Submission]) -> Result<Vec<Result<CommandResult>>> {
        Ok(self.ledger.rehearse(call, submissions)?.into_iter().map(|answer| Ok(answer?)).collect())
    }

    /// Brings the views up to what another node has appended.
    pub fn refresh(&self) -> Result<()> {
        if self.ledger.is_behind()? {
            self.ledger.submit(&self.principal.own_call(), Vec::new())?;
            self.embeddings.embed_latest();
        }
        Ok(())
    }

    fn add_entry(&self, call: &Call, decided: &CommandResult, entries: &mut Vec<RelayedCommand>) -> Result<()> {
        let Some(QueuedCommand { request, seen, command, .. }) = decided.queued.as_deref() else { return Ok(()) };
        self.outbox.has_room(entries.len())?;
        entries.push(self.outbox_entry(&self.records.machine(), call, *request, *seen, command.clone())?);
        Ok(())
    }

    /// Takes an action's commands out of the outbox, and has the team's server take back those that reached it.
    pub fn undo_on_server(&self, call: &Call, action: Id) -> Result<CommandResult> {
        let queued =
            QueuedCommand { request: new_id(), seen: 0, command: Command::Undo(action, Vec::new()), learning: None };
        let decided =
            CommandResult { subject: None, outcome: Outcome::Queued, is_retry: false, queued: Some(Arc::new(queued)) };
        let mut entries = Vec::new();
        self.add_entry(call, &decided, &mut entries)?;
        // The undo is queued first. After a crash in between, the server then makes the change and takes it back.
        self.outbox.post(entries)?;
        let discarded = self.outbox.discard_entries(|entry| entry.relayed.action_to_undo() == Some(action));
        self.ledger.notify();
        let answer = self.outbox.await_server(call, vec![Ok(decided)]).pop();
        discarded.and(answer.unwrap_or(Err(LedgerError::Stopping.into())))
    }

    /// Undoes a forget that is still in the outbox.
    fn restore_in_outbox(&self, id: Id, request: Option<Id>) -> Result<CommandResult> {
        let store = &self.records.views().store;
        let learning = store.learning(id)?.ok_or(Refusal::NotForgotten(id))?;
        let (request, seen) = (request.unwrap_or_else(new_id), Cursor::position_in(&store.cursors()?, learning.stream));
        let queued =
            Some(Arc::new(QueuedCommand { request, seen, command: Command::Restore(id), learning: Some(learning) }));
        Ok(CommandResult { subject: Some(id), outcome: Outcome::Queued, is_retry: false, queued })
    }

    /// Submits the items that are `Ok`. Returns one result for each item in order, with the errors left in place.
    pub fn submit_good(&self, call: &Call, submissions: Vec<Result<Submission>>) -> Result<Vec<Result<CommandResult>>> {
        let mut good = Vec::new();
        let places: Vec<Result<()>> =
            submissions.into_iter().map(|submission| submission.map(|s| good.push(s))).collect();
        let mut answers = self.submit_all(call, good)?.into_iter();
        Ok(places
            .into_iter()
            .filter_map(|place| place.map_or_else(|error| Some(Err(error)), |()| answers.next()))
            .collect())
    }

    /// How long the ledger has been writing its current group of commands.
    pub fn held_up_for(&self) -> Duration {
        self.ledger.held_up_for()
    }

    /// Wakes whoever waits for a commit.
    pub fn notify(&self) {
        self.ledger.notify();
    }
}

/// Derives an idempotency key from the caller's key, so that it is distinct for each user and operation.
pub fn request_id(call: &Call, operation: &str, request: Option<&str>) -> Option<Id> {
    request.map(|request| Id::derive(&[operation.as_bytes(), &call.caller.user.id.0, request.as_bytes()]))
}

pub fn subject_of(decided: &CommandResult) -> Result<Id> {
    decided
        .subject
        .ok_or_else(|| LedgerError::WriteFailed("the command did not name a learning or an observation".into()).into())
}
