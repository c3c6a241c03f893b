//! Runs the real Claude Code, Codex or Gemini CLI for one conversation, with a scratch home, against a scripted model.

use std::collections::VecDeque;
use std::process::Command;
use std::sync::Mutex;

use serde_json::{Value, json};
use tacit_assessors::scripted::{Reply, ScriptedModel};

use crate::offline::assert_only_loopback;
use crate::support::Tacit;
use crate::tool;

const CLAUDE_KEY: &str = "made-up";

const CODEX_SETTINGS: &str = r#"model = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = { apps = false, plugins = false }
"#;

const GEMINI_SETTINGS: &str = r#"{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false}
}"#;

#[derive(Clone, Copy)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    New,
    /// Carries on the latest conversation.
    Resumed,
}

pub struct Exchange {
    /// What the model was sent, oldest first.
    pub requests: Vec<Value>,
    /// What the person saw.
    pub shown: String,
}

impl Exchange {
    /// The history in one request, without the tools' descriptions.
    #[track_caller]
    pub fn history(&self, request: usize) -> String {
        history(self.requests.get(request).unwrap_or_else(|| panic!("too few requests: {}", self.shown)))
    }
}

pub fn history(request: &Value) -> String {
    request.get("input").or(request.get("messages")).unwrap_or(&request["contents"]).to_string()
}

pub fn call(tool: &str, arguments: Value) -> Reply {
    Reply::Call { tool: tool.into(), arguments }
}

pub fn done() -> Reply {
    Reply::Text("Done.".into())
}

impl Agent {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    pub fn connect(self, tacit: &Tacit) {
        self.set_up(tacit);
        tacit.text(&["connect", self.name(), "--yes"]);
    }

    /// Gives the agent settings of its own.
    pub fn set_up(self, tacit: &Tacit) {
        match self {
            Self::Claude => {
                // What a person would have answered at its first start.
                let state = json!({
                    "hasCompletedOnboarding": true,
                    "customApiKeyResponses": {"approved": [CLAUDE_KEY]},
                    "projects": {tacit.cwd.display().to_string(): {"hasTrustDialogAccepted": true}},
                });
                tacit.write_user_file(".claude.json", state.to_string());
                tacit.write_user_file(".claude/settings.json", "{}");
            }
            Self::Codex => tacit.write_user_file(".codex/config.toml", CODEX_SETTINGS),
            Self::Gemini => tacit.write_user_file(".gemini/settings.json", GEMINI_SETTINGS),
        }
    }

    pub fn shell(self, command: &str) -> Reply {
        match self {
            Self::Claude => call("Bash", json!({"command": command})),
            // A login shell would drop the test's `PATH`.
            Self::Codex => call("exec_command", json!({"cmd": command, "login": false, "yield_time_ms": 30_000})),
            Self::Gemini => call("run_shell_command", json!({"command": command})),
        }
    }

    /// The model gives these replies in turn, and then says that it is done.
    pub fn converse(self, tacit: &Tacit, prompt: &str, replies: impl IntoIterator<Item = Reply>) -> Exchange {
        let replies = Mutex::new(VecDeque::from_iter(replies));
        self.converse_with(tacit, Start::New, prompt, move |_| replies.lock().unwrap().pop_front().unwrap_or_else(done))
    }

    pub fn converse_with(
        self,
        tacit: &Tacit,
        start: Start,
        prompt: &str,
        script: impl Fn(&Value) -> Reply + Send + Sync + 'static,
    ) -> Exchange {
        let model = ScriptedModel::start(script);
        // The limit only bounds how long a broken build takes to fail.
        let mut command = Command::new("timeout");
        self.run_by(command.arg("300"), tacit, &model);
        match self {
            Self::Claude => command.args(["--print", prompt]).args((start == Start::Resumed).then_some("--continue")),
            Self::Codex => {
                // A person would trust the hooks, which needs a terminal.
                command.args(["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"]);
                command.args(["resume", "--last"].iter().filter(|_| start == Start::Resumed)).arg(prompt)
            }
            Self::Gemini => {
                command.args(["--prompt", prompt]).args((start == Start::Resumed).then_some("--resume=latest"))
            }
        };
        let output = command.output().unwrap();
        let shown = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{}: {shown}", output.status);
        Exchange { requests: model.requests(), shown }
    }

    /// Adds the agent's program to the arguments of `launcher`, with what makes it talk to the model.
    pub fn run_by(self, launcher: &mut Command, tacit: &Tacit, model: &ScriptedModel) {
        assert_only_loopback();
        launcher.arg(tool(&format!("bin/{}", self.name())));
        // No key of the developer's is passed on, and no `TACIT_HOME`: what `connect` wrote has to be enough.
        launcher.env_clear().envs(&tacit.env).current_dir(&tacit.cwd);
        match self {
            Self::Claude => {
                launcher.env("ANTHROPIC_BASE_URL", model.origin()).env("ANTHROPIC_API_KEY", CLAUDE_KEY);
                launcher.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("CLAUDE_CODE_TMPDIR", &tacit.root);
                launcher.args([
                    "--permission-mode=default",
                    "--allowedTools=Bash,Edit,Write,Agent,mcp__tacit,mcp__plugin_tacit_tacit",
                ]);
            }
            Self::Codex => {
                let provider = format!("model_providers.scripted={{name='scripted',base_url='{}'}}", model.url());
                launcher.args(["-c", "model_provider='scripted'", "-c", &provider]);
            }
            Self::Gemini => {
                launcher.env("GOOGLE_GEMINI_BASE_URL", model.origin()).env("GEMINI_API_KEY", "none");
                // Naming a model keeps it from asking one which to use.
                launcher.env("GEMINI_CLI_TRUST_WORKSPACE", "true").args(["--model", "gemini-2.5-flash", "--yolo"]);
            }
        }
    }
}
