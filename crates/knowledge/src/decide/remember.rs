//! Decides whether a text is a new learning, an update by key, or something said again.

use super::edit::{cited, revised};
use super::{Decision, State, changeable, was_erased};
use crate::{
    Anchor, Bank, Caller, Event, Form, Guard, Id, Kind, Learning, LearningEvent, Machine, Privacy, Reach, Refusal,
    Remember, Remembered, RestatePolicy, Review, ReviewKind, Revision, Status, StreamId, Supersession, Switch, Time,
    differ_in_code, twin_digest,
};

/// A repeat that is this much later updates the learning's date, since "tomorrow" may now mean another day.
const REDATE_AFTER_MICROSECONDS: i64 = 3_600_000_000;

pub fn decide<S: State>(state: &S, caller: &Caller, now: Time, mut said: Remember) -> Result<Decision, S::Error> {
    let stream = caller.stream(said.scope)?;
    if !caller.is_person() {
        state.machine().consent.require(Switch::Remember)?;
        if state.machine().privacy(said.project) == Privacy::Off {
            return Err(Refusal::ProjectOff.into());
        }
        said.restating = RestatePolicy::IsRefused;
    }
    let superseded = match &said.supersedes {
        Some(supersession) => Some(changeable(state, caller, supersession.earlier, "supersede a learning")?),
        None => None,
    };
    if let Some(earlier) = &superseded {
        take_the_place_of(earlier, stream, &mut said)?;
    }

    let (known, widening) = match &said.key {
        Some(key) => (state.with_key(stream, key)?, None),
        None => {
            let mut twins = state.twins(stream, twin_digest(&said.text))?;
            twins.retain(|twin| !differ_in_code(&twin.text, &said.text));
            let widening = widening(state.machine(), &twins, &said);
            (closest_twin(twins, &said), widening)
        }
    };
    let brings_text = known.as_ref().is_none_or(|known| said.key.is_some() && known.text != said.text);
    if brings_text && said.restating != RestatePolicy::Revives && was_erased(state, caller, said.erasure_digest)? {
        return Err(Refusal::WasErased.into());
    }

    let (id, supersedes) = (known.as_ref().map_or(said.id, |known| known.id), said.supersedes.take());
    let mut events = match &known {
        None => {
            // A proposed learning is not offered for widening, because accepting that would not activate it.
            let widening = widening.filter(|_| !is_proposed(caller, &said));
            new(caller, now, said)?.into_iter().chain(widening.map(LearningEvent::Raised)).collect()
        }
        Some(known) => said_again(known, caller, said)?,
    };
    events.extend(supersedes.map(LearningEvent::Supersedes));
    let mut events: Vec<Event> = events.into_iter().map(|event| Event::Learning(id, event)).collect();
    if let Some(earlier) = superseded {
        if earlier.id == id {
            return Err(Refusal::SupersedesItself(id).into());
        }
        events.push(Event::Learning(earlier.id, LearningEvent::SupersededBy(id)));
    }
    Ok(Decision::new(stream, Some(id), events))
}

/// A successor applies where the earlier learning did, unless the caller says otherwise.
fn take_the_place_of(earlier: &Learning, stream: StreamId, said: &mut Remember) -> Result<(), Refusal> {
    if earlier.stream != stream {
        return Err(Refusal::OtherScope(earlier.id));
    }
    if matches!(earlier.status, Status::Forgotten | Status::Superseded) {
        return Err(Refusal::NotInUse { id: earlier.id, status: earlier.status });
    }
    if said.reach.is_none() && said.bank.is_none() && first_cited(said).is_none() {
        said.reach = Some(earlier.reach.clone());
    }
    said.bank.get_or_insert_with(|| earlier.bank.clone());
    if earlier.kind == Kind::Rule {
        said.reads_as = Kind::Rule;
    }
    Ok(())
}

/// The duplicate that `said` repeats. It has the requested reach or, if none was requested, applies here.
fn closest_twin(twins: Vec<Learning>, said: &Remember) -> Option<Learning> {
    let bank = said.bank.clone().unwrap_or_else(Bank::general);
    let applies = |twin: &Learning| match &said.reach {
        Some(reach) => twin.reach == *reach,
        None => twin.reach.includes(said.project),
    };
    twins
        .into_iter()
        .filter(|twin| twin.bank == bank && applies(twin))
        .min_by_key(|t| (!t.is_active(), t.created, t.id))
}

/// The review that offers to widen a learning, when the same text is stated in a second project.
fn widening(machine: &Machine, twins: &[Learning], said: &Remember) -> Option<Review> {
    let is_in_open_project =
        |reach: &Reach| reach.project().is_some_and(|project| machine.privacy(Some(project)) == Privacy::On);
    let has_default_reach = said.reach.is_none() && first_cited(said).is_none() && said.bank.is_none();
    let is_same = |twin: &&Learning| {
        twin.is_active()
            && twin.kind == said.kind.unwrap_or(said.reads_as)
            && twin.anchors.iter().all(|anchor| anchor.kind.is_inferred())
            && is_in_open_project(&twin.reach)
    };
    let twin = twins.iter().find(is_same).filter(|_| has_default_reach && is_in_open_project(&said.usual_reach))?;
    Some(Review::new(ReviewKind::Widening, Some(twin.id), "it has come up in two projects"))
}

/// The first explicit citation. An inferred one does not narrow a learning's reach.
fn first_cited(said: &Remember) -> Option<&crate::Citation> {
    said.citations.iter().find(|citation| !citation.anchor.kind.is_inferred())
}

impl Remember {
    /// The reach that it gets if it is new.
    pub fn first_reach(&self) -> Reach {
        match (&self.reach, first_cited(self), &self.bank) {
            (Some(reach), ..) => reach.clone(),
            (None, Some(citation), _) => Reach::Project(citation.anchor.project),
            (None, None, Some(bank)) if !bank.is_general() => Reach::Bank,
            (None, None, _) => self.usual_reach.clone(),
        }
    }
}

impl Supersession {
    /// The reason when a person gave none, and only said the opposite.
    pub const DEFAULT_REASON: &str = "the user said so later";

    pub fn without_reason(earlier: Id) -> Self {
        Self { earlier, because: Self::DEFAULT_REASON.into() }
    }

    pub fn is_explained(&self) -> bool {
        self.because != Self::DEFAULT_REASON
    }
}

/// Whether a new learning waits for a person. A possible contradiction alone does not make it wait.
fn is_proposed(caller: &Caller, said: &Remember) -> bool {
    said.review.as_ref().is_some_and(|review| review.concern != ReviewKind::Contradiction)
        || (said.kind.unwrap_or(said.reads_as) == Kind::Rule && !caller.is_person())
}

fn new(caller: &Caller, now: Time, said: Remember) -> Result<Vec<LearningEvent>, Refusal> {
    let status = if is_proposed(caller, &said) { Status::Proposed } else { Status::Active };
    let kind = said.kind.unwrap_or(said.reads_as);
    let remembered = Remembered {
        reach: said.first_reach(),
        key: said.key,
        text: said.text,
        kind,
        form: if said.lesson.as_ref().is_some_and(|(lesson, _)| !lesson.steps.is_empty()) {
            Form::Fix
        } else {
            Form::Note
        },
        status,
        bank: said.bank.unwrap_or_else(Bank::general),
        project: said.project,
        at: said.at.unwrap_or(now),
    };
    let anchored = cited(&[], said.citations, |_| false)?;
    let mut events: Vec<_> = [LearningEvent::Remembered(Box::new(remembered))].into_iter().chain(anchored).collect();
    events.extend(said.quote.map(LearningEvent::Quoted));
    let guards = Some(said.guards).filter(|guards| !guards.is_empty());
    events.extend(guards.map(|all| LearningEvent::Revised(Revision { guards: Some(all), ..Revision::default() })));
    if let Some((lesson, evidence)) = said.lesson {
        events.push(LearningEvent::Described(lesson));
        events.extend((!evidence.is_empty()).then_some(LearningEvent::Weighed(evidence)));
    }
    events.extend(said.review.map(LearningEvent::Raised));
    Ok(events)
}

fn said_again(known: &Learning, caller: &Caller, mut said: Remember) -> Result<Vec<LearningEvent>, Refusal> {
    let revives = match said.restating {
        RestatePolicy::Revives => true,
        RestatePolicy::RevivesUnlessRemoved => known.status != Status::Forgotten,
        RestatePolicy::IsRefused => false,
    };
    if matches!(known.status, Status::Forgotten | Status::Superseded) && !revives {
        return Err(Refusal::NotInUse { id: known.id, status: known.status });
    }
    let keyed = said.key.is_some();
    // Only an edit makes a fact of a rule. Whoever says its words as a fact may not know that the rule exists.
    if !keyed && known.is_active() && (known.kind, said.kind) == (Kind::Rule, Some(Kind::Fact)) {
        return Ok(Vec::new());
    }
    let is_said_anew = |at: &Time| revives && at.0.saturating_sub(known.at.0) >= REDATE_AFTER_MICROSECONDS;
    // Inferred citations are dropped if the learning has an explicit one, or is anchored in another project.
    let is_settled =
        |project| known.anchors.iter().any(|anchor| !anchor.kind.is_inferred() || anchor.project != project);
    let may_change = caller.is_person() || !known.is_stated() && known.kind == Kind::Fact;
    said.citations
        .retain(|citation| !citation.anchor.kind.is_inferred() || (may_change && !is_settled(citation.anchor.project)));
    let mut changes = Vec::from_iter(revised(
        known,
        Revision {
            text: keyed.then_some(said.text),
            kind: said.kind,
            reach: said.reach,
            bank: said.bank,
            at: said.at.filter(|at| keyed || is_said_anew(at)),
            guards: (revives && said.kind.unwrap_or(known.kind) == Kind::Rule)
                .then(|| Guard::merged(&known.guards, said.guards)),
        },
    ));
    // Citing a file again replaces the earlier citations of it, which is how a stale learning is anchored anew.
    let sources: Vec<Anchor> = said.citations.iter().map(|citation| citation.anchor.clone()).collect();
    let replaced =
        |anchor: &Anchor| sources.iter().any(|source| keyed || anchor.kind.is_inferred() || source.same_source(anchor));
    changes.extend(cited(&known.anchors, said.citations, replaced)?);

    if !changes.is_empty() && (known.is_stated() || known.kind == Kind::Rule || said.kind == Some(Kind::Rule)) {
        caller.must_be_person("change a rule or what a person stated")?;
    }
    if let Some((lesson, evidence)) = said.lesson {
        changes.extend((known.lesson.is_none() && !known.is_stated()).then_some(LearningEvent::Described(lesson)));
        let news = known.weight.news_in(&evidence);
        changes.extend((!news.is_empty()).then_some(LearningEvent::Weighed(news)));
    }
    let adds_evidence = !keyed || (caller.is_person() && !known.is_stated());
    let revived = (revives && !known.is_active()).then_some(LearningEvent::StatusChanged(Status::Active));
    Ok(adds_evidence.then_some(LearningEvent::Repeated).into_iter().chain(changes).chain(revived).collect())
}
