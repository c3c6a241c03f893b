//! Reads Codex's transcripts: `sessions/YEAR/MONTH/DAY/rollout-*.jsonl`.
//!
//! A call can be there twice: as what the model sent and got, and as an event. Both have the call's id, so the first is
//! taken. Only the event is there for a call that a script made.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};
use tacit_common::head_and_tail::HeadAndTail;
use tacit_common::uri;

use super::output::{self, CallOutput};
use super::transcript::{PERSONS_TRIGGERS, is_attended};
use crate::history::{Entry, EntryKind, EntryOrigin, RecordReader, time};
use crate::hook::event::text;
use crate::hook::tool_call::{as_json, words};

const SHELL_TOOLS: [&str; 4] = ["exec_command", "shell", "shell_command", "local_shell"];
/// These run a script, or wait for one. The calls that the script makes have their own events.
const SCRIPT_TOOLS: [&str; 2] = ["exec", "wait"];

#[derive(Default)]
pub struct Reader {
    origin: EntryOrigin,
    /// A fork starts with a copy of its parent's records, so keys are made from the first ancestor's id.
    ancestor: String,
    is_attended: bool,
    /// Whether a person started this turn, if Codex says.
    is_persons_turn: Option<bool>,
    /// The calls that wait for their output, by their ids.
    calls: HashMap<String, Call>,
    /// The commands that were still running when they were last heard of, by their process.
    running: HashMap<String, (Call, HeadAndTail)>,
}

struct Call {
    id: String,
    tool: String,
    input: Value,
    folder: Option<String>,
}

impl RecordReader for Reader {
    fn read(&mut self, record: Value, entries: &mut Vec<Entry>) {
        let payload = &record["payload"];
        self.origin.at = time(&record, "timestamp").unwrap_or(self.origin.at);
        match text(&record, "type") {
            Some("session_meta") => self.begin(payload),
            _ if self.origin.conversation.is_empty() => {}
            Some("turn_context") => self.origin.folder = text(payload, "cwd").unwrap_or(&self.origin.folder).into(),
            Some("event_msg") if payload["type"] == "item_completed" => entries.extend(self.event(&payload["item"])),
            Some("event_msg") => entries.extend(self.event(payload)),
            Some("response_item") => entries.extend(self.exchange(payload)),
            _ => {}
        }
    }
}

impl Reader {
    /// The first `session_meta` is the file's own. Any later one is an ancestor's, or the same again.
    fn begin(&mut self, session: &Value) {
        let Some(id) = text(session, "id") else { return };
        if self.origin.conversation.is_empty() {
            let spawn = &session["source"]["subagent"];
            let parent = text(&spawn["thread_spawn"], "parent_thread_id").or(text(session, "parent_thread_id"));
            self.origin.conversation = text(session, "session_id").or(parent).unwrap_or(id).into();
            self.origin.subagent = (!spawn.is_null()).then(|| id.into());
            self.origin.folder = text(session, "cwd").unwrap_or_default().into();
            self.is_attended = is_attended(session).unwrap_or(true);
        } else if id != self.ancestor {
            return;
        }
        self.ancestor = text(session, "forked_from_id").unwrap_or(id).into();
    }

    fn event(&mut self, event: &Value) -> Option<Entry> {
        let id = || text(event, "call_id").or(text(event, "id")).map(String::from);
        let has_run = event["status"] != "declined" && event["source"] != "user_shell";
        let (call, response) = match text(event, "type")? {
            "task_started" => {
                let trigger = text(&event["turn_attribution"], "turn_trigger");
                self.is_persons_turn = trigger.map(|trigger| PERSONS_TRIGGERS.contains(&trigger));
                return None;
            }
            "user_message" => return self.message(text(event, "message")?.into()),
            "UserMessage" => return self.message(words(&event["content"])),
            // A negative code is that of a command that was killed.
            "CommandExecution" | "exec_command_end" if has_run && event["exit_code"].is_u64() => {
                let folder = text(event, "cwd").and_then(uri::path);
                let folder = folder.as_deref().and_then(Path::to_str).or(text(event, "cwd"));
                let response = json!({"exit_code": event["exit_code"], "output": event["aggregated_output"]});
                (Call::shell(id()?, &event["command"], folder)?, response)
            }
            "FileChange" | "patch_apply_end" if has_run => {
                let files = event["changes"].as_object()?.keys().map(|path| format!("*** Update File: {path}\n"));
                let patch = format!("*** Begin Patch\n{}*** End Patch", String::from_iter(files));
                let is_error = event["success"] == false || event["status"] == "failed";
                (Call::patch(id()?, &patch), json!({"is_error": is_error, "stderr": event["stderr"]}))
            }
            "McpToolCall" | "mcp_tool_call_end" if has_run => {
                let (call, result) = (event.get("invocation").unwrap_or(event), &event["result"]);
                let tool = format!("mcp__{}__{}", text(call, "server")?, text(call, "tool")?);
                let response = match text(result, "Err").or(text(&event["error"], "message")) {
                    Some(error) if matches!(output::read(&error.into()), CallOutput::NotRun) => return None,
                    Some(error) => json!({"isError": true, "text": error}),
                    None => result.get("Ok").unwrap_or(result).clone(),
                };
                (Call { id: id()?, tool, input: call["arguments"].clone(), folder: None }, response)
            }
            _ => return None,
        };
        // A patch is taken as the model sent it, since the event does not say which files it added.
        let sent = self.calls.remove(&call.id).filter(|sent| sent.tool == "apply_patch");
        Some(self.entry(sent.unwrap_or(call), response))
    }

    /// What the model sent, or what it got back.
    fn exchange(&mut self, item: &Value) -> Option<Entry> {
        let id = text(item, "call_id")?.to_owned();
        if text(item, "type")?.ends_with("_output") {
            let call = self.calls.remove(&id)?;
            return self.finish(call, output::read(&item["output"]));
        }
        let input = as_json(item.get("arguments").or(item.get("input")).or(item.get("action"))?);
        let call = match text(item, "name").unwrap_or("local_shell") {
            name if SCRIPT_TOOLS.contains(&name) => return None,
            name if SHELL_TOOLS.contains(&name) => {
                Call::shell(id, input.get("cmd").or(input.get("command"))?, text(&input, "workdir"))?
            }
            "apply_patch" => Call::patch(id, input.as_str().or(text(&input, "input"))?),
            name => Call { id, tool: name.into(), input, folder: None },
        };
        self.calls.insert(call.id.clone(), call);
        None
    }

    fn finish(&mut self, call: Call, output: CallOutput) -> Option<Entry> {
        let (call, mut so_far) = match call.tool.as_str() {
            "write_stdin" => self.running.remove(&call.input["session_id"].to_string())?,
            _ => (call, HeadAndTail::default()),
        };
        match output {
            CallOutput::NotRun => None,
            CallOutput::Running { process, text } => {
                so_far.add(text.as_bytes());
                self.running.insert(process, (call, so_far));
                None
            }
            CallOutput::Ended { exit_code, text } => {
                so_far.add(text.as_bytes());
                Some(self.entry(call, json!({"exit_code": exit_code, "output": so_far.text()})))
            }
        }
    }

    fn message(&self, prompt: String) -> Option<Entry> {
        let is_persons = self.origin.subagent.is_none() && self.is_persons_turn.unwrap_or(self.is_attended);
        is_persons.then(|| Entry {
            origin: self.origin.clone(),
            key: format!("{} {prompt}", self.ancestor),
            kind: EntryKind::Message { prompt, refused: None },
        })
    }

    fn entry(&self, Call { id, tool, input, folder }: Call, response: Value) -> Entry {
        let folder = folder.map(|folder| Path::new(&self.origin.folder).join(folder).display().to_string());
        let mut payload = json!({"hook_event_name": "PostToolUse", "tool_use_id": id, "tool_name": tool});
        (payload["tool_input"], payload["tool_response"]) = (input, response);
        Entry {
            origin: EntryOrigin { folder: folder.unwrap_or_else(|| self.origin.folder.clone()), ..self.origin.clone() },
            key: format!("{} {id}", self.ancestor),
            kind: EntryKind::Call(payload),
        }
    }
}

impl Call {
    /// `command` is a line, or a list of words such as `["bash", "-lc", LINE]`.
    fn shell(id: String, command: &Value, folder: Option<&str>) -> Option<Self> {
        let words = Vec::from_iter(command.as_array().into_iter().flatten().filter_map(Value::as_str));
        let line = match words[..] {
            [] => command.as_str()?.into(),
            ["apply_patch", patch] => return Some(Self::patch(id, patch)),
            [_, "-c" | "-lc", line] => line.into(),
            _ => shlex::try_join(words).ok()?,
        };
        Some(Self { id, tool: "Bash".into(), input: json!({"command": line}), folder: folder.map(String::from) })
    }

    fn patch(id: String, patch: &str) -> Self {
        Self { id, tool: "apply_patch".into(), input: json!({"command": patch}), folder: None }
    }
}
