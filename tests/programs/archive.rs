//! Exports, imports and backups.

use std::fs;

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use crate::support::history::NO_ZOD;
use crate::support::terminal::Terminal;
use crate::support::{NONE, Tacit};

#[test]
fn an_export_brings_back_ids_evidence_and_history_however_often_it_is_imported() {
    let (home, mut other) = (Tacit::by_keyword(), Tacit::unstarted());
    home.live_a_little();
    other.cwd.clone_from(&home.cwd);
    other.text(&["init", "--model", "none"]);
    let file = home.export("all.jsonl.gz");

    let first = other.json(&["import", &file]);
    assert_eq!([&first["learnings"], &first["observations"]], [7, 7]);
    assert_eq!(other.everything(), home.everything());
    for (tacit, events) in [&other, &home].map(|tacit| (tacit, tacit.events().len())) {
        tacit.text(&["import", &file]);
        assert_eq!(tacit.events().len(), events);
    }
    assert!(!other.text(&["consent", "--json"]).contains("true"), "an import gives no consent");
    other.text(&["init", "--yes", "--enable", "remember,curate,use"]);
    other.text(&["curate"]);
    assert_eq!(other.fixes(NO_ZOD), home.fixes(NO_ZOD));
    other.text(&["verify"]);
}

#[test]
fn an_import_joins_a_project_that_is_known_and_keeps_it_private() {
    let (home, mut other) = (Tacit::by_keyword(), Tacit::by_keyword());
    home.repository(&[("limits.py", "RETRIES = 3\n")]);
    let id = home.remember("Uploads are retried three times.", &["--cite", "limits.py#RETRIES"]);
    other.git(&["clone", "-q", home.cwd.to_str().unwrap(), "clone"]);
    home.text(&["project", "private"]);
    other.enter("app/clone");
    other.text(&["watch"]);

    other.text(&["import", &home.export("all.jsonl")]);
    assert_eq!(other.recalled("references", "how often are uploads retried?"), [&*id]);
    assert_eq!(other.json(&["project"])["privacy"], "private");
    other.write("limits.py", "RETRIES = 5\n");
    assert_eq!([other.freshness(&id), home.freshness(&id)], ["stale", "fresh"]);
}

#[test]
fn of_two_changes_the_later_stands_and_an_erasure_holds_in_either_order() {
    let [home, early, late] = [(); 3].map(|()| Tacit::by_keyword());
    let [cold, buyer] = ["The office is cold.", "The buyer is numbatcorp."].map(|text| home.remember(text, &[]));
    let older = home.export("older.jsonl");
    early.text(&["import", &older]);
    home.text(&["edit", &cold, "--text", "The office is mild."]);
    early.text(&["edit", &cold, "--text", "The office is warm."]);
    home.text(&["forget", &buyer, "--erase", "--yes"]);
    let newer = home.export("newer.jsonl");

    assert_eq!(early.json(&["import", &newer])["erased"], 1);
    [&newer, &older].iter().for_each(|file| drop(late.text(&["import", file])));
    home.text(&["import", &early.export("all.jsonl")]);
    home.text(&["import", &older]);
    for (tacit, expected) in [(&home, "warm"), (&early, "warm"), (&late, "mild")] {
        assert_eq!(tacit.texts(), [format!("The office is {expected}.")]);
        assert!(tacit.files_holding("numbatcorp").is_empty());
        tacit.text(&["verify"]);
    }
}

#[test]
fn an_export_is_read_as_people_save_it() {
    let home = Tacit::by_keyword();
    home.live_a_little();
    let text = home.text(&["export", "-"]);
    let values: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let marked = format!("\u{feff}\n{}", text.replace('\n', "\r\n\r\n"));
    let indented: String = values.iter().map(|value| format!("{value:#}\n")).collect();
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let array = serde_json::to_vec_pretty(&values).unwrap();
    for file in [marked.into(), utf16, indented.into(), array, text.replace('\n', "\r").into(), text.repeat(2).into()] {
        let other = Tacit::by_keyword();
        other.json_with(&["import", "-"], file);
        assert_eq!(other.texts(), home.texts());
    }
}

#[test]
fn what_is_wrong_with_an_export_is_named_and_the_rest_is_kept() {
    let (home, other) = (Tacit::by_keyword(), Tacit::by_keyword());
    home.repository(&[("a.txt", "a\n")]);
    home.remember("First.", &["--cite", "a.txt"]);
    home.remember("Second.", &[]);
    let (text, token) = (home.text(&["export", "-"]), format!("ghp_{}", "Xy7".repeat(12)));
    for (bad, cause, hint) in [
        (String::new(), "does not begin", "tacit export"),
        (r#"{"text": "A note."}"#.into(), "does not begin", "remember --jsonl"),
        (text.replace("\"version\":1,", "\"version\":2,"), "newer Tacit", "later one"),
    ] {
        other.write("bad.jsonl", bad);
        other.refuses(&["import", "bad.jsonl"], cause, hint);
    }
    assert_eq!(other.texts(), NONE);

    let edited = text.replace("\"a.txt\"", "\"../../etc/passwd\"").replace("Second.", &format!("It is {token}."));
    other.write("bad.jsonl", edited.replace("{\"end\"", "{\"scope\": 1}\n{\"end\""));
    let rejected = other.json_of_failure(&["import", "bad.jsonl"])["rejected"].clone();
    assert_eq!([&rejected[0]["line"], &rejected[1]["line"]], [2, 4]);
    assert_eq!(other.texts(), ["It is [masked]."]);
    other.write("bad.jsonl", &text[..text.rfind("{\"end").unwrap()]);
    other.refuses(&["import", "bad.jsonl"], "cut short", "whole copy");
    assert_eq!(other.texts(), ["First.", "It is [masked]."]);
    other.refuses(&["export", "missing/all.jsonl"], "cannot write", "a folder of yours");
}

#[test]
fn an_export_asks_before_it_overwrites_anything_but_its_own_earlier_self() {
    let (tacit, other) = (Tacit::by_keyword(), Tacit::by_keyword());
    let read = |name: &str| fs::read_to_string(tacit.cwd.join(name)).unwrap();
    for text in ["The office is cold.", "The lift is slow."] {
        for name in ["all.jsonl", "all.jsonl.gz", "memory.md"] {
            tacit.text(&["export", name]);
        }
        tacit.remember(text, &[]);
    }
    tacit.text(&["export", "all.jsonl"]);
    assert!(read("all.jsonl").contains("lift") && read("memory.md").contains("office"));

    other.remember("This is another memory.", &[]);
    tacit.write("theirs.jsonl", other.text(&["export", "-"]));
    tacit.write("README.md", "# Shop\n");
    tacit.write("memory.md", read("memory.md") + "- A note of my own.\n");
    std::os::unix::fs::symlink("README.md", tacit.cwd.join("link")).unwrap();
    for arguments in [&["README.md"][..], &["link"], &["theirs.jsonl"], &["memory.md"], &["all.jsonl", "--markdown"]] {
        let before = read(arguments[0]);
        tacit.refuses(&[&["export"], arguments].concat(), "exists", "--yes");
        assert_eq!(read(arguments[0]), before);
    }
    for (keys, agrees) in [("\n", false), ("y\n", true)] {
        let mut terminal = Terminal::run(tacit.command(&["export", "README.md"]));
        terminal.answer("README.md exists. Overwrite it?", keys);
        assert_eq!((terminal.finish().0, read("README.md") != "# Shop\n"), (agrees, agrees));
    }
    tacit.text(&["export", "theirs.jsonl", "--yes"]);
    assert!(read("theirs.jsonl").contains("lift"));
}

#[test]
fn in_the_markdown_export_a_text_stays_text() {
    let tacit = Tacit::by_keyword();
    tacit.remember("Always run `make <target>` first.", &[]);
    let odd = ["# <img src=x> [a](http://b) *c* ``<i>` &amp; \\", "1. one", "```", "- two", "==="];
    tacit.remember(&odd.join("\n"), &["--fact"]);
    let page = fs::read_to_string(tacit.export("memory.md")).unwrap();
    let (mut shown, mut headings, mut items) = (String::new(), 0, 0);
    for event in Parser::new(&page) {
        match event {
            Event::Text(text) => shown += &text,
            Event::Code(code) => assert_eq!(&*code, "make <target>"),
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Start(Tag::Item) => items += 1,
            Event::Start(Tag::List(None) | Tag::Emphasis) | Event::End(_) | Event::HardBreak => {}
            other => panic!("{other:?} in {page}"),
        }
    }
    assert!(shown.contains(&odd.concat()) && shown.contains("preference, stated"), "{page}");
    assert_eq!((headings, items), (4, 2));
}

#[test]
fn the_last_three_backups_are_kept_and_an_erasure_reaches_them() {
    let (tacit, other) = (Tacit::with_clock(), Tacit::by_keyword());
    let buyer = tacit.remember("The buyer is numbatcorp.", &[]);
    for day in 1..=4 {
        tacit.remember(&format!("Shelf {day} is full."), &[]);
        tacit.go_to(&format!("2099-01-0{day}"));
    }
    let shelves = || Vec::from_iter(tacit.backups().iter().map(|(_, text)| text.matches("Shelf").count()));
    crate::support::eventually("the oldest has gone", || shelves() == [2, 3, 4]);
    assert!(tacit.backups().iter().all(|(_, text)| text.contains("numbatcorp")));

    tacit.text(&["forget", &buyer, "--erase", "--yes"]);
    assert_eq!(shelves(), [4]);
    let (file, text) = &tacit.backups()[0];
    assert!(!text.contains("numbatcorp"));
    assert_eq!(other.json(&["import", file.to_str().unwrap()])["learnings"], json!(4));
}

#[test]
fn an_export_has_nothing_of_the_teams() {
    let node = crate::support::teams::Node::start("");
    let (ada, _) = node.pair();
    ada.remember("The team's word is quokka.", &["--scope", "org"]);
    ada.remember("My word is wombat.", &[]);
    let text = ada.text(&["export", "-"]);
    assert!(text.contains("wombat") && !text.contains("quokka") && !text.contains("tacit_"), "{text}");
}
