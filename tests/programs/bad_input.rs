use serde_json::json;

use crate::support::{Tacit, field, files};

#[test]
fn each_mistake_gets_its_cause_and_next_step_and_changes_nothing() {
    let mut tacit = Tacit::by_keyword();
    // More learnings than an id has first characters, so two of them share one.
    tacit.load((0..33).map(|n| json!({"text": format!("Note {n}.")})));
    let mut ids = tacit.listed(&[]);
    ids.sort();
    let shared = &ids.windows(2).find(|pair| pair[0][..1] == pair[1][..1]).unwrap()[0][..1];
    tacit.write("secret.txt", "outside\n");
    tacit.enter("app/repo");
    tacit.repository(&[("src/a.rs", "one\n\nthree\n"), ("logo.png", "\0")]);
    std::os::unix::fs::symlink("../secret.txt", tacit.cwd.join("link")).unwrap();
    std::os::unix::fs::symlink("..", tacit.cwd.join("up")).unwrap();
    let (events, long) = (tacit.events(), "x".repeat(4001));

    let citations = [
        ("src/b.rs:1-2", "no file `src/b.rs`", "cite a file"),
        ("src", "not a file", "cite a file"),
        ("src/a.rs:2-9", "ends at line 3", "FIRST-LAST"),
        ("src/a.rs:3-1", "not a range", "FIRST-LAST"),
        ("src/a.rs:0", "not a range", "counted from 1"),
        ("src/a.rs:2", "only blank lines", "FIRST-LAST"),
        ("src/a.rs#nothing", "nothing called `nothing`", "FIRST-LAST"),
        ("logo.png:1", "is binary", "cite PATH"),
        ("../secret.txt", "outside the checkout", "the checkout that holds"),
        ("src/../../secret.txt:1", "outside the checkout", "the checkout that holds"),
        ("link", "outside the checkout", "the checkout that holds"),
        ("up/secret.txt", "outside the checkout", "the checkout that holds"),
    ];
    for (citation, cause, hint) in citations {
        tacit.refuses(&["remember", "A claim.", "--cite", "src/a.rs", "--cite", citation], cause, hint);
        tacit.refuses(&["edit", &ids[0], "--here", "--cite", citation], cause, hint);
    }
    for (arguments, cause, hint) in [
        (&["remember", " \n\u{200b}"][..], "the text is empty", "give it a value"),
        (&["remember", &long], "4001 characters, and the limit is 4000", "split it"),
        (&["remember", "A claim.", "--bank", "a b"], "a bank's name", "--bank blender"),
        (&["remember", "A claim.", "--paths", "src/[a"], "not a path pattern", "--paths"),
        (
            &["remember", "A claim.", "--supersedes", "uuuu", "--because", "so"],
            "no learning has the id uuuu",
            "tacit list",
        ),
        (&["remember", "--jsonl", "missing.jsonl"], "cannot read missing.jsonl", "check the path"),
        (&["why", shared], "the start of several ids", "type more"),
        (&["why", &long], "no learning has the id", "tacit list"),
        (&["forget", "", "--yes"], "the id is empty", "give it a value"),
        (&["forget", shared, "--erase", "--yes"], "the start of several ids", "type more"),
        (&["forget", &ids[0]], "no terminal", "--yes"),
        (&["forget", &ids[0], "--undo"], "is not forgotten", "nothing to undo"),
        (&["edit", &ids[0]], "no change was given", "--text"),
        (&["edit", &ids[0], "--text", ""], "the text is empty", "give it a value"),
        (&["list", "--project", "nope"], "no project is called `nope`", "tacit status"),
        (&["watch", "nope"], "cannot use the folder", "a folder that exists"),
        (&["model", "enormous"], "no model called `enormous`", "`default`"),
        (&["model", "src"], "config.json", "model.safetensors"),
    ] {
        tacit.refuses(arguments, cause, hint);
    }
    assert_eq!(tacit.events(), events);
}

#[test]
fn a_bad_line_is_reported_by_number_and_the_good_ones_are_kept() {
    let tacit = Tacit::by_keyword();
    let lines = [
        &br#"{"text": "First."}"#[..],
        br#"{"text": "#,
        b"",
        br#"{"text": ""}"#,
        br#"{"text": "A.", "kind": "law"}"#,
        br#"{"text": "B.", "cites": ["gone.rs"]}"#,
        br#"{"text": "C.", "cite": ["a.rs"]}"#,
        br#"{"text": "D.", "at": "03/04/2026"}"#,
        b"{\"text\": \"caf\xe9\"}",
        b"[1]",
        br#"{"text": "Last.", "colour": "red"}"#,
    ];
    let report = tacit.json_of_failure_with(&["remember", "--jsonl", "-"], lines.join(&b"\r\n"[..]));
    let expected = [
        (2, "not JSON"),
        (4, "empty"),
        (5, "\"rule\" or \"fact\""),
        (6, "no file"),
        (7, "did you mean \"cites\""),
        (8, "a time such as"),
        (9, "UTF-8"),
        (10, "not a JSON object"),
    ];
    assert_eq!(report["rejected"].as_array().unwrap().len(), expected.len());
    for (rejected, (line, reason)) in report["rejected"].as_array().unwrap().iter().zip(expected) {
        assert!(rejected["line"] == line && rejected["reason"].as_str().unwrap().contains(reason), "{rejected}");
    }
    assert_eq!(field(&tacit.json(&["list"])["learnings"], "text"), ["First.", "Last."]);
    assert!(!tacit.run_with(&["remember", "--jsonl", "-"], "nonsense").status.success());
}

#[test]
fn a_large_file_of_another_kind_gets_one_refusal_in_little_memory() {
    let tacit = Tacit::by_keyword();
    let capped = |arguments: &str| {
        let script = format!("ulimit -v 1500000; exec \"$0\" {arguments}");
        let output = tacit.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_tacit")]).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}: {said}");
        (said, output.stdout)
    };
    let row = "17,2026-03-07,a note about the shop,4.50\n";
    tacit.write("big.csv", row.repeat(100_000_000 / row.len()));
    tacit.write("big.json", format!("[{}0]", "[0],".repeat(5_000_000)));
    for file in ["big.csv", "big.json"] {
        for command in ["remember --jsonl", "observe <", "import", "import --from mem0", "import --from mcp"] {
            let (said, _) = capped(&format!("{command} {file}"));
            assert!(said.starts_with("error: ") && said.lines().count() == 2, "{command} {file}: {said}");
        }
    }
    tacit.write("map.json", format!("{{\"points\": [{}0]}}", "[0],".repeat(5_000_000)));
    assert!(capped("remember --jsonl map.json").0.contains("values; split it"));
    assert_eq!(tacit.texts(), [""; 0]);

    tacit.write("mixed", format!("{{\"text\": \"First.\"}}\n{}{{\"text\": \"Last.\"}}\n", row.repeat(50_000)));
    let (said, summary) = capped("remember --json --jsonl mixed");
    let summary: serde_json::Value = serde_json::from_slice(&summary).unwrap();
    assert_eq!([&summary["added"], &summary["rejected_unlisted"]], [2, 40_000]);
    assert!(said.lines().count() == 23 && said.contains("50000 lines"), "{said}");
}

#[test]
fn a_stopped_daemon_is_said_to_be_so() {
    let tacit = Tacit::unstarted();
    tacit.refuses(&["list"], "not set up", "tacit init");
    assert!(!tacit.home.exists());
    tacit.text(&["start"]);
    tacit.text(&["stop"]);
    tacit.refuses(&["remember", "A claim."], "not running", "tacit start");
}

#[test]
fn a_misspelt_key_stops_the_start_and_is_reported_before_it() {
    let tacit = Tacit::by_keyword();
    tacit.configure("[recall]\nbugdet = 500\n");
    assert!(tacit.text(&["status"]).contains("the next start will fail"));
    tacit.text(&["stop"]);
    let before = files(&tacit.home.join("data"));
    tacit.refuses(
        &["start"],
        "config.toml: there is no key `recall.bugdet`; did you mean `recall.budget`?",
        "mend the file",
    );
    assert!(files(&tacit.home.join("data")) == before);
}

#[test]
fn data_from_a_newer_version_is_refused_untouched() {
    let tacit = Tacit::by_keyword();
    tacit.remember("A claim.", &[]);
    tacit.text(&["stop"]);
    rusqlite::Connection::open(tacit.home.join("data/log.db"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    let before = files(&tacit.home.join("data"));
    tacit.refuses(&["start"], "written by a newer Tacit", "upgrade");
    assert!(files(&tacit.home.join("data")) == before);
}
