//! Warns of a linter's rule that is broken again and again.
//!
//! The cure is an edit, which is not observed. So the warning only quotes the rule, until an agent explains it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tacit_knowledge::identity::TopicKey;
use tacit_knowledge::limits::start_of;
use tacit_knowledge::{Form, Id, Learning, LearningDraft, Lesson, LessonDetail, Proposal, RejectionReason, Stance};

use super::episode::LONGEST;
use super::history::RunHistory;
use super::lessons::Lessons;
use super::run::Run;
use crate::draft::{LONGEST_ERROR, Placement, placed};
use crate::finding::Finding;
use crate::{Assessment, CurationContext};

const FEWEST_CONVERSATIONS: usize = 3;

impl RunHistory {
    pub(crate) fn propose_warnings(&self, context: &CurationContext, known: &Lessons, assessment: &mut Assessment) {
        let mut broken = BTreeSet::new();
        for failed in self.new_failures() {
            let findings = Finding::all(failed.run.error());
            let findings = findings
                .iter()
                .filter(|one| context.taxonomy.symptom(None, &one.message).is_none_or(|c| c.name != "unformatted"));
            broken.extend(
                findings.filter_map(|one| Some((failed.run.seen.project?, one.rule_signature(), one.signature()?))),
            );
        }
        for (project, rule, signature) in broken {
            let is_here = |learning: &&Learning| learning.reach.includes(Some(project));
            let is_explained = known.with_signature(&rule).filter(is_here).any(Learning::is_active);
            match known.with_signature(&signature).find(is_here) {
                Some(warning) if is_explained && warning.is_active() => {
                    assessment.proposals.push(Proposal::SetAside(warning.id, RejectionReason::Outdone));
                }
                None if !is_explained => {
                    assessment.proposals.extend(self.warning(context, project, &signature).map(Proposal::learn));
                }
                _ => {}
            }
        }
    }

    fn warning(&self, context: &CurationContext, project: Id, signature: &[String]) -> Option<LearningDraft> {
        let failures = self.by_signature.get(signature)?.iter().rev().take(LONGEST).map(|failed| &*failed.run);
        let runs: BTreeMap<Id, &Run> =
            failures.filter(|run| run.seen.project == Some(project)).map(|run| (run.conversation(), run)).collect();
        let mut runs = Some(Vec::from_iter(runs.into_values())).filter(|runs| runs.len() >= FEWEST_CONVERSATIONS)?;
        runs.sort_by_key(|run| run.order);
        let findings = runs.iter().flat_map(|run| Finding::all(run.error()));
        let alike = findings.filter(|one| one.signature().as_deref() == Some(signature));
        let message = shared_part(&Vec::from_iter(alike.map(|one| one.message)))?;
        let (error, name) =
            (start_of(&message, LONGEST_ERROR), commonest(runs.iter().map(|run| run.command().name()))?);
        let text =
            format!("`{name}` keeps failing on the rule `{}`: \"{error}\". Keep to it as you write.", signature[1]);
        let jobs = Vec::from_iter(BTreeSet::from_iter(runs.iter().map(|run| run.job.clone())));
        let detail = LessonDetail::Command { jobs, blamed: Vec::new(), covers_jobs: false };
        let lesson = Lesson { error, signature: signature.into(), detail, ..Lesson::default() };
        Some(LearningDraft {
            evidence: runs.iter().map(|run| run.seen.as_evidence(Stance::Supports)).collect(),
            sightings: runs.iter().map(|run| self.sighting(run)).collect(),
            ..placed(context, &runs[0].seen, Form::Note, text, lesson, Placement::LOCAL, TopicKey::Cure(signature))
        })
    }
}

/// The commonest message, with `…` for the words that no other has, since those are one task's.
fn shared_part(messages: &[String]) -> Option<String> {
    let commonest = commonest(messages.iter().cloned())?;
    let is_shared = |word: &str| messages.iter().filter(|one| one.split(' ').any(|own| own == word)).count() > 1;
    let mut words: Vec<&str> = commonest.split(' ').map(|word| if is_shared(word) { word } else { "…" }).collect();
    words.dedup();
    Some(words.join(" "))
}

/// The shortest of those that come most often.
fn commonest(texts: impl Iterator<Item = String>) -> Option<String> {
    let mut counts = BTreeMap::new();
    texts.for_each(|text| *counts.entry(text).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(text, count)| (*count, Reverse(text.len()))).map(|(text, _)| text)
}
