//! Gives a conversation what it does not have yet.

use tacit_access::Result;
use tacit_conversation::notes::Note;
use tacit_conversation::{HookStep, MOST_OPENED, MOST_RECENT, notes, put_first};
use tacit_curation::capture::{RawCall, keep};
use tacit_documents::is_document;
use tacit_knowledge::{Digest, Id, Kind, Occasion, Receipt, ReceiptWords, Switch, limits};
use tacit_ledger::{new_id, now};
use tacit_recall::{Context, DeliveryState, Query, tokens_in};
use tacit_redact::mask;

use crate::conversation::{Exchange, ROOM_TO_ASK};
use crate::recalling::{ConversationContext, RecallQuery};

/// One conversation in this many gets no briefing lines that are on trial, to see if they are still needed.
const TRIAL_EVERY: u8 = 4;
/// How much of a call's command a receipt keeps.
pub(super) const LONGEST_CALL: usize = 1_000;

#[derive(Default)]
pub struct Delivery {
    pub context: Context,
    pub receipt: Option<Receipt>,
    pub notes: Vec<Note>,
}

impl Exchange<'_> {
    /// Without a question, it gives only the briefing, the retractions and what cites the `touched` files.
    pub(super) fn deliver(
        &self,
        question: Option<RecallQuery>,
        touched: &[String],
        step: HookStep,
    ) -> Result<Delivery> {
        self.deliver_leaving(if step == HookStep::ToolCall { ROOM_TO_ASK } else { 0 }, question, touched, step)
    }

    /// Like `deliver`, but leaves `room` characters of the budget unused.
    pub(super) fn deliver_leaving(
        &self,
        room: usize,
        question: Option<RecallQuery>,
        touched: &[String],
        step: HookStep,
    ) -> Result<Delivery> {
        if !self.may(Switch::Use) {
            return Ok(Delivery::default());
        }
        let hold = if self.conversation.unsure { DeliveryState::Unsure } else { DeliveryState::Sure };
        let mut question = question.unwrap_or_default();
        question.files.extend_from_slice(touched);
        question.agent.clone_from(&self.conversation.agent);
        question.budget =
            Some(self.conversation.budget.unwrap_or(usize::MAX).min(self.service.settings.budget).saturating_sub(room));
        let counts_bytes = self.conversation.budget.is_some();

        let (context, receipt) = self.with_tally(|tally| -> Result<_> {
            let summary = Some(&self.conversation.summary).filter(|name| !name.is_empty()).map(Digest::of);
            if summary.is_some() && std::mem::replace(&mut tally.summary, summary) != summary {
                tally.lose_history();
                tally.is_briefed = false;
            }
            let prompt = (step == HookStep::Turn).then(|| Query::of(&question.query));
            let topic = prompt.as_ref().and_then(Query::topic);
            if step == HookStep::Turn
                && let Some(lost) = tally.turns.begin(&question.query, topic.is_some())
            {
                tally.given.lose(&[Kind::Rule]);
                tally.given.lose_these(&lost);
                tally.is_briefed = false;
            }
            question.opens = !tally.is_briefed;
            question.is_trial = Digest::of(&self.conversation.id).0[0].is_multiple_of(TRIAL_EVERY);
            let opened = touched
                .iter()
                .filter(|path| is_document(path.as_ref()))
                .filter_map(|path| self.place.path_from_root(path));
            tally.recent_work.opened.extend(opened.take(MOST_OPENED.saturating_sub(tally.recent_work.opened.len())));
            let is_beginning =
                !tally.is_under_way && self.conversation.subagent.is_none() && step != HookStep::ToolCall;
            let following = ConversationContext {
                prompt,
                given: &tally.given,
                hold,
                touched,
                recent_work: &tally.recent_work,
                counts_bytes,
                beginning: is_beginning.then_some(&self.conversation.id),
            };
            let (context, receipt) =
                self.service.recalling.context(self.call, &self.place, &question, Some(following))?;
            touched.iter().take(MOST_RECENT).for_each(|path| put_first(&mut tally.recent_work.files, path));
            tally.recent_work.topic = topic.or(tally.recent_work.topic.take());
            if !self.is_late() {
                tally.given.record(&context, hold);
                tally.turns.record(&context);
                tally.is_briefed |= hold == DeliveryState::Sure;
                tally.is_under_way |= tally.is_briefed;
            }
            Ok((context, receipt))
        })?;
        let occasion = match step {
            HookStep::Start => Occasion::Opening,
            HookStep::Turn => Occasion::Message,
            HookStep::ToolCall if receipt.is_for_error => Occasion::Failure,
            HookStep::ToolCall => Occasion::Call,
        };
        let mut receipt = self.in_conversation(receipt, occasion);
        let mut words = ReceiptWords { sent: context.text.clone(), call: question.kept_of_call };
        if self.is_late() {
            words.sent.clear();
            (receipt.rules, receipt.references, receipt.outdated, receipt.held, receipt.tokens) = Default::default();
            receipt.briefing.clear();
            receipt.notices.push("the answer was too late for the agent, so nothing was given".into());
        }
        self.service.tallies.note_briefing(&self.conversation.id, &receipt.briefing);
        // Most tool calls are given nothing. Keep no receipt for those, or they would bury the useful ones.
        let says_something = !context.text.is_empty() || (receipt.is_for_error && !receipt.withheld.is_empty());
        let receipt = (step == HookStep::Turn || says_something).then_some(receipt);
        if let Some(receipt) = &receipt {
            self.service.recalling.keep_receipt(self.call, receipt.clone(), words);
        }
        let notes = receipt.iter().flat_map(|receipt| notes::of_context(&context, receipt, step)).collect();
        Ok(Delivery { context, receipt, notes })
    }

    /// Adds a line of Tacit's own to what the agent is sent, and to the receipt. `call` is as in [`ReceiptWords`].
    pub(super) fn add_line(&self, delivery: &mut Delivery, line: &str, call: Option<String>) {
        let sent = if delivery.context.text.is_empty() { line.into() } else { format!("\n{line}") };
        delivery.context.text += &sent;
        match &delivery.receipt {
            _ if self.is_late() => {}
            Some(receipt) => self.service.recalling.receipts.add_words(receipt.id, sent),
            None => self.keep_own_receipt(Occasion::Call, Vec::new(), ReceiptWords { sent, call }),
        }
    }

    /// Keeps a receipt of words that no recall has led to.
    pub(super) fn keep_own_receipt(&self, occasion: Occasion, rules: Vec<Id>, words: ReceiptWords) {
        let (project, tokens) = (self.place.project(), tokens_in(&words.sent));
        let receipt = Receipt { id: new_id(), at: now(), project, rules, tokens, ..Receipt::default() };
        self.service.recalling.keep_receipt(self.call, self.in_conversation(receipt, occasion), words);
    }

    fn in_conversation(&self, receipt: Receipt, occasion: Occasion) -> Receipt {
        Receipt {
            conversation: Some((self.conversation.agent.clone(), self.id)),
            parent: (self.id != self.main_id).then_some(self.main_id),
            occasion: Some(occasion),
            ..receipt
        }
    }

    /// The command or the path of a call for its receipt, if an observation here would keep that.
    pub(super) fn kept_of_call(&self, tool: &str, raw: &RawCall) -> Option<String> {
        let input = self.may(Switch::Remember).then(|| keep(tool, raw, &self.place.machine, |_| None).input)??;
        Some(limits::start_of(&mask(&input).text, LONGEST_CALL))
    }
}
