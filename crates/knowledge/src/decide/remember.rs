//! Decides whether a text is a new learning, an update by key, or something said again.

use super::edit::{cited, revised};
use super::{Decision, State, changeable, was_erased};
use crate::{
    Anchor, Bank, Caller, Concern, Event, Form, Kind, Learning, LearningEvent, Machine, Privacy, Reach, Refusal,
    Remember, Remembered, Restating, Review, Revision, Status, StreamId, Switch, Time, twin_digest,
};

pub fn decide<S: State>(state: &S, caller: &Caller, now: Time, mut said: Remember) -> Result<Decision, S::Error> {
    let stream = caller.stream(said.scope)?;
    if !caller.is_person() {
        state.machine().consent.require(Switch::Remember)?;
        if state.machine().privacy(said.project) == Privacy::Off {
            return Err(Refusal::ProjectOff.into());
        }
        said.restating = Restating::IsRefused;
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
            let twins = state.twins(stream, twin_digest(&said.text))?;
            let widening = widening(state.machine(), &twins, &said);
            (closest_twin(twins, &said), widening)
        }
    };
    let brings_text = known.as_ref().is_none_or(|known| said.key.is_some() && known.text != said.text);
    if brings_text && said.restating != Restating::Revives && was_erased(state, caller, said.erasure_digest)? {
        return Err(Refusal::WasErased.into());
    }

    let (id, supersedes) = (known.as_ref().map_or(said.id, |known| known.id), said.supersedes.take());
    let mut events = match &known {
        None => new(caller, now, said)?.into_iter().chain(widening.map(LearningEvent::Raised)).collect(),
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

/// The twin that `said` repeats: one with the reach that was asked for or, if none was, one that applies here.
fn closest_twin(twins: Vec<Learning>, said: &Remember) -> Option<Learning> {
    let bank = said.bank.clone().unwrap_or_else(Bank::general);
    let applies = |twin: &Learning| match &said.reach {
        Some(reach) => twin.reach == *reach,
        None => twin.reach.project().is_none_or(|project| said.project == Some(project)),
    };
    twins
        .into_iter()
        .filter(|twin| twin.bank == bank && applies(twin))
        .min_by_key(|t| (!t.is_active(), t.created, t.id))
}

/// The question to ask when a fact that was kept for one project is met again in another.
fn widening(machine: &Machine, twins: &[Learning], said: &Remember) -> Option<Review> {
    let is_open = |reach: &Reach| reach.project().is_some_and(|project| machine.privacy(Some(project)) == Privacy::On);
    let is_usual = said.reach.is_none() && first_cited(said).is_none() && said.bank.is_none();
    let is_same_fact = |twin: &&Learning| {
        twin.is_active()
            && twin.kind == Kind::Fact
            && twin.anchors.iter().all(|anchor| anchor.tie.is_inferred())
            && is_open(&twin.reach)
    };
    let twin = twins.iter().find(is_same_fact).filter(|_| is_usual && is_open(&said.usual_reach))?;
    Some(Review::new(Concern::Widening, Some(twin.id), "it has come up in two projects"))
}

/// Only what was cited narrows a learning, and not what it merely names.
fn first_cited(said: &Remember) -> Option<&crate::Citation> {
    said.citations.iter().find(|citation| !citation.anchor.tie.is_inferred())
}

fn default_reach(said: &Remember) -> Reach {
    match (first_cited(said), &said.bank) {
        (Some(citation), _) => Reach::Project(citation.anchor.project),
        (None, Some(bank)) if !bank.is_general() => Reach::Bank,
        (None, _) => said.usual_reach.clone(),
    }
}

fn new(caller: &Caller, now: Time, said: Remember) -> Result<Vec<LearningEvent>, Refusal> {
    let kind = said.kind.unwrap_or(said.reads_as);
    let remembered = Remembered {
        reach: said.reach.clone().unwrap_or_else(|| default_reach(&said)),
        key: said.key,
        text: said.text,
        kind,
        form: if said.lesson.as_ref().is_some_and(|(lesson, _)| !lesson.steps.is_empty()) {
            Form::Fix
        } else {
            Form::Note
        },
        status: if said.review.is_some() || (kind == Kind::Rule && !caller.is_person()) {
            Status::Proposed
        } else {
            Status::Active
        },
        bank: said.bank.unwrap_or_else(Bank::general),
        project: said.project,
        at: said.at.unwrap_or(now),
    };
    let anchored = cited(&[], said.citations, |_| false)?;
    let mut events: Vec<_> = [LearningEvent::Remembered(Box::new(remembered))].into_iter().chain(anchored).collect();
    if let Some((lesson, evidence)) = said.lesson {
        events.push(LearningEvent::Described(lesson));
        events.extend((!evidence.is_empty()).then_some(LearningEvent::Weighed(evidence)));
    }
    events.extend(said.review.map(LearningEvent::Raised));
    Ok(events)
}

fn said_again(known: &Learning, caller: &Caller, mut said: Remember) -> Result<Vec<LearningEvent>, Refusal> {
    let revives = match said.restating {
        Restating::Revives => true,
        Restating::RevivesUnlessRemoved => known.status != Status::Forgotten,
        Restating::IsRefused => false,
    };
    if matches!(known.status, Status::Forgotten | Status::Superseded) && !revives {
        return Err(Refusal::NotInUse { id: known.id, status: known.status });
    }
    let keyed = said.key.is_some();
    // What a text names gives way to what was cited, and to the project that it was first anchored in.
    let is_settled =
        |project| known.anchors.iter().any(|anchor| !anchor.tie.is_inferred() || anchor.project != project);
    let may_change = caller.is_person() || !known.is_stated() && known.kind == Kind::Fact;
    said.citations
        .retain(|citation| !citation.anchor.tie.is_inferred() || (may_change && !is_settled(citation.anchor.project)));
    let mut changes = Vec::from_iter(revised(
        known,
        Revision {
            text: keyed.then_some(said.text),
            kind: said.kind,
            reach: said.reach,
            bank: said.bank,
            at: said.at.filter(|_| keyed),
        },
    ));
    // Citing a file again replaces the earlier citations of it, which is how a stale learning is anchored anew.
    let sources: Vec<Anchor> = said.citations.iter().map(|citation| citation.anchor.clone()).collect();
    let replaced =
        |anchor: &Anchor| sources.iter().any(|source| keyed || anchor.tie.is_inferred() || source.same_source(anchor));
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
