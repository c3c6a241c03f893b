//! Whatever a transcript holds, reading it ends without a panic.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{History, Listing};

/// The names and values that the readers look for, so that random records get past their first checks.
const WORDS: &str = "type user assistant message content tool_use tool_result tool_use_id id name Bash input command is_error \
    toolUseResult attachment queued_command payload session_meta event_msg response_item item_completed item call_id \
    CommandExecution FileChange changes function_call function_call_output arguments output exit_code write_stdin \
    toolCalls status success result functionResponse response messages text cwd é";

fn value() -> impl Strategy<Value = Value> {
    let word = || prop::sample::select(Vec::from_iter(WORDS.split_whitespace().map(String::from)));
    let leaf = prop_oneof![
        word().prop_map(Value::from),
        any::<i8>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 60, 6, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((word(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

    #[test]
    fn odd_records_are_skipped_and_the_message_after_them_is_read(odd in prop::collection::vec((value(), value(), 0..4usize), 0..40)) {
        let user = tempfile::tempdir().unwrap();
        let record = |kind: &str, body: Value| json!({"type": kind, "sessionId": "s", "timestamp": "2026-01-01T00:00:00Z", "message": body});
        let kinds = ["user", "assistant", "event_msg", "response_item"];
        let odd = Vec::from_iter(odd.into_iter().flat_map(|(whole, part, kind)| {
            let at = "2026-01-01T00:00:00Z";
            [whole, record(kinds[kind], part.clone()), json!({"type": kinds[kind], "timestamp": at, "payload": part, "toolCalls": [part]})]
        }));
        let last = json!({"type": "user", "timestamp": "2026-01-02T00:00:00Z", "content": "last"});
        let files = [
            (".claude/projects/p/s.jsonl", json!({}), record("user", json!({"content": "last"}))),
            (".codex/sessions/s.jsonl", json!({"type": "session_meta", "payload": {"id": "s"}}), json!({"type": "event_msg", "payload": {"type": "user_message", "message": "last"}})),
            (".gemini/tmp/p/chats/s.jsonl", json!({"sessionId": "s"}), last),
        ];
        let mut listing = Listing::default();
        for (name, first, last) in files {
            let file = user.path().join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(&file, String::from_iter([&first].into_iter().chain(&odd).chain([&last]).map(|record| format!("{record}\n")))).unwrap();
            let agent = crate::adapters::named(&name[1..name.find('/').unwrap()]).unwrap();
            listing.add(agent, "", &file, None).unwrap();
        }
        let steps = History::new(listing.transcripts, None);
        prop_assert_eq!(steps.filter(|step| format!("{step:?}").contains("text: \"last\"")).count(), 3);
    }
}
