//! A person's marks that a learning was no help. They say nothing of whether it is true, so they are not evidence.

use serde::{Deserialize, Serialize};

use crate::{Digest, Id};

/// The most marked searches, and receipts, that a learning keeps. Beyond this the oldest is dropped.
const MOST_KEPT: usize = 32;
/// The most bits in which the sketches of similar requests differ. This is a cosine of about 0.5.
const MOST_DIFFERING_BITS: u32 = 42;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Unhelpful(UnhelpfulMark),
    /// Takes back every mark.
    Cleared,
    /// Takes back what this action did to the marks.
    Undone(Id),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnhelpfulMark {
    /// `None` if the learning was given for an error, with a file or in a briefing.
    pub search: Option<MarkedSearch>,
    /// The receipt that gave the learning. `None` in a mark of 0.1.0.
    pub receipt: Option<Id>,
}

/// The search in which a learning was no help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MarkedSearch {
    /// In hundredths.
    pub relevance: i32,
    /// `None` in a mark of 0.1.0, which counts for every request.
    pub request: Option<RequestSketch>,
}

/// A 128-bit similarity hash of a request. It recognises a similar request, and does not reveal the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestSketch {
    /// Sketches can be compared only if they were made in the same way.
    pub method: u32,
    pub bits: u128,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnhelpfulMarks {
    pub marks: u32,
    /// How many of them were not for a search.
    pub unsearched: u32,
    searches: Vec<MarkedSearch>,
    pub receipts: Vec<Id>,
}

impl RequestSketch {
    pub fn of_vector(embedder: &str, vector: &[f32]) -> Self {
        let [a, b, c, d, ..] = Digest::of(embedder).0;
        let sum = |bit: usize| vector.iter().skip(bit).step_by(128).sum::<f32>();
        Self { method: u32::from_le_bytes([a, b, c, d]), bits: bits_where(|bit| sum(bit) > 0.0) }
    }

    /// Each bit is the one that most of the words' digests have.
    pub fn of_words<'a>(words: impl Iterator<Item = &'a String>) -> Self {
        let digests = Vec::from_iter(words.map(|word| u128::from_le_bytes(Digest::of(word).0)));
        let ones = |bit: usize| digests.iter().filter(|digest| *digest >> bit & 1 == 1).count();
        // The first word breaks a tie, or all requests with an even number of words would be a little alike.
        let first = |bit: usize| digests.first().map_or(0, |digest| (digest >> bit & 1) as usize);
        Self { method: 0, bits: bits_where(|bit| 2 * ones(bit) + first(bit) > digests.len()) }
    }

    /// Sketches made by different methods count as similar, so that a change of model does not undo a mark.
    fn is_like(self, other: Self) -> bool {
        self.method != other.method || (self.bits ^ other.bits).count_ones() <= MOST_DIFFERING_BITS
    }
}

fn bits_where(is_set: impl Fn(usize) -> bool) -> u128 {
    (0..128).filter(|bit| is_set(*bit)).fold(0, |bits, bit| bits | 1 << bit)
}

impl UnhelpfulMarks {
    pub fn add(&mut self, UnhelpfulMark { search, receipt }: UnhelpfulMark) {
        self.marks += 1;
        self.unsearched += u32::from(search.is_none());
        self.searches.extend(search);
        self.searches.drain(..self.searches.len().saturating_sub(MOST_KEPT));
        self.receipts.extend(receipt);
        self.receipts.drain(..self.receipts.len().saturating_sub(MOST_KEPT));
    }

    /// The relevance at each mark that was made for a request like this one.
    pub fn relevances_for(&self, request: RequestSketch) -> impl Iterator<Item = i32> + Clone {
        let like = self.searches.iter().filter(move |search| search.request.is_none_or(|own| own.is_like(request)));
        like.map(|search| search.relevance)
    }
}
