//! Decides what little is kept of a tool's raw call. `config/capture.toml` has the shipped profiles.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use tacit_conventions::{add_missing, agents, tools};
use tacit_knowledge::{Capture, Machine, ToolClass};
use tacit_shell::{Action, Line, ShellCommand};

use crate::output::error_lines;

/// The most calls of one script that are kept.
const MOST_CALLS: usize = 60;

#[derive(Deserialize)]
pub struct CaptureProfile {
    pub name: String,
    pub class: ToolClass,
    pub tools: Vec<String>,
    input: Vec<String>,
    #[serde(default)]
    programs: Vec<String>,
    calls: Option<Pattern>,
    version: Option<Pattern>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(source: String) -> Result<Self, regex::Error> {
        Regex::new(&source).map(Self)
    }
}

pub fn profiles() -> &'static [CaptureProfile] {
    #[derive(Deserialize)]
    struct File {
        profile: Vec<CaptureProfile>,
    }
    static PROFILES: LazyLock<Vec<CaptureProfile>> = LazyLock::new(|| {
        let mut file: File = toml::from_str(include_str!("../../../config/capture.toml")).expect("valid profiles");
        for profile in &mut file.profile {
            let (names, input) = match profile.class {
                ToolClass::Shell => (&tools().shells, &tools().command),
                ToolClass::Edit => (&tools().editors, &tools().edited_file),
                _ => continue,
            };
            add_missing(&mut profile.tools, names);
            add_missing(&mut profile.input, input);
        }
        file.profile
    });
    &PROFILES
}

pub fn profile_of(tool: &str) -> Option<&'static CaptureProfile> {
    let tool = tool.to_lowercase();
    let last_part = tool.rsplit("__").next().unwrap_or(&tool);
    let matches = |profile: &CaptureProfile, name: &String| {
        *name == tool || (profile.class == ToolClass::Script && name == last_part)
    };
    profiles().iter().find(|profile| profile.tools.iter().any(|name| matches(profile, name)))
}

pub fn is_shell(tool: &str) -> bool {
    profile_of(tool).is_some_and(|profile| profile.class == ToolClass::Shell)
}

/// A tool's call as an agent saw it. None of this is kept as it is.
#[derive(Clone, Debug, Default)]
pub struct RawCall {
    /// JSON, or plain text for a tool with one argument.
    pub arguments: String,
    pub output: Option<String>,
}

impl RawCall {
    fn arguments(&self) -> Value {
        let object = serde_json::from_str(&self.arguments).ok().filter(Value::is_object);
        object.unwrap_or_else(|| self.arguments.as_str().into())
    }
}

/// The parts of a call that its capture profile allows to be stored.
#[derive(Debug, Default)]
pub struct CapturedCall {
    /// Set when a shell ran an application's script, which is then that application's call.
    pub tool: Option<String>,
    pub class: ToolClass,
    pub input: Option<String>,
    pub keeps_errors: bool,
    pub attributes: BTreeMap<String, String>,
    pub bank: Option<String>,
}

/// `read_script` gives the text of a file that a command line names.
pub fn keep(
    tool: &str,
    call: &RawCall,
    machine: &Machine,
    read_script: impl Fn(&str) -> Option<String>,
) -> CapturedCall {
    let arguments = call.arguments();
    let profile = profile_of(tool);
    let chosen = |name: &str| machine.captures.get(&name.to_lowercase());
    if let Some(capture) = chosen(tool).or_else(|| chosen(&profile?.name)) {
        return CapturedCall {
            class: profile.map(|profile| profile.class).unwrap_or_default(),
            ..as_chosen(capture, &arguments)
        };
    }
    let Some(profile) = profile else { return CapturedCall::default() };
    let input = profile.input_in(&arguments);
    let output = call.output.as_deref().unwrap_or_default();
    match profile.class {
        ToolClass::Script => profile.of_script(&input.unwrap_or_default(), output),
        ToolClass::Edit => {
            CapturedCall { class: profile.class, input: edited_path(input, &call.arguments), ..CapturedCall::default() }
        }
        _ => {
            let command = input.as_deref().map(Line::without_here_documents);
            let line = command.as_deref().and_then(Line::parse);
            let main = line.as_ref().and_then(Line::main);
            let program = main.map(|main| main.program().to_lowercase()).unwrap_or_default();
            let runner =
                profiles().iter().find(|runner| runner.programs.contains(&program) && chosen(&runner.name).is_none());
            let script = || main?.values().find(|word| word.ends_with(".py")).and_then(&read_script);
            match runner.and_then(|runner| Some(runner.of_script(&script()?, output))) {
                Some(kept) if kept.input.is_some() => kept,
                _ => {
                    CapturedCall { class: profile.class, input: command, keeps_errors: true, ..CapturedCall::default() }
                }
            }
        }
    }
}

/// The application and version that an error's text announces.
pub fn version_in(output: &str) -> Option<(&'static str, String)> {
    profiles()
        .iter()
        .find_map(|profile| Some((profile.name.as_str(), profile.of_script("", output).attributes.remove("version")?)))
}

impl CaptureProfile {
    /// What it keeps, for a person to read.
    pub fn keeps(&self) -> &'static str {
        match self.class {
            ToolClass::Edit => "the file's path",
            ToolClass::Script => "the script's calls to the application, its version, and the lines of an error",
            _ => "the command, its folder in the project, and the lines of an error",
        }
    }

    fn input_in(&self, arguments: &Value) -> Option<String> {
        let named = self.input.iter().find_map(|name| arguments.get(name));
        named.or(arguments.is_string().then_some(arguments)).map(as_text)
    }

    fn of_script(&self, script: &str, output: &str) -> CapturedCall {
        let is_call =
            |line: &&str| !line.starts_with('#') && self.calls.as_ref().is_some_and(|calls| calls.0.is_match(line));
        let calls: Vec<&str> = script.lines().map(str::trim).filter(is_call).take(MOST_CALLS).collect();
        let version =
            self.version.as_ref().and_then(|version| Some(version.0.captures(output)?.get(1)?.as_str().to_owned()));
        CapturedCall {
            tool: Some(self.name.clone()),
            class: ToolClass::Script,
            input: (!calls.is_empty()).then(|| calls.join("\n")),
            keeps_errors: true,
            attributes: version.map(|version| ("version".to_owned(), version)).into_iter().collect(),
            bank: Some(self.name.clone()),
        }
    }
}

fn as_chosen(capture: &Capture, arguments: &Value) -> CapturedCall {
    let named = |names: &[String]| {
        names.iter().filter_map(|name| Some((name.clone(), arguments.get(name)?.clone()))).collect::<Vec<_>>()
    };
    let input = match (&capture.input[..], named(&capture.input)) {
        ([all], _) if all == "*" => Some(as_text(arguments)),
        ([_], fields) => fields.first().map(|(_, value)| as_text(value)),
        (_, fields) => (!fields.is_empty()).then(|| Value::Object(fields.into_iter().collect()).to_string()),
    };
    CapturedCall {
        input,
        keeps_errors: capture.errors,
        attributes: named(&capture.attributes).into_iter().map(|(name, value)| (name, as_text(&value))).collect(),
        bank: capture.bank.as_ref().map(ToString::to_string),
        ..CapturedCall::default()
    }
}

fn edited_path(input: Option<String>, arguments: &str) -> Option<String> {
    input.filter(|path| !path.contains('\n')).or_else(|| patched_paths(arguments).next())
}

/// The paths in a patch's headers, wherever the patch is in the arguments. They may be JSON, or a shell's command.
fn patched_paths(arguments: &str) -> impl Iterator<Item = String> {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        let headers = Vec::from_iter(tools().patch_file_headers.iter().map(|header| regex::escape(header)));
        crate::regex(&format!(r#"(?:{})([^\n\\"]+)"#, headers.join("|")))
    });
    HEADER.captures_iter(arguments).map(|header| header[1].to_owned())
}

/// The command or the path, by the tool's profile. For another tool, all of its arguments.
pub fn input_of(tool: &str, call: &RawCall) -> Option<String> {
    profile_of(tool).map_or_else(|| Some(call.arguments.clone()), |profile| profile.input_in(&call.arguments()))
}

/// The files that a call read or changed, as it names them. They are for recall, and are not kept.
pub fn files_touched(tool: &str, call: &RawCall) -> Vec<String> {
    let arguments = call.arguments();
    let fields = tools().files.iter().filter_map(|name| arguments.get(name));
    let named = fields.flat_map(|field| field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice));
    let mut files: Vec<String> = named.filter_map(Value::as_str).map(String::from).collect();
    let Some(profile) = profile_of(tool) else { return files };
    files.extend(patched_paths(&call.arguments));
    // Some agents read and edit through their shell alone. What a command merely runs has not been seen.
    let line = profile.input_in(&arguments).filter(|_| profile.class == ToolClass::Shell);
    for command in line.as_deref().and_then(Line::parse).iter().flat_map(|line| &line.commands) {
        let named = command.operands().chain(command.redirections.iter().map(|(_, file)| file));
        let folder = command.folder.as_deref().filter(|_| is_reading_or_editing(command));
        files.extend(
            folder.iter().flat_map(|folder| named.clone().map(|word| folder.join(&word.value).display().to_string())),
        );
    }
    files
}

/// What a shell is asked to run.
pub fn command_line(tool: &str, call: &RawCall) -> Option<Line> {
    Line::parse(&input_of(tool, call).filter(|_| is_shell(tool))?)
}

/// The name of the skill that an agent loads with this call.
pub fn skill_loaded(tool: &str, call: &RawCall) -> Option<String> {
    let mut loaders = agents().iter().flat_map(|agent| &agent.skills.loaded_by).filter(|loader| loader.tool == tool);
    loaders.find_map(|loader| call.arguments().get(&loader.argument)?.as_str().map(String::from))
}

fn is_reading_or_editing(command: &ShellCommand) -> bool {
    matches!(command.action(), Action::Looks | Action::Edits) && !command.changes_folder()
}

fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        // Some agents give a command as `["bash", "-lc", LINE]`.
        Value::Array(words)
            if let [Value::String(program), Value::String(flag), line] = &words[..]
                && is_shell_with_line(program, flag) =>
        {
            as_text(line)
        }
        Value::Array(words) if words.iter().all(Value::is_string) => {
            let words = words.iter().filter_map(Value::as_str);
            shlex::try_join(words.clone()).unwrap_or_else(|_| words.collect::<Vec<_>>().join(" "))
        }
        other => other.to_string(),
    }
}

fn is_shell_with_line(program: &str, flag: &str) -> bool {
    let is_shell = matches!(program.rsplit('/').next(), Some("sh" | "bash" | "zsh" | "dash" | "ksh" | "fish"));
    is_shell && flag.starts_with('-') && flag.ends_with('c')
}

/// The lines of an error that are worth keeping. `None` if it has none.
pub fn trimmed(error: &str) -> Option<String> {
    Some(error_lines(error)).filter(|lines| !lines.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_shell_is_taken_off_the_front_of_a_command() {
        assert_eq!(as_text(&json!(["/bin/bash", "-lc", "make test"])), "make test");
        assert_eq!(as_text(&json!(["uv", "sync", "--frozen"])), "uv sync --frozen");
        assert_eq!(as_text(&json!(["gcc", "-c", "main.c"])), "gcc -c main.c");
    }
}
