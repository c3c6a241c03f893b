//! Brings a study's learnings in step with its documents, as they are in one checkout.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use tacit_access::{Error, LedgerError, Place, Result};
use tacit_classify::leans_on_its_date;
use tacit_documents::{Checker, Document, DocumentFinding, Problem, selection, written_at};
use tacit_intake::Intake;
use tacit_knowledge::identity::published_line_of;
use tacit_knowledge::{
    AnchorPart, AnchorState, Caller, Channel, Command, Digest, Freshness, Learning, Outcome, PassageToLearn, Reach,
    Study, erasure_digest, twin_digest,
};
use tacit_ledger::{Call, Submission, new_id};
use tacit_publishing::Publication;
use tacit_sources::{CheckoutRoot, CheckoutView, is_present};

use crate::documents::study::StudiedDocument;
use crate::documents::{Documents, StudiedContents};

/// The most documents whose content is cached. Beyond this the cache is cleared.
const MOST_READ: usize = 20_000;

struct DocumentReader<'a> {
    service: &'a Documents,
    call: &'a Call,
    study: &'a Study,
    view: CheckoutView<'a>,
    intake: Intake<'a>,
    checker: Option<Checker<'a>>,
    branch_tips: Option<Vec<String>>,
}

impl Documents {
    /// Also reports each document that is gone, if anything was retired with it.
    pub(crate) fn read_documents(
        &self,
        place: &Place,
        study: &Study,
        documents: &[Document],
        read: &mut StudiedContents,
    ) -> Result<Vec<StudiedDocument>> {
        let call = Call::new(Caller { channel: Channel::Study, ..self.principal.own_call().caller });
        let (root, checkout) =
            (place.root_or_folder()?, place.checkout.as_ref().map_or(study.project, |checkout| checkout.id));
        let (view, intake) =
            (self.places.source_cache.view(&root, place.began), Intake::new(&self.write_path, &call, place.clone()));
        let mut reader =
            DocumentReader { service: self, call: &call, study, view, intake, checker: None, branch_tips: None };
        if read.len() > MOST_READ {
            read.clear();
        }
        // While the published files cannot be read, none of their lines counts as gone.
        let publication = Publication::read(view).ok();
        let is_published = |line: &str| publication.as_ref().is_none_or(|all| all.line(line).is_some());
        let mut reports = Vec::new();
        let machine = self.records.machine();
        let is_left_out = |document: &Document| machine.leaves_out(study, &document.path);
        for document in documents.iter().filter(|document| !place.hides(&document.path) && !is_left_out(document)) {
            if self.shutdown.is_requested() {
                return Err(LedgerError::Stopping.into());
            }
            let (mut report, known) =
                (StudiedDocument { path: document.path.clone(), ..Default::default() }, reader.known(&document.path)?);
            let (name, content) = ((checkout, document.path.clone()), view.content(&document.path).unwrap_or_default());
            if read.get(&name).is_none_or(|(earlier, _)| *earlier != content) {
                read.remove(&name);
                let keys = reader.learn(document, &known, &mut report)?;
                // A passage that was left out may become true again, so read this document next time even if unchanged.
                let content = if report.outdated == 0 { content } else { Digest::default() };
                read.extend(keys.map(|keys| (name.clone(), (content, keys))));
            }
            if let Some((_, keys)) = read.get(&name) {
                let is_given = |key: &String| {
                    keys.contains(key) || published_line_of(study.project, key).is_some_and(&is_published)
                };
                report.retired =
                    reader.retire(known.iter().filter(|known| !known.key.as_ref().is_some_and(is_given)))?;
            }
            reports.push(report);
        }
        self.publishing.take_up_studied(place, study.project, &mut reports)?;

        let cited = self.records.views().store.cited_sources()?;
        let studied = cited
            .keys()
            .filter(|source| source.project == study.project)
            .filter_map(|source| Document::at(&source.path));
        for gone in studied.filter(|document| {
            document.is_chosen_by(selection(study.path.as_deref()))
                && !is_left_out(document)
                && !root.path.join(&document.path).exists()
        }) {
            read.remove(&(checkout, gone.path.clone()));
            let retired = reader.retire(reader.known(&gone.path)?.iter())?;
            reports.extend((retired > 0).then(|| StudiedDocument { path: gone.path, retired, ..Default::default() }));
        }
        self.embeddings.wake();
        reports.iter_mut().for_each(|report| report.project = Some(study.project));
        Ok(reports)
    }
}

impl DocumentReader<'_> {
    /// The active learnings that were studied from the document.
    fn known(&self, path: &str) -> Result<Vec<Learning>> {
        let mut citing = self
            .service
            .records
            .views()
            .store
            .citing(self.study.project, path)
            .collect::<tacit_store::Result<Vec<_>>>()?;
        citing.retain(|learning| learning.passage().is_some_and(|passage| passage.path == path));
        Ok(citing)
    }

    /// Returns the keys of its passages, unless it could not be studied.
    fn learn(
        &mut self,
        document: &Document,
        known: &[Learning],
        report: &mut StudiedDocument,
    ) -> Result<Option<BTreeSet<String>>> {
        // A PDF is slow to read, and its passages are fresh only while the whole file is the same.
        let is_same_pdf = |learning: &Learning| {
            learning.passage().is_some_and(|p| {
                matches!(p.part, AnchorPart::Page(_)) && self.view.standing(p) == AnchorState::default()
            })
        };
        if !known.is_empty() && known.iter().all(is_same_pdf) {
            report.known = known.len();
            return Ok(Some(known.iter().filter_map(|learning| learning.key.clone()).collect()));
        }
        let passages = match tacit_documents::study(document, self.view) {
            Ok(passages) => passages,
            Err(why) => {
                report.problem = Some(why.to_string());
                return Ok(None);
            }
        };
        let (mut keys, mut submissions, mut offers) = (BTreeSet::new(), Vec::new(), Vec::new());
        let (findings, blame) = (self.findings(document), OnceCell::new());
        let known = BTreeMap::from_iter(known.iter().filter_map(|learning| Some((learning.key.as_ref()?, learning))));
        for taught in passages {
            let text = tacit_redact::mask(&taught.text).text;
            let reach = taught.reach(self.study).unwrap_or_else(|why| {
                report.problem = Some(format!("it is taken to be about the whole project, since {why}"));
                Reach::Project(self.study.project)
            });
            let key = tacit_knowledge::identity::study_key(self.study.project, &document.path, &reach, &text);
            let known = known.get(&key).copied();
            if let AnchorPart::Span(lines) = taught.passage.anchor.part {
                let from = &findings[findings.partition_point(|finding| finding.line < lines.first)..];
                let own = &from[..from.partition_point(|finding| finding.line <= lines.last)];
                if self.is_left_out(own, known)? {
                    report.outdated += 1;
                    continue;
                }
            }
            keys.insert(key.clone());
            let named = if known.is_some() {
                Vec::new()
            } else {
                self.intake.naming(&taught.own_words, Some(document.folder())).named
            };
            let named =
                named.into_iter().map(|named| named.citation).filter(|citation| citation.anchor.path != document.path);
            let mut named = self.intake.finish(named.chain([taught.passage]).collect())?;
            let Some(passage) = named.pop() else { continue };
            let is_instruction = taught.is_instruction;
            let earlier = Vec::from_iter(taught.other_wordings.iter().map(|other| tacit_redact::mask(other).text));
            let erasure_key = self.service.records.log().erasure_key();
            let twin_digests = earlier.iter().chain([&text]).map(|text| twin_digest(text)).collect();
            let erasure_digests = earlier.iter().chain([&text]).map(|text| erasure_digest(erasure_key, text)).collect();
            let at = (known.is_none() && leans_on_its_date(&text))
                .then(|| written_at(self.view, &passage.anchor, &blame))
                .flatten();
            let guards = if is_instruction {
                self.intake.guards_named_in(&taught.own_words, Some(document.folder()))
            } else {
                Vec::new()
            };
            let studied = PassageToLearn {
                id: new_id(),
                key,
                text,
                reach,
                passage,
                named,
                is_instruction,
                guards,
                at,
                twin_digests,
                erasure_digests,
            };
            submissions.push(Submission::new(Command::Study(Box::new(studied))));
            offers.push(is_instruction);
        }
        for (answer, is_offered) in self.service.writer.submit_all(self.call, submissions)?.into_iter().zip(offers) {
            match answer {
                Ok(decided) if decided.outcome == Outcome::Added => {
                    report.learned += 1;
                    report.instructions += usize::from(is_offered);
                }
                Ok(_) | Err(Error::Refused(tacit_knowledge::Refusal::WasErased)) => report.known += 1,
                Err(error) => return Err(error),
            }
        }
        Ok(Some(keys))
    }

    /// What `check` says of the document, in the order of its lines.
    fn findings(&mut self, document: &Document) -> Vec<DocumentFinding> {
        self.checker.get_or_insert_with(|| Checker::new(self.view, None)).check(document).findings
    }

    /// Whether to leave a passage out, because `check` faults it and its anchors would not show it as outdated.
    fn is_left_out(&self, findings: &[DocumentFinding], known: Option<&Learning>) -> Result<bool> {
        let Some(known) = known.filter(|_| !findings.is_empty()) else { return Ok(!findings.is_empty()) };
        let mut named = known.anchors.iter().filter(|anchor| Some(*anchor) != known.passage());
        if named.any(|anchor| self.view.standing(anchor).freshness.is_outdated()) {
            return Ok(false);
        }
        // A claim whose code has only changed may still be true. Keep it if someone has confirmed it.
        Ok(findings.iter().any(|finding| finding.problem != Problem::Changed)
            || !self.service.records.was_confirmed(known.id)?)
    }

    /// Retires learnings that the document no longer gives, unless another checkout or branch still has them.
    fn retire<'l>(&mut self, learnings: impl Iterator<Item = &'l Learning>) -> Result<usize> {
        let (view, place) = (self.view, &self.intake.place);
        let others: Vec<CheckoutRoot> = place
            .machine
            .checkouts_of(self.study.project)
            .filter(|c| c.root != view.root.path && is_present(c))
            .map(CheckoutRoot::from)
            .collect();
        let mut retiring = Vec::new();
        for learning in learnings.filter(|learning| !learning.is_stated()) {
            let Some(passage) = learning.passage() else { continue };
            let is_in = |root: &CheckoutRoot| {
                !self.service.places.source_cache.view(root, place.began).standing(passage).freshness.is_outdated()
            };
            let goes = match view.standing(passage).freshness {
                // The passage is still there, but now gives a different learning or none.
                Freshness::Fresh => true,
                Freshness::Unchecked => false,
                Freshness::Stale | Freshness::Withdrawn => {
                    let tips = self.branch_tips.get_or_insert_with(|| view.root.git().branch_tips());
                    !others.iter().any(is_in)
                        && !tips.iter().any(|tip| view.held_in(tip, passage, &AnchorState::default()))
                }
            };
            retiring.extend(goes.then(|| Submission::new(Command::Retire(learning.id))));
        }
        let count = retiring.len();
        if count > 0 {
            self.service.writer.submit_all(self.call, retiring)?.into_iter().try_for_each(|answer| answer.map(drop))?;
        }
        Ok(count)
    }
}
