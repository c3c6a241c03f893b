//! What is known of particular programs. `config/programs.toml` has the entries, and says what they mean.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::pattern::{Alternatives, Pattern, Patterns};
use crate::{CheckKind, Severity, ShellCommand};

/// How many subcommands a program is taken to have if the table does not know it.
const USUAL_DEPTH: usize = 2;

pub static PROGRAMS: LazyLock<Programs> =
    LazyLock::new(|| toml::from_str(include_str!("../../../config/programs.toml")).expect("a valid table"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Programs {
    pub looks: Patterns,
    pub searches: Patterns,
    pub edits: Patterns,
    pub interpreters: Patterns,
    pub inline_code: Patterns,
    pub runs_others: Patterns,
    pub runs_hooks: Patterns,
    pub housekeeping: Patterns,
    pub machine_setup: Patterns,
    pub options: Options,
    derived_folders: Alternatives,
    shells: Alternatives,
    plain: Alternatives,
    alternatives: Vec<Vec<String>>,
    pub synonyms: Vec<Synonyms>,
    pub words: Words,
    tools: Vec<Tool>,
    pub wrappers: Vec<Wrapper>,
    pub runners: Vec<Runner>,
    pub harms: Vec<HarmfulCommands>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    pub reporting: Alternatives,
    pub narrowing: Alternatives,
    pub strict: Alternatives,
    pub insisting: Alternatives,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Synonyms {
    pub command: Pattern,
    pub words: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub checking: Vec<String>,
    pub checking_options: Vec<String>,
    pub fixing: Vec<String>,
    pub fixing_options: Vec<String>,
    pub destroying: Vec<String>,
    pub not_checking: Vec<String>,
    pub kinds: BTreeMap<CheckKind, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tool {
    programs: Alternatives,
    #[serde(default)]
    valued: Vec<String>,
    groups: Option<Alternatives>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wrapper {
    pub starts: Pattern,
    #[serde(default)]
    pub valued: Vec<String>,
    #[serde(default)]
    pub asks: Vec<String>,
    #[serde(default)]
    pub operands: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runner {
    pub programs: Alternatives,
    pub files: Vec<String>,
    pub table: Option<String>,
    pub verbs: Option<Alternatives>,
    pub own_commands: Option<Alternatives>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HarmfulCommands {
    pub severity: Severity,
    pub about: String,
    #[serde(default)]
    pub commands: Patterns,
    #[serde(default)]
    pub mentions: Vec<String>,
}

impl Programs {
    fn tool(&self, program: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.programs.matches(program))
    }

    pub fn has_subcommands(&self, program: &str) -> bool {
        self.tool(program).is_some()
    }

    pub fn is_shell(&self, program: &str) -> bool {
        self.shells.matches(program)
    }

    pub fn knows(&self, program: &str) -> bool {
        self.has_subcommands(program) || self.is_plain(program) || self.interpreters.any_names(program)
    }

    fn is_plain(&self, program: &str) -> bool {
        !self.has_subcommands(program)
            && (self.plain.matches(program) || self.looks.any_names(program) || self.edits.any_names(program))
    }

    pub fn valued_options(&self, program: &str) -> &[String] {
        self.tool(program).map_or(&[], |tool| &tool.valued)
    }

    /// How many of the command's first operands can be subcommands.
    pub fn depth_of(&self, command: &ShellCommand) -> usize {
        let Some(tool) = self.tool(command.program()) else {
            return if self.is_plain(command.program()) { 0 } else { USUAL_DEPTH };
        };
        let is_group = tool.groups.as_ref().zip(command.operands().next()).is_some_and(|(g, w)| g.matches(&w.value));
        1 + usize::from(is_group)
    }
}

/// The programs that do the same job as this one, itself included.
pub fn alternatives_to(program: &str) -> Option<&'static [String]> {
    PROGRAMS.alternatives.iter().find(|group| group.iter().any(|member| member == program)).map(Vec::as_slice)
}

/// Whether the path is in a folder that builds or tools fill.
pub fn is_derived(path: &Path) -> bool {
    path.iter().filter_map(|name| name.to_str()).any(|name| PROGRAMS.derived_folders.matches(name))
}
