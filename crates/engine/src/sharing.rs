//! Finds the know-how that a user contributes and their team lacks, and reports how the team's has fared.
//!
//! What to share is computed from the state and never queued, so unsharing takes effect at once.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use tacit_access::{Error, Places, Principal, Records, Result, Writer, citation_of};
use tacit_curation::vetting::flaw;
use tacit_curation::{CurationContext, Lessons, RunHistory, Thread};
use tacit_embedding::Embeddings;
use tacit_intake::vet_shared;
use tacit_knowledge::{
    AnchorKind, Caller, Citation, Command, Event, Form, Id, Kind, Learning, LearningEvent, Machine, Observation,
    Outcome, Privacy, Refusal, RelayedCommand, Remember, RestatePolicy, Review, ReviewKind, Role, Scope,
    SharedLearning, StreamId, Time, decide,
};
use tacit_ledger::{Call, Submission, new_id, now};
use tacit_publishing::objection;
use tacit_recall::CheckedLearning;
use tacit_sources::CheckoutRoot;

/// Picks and trims the lessons that go to the user's team.
pub struct Sharing {
    pub(crate) principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) lesson_changes: Arc<AtomicU64>,
    pub(crate) offered: Mutex<SharingProgress>,
}

#[derive(Default)]
pub struct SharingProgress {
    /// The value of `lesson_changes` when there was last nothing more to share.
    through: Option<u64>,
    /// Each lesson's `updated` time when it was last considered.
    lessons: HashMap<Id, Time>,
}

impl Sharing {
    /// The next commands for a laptop to send. Any that are lost come up again after [`Self::share_anew`].
    pub fn next_shares(&self, limit: usize) -> Result<Vec<RelayedCommand>> {
        let (caller, machine) = (self.principal.assessor_call().caller, self.records.machine());
        let entry = |command| Ok(self.writer.outbox_entry(&machine, &Call::new(caller), new_id(), 0, command)?);
        self.unshared(limit)?.into_iter().map(entry).collect()
    }

    pub fn share_anew(&self) {
        self.start_over();
        self.writer.notify();
    }

    pub(crate) fn start_over(&self) {
        *self.offered.lock() = SharingProgress::default();
    }

    /// On a server: shares what was learned from a member's agents with their organisation.
    pub fn share(&self) -> Result<()> {
        let mut commands = self.unshared(usize::MAX)?;
        for command in &mut commands {
            if let Command::Share(shared) = command {
                vet_shared(shared, self.records.log().erasure_key())?;
            }
        }
        if !commands.is_empty() {
            let submitted = self
                .writer
                .submit_all(&self.principal.assessor_call(), commands.into_iter().map(Submission::new).collect());
            submitted.inspect_err(|_| self.share_anew())?;
            self.embeddings.embed_latest();
        }
        Ok(())
    }

    /// Gives one learning to the team, whether or not its project contributes. Returns the team's copy.
    ///
    /// A fix, a workflow or a principle goes as it would by itself. Anything else goes as the person's statement, and so
    /// needs whatever approval a standard does.
    pub fn share_one(&self, call: &Call, folder: Option<&Path>, id: &str) -> Result<(CheckedLearning, Outcome)> {
        call.caller.must_be_person("share a learning")?;
        let place = self.places.place(call, folder)?;
        let checked = self.places.checked(self.places.visible(&place, id)?.id, &place)?;
        let (learning, machine) = (&*checked.learning, &*place.machine);
        if call.caller.shares(learning.stream) {
            return Ok((checked, Outcome::Unchanged));
        }
        let anchored = learning.anchors.iter().map(|anchor| anchor.project);
        let mut projects = learning.reach.project().into_iter().chain(learning.origin.project).chain(anchored);
        let is_know_how = learning.lesson.is_some() && learning.form != Form::Note && learning.kind == Kind::Fact;
        let why = match () {
            () if learning.scope() == Scope::Global => Some("it is from a pack, which a colleague can install"),
            () if projects.any(|project| machine.privacy(Some(project)) != Privacy::On)
                || !learning.anchors.iter().all(|anchor| place.for_agent().viewer().sees_source(anchor)) =>
            {
                Some("it is from a project that is private or off")
            }
            () => objection(&checked, (self.places.environment(&place).is_unfit)(learning)),
        };
        let is_held_back = is_know_how && !self.is_safe_to_share(machine, learning);
        if let Some(why) =
            why.or(is_held_back.then_some("it has an open review, or a step that your colleagues have not read"))
        {
            return Err(Error::CannotShare { id: learning.id, why });
        }

        let may_go = |seen: &Observation| {
            let is_its_own = seen.project == learning.origin.project && machine.privacy(seen.project) == Privacy::On;
            is_its_own || self.principal.contributes(machine, seen.project, Some(&learning.bank))
        };
        let (caller, command) =
            match is_know_how.then(|| self.trimmed(machine, learning, may_go)).transpose()?.flatten() {
                Some(shared) => (Caller { role: Role::Assessor, ..call.caller }, Command::Share(Box::new(shared))),
                None => (call.caller, Command::Remember(Box::new(self.as_statement(machine, learning)?))),
            };
        // Saying it again would count as more evidence.
        let decision = decide(&self.records.views().store.draft(), &caller, now(), command.clone())?;
        let is_said_again = |event: &Event| matches!(event, Event::Learning(_, LearningEvent::Repeated));
        if let Some(copy) = decision.subject.filter(|_| decision.events.iter().all(is_said_again)) {
            return Ok((self.places.checked(copy, &place)?, Outcome::Unchanged));
        }
        let decided = self.writer.submit(&Call { caller, ..*call }, Submission::new(command))?;
        Ok((self.places.after(&decided, &place)?, decided.outcome))
    }

    /// The learning as a statement for the organisation, without its evidence and what is of this machine.
    fn as_statement(&self, machine: &Machine, learning: &Learning) -> Result<Remember> {
        let project = learning.reach.project();
        let (text, guards) = self.principal.with_trimmer(machine, |trimmer| {
            let guards = learning.guards.iter().filter(|guard| !guard.is_paused && trimmer.is_portable(guard, project));
            (trimmer.text_for(project, learning, &learning.text), guards.cloned().collect())
        });
        Ok(Remember {
            id: new_id(),
            scope: Scope::Org,
            key: None,
            erasure_digest: self.records.erasure_digest(&text),
            text,
            kind: Some(learning.kind),
            reads_as: learning.kind,
            reach: Some(learning.reach.clone()),
            usual_reach: learning.reach.clone(),
            bank: Some(learning.bank.clone()),
            project,
            at: None,
            citations: Vec::from_iter(
                self.citations(learning)?.into_iter().filter(|one| one.anchor.kind != AnchorKind::Passage),
            ),
            supersedes: None,
            guards,
            quote: None,
            lesson: None,
            review: None,
            restating: RestatePolicy::RevivesUnlessRemoved,
        })
    }

    /// Outside its project an anchor would say where it came from, and could never be checked.
    fn citations(&self, learning: &Learning) -> Result<Vec<Citation>> {
        if learning.reach.project().is_none() || learning.anchors.is_empty() {
            return Ok(Vec::new());
        }
        let history = self.records.history(learning.id)?;
        Ok(learning.anchors.iter().filter_map(|anchor| Some(citation_of(anchor, &history)?.1.clone())).collect())
    }

    fn unshared(&self, limit: usize) -> Result<Vec<Command>> {
        let changes = Some(self.lesson_changes.load(Ordering::SeqCst));
        let (mut offered, mut commands) = (self.offered.lock(), Vec::new());
        if offered.through == changes || !self.principal.contributes_anything() {
            return Ok(commands);
        }
        let (caller, machine) = (self.principal.assessor_call().caller, self.records.machine());
        for learning in &self.records.lessons()? {
            if offered.lessons.get(&learning.id) == Some(&learning.updated) || !self.may_share(&machine, learning) {
                continue;
            }
            if commands.len() == limit {
                return Ok(commands);
            }
            let is_contributed =
                |seen: &Observation| self.principal.contributes(&machine, seen.project, Some(&learning.bank));
            let Some(shared) = self.trimmed(&machine, learning, is_contributed)? else { continue };
            let command = Command::Share(Box::new(shared));
            let decision = decide(&self.records.views().store.draft(), &caller, now(), command.clone());
            match decision.map_err(Error::from) {
                Ok(decision) => commands.extend((decision.outcome != Outcome::Unchanged).then_some(command)),
                // A principle whose fixes have not been shared yet. Try it again later.
                Err(Error::Refused(Refusal::Ungrounded)) => continue,
                Err(Error::Refused(_)) => {}
                Err(error) => return Err(error),
            }
            offered.lessons.insert(learning.id, learning.updated);
        }
        offered.through = changes;
        Ok(commands)
    }

    fn may_share(&self, machine: &Machine, learning: &Learning) -> bool {
        let is_contributed = match learning.reach.project() {
            Some(project) => self.principal.contributes(machine, Some(project), None),
            None if learning.form == Form::Principle => true,
            None => self.principal.contributes(machine, learning.origin.project, Some(&learning.bank)),
        };
        is_contributed
            && learning.is_active()
            && learning.form != Form::Note
            && self.is_safe_to_share(machine, learning)
    }

    fn is_safe_to_share(&self, machine: &Machine, learning: &Learning) -> bool {
        // A risky step is shared only once a person has let it apply beyond its project.
        let is_risky =
            learning.reach.project().is_some() && learning.was_asked(&Review::new(ReviewKind::Risk, None, ""));
        // Check for harm again: the owner may have accepted a step, but their colleagues have not.
        let root =
            learning.reach.project().and_then(|project| machine.checkouts_of(project).next()).map(CheckoutRoot::from);
        let is_fit = || {
            let lesson = learning.lesson.as_deref();
            lesson.is_some_and(|lesson| flaw(&learning.text, lesson, &*self.places.files_of(root)).is_none())
        };
        !is_risky && learning.reviews.is_empty() && is_fit()
    }

    /// A copy for sharing, with the observations that `may_go`. `None` if it or a learning behind it has no lesson.
    pub(crate) fn trimmed(
        &self,
        machine: &Machine,
        learning: &Learning,
        may_go: impl Fn(&Observation) -> bool,
    ) -> Result<Option<SharedLearning>> {
        let Some(lesson) = learning.lesson.as_deref() else { return Ok(None) };
        let mut seen =
            self.records.observations(learning.weight.evidence.iter().filter_map(|evidence| evidence.observation()))?;
        seen.retain(may_go);
        let mut shared = self.principal.with_trimmer(machine, |trimmer| trimmer.copy(learning, lesson, &seen));
        for ground in learning.drawn_from() {
            let ground = self.records.views().store.learning(*ground)?;
            let Some(lesson) = ground.and_then(|ground| ground.lesson) else { return Ok(None) };
            shared.grounds.push(lesson.topic);
        }
        shared.citations = self.citations(learning)?;
        Ok(Some(shared))
    }

    /// Tells the team how its fixes have fared in these threads.
    pub(crate) fn attest(&self, context: &CurationContext, threads: &[Thread], history: &RunHistory) -> Result<()> {
        let Some(member_access) = self
            .principal
            .member_access()
            .filter(|member_access| !member_access.is_lapsed && self.principal.contributes_anything())
        else {
            return Ok(());
        };
        let (machine, teams) = (
            self.records.machine(),
            Lessons::from_iter(self.records.lessons_in(StreamId::Org(member_access.user.org))?),
        );
        let mut submissions = Vec::new();
        for (id, evidence) in tacit_curation::outcomes(context, threads, history, &teams) {
            let Some((learning, lesson)) = teams.get(id).and_then(|l| Some((l, l.lesson.as_ref()?))) else {
                continue;
            };
            let mut seen = self.records.observations(evidence.iter().filter_map(|evidence| evidence.observation()))?;
            seen.retain(|seen| self.principal.contributes(&machine, seen.project, Some(&learning.bank)));
            let witnesses =
                self.principal.with_trimmer(&machine, |trimmer| trimmer.witnesses(&evidence, &seen, lesson));
            submissions.extend((!witnesses.is_empty()).then(|| Submission::new(Command::Attest(id, witnesses))));
        }
        // A fix that was forgotten meanwhile, or a full outbox, costs one piece of evidence and must not stop the pass.
        if submissions.is_empty() {
            Ok(())
        } else {
            self.writer.submit_all(&self.principal.assessor_call(), submissions).map(drop)
        }
    }
}
