//! A scratch home and repository, in which this same program is run and shown.

use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tacit_agents::adapters;
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{self, DIM, STRONG, paint};
use tacit_common::session::GlobalOptions;

pub struct Sandbox {
    scratch: tempfile::TempDir,
    program: PathBuf,
    options: GlobalOptions,
    pub steps: Vec<Value>,
}

impl Sandbox {
    pub fn new(options: GlobalOptions) -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("tacit-demo-").tempdir()?;
        let sandbox = Self { scratch, program: std::env::current_exe()?, options, steps: Vec::new() };
        std::fs::create_dir(sandbox.repository())?;
        // Without Git it is a plain folder, which works the same.
        let _ = Command::new("git")
            .args(["init", "--quiet"])
            .env_remove("GIT_DIR")
            .current_dir(sandbox.repository())
            .output();
        Ok(sandbox)
    }

    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    pub fn user(&self) -> PathBuf {
        self.scratch.path().join("user")
    }

    pub fn repository(&self) -> PathBuf {
        self.scratch.path().join("uploader")
    }

    fn tacit(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(self.repository()).env("TACIT_HOME", self.home());
        // The person's own agents must not be read, nor be taken to have started the demo.
        let agents = Vec::from_iter(adapters::names().map(str::to_uppercase));
        for (name, _) in std::env::vars_os() {
            if agents.iter().any(|agent| name.to_string_lossy().starts_with(agent)) {
                command.env_remove(name);
            }
        }
        // The daemon keeps the real one, where it finds the model.
        command.envs((arguments[0] == "learn").then(|| ("HOME", self.user())));
        command
    }

    pub fn quietly(&self, arguments: &[&str]) -> Result<String> {
        let Output { status, stdout, stderr } = self.tacit(arguments).output().map_err(broken)?;
        let stderr = String::from_utf8_lossy(&stderr);
        if !status.success() {
            return Err(ClientError::new(
                format!("`tacit {}` failed in the demo:\n{}", arguments[0], stderr.trim()),
                "follow the hint above",
            ));
        }
        Ok(format!("{stderr}{}", String::from_utf8_lossy(&stdout)))
    }

    pub fn show(&mut self, arguments: &[&str]) -> Result<()> {
        let quoted =
            arguments.iter().map(|word| if word.contains(' ') { format!("\"{word}\"") } else { word.to_string() });
        let printed = self.quietly(arguments)?;
        self.step(&format!("tacit {}", quoted.collect::<Vec<_>>().join(" ")), &printed)
    }

    /// Shows what Claude Code is told when it is about to run a command.
    pub fn try_command(&mut self, command: &str) -> Result<()> {
        let payload = json!({
            "hook_event_name": "PreToolUse", "session_id": "demo", "cwd": self.repository(), "tool_name": "Bash",
            "tool_input": {"command": command},
        });
        let mut input = tempfile::tempfile().map_err(broken)?;
        write!(input, "{payload}").and_then(|()| input.rewind()).map_err(broken)?;
        let reply = self.tacit(&["hook", "claude"]).stdin(input).output().map_err(broken)?.stdout;
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str();
        self.step(command, reason.unwrap_or("(The hook did not answer in time, so the call would have run.)"))
    }

    pub fn save(&mut self, content: &str) -> Result<()> {
        std::fs::write(self.repository().join("limits.py"), content).map_err(broken)?;
        self.step("cat limits.py", content)
    }

    fn step(&mut self, command: &str, printed: &str) -> Result<()> {
        self.steps.push(json!({"command": command, "output": printed}));
        self.print(&format!("{}\n{}", paint(STRONG, format!("$ {command}")), printed.trim_end()))
    }

    pub fn say(&self, narration: &str) -> Result<()> {
        let gap = if self.steps.is_empty() { "" } else { "\n" };
        self.print(&format!("{gap}{}", paint(DIM, format!("# {narration}"))))
    }

    fn print(&self, text: &str) -> Result<()> {
        if self.options.json { Ok(()) } else { output::line(text).map(drop) }
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let _ = self.tacit(&["stop"]).output();
    }
}

pub fn broken(error: io::Error) -> ClientError {
    ClientError::new(format!("cannot run the demo: {error}"), "check that the temporary folder can be written to")
}
