//! The lines of an export: a header, one for each command with its events, and an end that counts those.

use serde::{Deserialize, Serialize};
use tacit_knowledge::{Event, ImportedCommand, MachineEvent, Time};

use crate::{decode, encode, stored};

const FORMAT: &str = "tacit-export";
const VERSION: u32 = 1;

/// What is wrong with a line, in words that quote none of its texts.
pub type ParseResult<T> = Result<T, String>;

#[derive(Serialize, Deserialize)]
struct Header<Settings> {
    format: String,
    version: u32,
    settings: Settings,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Command {
    scope: String,
    #[serde(with = "crate::export_text")]
    request: Vec<u8>,
    #[serde(default, with = "crate::export_text", skip_serializing_if = "Option::is_none")]
    action: Option<Vec<u8>>,
    role: String,
    channel: String,
    #[serde(with = "crate::export_text")]
    time: i64,
    events: Vec<stored::Body>,
}

pub fn header(settings: Vec<MachineEvent>) -> serde_json::Result<String> {
    let settings: Vec<_> = settings.into_iter().map(|event| encode::body(&Event::Machine(event))).collect();
    serde_json::to_string(&Header { format: FORMAT.into(), version: VERSION, settings })
}

pub fn command(command: &ImportedCommand) -> serde_json::Result<String> {
    serde_json::to_string(&Command {
        scope: command.scope.to_string(),
        request: encode::id(command.request),
        action: command.action.map(encode::id),
        role: command.role.to_string(),
        channel: command.channel.to_string(),
        time: command.time.0,
        events: command.events.iter().map(encode::body).collect(),
    })
}

pub fn end(commands: u64) -> String {
    serde_json::json!({ "end": commands }).to_string()
}

pub fn read_header(line: &str) -> ParseResult<Vec<MachineEvent>> {
    let header = serde_json::from_str::<Header<serde_json::Value>>(line).ok().filter(|header| header.format == FORMAT);
    let header = header.ok_or("it does not begin with the header of a Tacit export")?;
    if header.version > VERSION {
        return Err("it was written by a newer Tacit".into());
    }
    let settings =
        serde_json::from_value(header.settings).map_err(|error| format!("its header is not valid: {error}"))?;
    let setting = |body| if let Event::Machine(event) = decode::body(body)? { Some(event) } else { None };
    Ok(decode::each(settings, setting).ok_or("its header has an entry that is not a setting")?)
}

pub fn read_command(line: &str) -> ParseResult<ImportedCommand> {
    let command: Command = serde_json::from_str(line).map_err(|error| error.to_string().replace(" line 1 ", " "))?;
    let read = || {
        Some(ImportedCommand {
            scope: decode::word(command.scope)?,
            request: decode::id(command.request)?,
            action: decode::if_set(command.action, decode::id)?,
            role: decode::word(command.role)?,
            channel: decode::word(command.channel)?,
            time: Time(command.time),
            events: decode::each(command.events, decode::body)?,
            erasure_digests: Vec::new(),
        })
    };
    Ok(read().ok_or("it lacks an id or a value, or has a value that this version does not know")?)
}
