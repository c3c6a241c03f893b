//! Offers to take back each write, and has the daemon do that.

use gen_lsp_types::MessageType;
use lsp_server::{ErrorCode, RequestId};
use serde_json::json;
use tacit_api::v1::undo_request::Write;
use tacit_api::v1::{Outcome, UndoRequest};
use tacit_common::session::request_id;

use crate::server::Server;
use crate::wording;

const UNDO: &str = "Undo";

impl Server {
    /// Says what a write did, with a button to take it back if it changed anything. `key` is its `request_id`.
    pub fn report_write(&mut self, message: &str, outcome: Outcome, key: String) {
        if !self.editor.shows_choices || outcome == Outcome::Unchanged {
            return self.editor.say(MessageType::Info, message);
        }
        let params =
            json!({"type": MessageType::Info, "message": wording::plain(message), "actions": [{"title": UNDO}]});
        self.ask("window/showMessageRequest", params, |server, choice| {
            if choice["title"] == UNDO {
                server.undo(None, Some(key));
            }
        });
    }

    /// Takes back the write that was sent with `key`, or else the person's last one, and answers the editor's `request`.
    pub fn undo(&mut self, request: Option<RequestId>, key: Option<String>) {
        let (client, write) = (self.client(), key.map(Write::OfRequest));
        let undo = UndoRequest { request_id: request_id(), write, ..UndoRequest::default() };
        let work = async move { Ok(client?.knowledge().undo(undo).await?.into_inner()) };
        self.write(work, move |server, undone| match (undone, request) {
            (Ok(undone), request) => {
                let when = if undone.queued { " once the team's server is reached" } else { "" };
                server
                    .editor
                    .say(MessageType::Info, &format!("Tacit: you {}. That is taken back{when}.", undone.summary));
                let ids = Vec::from_iter(undone.learnings.into_iter().map(|learning| learning.id));
                request.into_iter().for_each(|request| server.editor.answer(request, json!({"ids": ids})));
            }
            (Err(failure), Some(request)) => server.editor.refuse(request, ErrorCode::RequestFailed, &failure),
            (Err(failure), None) => server.editor.say(MessageType::Error, &wording::failure(&failure)),
        });
    }
}
