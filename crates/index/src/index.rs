//! The active learnings, and how well each one matches a query.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use parking_lot::{Mutex, RwLock};
use tacit_knowledge::{Bank, Cursor, Digest, Id, Kind, Learning, StreamId};
use tantivy::index::SegmentId;
use tantivy::postings::Postings;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, Searcher, TERMINATED, Term};

use crate::keywords::{self, Keywords};
use crate::words::{Class, query_words};
use crate::{Result, Vectors};

/// BM25's usual constants.
const K1: f32 = 1.2;
const B: f32 = 0.75;
const MOST_QUERY_WORDS: usize = 256;

/// What a search can be narrowed by without reading the learning.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Partition {
    pub stream: StreamId,
    pub kind: Kind,
    pub bank: Bank,
    /// The project that its reach is limited to.
    pub project: Option<Id>,
}

/// How one learning matches a query.
#[derive(Clone, Copy, Debug)]
pub struct Signal {
    pub id: Id,
    pub bm25: f32,
    /// How many of the query's words it has, leaving out those that many of the searched learnings have.
    pub shared_words: u16,
    /// Whether one of those is a whole identifier or code.
    pub shares_name: bool,
    /// `None` without a model, and until the learning is embedded.
    pub cosine: Option<f32>,
}

pub struct Signals {
    /// One for every learning that was searched.
    pub learnings: Vec<Signal>,
    /// How many words of the query say something of its topic.
    pub query_words: u16,
}

#[derive(Clone, Copy, PartialEq)]
struct Member {
    partition: usize,
    text: Digest,
}

#[derive(Default)]
struct Members {
    /// A learning keeps its slot once it has one, so the slots that are cached for a segment stay right.
    slots: IndexMap<Id, Option<Member>>,
    partitions: IndexSet<Partition>,
}

pub struct Index {
    keywords: Keywords,
    members: RwLock<Members>,
    /// The slot of each document, by segment.
    slots: Mutex<HashMap<SegmentId, Arc<[Option<u32>]>>>,
}

impl Members {
    /// Returns whether the learning's indexed text has changed.
    fn set(&mut self, id: Id, learning: Option<&Learning>) -> bool {
        let member = learning.map(|learning| {
            let Learning { stream, kind, .. } = *learning;
            let partition = Partition { stream, kind, bank: learning.bank.clone(), project: learning.reach.project() };
            Member { partition: self.partitions.insert_full(partition).0, text: Digest::of(&learning.text) }
        });
        self.slots.insert(id, member).flatten().map(|earlier| earlier.text) != member.map(|member| member.text)
    }

    fn iter(&self) -> impl Iterator<Item = (Id, Member)> {
        self.slots.iter().filter_map(|(id, member)| Some((*id, (*member)?)))
    }
}

impl Index {
    /// Opens the keyword index. Call [`Self::load`] for every learning before searching.
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self { keywords: Keywords::open(folder)?, members: RwLock::default(), slots: Mutex::default() })
    }

    /// Makes a learning searchable. `reindex` says that it changed after the index's cursors.
    pub fn load(&self, id: Id, learning: Option<&Learning>, reindex: bool) -> Result<()> {
        let learning = learning.filter(|learning| learning.is_active());
        self.members.write().set(id, learning);
        if reindex { self.keywords.queue(&[(id, learning.map(|l| l.text.as_str()))], None) } else { Ok(()) }
    }

    /// Follows the knowledge view to `cursors`, given each learning that changed on the way.
    pub fn update<'a>(
        &self,
        changed: impl IntoIterator<Item = (&'a Id, &'a Option<Learning>)>,
        cursors: Vec<Cursor>,
    ) -> Result<()> {
        let mut texts = Vec::new();
        let mut members = self.members.write();
        for (&id, learning) in changed {
            let learning = learning.as_ref().filter(|learning| learning.is_active());
            if members.set(id, learning) {
                texts.push((id, learning.map(|learning| learning.text.as_str())));
            }
        }
        drop(members);
        self.keywords.queue(&texts, Some(cursors))
    }

    pub fn cursors(&self) -> Vec<Cursor> {
        self.keywords.cursors()
    }

    /// How many changes wait for a commit. Searches see them all the same.
    pub fn queued(&self) -> usize {
        self.keywords.queued()
    }

    pub fn commit(&self) -> Result<()> {
        self.keywords.commit()
    }

    pub fn close(self) -> Result<()> {
        self.keywords.close()
    }

    /// Every active learning, with the digest of its text.
    pub fn texts(&self) -> Vec<(Id, Digest)> {
        self.members.read().iter().map(|(id, member)| (id, member.text)).collect()
    }

    /// The partitions that have held a learning.
    pub fn partitions(&self) -> Vec<Partition> {
        self.members.read().partitions.iter().cloned().collect()
    }

    /// Scores every learning in the partitions that `within` accepts.
    pub fn signals(
        &self,
        query: &str,
        meaning: Option<(&Vectors, &[f32])>,
        within: impl Fn(&Partition) -> bool,
    ) -> Result<Signals> {
        let searcher = self.keywords.searcher()?;
        let members = self.members.read();
        let searched: Vec<bool> = members.partitions.iter().map(within).collect();
        let similarity = meaning.map(|(vectors, query)| vectors.similarity_to(query));

        let mut learnings = Vec::new();
        let mut places = vec![None; members.slots.len()];
        for (place, (&id, member)) in places.iter_mut().zip(&members.slots) {
            if let Some(member) = member.filter(|member| searched[member.partition]) {
                *place = Some(learnings.len() as u32);
                let cosine = similarity.as_ref().and_then(|similarity| similarity(member.text));
                learnings.push(Signal { id, bm25: 0.0, shared_words: 0, shares_name: false, cosine });
            }
        }
        let slots = self.slots_by_segment(&searcher, &members)?;
        drop((members, similarity));

        let place_of = |segment: usize, doc: u32| {
            let slot = slots[segment][doc as usize].filter(|_| !searcher.segment_readers()[segment].is_deleted(doc))?;
            places.get(slot as usize).copied().flatten().map(|place| place as usize)
        };
        let query_words = self.score_words(&searcher, query, place_of, &mut learnings)?;
        Ok(Signals { learnings, query_words })
    }

    /// Adds the keyword signals. tantivy's own scorer would count word frequencies over the whole index.
    fn score_words(
        &self,
        searcher: &Searcher,
        query: &str,
        place_of: impl Fn(usize, u32) -> Option<usize>,
        signals: &mut [Signal],
    ) -> Result<u16> {
        let mut lengths = vec![0.0; signals.len()];
        for (n, segment) in searcher.segment_readers().iter().enumerate() {
            let norms = segment.get_fieldnorms_reader(self.keywords.words)?;
            for (doc, place) in (0..segment.max_doc()).filter_map(|doc| Some((doc, place_of(n, doc)?))) {
                lengths[place] = norms.fieldnorm(doc) as f32;
            }
        }
        let total = signals.len() as f32;
        let mean_length = (lengths.iter().sum::<f32>() / total).max(1.0);

        let words = query_words(query, MOST_QUERY_WORDS);
        for word in &words {
            let term = Term::from_field_text(self.keywords.words, &word.text);
            let mut holders = Vec::new();
            for (n, segment) in searcher.segment_readers().iter().enumerate() {
                let postings =
                    segment.inverted_index(term.field())?.read_postings(&term, IndexRecordOption::WithFreqs)?;
                let Some(mut postings) = postings else { continue };
                while postings.doc() != TERMINATED {
                    holders.extend(place_of(n, postings.doc()).map(|place| (place, postings.term_freq() as f32)));
                    postings.advance();
                }
            }
            let held = holders.len() as f32;
            let weight = if word.class == Class::Character { 0.3 } else { 1.0 };
            let rarity = weight * (1.0 + (total - held + 0.5) / (held + 0.5)).ln();
            let telling = word.class >= Class::Plain && held <= (total / 5.0).max(8.0);
            for (place, count) in holders {
                let signal = &mut signals[place];
                signal.bm25 +=
                    rarity * count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * lengths[place] / mean_length));
                signal.shared_words += u16::from(telling);
                signal.shares_name |= telling && word.class == Class::Name;
            }
        }
        Ok(words.iter().filter(|word| word.class >= Class::Plain).count() as u16)
    }

    fn slots_by_segment(&self, searcher: &Searcher, members: &Members) -> Result<Vec<Arc<[Option<u32>]>>> {
        let segments = searcher.segment_readers();
        let mut cache = self.slots.lock();
        cache.retain(|id, _| segments.iter().any(|segment| segment.segment_id() == *id));
        let mut all = Vec::new();
        for segment in segments {
            let slots = match cache.get(&segment.segment_id()) {
                Some(slots) => slots.clone(),
                None => keywords::documents(segment)?
                    .iter()
                    .map(|d| members.slots.get_index_of(&d.id).map(|slot| slot as u32))
                    .collect(),
            };
            cache.insert(segment.segment_id(), slots.clone());
            all.push(slots);
        }
        Ok(all)
    }

    /// Compares the index with the learnings that it should hold, and checks its files. Returns the faults.
    pub fn verify(&self, learnings: impl Iterator<Item = Learning>) -> Result<Vec<String>> {
        let mut expected = Members::default();
        for learning in learnings.filter(Learning::is_active) {
            expected.set(learning.id, Some(&learning));
        }
        let described = |members: &Members| -> HashSet<_> {
            members.iter().map(|(id, member)| (id, member.text, members.partitions[member.partition].clone())).collect()
        };
        let mut differences = described(&expected).symmetric_difference(&described(&self.members.read())).count();

        let searcher = self.keywords.searcher()?;
        let mut missing: HashSet<_> =
            expected.iter().map(|(id, member)| (id, keywords::text_number(member.text))).collect();
        for segment in searcher.segment_readers() {
            let documents = keywords::documents(segment)?;
            let alive = segment.doc_ids_alive().map(|doc| documents[doc as usize]);
            differences += alive.filter(|document| !missing.remove(&(document.id, document.text))).count();
        }
        differences += missing.len();

        // A merge may replace a file between its listing and its reading, so one failure proves nothing.
        let damaged = searcher.index().validate_checksum().or_else(|_| searcher.index().validate_checksum())?;
        let mut faults: Vec<_> =
            damaged.iter().map(|file| format!("{} in the keyword index is damaged", file.display())).collect();
        if differences > 0 {
            faults.push(format!("the keyword index differs from a replay in {differences} places"));
        }
        Ok(faults)
    }
}
