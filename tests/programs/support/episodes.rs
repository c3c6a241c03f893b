//! Observations in a few words.

use serde_json::{Value, json};

use super::{Tacit, field};

pub fn ran(command: &str) -> Value {
    json!({"tool": "shell", "ok": true, "input": command})
}

pub fn failed(command: &str, error: &str) -> Value {
    json!({"tool": "shell", "ok": false, "input": command, "error": error})
}

pub fn edited(path: &str) -> Value {
    json!({"tool": "edit", "ok": true, "input": path})
}

/// A failure, one step, and the retry.
pub fn episode(command: &str, error: &str, step: &str) -> Vec<Value> {
    vec![failed(command, error), ran(step), ran(command)]
}

/// The observations, with these fields set on each.
pub fn with(fields: Value, observations: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let set = |mut observation: Value| {
        observation.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        observation
    };
    observations.into_iter().map(set).collect()
}

impl Tacit {
    #[track_caller]
    pub fn observe(&self, conversation: &str, observations: impl IntoIterator<Item = Value>) {
        let lines: String =
            with(json!({"conversation": conversation}), observations).iter().map(|line| format!("{line}\n")).collect();
        assert_eq!(self.json_with(&["observe"], lines)["rejected"], json!([]));
    }

    /// Observes, and runs a pass.
    #[track_caller]
    pub fn learn(&self, conversation: &str, observations: impl IntoIterator<Item = Value>) -> Value {
        self.observe(conversation, observations);
        self.json(&["curate"])
    }

    #[track_caller]
    pub fn fixes(&self, error: &str) -> Vec<Value> {
        self.json_with(&["recall", "--error"], error)["references"].as_array().unwrap().clone()
    }

    pub fn texts(&self) -> Vec<String> {
        field(&self.json(&["list"])["learnings"], "text")
    }

    /// Starts the daemon again with this `[curation]` table, and consents to it.
    pub fn curate_with(&self, table: &str) {
        self.text(&["stop"]);
        let model = std::fs::read_to_string(self.home.join("config.toml")).unwrap_or_default();
        self.configure(&format!("{}\n[curation]\n{table}\n", model.split("[curation]").next().unwrap()));
        self.text(&["start"]);
        self.text(&["consent", "grant", "curate", "--yes"]);
    }
}
