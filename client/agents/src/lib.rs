//! Tacit inside coding agents: their hooks, their settings files, and the MCP server.
//!
//! All that is particular to one agent is in its folder under `adapters`.

pub mod adapters;
pub mod history;
pub mod hook;
pub mod mcp;
pub mod memory;
pub mod settings;
