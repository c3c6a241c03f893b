use serde_json::json;

use crate::support::{NONE, Tacit, field, ids};

#[test]
fn remember_chooses_the_kind_and_says_which() {
    let tacit = Tacit::by_keyword();
    assert!(tacit.text(&["remember", "Never force-push a shared branch."]).contains("as a rule"));
    assert!(tacit.text(&["remember", "The nightly build never finishes early."]).contains("as a fact"));
    let forced = tacit.json(&["remember", "Short functions.", "--rule", "--scope", "org"]);
    let shown = ["kind", "form", "tier", "scope", "reach", "status", "bank", "confidence", "freshness"]
        .map(|name| &forced[name]);
    assert_eq!(shown, ["rule", "note", "standard", "org", "everywhere", "active", "general", "stated", "fresh"]);
}

#[test]
fn a_person_can_reword_convert_pause_forget_and_undo() {
    let tacit = Tacit::by_keyword();
    let id = tacit.remember("Invoices go out on Monday.", &[]);
    let short = id[..5].to_uppercase();
    let served = |list| tacit.recalled(list, "when do invoices go out?");

    tacit.text(&["edit", &short, "--text", "Invoices go out on Friday."]);
    assert_eq!(ids(&tacit.json(&["search", "monday"])["results"]), NONE);
    assert_eq!(ids(&tacit.json(&["search", "friday"])["results"]), [&*id]);
    tacit.text(&["edit", &short, "--rule"]);
    assert_eq!((served("rules"), served("references")), (vec![id.clone()], vec![]));
    tacit.text(&["edit", &short, "--pause"]);
    assert_eq!(served("rules"), NONE);

    tacit.text(&["forget", &short, "--yes"]);
    assert_eq!(tacit.listed(&["--status", "forgotten"]), [&*id]);
    tacit.refuses(&["edit", &short, "--fact"], "is forgotten", "--undo");
    assert_eq!(tacit.json(&["forget", &short, "--undo"])["status"], "paused");
    tacit.text(&["edit", &short, "--resume", "--fact"]);
    assert_eq!((served("rules"), served("references")), (vec![], vec![id.clone()]));

    let history = field(&tacit.json(&["why", &id])["history"], "summary");
    let expected = [
        "remembered as a fact: Invoices go out on Monday.",
        "dated anew; reworded: Invoices go out on Friday.",
        "now a rule",
        "now paused",
        "now forgotten",
        "now paused",
        "now a fact",
        "now active",
    ];
    assert_eq!(history, expected);
}

#[test]
fn a_rule_can_be_narrowed_to_a_project_to_paths_and_to_a_bank() {
    let mut tacit = Tacit::by_keyword();
    tacit.repository(&[("db/schema.sql", "")]);
    let id = tacit.remember("Always name constraints.", &[]);
    let applies = |tacit: &Tacit, flags: &[&str]| ids(&tacit.json(&[&["recall"], flags].concat())["rules"]) == [&*id];

    tacit.text(&["edit", &id, "--here"]);
    assert!(applies(&tacit, &["add a table"]));
    tacit.enter("other/app");
    tacit.repository(&[]);
    assert!(!applies(&tacit, &["add a table"]));

    tacit.enter("app");
    tacit.text(&["edit", &id, "--paths", "db/**"]);
    assert!(!applies(&tacit, &["add a table", "--file", "src/main.rs"]));
    assert!(applies(&tacit, &["add a table", "--file", "db/new.sql"]));
    assert!(applies(&tacit, &["add a table to `db/schema.sql`."]));
    tacit.enter("app/db");
    assert!(applies(&tacit, &["add a table"]));

    tacit.text(&["edit", &id, "--bank", "postgres", "--in-bank"]);
    assert!(!applies(&tacit, &["add a table"]));
    assert!(applies(&tacit, &["add a Postgres table"]) && applies(&tacit, &["add a table", "--bank", "postgres"]));
}

#[test]
fn list_filters_by_scope_reach_bank_and_origin() {
    let mut tacit = Tacit::by_keyword();
    let plain = tacit.remember("Lunch is at noon.", &[]);
    tacit.enter("shop");
    tacit.repository(&[]);
    let standard = tacit.remember("Always use metric.", &["--scope", "org"]);
    let local = tacit.remember("The cart lives in Redis.", &["--here"]);
    let banked = tacit.remember("Modifiers apply in object mode.", &["--bank", "Blender"]);
    tacit.enter("elsewhere");

    for (flags, expected) in [
        (&[][..], vec![&*plain, &standard, &local, &banked]),
        (&["--rules"], vec![&standard]),
        (&["--facts", "--here"], vec![&plain, &banked]),
        (&["--scope", "org"], vec![&standard]),
        (&["--tier", "preference", "--reach", "project"], vec![&local]),
        (&["--bank", "blender"], vec![&banked]),
        (&["--project", "shop", "--origin", "person", "--channel", "cli"], vec![&standard, &local, &banked]),
        (&["--origin", "agent"], vec![]),
        (&["--channel", "api"], vec![]),
    ] {
        assert_eq!(tacit.listed(flags), expected, "{flags:?}");
    }
}

#[test]
fn saying_it_again_adds_evidence_and_keeps_the_first_text() {
    let tacit = Tacit::by_keyword();
    let id = tacit.remember("The broker listens on port 5672.", &[]);
    assert_eq!(tacit.json(&["remember", "the broker  listens on port 5672"])["outcome"], "repeated");
    assert_ne!(tacit.remember("The broker listens on port 5673.", &[]), id);
    let why = tacit.json(&["why", &id]);
    assert_eq!(
        (&why["text"], why["evidence"].as_array().unwrap().len()),
        (&json!("The broker listens on port 5672."), 2)
    );
}

#[test]
fn a_key_updates_its_learning_and_keys_are_never_merged() {
    let tacit = Tacit::by_keyword();
    let line = |key: &str, text: &str| json!({"key": key, "text": text, "at": "2024-02-29T12:00:00+01:00"});
    assert_eq!(tacit.load([line("a", "Same words."), line("b", "Same words.")])["added"], 2);
    let again = tacit.load([line("a", "Same words."), line("b", "Other words.")]);
    assert_eq!(again, json!({"added": 0, "updated": 1, "known": 1, "rejected": []}));
    let learnings = &tacit.json(&["list"])["learnings"];
    assert_eq!(field(learnings, "text"), ["Same words.", "Other words."]);
    assert_eq!(learnings[0]["at"], "2024-02-29T11:00:00Z");
}

#[test]
fn loading_a_file_again_does_not_undo_a_forget_but_saying_it_does() {
    let tacit = Tacit::by_keyword();
    let id = tacit.remember("The old cluster is in Dublin.", &[]);
    tacit.text(&["forget", &id, "--yes"]);
    let lines = json!([{"text": "The old cluster is in Dublin."}, {"text": "The new one is in Oslo."}]);
    let loaded = tacit.json_of_failure_with(&["remember", "--jsonl", "-"], lines.to_string());
    assert_eq!(loaded["rejected"], json!([{"line": 1, "reason": format!("{} is forgotten", &id[..8])}]));
    let said = tacit.json(&["remember", "The old cluster is in Dublin."]);
    assert_eq!((&said["id"], &said["status"]), (&json!(id), &json!("active")));
}

#[test]
fn a_successor_takes_the_place_and_names_the_reason() {
    let tacit = Tacit::by_keyword();
    let old = tacit.remember("Always install with pip.", &["--scope", "org", "--here"]);
    let new = tacit.json(&["remember", "uv for installs.", "--supersedes", &old, "--because", "it locks versions"]);
    assert_eq!([&new["kind"], &new["scope"], &new["reach"]], ["rule", "org", "project"]);
    assert_eq!(tacit.json(&["why", &old])["superseded_by"], new["id"]);
    assert_eq!(tacit.recalled("rules", "add numpy"), [new["id"].as_str().unwrap()]);
    assert!(
        tacit
            .text(&["recall", "add numpy"])
            .contains("(replaces \"Always install with pip.\", because it locks versions)")
    );

    tacit.text(&["forget", &old, "--yes"]);
    assert!(!tacit.text(&["recall", "add numpy"]).contains("pip"));
}

#[test]
fn observations_are_stored_once_and_are_not_learnings() {
    let tacit = Tacit::by_keyword();
    let long = format!("first{}last", "é".repeat(100_000));
    let line = json!({"tool": "shell", "ok": false, "id": "7", "conversation": "c", "note": long, "attributes": {"status": 2}});
    let input = format!("{line}\n{line}\n{{\"tool\": \"render\"}}\n{{\"ok\": true}}\n");
    let report = tacit.json_of_failure_with(&["observe"], input);
    assert_eq!(
        report,
        json!({"added": 2, "updated": 0, "known": 1, "rejected": [{"line": 4, "reason": "it has no \"tool\""}]})
    );

    let status = tacit.json(&["status"]);
    assert_eq!((&status["observations"], &status["learnings"]), (&json!(2), &json!(0)));
    let events = tacit.events();
    let [.., failed, unknown] = &events[..] else { panic!() };
    let note = failed["observation"]["note"].as_str().unwrap();
    assert!(note.starts_with("first") && note.ends_with("last") && note.len() < 9_000);
    assert_eq!(
        (&failed["observation"]["attributes"]["status"], &unknown["observation"]["ok"]),
        (&json!("2"), &json!(null))
    );
}
