//! Anchoring a learning again, once its sources have changed or its text has been read.

use super::edit::{cited, revised};
use super::{Decision, State, writable};
use crate::{Anchor, Caller, Channel, Citation, Confirmation, Id, Kind, Refusal, Revision, Role, Switch};

/// The most fingerprints that one anchor accepts. Beyond this the oldest is dropped.
const MOST_ACCEPTED: usize = 16;

/// Anyone may say that a learning still holds. Only a person may reword what a person stated.
pub fn confirm<S: State>(state: &S, caller: &Caller, id: Id, confirmation: Confirmation) -> Result<Decision, S::Error> {
    let learning = writable(state, caller, id)?;
    // The daemon needs no consent here, because it only upgrades fingerprints.
    if !caller.is_person() && (caller.role, caller.channel) != (Role::Tool, Channel::Daemon) {
        state.machine().consent.require(Switch::Remember)?;
    }
    if !learning.is_active() {
        return Err(Refusal::NotInUse { id, status: learning.status }.into());
    }
    let reworded = revised(&learning, Revision { text: confirmation.text, ..Revision::default() });
    if reworded.is_some() && (learning.is_stated() || learning.kind == Kind::Rule) {
        caller.must_be_person("reword a rule or what a person stated")?;
    }
    let anchored = cited(&learning.anchors, confirmation.added, |anchor| confirmation.dropped.contains(anchor))?;
    Ok(Decision::about(&learning, reworded.into_iter().chain(anchored)))
}

/// The new citation, extended to accept the fingerprints of the earlier anchor too.
pub fn with_earlier_fingerprints(earlier: &Anchor, mut citation: Citation) -> Citation {
    let accepted = &mut citation.anchor.accepted;
    let kept: Vec<_> = earlier.accepted.iter().filter(|fingerprint| !accepted.contains(fingerprint)).cloned().collect();
    accepted.splice(..0, kept);
    accepted.drain(..accepted.len().saturating_sub(MOST_ACCEPTED));
    citation
}
