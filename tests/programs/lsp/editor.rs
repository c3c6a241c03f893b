//! An editor, as far as `tacit lsp` can tell.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::support::{PATIENCE, Tacit};

pub struct Editor {
    server: Child,
    inbox: Receiver<Message>,
    folder: PathBuf,
    sent: i32,
    versions: HashMap<String, i32>,
    /// The latest for each URI, with the version that they are for.
    published: HashMap<String, Value>,
    /// Messages and requests that have not been looked at.
    pub said: Vec<String>,
    asked: Vec<Request>,
    pub greeting: Value,
}

pub fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({"start": {"line": start.0, "character": start.1}, "end": {"line": end.0, "character": end.1}})
}

impl Editor {
    /// One that can do everything.
    pub fn start(tacit: &Tacit) -> Self {
        let can = json!({
            "textDocument": {"hover": {"contentFormat": ["markdown", "plaintext"]}},
            "window": {"showDocument": {"support": true}, "showMessage": {}},
            "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}},
        });
        Self::with(tacit, can)
    }

    pub fn with(tacit: &Tacit, capabilities: Value) -> Self {
        let mut editor = Self::ungreeted(tacit);
        let params = json!({"rootUri": editor.uri(""), "capabilities": capabilities});
        editor.greeting = editor.request("initialize", params).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn ungreeted(tacit: &Tacit) -> Self {
        let mut command = tacit.command(&["lsp", "--stdio"]);
        command.env("TMPDIR", &tacit.root).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            while let Some(message) = Message::read(&mut output).unwrap() {
                let _ = sender.send(message);
            }
        });
        let (versions, published, said, asked, greeting) = Default::default();
        Self { server, inbox, folder: tacit.cwd.clone(), sent: 0, versions, published, said, asked, greeting }
    }

    pub fn uri(&self, path: &str) -> String {
        let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"/.-".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02x}"),
        };
        format!("file://{}", self.folder.join(path).to_str().unwrap().bytes().map(escape).collect::<String>())
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    /// The result, or the error's code and message.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.sent += 1;
        self.send(Request::new(self.sent.into(), method.into(), params));
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(response) = self.receive(deadline) {
                assert_eq!(response.id, self.sent.into());
                return response.response_result.map_err(|error| format!("{} {}", error.code, error.message));
            }
        }
    }

    #[track_caller]
    fn receive(&mut self, deadline: Instant) -> Option<Response> {
        let message = self.inbox.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        let Ok(message) = message else {
            panic!("it never came; said {:?}, published {:?}", self.said, self.published)
        };
        match message {
            Message::Response(response) => return Some(response),
            Message::Request(request) => {
                self.said.extend(request.params["message"].as_str().map(String::from));
                self.asked.push(request);
            }
            Message::Notification(Notification { method, params }) if method == "window/showMessage" => {
                self.said.push(params["message"].as_str().unwrap().into());
            }
            Message::Notification(Notification { params, .. }) => {
                self.published.insert(params["uri"].as_str().unwrap().into(), params);
            }
        }
        None
    }

    #[track_caller]
    fn wait<T>(&mut self, mut find: impl FnMut(&mut Self) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(found) = find(self) {
                return found;
            }
            self.receive(deadline);
        }
    }

    /// Waits for a message with these words.
    #[track_caller]
    pub fn hears(&mut self, words: &str) -> String {
        self.wait(|editor| Some(editor.said.remove(editor.said.iter().position(|said| said.contains(words))?)))
    }

    /// Waits for a request, answers it, and returns its parameters.
    #[track_caller]
    pub fn answers(&mut self, method: &str, result: Value) -> Value {
        let request = self
            .wait(|editor| Some(editor.asked.remove(editor.asked.iter().position(|asked| asked.method == method)?)));
        self.send(Response::new_ok(request.id, result));
        request.params
    }

    /// Waits until the buffer's diagnostics are at these ranges, and returns them.
    #[track_caller]
    pub fn marks(&mut self, path: &str, ranges: &[Value]) -> Vec<Value> {
        let uri = self.uri(path);
        self.wait(|editor| {
            let latest = editor.published.get(&uri).filter(|latest| latest["version"] == editor.versions[&uri])?;
            let diagnostics = latest["diagnostics"].as_array()?;
            diagnostics.iter().map(|diagnostic| &diagnostic["range"]).eq(ranges).then(|| diagnostics.clone())
        })
    }

    /// Opens the file as it is on the disk, and waits for the first word on it.
    #[track_caller]
    pub fn open(&mut self, path: &str) {
        let text = std::fs::read_to_string(self.folder.join(path)).unwrap_or_default();
        let uri = self.uri(path);
        self.open_uri(&uri, text.trim_start_matches('\u{feff}'));
        self.wait(|editor| editor.published.get(&uri).map(drop));
    }

    pub fn open_uri(&mut self, uri: &str, text: &str) {
        self.versions.insert(uri.into(), 1);
        let document = json!({"uri": uri, "languageId": "any", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// With a null range, it replaces the whole text.
    pub fn edit(&mut self, path: &str, range: Value, text: &str) {
        let uri = self.uri(path);
        let version = *self.versions.entry(uri.clone()).and_modify(|version| *version += 1).or_default();
        let change = if range.is_null() { json!({"text": text}) } else { json!({"range": range, "text": text}) };
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]});
        self.notify("textDocument/didChange", params);
    }

    pub fn save(&mut self, path: &str, text: &str) {
        self.edit(path, Value::Null, text);
        std::fs::write(self.folder.join(path), text).unwrap();
        self.notify("textDocument/didSave", json!({"textDocument": {"uri": self.uri(path)}}));
    }

    /// Empty if there is none.
    #[track_caller]
    pub fn hover(&mut self, path: &str, line: u32) -> String {
        let params = json!({"textDocument": {"uri": self.uri(path)}, "position": {"line": line, "character": 0}});
        self.request("textDocument/hover", params).unwrap()["contents"]["value"].as_str().unwrap_or_default().into()
    }

    /// Hovers until it has these words, since a busy machine can run past a hover's deadline.
    #[track_caller]
    pub fn shows(&mut self, path: &str, line: u32, words: &str) -> String {
        let started = Instant::now();
        loop {
            let hover = self.hover(path, line);
            if hover.contains(words) {
                return hover;
            }
            assert!(started.elapsed() < PATIENCE, "never `{words}` in: {hover}");
        }
    }

    /// The commands of the actions on offer.
    #[track_caller]
    pub fn actions(&mut self, path: &str, range: Value, context: Value) -> Vec<Value> {
        let params = json!({"textDocument": {"uri": self.uri(path)}, "range": range, "context": context});
        let actions = self.request("textDocument/codeAction", params).unwrap();
        actions.as_array().into_iter().flatten().map(|action| action["command"].clone()).collect()
    }

    #[track_caller]
    pub fn execute(&mut self, command: &str, argument: Value) -> Result<Value, String> {
        self.request("workspace/executeCommand", json!({"command": command, "arguments": [argument]}))
    }

    /// Asks for a draft about some lines, and returns its file.
    #[track_caller]
    pub fn draft(&mut self, path: &str, range: Value) -> PathBuf {
        self.execute("tacit.remember", json!({"uri": self.uri(path), "range": range})).unwrap();
        let shown = self.answers("window/showDocument", json!({"success": true}));
        Path::new(shown["uri"].as_str().unwrap().strip_prefix("file://").unwrap()).into()
    }

    /// Closes the server's input, and waits for it to end.
    pub fn quit(self) -> Output {
        self.server.wait_with_output().unwrap()
    }
}
