//! Checks a checkout's instruction files, and its project's learnings, against its code.

use std::path::Path;

use tacit_documents::{Checker, Choice, Document, Finding, Problem, Sort};
use tacit_knowledge::{Anchor, Freshness, Part, Standing};
use tacit_recall::one_line;
use tacit_sources::{CitationError, Look};

use crate::place::Place;
use crate::{Call, Engine, Error, Result};

#[derive(Default)]
pub struct CheckReport {
    pub findings: Vec<Finding>,
    pub documents: Vec<String>,
    pub mentions: usize,
    pub learnings: usize,
    pub notices: Vec<String>,
}

impl Engine {
    pub fn check(
        &self,
        call: &Call,
        folder: Option<&Path>,
        paths: &[String],
        since: Option<&str>,
    ) -> Result<CheckReport> {
        let mut place = self.place_to_read(call, folder)?;
        let root = place.root_or_folder()?;
        place.root = Some(root.clone());
        let (look, git, mut report) = (self.inspector.look(&root, place.began), root.git(), CheckReport::default());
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

        let mut checker = Checker::new(look, since.clone());
        let mut all: Vec<Document> = checker.files().filter_map(Document::at).collect();
        // An ignored file, as `CLAUDE.local.md` often is, is checked when it is asked for by name.
        for document in paths.iter().filter_map(|path| Document::at(&place.path_from_root(path)?)) {
            if !all.contains(&document) && root.path.join(&document.path).is_file() {
                all.push(document);
            }
        }
        all.retain(|document| !root.path.join(&document.path).is_symlink());
        let mut chosen: Vec<&Document> = all
            .iter()
            .filter(|d| paths.is_empty() && d.sort == Sort::Instructions && d.is_chosen_by(Choice::Usual))
            .collect();
        for path in paths {
            let own = place
                .path_from_root(path)
                .ok_or_else(|| CitationError::Outside { path: path.clone(), root: root.path.clone() })?;
            let before = chosen.len();
            chosen.extend(all.iter().filter(|document| document.is_chosen_by(Choice::Path(&own))));
            if chosen.len() == before {
                return Err(Error::NoDocuments(path.clone()));
            }
        }
        for document in chosen {
            let Some((findings, mentions)) = checker.check(document) else {
                report.notices.push(format!("{} was passed over, as it cannot be read as text", document.path));
                continue;
            };
            report.findings.extend(findings);
            report.mentions += mentions;
            report.documents.push(document.path.clone());
        }
        if paths.is_empty() {
            self.check_learnings(call, &place, look, since.as_deref(), &mut report)?;
        }
        report.findings.iter_mut().for_each(|finding| finding.message = tacit_redact::mask(&finding.message).text);
        Ok(report)
    }

    fn check_learnings(
        &self,
        call: &Call,
        place: &Place,
        look: Look,
        since: Option<&str>,
        report: &mut CheckReport,
    ) -> Result<()> {
        let perishable = self.ledger.views().store.perishable()?;
        for id in perishable {
            let Some(learning) =
                self.ledger.views().store.learning(id)?.filter(|learning| call.caller.may_read(learning.stream))
            else {
                continue;
            };
            let own: Vec<&Anchor> =
                learning.anchors.iter().filter(|anchor| Some(anchor.project) == place.project()).collect();
            // A document answers for what was studied from it.
            let is_spoken_for = |passage: &Anchor| {
                report.documents.contains(&passage.path) || look.standing(passage).freshness.is_outdated()
            };
            if own.is_empty() || (!learning.is_stated() && learning.passage().is_some_and(is_spoken_for)) {
                continue;
            }
            report.learnings += 1;
            let is_finding = |(anchor, now): &(&Anchor, Standing)| {
                let has_held = |since: &str| {
                    look.held_in(since, anchor, now)
                        || anchor.branch == look.root.head().branch
                            && anchor.commit.as_ref().is_some_and(|cited| {
                                cited != since && look.root.git().merge_base(cited, since).as_deref() == Some(since)
                            })
                };
                now.freshness.is_outdated() && since.map_or_else(|| !look.is_unmerged(anchor), has_held)
            };
            if let Some((anchor, now)) = own.into_iter().map(|anchor| (anchor, look.standing(anchor))).find(is_finding)
            {
                let fate = if now.freshness == Freshness::Withdrawn { "is gone" } else { "has changed" };
                let message = format!(
                    "{} {fate}, which outdates {}: \"{}\"",
                    now.citation(anchor),
                    id.short(),
                    one_line(&learning.text, 160)
                );
                let (path, part) = now.place(anchor);
                let line = line_of(look, path, part).unwrap_or_default();
                report.findings.push(Finding {
                    path: path.into(),
                    line,
                    column: 0,
                    problem: Problem::LearningOutdated,
                    subject: id.to_string(),
                    message,
                });
            }
        }
        Ok(())
    }
}

fn line_of(look: Look, path: &str, part: &Part) -> Option<u32> {
    match part {
        Part::Span(lines) => Some(lines.first),
        Part::Named(name) => Some(look.reading(path)?.outline().ok()?.find(name).ok()?.lines[0].first),
        Part::File | Part::Page(_) => None,
    }
}
