//! The steps that most writes share: checking that the caller may write, submitting, and embedding the result.

use std::path::Path;
use std::sync::Arc;

use tacit_access::{Error, Place, Places, Principal, Records, Result, Searcher, Writer, subject_of};
use tacit_embedding::Embeddings;
use tacit_knowledge::{Checkout, Event, Id, Machine, Outcome, Privacy, Refusal, Switch};
use tacit_ledger::{Call, Submission};
use tacit_recall::CheckedLearning;

use crate::intake::Intake;

/// A learning as a write has left it, and what the write did.
#[derive(Debug)]
pub struct WriteResult {
    pub learning: CheckedLearning,
    pub outcome: Outcome,
    /// How many secrets were masked in what was said.
    pub secrets: usize,
}

/// Starts the [`Intake`] of a request, and writes the command that comes of it.
pub struct WritePath {
    pub(crate) principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    writer: Arc<Writer>,
    pub(crate) searcher: Arc<Searcher>,
    embeddings: Arc<Embeddings>,
}

impl WritePath {
    pub fn new(
        principal: Arc<Principal>,
        records: Arc<Records>,
        places: Arc<Places>,
        writer: Arc<Writer>,
        searcher: Arc<Searcher>,
        embeddings: Arc<Embeddings>,
    ) -> Self {
        Self { principal, records, places, writer, searcher, embeddings }
    }

    /// The intake of a request, if its caller may write there.
    pub fn intake<'a>(&'a self, call: &'a Call, folder: Option<&Path>) -> Result<Intake<'a>> {
        if !call.caller.is_person() {
            self.records.machine().consent.require(Switch::Remember)?;
        }
        match self.places.place(call, folder)? {
            place if place.privacy == Privacy::Off && !call.caller.is_person() => Err(Refusal::ProjectOff.into()),
            place => Ok(Intake::new(self, call, place)),
        }
    }

    /// The answer to a write that has been made under this idempotency key. A retry must get it before anything is
    /// checked, since that write has outdated what its caller saw.
    pub fn earlier_result(&self, request: Option<Id>, place: &Place) -> Result<Option<WriteResult>> {
        let Some(request) = request else { return Ok(None) };
        let events = Vec::from_iter(self.records.log().of_request(request)?.into_iter().filter_map(|event| event.body));
        let Some(Event::Learning(id, _)) = events.first() else { return Ok(None) };
        Ok(Some(WriteResult { learning: self.places.checked(*id, place)?, outcome: Outcome::of(&events), secrets: 0 }))
    }

    /// Submits a command about one learning, and embeds that learning before it returns.
    pub fn write_one(&self, call: &Call, intake: Intake, submission: Submission) -> Result<WriteResult> {
        let decided = self.writer.submit(call, submission)?;
        let id = subject_of(&decided)?;
        self.embeddings.await_model(call.deadline);
        self.embeddings.embed_now(id);
        Ok(WriteResult {
            learning: self.places.after(&decided, &intake.place)?,
            outcome: decided.outcome,
            secrets: intake.secrets,
        })
    }

    /// Starts watching the place's checkout, and creates a project for it if it has none.
    pub fn watch_place(&self, call: &Call, place: &mut Place) -> Result<Checkout> {
        if self.principal.is_on_server {
            return Err(Error::NoCheckouts);
        }
        let root = place.root_or_folder()?;
        let watched = |machine: &Machine| machine.checkout_at(&root.path).filter(|c| c.mark == root.mark).cloned();
        if watched(&place.machine).is_none() {
            let commands = self.places.commands_to_watch(&root);
            self.writer.submit_each(call, commands)?;
            place.machine = self.records.machine();
        }
        let replaced = || Error::Folder { path: root.path.clone(), why: "it was replaced during the request".into() };
        let checkout = watched(&place.machine).ok_or_else(replaced)?;
        place.privacy = place.privacy.max(place.machine.privacy(Some(checkout.project)));
        (place.root, place.checkout) = (Some(root), Some(checkout.clone()));
        Ok(checkout)
    }

    pub fn watch(&self, call: &Call, folder: &Path) -> Result<Checkout> {
        let mut place = self.intake(call, Some(folder))?.place;
        self.watch_place(call, &mut place)
    }
}
