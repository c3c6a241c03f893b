use std::sync::Arc;

use super::*;
use crate::{
    Basis, Channel, Cursor, Envelope, Form, Lesson, Machine, MachineEvent, Role, Source, SourceChange, StreamId, User,
};

const CALLER: Caller = Caller::new(User { org: Id([1; 16]), id: Id([2; 16]) }, Role::Assessor, Channel::Daemon);
const KNOWN: Id = Id([3; 16]);

#[derive(Default)]
struct World {
    machine: Machine,
    learning: Option<Learning>,
    disputed: Option<Id>,
}

impl State for World {
    type Error = Refusal;

    fn machine(&self) -> &Machine {
        &self.machine
    }
    fn learning(&self, id: Id) -> Result<Option<Learning>, Refusal> {
        Ok(self.learning.clone().filter(|learning| learning.id == id))
    }
    fn with_key(&self, _: StreamId, _: &str) -> Result<Option<Learning>, Refusal> {
        Ok(None)
    }
    fn with_topic(&self, _: StreamId, topic: Digest) -> Result<Option<Learning>, Refusal> {
        Ok(self.learning.clone().filter(|learning| learning.lesson.as_ref().is_some_and(|l| l.topic == topic)))
    }
    fn twins(&self, _: StreamId, digest: Digest) -> Result<Vec<Learning>, Refusal> {
        Ok(self.learning.iter().filter(|learning| twin_digest(&learning.text) == digest).cloned().collect())
    }
    fn erased_at(&self, _: StreamId, digest: Digest) -> Result<Option<u64>, Refusal> {
        Ok((digest == Digest::of("Erased.")).then_some(1))
    }
    fn own_marks(&self, _: StreamId, _: Id) -> Result<crate::OwnMarks, Refusal> {
        Ok(Default::default())
    }

    fn is_disputed(&self, observation: Id) -> Result<bool, Refusal> {
        Ok(self.disputed == Some(observation))
    }
    fn is_erased(&self, _: Id) -> Result<bool, Refusal> {
        Ok(false)
    }

    fn expired_through(&self, _: StreamId) -> Result<u64, Refusal> {
        Ok(0)
    }

    fn last_change(&self, _: &Source) -> Result<Option<SourceChange>, Refusal> {
        Ok(None)
    }
}

impl World {
    /// With one learning, drawn from observation 1.
    fn new() -> Self {
        let mut world = Self::default();
        world.machine.apply(&MachineEvent::Granted {
            switch: Switch::Curate,
            terms: crate::identity::consent_terms(Switch::Curate, &AssessorIdentity::BuiltIn),
        });
        new(draft("Known.", 1), true, Time(0)).iter().for_each(|event| world.apply(Role::Assessor, event));
        world
    }

    fn apply(&mut self, role: Role, event: &LearningEvent) {
        let cursor = Cursor { stream: StreamId::User(CALLER.user), epoch: 1, position: 1 };
        let envelope = Envelope {
            action: None,
            cursor,
            id: KNOWN,
            request: KNOWN,
            caller: Caller { role, ..CALLER },
            time: Time(0),
            subjects: vec![],
        };
        self.learning = Learning::apply(self.learning.take(), KNOWN, &envelope, event);
    }

    /// The batch is observations 1 and 2, and the learning as it was at first.
    fn judge(&self, draft: LearningDraft) -> Result<Vec<Event>, Refusal> {
        let mut batch = Batch { observations: [Id([1; 16]), Id([2; 16])].into(), ..Batch::default() };
        batch.add_learnings(&Self::new().learning);
        let erasure_digests = vec![Digest::of(&draft.text)];
        let submitted = SubmittedProposal {
            proposal: Proposal::Learn(Box::new(draft)),
            id: Id([9; 16]),
            batch: Arc::new(batch),
            erasure_digests,
        };
        judge(self, &CALLER, Time(0), &AssessorIdentity::BuiltIn, submitted).map(|decision| decision.events)
    }
}

fn draft(text: &str, observation: u8) -> LearningDraft {
    let basis = Basis::Observation { id: Id([observation; 16]), conversation: Id([observation; 16]) };
    let lesson = Lesson { topic: Digest::of(text), ..Lesson::default() };
    let evidence = vec![Evidence { stance: Stance::Supports, basis, at: Time(0) }];
    LearningDraft { evidence, ..LearningDraft::new(Form::Fix, text.into(), lesson) }
}

#[test]
fn the_gate_refuses_each_kind_of_bad_proposal() {
    let drawn = |id| LearningDraft {
        lesson: Lesson { detail: crate::LessonDetail::Principle { drawn_from: vec![id] }, ..Lesson::default() },
        ..draft("New.", 2)
    };
    let mut forgotten = World::new();
    forgotten.apply(Role::Person, &LearningEvent::StatusChanged(Status::Forgotten));
    let (plain, disputed) = (World::new(), World { disputed: Some(Id([2; 16])), ..World::new() });
    assert!(plain.judge(draft("New.", 2)).is_ok() && plain.judge(drawn(KNOWN)).is_ok());

    for (world, draft, objection) in [
        (&plain, LearningDraft { evidence: Vec::new(), ..draft("New.", 2) }, RejectionReason::CitesNothing),
        (&plain, draft("New.", 7), RejectionReason::OutsideBatch),
        (&plain, drawn(Id([8; 16])), RejectionReason::OutsideBatch),
        (&forgotten, drawn(KNOWN), RejectionReason::EvidenceChanged),
        (&disputed, draft("New.", 2), RejectionReason::EvidenceChanged),
        (&plain, draft("Known.", 1), RejectionReason::Repeats),
        (&plain, draft("known", 2), RejectionReason::Repeats),
        (&forgotten, draft("Known.", 2), RejectionReason::RestatesForgotten),
        (&forgotten, draft("known", 2), RejectionReason::RestatesForgotten),
        (&plain, draft("Erased.", 2), RejectionReason::RestatesForgotten),
        (&plain, LearningDraft { helps_others: false, ..draft("New.", 2) }, RejectionReason::OneTask),
    ] {
        assert_eq!(world.judge(draft), Err(Refusal::Gate(objection)));
    }
}

#[test]
fn a_rule_is_only_proposed_and_a_persons_words_stay() {
    let mut world = World::new();
    let events = world.judge(LearningDraft { kind: Kind::Rule, ..draft("New.", 2) }).unwrap();
    assert!(matches!(&events[0], Event::Learning(_, LearningEvent::Remembered(new)) if new.status == Status::Proposed));

    let reworded = || LearningDraft { text: "Other words.".into(), ..draft("Known.", 2) };
    assert_eq!(world.judge(reworded()).unwrap().len(), 2);
    world.apply(Role::Person, &LearningEvent::Repeated);
    assert!(matches!(world.judge(reworded()).unwrap()[..], [Event::Learning(KNOWN, LearningEvent::Weighed(_))]));
}
