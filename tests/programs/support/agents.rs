//! Plays an agent's side of its hook protocol, with the payloads that its makers document.

use serde_json::{Value, json};

use super::Tacit;

pub struct Chat<'a> {
    tacit: &'a Tacit,
    agent: &'static str,
    /// What every payload has.
    pub common: Value,
}

/// A hook's answer.
#[derive(Debug)]
pub struct Heard {
    pub reply: Value,
    /// For the model.
    pub context: String,
    /// For the person.
    pub notes: String,
}

/// Whether this variable is an agent's, or would tell a hook who has started the tests.
pub fn tells_of_an_agent(variable: &str) -> bool {
    let mut agents = tacit_agents::adapters::names_with_hooks().map(str::to_uppercase);
    let services = ["GITHUB_ACTIONS", "GITLAB_CI", "BUILDKITE", "CIRCLECI", "JENKINS_URL", "TF_BUILD", "BITBUCKET"];
    agents.any(|name| variable.starts_with(&name))
        || services.iter().chain(&["TACIT_SCRIPTED"]).any(|start| variable.starts_with(start))
}

impl Tacit {
    pub fn chat(&self, agent: &'static str, id: &str) -> Chat<'_> {
        let common = match agent {
            "cursor" => json!({
                "conversation_id": id, "generation_id": "g1", "model": "auto", "cursor_version": "2.4.0",
                "workspace_roots": [self.cwd], "transcript_path": null,
            }),
            _ => {
                json!({"session_id": id, "cwd": self.cwd, "transcript_path": "/dev/null", "permission_mode": "default"})
            }
        };
        Chat { tacit: self, agent, common }
    }

    /// A whole conversation of Claude Code's, and then a pass. Returns the lessons that it made or changed.
    #[track_caller]
    pub fn work(&self, id: &str, calls: &[(&str, &str)]) -> Vec<String> {
        self.chat("claude", id).did(calls);
        super::field(&self.json(&["curate"])["changes"], "text")
    }

    /// In a repository, with hooks that wait and with no pass but those that are asked for.
    pub fn for_agents(files: &[(&str, &str)]) -> Self {
        let tacit = Self::by_keyword();
        tacit.curate_with("after_episode_seconds = 3600");
        tacit.repository(files);
        tacit.patient()
    }

    /// The longest deadline, so that a busy machine does not make a hook give up.
    pub fn patient(self) -> Self {
        let config = std::fs::read_to_string(self.home.join("config.toml")).unwrap_or_default();
        self.configure(&format!("{config}\n[hooks]\ndeadline_milliseconds = 4000\n"));
        self
    }
}

impl Chat<'_> {
    #[track_caller]
    pub fn event(&self, name: &str, mut fields: Value) -> Heard {
        fields["hook_event_name"] = name.into();
        fields.as_object_mut().unwrap().extend(self.common.as_object().unwrap().clone());
        let output = self.tacit.run_with(&["hook", self.agent], fields.to_string());
        assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
        let first = |places: [&Value; 2]| places.iter().find_map(|text| text.as_str()).unwrap_or_default().to_owned();
        Heard {
            context: first([&reply["hookSpecificOutput"]["additionalContext"], &reply["additional_context"]]),
            notes: first([&reply["systemMessage"], &reply["user_message"]]),
            reply,
        }
    }

    #[track_caller]
    pub fn say(&self, prompt: &str) -> Heard {
        let name = match self.agent {
            "gemini" => "BeforeAgent",
            "cursor" => "beforeSubmitPrompt",
            _ => "UserPromptSubmit",
        };
        self.event(name, json!({"prompt": prompt}))
    }

    /// A shell command that ended with this status.
    #[track_caller]
    pub fn ran(&self, command: &str, status: i32, output: &str) -> Heard {
        let (name, tool, field, outcome) = match (self.agent, status) {
            ("claude", 0) => {
                ("PostToolUse", "Bash", "tool_response", json!({"stdout": output, "stderr": "", "interrupted": false}))
            }
            ("claude", _) => ("PostToolUseFailure", "Bash", "error", json!(format!("Exit code {status}\n{output}"))),
            ("codex", _) => ("PostToolUse", "Bash", "tool_response", json!(output)),
            ("gemini", _) => {
                let code = if status == 0 { String::new() } else { format!("\nExit Code: {status}") };
                let content = format!("Output: {output}{code}\nProcess Group PGID: 71");
                ("AfterTool", "run_shell_command", "tool_response", json!({"llmContent": content}))
            }
            _ => {
                let outcome = json!({"exitCode": status, "stdout": output}).to_string();
                ("postToolUse", "Shell", "tool_output", json!(outcome))
            }
        };
        self.event(name, json!({"tool_name": tool, "tool_input": {"command": command}, field: outcome}))
    }

    /// What the hook says before a shell command.
    #[track_caller]
    pub fn tries(&self, command: &str) -> Heard {
        let tool = match self.agent {
            "gemini" => "run_shell_command",
            "cursor" => "Shell",
            _ => "Bash",
        };
        self.tries_tool(tool, json!({"command": command}))
    }

    #[track_caller]
    pub fn tries_tool(&self, tool: &str, input: Value) -> Heard {
        let name = match self.agent {
            "gemini" => "BeforeTool",
            "cursor" => "preToolUse",
            _ => "PreToolUse",
        };
        self.event(name, json!({"tool_name": tool, "tool_input": input}))
    }

    #[track_caller]
    pub fn ends_turn(&self) -> Heard {
        match self.agent {
            "gemini" => self.event("AfterAgent", json!({"stop_hook_active": false})),
            "cursor" => self.event("stop", json!({"status": "completed", "loop_count": 0})),
            _ => self.event("Stop", json!({"stop_hook_active": false})),
        }
    }

    /// Commands that each failed with an error, or else worked. `EDIT` is an edit.
    #[track_caller]
    pub fn did(&self, calls: &[(&str, &str)]) -> &Self {
        for &(command, error) in calls {
            match command {
                "EDIT" => self.touched("Edit", "main.txt"),
                _ => self.ran(command, i32::from(!error.is_empty()), error),
            };
        }
        self
    }

    #[track_caller]
    pub fn start(&self) -> Heard {
        self.event("SessionStart", json!({"source": "startup"}))
    }

    #[track_caller]
    pub fn end(&self) {
        self.event("SessionEnd", json!({"reason": "other"}));
    }

    /// Claude Code's `Read` or `Edit`.
    #[track_caller]
    pub fn touched(&self, tool: &str, path: &str) -> Heard {
        let input = json!({"file_path": self.tacit.cwd.join(path)});
        self.event("PostToolUse", json!({"tool_name": tool, "tool_input": input, "tool_response": {"success": true}}))
    }
}

impl Heard {
    /// Asserts that the model is given all of `present` and none of `absent`.
    #[track_caller]
    pub fn gives(&self, present: &[&str], absent: &[&str]) -> &Self {
        let has = |text: &&str| self.context.contains(text);
        assert!(present.iter().all(has) && !absent.iter().any(has), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn tells(&self, text: &str) -> &Self {
        assert!(self.notes.contains(text), "{self:#?}");
        self
    }

    /// `deny`, `ask` or `block`; or empty if the agent may go on.
    pub fn decision(&self) -> &str {
        let held = self.reply.get("followup_message").map(|_| "block");
        held.unwrap_or(self.first_of(["/hookSpecificOutput/permissionDecision", "/decision", "/permission"]))
    }

    /// What the agent is told of that.
    pub fn reason(&self) -> &str {
        self.first_of([
            "/hookSpecificOutput/permissionDecisionReason",
            "/reason",
            "/agent_message",
            "/followup_message",
        ])
    }

    fn first_of<const N: usize>(&self, places: [&str; N]) -> &str {
        places.iter().find_map(|place| self.reply.pointer(place)?.as_str()).unwrap_or_default()
    }

    #[track_caller]
    pub fn is_silent(&self) {
        assert!(self.context.is_empty() && self.notes.is_empty(), "{self:#?}");
    }

    /// The words of the command that a note gives after `lead`.
    #[track_caller]
    pub fn command_after(&self, lead: &str) -> Vec<&str> {
        let (_, rest) = self.tells(lead).notes.split_once(&format!("{lead} tacit ")).unwrap();
        rest.split([';', '\n']).next().unwrap().split(' ').collect()
    }
}
