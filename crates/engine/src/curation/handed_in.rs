//! Keeps a lesson that an agent hands in.

use std::path::Path;

use tacit_access::{Error, Result, request_id};
use tacit_curation::handed_in::AgentExplanation;
use tacit_curation::{FinishedEpisode, closed_by_last};
use tacit_intake::{StatementInput, WriteResult};
use tacit_knowledge::{
    Batch, Caller, Command, Id, Kind, Observation, Outcome, Proposal, RestatePolicy, Role, Scope, Stance,
};
use tacit_ledger::{Call, Submission};

use crate::curation::Curator;

/// A lesson as the agent sent it.
pub struct AgentLesson {
    pub text: String,
    pub cause: String,
    pub mechanism: String,
    pub scope: Option<Scope>,
    pub cites: Vec<String>,
    pub episode: Option<String>,
    pub error: Option<String>,
    pub bank: Option<String>,
}

impl Curator {
    /// Where the built-in assessor draws a fix from the same episode, the two become one learning.
    pub fn hand_in(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        lesson: AgentLesson,
    ) -> Result<WriteResult> {
        // A lesson is an agent's conclusion, whoever passes it on.
        let call = &Call { caller: Caller { role: Role::Agent, ..call.caller }, ..*call };
        let mut intake = self.write_path.intake(call, folder)?;
        let account = AgentExplanation {
            text: intake.text("the text", &lesson.text)?,
            cause: if lesson.cause.trim().is_empty() {
                String::new()
            } else {
                intake.text("the cause", &lesson.cause)?
            },
            mechanism: intake.text("the mechanism", &lesson.mechanism)?,
        };
        let episode = lesson.episode.as_deref().map(|id| self.episode(id, intake.place.project())).transpose()?;
        let is_plain =
            lesson.scope.is_none_or(|scope| scope == Scope::User) && lesson.cites.is_empty() && lesson.bank.is_none();
        if let Some((success, closed)) = episode.as_ref().filter(|_| is_plain && self.may_curate())
            && let Some(id) = self.reword_fix(call, &account, success, closed)?
        {
            let learning = self.places.checked(id, &intake.place)?;
            let outcome =
                if learning.learning.created == learning.learning.updated { Outcome::Added } else { Outcome::Updated };
            return Ok(WriteResult { learning, outcome, secrets: intake.secrets });
        }

        let statement = StatementInput {
            text: account.with_cause(),
            kind: Some(Kind::Fact),
            scope: lesson.scope,
            cites: lesson.cites,
            bank: lesson.bank,
            picked_up: true,
            ..StatementInput::default()
        };
        let mut said = intake.remember(statement, RestatePolicy::IsRefused)?;
        said.review = intake.review_of(&[&account.text, &account.cause, &account.mechanism]);
        said.lesson = Some(match episode {
            Some((success, closed)) => {
                let support = success.as_evidence(Stance::Supports);
                let evidence = closed.episode.0.iter().map(|id| support.about(*id)).collect();
                (Box::new(account.lesson(said.project, Some(&closed.error), closed.fix)), evidence)
            }
            None => {
                let error = lesson.error.map(|error| tacit_redact::mask(&error).text);
                (Box::new(account.lesson(said.project, error.as_deref(), None)), Vec::new())
            }
        });
        let command = Command::Remember(Box::new(said));
        self.write_path.write_one(call, intake, Submission { command, request: request_id(call, "lesson", request) })
    }

    /// The success with this id, and the episode that it ended. It must be in the caller's project.
    fn episode(&self, id: &str, project: Option<Id>) -> Result<(Observation, FinishedEpisode)> {
        let unknown = || Error::UnknownEpisode(tacit_redact::mask(id).text);
        let recorded = self.records.own_observation(Id::parse(id.trim()).ok_or_else(unknown)?)?.ok_or_else(unknown)?;
        let position = recorded.envelope.cursor.position;
        let success = recorded.into_observation().filter(|seen| seen.project == project).ok_or_else(unknown)?;
        let closed =
            closed_by_last(&self.context(&self.records.machine()), self.records.thread_until(&success, position)?);
        Ok((success, closed.ok_or_else(unknown)?))
    }

    /// Gives the episode's fix the agent's words. `None` if there is no fix, or the gate refuses the words.
    fn reword_fix(
        &self,
        call: &Call,
        account: &AgentExplanation,
        success: &Observation,
        closed: &FinishedEpisode,
    ) -> Result<Option<Id>> {
        let machine = self.records.machine();
        let fix = closed.fix.clone().and_then(|fix| account.rewording(&self.context(&machine), success, fix));
        let Some(mut fix) = fix else { return Ok(None) };
        let batch =
            Batch { observations: fix.evidence.iter().filter_map(|e| e.observation()).collect(), ..Batch::default() };
        let mechanism = fix.lesson.mechanism.clone();
        let known = self.records.lessons()?.into_iter().filter_map(|learning| learning.lesson);
        let same =
            known.into_iter().find(|known| known.topics().any(|topic| fix.lesson.topics().any(|own| own == topic)));
        let topic = same.map_or(fix.lesson.topic, |known| known.topic);
        fix.lesson.topic = topic;
        self.propose(call, vec![Proposal::Learn(Box::new(fix))], batch)?;
        // Check that the words were stored. The gate skips a fix that a person has stated, and a repeated call.
        let has_these_words = |learning: &tacit_knowledge::Learning| {
            learning.lesson.as_ref().is_some_and(|lesson| lesson.topic == topic && lesson.mechanism == mechanism)
        };
        Ok(self.records.lessons()?.into_iter().find(has_these_words).map(|learning| learning.id))
    }
}
