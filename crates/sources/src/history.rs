//! Checks an anchor against a checkout's history: whether it held in a commit, and what outdated it.

use std::sync::Arc;

use tacit_knowledge::{Anchor, AnchorPart, AnchorState, Digest};

use crate::files::File;
use crate::source_cache::Verdict;
use crate::{CheckoutView, Commit, FileSnapshot, fingerprint};

const MOST_ANSWERS: usize = 10_000;
/// The most commits that are read to learn whether an anchor ever held. With more, it is assumed to have held.
const MOST_COMMITS: usize = 100;

/// What outdated an anchor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StaleCause {
    Commit(Commit),
    Uncommitted,
    /// It was cited on a branch that is not merged here, and has never held here.
    Unmerged(String),
    Unknown,
}

impl CheckoutView<'_> {
    /// Whether the anchor held in that commit, either where it was cited or where it has moved to.
    pub fn held_in(&self, commit: &str, anchor: &Anchor, now: &AnchorState) -> bool {
        let mut places =
            [(&anchor.path, &anchor.part)].into_iter().chain(now.moved_to.iter().map(|(path, part)| (path, part)));
        places.any(|(path, part)| {
            self.verdict(File { commit: Some(commit), ..self.file(path) }, part, &anchor.accepted) == Verdict::Holds
        })
    }

    /// The file as it is in that commit. `None` if it cannot be read there.
    pub fn reading_in(&self, commit: &str, path: &str) -> Option<Arc<FileSnapshot>> {
        self.source_cache.files.reading(File { commit: Some(commit), ..self.file(path) }).ok()
    }

    /// The lines that a span's anchor cites, if that commit has them.
    pub fn span_in(&self, commit: &str, anchor: &Anchor) -> Option<String> {
        let reading = self.reading_in(commit, &anchor.path)?;
        let lines = anchor.accepted.iter().find_map(|one| fingerprint::Value::of(one)?.place_in(&reading))?;
        Some(reading.lines(lines))
    }

    /// Whether the anchor held in that commit or in a later one of this checkout. True if that cannot be told.
    pub fn has_held_since(&self, commit: &str, anchor: &Anchor, now: &AnchorState) -> bool {
        self.held_in(commit, anchor, now)
            || self.any_change(Some(commit), anchor, now, |at| self.held_in(at, anchor, now))
    }

    /// Whether an outdated anchor comes from a branch that is not merged here. This is judged by content, since a
    /// squash or a rebase brings in a branch's work without its commits. False if that cannot be told.
    pub fn is_unmerged(&self, anchor: &Anchor) -> bool {
        let (head, git) = (self.root.head(), self.root.git());
        let (Some(branch), Some(commit), Some(here)) = (&anchor.branch, &anchor.commit, &head.commit) else {
            return false;
        };
        if head.branch == anchor.branch {
            return false;
        }
        let now = self.standing(anchor);
        let question = Digest::of(format!("{:?} {here} {anchor:?} {:?}", self.root, now.moved_to));
        if let Some(answer) = self.source_cache.answers.lock().get(&question) {
            return *answer;
        }
        let has_held = match git.merge_base(commit, here) {
            Some(base) => self.has_held_since(&base, anchor, &now),
            None => git.is_shallow() || self.any_change(None, anchor, &now, |at| self.held_in(at, anchor, &now)),
        };
        let tips = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        let answer =
            !has_held && !tips.iter().filter_map(|tip| git.commit(tip)).any(|tip| self.has_work_of(&tip, anchor, &now));
        let mut answers = self.source_cache.answers.lock();
        if answers.len() >= MOST_ANSWERS {
            answers.clear();
        }
        answers.insert(question, answer);
        answer
    }

    /// Whether this checkout ever had the part as it is at the branch's tip, where it may have changed again.
    fn has_work_of(&self, tip: &str, anchor: &Anchor, now: &AnchorState) -> bool {
        let content = |commit: &str| {
            let summary =
                self.source_cache.files.summary(File { commit: Some(commit), ..self.file(&anchor.path) }).ok()?;
            let part = if let AnchorPart::Named(name) = &anchor.part { summary.part(name) } else { None };
            Some(part.map_or(summary.text, |part| part.digest))
        };
        let (Some(base), Some(last)) = (self.root.git().merge_base(tip, "HEAD"), content(tip)) else { return false };
        content(&base) != Some(last) && self.any_change(Some(&base), anchor, now, |at| content(at) == Some(last))
    }

    /// Whether `is_true` holds for any commit after `base` that changed the anchor's files. True when in doubt.
    fn any_change(
        &self,
        base: Option<&str>,
        anchor: &Anchor,
        now: &AnchorState,
        is_true: impl Fn(&str) -> bool,
    ) -> bool {
        let commits = with_paths(anchor, now, |paths| self.root.git().commits_changing(base, paths));
        commits.is_none_or(|commits| commits.len() > MOST_COMMITS || commits.iter().any(|commit| is_true(commit)))
    }

    pub fn cause(&self, anchor: &Anchor, now: &AnchorState) -> StaleCause {
        let git = self.root.git();
        let (Some(cited), Some(head)) = (&anchor.commit, self.root.head().commit) else { return StaleCause::Unknown };
        if let Some(branch) = anchor.branch.clone().filter(|_| self.is_unmerged(anchor)) {
            return StaleCause::Unmerged(branch);
        }
        if self.held_in(&head, anchor, now) {
            return StaleCause::Uncommitted;
        }
        let Some(commits) = with_paths(anchor, now, |paths| git.changes_since(cited, paths)) else {
            return StaleCause::Unknown;
        };
        // What was cited on a branch did not hold here before that was merged.
        let holds = |commit: &String| self.held_in(commit, anchor, now);
        let is_from_elsewhere = git.merge_base(cited, &head).as_ref() != Some(cited);
        let first = is_from_elsewhere.then(|| commits.iter().take(MOST_COMMITS).position(holds)).flatten();
        let commits = &commits[first.unwrap_or(0)..];
        match commits.get(commits.partition_point(holds)) {
            Some(commit) => git.describe(commit).map_or(StaleCause::Unknown, StaleCause::Commit),
            None if *cited == head => StaleCause::Uncommitted,
            None => StaleCause::Unknown,
        }
    }
}

/// Calls `ask` with the files that the anchor rests on.
fn with_paths<T>(anchor: &Anchor, now: &AnchorState, ask: impl FnOnce(&[&str]) -> T) -> T {
    let uses: Vec<_> = anchor.accepted.iter().filter_map(|one| fingerprint::read(one)?.1).collect();
    let used = uses.iter().flat_map(|uses| uses.files());
    ask(&Vec::from_iter([anchor.path.as_str(), now.place(anchor).0].into_iter().chain(used)))
}
