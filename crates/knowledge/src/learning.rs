//! A learning, and how events build one.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{
    Anchor, AnchorKind, Bank, Caller, ChangeStack, Channel, Confidence, Digest, EarlierLearning, Envelope,
    EvidenceTally, Guard, Id, Label, LearningEvent, Lesson, Occurrences, Reach, Remembered, Review, ReviewKind,
    Revision, Role, Scope, StreamId, Time, UnhelpfulMarks,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Rule,
    Fact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    Note,
    Fix,
    Workflow,
    Principle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Proposed,
    Active,
    Paused,
    Superseded,
    Forgotten,
}

/// Ordered by authority, the highest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Tier {
    Standard,
    Preference,
    KnowHow,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub caller: Caller,
    pub project: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Supersession {
    pub earlier: Id,
    pub because: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Learning {
    pub id: Id,
    pub stream: StreamId,
    pub key: Option<String>,
    pub text: String,
    pub kind: Kind,
    pub form: Form,
    pub status: Status,
    /// What undoing a forget returns it to.
    pub earlier_status: Status,
    pub reach: Reach,
    pub bank: Bank,
    pub origin: Origin,
    pub anchors: Vec<Anchor>,
    /// Guards are checked only while the learning is an active rule.
    pub guards: Vec<Guard>,
    /// What the person said, if it was picked up in a conversation.
    pub quote: Option<String>,
    pub weight: EvidenceTally,
    pub unhelpful: UnhelpfulMarks,
    pub occurrences: Occurrences,
    /// It is paused by curation, and not by a person.
    pub is_set_aside: bool,
    /// A person has settled a review of its risky steps, and so has read them.
    pub is_read: bool,
    /// Set if an assessor drew it.
    pub lesson: Option<Box<Lesson>>,
    pub labels: Vec<Label>,
    /// The questions that wait for a person, and those that were settled.
    pub reviews: Vec<Review>,
    pub settled: Vec<Review>,
    pub supersedes: Option<Supersession>,
    pub superseded_by: Option<Id>,
    /// How often someone has changed what it says or where it applies. An assessor's rewording does not count.
    pub revisions: u32,
    /// The position of the last such change, or change of status, and the user who made it.
    pub changed: Option<(u64, Id)>,
    /// The time of that change. An import ignores changes that are older.
    pub changed_at: Time,
    /// The position of the last event that changed what a person is shown of it and may decide on.
    pub revision: u64,
    /// When its text last changed.
    pub reworded: Option<Time>,
    pub changes: ChangeStack<EarlierLearning>,
    /// When it was said or found, which a caller may set.
    pub at: Time,
    pub created: Time,
    pub updated: Time,
}

impl Learning {
    /// The learning after `event`: `None` if it is erased, or never began because its first body is gone.
    pub fn apply(before: Option<Self>, id: Id, envelope: &Envelope, event: &LearningEvent) -> Option<Self> {
        let mut learning = match event {
            LearningEvent::Remembered(remembered) => Self::new(id, envelope, remembered),
            _ => before?,
        };
        learning.updated = envelope.time;
        learning.note_change(envelope, event);
        if event.starts_revision() {
            learning.revision = envelope.cursor.position;
        }
        if event.changes_wording_or_status() && envelope.caller.role != Role::Assessor {
            learning.changed = Some((envelope.cursor.position, envelope.caller.user.id));
            learning.changed_at = envelope.time;
        }
        match event {
            LearningEvent::Remembered(_) | LearningEvent::Repeated => learning.add_statement(envelope),
            LearningEvent::Quoted(words) => learning.quote = Some(words.clone()),
            LearningEvent::Revised(revision) => learning.revise(envelope, revision),
            LearningEvent::Cited { added, dropped } => {
                learning.anchors.retain(|anchor| !dropped.contains(anchor));
                learning.anchors.extend(added.iter().map(|citation| citation.anchor.clone()));
            }
            LearningEvent::StatusChanged(status) => learning.set_status(*status),
            LearningEvent::Supersedes(supersession) => learning.supersedes = Some(supersession.clone()),
            LearningEvent::SupersededBy(later) => {
                learning.set_status(Status::Superseded);
                learning.superseded_by = Some(*later);
            }
            LearningEvent::Described(lesson) => learning.lesson = Some(lesson.clone()),
            LearningEvent::Weighed(evidence) => learning.weight.add(evidence),
            LearningEvent::Sighted(sightings) => learning.occurrences.add(sightings),
            LearningEvent::SetAside(_) => {
                learning.set_status(Status::Paused);
                learning.is_set_aside = true;
            }
            LearningEvent::Labelled(labels) => learning.labels = labels.clone(),
            LearningEvent::Moved { from, into } => {
                learning
                    .projects_mut()
                    .into_iter()
                    .filter(|project| *project == from)
                    .for_each(|project| *project = *into);
            }
            LearningEvent::Raised(review) => {
                learning.reviews.retain(|open| !open.asks_the_same_as(review));
                learning.reviews.push(review.clone());
            }
            LearningEvent::Settled(review) => {
                learning.reviews.retain(|open| !open.asks_the_same_as(review));
                learning.settled.push(review.clone());
                learning.is_read |= matches!(review.concern, ReviewKind::Risk | ReviewKind::Harm);
            }
            LearningEvent::MarkedUnhelpful(mark) => learning.unhelpful.add(*mark),
            LearningEvent::Unmarked => learning.unhelpful = UnhelpfulMarks::default(),
            LearningEvent::Undone(action) => learning.undo(*action, envelope.time),
            LearningEvent::Erased(_) => return None,
        }
        Some(learning)
    }

    fn new(id: Id, envelope: &Envelope, remembered: &Remembered) -> Self {
        let Remembered { key, text, kind, form, status, reach, bank, project, at } = remembered.clone();
        Self {
            id,
            stream: envelope.cursor.stream,
            key,
            text,
            kind,
            form,
            status,
            earlier_status: status,
            reach,
            bank,
            origin: Origin { caller: envelope.caller, project },
            anchors: Vec::new(),
            guards: Vec::new(),
            quote: None,
            weight: EvidenceTally::default(),
            unhelpful: UnhelpfulMarks::default(),
            occurrences: Occurrences::default(),
            is_set_aside: false,
            is_read: false,
            lesson: None,
            labels: Vec::new(),
            reviews: Vec::new(),
            settled: Vec::new(),
            supersedes: None,
            superseded_by: None,
            revisions: 0,
            changed: None,
            changed_at: Time::default(),
            revision: 0,
            reworded: None,
            changes: ChangeStack::default(),
            at,
            created: envelope.time,
            updated: envelope.time,
        }
    }

    /// Counts the caller's statement as evidence. Assessors and studied documents do not count as statements.
    fn add_statement(&mut self, envelope: &Envelope) {
        if envelope.caller.role != Role::Assessor && envelope.caller.channel != Channel::Study {
            self.weight.add_statement(envelope.caller, envelope.time);
        }
    }

    fn revise(&mut self, envelope: &Envelope, revision: &Revision) {
        let Revision { text, kind, reach, bank, at, guards } = revision.clone();
        let is_of_guards = Revision { guards: None, ..revision.clone() } == Revision::default();
        self.revisions += u32::from(envelope.caller.role != Role::Assessor && !is_of_guards);
        if let Some(guards) = guards {
            self.guards = guards;
        }
        // Rewording it or making it a rule counts as a statement by the caller.
        if text.is_some() || (kind == Some(Kind::Rule) && !self.is_stated()) {
            self.add_statement(envelope);
        }
        if let Some(text) = text {
            (self.text, self.reworded) = (text, Some(envelope.time));
        }
        if let Some(reach) = reach {
            self.reach = reach;
        }
        if let Some(bank) = bank {
            self.bank = bank;
        }
        self.kind = kind.unwrap_or(self.kind);
        self.at = at.unwrap_or(self.at);
    }

    pub(crate) fn set_status(&mut self, status: Status) {
        self.earlier_status = std::mem::replace(&mut self.status, status);
        self.is_set_aside = false;
        if status == Status::Active {
            self.superseded_by = None;
        }
    }

    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    /// Whether a person said it.
    pub fn is_stated(&self) -> bool {
        self.weight.is_stated()
    }

    pub fn scope(&self) -> Scope {
        self.stream.scope()
    }

    pub fn tier(&self) -> Tier {
        match self.scope() {
            Scope::Org if self.is_stated() => Tier::Standard,
            Scope::User if self.is_stated() => Tier::Preference,
            _ => Tier::KnowHow,
        }
    }

    /// An agent's statements do not raise confidence, however often they are repeated.
    pub fn confidence(&self) -> Confidence {
        match self.weight.confidence(self.drawn_from().len()) {
            Confidence::Anecdote if self.passage().is_some() => Confidence::Documented,
            confidence => confidence,
        }
    }

    pub fn drawn_from(&self) -> &[Id] {
        self.lesson.as_deref().map_or(&[], Lesson::drawn_from)
    }

    /// The passage that it was studied from.
    pub fn passage(&self) -> Option<&Anchor> {
        self.anchors.iter().find(|anchor| anchor.kind == AnchorKind::Passage)
    }

    /// The passage that it was studied from, unless a person has since stated it.
    pub fn documented_at(&self) -> Option<&Anchor> {
        self.passage().filter(|_| !self.is_stated())
    }

    pub fn label(&self, facet: crate::Facet) -> Option<&Label> {
        self.labels.iter().find(|label| label.facet == facet)
    }

    /// A digest of its text, status and project. The gate uses it to notice a change during a pass.
    pub fn substance(&self) -> Digest {
        let project = self.reach.project().map_or([0; 16], |project| project.0);
        Digest::of([self.text.as_bytes(), &[self.status as u8], &project].concat())
    }

    /// Whether an earlier release stored this lesson, and neither the current rules nor a person has checked it.
    pub fn awaits_judgement(&self) -> bool {
        let is_advice = |lesson: &Lesson| !lesson.own_steps.is_empty() || self.origin.caller.role == Role::Agent;
        matches!(self.status, Status::Active | Status::Proposed)
            && !self.is_stated()
            && self.lesson.as_deref().is_some_and(|lesson| lesson.edition < Lesson::EDITION && is_advice(lesson))
    }

    pub fn was_asked(&self, review: &Review) -> bool {
        self.reviews.iter().chain(&self.settled).any(|asked| asked.asks_the_same_as(review))
    }
}
