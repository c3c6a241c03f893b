//! When the next pass is due.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tacit_knowledge::{Ending, Id, Observation};

/// Failures that are being watched for their retry. Beyond this, their episodes wait for a quiet moment.
const MOST_FAILURES: usize = 10_000;

/// Past conversations are taken to have stopped coming after this long without a batch.
const IMPORT_PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Schedule(Mutex<Activity>);

/// What has been observed since the last pass began.
#[derive(Default)]
struct Activity {
    failed: HashSet<Id>,
    closed: Option<Instant>,
    /// When a conversation ended, or Git recorded some work.
    ended: Option<Instant>,
    first_and_last: Option<(Instant, Instant)>,
    /// When the latest batch of past conversations came.
    imported: Option<Instant>,
}

impl Schedule {
    pub fn notice(&self, seen: &Observation) {
        let (mut activity, now) = (self.0.lock(), Instant::now());
        activity.first_and_last = Some((activity.first_and_last.map_or(now, |(first, _)| first), now));
        // The cure may be a changed command, so any success of the tool may have ended the failure.
        let attempt = Id::derive(&[&seen.thread().0, seen.tool.as_bytes()]);
        match seen.ending {
            Ending::Failed if activity.failed.len() >= MOST_FAILURES => activity.failed = HashSet::from([attempt]),
            Ending::Failed => activity.failed.extend([attempt]),
            Ending::Succeeded if activity.failed.remove(&attempt) => activity.closed = activity.closed.or(Some(now)),
            _ => {}
        }
    }

    /// A piece of work has ended, so what has been observed need not wait for a quiet moment.
    pub fn hasten(&self) {
        let mut activity = self.0.lock();
        activity.ended = activity.first_and_last.map(|_| Instant::now());
    }

    /// Treats observations from before the start as if they had just come.
    pub fn notice_backlog(&self) {
        self.0.lock().first_and_last = Some((Instant::now(), Instant::now()));
    }

    /// A batch of past conversations has come. A pass starts at once, so that it can work while the rest is read.
    pub fn notice_import(&self) {
        let (mut activity, now) = (self.0.lock(), Some(Instant::now()));
        (activity.imported, activity.ended) = (now, now);
    }

    pub fn is_importing(&self) -> bool {
        self.0.lock().imported.is_some_and(|last| last.elapsed() < IMPORT_PAUSE)
    }

    pub fn end_import(&self) {
        self.0.lock().imported = None;
    }

    pub fn begin_pass(&self) {
        let mut activity = self.0.lock();
        (activity.closed, activity.ended, activity.first_and_last) = (None, None, None);
    }

    /// `after_episode` has passed since an episode closed, a conversation has ended, or it has been quiet for `after_quiet`.
    pub fn due(&self, after_episode: Duration, after_quiet: Duration) -> Option<Instant> {
        let activity = self.0.lock();
        // With several agents at work it may never be quiet.
        let quiet = activity.first_and_last.map(|(first, last)| (last + after_quiet).min(first + 3 * after_quiet));
        [quiet, activity.closed.map(|closed| closed + after_episode), activity.ended].into_iter().flatten().min()
    }
}
