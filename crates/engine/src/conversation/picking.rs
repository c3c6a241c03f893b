//! Keeps what a person says in passing: rules, facts and feedback. The rest of the prompt is not kept.

use std::collections::BTreeMap;

use tacit_classify::{Feedback, Pick, Picked, picks, work_of};
use tacit_curation::{contradicts, feedback};
use tacit_knowledge::{Batch, Command, Concern, Ending, Id, Kind, Learning, Outcome, Restating, Scope, ToolClass};
use tacit_ledger::Submission;
use tacit_recall::Hold;

use super::{Note, Visit, notes};
use crate::intake::Intake;
use crate::reads::Query;
use crate::writes::request_id;
use crate::{Checked, ReachChoice, Report, Result, Statement};

/// Learnings that are looked at for one that a statement overturns.
const MOST_RIVALS: usize = 16;

/// What came of one sentence.
#[derive(Default)]
struct Kept {
    learning: Option<Id>,
    /// It has gone to the team, and is not in use yet.
    waits: bool,
    notes: Vec<Note>,
}

impl Visit<'_> {
    /// It cannot fail: the person is told of a sentence that was not kept, and the turn goes on.
    pub(super) fn pick_up(&mut self, prompt: &str, request: Option<&str>) -> Vec<Checked> {
        let asked_for = work_of(prompt);
        let earlier_work = self.with_tally(|tally| tally.work.take());
        let mut learnings = Vec::new();
        for (n, Pick { sentence, what }) in picks(prompt).into_iter().enumerate() {
            let request = request_id(self.call, &format!("pick {n}"), request);
            let statement = |kind, scope: Scope, here: bool| Statement {
                text: sentence.clone(),
                scope: Some(scope),
                reach: (here && self.place.root.is_some()).then_some(ReachChoice::Here),
                reads_as: Some(kind),
                picked_up: true,
                ..Statement::default()
            };
            let kept = match what {
                Picked::Rule { scope, here } => self.keep_for_team(statement(Kind::Rule, scope, here), request),
                Picked::Fact { scope } => self.keep_for_team(statement(Kind::Fact, scope, false), request),
                Picked::Feedback(verdict) => {
                    self.keep_feedback(&sentence, verdict, earlier_work.as_ref().or(asked_for.as_ref()), request)
                }
            };
            let kept = kept
                .unwrap_or_else(|error| Kept { notes: vec![notes::not_kept(&sentence, &error)], ..Kept::default() });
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

    /// A "we" goes to the team only from a project that contributes, and holds for its speaker while it waits there.
    fn keep_for_team(&mut self, statement: Statement, request: Option<Id>) -> Result<Kept> {
        if self.call.caller.seat.is_none() || statement.scope != Some(Scope::Org) {
            return self.keep_statement(statement, request);
        }
        let own = Statement { scope: Some(Scope::User), ..statement.clone() };
        if !self.engine.contributes(&self.place.machine, self.place.project(), None) {
            return self.keep_statement(own, request);
        }
        let proposed = self.keep_statement(statement, request.map(|request| Id::derive(&[b"team", &request.0])))?;
        if !proposed.waits {
            return Ok(proposed);
        }
        let mut kept = self.keep_statement(own, request)?;
        kept.notes.extend(proposed.notes);
        Ok(kept)
    }

    fn keep_statement(&mut self, statement: Statement, request: Option<Id>) -> Result<Kept> {
        let (engine, call) = (self.engine, self.patient_call());
        let mut intake = Intake::new(engine, &call, self.place.clone());
        let mut said = intake.remember(statement, Restating::RevivesUnlessRemoved)?;
        self.place = intake.place;

        let (rivals, _) =
            engine.searching(self.call, &self.place, &Query::of(&said.text), |search| search.best(MOST_RIVALS))?;
        let reach = said.reach.as_ref().unwrap_or(&said.usual_reach);
        // What was said more widely, for another owner, or with a citation is not overturned in passing.
        let is_overturned = |earlier: &Learning| {
            (earlier.scope(), &earlier.reach, earlier.kind) == (said.scope, reach, said.reads_as)
                && earlier.is_stated()
                && earlier.anchors.iter().all(|anchor| anchor.tie.is_inferred())
                && earlier.key.is_none()
                && contradicts(&earlier.text, &said.text)
        };
        let replaced = rivals.into_iter().map(|rival| rival.learning.into_inner()).find(is_overturned);
        said.supersedes = replaced.as_ref().map(|earlier| tacit_knowledge::Supersession {
            earlier: earlier.id,
            because: "the user said so later".into(),
        });

        let decided = engine.submit(&call, Submission { command: Command::Remember(Box::new(said)), request })?;
        let Some(id) = decided.subject else { return Ok(Kept::default()) };
        engine.embed_now(id);
        let Checked { learning, is_queued, .. } = engine.after(&decided, &self.place)?;
        if is_queued || (call.caller.shares(learning.stream) && !learning.is_active()) {
            let is_news = !decided.is_retry && matches!(decided.outcome, Outcome::Added | Outcome::Queued);
            let notes = Vec::from_iter(is_news.then(|| notes::proposed(&learning, is_queued)));
            return Ok(Kept { learning: Some(id), waits: true, notes });
        }
        let is_revived = learning.earlier_status != learning.status && self.was_just_changed(&learning)?;
        let mut notes = Vec::new();
        if !decided.is_retry && (decided.outcome == Outcome::Added || is_revived) {
            notes.push(notes::kept(&learning, replaced.as_ref(), &engine.machine()));
            notes.extend(offer_about(&learning));
        }
        Ok(Kept { learning: Some(id), waits: false, notes })
    }

    /// Whether the last command about it changed its status.
    fn was_just_changed(&self, learning: &Learning) -> Result<bool> {
        use tacit_knowledge::{Event, LearningEvent};
        let latest = self.engine.ledger.log().latest_about(learning.id, learning.stream, u64::MAX, 2)?;
        let mut just_now = latest.iter().filter(|event| event.envelope.time == learning.updated);
        Ok(just_now.any(|event| matches!(event.body, Some(Event::Learning(_, LearningEvent::StatusChanged(_))))))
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
        Ok(Kept { learning: Some(id), waits: false, notes: kept.into_iter().chain(offer).collect() })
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
