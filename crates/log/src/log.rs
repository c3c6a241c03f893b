//! Streams of events: those of one home, or of one organisation on a server.

use std::collections::BTreeSet;
use std::path::Path;

use parking_lot::{Mutex, RwLock};
use tacit_knowledge::{Cursor, Id, RecordedEvent, StreamId};

use crate::backend::{Backend, CurationLock, NewRow, Query, Row};
use crate::sqlite::Sqlite;
use crate::{Error, Result};

/// Events that are checked or copied at a time.
const PAGE: usize = 1_000;

pub struct Log {
    /// Locked for writing only while the log moves to another backend.
    pub(crate) backend: RwLock<Box<dyn Backend>>,
    erasure_key: [u8; 32],
    /// On a server: the user streams that are projected into views. The others are not read.
    open: Option<Mutex<BTreeSet<StreamId>>>,
    appended: Box<dyn Fn() + Send + Sync>,
}

impl Log {
    pub fn open(path: &Path) -> Result<Self> {
        let (backend, erasure_key) = Sqlite::open(path)?;
        Ok(Self { backend: RwLock::new(Box::new(backend)), erasure_key, open: None, appended: Box::new(|| ()) })
    }

    pub(crate) fn of_organisation(
        backend: Box<dyn Backend>,
        erasure_key: [u8; 32],
        appended: Box<dyn Fn() + Send + Sync>,
    ) -> Self {
        Self { backend: RwLock::new(backend), erasure_key, open: Some(Mutex::default()), appended }
    }

    /// The cursor of a stream that does not exist yet. Its epoch is random, so no other log's cursor matches it.
    pub fn new_stream(stream: StreamId) -> Cursor {
        Cursor { stream, epoch: new_epoch(), position: 0 }
    }

    /// Appends with one sync: all of the events, or none if any stream is not where their cursors expect it.
    pub fn append(&self, events: &[RecordedEvent]) -> Result<()> {
        self.backend.read().append(&events.iter().map(NewRow::of).collect::<Vec<_>>())?;
        (self.appended)();
        Ok(())
    }

    /// Replaces the bodies of events that still have one, to take something out of them. It counts as an erasure.
    pub fn rewrite(&self, events: &[RecordedEvent]) -> Result<()> {
        self.backend.read().rewrite(&events.iter().map(|event| NewRow::of(event).row).collect::<Vec<_>>())
    }

    /// Every stream, whether views hold it or not.
    pub fn streams(&self) -> Result<Vec<StreamId>> {
        Ok(self.backend.read().heads(None)?.into_iter().map(|head| head.stream).collect())
    }

    /// Visits a stream's events after `position`, up to its end as of now, for as long as `visit` returns true.
    pub fn each_event<E: From<Error>>(
        &self,
        stream: StreamId,
        mut position: u64,
        mut visit: impl FnMut(RecordedEvent) -> std::result::Result<bool, E>,
    ) -> std::result::Result<(), E> {
        let head = Cursor::position_in(&self.heads_of(&[stream])?, stream);
        while position < head {
            let mut events = self.after(stream, position, PAGE.min((head - position) as usize))?.into_iter();
            for next in position + 1..=head.min(position + PAGE as u64) {
                let event = events.next().filter(|event| event.envelope.cursor.position == next);
                if !visit(event.ok_or(Error::Damaged { stream, position: next })?)? {
                    return Ok(());
                }
                position = next;
            }
        }
        Ok(())
    }

    /// The end of every stream that views hold.
    pub fn heads(&self) -> Result<Vec<Cursor>> {
        let open = self.open.as_ref().map(|open| Vec::from_iter(open.lock().iter().copied()));
        let mut heads = self.backend.read().heads(open.as_deref())?;
        heads.retain(|head| !matches!(head.stream, StreamId::Roster(_)));
        Ok(heads)
    }

    /// The end of each of these streams that exists, whether views hold it or not.
    pub fn heads_of(&self, streams: &[StreamId]) -> Result<Vec<Cursor>> {
        let mut heads = self.backend.read().heads(Some(streams))?;
        heads.retain(|head| streams.contains(&head.stream));
        Ok(heads)
    }

    /// Adds users' streams to [`Self::heads`], on a server. A home's are there already.
    pub fn open_streams(&self, streams: impl IntoIterator<Item = StreamId>) {
        if let Some(open) = &self.open {
            open.lock().extend(streams.into_iter().filter(|stream| matches!(stream, StreamId::User(_))));
        }
    }

    /// Up to `limit` events after `position`, oldest first.
    pub fn after(&self, stream: StreamId, position: u64, limit: usize) -> Result<Vec<RecordedEvent>> {
        self.select(Query::After(stream, storable(position), limit))
    }

    pub fn event_count(&self) -> Result<u64> {
        Ok(self.heads()?.iter().map(|head| head.position).sum())
    }

    /// Up to `limit` events at or before `position`, newest first.
    pub fn back_from(&self, stream: StreamId, position: u64, limit: usize) -> Result<Vec<RecordedEvent>> {
        self.select(Query::BackFrom(stream, storable(position), limit))
    }

    /// The events about `subject`, oldest first, whoever's they are.
    pub fn about(&self, subject: Id) -> Result<Vec<RecordedEvent>> {
        self.select(Query::About(subject))
    }

    /// The last `limit` events about `subject` at or before `position`, newest first.
    pub fn latest_about(
        &self,
        subject: Id,
        stream: StreamId,
        position: u64,
        limit: usize,
    ) -> Result<Vec<RecordedEvent>> {
        self.select(Query::LatestAbout(subject, stream, storable(position), limit))
    }

    /// The events of the command that had this idempotency key.
    pub fn of_request(&self, request: Id) -> Result<Vec<RecordedEvent>> {
        self.select(Query::OfRequest(request))
    }

    fn select(&self, query: Query) -> Result<Vec<RecordedEvent>> {
        self.backend.read().select(query)?.into_iter().map(Row::event).collect()
    }

    /// Drops a whole stream, which is an erasure. It is for copies: a pack, or what a laptop follows.
    pub fn remove(&self, stream: StreamId) -> Result<()> {
        self.backend.read().remove(stream)
    }

    /// Gives every stream a new epoch, which invalidates all existing cursors. Call it after a restore.
    pub fn renew_epochs(&self) -> Result<()> {
        self.backend.read().renew_epochs(new_epoch())?;
        (self.appended)();
        Ok(())
    }

    pub fn bytes(&self) -> Result<u64> {
        self.backend.read().bytes()
    }

    /// Checks the storage, every checksum and every position. Returns the faults that it finds.
    pub fn verify(&self) -> Result<Vec<String>> {
        let backend = self.backend.read();
        let mut faults = backend.faults()?;
        for head in backend.heads(None)? {
            let (mut count, mut last) = (0, 0);
            each_page(&**backend, head.stream, |rows| {
                (count, last) = (count + rows.len() as u64, rows.last().map_or(last, |row| row.cursor.position));
                faults.extend(rows.into_iter().filter_map(|row| row.event().err()).map(|fault| fault.to_string()));
                Ok(())
            })?;
            // Another node may have appended since.
            let moved_on = || Ok::<_, Error>(Cursor::position_in(&backend.heads(Some(&[head.stream]))?, head.stream));
            if count != last || last < head.position || last > moved_on()? {
                faults.push(format!("{} should have {} events, and has {count}", head.stream, head.position));
            }
        }
        Ok(faults)
    }

    /// The key for [`tacit_knowledge::erasure_digest`]. It is stored with the log, and never exported.
    pub fn erasure_key(&self) -> &[u8; 32] {
        &self.erasure_key
    }

    /// Set if bodies were dropped whose text may still lie in free pages or in this machine's views.
    pub fn unfinished_erasure(&self) -> Result<Option<u64>> {
        self.backend.read().unfinished_erasure()
    }

    /// Call it after the views are rebuilt, with the number that [`Self::unfinished_erasure`] gave beforehand.
    pub fn finish_erasure(&self, erasure: u64) -> Result<()> {
        self.backend.read().finish_erasure(erasure)
    }

    /// Takes the curation lock. `None` while another node or another pass holds it.
    pub fn curators_turn(&self) -> Result<Option<CurationLock>> {
        self.backend.read().curators_turn()
    }
}

pub(crate) fn each_page(
    backend: &dyn Backend,
    stream: StreamId,
    mut visit: impl FnMut(Vec<Row>) -> Result<()>,
) -> Result<()> {
    let mut position = 0;
    loop {
        let rows = backend.select(Query::After(stream, position, PAGE))?;
        let Some(last) = rows.last() else { return Ok(()) };
        position = last.cursor.position;
        visit(rows)?;
    }
}

/// A random epoch of 48 bits, which a JSON number holds exactly.
fn new_epoch() -> u64 {
    uuid::Uuid::new_v4().as_u64_pair().0 >> 16
}

fn storable(position: u64) -> u64 {
    position.min(i64::MAX as u64)
}
