//! The editor at the other end: what it can do, and what is sent to it.

use std::path::PathBuf;

use gen_lsp_types::MessageType;
use lsp_server::{ErrorCode, Message, Notification, RequestId, Response};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tacit_common::error::ClientError;
use tacit_common::uri;

use crate::commands::{CONFIRM, FORGET, REMEMBER, UNDO};
use crate::text::{Encoding, LineBreaks};
use crate::wording;

pub struct Editor {
    pub encoding: Encoding,
    pub breaks: LineBreaks,
    /// The folders that it was opened on.
    pub folders: Vec<PathBuf>,
    pub reads_markdown: bool,
    pub shows_documents: bool,
    pub shows_choices: bool,
    pub watches_files: bool,
    /// Helix writes a failed command's error only to its log.
    hides_errors: bool,
}

impl Editor {
    /// Picks out what it needs, so that a capability of a shape it does not know cannot fail the start.
    pub fn new(initialize: &Value) -> Self {
        let can = &initialize["capabilities"];
        let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let mut encodings = items(&can["general"]["positionEncodings"]).into_iter().filter(Value::is_string);
        let formats = items(&can["textDocument"]["hover"]["contentFormat"]);
        let folders = items(&initialize["workspaceFolders"]);
        let folders = folders.iter().map(|folder| &folder["uri"]).chain([&initialize["rootUri"]]);
        let name = initialize["clientInfo"]["name"].as_str().unwrap_or_default().to_lowercase();
        Self {
            encoding: encodings.find_map(|name| Encoding::deserialize(name).ok()).unwrap_or(Encoding::Utf16),
            // These two keep a stray carriage return inside its line, whatever the protocol says.
            breaks: if ["neovim", "helix"].contains(&name.as_str()) { LineBreaks::Feeds } else { LineBreaks::Any },
            folders: folders.filter_map(|folder| uri::path(folder.as_str()?)).collect(),
            reads_markdown: formats.iter().any(|format| format == "markdown"),
            // Helix can, and does not say so.
            shows_documents: can["window"]["showDocument"]["support"] == true || name == "helix",
            shows_choices: can["window"]["showMessage"].is_object(),
            watches_files: can["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            hides_errors: name == "helix",
        }
    }

    pub fn greeting(&self) -> Value {
        let any_file = json!({"filters": [{"scheme": "file", "pattern": {"glob": "**/*"}}]});
        json!({
            "serverInfo": {"name": "tacit", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding,
                "textDocumentSync": {"openClose": true, "change": 2, "save": {"includeText": true}},
                "hoverProvider": true,
                "codeActionProvider": true,
                "executeCommandProvider": {"commands": [CONFIRM, FORGET, REMEMBER, UNDO]},
                "workspace": {"fileOperations": {"didDelete": any_file, "didRename": any_file}},
            },
        })
    }

    pub fn answer(&self, id: RequestId, result: impl Serialize) {
        send(Response::new_ok(id, result));
    }

    pub fn refuse(&self, id: RequestId, code: ErrorCode, failure: &ClientError) {
        if self.hides_errors && matches!(code, ErrorCode::RequestFailed) {
            self.say(MessageType::Error, &wording::failure(failure));
        }
        send(Response::new_err(id, code as i32, wording::failure(failure)));
    }

    pub fn notify(&self, method: &str, params: impl Serialize) {
        send(Notification::new(method.into(), params));
    }

    pub fn say(&self, level: MessageType, message: &str) {
        self.notify("window/showMessage", json!({"type": level, "message": wording::plain(message)}));
    }
}

pub fn send(message: impl Into<Message>) {
    // If the editor has gone, the input ends too, and that ends the server.
    let _ = message.into().write(&mut std::io::stdout().lock());
}
