use serde_json::json;

use crate::support::Tacit;

#[test]
fn with_no_terminal_and_no_flags_every_switch_is_off_and_nothing_is_downloaded() {
    let mut tacit = Tacit::unstarted();
    let cache = tacit.root.join("models");
    tacit.env.insert("HF_HUB_CACHE", cache.display().to_string());
    let said = tacit.text(&["init"]);
    assert!(said.contains("tacit consent grant use") && said.contains("tacit model default"), "{said}");
    assert_eq!(tacit.json(&["status"])["consent"], json!({"remember": false, "curate": false, "use": false}));
    assert!(!cache.exists());
}

#[test]
fn a_person_needs_no_switch_but_observing_and_recalling_do() {
    let tacit = Tacit::unstarted();
    tacit.text(&["init", "--yes"]);
    let id = tacit.remember("Always use tabs.", &[]);
    assert!([&["list"][..], &["search", "tabs"], &["why", &id]].iter().all(|read| tacit.text(read).contains("tabs")));
    let observe = || tacit.run_with(&["observe"], r#"{"tool": "shell", "input": "feed the capybara"}"#);
    assert!(String::from_utf8_lossy(&observe().stderr).contains("tacit consent grant remember"));
    assert!(tacit.files_holding("capybara").is_empty());
    tacit.refuses(&["recall", "indent"], "`use` switch is off", "tacit consent grant use");

    for switch in ["remember", "use"] {
        tacit.text(&["consent", "grant", switch, "--yes"]);
    }
    tacit.text(&["stop"]);
    tacit.text(&["start"]);
    assert!(observe().status.success());
    assert_eq!(tacit.recalled("rules", "indent"), [id]);

    for switch in ["remember", "use"] {
        assert!(tacit.text(&["consent", "revoke", switch]).contains("cannot be pulled back"));
    }
    assert!(!observe().status.success());
    tacit.refuses(&["recall", "indent"], "`use` switch is off", "grant");
}

#[test]
fn a_switch_turns_on_only_when_someone_confirms() {
    let tacit = Tacit::unstarted();
    tacit.refuses(&["init", "--enable", "use"], "no terminal", "--yes");
    tacit.configure("[consent]\nuse = true\n");
    tacit.refuses(&["start"], "no key `consent.use`", "--defaults");
    tacit.configure("");
    tacit.text(&["start"]);
    tacit.refuses(&["consent", "grant", "use"], "no terminal", "--yes");
    assert_eq!(tacit.json(&["consent"])["consent"]["use"], false);

    let granted = tacit.run_with(&["consent", "grant", "curate", "--yes"], "");
    assert!(String::from_utf8_lossy(&granted.stderr).contains("built-in assessor"));
    assert_eq!(tacit.json(&["init", "--yes"])["consent"], json!({"remember": false, "curate": true, "use": false}));
}
