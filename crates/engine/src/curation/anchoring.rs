//! Anchors a lesson to the scripts and files that it depends on.

use tacit_access::{Error, Result};
use tacit_intake::{ConfirmMode, Intake};
use tacit_knowledge::{AnchorKind, Citation, Command, Confirmation, Id};
use tacit_ledger::Submission;

use crate::curation::Curator;

impl Curator {
    /// Anchors a project's fix to the scripts that it runs, and to the existence of the project's files that it names.
    /// A fix that already has anchors has just worked again, so they are confirmed as they are now.
    pub(crate) fn anchor_drawn(&self, id: Id) -> Result<()> {
        let (machine, call) = (self.records.machine(), self.principal.assessor_call());
        let learning = self.records.views().store.learning(id)?;
        let Some(learning) = learning
            .filter(|learning| learning.is_active() && learning.reach.project().is_some() && !learning.is_stated())
        else {
            return Ok(());
        };
        let seen = self
            .records
            .observations(learning.weight.evidence.iter().filter_map(|evidence| evidence.observation()).next_back())?;
        let is_its = |checkout: &&tacit_knowledge::Checkout| seen.iter().any(|seen| seen.checkout == Some(checkout.id));
        let checkout = learning.reach.project().and_then(|project| machine.checkouts_of(project).find(is_its));
        let Some(Ok(place)) = checkout.map(|checkout| self.places.place(&call, Some(&checkout.root))) else {
            return Ok(());
        };
        let mut intake = Intake::new(&self.write_path, &call, place);
        let confirmation = if learning.anchors.is_empty() {
            let scripts = intake
                .place
                .root
                .iter()
                .flat_map(|root| self.places.scripts_run_by(&learning, root))
                .collect::<Vec<_>>();
            let mut added: Vec<Citation> =
                scripts.into_iter().flat_map(|script| intake.resolve(&[script])).flatten().collect();
            let named = intake.naming(&learning.text, None).named.into_iter();
            let own = named
                .filter(|named| named.is_own && named.citation.anchor.kind == AnchorKind::Existence)
                .map(|named| named.citation);
            let own: Vec<Citation> =
                own.filter(|one| added.iter().all(|script| script.anchor.part != one.anchor.part)).collect();
            added.extend(own);
            Ok(Confirmation { added: intake.finish(added)?, ..Confirmation::default() })
        } else {
            intake.anchors_anew(&learning, ConfirmMode::SameWordsWithoutGone)
        };
        let Some(confirmation) = confirmation.ok().filter(|one| !one.added.is_empty() || !one.dropped.is_empty())
        else {
            return Ok(());
        };
        match self.writer.submit(&call, Submission::new(Command::Confirm(id, confirmation))) {
            Ok(_) | Err(Error::Refused(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }
}
