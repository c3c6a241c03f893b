//! Holds a laptop's commands for the team's server, and lets their callers wait briefly for the reply.
//!
//! Invariant: a command stays in the outbox until the server has answered. If the server refuses it after its caller
//! has stopped waiting, it stays longer, so that the person can see the refusal.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, RwLock};
use tacit_knowledge::{Channel, Command, Edit, Id, Outcome, RelayedCommand, Role};
use tacit_ledger::{Call, CommandResult, now};
use tacit_log::{Outbox, OutboxEntry};

use crate::{Error, LedgerError, Result};

const FILE: &str = "outbox.db";
const MOST_WAITING: usize = 10_000;
/// How long a caller waits for the server's reply before being told that the command is queued.
const WAIT_IN_HOOK: Duration = Duration::from_millis(150);
const WAIT_WITH_DEADLINE: Duration = Duration::from_secs(3);
const WAIT_WITHOUT_DEADLINE: Duration = Duration::from_secs(60);

/// The server's reply to one command: its subject and outcome, or a refusal's reason code and message.
pub type ServerReply = std::result::Result<(Option<Id>, Outcome), (String, String)>;

/// The durable queue of commands for the team's server, and the state of the connection to it.
pub struct TeamOutbox {
    file: PathBuf,
    /// `None` outside a team.
    outbox: Mutex<Option<Outbox>>,
    state: Mutex<State>,
    changed: Condvar,
    set_aside: RwLock<Arc<BTreeSet<Id>>>,
}

#[derive(Default)]
struct State {
    is_online: bool,
    problem: Option<String>,
    /// Set while the server accepts nothing from this laptop: the reason code and the message.
    shut_out: Option<(String, String)>,
    /// The commands whose callers are waiting.
    awaited: HashMap<Id, Option<ServerReply>>,
}

impl TeamOutbox {
    pub fn new(data: &Path) -> Self {
        let (outbox, state, changed, set_aside) = Default::default();
        Self { file: data.join(FILE), outbox, state, changed, set_aside }
    }

    /// Fails if no more commands can be queued. `besides` counts those that the caller is about to post.
    pub fn has_room(&self, besides: usize) -> Result<()> {
        if let Some((reason, message)) = self.state.lock().shut_out.clone() {
            return Err(Error::TurnedDown { reason, message });
        }
        let waiting = self.with(|outbox| outbox.counts())?.0 + besides;
        if waiting >= MOST_WAITING { Err(Error::OutboxFull(waiting)) } else { Ok(()) }
    }

    /// Adds commands to the outbox. The caller must then call [`Self::await_server`], which clears their waiting state.
    pub fn post(&self, entries: Vec<RelayedCommand>) -> Result<()> {
        let (requests, sets_aside) =
            (Vec::from_iter(entries.iter().map(|entry| entry.request)), entries.iter().any(may_change_set_aside));
        let mut state = self.state.lock();
        self.outbox.lock().as_mut().ok_or(LedgerError::Stopping)?.add(now(), entries)?;
        state.awaited.extend(requests.into_iter().map(|request| (request, None)));
        if sets_aside { self.find_set_aside() } else { Ok(()) }
    }

    /// Waits briefly, and replaces each queued result with the server's reply if that arrives in time.
    pub fn await_server(&self, call: &Call, answers: Vec<Result<CommandResult>>) -> Vec<Result<CommandResult>> {
        let queued = |answer: &Result<CommandResult>| Some(answer.as_ref().ok()?.queued.as_ref()?.request);
        let requests: Vec<Id> = answers.iter().filter_map(queued).collect();
        if requests.is_empty() {
            return answers;
        }
        let patience = match call.deadline {
            _ if (call.caller.role, call.caller.channel) == (Role::Assessor, Channel::Daemon) => Duration::ZERO,
            _ if call.caller.channel == Channel::Hook => WAIT_IN_HOOK,
            Some(deadline) => WAIT_WITH_DEADLINE.min(deadline.saturating_duration_since(Instant::now()) / 2),
            None => WAIT_WITHOUT_DEADLINE,
        };
        let is_open = |state: &State, request| state.awaited.get(request).is_some_and(Option::is_none);
        let mut state = self.state.lock();
        let waits = |state: &mut State| state.is_online && requests.iter().any(|request| is_open(state, request));
        self.changed.wait_while_for(&mut state, waits, patience);
        let settle =
            |answer: Result<CommandResult>| match queued(&answer).and_then(|request| state.awaited.remove(&request)?) {
                Some(Ok((subject, outcome))) => Ok(CommandResult { subject, outcome, is_retry: false, queued: None }),
                Some(Err((reason, message))) => Err(Error::TurnedDown { reason, message }),
                None => answer,
            };
        answers.into_iter().map(settle).collect()
    }

    /// The learnings that a queued command will forget, erase or pause. They are not served in the meantime.
    pub fn set_aside(&self) -> Arc<BTreeSet<Id>> {
        self.set_aside.read().clone()
    }

    pub fn problems(&self) -> Result<Vec<String>> {
        let refused = self.with(|outbox| outbox.counts())?.1;
        let refusals = format!("the team's server turned down {refused} queued command(s); `tacit team` shows them");
        let state = self.state.lock();
        let shut_out = state.shut_out.iter().map(|(_, why)| format!("{why}; join again, or run `tacit team leave`"));
        Ok(shut_out.chain(state.problem.clone()).chain((refused > 0).then_some(refusals)).collect())
    }

    /// Drops the queued tool outcomes. Call it when consent changes, since they were queued under the old terms.
    pub fn withdraw_outcomes(&self) -> Result<()> {
        self.discard_entries(|entry| matches!(entry.relayed.command, Command::Attest(..))).map(drop)
    }

    /// Removes the entries for which `goes` is true, and returns how many there were.
    pub fn discard_entries(&self, goes: impl Fn(&OutboxEntry) -> bool) -> Result<usize> {
        let removed = self.with(|outbox| {
            let going: Vec<_> =
                outbox.all()?.into_iter().filter(goes).map(|entry| (entry.relayed.request, None)).collect();
            outbox.settle(going.clone()).map(|()| going.len())
        })?;
        self.find_set_aside().map(|()| removed)
    }

    fn find_set_aside(&self) -> Result<()> {
        let mut ids = BTreeSet::new();
        for entry in self.with(|outbox| outbox.waiting(MOST_WAITING))? {
            match entry.relayed.command {
                Command::Forget(id) | Command::Erase(id, _) | Command::Edit(id, Edit { active: Some(false), .. }) => {
                    ids.insert(id)
                }
                Command::Restore(id) | Command::Edit(id, Edit { active: Some(true), .. }) => ids.remove(&id),
                _ => false,
            };
        }
        *self.set_aside.write() = Arc::new(ids);
        Ok(())
    }

    fn with<T: Default>(&self, work: impl FnOnce(&mut Outbox) -> tacit_log::Result<T>) -> Result<T> {
        Ok(self.outbox.lock().as_mut().map(work).transpose()?.unwrap_or_default())
    }

    pub fn open_outbox(&self) -> Result<()> {
        *self.outbox.lock() = Some(Outbox::open(&self.file)?);
        self.find_set_aside()
    }

    /// Deletes the outbox with everything in it.
    pub fn remove_outbox(&self) -> Result<()> {
        self.discard_entries(|_| true)?;
        if self.outbox.lock().take().is_some() {
            std::fs::remove_file(&self.file)?;
        }
        Ok(())
    }

    /// Everything in the outbox, oldest first.
    pub fn entries(&self) -> Result<Vec<OutboxEntry>> {
        self.with(|outbox| outbox.all())
    }

    pub fn outbox_size(&self) -> Result<usize> {
        self.with(|outbox| outbox.counts()).map(|(waiting, refused)| waiting + refused)
    }

    pub fn next_entries(&self, limit: usize) -> Result<Vec<RelayedCommand>> {
        Ok(self.with(|outbox| outbox.waiting(limit))?.into_iter().map(|entry| entry.relayed).collect())
    }

    /// Records the server's replies and wakes the waiting callers. Call it only once the local copy of the team's
    /// stream has the events of these commands, so that a caller's next read sees its write.
    pub fn deliver_replies(&self, replies: Vec<(RelayedCommand, ServerReply)>) -> Result<()> {
        let mut state = self.state.lock();
        let unheard = |(entry, reply): &(RelayedCommand, ServerReply)| {
            let is_of_interest = entry.role != Role::Assessor && !state.awaited.contains_key(&entry.request);
            (entry.request, reply.as_ref().err().filter(|_| is_of_interest).map(|(_, message)| message.clone()))
        };
        self.with(|outbox| outbox.settle(replies.iter().map(unheard)))?;
        if !self.set_aside().is_empty() {
            self.find_set_aside()?;
        }
        for (entry, reply) in replies {
            state.awaited.entry(entry.request).and_modify(|awaited| *awaited = Some(reply));
        }
        self.changed.notify_all();
        Ok(())
    }

    /// While this is set, a command for the team is refused with it instead of being queued.
    pub fn set_shut_out(&self, refusal: Option<(String, String)>) {
        self.state.lock().shut_out = refusal;
    }

    /// Gives the refusal from [`Self::set_shut_out`] to the callers who are still waiting. Older commands stay queued,
    /// in case the laptop joins again.
    pub fn refuse_awaited(&self) -> Result<()> {
        let (entries, state) = (self.next_entries(MOST_WAITING)?, self.state.lock());
        let awaited = entries.into_iter().filter(|entry| state.awaited.contains_key(&entry.request));
        let replies = awaited.filter_map(|entry| Some((entry, Err(state.shut_out.clone()?)))).collect();
        drop(state);
        self.deliver_replies(replies)
    }

    /// `problem` is something that the person has to act on. Merely being offline is not a problem.
    pub fn set_online(&self, is_online: bool, problem: Option<String>) {
        let mut state = self.state.lock();
        (state.is_online, state.problem) = (is_online, problem);
        self.changed.notify_all();
    }
}

fn may_change_set_aside(entry: &RelayedCommand) -> bool {
    matches!(entry.command, Command::Forget(_) | Command::Erase(..) | Command::Restore(_) | Command::Edit(..))
}
