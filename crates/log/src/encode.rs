//! Events to their stored messages. `decode` is the way back.

use tacit_knowledge::{
    Anchor, AnchorPart, Bank, Citation, CurationEvent, DetailFields, Envelope, Episode, Erasure, Event, Evidence,
    Expiry, Guard, Id, Incident, LearningEvent, Lesson, MachineEvent, Mark, Observation, Pack, Project, Reach, Receipt,
    RequestSketch, RequestedChange, Review, Revision, Sighting, SightingKind, SourceChange, Study, Supersession,
    UnhelpfulMark, User, Withheld,
};

use crate::roster;
use crate::stored::body::Event as Stored;
use crate::stored::{self, anchor};

pub fn envelope(envelope: &Envelope) -> stored::Envelope {
    stored::Envelope {
        id: id(envelope.id),
        request: id(envelope.request),
        action: envelope.action.map(id),
        user: Some(user(envelope.caller.user)),
        role: envelope.caller.role.to_string(),
        channel: envelope.caller.channel.to_string(),
        time: envelope.time.0,
        subjects: ids(&envelope.subjects),
    }
}

pub fn body(event: &Event) -> stored::Body {
    let (learning, event) = match event.clone() {
        Event::Learning(learning, event) => (id(learning), learning_event(event)),
        Event::Observed(observation) => (Vec::new(), Stored::Observed(observed(*observation))),
        Event::Curation(event) => (Vec::new(), curation_event(event)),
        Event::Machine(event) => (Vec::new(), machine_event(event)),
        Event::SourceChanged(change) => (Vec::new(), Stored::SourceChanged(source_changed(change))),
        Event::Marked(learning, Mark::Unhelpful(mark)) => (id(learning), Stored::MarkedApart(marked(mark))),
        Event::Marked(learning, Mark::Undone(action)) => (id(learning), Stored::UndoneApart(id(action))),
        Event::Marked(learning, Mark::Cleared) => (id(learning), Stored::UnmarkedApart(stored::Unmarked {})),
        Event::Incident(rule, Incident::Fired(guard)) => (id(rule), Stored::GuardFired(guard.0.to_vec())),
        Event::Incident(rule, Incident::Broken) => (id(rule), Stored::Broken(stored::Broken {})),
        Event::Expired(expiry) => (Vec::new(), Stored::Expired(expired(expiry))),
        Event::Erased(erasure) => (Vec::new(), Stored::ObservationsErased(erased(erasure))),
        Event::Roster(event) => (Vec::new(), Stored::RosterChanged(roster::encode(event))),
    };
    stored::Body { learning, event: Some(event) }
}

pub fn receipt(receipt: &Receipt) -> stored::Receipt {
    let withheld = |withheld: &Withheld| stored::receipt::Withheld {
        id: id(withheld.id),
        why: withheld.why.to_string(),
        in_favour_of: withheld.in_favour_of.map(id),
    };
    let relevance = |&(learning, hundredths): &(Id, i32)| stored::receipt::Relevance { id: id(learning), hundredths };
    stored::Receipt {
        id: id(receipt.id),
        at: receipt.at.0,
        project: receipt.project.map(id),
        banks: receipt.banks.iter().map(Bank::to_string).collect(),
        rules: ids(&receipt.rules),
        references: ids(&receipt.references),
        briefing: ids(&receipt.briefing),
        outdated: ids(&receipt.outdated),
        left_out: ids(&receipt.left_out),
        agent: receipt.conversation.as_ref().map(|(agent, _)| agent.clone()),
        conversation: receipt.conversation.as_ref().map(|(_, conversation)| id(*conversation)),
        notices: receipt.notices.clone(),
        held: ids(&receipt.held),
        withheld: receipt.withheld.iter().map(withheld).collect(),
        relevance: receipt.relevance.iter().map(relevance).collect(),
        for_error: receipt.is_for_error,
        tokens: receipt.tokens,
        request: receipt.request.map(sketch),
        occasion: receipt.occasion.map(|occasion| occasion.to_string()),
        parent: receipt.parent.map(id),
    }
}

fn marked(UnhelpfulMark { search, receipt }: UnhelpfulMark) -> stored::MarkedUnhelpful {
    let request = search.and_then(|search| search.request).map(sketch);
    stored::MarkedUnhelpful { relevance: search.map(|search| search.relevance), request, receipt: receipt.map(id) }
}

fn sketch(RequestSketch { method, bits }: RequestSketch) -> stored::RequestSketch {
    stored::RequestSketch { method, high: (bits >> 64) as u64, low: bits as u64 }
}

fn learning_event(event: LearningEvent) -> Stored {
    match event {
        LearningEvent::Remembered(new) => Stored::Remembered(stored::Remembered {
            key: new.key,
            text: new.text,
            kind: new.kind.to_string(),
            form: new.form.to_string(),
            status: new.status.to_string(),
            reach: Some(reach(new.reach)),
            bank: new.bank.to_string(),
            project: new.project.map(id),
            at: new.at.0,
        }),
        LearningEvent::MarkedUnhelpful(mark) => Stored::MarkedUnhelpful(marked(mark)),
        LearningEvent::Undone(action) => Stored::Undone(id(action)),
        LearningEvent::Unmarked => Stored::Unmarked(stored::Unmarked {}),
        LearningEvent::Repeated => Stored::Repeated(stored::Repeated {}),
        LearningEvent::Quoted(words) => Stored::Quoted(words),
        LearningEvent::Revised(revision) => Stored::Revised(revised(revision)),
        LearningEvent::Cited { added, dropped } => Stored::Cited(cited(added, dropped)),
        LearningEvent::StatusChanged(status) => Stored::StatusChanged(status.to_string()),
        LearningEvent::Supersedes(supersession) => Stored::Supersedes(supersedes(supersession)),
        LearningEvent::SupersededBy(later) => Stored::SupersededBy(id(later)),
        LearningEvent::Described(described) => Stored::Described(lesson(*described)),
        LearningEvent::Weighed(weighed) => {
            Stored::Weighed(stored::Weighed { evidence: weighed.iter().filter_map(evidence).collect() })
        }
        LearningEvent::Sighted(all) => {
            Stored::Sighted(stored::Sighted { sightings: all.iter().map(sighting).collect() })
        }
        LearningEvent::Moved { from, into } => Stored::Moved(stored::Merged { from: id(from), into: id(into) }),
        LearningEvent::SetAside(objection) => Stored::SetAside(objection.to_string()),
        LearningEvent::Labelled(labels) => {
            Stored::Labelled(stored::Labelled { labels: labels.iter().map(ToString::to_string).collect() })
        }
        LearningEvent::Raised(raised) => Stored::Raised(review(raised)),
        LearningEvent::Settled(settled) => Stored::Settled(review(settled)),
        LearningEvent::Erased(erasure) => Stored::Erased(erased(erasure)),
    }
}

pub fn cited(added: Vec<Citation>, dropped: Vec<Anchor>) -> stored::Cited {
    let added = added.into_iter().map(citation).collect();
    stored::Cited { added, dropped: dropped.into_iter().map(anchor).collect() }
}

pub fn supersedes(Supersession { earlier, because }: Supersession) -> stored::Supersedes {
    stored::Supersedes { earlier: id(earlier), because }
}

fn erased(Erasure { digests, observations, absent }: Erasure) -> stored::Erased {
    stored::Erased {
        digests: digests.iter().map(|digest| digest.0.to_vec()).collect(),
        observations: ids(&observations),
        absent,
    }
}

fn expired(Expiry { through, positions, sources }: Expiry) -> stored::Expired {
    let sources =
        sources.into_iter().map(|source| stored::expired::Source { checkout: id(source.checkout), path: source.path });
    stored::Expired { through, positions, sources: sources.collect() }
}

fn machine_event(event: MachineEvent) -> Stored {
    match event {
        MachineEvent::Started(owner) => Stored::Started(user(owner)),
        MachineEvent::Granted { switch, terms } => {
            Stored::Granted(stored::Granted { switch: switch.to_string(), terms })
        }
        MachineEvent::PatternSet(pattern, privacy) => {
            Stored::PatternSet(stored::PatternSet { pattern, privacy: privacy.to_string() })
        }
        MachineEvent::ProjectsMerged { from, into } => {
            Stored::ProjectsMerged(stored::Merged { from: id(from), into: id(into) })
        }
        MachineEvent::Revoked(switch) => Stored::Revoked(switch.to_string()),
        MachineEvent::ProjectNamed(named) => Stored::ProjectNamed(project(named)),
        MachineEvent::TeamProjectNamed(named) => Stored::TeamProjectNamed(project(named)),
        MachineEvent::PackInstalled(Pack { name, version, about }) => {
            Stored::PackInstalled(stored::Pack { name, version, about })
        }
        MachineEvent::MembershipSet(membership) => {
            Stored::MembershipSet(membership.map_or_else(Default::default, |joined| stored::MembershipSet {
                user: Some(user(joined.user)),
                organisation: joined.organisation,
                contribution: Some(roster::encode_contribution(joined.contribution)),
            }))
        }
        MachineEvent::PrivacySet(project, privacy) => {
            Stored::PrivacySet(stored::PrivacySet { project: id(project), privacy: privacy.to_string() })
        }
        MachineEvent::CaptureSet(capture) => Stored::CaptureSet(stored::CaptureSet {
            tool: capture.tool,
            input: capture.input,
            attributes: capture.attributes,
            errors: capture.errors,
            bank: capture.bank.map(|bank| bank.to_string()),
        }),
        MachineEvent::BankSet(bank, choice) => Stored::BankSet(stored::BankSet {
            bank: bank.to_string(),
            profile: choice.profile,
            precision: choice.precision.map(|precision| precision.to_string()),
            flexibility: choice.flexibility.map(|flexibility| flexibility.to_string()),
            inference: choice.inference.map(u32::from),
            keywords: choice.keywords.map(u32::from),
            meaning: choice.meaning.map(u32::from),
            graph: choice.graph.map(u32::from),
            time: choice.time.map(u32::from),
            tools: choice.tools,
            projects: ids(&choice.projects),
        }),
        MachineEvent::StudyStarted(started) => Stored::StudyStarted(study(started)),
        MachineEvent::StudyStopped(stopped) => Stored::StudyStopped(study(stopped)),
        MachineEvent::CaptureReset(tool) => Stored::CaptureReset(tool),
        MachineEvent::Watched(checkout) => Stored::Watched(stored::Checkout {
            id: id(checkout.id),
            project: id(checkout.project),
            root: checkout.root.to_string_lossy().into_owned(),
            mark: checkout.mark,
        }),
    }
}

fn curation_event(event: CurationEvent) -> Stored {
    let episodes = |episodes: &[Episode]| {
        episodes.iter().map(|e| stored::progressed::Episode { observations: ids(&e.0) }).collect()
    };
    match event {
        CurationEvent::Progressed(progress) => Stored::Progressed(stored::Progressed {
            through: progress.through,
            night: progress.night.map(|night| night.0),
            queued: episodes(&progress.queued),
            done: episodes(&progress.done),
        }),
        CurationEvent::Refused(refused) => {
            let items = refused.iter().map(|r| stored::refused::Item {
                objection: r.objection.to_string(),
                observation: r.observation.map(id),
            });
            Stored::Refused(stored::Refused { items: items.collect() })
        }
        CurationEvent::Charged { reserved, used } => Stored::Charged(stored::Charged { reserved, used }),
        CurationEvent::Sent(sent) => Stored::Sent(stored::Sent {
            assessor: sent.assessor,
            destination: sent.destination,
            observations: ids(&sent.observations),
            learnings: ids(&sent.learnings),
            tokens: sent.tokens,
        }),
    }
}

pub fn lesson(lesson: Lesson) -> stored::Lesson {
    let detail = DetailFields::from(lesson.detail);
    stored::Lesson {
        topic: lesson.topic.0.to_vec(),
        tool: lesson.tool,
        version: lesson.version,
        error: lesson.error,
        signature: lesson.signature,
        steps: lesson.steps,
        own_steps: lesson.own_steps,
        cause: lesson.cause,
        mechanism: lesson.mechanism,
        when: detail.when,
        other_order: detail.other_order,
        other_when: detail.other_when,
        drawn_from: ids(&detail.drawn_from),
        aliases: lesson.aliases.iter().map(|topic| topic.0.to_vec()).collect(),
        other_signatures: lesson
            .other_signatures
            .into_iter()
            .map(|words| stored::lesson::Signature { words })
            .collect(),
        jobs: detail.jobs,
        blamed: detail.blamed,
        covers_jobs: detail.covers_jobs,
        edition: lesson.edition,
    }
}

fn sighting(sighting: &Sighting) -> stored::sighted::Sighting {
    let (seen, wasted_calls) = match sighting.seen {
        SightingKind::Made { wasted_calls } => ("made", wasted_calls),
        SightingKind::Absent => ("absent", 0),
        SightingKind::Spared => ("spared", 0),
        SightingKind::Gone => ("gone", 0),
    };
    let (conversation, project) = (id(sighting.conversation), sighting.project.map(id));
    stored::sighted::Sighting { conversation, project, seen: seen.into(), wasted_calls }
}

/// The gate lets only observations be weighed.
fn evidence(evidence: &Evidence) -> Option<stored::weighed::Evidence> {
    Some(stored::weighed::Evidence {
        stance: evidence.stance.to_string(),
        observation: id(evidence.observation()?),
        conversation: id(evidence.conversation()?),
        at: evidence.at.0,
    })
}

pub fn revised(revision: Revision) -> stored::Revised {
    stored::Revised {
        text: revision.text,
        kind: revision.kind.map(|kind| kind.to_string()),
        reach: revision.reach.map(reach),
        bank: revision.bank.map(|bank| bank.to_string()),
        at: revision.at.map(|at| at.0),
        guards: revision.guards.map(|all| stored::Guards { all: all.into_iter().map(guard).collect() }),
    }
}

pub fn guard(Guard { condition, is_paused, script_folder }: Guard) -> stored::Guard {
    let fields = condition.fields();
    stored::Guard {
        never: fields.never,
        on_branch: fields.on_branch,
        never_edit: fields.never_edit,
        never_write: fields.never_write,
        in_files: fields.in_files,
        before: fields.before,
        require: fields.require,
        require_change: fields.require_change,
        remind_at: fields.remind_at,
        remind_at_files: fields.remind_at_files,
        before_finishing: fields.before_finishing,
        paused: is_paused,
        script_folder,
    }
}

pub fn review(review: Review) -> stored::Review {
    let change = review.change.map(|change| match change {
        RequestedChange::Revise(revision) => stored::review::Wish::Revise(revised(revision)),
        RequestedChange::Forget => stored::review::Wish::Forget(stored::review::Forget {}),
    });
    stored::Review {
        concern: review.concern.to_string(),
        other: review.other.map(id),
        reason: review.reason,
        wish: change,
    }
}

pub fn observed(observation: Observation) -> stored::Observed {
    stored::Observed {
        id: id(observation.id),
        tool: observation.tool,
        class: observation.class.to_string(),
        inferred: observation.inferred,
        disputes: observation.disputes.map(id),
        ending: observation.ending.to_string(),
        at: observation.at.0,
        call: observation.call,
        conversation: observation.conversation,
        subagent: observation.subagent,
        project: observation.project.map(id),
        checkout: observation.checkout.map(id),
        folder: observation.folder,
        bank: observation.bank.map(|bank| bank.to_string()),
        input: observation.input,
        error: observation.error,
        note: observation.note,
        attributes: observation.attributes,
    }
}

fn source_changed(change: SourceChange) -> stored::SourceChanged {
    let verdicts = change.learnings.into_iter().map(|(learning, freshness)| stored::source_changed::Verdict {
        learning: id(learning),
        freshness: freshness.to_string(),
    });
    stored::SourceChanged {
        checkout: id(change.source.checkout),
        path: change.source.path,
        content: change.content.map(|digest| digest.0.to_vec()),
        learnings: verdicts.collect(),
    }
}

pub fn reach(reach: Reach) -> stored::Reach {
    stored::Reach { project: reach.project().map(id), bank: reach == Reach::Bank, globs: reach.patterns().to_vec() }
}

pub fn citation(citation: Citation) -> stored::Citation {
    stored::Citation { anchor: Some(anchor(citation.anchor)), text: citation.text, partial: citation.partial }
}

pub fn anchor(anchor: Anchor) -> stored::Anchor {
    let part = match anchor.part {
        AnchorPart::File => anchor::Part::File(anchor::File {}),
        AnchorPart::Span(lines) => anchor::Part::Span(anchor::Span { first: lines.first, last: lines.last }),
        AnchorPart::Named(name) => anchor::Part::Named(name),
        AnchorPart::Page(page) => anchor::Part::Page(page),
    };
    stored::Anchor {
        project: id(anchor.project),
        path: anchor.path,
        part: Some(part),
        accepted: anchor
            .accepted
            .into_iter()
            .map(|f| stored::Fingerprint { version: f.version, value: f.value })
            .collect(),
        commit: anchor.commit,
        branch: anchor.branch,
        tie: anchor.kind.to_string(),
    }
}

fn study(Study { project, path, everywhere, is_persons, is_left_out }: Study) -> stored::Study {
    stored::Study { project: id(project), path, everywhere, is_persons, left_out: is_left_out }
}

pub fn project(project: Project) -> stored::Project {
    stored::Project { id: id(project.id), name: project.name, aliases: project.aliases }
}

pub fn user(user: User) -> stored::User {
    stored::User { org: id(user.org), id: id(user.id) }
}

pub fn id(id: Id) -> Vec<u8> {
    id.0.to_vec()
}

pub fn ids(ids: &[Id]) -> Vec<Vec<u8>> {
    ids.iter().copied().map(id).collect()
}
