//! `tacit lsp`: learnings in any editor, over the Language Server Protocol.
//!
//! Invariant: one thread holds the state and takes the editor's messages in order, and it never waits for the daemon.
//! Calls run on the async runtime and come back to it as steps. Standard output belongs to the protocol.

mod answers;
mod commands;
mod document;
mod drafts;
mod editor;
mod link;
mod lookups;
mod messages;
mod remember;
mod saved;
mod server;
mod text;
mod undo;
mod wording;

use std::io::ErrorKind;
use std::string::FromUtf8Error;
use std::sync::mpsc::{self, Receiver, Sender};

use lsp_server::{ErrorCode, Message, Response};
use serde_json::Value;
use tacit_common::error::{ClientError, Result};
use tacit_common::output::Report;

use self::editor::Editor;
use self::server::{Input, Server};

const HINT: &str = "an editor runs this; docs/editors.md has the lines for each";

pub fn run() -> Result<Report> {
    let home = tacit_common::session::home()?;
    let no_room = |error| ClientError::new(error, "check this process's limits on threads and open files");
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().map_err(no_room)?;
    let (sender, inputs) = mpsc::channel();
    let reader = sender.clone();
    std::thread::Builder::new().spawn(move || read(&reader)).map_err(no_room)?;
    let served = match greet(&inputs) {
        Ok(Some(editor)) => Server::new(editor, home, runtime.handle().clone(), sender).serve(&inputs),
        other => other.map(drop),
    };
    runtime.shutdown_background();
    served.map(|()| Report::new(Value::Null, ""))
}

fn read(inputs: &Sender<Input>) {
    let mut stdin = std::io::stdin().lock();
    let end = loop {
        let input = match Message::read(&mut stdin) {
            Ok(Some(message)) => Input::Message(message),
            Ok(None) => break Ok(()),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => break Ok(()),
            Err(error) if is_in_body(&error) => Input::Unreadable,
            Err(error) => break Err(ClientError::new(format!("the input is not the protocol's: {error}"), HINT)),
        };
        if inputs.send(input).is_err() {
            return;
        }
    };
    let _ = inputs.send(Input::End(end));
}

/// After a bad body, such as a binary file's text, the next message can still be found. After a bad header it cannot.
fn is_in_body(error: &std::io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<FromUtf8Error>())
        || error.to_string().starts_with("malformed LSP payload")
}

/// Answers `initialize`. `None` if the editor leaves before that.
fn greet(inputs: &Receiver<Input>) -> Result<Option<Editor>> {
    for input in inputs {
        match input {
            Input::Message(Message::Request(request)) if request.method == "initialize" => {
                let editor = Editor::new(&request.params);
                editor.answer(request.id, editor.greeting());
                return Ok(Some(editor));
            }
            Input::Message(Message::Request(request)) => {
                let code = ErrorCode::ServerNotInitialized as i32;
                editor::send(Response::new_err(request.id, code, "send `initialize` first".into()));
            }
            Input::Message(Message::Notification(notification)) if notification.method == "exit" => break,
            Input::End(end) => return end.map(|()| None),
            _ => {}
        }
    }
    Ok(None)
}
