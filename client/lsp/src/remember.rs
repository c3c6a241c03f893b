//! Remembers something about a selection: finds what to cite, and then keeps the text or opens a draft for it.

use std::path::PathBuf;

use gen_lsp_types::{Range, Uri};
use lsp_server::RequestId;
use serde::Deserialize;
use tacit_api::v1::{Learning, Lines, LocateRequest, LocateResponse, Outcome, RememberRequest, Statement};
use tacit_api::{Client, EnumWord};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::count;
use tacit_common::session::request_id;
use tacit_common::show::text::short;

use crate::commands::{not_a_file, unsaved};
use crate::saved::{self, MOST_BYTES, SavedFile};
use crate::server::Server;
use crate::text::LineBreaks;

#[derive(Deserialize)]
pub struct Selection {
    uri: Uri,
    range: Range,
    text: Option<String>,
}

/// What a learning is to cite.
pub struct CitationTarget {
    pub citation: String,
    pub root: String,
    file: PathBuf,
    /// If it is some lines: the file's path from the root, those lines, and the file as it was then.
    span: Option<(String, Lines, SavedFile)>,
}

/// The result of remembering a text.
pub struct Remembered {
    pub learning: Learning,
    pub outcome: Outcome,
    pub masked: u32,
    /// The `request_id` that it was sent with.
    pub key: String,
}

impl Server {
    pub fn remember(&mut self, request: RequestId, Selection { uri, range, text }: Selection) {
        let ready = self.client().and_then(|client| Ok((client, self.locate_request(&uri, range)?)));
        let (client, (locate, bytes)) = match ready {
            Ok(ready) => ready,
            Err(failure) => return self.conclude(request, Err(failure)),
        };
        let work = async move { Ok(client.sources().locate(locate).await?.into_inner()) };
        self.write(work, move |server, located| {
            match (located.and_then(|located| server.target(&uri, located, &bytes)), text) {
                (Err(failure), _) => server.conclude(request, Err(failure)),
                (Ok(target), None) => server.open_draft(request, target),
                (Ok(target), Some(text)) => server.write(target.keep(server.client(), text), |server, kept| {
                    kept.iter().for_each(|kept| server.announce(kept));
                    server.conclude(request, kept.map(|kept| kept.learning));
                }),
            }
        });
    }

    /// The request that asks what holds the selected lines, and the saved file's bytes.
    fn locate_request(&self, uri: &Uri, range: Range) -> Result<(LocateRequest, Vec<u8>)> {
        let document = self.documents.get(uri).ok_or_else(not_a_file)?;
        let blank = || ClientError::new("the selection is blank", "select the code that it is about");
        let selected = document.text.selected(range).ok_or_else(blank)?;
        let bytes = saved::read(&document.path).ok_or_else(|| {
            let cause = format!("the file is not on the disk, cannot be read, or is over {} MB", MOST_BYTES >> 20);
            ClientError::new(cause, "save it, or use `tacit remember` without a citation")
        })?;
        let lines = SavedFile::new(&bytes, self.editor.breaks).against(&document.text).on_disk(selected);
        Ok((document.request(Some(lines.ok_or_else(|| unsaved("the selection"))?)), bytes))
    }

    fn target(&self, uri: &Uri, located: LocateResponse, bytes: &[u8]) -> Result<CitationTarget> {
        let (document, holder) = (self.documents.get(uri).ok_or_else(not_a_file)?, located.holder.unwrap_or_default());
        // A citation of code with unsaved edits would go stale at the next save.
        let saved = SavedFile::new(bytes, self.editor.breaks);
        let line_map = saved.against(&document.text);
        if holder.lines.iter().any(|lines| line_map.intact(*lines).is_none()) {
            return Err(unsaved(&holder.citation));
        }
        let lines = holder.lines.first().filter(|_| !holder.named);
        let span = lines.map(|lines| (located.path, *lines, SavedFile::new(bytes, LineBreaks::Feeds)));
        Ok(CitationTarget { citation: holder.citation, root: located.root, file: document.path.clone(), span })
    }

    pub fn announce(&mut self, Remembered { learning, outcome, masked, key }: &Remembered) {
        let (id, kind) = (short(&learning.id), learning.kind().word());
        let cites: Vec<&str> = learning.cites.iter().map(|anchor| anchor.citation.as_str()).collect();
        let done = match outcome {
            Outcome::Added => "remembered",
            Outcome::Repeated | Outcome::Unchanged => "already knew",
            _ => "updated",
        };
        let masked = if *masked > 0 { format!(" Masked {}.", count(masked, "secret")) } else { String::new() };
        let message = format!("Tacit: {done} {id}, a {kind} that cites {}.{masked}", cites.join(", "));
        self.report_write(&message, *outcome, key.clone());
    }
}

impl CitationTarget {
    pub fn keep(&self, client: Result<Client>, text: String) -> impl Future<Output = Result<Remembered>> + use<> {
        let (folder, citation) = (self.root.clone(), self.citation_now());
        async move {
            let statement = Statement { text, cites: vec![citation?], ..Statement::default() };
            let key = request_id();
            let request = RememberRequest { folder, request_id: key.clone(), statement: Some(statement) };
            let reply = client?.knowledge().remember(request).await?.into_inner();
            Ok(Remembered {
                outcome: reply.outcome(),
                masked: reply.masked,
                key,
                learning: reply.learning.unwrap_or_default(),
            })
        }
    }

    /// Lines can move while a draft is being written.
    fn citation_now(&self) -> Result<String> {
        let Some((path, lines, then)) = &self.span else { return Ok(self.citation.clone()) };
        let now = SavedFile::new(&saved::read(&self.file).unwrap_or_default(), LineBreaks::Feeds);
        let changed = || ClientError::new(format!("{} has changed since", self.citation), "select the lines again");
        let lines = then.against(&now.text).intact(*lines).ok_or_else(changed)?;
        Ok(format!("{path}:{}-{}", lines.start + 1, lines.end))
    }
}
