//! Which files are documents, and where what they say applies.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use tacit_conventions::{Instructions, Rules, agents};
use tacit_syntax::{extension, file_name, folder_of};

use crate::front_matter::front_matter;

/// Documents that are records or legal texts. Their names may go on, as in `LICENSE-MIT`.
const RECORDS: [&str; 5] = ["changelog", "license", "licence", "copying", "code_of_conduct"];
/// Names that mark a record only when they are the whole name: `history-of-auth.md` is a note.
const WHOLE_RECORDS: [&str; 3] = ["changes", "history", "notice"];
/// Text files that are for programs.
const FOR_PROGRAMS: [&str; 3] = ["requirements", "cmakelists", "robots"];
/// Folders whose documents are other people's, or are test data.
const NOT_OWN: [&str; 8] =
    ["vendor", "third_party", "third-party", "fixtures", "testdata", "__fixtures__", "templates", "snapshots"];
const TEXTS: [&str; 7] = ["md", "mdc", "mdx", "markdown", "txt", "text", "rst"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentKind {
    /// It is written for agents.
    Instructions,
    /// A `SKILL.md`: how to do one job, which an agent reads only when it has that job.
    Skill,
    Readme,
    Decision,
    Note,
}

/// A file that can be studied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// From the checkout's root.
    pub path: String,
    pub sort: DocumentKind,
}

/// What a person asked to have studied.
#[derive(Clone, Copy)]
pub enum DocumentSelection<'a> {
    /// A repository's instruction files, skills, READMEs and decision records.
    Usual,
    /// A file, or every document in a folder. The root is the empty path.
    Path(&'a str),
}

/// Whether its extension is that of a text for people. A search asks this of every file, so it is kept quick.
pub(crate) fn is_text(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| TEXTS.iter().any(|text| text.eq_ignore_ascii_case(end)))
}

pub fn is_document(path: &Path) -> bool {
    path.to_str().is_some_and(|path| Document::at(path).is_some())
}

/// How each agent finds its instructions.
pub(crate) fn all_instructions() -> impl Iterator<Item = &'static Instructions> {
    agents().iter().map(|agent| &agent.instructions)
}

/// The names of all agents' instruction files.
fn instruction_files() -> &'static BTreeSet<&'static str> {
    static NAMES: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
        let paths = all_instructions().flat_map(|own| own.files_above.iter().chain(&own.files_anywhere));
        paths.map(|path| file_name(path)).collect()
    });
    &NAMES
}

/// Where agents keep a project's settings.
fn agent_folders() -> impl Iterator<Item = &'static str> {
    all_instructions().filter_map(|own| own.folder.as_deref())
}

/// Whether the path is in the agent's folder of rules.
pub(crate) fn is_in_rules(instructions: &Instructions, path: &str) -> bool {
    instructions.rules.iter().any(|rules| path.contains(&format!("{}/", rules.folder)))
}

impl Document {
    pub fn at(path: &str) -> Option<Self> {
        let (name, extension) = (file_name(path).to_lowercase(), extension(path));
        let is_in = |folder: &str| format!("/{path}").contains(&format!("/{folder}/"));
        let is_text = is_text(path);
        // On macOS an agent finds its file in any case. Elsewhere in the tree, `agents.md` is a page about agents.
        let is_any_case = !path.contains('/') || agent_folders().any(|own| own == file_name(folder_of(path)));
        let is_rule =
            |rules: &Rules| rules.suffix.as_ref().map_or_else(|| is_in(&rules.folder), |end| name.ends_with(end));
        let sort = match file_name(path) {
            own if instruction_files().contains(own) => DocumentKind::Instructions,
            own if is_any_case && instruction_files().iter().any(|known| known.eq_ignore_ascii_case(own)) => {
                DocumentKind::Instructions
            }
            "SKILL.md" if is_in("skills") => DocumentKind::Skill,
            _ if is_text && all_instructions().flat_map(|own| &own.rules).any(is_rule) => DocumentKind::Instructions,
            _ if name == "readme" || (is_text && name.split('.').next() == Some("readme")) => DocumentKind::Readme,
            _ if is_text && ["adr", "adrs", "decisions", "decision-records"].into_iter().any(is_in) => {
                DocumentKind::Decision
            }
            _ if is_text || extension == "pdf" => DocumentKind::Note,
            _ => return None,
        };
        Some(Self { path: path.into(), sort })
    }

    pub fn is_chosen_by(&self, choice: DocumentSelection) -> bool {
        let name = file_name(&self.path).to_lowercase();
        match choice {
            DocumentSelection::Path(path) if path == self.path => true,
            DocumentSelection::Path(folder) => Path::new(&self.path).starts_with(folder) && may_be_note(&name),
            DocumentSelection::Usual => {
                // `README.ja.md` only repeats the README in another language.
                let is_translation = self.sort == DocumentKind::Readme && name.split('.').count() > 2;
                self.sort != DocumentKind::Note && !is_translation && self.is_own()
            }
        }
    }

    /// The folder that the document is about, and that its paths are relative to.
    pub fn folder(&self) -> &str {
        let starts = agent_folders().filter_map(|folder| self.path.find(&format!("{folder}/")));
        let own = starts.min().filter(|_| self.sort == DocumentKind::Instructions);
        own.map_or(folder_of(&self.path), |at| self.path[..at].trim_end_matches('/'))
    }

    pub(crate) fn is_own(&self) -> bool {
        !self.path.split('/').any(|folder| NOT_OWN.contains(&folder))
    }

    pub(crate) fn is_for_agents(&self) -> bool {
        matches!(self.sort, DocumentKind::Instructions | DocumentKind::Skill)
    }

    /// Whether it is for an agent that follows `@` imports.
    pub(crate) fn has_imports(&self) -> bool {
        let name = file_name(&self.path).to_lowercase();
        let fits = |file: &String| file.strip_suffix('*').map_or(name == *file, |start| name.starts_with(start));
        let follows = |own: &Instructions| {
            own.imports.as_ref().is_some_and(|imports| imports.files.iter().any(fits) || is_in_rules(own, &self.path))
        };
        self.sort == DocumentKind::Instructions && all_instructions().any(follows)
    }

    /// The paths that it is limited to: those in its front matter, or else a nested instruction file's folder.
    pub fn patterns(&self, text: &str) -> Vec<String> {
        let listed = self.listed_patterns(text);
        if listed.is_empty() && self.sort == DocumentKind::Instructions && !self.folder().is_empty() {
            return vec![format!("{}/**", globset::escape(self.folder()))];
        }
        listed.into_iter().map(|(_, pattern)| pattern).collect()
    }

    /// Each pattern in its front matter, as it is written and from the checkout's root.
    pub(crate) fn listed_patterns(&self, text: &str) -> Vec<(String, String)> {
        let listed = ["globs", "applyTo", "paths"].into_iter().flat_map(|key| front_matter(text, key));
        let listed: Vec<String> = listed.flat_map(|list| split_patterns(&list)).collect();
        if self.sort != DocumentKind::Instructions
            || front_matter(text, "alwaysApply") == ["true"]
            || listed.iter().any(|pattern| ["*", "**", "**/*"].contains(&pattern.as_str()))
        {
            return Vec::new();
        }
        let from_root = |pattern: &String| match self.folder() {
            "" => pattern.clone(),
            folder => {
                format!("{}/{}{pattern}", globset::escape(folder), if pattern.contains('/') { "" } else { "**/" })
            }
        };
        listed.iter().map(|pattern| (pattern.clone(), from_root(pattern))).collect()
    }
}

fn split_patterns(list: &str) -> Vec<String> {
    let mut depth = 0;
    let patterns = list.split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    });
    patterns
        .map(|pattern| pattern.trim_matches([' ', '"', '\'']).to_owned())
        .filter(|pattern| !["", "~", "null"].contains(&pattern.as_str()))
        .collect()
}

fn may_be_note(name: &str) -> bool {
    let starts_as = |names: &[&str]| names.iter().any(|start| name.starts_with(start));
    let is_record = starts_as(&RECORDS) || name.split('.').next().is_some_and(|stem| WHOLE_RECORDS.contains(&stem));
    !(is_record || (name.ends_with(".txt") && starts_as(&FOR_PROGRAMS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_may_begin_like_a_record() {
        let notes = ["requirements.md", "history-of-auth.md", "changeset-review.md"];
        assert_eq!(notes.map(may_be_note), [true; 3]);
        assert_eq!(["requirements-dev.txt", "history.md", "license-mit.txt"].map(may_be_note), [false; 3]);
    }

    #[test]
    fn a_rule_files_patterns_are_read_however_they_are_written() {
        let cases = [
            (".cursor/rules/a.mdc", "---\nglobs: *.{ts,tsx}, src/**\nalwaysApply: false\n---\n", "*.{ts,tsx} src/**"),
            (".cursor/rules/a.mdc", "---\r\nglobs: [\"*.ts\", '*.js']\r\n---\r\n", "*.ts *.js"),
            (".cursor/rules/a.mdc", "---\nglobs: *.ts\nalwaysApply: true\n---\n", ""),
            (
                "web/.cursor/rules/a.mdc",
                "---\nglobs:\n  - \"*.ts\"\n  - lib/*\n---\n- not this\n",
                "web/**/*.ts web/lib/*",
            ),
            (".github/instructions/a.instructions.md", "---\napplyTo: '**/*.py,docs/*'\n---\n", "**/*.py docs/*"),
            (".github/instructions/a.instructions.md", "---\napplyTo: \"**\"\n---\n", ""),
            (".claude/rules/a.md", "---\npaths: # these\n  - a/** # one\n  # - b/**\n\n  - c/**\n---\n", "a/** c/**"),
            (".claude/rules/a.md", "---\nabout: a: b\npaths: [\n  'a/*',\n  'b/*',\n]\n---\n", "a/* b/*"),
            (".claude/rules/a.md", "---\npaths:\n# c\n- **/*.ts # one\n- \"b/*\"\nx: y\n---\n", "**/*.ts b/*"),
            (".cursor/rules/a.mdc", "---\nglobs: [\n  *.ts,\n  *.js\n]\n---\n", "*.ts *.js"),
            (".cursor/rules/a.mdc", "---\nglobs: {a,b}/*.ts\n---\n", "{a,b}/*.ts"),
            (".cursor/rules/a.mdc", "---\nglobs:\nalwaysApply: false\n---\n", ""),
            (".cursor/rules/a.mdc", "---\nglobs: []\n---\n", ""),
            ("api/AGENTS.md", "globs: x", "api/**"),
            ("api/README.md", "", ""),
        ];
        for (path, text, expected) in cases {
            assert_eq!(Document::at(path).unwrap().patterns(text).join(" "), expected, "{text}");
        }
    }
}
