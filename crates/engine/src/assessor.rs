//! Runs the outside assessor, within the day's limits.
//!
//! Invariant: a request is in the log before it is sent.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tacit_access::{LedgerError, Principal, Records, Result, Writer};
use tacit_assessors::{Attempt, Fault, Question};
use tacit_knowledge::{AssessorRequest, Command, CurationEvent, Id};
use tacit_ledger::{Submission, now};

use crate::background::Shutdown;
use crate::settings::EngineSettings;

/// The first limit on an answer's tokens. It is raised each time that the model runs out.
const FIRST_ANSWER_TOKENS: u32 = 1_000;
const MOST_ANSWER_TOKENS: u32 = 32_000;

/// Why a run gave nothing to use.
pub struct AssessorFailure {
    pub why: String,
    /// The batch may have caused it, so another batch could succeed.
    pub is_caused_by_batch: bool,
    pub retry_after: Option<Duration>,
}

impl AssessorFailure {
    pub fn of_batch(why: &str) -> Self {
        Self { why: why.into(), is_caused_by_batch: true, retry_after: None }
    }
}

impl From<Fault> for AssessorFailure {
    fn from(fault: Fault) -> Self {
        let is_caused_by_batch = matches!(fault, Fault::NotJson | Fault::CutOff | Fault::TooLarge | Fault::Failed(_));
        let retry_after = if let Fault::RateLimited { retry_after } = fault { retry_after } else { None };
        Self { why: fault.to_string(), is_caused_by_batch, retry_after }
    }
}

/// Sends prompts to the outside assessor, and records what they cost.
pub struct AssessorClient {
    pub(crate) settings: Arc<EngineSettings>,
    pub(crate) principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) shutdown: Arc<Shutdown>,
    /// How many tokens the last answer needed, beyond its prompt.
    pub(crate) answer_tokens: Mutex<u32>,
}

impl AssessorClient {
    /// Asks the outside assessor, within the day's limits. Before each run it logs the most that the run can cost.
    /// Afterwards it logs the real cost.
    pub(crate) fn send(
        &self,
        prompt: &str,
        schema: &Value,
        observations: Vec<Id>,
        learnings: Vec<Id>,
    ) -> Result<std::result::Result<Value, AssessorFailure>> {
        let (settings, assessor) = (&self.settings.curation, self.settings.curation.assessor());
        let Some((outside, destination)) = settings.outside.as_ref().zip(assessor.destination()) else {
            return Ok(Err(AssessorFailure::of_batch("none is set up")));
        };
        let record = |event| {
            self.writer.submit(
                &self.principal.assessor_call(),
                Submission::new(Command::RecordCuration(assessor.clone(), event)),
            )
        };
        let cancelled = || self.shutdown.is_requested() || !settings.is_allowed(&self.records.machine());
        // Three bytes to a token is a high estimate, so it errs towards spending less.
        let prompt_tokens = (prompt.len() + schema.to_string().len()) as u64 / 3;
        let _consulting = self.shutdown.assessors.begin();
        let mut wanted = FIRST_ANSWER_TOKENS.max(*self.answer_tokens.lock());
        loop {
            // Held until the run is on record, so that two runs cannot both take the last of the day's tokens.
            let reserving = self.answer_tokens.lock();
            let (began, (runs, spent)) = (now(), self.records.curation_progress()?.spent_on(now()));
            let left = settings.limits.tokens_a_day.saturating_sub(spent).saturating_sub(prompt_tokens);
            // Codex and Claude Code take no token limit, so require as many tokens as the last run used.
            let least = if outside.takes_a_limit() || runs == 0 { FIRST_ANSWER_TOKENS } else { wanted };
            if runs >= settings.limits.runs_a_day || left < least.into() {
                let why = format!("today's limit is reached ({runs} runs, up to {spent} tokens)");
                return Ok(Err(AssessorFailure {
                    why,
                    is_caused_by_batch: false,
                    retry_after: Some(Duration::from_hours(6)),
                }));
            }
            let most_tokens = left.min(wanted.into()) as u32;
            let reserved = prompt_tokens + u64::from(most_tokens);
            record(CurationEvent::Sent(AssessorRequest {
                assessor: assessor.name().into(),
                destination: destination.clone(),
                observations: observations.clone(),
                learnings: learnings.clone(),
                tokens: reserved,
            }))?;
            drop(reserving);

            let timeout = settings.limits.run_time;
            let Attempt { answer, tokens } =
                outside.ask(&Question { prompt, schema, most_tokens, timeout, cancelled: &cancelled });
            // What was reserved yesterday cannot be given back today.
            if let Some(used) = tokens.filter(|_| now().day() == began.day()) {
                record(CurationEvent::Charged { reserved, used })?;
            }
            match tokens {
                Some(used) if !outside.takes_a_limit() => {
                    *self.answer_tokens.lock() = used.saturating_sub(prompt_tokens).try_into().unwrap_or(u32::MAX)
                }
                _ if answer.is_ok() => *self.answer_tokens.lock() = wanted,
                _ => {}
            }
            match answer {
                Err(Fault::Cancelled) if self.shutdown.is_requested() => return Err(LedgerError::Stopping.into()),
                Err(Fault::CutOff) if wanted < MOST_ANSWER_TOKENS => wanted = MOST_ANSWER_TOKENS.min(wanted * 4),
                answer => return Ok(answer.map_err(AssessorFailure::from)),
            }
        }
    }
}
