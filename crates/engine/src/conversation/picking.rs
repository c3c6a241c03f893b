//! Keeps what a person says in passing: rules, facts and feedback. The rest of the prompt is not kept.
//!
//! Invariant: it is its speaker's, and for its project unless they say otherwise. A "we" makes no standard.

use std::collections::BTreeMap;

use tacit_classify::{Feedback, Pick, Picked, picks, work_of};
use tacit_curation::feedback;
use tacit_knowledge::{
    Batch, Caller, Command, Concern, Ending, Id, Kind, Learning, Outcome, Privacy, Restating, Role, Scope, ToolClass,
};
use tacit_ledger::{Decided, Submission};
use tacit_recall::Hold;

use super::{Note, Visit, notes};
use crate::intake::Intake;
use crate::writes::request_id;
use crate::{Call, Checked, ReachChoice, Report, Result, Statement};

/// What came of one sentence.
#[derive(Default)]
struct Kept {
    learning: Option<Id>,
    notes: Vec<Note>,
}

impl Visit<'_> {
    /// It cannot fail: the person is told of a sentence that was not kept, and the turn goes on.
    pub(super) fn pick_up(&mut self, prompt: &str, request: Option<&str>) -> Vec<Checked> {
        let asked_for = work_of(prompt);
        let earlier_work = self.with_tally(|tally| tally.work.take());
        let mut learnings = Vec::new();
        for (n, pick) in picks(prompt).into_iter().enumerate() {
            let request = request_id(self.call, &format!("pick {n}"), request);
            let kept = match &pick.what {
                Picked::Feedback(verdict) => {
                    let work = earlier_work.as_ref().or(asked_for.as_ref());
                    self.keep_feedback(&pick.sentence, verdict.clone(), work, request)
                }
                _ => self.keep_statement(&pick, request),
            };
            let not_kept = |error| Kept { notes: vec![notes::not_kept(&pick.sentence, &error)], ..Kept::default() };
            let kept = kept.unwrap_or_else(not_kept);
            let checked = kept.learning.and_then(|id| self.engine.checked(id, &self.place).ok());
            self.with_tally(|tally| {
                tally.notes.extend(kept.notes);
                // The agent has just read it in the prompt. A rule is still given, as the rule that it now is.
                let fact = checked.iter().filter(|checked| checked.learning.kind == Kind::Fact);
                fact.for_each(|checked| tally.given.add(checked, Hold::Sure));
            });
            learnings.extend(checked);
        }
        self.with_tally(|tally| tally.work = asked_for.or(earlier_work));
        learnings
    }

    /// For a prompt that a script may have written. Its rules wait for a person, and nothing else of it is kept.
    pub(super) fn propose_rules(&mut self, prompt: &str, request: Option<&str>) -> Vec<Checked> {
        let call = Call { caller: Caller { role: Role::Agent, ..self.call.caller }, deadline: None };
        let mut proposed = Vec::new();
        for (n, pick) in picks(prompt).iter().enumerate().filter(|(_, pick)| matches!(pick.what, Picked::Rule { .. })) {
            // Whoever wrote it cannot choose where it would apply.
            let statement = Statement { reach: None, ..self.statement(pick) };
            match self.submit_statement(&call, statement, request_id(self.call, &format!("pick {n}"), request)) {
                Ok((decided, checked)) if decided.outcome == Outcome::Added && !decided.is_retry => {
                    self.with_tally(|tally| tally.notes.push(notes::proposed(&checked.learning)));
                    proposed.push(checked);
                }
                Ok(_) => {}
                Err(error) => tracing::debug!(%error, "a rule of an unattended prompt was not proposed"),
            }
        }
        proposed
    }

    fn statement(&self, pick: &Pick) -> Statement {
        let is_open = self.place.privacy == Privacy::On;
        let reach = match pick.what {
            _ if pick.is_for_every_project && is_open => Some(ReachChoice::Everywhere),
            Picked::Rule { here: true, .. } if self.place.root.is_some() => Some(ReachChoice::Here),
            _ => None,
        };
        let kind = if matches!(pick.what, Picked::Rule { .. }) { Kind::Rule } else { Kind::Fact };
        Statement { text: pick.sentence.clone(), reach, reads_as: Some(kind), picked_up: true, ..Statement::default() }
    }

    fn submit_statement(
        &mut self,
        call: &Call,
        statement: Statement,
        request: Option<Id>,
    ) -> Result<(Decided, Checked)> {
        let mut intake = Intake::new(self.engine, call, self.place.clone());
        let command = intake.statement(statement, Restating::RevivesUnlessRemoved)?;
        self.place = intake.place;
        let decided = self.engine.submit(call, Submission { command, request })?;
        let checked = self.engine.after(&decided, &self.place)?;
        self.engine.embed_now(checked.learning.id);
        Ok((decided, checked))
    }

    fn keep_statement(&mut self, pick: &Pick, request: Option<Id>) -> Result<Kept> {
        let (decided, Checked { learning, .. }) =
            self.submit_statement(&self.patient_call(), self.statement(pick), request)?;
        let is_news = decided.outcome == Outcome::Added || self.has_just_changed(&learning)?;
        if decided.is_retry || !is_news {
            return Ok(Kept { learning: Some(learning.id), notes: Vec::new() });
        }
        let find = |id: Option<Id>| Some(self.engine.checked(id?, &self.place).ok()?.learning);
        let replaced = find(learning.supersedes.as_ref().map(|supersession| supersession.earlier))
            .filter(|earlier| earlier.superseded_by == Some(learning.id));
        let mut notes = vec![notes::kept(&learning, replaced.as_deref(), &self.engine.machine())];
        let doubt = learning.reviews.iter().find(|review| review.concern == Concern::Contradiction);
        let doubt = doubt.and_then(|review| Some(notes::doubt(&*find(review.other)?, review.id(learning.id))));
        let is_teams = matches!(pick.what, Picked::Rule { scope: Scope::Org, .. }) && self.call.caller.seat.is_some();
        notes.extend(doubt.or_else(|| offer_about(&learning)).or_else(|| is_teams.then(notes::how_to_make_standard)));
        Ok(Kept { learning: Some(learning.id), notes })
    }

    /// Whether the last command about it put it to use, or in another's place.
    fn has_just_changed(&self, learning: &Learning) -> Result<bool> {
        use tacit_knowledge::{Event, LearningEvent};
        let latest = self.engine.ledger.log().latest_about(learning.id, learning.stream, u64::MAX, 4)?;
        let mut just_now = latest.iter().filter(|event| event.envelope.time == learning.updated);
        Ok(just_now.any(|event| {
            matches!(
                event.body,
                Some(Event::Learning(_, LearningEvent::StatusChanged(_) | LearningEvent::Supersedes(_)))
            )
        }))
    }

    /// `work` is what the conversation has been making.
    fn keep_feedback(
        &mut self,
        sentence: &str,
        verdict: Feedback,
        work: Option<&String>,
        request: Option<Id>,
    ) -> Result<Kept> {
        let (engine, call) = (self.engine, self.patient_call());
        let works = match work {
            Some(work) if verdict.works.is_empty() || verdict.works.contains(work) => vec![work.clone()],
            Some(work) if verdict.works.len() > 1 => verdict.works.into_iter().chain([work.clone()]).collect(),
            _ => verdict.works,
        };
        // The gist is made of the sentence's words, so it would give a masked secret away.
        let gist =
            if tacit_redact::mask(sentence).secrets > 0 { tacit_redact::mask(sentence).text } else { verdict.gist };
        let report = Report {
            conversation: Some(self.conversation.id.clone()),
            note: Some(sentence.into()),
            attributes: BTreeMap::from([(feedback::GIST.into(), gist), (feedback::WORKS.into(), works.join(" "))]),
            ..Report::of(feedback::TOOL, if verdict.is_praise { Ending::Succeeded } else { Ending::Failed })
        };
        let mut intake = Intake::new(engine, &call, self.place.clone());
        let mut seen = intake.observation(report)?;
        seen.class = ToolClass::Feedback;
        intake.locate_observation(&mut seen)?;
        self.place = intake.place;
        let sentence = seen.note.clone().unwrap_or_default();
        if engine.submit(&call, Submission { command: Command::Observe(Box::new(seen.clone())), request })?.is_retry {
            return Ok(Kept::default());
        }
        engine.curator.notice(&seen);
        if !engine.may_curate() {
            return Ok(Kept { notes: vec![notes::kept_feedback(&sentence, None)], ..Kept::default() });
        }

        // The next task may come before the next pass.
        let (known, machine) = (engine.lessons()?, engine.machine());
        let proposals = feedback::find(&engine.setting(&machine), [&seen], &known);
        let mut batch = Batch { observations: [seen.id].into(), ..Batch::default() };
        batch.add_learnings(&known);
        let Some(id) = engine.propose(&engine.assessor_call(), proposals, batch)? else { return Ok(Kept::default()) };
        let learning = engine.checked(id, &self.place)?.learning;
        let was_asked = |concern| known.iter().any(|l| l.id == id && l.reviews.iter().any(|r| r.concern == concern));
        let offer = offer_about(&learning).filter(|_| !learning.reviews.last().is_some_and(|r| was_asked(r.concern)));
        let kept = (learning.kind == Kind::Fact).then(|| notes::kept_feedback(&sentence, Some(id)));
        Ok(Kept { learning: Some(id), notes: kept.into_iter().chain(offer).collect() })
    }
}

fn offer_about(learning: &Learning) -> Option<Note> {
    let review = learning.reviews.last()?;
    let question = match review.concern {
        Concern::Feedback => "To make it a rule:",
        Concern::Widening => "To use it everywhere:",
        _ => return None,
    };
    Some(notes::offer(&review.reason, question, review.id(learning.id)))
}
