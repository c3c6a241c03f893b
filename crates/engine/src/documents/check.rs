//! Checks a checkout's documents, and its project's learnings, against its code.

use std::path::Path;

use tacit_access::{Error, Result};
use tacit_documents::{CheckReport, Checker, LearningCheck, documents_to_check};
use tacit_knowledge::identity::published_line_of;
use tacit_knowledge::{Learning, Visible};
use tacit_ledger::Call;
use tacit_recall::one_line;
use tacit_sources::CitationError;

use crate::documents::Documents;

impl Documents {
    pub fn check(
        &self,
        call: &Call,
        folder: Option<&Path>,
        paths: &[String],
        since: Option<&str>,
    ) -> Result<CheckReport> {
        let mut place = self.places.place_to_read(call, folder)?;
        let root = place.root_or_folder()?;
        place.root = Some(root.clone());
        let (view, git, mut report) =
            (self.places.source_cache.view(&root, place.began), root.git(), CheckReport::default());
        git.ensure_readable()?;
        let base = |since: &str| {
            git.commit(since)
                .and_then(|since| git.merge_base(&since, "HEAD"))
                .ok_or_else(|| Error::UnknownRevision(since.into()))
        };
        let since = since.map(base).transpose()?;
        if git.commit("HEAD").is_none() {
            report.notices.push("there is no Git history here, so only what is plainly missing is found".into());
        } else if git.is_shallow() {
            report.notices.push("this clone is shallow, so less is found: fetch its whole history".into());
        }

        let checker = Checker::new(view, since.clone());
        // Changes that may be harmless are reported only with `since`, where the branch's author can judge them.
        let checker = if since.is_some() { checker } else { checker.without_unspecific() };
        let outside = |path: &String| CitationError::Outside { path: path.clone(), root: root.path.clone() };
        let named = paths
            .iter()
            .map(|path| Ok(place.path_from_root(path).ok_or_else(|| outside(path))?))
            .collect::<Result<Vec<_>>>()?;
        let studies = place
            .machine
            .studies
            .iter()
            .filter(|study| paths.is_empty() && !study.is_left_out && Some(study.project) == place.project());
        let studied = Vec::from_iter(studies.map(|study| study.path.as_deref()));
        let mut documents = documents_to_check(&root, checker.files(), &named, &studied)
            .map_err(|at| Error::NoDocuments(paths[at].clone()))?;
        if paths.is_empty() {
            let imported = checker.imported_by(&documents);
            documents.extend(imported);
            documents.sort_by(|one, other| one.path.cmp(&other.path));
            documents.dedup_by(|one, other| one.path == other.path);
        }
        documents.retain(|document| call.caller.is_person() || !place.hides(&document.path));
        report.add_documents(&checker, documents, &named);
        let outdated_lines = tacit_publishing::check(&mut report, view, since.as_deref(), paths.is_empty());

        let check = LearningCheck {
            view,
            project: place.project(),
            since: since.as_deref(),
            only_studied: !paths.is_empty(),
            quote: |text| one_line(text, 160),
        };
        let viewer = place.viewer();
        // The finding on its published line says it.
        let has_outdated_line = |learning: &Learning| {
            let taken_up =
                place.project().zip(learning.key.as_ref()).and_then(|(own, key)| published_line_of(own, key));
            outdated_lines.contains(taken_up.unwrap_or(&learning.id.short()))
        };
        let visible = |id| -> Result<_> {
            let learning = self.records.views().store.learning(id)?.filter(|learning| !has_outdated_line(learning));
            Ok(learning.and_then(|learning| viewer.learning(learning)).map(Visible::into_inner))
        };
        let perishable = self.records.views().store.perishable()?;
        let learnings = perishable.into_iter().filter_map(|id| visible(id).transpose());
        report.add_learnings(&check, learnings, |id| self.records.was_confirmed(id))?;
        report.findings.iter_mut().for_each(|finding| finding.message = tacit_redact::mask(&finding.message).text);
        Ok(report)
    }
}
