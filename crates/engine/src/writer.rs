//! The one thread that appends. It takes every waiting command, decides each on the state that the one before left,
//! and makes the whole group durable with one sync.
//!
//! Invariant: a caller is answered only after its events are in the log and in the views.

mod group;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TrySendError, bounded};
use parking_lot::Mutex;
use tacit_knowledge::{Command, Id, Learning, Outcome};
use tacit_log::fail_point;
use tacit_store::Changes;

use self::group::Group;
use crate::room::is_vital;
use crate::views::{self, Views};
use crate::{Call, Engine, Error, Result};

/// When this many requests are waiting, the next is refused as busy.
const QUEUE: usize = 1_024;
/// A group stops growing at this many commands, so that its first caller is not kept long.
const GROUP: usize = 1_000;
/// How often a group is decided again, because another node appended first, before its callers hear that it is busy.
const ATTEMPTS: usize = 50;
/// The views are saved after this long without a write, or after `SAVE_AT_LEAST` of steady writing.
const PAUSE: Duration = Duration::from_millis(100);
const SAVE_AT_LEAST: Duration = Duration::from_secs(5);
/// Time for the keyword index to finish merging, so that resting it holds up no write.
const REST_AFTER: Duration = Duration::from_secs(10);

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

#[derive(Clone, Debug)]
pub struct Decided {
    pub subject: Option<Id>,
    pub outcome: Outcome,
    /// The answer is that of an earlier command with the same key.
    pub is_retry: bool,
    pub queued: Option<Arc<Queued>>,
}

/// A command in the outbox.
#[derive(Debug)]
pub struct Queued {
    pub request: Id,
    /// As it will be, if the server decides as this laptop did.
    pub learning: Option<Learning>,
}

pub type Answers = Vec<Result<Decided>>;

struct Job {
    call: Call,
    submissions: Vec<Submission>,
    reply: Sender<Result<Answers>>,
}

pub struct Writer {
    /// `None` once it is stopping.
    sender: Mutex<Option<Sender<Job>>>,
    jobs: Receiver<Job>,
}

impl Writer {
    pub fn new() -> Self {
        let (sender, jobs) = bounded(QUEUE);
        Self { sender: Mutex::new(Some(sender)), jobs }
    }

    pub fn stop(&self) {
        self.sender.lock().take();
    }

    /// Queues commands, and returns where their answers will arrive.
    pub fn enqueue(&self, call: &Call, submissions: Vec<Submission>) -> Result<Receiver<Result<Answers>>> {
        let (reply, answers) = bounded(1);
        match self.sender.lock().as_ref().ok_or(Error::Stopping)?.try_send(Job { call: *call, submissions, reply }) {
            Ok(()) => Ok(answers),
            Err(TrySendError::Full(_)) => Err(Error::Busy),
            Err(TrySendError::Disconnected(_)) => Err(Error::Stopping),
        }
    }
}

impl Engine {
    pub(crate) fn submit(&self, call: &Call, submission: Submission) -> Result<Decided> {
        self.submit_all(call, vec![submission])?.pop().unwrap_or(Err(Error::Stopping))
    }

    /// Each command is decided by itself, so a refusal does not affect the others.
    pub(crate) fn submit_all(&self, call: &Call, submissions: Vec<Submission>) -> Result<Answers> {
        let answers = self.writer.enqueue(call, submissions)?.recv().unwrap_or(Err(Error::Stopping))?;
        Ok(self.relay.await_server(call, answers))
    }

    /// Brings the views up to what another node, or the follower, has appended.
    pub fn refresh(&self) -> Result<()> {
        let (heads, cursors) = (self.log.heads()?, self.views.read().store.cursors()?);
        if heads.len() != cursors.len() || heads.iter().any(|head| !cursors.contains(head)) {
            self.submit_all(&self.own_call(), Vec::new())?;
            self.embed_latest();
        }
        Ok(())
    }

    /// The answers that [`Self::submit_all`] would give. Nothing is written.
    pub(crate) fn rehearse(&self, call: &Call, submissions: &[Submission]) -> Result<Answers> {
        let views = self.views.read();
        let mut group = Group::new(self, &views);
        submissions.iter().map(|submission| group.add(&call.caller, submission)).collect()
    }

    pub(crate) fn write_until_stopped(&self) {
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
                self.write(group);
                unsaved_since.get_or_insert_with(Instant::now);
            }
            if unsaved_since.take_if(|since| paused.is_some() || since.elapsed() > SAVE_AT_LEAST).is_some()
                && !self.room.is_short()
            {
                let saved = self.views.read().save();
                if let Err(error) = saved {
                    tracing::error!(%error, "cannot save the views");
                    self.heal();
                }
            }
            if paused == Some(RecvTimeoutError::Disconnected) {
                return;
            }
        }
    }

    fn await_job(&self) -> std::result::Result<Job, RecvTimeoutError> {
        self.writer.jobs.recv_timeout(REST_AFTER).or_else(|_| {
            if let Err(error) = self.views.read().index.rest() {
                tracing::error!(%error, "the keyword index did not finish merging");
            }
            Ok(self.writer.jobs.recv()?)
        })
    }

    fn write(&self, group: Vec<Job>) {
        let _gate = self.gate.lock();
        let is_late = |job: &Job| job.call.deadline.is_some_and(|deadline| deadline <= Instant::now());
        let (late, group): (Vec<Job>, Vec<Job>) = group.into_iter().partition(is_late);
        let group = self.with_room(group);
        let answers = self.commit_in_turn(&group);
        if answers.as_ref().is_err_and(Error::is_of_a_view) {
            self.heal_views();
        }
        // A caller that has gone needs no answer, so these sends may fail.
        late.iter().for_each(|job| drop(job.reply.send(Err(Error::Deadline))));
        match answers {
            Ok(answers) => group.iter().zip(answers).for_each(|(job, answers)| drop(job.reply.send(Ok(answers)))),
            Err(error) => {
                tracing::error!(%error, "a write failed");
                group.iter().for_each(|job| drop(job.reply.send(Err(error.for_each_caller()))));
            }
        }
    }

    /// Refuses the jobs that a full disk has no room for, and returns the others.
    fn with_room(&self, mut jobs: Vec<Job>) -> Vec<Job> {
        if self.room.is_short() {
            let can_wait = |job: &mut Job| !job.submissions.iter().all(|one| is_vital(&one.command));
            jobs.extract_if(.., can_wait).for_each(|job| drop(job.reply.send(Err(Error::DiskFull))));
        }
        // Given up any sooner, it would go to whatever is filling the disk.
        if !self.is_server && jobs.iter().any(|job| !job.submissions.is_empty()) {
            self.room.keep_reserve();
        }
        jobs
    }

    /// A conflict means that the views are behind the log: another node has appended, or a projection has failed.
    fn commit_in_turn(&self, jobs: &[Job]) -> Result<Vec<Answers>> {
        // A refusal appends nothing, so no conflict would show that it was decided on an old state.
        if self.is_server || jobs.iter().any(|job| job.submissions.is_empty()) {
            self.catch_up()?;
        }
        for _ in 0..ATTEMPTS {
            let committed = self.commit(&self.views.read(), jobs);
            match committed {
                Err(Error::Log(tacit_log::Error::Conflict(_))) => self.catch_up()?,
                // The first attempt may have been made on another node, a moment ago.
                Ok(answers) if self.is_server && answers.iter().flatten().flatten().any(|one| one.is_retry) => {
                    return self.catch_up().map(|()| answers);
                }
                answers => return answers,
            }
        }
        Err(Error::Busy)
    }

    /// Call it holding the gate.
    pub(crate) fn catch_up(&self) -> Result<()> {
        let caught_up = {
            let views = self.views.read();
            views::catch_up(&views.store, &self.log, |changes| self.publish(&views, changes))
        };
        match caught_up {
            // The log was restored, or another node has removed a pack.
            Err(Error::ViewAhead) => self.replace_views(),
            other => other,
        }
    }

    fn commit(&self, views: &Views, jobs: &[Job]) -> Result<Vec<Answers>> {
        let mut group = Group::new(self, views);
        let mut answers = Vec::new();
        for job in jobs {
            answers.push(
                job.submissions
                    .iter()
                    .map(|submission| group.add(&job.call.caller, submission))
                    .collect::<Result<_>>()?,
            );
        }
        if !group.letters.is_empty() {
            self.relay.post(group.letters)?;
            self.commits.send_replace(());
        }
        if !group.events.is_empty() {
            self.log.append(&group.events)?;
            fail_point("appended");
            let changes = group.draft.commit()?;
            fail_point("projected");
            self.publish(views, changes)?;
        }
        Ok(answers)
    }

    /// Passes a commit on to everything that follows the knowledge view.
    fn publish(&self, views: &Views, changes: Changes) -> Result<()> {
        let indexed = views.index.update(&changes.learnings, views.store.cursors()?);
        self.meaning.note(&changes);
        if changes.learnings.values().flatten().any(|learning| learning.lesson.is_some()) {
            self.lesson_changes.fetch_add(1, Ordering::SeqCst);
        }
        if changes.sources {
            self.watcher.refresh();
            self.document_watcher.refresh();
        }
        self.commits.send_replace(());
        Ok(indexed?)
    }
}
