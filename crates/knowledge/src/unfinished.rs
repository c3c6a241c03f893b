//! What a conversation left unfinished. It is worked out from observations when it is asked for, and is never stored.

use crate::Time;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UnfinishedWork {
    /// When the conversation last called a tool in the checkout.
    pub stopped_at: Time,
    /// The latest first.
    pub checks: Vec<FailingCheck>,
    /// The files that it edited and that are still not committed, from the checkout's root. The latest first.
    pub uncommitted: Vec<String>,
}

/// A test, a linter, a type check or a build that failed, and that was not seen to pass afterwards.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FailingCheck {
    /// There are several if they ran in one line, and the error does not show which of them failed.
    pub commands: Vec<String>,
    /// From the checkout's root. Empty at the root.
    pub folder: String,
    pub at: Time,
    /// The line of its output that most likely says why.
    pub error: Option<String>,
    /// Files were edited afterwards, or the branch has moved to another commit. So it may pass by now.
    pub is_before_changes: bool,
}

impl UnfinishedWork {
    pub fn is_empty(&self) -> bool {
        self.checks.is_empty() && self.uncommitted.is_empty()
    }
}
