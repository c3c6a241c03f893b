//! Takes up the lines that are published in a checkout, and offers their guards to a person.

use tacit_access::{Error, Place, Result};
use tacit_intake::Intake;
use tacit_knowledge::identity::published_key;
use tacit_knowledge::{
    AnchorKind, AnchorPart, Caller, Channel, Command, Digest, Id, Kind, Learning, Outcome, PassageToLearn, Privacy,
    Refusal, Revision, twin_digest,
};
use tacit_ledger::{Call, Submission, new_id};
use tacit_publishing::{Publication, PublishedLine, RECORD};
use tacit_sources::CheckoutView;

use crate::documents::StudiedDocument;
use crate::publishing::Publishing;

impl Publishing {
    /// For a study: takes up the lines of these documents, and adds what came of them to their reports.
    pub(crate) fn take_up_studied(&self, place: &Place, project: Id, reports: &mut [StudiedDocument]) -> Result<()> {
        let root = place.root_or_folder()?;
        let view = self.places.source_cache.view(&root, place.began);
        let publication = match Publication::read(view) {
            Ok(publication) => publication,
            Err(fault) => {
                let has_lines =
                    |path: &str| view.reading(path).is_some_and(|file| file.text_or_empty().contains("tacit:begin"));
                for report in reports.iter_mut().filter(|report| has_lines(&report.path)) {
                    report.problem.get_or_insert_with(|| {
                        format!("its published lines are left out, for {}:{}: {}", fault.path, fault.line, fault.why)
                    });
                }
                return Ok(());
            }
        };
        let taker = Taker::new(self, place, project, view, &publication);
        for line in publication.distinct_lines() {
            let is_its = |report: &&mut StudiedDocument| {
                publication.lines.iter().any(|same| same.id == line.id && same.path == report.path)
            };
            if let Some(report) = reports.iter_mut().find(is_its) {
                taker.take(line, report)?;
            }
        }
        taker.withdraw_deleted()
    }

    /// For `tacit review`: takes up the lines that have guards or are known, whether or not the project is studied.
    pub(crate) fn take_up_guarded(&self, call: &Call, mut place: Place) -> Result<()> {
        let Some(root) = place.root.clone().filter(|_| place.privacy != Privacy::Off) else { return Ok(()) };
        let view = self.places.source_cache.view(&root, place.began);
        let Some(publication) = Publication::if_any(view) else { return Ok(()) };
        let project = self.write_path.watch_place(call, &mut place)?.project;
        let taker = Taker::new(self, &place, project, view, &publication);
        for line in publication.distinct_lines() {
            if publication.entry(line).has_guards() || self.learning_of(&place, project, &line.id)?.is_some() {
                taker.take(line, &mut StudiedDocument::default())?;
            }
        }
        taker.withdraw_deleted()
    }

    /// Counts the published rules whose guards the person has not answered, among those that pass `is_first_mention`.
    /// It writes nothing, so a person who never reviews them keeps nothing of them.
    pub(crate) fn count_offers(&self, place: &Place, is_first_mention: impl Fn(Digest) -> bool) -> Result<usize> {
        let view = place.root.as_ref().map(|root| self.places.source_cache.view(root, place.began));
        let Some((view, publication)) = view.and_then(|view| Some((view, Publication::if_any(view)?))) else {
            return Ok(0);
        };
        let (project, mut count) = (place.project().unwrap_or_default(), 0);
        for line in publication.distinct_lines().filter(|line| !place.hides(&line.path)) {
            let entry = publication.entry(line);
            if !entry.has_guards() || !is_first_mention(entry.digest_of_guards(&view.root.path)) {
                continue;
            }
            let known = self.learning_of(place, project, &line.id)?;
            let offer = match &known {
                Some(source) if source.id.short() == line.id => {
                    entry.offer_to_source(source, line.words.clone(), project)
                }
                _ => entry.offer_to_copy(line.words.clone(), project),
            };
            let guards = Revision { guards: offer.unwrap_or_default().guards, ..Revision::default() };
            let is_new = |known: Learning| known.is_active() && known.is_new_offer(&guards);
            count += usize::from(guards.guards.is_some() && known.is_none_or(is_new));
        }
        Ok(count)
    }

    /// The learning that a line was published from, if that applies here, or else the one that was taken up from it.
    fn learning_of(&self, place: &Place, project: Id, line: &str) -> Result<Option<Learning>> {
        match self.source_of(place, line)?.filter(|source| source.reach.includes(Some(project))) {
            Some(source) => Ok(Some(source)),
            None => self.copy_of(project, line),
        }
    }
}

/// Takes up the lines of one checkout. It acts as a study does, so nothing that it writes counts as a person's word.
struct Taker<'a> {
    service: &'a Publishing,
    call: Call,
    /// Its folder is the checkout's root, from which a guard's script is looked for.
    place: Place,
    project: Id,
    view: CheckoutView<'a>,
    publication: &'a Publication,
}

impl<'a> Taker<'a> {
    fn new(
        service: &'a Publishing,
        place: &Place,
        project: Id,
        view: CheckoutView<'a>,
        publication: &'a Publication,
    ) -> Self {
        let call = Call::new(Caller { channel: Channel::Study, ..service.principal.own_call().caller });
        let mut place = place.clone();
        place.folder = Some(view.root.path.clone());
        Self { service, call, place, project, view, publication }
    }

    fn take(&self, line: &PublishedLine, report: &mut StudiedDocument) -> Result<()> {
        match self.try_to_take(line, report) {
            Err(Error::Refused(Refusal::WasErased)) => report.known += 1,
            // The files may say anything. A line that is not valid is left out, and the others are not.
            Err(
                error @ (Error::Refused(_)
                | Error::SecretName(_)
                | Error::Citation(_)
                | Error::Folder { .. }
                | Error::BadCitation),
            ) => {
                report.problem =
                    Some(format!("line {} is left out, for its entry in {RECORD}: {error}", line.lines.first));
                self.withdraw(&line.id)?;
            }
            other => other?,
        }
        Ok(())
    }

    fn try_to_take(&self, line: &PublishedLine, report: &mut StudiedDocument) -> Result<()> {
        let (service, entry) = (self.service, self.publication.entry(line));
        let Some(reading) = self.view.reading(&line.path).filter(|_| !self.place.hides(&line.path)) else {
            return Ok(());
        };
        let mut intake = Intake::new(&service.write_path, &self.call, self.place.clone());
        let text = intake.text("the line", &line.words)?;
        let known = service.learning_of(&self.place, self.project, &line.id)?;
        let (id, mut offer) = match known.as_ref().filter(|known| known.id.short() == line.id) {
            Some(source) => {
                report.known += 1;
                (source.id, entry.offer_to_source(source, text, self.project)?)
            }
            None => {
                let offer = entry.offer_to_copy(text.clone(), self.project)?;
                let mut named = entry.citations()?;
                named.push(self.view.cite(&reading, AnchorPart::Span(line.lines), AnchorKind::Passage)?);
                let mut named = intake.finish(named)?;
                let Some(passage) = named.pop() else { return Ok(()) };
                let taken = PassageToLearn {
                    id: new_id(),
                    key: published_key(self.project, &line.id),
                    reach: entry.reach(self.project)?,
                    passage,
                    named,
                    is_instruction: false,
                    guards: Vec::new(),
                    at: None,
                    twin_digests: vec![twin_digest(&text)],
                    erasure_digests: vec![service.records.erasure_digest(&text)],
                    text,
                };
                let decided = service.writer.submit(&self.call, Submission::new(Command::TakeUp(Box::new(taken))))?;
                let is_new = decided.outcome == Outcome::Added;
                *if is_new { &mut report.learned } else { &mut report.known } += 1;
                report.instructions += usize::from(is_new && entry.rule);
                service.embeddings.wake();
                let Some(id) = decided.subject else { return Ok(()) };
                (id, offer)
            }
        };
        offer.guards = offer.guards.map(|guards| intake.guards(guards, &[])).transpose()?;
        let reason = match known {
            Some(known) if known.kind == Kind::Rule => {
                format!("this rule is published in {}, and has changed there", line.path)
            }
            _ => format!("{} publishes this as a rule", line.path),
        };
        self.offer(id, offer, reason)
    }

    fn offer(&self, id: Id, offer: Revision, reason: String) -> Result<()> {
        let is_due = |own: Learning| {
            own.stream == self.call.caller.user.stream() && (own.open_offer().is_some() || own.is_new_offer(&offer))
        };
        if self.service.records.views().store.learning(id)?.is_some_and(is_due) {
            self.service.writer.submit(&self.call, Submission::new(Command::Offer(id, offer, reason)))?;
        }
        Ok(())
    }

    fn withdraw(&self, line: &str) -> Result<()> {
        let known = self.service.learning_of(&self.place, self.project, line)?;
        known.map_or(Ok(()), |known| self.offer(known.id, Revision::default(), String::new()))
    }

    fn withdraw_deleted(&self) -> Result<()> {
        self.publication.deleted().try_for_each(|line| self.withdraw(line))
    }
}
