//! An organisation's roster. It has no view on the disk, so a token can be checked without opening any.

use std::sync::Arc;

use parking_lot::Mutex;
use tacit_knowledge::{Caller, Cursor, Envelope, Event, Id, RecordedEvent, Refusal, Roster, RosterEvent, StreamId};
use tacit_log::Log;

use crate::{Error, Result, new_id, now};

/// How many times a change is tried when another node keeps appending first.
const ATTEMPTS: usize = 50;

/// Reads and changes an organisation's members and tokens, and caches them in memory.
pub struct RosterLedger {
    stream: StreamId,
    log: Arc<Log>,
    held: Mutex<(Roster, Option<Cursor>)>,
}

impl RosterLedger {
    pub fn new(org: Id, log: Arc<Log>) -> Self {
        Self { stream: StreamId::Roster(org), log, held: Mutex::default() }
    }

    /// The roster as the log has it now.
    pub fn read<T>(&self, read: impl FnOnce(&Roster) -> T) -> Result<T> {
        self.caught_up(|roster, _| read(roster))
    }

    /// Reads the cached roster without waiting. `None` if another thread is using it.
    pub fn peek<T>(&self, read: impl FnOnce(&Roster) -> T) -> Option<T> {
        self.held.try_lock().map(|held| read(&held.0))
    }

    pub fn change(
        &self,
        caller: Caller,
        decide: impl Fn(&Roster) -> std::result::Result<Vec<RosterEvent>, Refusal>,
    ) -> Result<()> {
        for _ in 0..ATTEMPTS {
            let (events, cursor) = self.caught_up(|roster, cursor| (decide(roster), cursor))?;
            let mut cursor = cursor.unwrap_or_else(|| Log::new_stream(self.stream));
            let (request, time) = (new_id(), now());
            let record = |event| {
                cursor.position += 1;
                let envelope =
                    Envelope { cursor, id: new_id(), request, action: None, caller, time, subjects: Vec::new() };
                RecordedEvent { envelope, body: Some(Event::Roster(event)) }
            };
            let events: Vec<RecordedEvent> = events?.into_iter().map(record).collect();
            match if events.is_empty() { Ok(()) } else { self.log.append(&events) } {
                Err(tacit_log::Error::Conflict(_)) => {}
                appended => return Ok(appended?),
            }
        }
        Err(Error::Busy)
    }

    fn caught_up<T>(&self, read: impl FnOnce(&Roster, Option<Cursor>) -> T) -> Result<T> {
        let mut heads = self.log.heads_of(&[self.stream])?;
        let mut held = self.held.lock();
        let (roster, cursor) = &mut *held;
        if cursor.is_some_and(|cursor| !cursor.is_within(&heads)) {
            // Either another call has read further meanwhile, or the log was restored.
            heads = self.log.heads_of(&[self.stream])?;
            if cursor.is_some_and(|cursor| !cursor.is_within(&heads)) {
                (*roster, *cursor) = Default::default();
            }
        }
        let position = cursor.map_or(0, |cursor| cursor.position);
        if position < Cursor::position_in(&heads, self.stream) {
            self.log.each_event(self.stream, position, |event| {
                *cursor = Some(event.envelope.cursor);
                if let Some(Event::Roster(event)) = event.body {
                    roster.apply(&event);
                }
                Ok::<_, Error>(true)
            })?;
        }
        Ok(read(roster, *cursor))
    }
}
