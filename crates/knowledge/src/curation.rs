//! What assessors propose, and what a stream records of its passes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Bank, Digest, Evidence, Form, Id, Kind, Label, Learning, Lesson, Reach, Review, Revision, Sighting, Time};

/// The most episodes that may wait for an outside assessor. Beyond this the oldest are dropped.
const QUEUE: usize = 500;

#[derive(Clone, Debug)]
pub enum Proposal {
    /// Creates a learning, or adds evidence to the one with the same topic.
    Learn(Box<LearningDraft>),
    Weigh(Id, Vec<Evidence>),
    Count(Id, Vec<Sighting>),
    SetAside(Id, RejectionReason),
    /// Updates a lesson that an earlier release stored, to meet the current rules.
    Amend(Id, Box<Lesson>, Revision),
    Label(Id, Vec<Label>),
    Raise(Id, Review),
    /// The first learning duplicates the second, which takes over its evidence.
    Merge(Id, Id),
}

impl Proposal {
    pub fn learn(draft: LearningDraft) -> Self {
        Self::Learn(Box::new(draft))
    }

    /// The observations that it cites.
    pub fn observations(&self) -> impl Iterator<Item = Id> {
        let evidence = match self {
            Self::Learn(draft) => &draft.evidence[..],
            Self::Weigh(_, evidence) => evidence,
            _ => &[],
        };
        evidence.iter().filter_map(Evidence::observation)
    }

    /// The known learnings that it is about, or points to.
    pub fn learnings(&self) -> impl Iterator<Item = Id> {
        let ids = match self {
            Self::Learn(draft) => [draft.review.as_ref().and_then(|review| review.other), None],
            Self::Weigh(id, _)
            | Self::Count(id, _)
            | Self::SetAside(id, _)
            | Self::Amend(id, ..)
            | Self::Label(id, _) => [Some(*id), None],
            Self::Raise(id, review) => [Some(*id), review.other],
            Self::Merge(twin, kept) => [Some(*twin), Some(*kept)],
        };
        ids.into_iter().flatten()
    }
}

#[derive(Clone, Debug)]
pub struct LearningDraft {
    pub text: String,
    pub kind: Kind,
    pub form: Form,
    pub reach: Reach,
    pub bank: Bank,
    /// The project that it was learned in.
    pub project: Option<Id>,
    pub lesson: Lesson,
    pub labels: Vec<Label>,
    pub evidence: Vec<Evidence>,
    pub sightings: Vec<Sighting>,
    /// Other topics that this lesson may have been stored under. If one was erased, the draft is refused.
    pub former_topics: Vec<Digest>,
    pub review: Option<Review>,
    /// Whether it would help another task than the one that it came from.
    pub helps_others: bool,
    /// Whether its wording replaces that of a learning with the same topic.
    pub rewords: bool,
}

impl LearningDraft {
    /// A fact for everywhere in the general bank, with no evidence yet.
    pub fn new(form: Form, text: String, lesson: Lesson) -> Self {
        Self {
            text,
            kind: Kind::Fact,
            form,
            reach: Reach::Everywhere,
            bank: Bank::general(),
            project: None,
            lesson,
            labels: Vec::new(),
            evidence: Vec::new(),
            sightings: Vec::new(),
            former_topics: Vec::new(),
            review: None,
            helps_others: true,
            rewords: true,
        }
    }

    /// A draft that keeps the learning's text, reach and labels, replaces its lesson, and has no evidence yet.
    pub fn revising(learning: &Learning, lesson: Lesson) -> Self {
        Self {
            kind: learning.kind,
            reach: learning.reach.clone(),
            bank: learning.bank.clone(),
            project: learning.origin.project,
            labels: learning.labels.clone(),
            ..Self::new(learning.form, learning.text.clone(), lesson)
        }
    }
}

/// What an assessor was given. A proposal may cite nothing else.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub observations: BTreeSet<Id>,
    /// With the [`Learning::substance`] that each had.
    pub learnings: BTreeMap<Id, Digest>,
}

impl Batch {
    pub fn add_learnings<'a>(&mut self, learnings: impl IntoIterator<Item = &'a Learning>) {
        self.learnings.extend(learnings.into_iter().map(|learning| (learning.id, learning.substance())));
    }
}

/// Why something was not learned. The first six are the gate's; the rest are the built-in assessor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum RejectionReason {
    CitesNothing,
    OutsideBatch,
    EvidenceChanged,
    Repeats,
    RestatesForgotten,
    OneTask,
    Flaky,
    OnlyEdits,
    Unclear,
    Unreadable,
    Bypass,
    Destroys,
    NoCure,
    Unconfirmed,
    Outdone,
}

impl RejectionReason {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::CitesNothing => "it cited no evidence",
            Self::OutsideBatch => "it cited something that the assessor was not given",
            Self::EvidenceChanged => "its evidence had changed since",
            Self::Repeats => "it was known already",
            Self::RestatesForgotten => "it restated something that was forgotten",
            Self::OneTask => "it was about one task's own bug, and would help no other",
            Self::Flaky => "it passed on a retry, with nothing done",
            Self::OnlyEdits => "it could only have said which file was edited",
            Self::Unclear => "the error, or which step cured it, was not clear",
            Self::Unreadable => "the assessor could not get through it",
            Self::Bypass => "it got past a check, a hook or a denial, which is no fix",
            Self::Destroys => "a step could destroy work or data, and no person has read it",
            Self::NoCure => "its step could not have been the cure",
            Self::Unconfirmed => "nothing ties the cure to the error, and no other conversation has shown it yet",
            Self::Outdone => "more conversations have shown another cure for the same mistake",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RejectedProposal {
    pub objection: RejectionReason,
    /// The failure that it was about. The proposal's own text is not kept.
    pub observation: Option<Id>,
}

/// The observations from a failure to the success that ended it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Episode(pub Vec<Id>);

/// One step of a pass. It is committed together with what that step learned, so a crash cannot double anything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CurationProgress {
    /// The position up to which observations have been assessed.
    pub through: Option<u64>,
    /// When a nightly pass was completed.
    pub night: Option<Time>,
    /// Episodes for the outside assessor, and those that it is done with.
    pub queued: Vec<Episode>,
    pub done: Vec<Episode>,
}

/// The record of evidence going to an outside assessor. It is written before anything is sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssessorRequest {
    pub assessor: String,
    pub destination: String,
    pub observations: Vec<Id>,
    pub learnings: Vec<Id>,
    /// The most that it can cost: the prompt, and the longest answer allowed.
    pub tokens: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CurationEvent {
    Progressed(CurationProgress),
    Refused(Vec<RejectedProposal>),
    Sent(AssessorRequest),
    /// Replaces the tokens that were reserved for a request with the count that the assessor reported.
    Charged {
        reserved: u64,
        used: u64,
    },
}

impl CurationEvent {
    /// The subject under which all of these can be looked up.
    pub const SUBJECT: Id = Id([0; 16]);
}

/// The state of curation in one stream.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StreamCuration {
    pub through: u64,
    pub night: Option<Time>,
    pub queue: Vec<Episode>,
    /// The day of the last sending, and that day's runs and tokens.
    spent: (i64, u32, u64),
}

impl StreamCuration {
    pub fn apply(&mut self, time: Time, event: &CurationEvent) {
        match event {
            CurationEvent::Progressed(progress) => {
                self.through = progress.through.unwrap_or(self.through);
                self.night = progress.night.or(self.night);
                self.queue.retain(|episode| !progress.done.contains(episode));
                self.queue.extend(progress.queued.iter().cloned());
                self.queue.drain(..self.queue.len().saturating_sub(QUEUE));
            }
            CurationEvent::Sent(request) => {
                let (runs, tokens) = self.spent_on(time);
                self.spent = (time.day(), runs + 1, tokens + request.tokens);
            }
            CurationEvent::Charged { reserved, used } if self.spent.0 == time.day() => {
                self.spent.2 = self.spent.2.saturating_sub(*reserved).saturating_add(*used)
            }
            CurationEvent::Refused(_) | CurationEvent::Charged { .. } => {}
        }
    }

    /// The runs and tokens of the UTC day that holds `time`.
    pub fn spent_on(&self, time: Time) -> (u32, u64) {
        let (day, runs, tokens) = self.spent;
        if day == time.day() { (runs, tokens) } else { (0, 0) }
    }
}
