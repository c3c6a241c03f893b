//! How often a lesson's mistake is made, and whether it still is. That decides its place in the briefing.

use serde::{Deserialize, Serialize};

use crate::Id;

/// How many conversations are remembered so that none counts twice, and how many projects are listed.
const HEARD: usize = 256;
const PROJECTS: usize = 16;
/// Beyond this many conversations a mistake ranks no higher, so that an old one can be overtaken.
const MOST_COUNTED: u32 = 12;

/// What one conversation showed of a mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sighting {
    pub conversation: Id,
    pub project: Option<Id>,
    pub seen: SightingKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SightingKind {
    /// It was made, and took this many calls to get past.
    Made { wasted_calls: u32 },
    /// The command ran without the mistake, in a conversation that had not been told of it.
    Absent,
    /// The command ran without the mistake, in a conversation that had been warned of it.
    Spared,
    /// What used to be the mistake has worked.
    Gone,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occurrences {
    /// In how many conversations it was made, at what cost, and where.
    pub conversations: u32,
    pub wasted_calls: u32,
    pub projects: Vec<Option<Id>>,
    /// Conversations without the mistake since it was last made. Those in `spared` had been warned of it.
    pub absences: u32,
    pub spared: u32,
    heard: Vec<u32>,
}

/// In how many conversations a lesson's mistake was made, before the lesson was known and since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MistakeCounts {
    pub before: u32,
    pub since: u32,
    /// The conversations since that ran its command and never made the mistake. `None` if it is not about a command.
    pub since_without: Option<u32>,
}

impl Sighting {
    /// A short key for this conversation and kind of sighting, used to count each pair once.
    fn voice(&self, seen: SightingKind) -> u32 {
        let [a, b, c, d, ..] = self.conversation.0;
        let way = match seen {
            SightingKind::Made { .. } => 0,
            SightingKind::Absent => 1,
            SightingKind::Gone => 2,
            SightingKind::Spared => 3,
        };
        u32::from_le_bytes([a, b, c, d]) << 2 | way
    }
}

impl Occurrences {
    /// After this many absences the mistake has stopped happening.
    pub const ABSENCES: u32 = 8;
    /// After this many warned conversations avoid the mistake, some get no warning, to test if it is still needed.
    pub const SPARED: u32 = 100;

    pub fn is_news(&self, sighting: &Sighting) -> bool {
        let has_heard = |seen| self.heard.contains(&sighting.voice(seen));
        let was_made = || has_heard(SightingKind::Made { wasted_calls: 0 });
        !has_heard(sighting.seen)
            && match sighting.seen {
                SightingKind::Made { .. } | SightingKind::Gone => true,
                SightingKind::Absent => !was_made(),
                SightingKind::Spared => !was_made() && !self.is_on_trial(),
            }
    }

    pub fn add(&mut self, sightings: &[Sighting]) {
        for sighting in sightings {
            if !self.is_news(sighting) {
                continue;
            }
            self.heard.push(sighting.voice(sighting.seen));
            match sighting.seen {
                SightingKind::Made { wasted_calls } => {
                    self.conversations += 1;
                    self.wasted_calls = self.wasted_calls.saturating_add(wasted_calls);
                    (self.absences, self.spared) = (0, 0);
                    self.projects.retain(|project| *project != sighting.project);
                    self.projects.push(sighting.project);
                }
                SightingKind::Absent => self.absences += 1,
                SightingKind::Spared => self.spared += 1,
                SightingKind::Gone => self.absences = Self::ABSENCES,
            }
        }
        self.heard.drain(..self.heard.len().saturating_sub(HEARD));
        self.projects.drain(..self.projects.len().saturating_sub(PROJECTS));
    }

    /// Whether it has been made in more than one conversation, and has not stopped.
    pub fn is_recurring(&self) -> bool {
        self.conversations > 1 && self.absences < Self::ABSENCES
    }

    pub fn is_on_trial(&self) -> bool {
        self.spared >= Self::SPARED
    }

    /// Its priority in a briefing. It grows with the mistake's frequency and cost, and falls with each absence.
    pub fn worth(&self) -> f32 {
        let cost = self.wasted_calls as f32 / self.conversations.max(1) as f32;
        let left = Self::ABSENCES.saturating_sub(self.absences) as f32 / Self::ABSENCES as f32;
        self.conversations.min(MOST_COUNTED) as f32 * cost.max(1.0).sqrt() * left
    }
}
