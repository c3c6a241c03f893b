//! Keeps, changes and forgets learnings, and takes in observations.

use std::path::Path;
use std::sync::Arc;

use tacit_access::{Places, Records, Result, Seen, Writer, request_id, subject_of};
use tacit_curation::Schedule;
use tacit_embedding::Embeddings;
use tacit_intake::{Amendment, ConfirmMode, StatementInput, ToolReport, WritePath, WriteResult};
use tacit_knowledge::{
    Command, Confirmation, Id, Kind, Learning, Outcome, Privacy, Refusal, RequestedChange, RestatePolicy, ReviewKind,
    State, Switch, check_revision,
};
use tacit_ledger::{Call, CommandResult, Submission};
use tacit_recall::CheckedLearning;

#[derive(Default)]
pub struct ConfirmRequest {
    pub text: Option<String>,
    /// These take the place of the anchors that are gone, and of the outdated ones in the same files.
    pub cites: Vec<String>,
    pub seen: Seen,
}

pub enum ConfirmOutcome {
    Written(Box<WriteResult>),
    /// The learning as it still is, and the review that waits for a person.
    Waits(Box<CheckedLearning>, Option<Id>),
}

/// One change to many learnings.
pub enum BatchChange {
    Forget,
    Restore,
    Amend(Box<Amendment>),
}

/// Writes what callers state, change or observe.
pub struct Remembering {
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) write_path: Arc<WritePath>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) schedule: Arc<Schedule>,
}

impl Remembering {
    /// `request` is the caller's idempotency key, here and in the other writes. It also names the action for an undo.
    pub fn remember(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        statement: StatementInput,
    ) -> Result<WriteResult> {
        let call = &call.named(request);
        let mut intake = self.write_path.intake(call, folder)?;
        let command = intake.statement(statement, RestatePolicy::Revives)?;
        self.write_path.write_one(call, intake, Submission { command, request: request_id(call, "remember", request) })
    }

    /// Keeps each valid statement. Their vectors are made in the background.
    pub fn remember_all(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        statements: Vec<StatementInput>,
    ) -> Result<Vec<Result<(Id, Outcome)>>> {
        let call = &call.named(request);
        let mut intake = self.write_path.intake(call, folder)?;
        let submissions = statements.into_iter().enumerate().map(|(n, statement)| {
            let mut said = intake.remember(statement, RestatePolicy::IsRefused)?;
            // An erased text must stay erased if it returns with a paragraph added, such as an import's description.
            let start = said.text.rsplit_once("\n\n").map(|(start, _)| self.records.erasure_digest(start));
            if let Some(start) = start
                && self.records.views().store.draft().erased_at(call.caller.stream(said.scope)?, start)?.is_some()
            {
                said.erasure_digest = start;
            }
            let command = Command::Remember(Box::new(said));
            Ok(Submission { command, request: request_id(call, &format!("remember {n}"), request) })
        });
        let answers = self.writer.submit_good(call, submissions.collect());
        self.embeddings.wake();
        Ok(answers?
            .into_iter()
            .map(|answer| answer.and_then(|decided| Ok((subject_of(&decided)?, decided.outcome))))
            .collect())
    }

    pub fn edit(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        id: &str,
        amendment: Amendment,
        seen: Seen,
    ) -> Result<WriteResult> {
        call.caller.must_be_person("edit a learning")?;
        let (call, request) = (&call.named(request), request_id(call, "edit", request));
        let mut intake = self.write_path.intake(call, folder)?;
        if let Some(earlier) = self.write_path.earlier_result(request, &intake.place)? {
            return Ok(earlier);
        }
        let (learning, vouches) = (self.places.find(call, id)?, amendment.still_holds);
        self.check_revision(call, learning.id, seen)?;
        let command = Command::Edit(learning.id, intake.edit(&learning, amendment)?);
        if vouches {
            self.places.check_sources(&intake.place, &learning, seen)?;
        }
        let command = command.if_unchanged(learning.id, seen.revision);
        self.write_path.write_one(call, intake, Submission { command, request })
    }

    /// Refuses a write on an old revision early, since its input may make sense only for that revision.
    fn check_revision(&self, call: &Call, id: Id, seen: Seen) -> Result<()> {
        let check = |revision| check_revision(&self.records.views().store.draft(), &call.caller, id, revision);
        Ok(seen.revision.map_or(Ok(()), check)?)
    }

    /// Each item is an id, and the revision that the caller saw. One that is refused does not hold up the others.
    pub fn edit_all(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        items: Vec<(String, Option<u64>)>,
        change: &BatchChange,
    ) -> Result<Vec<Result<(Id, Outcome)>>> {
        call.caller.must_be_person("edit a learning")?;
        let call = &call.named(request);
        let mut intake = self.write_path.intake(call, folder)?;
        // What is wrong with the reach is wrong for every item.
        if let BatchChange::Amend(amendment) = change {
            intake.locate(amendment.reach.clone(), &[])?;
        }
        let submissions = items.into_iter().map(|(id, revision)| {
            let learning = self.places.find(call, &id)?;
            let command = match change {
                BatchChange::Forget => Command::Forget(learning.id),
                BatchChange::Restore => Command::Restore(learning.id),
                BatchChange::Amend(amendment) => {
                    Command::Edit(learning.id, intake.edit(&learning, *amendment.clone())?)
                }
            };
            let request = request_id(call, &format!("edit {}", learning.id), request);
            Ok(Submission { command: command.if_unchanged(learning.id, revision), request })
        });
        let answers = self.writer.submit_good(call, submissions.collect());
        self.embeddings.wake();
        Ok(answers?.into_iter().map(|answer| answer.and_then(|one| Ok((subject_of(&one)?, one.outcome)))).collect())
    }

    pub fn forget(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        id: &str,
        seen: Seen,
    ) -> Result<WriteResult> {
        call.caller.must_be_person("forget a learning")?;
        let (call, id) = (&call.named(request), self.places.find(call, id)?.id);
        let command = Command::Forget(id).if_unchanged(id, seen.revision);
        let submission = Submission { command, request: request_id(call, "forget", request) };
        self.write_path.write_one(call, self.write_path.intake(call, folder)?, submission)
    }

    /// Asks a person to confirm an amendment, or without one a forget. Returns the review's id, or `None` if
    /// there is nothing to change.
    pub fn request_change(
        &self,
        call: &Call,
        folder: Option<&Path>,
        id: &str,
        amendment: Option<Amendment>,
    ) -> Result<Option<Id>> {
        let mut intake = self.write_path.intake(call, folder)?;
        let learning = self.places.visible(&intake.place, id)?;
        let id = learning.id;
        let change = match amendment {
            Some(amendment) => RequestedChange::Revise(intake.edit(&learning, amendment)?.revision),
            None => RequestedChange::Forget,
        };
        let reviews = self
            .places
            .after(&self.writer.submit(call, Submission::new(Command::Request(id, change)))?, &intake.place)?
            .learning
            .into_inner()
            .reviews;
        Ok(reviews.iter().find(|review| review.concern == ReviewKind::Request).map(|review| review.id(id)))
    }

    pub fn restore(&self, call: &Call, folder: Option<&Path>, request: Option<&str>, id: &str) -> Result<WriteResult> {
        call.caller.must_be_person("undo a forget")?;
        let call = &call.named(request);
        let submission = Submission {
            command: Command::Restore(self.places.find(call, id)?.id),
            request: request_id(call, "restore", request),
        };
        self.write_path.write_one(call, self.write_path.intake(call, folder)?, submission)
    }

    /// Keeps each valid report. One that was kept before is [`Outcome::Unchanged`].
    pub fn observe(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        reports: Vec<ToolReport>,
    ) -> Result<Vec<Result<(Id, Outcome)>>> {
        self.records.machine().consent.require(Switch::Remember)?;
        let mut intake = self.write_path.intake(call, folder)?;
        if intake.place.privacy == Privacy::Off {
            return Err(Refusal::ProjectOff.into());
        }
        let submissions = reports.into_iter().enumerate().map(|(n, report)| {
            let submission = intake.report(report, &[])?;
            if let Command::Observe(observation) = &submission.command {
                self.schedule.notice(observation);
            }
            let request = submission.request.or_else(|| request_id(call, &format!("observe {n}"), request));
            Ok(Submission { request, ..submission })
        });
        let outcome = |decided: CommandResult| {
            Ok((subject_of(&decided)?, if decided.is_retry { Outcome::Unchanged } else { decided.outcome }))
        };
        Ok(self
            .writer
            .submit_good(call, submissions.collect())?
            .into_iter()
            .map(|answer| answer.and_then(outcome))
            .collect())
    }

    pub fn confirm(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        id: &str,
        ConfirmRequest { text, cites, seen }: ConfirmRequest,
    ) -> Result<ConfirmOutcome> {
        let (call, request) = (&call.named(request), request_id(call, "confirm", request));
        let mut intake = self.write_path.intake(call, folder)?;
        let known = self.places.visible(&intake.place, id)?;
        if let Some(earlier) = self.write_path.earlier_result(request, &intake.place)? {
            return Ok(ConfirmOutcome::Written(Box::new(earlier)));
        }
        self.check_revision(call, known.id, seen)?;
        let text = text.map(|text| intake.text("the text", &text)).transpose()?.filter(|text| *text != known.text);
        let cited = intake.resolve(&cites)?;
        // If the new text needs a person, so do the anchors. Otherwise the old text would count as fresh.
        let leaves_project = intake.place.privacy != Privacy::On && known.origin.project != intake.place.project();
        let needs_person = known.is_stated() || known.kind == Kind::Rule || leaves_project;
        if text.is_some() && !call.caller.is_person() && needs_person {
            let review = self.request_change(call, folder, id, Some(Amendment { text, ..Amendment::default() }))?;
            return Ok(ConfirmOutcome::Waits(Box::new(self.places.checked(known.id, &intake.place)?), review));
        }
        let vouching = if text.is_some() { ConfirmMode::NewWords } else { ConfirmMode::SameWords };
        let reworded = Learning { text: text.clone().unwrap_or_else(|| known.text.clone()), ..known };
        let cited = intake.finish(cited)?;
        let confirmation = Confirmation { text, ..intake.anchors_with(&reworded, vouching, cited)? };
        self.places.check_sources(&intake.place, &reworded, seen)?;
        let command = Command::Confirm(reworded.id, confirmation).if_unchanged(reworded.id, seen.revision);
        let submission = Submission { command, request };
        Ok(ConfirmOutcome::Written(Box::new(self.write_path.write_one(call, intake, submission)?)))
    }
}
