//! What a person had before them when they asked for a write, and whether that is still so.

use tacit_knowledge::{Citation, Id, Learning, Refusal};
use tacit_sources::CheckoutRoot;

use crate::place::Place;
use crate::places::Places;
use crate::{Result, citation_of};

/// A field that is not set is not checked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen {
    /// [`Learning::revision`].
    pub revision: Option<u64>,
    /// [`Places::sources_version`].
    pub sources: Option<Id>,
}

impl Places {
    /// A digest of what now stands in the place of the learning's outdated anchors.
    pub fn sources_version(&self, place: &Place, learning: &Learning) -> Result<Id> {
        let mut parts = Vec::new();
        for anchor in &learning.anchors {
            let now = self.standing(place, anchor);
            let checkout = place.checkout_of(anchor.project).filter(|_| now.freshness.is_outdated());
            let Some(root) = checkout.map(CheckoutRoot::from) else { continue };
            let text = citation_of(anchor, &self.records.history(learning.id)?).map(|(_, cited)| cited.text.clone());
            let earlier = Citation { anchor: anchor.clone(), text: text.unwrap_or_default(), partial: true };
            let again = self.source_cache.view(&root, place.began).cite_again(&earlier, &now).ok();
            parts.push(anchor.to_string().into_bytes());
            parts
                .extend(again.into_iter().flat_map(|again| again.anchor.accepted).map(|fingerprint| fingerprint.value));
        }
        Ok(Id::derive(&Vec::from_iter(parts.iter().map(Vec::as_slice))))
    }

    /// Refuses to vouch for code that the person has not seen. Call it after the new anchors are made, so that a change
    /// in between is caught.
    pub fn check_sources(&self, place: &Place, learning: &Learning, seen: Seen) -> Result<()> {
        match seen.sources {
            Some(sources) if sources != self.sources_version(place, learning)? => {
                Err(Refusal::SourcesChanged(learning.id).into())
            }
            _ => Ok(()),
        }
    }
}
