use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_knowledge::{
    Caller, Channel, Cursor, Envelope, Event, Expiry, Id, LearningEvent, RecordedEvent, Revision, Role, StreamId, Time,
    User,
};

use super::*;

const USER: User = User { org: Id([1; 16]), id: Id([2; 16]) };
const STREAMS: [StreamId; 2] = [StreamId::User(USER), StreamId::Org(USER.org)];

fn at(stream: StreamId, position: u64, event: Event) -> RecordedEvent {
    let envelope = Envelope {
        action: None,
        cursor: Cursor { stream, epoch: 7, position },
        id: Id::derive(&[&position.to_le_bytes()]),
        request: Id([3; 16]),
        caller: Caller::new(USER, Role::Person, Channel::Cli),
        time: Time(position as i64),
        subjects: event.subjects(),
    };
    RecordedEvent { envelope, body: Some(event) }
}

fn reworded(learning: u8, text: &str) -> Event {
    Event::Learning(
        Id([learning; 16]),
        LearningEvent::Revised(Revision { text: Some(text.into()), ..Default::default() }),
    )
}

fn scratch() -> (tempfile::TempDir, Log) {
    let folder = tempfile::tempdir().unwrap();
    let log = Log::open(&folder.path().join("log.db")).unwrap();
    (folder, log)
}

#[test]
fn a_conflict_keeps_none_of_its_group() {
    let (_folder, log) = scratch();
    let [user, org] = STREAMS;
    log.append(&[at(user, 1, reworded(1, "first"))]).unwrap();
    for position in [1, 3] {
        let group = [at(org, 1, reworded(2, "other")), at(user, position, reworded(1, "late"))];
        assert!(matches!(log.append(&group), Err(Error::Conflict(stream)) if stream == user));
    }
    assert_eq!(log.heads().unwrap(), [Cursor { stream: user, epoch: 7, position: 1 }]);
}

#[test]
fn verify_finds_changed_moved_and_missing_events() {
    for damage in [
        "UPDATE bodies SET body = CAST(replace(CAST(body AS TEXT), 'two', 'too') AS BLOB)",
        "DELETE FROM bodies WHERE event = 2",
        "UPDATE events SET position = 9 WHERE position = 1",
        "DELETE FROM subjects; DELETE FROM bodies WHERE event = 1; DELETE FROM events WHERE position = 1",
    ] {
        let (folder, log) = scratch();
        log.append(&[at(STREAMS[0], 1, reworded(1, "one")), at(STREAMS[0], 2, reworded(1, "two"))]).unwrap();
        assert_eq!(log.verify().unwrap(), [""; 0]);
        rusqlite::Connection::open(folder.path().join("log.db")).unwrap().execute_batch(damage).unwrap();
        assert_ne!(log.verify().unwrap(), [""; 0], "{damage}");
    }
}

#[test]
fn an_erasure_stays_unfinished_until_the_file_is_rewritten() {
    let (folder, log) = scratch();
    let mut batch: Vec<_> =
        (1..=300).map(|n| at(STREAMS[0], n, reworded(n as u8 % 3, &format!("marker{}", n % 256 % 3)))).collect();
    batch.push(at(STREAMS[0], 301, Event::Learning(Id([1; 16]), LearningEvent::Erased(Default::default()))));
    log.append(&batch).unwrap();
    drop(log);

    let log = Log::open(&folder.path().join("log.db")).unwrap();
    log.finish_erasure(log.unfinished_erasure().unwrap().unwrap()).unwrap();
    assert_eq!(log.unfinished_erasure().unwrap(), None);
    let bytes: Vec<u8> =
        folder.path().read_dir().unwrap().flat_map(|f| std::fs::read(f.unwrap().path()).unwrap()).collect();
    let holds = |text: &[u8]| bytes.windows(text.len()).any(|window| window == text);
    assert!(!holds(b"marker1") && holds(b"marker2"));
    assert_eq!(log.verify().unwrap(), [""; 0]);
}

#[test]
fn later_events_take_the_room_of_expired_bodies() {
    let ((_folder, log), text) = (scratch(), "a".repeat(300));
    let write =
        |first| log.append(&Vec::from_iter((first..first + 2_000).map(|n| at(STREAMS[0], n, reworded(1, &text)))));
    write(1).unwrap();
    let before = log.bytes().unwrap();
    let expiry = Expiry { through: 2_000, positions: (1..=2_000).collect(), ..Expiry::default() };
    log.append(&[at(STREAMS[0], 2_001, Event::Expired(expiry))]).unwrap();
    write(2_002).unwrap();
    assert!(log.bytes().unwrap() < 2 * before - 2_000 * 300, "{before}, then {:?}", log.bytes());
}

#[test]
fn a_log_in_format_1_is_refused_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.db");
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 1).unwrap();
    let before = std::fs::read(&path).unwrap();
    assert!(matches!(Log::open(&path), Err(Error::Older { found: 1, .. })));
    assert!(matches!(salvage(&path), Err(Error::Older { found: 1, .. })));
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[test]
fn a_lesson_keeps_any_combination_of_its_fields() {
    for set in 0..128 {
        let has = |bit: usize| (set >> bit & 1) == 1;
        let list = |bit: usize| Vec::from_iter(has(bit).then(|| bit.to_string()));
        let table = |bit: usize| list(bit).into_iter().map(|name| (name, "value".to_owned())).collect();
        let written = stored::Lesson {
            topic: vec![1; 16],
            jobs: list(0),
            blamed: list(1),
            covers_jobs: has(2),
            when: table(3),
            other_order: list(4),
            other_when: table(5),
            drawn_from: Vec::from_iter(has(6).then(|| vec![2; 16])),
            ..Default::default()
        };
        assert_eq!(encode::lesson(decode::lesson(written.clone()).unwrap()), written);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_was_appended_reads_back_in_order_after_reopening(
        groups in prop::collection::vec(prop::collection::vec((0..2usize, "\\PC{0,40}"), 1..6), 1..6),
        page in 1..5usize,
    ) {
        let (folder, mut log) = scratch();
        let mut expected = [Vec::new(), Vec::new()];
        for group in groups {
            let mut batches = Vec::new();
            for (stream, text) in group {
                let event = at(STREAMS[stream], expected[stream].len() as u64 + 1, reworded(1, &text));
                expected[stream].push(event.clone());
                batches.push(event);
            }
            log.append(&batches).unwrap();
            drop(log);
            log = Log::open(&folder.path().join("log.db")).unwrap();
        }
        for (stream, expected) in STREAMS.into_iter().zip(expected) {
            let pages = (0..=expected.len()).step_by(page).flat_map(|n| log.after(stream, n as u64, page).unwrap());
            prop_assert_eq!(pages.collect::<Vec<_>>(), expected);
        }
    }
}
