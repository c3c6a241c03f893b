//! One organisation's log in the database.
//!
//! Invariant: every statement is bound to the organisation's number, so no query can return another's row.

use std::collections::BTreeMap;
use std::path::PathBuf;

use postgres::Transaction;
use postgres::types::{ToSql, Type};
use tacit_knowledge::{Cursor, Id, StreamId};

use super::Database;
use crate::backend::{Backend, CurationLock, NewRow, Query, Row};
use crate::{Error, Result};

const EVENTS: &str = "SELECT name, epoch, position, envelope, envelope_sum, body, body_sum
    FROM tacit_streams JOIN tacit_events ON stream = id";
const OF_SUBJECT: &str = "JOIN tacit_subjects USING (stream, position) WHERE organisation = $1 AND subject = $2";
const COUNT_ERASURE: &str = "UPDATE tacit_organisations SET erasures = erasures + 1, bytes = (
    SELECT coalesce(sum(length(envelope) + coalesce(length(body), 0)), 0)
    FROM tacit_streams JOIN tacit_events ON stream = tacit_streams.id WHERE organisation = $1) WHERE id = $1";

/// A query parameter with its type. Giving the type saves a round trip.
type Value<'a> = (&'a (dyn ToSql + Sync), Type);

pub struct Postgres {
    database: Database,
    org: Id,
    number: i32,
    /// The file in which this node records how many erasures it has cleared from its own views.
    finished: PathBuf,
}

impl Postgres {
    /// Also returns the erasure key. `None` if there is no such organisation.
    pub fn open(database: &Database, org: Id, finished: PathBuf) -> Result<Option<(Self, [u8; 32])>> {
        let find = "SELECT id, erasure_key FROM tacit_organisations WHERE name = $1";
        let Some(row) = database.connection()?.query_typed_opt(find, &[(&org.to_string(), Type::TEXT)])? else {
            return Ok(None);
        };
        let damaged = |_| Error::Damaged { stream: StreamId::Roster(org), position: 0 };
        let erasure_key = row.try_get::<_, &[u8]>(1)?.try_into().map_err(damaged)?;
        Ok(Some((Self { database: database.clone(), org, number: row.try_get(0)?, finished }, erasure_key)))
    }

    /// `$1` is the organisation.
    fn query(&self, statement: &str, values: &[Value]) -> Result<Vec<postgres::Row>> {
        let values = [&[(&self.number as &(dyn ToSql + Sync), Type::INT4)], values].concat();
        Ok(self.database.connection()?.query_typed(statement, &values)?)
    }

    fn counter(&self, column: &str) -> Result<u64> {
        let rows = self.query(&format!("SELECT {column} FROM tacit_organisations WHERE id = $1"), &[])?;
        Ok(rows.first().map_or(Ok(0), |row| row.try_get::<_, i64>(0))? as u64)
    }

    /// Moves the stream's head past `rows`, and returns its number.
    fn advance(&self, transaction: &mut Transaction, rows: &[&NewRow]) -> Result<i32> {
        let Cursor { stream, epoch, position } = rows[0].row.cursor;
        let advance = if position == 1 {
            "INSERT INTO tacit_streams (organisation, name, epoch, head) VALUES ($1, $2, $3, $4 + $5)
             ON CONFLICT DO NOTHING RETURNING id"
        } else {
            "UPDATE tacit_streams SET head = $4 + $5
             WHERE organisation = $1 AND name = $2 AND epoch = $3 AND head = $4 RETURNING id"
        };
        let [epoch, head, count] = [epoch, position - 1, rows.len() as u64].map(|number| number as i64);
        let values: [Value; 5] = [
            (&self.number, Type::INT4),
            (&stream.to_string(), Type::TEXT),
            (&epoch, Type::INT8),
            (&head, Type::INT8),
            (&count, Type::INT8),
        ];
        let are_in_order = (position..).zip(rows).all(|(expected, new)| new.row.cursor.position == expected);
        let advanced = transaction.query_typed_opt(advance, &values)?.filter(|_| are_in_order);
        Ok(advanced.ok_or(Error::Conflict(stream))?.try_get(0)?)
    }
}

impl Backend for Postgres {
    fn append(&self, rows: &[NewRow]) -> Result<()> {
        let mut streams: BTreeMap<StreamId, Vec<&NewRow>> = BTreeMap::new();
        rows.iter().for_each(|new| streams.entry(new.row.cursor.stream).or_default().push(new));
        let size = |new: &NewRow| (new.row.envelope.len() + new.row.body.as_ref().map_or(0, Vec::len)) as i64;
        let (org, bytes): (Value, i64) = ((&self.number, Type::INT4), rows.iter().map(size).sum());

        self.database.write(|transaction| {
            // Locking this row serialises the organisation's appends, so they cannot deadlock.
            let count = "UPDATE tacit_organisations SET bytes = bytes + $2 WHERE id = $1
                RETURNING pg_notify('tacit', name)::text";
            transaction.query_typed(count, &[org.clone(), (&bytes, Type::INT8)])?;
            for rows in streams.values() {
                let stream = self.advance(transaction, rows)?;
                insert(transaction, stream, rows)?;
            }
            if rows.iter().any(|new| !new.erases.is_empty()) {
                transaction.execute_typed(COUNT_ERASURE, &[org])?;
            }
            Ok(())
        })
    }

    fn heads(&self, users: Option<&[StreamId]>) -> Result<Vec<Cursor>> {
        let users: Option<Vec<String>> = users.map(|users| users.iter().map(ToString::to_string).collect());
        let heads = "SELECT name, epoch, head FROM tacit_streams
            WHERE organisation = $1 AND ($2 IS NULL OR name NOT LIKE 'user/%' OR name = ANY ($2)) ORDER BY id";
        self.query(heads, &[(&users, Type::TEXT_ARRAY)])?.iter().map(cursor_in).collect()
    }

    fn select(&self, query: Query) -> Result<Vec<Row>> {
        let page = |filter: &str, subject: Option<Id>, stream: StreamId, position: u64, limit: usize| {
            let (subject, position, limit) = (subject.map(|id| id.0.to_vec()), position as i64, limit as i64);
            // With the stream's number known first, its index gives the rows in order.
            let own = "stream = (SELECT id FROM tacit_streams WHERE organisation = $1 AND name = $3)";
            let values: [Value; 4] = [
                (&subject, Type::BYTEA),
                (&stream.to_string(), Type::TEXT),
                (&position, Type::INT8),
                (&limit, Type::INT8),
            ];
            self.query(&format!("{EVENTS} {} LIMIT $5", filter.replace("OWN", own)), &values)
        };
        let by_id = |filter: &str, id: Id| {
            self.query(&format!("{EVENTS} {filter} ORDER BY stream, position"), &[(&&id.0[..], Type::BYTEA)])
        };
        let rows = match query {
            Query::After(stream, position, limit) => {
                page("WHERE OWN AND position > $4 ORDER BY position", None, stream, position, limit)
            }
            Query::BackFrom(stream, position, limit) => {
                page("WHERE OWN AND position <= $4 ORDER BY position DESC", None, stream, position, limit)
            }
            Query::LatestAbout(subject, stream, position, limit) => {
                let filter = format!("{OF_SUBJECT} AND OWN AND position <= $4 ORDER BY position DESC");
                page(&filter, Some(subject), stream, position, limit)
            }
            Query::About(subject) => by_id(OF_SUBJECT, subject),
            Query::OfRequest(request) => by_id("WHERE organisation = $1 AND request = $2", request),
        };
        let row = |row: &postgres::Row| {
            let (envelope_sum, body_sum) = (row.try_get::<_, i64>(4)? as u32, row.try_get::<_, Option<i64>>(6)?);
            let (envelope, body, body_sum) = (row.try_get(3)?, row.try_get(5)?, body_sum.map(|sum| sum as u32));
            Ok(Row { cursor: cursor_in(row)?, envelope, envelope_sum, body, body_sum })
        };
        rows?.iter().map(row).collect()
    }

    fn rewrite(&self, rows: &[Row]) -> Result<()> {
        let org: Value = (&self.number, Type::INT4);
        self.database.write(|transaction| {
            let lock = "SELECT pg_notify('tacit', name)::text FROM tacit_organisations WHERE id = $1 FOR UPDATE";
            transaction.query_typed(lock, std::slice::from_ref(&org))?;
            for row in rows {
                transaction.execute_typed(
                    "UPDATE tacit_events SET body = $4, body_sum = $5 WHERE body IS NOT NULL AND position = $3
                        AND stream = (SELECT id FROM tacit_streams WHERE organisation = $1 AND name = $2)",
                    &[
                        org.clone(),
                        (&row.cursor.stream.to_string(), Type::TEXT),
                        (&(row.cursor.position as i64), Type::INT8),
                        (&row.body, Type::BYTEA),
                        (&row.body_sum.map(i64::from), Type::INT8),
                    ],
                )?;
            }
            Ok(transaction.execute_typed(COUNT_ERASURE, std::slice::from_ref(&org)).map(drop)?)
        })
    }

    fn remove(&self, stream: StreamId) -> Result<()> {
        let org: [Value; 1] = [(&self.number, Type::INT4)];
        self.database.write(|transaction| {
            transaction.execute_typed("SELECT FROM tacit_organisations WHERE id = $1 FOR UPDATE", &org)?;
            let remove = "DELETE FROM tacit_streams WHERE organisation = $1 AND name = $2";
            if transaction.execute_typed(remove, &[org[0].clone(), (&stream.to_string(), Type::TEXT)])? > 0 {
                transaction.execute_typed(COUNT_ERASURE, &org)?;
                transaction.execute_typed("SELECT pg_notify('tacit', $1)", &[(&self.org.to_string(), Type::TEXT)])?;
            }
            Ok(())
        })
    }

    fn renew_epochs(&self, epoch: u64) -> Result<()> {
        // Nodes that poll see a change by the organisation's row.
        let renew = "WITH renewed AS (UPDATE tacit_streams SET epoch = $2 WHERE organisation = $1)
            UPDATE tacit_organisations SET bytes = bytes WHERE id = $1 RETURNING pg_notify('tacit', name)::text";
        let values: [Value; 2] = [(&self.number, Type::INT4), (&(epoch as i64), Type::INT8)];
        self.database.write(|transaction| Ok(transaction.execute_typed(renew, &values).map(drop)?))
    }

    fn bytes(&self) -> Result<u64> {
        self.counter("bytes")
    }

    /// PostgreSQL looks after its own files.
    fn faults(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn unfinished_erasure(&self) -> Result<Option<u64>> {
        let finished = std::fs::read_to_string(&self.finished).ok().and_then(|count| count.parse().ok());
        Ok(Some(self.counter("erasures")?).filter(|erasures| *erasures != finished.unwrap_or(0)))
    }

    fn finish_erasure(&self, erasure: u64) -> Result<()> {
        // The embedded log from before a move still has the text.
        tacit_platform::files::remove_if_present(&self.finished.with_file_name(crate::logs::MOVED_FILE))?;
        Ok(std::fs::write(&self.finished, erasure.to_string())?)
    }

    fn curators_turn(&self) -> Result<Option<CurationLock>> {
        self.database.try_lock(self.number)
    }
}

fn insert(transaction: &mut Transaction, stream: i32, rows: &[&NewRow]) -> Result<()> {
    fn column<'a, T>(rows: &[&'a NewRow], value: impl Fn(&'a NewRow) -> T) -> Vec<T> {
        rows.iter().copied().map(value).collect()
    }
    let position = |new: &NewRow| new.row.cursor.position as i64;
    let subjects = rows.iter().flat_map(|new| new.subjects.iter().map(|subject| (&subject.0[..], position(new))));
    let (subjects, positions): (Vec<&[u8]>, Vec<i64>) = subjects.unzip();
    transaction.execute_typed(
        "WITH events AS (INSERT INTO tacit_events SELECT $1, * FROM unnest($2, $3, $4, $5, $6, $7))
         INSERT INTO tacit_subjects SELECT subject, $1, position FROM unnest($8, $9) AS new (subject, position)
         ON CONFLICT DO NOTHING",
        &[
            (&stream, Type::INT4),
            (&column(rows, position), Type::INT8_ARRAY),
            (&column(rows, |new| &new.request.0[..]), Type::BYTEA_ARRAY),
            (&column(rows, |new| &new.row.envelope), Type::BYTEA_ARRAY),
            (&column(rows, |new| i64::from(new.row.envelope_sum)), Type::INT8_ARRAY),
            (&column(rows, |new| new.row.body.as_ref()), Type::BYTEA_ARRAY),
            (&column(rows, |new| new.row.body_sum.map(i64::from)), Type::INT8_ARRAY),
            (&subjects, Type::BYTEA_ARRAY),
            (&positions, Type::INT8_ARRAY),
        ],
    )?;
    let expired: Vec<i64> = rows.iter().flat_map(|new| &new.expires).map(|position| *position as i64).collect();
    if !expired.is_empty() {
        transaction.execute_typed(
            "WITH freed AS (SELECT sum(length(body)) AS size FROM tacit_events WHERE stream = $1 AND position = ANY ($2)),
             dropped AS (UPDATE tacit_events SET body = NULL, body_sum = NULL WHERE stream = $1 AND position = ANY ($2))
             UPDATE tacit_organisations SET bytes = bytes - coalesce(size, 0) FROM freed
             WHERE id = (SELECT organisation FROM tacit_streams WHERE id = $1)",
            &[(&stream, Type::INT4), (&expired, Type::INT8_ARRAY)],
        )?;
    }
    for new in rows.iter().filter(|new| !new.erases.is_empty()) {
        let erased: Vec<&[u8]> = new.erases.iter().map(|subject| &subject.0[..]).collect();
        transaction.execute_typed(
            "UPDATE tacit_events SET body = NULL, body_sum = NULL WHERE stream = $1 AND position IN (
                SELECT position FROM tacit_subjects WHERE subject = ANY ($2) AND stream = $1 AND position < $3)",
            &[(&stream, Type::INT4), (&erased, Type::BYTEA_ARRAY), (&position(new), Type::INT8)],
        )?;
    }
    Ok(())
}

fn cursor_in(row: &postgres::Row) -> Result<Cursor> {
    let stream = StreamId::parse(row.try_get(0)?).ok_or(Error::Damaged { stream: StreamId::Machine, position: 0 })?;
    Ok(Cursor { stream, epoch: row.try_get::<_, i64>(1)? as u64, position: row.try_get::<_, i64>(2)? as u64 })
}
