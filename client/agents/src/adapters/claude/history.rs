//! Reads Claude Code's transcripts: `projects/PROJECT/SESSION.jsonl`, and its subagents' files beside them.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::author::ATTENDED;
use crate::history::{Entry, EntryKind, EntryOrigin, RecordReader, time};
use crate::hook::event::text;
use crate::hook::tool_call::words;

/// How the result of a call starts if it was refused, denied or interrupted. No hook follows such a call.
const NOT_RUN: [&str; 10] = [
    "The user doesn't want to",
    "The agent proposed a plan",
    "[Request interrupted",
    "Permission for this",
    "Permission to use",
    "Claude requested permissions",
    "This command requires approval",
    "Hook PreToolUse",
    "PreToolUse:",
    "<tool_use_error>",
];
/// What comes before and after the words with which a person refuses a call.
const BEFORE_REFUSAL: &str = "he user said:\n";
const AFTER_REFUSAL: &str = "\n\nNote: The user's next message";
/// How Claude Code's own texts start, where it puts them in the person's place.
const NOT_SAID: [&str; 5] = [
    "[Request interrupted",
    "Stop hook feedback:",
    "This session is being continued from",
    "The user wants to clarify",
    "The user doesn't want to",
];

#[derive(Default)]
pub struct Reader {
    origin: EntryOrigin,
    is_unattended: bool,
    /// By their ids.
    calls: HashMap<String, Call>,
}

struct Call {
    tool_use: Value,
    /// A result has the folder that the command left the shell in, so the call's own is kept.
    folder: String,
}

impl RecordReader for Reader {
    fn read(&mut self, mut record: Value, entries: &mut Vec<Entry>) {
        if !matches!(text(&record, "type"), Some("user" | "assistant" | "attachment")) || !self.follow(&record) {
            return;
        }
        let content = record.pointer_mut("/message/content").map(Value::take).unwrap_or_default();
        let attachment = &record["attachment"];
        if attachment["type"] == "queued_command" && attachment["commandMode"] == "prompt" {
            entries.extend(self.prompt(attachment, &attachment["prompt"]));
        } else if record["type"] == "assistant" {
            for tool_use in blocks(content, "tool_use") {
                let id = text(&tool_use, "id").unwrap_or_default().to_owned();
                self.calls.insert(id, Call { tool_use, folder: self.origin.folder.clone() });
            }
        } else if content.as_array().into_iter().flatten().any(|block| block["type"] == "tool_result") {
            let mut response = record["toolUseResult"].take();
            entries.extend(blocks(content, "tool_result").filter_map(|result| self.result(&result, response.take())));
        } else {
            entries.extend(self.prompt(&record, &content));
        }
    }
}

impl Reader {
    /// Takes the record's place and time. Returns false if it has no conversation or no time.
    fn follow(&mut self, record: &Value) -> bool {
        let conversation = text(&record["forkedFrom"], "sessionId").or(text(record, "sessionId"));
        let Some((conversation, at)) = conversation.zip(time(record, "timestamp")) else { return false };
        let subagent = (record["isSidechain"] == true).then(|| text(record, "agentId").unwrap_or("subagent").into());
        let folder = text(record, "cwd").unwrap_or(&self.origin.folder).into();
        self.origin = EntryOrigin { conversation: conversation.into(), subagent, folder, at };
        self.is_unattended = text(record, "entrypoint").is_some_and(|entrypoint| !ATTENDED.contains(&entrypoint));
        true
    }

    /// `marks` has the fields that say where the prompt came from.
    fn prompt(&self, marks: &Value, content: &Value) -> Option<Entry> {
        let is_flagged = ["isMeta", "isCompactSummary"].iter().any(|flag| marks[flag] == true);
        let origin = text(&marks["origin"], "kind").or(text(marks, "turnOrigin"));
        let is_persons = origin.map_or(!self.is_unattended, |origin| origin == "human");
        let may_be_typed = self.origin.subagent.is_none() && !is_flagged && marks["promptSource"] != "system";
        self.message(&words(content), None).filter(|_| is_persons && may_be_typed)
    }

    fn message(&self, prompt: &str, refused: Option<&str>) -> Option<Entry> {
        (!prompt.is_empty() && !NOT_SAID.iter().any(|start| prompt.starts_with(start))).then(|| Entry {
            origin: self.origin.clone(),
            key: format!("{} {prompt}", self.origin.at),
            kind: EntryKind::Message { prompt: prompt.into(), refused: refused.map(String::from) },
        })
    }

    /// `response` is what a hook gets for a success. A subagent's records may lack it.
    fn result(&mut self, result: &Value, response: Value) -> Option<Entry> {
        let id = text(result, "tool_use_id")?;
        let Call { mut tool_use, folder } = self.calls.remove(id)?;
        let (content, is_error) = (words(&result["content"]), result["is_error"] == true);
        let content = content.split("<system-reminder>").next().unwrap_or_default().trim_end();
        if is_error && NOT_RUN.iter().any(|start| content.starts_with(start)) {
            let said = content.split_once(BEFORE_REFUSAL)?.1.split(AFTER_REFUSAL).next()?;
            return self.message(said.trim(), text(&tool_use["input"], "command"));
        }
        let mut payload = json!({"tool_use_id": id, "tool_name": tool_use["name"]});
        payload["tool_input"] = tool_use["input"].take();
        if is_error {
            payload["is_interrupt"] = content.contains("[Request interrupted by user").into();
            (payload["hook_event_name"], payload["error"]) = ("PostToolUseFailure".into(), content.into());
        } else {
            payload["hook_event_name"] = "PostToolUse".into();
            payload["tool_response"] = match response {
                Value::Null if content.starts_with("Command running in background") => json!({"backgroundTaskId": id}),
                Value::Null => content.into(),
                response => response,
            };
        }
        let (origin, key) = (EntryOrigin { folder, ..self.origin.clone() }, format!("{} {id}", self.origin.at));
        Some(Entry { origin, key, kind: EntryKind::Call(payload) })
    }
}

fn blocks(content: Value, kind: &str) -> impl Iterator<Item = Value> {
    let blocks = if let Value::Array(blocks) = content { blocks } else { Vec::new() };
    blocks.into_iter().filter(move |block| block["type"] == kind)
}
