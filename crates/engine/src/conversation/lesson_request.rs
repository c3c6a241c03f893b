//! Asks the agent for a lesson when a mistake has come back, and the observations do not show its cure.

use std::collections::BTreeSet;

use tacit_access::Result;
use tacit_curation::{ErrorLine, FinishedEpisode, closed_by_last};
use tacit_knowledge::{Digest, Ending, Id, Observation, Stance};
use tacit_recall::{Match, one_line};

use crate::conversation::Exchange;

/// The most questions in one conversation. An agent that is asked all the time stops listening.
const MOST_ASKED: usize = 2;
/// How many of the latest events are searched for the same failure.
const SEARCHED: usize = 4_000;

impl Exchange<'_> {
    /// The question to ask after this success, if any. The agent saw more of the cure than the observations show.
    pub(super) fn question_after(&self, success: &Observation) -> Result<Option<String>> {
        let thread = self.service.records.thread_until(success, u64::MAX)?;
        if thread.last().is_none_or(|last| last.id != success.id)
            || thread.iter().all(|seen| seen.ending != Ending::Failed)
        {
            return Ok(None);
        }
        let machine = self.service.records.machine();
        let closed = closed_by_last(&self.service.curator.context(&machine), thread);
        let Some(closed) = closed.filter(|closed| closed.needs_explaining) else { return Ok(None) };
        // Ask less and less often about a failure that stays unexplained.
        let earlier = self.earlier_conversations(success, &closed)?;
        if !earlier.is_power_of_two() || self.is_explained(&closed)? || self.is_late() {
            return Ok(None);
        }
        let failure = Digest::of(sign_of(&closed.failure, &closed.error).join("\n"));
        let is_first_time = self.with_tally(|tally| {
            let is_first_time = tally.asked.len() < MOST_ASKED && !tally.asked.contains(&failure);
            tally.asked.extend(is_first_time.then_some(failure));
            is_first_time
        });
        Ok(is_first_time.then(|| {
            format!(
                "Tacit has now seen this failure in {} conversations: {:?}. If you know how the next task can avoid it, \
                 its `hand_in_lesson` tool takes that in a sentence, with the mechanism (why it works) and episode {}.\n",
                earlier + 1,
                one_line(&closed.failure.line, 120),
                success.id
            )
        }))
    }

    /// How many other conversations in this project have had the failure lately.
    fn earlier_conversations(&self, success: &Observation, closed: &FinishedEpisode) -> Result<usize> {
        let conversation = |seen: &Observation| seen.as_evidence(Stance::Supports).conversation();
        let sign = sign_of(&closed.failure, &closed.error);
        let is_same = |seen: &Observation| {
            let error =
                seen.error.as_deref().filter(|_| seen.ending == Ending::Failed && seen.project == success.project);
            error.and_then(|error| Some(sign_of(&ErrorLine::of(error)?, error))).is_some_and(|own| own == sign)
        };
        let records = &self.service.records;
        let latest = records.latest_observations(self.service.principal.user.stream(), records.head()?, SEARCHED)?;
        let conversations: BTreeSet<Option<Id>> =
            latest.into_iter().filter(is_same).map(|seen| conversation(&seen)).collect();
        Ok(conversations.into_iter().filter(|own| *own != conversation(success)).count())
    }

    /// Whether some learning already has this failure's cure: a command, or the reason why a call works.
    fn is_explained(&self, closed: &FinishedEpisode) -> Result<bool> {
        let Some(mistake) = self.service.recalling.mistake(&self.place, "", &closed.error) else { return Ok(true) };
        for (id, _) in
            self.service.recalling.recurrence(&mistake)?.matches.into_iter().filter(|(_, fit)| *fit == Match::Same)
        {
            if let Some(learning) = self.service.records.views().store.learning(id)?
                && self.place.viewer().for_agent().sees(&learning)
                && learning.reach.includes(self.place.project())
                && learning.lesson.is_some_and(|lesson| !lesson.mechanism.is_empty() || !lesson.jobs().is_empty())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Identifies a failure. All violations of one lint rule count as the same failure.
fn sign_of(failure: &ErrorLine, error: &str) -> Vec<String> {
    ErrorLine::rule_in(error).unwrap_or_else(|| failure.signature.clone())
}
