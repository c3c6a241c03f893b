//! Reads an agent's payload. Agents add and rename fields, so nothing is required that can be done without.

use std::path::Path;

use serde_json::Value;
use tacit_api::v1::{Conversation, Observation, Opening};

use super::author::{self, Author};
use super::next_call::NextCall;
use super::reply::Manner;
use super::{codex, files, gemini, tool_call, wrappers};
use crate::session::request_id;

const MOST_PROMPT_BYTES: usize = 1 << 20;
const MOST_FILES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Cursor,
}

pub struct Event {
    pub conversation: Conversation,
    pub happening: Happening,
    pub manner: Manner,
}

pub enum Happening {
    Start {
        opening: Opening,
        defer: bool,
    },
    Turn {
        prompt: String,
        files: Vec<String>,
        author: Author,
    },
    NextCall(NextCall),
    /// With the files that it names.
    ToolCall(Box<Observation>, Vec<String>),
    TurnEnd {
        /// Some hook has held it back already.
        was_held: bool,
    },
    End,
    /// `tacit doctor` is testing the installed command.
    Probe,
}

impl Agent {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Claude, Self::Codex, Self::Gemini, Self::Cursor].into_iter().find(|agent| agent.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
        }
    }

    /// Beyond this many bytes, the agent puts the context in a file and shows the model only its start.
    fn budget(self) -> u32 {
        match self {
            Self::Claude | Self::Codex => 9_800,
            // It adds its notes to the context.
            Self::Cursor => 8_000,
            Self::Gemini => 0,
        }
    }
}

impl Event {
    /// `None` for what is not JSON, and for events that Tacit has nothing to do with.
    pub fn read(agent: Agent, input: &[u8]) -> Option<Self> {
        let payload = parse(&String::from_utf8_lossy(input))?;
        // Cursor runs Claude's hooks as well as its own.
        if agent == Agent::Claude && payload.get("cursor_version").is_some() {
            return None;
        }
        let name = text(&payload, "hook_event_name")?;
        let id = text(&payload, "conversation_id").or(text(&payload, "session_id"));
        let mut conversation = Conversation {
            // Without an id there is no telling what it was given, so it is given everything.
            id: id.map_or_else(request_id, String::from),
            agent: agent.name().into(),
            subagent: text(&payload, "agent_id").map(String::from),
            folder: folder(&payload).unwrap_or_default(),
            budget: agent.budget(),
            // Cursor does not document a context for these, though it is said to take one.
            unsure: agent == Agent::Cursor && matches!(name, "beforeSubmitPrompt" | "postToolUseFailure" | "stop"),
            summary: String::new(),
            unattended: author::is_in_background(&payload),
        };
        let mut manner = if agent == Agent::Cursor { Manner::Cursor(name.into()) } else { Manner::Usual(name.into()) };
        let start = |opening, defer| Happening::Start { opening, defer };
        let happening = match (name, text(&payload, "source").or(text(&payload, "trigger"))) {
            // Headless, Gemini puts this context before the person's message, and drops both at the next resume.
            ("SessionStart", Some("resume")) => start(Opening::Resumed, agent == Agent::Gemini),
            ("SessionStart", Some("compact")) => start(Opening::Compacted, false),
            // An agent may keep the conversation's id when its history is cleared.
            ("SessionStart", Some("clear")) => start(Opening::Compacted, agent == Agent::Gemini),
            ("preCompact", _) | ("PreCompress", Some("manual")) => start(Opening::Compacted, true),
            ("SessionStart", _) => start(Opening::Unspecified, agent == Agent::Gemini),
            ("sessionStart", _) => start(Opening::Resumed, false),
            ("SubagentStart", _) => {
                conversation.subagent.get_or_insert_with(request_id);
                start(Opening::Unspecified, false)
            }
            ("BeforeTool", _) if payload["tool_name"] == "invoke_agent" => {
                (manner, conversation.subagent) = (gemini::delegation(&payload)?, Some(request_id()));
                start(Opening::Unspecified, false)
            }
            ("PreToolUse" | "BeforeTool" | "preToolUse", _) => Happening::NextCall(NextCall::read(agent, &payload)?),
            ("Stop" | "AfterAgent", _) => Happening::TurnEnd { was_held: payload["stop_hook_active"] == true },
            // A turn that the person broke off is not to be taken up again.
            ("stop", _) if payload["status"] == "completed" => {
                Happening::TurnEnd { was_held: payload["loop_count"].as_u64().is_some_and(|count| count > 0) }
            }
            ("UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt", _) => turn(agent, &payload),
            ("PostToolUse" | "PostToolUseFailure" | "AfterTool" | "postToolUse" | "postToolUseFailure", _) => {
                let (observation, files) = tool_call::observation(agent, &payload)?;
                Happening::ToolCall(Box::new(observation), files)
            }
            ("SessionEnd" | "sessionEnd", _) => Happening::End,
            ("TacitDoctor", _) => Happening::Probe,
            _ => return None,
        };
        if matches!(name, "BeforeAgent" | "AfterTool") {
            conversation.summary = gemini::summary(&payload).unwrap_or_default();
        } else if (agent, name) == (Agent::Codex, "UserPromptSubmit") {
            conversation.summary = codex::rewind(&payload).unwrap_or_default();
        }
        if let Happening::Turn { author, .. } = happening {
            conversation.unattended = author == Author::Unknown;
        }
        Some(Self { conversation, happening, manner })
    }
}

/// What is asked for comes before or after whatever was pasted.
fn without_middle(prompt: &str) -> String {
    let Some(excess) = prompt.len().checked_sub(MOST_PROMPT_BYTES).filter(|excess| *excess > 0) else {
        return prompt.into();
    };
    let half = MOST_PROMPT_BYTES / 2;
    // Joined without a break, so that the tail's first words do not read as the start of a sentence.
    [&prompt[..prompt.floor_char_boundary(half)], &prompt[prompt.ceil_char_boundary(half + excess)..]].concat()
}

fn turn(agent: Agent, payload: &Value) -> Happening {
    let prompt = wrappers::unwrap(&without_middle(text(payload, "prompt").unwrap_or_default()));
    let attachments =
        payload["attachments"].as_array().into_iter().flatten().filter_map(|file| text(file, "file_path"));
    let named = attachments.chain(prompt.files.iter().map(String::as_str)).take(MOST_FILES);
    Happening::Turn {
        files: named.map(|path| files::absolute(payload, path)).collect(),
        author: if prompt.is_machines { Author::Machine } else { author::of(agent, payload, &prompt.words) },
        prompt: prompt.words,
    }
}

/// A folder that has been deleted is still in the project that held it.
fn folder(payload: &Value) -> Option<String> {
    let named = text(payload, "cwd").or(payload["workspace_roots"][0].as_str());
    let folder = std::path::absolute(named.map_or(Path::new("."), Path::new)).ok()?;
    folder.ancestors().find(|folder| folder.is_dir())?.to_str().map(String::from)
}

/// A field that is a string, and not an empty one.
pub fn text<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object.get(name)?.as_str().filter(|text| !text.is_empty())
}

/// JavaScript cuts text in the middle of a character, and writes the half as an escape that strict JSON refuses.
pub fn parse(json: &str) -> Option<Value> {
    let json = json.trim_start_matches('\u{feff}');
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json))).ok()
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (rest.ceil_char_boundary(2), false),
        };
        mended.push_str(if is_lone { "\u{fffd}" } else { &rest[..length] });
        rest = &rest[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn half_a_character_does_not_lose_the_payload() {
        let parsed = parse(r#"{"a": "cut \ud83d", "b": "\ud83d\ude00 \\ud83d \ude00"}"#).unwrap();
        assert_eq!([&parsed["a"], &parsed["b"]], ["cut \u{fffd}", "😀 \\ud83d \u{fffd}"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn mending_changes_nothing_that_was_valid(text in "\\PC*", tail in r"(\\|u|d8|dc|00|é){0,12}") {
            let json = Value::from(text).to_string();
            prop_assert_eq!(without_lone_surrogates(&json), json);
            prop_assert!(without_lone_surrogates(&tail).len() <= tail.len());
        }
    }
}
