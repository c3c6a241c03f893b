//! Reads the log for callers. Each stream's events are in order; streams are merged by time.

use std::collections::VecDeque;

use tacit_knowledge::{Cursor, Event, Recorded, StreamId};

use crate::{Call, Engine, Error, Result};

/// Events that are read at a time when a whole stream is gone through.
const PAGE: usize = 1_000;

impl Engine {
    /// The end of each stream that the caller may read, as far as reads can see.
    pub fn heads(&self, call: &Call) -> Result<Vec<Cursor>> {
        self.may_read_knowledge(call)?;
        let mut heads = self.views.read().store.cursors()?;
        heads.retain(|head| call.caller.may_read(head.stream));
        Ok(heads)
    }

    /// Up to `limit` events after `cursors`. A stream without one is read from its start.
    pub fn events_after(&self, call: &Call, cursors: &[Cursor], limit: usize) -> Result<Vec<Recorded>> {
        let mut pages = Vec::new();
        for head in self.heads_for(call, cursors)? {
            let position = Cursor::position_in(cursors, head.stream);
            pages.push(self.log.after(head.stream, position, limit.min((head.position - position) as usize))?.into());
        }
        Ok(merged(pages, limit, |event| event.envelope.time.0))
    }

    /// Up to `limit` events at or before `cursors`, newest first. It moves them back, and drops those at the start.
    pub fn events_before(&self, call: &Call, cursors: &mut Vec<Cursor>, limit: usize) -> Result<Vec<Recorded>> {
        self.heads_for(call, cursors)?;
        let pages = cursors.iter().map(|cursor| Ok(self.log.back_from(cursor.stream, cursor.position, limit)?.into()));
        let events = merged(pages.collect::<Result<_>>()?, limit, |event| -event.envelope.time.0);
        for event in &events {
            let cursor = event.envelope.cursor;
            Cursor { position: cursor.position - 1, ..cursor }.advance(cursors);
        }
        cursors.retain(|cursor| cursor.position > 0);
        Ok(events)
    }

    /// Whether the caller may know only that the event took place. Observations stay with the person, and so does what
    /// was learned in a private project.
    pub fn withholds(&self, call: &Call, event: &Recorded) -> bool {
        let is_private = |id| {
            let store = &self.views.read().store;
            store.learning(id).map_or(true, |found| found.is_some_and(|l| !store.machine().may_cross(&l.origin, None)))
        };
        !call.caller.is_person()
            && match event.body {
                Some(Event::Observed(_)) => true,
                Some(Event::Learning(id, _)) => is_private(id),
                _ => false,
            }
    }

    /// Visits a stream's events after `position`, up to its end as of now, for as long as `visit` returns true.
    pub(crate) fn each_event(
        &self,
        stream: StreamId,
        mut position: u64,
        mut visit: impl FnMut(Recorded) -> Result<bool>,
    ) -> Result<()> {
        let head = Cursor::position_in(&self.log.heads_of(&[stream])?, stream);
        while position < head {
            let mut events = self.log.after(stream, position, PAGE.min((head - position) as usize))?.into_iter();
            for next in position + 1..=head.min(position + PAGE as u64) {
                let event = events.next().filter(|event| event.envelope.cursor.position == next);
                if !visit(event.ok_or(tacit_log::Error::Damaged { stream, position: next })?)? {
                    return Ok(());
                }
                position = next;
            }
        }
        Ok(())
    }

    fn heads_for(&self, call: &Call, cursors: &[Cursor]) -> Result<Vec<Cursor>> {
        let heads = self.heads(call)?;
        cursors
            .iter()
            .find(|cursor| !cursor.is_within(&heads))
            .map_or(Ok(heads), |cursor| Err(Error::ForeignCursor(cursor.stream)))
    }
}

/// Always takes from the front of a page, so a clock that was set back cannot reorder a stream.
fn merged(mut pages: Vec<VecDeque<Recorded>>, limit: usize, order: impl Fn(&Recorded) -> i64) -> Vec<Recorded> {
    let next =
        || pages.iter_mut().filter(|page| !page.is_empty()).min_by_key(|page| page.front().map(&order))?.pop_front();
    std::iter::from_fn(next).take(limit).collect()
}
