//! Keeps what the latest publishings wrote over, so that they can be taken back.
//!
//! It is only held in memory, since the files may have secrets. After a restart, Git has the earlier content.

use std::collections::VecDeque;

use tacit_access::Result;
use tacit_knowledge::{Channel, Id, Time};
use tacit_ledger::{Call, now};
use tacit_publishing::WrittenFiles;

use super::Publishing;

const MOST_KEPT: usize = 8;

/// Oldest first.
#[derive(Default)]
pub struct PublishHistory(VecDeque<PastPublishing>);

struct PastPublishing {
    action: Id,
    made: (Time, Channel),
    files: WrittenFiles,
}

impl PublishHistory {
    pub(super) fn add(&mut self, call: &Call, files: WrittenFiles) {
        if let Some(action) = call.action.filter(|_| !files.paths().is_empty()) {
            self.0.push_back(PastPublishing { action, made: (now(), call.caller.channel), files });
            self.0.drain(..self.0.len().saturating_sub(MOST_KEPT));
        }
    }
}

impl Publishing {
    pub(crate) fn last_action(&self) -> Option<(Time, Id)> {
        self.history.lock().0.back().map(|last| (last.made.0, last.action))
    }

    /// What the action wrote, if it published, and when and through which channel.
    pub(crate) fn describe(&self, action: Id) -> Option<(String, (Time, Channel))> {
        let history = self.history.lock();
        let past = history.0.iter().rfind(|past| past.action == action)?;
        Some((format!("published in {}", past.files.paths().join(" and ")), past.made))
    }

    /// Puts back the files that the action wrote, if it wrote any.
    pub(crate) fn undo(&self, action: Id, is_dry_run: bool) -> Result<()> {
        let mut history = self.history.lock();
        let Some(at) = history.0.iter().rposition(|past| past.action == action) else { return Ok(()) };
        history.0[at].files.check_unchanged()?;
        if !is_dry_run {
            history.0[at].files.put_back()?;
            history.0.remove(at);
        }
        Ok(())
    }
}
