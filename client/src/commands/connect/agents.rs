//! All that Tacit knows of each agent's settings, as data.

use std::path::PathBuf;

use crate::failure::{Failure, Result};

pub struct Agent {
    pub name: &'static str,
    pub title: &'static str,
    programs: &'static [&'static str],
    folder: PathBuf,
    pub files: Vec<File>,
    /// What the person has to do before it takes effect.
    pub afterwards: &'static str,
}

pub struct File {
    pub path: PathBuf,
    pub format: Format,
}

#[derive(Clone, Copy)]
pub enum Format {
    Json(Parts),
    /// Codex's `config.toml`, which holds the MCP server.
    Toml,
    /// A file of Tacit's own that makes the agent ask first. `PROGRAM` stands for the quoted path of `tacit`.
    Policy(&'static str),
}

/// Which of Tacit's entries a JSON file holds.
#[derive(Clone, Copy, Default)]
pub struct Parts {
    pub hooks: Option<&'static Hooks>,
    pub server: Option<Server>,
    /// Claude Code's `permissions.ask`.
    pub ask_rules: bool,
}

pub struct Hooks {
    /// The argument of `tacit hook`.
    pub agent: &'static str,
    /// Each with its timeout, in the agent's own unit.
    pub events: &'static [(&'static str, u32)],
    /// The event that comes before a call, and the tools for which it is wanted.
    pub before_call: (&'static str, &'static str),
    pub turn_end: &'static str,
    /// Cursor lists handlers directly, under a `version`. The others put them in groups.
    pub flat: bool,
}

#[derive(Clone, Copy)]
pub struct Server {
    pub under: &'static str,
    /// Whether the entry says `"type": "stdio"`.
    pub typed: bool,
}

const CLAUDE: Hooks = Hooks {
    agent: "claude",
    events: &[
        ("SessionStart", 5),
        ("UserPromptSubmit", 5),
        ("PreToolUse", 5),
        ("PostToolUse", 5),
        ("PostToolUseFailure", 5),
        ("SubagentStart", 5),
        ("Stop", 5),
        ("SessionEnd", 5),
    ],
    before_call: ("PreToolUse", "Bash|Edit|Write|MultiEdit|NotebookEdit"),
    turn_end: "Stop",
    flat: false,
};

/// Codex warns of more than 3 s at the end of a session.
const CODEX: Hooks = Hooks {
    agent: "codex",
    events: &[
        ("SessionStart", 5),
        ("UserPromptSubmit", 5),
        ("PreToolUse", 5),
        ("PostToolUse", 5),
        ("SubagentStart", 5),
        ("Stop", 5),
        ("SessionEnd", 3),
    ],
    before_call: ("PreToolUse", "Bash|apply_patch"),
    turn_end: "Stop",
    flat: false,
};

const GEMINI: Hooks = Hooks {
    agent: "gemini",
    events: &[
        ("SessionStart", 5000),
        ("BeforeAgent", 5000),
        ("BeforeTool", 5000),
        ("AfterTool", 5000),
        ("PreCompress", 5000),
        ("AfterAgent", 5000),
        ("SessionEnd", 5000),
    ],
    // The first starts a subagent.
    before_call: ("BeforeTool", "invoke_agent|run_shell_command|write_file|replace"),
    turn_end: "AfterAgent",
    flat: false,
};

const CURSOR: Hooks = Hooks {
    agent: "cursor",
    events: &[
        ("sessionStart", 5),
        ("beforeSubmitPrompt", 5),
        ("preToolUse", 5),
        ("postToolUse", 5),
        ("postToolUseFailure", 5),
        ("preCompact", 5),
        ("stop", 5),
        ("sessionEnd", 5),
    ],
    before_call: ("preToolUse", "Shell|Write"),
    turn_end: "stop",
    flat: true,
};

const CODEX_POLICY: &str = r#"prefix_rule(pattern = ["tacit"], decision = "prompt", justification = "tacit acts as you")
prefix_rule(pattern = [PROGRAM], decision = "prompt", justification = "tacit acts as you")
"#;

/// The priority is the highest, so that an earlier "always allow" does not outrank it.
const GEMINI_POLICY: &str = r#"[[rule]]
toolName = "run_shell_command"
commandPrefix = ["tacit", PROGRAM]
decision = "ask_user"
priority = 999
"#;

impl File {
    fn hooks(&self) -> Option<&'static Hooks> {
        if let Format::Json(parts) = self.format { parts.hooks } else { None }
    }
}

impl Agent {
    pub fn all() -> Result<Vec<Self>> {
        let user = std::env::home_dir().ok_or_else(|| Failure::new("cannot tell where your files are", "set HOME"))?;
        let variable = |name| std::env::var_os(name).and_then(|folder| std::path::absolute(folder).ok());
        let applications = if cfg!(target_os = "macos") {
            user.join("Library/Application Support")
        } else {
            variable("XDG_CONFIG_HOME").unwrap_or_else(|| user.join(".config"))
        };
        let claude = variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| user.join(".claude"));
        let claude_state = variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| user.clone()).join(".claude.json");
        let codex = variable("CODEX_HOME").unwrap_or_else(|| user.join(".codex"));
        let gemini = variable("GEMINI_CLI_HOME").unwrap_or_else(|| user.clone()).join(".gemini");
        let (cursor, desktop, code) = (user.join(".cursor"), applications.join("Claude"), applications.join("Code"));

        let json = |path, parts| File { path, format: Format::Json(parts) };
        let hooks = |hooks| Parts { hooks: Some(hooks), ..Parts::default() };
        let server = |under, typed| Parts { server: Some(Server { under, typed }), ..Parts::default() };
        Ok(vec![
            Self {
                name: "claude",
                title: "Claude Code",
                programs: &["claude"],
                files: vec![
                    json(claude.join("settings.json"), Parts { ask_rules: true, ..hooks(&CLAUDE) }),
                    json(claude_state, server("mcpServers", true)),
                ],
                folder: claude,
                afterwards: "Start a new session.",
            },
            Self {
                name: "codex",
                title: "Codex",
                programs: &["codex"],
                files: vec![
                    json(codex.join("hooks.json"), hooks(&CODEX)),
                    File { path: codex.join("config.toml"), format: Format::Toml },
                    File { path: codex.join("rules/tacit.rules"), format: Format::Policy(CODEX_POLICY) },
                ],
                folder: codex,
                afterwards: "Codex skips new or changed hooks until you trust them: start it, and open /hooks.",
            },
            Self {
                name: "gemini",
                title: "Gemini CLI",
                programs: &["gemini"],
                files: vec![
                    json(gemini.join("settings.json"), Parts { hooks: Some(&GEMINI), ..server("mcpServers", false) }),
                    File { path: gemini.join("policies/tacit.toml"), format: Format::Policy(GEMINI_POLICY) },
                ],
                folder: gemini,
                afterwards: "Start a new session. Hooks run only in folders that you have trusted.",
            },
            Self {
                name: "cursor",
                title: "Cursor",
                programs: &["cursor", "cursor-agent"],
                files: vec![
                    json(cursor.join("hooks.json"), hooks(&CURSOR)),
                    json(cursor.join("mcp.json"), server("mcpServers", true)),
                ],
                folder: cursor,
                afterwards: "Restart it.",
            },
            Self {
                name: "claude-desktop",
                title: "Claude Desktop",
                programs: &["claude-desktop"],
                files: vec![json(desktop.join("claude_desktop_config.json"), server("mcpServers", false))],
                folder: desktop,
                afterwards: "Restart it. It gets no hooks, so it uses Tacit only when it calls a tool.",
            },
            Self {
                name: "vscode",
                title: "VS Code",
                programs: &["code"],
                files: vec![json(code.join("User/mcp.json"), server("servers", true))],
                folder: code,
                afterwards: "Trust the server when it asks. It gets no hooks, so it uses Tacit only when it calls a tool.",
            },
        ])
    }

    /// Those with these names, or with no names, those that are found.
    pub fn chosen(names: &[String]) -> Result<Vec<Self>> {
        let mut agents = Self::all()?;
        agents.retain(|agent| if names.is_empty() { agent.is_found() } else { names.iter().any(|n| n == agent.name) });
        Ok(agents)
    }

    fn is_found(&self) -> bool {
        self.folder.is_dir()
            || self.files.iter().any(|file| file.path.exists())
            || self.programs.iter().any(|program| which::which(program).is_ok())
    }

    pub fn hooks(&self) -> Option<&'static Hooks> {
        self.hooks_file()?.hooks()
    }

    pub fn hooks_file(&self) -> Option<&File> {
        self.files.iter().find(|file| file.hooks().is_some())
    }

    pub fn can_ask_first(&self) -> bool {
        self.files
            .iter()
            .any(|file| matches!(file.format, Format::Policy(_) | Format::Json(Parts { ask_rules: true, .. })))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_flags_name_every_agent() {
        let names: Vec<_> = super::Agent::all().unwrap().iter().map(|agent| agent.name).collect();
        assert_eq!(names, crate::arguments::AGENTS);
    }
}
