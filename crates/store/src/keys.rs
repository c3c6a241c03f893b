//! The view's layout. Everything is in one tree, since a batch is atomic only within one.

use tacit_knowledge::identity::passage_texts;
use tacit_knowledge::{ChangeStack, Digest, Id, Kind, Label, Learning, Source, Status, StreamId, Time, twin_digest};

use crate::{LearningSummary, Result};

/// Raise this when a key or a stored type changes. A view with another number is rebuilt.
pub const LAYOUT: u32 = 15;

pub const LAYOUT_KEY: &[u8] = b"v";
/// The sum of every other entry's [`checksum`].
pub const SUM: &[u8] = b"y";
pub const MACHINE: &[u8] = b"m";
pub const CURSORS: &[u8] = b"c";
pub const LEARNINGS: &[u8] = b"l";
/// Every learning, by the time of its creation, with its [`LearningSummary`].
pub const ORDER: &[u8] = b"o";
pub const ACTIVE_RULES: &[u8] = b"r";
/// Active learnings, by the sources that they cite.
pub const CITING: &[u8] = b"a";

/// Learnings that an assessor drew, whatever their status.
pub const LESSONS: &[u8] = b"f";
/// Learnings with a question for a person.
pub const WAITING: &[u8] = b"w";
/// Active learnings that answer an error, with its signatures and the commands that it comes from.
pub const SIGNATURES: &[u8] = b"h";
pub const PRINCIPLES: &[u8] = b"p";

pub fn lessons_in(stream: StreamId) -> Vec<u8> {
    [LESSONS, format!("{stream}\0").as_bytes()].concat()
}

/// The lessons that a briefing may have, in one project or in all.
pub fn recurring(project: Option<Id>) -> Vec<u8> {
    [b"B", &project.map_or([0; 16], |id| id.0)[..]].concat()
}

/// The lessons of an earlier release that have not been judged again.
pub fn unjudged(stream: StreamId) -> Vec<u8> {
    format!("J{stream}\0").into()
}

pub fn topic(stream: StreamId, topic: Digest) -> Vec<u8> {
    [format!("j{stream}\0").as_bytes(), &topic.0].concat()
}

pub fn labelled(label: &Label) -> Vec<u8> {
    format!("g{label}\0").into()
}

pub fn resting_on(evidence: Id) -> Vec<u8> {
    [b"b", &evidence.0[..]].concat()
}

pub fn disputed(observation: Id) -> Vec<u8> {
    [b"x", &observation.0[..]].concat()
}

pub fn curation(stream: StreamId) -> Vec<u8> {
    format!("q{stream}").into()
}

pub fn version(stream: StreamId, project: Option<Id>, tool: &str) -> Vec<u8> {
    [format!("u{stream}\0").as_bytes(), &project.map_or([0; 16], |id| id.0)[..], tool.as_bytes()].concat()
}

pub fn cursor(stream: StreamId) -> Vec<u8> {
    [CURSORS, stream.to_string().as_bytes()].concat()
}

pub fn counts(stream: StreamId) -> Vec<u8> {
    format!("n{stream}").into()
}

/// The key has the id as text, so that a prefix that a person types is a prefix of the key.
pub fn learning(id: impl std::fmt::Display) -> Vec<u8> {
    [LEARNINGS, id.to_string().as_bytes()].concat()
}

pub fn order(created: Time, id: Id) -> Vec<u8> {
    [ORDER, &created.0.to_be_bytes(), &id.0].concat()
}

pub fn named(stream: StreamId, key: &str) -> Vec<u8> {
    format!("k{stream}\0{key}").into()
}

pub fn twins(stream: StreamId, digest: Digest) -> Vec<u8> {
    [format!("t{stream}\0").as_bytes(), &digest.0].concat()
}

pub fn citing(project: Id, path: &str) -> Vec<u8> {
    [CITING, &project.0, path.as_bytes(), b"\0"].concat()
}

/// The project and path in a key under [`CITING`].
pub fn cited_in(key: &[u8]) -> Option<(Id, String)> {
    let (project, rest) = key.strip_prefix(CITING)?.split_first_chunk()?;
    let path = rest.get(..rest.len().checked_sub(17)?)?;
    Some((Id(*project), String::from_utf8(path.to_vec()).ok()?))
}

pub fn erased_text(stream: StreamId, digest: Digest) -> Vec<u8> {
    [format!("e{stream}\0").as_bytes(), &digest.0].concat()
}

pub fn erased(id: Id) -> Vec<u8> {
    [b"d", &id.0[..]].concat()
}

pub fn expired_through(stream: StreamId) -> Vec<u8> {
    format!("i{stream}").into()
}

/// One user's marks on a learning that others read too.
pub fn marks(stream: StreamId, learning: Id) -> Vec<u8> {
    [format!("z{stream}\0").as_bytes(), &learning.0].concat()
}

/// The changes that a user has made as a person, by time.
pub fn changes_by(user: Id) -> Vec<u8> {
    [b"C", &user.0[..]].concat()
}

pub fn changes<T>(learning: Id, changes: &ChangeStack<T>) -> impl Iterator<Item = Vec<u8>> {
    changes.of_persons().map(move |change| {
        [&changes_by(change.by.user.id)[..], &change.at.0.to_be_bytes(), &change.action.0, &learning.0].concat()
    })
}

/// The time, the action and the learning in a key under [`changes_by`].
pub fn change_in(key: &[u8]) -> Option<(Time, Id, Id)> {
    let (rest, learning) = key.split_last_chunk()?;
    let (rest, action) = rest.split_last_chunk()?;
    Some((Time(i64::from_be_bytes(*rest.last_chunk()?)), Id(*action), Id(*learning)))
}

pub fn incidents(stream: StreamId, rule: Id) -> Vec<u8> {
    [b"I", &marks(stream, rule)[1..]].concat()
}

pub fn last_change(source: &Source) -> Vec<u8> {
    [b"s", &source.checkout.0[..], source.path.as_bytes()].concat()
}

/// The id at the end of an index's key.
pub fn id_in(key: &[u8]) -> Option<Id> {
    key.last_chunk().copied().map(Id)
}

/// Every entry that a learning has. They depend on the learning alone, so removing it leaves no trace.
pub fn entries(learning: &Learning) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
    let Learning { id, stream, .. } = *learning;
    let under = |prefix: &[u8]| [prefix, &id.0].concat();
    let mut entries = vec![
        (self::learning(id), postcard::to_stdvec(learning)?),
        (order(learning.created, id), postcard::to_stdvec(&LearningSummary::of(learning))?),
        (under(&twins(stream, twin_digest(&learning.text))), Vec::new()),
    ];
    entries.extend(changes(id, &learning.changes).map(|key| (key, Vec::new())));
    if learning.passage().is_some() && matches!(learning.status, Status::Forgotten | Status::Paused) {
        entries
            .extend(passage_texts(&learning.text).map(|text| (under(&twins(stream, twin_digest(&text))), Vec::new())));
    }
    if let Some(key) = &learning.key {
        entries.push((named(stream, key), postcard::to_stdvec(&id)?));
    }
    if let Some(lesson) = &learning.lesson {
        entries.extend([
            (topic(stream, lesson.topic), postcard::to_stdvec(&id)?),
            (under(&lessons_in(stream)), Vec::new()),
        ]);
    }
    if learning.awaits_judgement() {
        entries.push((under(&unjudged(stream)), Vec::new()));
    }
    if learning.status == Status::Proposed || (learning.is_active() && !learning.reviews.is_empty()) {
        entries.push((under(WAITING), Vec::new()));
    }
    if learning.is_active() {
        if let Some(lesson) = learning.lesson.as_ref().filter(|lesson| !lesson.signature.is_empty()) {
            let covered = if lesson.covers_jobs() { lesson.jobs() } else { &[] };
            entries.push((under(SIGNATURES), postcard::to_stdvec(&(Vec::from_iter(lesson.signatures()), covered))?));
            // A team's copy has no sightings, so its supporting conversations stand in for them.
            let is_teams = matches!(stream, StreamId::Org(_)) && learning.reach.project().is_some();
            if learning.occurrences.is_recurring() || (is_teams && learning.weight.supports > 1) {
                entries.push((under(&recurring(learning.reach.project())), Vec::new()));
            }
        }
        let grounds = learning
            .weight
            .evidence
            .iter()
            .filter_map(|e| e.observation())
            .chain(learning.drawn_from().iter().copied());
        let edges = learning.labels.iter().map(labelled).chain(grounds.map(resting_on));
        let principle = (!learning.drawn_from().is_empty()).then(|| PRINCIPLES.to_vec());
        entries.extend(edges.chain(principle).map(|prefix| (under(&prefix), Vec::new())));
        if learning.kind == Kind::Rule {
            entries.push((under(ACTIVE_RULES), Vec::new()));
        }
        let anchors = Digest::of(postcard::to_stdvec(&(id, &learning.anchors))?);
        entries.extend(learning.anchors.iter().map(|a| (under(&citing(a.project, &a.path)), anchors.0.to_vec())));
    }
    Ok(entries)
}

pub fn checksum(key: &[u8], value: &[u8]) -> u64 {
    let mut hasher = crc32fast::Hasher::new_with_initial(key.len() as u32);
    hasher.update(key);
    hasher.update(value);
    hasher.finalize().into()
}
