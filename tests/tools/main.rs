//! Drives Tacit with real outside programs. `scripts/test-with-tools` installs them and runs this.
#![allow(clippy::unwrap_used)]

mod agents;
mod assessors;
mod blender;
mod corrections;
mod database;
mod disk;
mod formatters;
mod headless;
mod interactive;
mod learn;
mod multilingual;
mod neovim;
mod offline;
mod plugins;
mod postgresql;
mod privacy;
mod sdk;
mod service;
#[allow(dead_code)]
#[path = "../programs/support/mod.rs"]
mod support;
mod trace;
mod watches;

/// A path in the folder that `scripts/install-test-tools` fills.
fn tool(path: &str) -> String {
    format!("{}/{path}", std::env::var("TACIT_TEST_TOOLS").expect("run scripts/test-with-tools"))
}
