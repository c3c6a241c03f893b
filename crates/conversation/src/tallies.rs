//! Holds the tallies, and stores them with the receipts so that they outlast a restart and expire.
//!
//! Invariant: no stored tally holds a prompt's or a learning's text. Losing one only means that something is said again.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tacit_knowledge::{Digest, Id, Time};
use tacit_ledger::{ReceiptKeeper, now};

use crate::notes::Note;
use crate::sketch::CorrectionSketch;
use crate::tally::{HookStep, Tally};
use crate::visits::Visits;

/// How many tallies are held in memory. The least recently used one is dropped first.
const MOST_HELD: usize = 256;
const MOST_TOLD: usize = 2_048;
const MOST_AGENTS: usize = 32;
/// How often the agents' activity is stored, so that not every call writes to the disk.
const STORE_EVERY: Time = Time(60_000_000);
const DAY: Time = Time(86_400_000_000);

/// When an agent's hooks last called Tacit.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentActivity {
    pub last_turn: Option<Time>,
    pub last_tool_call: Option<Time>,
}

/// The state that belongs to no one conversation.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct HomeTally {
    agents: BTreeMap<String, AgentActivity>,
    /// When the person was last told of each subject that is mentioned only once a day.
    mentioned: BTreeMap<String, Time>,
    /// The subjects that are mentioned only once, and have been. The latest is last.
    told: Vec<Digest>,
    stored: Time,
}

type Held = (Instant, Arc<Mutex<Option<Tally>>>);

/// The tallies of all of one user's conversations.
pub struct Tallies {
    receipts: Arc<ReceiptKeeper>,
    pub(crate) user: Id,
    /// The id under which the tally that belongs to no conversation is stored.
    home_id: Id,
    conversations: Mutex<HashMap<Id, Held>>,
    home: Mutex<Option<HomeTally>>,
    /// By checkout.
    visits: Mutex<HashMap<Id, Visits>>,
    pub(crate) sketches: Mutex<Option<Vec<CorrectionSketch>>>,
}

impl Tallies {
    pub fn new(receipts: Arc<ReceiptKeeper>, user: Id, is_on_server: bool) -> Self {
        let (conversations, home, visits, sketches) = Default::default();
        Self {
            receipts,
            user,
            home_id: if is_on_server { user } else { Id([0; 16]) },
            conversations,
            home,
            visits,
            sketches,
        }
    }

    /// Locks a conversation's tally, so that two calls at once are not both given the same learning. The tally is
    /// stored if `change` alters a part that must outlast a restart.
    pub fn with_tally<T>(&self, id: Id, change: impl FnOnce(&mut Tally) -> T) -> T {
        let held = self.held(id);
        let mut held = held.lock();
        let tally = held.get_or_insert_with(|| self.load(id));
        let marks = |own: &Tally| {
            (own.asked.len(), own.reminded.len(), own.summary, own.is_briefed, own.is_under_way, own.is_unattended)
        };
        let before = (tally.given.clone(), tally.done.clone(), marks(tally));
        let result = change(tally);
        if tally.given != before.0 || tally.done != before.1 || marks(tally) != before.2 {
            self.store(id, tally);
        }
        result
    }

    /// Locks the visits to a checkout, and stores them if `change` alters them.
    pub fn with_visits<T>(&self, checkout: Id, change: impl FnOnce(&mut Visits) -> T) -> T {
        let (id, mut held) = (Id::derive(&[b"visits", &self.user.0, &checkout.0]), self.visits.lock());
        if held.len() >= MOST_HELD && !held.contains_key(&checkout) {
            held.clear();
        }
        let visits = held.entry(checkout).or_insert_with(|| self.load(id));
        let before = visits.clone();
        let result = change(visits);
        if *visits != before {
            self.store(id, visits);
        }
        result
    }

    /// Records the lessons in a conversation's briefing, so that curation can tell which mistakes they prevented.
    pub fn note_briefing(&self, conversation: &str, lines: &[Id]) {
        if !lines.is_empty() {
            let id = self.briefing_id(conversation);
            let mut told: BTreeSet<Id> = self.load(id);
            told.extend(lines);
            self.store(id, &told);
        }
    }

    /// Returns a function that says whether a conversation's briefing included a lesson.
    pub fn briefed_lessons(&self) -> impl Fn(&str, Id) -> bool {
        let read = RefCell::new(HashMap::<Id, BTreeSet<Id>>::new());
        move |conversation, lesson| {
            let id = self.briefing_id(conversation);
            read.borrow_mut().entry(id).or_insert_with(|| self.load(id)).contains(&lesson)
        }
    }

    fn held(&self, id: Id) -> Arc<Mutex<Option<Tally>>> {
        let mut conversations = self.conversations.lock();
        if conversations.len() >= MOST_HELD && !conversations.contains_key(&id) {
            let oldest = conversations.iter().min_by_key(|(_, (used, _))| *used).map(|(id, _)| *id);
            conversations.retain(|id, _| Some(*id) != oldest);
        }
        let (used, tally) = conversations.entry(id).or_insert_with(|| (Instant::now(), Arc::default()));
        *used = Instant::now();
        tally.clone()
    }

    pub fn agents(&self) -> BTreeMap<String, AgentActivity> {
        self.home.lock().get_or_insert_with(|| self.load(self.home_id)).agents.clone()
    }

    pub fn heard_from(&self, agent: &str, step: HookStep) {
        let (mut home, now) = (self.home.lock(), now());
        let home = home.get_or_insert_with(|| self.load(self.home_id));
        if agent.is_empty() || (home.agents.len() >= MOST_AGENTS && !home.agents.contains_key(agent)) {
            return;
        }
        let activity = home.agents.entry(agent.into()).or_default();
        let last = if step == HookStep::ToolCall { &mut activity.last_tool_call } else { &mut activity.last_turn };
        if last.replace(now).is_none() || now.0.abs_diff(home.stored.0) > STORE_EVERY.0.unsigned_abs() {
            home.stored = now;
            self.store(self.home_id, home);
        }
    }

    /// What `note` gives, unless the subject has been mentioned within the last day.
    pub fn once_a_day<E>(
        &self,
        subject: &str,
        note: impl FnOnce() -> Result<Option<Note>, E>,
    ) -> Result<Option<Note>, E> {
        let (mut home, now) = (self.home.lock(), now());
        let home = home.get_or_insert_with(|| self.load(self.home_id));
        if home.mentioned.get(subject).is_some_and(|then| now.0.abs_diff(then.0) < DAY.0.unsigned_abs()) {
            return Ok(None);
        }
        let note = note()?;
        if note.is_some() {
            home.mentioned.insert(subject.into(), now);
            self.store(self.home_id, home);
        }
        Ok(note)
    }

    /// Whether this is the first time that the subject has been asked about.
    pub fn is_first_mention(&self, subject: Digest) -> bool {
        let mut home = self.home.lock();
        let home = home.get_or_insert_with(|| self.load(self.home_id));
        let is_first = !home.told.contains(&subject);
        if is_first {
            home.told.drain(..home.told.len().saturating_sub(MOST_TOLD - 1));
            home.told.push(subject);
            self.store(self.home_id, home);
        }
        is_first
    }

    fn briefing_id(&self, conversation: &str) -> Id {
        Id::derive(&[b"briefing", &self.user.0, conversation.as_bytes()])
    }

    pub(crate) fn load<T: DeserializeOwned + Default>(&self, id: Id) -> T {
        self.receipts.tally(id).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }

    pub(crate) fn store(&self, id: Id, tally: &impl Serialize) {
        if let Ok(json) = serde_json::to_string(tally) {
            self.receipts.keep_tally(id, json);
        }
    }
}
