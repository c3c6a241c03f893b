//! Reads the transcripts of past conversations, for `tacit learn`.
//!
//! An adapter's [`RecordReader`] turns its agent's records into the payloads that its hooks would have got, and those
//! are read by the hooks' own code.
//!
//! Invariant: memory does not grow with a transcript's length, and a record that cannot be read is counted and skipped.

mod merge;
mod records;
mod relocation;
mod steps;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;
use walkdir::WalkDir;

pub use self::merge::{History, ReadCounts};
pub use self::relocation::Relocation;
use self::steps::StepReader;
use crate::adapters::{ADAPTERS, Adapter};

/// Reads one transcript's records, in order. It holds the calls that still wait for their results.
pub trait RecordReader {
    /// Adds the entries that this record completes. Most records complete none.
    fn read(&mut self, record: Value, entries: &mut Vec<Entry>);
}

/// Where and when an entry was made.
#[derive(Clone, Default)]
pub struct EntryOrigin {
    /// The hooks' `session_id`, `agent_id` and `cwd`. The folder is empty if the agent did not record it.
    pub conversation: String,
    pub subagent: Option<String>,
    pub folder: String,
    pub at: Timestamp,
}

pub struct Entry {
    pub origin: EntryOrigin,
    /// Agents copy records when a conversation is forked or compacted. This is the same in every copy.
    pub key: String,
    pub kind: EntryKind,
}

pub enum EntryKind {
    /// A prompt that a person sent, wrappers included. `refused` is the command that they refused with it.
    Message { prompt: String, refused: Option<String> },
    /// The payload of the hook that follows a call.
    Call(Value),
}

/// A transcript that has a message or a call.
pub struct Transcript {
    agent: &'static dyn Adapter,
    path: PathBuf,
    pub agent_title: &'static str,
    /// That of its first step.
    pub origin: EntryOrigin,
    pub bytes: u64,
    /// When the file was made. Of two that start with the same step, the earlier is the original.
    created: Option<std::time::SystemTime>,
    pub relocation: Option<Relocation>,
}

#[derive(Default)]
pub struct Listing {
    pub transcripts: Vec<Transcript>,
    /// The files and folders that could not be read, each with the reason.
    pub problems: Vec<String>,
    /// Of the files in which no message or call was found.
    pub unreadable_lines: u64,
}

/// Lists every agent's transcripts that were written to since a time. It reads each up to its first step.
pub fn list(user: &Path, since: Option<Timestamp>) -> Listing {
    let mut listing = Listing::default();
    for agent in ADAPTERS {
        let located = agent.locate(user);
        let folders = agent.transcript_folders().iter().map(|name| located.folder.join(name));
        for file in folders.filter(|folder| folder.exists()).flat_map(|folder| WalkDir::new(folder).follow_links(true))
        {
            match file {
                Ok(file) if file.file_type().is_file() => {
                    if let Err(error) = listing.add(*agent, located.title, file.path(), since) {
                        listing.problems.push(format!("{}: {error}", file.path().display()));
                    }
                }
                Ok(_) => {}
                Err(error) => listing.problems.push(error.to_string()),
            }
        }
    }
    listing
}

impl Listing {
    fn add(
        &mut self,
        agent: &'static dyn Adapter,
        agent_title: &'static str,
        path: &Path,
        since: Option<Timestamp>,
    ) -> std::io::Result<()> {
        let file = path.metadata()?;
        let modified = file.modified().ok().and_then(|modified| Timestamp::try_from(modified).ok());
        if modified.zip(since).is_some_and(|(modified, since)| modified < since) {
            return Ok(());
        }
        let Some(mut steps) = StepReader::open(agent, path, None)? else { return Ok(()) };
        match steps.next_entry()? {
            None => self.unreadable_lines += steps.records.unreadable,
            Some(Entry { origin, .. }) => self.transcripts.push(Transcript {
                agent,
                path: path.into(),
                agent_title,
                origin,
                bytes: file.len(),
                created: file.created().or(file.modified()).ok(),
                relocation: None,
            }),
        }
        Ok(())
    }
}

/// A field that holds an RFC 3339 time.
pub fn time(object: &Value, name: &str) -> Option<Timestamp> {
    object.get(name)?.as_str()?.parse().ok()
}
