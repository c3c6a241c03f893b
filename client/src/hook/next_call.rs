//! Reads a call that the agent is about to make.

use serde_json::Value;
use tacit_api::{Home, guard_words};

use super::event::{Agent, text};
use super::{files, tool_call};

/// Of a larger call, only the start of each argument is checked.
const MOST_BYTES: usize = 1 << 20;

pub struct NextCall {
    pub tool: String,
    input: Value,
    /// The agent can put the call to the person.
    pub can_ask: bool,
}

impl NextCall {
    pub fn read(agent: Agent, payload: &Value) -> Option<Self> {
        let mut input = tool_call::as_json(&payload["tool_input"]);
        files::in_arguments(payload, &mut input);
        // Codex and Cursor run a call that a hook wants to ask about.
        let can_ask = matches!(agent, Agent::Claude | Agent::Gemini);
        Some(Self { tool: text(payload, "tool_name")?.into(), input, can_ask })
    }

    /// Most calls concern none, and are answered without the daemon.
    pub fn may_concern_a_guard(&self, home: &Home, folder: &str) -> bool {
        let mut texts = vec![folder];
        add_texts(&self.input, &mut texts);
        guard_words::may_concern(&home.guard_words_file(), texts.into_iter())
    }

    pub fn arguments(&self) -> String {
        let whole = self.input.as_str().map_or_else(|| self.input.to_string(), String::from);
        if whole.len() <= MOST_BYTES { whole } else { tool_call::arguments(self.input.clone()) }
    }
}

fn add_texts<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.iter().for_each(|item| add_texts(item, texts)),
        Value::Object(fields) => fields.values().for_each(|field| add_texts(field, texts)),
        _ => {}
    }
}
