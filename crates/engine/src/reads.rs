//! The reads that callers can ask for, and who may see what.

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

use tacit_knowledge::{Id, Learning, Observation, Recorded, Refusal, Switch};
use tacit_recall::Edge;

use crate::place::Place;
use crate::{Call, Checked, Cited, Engine, Error, Result};

pub struct Why {
    pub learning: Checked,
    /// Every event about it, oldest first.
    pub history: Vec<Recorded>,
    /// The observations that it lists as evidence, as far as the caller may see them here.
    pub observations: Vec<Observation>,
    pub cited: Vec<Cited>,
    pub edges: Vec<Edge>,
}

impl Engine {
    pub fn why(&self, call: &Call, folder: Option<&Path>, id: &str) -> Result<Why> {
        let place = self.place(folder)?;
        let learning = self.visible(call, &place, id)?;
        let history = self.history(learning.id)?;
        let mut observations =
            self.observations(learning.weight.evidence.iter().filter_map(|evidence| evidence.observation()))?;
        // A fix travels without its evidence, unless that was trimmed for the journey.
        observations.retain(|seen| {
            call.caller.is_person() || call.caller.shares(learning.stream) || seen.project == place.project()
        });
        let (edges, _) = self.searching(call, &place, &Query::of(""), |search| search.edges(&learning))?;
        let learning = Checked::new(learning, &self.views.read().store, &self.viewpoint(&place))?;
        let mut cited = self.cited(&learning, &history, &place);
        // What a file says now is not for an agent in another project.
        let is_foreign =
            |cited: &&mut Cited| !call.caller.is_person() && Some(cited.citation.anchor.project) != place.project();
        cited.iter_mut().filter(is_foreign).for_each(|cited| cited.change = None);
        Ok(Why { learning, history, observations, cited, edges })
    }

    /// The learning whose id starts with `prefix`, if the caller may see it here.
    pub(crate) fn visible(&self, call: &Call, place: &Place, prefix: &str) -> Result<Learning> {
        self.may_read_knowledge(call)?;
        let learning = Some(self.find(call, prefix)?).filter(|learning| self.may_show(call, place, learning));
        Ok(learning.ok_or_else(|| Refusal::Unknown(prefix.into()))?)
    }

    /// A person sees all of their memory. Nobody else sees what was learned in a private project from outside it, or
    /// a lesson that could do harm.
    pub(crate) fn may_show(&self, call: &Call, place: &Place, learning: &Learning) -> bool {
        call.caller.is_person()
            || (place.machine.may_cross(&learning.origin, place.project())
                && self.objection_to(learning, place.root.as_ref()).is_none())
    }

    /// The events about a learning or an observation that this engine's user may read, oldest first.
    pub(crate) fn history(&self, subject: Id) -> Result<Vec<Recorded>> {
        let (mut events, caller) = (self.log.about(subject)?, self.own_call().caller);
        events.retain(|event| caller.may_read(event.envelope.cursor.stream));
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
        let store = &self.views.read().store;
        Ok(Checked::new(store.learning(id)?.ok_or(Refusal::WasErased)?, store, &self.viewpoint(place))?)
    }

    /// The learning whose id starts with `prefix`.
    pub(crate) fn find(&self, call: &Call, prefix: &str) -> Result<Learning> {
        let prefix = prefix.trim().trim_matches(['[', ']']).to_lowercase();
        if prefix.is_empty() {
            return Err(Refusal::Empty { what: "the id" }.into());
        }
        let store = &self.views.read().store;
        let readable =
            store.with_prefix(&prefix).filter(|l| l.as_ref().map_or(true, |l| call.caller.may_read(l.stream)));
        let mut found = readable.take(5).collect::<tacit_store::Result<Vec<_>>>()?;
        match found.len() {
            0 => Err(Refusal::Unknown(prefix).into()),
            1 => Ok(found.remove(0)),
            _ => Err(Error::Ambiguous { prefix, ids: found.iter().map(|learning| learning.id).collect() }),
        }
    }

    /// A person needs no switch to see their own memory. Showing it to anyone else is `use`.
    pub(crate) fn may_read_knowledge(&self, call: &Call) -> Result<()> {
        if call.caller.is_person() { Ok(()) } else { Ok(self.machine().consent.require(Switch::Use)?) }
    }
}
