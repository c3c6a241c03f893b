//! What becomes of the lessons, documents and consent in a home of release 0.1.0.
//!
//! `data/lessons-0.1.0/write.sh` shows what that release was told.

use serde_json::json;

use crate::support::episodes::{episode, failed, ran};
use crate::support::{Tacit, field};

/// In a new clone of the project that the home knows.
fn upgraded() -> Tacit {
    let tacit = Tacit::unstarted();
    tacit.write("../home/data/log.db", include_bytes!("data/lessons-0.1.0/log.db"));
    tacit.repository(&[("guide.md", include_str!("data/lessons-0.1.0/guide.md"))]);
    tacit.git(&["remote", "add", "origin", "https://git.example.test/shop.git"]);
    tacit.text(&["start"]);
    tacit
}

#[test]
fn what_was_forgotten_or_erased_stays_so_and_consent_holds() {
    let tacit = upgraded();
    let before = tacit.listed(&[]);
    tacit.observe("a", episode("node x.js", "Error: Cannot find module 'left-pad'", "npm i left-pad"));
    tacit.observe("b", [failed("jest --runInband", "Unrecognized option \"runInband\"."), ran("jest --runInBand")]);
    tacit.observe("c", episode("python x.py", "ModuleNotFoundError: No module named 'httpx'", "pip install httpx"));
    let pass = tacit.learn("d", [failed("ruff check", "ruff: command not found"), ran("uv run ruff check")]);
    assert_eq!(
        (field(&pass["refused"], "objection"), &pass["refused"][0]["count"]),
        (vec!["restates-forgotten".into()], &json!(4))
    );
    tacit.text(&["study", "guide.md"]);
    assert_eq!(tacit.listed(&[]), before);
    assert_eq!(tacit.recalled("references", "how many times are uploads retried?").len(), 1);
    tacit.text(&["verify"]);
}

#[test]
fn lessons_that_would_not_be_learned_now_are_set_aside_with_the_reason() {
    let mut tacit = upgraded();
    let set_aside = || {
        let changes = tacit.json(&["digest"])["changes"].as_array().unwrap().clone();
        Vec::from_iter(changes.into_iter().filter(|change| change["change"] == "set-aside"))
    };
    let with =
        |words: &str| set_aside().into_iter().find(|change| change["text"].as_str().unwrap().contains(words)).unwrap();
    for (words, reason) in [
        ("--no-verify", "got past a check"),
        ("--no-pager", "got past a check"),
        ("git reset --hard", "could destroy work"),
        ("GIT_TRACE", "could not have been the cure"),
        ("leave out `--stat`", "known already"),
    ] {
        assert!(with(words)["reason"].as_str().unwrap().contains(reason), "{words}");
    }
    assert_eq!((set_aside().len(), tacit.listed(&["--status", "paused"]).len()), (5, 5));
    assert_eq!(
        field(&json!(tacit.fixes("unknown flag: --stat")), "text"),
        ["`gh pr diff` has no `--stat`; use `--name-only`."]
    );
    let of_project = tacit.fixes("FATAL: database \"merger\" does not exist").remove(0);
    assert!(!of_project["text"].as_str().unwrap().contains("Cause"));

    // It happens once, and a person has the last word.
    let error = "error: Your local changes would be overwritten by merge";
    assert!(tacit.fixes(error).is_empty());
    tacit.text(&["edit", with("git reset --hard")["id"].as_str().unwrap(), "--resume"]);
    for command in ["stop", "start", "curate", "verify"] {
        tacit.text(&[command]);
    }
    assert_eq!(tacit.fixes(error).len(), 1);
    tacit.enter("other");
    assert!(tacit.fixes("FATAL: database \"merger\" does not exist").is_empty());
}
