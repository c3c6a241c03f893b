//! Turns one transcript into the steps that are reported to the daemon.

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use tacit_api::v1::past_step::What;
use tacit_api::v1::{PastCall, PastMessage, PastStep};

use super::records::Records;
use super::{Entry, EntryKind, RecordReader, Relocation};
use crate::adapters::Adapter;
use crate::hook::{tool_call, wrappers};

/// The daemon looks for corrections only in the start of a message.
const MOST_MESSAGE_BYTES: usize = 16 << 10;
/// Nobody types a longer message twice, letter for letter. One that comes again is a template or was pasted again.
const LONGEST_TYPED_TWICE: usize = 160;

pub struct StepReader {
    agent: &'static dyn Adapter,
    pub records: Records,
    reader: Box<dyn RecordReader>,
    entries: VecDeque<Entry>,
    relocation: Option<Relocation>,
    has_begun: bool,
    has_worked: bool,
}

impl StepReader {
    /// `None` if the file is not one of the agent's transcripts.
    pub fn open(agent: &'static dyn Adapter, path: &Path, relocation: Option<Relocation>) -> io::Result<Option<Self>> {
        let Some(reader) = agent.record_reader(path) else { return Ok(None) };
        let (records, entries) = (Records::open(path)?, VecDeque::new());
        Ok(Some(Self { agent, records, reader, entries, relocation, has_begun: false, has_worked: false }))
    }

    pub fn next_entry(&mut self) -> io::Result<Option<Entry>> {
        while self.entries.is_empty()
            && let Some(record) = self.records.next_record()?
        {
            let mut entries = Vec::new();
            self.reader.read(record, &mut entries);
            self.entries = entries.into();
        }
        Ok(self.entries.pop_front())
    }

    pub fn next_step(&mut self) -> io::Result<Option<PastStep>> {
        while let Some(entry) = self.next_entry()? {
            if let Some(mut step) = self.step(entry) {
                self.relocation.iter().for_each(|relocation| relocation.apply(&mut step));
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    /// `None` for what the hooks would have learned nothing from.
    fn step(&mut self, Entry { origin, mut key, kind }: Entry) -> Option<PastStep> {
        let what = match kind {
            EntryKind::Call(mut payload) => {
                self.has_worked = true;
                payload["cwd"] = origin.folder.as_str().into();
                let (observation, files) = tool_call::observation(self.agent, &payload)?;
                What::Call(PastCall { observation: Some(observation), files })
            }
            EntryKind::Message { prompt, refused } => {
                let prompt = wrappers::unwrap(&prompt);
                let mut text = Some(prompt.words).filter(|words| !prompt.is_machines && !words.is_empty())?;
                text.truncate(text.floor_char_boundary(MOST_MESSAGE_BYTES));
                if text.len() > LONGEST_TYPED_TWICE {
                    key.clone_from(&text);
                }
                let follows_work = std::mem::take(&mut self.has_worked) || refused.is_some();
                let is_first = !std::mem::replace(&mut self.has_begun, true) && !follows_work;
                What::Message(PastMessage { text, is_first, follows_work, refused })
            }
        };
        Some(PastStep {
            conversation: origin.conversation,
            subagent: origin.subagent,
            folder: origin.folder,
            at: SystemTime::try_from(origin.at).ok().map(Into::into),
            key: blake3::hash(format!("{}\n{key}", self.agent.name()).as_bytes()).to_hex()[..32].into(),
            what: Some(what),
        })
    }
}
