//! Lets a caller look through what is known: lists, searches, evidence and history.

mod cited;
mod events;
mod locate;

pub use self::cited::AnchorEvidence;
pub use self::locate::FileAnchors;

use std::path::Path;
use std::sync::Arc;

use tacit_access::{Error, Place, Places, Records, Result, Searcher};
use tacit_knowledge::{Bank, Id, Learning, Observation, Visible, VisibleEvent};
use tacit_ledger::Call;
use tacit_recall::{
    BoundFilter, Candidate, CauseGraph, CheckedLearning, Edge, Filter, LearningPage, Paging, Query, list,
};

use crate::settings::EngineSettings;

pub struct Provenance {
    pub learning: CheckedLearning,
    /// Every event about it, oldest first.
    pub history: Vec<VisibleEvent>,
    /// The observations that it lists as evidence, as far as the caller may see them here.
    pub observations: Vec<Visible<Observation>>,
    pub cited: Vec<AnchorEvidence>,
    /// For a person: the version of the code that `cited` shows.
    pub sources: Option<Id>,
    pub edges: Vec<Edge>,
}

/// Lists, searches and explains learnings, and reads the log. It changes no learning.
pub struct Browsing {
    pub(crate) settings: Arc<EngineSettings>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) searcher: Arc<Searcher>,
}

impl Browsing {
    pub fn why(&self, call: &Call, folder: Option<&Path>, id: &str) -> Result<Provenance> {
        let place = self.places.place(call, folder)?;
        let learning = self.places.visible(&place, id)?;
        let (viewer, history) = (place.viewer(), self.records.history(learning.id)?);
        let seen =
            self.records.observations(learning.weight.evidence.iter().filter_map(|evidence| evidence.observation()))?;
        let (edges, _) = self.searcher.searching(call, &place, &Query::of(""), |search| search.edges(&learning))?;
        // This comes before the diffs, so that it is never newer than what the person is shown.
        let sources = (!viewer.is_agent()).then(|| self.places.sources_version(&place, &learning)).transpose()?;
        let checked =
            CheckedLearning::new(learning.clone(), &self.records.views().store, &self.places.environment(&place))?;
        let mut cited = self.cited(&checked, &history, &place);
        // An agent must not see the present content of another project's files.
        let is_foreign =
            |cited: &&mut AnchorEvidence| viewer.is_agent() && Some(cited.citation.anchor.project) != place.project();
        cited.iter_mut().filter(is_foreign).for_each(|cited| cited.change = None);
        Ok(Provenance {
            observations: seen.into_iter().filter_map(|seen| viewer.evidence(&checked.learning, seen)).collect(),
            history: history.into_iter().map(|event| viewer.event(event, Some(&learning))).collect(),
            learning: checked,
            cited,
            sources,
            edges,
        })
    }

    pub fn list(&self, call: &Call, folder: Option<&Path>, filter: &Filter, paging: Paging) -> Result<LearningPage> {
        let place = self.places.place_to_read(call, folder)?;
        Ok(list(&self.records.views().store, &self.places.environment(&place), &sieve(filter, &place)?, paging)?)
    }

    /// The best matches, however weak, with a notice for anything that limited the search.
    pub fn search(
        &self,
        call: &Call,
        folder: Option<&Path>,
        query: &str,
        filter: &Filter,
        limit: usize,
    ) -> Result<(Vec<CheckedLearning>, Vec<String>)> {
        let place = self.places.place_to_read(call, folder)?;
        let sieve = sieve(filter, &place)?;
        self.searcher.searching(call, &place, &Query::of_search(query), |search| {
            let is_as_fresh = |learning: &Learning| {
                CheckedLearning::new(learning.clone(), search.store, search.environment)
                    .map(|now| sieve.passes_freshness(now.freshness()))
            };
            let keep = |learning: &Learning, candidate: &Candidate| {
                Ok((!filter.related_only || search.is_related(candidate))
                    && sieve.passes(learning)
                    && (!sieve.asks_for_freshness() || is_as_fresh(learning)?))
            };
            search.best_among(filter.bank.as_ref(), limit, |partition| sieve.passes_partition(partition), keep)
        })
    }

    pub fn graph(&self, call: &Call, folder: Option<&Path>, bank: Option<&str>) -> Result<CauseGraph> {
        call.caller.must_be_person("see the whole graph")?;
        let (place, bank) = (self.places.place(call, folder)?, bank.map(Bank::parse).transpose()?);
        Ok(CauseGraph::of(
            &self.records.views().store,
            &self.places.environment(&place),
            &self.settings.curation.taxonomy,
            bank,
        )?)
    }
}

fn sieve<'a>(filter: &'a Filter, place: &Place) -> Result<BoundFilter<'a>> {
    filter.at(&place.viewer(), &place.machine, place.project()).map_err(Error::UnknownProject)
}
