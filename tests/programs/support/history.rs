//! A home that has had a little of everything, a clock for its chores, and what it all adds up to.

use std::io::Read;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::episodes::{episode, ran};
use super::{Tacit, eventually, files};

pub const NO_ZOD: &str = "Error: Cannot find module 'zod'";

impl Tacit {
    /// As [`Self::by_keyword`], with a scheduler that does nothing until [`Self::go_to`] gives it a day.
    pub fn with_clock() -> Self {
        let mut tacit = Self::unstarted();
        tacit.env.insert("TACIT_SCHEDULER_CLOCK", tacit.root.join("clock").display().to_string());
        tacit.json(&["init", "--yes", "--enable", "remember,curate,use", "--model", "none"]);
        tacit
    }

    /// Returns once that day's backup is there, which comes after its expiry.
    #[track_caller]
    pub fn go_to(&self, day: &str) {
        std::fs::write(self.root.join("clock"), format!("{day}T12:00:00Z")).unwrap();
        eventually("it has the day's backup", || {
            self.backups().iter().any(|(file, _)| file.to_str().unwrap().contains(day))
        });
    }

    /// Each with its text.
    pub fn backups(&self) -> Vec<(PathBuf, String)> {
        let unpacked = |(file, bytes): (PathBuf, Vec<u8>)| {
            let mut text = String::new();
            flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut text).unwrap();
            (file, text)
        };
        let all = files(&self.home.join("data/backups")).into_iter();
        all.filter(|(file, _)| file.extension().is_some_and(|extension| extension == "gz")).map(unpacked).collect()
    }

    pub fn live_a_little(&self) {
        self.repository(&[("limits.py", "RETRIES = 3\n")]);
        self.remember("Uploads are retried three times.", &["--cite", "limits.py#RETRIES"]);
        let pip = self.remember("Always use pip.", &["--everywhere"]);
        self.remember("Always use uv.", &["--supersedes", &pip, "--because", "it locks versions"]);
        self.remember("We always use metric.", &["--scope", "org", "--paths", "src/**"]);
        let heron = self.remember("The staging server is héron 鷺.", &["--bank", "ops", "--key", "staging"]);
        self.text(&["edit", &heron, "--text", "The staging server is egret."]);
        self.text(&["forget", &self.remember("The office is cold.", &[]), "--yes"]);
        self.text(&["forget", &self.remember("The buyer is numbatcorp.", &[]), "--erase", "--yes"]);
        self.text(&["bank", "set", "ops", "--flexibility", "strict"]);
        for conversation in ["one", "two"] {
            self.learn(conversation, episode("node a.js", NO_ZOD, "npm i zod"));
        }
        self.observe("three", [ran("make")]);
    }

    /// Every learning with its evidence and history, but for where in the log those are.
    pub fn everything(&self) -> Value {
        let ids = self.listed(&["--status", "active,paused,proposed,superseded,forgotten"]);
        let mut all = json!(Vec::from_iter(ids.iter().map(|id| self.json(&["why", id]))));
        for event in all.as_array_mut().unwrap().iter_mut().flat_map(|why| why["history"].as_array_mut().unwrap()) {
            event
                .as_object_mut()
                .unwrap()
                .retain(|name, _| !["cursor", "stream", "epoch", "position"].contains(&&**name));
        }
        json!({"learnings": all, "observations": self.json(&["status"])["observations"], "banks": self.json(&["bank"])})
    }

    #[track_caller]
    pub fn export(&self, name: &str) -> String {
        let file = self.root.join(name).display().to_string();
        self.text(&["export", &file]);
        file
    }
}
