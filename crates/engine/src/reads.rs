//! The reads that callers can ask for.

mod filter;
mod list;
mod query;
mod recall;
mod search;
mod summary;

pub use filter::Filter;
pub use list::{Page, Paging};
pub(crate) use query::Query;
pub use recall::Question;
pub(crate) use recall::{Following, Lately};
pub use summary::Summary;

use std::path::Path;

use tacit_knowledge::{Event, Id, Learning, Observation, Recorded, Refusal, Visible, VisibleEvent};
use tacit_recall::Edge;

use crate::place::Place;
use crate::{Call, Checked, Cited, Engine, Error, Result};

pub struct Why {
    pub learning: Checked,
    /// Every event about it, oldest first.
    pub history: Vec<VisibleEvent>,
    /// The observations that it lists as evidence, as far as the caller may see them here.
    pub observations: Vec<Visible<Observation>>,
    pub cited: Vec<Cited>,
    pub edges: Vec<Edge>,
}

impl Engine {
    pub fn why(&self, call: &Call, folder: Option<&Path>, id: &str) -> Result<Why> {
        let place = self.place(call, folder)?;
        let learning = self.visible(&place, id)?;
        let (viewer, history) = (place.viewer(), self.history(learning.id)?);
        let seen = self.observations(learning.weight.evidence.iter().filter_map(|evidence| evidence.observation()))?;
        let (edges, _) = self.searching(call, &place, &Query::of(""), |search| search.edges(&learning))?;
        let checked = Checked::new(learning.clone(), &self.ledger.views().store, &self.viewpoint(&place))?;
        let mut cited = self.cited(&checked, &history, &place);
        // What a file says now is not for an agent in another project.
        let is_foreign =
            |cited: &&mut Cited| viewer.is_agent() && Some(cited.citation.anchor.project) != place.project();
        cited.iter_mut().filter(is_foreign).for_each(|cited| cited.change = None);
        Ok(Why {
            observations: seen.into_iter().filter_map(|seen| viewer.evidence(&checked.learning, seen)).collect(),
            history: history.into_iter().map(|event| viewer.event(event, Some(&learning))).collect(),
            learning: checked,
            cited,
            edges,
        })
    }

    /// The learning whose id starts with `prefix`, if the caller may see it here.
    pub(crate) fn visible(&self, place: &Place, prefix: &str) -> Result<Learning> {
        let viewpoint = self.viewpoint(place);
        viewpoint.viewer.may_look()?;
        self.find_among(prefix, |learning| viewpoint.shows(learning))
    }

    /// The events about a learning or an observation that this engine's user may read, oldest first. They name
    /// projects by the ids that those have now.
    pub(crate) fn history(&self, subject: Id) -> Result<Vec<Recorded>> {
        let (mut events, caller) = (self.ledger.log().about(subject)?, self.own_call().caller);
        events.retain(|event| caller.may_read(event.envelope.cursor.stream));
        let machine = self.machine();
        let projects = events.iter_mut().flat_map(|event| &mut event.body).flat_map(Event::projects_mut);
        projects.for_each(|project| *project = machine.current(*project));
        Ok(events)
    }

    pub(crate) fn observations(&self, ids: impl IntoIterator<Item = Id>) -> Result<Vec<Observation>> {
        let mut observations = Vec::new();
        for id in ids {
            observations.extend(self.history(id)?.into_iter().find_map(tacit_knowledge::Recorded::into_observation));
        }
        Ok(observations)
    }

    /// A learning that has just been written, as it stands in `place`.
    pub(crate) fn checked(&self, id: Id, place: &Place) -> Result<Checked> {
        let store = &self.ledger.views().store;
        Ok(Checked::written(store.learning(id)?.ok_or(Refusal::WasErased)?, store, &self.viewpoint(place))?)
    }

    /// The learning whose id starts with `prefix`, for a caller who is about to change it.
    pub(crate) fn find(&self, call: &Call, prefix: &str) -> Result<Learning> {
        let viewer = self.place(call, None)?.viewer();
        self.find_among(prefix, |learning| viewer.may_reach(learning))
    }

    fn find_among(&self, prefix: &str, is_seen: impl Fn(&Learning) -> bool) -> Result<Learning> {
        let prefix = prefix.trim().trim_matches(['[', ']']).to_lowercase();
        if prefix.is_empty() {
            return Err(Refusal::Empty { what: "the id" }.into());
        }
        let store = &self.ledger.views().store;
        let readable = store.with_prefix(&prefix).filter(|l| l.as_ref().map_or(true, &is_seen));
        let mut found = readable.take(5).collect::<tacit_store::Result<Vec<_>>>()?;
        match found.len() {
            0 => Err(Refusal::Unknown(prefix).into()),
            1 => Ok(found.remove(0)),
            _ => Err(Error::Ambiguous { prefix, ids: found.iter().map(|learning| learning.id).collect() }),
        }
    }
}
