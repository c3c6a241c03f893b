//! A running engine with a project folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tacit_engine::{
    AssessorLimits, Call, CheckedLearning, CurationSettings, Engine, EngineSettings, Error, Filter, Paging,
    RecallQuery, Result, RunningEngine, StatementInput, Taxonomy, WriteResult,
};
use tacit_knowledge::identity::consent_terms;
use tacit_knowledge::{AssessorIdentity, Channel, Kind, Refusal, Role, Status, Switch};
use tacit_recall::Context;
use tempfile::TempDir;

pub struct TestHome {
    // Fields are dropped in order, so the engine stops before its folder is deleted.
    running: RunningEngine,
    root: TempDir,
    project: PathBuf,
}

impl TestHome {
    /// A new home with every switch off.
    pub fn new() -> Self {
        Self::open(TempDir::new().unwrap())
    }

    /// A new home with every switch on.
    pub fn consenting() -> Self {
        let home = Self::new();
        for switch in Switch::ALL {
            let terms = consent_terms(switch, &AssessorIdentity::BuiltIn);
            home.engine().permissions.grant(&home.person(), switch, terms).unwrap();
        }
        home
    }

    pub fn reopened(self) -> Self {
        drop(self.running);
        Self::open(self.root)
    }

    fn open(root: TempDir) -> Self {
        let project = root.path().canonicalize().unwrap().join("project");
        fs::create_dir_all(&project).unwrap();
        Self { running: RunningEngine::start(settings(), root.path().join("data")).unwrap(), root, project }
    }

    pub fn engine(&self) -> &Engine {
        &self.running.engine
    }

    pub fn person(&self) -> Call {
        self.call(Role::Person, Channel::Cli)
    }

    pub fn agent(&self) -> Call {
        self.call(Role::Agent, Channel::Mcp)
    }

    pub fn call(&self, role: Role, channel: Channel) -> Call {
        Call::new(self.engine().caller(role, channel))
    }

    /// The folder in which requests are made.
    pub fn folder(&self) -> Option<&Path> {
        Some(&self.project)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::write(self.project.join(path), text).unwrap();
    }

    /// Remembers something as a person.
    pub fn remember(&self, statement: StatementInput) -> WriteResult {
        self.engine().remembering.remember(&self.person(), self.folder(), None, statement).unwrap()
    }

    pub fn recall(&self, query: &str) -> Result<Context> {
        self.recall_with(RecallQuery { query: query.into(), ..RecallQuery::default() })
    }

    pub fn recall_with(&self, query: RecallQuery) -> Result<Context> {
        self.engine().recalling.recall(&self.agent(), self.folder(), query).map(|(context, _)| context)
    }

    /// The active learnings, oldest first.
    pub fn active(&self) -> Vec<CheckedLearning> {
        let filter = Filter { statuses: vec![Status::Active], ..Filter::default() };
        let paging = Paging { past: None, newest_first: false, size: 100 };
        self.engine().browsing.list(&self.person(), self.folder(), &filter, paging).unwrap().learnings
    }

    pub fn export(&self) -> String {
        let mut export = Vec::new();
        self.engine().archive.export(&self.person(), &mut export).unwrap();
        String::from_utf8(export).unwrap()
    }
}

fn settings() -> EngineSettings {
    let day = Duration::from_hours(24);
    EngineSettings {
        model: None,
        budget: 8_000,
        receipts_kept: day,
        observations_kept: day,
        source_changes_kept: day,
        backups_kept: 0,
        curation: CurationSettings {
            outside: None,
            limits: AssessorLimits { episodes: 0, runs_a_day: 0, tokens_a_day: 0, run_time: Duration::ZERO },
            taxonomy: Taxonomy::default(),
            after_episode: day,
            after_quiet: day,
        },
        publish_guard_words: Arc::new(|_| Ok(())),
    }
}

pub fn fact(text: &str) -> StatementInput {
    StatementInput { text: text.into(), kind: Some(Kind::Fact), ..StatementInput::default() }
}

pub fn rule(text: &str) -> StatementInput {
    StatementInput { kind: Some(Kind::Rule), ..fact(text) }
}

pub fn id_of(written: &WriteResult) -> String {
    written.learning.learning.id.to_string()
}

pub fn texts(learnings: &[CheckedLearning]) -> Vec<String> {
    learnings.iter().map(|checked| checked.learning.text.clone()).collect()
}

#[track_caller]
pub fn refusal<T>(result: Result<T>) -> Refusal {
    match result {
        Err(Error::Refused(refusal)) => refusal,
        Err(other) => panic!("expected a refusal, but it failed: {other}"),
        Ok(_) => panic!("expected a refusal, but it succeeded"),
    }
}
