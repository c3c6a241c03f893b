//! The two lines of a briefing that say where the last conversation on the branch stopped.

use tacit_knowledge::{FailingCheck, Time, UnfinishedWork};

use crate::one_line;

const MOST_CHECKS: usize = 2;
const MOST_FILES: usize = 5;
/// Characters of a command, of a path and of an error's line.
const QUOTED: usize = 140;

/// One line for the checks and one for the files. Each begins with Tacit's own words, and has no line break within it.
pub fn unfinished_lines(work: &UnfinishedWork, now: Time) -> Vec<String> {
    let checks = Vec::from_iter(work.checks.iter().take(MOST_CHECKS).map(|check| describe(check, now)));
    let failing = (!checks.is_empty()).then(|| format!("Not seen to pass since: {}.", checks.join("; ")));
    let files = Vec::from_iter(work.uncommitted.iter().take(MOST_FILES).map(|path| quoted(path)));
    let uncommitted = (!files.is_empty()).then(|| {
        let more = work.uncommitted.len() - files.len();
        let more = if more == 0 { String::new() } else { format!(" and {more} more") };
        format!(
            "Edited before it stopped {}, and still not committed: {}{more}.",
            ago(work.stopped_at, now),
            files.join(", ")
        )
    });
    failing.into_iter().chain(uncommitted).collect()
}

fn describe(check: &FailingCheck, now: Time) -> String {
    let mut text = Vec::from_iter(check.commands.iter().map(|command| quoted(command))).join(" or ");
    text.extend((!check.folder.is_empty()).then(|| format!(" in {}", quoted(&check.folder))));
    text += &format!(" failed {}", ago(check.at, now));
    text.extend(check.error.iter().map(|error| format!(" with \"{}\"", one_line(error, QUOTED))));
    text.extend(check.is_before_changes.then_some(" (edits or commits followed)"));
    text
}

/// A text with backticks of its own gets a longer run of them around it, as in Markdown.
fn quoted(text: &str) -> String {
    let text = one_line(text, QUOTED);
    match text.split(|c| c != '`').map(str::len).max().unwrap_or_default() {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

fn ago(then: Time, now: Time) -> String {
    match now.0.saturating_sub(then.0) / 60_000_000 {
        ..2 => "a moment ago".into(),
        minutes @ 2..120 => format!("{minutes} minutes ago"),
        minutes @ 120..2_880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1_440),
    }
}
