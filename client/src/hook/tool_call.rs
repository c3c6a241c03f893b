//! Reads how a tool call ended, which each agent says in its own way.
//!
//! Everything goes in the raw call, so that the daemon keeps only what the tool's capture profile allows.

use serde_json::Value;
use tacit_api::v1::{Observation, RawCall};

use super::event::{Agent, parse, text};
use super::{codex, files};
use crate::ends::Ends;

const MOST_ARGUMENT_BYTES: usize = 64 << 10;

#[derive(Default)]
struct Ending {
    /// `None` if the agent did not say.
    ok: Option<bool>,
    output: Option<String>,
    exit_status: Option<i32>,
}

/// `None` for a call that says nothing about its tool: one that was interrupted or refused, or one of Tacit's own.
/// It comes with the files that the call names.
pub fn observation(agent: Agent, payload: &Value) -> Option<(Observation, Vec<String>)> {
    let tool = name(payload).filter(|tool| !tool.starts_with("mcp__tacit__"))?;
    let is_shell = ["bash", "shell", "run_shell_command"].contains(&tool.to_lowercase().as_str());
    let is_cut_short = payload["is_interrupt"] == true
        || payload["tool_response"]["interrupted"] == true
        || payload["failure_type"] == "permission_denied";
    if is_cut_short {
        return None;
    }
    let mut input = as_json(&payload["tool_input"]);
    // An MCP tool's `path` may be anything.
    let files = if tool.starts_with("mcp__") { Vec::new() } else { files::in_arguments(payload, &mut input) };
    // The agent may have asked for it, or the command may have been moved there as it ran.
    let is_in_background = input["run_in_background"] == true
        || input["is_background"] == true
        || text(&payload["tool_response"], "backgroundTaskId").is_some();
    let mut ending = match agent {
        _ if is_in_background => Ending::default(),
        _ if text(payload, "hook_event_name")?.ends_with("Failure") => failure(payload),
        Agent::Gemini if is_shell => gemini_shell(&payload["tool_response"])?,
        Agent::Gemini => {
            let (response, error) = (&payload["tool_response"], text(&payload["tool_response"]["error"], "message"));
            let output = error.map_or_else(|| words(&response["llmContent"]), String::from);
            Ending { ok: Some(error.is_none()), output: Some(output), exit_status: None }
        }
        Agent::Cursor => response(&as_json(&payload["tool_output"]), Some(true)),
        Agent::Claude => response(&payload["tool_response"], Some(true)),
        Agent::Codex if is_shell => codex_shell(payload),
        Agent::Codex => response(&payload["tool_response"], None),
    };
    // What a built-in tool gave back is some file's or page's text, and a traceback in it is no failure.
    ending.output.take_if(|_| ending.ok == Some(true) && !is_shell && !tool.starts_with("mcp__"));
    let raw =
        RawCall { arguments: arguments(input), output: ending.output.map(Ends::of), exit_status: ending.exit_status };
    let observation = Observation {
        tool,
        ok: ending.ok,
        id: text(payload, "tool_use_id").map(String::from),
        raw: Some(raw),
        ..Observation::default()
    };
    Some((observation, files))
}

/// An MCP tool gets one name in every agent that says which server it is from.
fn name(payload: &Value) -> Option<String> {
    let (mcp, name) = (&payload["mcp_context"], text(payload, "tool_name")?);
    Some(match (text(mcp, "server_name").zip(text(mcp, "tool_name")), name.strip_prefix("MCP:")) {
        (Some((server, tool)), _) => format!("mcp__{server}__{tool}"),
        (None, Some(tool)) => format!("mcp__{}", tool.trim()),
        (None, None) => name.into(),
    })
}

fn failure(payload: &Value) -> Ending {
    let error = text(payload, "error").or(text(payload, "error_message")).unwrap_or_default();
    let (first, rest) = error.split_once('\n').unwrap_or((error, ""));
    let exit_status = first.strip_prefix("Exit code ").and_then(|status| status.trim().parse().ok());
    Ending { ok: Some(false), output: Some(if exit_status.is_some() { rest } else { error }.into()), exit_status }
}

/// `otherwise` is how the call ended if the response does not say.
fn response(response: &Value, otherwise: Option<bool>) -> Ending {
    let exit_status = ["exitCode", "exit_code"].iter().find_map(|name| i32::try_from(response[name].as_i64()?).ok());
    let is_error = ["isError", "is_error"].iter().find_map(|name| response[name].as_bool());
    let ok = exit_status.map(|status| status == 0).or(is_error.map(|is_error| !is_error)).or(otherwise);
    Ending { ok, output: Some(words(response)), exit_status }
}

/// Without an exit status, the daemon goes by the output.
fn codex_shell(payload: &Value) -> Ending {
    let said = response(&payload["tool_response"], None);
    let exit_status = said.exit_status.or_else(|| codex::exit_status(payload));
    Ending { ok: exit_status.map(|status| status == 0).or(said.ok), exit_status, ..said }
}

/// The command's output is followed by lines of the form `Exit Code: 1`, which is there only if it is not 0.
fn gemini_shell(response: &Value) -> Option<Ending> {
    let content = words(&response["llmContent"]);
    let content =
        content.trim().trim_start_matches("<untrusted_context>").trim_end_matches("</untrusted_context>").trim();
    let Some(mut output) = content.strip_prefix("Output: ") else {
        // It was cancelled, sent to the background, or never run.
        let error = text(&response["error"], "message")?;
        return Some(Ending { ok: Some(false), output: Some(error.into()), exit_status: None });
    };
    let mut exit_status = Some(0);
    for label in ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "] {
        let Some((rest, value)) =
            output.rsplit_once('\n').and_then(|(rest, last)| Some((rest, last.strip_prefix(label)?)))
        else {
            continue;
        };
        match label {
            "Signal: " if value != "0" => exit_status = None,
            "Exit Code: " => exit_status = value.trim().parse().ok(),
            _ => {}
        }
        output = rest;
    }
    let output = if output == "(empty)" { "" } else { output };
    Some(Ending { ok: Some(exit_status == Some(0)), output: Some(output.into()), exit_status })
}

/// The text in a response, which may be a string, a list of parts, or an object with streams.
fn words(response: &Value) -> String {
    let parts: Vec<&Value> = match response {
        Value::String(text) => return text.clone(),
        Value::Array(parts) => parts.iter().collect(),
        other => ["stdout", "stderr", "output", "text", "content"].iter().filter_map(|name| other.get(name)).collect(),
    };
    parts.into_iter().map(words).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Cursor sends some objects as JSON within a string.
pub fn as_json(value: &Value) -> Value {
    value.as_str().and_then(parse).filter(Value::is_object).unwrap_or_else(|| value.clone())
}

pub fn arguments(mut input: Value) -> String {
    for value in input.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
        match value {
            Value::String(text) => text.truncate(text.floor_char_boundary(MOST_ARGUMENT_BYTES)),
            other if other.to_string().len() > MOST_ARGUMENT_BYTES => *other = Value::Null,
            _ => {}
        }
    }
    match input {
        Value::String(text) => Ends::of(text),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
