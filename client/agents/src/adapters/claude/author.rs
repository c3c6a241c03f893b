//! What Claude Code shows of who wrote a prompt.

use serde_json::Value;

use crate::hook::author::{Author, variable};
use crate::hook::event::text;

/// The entry points at which a person types. The editor and the desktop app talk to Claude Code as a script would.
pub const ATTENDED: [&str; 3] = ["cli", "claude-vscode", "claude-desktop"];

pub fn author(payload: &Value) -> Option<Author> {
    let entrypoint = variable("CLAUDE_CODE_ENTRYPOINT");
    let is_attended = match variable("CLAUDE_CODE_SESSION_ATTENDED") {
        Some(value) => Some(value == "1"),
        None => entrypoint.as_deref().map(|entrypoint| ATTENDED.contains(&entrypoint)),
    };
    match (text(payload, "source"), is_attended) {
        (Some("user") | None, Some(false)) => Some(Author::Unknown),
        (Some("user"), _) | (None, Some(true)) => Some(Author::Person),
        (Some("sdk"), Some(true)) if entrypoint.as_deref() != Some("cli") => Some(Author::Person),
        (Some("sdk"), _) => Some(Author::Unknown),
        // A wake-up, a schedule, a notification, or whatever is added next.
        (Some(_), _) => Some(Author::Machine),
        (None, None) => None,
    }
}
