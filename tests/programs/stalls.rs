//! Hooks are answered while the writer cannot write.

use crate::support::{Tacit, eventually};

#[test]
fn a_hooks_answer_does_not_wait_for_its_write_and_nothing_is_lost() {
    let tacit = Tacit::for_agents(&[]);
    tacit.remember("Always use tabs.", &[]);
    let log = rusqlite::Connection::open(tacit.home.join("data/log.db")).unwrap();
    log.execute_batch("BEGIN IMMEDIATE").unwrap();

    let chat = tacit.chat("claude", "a");
    let heard = chat.say("From now on, always write commit messages in English.");
    assert!(!heard.gives(&["Always use tabs."], &[]).notes.contains("kept"), "{heard:#?}");
    tacit.chat("claude", "b").ran("make", 0, "").gives(&["Always use tabs."], &[]);

    log.execute_batch("ROLLBACK").unwrap();
    eventually("both are written", || tacit.json(&["status"])["pending"] == 0);
    assert_eq!((tacit.listed(&["--rules"]).len(), tacit.json(&["status"])["observations"].as_u64()), (2, Some(1)));
    chat.ran("make", 0, "").tells("Tacit kept your rule");
}
