//! The commands behind the code actions. Each answers with its learning's id, or with an error that has the next step.

use gen_lsp_types::{ExecuteCommandParams, Uri};
use lsp_server::{ErrorCode, RequestId};
use serde::Deserialize;
use serde_json::json;
use tacit_api::v1::{ConfirmRequest, ForgetRequest, Freshness, Learning, Outcome};
use tacit_common::error::{ClientError, Result};
use tacit_common::session::request_id;
use tacit_common::show::text::{not_forgotten, short};
use tacit_common::uri;

use crate::messages::parse;
use crate::server::Server;

pub const CONFIRM: &str = "tacit.confirm";
pub const FORGET: &str = "tacit.forget";
pub const REMEMBER: &str = "tacit.remember";
pub const UNDO: &str = "tacit.undo";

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
            UNDO => {
                self.undo(Some(request), None);
                return Ok(());
            }
            other => {
                let hint = format!("use {CONFIRM}, {FORGET}, {REMEMBER} or {UNDO}");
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
        let (folder, key) = (folder_of(&path), request_id());
        let confirm = ConfirmRequest { folder, request_id: key.clone(), id, ..ConfirmRequest::default() };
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
                server.report_write(&format!("Tacit: {} {said}.", short(&learning.id)), reply.outcome(), key);
            }
            server.conclude(request, reply.map(|reply| reply.learning.unwrap_or_default()));
        });
        Ok(())
    }

    fn forget(&mut self, request: RequestId, CommandArguments { uri, id }: CommandArguments) -> Result<()> {
        let (client, path) = (self.client()?, uri::path(uri.as_ref()).ok_or_else(not_a_file)?);
        let key = request_id();
        let forget = ForgetRequest { folder: folder_of(&path), request_id: key.clone(), id, seen: None };
        let work = async move { Ok(client.knowledge().forget(forget).await?.into_inner()) };
        self.write(work, |server, reply| {
            let done = reply.as_ref().ok().map(|reply| (reply.learning.clone().unwrap_or_default(), reply.outcome()));
            server.conclude(request, reply.map(|reply| reply.learning.unwrap_or_default()));
            if let Some((learning, outcome)) = done {
                let forgot =
                    format!("forgot {id}. `tacit forget {id} --undo` brings it back.", id = short(&learning.id));
                server.report_write(&format!("Tacit: {}", not_forgotten(&learning).unwrap_or(&forgot)), outcome, key);
            }
        });
        Ok(())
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
