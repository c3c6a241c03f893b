//! Reads the text in which Codex tells its model how a call ended.

use serde_json::Value;

use crate::hook::event::parse;
use crate::hook::tool_call::words;

/// An output that has no header, and has one of these, is of a call that was refused, denied or interrupted.
const NOT_RUN: [&str; 7] = [
    "rejected by user",
    "aborted by user",
    "user rejected",
    "user cancelled",
    "was rejected",
    "Rejected(",
    "blocked by",
];

pub enum CallOutput {
    Ended {
        exit_code: Option<i64>,
        text: String,
    },
    /// The rest comes with the calls of `write_stdin` that name this process.
    Running {
        process: String,
        text: String,
    },
    NotRun,
}

pub fn read(output: &Value) -> CallOutput {
    let whole = words(output);
    if let Some(object) = parse(&whole).filter(|object| object["metadata"]["exit_code"].is_i64()) {
        return CallOutput::Ended {
            exit_code: object["metadata"]["exit_code"].as_i64(),
            text: words(&object["output"]),
        };
    }
    let (header, text) = whole.split_once("\nOutput:").unwrap_or_default();
    let text = text.trim_start_matches('\n').into();
    let field = |label: &str| header.lines().rev().find_map(|line| line.strip_prefix(label));
    let exit_code = field("Process exited with code ").or(field("Exit code: ")).and_then(|code| code.parse().ok());
    match field("Process running with session ID ") {
        Some(process) => CallOutput::Running { process: process.into(), text },
        None if exit_code.is_some() => CallOutput::Ended { exit_code, text },
        None if whole.lines().take(2).any(|line| NOT_RUN.iter().any(|sign| line.contains(sign))) => CallOutput::NotRun,
        None => CallOutput::Ended { exit_code: None, text: whole },
    }
}
