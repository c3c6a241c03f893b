//! What is remembered of one conversation between its calls.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tacit_knowledge::{Digest, Id, Kind, limits};
use tacit_language::PrecedingTurn;
use tacit_recall::guards::WorkDone;
use tacit_recall::{DeliveredLearnings, RecentWork};

use crate::guard_history::GuardHistory;
use crate::notes::Note;
use crate::offers::Offers;
use crate::prompt_history::PromptHistory;

/// How many of a conversation's latest files, commands and banks are remembered.
pub const MOST_RECENT: usize = 4;

/// How many documents, and how many skills, a conversation is remembered to have read.
pub const MOST_OPENED: usize = 256;

/// The moment in a conversation at which a hook calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookStep {
    Start,
    Turn,
    ToolCall,
}

/// The state of one conversation: what the agent was given and has done, and what the person is still to be told.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub given: DeliveredLearnings,
    pub is_briefed: bool,
    /// It has been briefed before, or was resumed or compacted. So it is not told where the last conversation stopped.
    pub is_under_way: bool,
    /// The failures about which the agent has been asked.
    pub asked: Vec<Digest>,
    /// Identifies the last time that the agent summarised or rewound its history.
    pub summary: Option<Digest>,
    /// The conversation was started by a script, with no person present.
    pub is_unattended: bool,
    #[serde(skip)]
    pub turns: PromptHistory,
    pub done: WorkDone,
    /// The guards that act only once in a conversation, and have done so.
    pub reminded: BTreeSet<Digest>,
    #[serde(skip)]
    pub stops: GuardHistory,
    #[serde(skip)]
    pub offers: Offers,
    #[serde(skip)]
    pub moment: PrecedingTurn,
    /// The agent has used a tool.
    #[serde(skip)]
    pub has_worked: bool,
    /// The learnings that the person has stated in this conversation.
    #[serde(skip)]
    pub stated: BTreeSet<Id>,
    #[serde(skip)]
    pub broken: BTreeSet<Id>,
    #[serde(skip)]
    pub recent_work: RecentWork,
    /// What the person has yet to be told.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// Notes that were sent in a way that may not have reached the person.
    #[serde(skip)]
    pub unsure_notes: Vec<Note>,
}

impl Tally {
    /// Call it when the agent has compacted its history, and so lost what it was given and what it read.
    pub fn lose_history(&mut self) {
        self.given.lose(&[Kind::Rule, Kind::Fact]);
        (self.recent_work.opened, self.recent_work.skills) = Default::default();
    }

    /// Records that the agent has loaded a skill. A `plugin:` prefix is dropped from the name.
    pub fn note_skill(&mut self, name: &str) {
        let name = name
            .rsplit(':')
            .next()
            .filter(|name| name.len() <= limits::NAME && self.recent_work.skills.len() < MOST_OPENED);
        self.recent_work.skills.extend(name.map(String::from));
    }
}

/// Moves or adds an item to the front of a short list of recent items.
pub fn put_first<T: Clone + PartialEq>(latest: &mut Vec<T>, item: &T) {
    latest.retain(|earlier| earlier != item);
    latest.insert(0, item.clone());
    latest.truncate(MOST_RECENT);
}
