//! What expires, what never does, and the room that is won back.

use serde_json::json;

use crate::support::episodes::{ran, with};
use crate::support::history::NO_ZOD;
use crate::support::{Tacit, eventually, files};

#[test]
fn old_observations_that_nothing_cites_and_old_source_changes_expire_and_the_views_equal_a_replay() {
    let tacit = Tacit::with_clock();
    tacit.live_a_little();
    tacit.observe("four", with(json!({"tool": "blender", "attributes": {"version": "4.2"}}), [ran("a"), ran("b")]));
    tacit.write("limits.py", "RETRIES = 5\n");
    let count = |kind: &str| tacit.events().iter().filter(|event| event["type"] == kind).count();
    eventually("the change is recorded", || count("source-changed") == 1);
    tacit.text(&["curate"]);
    let (fix, learnings) = (tacit.fixes(NO_ZOD)[0]["id"].as_str().unwrap().to_owned(), tacit.listed(&[]));
    let (evidence, older) = (tacit.json(&["why", &fix])["evidence"].clone(), tacit.export("older.jsonl"));

    tacit.go_to("2001-01-01");
    assert_eq!([count("observed"), count("expired")], [9, 0]);
    tacit.go_to("2099-01-01");
    assert_eq!([count("observed"), count("expired")], [7, 2], "the fix's six stay, and the last with a version");
    tacit.text(&["import", &older]);
    for check in ["verify", "rebuild"] {
        tacit.text(&[check]);
        assert_eq!(tacit.json(&["status"])["observations"], 7);
    }
    assert_eq!((tacit.listed(&[]), &tacit.json(&["why", &fix])["evidence"]), (learnings, &evidence));
    assert_eq!(tacit.listed(&["--stale"]).len(), 1);
}

#[test]
fn a_grown_knowledge_view_is_compacted_and_goes_on_from_the_copy() {
    let tacit = Tacit::with_clock();
    tacit.remember("The tide is in.", &[]);
    tacit.go_to("2001-01-01");
    tacit.load((0..15_000).map(|n| json!({"text": format!("Buoy {n} is afloat.")})));
    let copies = tacit.home.join("data/views/1/knowledge");
    let names = || Vec::from_iter(copies.read_dir().unwrap().map(|copy| copy.unwrap().file_name()));
    let bytes = || files(&copies).values().map(Vec::len).sum::<usize>();
    let before = bytes();

    tacit.go_to("2001-01-02");
    assert_eq!(names(), ["2"]);
    assert!(bytes() < before, "{before}, then {}", bytes());
    tacit.remember("The tide is out.", &[]);
    tacit.go_to("2001-01-03");
    tacit.text(&["stop"]);
    std::fs::create_dir(copies.join("unfinished")).unwrap();
    tacit.text(&["start"]);
    assert_eq!(names(), ["2"]);
    assert_eq!(tacit.json(&["status"])["learnings"], 15_002);
    tacit.text(&["verify"]);
}

#[test]
fn the_vectors_of_earlier_wordings_are_dropped_without_a_restart() {
    let tacit = Tacit::with_clock();
    tacit.text(&["model", "default", "--yes"]);
    tacit.settle();
    let bytes = || files(&tacit.home.join("data/vectors")).values().map(Vec::len).sum::<usize>();
    let id = tacit.remember("The tide is in.", &[]);
    let one = bytes();
    tacit.text(&["edit", &id, "--text", "The harbour is closed to ships at night."]);
    assert!(bytes() > one);

    tacit.go_to("2001-01-01");
    assert_eq!(bytes(), one);
    assert_eq!(tacit.recalled("references", "When can boats not enter port?"), [id]);
    tacit.text(&["verify"]);
}
