//! The log's events, as callers see them.

use tacit_api::v1::event::Detail;
use tacit_api::v1::{self, EventType};
use tacit_knowledge::{
    Anchor, AnchorKind, Citation, CurationEvent, Ending, Event, Id, Incident, LearningEvent, Machine, MachineEvent,
    Mark, Observation, Reach, RecordedEvent, Revision, SightingKind, SourceChange, Stance, Status, Study, Visible,
    VisibleEvent,
};

use super::response::{cursor, origin, project, strings, time, word};

/// The most learnings that a summary names. The event's detail lists all of them.
const MOST_NAMED: usize = 5;

/// `about` narrows the summary to one learning, for its history.
pub fn event(event: &VisibleEvent, machine: &Machine, about: Option<Id>) -> v1::Event {
    let unrestricted = unrestricted(&event.recorded, machine, about);
    if event.is_withheld {
        v1::Event { summary: "(for a person only)".into(), detail: None, ..unrestricted }
    } else {
        unrestricted
    }
}

fn unrestricted(recorded: &RecordedEvent, machine: &Machine, about: Option<Id>) -> v1::Event {
    let envelope = &recorded.envelope;
    let (kind, summary) = match &recorded.body {
        None | Some(Event::Roster(_)) => (EventType::Removed, "(erased or expired)".into()),
        Some(Event::Expired(expiry)) => {
            (EventType::Expired, format!("{} old event(s) expired", expiry.positions.len()))
        }
        Some(Event::Erased(erasure)) => {
            (EventType::Erased, format!("{} observation(s) erased for good", erasure.observations.len()))
        }
        Some(Event::Learning(_, event)) => of_learning(event, machine),
        Some(Event::Marked(_, Mark::Unhelpful(at))) => of_learning(&LearningEvent::MarkedUnhelpful(*at), machine),
        Some(Event::Marked(_, Mark::Cleared)) => of_learning(&LearningEvent::Unmarked, machine),
        Some(Event::Marked(_, Mark::Undone(action))) => of_learning(&LearningEvent::Undone(*action), machine),
        Some(Event::Incident(_, Incident::Fired(_))) => (EventType::GuardFired, "its guard stopped an agent".into()),
        Some(Event::Incident(_, Incident::Broken)) => (EventType::Broken, "broken, and said again".into()),
        Some(Event::Curation(event)) => of_curation(event),
        Some(Event::Machine(event)) => of_machine(event),
        Some(Event::Observed(seen)) => {
            let ending = if seen.ending == Ending::Unknown { "ran".into() } else { seen.ending.to_string() };
            (EventType::Observed, format!("{} {ending}", seen.tool))
        }
        Some(Event::SourceChanged(change)) => (EventType::SourceChanged, of_source(change, machine, about)),
    };
    let detail = match &recorded.body {
        Some(Event::Observed(observation)) => Some(Detail::Observation(details(observation))),
        Some(Event::SourceChanged(change)) => Some(Detail::SourceChange(source_change(change, machine))),
        _ => None,
    };
    // Leave out the subjects that only the engine uses for lookups: a thread's id, and the id of curation events.
    let subjects = match &recorded.body {
        Some(Event::Observed(observation)) => vec![observation.id],
        Some(Event::Curation(_)) => Vec::new(),
        _ => envelope.subjects.clone(),
    };
    v1::Event {
        id: envelope.id.to_string(),
        cursor: Some(cursor(&envelope.cursor)),
        time: time(envelope.time),
        origin: Some(origin(envelope.caller)),
        r#type: kind.into(),
        subjects: strings(&subjects),
        summary,
        detail,
    }
}

fn of_learning(event: &LearningEvent, machine: &Machine) -> (EventType, String) {
    match event {
        LearningEvent::Remembered(new) => {
            let verb = if new.status == Status::Proposed { "proposed" } else { "remembered" };
            (EventType::Remembered, format!("{verb} as a {}: {}", new.kind, new.text))
        }
        LearningEvent::Repeated => (EventType::Repeated, "said again".into()),
        LearningEvent::Quoted(words) => (EventType::Quoted, format!("the user said: {words}")),
        LearningEvent::Revised(revision) => (EventType::Revised, of_revision(revision, machine)),
        LearningEvent::Cited { added, dropped } => {
            // A confirmation replaces an anchor with one that accepts all that it did.
            let confirms = |new: &Anchor, old: &Anchor| {
                new.accepted.len() > 1 && old.accepted.last().is_some_and(|last| new.accepted.contains(last))
            };
            let new = added.iter().map(|Citation { anchor, .. }| match anchor.kind {
                _ if dropped.iter().any(|old| confirms(anchor, old)) => {
                    format!("still holds for {anchor} as it is now")
                }
                AnchorKind::Cited => format!("cites {anchor}"),
                AnchorKind::Passage => format!("studied from {anchor}"),
                AnchorKind::Content | AnchorKind::Existence => {
                    format!("names {anchor}, and rests on its {}", anchor.kind)
                }
            });
            let gone = dropped.iter().filter(|old| added.iter().all(|new| !confirms(&new.anchor, old)));
            (
                EventType::Cited,
                new.chain(gone.map(|anchor| format!("drops the earlier {anchor}"))).collect::<Vec<_>>().join("; "),
            )
        }
        LearningEvent::StatusChanged(status) => (EventType::StatusChanged, format!("now {status}")),
        LearningEvent::Supersedes(s) => {
            (EventType::Supersedes, format!("supersedes {}, because {}", s.earlier.short(), s.because))
        }
        LearningEvent::SupersededBy(later) => (EventType::Superseded, format!("superseded by {}", later.short())),
        LearningEvent::Described(lesson) if lesson.drawn_from().is_empty() => {
            (EventType::Described, "its details were recorded".into())
        }
        LearningEvent::Described(lesson) => {
            (EventType::Described, format!("drawn from {} learnings", lesson.drawn_from().len()))
        }
        LearningEvent::Weighed(evidence) => {
            let against = evidence.iter().filter(|evidence| evidence.stance == Stance::Disputes).count();
            (EventType::Weighed, format!("new evidence: {} for it, {against} against", evidence.len() - against))
        }
        LearningEvent::Sighted(all) => {
            let made = all.iter().filter(|sighting| matches!(sighting.seen, SightingKind::Made { .. })).count();
            (
                EventType::Sighted,
                format!("its mistake was made in {made} conversation(s), and not in {}", all.len() - made),
            )
        }
        LearningEvent::Moved { into, .. } => (
            EventType::Revised,
            format!("its project became part of {}", project(Some(*into), machine).unwrap_or_default().name),
        ),
        LearningEvent::SetAside(why) => (EventType::StatusChanged, format!("set aside, because {}", why.explanation())),
        LearningEvent::Labelled(labels) => {
            (EventType::Labelled, format!("classified as {}", strings(labels).join(", ")))
        }
        LearningEvent::Raised(review) => (EventType::ReviewRaised, format!("waits for review: {}", review.reason)),
        LearningEvent::Settled(review) if review.concern == tacit_knowledge::ReviewKind::Published => {
            let answer = review.change.as_ref().map(|_| "a person answered what the repository offers".into());
            (EventType::ReviewSettled, answer.unwrap_or_else(|| review.reason.clone()))
        }
        LearningEvent::Settled(review) => {
            (EventType::ReviewSettled, format!("a person settled the {}", review.concern))
        }
        LearningEvent::MarkedUnhelpful(_) => (EventType::Marked, "marked unhelpful".into()),
        LearningEvent::Unmarked => (EventType::Marked, "no longer marked unhelpful".into()),
        LearningEvent::Undone(_) => (EventType::Undone, "its last change was taken back".into()),
        LearningEvent::Erased(_) => (EventType::Erased, "erased for good".into()),
    }
}

fn of_revision(revision: &Revision, machine: &Machine) -> String {
    let name = |reach: &Reach| project(reach.project(), machine).unwrap_or_default().name;
    let reach = revision.reach.as_ref().map(|reach| match reach {
        Reach::Everywhere => "now applies everywhere".into(),
        Reach::Project(_) => format!("now applies in {}", name(reach)),
        Reach::Paths(..) => format!("now applies to {} in {}", reach.patterns().join(", "), name(reach)),
        Reach::Bank => "now applies in its bank".into(),
    });
    let guards = revision.guards.as_ref().map(|guards| {
        let holding: Vec<_> = guards.iter().filter(|guard| !guard.is_paused).map(|guard| &guard.condition).collect();
        if holding.is_empty() {
            "no guard holds now".into()
        } else {
            format!("now {}", strings(&holding).join(", and "))
        }
    });
    let changes = [
        guards,
        revision.kind.map(|kind| format!("now a {kind}")),
        reach,
        revision.bank.as_ref().map(|bank| format!("moved to the bank {bank}")),
        revision.at.map(|_| "dated anew".into()),
        revision.text.as_ref().map(|text| format!("reworded: {text}")),
    ];
    changes.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn of_machine(event: &MachineEvent) -> (EventType, String) {
    match event {
        MachineEvent::Started(_) => (EventType::HomeCreated, "home created".into()),
        MachineEvent::Granted { switch, terms } => (EventType::ConsentGranted, format!("{switch} turned on ({terms})")),
        MachineEvent::Revoked(switch) => (EventType::ConsentRevoked, format!("{switch} turned off")),
        MachineEvent::ProjectNamed(project) | MachineEvent::TeamProjectNamed(project) => {
            (EventType::ProjectNamed, format!("project {} recognised", project.name))
        }
        MachineEvent::PrivacySet(project, privacy) => {
            (EventType::PrivacySet, format!("project {} is now {privacy}", project.short()))
        }
        MachineEvent::PatternSet(pattern, privacy) => (EventType::PrivacySet, format!("{pattern} is now {privacy}")),
        MachineEvent::ProjectsMerged { from, into } => {
            (EventType::ProjectNamed, format!("project {} became part of {}", from.short(), into.short()))
        }
        MachineEvent::CaptureSet(capture) => (EventType::CaptureSet, format!("chose what is kept of {}", capture.tool)),
        MachineEvent::CaptureReset(tool) => {
            (EventType::CaptureSet, format!("dropped the choice of what is kept of {tool}"))
        }
        MachineEvent::BankSet(bank, _) => (EventType::BankSet, format!("changed the settings of the bank {bank}")),
        MachineEvent::StudyStarted(study) if study.is_left_out => {
            (EventType::StudySet, format!("leaving {} out of every study", studied(study)))
        }
        MachineEvent::StudyStarted(study) => (EventType::StudySet, format!("studying {}", studied(study))),
        MachineEvent::StudyStopped(study) => (EventType::StudySet, format!("no longer studying {}", studied(study))),
        MachineEvent::MembershipSet(Some(joined)) => {
            (EventType::TeamSet, format!("chose what goes to {}", joined.organisation))
        }
        MachineEvent::MembershipSet(None) => (EventType::TeamSet, "left the team".into()),
        MachineEvent::PackInstalled(pack) => {
            (EventType::PackInstalled, format!("installed the pack {} {}", pack.name, pack.version))
        }
        MachineEvent::Watched(checkout) => {
            (EventType::CheckoutWatched, format!("watching {}", checkout.root.display()))
        }
    }
}

fn studied(study: &Study) -> String {
    let what = match study.path.as_deref() {
        None => "the usual documents",
        Some("") => "every document",
        Some(path) => path,
    };
    format!("{what} in project {}", study.project.short())
}

fn of_curation(event: &CurationEvent) -> (EventType, String) {
    match event {
        CurationEvent::Progressed(progress) => (
            EventType::Curated,
            match (progress.night, progress.through) {
                (Some(_), _) => "the nightly pass has ended".into(),
                (_, Some(position)) => format!("assessed observations up to event {position}"),
                _ => format!("the outside assessor is done with {} episode(s)", progress.done.len()),
            },
        ),
        CurationEvent::Refused(refused) => {
            (EventType::Refused, format!("left out {} thing(s); `tacit digest` says why", refused.len()))
        }
        CurationEvent::Charged { used, .. } => (EventType::Curated, format!("the assessor used {used} token(s)")),
        CurationEvent::Sent(sent) => {
            let (observations, learnings) = (sent.observations.len(), sent.learnings.len());
            (
                EventType::Sent,
                format!("sent {observations} observation(s) and {learnings} learning(s) to {}", sent.destination),
            )
        }
    }
}

fn of_source(change: &SourceChange, machine: &Machine, about: Option<Id>) -> String {
    let learnings = change.learnings.iter().filter(|(id, _)| about.is_none_or(|about| about == *id));
    let mut verdicts: Vec<_> = learnings.collect();
    verdicts.sort_by_key(|(_, freshness)| std::cmp::Reverse(*freshness));
    let mut named: Vec<_> =
        verdicts.iter().take(MOST_NAMED).map(|(id, freshness)| format!("{} is {freshness}", id.short())).collect();
    named.extend((verdicts.len() > MOST_NAMED).then(|| format!("and {} more", verdicts.len() - MOST_NAMED)));
    format!("{} changed in {}: {}", change.source.path, checkout_root(change, machine), named.join(", "))
}

fn source_change(change: &SourceChange, machine: &Machine) -> v1::SourceChange {
    let learnings = change.learnings.iter().map(|(id, freshness)| (id.to_string(), word::<v1::Freshness>(freshness)));
    v1::SourceChange {
        root: checkout_root(change, machine),
        path: change.source.path.clone(),
        learnings: learnings.collect(),
    }
}

fn checkout_root(change: &SourceChange, machine: &Machine) -> String {
    let checkout = machine.checkouts.iter().find(|checkout| checkout.id == change.source.checkout);
    checkout.map(|checkout| checkout.root.display().to_string()).unwrap_or_default()
}

pub fn observed(observation: &Visible<Observation>) -> v1::Observation {
    details(observation)
}

/// The proposals that curation rejected, grouped by reason, with a few example failures.
pub fn refused(digest: &Visible<tacit_engine::CurationDigest>) -> Vec<v1::Refusal> {
    let convert = |refused: &tacit_engine::RejectionGroup| v1::Refusal {
        objection: refused.objection.to_string(),
        explanation: refused.objection.explanation().into(),
        count: refused.count as u32,
        examples: refused.examples.iter().map(details).collect(),
    };
    digest.refused.iter().map(convert).collect()
}

fn details(observation: &Observation) -> v1::Observation {
    let observation = observation.clone();
    v1::Observation {
        tool: observation.tool,
        ok: (observation.ending != Ending::Unknown).then_some(observation.ending == Ending::Succeeded),
        id: observation.call,
        conversation: observation.conversation,
        subagent: observation.subagent,
        at: time(observation.at),
        bank: observation.bank.map(|bank| bank.to_string()),
        input: observation.input,
        error: observation.error,
        note: observation.note,
        attributes: observation.attributes,
        raw: None,
        disputes: observation.disputes.map(|id| id.to_string()),
        inferred: observation.inferred,
    }
}
