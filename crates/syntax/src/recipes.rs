//! The targets of a Makefile, and the recipes of a justfile.

use tacit_knowledge::{Digest, Lines};

use crate::Part;

pub fn is_recipes(file_name: &str) -> bool {
    let name = file_name.trim_start_matches('.').to_lowercase();
    matches!(name.as_str(), "makefile" | "gnumakefile") || name.ends_with(".mk") || is_justfile(file_name)
}

pub fn is_justfile(file_name: &str) -> bool {
    let name = file_name.trim_start_matches('.').to_lowercase();
    name == "justfile" || name.ends_with(".just")
}

/// The parts, and a digest of the whole.
pub fn parse(file_name: &str, text: &str) -> (Vec<Part>, Digest) {
    let counts = |line: &str| !line.trim().is_empty() && !line.starts_with('#');
    let lines: Vec<(&str, u32)> = text.lines().map(str::trim_end).zip(1..).filter(|(line, _)| counts(line)).collect();
    let digest = |lines: &[(&str, u32)]| Digest::of(lines.iter().map(|(line, _)| *line).collect::<Vec<_>>().join("\n"));
    let is_condition = |line: &str| {
        ["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"].contains(&line.split(' ').next().unwrap_or_default())
    };
    let mut parts = Vec::new();
    for recipe in lines.chunk_by(|_, (next, _)| next.starts_with([' ', '\t']) || is_condition(next)) {
        let heading =
            recipe[0].0.strip_prefix("alias ").map_or(recipe[0].0.to_owned(), |alias| alias.replace(":=", ":"));
        let Some((names, rest)) = heading.split_once(':') else { continue };
        // The words after a recipe's name are its parameters.
        let is_just = is_justfile(file_name);
        let names = names.split_whitespace().take(if is_just { 1 } else { usize::MAX });
        if rest.trim_start_matches(':').starts_with('=')
            || (!is_just && heading.split(':').next().is_some_and(|h| h.contains('=')))
        {
            continue;
        }
        let place = Lines { first: recipe[0].1, last: recipe[recipe.len() - 1].1 };
        let part =
            |name: &str| Part { names: vec![name.into()], lines: vec![place], digest: digest(recipe), is_local: false };
        parts.extend(names.map(|name| name.trim_start_matches('@')).filter(|name| !name.starts_with('.')).map(part));
    }
    (parts, digest(&lines))
}
