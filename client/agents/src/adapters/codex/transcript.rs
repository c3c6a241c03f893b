//! Reads from Codex's transcript who wrote a prompt, when the history was rewound, and a command's exit status.

use serde_json::Value;

use crate::hook::author::{Author, variable};
use crate::hook::event::text;
use crate::hook::transcript;

/// The record holds the command's output, of which Codex keeps up to 1 MiB before it is escaped.
const SEARCHED_BYTES: u64 = 4 << 20;

/// A turn's record is written just before its prompt's hook runs.
const TURN_BYTES: u64 = 512 << 10;
/// What starts a turn when a person has typed or spoken.
pub const PERSONS_TRIGGERS: [&str; 6] =
    ["user", "composer", "queue", "edit_user_message", "realtime", "send_user_message_async_question"];

/// The payload is the same in `codex exec`, but the transcript says what started the turn, or else the session.
pub fn author(payload: &Value) -> Option<Author> {
    let is_piped = text(payload, "prompt").is_some_and(|prompt| prompt.trim_end().ends_with("\n</stdin>"));
    let is_ephemeral = payload.get("transcript_path") == Some(&Value::Null);
    let originator = variable("CODEX_INTERNAL_ORIGINATOR_OVERRIDE").unwrap_or_default();
    if is_piped || is_ephemeral || originator == "codex_exec" || originator.starts_with("codex_sdk") {
        return Some(Author::Unknown);
    }
    let is_persons = match trigger(payload) {
        Some(trigger) => PERSONS_TRIGGERS.contains(&trigger.as_str()),
        None => {
            let record = transcript::first_record(payload).filter(|record| record["type"] == "session_meta")?;
            is_attended(&record["payload"])?
        }
    };
    Some(if is_persons { Author::Person } else { Author::Unknown })
}

/// Whether a person started the session, if its `session_meta` says.
pub fn is_attended(session: &Value) -> Option<bool> {
    let is_interactive = matches!(session.get("source")?.as_str(), Some("cli" | "vscode"));
    Some(is_interactive && text(session, "thread_source").is_none_or(|source| source == "user"))
}

fn trigger(payload: &Value) -> Option<String> {
    let (end, turn) = (transcript::end(payload, TURN_BYTES)?, text(payload, "turn_id")?);
    end.lines().rev().filter(|line| line.contains("\"turn_trigger\"")).find_map(|line| {
        let record: Value = serde_json::from_str(line).ok()?;
        let cause = record.pointer("/payload/turn_attribution").filter(|cause| cause["turn_id"] == turn)?;
        text(cause, "turn_trigger").map(String::from)
    })
}

/// An id for the latest rewind, if there was one.
pub fn rewind(payload: &Value) -> Option<String> {
    let end = transcript::end(payload, TURN_BYTES)?;
    end.lines().rfind(|line| line.contains(r#""type":"thread_rolled_back""#)).map(transcript::name_of)
}

/// A failed command arrives like any other, but by then the transcript has a record of how it ended. That format is
/// not documented, so `None` is to be expected.
pub fn exit_status(payload: &Value) -> Option<i32> {
    recorded(&transcript::end(payload, SEARCHED_BYTES)?, text(payload, "tool_use_id")?)
}

fn recorded(transcript: &str, call: &str) -> Option<i32> {
    transcript.lines().rev().filter(|line| line.contains(call)).find_map(|line| {
        let record: Value = serde_json::from_str(line).ok()?;
        let item = record.pointer("/payload/item").filter(|item| item["id"] == call)?;
        i32::try_from(item["exit_code"].as_i64()?).ok()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_record_of_that_call_counts() {
        let transcript = r#"cut c1", "exit_code": 9}}}
{"payload": {"item": {"id": "c1", "exit_code": 3}}}
{"payload": {"item": {"id": "c10", "exit_code": 0, "aggregated_output": "c1 c2"}}}
{"payload": {"item": {"id": "c3", "exit_code": null}}}
{"payload": {"item": {"id": "c1", "exit_co"#;
        let statuses = ["c1", "c10", "c2", "c3"].map(|call| super::recorded(transcript, call));
        assert_eq!(statuses, [Some(3), Some(0), None, None]);
    }
}
