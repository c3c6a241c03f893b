//! Enforces the guards of the person's rules, before a tool call and at the end of a turn.
//!
//! Invariant: it never approves a call, and never traps an agent. If the agent insists, the person is asked.
//! A reminder stops a call only once, and the end of a turn is held back only once.

use std::collections::BTreeSet;
use std::path::Path;

use tacit_access::Result;
use tacit_conversation::notes::{Note, NoteKind};
use tacit_conversation::{BrokenRule, HookStep, IN_A_NOTE, Offer, describe_call, how_to_pause, rules_of};
use tacit_curation::capture::{RawCall, command_line};
use tacit_knowledge::identity::next_incident_key;
use tacit_knowledge::{Command, Ending, Id, Incident, Occasion, ReceiptWords, Switch};
use tacit_ledger::{Call, Submission, new_id};
use tacit_recall::guards::Breach;
use tacit_recall::one_line;

use super::calls::tool_call;
use crate::conversation::surroundings::AgentEnvironment;
use crate::conversation::{Conversation, Conversations, Exchange};
use crate::recalling::RecallQuery;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum GuardAction {
    Stop,
    Ask,
}

#[derive(Default)]
pub struct GuardAnswer {
    pub action: Option<GuardAction>,
    pub reason: String,
    /// What the documents say about the command, if no guard stops it.
    pub context: String,
    pub notes: Vec<Note>,
}

impl Conversations {
    /// Without `can_ask`, the person lets an insisting agent through by replying "tacit yes". Without
    /// `takes_context`, what the documents say about the command is given after the call instead.
    pub fn check_tool_call(
        &self,
        call: &Call,
        conversation: &Conversation,
        tool: &str,
        raw: &RawCall,
        can_ask: bool,
        takes_context: bool,
    ) -> Result<GuardAnswer> {
        let exchange = self.exchange(call, conversation)?;
        let mut answer = self.hold_to_guards(&exchange, tool, raw, can_ask);
        if takes_context
            && answer.action.is_none()
            && let Some((project, line)) = exchange.place.project().zip(command_line(tool, raw))
            && self.guard_index.has_section_on(project, &line)
        {
            let delivery = exchange.deliver(
                Some(RecallQuery {
                    command: Some(line),
                    kept_of_call: exchange.kept_of_call(tool, raw),
                    ..RecallQuery::default()
                }),
                &[],
                HookStep::ToolCall,
            )?;
            answer.context = delivery.context.text;
            answer.notes.extend(delivery.notes);
        }
        Ok(answer)
    }

    fn hold_to_guards(&self, exchange: &Exchange, tool: &str, raw: &RawCall, can_ask: bool) -> GuardAnswer {
        let set = self.guard_index.guard_set();
        let steps = exchange.may(Switch::Use).then(|| tool_call(tool, raw, exchange.place.folder.as_deref())).flatten();
        let Some(steps) = steps else { return GuardAnswer::default() };
        let done = exchange.with_main_tally(|tally| tally.done.clone());
        let (mut broken, mut notes) = exchange.with_rules(set.breaches(&steps, &done, &exchange.surroundings()));
        // A subagent has not seen what the main agent was reminded of.
        exchange.with_tally(|tally| {
            broken.retain(|(b, _)| !b.condition.is_reminder() || tally.reminded.insert(b.condition.id()))
        });
        let insists = exchange.with_main_tally(|tally| tally.stops.judge(&mut broken));
        let Some((first, rule)) = broken.first() else { return GuardAnswer { notes, ..GuardAnswer::default() } };
        exchange.count_firing(&broken);

        let (subject, words) = (describe_call(first), one_line(&rule.text, IN_A_NOTE));
        if insists && can_ask && !exchange.with_main_tally(|tally| tally.stops.is_unattended) {
            let reason = format!("Tacit: the agent insists on {subject}, against your rule.\n{}", rules_of(&broken));
            // The reason quotes the call, which may not be kept.
            exchange.keep_guard_receipt(
                Occasion::StoppedCall,
                &broken,
                rules_of(&broken),
                exchange.kept_of_call(tool, raw),
            );
            return GuardAnswer { action: Some(GuardAction::Ask), reason, notes, ..GuardAnswer::default() };
        }
        let next = if insists {
            let guards = broken.iter().map(|(breach, _)| breach.condition.id()).collect();
            exchange.with_main_tally(|tally| tally.offers.show(Offer::AllowOnce(guards)));
            notes.push(NoteKind::Review.saying(format!(
                "Tacit: the agent insists on {subject}, against \"{words}\". Reply \"tacit yes\" to let it through once"
            )));
            "Do not try again now. Tell the user why it is needed: if they reply \"tacit yes\", it is let through once."
        } else {
            let pause = how_to_pause(first, rule);
            notes
                .push(NoteKind::Stopped.saying(format!("Tacit stopped {subject} for \"{words}\" · to pause: {pause}")));
            if broken.iter().all(|(breach, _)| breach.condition.is_reminder()) {
                ""
            } else {
                "If the user wants this call all the same, make it again, and they will be asked."
            }
        };
        let reason = format!("Tacit stopped this call for a rule that the user has set.\n{}{next}", rules_of(&broken));
        exchange.keep_guard_receipt(Occasion::StoppedCall, &broken, reason.clone(), exchange.kept_of_call(tool, raw));
        GuardAnswer { action: Some(GuardAction::Stop), reason, notes, ..GuardAnswer::default() }
    }

    /// `was_held` is set if some hook has already held back the end of this turn.
    pub fn end_turn(&self, call: &Call, conversation: &Conversation, was_held: bool) -> Result<GuardAnswer> {
        let (exchange, set) = (self.exchange(call, conversation)?, self.guard_index.guard_set());
        let (done, was_end_held) = exchange.with_main_tally(|tally| (tally.done.clone(), tally.stops.was_end_held));
        let mut answer = GuardAnswer::default();
        if exchange.may(Switch::Use) && !was_held && !was_end_held {
            let folder = exchange.place.folder.as_deref().unwrap_or(Path::new("/"));
            let (broken, notes) = exchange.with_rules(set.breaches_at_end(folder, &done, &exchange.surroundings()));
            answer.notes = notes;
            if !broken.is_empty() {
                exchange.with_main_tally(|tally| {
                    tally.stops.was_end_held = true;
                    tally.done.forget_edits();
                });
                exchange.count_firing(&broken);
                answer.action = Some(GuardAction::Stop);
                answer.reason =
                    format!("Tacit: a rule of the user's applies before you finish.\n{}", rules_of(&broken));
                exchange.keep_guard_receipt(Occasion::HeldTurn, &broken, answer.reason.clone(), None);
            }
        }
        if !exchange.is_late() {
            answer.notes.extend(exchange.announcements());
        }
        Ok(answer)
    }
}

impl Exchange<'_> {
    fn surroundings(&self) -> AgentEnvironment<'_> {
        AgentEnvironment { service: self.service, call: self.call, start: &self.place }
    }

    /// Notes the edits and the checks of a call that has ended.
    pub(super) fn note_work(&self, tool: &str, raw: &RawCall, ending: Ending) {
        let set = self.service.guard_index.guard_set();
        let steps = set.has_checks().then(|| tool_call(tool, raw, self.place.folder.as_deref())).flatten();
        let is_edit = !tacit_curation::capture::is_shell(tool);
        let Some(steps) = steps.filter(|_| !(is_edit && ending == Ending::Failed)) else { return };
        self.with_main_tally(|tally| {
            if set.record(&steps, ending == Ending::Succeeded, &mut tally.done, &self.surroundings()) {
                tally.stops.forget_stopped_calls();
            }
        });
    }

    /// Returns one breach for each guard, with its rule, and a note for each guard whose check no longer exists.
    fn with_rules(&self, breaches: Vec<Breach>) -> (Vec<BrokenRule>, Vec<Note>) {
        let (mut broken, mut notes, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        // A late answer never reaches the agent, so it must not count as a stop or a reminder.
        for breach in breaches.into_iter().filter(|breach| seen.insert(breach.condition.id()) && !self.is_late()) {
            let Some(rule) = self.surroundings().rule(breach.rule, &breach.path) else { continue };
            if !breach.is_void {
                broken.push((breach, rule));
            } else if rule.reach.project().is_some()
                && self.with_tally(|own| own.reminded.insert(breach.condition.id()))
            {
                let check = one_line(breach.condition.check().unwrap_or_default(), IN_A_NOTE);
                let text = format!(
                    "Tacit: `{check}` has left this project, so it is not required · see: tacit why {}",
                    rule.id.short()
                );
                notes.push(NoteKind::Problem.saying(text));
            }
        }
        (broken, notes)
    }

    fn keep_guard_receipt(&self, occasion: Occasion, broken: &[BrokenRule], sent: String, call: Option<String>) {
        let mut rules = Vec::from_iter(broken.iter().map(|(_, rule)| rule.id));
        rules.dedup();
        self.keep_own_receipt(occasion, rules, ReceiptWords { sent, call });
    }

    fn count_firing(&self, broken: &[BrokenRule]) {
        self.count(broken.iter().map(|(breach, rule)| (rule.id, Incident::Fired(breach.condition.id()))).collect());
    }

    /// Records the incidents of one call in the background. Losing one does no harm.
    pub(super) fn count(&self, incidents: Vec<(Id, Incident)>) {
        let keys = std::iter::successors(Some(new_id()), |key| Some(next_incident_key(*key)));
        let counts = incidents
            .into_iter()
            .zip(keys)
            .map(|((rule, incident), key)| Submission { command: Command::Count(rule, incident), request: Some(key) });
        let counts = Vec::from_iter(counts);
        if self.may(Switch::Remember) {
            let _ = self
                .service
                .write_in_background(self.call, move |service, call| drop(service.writer.submit_all(call, counts)));
        }
    }
}
