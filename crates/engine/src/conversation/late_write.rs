//! A hook's write runs on a thread of its own, so that the hook's answer does not depend on it.
//!
//! The answer includes the write's result if that comes in time. Otherwise the person is told in the next
//! answer. They are never told before the write is on the disk.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};
use tacit_access::{LedgerError, Result};
use tacit_knowledge::Channel;
use tacit_ledger::Call;

use crate::conversation::Conversations;

/// The most writes under way at once. Further ones are refused as busy.
const MOST_UNDER_WAY: u64 = 512;
const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub struct LateWrite<T>(Receiver<T>);

impl Conversations {
    /// `write` gets a call without a deadline: what a person said or a tool did is kept even if the hook has gone.
    pub(super) fn write_in_background<T: Send + 'static>(
        &self,
        call: &Call,
        write: impl FnOnce(&Conversations, &Call) -> T + Send + 'static,
    ) -> Result<LateWrite<T>> {
        if self.late_writes.get() >= MOST_UNDER_WAY {
            return Err(LedgerError::Busy.into());
        }
        let (job, conversations, call) = (self.late_writes.begin(), self.clone(), Call { deadline: None, ..*call });
        let (sender, receiver) = bounded(1);
        std::thread::Builder::new().name("hook".into()).spawn(move || {
            let written = write(&conversations, &call);
            // Once the job has ended, the views may be closed and opened again.
            drop(conversations);
            drop(job);
            // The hook may have answered without it.
            let _ = sender.send(written);
        })?;
        Ok(LateWrite(receiver))
    }
}

impl<T> LateWrite<T> {
    /// A hook waits for up to half of its remaining time, and less if the writer is blocked. Others always wait.
    pub fn outcome(self, service: &Conversations, call: &Call) -> Option<T> {
        let Some(deadline) = call.deadline.filter(|_| call.caller.channel == Channel::Hook) else {
            return self.0.recv().ok();
        };
        let (began, time) = (Instant::now(), deadline.saturating_duration_since(Instant::now()));
        loop {
            match self.0.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout)
                    if began.elapsed() < time / 2 && service.writer.held_up_for() < time / 8 => {}
                outcome => return outcome.ok(),
            }
        }
    }
}
