//! A log in an SQLite file.

use std::path::Path;

use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Params, Transaction, params};
use tacit_knowledge::{Cursor, StreamId};

use crate::backend::{Backend, CurationLock, NewRow, Query, Row};
use crate::{Error, Result, database, fail_point};

/// Format 1 was never released, so it is not read.
const FIRST_FORMAT: u32 = 2;
/// Bodies have their own table because deleting a row frees pages for later events, and shrinking a row does not.
const TABLES: &str = "
    CREATE TABLE streams (
        id    INTEGER PRIMARY KEY,
        name  TEXT NOT NULL UNIQUE,
        epoch INTEGER NOT NULL,
        head  INTEGER NOT NULL
    ) STRICT;
    CREATE TABLE events (
        id           INTEGER PRIMARY KEY,
        stream       INTEGER NOT NULL REFERENCES streams,
        position     INTEGER NOT NULL,
        request      BLOB NOT NULL,
        envelope     BLOB NOT NULL,
        envelope_sum INTEGER NOT NULL,
        body_sum     INTEGER,
        UNIQUE (stream, position)
    ) STRICT;
    CREATE INDEX events_by_request ON events (request);
    CREATE TABLE subjects (
        subject BLOB NOT NULL,
        event   INTEGER NOT NULL REFERENCES events,
        PRIMARY KEY (subject, event)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE erasure (
        key        BLOB NOT NULL,
        unfinished INTEGER NOT NULL
    ) STRICT;
    INSERT INTO erasure VALUES (randomblob(32), FALSE);
    CREATE TABLE bodies (
        event INTEGER PRIMARY KEY REFERENCES events,
        body  BLOB NOT NULL
    ) STRICT;
";

const PRAGMAS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA checkpoint_fullfsync = ON;
    PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 16777216;
";

const COUNT_ERASURE: &str = "UPDATE erasure SET unfinished = unfinished + 1";
pub const EVENTS: &str = "SELECT name, epoch, position, envelope, envelope_sum, body, body_sum
    FROM events JOIN streams ON streams.id = events.stream LEFT JOIN bodies ON bodies.event = events.id";

pub struct Sqlite {
    writer: Mutex<Connection>,
    /// A connection of its own, so that a read never waits for a sync.
    reader: Mutex<Connection>,
}

impl Sqlite {
    /// Opens or creates the log, and returns it with its erasure key.
    pub fn open(path: &Path) -> Result<(Self, [u8; 32])> {
        let writer = database::open(path, FIRST_FORMAT, &[TABLES], PRAGMAS)?;
        let erasure_key = writer.query_row("SELECT key FROM erasure", [], |row| row.get(0))?;
        Ok((Self { writer: Mutex::new(writer), reader: Mutex::new(database::connect(path)?) }, erasure_key))
    }

    fn rows(&self, filter: &str, parameters: impl Params) -> Result<Vec<Row>> {
        let reader = self.reader.lock();
        let mut statement = reader.prepare_cached(&format!("{EVENTS} {filter}"))?;
        Ok(statement.query_map(parameters, row_in)?.collect::<rusqlite::Result<_>>()?)
    }
}

impl Backend for Sqlite {
    fn append(&self, rows: &[NewRow]) -> Result<()> {
        let mut writer = self.writer.lock();
        let transaction = writer.transaction()?;
        rows.iter().try_for_each(|row| insert(&transaction, row))?;
        fail_point("appending");
        Ok(transaction.commit()?)
    }

    fn heads(&self, users: Option<&[StreamId]>) -> Result<Vec<Cursor>> {
        let reader = self.reader.lock();
        let mut statement = reader.prepare_cached("SELECT name, epoch, head FROM streams ORDER BY id")?;
        let mut heads: Vec<Cursor> = statement.query_map([], cursor_in)?.collect::<rusqlite::Result<_>>()?;
        heads
            .retain(|head| !matches!(head.stream, StreamId::User(_)) || users.is_none_or(|u| u.contains(&head.stream)));
        Ok(heads)
    }

    fn select(&self, query: Query) -> Result<Vec<Row>> {
        const OF_SUBJECT: &str = "JOIN subjects ON subjects.event = events.id WHERE subject = ?";
        // With a bare parameter as its limit, SQLite would compile the statement again for each use.
        const LIMIT: &str = "LIMIT CAST(? AS INTEGER)";
        match query {
            Query::After(stream, position, limit) => {
                let filter = format!("WHERE name = ? AND position > ? ORDER BY position {LIMIT}");
                self.rows(&filter, params![stream.to_string(), position, limit])
            }
            Query::BackFrom(stream, position, limit) => {
                let filter = format!("WHERE name = ? AND position <= ? ORDER BY position DESC {LIMIT}");
                self.rows(&filter, params![stream.to_string(), position, limit])
            }
            Query::About(subject) => self.rows(&format!("{OF_SUBJECT} ORDER BY events.id"), [subject.0]),
            Query::LatestAbout(subject, stream, position, limit) => {
                // The plus signs keep SQLite on the subject's index.
                let filter =
                    format!("{OF_SUBJECT} AND +name = ? AND +position <= ? ORDER BY subjects.event DESC {LIMIT}");
                self.rows(&filter, params![subject.0, stream.to_string(), position, limit])
            }
            Query::OfRequest(request) => self.rows("WHERE request = ? ORDER BY events.id", [request.0]),
        }
    }

    fn rewrite(&self, rows: &[Row]) -> Result<()> {
        let mut writer = self.writer.lock();
        let transaction = writer.transaction()?;
        for row in rows {
            let sum =
                "UPDATE events SET body_sum = ? WHERE stream = (SELECT id FROM streams WHERE name = ?) AND position = ?
                AND body_sum IS NOT NULL RETURNING id";
            let values = params![row.body_sum, row.cursor.stream.to_string(), row.cursor.position];
            if let Some(event) =
                transaction.prepare_cached(sum)?.query_row(values, |row| row.get::<_, i64>(0)).optional()?
            {
                transaction
                    .prepare_cached("UPDATE bodies SET body = ? WHERE event = ?")?
                    .execute(params![row.body, event])?;
            }
        }
        transaction.execute(COUNT_ERASURE, [])?;
        Ok(transaction.commit()?)
    }

    fn remove(&self, stream: StreamId) -> Result<()> {
        let mut writer = self.writer.lock();
        let (transaction, name) = (writer.transaction()?, [stream.to_string()]);
        let own = "stream = (SELECT id FROM streams WHERE name = ?)";
        for table in ["subjects", "bodies"] {
            let delete = format!("DELETE FROM {table} WHERE event IN (SELECT id FROM events WHERE {own})");
            transaction.execute(&delete, name.clone())?;
        }
        // Without this temporary index, the foreign key check would scan `subjects` for each deleted event.
        transaction.execute_batch("CREATE INDEX subjects_by_event ON subjects (event)")?;
        transaction.execute(&format!("DELETE FROM events WHERE {own}"), name.clone())?;
        transaction.execute_batch("DROP INDEX subjects_by_event")?;
        if transaction.execute("DELETE FROM streams WHERE name = ?", name)? > 0 {
            transaction.execute(COUNT_ERASURE, [])?;
        }
        Ok(transaction.commit()?)
    }

    fn renew_epochs(&self, epoch: u64) -> Result<()> {
        Ok(self.writer.lock().execute("UPDATE streams SET epoch = ?", [epoch]).map(drop)?)
    }

    fn bytes(&self) -> Result<u64> {
        let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        Ok(self.reader.lock().query_row(size, [], |row| row.get(0))?)
    }

    fn faults(&self) -> Result<Vec<String>> {
        let mut faults: Vec<String> = Vec::new();
        self.writer.lock().pragma_query(None, "integrity_check", |row| row.get(0).map(|line| faults.push(line)))?;
        faults.retain(|line| line != "ok");
        Ok(faults)
    }

    fn unfinished_erasure(&self) -> Result<Option<u64>> {
        let count: u64 = self.reader.lock().query_row("SELECT unfinished FROM erasure", [], |row| row.get(0))?;
        Ok((count > 0).then_some(count))
    }

    fn finish_erasure(&self, erasure: u64) -> Result<()> {
        let writer = self.writer.lock();
        // `secure_delete` clears a dropped body, but not the copies that earlier page splits left behind.
        writer.execute_batch("VACUUM")?;
        fail_point("vacuumed");
        // The slow part of a checkpoint lets reads go on.
        writer.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?;
        database::checkpoint(&writer)?;
        Ok(writer.execute("UPDATE erasure SET unfinished = 0 WHERE unfinished = ?", [erasure]).map(drop)?)
    }

    /// Always succeeds, because only one daemon uses the file.
    fn curators_turn(&self) -> Result<Option<CurationLock>> {
        Ok(Some(Box::new(())))
    }
}

fn insert(transaction: &Transaction, NewRow { row, request, subjects, erases, expires }: &NewRow) -> Result<()> {
    let Cursor { stream, epoch, position } = row.cursor;
    let advance = if position == 1 {
        "INSERT INTO streams (name, epoch, head) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING RETURNING id"
    } else {
        "UPDATE streams SET head = ?3 WHERE name = ?1 AND epoch = ?2 AND head = ?3 - 1 RETURNING id"
    };
    let advanced =
        transaction.prepare_cached(advance)?.query_row(params![stream.to_string(), epoch, position], |r| r.get(0));
    let stream_row: i64 = advanced.optional()?.ok_or(Error::Conflict(stream))?;

    for subject in erases {
        let about = "id IN (SELECT event FROM subjects WHERE subject = ?) AND +stream = ?";
        if drop_bodies(transaction, about, params![subject.0, stream_row])? > 0 {
            transaction.prepare_cached(COUNT_ERASURE)?.execute([])?;
        }
    }
    for position in expires {
        drop_bodies(transaction, "stream = ? AND position = ?", params![stream_row, position])?;
    }

    let values = params![stream_row, position, request.0, row.envelope, row.envelope_sum, row.body_sum];
    let event = transaction.prepare_cached("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)")?.insert(values)?;
    if let Some(body) = &row.body {
        transaction.prepare_cached("INSERT INTO bodies VALUES (?, ?)")?.execute(params![event, body])?;
    }
    for subject in subjects {
        transaction
            .prepare_cached("INSERT OR IGNORE INTO subjects VALUES (?, ?)")?
            .execute(params![subject.0, event])?;
    }
    Ok(())
}

/// Returns how many bodies were dropped. Their checksums are cleared, so they do not look like damage.
fn drop_bodies(transaction: &Transaction, events: &str, parameters: impl Params + Copy) -> Result<usize> {
    transaction.prepare_cached(&format!("UPDATE events SET body_sum = NULL WHERE {events}"))?.execute(parameters)?;
    let delete = format!("DELETE FROM bodies WHERE event IN (SELECT id FROM events WHERE {events})");
    Ok(transaction.prepare_cached(&delete)?.execute(parameters)?)
}

pub fn row_in(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    let (envelope, envelope_sum, body, body_sum) = (row.get(3)?, row.get(4)?, row.get(5)?, row.get(6)?);
    Ok(Row { cursor: cursor_in(row)?, envelope, envelope_sum, body, body_sum })
}

pub fn cursor_in(row: &rusqlite::Row) -> rusqlite::Result<Cursor> {
    let not_a_stream = || rusqlite::Error::InvalidColumnType(0, "name".into(), rusqlite::types::Type::Text);
    let stream = StreamId::parse(&row.get::<_, String>(0)?).ok_or_else(not_a_stream)?;
    Ok(Cursor { stream, epoch: row.get(1)?, position: row.get(2)? })
}
