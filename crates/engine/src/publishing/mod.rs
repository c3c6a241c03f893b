//! Writes learnings into the caller's repository, and takes up what others have published there.

mod taking_up;
mod undoing;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tacit_access::{Error, Place, Places, Principal, Records, Result, Writer};
use tacit_embedding::Embeddings;
use tacit_intake::{Intake, ReachChoice, StatementInput, WritePath};
use tacit_knowledge::identity::published_key;
use tacit_knowledge::{
    Anchor, Caller, Channel, Command, Id, Kind, Learning, Privacy, Refusal, Remember, RestatePolicy, Review,
    ReviewKind, Role, State, decide, limits,
};
use tacit_ledger::{Call, Submission, now};
use tacit_publishing::{Draft, Drafter, LineChange, LineOutcome, Plan, is_of_project, is_worth_offering, objection};
use tacit_recall::CheckedLearning;
use tacit_sources::CitationError;

use self::undoing::PublishHistory;
use crate::remembering::{ConfirmRequest, Remembering};

const MOST_IDS: usize = 1_000;
const MOST_CANDIDATES: usize = 200;

#[derive(Default)]
pub struct PublishRequest {
    pub ids: Vec<String>,
    /// A new statement to keep for this project and to publish, and its kind.
    pub statement: Option<(String, Option<Kind>)>,
    pub remove: Vec<String>,
    pub confirm: Vec<String>,
    /// What the confirmed lines rest on now.
    pub cites: Vec<String>,
    pub file: Option<String>,
    pub overwrite: bool,
    pub dry_run: bool,
    /// The digest of a dry run. Nothing is written if the changes are no longer those.
    pub expected: Option<String>,
}

pub struct PublishReport {
    pub changes: Vec<LineChange>,
    pub files: Vec<String>,
    pub diff: String,
    pub digest: String,
    /// What could be published, if the request named nothing.
    pub candidates: Vec<CheckedLearning>,
    pub notices: Vec<String>,
}

/// Runs `tacit publish`, and offers a repository's published guards.
pub struct Publishing {
    pub(crate) principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) write_path: Arc<WritePath>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) remembering: Arc<Remembering>,
    /// Also locked from reading a repository's files to writing them.
    pub(crate) history: Mutex<PublishHistory>,
}

/// One request to publish.
struct Publisher<'a> {
    service: &'a Publishing,
    call: &'a Call,
    place: &'a Place,
    drafter: &'a Drafter<'a>,
    plan: Plan<'a>,
    /// An agent chose what to publish, even if a person has confirmed it.
    is_agents_choice: bool,
}

impl Publishing {
    pub fn publish(&self, call: &Call, folder: Option<&Path>, request: &PublishRequest) -> Result<PublishReport> {
        if !request.dry_run {
            call.caller.must_be_person("publish")?;
        }
        limits::count("ids", request.ids.len() + request.remove.len() + request.confirm.len(), MOST_IDS)?;
        let mut intake = Intake::new(&self.write_path, call, self.places.place_to_read(call, folder)?);
        let folder = intake.place.folder()?.to_owned();
        let in_none = || Error::Folder { path: folder.clone(), why: "it is in no repository to publish in".into() };
        let root = intake.place.root.clone().ok_or_else(in_none)?;
        if intake.place.privacy == Privacy::Off {
            return Err(Refusal::ProjectOff.into());
        }
        let said =
            request.statement.clone().map(|(text, kind)| self.statement(call, &mut intake, text, kind)).transpose()?;
        let cited = Vec::from_iter(intake.resolve(&request.cites)?.into_iter().map(|citation| citation.anchor));
        let is_agents_choice = !call.caller.is_person() || call.caller.channel == Channel::Mcp;
        let place = &if is_agents_choice { intake.place.for_agent() } else { intake.place };
        let outside = |path: &String| CitationError::Outside { path: path.clone(), root: root.path.clone() };
        let file =
            request.file.as_ref().map(|path| place.path_from_root(path).ok_or_else(|| outside(path))).transpose()?;

        let (mut history, view) = (self.history.lock(), self.places.source_cache.view(&root, place.began));
        self.principal.with_trimmer(&place.machine, |trimmer| {
            let drafter = &Drafter { view, project: place.project(), trimmer };
            let plan = Plan::new(view, file.as_deref(), self.principal.user.id)?;
            let mut publisher = Publisher { service: self, call, place, drafter, plan, is_agents_choice };
            let candidates = publisher.make_plan(request, said.as_ref(), &cited)?;
            let mut plan = publisher.plan;
            if request.expected.as_ref().is_some_and(|expected| *expected != plan.digest()) {
                let why = "it, or what goes in it, has changed since the diff was shown".into();
                return Err(Error::PublishedFile { place: plan.target().into(), why });
            }
            if !request.dry_run {
                if let Some(said) = said {
                    let kept = self.writer.submit(call, Submission::new(Command::Remember(Box::new(said))))?;
                    kept.subject.into_iter().for_each(|id| self.embeddings.embed_now(id));
                }
                history.add(call, plan.write()?);
                let unread = plan.unread_notices(self.places.source_cache.view(&root, Instant::now()));
                plan.notices.extend(unread);
                self.confirm_sources(call, place, drafter, &mut plan, &request.cites)?;
            }
            let (files, diff, digest) = (plan.changed_paths(), plan.diff(), plan.digest());
            Ok(PublishReport { changes: plan.changes, files, diff, digest, candidates, notices: plan.notices })
        })
    }

    fn statement(&self, call: &Call, intake: &mut Intake, text: String, kind: Option<Kind>) -> Result<Remember> {
        self.write_path.intake(call, intake.place.folder.as_deref())?;
        let statement = StatementInput { text, kind, reach: Some(ReachChoice::Here), ..StatementInput::default() };
        let mut said = intake.remember(statement, RestatePolicy::Revives)?;
        // The person is shown only the new line, so it must not replace a rule of theirs unasked.
        if let Some(replaced) = said.supersedes.take() {
            said.review =
                Some(Review::new(ReviewKind::Contradiction, Some(replaced.earlier), "the two cannot both hold"));
        }
        Ok(said)
    }

    /// Whoever confirms a line that they published has confirmed their learning too, unless its words differ.
    fn confirm_sources(
        &self,
        call: &Call,
        place: &Place,
        drafter: &Drafter,
        plan: &mut Plan,
        cites: &[String],
    ) -> Result<()> {
        for change in plan.changes.iter().filter(|change| change.outcome == LineOutcome::Confirmed) {
            let is_due = |own: &Learning| {
                own.is_active() && own.stream == call.caller.user.stream() && drafter.words(own) == change.words
            };
            let Some(source) = self.source_of(place, &change.id)?.filter(is_due) else { continue };
            let request = ConfirmRequest { cites: cites.into(), ..ConfirmRequest::default() };
            if let Err(error) =
                self.remembering.confirm(call, place.folder.as_deref(), None, &source.id.to_string(), request)
            {
                plan.notices.push(format!("the learning {} is still out of date: {error}", change.id));
            }
        }
        Ok(())
    }

    /// The learning that was published as the line with this id, if it is here.
    fn source_of(&self, place: &Place, line: &str) -> Result<Option<Learning>> {
        let found = self.records.views().store.with_prefix(line).next().transpose()?;
        Ok(found.filter(|learning| place.viewer().may_reach(learning)))
    }

    /// The learning that was taken up from the line with this id.
    fn copy_of(&self, project: Id, line: &str) -> Result<Option<Learning>> {
        Ok(self.records.views().store.draft().with_key(self.principal.user.stream(), &published_key(project, line))?)
    }
}

impl Publisher<'_> {
    /// Returns the candidates, if the request named nothing.
    fn make_plan(
        &mut self,
        request: &PublishRequest,
        said: Option<&Remember>,
        cited: &[Anchor],
    ) -> Result<Vec<CheckedLearning>> {
        for prefix in &request.remove {
            let id = self.line_id(prefix)?;
            self.plan.remove(&id)?;
        }
        for prefix in &request.confirm {
            let id = self.line_id(prefix)?;
            self.plan.confirm(&id, cited)?;
        }
        for prefix in &request.ids {
            let draft = self.draft_of_named(prefix)?;
            if !self.plan.has_decided(&draft.id) {
                self.plan.publish(&draft, request.overwrite)?;
            }
        }
        if let Some(said) = said {
            let draft = self.draft_of_statement(said)?;
            self.plan.publish(&draft, false)?;
        }
        let is_upkeep = !request.remove.is_empty() || !request.confirm.is_empty();
        if !self.is_agents_choice && !is_upkeep {
            self.refresh()?;
        }
        self.plan.finish()?;
        let files = self.plan.changed_paths();
        if let Some(hidden) =
            files.into_iter().chain(cited.iter().map(|anchor| anchor.path.clone())).find(|path| self.place.hides(path))
        {
            return Err(Error::PublishedFile { place: hidden, why: "it is more private than this project".into() });
        }
        if is_upkeep || !request.ids.is_empty() || said.is_some() { Ok(Vec::new()) } else { self.candidates() }
    }

    /// The line with this id, or else the line of the learning with this id.
    fn line_id(&self, prefix: &str) -> Result<String> {
        let of_learning =
            || self.plan.line_id(&self.drafter.line_id(&self.service.places.visible(self.place, prefix).ok()?));
        self.plan.line_id(prefix).or_else(of_learning).ok_or_else(|| Error::UnknownLine(prefix.into()))
    }

    fn checked(&self, learning: Learning) -> Result<(CheckedLearning, Option<&'static str>)> {
        let (views, environment) = (self.service.records.views(), self.service.places.environment(self.place));
        let is_unfit = (environment.is_unfit)(&learning);
        let checked = CheckedLearning::new(learning, &views.store, &environment)?;
        let objection = objection(&checked, is_unfit);
        Ok((checked, objection))
    }

    fn draft_of_named(&self, prefix: &str) -> Result<Draft> {
        let (checked, objection) = self.checked(self.service.places.visible(self.place, prefix)?)?;
        let (learning, project) = (&*checked.learning, self.place.project());
        let is_copy = self.drafter.line_behind(learning).is_some();
        let is_there = |passage: &Anchor| Some(passage.project) == project && passage.path == self.plan.target();
        let why = match () {
            () if self.is_agents_choice && !is_of_project(learning, project) => {
                Some("it is personal or from another project, so only the user can, with `tacit publish ID`")
            }
            () if !is_copy && learning.passage().is_some_and(is_there) => Some("it was studied from that very file"),
            () if is_copy && learning.is_stated() && learning.open_offer().is_some() => {
                Some("its line has changed, and that waits for you in `tacit review`")
            }
            () => objection,
        };
        why.map_or_else(|| Ok(self.drafter.draft(learning)), |why| Err(Error::CannotPublish { id: learning.id, why }))
    }

    fn draft_of_statement(&self, said: &Remember) -> Result<Draft> {
        let (views, person) = (self.service.records.views(), Caller { role: Role::Person, ..self.call.caller });
        let decision = decide(&views.store.draft(), &person, now(), Command::Remember(Box::new(said.clone())))?;
        let twin =
            decision.subject.filter(|id| *id != said.id).map(|id| views.store.learning(id)).transpose()?.flatten();
        let Some(twin) = twin else { return Ok(self.drafter.draft_of_statement(said, None)) };
        // Saying it again makes a proposal active. Whatever else holds the twin back still does.
        match self.checked(Learning { status: tacit_knowledge::Status::Active, ..twin })? {
            (twin, Some(why)) => Err(Error::CannotPublish { id: twin.learning.id, why }),
            (twin, None) => Ok(self.drafter.draft_of_statement(said, Some(&twin.learning))),
        }
    }

    /// Brings each line that was published from here in step with its learning.
    fn refresh(&mut self) -> Result<()> {
        let lines = self.plan.publication.distinct_lines().map(|line| line.id.clone());
        for id in Vec::from_iter(lines.filter(|id| !self.plan.has_decided(id))) {
            let Some(source) = self.service.source_of(self.place, &id)? else { continue };
            // A line can name any id, so a learning that is not this project's is only updated where it was said.
            if source.reach.project().or(source.origin.project) != self.place.project() {
                continue;
            }
            match self.checked(source)? {
                (source, None) => self.plan.refresh(&self.drafter.draft(&source.learning))?,
                (source, Some(_)) if source.learning.is_active() => {}
                (source, Some(_)) => self.plan.notices.push(format!(
                    "{id} is {}, and still published; `tacit publish --remove {id}` takes its line out",
                    source.learning.status
                )),
            }
        }
        Ok(())
    }

    /// The project's own rules, and then its lessons, those whose mistakes are made most first.
    fn candidates(&self) -> Result<Vec<CheckedLearning>> {
        let (views, publication, mut found) = (self.service.records.views(), &self.plan.publication, Vec::new());
        let (environment, mut seen) = (self.service.places.environment(self.place), std::collections::BTreeSet::new());
        for learning in views.store.active_rules().chain(views.store.lessons()) {
            let learning = learning?;
            if !is_of_project(&learning, self.place.project())
                || !is_worth_offering(&learning)
                || !environment.shows(&learning)
            {
                continue;
            }
            let (id, words) = (learning.id.short(), self.drafter.words(&learning));
            let is_known = self.plan.line_id(&id).is_some() || publication.lines.iter().any(|line| line.words == words);
            if let (checked, None) = self.checked(learning)?
                && !is_known
                && seen.insert(words)
            {
                found.push(checked);
            }
        }
        found.sort_by_key(|one| {
            (one.learning.kind, std::cmp::Reverse(one.learning.occurrences.conversations), one.learning.created)
        });
        found.truncate(MOST_CANDIDATES);
        Ok(found)
    }
}
