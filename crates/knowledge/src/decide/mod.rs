//! Decides commands: each gives one batch of events for one stream, or a refusal.

mod anchors;
mod edit;
mod gate;
mod import;
mod machine;
mod projects;
mod published;
mod remember;
mod review;
mod share;
mod study;
mod team;
mod undo;

use crate::{
    Caller, Command, Digest, Erasure, Event, Id, Kind, Learning, LearningEvent, Machine, MachineEvent, Mark, OwnMarks,
    Privacy, Refusal, ReviewKind, Source, SourceChange, Status, StreamId, Switch, Time, UnhelpfulMark,
};
pub use anchors::with_earlier_fingerprints;
pub use gate::SubmittedProposal;
pub use share::shared_id;
pub use undo::check_revision;

/// The state that a decision reads. It includes the effects of earlier commands in the same group.
pub trait State {
    type Error: From<Refusal>;

    fn machine(&self) -> &Machine;
    fn learning(&self, id: Id) -> Result<Option<Learning>, Self::Error>;
    fn with_key(&self, stream: StreamId, key: &str) -> Result<Option<Learning>, Self::Error>;
    /// The learnings whose text has this [`crate::twin_digest`].
    fn twins(&self, stream: StreamId, digest: Digest) -> Result<Vec<Learning>, Self::Error>;
    fn with_topic(&self, stream: StreamId, topic: Digest) -> Result<Option<Learning>, Self::Error>;
    /// The marks that the user of this stream has put on a shared learning.
    fn own_marks(&self, stream: StreamId, learning: Id) -> Result<OwnMarks, Self::Error>;
    /// Whether a later observation showed that this apparent success had failed.
    fn is_disputed(&self, observation: Id) -> Result<bool, Self::Error>;
    /// The position at which a text with this [`crate::erasure_digest`] was erased from the stream.
    fn erased_at(&self, stream: StreamId, digest: Digest) -> Result<Option<u64>, Self::Error>;
    /// Whether a learning or an observation with this id was erased.
    fn is_erased(&self, id: Id) -> Result<bool, Self::Error>;
    /// As [`crate::Expiry::through`].
    fn expired_through(&self, stream: StreamId) -> Result<u64, Self::Error>;
    /// The last change to a source, unless it left everything fresh.
    fn last_change(&self, source: &Source) -> Result<Option<SourceChange>, Self::Error>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Added,
    Updated,
    /// It was known, and has gained evidence.
    Repeated,
    Unchanged,
    /// It waits for an admin, or for someone to settle a conflict, and nothing has changed yet.
    Proposed,
    /// It waits in the outbox for the team's server.
    Queued,
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub stream: StreamId,
    pub events: Vec<Event>,
    /// The learning, observation or checkout that the command turned out to be about.
    pub subject: Option<Id>,
    pub outcome: Outcome,
}

impl Decision {
    fn new(stream: StreamId, subject: Option<Id>, events: Vec<Event>) -> Self {
        let outcome = Outcome::of(&events);
        Self { stream, events, subject, outcome }
    }

    fn about(learning: &Learning, events: impl IntoIterator<Item = LearningEvent>) -> Self {
        let events = events.into_iter().map(|event| Event::Learning(learning.id, event)).collect();
        Self::new(learning.stream, Some(learning.id), events)
    }
}

impl Outcome {
    /// What a command did, judged by the first of its events.
    pub fn of(events: &[Event]) -> Self {
        let waits = |event: &Event| matches!(event, Event::Learning(_, LearningEvent::Raised(review)) if review.concern == ReviewKind::Amendment);
        match events.first() {
            None => Self::Unchanged,
            Some(_) if events.iter().any(waits) => Self::Proposed,
            Some(Event::Learning(_, LearningEvent::Remembered(_)) | Event::Observed(_)) => Self::Added,
            Some(Event::Learning(_, LearningEvent::Repeated)) => Self::Repeated,
            Some(_) => Self::Updated,
        }
    }
}

pub fn decide<S: State>(state: &S, caller: &Caller, now: Time, command: Command) -> Result<Decision, S::Error> {
    let status = |status| LearningEvent::StatusChanged(status);
    let decision = match command {
        Command::Relayed { seen, command } => {
            return team::relayed(state, caller, seen, *command, |command| decide(state, caller, now, command));
        }
        Command::IfUnchanged { learning, revision, command } => {
            check_revision(state, caller, learning, revision)?;
            return decide(state, caller, now, *command);
        }
        Command::Undo(action, learnings) => undo::undo(state, caller, action, learnings),
        Command::Share(shared) => share::share(state, caller, now, *shared),
        Command::Attest(id, witnesses) => share::attest(state, caller, id, witnesses),
        Command::NameProject(project) => share::name_project(state, caller, project),
        Command::PairProject(own, teams) => Ok(projects::pair(state.machine(), own, teams)),
        Command::Install(pack, contents) => Ok(share::install(now, pack, contents)?),
        Command::SetMembership(membership) => {
            caller.must_be_person("join or leave a team, or choose what goes to it")?;
            let changes = state.machine().membership != membership;
            Ok(machine::decision(None, changes.then_some(MachineEvent::MembershipSet(membership))))
        }
        Command::Remember(mut said) => {
            projects::confine(state, caller, &mut said)?;
            remember::decide(state, caller, now, *said)
        }
        Command::Edit(id, edit) => Ok(edit::decide(&changeable(state, caller, id, "edit a learning")?, edit)?),
        Command::Forget(id) => {
            let learning = changeable(state, caller, id, "forget a learning")?;
            Ok(Decision::about(&learning, (learning.status != Status::Forgotten).then_some(status(Status::Forgotten))))
        }
        Command::Restore(id) => match changeable(state, caller, id, "undo a forget")? {
            learning if learning.status != Status::Forgotten => Err(Refusal::NotForgotten(id).into()),
            learning => Ok(Decision::about(&learning, [status(learning.earlier_status)])),
        },
        Command::Erase(id, erasure) => {
            Ok(Decision::about(&changeable(state, caller, id, "erase a learning")?, [LearningEvent::Erased(erasure)]))
        }
        Command::EraseObservations(observations) => {
            caller.must_be_person("erase observations")?;
            let erased = Event::Erased(Erasure { observations, ..Erasure::default() });
            Ok(Decision::new(caller.user.stream(), None, vec![erased]))
        }
        Command::Expire { stream, after, expiry } => {
            let is_next = state.expired_through(stream)? == after;
            Ok(Decision::new(stream, None, Vec::from_iter(is_next.then_some(Event::Expired(expiry)))))
        }
        Command::Import(imported) => import::command(state, caller, *imported),
        Command::ImportSettings(events) => Ok(import::settings(state.machine(), caller, events)?),
        Command::Request(id, change) => review::request(state, caller, id, change),
        Command::MarkUnhelpful(id, unhelpful) => mark(state, caller, id, Some(unhelpful)),
        Command::Unmark(id) => mark(state, caller, id, None),
        Command::Count(id, incident) => {
            state.machine().consent.require(Switch::Remember)?;
            let rule = readable(state, caller, id)?;
            Ok(Decision::new(caller.user.stream(), Some(id), vec![Event::Incident(rule.id, incident)]))
        }
        Command::Doubt(id) => review::doubt(state, caller, id),
        Command::Confirm(id, confirmation) => anchors::confirm(state, caller, id, confirmation),
        Command::Study(studied) => study::learn(state, caller, now, *studied),
        Command::Retire(id) => study::retire(state, caller, id),
        Command::TakeUp(line) => published::take_up(state, caller, now, *line),
        Command::Offer(id, offer, reason) => published::offer(state, caller, id, offer, reason),
        Command::StartStudy(study) => {
            // An agent does not take over a person's study.
            let stands = |known: &crate::Study| *known == study || (known.is_of_the_same(&study) && !study.is_persons);
            Ok(machine::decision(
                None,
                (!state.machine().studies.iter().any(stands)).then_some(MachineEvent::StudyStarted(study)),
            ))
        }
        Command::StopStudy(study) => {
            let is_known = state.machine().studies.iter().any(|known| known.is_of_the_same(&study));
            Ok(machine::decision(None, is_known.then_some(MachineEvent::StudyStopped(study))))
        }
        Command::Observe(observation) => {
            state.machine().consent.require(Switch::Remember)?;
            if state.machine().privacy(observation.project) == Privacy::Off {
                return Err(Refusal::ProjectOff.into());
            }
            Ok(Decision::new(StreamId::User(caller.user), Some(observation.id), vec![Event::Observed(observation)]))
        }
        Command::Start(user) => Ok(machine::start(state.machine(), user)),
        Command::Grant(switch, terms, assessor) => {
            Ok(machine::grant(state.machine(), caller, switch, terms, &assessor)?)
        }
        Command::SetPrivacy(project, privacy) => Ok(projects::set_privacy(state.machine(), caller, project, privacy)?),
        Command::SetPattern(pattern, privacy) => Ok(projects::set_pattern(state.machine(), caller, pattern, privacy)?),
        Command::SetCapture(capture) => {
            caller.must_be_person("choose what is kept of a tool")?;
            let changes = state.machine().captures.get(&capture.tool) != Some(&capture);
            Ok(machine::decision(None, changes.then_some(MachineEvent::CaptureSet(capture))))
        }
        Command::ResetCapture(tool) => {
            caller.must_be_person("choose what is kept of a tool")?;
            Ok(machine::decision(
                None,
                state.machine().captures.contains_key(&tool).then_some(MachineEvent::CaptureReset(tool)),
            ))
        }
        Command::SetBank(bank, change) => {
            let choice = state.machine().banks.choice(&bank).with(change);
            Ok(machine::set_bank(state.machine(), caller, bank, choice)?)
        }
        Command::ResetBank(bank) => Ok(machine::set_bank(state.machine(), caller, bank, Default::default())?),
        Command::Propose(assessor, submitted) => gate::judge(state, caller, now, &assessor, *submitted),
        Command::RecordCuration(assessor, event) => gate::record(state, caller, &assessor, event),
        Command::Settle(id, review, verdict) => review::settle(state, caller, id, review, verdict),
        Command::Revoke(switch) => Ok(machine::revoke(state.machine(), switch)),
        Command::Watch(checkout, project) => Ok(projects::watch(state.machine(), checkout, project)),
        Command::SetAliases(project, aliases) => Ok(projects::set_aliases(state.machine(), project, aliases)),
        Command::SplitProject(checkouts, new) => Ok(projects::split(state.machine(), caller, &checkouts, new)?),
        Command::MergeProjects { from, into } => Ok(projects::merge(state.machine(), caller, from, into)?),
        Command::Move { learning, from, into } => Ok(Decision::about(
            &changeable(state, caller, learning, "merge projects")?,
            [LearningEvent::Moved { from, into }],
        )),
        Command::RecordChange(change) => {
            let news = change.is_news_after(state.last_change(&change.source)?.as_ref());
            Ok(Decision::new(StreamId::Machine, None, Vec::from_iter(news.then_some(Event::SourceChanged(change)))))
        }
    };
    team::approved(state, caller, decision?)
}

/// Marks a learning, or without a mark clears its marks. Those on a shared learning go in the caller's own stream, so
/// they affect nobody else.
fn mark<S: State>(state: &S, caller: &Caller, id: Id, mark: Option<UnhelpfulMark>) -> Result<Decision, S::Error> {
    caller.must_be_person("mark a reference")?;
    let learning = readable(state, caller, id)?;
    match mark {
        Some(_) if learning.kind == Kind::Rule => Err(Refusal::NotAReference(id).into()),
        _ if caller.shares(learning.stream) || caller.follows(learning.stream) => {
            let event = Event::Marked(id, mark.map_or(Mark::Cleared, Mark::Unhelpful));
            Ok(Decision::new(caller.user.stream(), Some(id), vec![event]))
        }
        Some(mark) => Ok(Decision::about(&learning, [LearningEvent::MarkedUnhelpful(mark)])),
        None => Ok(Decision::about(&learning, (learning.unhelpful.marks > 0).then_some(LearningEvent::Unmarked))),
    }
}

/// Whether the caller has had the text erased, for themselves or for their organisation.
fn was_erased<S: State>(state: &S, caller: &Caller, digest: Digest) -> Result<bool, S::Error> {
    let own = state.erased_at(caller.user.stream(), digest)?;
    Ok(own.or(state.erased_at(StreamId::Org(caller.user.org), digest)?).is_some())
}

/// The learning, if this caller may change it. Another owner's learning is reported as unknown.
fn changeable<S: State>(state: &S, caller: &Caller, id: Id, to: &'static str) -> Result<Learning, S::Error> {
    caller.must_be_person(to)?;
    writable(state, caller, id)
}

fn writable<S: State>(state: &S, caller: &Caller, id: Id) -> Result<Learning, S::Error> {
    let learning = readable(state, caller, id)?;
    caller.stream(learning.scope())?;
    Ok(learning)
}

fn readable<S: State>(state: &S, caller: &Caller, id: Id) -> Result<Learning, S::Error> {
    let learning = state.learning(id)?.filter(|learning| caller.may_read(learning.stream));
    Ok(learning.ok_or_else(|| Refusal::Unknown(id.short()))?)
}
