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
