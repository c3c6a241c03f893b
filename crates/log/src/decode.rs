//! Stored messages to events. `None` means that this version does not understand the message.

use tacit_knowledge::{
    Anchor, AnchorKind, AnchorPart, AssessorRequest, Bank, BankChoice, Basis, Caller, Capture, Checkout, Citation,
    CurationEvent, CurationProgress, Cursor, DetailFields, Digest, Envelope, Episode, Erasure, Event, Evidence, Expiry,
    Fingerprint, Globs, Guard, GuardCondition, GuardFields, Id, Incident, Label, LearningEvent, Lesson, Lines,
    MachineEvent, Mark, MarkedSearch, Membership, Observation, Pack, Project, Reach, Receipt, RejectedProposal,
    Remembered, RequestSketch, RequestedChange, Review, Revision, Sighting, SightingKind, Source, SourceChange, Study,
    Supersession, Time, UnhelpfulMark, User, Withheld,
};

use crate::roster;
use crate::stored::body::Event as Stored;
use crate::stored::{self, anchor};

pub fn envelope(cursor: Cursor, stored: stored::Envelope) -> Option<Envelope> {
    Some(Envelope {
        cursor,
        id: id(stored.id)?,
        request: id(stored.request)?,
        action: if_set(stored.action, id)?,
        caller: Caller::new(user(stored.user?)?, word(stored.role)?, word(stored.channel)?),
        time: Time(stored.time),
        subjects: each(stored.subjects, id)?,
    })
}

pub fn body(stored: stored::Body) -> Option<Event> {
    let about = id(stored.learning);
    let learning = |event| Some(Event::Learning(about?, event));
    let machine = |event| Some(Event::Machine(event));
    match stored.event? {
        Stored::Remembered(new) => learning(LearningEvent::Remembered(Box::new(remembered(new)?))),
        Stored::MarkedUnhelpful(marked) => learning(LearningEvent::MarkedUnhelpful(mark(marked)?)),
        Stored::Undone(action) => learning(LearningEvent::Undone(id(action)?)),
        Stored::Unmarked(_) => learning(LearningEvent::Unmarked),
        Stored::Repeated(_) => learning(LearningEvent::Repeated),
        Stored::Quoted(words) => learning(LearningEvent::Quoted(words)),
        Stored::GuardFired(guard) => Some(Event::Incident(about?, Incident::Fired(digest(guard)?))),
        Stored::Broken(_) => Some(Event::Incident(about?, Incident::Broken)),
        Stored::Revised(revised) => learning(LearningEvent::Revised(revision(revised)?)),
        Stored::Cited(cited) => learning(LearningEvent::Cited {
            added: each(cited.added, citation)?,
            dropped: each(cited.dropped, anchor)?,
        }),
        Stored::StatusChanged(status) => learning(LearningEvent::StatusChanged(word(status)?)),
        Stored::Supersedes(supersedes) => learning(LearningEvent::Supersedes(supersession(supersedes)?)),
        Stored::SupersededBy(later) => learning(LearningEvent::SupersededBy(id(later)?)),
        Stored::Erased(erased) => learning(LearningEvent::Erased(erasure(erased)?)),
        Stored::ObservationsErased(erased) => erasure(erased).map(Event::Erased),
        Stored::Expired(expired) => expiry(expired).map(Event::Expired),
        Stored::Described(described) => learning(LearningEvent::Described(Box::new(lesson(described)?))),
        Stored::Weighed(weighed) => learning(LearningEvent::Weighed(each(weighed.evidence, evidence)?)),
        Stored::Sighted(sighted) => learning(LearningEvent::Sighted(each(sighted.sightings, sighting)?)),
        Stored::Moved(merged) => learning(LearningEvent::Moved { from: id(merged.from)?, into: id(merged.into)? }),
        Stored::SetAside(objection) => learning(LearningEvent::SetAside(word(objection)?)),
        Stored::Labelled(labelled) => {
            learning(LearningEvent::Labelled(each(labelled.labels, |label| Label::parse(&label))?))
        }
        Stored::Raised(raised) => learning(LearningEvent::Raised(review(raised)?)),
        Stored::Settled(settled) => learning(LearningEvent::Settled(review(settled)?)),
        Stored::Progressed(progressed) => Some(Event::Curation(CurationEvent::Progressed(progress(progressed)?))),
        Stored::Refused(refused) => Some(Event::Curation(CurationEvent::Refused(each(refused.items, refusal)?))),
        Stored::Charged(stored::Charged { reserved, used }) => {
            Some(Event::Curation(CurationEvent::Charged { reserved, used }))
        }
        Stored::Sent(sent) => Some(Event::Curation(CurationEvent::Sent(assessor_request(sent)?))),
        Stored::PatternSet(set) => machine(MachineEvent::PatternSet(set.pattern, word(set.privacy)?)),
        Stored::ProjectsMerged(merged) => {
            machine(MachineEvent::ProjectsMerged { from: id(merged.from)?, into: id(merged.into)? })
        }
        Stored::PrivacySet(set) => machine(MachineEvent::PrivacySet(id(set.project)?, word(set.privacy)?)),
        Stored::CaptureSet(stored::CaptureSet { tool, input, attributes, errors, bank: name }) => {
            machine(MachineEvent::CaptureSet(Capture { tool, input, attributes, errors, bank: if_set(name, bank)? }))
        }
        Stored::BankSet(set) => machine(bank_set(set)?),
        Stored::StudyStarted(started) => machine(MachineEvent::StudyStarted(study(started)?)),
        Stored::StudyStopped(stopped) => machine(MachineEvent::StudyStopped(study(stopped)?)),
        Stored::CaptureReset(tool) => machine(MachineEvent::CaptureReset(tool)),
        Stored::Observed(observed) => Some(Event::Observed(Box::new(observation(observed)?))),
        Stored::Started(owner) => machine(MachineEvent::Started(user(owner)?)),
        Stored::Granted(granted) => {
            machine(MachineEvent::Granted { switch: word(granted.switch)?, terms: granted.terms })
        }
        Stored::Revoked(switch) => machine(MachineEvent::Revoked(word(switch)?)),
        Stored::ProjectNamed(named) => machine(MachineEvent::ProjectNamed(project(named)?)),
        Stored::TeamProjectNamed(named) => machine(MachineEvent::TeamProjectNamed(project(named)?)),
        Stored::PackInstalled(stored::Pack { name, version, about }) => {
            machine(MachineEvent::PackInstalled(Pack { name, version, about }))
        }
        Stored::MembershipSet(set) => machine(MachineEvent::MembershipSet(if_set(set.user, |member| {
            let contribution = roster::decode_contribution(set.contribution.clone()?)?;
            Some(Membership { user: user(member)?, organisation: set.organisation.clone(), contribution })
        })?)),
        Stored::MarkedApart(marked) => Some(Event::Marked(about?, Mark::Unhelpful(mark(marked)?))),
        Stored::UnmarkedApart(_) => Some(Event::Marked(about?, Mark::Cleared)),
        Stored::UndoneApart(action) => Some(Event::Marked(about?, Mark::Undone(id(action)?))),
        Stored::RosterChanged(changed) => roster::decode(changed).map(Event::Roster),
        Stored::Watched(c) => machine(MachineEvent::Watched(Checkout {
            id: id(c.id)?,
            project: id(c.project)?,
            root: c.root.into(),
            mark: c.mark,
        })),
        Stored::SourceChanged(changed) => Some(Event::SourceChanged(source_change(changed)?)),
    }
}

pub fn receipt(stored: stored::Receipt) -> Option<Receipt> {
    Some(Receipt {
        id: id(stored.id)?,
        at: Time(stored.at),
        project: if_set(stored.project, id)?,
        banks: each(stored.banks, bank)?,
        rules: each(stored.rules, id)?,
        references: each(stored.references, id)?,
        briefing: each(stored.briefing, id)?,
        outdated: each(stored.outdated, id)?,
        left_out: each(stored.left_out, id)?,
        conversation: stored.agent.zip(if_set(stored.conversation, id)?),
        notices: stored.notices,
        held: each(stored.held, id)?,
        withheld: each(stored.withheld, |withheld| {
            let in_favour_of = if_set(withheld.in_favour_of, id)?;
            Some(Withheld { id: id(withheld.id)?, why: word(withheld.why)?, in_favour_of })
        })?,
        relevance: each(stored.relevance, |relevance| Some((id(relevance.id)?, relevance.hundredths)))?,
        is_for_error: stored.for_error,
        tokens: stored.tokens,
        request: stored.request.map(sketch),
        occasion: stored.occasion.and_then(word),
        parent: if_set(stored.parent, id)?,
        words: None,
    })
}

fn mark(marked: stored::MarkedUnhelpful) -> Option<UnhelpfulMark> {
    let search = marked.relevance.map(|relevance| MarkedSearch { relevance, request: marked.request.map(sketch) });
    Some(UnhelpfulMark { search, receipt: if_set(marked.receipt, id)? })
}

fn sketch(stored::RequestSketch { method, high, low }: stored::RequestSketch) -> RequestSketch {
    RequestSketch { method, bits: u128::from(high) << 64 | u128::from(low) }
}

pub fn supersession(stored::Supersedes { earlier, because }: stored::Supersedes) -> Option<Supersession> {
    Some(Supersession { earlier: id(earlier)?, because })
}

fn erasure(stored::Erased { digests, observations, absent }: stored::Erased) -> Option<Erasure> {
    Some(Erasure { digests: each(digests, digest)?, observations: each(observations, id)?, absent })
}

fn expiry(stored::Expired { through, positions, sources }: stored::Expired) -> Option<Expiry> {
    let sources = each(sources, |source| Some(Source { checkout: id(source.checkout)?, path: source.path }))?;
    Some(Expiry { through, positions, sources })
}

fn remembered(stored: stored::Remembered) -> Option<Remembered> {
    Some(Remembered {
        key: stored.key,
        text: stored.text,
        kind: word(stored.kind)?,
        form: word(stored.form)?,
        status: word(stored.status)?,
        reach: reach(stored.reach?)?,
        bank: bank(stored.bank)?,
        project: if_set(stored.project, id)?,
        at: Time(stored.at),
    })
}

pub fn revision(stored: stored::Revised) -> Option<Revision> {
    Some(Revision {
        text: stored.text,
        kind: if_set(stored.kind, word)?,
        reach: if_set(stored.reach, reach)?,
        bank: if_set(stored.bank, bank)?,
        at: stored.at.map(Time),
        guards: if_set(stored.guards, |guards| each(guards.all, guard))?,
    })
}

pub fn guard(stored: stored::Guard) -> Option<Guard> {
    let fields = GuardFields {
        never: stored.never,
        on_branch: stored.on_branch,
        never_edit: stored.never_edit,
        never_write: stored.never_write,
        in_files: stored.in_files,
        before: stored.before,
        require: stored.require,
        require_change: stored.require_change,
        remind_at: stored.remind_at,
        remind_at_files: stored.remind_at_files,
        before_finishing: stored.before_finishing,
    };
    Some(Guard {
        condition: GuardCondition::from_fields(fields).ok()?,
        is_paused: stored.paused,
        script_folder: stored.script_folder,
    })
}

pub fn observation(stored: stored::Observed) -> Option<Observation> {
    Some(Observation {
        id: id(stored.id)?,
        tool: stored.tool,
        class: if stored.class.is_empty() { Default::default() } else { word(stored.class)? },
        inferred: stored.inferred,
        disputes: if_set(stored.disputes, id)?,
        ending: word(stored.ending)?,
        at: Time(stored.at),
        call: stored.call,
        conversation: stored.conversation,
        subagent: stored.subagent,
        project: if_set(stored.project, id)?,
        checkout: if_set(stored.checkout, id)?,
        folder: stored.folder,
        bank: if_set(stored.bank, bank)?,
        input: stored.input,
        error: stored.error,
        note: stored.note,
        attributes: stored.attributes,
    })
}

pub fn lesson(stored: stored::Lesson) -> Option<Lesson> {
    let stored::Lesson { jobs, blamed, covers_jobs, when, other_order, other_when, .. } = stored;
    let drawn_from = each(stored.drawn_from, id)?;
    Some(Lesson {
        topic: digest(stored.topic)?,
        tool: stored.tool,
        version: stored.version,
        error: stored.error,
        signature: stored.signature,
        steps: stored.steps,
        own_steps: stored.own_steps,
        cause: stored.cause,
        mechanism: stored.mechanism,
        aliases: each(stored.aliases, digest)?,
        other_signatures: stored.other_signatures.into_iter().map(|signature| signature.words).collect(),
        detail: DetailFields { jobs, blamed, covers_jobs, when, other_order, other_when, drawn_from }.into(),
        edition: stored.edition,
    })
}

fn sighting(stored: stored::sighted::Sighting) -> Option<Sighting> {
    let seen = match stored.seen.as_str() {
        "made" => SightingKind::Made { wasted_calls: stored.wasted_calls },
        "absent" => SightingKind::Absent,
        "spared" => SightingKind::Spared,
        "gone" => SightingKind::Gone,
        _ => return None,
    };
    Some(Sighting { conversation: id(stored.conversation)?, project: if_set(stored.project, id)?, seen })
}

fn evidence(stored: stored::weighed::Evidence) -> Option<Evidence> {
    let basis = Basis::Observation { id: id(stored.observation)?, conversation: id(stored.conversation)? };
    Some(Evidence { stance: word(stored.stance)?, basis, at: Time(stored.at) })
}

pub fn review(stored: stored::Review) -> Option<Review> {
    let change = if_set(stored.wish, |change| match change {
        stored::review::Wish::Revise(revised) => revision(revised).map(RequestedChange::Revise),
        stored::review::Wish::Forget(_) => Some(RequestedChange::Forget),
    })?;
    Some(Review { concern: word(stored.concern)?, other: if_set(stored.other, id)?, reason: stored.reason, change })
}

fn progress(stored: stored::Progressed) -> Option<CurationProgress> {
    let episode = |stored: stored::progressed::Episode| each(stored.observations, id).map(Episode);
    Some(CurationProgress {
        through: stored.through,
        night: stored.night.map(Time),
        queued: each(stored.queued, episode)?,
        done: each(stored.done, episode)?,
    })
}

fn refusal(stored: stored::refused::Item) -> Option<RejectedProposal> {
    Some(RejectedProposal { objection: word(stored.objection)?, observation: if_set(stored.observation, id)? })
}

fn assessor_request(stored: stored::Sent) -> Option<AssessorRequest> {
    Some(AssessorRequest {
        assessor: stored.assessor,
        destination: stored.destination,
        observations: each(stored.observations, id)?,
        learnings: each(stored.learnings, id)?,
        tokens: stored.tokens,
    })
}

fn source_change(stored: stored::SourceChanged) -> Option<SourceChange> {
    Some(SourceChange {
        source: Source { checkout: id(stored.checkout)?, path: stored.path },
        content: if_set(stored.content, digest)?,
        learnings: each(stored.learnings, |verdict| Some((id(verdict.learning)?, word(verdict.freshness)?)))?,
    })
}

pub fn reach(stored: stored::Reach) -> Option<Reach> {
    Some(match if_set(stored.project, id)? {
        Some(project) if stored.globs.is_empty() => Reach::Project(project),
        Some(project) => Reach::Paths(project, Globs::parse(stored.globs).ok()?),
        None if stored.bank => Reach::Bank,
        None => Reach::Everywhere,
    })
}

pub fn citation(stored: stored::Citation) -> Option<Citation> {
    Some(Citation { anchor: anchor(stored.anchor?)?, text: stored.text, partial: stored.partial })
}

pub fn anchor(stored: stored::Anchor) -> Option<Anchor> {
    Some(Anchor {
        project: id(stored.project)?,
        path: stored.path,
        part: match stored.part? {
            anchor::Part::File(_) => AnchorPart::File,
            anchor::Part::Span(span) => AnchorPart::Span(Lines { first: span.first, last: span.last }),
            anchor::Part::Named(name) => AnchorPart::Named(name),
            anchor::Part::Page(page) => AnchorPart::Page(page),
        },
        accepted: stored.accepted.into_iter().map(|f| Fingerprint { version: f.version, value: f.value }).collect(),
        commit: stored.commit,
        branch: stored.branch,
        kind: if stored.tie.is_empty() { AnchorKind::Cited } else { word(stored.tie)? },
    })
}

fn study(stored::Study { project, path, everywhere, is_persons, left_out }: stored::Study) -> Option<Study> {
    Some(Study { project: id(project)?, path, everywhere, is_persons, is_left_out: left_out })
}

pub fn project(stored: stored::Project) -> Option<Project> {
    Some(Project { id: id(stored.id)?, name: stored.name, aliases: stored.aliases })
}

fn user(stored: stored::User) -> Option<User> {
    Some(User { org: id(stored.org)?, id: id(stored.id)? })
}

pub fn id(bytes: Vec<u8>) -> Option<Id> {
    Id::from_slice(&bytes)
}

pub fn digest(bytes: Vec<u8>) -> Option<Digest> {
    Digest::from_slice(&bytes)
}

pub fn bank(name: String) -> Option<Bank> {
    Bank::parse(&name).ok()
}

pub fn word<T: std::str::FromStr>(word: String) -> Option<T> {
    word.parse().ok()
}

pub fn each<S, T>(stored: Vec<S>, decode: impl Fn(S) -> Option<T>) -> Option<Vec<T>> {
    stored.into_iter().map(decode).collect()
}

pub fn if_set<S, T>(stored: Option<S>, decode: impl Fn(S) -> Option<T>) -> Option<Option<T>> {
    stored.map_or(Some(None), |stored| decode(stored).map(Some))
}

fn bank_set(set: stored::BankSet) -> Option<MachineEvent> {
    let small = |number: Option<u32>| if_set(number, |number| u8::try_from(number).ok());
    let choice = BankChoice {
        profile: set.profile,
        precision: if_set(set.precision, word)?,
        flexibility: if_set(set.flexibility, word)?,
        inference: small(set.inference)?,
        keywords: small(set.keywords)?,
        meaning: small(set.meaning)?,
        graph: small(set.graph)?,
        time: small(set.time)?,
        tools: set.tools,
        projects: each(set.projects, id)?,
    };
    Some(MachineEvent::BankSet(bank(set.bank)?, choice))
}
