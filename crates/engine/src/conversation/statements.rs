//! Keeps the unmistakable statements of a message, in the person's own words. The rest of the prompt is not kept.
//!
//! Invariant: a statement belongs to its speaker, and to this project unless they say otherwise. Saying "we" does not
//! make it a team's standard.

use tacit_access::{Error, Result, request_id};
use tacit_conversation::notes;
use tacit_conversation::notes::Note;
use tacit_intake::{Intake, ReachChoice, StatementInput};
use tacit_knowledge::{
    Caller, Event, Id, Kind, Learning, LearningEvent, Outcome, Privacy, RestatePolicy, ReviewKind, Revision, Role,
};
use tacit_language::{ExplicitStatement as Said, Message};
use tacit_ledger::{Call, CommandResult, Submission};
use tacit_recall::{CheckedLearning, DeliveryState};

use crate::conversation::Exchange;

/// What came of one sentence.
struct KeptStatement {
    learning: CheckedLearning,
    notes: Vec<Note>,
    /// It repeats an existing rule.
    is_repeated: bool,
}

/// What came of a message.
#[derive(Default)]
pub struct PickedUp {
    pub learnings: Vec<CheckedLearning>,
    /// What the agent is asked about a rule that had to be said again.
    pub question: Option<String>,
}

impl Exchange<'_> {
    /// It cannot fail: the person is told of a sentence that was not kept, and the turn goes on.
    pub(super) fn pick_up(&mut self, prompt: &str, request: Option<&str>) -> PickedUp {
        let mut picked = PickedUp::default();
        for (n, said) in Message::read(prompt).statements().iter().enumerate() {
            match self.keep_statement(said, request_id(self.call, &format!("pick {n}"), request)) {
                Err(error) => {
                    let refusal = if let Error::Refused(refusal) = &error { Some(refusal) } else { None };
                    self.with_tally(|tally| tally.notes.push(notes::not_kept(said.text, refusal, &error.to_string())));
                }
                Ok(KeptStatement { learning, notes, is_repeated }) => {
                    let question = is_repeated.then(|| self.ask_about(&learning.learning));
                    picked.question = picked.question.or(question.filter(|_| learning.learning.guards.is_empty()));
                    self.with_tally(|tally| {
                        tally.notes.extend(notes);
                        // The agent has just read this fact in the prompt. A rule is still given, so that it is known
                        // as one.
                        if learning.learning.kind == Kind::Fact {
                            tally.given.add(&learning, DeliveryState::Sure);
                        }
                    });
                    picked.learnings.push(learning);
                }
            }
        }
        picked
    }

    /// For a prompt that a script may have written. Its rules wait for a person, and nothing else of it is kept.
    pub(super) fn propose_rules(&mut self, prompt: &str, request: Option<&str>) -> PickedUp {
        let call = Call::new(Caller { role: Role::Agent, ..self.call.caller });
        let mut picked = PickedUp::default();
        for (n, said) in Message::read(prompt).statements().iter().enumerate().filter(|(_, said)| said.is_rule) {
            // A script may not choose the rule's reach.
            let statement = StatementInput { reach: None, ..self.statement(said) };
            match self.submit_statement(&call, statement, request_id(self.call, &format!("pick {n}"), request)) {
                Ok((decided, checked)) if decided.outcome == Outcome::Added && !decided.is_retry => {
                    self.with_tally(|tally| tally.notes.push(notes::proposed(&checked.learning)));
                    picked.learnings.push(checked);
                }
                Ok(_) => {}
                Err(error) => tracing::debug!(%error, "a rule of an unattended prompt was not proposed"),
            }
        }
        picked
    }

    fn statement(&self, said: &Said) -> StatementInput {
        let is_everywhere = said.is_for_every_project && self.place.privacy == Privacy::On;
        StatementInput {
            text: said.text.into(),
            quote: Some(said.said.into()),
            reach: is_everywhere.then_some(ReachChoice::Everywhere),
            reads_as: Some(if said.is_rule { Kind::Rule } else { Kind::Fact }),
            picked_up: true,
            ..StatementInput::default()
        }
    }

    fn submit_statement(
        &mut self,
        call: &Call,
        statement: StatementInput,
        request: Option<Id>,
    ) -> Result<(CommandResult, CheckedLearning)> {
        let mut intake = Intake::new(&self.service.write_path, call, self.place.clone());
        let command = intake.statement(statement, RestatePolicy::RevivesUnlessRemoved)?;
        self.place = intake.place;
        let decided = self.service.writer.submit(call, Submission { command, request })?;
        let checked = self.service.places.after(&decided, &self.place)?;
        self.service.embeddings.embed_now(checked.learning.id);
        Ok((decided, checked))
    }

    fn keep_statement(&mut self, said: &Said, request: Option<Id>) -> Result<KeptStatement> {
        let (decided, checked) = self.submit_statement(&self.patient_call(), self.statement(said), request)?;
        let learning = &checked.learning;
        let is_news = decided.outcome == Outcome::Added || self.has_just_changed(learning)?;
        // Saying it twice in one conversation, as after a rewind, does not mean that it was broken.
        let is_first = self.with_tally(|tally| tally.stated.insert(learning.id));
        let is_repeated = !is_news && !decided.is_retry && is_first && learning.kind == Kind::Rule;
        if decided.is_retry || !is_news {
            return Ok(KeptStatement { learning: checked, notes: Vec::new(), is_repeated });
        }
        let find = |id: Option<Id>| Some(self.service.places.checked(id?, &self.place).ok()?.learning);
        let replaced = find(learning.supersedes.as_ref().map(|supersession| supersession.earlier))
            .filter(|earlier| earlier.superseded_by == Some(learning.id));
        let mut notes = vec![notes::kept(learning, replaced.as_deref(), &self.service.records.machine())];
        let asked = |concern| learning.reviews.iter().find(|review| review.concern == concern);
        let doubt = asked(ReviewKind::Contradiction)
            .and_then(|review| Some(notes::doubt(&*find(review.other)?, review.id(learning.id))));
        let widening =
            asked(ReviewKind::Widening).map(|review| notes::widening(&review.reason, review.id(learning.id)));
        let is_teams = said.is_rule && said.is_ours && self.call.caller.member_access.is_some();
        notes.extend(doubt.or(widening).or_else(|| is_teams.then(notes::how_to_make_standard)));
        Ok(KeptStatement { learning: checked, notes, is_repeated })
    }

    /// Whether the last command changed its status or its guards, or made it supersede another learning.
    fn has_just_changed(&self, learning: &Learning) -> Result<bool> {
        let latest = self.service.records.log().latest_about(learning.id, learning.stream, u64::MAX, 4)?;
        let just_now = latest.into_iter().filter(|event| event.envelope.time == learning.updated);
        Ok(just_now.filter_map(|event| event.body).any(|event| {
            matches!(
                event,
                Event::Learning(
                    _,
                    LearningEvent::StatusChanged(_)
                        | LearningEvent::Supersedes(_)
                        | LearningEvent::Revised(Revision { guards: Some(_), .. })
                )
            )
        }))
    }
}
