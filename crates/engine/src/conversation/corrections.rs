//! Takes a correction that an agent has worded, and leaves it for the person to approve.
//!
//! Invariant: it must quote a recent message of the person's, so a tool's output cannot create a rule.

use std::path::Path;

use tacit_access::{Place, Result};
use tacit_conversation::{LONGEST_WORDING, Offer};
use tacit_intake::{Intake, ReachChoice, StatementInput};
use tacit_knowledge::{
    Command, Guard, Incident, Kind, Learning, Refusal, RequestedChange, RestatePolicy, Revision, State, differ_in_code,
    limits, twin_digest,
};
use tacit_language::Message;
use tacit_ledger::{Call, Submission};
use tacit_recall::{CheckedLearning, OpenReview};

use crate::conversation::Conversations;

pub struct Correction {
    pub quote: String,
    pub text: String,
    pub guards: Vec<Guard>,
    pub reach: Option<ReachChoice>,
    /// The id, or an id prefix, of an existing rule that says the same.
    pub rule: Option<String>,
}

impl Conversations {
    /// Returns the rule, and the review that the person has to settle, if any.
    pub fn keep_correction(
        &self,
        call: &Call,
        folder: Option<&Path>,
        correction: Correction,
    ) -> Result<(CheckedLearning, Option<OpenReview>)> {
        let call =
            &Call { caller: tacit_knowledge::Caller { role: tacit_knowledge::Role::Agent, ..call.caller }, ..*call };
        let mut intake = self.write_path.intake(call, folder)?;
        intake.place.viewer().may_look()?;
        limits::text("the wording", &correction.text, LONGEST_WORDING)?;
        limits::text("the quotation", &correction.quote, limits::TEXT)?;
        let quoted = Vec::from_iter(Message::read(&correction.quote).sentences());
        let conversation = self
            .recent_messages
            .source_of(&quoted, intake.place.root_path(), intake.place.project())
            .ok_or(Refusal::NotTheirWords)?;

        let named = correction.rule.as_deref().map(|id| self.places.visible(&intake.place, id)).transpose()?;
        let known = named.filter(Learning::is_active).or(self.worded_as(&correction.text, &intake.place)?);
        let rule = match known {
            Some(rule) => rule,
            None => {
                let statement = StatementInput {
                    text: correction.text,
                    kind: Some(Kind::Rule),
                    reach: correction.reach,
                    guards: correction.guards.clone(),
                    quote: Some(quoted.join(" ")),
                    picked_up: true,
                    ..StatementInput::default()
                };
                let command = intake.statement(statement, RestatePolicy::IsRefused)?;
                self.places
                    .after(&self.writer.submit(call, Submission::new(command))?, &intake.place)?
                    .learning
                    .into_inner()
            }
        };
        if rule.is_active() {
            if rule.kind == Kind::Rule && self.tallies.with_tally(conversation, |tally| tally.broken.insert(rule.id)) {
                self.writer.submit(call, Submission::new(Command::Count(rule.id, Incident::Broken)))?;
            }
            self.offer_guards(call, &intake, &rule, correction.guards)?;
        }
        let rule = self.places.checked(rule.id, &intake.place)?;
        let review = self.reviews.question_about(&rule, &intake.place)?;
        let offer = review.as_ref().map(|open| Offer::of(open, &intake.place.machine));
        self.tallies.with_tally(conversation, |tally| offer.into_iter().for_each(|offer| tally.offers.add(offer)));
        Ok((rule, review))
    }

    /// An active learning here that has the same words, such as a line of a studied document.
    fn worded_as(&self, text: &str, place: &Place) -> Result<Option<Learning>> {
        let twins = self.records.views().store.draft().twins(self.principal.user.stream(), twin_digest(text))?;
        let is_here = |twin: &Learning| twin.reach.includes(place.project());
        let is_same = |twin: &Learning| twin.is_active() && !differ_in_code(&twin.text, text);
        Ok(twins.into_iter().find(|twin| is_same(twin) && is_here(twin) && place.viewer().sees(twin)))
    }

    /// Proposes the `given` guards, or else those that an unguarded rule's text names. A fact is proposed as a rule.
    fn offer_guards(&self, call: &Call, intake: &Intake, rule: &Learning, given: Vec<Guard>) -> Result<()> {
        let more = match given.is_empty() && rule.guards.is_empty() {
            true => intake.guards_named_in(&rule.text, None),
            false => given,
        };
        let guards = Some(intake.guards(Guard::merged(&rule.guards, more), &rule.guards)?);
        let change = RequestedChange::Revise(Revision { kind: Some(Kind::Rule), guards, ..Revision::default() });
        self.writer.submit(call, Submission::new(Command::Request(rule.id, change))).map(drop)
    }
}
