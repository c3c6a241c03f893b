//! A hook's write runs on a thread of its own, so that the hook's answer does not depend on it.
//!
//! The answer takes in what came of the write if that is known in time. A person who is not told then is told with the
//! next answer, and never before it is on the disk.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};
use tacit_knowledge::Channel;

use super::Pending;
use crate::{Call, Engine, Error, Result};

/// Beyond this many, the next is refused as busy.
const MOST_UNDER_WAY: u64 = 512;
const LOOK_EVERY: Duration = Duration::from_millis(2);

pub struct LateWrite<T>(Receiver<T>);

impl Engine {
    /// `write` gets a call without a deadline: what a person said or a tool did is kept even if the hook has gone.
    pub(super) fn write_beside<T: Send + 'static>(
        &self,
        call: &Call,
        write: impl FnOnce(&Engine, &Call) -> T + Send + 'static,
    ) -> Result<LateWrite<T>> {
        if self.late_writes.load(Ordering::SeqCst) >= MOST_UNDER_WAY {
            return Err(Error::Busy);
        }
        let (engine, call) = (self.this.upgrade().ok_or(Error::Stopping)?, Call { deadline: None, ..*call });
        let (sender, receiver) = bounded(1);
        let (has_begun, begun) = bounded(0);
        std::thread::Builder::new().name("hook".into()).spawn(move || {
            let pending = Pending::new(&engine.late_writes);
            let _ = has_begun.send(());
            let written = write(&engine, &call);
            drop(pending);
            // The hook may have answered without it.
            let _ = sender.send(written);
        })?;
        begun.recv().map_err(|_| Error::Stopping)?;
        Ok(LateWrite(receiver))
    }

    pub(crate) fn await_late_writes(&self) {
        while self.late_writes.load(Ordering::SeqCst) > 0 {
            std::thread::sleep(LOOK_EVERY);
        }
    }
}

impl<T> LateWrite<T> {
    /// A hook gives it up to half of its time, and none if the writer is held up. Any other caller waits for it.
    pub fn outcome(self, engine: &Engine, call: &Call) -> Option<T> {
        let Some(deadline) = call.deadline.filter(|_| call.caller.channel == Channel::Hook) else {
            return self.0.recv().ok();
        };
        let (began, time) = (Instant::now(), deadline.saturating_duration_since(Instant::now()));
        loop {
            match self.0.recv_timeout(LOOK_EVERY) {
                Err(RecvTimeoutError::Timeout)
                    if began.elapsed() < time / 2 && engine.ledger.held_up_for() < time / 8 => {}
                outcome => return outcome.ok(),
            }
        }
    }
}
