//! Which conversations have lately worked in a checkout, on which branch, and whether they have ended.
//!
//! Observations do not name a branch. A visit notes it as each call is reported, so a call that was reported afterwards
//! is never taken to be on today's branch.
//!
//! Invariant: a visit holds only digests and times. Losing one only means that a briefing says less.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tacit_knowledge::{Id, Time};

/// How many visits are kept for each checkout.
const MOST_VISITS: usize = 64;
/// A conversation whose agent never said that it ended is taken to be at work until it has been quiet for this long.
const QUIET: Duration = Duration::from_mins(30);

/// Digests of what is checked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeadMark {
    pub branch: Id,
    pub commit: Id,
}

impl HeadMark {
    /// A detached commit counts as a branch of its own. `None` outside a repository.
    pub fn new(checkout: Id, branch: Option<&str>, commit: Option<&str>) -> Option<Self> {
        let digest = |name: &str| Id::derive(&[b"head", &checkout.0, name.as_bytes()]);
        Some(Self { branch: digest(branch.or(commit)?), commit: digest(commit.unwrap_or_default()) })
    }
}

/// A stretch of one conversation's calls during which the head did not move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Visit {
    conversation: Id,
    head: HeadMark,
    from: Time,
    /// The last time that the conversation was opened, was prompted or ended. Its calls are in the log.
    heard: Time,
    has_ended: bool,
}

/// The latest visits to one checkout, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visits(Vec<Visit>);

impl Visits {
    pub fn note_call(&mut self, conversation: &str, head: HeadMark, at: Time) {
        if self.of(conversation).next_back().is_none_or(|latest| latest.head != head || latest.has_ended) {
            self.0.drain(..self.0.len().saturating_sub(MOST_VISITS - 1));
            self.0.push(Visit { conversation: digest_of(conversation), head, from: at, heard: at, has_ended: false });
        }
    }

    pub fn note_activity(&mut self, conversation: &str, at: Time) {
        self.note(conversation, at, false);
    }

    pub fn note_end(&mut self, conversation: &str, at: Time) {
        self.note(conversation, at, true);
    }

    fn note(&mut self, conversation: &str, at: Time, has_ended: bool) {
        let conversation = digest_of(conversation);
        if let Some(latest) = self.0.iter_mut().rfind(|visit| visit.conversation == conversation) {
            (latest.heard, latest.has_ended) = (at, has_ended);
        }
    }

    pub fn includes(&self, conversation: &str) -> bool {
        self.of(conversation).next().is_some()
    }

    /// What was checked out when the conversation made a call.
    pub fn head_at(&self, conversation: &str, at: Time) -> Option<HeadMark> {
        self.of(conversation).rfind(|visit| visit.from <= at).map(|visit| visit.head)
    }

    /// Whether the conversation has ended, or has long been quiet.
    pub fn is_over(&self, conversation: &str, last_call: Time, now: Time) -> bool {
        self.of(conversation).next_back().is_some_and(|latest| {
            (latest.has_ended && latest.heard >= last_call) || latest.heard.max(last_call).after(QUIET) <= now
        })
    }

    /// When the earliest of the last `count` conversations on a branch began. Those not heard from `since` are left out.
    pub fn start_of_latest(&self, branch: Id, count: usize, since: Time) -> Option<Time> {
        let mut recent =
            Vec::from_iter(self.0.iter().filter(|visit| visit.head.branch == branch && visit.heard >= since));
        recent.sort_by_key(|visit| visit.heard);
        let mut latest = Vec::new();
        for visit in recent.iter().rev() {
            if latest.len() < count && !latest.contains(&visit.conversation) {
                latest.push(visit.conversation);
            }
        }
        let theirs = self.0.iter().filter(|visit| latest.contains(&visit.conversation));
        theirs.map(|visit| visit.from.max(since)).min()
    }

    fn of(&self, conversation: &str) -> impl DoubleEndedIterator<Item = &Visit> {
        let conversation = digest_of(conversation);
        self.0.iter().filter(move |visit| visit.conversation == conversation)
    }
}

fn digest_of(conversation: &str) -> Id {
    Id::derive(&[conversation.as_bytes()])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(n: u64) -> Time {
        Time(0).after(Duration::from_mins(n))
    }

    fn head(branch: &str) -> HeadMark {
        HeadMark::new(Id([1; 16]), Some(branch), Some("c0ffee")).unwrap()
    }

    #[test]
    fn a_conversation_is_over_once_it_has_ended_or_been_quiet_for_half_an_hour() {
        let mut visits = Visits::default();
        visits.note_call("a", head("main"), minute(0));
        assert_eq!([34, 35].map(|now| visits.is_over("a", minute(5), minute(now))), [false, true]);
        visits.note_activity("a", minute(20));
        assert_eq!([49, 50].map(|now| visits.is_over("a", minute(5), minute(now))), [false, true]);
        visits.note_end("a", minute(21));
        assert!(visits.is_over("a", minute(5), minute(21)));
        visits.note_call("a", head("main"), minute(22));
        assert!(!visits.is_over("a", minute(22), minute(23)));
    }

    #[test]
    fn a_call_is_on_the_branch_that_was_noted_for_it_and_old_visits_are_left_out() {
        let mut visits = Visits::default();
        visits.note_call("a", head("main"), minute(10));
        visits.note_call("a", head("topic"), minute(20));
        let heads = [9, 10, 20].map(|at| visits.head_at("a", minute(at)));
        assert_eq!(heads, [None, Some(head("main")), Some(head("topic"))]);
        assert_eq!(visits.head_at("b", minute(20)), None);
        let starts = [0, 21].map(|since| visits.start_of_latest(head("topic").branch, 4, minute(since)));
        assert_eq!(starts, [Some(minute(10)), None]);
    }
}
