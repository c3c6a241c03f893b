//! What curation has done lately.

use std::time::Duration;

use tacit_access::Result;
use tacit_curation::{CurationDigest, LearningChange};
use tacit_knowledge::{CurationEvent, Event, Refusal, Visible};
use tacit_ledger::{Call, now};

use crate::curation::Curator;

const MOST_CHANGES: usize = 500;
const MOST_EVENTS: usize = 5_000;

impl Curator {
    pub fn digest(&self, call: &Call, period: Duration) -> Result<Visible<CurationDigest>> {
        call.caller.must_be_person("read the digest")?;
        let (since, viewer) = (now().before(period), self.places.place(call, None)?.viewer());
        let mut digest = CurationDigest::default();

        let mut touched = Vec::new();
        for learning in self.records.views().store.with_prefix("") {
            let is_assessed = |l: &tacit_knowledge::Learning| {
                l.lesson.is_some() || l.superseded_by.is_some() || !l.reviews.is_empty()
            };
            touched.extend(Some(learning?).filter(|l| l.updated >= since && viewer.sees(l) && is_assessed(l)));
        }
        touched.sort_by_key(|learning| std::cmp::Reverse(learning.updated));
        for learning in touched.into_iter().take(MOST_CHANGES) {
            let events = self.records.history(learning.id)?;
            digest.changes.extend(LearningChange::latest(learning, events, since, &viewer));
        }

        let mut refused = Vec::new();
        for event in self
            .records
            .log()
            .latest_about(CurationEvent::SUBJECT, self.principal.user.stream(), u64::MAX, MOST_EVENTS)?
            .into_iter()
            .take_while(|e| e.envelope.time >= since)
        {
            match event.body.filter(|_| viewer.sees_stream(event.envelope.cursor.stream)) {
                Some(Event::Curation(CurationEvent::Refused(more))) => refused.extend(more),
                Some(Event::Curation(CurationEvent::Sent(request))) => {
                    digest.requests.push((event.envelope.time, request))
                }
                _ => {}
            }
        }
        let digest = CurationDigest { refused: self.objections(&refused)?, ..digest };
        Ok(viewer.everything(digest).ok_or(Refusal::NeedsPerson { to: "read the digest" })?)
    }
}
