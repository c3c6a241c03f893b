//! What each agent loads by itself, and what it calls its tools.
//!
//! The data is in `client/agents/src/adapters/NAME/agent.toml`, and these types are that file's format. Every key is
//! optional unless its table needs it. Each agent is taken to have its default settings.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

const FILES: &[&str] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// One agent's `agent.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conventions {
    /// A caller is this agent if its name, in lower case, contains one of these and none of `not_known_as`.
    known_as: Vec<String>,
    not_known_as: Vec<String>,
    pub instructions: Instructions,
    pub skills: Skills,
    /// The keys are the fields of [`Tools`].
    tools: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Instructions {
    /// Its folder in a project. An instruction file in there is about the folder above.
    pub folder: Option<String>,
    /// The files that it loads from its working folder and from each folder above it.
    pub files_above: Vec<String>,
    /// Whether it loads only the first of those that a folder has.
    pub first_only: bool,
    /// The size that those files share, from the root down. Imports are not followed if this is set.
    pub most_bytes: Option<usize>,
    /// The names of the files that it loads from any depth, once it works on files that they cover.
    pub files_anywhere: Vec<String>,
    pub rules: Option<Rules>,
    pub imports: Option<Imports>,
}

/// A folder of instruction files, which the agent loads from any depth.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    pub folder: String,
    /// How their names end, in lower case. Without it, every text in the folder is one.
    pub suffix: Option<String>,
}

/// How the agent follows `@path` in its instruction files.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Imports {
    /// The names, in lower case, of the files that may have imports, besides its rules. A last `*` is any ending.
    pub files: Vec<String>,
    /// How many imports deep it is sure to go.
    pub hops: usize,
    /// Whether it follows one that touches markup, as in `**@a.md**`.
    pub in_markup: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Skills {
    /// Where it looks for skills, from its working folder and from each folder above it.
    pub folders: Vec<String>,
    pub hidden_by: Option<SkillSwitch>,
    pub loaded_by: Option<SkillTool>,
}

/// How a skill's author hides it from the agent's model.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SkillSwitch {
    /// This key is `true` in the front matter of `SKILL.md`.
    FrontMatter(String),
    /// A file in the skill's folder has this value under these nested keys.
    Setting { file: String, keys: Vec<String>, value: String },
}

/// The tool that loads a skill, and the argument that names it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SkillTool {
    pub tool: String,
    pub argument: String,
}

/// The names of tools and of their arguments. Agents adopt each other's, so a call is read with those of all agents.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tools {
    /// The tools that run a command, in lower case.
    pub shells: Vec<String>,
    /// The tools that change a file, in lower case.
    pub editors: Vec<String>,
    /// A shell's arguments for its command.
    pub command: Vec<String>,
    /// The arguments for the folder that a call runs in.
    pub folder: Vec<String>,
    /// The arguments in which any tool names a file, or a list of files.
    pub files: Vec<String>,
    /// An editor's arguments for the file that it changes.
    pub edited_file: Vec<String>,
    /// An editor's arguments for the file's whole new text.
    pub whole_text: Vec<String>,
    /// An editor's arguments for the text that it puts in.
    pub new_text: Vec<String>,
    /// An editor's arguments for the text that it takes out.
    pub old_text: Vec<String>,
    /// An editor's arguments for a list of edits, each with a new and an old text.
    pub edits: Vec<String>,
    /// An editor's arguments for a patch.
    pub patch: Vec<String>,
    /// What comes before the path of a file that a patch adds, changes or deletes.
    pub patch_file_headers: Vec<String>,
    /// What comes before the path that a patch moves a file to.
    pub patch_move_headers: Vec<String>,
}

/// Every agent, in the order of their folders' names.
pub fn agents() -> &'static [Conventions] {
    static AGENTS: LazyLock<Vec<Conventions>> =
        LazyLock::new(|| FILES.iter().map(|text| toml::from_str(text).expect("a valid agent.toml")).collect());
    &AGENTS
}

/// The first agent that is known by this name. An unknown one loads nothing.
pub fn of_agent(name: &str) -> &'static Conventions {
    static UNKNOWN: LazyLock<Conventions> = LazyLock::new(Conventions::default);
    let name = name.to_lowercase();
    let has_any = |parts: &[String]| parts.iter().any(|part| name.contains(part));
    agents().iter().find(|agent| has_any(&agent.known_as) && !has_any(&agent.not_known_as)).unwrap_or(&UNKNOWN)
}

/// All agents' names together.
pub fn tools() -> &'static Tools {
    static TOOLS: LazyLock<Tools> = LazyLock::new(|| {
        let mut all: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for (key, names) in agents().iter().flat_map(|agent| &agent.tools) {
            add_missing(all.entry(key).or_default(), names);
        }
        toml::Value::from(all).try_into().expect("valid keys under [tools]")
    });
    &TOOLS
}

/// Appends the names that the list does not have yet.
pub fn add_missing(list: &mut Vec<String>, names: &[String]) {
    for name in names {
        if !list.contains(name) {
            list.push(name.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_is_known_by_a_part_of_its_name() {
        let folder = |name| of_agent(name).instructions.folder.as_deref();
        assert_eq!(folder("claude-code"), Some(".claude"));
        assert_eq!(folder("cursor-vscode"), Some(".cursor"));
        assert_eq!(folder("Visual Studio Code"), Some(".github"));
        assert_eq!([folder("claude-ai"), folder("")], [None, None]);
    }

    #[test]
    fn tools_are_listed_in_lower_case() {
        for name in tools().shells.iter().chain(&tools().editors) {
            assert_eq!(*name, name.to_lowercase());
        }
    }
}
