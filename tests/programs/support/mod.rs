pub mod agents;
pub mod cable;
pub mod episodes;
pub mod history;
pub mod hub;
pub mod machine;
pub mod mcp;
pub mod probing;
pub mod relevance;
pub mod teams;
pub mod terminal;
pub mod transcripts;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tacit_api::{Client, Home, Identity};

/// Generous, since it only bounds how long a broken build takes to fail.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Where the tests keep the real model, which the first of them to need it downloads.
pub fn model_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("models")
}

pub struct Tacit {
    _scratch: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    /// The folder that commands run in.
    pub cwd: PathBuf,
    pub env: BTreeMap<&'static str, String>,
}

impl Tacit {
    /// Nothing set up, and no daemon.
    pub fn unstarted() -> Self {
        let scratch = tempfile::Builder::new().prefix("tacit-").tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let (home, cwd) = (root.join("home"), root.join("app"));
        fs::create_dir(&cwd).unwrap();
        let env = BTreeMap::from([
            ("HOME", root.join("user").display().to_string()),
            ("HF_HUB_CACHE", model_cache().display().to_string()),
            ("PATH", format!("{}:{}", root.join("bin").display(), machine::bare_path())),
            ("TZ", "UTC".into()),
            ("GIT_CONFIG_GLOBAL", "/dev/null".into()),
        ]);
        Self { _scratch: scratch, root, home, cwd, env }
    }

    /// Every switch on, and no model.
    pub fn by_keyword() -> Self {
        Self::with("none")
    }

    /// Every switch on, and the real model.
    pub fn by_meaning() -> Self {
        Self::with("default")
    }

    fn with(model: &str) -> Self {
        let tacit = Self::unstarted();
        tacit.json(&["init", "--yes", "--enable", "remember,curate,use", "--model", model]);
        tacit
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for inherited in [
            "GIT_DIR",
            "GIT_INDEX_FILE",
            "GIT_WORK_TREE",
            "NO_COLOR",
            "CLICOLOR",
            "CLICOLOR_FORCE",
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "XDG_CACHE_HOME",
            "XDG_RUNTIME_DIR",
            "HF_HOME",
            "TACIT_ASSESSOR",
            "TACIT_CONVERSATION",
            "DBUS_SESSION_BUS_ADDRESS",
            "NOTIFY_SOCKET",
            "WATCHDOG_PID",
            "WATCHDOG_USEC",
        ] {
            command.env_remove(inherited);
        }
        for (name, _) in std::env::vars_os().filter(|(name, _)| agents::tells_of_an_agent(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        command
            .current_dir(&self.cwd)
            .env("PWD", &self.cwd)
            .env("TACIT_HOME", &self.home)
            .envs(&self.env)
            .stdin(Stdio::null());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_tacit"));
        command.args(arguments);
        command
    }

    pub fn run_with(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that fails early does not read it.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap()
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn text(&self, arguments: &[&str]) -> String {
        succeeded(self.run_with(arguments, ""))
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.json_with(arguments, "")
    }

    #[track_caller]
    pub fn json_with(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Value {
        serde_json::from_str(&succeeded(self.run_with(&[arguments, &["--json"]].concat(), input))).unwrap()
    }

    /// The result of a command that must print one and fail.
    #[track_caller]
    pub fn json_of_failure(&self, arguments: &[&str]) -> Value {
        self.json_of_failure_with(arguments, "")
    }

    #[track_caller]
    pub fn json_of_failure_with(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Value {
        let output = self.run_with(&[arguments, &["--json"]].concat(), input);
        assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stdout));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Runs a command that must fail with this cause, and with this in its next step.
    #[track_caller]
    pub fn refuses(&self, arguments: &[&str], cause: &str, hint: &str) {
        let output = self.run_with(arguments, "");
        let said = String::from_utf8_lossy(&output.stderr);
        let parts = said.split_once("error: ").and_then(|(_, said)| said.split_once("\nhint: "));
        let is_right = parts.is_some_and(|parts| parts.0.contains(cause) && parts.1.contains(hint));
        assert!(output.status.code() == Some(1) && is_right, "{}: {}\n{said}", arguments[0], output.status);
    }

    /// Returns the learning's id.
    #[track_caller]
    pub fn remember(&self, text: &str, flags: &[&str]) -> String {
        self.json(&[&["remember", text], flags].concat())["id"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn load(&self, lines: impl IntoIterator<Item = Value>) -> Value {
        self.json_with(
            &["remember", "--jsonl", "-"],
            lines.into_iter().map(|line| format!("{line}\n")).collect::<String>(),
        )
    }

    #[track_caller]
    pub fn recalled(&self, list: &str, query: &str) -> Vec<String> {
        ids(&self.json(&["recall", query])[list])
    }

    #[track_caller]
    pub fn listed(&self, flags: &[&str]) -> Vec<String> {
        ids(&self.json(&[&["list"], flags].concat())["learnings"])
    }

    #[track_caller]
    pub fn freshness(&self, id: &str) -> String {
        self.json(&["why", id])["freshness"].as_str().unwrap().into()
    }

    pub fn events(&self) -> Vec<Value> {
        self.json(&["log", "-n", "100000"])["events"].as_array().unwrap().clone()
    }

    pub fn settle(&self) {
        eventually("nothing is pending", || self.json(&["status"])["pending"] == 0);
    }

    pub fn signal(&self, signal: Signal) -> Pid {
        let pid = Pid::from_raw(self.json(&["status"])["pid"].as_i64().unwrap() as i32).unwrap();
        kill_process(pid, signal).unwrap();
        pid
    }

    pub fn kill(&self) {
        self.signal(Signal::KILL);
        eventually("the daemon is gone", || !Home::at(&self.home).is_locked());
    }

    pub async fn client(&self, identity: Identity) -> Client {
        Client::connect(&Home::at(&self.home), identity).await.unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.cwd.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn configure(&self, config: &str) {
        fs::create_dir_all(&self.home).unwrap();
        fs::write(self.home.join("config.toml"), config).unwrap();
    }

    /// Goes to a folder under the scratch root, making it if need be.
    pub fn enter(&mut self, folder: &str) {
        self.cwd = self.root.join(folder);
        fs::create_dir_all(&self.cwd).unwrap();
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) {
        let identity = ["-c", "user.name=Tacit", "-c", "user.email=tacit@example.test"];
        succeeded(self.program("git").args(identity).args(arguments).output().unwrap());
    }

    /// Makes the working folder a repository with one commit of these files.
    pub fn repository(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(path, content)| self.write(path, content));
        self.git(&["init", "-q", "-b", "main"]);
        self.commit(&self.cwd.display().to_string());
    }

    #[track_caller]
    pub fn commit(&self, message: &str) {
        self.git(&["add", "."]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// The files of the home in which the text appears as it is.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let holds = |bytes: &[u8]| bytes.windows(text.len()).any(|window| window == text.as_bytes());
        files(&self.home).into_iter().filter(|(_, bytes)| holds(bytes)).map(|(path, _)| path).collect()
    }
}

impl Drop for Tacit {
    fn drop(&mut self) {
        let _ = self.command(&["stop"]).current_dir(&self.root).output();
    }
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn ids(learnings: &Value) -> Vec<String> {
    field(learnings, "id")
}

#[track_caller]
pub fn field(objects: &Value, name: &str) -> Vec<String> {
    objects.as_array().unwrap().iter().map(|object| object[name].as_str().unwrap().to_owned()).collect()
}

/// Every file under `folder`. A running daemon may remove one at any moment.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.is_dir() {
            found.extend(files(&path));
        } else if let Ok(bytes) = fs::read(&path) {
            found.insert(path, bytes);
        }
    }
    found
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "never came true: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub const NONE: [&str; 0] = [];
