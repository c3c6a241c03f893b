//! The writes that callers can ask for.

use std::path::Path;

use tacit_knowledge::{
    Capture, Command, Concern, Id, Outcome, Privacy, Refusal, Restating, State, Switch, Wish, erasure_digest,
};
use tacit_ledger::{Decided, Submission};

use crate::intake::Intake;
use crate::place::Place;
use crate::{Amendment, Call, Checked, Engine, Report, Result, Statement};

#[derive(Debug)]
pub struct Written {
    pub learning: Checked,
    pub outcome: Outcome,
    /// How many secrets were masked in what was said.
    pub secrets: usize,
}

impl Engine {
    /// `request` is the caller's idempotency key, here and in the other writes.
    pub fn remember(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        statement: Statement,
    ) -> Result<Written> {
        let mut intake = self.intake(call, folder)?;
        let command = intake.statement(statement, Restating::Revives)?;
        self.write_one(call, intake, Submission { command, request: request_id(call, "remember", request) })
    }

    /// Keeps each statement that is good. Their vectors are made in the background.
    pub fn remember_all(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        statements: Vec<Statement>,
    ) -> Result<Vec<Result<(Id, Outcome)>>> {
        let mut intake = self.intake(call, folder)?;
        let submissions = statements.into_iter().enumerate().map(|(n, statement)| {
            let mut said = intake.remember(statement, Restating::IsRefused)?;
            // An erased text stays so with a paragraph added, as an imported memory has with its description.
            let start =
                said.text.rsplit_once("\n\n").map(|(start, _)| erasure_digest(self.ledger.log().erasure_key(), start));
            if let Some(start) = start
                && self.ledger.views().store.draft().erased_at(call.caller.stream(said.scope)?, start)?.is_some()
            {
                said.erasure_digest = start;
            }
            let command = Command::Remember(Box::new(said));
            Ok(Submission { command, request: request_id(call, &format!("remember {n}"), request) })
        });
        let answers = self.submit_good(call, submissions.collect());
        self.meaning.wake();
        Ok(answers?
            .into_iter()
            .map(|answer| answer.and_then(|decided| Ok((subject(&decided)?, decided.outcome))))
            .collect())
    }

    pub fn edit(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        id: &str,
        amendment: Amendment,
    ) -> Result<Written> {
        call.caller.must_be_person("edit a learning")?;
        let mut intake = self.intake(call, folder)?;
        let learning = self.find(call, id)?;
        let command = Command::Edit(learning.id, intake.edit(&learning, amendment)?);
        self.write_one(call, intake, Submission { command, request: request_id(call, "edit", request) })
    }

    pub fn forget(&self, call: &Call, folder: Option<&Path>, request: Option<&str>, id: &str) -> Result<Written> {
        call.caller.must_be_person("forget a learning")?;
        let submission = Submission {
            command: Command::Forget(self.find(call, id)?.id),
            request: request_id(call, "forget", request),
        };
        self.write_one(call, self.intake(call, folder)?, submission)
    }

    /// Leaves an amendment, or without one a forget, for a person to confirm. Returns the review's id, unless the
    /// learning already is as wished.
    pub fn request_change(
        &self,
        call: &Call,
        folder: Option<&Path>,
        id: &str,
        amendment: Option<Amendment>,
    ) -> Result<Option<Id>> {
        let mut intake = self.intake(call, folder)?;
        let learning = self.visible(&intake.place, id)?;
        let id = learning.id;
        let wish = match amendment {
            Some(amendment) => Wish::Revise(intake.edit(&learning, amendment)?.revision),
            None => Wish::Forget,
        };
        let reviews = self
            .after(&self.submit(call, Submission::new(Command::Request(id, wish)))?, &intake.place)?
            .learning
            .into_inner()
            .reviews;
        Ok(reviews.iter().find(|review| review.concern == Concern::Request).map(|review| review.id(id)))
    }

    pub fn restore(&self, call: &Call, folder: Option<&Path>, request: Option<&str>, id: &str) -> Result<Written> {
        call.caller.must_be_person("undo a forget")?;
        let submission = Submission {
            command: Command::Restore(self.find(call, id)?.id),
            request: request_id(call, "restore", request),
        };
        self.write_one(call, self.intake(call, folder)?, submission)
    }

    /// Keeps each report that is good. One that was kept before is [`Outcome::Unchanged`].
    pub fn observe(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        reports: Vec<Report>,
    ) -> Result<Vec<Result<(Id, Outcome)>>> {
        self.machine().consent.require(Switch::Remember)?;
        let mut intake = self.intake(call, folder)?;
        if intake.place.privacy == Privacy::Off {
            return Err(Refusal::ProjectOff.into());
        }
        let submissions = reports.into_iter().enumerate().map(|(n, report)| {
            let submission = intake.report(report)?;
            if let Command::Observe(observation) = &submission.command {
                self.curator.notice(observation);
            }
            let request = submission.request.or_else(|| request_id(call, &format!("observe {n}"), request));
            Ok(Submission { request, ..submission })
        });
        let outcome = |decided: Decided| {
            Ok((subject(&decided)?, if decided.is_retry { Outcome::Unchanged } else { decided.outcome }))
        };
        Ok(self.submit_good(call, submissions.collect())?.into_iter().map(|answer| answer.and_then(outcome)).collect())
    }

    pub fn set_capture(&self, call: &Call, mut capture: Capture) -> Result<()> {
        capture.tool = crate::intake::name("the tool's name", capture.tool.to_lowercase())?;
        tacit_knowledge::limits::count(
            "fields",
            capture.input.len() + capture.attributes.len(),
            tacit_knowledge::limits::ATTRIBUTES,
        )?;
        capture
            .input
            .iter()
            .chain(&capture.attributes)
            .try_for_each(|field| crate::intake::name("a field's name", field.clone()).map(drop))?;
        self.submit(call, Submission::new(Command::SetCapture(capture))).map(drop)
    }

    pub fn reset_capture(&self, call: &Call, tool: &str) -> Result<()> {
        self.submit(call, Submission::new(Command::ResetCapture(tool.to_lowercase()))).map(drop)
    }

    /// `terms` are those that the person was shown.
    pub fn grant(&self, call: &Call, switch: Switch, terms: String) -> Result<()> {
        self.submit(call, Submission::new(Command::Grant(switch, terms, self.assessor()))).map(drop)
    }

    pub fn revoke(&self, call: &Call, switch: Switch) -> Result<()> {
        self.submit(call, Submission::new(Command::Revoke(switch))).map(drop)
    }

    pub(crate) fn intake<'a>(&'a self, call: &'a Call, folder: Option<&Path>) -> Result<Intake<'a>> {
        if !call.caller.is_person() {
            self.machine().consent.require(Switch::Remember)?;
        }
        match self.place(call, folder)? {
            place if place.privacy == Privacy::Off && !call.caller.is_person() => Err(Refusal::ProjectOff.into()),
            place => Ok(Intake::new(self, call, place)),
        }
    }

    pub(crate) fn write_one(&self, call: &Call, intake: Intake, submission: Submission) -> Result<Written> {
        let decided = self.submit(call, submission)?;
        let id = subject(&decided)?;
        self.meaning.await_model(call.deadline);
        self.embed_now(id);
        Ok(Written {
            learning: self.after(&decided, &intake.place)?,
            outcome: decided.outcome,
            secrets: intake.secrets,
        })
    }

    /// The learning as a command has left it, or will once the team's server has taken it.
    pub(crate) fn after(&self, decided: &Decided, place: &Place) -> Result<Checked> {
        let Some(expected) = decided.queued.as_ref().and_then(|queued| queued.learning.clone()) else {
            return self.checked(subject(decided)?, place);
        };
        Ok(Checked {
            is_queued: true,
            ..Checked::written(expected, &self.ledger.views().store, &self.viewpoint(place))?
        })
    }

    /// Submits those that passed intake, and puts their answers back among the failures.
    pub(crate) fn submit_good(
        &self,
        call: &Call,
        submissions: Vec<Result<Submission>>,
    ) -> Result<Vec<Result<Decided>>> {
        let mut good = Vec::new();
        let places: Vec<Result<()>> =
            submissions.into_iter().map(|submission| submission.map(|s| good.push(s))).collect();
        let mut answers = self.submit_all(call, good)?.into_iter();
        Ok(places
            .into_iter()
            .filter_map(|place| place.map_or_else(|error| Some(Err(error)), |()| answers.next()))
            .collect())
    }
}

pub(crate) fn request_id(call: &Call, operation: &str, request: Option<&str>) -> Option<Id> {
    request.map(|request| Id::derive(&[operation.as_bytes(), &call.caller.user.id.0, request.as_bytes()]))
}

fn subject(decided: &Decided) -> Result<Id> {
    decided.subject.ok_or_else(|| crate::Error::WriteFailed("the command was about nothing".into()))
}
