//! The latest changes to a learning, with what an undo needs to take each back.
//!
//! Invariant: only the last change can be taken back, so an undo never writes over another change. Observations,
//! sightings, labels and the questions that others raise are not changes, and an undo leaves them.

use serde::{Deserialize, Serialize};

use crate::{
    Anchor, Bank, Caller, Channel, Envelope, Guard, Id, Kind, Learning, LearningEvent, Mark, Reach, Review, Role,
    Status, Supersession, Time, UnhelpfulMarks,
};

/// How many changes are kept. Never lower it: a stored undo may reach back this far.
const MOST_CHANGES: usize = 16;

/// What one action did to one learning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change<T> {
    pub action: Id,
    pub by: Caller,
    pub at: Time,
    /// `None` if the change cannot be taken back.
    pub before: Option<T>,
}

/// Oldest first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangeStack<T>(Vec<Change<T>>);

impl<T> Default for ChangeStack<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> ChangeStack<T> {
    pub fn last(&self) -> Option<&Change<T>> {
        self.0.last()
    }

    /// The changes that persons made, whether or not a later change is in their way.
    pub fn of_persons(&self) -> impl Iterator<Item = &Change<T>> {
        self.0.iter().filter(|change| change.before.is_some())
    }

    fn is_last(&self, action: Id) -> bool {
        self.last().is_some_and(|last| last.action == action && last.before.is_some())
    }

    fn push(&mut self, envelope: &Envelope, before: Option<T>) {
        // Of several changes in a row that cannot be taken back, the last says enough.
        self.0.pop_if(|last| last.before.is_none() && before.is_none());
        self.0.push(Change { action: envelope.action(), by: envelope.caller, at: envelope.time, before });
        self.0.drain(..self.0.len().saturating_sub(MOST_CHANGES));
    }

    fn pop(&mut self, action: Id) -> Option<T> {
        self.is_last(action).then(|| self.0.pop()?.before)?
    }
}

impl<T> Change<T> {
    /// Who made it, or where, in words that follow "changed".
    pub fn author(&self, reader: &Caller) -> &'static str {
        match (self.by.role, self.by.channel) {
            (Role::Assessor, _) => "by curation",
            (_, Channel::Study) => "when its document was studied",
            _ if !reader.is_or_acts_as(self.by.user) => "by a colleague",
            (Role::Agent, _) | (_, Channel::Mcp) => "through an agent",
            (_, Channel::Cli) => "on the command line",
            (_, Channel::Web) => "on the web page",
            (_, Channel::Editor) => "in an editor",
            (_, Channel::Hook | Channel::Learn) => "in a conversation",
            (_, Channel::Daemon) => "by Tacit",
            (_, Channel::Api) => "through the API",
        }
    }
}

/// A learning before a person's action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EarlierLearning {
    /// `None` if the action made the learning.
    fields: Option<Box<Fields>>,
    /// The questions that the action raised.
    raised: Vec<Review>,
}

/// All of a learning that a person's command can change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Fields {
    text: String,
    kind: Kind,
    status: Status,
    earlier_status: Status,
    reach: Reach,
    bank: Bank,
    anchors: Vec<Anchor>,
    guards: Vec<Guard>,
    unhelpful: UnhelpfulMarks,
    is_set_aside: bool,
    is_read: bool,
    reviews: Vec<Review>,
    supersedes: Option<Supersession>,
    superseded_by: Option<Id>,
    at: Time,
    /// These two lists only grow, so their lengths are enough.
    settled: usize,
    statements: usize,
}

impl Fields {
    fn of(learning: &Learning) -> Self {
        Self {
            text: learning.text.clone(),
            kind: learning.kind,
            status: learning.status,
            earlier_status: learning.earlier_status,
            reach: learning.reach.clone(),
            bank: learning.bank.clone(),
            anchors: learning.anchors.clone(),
            guards: learning.guards.clone(),
            unhelpful: learning.unhelpful.clone(),
            is_set_aside: learning.is_set_aside,
            is_read: learning.is_read,
            reviews: learning.reviews.clone(),
            supersedes: learning.supersedes.clone(),
            superseded_by: learning.superseded_by,
            at: learning.at,
            settled: learning.settled.len(),
            statements: learning.weight.statements_of_persons(),
        }
    }

    fn put_back(self, learning: &mut Learning, raised: &[Review]) {
        let mut later = std::mem::take(&mut learning.reviews);
        later.retain(|review| !self.reviews.contains(review) && !raised.contains(review));
        let is_replaced = |review: &Review| later.iter().any(|new| new.asks_the_same_as(review));
        learning.reviews.extend(self.reviews.into_iter().filter(|review| !is_replaced(review)));
        learning.reviews.extend(later);
        learning.settled.truncate(self.settled);
        learning.weight.keep_statements_of_persons(self.statements);
        (learning.text, learning.kind, learning.at) = (self.text, self.kind, self.at);
        (learning.status, learning.earlier_status) = (self.status, self.earlier_status);
        (learning.reach, learning.bank) = (self.reach, self.bank);
        (learning.anchors, learning.guards, learning.unhelpful) = (self.anchors, self.guards, self.unhelpful);
        (learning.is_set_aside, learning.is_read) = (self.is_set_aside, self.is_read);
        (learning.supersedes, learning.superseded_by) = (self.supersedes, self.superseded_by);
    }
}

impl Learning {
    /// Call it before the event is applied.
    pub(crate) fn note_change(&mut self, envelope: &Envelope, event: &LearningEvent) {
        use LearningEvent::*;
        match event {
            Undone(_) | Erased(_) => {}
            _ if envelope.caller.is_person() && !matches!(event, Moved { .. }) => {
                if !self.changes.is_last(envelope.action()) {
                    let fields = (!matches!(event, Remembered(_))).then(|| Box::new(Fields::of(self)));
                    self.changes.push(envelope, Some(EarlierLearning { fields, raised: Vec::new() }));
                }
                if let (Raised(review), Some(Change { before: Some(earlier), .. })) = (event, self.changes.0.last_mut())
                {
                    earlier.raised.push(review.clone());
                }
            }
            Revised(_)
            | Cited { .. }
            | StatusChanged(_)
            | SetAside(_)
            | Supersedes(_)
            | SupersededBy(_)
            | Settled(_)
            | Moved { .. }
                if self.changes.last().is_some() =>
            {
                self.changes.push(envelope, None)
            }
            _ => {}
        }
    }

    /// Takes the action back, if it made the last change. An import may have passed over that change.
    pub(crate) fn undo(&mut self, action: Id, now: Time) {
        let Some(EarlierLearning { fields, raised }) = self.changes.pop(action) else { return };
        let Some(fields) = fields else {
            self.reviews.clear();
            return self.set_status(Status::Forgotten);
        };
        let is_revised = (&fields.text, fields.kind, &fields.reach) != (&self.text, self.kind, &self.reach);
        self.revisions += u32::from(is_revised);
        self.reworded = (fields.text != self.text).then_some(now).or(self.reworded);
        fields.put_back(self, &raised);
    }

    /// The learning as taking back its last change would leave it.
    pub fn before_last_change(&self) -> Self {
        let mut earlier = self.clone();
        self.changes.last().inspect(|last| earlier.undo(last.action, self.updated));
        earlier
    }

    /// Whether an agent would be given, or held to, the same by both.
    pub fn acts_like(&self, other: &Self) -> bool {
        (&self.text, self.kind, self.status, self.tier()) == (&other.text, other.kind, other.status, other.tier())
            && (&self.reach, &self.bank, &self.guards) == (&other.reach, &other.bank, &other.guards)
    }

    /// What its last change did, as verbs that take the learning for their object.
    pub fn last_change_in_words(&self) -> String {
        let earlier = self.changes.last().and_then(|last| last.before.as_ref());
        let Some((then, raised)) = earlier.and_then(|earlier| Some((earlier.fields.as_ref()?, &earlier.raised))) else {
            return "added".into();
        };
        let of_status = match (then.status, self.status) {
            (_, Status::Forgotten) => "forgot",
            (Status::Forgotten, _) => "restored",
            (_, Status::Superseded) => "replaced",
            (Status::Proposed, Status::Active) => "accepted",
            (_, Status::Active) => "resumed",
            (_, Status::Paused | Status::Proposed) => "paused",
        };
        let verbs = [
            (then.settled < self.settled.len(), "answered a question about"),
            (then.status != self.status, of_status),
            (then.text != self.text, "reworded"),
            (then.kind != self.kind, if self.kind == Kind::Rule { "made a rule of" } else { "made a fact of" }),
            (then.reach != self.reach, "changed the reach of"),
            (then.bank != self.bank, "changed the bank of"),
            (then.guards != self.guards, "changed the guards of"),
            (then.anchors != self.anchors, "changed the citations of"),
            (then.unhelpful != self.unhelpful, MARKING),
            (!raised.is_empty(), "proposed a change to"),
        ];
        let verbs = Vec::from_iter(verbs.into_iter().filter_map(|(applies, verb)| applies.then_some(verb)));
        if verbs.is_empty() { "repeated".into() } else { verbs.join(" and ") }
    }
}

/// The verb for a change to a learning's marks.
pub const MARKING: &str = "changed the marks on";

/// One user's marks on a learning that others read too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnMarks {
    pub marks: UnhelpfulMarks,
    pub changes: ChangeStack<UnhelpfulMarks>,
}

impl OwnMarks {
    pub fn apply(&mut self, envelope: &Envelope, mark: Mark) {
        if !matches!(mark, Mark::Undone(_)) && !self.changes.is_last(envelope.action()) {
            self.changes.push(envelope, Some(self.marks.clone()));
        }
        match mark {
            Mark::Unhelpful(mark) => self.marks.add(mark),
            Mark::Cleared => self.marks = UnhelpfulMarks::default(),
            Mark::Undone(action) => self.changes.pop(action).into_iter().for_each(|earlier| self.marks = earlier),
        }
    }
}
