//! Events and commands as bytes, for the way between a laptop and its team's server.
//!
//! What only a server can know is left out of a command: a new learning's id, and the digests under its erasure key.

use prost::Message;
use tacit_knowledge::{
    Command, Confirmation, Cursor, Digest, Edit, Id, Label, RecordedEvent, RelayedCommand, Remember, Review,
    ReviewKind, SharedLearning, SharedObservation, Time,
};

use crate::decode::{each, if_set, word};
use crate::stored::relayed::{self, Command as Stored, Plain};
use crate::{decode, encode, stored};

pub fn event_bytes(event: &RecordedEvent) -> (Vec<u8>, Option<Vec<u8>>) {
    (encode::envelope(&event.envelope).encode_to_vec(), event.body.as_ref().map(|b| encode::body(b).encode_to_vec()))
}

/// `None` if this version does not understand it, as for [`command_from`].
pub fn event_from(cursor: Cursor, envelope: &[u8], body: Option<&[u8]>) -> Option<RecordedEvent> {
    let envelope = decode::envelope(cursor, stored::Envelope::decode(envelope).ok()?)?;
    Some(RecordedEvent { envelope, body: if_set(body, |body| decode::body(stored::Body::decode(body).ok()?))? })
}

/// `None` for a command that is never sent to a team.
pub fn command_bytes(relayed: RelayedCommand) -> Option<Vec<u8>> {
    let only_added = |added| encode::cited(added, Vec::new());
    let (learning, command) = match relayed.command {
        Command::Remember(said) => (None, Stored::Remember(remember(*said))),
        Command::Edit(id, edit) => {
            let edit = relayed::Edit {
                revision: Some(encode::revised(edit.revision)),
                citations: edit.citations.map(only_added),
                inferred: edit.inferred.map(only_added),
                anchored: Some(encode::cited(edit.added, edit.dropped)),
                active: edit.active,
            };
            (Some(id), Stored::Edit(edit))
        }
        Command::Forget(id) => (Some(id), Stored::Forget(Plain {})),
        Command::Restore(id) => (Some(id), Stored::Restore(Plain {})),
        Command::Undo(action, _) => (None, Stored::Undo(encode::id(action))),
        Command::Erase(id, _) => (Some(id), Stored::Erase(Plain {})),
        Command::Request(id, change) => {
            let review = Review { change: Some(change), ..Review::new(ReviewKind::Request, None, "") };
            (Some(id), Stored::RequestChange(encode::review(review)))
        }
        Command::Confirm(id, Confirmation { text, added, dropped }) => {
            (Some(id), Stored::Confirm(relayed::Confirm { text, cited: Some(encode::cited(added, dropped)) }))
        }
        Command::Settle(id, review, verdict) => {
            let review = Some(encode::review(review));
            (Some(id), Stored::Settle(relayed::Settle { review, verdict: verdict.to_string() }))
        }
        Command::Share(shared) => (None, Stored::Share(share(*shared))),
        Command::Attest(id, all) => (Some(id), Stored::Attest(witnesses(all))),
        Command::NameProject(project) => (None, Stored::NameProject(encode::project(project))),
        tacit_knowledge::never_relayed!() => return None,
    };
    let stored = stored::Relayed {
        request: encode::id(relayed.request),
        action: relayed.action.map(encode::id),
        role: relayed.role.to_string(),
        channel: relayed.channel.to_string(),
        seen: relayed.seen,
        projects: relayed.projects.into_iter().map(encode::project).collect(),
        learning: learning.map(encode::id).unwrap_or_default(),
        command: Some(command),
    };
    Some(stored.encode_to_vec())
}

pub fn command_from(bytes: &[u8]) -> Option<RelayedCommand> {
    let stored = stored::Relayed::decode(bytes).ok()?;
    let (id, added) = (decode::id(stored.learning), |cited: stored::Cited| each(cited.added, decode::citation));
    let command = match stored.command? {
        Stored::Remember(said) => Command::Remember(Box::new(remember_from(said)?)),
        Stored::Edit(edit) => {
            let (citations, inferred) = (if_set(edit.citations, added)?, if_set(edit.inferred, added)?);
            let (revision, anchored) = (decode::revision(edit.revision?)?, edit.anchored.unwrap_or_default());
            let (dropped, added) = (each(anchored.dropped.clone(), decode::anchor)?, added(anchored)?);
            Command::Edit(id?, Edit { revision, citations, inferred, added, dropped, active: edit.active })
        }
        Stored::Forget(_) => Command::Forget(id?),
        Stored::Restore(_) => Command::Restore(id?),
        Stored::Undo(action) => Command::Undo(decode::id(action)?, Vec::new()),
        Stored::Erase(_) => Command::Erase(id?, Default::default()),
        Stored::RequestChange(review) => Command::Request(id?, decode::review(review)?.change?),
        Stored::Confirm(relayed::Confirm { text, cited }) => {
            let dropped = each(cited.clone()?.dropped, decode::anchor)?;
            Command::Confirm(id?, Confirmation { text, added: added(cited?)?, dropped })
        }
        Stored::Settle(settle) => Command::Settle(id?, decode::review(settle.review?)?, word(settle.verdict)?),
        Stored::Share(shared) => Command::Share(Box::new(share_from(shared)?)),
        Stored::Attest(all) => Command::Attest(id?, witnesses_from(all)?),
        Stored::NameProject(project) => Command::NameProject(decode::project(project)?),
    };
    Some(RelayedCommand {
        request: decode::id(stored.request)?,
        action: if_set(stored.action, decode::id)?,
        role: word(stored.role)?,
        channel: word(stored.channel)?,
        seen: stored.seen,
        projects: each(stored.projects, decode::project)?,
        command,
    })
}

/// A lesson's evidence and a person's own words stay on the laptop.
fn remember(said: Remember) -> relayed::Remember {
    relayed::Remember {
        scope: said.scope.to_string(),
        key: said.key,
        text: said.text,
        kind: said.kind.map(|kind| kind.to_string()),
        reads_as: said.reads_as.to_string(),
        reach: said.reach.map(encode::reach),
        usual_reach: Some(encode::reach(said.usual_reach)),
        bank: said.bank.map(|bank| bank.to_string()),
        project: said.project.map(encode::id),
        at: said.at.map(|at| at.0),
        citations: said.citations.into_iter().map(encode::citation).collect(),
        supersedes: said.supersedes.map(encode::supersedes),
        lesson: said.lesson.map(|(lesson, _)| encode::lesson(*lesson)),
        restating: said.restating.to_string(),
        guards: said.guards.into_iter().map(encode::guard).collect(),
    }
}

fn remember_from(stored: relayed::Remember) -> Option<Remember> {
    Some(Remember {
        id: Id([0; 16]),
        scope: word(stored.scope)?,
        key: stored.key,
        text: stored.text,
        kind: if_set(stored.kind, word)?,
        reads_as: word(stored.reads_as)?,
        reach: if_set(stored.reach, decode::reach)?,
        usual_reach: decode::reach(stored.usual_reach?)?,
        bank: if_set(stored.bank, decode::bank)?,
        project: if_set(stored.project, decode::id)?,
        at: stored.at.map(Time),
        citations: each(stored.citations, decode::citation)?,
        supersedes: if_set(stored.supersedes, decode::supersession)?,
        lesson: if_set(stored.lesson, |lesson| Some((Box::new(decode::lesson(lesson)?), Vec::new())))?,
        guards: each(stored.guards, decode::guard)?,
        quote: None,
        review: None,
        erasure_digest: Digest::default(),
        restating: word(stored.restating)?,
    })
}

fn share(shared: SharedLearning) -> relayed::Share {
    relayed::Share {
        text: shared.text,
        form: shared.form.to_string(),
        reach: Some(encode::reach(shared.reach)),
        bank: shared.bank.to_string(),
        lesson: Some(encode::lesson(shared.lesson)),
        grounds: shared.grounds.iter().map(|topic| topic.0.to_vec()).collect(),
        labels: shared.labels.iter().map(ToString::to_string).collect(),
        citations: shared.citations.into_iter().map(encode::citation).collect(),
        witnesses: Some(witnesses(shared.witnesses)),
    }
}

fn share_from(stored: relayed::Share) -> Option<SharedLearning> {
    Some(SharedLearning {
        text: stored.text,
        form: word(stored.form)?,
        reach: decode::reach(stored.reach?)?,
        bank: decode::bank(stored.bank)?,
        lesson: decode::lesson(stored.lesson?)?,
        grounds: each(stored.grounds, decode::digest)?,
        labels: each(stored.labels, |label| Label::parse(&label))?,
        citations: each(stored.citations, decode::citation)?,
        witnesses: witnesses_from(stored.witnesses?)?,
        erasure_digests: Vec::new(),
    })
}

fn witnesses(all: Vec<SharedObservation>) -> relayed::Witnesses {
    let one = |SharedObservation { stance, conversation, seen }| relayed::Witness {
        stance: stance.to_string(),
        conversation: encode::id(conversation),
        seen: Some(encode::observed(seen)),
    };
    relayed::Witnesses { all: all.into_iter().map(one).collect() }
}

fn witnesses_from(stored: relayed::Witnesses) -> Option<Vec<SharedObservation>> {
    each(stored.all, |one| {
        let (stance, conversation) = (word(one.stance)?, decode::id(one.conversation)?);
        Some(SharedObservation { stance, conversation, seen: decode::observation(one.seen?)? })
    })
}
