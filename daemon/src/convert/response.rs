//! The engine's types, as the API's messages.

use prost_types::Timestamp;
use tacit_api::{EnumWord, v1};
use tacit_engine::{CheckedLearning, Engine, Match, Provenance};
use tacit_knowledge::{Basis, Caller, Checkout, Cursor, Id, Lesson, Machine, Outcome, Reach, Stance, Switch, Time};

use super::{Failure, source};

/// Converts one of the engine's enums to the API's enum value of the same name.
pub fn word<Api: EnumWord + Default + Into<i32>>(own: impl ToString) -> i32 {
    Api::from_word(&own.to_string()).unwrap_or_default().into()
}

pub fn time(time: Time) -> Option<Timestamp> {
    Some(Timestamp { seconds: time.0.div_euclid(1_000_000), nanos: time.0.rem_euclid(1_000_000) as i32 * 1_000 })
}

pub fn strings(values: &[impl ToString]) -> Vec<String> {
    values.iter().map(ToString::to_string).collect()
}

pub fn learnings(learnings: &[CheckedLearning], machine: &Machine) -> Vec<v1::Learning> {
    learnings.iter().map(|checked| learning(checked, machine)).collect()
}

pub fn learning(checked: &CheckedLearning, machine: &Machine) -> v1::Learning {
    let learning = &checked.learning;
    let of_lesson =
        |part: fn(&Lesson) -> &String| learning.lesson.as_deref().map(part).filter(|text| !text.is_empty()).cloned();
    // Outside its own project, a lesson does not show the project's name. A person can find the name in its evidence.
    let from = learning
        .origin
        .project
        .filter(|_| checked.is_home || learning.lesson.is_none() || learning.reach.project().is_some());
    v1::Learning {
        id: learning.id.to_string(),
        key: learning.key.clone(),
        text: learning.text.clone(),
        kind: word::<v1::Kind>(learning.kind),
        form: word::<v1::Form>(learning.form),
        tier: word::<v1::Tier>(learning.tier()),
        scope: word::<v1::Scope>(learning.scope()),
        reach: Some(reach(&learning.reach, machine)),
        status: word::<v1::Status>(learning.status),
        bank: learning.bank.to_string(),
        confidence: word::<v1::Confidence>(learning.confidence()),
        freshness: word::<v1::Freshness>(checked.freshness()),
        steps: checked.steps().to_vec(),
        labels: strings(&learning.labels),
        error: of_lesson(|lesson| &lesson.error),
        cause: of_lesson(|lesson| &lesson.cause),
        mechanism: of_lesson(|lesson| &lesson.mechanism),
        version: learning.lesson.as_ref().and_then(|lesson| lesson.version.clone()),
        supports: learning.weight.supports,
        disputes: learning.weight.disputes,
        unhelpful: learning.unhelpful.marks,
        unhelpful_in: strings(&learning.unhelpful.receipts),
        revision: learning.revision.to_string(),
        reword_time: learning.reworded.and_then(time),
        queued: checked.is_queued,
        guards: super::guard::of_rule(checked),
        quote: learning.quote.clone(),
        broken: checked.incidents.broken,
        r#match: checked
            .matched
            .map_or(v1::Match::Unspecified, |m| if m == Match::Same { v1::Match::Same } else { v1::Match::Similar })
            .into(),
        cites: learning
            .anchors
            .iter()
            .zip(&checked.anchors)
            .map(|(cited, now)| source::anchor(cited, now, machine))
            .collect(),
        origin: Some(v1::Origin { project: project(from, machine), ..origin(learning.origin.caller) }),
        supersedes: learning.supersedes.as_ref().map(|supersession| v1::Supersession {
            id: supersession.earlier.to_string(),
            because: supersession.because.clone(),
            text: checked.earlier_text.clone(),
        }),
        superseded_by: learning.superseded_by.map(|id| id.to_string()),
        at: time(learning.at),
        create_time: time(learning.created),
        update_time: time(learning.updated),
    }
}

pub fn evidence(why: &Provenance, machine: &Machine) -> Vec<v1::Evidence> {
    use v1::evidence::Basis as Api;
    let learning = &why.learning.learning;
    let piece = |stance: Stance, at, basis| v1::Evidence {
        stance: word::<v1::Stance>(stance),
        time: time(at),
        basis: Some(basis),
        observation_id: None,
    };
    let statements = learning.weight.evidence.iter().map(|evidence| match evidence.basis {
        Basis::Observation { id, .. } => {
            let seen =
                why.observations.iter().find(|seen| seen.id == id).map(super::event::observed).unwrap_or_default();
            v1::Evidence {
                observation_id: Some(id.to_string()),
                ..piece(evidence.stance, evidence.at, Api::Observation(seen))
            }
        }
        Basis::Statement(caller) => piece(evidence.stance, evidence.at, Api::Statement(origin(caller))),
    });
    let cited = why.cited.iter().map(|cited| {
        let stance = if cited.standing.freshness.is_outdated() { Stance::Disputes } else { Stance::Supports };
        piece(stance, cited.at, Api::Anchor(source::cited_text(cited, machine)))
    });
    let grounds =
        learning.drawn_from().iter().map(|id| piece(Stance::Supports, learning.created, Api::Learning(id.to_string())));
    statements.chain(cited).chain(grounds).collect()
}

pub fn origin(caller: Caller) -> v1::Origin {
    v1::Origin { caller: word::<v1::Caller>(caller.role), channel: caller.channel.to_string(), project: None }
}

pub fn checkout(checkout: &Checkout, machine: &Machine) -> v1::Checkout {
    v1::Checkout {
        id: checkout.id.to_string(),
        project: project(Some(checkout.project), machine),
        root: checkout.root.display().to_string(),
        git: checkout.mark.is_some(),
        privacy: word::<v1::Privacy>(machine.privacy(Some(checkout.project))),
    }
}

pub fn consent(engine: &Engine) -> Vec<v1::Consent> {
    let (machine, assessor) = (engine.machine(), engine.curator.assessor());
    let describe = |switch: Switch| v1::Consent {
        switch: word::<v1::Switch>(switch),
        on: machine.consent.allows(switch, &assessor),
        disclosure: switch.disclosure(&assessor),
        terms: tacit_knowledge::identity::consent_terms(switch, &assessor),
    };
    Switch::ALL.map(describe).into()
}

/// Merges the engine's answers with the errors from [`super::request::batch`], in the order of the request.
pub fn batch(
    places: Vec<Result<(), Failure>>,
    answers: Vec<tacit_engine::Result<(Id, Outcome)>>,
) -> Vec<v1::ItemResult> {
    let mut answers = answers.into_iter().map(|answer| answer.map_err(Failure::from));
    let results =
        places.into_iter().filter_map(|place| place.map_or_else(|failure| Some(Err(failure)), |()| answers.next()));
    let describe = |result| match result {
        Ok((id, outcome)) => {
            v1::ItemResult { outcome: word::<v1::Outcome>(outcome), id: Id::to_string(&id), ..Default::default() }
        }
        Err(Failure { reason, message }) => v1::ItemResult {
            outcome: v1::Outcome::Rejected.into(),
            id: String::new(),
            message,
            reason: reason.to_string(),
        },
    };
    results.map(describe).collect()
}

pub fn cursor(cursor: &Cursor) -> v1::Cursor {
    v1::Cursor { stream: cursor.stream.to_string(), epoch: cursor.epoch, position: cursor.position }
}

pub fn learnings_token((created, id): (Time, Id)) -> String {
    format!("{}.{id}", created.0)
}

pub fn events_token(cursors: &[Cursor]) -> String {
    cursors.iter().map(|c| format!("{}.{}.{}", c.stream, c.epoch, c.position)).collect::<Vec<_>>().join(",")
}

fn reach(reach: &Reach, machine: &Machine) -> v1::Reach {
    let kind = word::<v1::ReachKind>(reach.kind());
    v1::Reach { kind, project: project(reach.project(), machine), paths: reach.patterns().to_vec() }
}

pub fn project(id: Option<Id>, machine: &Machine) -> Option<v1::Project> {
    id.map(|id| v1::Project {
        id: id.to_string(),
        name: machine.project(id).map(|p| p.name.clone()).unwrap_or_default(),
    })
}

pub fn remains(remains: tacit_engine::ErasureRemains) -> Option<v1::Remains> {
    Some(v1::Remains {
        derived: strings(&remains.derived),
        destinations: remains.destinations.into_iter().collect(),
        files: remains.files.iter().map(|file| file.display().to_string()).collect(),
    })
}
