//! The protocol has no input box, so a learning's text is typed into a scratch file, and remembered when that is saved.
//! The file itself is watched, since an editor may not attach this server to it.
//!
//! Invariant: a draft's file is removed only if it is blank, or says what has been remembered.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gen_lsp_types::{MessageType, Range};
use lsp_server::RequestId;
use serde_json::{Value, json};
use tacit_api::Client;
use tacit_api::v1::{EditRequest, Outcome};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::note;
use tacit_common::session::request_id;
use tacit_common::uri;

use crate::remember::{CitationTarget, Remembered};
use crate::saved::{self, FileStamp};
use crate::server::{Server, Task};
use crate::wording;

/// A save is read once two polls agree, so that a half-written file is never used.
const POLL_INTERVAL: Duration = Duration::from_millis(150);
/// Beyond this, the oldest is no longer watched.
const MOST_DRAFTS: usize = 32;
const REMARK: &str = "# tacit: ";

pub struct Draft {
    file: PathBuf,
    target: CitationTarget,
    seen: FileStamp,
    tried: FileStamp,
    /// The text that was remembered.
    kept: String,
    /// The learning that it made, which a later save rewords.
    id: Option<String>,
    is_writing: bool,
    is_closed: bool,
}

impl Draft {
    fn new(target: CitationTarget) -> std::io::Result<Self> {
        let private = fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("tacit-draft-").permissions(private).tempdir()?;
        let file = folder.path().canonicalize()?.join("learning.txt");
        let remarks = [
            format!("Write what to remember about {}, and save.", wording::plain(&target.citation)),
            "A blank draft is dropped, and these two lines are left out.".into(),
        ];
        fs::write(&file, format!("\n\n{}", remarks.map(|remark| format!("{REMARK}{remark}\n")).concat()))?;
        let (_, stamp) = (folder.keep(), FileStamp::of(&file));
        let kept = String::new();
        Ok(Self { file, target, seen: stamp, tried: stamp, kept, id: None, is_writing: false, is_closed: false })
    }

    /// What has been typed and not remembered.
    fn new_text(&self) -> Option<String> {
        let bytes = saved::read(&self.file)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let text = text.lines().filter(|line| !line.starts_with(REMARK)).collect::<Vec<_>>().join("\n");
        Some(text.trim().to_owned()).filter(|text| !text.is_empty() && *text != self.kept)
    }

    pub fn discard(self) {
        if self.new_text().is_some() {
            note(&format!("a draft that was not remembered is kept in {}", self.file.display()));
        } else if let Some(folder) = self.file.parent() {
            // What cannot be removed is left to the system, like any temporary file.
            let _ = fs::remove_dir_all(folder);
        }
    }
}

impl Server {
    pub fn open_draft(&mut self, request: RequestId, target: CitationTarget) {
        let draft = match Draft::new(target) {
            Ok(draft) => draft,
            Err(error) => {
                let failure =
                    ClientError::new(format!("cannot make a draft: {error}"), "set TMPDIR to a folder of yours");
                return self.conclude(request, Err(failure));
            }
        };
        let (file, citation) = (draft.file.display(), &draft.target.citation);
        let directions = format!("Tacit: open {file}, write what to remember about {citation}, and save it.");
        let params = json!({"uri": uri::of(&draft.file), "takeFocus": true, "selection": Range::default()});
        self.drafts.drain(..self.drafts.len().saturating_sub(MOST_DRAFTS - 1)).for_each(Draft::discard);
        self.drafts.push(draft);
        self.plan(Task::ReadDrafts, POLL_INTERVAL);
        self.editor.answer(request, Value::Null);
        if !self.editor.shows_documents {
            return self.editor.say(MessageType::Info, &directions);
        }
        self.ask("window/showDocument", params, move |server, shown| {
            if shown["success"] != true {
                server.editor.say(MessageType::Info, &directions);
            }
        });
    }

    pub fn draft_closed(&mut self, path: &Path) {
        self.drafts.iter_mut().filter(|draft| draft.file == path).for_each(|draft| draft.is_closed = true);
    }

    pub fn read_drafts(&mut self) {
        for at in 0..self.drafts.len() {
            let stamp = FileStamp::of(&self.drafts[at].file);
            if std::mem::replace(&mut self.drafts[at].seen, stamp) == stamp {
                self.take_draft(at);
            }
        }
        let is_over = |draft: &mut Draft| draft.is_closed && !draft.is_writing && draft.new_text().is_none();
        self.drafts.extract_if(.., is_over).for_each(Draft::discard);
        if !self.drafts.is_empty() {
            self.plan(Task::ReadDrafts, POLL_INTERVAL);
        }
    }

    /// For when the editor is leaving, and so has finished saving.
    pub fn take_drafts_as_they_are(&mut self) {
        (0..self.drafts.len()).for_each(|at| self.take_draft(at));
    }

    fn take_draft(&mut self, at: usize) {
        let (client, draft) = (self.client(), &mut self.drafts[at]);
        let stamp = FileStamp::of(&draft.file);
        if draft.is_writing || std::mem::replace(&mut draft.tried, stamp) == stamp {
            return;
        }
        let Some(text) = draft.new_text() else { return };
        draft.is_writing = true;
        let (file, typed) = (draft.file.clone(), text.clone());
        let next = move |server: &mut Self, kept| server.draft_taken(&file, typed, kept);
        match draft.id.clone() {
            Some(id) => {
                let work = reword(client, draft.target.root.clone(), id, text);
                self.write(work, next);
            }
            None => {
                let work = draft.target.keep(client, text);
                self.write(work, next);
            }
        }
    }

    fn draft_taken(&mut self, file: &Path, text: String, kept: Result<Remembered>) {
        match &kept {
            Ok(kept) => self.announce(kept),
            Err(failure) => {
                let (failure, file) = (wording::failure(failure), file.display());
                let message = format!("{failure} Your text is still in {file}: save it again to try again.");
                self.editor.say(MessageType::Error, &message);
            }
        }
        let Some(draft) = self.drafts.iter_mut().find(|draft| draft.file == file) else { return };
        draft.is_writing = false;
        if let Ok(kept) = kept {
            draft.kept = text;
            // A learning that was there before is not this draft's to reword.
            draft.id = draft.id.take().or((kept.outcome == Outcome::Added).then_some(kept.learning.id));
        }
    }
}

async fn reword(client: Result<Client>, folder: String, id: String, text: String) -> Result<Remembered> {
    let key = request_id();
    let request = EditRequest { folder, request_id: key.clone(), id, text: Some(text), ..EditRequest::default() };
    let reply = client?.knowledge().edit(request).await?.into_inner();
    Ok(Remembered { outcome: reply.outcome(), masked: reply.masked, learning: reply.learning.unwrap_or_default(), key })
}
