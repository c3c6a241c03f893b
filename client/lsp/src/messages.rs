//! Handles the editor's requests and notifications.

use std::ops::ControlFlow;
use std::time::Duration;

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams,
    HoverParams, TextDocumentContentChangeEvent as Change,
};
use lsp_server::{ErrorCode, Notification, Request};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tacit_common::error::{ClientError, Result};
use tacit_common::uri;

use crate::HINT;
use crate::document::Document;
use crate::server::{Server, Task};
use crate::text::Text;

/// Marks follow the typing this far behind.
const TYPING: Duration = Duration::from_millis(100);

impl Server {
    pub fn requested(&mut self, Request { id, method, params }: Request) {
        let taken = match method.as_str() {
            _ if self.is_shut_down || method == "initialize" => {
                let failure = ClientError::new(
                    format!("`{method}` came after the server was initialized or shut down"),
                    "start the server again",
                );
                return self.editor.refuse(id, ErrorCode::InvalidRequest, &failure);
            }
            "shutdown" => {
                (self.is_shut_down, self.pending_shutdown) = (true, Some(id));
                return;
            }
            "textDocument/hover" => {
                parse(params).map(|hover: HoverParams| self.hover(id.clone(), hover.text_document_position_params))
            }
            "textDocument/codeAction" => parse(params).map(|params| self.actions(id.clone(), params)),
            "workspace/executeCommand" => parse(params).and_then(|params| self.execute(id.clone(), params)),
            _ => {
                let failure = ClientError::new(format!("`{method}` is not served"), "use what `initialize` listed");
                return self.editor.refuse(id, ErrorCode::MethodNotFound, &failure);
            }
        };
        if let Err(failure) = taken {
            self.editor.refuse(id, ErrorCode::InvalidParams, &failure);
        }
    }

    pub fn notified(&mut self, Notification { method, params }: Notification) -> ControlFlow<Result<()>> {
        let taken = match method.as_str() {
            "exit" if self.is_shut_down => return ControlFlow::Break(Ok(())),
            "exit" => return ControlFlow::Break(Err(ClientError::new("`exit` came before `shutdown`", HINT))),
            "textDocument/didOpen" => parse(params).map(|params| self.opened(params)),
            "textDocument/didChange" => parse(params).map(|params| self.changed(params)),
            "textDocument/didSave" => parse(params).map(|params| self.saved(params)),
            "textDocument/didClose" => parse(params).map(|params| self.closed(params)),
            "workspace/didDeleteFiles" | "workspace/didRenameFiles" => {
                self.files_changed();
                Ok(())
            }
            "workspace/didChangeWatchedFiles" => {
                self.check_all_at_leisure();
                Ok(())
            }
            _ => Ok(()),
        };
        if taken.is_err() {
            self.unreadable();
        }
        ControlFlow::Continue(())
    }

    pub fn unreadable(&mut self) {
        self.complain(&ClientError::new(
            "a message from the editor cannot be read",
            "if a mark is misplaced, reopen its file",
        ));
    }

    fn opened(&mut self, DidOpenTextDocumentParams { text_document: opened }: DidOpenTextDocumentParams) {
        let Some(path) = uri::path(opened.uri.as_ref()).filter(|path| !path.is_dir()) else { return };
        let folders = self.editor.folders.iter().filter(|folder| path.starts_with(folder));
        let folder = folders.max_by_key(|folder| folder.as_os_str().len()).cloned().unwrap_or_default();
        let document = Document::new(path, folder, opened.version, Text::new(opened.text, self.editor.breaks));
        self.documents.insert(opened.uri.clone(), document);
        self.look(&opened.uri);
    }

    fn changed(&mut self, params: DidChangeTextDocumentParams) {
        let uri = params.text_document.text_document_identifier.uri;
        let Some(document) = self.documents.get_mut(&uri) else { return };
        document.version = params.text_document.version;
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangePartial(part) => {
                    document.text.replace(part.range, &part.text, self.editor.encoding);
                }
                Change::TextDocumentContentChangeWholeDocument(whole) => {
                    document.text = Text::new(whole.text, self.editor.breaks);
                }
            }
        }
        self.plan(Task::Publish(uri), TYPING);
    }

    fn saved(&mut self, DidSaveTextDocumentParams { text_document: saved, text }: DidSaveTextDocumentParams) {
        // Taking the whole text repairs the buffer if an earlier edit could not be read.
        if let Some((document, text)) = self.documents.get_mut(&saved.uri).zip(text) {
            document.text = Text::new(text, self.editor.breaks);
        }
        self.look(&saved.uri);
        self.files_changed();
    }

    fn closed(&mut self, DidCloseTextDocumentParams { text_document: closed }: DidCloseTextDocumentParams) {
        let Some(document) = self.documents.remove(&closed.uri) else { return };
        self.editor.notify("textDocument/publishDiagnostics", json!({"uri": closed.uri, "diagnostics": []}));
        self.draft_closed(&document.path);
        self.answer_questions();
    }
}

pub fn parse<T: DeserializeOwned>(params: Value) -> Result<T> {
    serde_json::from_value(params).map_err(|error| {
        ClientError::new(format!("the request has the wrong shape: {error}"), "docs/editors.md gives each command's")
    })
}
