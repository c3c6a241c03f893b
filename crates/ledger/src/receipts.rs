//! Stores receipts and tallies on a thread of its own, so that no request waits for the disk.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Sender, bounded};
use parking_lot::Mutex;
use tacit_knowledge::{Id, Receipt, Time};
use tacit_log::Receipts;

use crate::{Error, Result, now};

/// When this many are waiting, the next receipt is dropped, and the summary says so.
const QUEUE: usize = 1_024;
/// How long a turn waits for its stored tally. Without it the turn may repeat something, which is better than being
/// late.
const PATIENCE: Duration = Duration::from_millis(200);
/// A short delay before writing, so that the write does not compete with the response that is still being sent.
const HEAD_START: Duration = Duration::from_millis(10);
const EXPIRE_EVERY: Duration = Duration::from_mins(1);

enum Task {
    Keep(Id, Box<Receipt>),
    AddWords(Id, String),
    /// Reads go through the queue too, so they see every receipt that was handed out before them.
    Run(Box<dyn FnOnce(&Receipts) + Send>),
    KeepTally(Id, String),
    Tally(Id, Sender<Option<String>>),
    Stop,
}

/// The handle to the thread that stores receipts and tallies.
pub struct ReceiptKeeper {
    tasks: Sender<Task>,
    problem: Arc<Mutex<Option<String>>>,
    /// The ids that have a tally, so that a new conversation waits for no other thread.
    tallied: Mutex<HashSet<Id>>,
    /// When the words were last erased. A receipt that was made before that may have an erased text.
    erased_at: Mutex<Time>,
}

impl ReceiptKeeper {
    /// Returns the handle, and a loop that the caller must run on a thread of its own.
    pub fn open(path: &Path, kept: Duration) -> Result<(Self, impl FnOnce() + Send + use<>)> {
        let receipts = match Receipts::open(path) {
            Err(tacit_log::Error::Sqlite(error)) => {
                tracing::warn!(%error, "the receipts cannot be read; starting them anew");
                std::fs::remove_file(path)?;
                Receipts::open(path)?
            }
            receipts => receipts?,
        };
        let (sender, tasks) = bounded(QUEUE);
        let tallied = Mutex::new(receipts.tally_ids().unwrap_or_default());
        let keeper = Self { tasks: sender, problem: Arc::default(), tallied, erased_at: Mutex::default() };
        let problem = keeper.problem.clone();
        let work = move || {
            let mut expired: Option<Instant> = None;
            let mut expire = || {
                if expired.is_some_and(|then| then.elapsed() < EXPIRE_EVERY) {
                    return Ok(());
                }
                expired = Some(Instant::now());
                receipts.expire_before(now().before(kept))
            };
            let report = |result: tacit_log::Result<()>| {
                *problem.lock() = result.err().map(|error| format!("receipts are not being stored: {error}"))
            };
            report(expire());
            let mut was_idle = true;
            for task in &tasks {
                if was_idle && matches!(task, Task::Keep(..) | Task::KeepTally(..)) {
                    std::thread::sleep(HEAD_START);
                }
                match task {
                    Task::Keep(user, receipt) => report(receipts.add(user, &receipt).and_then(|()| expire())),
                    Task::AddWords(receipt, more) => report(receipts.add_words(receipt, &more)),
                    Task::Run(read) => read(&receipts),
                    Task::KeepTally(id, tally) => report(receipts.set_tally(id, now(), &tally)),
                    Task::Tally(id, reply) => drop(reply.send(receipts.tally(id).ok().flatten())),
                    Task::Stop => return,
                }
                was_idle = tasks.is_empty();
            }
        };
        Ok((keeper, work))
    }

    pub fn keep(&self, user: Id, mut receipt: Receipt) {
        let erased_at = self.erased_at.lock();
        receipt.words.take_if(|_| receipt.at <= *erased_at);
        self.offer(Task::Keep(user, Box::new(receipt)));
    }

    pub fn add_words(&self, receipt: Id, more: String) {
        self.offer(Task::AddWords(receipt, more));
    }

    /// Removes the words of every receipt, since there is no telling which have an erased text.
    pub fn erase_words(&self) -> Result<()> {
        *self.erased_at.lock() = now();
        self.run(Receipts::erase_words)
    }

    pub fn keep_tally(&self, id: Id, tally: String) {
        self.tallied.lock().insert(id);
        self.offer(Task::KeepTally(id, tally));
    }

    pub fn tally(&self, id: Id) -> Option<String> {
        self.tallied.lock().get(&id)?;
        let (reply, answer) = bounded(1);
        self.tasks.try_send(Task::Tally(id, reply)).ok()?;
        answer.recv_timeout(PATIENCE).ok()?
    }

    fn offer(&self, task: Task) {
        if self.tasks.try_send(task).is_err() {
            *self.problem.lock() = Some("receipts are being dropped: the disk is not keeping up".into());
        }
    }

    /// Runs `query` on the keeper's thread, and waits for it.
    pub fn run<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Receipts) -> tacit_log::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = bounded(1);
        let read = move |receipts: &Receipts| drop(reply.send(query(receipts)));
        self.tasks.send(Task::Run(Box::new(read))).map_err(|_| Error::Stopping)?;
        Ok(answer.recv().map_err(|_| Error::Stopping)??)
    }

    pub fn problem(&self) -> Option<String> {
        self.problem.lock().clone()
    }

    pub fn stop(&self) {
        let _ = self.tasks.send(Task::Stop);
    }
}
