//! The gate: the lock under which the log and the views change.
//!
//! Invariant: it is the last of the ledger's locks to be taken. What needs the gate is a method of [`Gate`], which has
//! no way to reach the other locks.

use std::path::Path;
use std::sync::Arc;

use parking_lot::RwLock;
use tacit_knowledge::RecordedEvent;
use tacit_log::{Log, fail_point};
use tokio::sync::watch;

use crate::group::Group;
use crate::writer::Job;
use crate::{Answers, Follower, Ledger, Result, Views, backups};

/// The right to change the log and the views. It exists only while the gate is locked.
pub struct Gate<'a> {
    log: &'a Log,
    views: &'a RwLock<Arc<Views>>,
    data: &'a Path,
    commits: &'a watch::Sender<()>,
}

impl Ledger {
    /// Runs `work` between two commits. Writes wait until it returns.
    pub fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        self.with_gate(|_| work())
    }

    pub(crate) fn with_gate<T>(&self, work: impl FnOnce(&Gate) -> T) -> T {
        let _locked = self.gate.lock();
        work(&Gate { log: &self.log, views: &self.views, data: &self.data, commits: &self.commits })
    }
}

impl Gate<'_> {
    /// Projects the events that the views do not have yet.
    pub fn catch_up(&self, follower: &dyn Follower) -> Result<()> {
        self.views().catch_up(self.log, |changes| {
            follower.committed(changes);
            self.commits.send_replace(());
        })
    }

    /// Decides the jobs' commands, appends their events and projects them. Returns the answers for each job.
    pub fn commit(&self, jobs: &[Job], follower: &dyn Follower) -> Result<Vec<Answers>> {
        let views = self.views();
        let (mut group, mut answers) = (Group::new(self.log, &views), Vec::new());
        for job in jobs {
            let decided = job.submissions.iter().map(|submission| group.add(&job.call, submission));
            answers.push(decided.collect::<Result<_>>()?);
        }
        if !group.events.is_empty() {
            self.append(&group.events)?;
            fail_point("appended");
            let changes = group.draft.commit()?;
            fail_point("projected");
            let indexed = views.index.update(&changes.learnings, views.store.cursors()?);
            follower.committed(&changes);
            self.commits.send_replace(());
            indexed?;
        }
        Ok(answers)
    }

    /// Appends events to the log. If one erases something that the backups hold, those are first marked as outdated.
    pub fn append(&self, events: &[RecordedEvent]) -> Result<()> {
        let views = self.views();
        let erases = |event: &&RecordedEvent| event.body.as_ref().is_some_and(|body| body.erasure().is_some());
        if events.iter().filter(erases).any(|event| views.is_exported(event.envelope.cursor.stream)) {
            backups::mark_outdated(self.data)?;
        }
        Ok(self.log.append(events)?)
    }

    /// Replaces the bodies of stored events. The backups still have the old ones, so they are marked first.
    pub fn rewrite(&self, events: &[RecordedEvent]) -> Result<()> {
        backups::mark_outdated(self.data)?;
        Ok(self.log.rewrite(events)?)
    }

    /// Puts new views in use, and returns the old ones.
    pub fn swap(&self, new: Views) -> Arc<Views> {
        std::mem::replace(&mut *self.views.write(), Arc::new(new))
    }

    fn views(&self) -> Arc<Views> {
        self.views.read().clone()
    }
}
