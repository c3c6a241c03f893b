//! Merges transcripts into one history, in the order in which the hooks would have seen it.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use jiff::Timestamp;
use prost::Message;
use tacit_api::v1::PastStep;
use tacit_api::{MOST_ITEMS, MOST_REQUEST_BYTES};

use super::Transcript;
use super::steps::StepReader;

/// If more conversations than this overlap, the later ones wait for a place.
const MOST_OPEN: usize = 64;
const BATCH_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct ReadCounts {
    pub unreadable_lines: u64,
    /// The files that could not be read to their end, each with the reason.
    pub problems: Vec<String>,
    finished_bytes: u64,
}

/// The steps of many transcripts, oldest first, without copies.
pub struct History {
    waiting: VecDeque<Transcript>,
    open: Vec<OpenTranscript>,
    since: Option<Timestamp>,
    hasher: RandomState,
    seen_keys: HashSet<u64>,
    pub counts: ReadCounts,
}

struct OpenTranscript {
    transcript: Transcript,
    steps: StepReader,
    next: PastStep,
}

impl History {
    pub fn new(mut transcripts: Vec<Transcript>, since: Option<Timestamp>) -> Self {
        transcripts.sort_by(|a, b| (a.origin.at, a.created, &a.path).cmp(&(b.origin.at, b.created, &b.path)));
        let (open, hasher, seen_keys, counts) = Default::default();
        Self { waiting: transcripts.into(), open, since, hasher, seen_keys, counts }
    }

    /// As many of the next steps as fit in one request. A step that fits in none counts as unreadable.
    pub fn next_batch(&mut self) -> Option<Vec<PastStep>> {
        let (mut steps, mut bytes) = (Vec::new(), 0);
        while steps.len() < MOST_ITEMS
            && bytes < BATCH_BYTES
            && let Some(step) = self.next()
        {
            let length = step.encoded_len();
            if length > MOST_REQUEST_BYTES - 2 * BATCH_BYTES {
                self.counts.unreadable_lines += 1;
            } else {
                bytes += length;
                steps.push(step);
            }
        }
        Some(steps).filter(|steps| !steps.is_empty())
    }

    pub fn bytes_read(&self) -> u64 {
        self.counts.finished_bytes + self.open.iter().map(|open| open.steps.records.position()).sum::<u64>()
    }

    fn earliest(&self) -> Option<(Timestamp, usize)> {
        self.open.iter().enumerate().map(|(index, open)| (time_of(&open.next), index)).min()
    }

    /// Opens the transcripts that begin no later than the next step.
    fn open_due(&mut self) {
        loop {
            let (next, has_room) = (self.earliest(), self.open.len() < MOST_OPEN);
            let is_due = |first: &mut Transcript| has_room && next.is_none_or(|(at, _)| first.origin.at <= at);
            let Some(transcript) = self.waiting.pop_front_if(is_due) else { return };
            match StepReader::open(transcript.agent, &transcript.path, transcript.relocation.clone()) {
                Ok(Some(steps)) => self.advance(self.open.len(), transcript, steps),
                Ok(None) => {}
                Err(error) => self.counts.problems.push(format!("{}: {error}", transcript.path.display())),
            }
        }
    }

    /// Reads the transcript's next step. If it has one, it takes this index among the open ones.
    fn advance(&mut self, index: usize, transcript: Transcript, mut steps: StepReader) {
        match steps.next_step() {
            Ok(Some(next)) => return self.open.insert(index, OpenTranscript { transcript, steps, next }),
            Ok(None) => {}
            Err(error) => self.counts.problems.push(format!("{}: {error}", transcript.path.display())),
        }
        self.counts.unreadable_lines += steps.records.unreadable;
        self.counts.finished_bytes += transcript.bytes;
    }
}

impl Iterator for History {
    type Item = PastStep;

    fn next(&mut self) -> Option<PastStep> {
        loop {
            self.open_due();
            let (at, index) = self.earliest()?;
            let OpenTranscript { transcript, steps, next } = self.open.remove(index);
            self.advance(index, transcript, steps);
            if self.seen_keys.insert(self.hasher.hash_one(&next.key)) && self.since.is_none_or(|since| at >= since) {
                return Some(next);
            }
        }
    }
}

fn time_of(step: &PastStep) -> Timestamp {
    step.at.and_then(|at| SystemTime::try_from(at).ok()?.try_into().ok()).unwrap_or_default()
}
