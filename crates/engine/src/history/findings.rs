//! What the history shows: the mistakes that keep coming back, and the corrections that were given more than once.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tacit_access::{Place, Result};
use tacit_conversation::{PossibleCorrection, RepeatedCorrection, SentenceMeaning, repeated_corrections};
use tacit_language::{CorrectionCandidate, LIKELY_CORRECTION};
use tacit_ledger::Call;
use tacit_recall::CheckedLearning;

use super::History;

/// A project's sentences are each embedded and compared with all the others, so only the likeliest are taken.
const MOST_COMPARED: usize = 1_000;

pub struct Findings {
    pub mistakes: Vec<CheckedLearning>,
    pub corrections: Vec<RepeatedCorrection>,
}

impl History {
    pub fn findings(
        &self,
        call: &Call,
        folder: Option<&Path>,
        all: bool,
        sentences: Vec<PossibleCorrection>,
    ) -> Result<Findings> {
        call.caller.must_be_person("learn from past conversations")?;
        let mut corrections = Vec::new();
        for (place, sentences) in self.by_project(call, sentences) {
            corrections.extend(self.corrections(&place, sentences));
        }
        let dismissed = self.tallies.dismissed_corrections([]);
        let is_dismissed = |said: &PossibleCorrection| dismissed.contains(&self.records.erasure_digest(&said.text));
        corrections.retain(|correction| !correction.said.iter().any(is_dismissed));
        corrections.sort_by_key(|correction| Reverse(correction.conversations));
        Ok(Findings { mistakes: self.mistakes(&self.places.place(call, folder)?, all)?, corrections })
    }

    pub fn dismiss(&self, call: &Call, texts: &[String]) -> Result<()> {
        call.caller.must_be_person("dismiss a correction")?;
        self.tallies.dismissed_corrections(texts.iter().map(|text| self.records.erasure_digest(text)));
        Ok(())
    }

    fn mistakes(&self, place: &Place, all: bool) -> Result<Vec<CheckedLearning>> {
        let (views, environment, mut mistakes) = (self.records.views(), self.places.environment(place), Vec::new());
        for lesson in views.store.lessons() {
            let lesson = lesson?;
            let is_wanted = all || lesson.occurrences.projects.contains(&place.project());
            if is_wanted && lesson.is_active() && lesson.occurrences.is_recurring() && environment.shows(&lesson) {
                mistakes.push(CheckedLearning::new(lesson, &views.store, &environment)?);
            }
        }
        mistakes.retain(|mistake| !mistake.freshness().is_outdated());
        mistakes.sort_by_key(|one| {
            Reverse((one.learning.occurrences.conversations, one.learning.occurrences.wasted_calls))
        });
        Ok(mistakes)
    }

    fn by_project(&self, call: &Call, sentences: Vec<PossibleCorrection>) -> Vec<(Place, Vec<PossibleCorrection>)> {
        let mut by_root: BTreeMap<PathBuf, Vec<PossibleCorrection>> = BTreeMap::new();
        sentences.into_iter().for_each(|said| by_root.entry(said.root.clone()).or_default().push(said));
        let mut projects: Vec<(Place, Vec<PossibleCorrection>)> = Vec::new();
        for (root, sentences) in by_root {
            let Ok(place) = self.places.place(call, Some(&root)) else { continue };
            match projects.iter_mut().find(|(other, _)| self.places.is_same_project(other, &place)) {
                Some((_, all)) => all.extend(sentences),
                None => projects.push((place, sentences)),
            }
        }
        projects
    }

    fn corrections(&self, place: &Place, mut sentences: Vec<PossibleCorrection>) -> Vec<RepeatedCorrection> {
        sentences.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        sentences.truncate(MOST_COMPARED);
        let (views, viewer) = (self.records.views(), place.viewer());
        let rules = views.store.active_rules().flatten();
        let rules = rules.filter(|rule| rule.reach.includes(place.project()) && viewer.sees(rule));
        let vector = |text: &str| self.embeddings.of_query(text, None).vector;
        let rules = rules.map(|rule| SentenceMeaning::new(&rule.text, vector(&rule.text).map(|(_, vector)| vector)));
        let with_meaning = |said: PossibleCorrection| {
            let vector = vector(&said.text);
            let embedded = vector.as_ref().map(|(space, vector)| (space.model.embedder.identity(), &vector[..]));
            let chance = CorrectionCandidate::with_chance(&said.text, said.chance).chance(embedded);
            let meaning = SentenceMeaning::new(&said.text, vector.map(|(_, vector)| vector));
            (chance >= LIKELY_CORRECTION).then_some((PossibleCorrection { chance, ..said }, meaning))
        };
        repeated_corrections(&Vec::from_iter(sentences.into_iter().filter_map(with_meaning)), &Vec::from_iter(rules))
    }
}
