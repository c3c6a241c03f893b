//! What was given to agents, and whether it helped.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tacit_access::{Error, Places, Records, Result, request_id};
use tacit_curation::{CurationContext, MistakeCounter};
use tacit_intake::{WritePath, WriteResult};
use tacit_knowledge::{Command, Id, MarkedSearch, Receipt, UnhelpfulMark, Visible};
use tacit_ledger::{Call, ReceiptKeeper, Submission, now};
use tacit_recall::{CheckedLearning, IncidentCounter, Stats, StatsBuilder};

use crate::settings::EngineSettings;

const RECEIPTS_SEARCHED: usize = 1_000;
const PAGE: usize = 1_000;
/// The most lessons, and the most rules, that the statistics list.
const MOST_COUNTED: usize = 500;

/// Which receipts to list.
#[derive(Default)]
pub struct ReceiptQuery {
    /// The start of their ids.
    pub prefix: String,
    pub conversation: Option<Id>,
    pub with_words: bool,
    pub limit: usize,
}

/// Reads receipts and statistics, and marks references as unhelpful.
pub struct Usage {
    pub(crate) settings: Arc<EngineSettings>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) write_path: Arc<WritePath>,
    pub(crate) receipts: Arc<ReceiptKeeper>,
}

impl Usage {
    /// The caller's newest receipts, and with a folder only those of its project.
    pub fn receipts(&self, call: &Call, folder: Option<&Path>, query: ReceiptQuery) -> Result<Vec<Visible<Receipt>>> {
        let ReceiptQuery { prefix, conversation, with_words, limit } = query;
        if with_words {
            call.caller.must_be_person("read the words that were sent")?;
        }
        let (place, user, prefix) =
            (self.places.place_to_read(call, folder)?, call.caller.user.id, prefix.to_lowercase());
        let (viewer, is_narrowed) = (place.viewer(), folder.is_some() && conversation.is_none());
        let searched = if is_narrowed || viewer.is_agent() { RECEIPTS_SEARCHED } else { limit };
        let mut found = self.receipts.run(move |receipts| match conversation {
            Some(conversation) => receipts.of_conversation(user, conversation, searched),
            None => receipts.latest(user, &prefix, searched),
        })?;
        found.retain(|receipt| !is_narrowed || receipt.project.map(|id| place.machine.current(id)) == place.project());
        // The words may be a team's, which cannot be read once the lease has ended.
        if with_words && call.caller.member_access.is_none_or(|member_access| !member_access.is_lapsed) {
            found = self.receipts.run(move |receipts| {
                let with_words = |receipt: Receipt| Ok(Receipt { words: receipts.words(receipt.id)?, ..receipt });
                found.into_iter().take(limit).map(with_words).collect()
            })?;
        }
        Ok(found.into_iter().filter_map(|receipt| viewer.receipt(receipt)).take(limit).collect())
    }

    /// Marks a learning as unhelpful in the latest receipt that has it and whose id starts with `receipt`.
    /// Without a `receipt`, every mark is taken back.
    pub fn mark_unhelpful(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        id: &str,
        receipt: Option<&str>,
    ) -> Result<WriteResult> {
        call.caller.must_be_person("mark a reference")?;
        let (call, id) = (&call.named(request), self.places.find(call, id)?.id);
        let command = match receipt {
            None => Command::Unmark(id),
            Some(prefix) => {
                let query = ReceiptQuery { prefix: prefix.into(), limit: RECEIPTS_SEARCHED, ..ReceiptQuery::default() };
                let mut receipts = self.receipts(call, None, query)?.into_iter();
                let given = receipts.find(|receipt| receipt.references.contains(&id) || receipt.rules.contains(&id));
                let given = given.ok_or(Error::NeverGiven(id))?;
                let found = given.relevance.iter().find(|(own, _)| *own == id);
                let search = found.map(|&(_, relevance)| MarkedSearch { relevance, request: given.request });
                Command::MarkUnhelpful(id, UnhelpfulMark { search, receipt: Some(given.id) })
            }
        };
        let submission = Submission { command, request: request_id(call, "mark", request) };
        self.write_path.write_one(call, self.write_path.intake(call, folder)?, submission)
    }

    /// With `here`, only the requests and mistakes that were made in `folder`'s project, and the rules that reach it.
    pub fn stats(&self, call: &Call, folder: Option<&Path>, here: bool, period: Duration) -> Result<Stats> {
        call.caller.must_be_person("read the statistics")?;
        let (place, user) = (self.places.place(call, folder)?, call.caller.user.id);
        let mut stats = StatsBuilder::default();
        let mut after = now().before(period);
        loop {
            let page = self.receipts.run(move |receipts| receipts.after(user, after, PAGE))?;
            let Some(last) = page.last() else { break };
            after = last.at;
            for receipt in page.iter().filter(|receipt| !here || receipt.project == place.project()) {
                stats.add(receipt);
            }
        }

        let observed = period.min(self.settings.observations_kept);
        let context = CurationContext {
            taxonomy: &self.settings.curation.taxonomy,
            machine: &place.machine,
            zone: jiff::tz::TimeZone::UTC,
            checkouts: &*self.places,
        };
        let mut mistakes = MistakeCounter::new(
            &context,
            self.records.lessons()?,
            here.then(|| place.project()),
            now().before(observed),
        );
        let mut incidents = IncidentCounter::since(now().before(period));
        self.records.log().each_event::<Error>(call.caller.user.stream(), 0, |event| {
            incidents.add(&event);
            mistakes.add(event);
            Ok(true)
        })?;

        let (store, environment) = (&self.records.views().store, self.places.environment(&place));
        let mut stats = Stats {
            observed,
            incidents: incidents.finish(store, &environment, here)?,
            ..stats.finish(store, &environment)?
        };
        stats.incidents.rules.truncate(MOST_COUNTED);
        for (lesson, counts) in mistakes.finish().into_iter().take(MOST_COUNTED) {
            stats.lessons.push((CheckedLearning::new(lesson, store, &environment)?, counts));
        }
        Ok(stats)
    }
}
