//! Lists every adapter's `agent.toml`, in the order of the folders' names.

use std::path::Path;
use std::{env, fs};

const ADAPTERS: &str = "../../client/agents/src/adapters";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A new agent changes this file. Watching the folder would rebuild the daemon whenever an adapter's code changes.
    println!("cargo::rerun-if-changed={ADAPTERS}/mod.rs");
    let mut files = Vec::new();
    for entry in fs::read_dir(ADAPTERS)? {
        let folder = entry?.path();
        if folder.join("mod.rs").is_file() {
            let file = format!("/{}/agent.toml", folder.display());
            files.push(format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {file:?}))"));
        }
    }
    files.sort();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), format!("&[{}]", files.join(", ")))?)
}
