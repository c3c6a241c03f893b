//! Upgrades the fingerprints of anchors that an earlier release made.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use tacit_access::{Error, Result, citation_of};
use tacit_knowledge::{Anchor, Citation, Command, Confirmation, Id, Learning, Privacy, StreamId};
use tacit_ledger::Submission;
use tacit_sources::{CheckoutRoot, is_present, may_be_upgraded, upgraded};

use crate::watching::SourceWatch;

/// How long a start may wait for it. The watcher upgrades the rest.
const AT_START: Duration = Duration::from_secs(2);

impl SourceWatch {
    /// Runs before the first request, so that a change made just after the start still outdates its learning.
    pub(crate) fn upgrade_anchors_at_start(&self) {
        let began = Instant::now();
        let perishable = self.records.views().store.perishable();
        let in_time = |ids: BTreeSet<Id>| ids.into_iter().take_while(|_| began.elapsed() < AT_START);
        if let Err(error) = perishable.map_err(Error::from).and_then(|ids| self.upgrade_anchors(in_time(ids), began)) {
            tracing::error!(%error, "cannot upgrade the anchors of an earlier release");
        }
    }

    pub(crate) fn upgrade_anchors(&self, learnings: impl Iterator<Item = Id>, began: Instant) -> Result<()> {
        let mut submissions = Vec::new();
        for id in learnings {
            let learning = self.records.views().store.learning(id)?;
            submissions.extend(learning.map(|learning| self.upgrade_of(&learning, began)).transpose()?.flatten());
        }
        if submissions.is_empty() {
            return Ok(());
        }
        self.writer.submit_all(&self.principal.own_call(), submissions)?.into_iter().try_for_each(|answer| match answer
        {
            Ok(_) | Err(Error::Refused(_)) => Ok(()),
            Err(error) => Err(error),
        })
    }

    /// What a team shares is left as it is: one member's checkout cannot say which values the others have.
    fn upgrade_of(&self, learning: &Learning, began: Instant) -> Result<Option<Submission>> {
        if learning.stream != StreamId::User(self.principal.user) {
            return Ok(None);
        }
        let machine = self.records.machine();
        let upgrade = |anchor: &Anchor| {
            // An inferred anchor is sent to a team's server only from the team's own projects.
            let may_be_sent = self.principal.member_access().is_none()
                || !anchor.kind.is_inferred()
                || machine.teams_project(anchor.project).is_some();
            if !may_be_upgraded(anchor) || !may_be_sent || machine.privacy(Some(anchor.project)) == Privacy::Off {
                return None;
            }
            let roots: Vec<CheckoutRoot> =
                machine.checkouts_of(anchor.project).filter(|c| is_present(c)).map(CheckoutRoot::from).collect();
            let looks: Vec<_> = roots.iter().map(|root| self.places.source_cache.view(root, began)).collect();
            Some((anchor.clone(), upgraded(anchor, &looks)?))
        };
        let (dropped, better): (Vec<Anchor>, Vec<Anchor>) = learning.anchors.iter().filter_map(upgrade).unzip();
        if dropped.is_empty() {
            return Ok(None);
        }
        let history = self.records.history(learning.id)?;
        let with_text = |(earlier, anchor): (&Anchor, Anchor)| match citation_of(earlier, &history) {
            Some((_, citation)) => Citation { anchor, ..citation.clone() },
            None => Citation { anchor, text: String::new(), partial: true },
        };
        let added = dropped.iter().zip(better).map(with_text).collect();
        // While it waits for a team's server, the same upgrade is not queued again.
        let values = dropped.iter().flat_map(|anchor| &anchor.accepted).map(|fingerprint| &fingerprint.value[..]);
        let request = Id::derive(&Vec::from_iter([&b"upgrade anchors"[..], &learning.id.0].into_iter().chain(values)));
        let command = Command::Confirm(learning.id, Confirmation { text: None, added, dropped });
        Ok(Some(Submission { command, request: Some(request) }))
    }
}
