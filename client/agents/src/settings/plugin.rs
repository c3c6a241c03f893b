//! Keeps the plugins in `plugins/` from repeating what `tacit connect` set up. The agent's own settings win.

use super::entries::Entries;
use super::undo::UndoRecord;
use super::{Agent, SettingsFile, disk, edit};

/// Each plugin sets this to its agent's name, for its hooks and its MCP server.
const VARIABLE: &str = "TACIT_PLUGIN";

/// Whether this is a plugin's hook, and the agent's settings have one for the same event.
pub fn repeats_hook(event: &str) -> bool {
    agent().is_some_and(|agent| agent.hooks_file().is_some_and(|file| entries(file).serves(event)))
}

/// Whether this is a plugin's MCP server, and the agent's settings have one too.
pub fn repeats_server() -> bool {
    agent().is_some_and(|agent| agent.files.iter().any(|file| entries(file).server.is_some()))
}

fn agent() -> Option<Agent> {
    Agent::chosen(&[std::env::var(VARIABLE).ok()?]).ok()?.pop()
}

fn entries(file: &SettingsFile) -> Entries {
    let text = disk::read(&file.path).ok().flatten();
    edit::entries(file.format, text.as_deref(), &UndoRecord::default()).unwrap_or_default()
}
