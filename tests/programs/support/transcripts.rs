//! Past conversations, written as each agent records them.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Tacit;

pub const AGENTS: [&str; 3] = ["claude", "codex", "gemini"];
pub const REFUSED: &str = "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was \
    a file edit, the new_string was NOT written to the file).";

pub struct Transcript<'a> {
    tacit: &'a Tacit,
    agent: &'static str,
    id: String,
    day: u32,
    pub folder: PathBuf,
    pub records: Vec<Value>,
}

impl Tacit {
    /// A conversation in the working folder, on this day of March 2026.
    pub fn transcript(&self, agent: &'static str, id: &str, day: u32) -> Transcript<'_> {
        Transcript { tacit: self, agent, id: id.into(), day, folder: self.cwd.clone(), records: Vec::new() }
    }
}

impl Transcript<'_> {
    pub fn say(mut self, words: &str) -> Self {
        self.add(match self.agent {
            "claude" => json!({"type": "user", "message": {"role": "user", "content": words}}),
            "codex" => json!({"type": "event_msg", "payload": {"type": "user_message", "message": words}}),
            _ => json!({"id": self.records.len().to_string(), "type": "user", "content": [{"text": words}]}),
        });
        self
    }

    /// Commands that each failed with an error, or else worked.
    pub fn did(mut self, calls: &[(&str, &str)]) -> Self {
        for &(command, error) in calls {
            let (id, status) = (format!("call-{}", self.records.len()), u8::from(!error.is_empty()));
            match self.agent {
                "claude" if status == 0 => self = self.answered(command, "", false),
                "claude" => self = self.answered(command, &format!("Exit code 1\n{error}"), true),
                "codex" => {
                    let arguments = json!({"cmd": command}).to_string();
                    let output = format!("Wall time: 0.1 seconds\nProcess exited with code {status}\nOutput:\n{error}");
                    self.item(
                        json!({"type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": id}),
                    );
                    self.item(json!({"type": "function_call_output", "call_id": id, "output": output}));
                }
                _ => {
                    let mut call = json!({"id": id, "name": "run_shell_command", "args": {"command": command}, "status": "scheduled"});
                    self.add(json!({"id": id, "type": "gemini", "content": "", "toolCalls": [call]}));
                    let output =
                        if status == 0 { "Output: (empty)".into() } else { format!("Output: {error}\nExit Code: 1") };
                    call["status"] = "success".into();
                    call["result"] = json!([{"functionResponse": {"id": id, "response": {"output": output}}}]);
                    // It writes a message again whenever anything in it changes.
                    (0..2).for_each(|_| {
                        self.add(json!({"id": id, "type": "gemini", "content": "", "toolCalls": [call]}))
                    });
                }
            }
        }
        self
    }

    /// One of Claude Code's commands, with the result that its model was given.
    pub fn answered(mut self, command: &str, content: &str, is_error: bool) -> Self {
        let id = format!("call-{}", self.records.len());
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error});
        self.add(json!({"type": "assistant", "message": {"role": "assistant", "content": [call]}}));
        self.add(json!({"type": "user", "message": {"role": "user", "content": [result]}}));
        self
    }

    /// One of Codex's `response_item`s.
    pub fn item(&mut self, payload: Value) {
        self.add(json!({"type": "response_item", "payload": payload}));
    }

    pub fn add(&mut self, mut record: Value) {
        let second = self.records.len();
        record["timestamp"] = format!("2026-03-{:02}T10:{:02}:{:02}Z", self.day, second / 60, second % 60).into();
        if self.agent == "claude" {
            (record["sessionId"], record["cwd"]) = (json!(self.id), json!(self.folder));
        }
        self.records.push(record);
    }

    /// Sets a field of every record so far.
    pub fn with(mut self, name: &str, value: impl Into<Value> + Copy) -> Self {
        self.records.iter_mut().for_each(|record| record[name] = value.into());
        self
    }

    pub fn text(&self) -> String {
        let first = match self.agent {
            "claude" => json!({"type": "file-history-snapshot"}),
            "codex" => json!({"type": "session_meta", "payload": {"id": self.id, "cwd": self.folder, "source": "cli"}}),
            _ => json!({"sessionId": self.id, "kind": "main"}),
        };
        [&first].into_iter().chain(&self.records).map(|record| format!("{record}\n")).collect()
    }

    pub fn save(&self) {
        let (id, project) = (&self.id, self.folder.file_name().unwrap().display());
        let file = match self.agent {
            "claude" => format!(".claude/projects/{project}/{id}.jsonl"),
            "codex" => format!(".codex/sessions/2026/03/{:02}/rollout-{id}.jsonl", self.day),
            _ => {
                let root = self.folder.to_str().unwrap();
                self.tacit.write_user_file(&format!(".gemini/tmp/{project}/.project_root"), root);
                format!(".gemini/tmp/{project}/chats/session-{id}.jsonl")
            }
        };
        self.tacit.write_user_file(&file, self.text());
    }
}
