//! Reads what a shell or an editing tool is about to do from its arguments.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tacit_access::absolute;
use tacit_conventions::tools;
use tacit_curation::capture::{RawCall, input_of, profile_of};
use tacit_knowledge::ToolClass;
use tacit_recall::guards::{FileEdit, ToolCall};

/// An overwritten file is compared with its old content only up to this size.
const LARGEST_FILE: u64 = 1 << 20;

/// `folder` is `None` on a server, which has none of the agent's files.
pub fn tool_call(tool: &str, raw: &RawCall, folder: Option<&Path>) -> Option<ToolCall> {
    let arguments: Value = serde_json::from_str(&raw.arguments).unwrap_or_else(|_| raw.arguments.as_str().into());
    let told = first_text(&arguments, &tools().folder).or(arguments["cwd"].as_str()).unwrap_or_default();
    let resolve = |path: &Path| match folder {
        Some(folder) => absolute(&absolute(folder, told.as_ref()), path),
        None => Path::new("/").join(path),
    };
    match profile_of(tool)?.class {
        ToolClass::Shell => Some(ToolCall::of_line(&input_of(tool, raw)?, &resolve)),
        ToolClass::Edit => {
            let held = |path: &str| folder.and_then(|_| text_of(resolve(path.as_ref()))).unwrap_or_default();
            Some(ToolCall::of_edits(edits(&arguments, input_of(tool, raw), held), &resolve))
        }
        _ => None,
    }
}

fn edits(arguments: &Value, path: Option<String>, held: impl Fn(&str) -> String) -> Vec<FileEdit> {
    let patch = arguments.as_str().or(first_text(arguments, &tools().patch));
    let Some(path) = path.filter(|_| patch.is_none()) else { return patched(patch.unwrap_or_default()) };
    let listed = tools().edits.iter().find_map(|name| arguments[name].as_array());
    let parts = listed.map_or(std::slice::from_ref(arguments), Vec::as_slice);
    let joined =
        |names: &[String]| parts.iter().filter_map(|part| first_text(part, names)).collect::<Vec<_>>().join("\n");
    let (added, removed) = match first_text(arguments, &tools().whole_text) {
        Some(whole) => (whole.into(), held(&path)),
        None => (joined(&tools().new_text), joined(&tools().old_text)),
    };
    vec![FileEdit { path, added, removed }]
}

/// In a patch, each file's header is followed by its lines, which begin with `+` or `-` if they change.
fn patched(patch: &str) -> Vec<FileEdit> {
    let headers = || tools().patch_file_headers.iter().chain(&tools().patch_move_headers);
    let mut edits: Vec<FileEdit> = Vec::new();
    for line in patch.lines() {
        let path = headers().find_map(|header| line.strip_prefix(header));
        match (path, line.split_at_checked(1), edits.last_mut()) {
            (Some(path), ..) => edits.push(FileEdit { path: path.trim().into(), ..FileEdit::default() }),
            (_, Some(("+", text)), Some(edit)) => edit.added.extend([text, "\n"]),
            (_, Some(("-", text)), Some(edit)) => edit.removed.extend([text, "\n"]),
            _ => {}
        }
    }
    edits
}

fn first_text<'a>(object: &'a Value, names: &[String]) -> Option<&'a str> {
    names.iter().find_map(|name| object.get(name)?.as_str())
}

fn text_of(file: PathBuf) -> Option<String> {
    file.metadata().ok().filter(|found| found.is_file() && found.len() <= LARGEST_FILE)?;
    std::fs::read(file).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}
