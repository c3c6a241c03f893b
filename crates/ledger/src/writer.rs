//! The one thread that appends. It takes every waiting command, decides each on the state that the one before left,
//! and makes the whole group durable with one sync.
//!
//! Invariant: a caller is answered only after its events are in the log and in the views.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TrySendError, bounded};
use parking_lot::Mutex;
use tacit_knowledge::{Command, Id, Learning, Outcome, RecordedEvent};

use crate::disk_reserve::is_vital;
use crate::group::Group;
use crate::{Call, Error, Follower, Ledger, Owner, Result};

/// When this many requests are waiting, the next is refused as busy.
const QUEUE: usize = 1_024;
/// A group stops growing at this many commands, so that its first caller is not kept long.
const GROUP: usize = 1_000;
/// How often a group is decided again, because another node appended first, before its callers hear that it is busy.
const ATTEMPTS: usize = 50;
/// The views are saved after this long without a write, or after `SAVE_AT_LEAST` of steady writing.
const PAUSE: Duration = Duration::from_millis(100);
const SAVE_AT_LEAST: Duration = Duration::from_secs(5);
/// After this long without a write, the keyword index's writer is closed. Its merges should have finished by then, so
/// closing it delays no write.
const REST_AFTER: Duration = Duration::from_secs(10);

/// A command for the ledger.
#[derive(Clone)]
pub struct Submission {
    pub command: Command,
    /// The idempotency key. A command that comes again with it gets the first one's answer.
    pub request: Option<Id>,
}

impl Submission {
    pub fn new(command: Command) -> Self {
        Self { command, request: None }
    }
}

/// What an accepted command did.
#[derive(Clone, Debug)]
pub struct CommandResult {
    /// The learning or observation that the command was about.
    pub subject: Option<Id>,
    pub outcome: Outcome,
    /// The answer is that of an earlier command with the same key.
    pub is_retry: bool,
    pub queued: Option<Arc<QueuedCommand>>,
}

/// A command for a stream that only the team's server appends to. The caller has to send it there.
#[derive(Debug)]
pub struct QueuedCommand {
    pub request: Id,
    /// The last position of the local copy of the stream.
    pub seen: u64,
    pub command: Command,
    /// The learning as it will be, if the server decides as this laptop did.
    pub learning: Option<Learning>,
}

/// One result for each submitted command, in order.
pub type Answers = Vec<Result<CommandResult>>;

/// The commands of one request, waiting for the writer.
pub struct Job {
    pub call: Call,
    pub submissions: Vec<Submission>,
    reply: Sender<Result<Answers>>,
}

/// The jobs that wait for the writer's thread.
pub struct WriteQueue {
    /// `None` once it is stopping.
    sender: Mutex<Option<Sender<Job>>>,
    jobs: Receiver<Job>,
    /// When the writer started on its current group.
    began: Mutex<Option<Instant>>,
}

impl WriteQueue {
    pub fn new() -> Self {
        let (sender, jobs) = bounded(QUEUE);
        Self { sender: Mutex::new(Some(sender)), jobs, began: Mutex::default() }
    }
}

impl Ledger {
    /// Refuses new commands. Those that are already queued are still written.
    pub fn stop(&self) {
        self.writer.sender.lock().take();
    }

    /// Queues commands, and returns where their answers will arrive.
    pub fn enqueue(&self, call: &Call, submissions: Vec<Submission>) -> Result<Receiver<Result<Answers>>> {
        let (reply, answers) = bounded(1);
        match self.writer.sender.lock().as_ref().ok_or(Error::Stopping)?.try_send(Job {
            call: *call,
            submissions,
            reply,
        }) {
            Ok(()) => Ok(answers),
            Err(TrySendError::Full(_)) => Err(Error::Busy),
            Err(TrySendError::Disconnected(_)) => Err(Error::Stopping),
        }
    }

    /// Each command is decided by itself, so a refusal does not affect the others. With none, it only catches up.
    pub fn submit(&self, call: &Call, submissions: Vec<Submission>) -> Result<Answers> {
        self.enqueue(call, submissions)?.recv().unwrap_or(Err(Error::Stopping))
    }

    /// The answers that [`Self::submit`] would give. Nothing is written.
    pub fn rehearse(&self, call: &Call, submissions: &[Submission]) -> Result<Answers> {
        let views = self.views();
        let mut group = Group::new(&self.log, &views);
        submissions.iter().map(|submission| group.add(call, submission)).collect()
    }

    /// Appends what a team's server has decided, as it is, and brings the views up to it.
    pub fn append_copy(&self, events: &[RecordedEvent], follower: &dyn Follower) -> Result<()> {
        self.with_gate(|gate| gate.append(events))?;
        self.catch_up_or_rebuild(follower)
    }

    /// Whether another node has appended what the views do not have.
    pub fn is_behind(&self) -> Result<bool> {
        let (heads, cursors) = (self.log.heads()?, self.views().store.cursors()?);
        Ok(heads.len() != cursors.len() || heads.iter().any(|head| !cursors.contains(head)))
    }

    /// How long the writer has been writing its current group.
    pub fn held_up_for(&self) -> Duration {
        self.writer.began.lock().map(|began| began.elapsed()).unwrap_or_default()
    }

    /// The loop of the writer's thread.
    pub fn write_until_stopped(&self, follower: &dyn Follower) {
        let jobs = &self.writer.jobs;
        let mut unsaved_since: Option<Instant> = None;
        loop {
            let next = if unsaved_since.is_some() { jobs.recv_timeout(PAUSE) } else { self.await_job() };
            let paused = next.as_ref().err().copied();
            if let Ok(first) = next {
                let mut size = first.submissions.len();
                let mut group = vec![first];
                while size < GROUP
                    && let Ok(job) = jobs.try_recv()
                {
                    size += job.submissions.len();
                    group.push(job);
                }
                *self.writer.began.lock() = Some(Instant::now());
                self.write(group, follower);
                *self.writer.began.lock() = None;
                unsaved_since.get_or_insert_with(Instant::now);
            }
            if unsaved_since.take_if(|since| paused.is_some() || since.elapsed() > SAVE_AT_LEAST).is_some()
                && !self.disk.is_short()
            {
                let saved = self.views().save();
                if let Err(error) = saved {
                    tracing::error!(%error, "cannot save the views");
                    self.heal(follower);
                }
            }
            if paused == Some(RecvTimeoutError::Disconnected) {
                return;
            }
        }
    }

    fn await_job(&self) -> std::result::Result<Job, RecvTimeoutError> {
        self.writer.jobs.recv_timeout(REST_AFTER).or_else(|_| {
            if let Err(error) = self.views().index.rest() {
                tracing::error!(%error, "the keyword index did not finish merging");
            }
            Ok(self.writer.jobs.recv()?)
        })
    }

    fn write(&self, group: Vec<Job>, follower: &dyn Follower) {
        let is_late = |job: &Job| job.call.deadline.is_some_and(|deadline| deadline <= Instant::now());
        let (late, group): (Vec<Job>, Vec<Job>) = group.into_iter().partition(is_late);
        let group = self.refuse_if_disk_full(group);
        let answers = self.commit_in_turn(&group, follower);
        if matches!(answers, Err(Error::Store(_) | Error::Index(_) | Error::ViewAhead)) {
            self.heal(follower);
        }
        // A caller that has gone needs no answer, so these sends may fail.
        late.iter().for_each(|job| drop(job.reply.send(Err(Error::Deadline))));
        match answers {
            Ok(answers) => group.iter().zip(answers).for_each(|(job, answers)| drop(job.reply.send(Ok(answers)))),
            Err(error) => {
                tracing::error!(%error, "a write failed");
                group.iter().for_each(|job| drop(job.reply.send(Err(for_each_caller(&error)))));
            }
        }
    }

    /// Refuses the jobs that a full disk has no room for, and returns the others.
    fn refuse_if_disk_full(&self, mut jobs: Vec<Job>) -> Vec<Job> {
        if self.disk.is_short() {
            let can_wait = |job: &mut Job| !job.submissions.iter().all(|one| is_vital(one.command.unconditional()));
            jobs.extract_if(.., can_wait).for_each(|job| drop(job.reply.send(Err(Error::DiskFull))));
        }
        // The reserve is released only when a command needs it. Otherwise whatever is filling the disk would take it.
        if self.owner != Owner::Organisation && jobs.iter().any(|job| !job.submissions.is_empty()) {
            self.disk.keep_reserve();
        }
        jobs
    }

    /// Commits a group, catching up and trying again after a conflict. A conflict means that the views are behind the
    /// log, because another node has appended or a projection has failed.
    fn commit_in_turn(&self, jobs: &[Job], follower: &dyn Follower) -> Result<Vec<Answers>> {
        let is_shared = self.owner == Owner::Organisation;
        // Catch up first. A refusal appends nothing, so no conflict would reveal that it was decided on an old state.
        if is_shared || jobs.iter().any(|job| job.submissions.is_empty()) {
            self.catch_up_or_rebuild(follower)?;
        }
        for _ in 0..ATTEMPTS {
            match self.with_gate(|gate| gate.commit(jobs, follower)) {
                Err(Error::Log(tacit_log::Error::Conflict(_))) => self.catch_up_or_rebuild(follower)?,
                // The first attempt may have been made on another node, a moment ago.
                Ok(answers) if is_shared && answers.iter().flatten().flatten().any(|one| one.is_retry) => {
                    return self.catch_up_or_rebuild(follower).map(|()| answers);
                }
                answers => return answers,
            }
        }
        Err(Error::Busy)
    }

    pub(crate) fn catch_up_or_rebuild(&self, follower: &dyn Follower) -> Result<()> {
        match self.with_gate(|gate| gate.catch_up(follower)) {
            // The log was restored, or a stream has been removed.
            Err(Error::ViewAhead) => self.rebuild(follower),
            other => other,
        }
    }
}

/// What each caller of a group hears when the whole group has failed.
fn for_each_caller(error: &Error) -> Error {
    match error {
        Error::Log(tacit_log::Error::Unavailable(why)) => tacit_log::Error::Unavailable(why.clone()).into(),
        Error::Log(error) if error.is_disk_full() => Error::DiskFull,
        Error::Busy => Error::Busy,
        other => Error::WriteFailed(other.to_string()),
    }
}
