//! The view must equal a replay of its log, however the events were grouped and whenever it was reopened.

#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_knowledge::{
    Caller, Channel, Command, Cursor, Digest, Edit, Envelope, Erasure, Id, Kind, Learning, Reach, RecordedEvent,
    Remember, RestatePolicy, Revision, Role, Scope, State, Status, StreamId, Time, User, decide,
};
use tacit_store::{Counts, Error, Store, StoreTransaction};

const USER: User = User { org: Id([1; 16]), id: Id([2; 16]) };
const PERSON: Caller = Caller::new(USER, Role::Person, Channel::Cli);
const STREAM: StreamId = StreamId::User(USER);
const CACHE_BYTES: u64 = 1 << 20;

/// sled can hold its lock for a moment after it is dropped, so this tries again.
fn open(folder: &Path) -> Store {
    for _ in 0..250 {
        match Store::open(folder, CACHE_BYTES) {
            Err(Error::Sled(_)) => std::thread::sleep(Duration::from_millis(20)),
            opened => return opened.unwrap(),
        }
    }
    Store::open(folder, CACHE_BYTES).unwrap()
}

fn id(number: u8) -> Id {
    Id([number; 16])
}

fn remember(number: u8, key: Option<&str>, text: &str, kind: Kind) -> Command {
    Command::Remember(Box::new(Remember {
        id: id(number),
        scope: Scope::User,
        key: key.map(String::from),
        text: text.into(),
        kind: Some(kind),
        reads_as: kind,
        reach: None,
        usual_reach: Reach::Everywhere,
        bank: None,
        project: None,
        at: None,
        citations: Vec::new(),
        supersedes: None,
        guards: Vec::new(),
        quote: None,
        lesson: None,
        review: None,
        erasure_digest: Digest::of(text),
        restating: RestatePolicy::Revives,
    }))
}

/// Does the ledger's work: decides the command, appends its events and applies them. A refusal changes nothing.
fn submit(draft: &mut StoreTransaction, log: &mut Vec<RecordedEvent>, command: Command) {
    let time = Time(log.len() as i64 + 1);
    let decision = match decide(&*draft, &PERSON, time, command) {
        Err(Error::Refused(_)) => return,
        decided => decided.unwrap(),
    };
    for event in decision.events {
        if let Some((Some(erased), _)) = event.erasure() {
            log.iter_mut().filter(|old| old.envelope.subjects.contains(&erased)).for_each(|old| old.body = None);
        }
        let cursor = Cursor { stream: STREAM, epoch: 1, position: log.len() as u64 + 1 };
        let id = Id::derive(&[&cursor.position.to_le_bytes()]);
        let envelope =
            Envelope { cursor, id, request: id, action: None, caller: PERSON, time, subjects: event.subjects() };
        draft.apply(&envelope, Some(&event)).unwrap();
        log.push(RecordedEvent { envelope, body: Some(event) });
    }
}

fn commit(store: &Store, log: &mut Vec<RecordedEvent>, commands: impl IntoIterator<Item = Command>) {
    let mut draft = store.draft();
    commands.into_iter().for_each(|command| submit(&mut draft, log, command));
    draft.commit().unwrap();
}

fn ids(learnings: impl Iterator<Item = tacit_store::Result<Learning>>) -> Vec<Id> {
    learnings.map(|learning| learning.unwrap().id).collect()
}

#[test]
fn only_the_draft_sees_its_changes_until_it_commits() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path());
    let mut draft = store.draft();
    submit(&mut draft, &mut Vec::new(), remember(10, None, "Use tabs.", Kind::Rule));
    assert!(draft.learning(id(10)).unwrap().is_some());
    assert_eq!(store.learning(id(10)).unwrap(), None);
    assert!(store.cursors().unwrap().is_empty());

    draft.commit().unwrap();
    assert_eq!(store.learning(id(10)).unwrap().unwrap().text, "Use tabs.");
    assert_eq!(store.cursors().unwrap(), [Cursor { stream: STREAM, epoch: 1, position: 1 }]);
}

#[test]
fn a_forgotten_rule_leaves_the_active_rules_and_comes_back_when_restored() {
    let (folder, log) = (tempfile::tempdir().unwrap(), &mut Vec::new());
    let store = open(folder.path());
    commit(&store, log, [remember(10, None, "Use tabs.", Kind::Rule), remember(11, None, "CI is slow.", Kind::Fact)]);
    assert_eq!(store.counts(STREAM).unwrap(), Counts { learnings: 2, rules: 1, observations: 0 });

    commit(&store, log, [Command::Forget(id(10))]);
    assert!(ids(store.active_rules()).is_empty());
    assert_eq!(store.learning(id(10)).unwrap().unwrap().status, Status::Forgotten);
    assert_eq!(store.counts(STREAM).unwrap(), Counts { learnings: 1, rules: 0, observations: 0 });

    commit(&store, log, [Command::Restore(id(10))]);
    assert_eq!(ids(store.active_rules()), [id(10)]);
    assert_eq!(ids(store.in_order(None, true, |_| true)), [id(11), id(10)]);
}

#[test]
fn a_repeated_text_or_key_finds_its_learning_within_one_group() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path());
    let commands = [
        remember(10, None, "CI is slow.", Kind::Fact),
        remember(11, None, "CI is slow", Kind::Fact),
        remember(12, Some("port"), "The port is 80.", Kind::Fact),
        remember(13, Some("port"), "The port is 443.", Kind::Fact),
    ];
    commit(&store, &mut Vec::new(), commands);
    assert_eq!(ids(store.in_order(None, false, |_| true)), [id(10), id(12)]);
    assert_eq!(store.learning(id(12)).unwrap().unwrap().text, "The port is 443.");
}

/// The command with this number in a run. It acts on the learning of an earlier one, which may not exist.
fn command(number: u8, (action, choice): (u8, u8)) -> Command {
    let (earlier, text) = (id(choice % number), format!("Note {}.", choice % 4));
    match action {
        0 => remember(number, None, &text, Kind::Fact),
        1 => remember(number, None, &text, Kind::Rule),
        2 => remember(number, Some("key"), &text, Kind::Fact),
        3 => Command::Edit(
            earlier,
            Edit { revision: Revision { text: Some(text), ..Revision::default() }, ..Edit::default() },
        ),
        4 => Command::Edit(earlier, Edit { active: Some(false), ..Edit::default() }),
        5 => Command::Forget(earlier),
        6 => Command::Restore(earlier),
        7 => Command::Undo(Id::derive(&[&u64::from(choice % 16).to_le_bytes()]), vec![earlier]),
        _ => Command::Erase(earlier, Erasure::default()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_reopened_view_equals_a_replay(
        groups in prop::collection::vec(prop::collection::vec((0..9u8, any::<u8>()), 1..10), 1..5),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut log, mut numbers) = (folder.path().join("view"), Vec::new(), 1..=u8::MAX);
        for group in groups {
            let store = open(&path);
            commit(&store, &mut log, group.into_iter().zip(&mut numbers).map(|(step, number)| command(number, step)));
            store.flush().unwrap();
        }

        let (store, replayed) = (open(&path), open(&folder.path().join("replay")));
        let mut draft = replayed.draft();
        log.iter().for_each(|event| draft.apply(&event.envelope, event.body.as_ref()).unwrap());
        draft.commit().unwrap();
        store.check().unwrap();
        prop_assert_eq!(store.differences(&replayed).unwrap(), 0);
        let active = store.with_prefix("").filter(|learning| learning.as_ref().unwrap().is_active()).count();
        prop_assert_eq!(store.counts(STREAM).unwrap().learnings, active as u64);
    }
}
