//! The commands behind the code actions. Each answers with its learning's id, or with an error that has the next step.

use gen_lsp_types::{ExecuteCommandParams, MessageType, Uri};
use lsp_server::{ErrorCode, RequestId};
use serde::Deserialize;
use serde_json::json;
use tacit_api::v1::{ConfirmRequest, ForgetRequest, Freshness, Learning, Outcome, RestoreRequest};
use tacit_common::error::{ClientError, Result};
use tacit_common::session::request_id;
use tacit_common::show::text::{not_forgotten, short};
use tacit_common::uri;

use crate::messages::parse;
use crate::server::Server;
use crate::wording;

pub const CONFIRM: &str = "tacit.confirm";
pub const FORGET: &str = "tacit.forget";
pub const REMEMBER: &str = "tacit.remember";

const UNDO: &str = "Undo";

#[derive(Deserialize)]
struct CommandArguments {
    uri: Uri,
    id: String,
}

impl Server {
    /// Fails only for a request of the wrong shape. Anything else is answered from here.
    pub fn execute(&mut self, request: RequestId, params: ExecuteCommandParams) -> Result<()> {
        let argument = params.arguments.into_iter().flatten().next().unwrap_or_default();
        let started = match params.command.as_str() {
            CONFIRM => self.confirm(request.clone(), parse(argument)?),
            FORGET => self.forget(request.clone(), parse(argument)?),
            REMEMBER => return parse(argument).map(|selection| self.remember(request, selection)),
            other => {
                let hint = format!("use {CONFIRM}, {FORGET} or {REMEMBER}");
                return Err(ClientError::new(format!("there is no command `{other}`"), hint));
            }
        };
        if let Err(failure) = started {
            self.conclude(request, Err(failure));
        }
        Ok(())
    }

    /// Like `then`, but the server does not end until it is done.
    pub fn write<T: Send + 'static>(
        &mut self,
        work: impl Future<Output = Result<T>> + Send + 'static,
        next: impl FnOnce(&mut Self, Result<T>) + Send + 'static,
    ) {
        self.writes += 1;
        self.then(work, |server, result| {
            server.writes -= 1;
            next(server, result);
        });
    }

    pub fn conclude(&mut self, request: RequestId, result: Result<Learning>) {
        match result {
            Ok(learning) => self.editor.answer(request, json!({"id": learning.id})),
            Err(failure) => self.editor.refuse(request, ErrorCode::RequestFailed, &failure),
        }
    }

    fn confirm(&mut self, request: RequestId, CommandArguments { uri, id }: CommandArguments) -> Result<()> {
        let (client, path) = (self.client()?, uri::path(uri.as_ref()).ok_or_else(not_a_file)?);
        let marks = self.documents.get(&uri).map(|document| document.marks(self.editor.encoding)).unwrap_or_default();
        // Confirming applies to the saved file, and the person is looking at unsaved edits.
        if marks.iter().any(|mark| mark.is_edited && mark.id().starts_with(&id)) {
            return Err(unsaved("what it cites"));
        }
        let folder = folder_of(&path);
        let confirm = ConfirmRequest { folder, request_id: request_id(), id, ..ConfirmRequest::default() };
        let work = async move { Ok(client.sources().confirm(confirm).await?.into_inner()) };
        self.write(work, |server, reply| {
            if let Ok(reply) = &reply {
                let learning = reply.learning.clone().unwrap_or_default();
                let said = match (reply.outcome(), learning.freshness()) {
                    (Outcome::Queued, _) => "is confirmed once the team's server is reached",
                    (Outcome::Proposed, _) => "is confirmed once an admin accepts that",
                    (_, Freshness::Stale) => "is still stale, since a learning that it was drawn from is",
                    (Outcome::Unchanged, _) => "is not outdated here, so nothing changed",
                    _ => "is confirmed for the code as it is now",
                };
                server.editor.say(MessageType::Info, &format!("Tacit: {} {said}.", short(&learning.id)));
            }
            server.conclude(request, reply.map(|reply| reply.learning.unwrap_or_default()));
        });
        Ok(())
    }

    fn forget(&mut self, request: RequestId, CommandArguments { uri, id }: CommandArguments) -> Result<()> {
        let (client, path) = (self.client()?, uri::path(uri.as_ref()).ok_or_else(not_a_file)?);
        let forget = ForgetRequest { folder: folder_of(&path), request_id: request_id(), id };
        let work =
            async move { Ok(client.knowledge().forget(forget).await?.into_inner().learning.unwrap_or_default()) };
        self.write(work, |server, forgotten| {
            let next = forgotten.as_ref().ok().map(|learning| (learning.id.clone(), not_forgotten(learning)));
            server.conclude(request, forgotten);
            match next {
                Some((_, Some(waiting))) => server.editor.say(MessageType::Info, &format!("Tacit: {waiting}")),
                Some((id, None)) => server.offer_undo(id),
                None => {}
            }
        });
        Ok(())
    }

    fn offer_undo(&mut self, id: String) {
        let message = format!("Tacit: forgot {id}. `tacit forget {id} --undo` brings it back.", id = short(&id));
        if !self.editor.shows_choices {
            return self.editor.say(MessageType::Info, &message);
        }
        let params = json!({"type": MessageType::Info, "message": message, "actions": [{"title": UNDO}]});
        self.ask("window/showMessageRequest", params, |server, choice| {
            if choice["title"] == UNDO {
                server.restore(id);
            }
        });
    }

    fn restore(&mut self, id: String) {
        let (client, said) = (self.client(), format!("Tacit: {} is back.", short(&id)));
        let restore = RestoreRequest { folder: String::new(), request_id: request_id(), id };
        let work = async move { Ok(client?.knowledge().restore(restore).await?) };
        self.write(work, move |server, restored| match restored {
            Ok(_) => server.editor.say(MessageType::Info, &said),
            Err(failure) => server.editor.say(MessageType::Error, &wording::failure(&failure)),
        });
    }
}

/// Where the file really is, which decides its checkout. It may have been deleted, with its folder.
fn folder_of(path: &std::path::Path) -> String {
    let real = path.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
    real.ancestors().find(|path| path.is_dir()).unwrap_or(&real).display().to_string()
}

pub fn not_a_file() -> ClientError {
    ClientError::new("this is not an open file on this machine", "save it as a file, and try again")
}

pub fn unsaved(what: &str) -> ClientError {
    let hint = "save or reload the file, and try again";
    ClientError::new(format!("{what} has unsaved edits, or has changed on the disk"), hint)
}
