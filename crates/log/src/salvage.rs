//! Builds a valid log from what can still be read of a damaged one.
//!
//! Invariant: a command is kept whole or not at all, and a learning's events are kept only if its first one is. A lost
//! event leaves an empty event with a new request id, so that an import can bring it back.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tacit_knowledge::{
    Caller, Channel, Cursor, Envelope, Event, Id, LearningEvent, MachineEvent, RecordedEvent, Role, StreamId, Switch,
    Time, User,
};
use tacit_platform::files::remove_if_present;

use crate::backend::Row;
use crate::{Error, Log, Result, database, sqlite, wire};

const GROUP: usize = 5_000;
/// How many extra rows to try when the end of the events table cannot be read.
const OVERSHOOT: u64 = 1_000_000;

#[derive(Default, serde::Serialize)]
pub struct SalvageReport {
    pub kept: u64,
    /// `None` if the log is too damaged to tell.
    pub lost: Option<u64>,
    /// All switches were turned off, because the lost events may have revoked consent.
    pub consent_revoked: bool,
    /// Where the damaged log is now. `None` if it was sound, and is as it was.
    pub damaged_copy: Option<PathBuf>,
}

/// No daemon may have the log open.
pub fn salvage(path: &Path) -> Result<SalvageReport> {
    // Copy it first, because opening a database can write to it.
    let copy = keep_copy(path)?;
    let is_empty = fs::metadata(path)?.len() == 0;
    match (!is_empty).then(|| Log::open(path).and_then(|log| log.verify())) {
        Some(Err(error @ (Error::Newer { .. } | Error::Older { .. }))) => {
            return remove_database(&copy).and(Err(error));
        }
        Some(Ok(faults)) if faults.is_empty() => {
            return remove_database(&copy).map(|()| SalvageReport { lost: Some(0), ..SalvageReport::default() });
        }
        _ => {}
    }
    let next = path.with_extension("salvaged.db");
    remove_database(&next)?;
    let salvaged = rewrite(path, &next).inspect_err(|_| drop(remove_database(&next)))?;
    database::checkpoint(&database::connect(&next)?)?;
    beside(path).iter().try_for_each(|file| remove_if_present(file))?;
    fs::rename(next, path)?;
    fs::File::open(path.parent().unwrap_or(path))?.sync_all()?;
    Ok(SalvageReport { damaged_copy: Some(copy), ..salvaged })
}

/// The copies that earlier salvages have kept.
pub fn damaged_copies(path: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(path.parent().unwrap_or(path)).into_iter().flatten().flatten();
    let is_copy = |name: &str| name.contains(".damaged-") && name.ends_with(".db");
    files.filter(|file| is_copy(&file.file_name().to_string_lossy())).map(|file| file.path()).collect()
}

fn rewrite(path: &Path, next: &Path) -> Result<SalvageReport> {
    let old = database::connect(path)?;
    // Without this, SQLite reads nothing of a file that is shorter than its header says.
    let _ = old.execute_batch("PRAGMA writable_schema = ON");
    let heads = heads(&old).ok().filter(|heads| !heads.is_empty());
    let mut writer = Writer::new(Log::open(next)?);
    each_row(&old, heads.iter().flatten().map(|head| head.position).sum(), |row| writer.take(row))?;
    let mut salvaged = writer.finish(heads.as_deref().unwrap_or_default())?;
    salvaged.lost = heads.and(salvaged.lost);
    let erasure: rusqlite::Result<([u8; 32], i64)> =
        old.query_row("SELECT key, unfinished FROM erasure", [], |row| Ok((row.get(0)?, row.get(1)?)));
    if let Ok((key, unfinished)) = erasure {
        database::connect(next)?.execute("UPDATE erasure SET key = ?, unfinished = ?", (key, unfinished))?;
    }
    Ok(salvaged)
}

fn heads(old: &Connection) -> rusqlite::Result<Vec<Cursor>> {
    Ok(old.prepare("SELECT name, epoch, head FROM streams")?.query_map([], sqlite::cursor_in)?.flatten().collect())
}

/// Reads the rows one by one, because a scan would stop at the first unreadable page.
fn each_row(old: &Connection, events: u64, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
    let Ok(mut statement) = old.prepare(&format!("{} WHERE events.id = ?", sqlite::EVENTS)) else { return Ok(()) };
    let last: Option<u64> = old.query_row("SELECT max(id) FROM events", [], |row| row.get(0)).ok();
    let last = last.filter(|last| *last >= events).unwrap_or(u64::MAX).min(events.saturating_mul(10) + OVERSHOOT);
    (1..=last).filter_map(|id| statement.query_row([id], sqlite::row_in).ok()).try_for_each(&mut visit)
}

struct Writer {
    log: Log,
    streams: BTreeMap<StreamId, Stream>,
    begun: HashSet<Id>,
    user: Option<User>,
    ready: Vec<RecordedEvent>,
    kept: u64,
    lost: u64,
    has_lost_settings: bool,
}

struct Stream {
    /// The position in the new log after the last finished command.
    cursor: Cursor,
    /// The command that is being read.
    command: Vec<RecordedEvent>,
    /// That command may have lost an event.
    is_torn: bool,
}

impl Writer {
    fn new(log: Log) -> Self {
        let (streams, begun, user, ready, kept, lost, has_lost_settings) = Default::default();
        Self { log, streams, begun, user, ready, kept, lost, has_lost_settings }
    }

    fn stream(&mut self, id: StreamId) -> &mut Stream {
        self.streams.entry(id).or_insert_with(|| Stream {
            cursor: Log::new_stream(id),
            command: Vec::new(),
            is_torn: false,
        })
    }

    fn take(&mut self, row: Row) -> Result<()> {
        let Cursor { stream: id, position, .. } = row.cursor;
        // If only the body is damaged, the envelope still tells which command to drop.
        let envelope = row.has_sound_envelope().then(|| wire::event_from(row.cursor, &row.envelope, None)).flatten();
        let Some(bare) = envelope else { return Ok(()) };
        let (event, is_damaged) = match row.event() {
            Err(Error::Damaged { .. }) => (bare, true),
            event => (event?, false),
        };
        self.user = self.user.or((id == StreamId::Machine).then_some(event.envelope.caller.user));
        let follows_gap = self.skip_to(id, position - 1);
        let stream = self.stream(id);
        if stream.command.last().is_some_and(|last| last.envelope.request != event.envelope.request) {
            self.end_command(id);
        }
        let stream = self.stream(id);
        if stream.cursor.position + stream.command.len() as u64 + 1 == position {
            // An observation is a command by itself.
            stream.is_torn |= is_damaged || (follows_gap && !event.envelope.is_of_observation());
            stream.command.push(event);
        }
        if self.ready.len() >= GROUP { self.log.append(&std::mem::take(&mut self.ready)) } else { Ok(()) }
    }

    /// Returns whether any event up to `position` is missing.
    fn skip_to(&mut self, id: StreamId, position: u64) -> bool {
        let stream = self.stream(id);
        let missing = position.saturating_sub(stream.cursor.position + stream.command.len() as u64);
        if missing > 0 {
            stream.is_torn |= stream.command.last().is_some_and(|last| !last.envelope.is_of_observation());
            self.end_command(id);
            (0..missing).for_each(|_| self.lose(id));
        }
        missing > 0
    }

    fn end_command(&mut self, id: StreamId) {
        let stream = self.stream(id);
        let (command, is_torn) = (std::mem::take(&mut stream.command), std::mem::take(&mut stream.is_torn));
        for mut event in command {
            let is_kept = match &event.body {
                Some(body) if body.erasure().is_some() => true,
                _ if is_torn => false,
                Some(Event::Learning(learning, LearningEvent::Remembered(_))) => self.begun.insert(*learning),
                Some(Event::Learning(learning, _)) => self.begun.contains(learning),
                _ => true,
            };
            if is_kept {
                event.envelope.cursor = self.advance(id);
                self.ready.push(event);
                self.kept += 1;
            } else {
                self.lose(id);
            }
        }
    }

    fn lose(&mut self, id: StreamId) {
        self.add(id, None);
        self.lost += 1;
        self.has_lost_settings |= id == StreamId::Machine;
    }

    fn add(&mut self, stream: StreamId, body: Option<Event>) {
        let (nobody, id) = (Id([0; 16]), Id(uuid::Uuid::new_v4().into_bytes()));
        let caller = Caller::new(self.user.unwrap_or(User::organisation(nobody)), Role::Tool, Channel::Daemon);
        let time = self.ready.last().map_or(Time::default(), |last| last.envelope.time);
        let envelope = Envelope {
            cursor: self.advance(stream),
            id,
            request: id,
            action: None,
            caller,
            time,
            subjects: Vec::new(),
        };
        self.ready.push(RecordedEvent { envelope, body });
    }

    fn advance(&mut self, id: StreamId) -> Cursor {
        let cursor = &mut self.stream(id).cursor;
        cursor.position += 1;
        *cursor
    }

    fn finish(mut self, heads: &[Cursor]) -> Result<SalvageReport> {
        for head in heads {
            // A head can be damaged too.
            let most = self.stream(head.stream).cursor.position + OVERSHOOT;
            self.skip_to(head.stream, head.position.min(most));
        }
        Vec::from_iter(self.streams.keys().copied()).into_iter().for_each(|id| self.end_command(id));
        let first_user =
            heads.iter().find_map(|head| if let StreamId::User(user) = head.stream { Some(user) } else { None });
        if let Some(user) = self.user.or(first_user).filter(|_| self.has_lost_settings) {
            for event in Switch::ALL.map(MachineEvent::Revoked).into_iter().chain([MachineEvent::Started(user)]) {
                self.add(StreamId::Machine, Some(Event::Machine(event)));
            }
        }
        self.log.append(&self.ready)?;
        let consent_revoked = self.has_lost_settings || self.kept == 0;
        Ok(SalvageReport { kept: self.kept, lost: Some(self.lost), consent_revoked, damaged_copy: None })
    }
}

fn keep_copy(path: &Path) -> Result<PathBuf> {
    let mut names = (1..).map(|n| path.with_extension(format!("damaged-{n}.db")));
    let copy = names.find(|name| !name.exists()).unwrap_or_default();
    let ([wal, _], [wal_copy, _]) = (beside(path), beside(&copy));
    for (from, to) in [(path, &copy)].into_iter().chain(wal.exists().then_some((&*wal, &wal_copy))) {
        fs::copy(from, to)?;
        fs::File::open(to)?.sync_all()?;
    }
    Ok(copy)
}

fn beside(database: &Path) -> [PathBuf; 2] {
    ["db-wal", "db-shm"].map(|extension| database.with_extension(extension))
}

fn remove_database(path: &Path) -> Result<()> {
    Ok(beside(path).iter().try_for_each(|file| remove_if_present(file)).and(remove_if_present(path))?)
}
