//! Stores receipts, and tallies such as what a conversation has been given. They are not knowledge, so they have their
//! own file, which is not synced after each write.

use std::collections::HashSet;
use std::path::Path;

use prost::Message;
use rusqlite::{Connection, OptionalExtension, params};
use tacit_knowledge::{Id, Receipt, ReceiptWords, Time};

use crate::{Result, database, decode, encode, stored};

const MIGRATIONS: &[&str] = &[
    "
    CREATE TABLE receipts (
        id      TEXT NOT NULL UNIQUE,
        user    BLOB NOT NULL,
        at      INTEGER NOT NULL,
        receipt BLOB NOT NULL
    ) STRICT;
    CREATE INDEX receipts_by_time ON receipts (at);
",
    "
    CREATE TABLE tallies (
        id    BLOB NOT NULL PRIMARY KEY,
        at    INTEGER NOT NULL,
        tally TEXT NOT NULL
    ) STRICT;
    CREATE INDEX tallies_by_time ON tallies (at);
",
    "
    CREATE TABLE words (
        receipt TEXT NOT NULL PRIMARY KEY,
        at      INTEGER NOT NULL,
        sent    TEXT NOT NULL,
        call    TEXT
    ) STRICT;
    CREATE INDEX words_by_time ON words (at);
",
];

pub struct Receipts(Connection);

impl Receipts {
    pub fn open(path: &Path) -> Result<Self> {
        database::open(path, 1, MIGRATIONS, "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON").map(Self)
    }

    pub fn add(&self, user: Id, receipt: &Receipt) -> Result<()> {
        let row = params![receipt.id.to_string(), user.0, receipt.at.0, encode::receipt(receipt).encode_to_vec()];
        let transaction = self.0.unchecked_transaction()?;
        transaction.prepare_cached("INSERT INTO receipts VALUES (?, ?, ?, ?)")?.execute(row)?;
        if let Some(ReceiptWords { sent, call }) = &receipt.words {
            let row = params![receipt.id.to_string(), receipt.at.0, sent, call];
            transaction.prepare_cached("INSERT INTO words VALUES (?, ?, ?, ?)")?.execute(row)?;
        }
        Ok(transaction.commit()?)
    }

    /// Adds to what was sent with a receipt, if it has words.
    pub fn add_words(&self, receipt: Id, more: &str) -> Result<()> {
        let mut statement = self.0.prepare_cached("UPDATE words SET sent = sent || ? WHERE receipt = ?")?;
        Ok(statement.execute(params![more, receipt.to_string()]).map(drop)?)
    }

    pub fn words(&self, receipt: Id) -> Result<Option<ReceiptWords>> {
        let mut statement = self.0.prepare_cached("SELECT sent, call FROM words WHERE receipt = ?")?;
        let read = |row: &rusqlite::Row| Ok(ReceiptWords { sent: row.get(0)?, call: row.get(1)? });
        Ok(statement.query_row([receipt.to_string()], read).optional()?)
    }

    /// Removes the words of every receipt from the disk.
    pub fn erase_words(&self) -> Result<()> {
        self.0.execute("DELETE FROM words", [])?;
        database::checkpoint(&self.0)
    }

    pub fn expire_before(&self, time: Time) -> Result<()> {
        self.0.prepare_cached("DELETE FROM receipts WHERE at < ?")?.execute([time.0])?;
        self.0.prepare_cached("DELETE FROM words WHERE at < ?")?.execute([time.0])?;
        self.0.prepare_cached("DELETE FROM tallies WHERE at < ?")?.execute([time.0])?;
        Ok(())
    }

    pub fn set_tally(&self, id: Id, at: Time, tally: &str) -> Result<()> {
        self.0.prepare_cached("REPLACE INTO tallies VALUES (?, ?, ?)")?.execute(params![id.0, at.0, tally])?;
        Ok(())
    }

    pub fn tally(&self, id: Id) -> Result<Option<String>> {
        let mut statement = self.0.prepare_cached("SELECT tally FROM tallies WHERE id = ?")?;
        Ok(statement.query_row([id.0], |row| row.get(0)).optional()?)
    }

    pub fn tally_ids(&self) -> Result<HashSet<Id>> {
        let mut statement = self.0.prepare("SELECT id FROM tallies")?;
        Ok(statement.query_map([], |row| row.get(0).map(Id))?.collect::<rusqlite::Result<_>>()?)
    }

    /// A page of a user's receipts from after a time, oldest first.
    pub fn after(&self, user: Id, time: Time, limit: usize) -> Result<Vec<Receipt>> {
        self.select("WHERE user = ?1 AND at > ?2 ORDER BY at LIMIT ?3", params![user.0, time.0, limit])
    }

    /// A user's newest receipts whose ids start with `prefix`.
    pub fn latest(&self, user: Id, prefix: &str, limit: usize) -> Result<Vec<Receipt>> {
        let conditions = "WHERE user = ?1 AND substr(id, 1, length(?2)) = ?2 ORDER BY at DESC LIMIT ?3";
        self.select(conditions, params![user.0, prefix, limit])
    }

    /// The newest receipts of one of a user's conversations, its subagents' included.
    pub fn of_conversation(&self, user: Id, conversation: Id, limit: usize) -> Result<Vec<Receipt>> {
        let conditions = "WHERE user = ?1 AND instr(receipt, ?2) ORDER BY at DESC LIMIT ?3";
        let mut found = self.select(conditions, params![user.0, conversation.0, limit])?;
        found.retain(|receipt| receipt.is_in_conversation(conversation));
        Ok(found)
    }

    fn select(&self, conditions: &str, values: &[&dyn rusqlite::ToSql]) -> Result<Vec<Receipt>> {
        let mut statement = self.0.prepare_cached(&format!("SELECT receipt FROM receipts {conditions}"))?;
        let rows = statement.query_map(values, |row| row.get::<_, Vec<u8>>(0))?;
        let rows = rows.collect::<rusqlite::Result<Vec<_>>>()?;
        Ok(rows.iter().filter_map(|bytes| decode::receipt(stored::Receipt::decode(&bytes[..]).ok()?)).collect())
    }
}
