//! The programs in `examples/`, against a real daemon. `scripts/build-examples` makes their stubs.

use std::fs::File;
use std::process::Command;

use serde_json::json;
use tacit_api::Home;

use crate::support::{Tacit, eventually, field};

#[allow(dead_code)]
#[path = "../../examples/turn.rs"]
mod turn;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
const RULE: &str = "Always write dates as YYYY-MM-DD.";

/// Makes the command that runs the example of this name.
type Language = fn(&Tacit, &str) -> Command;

fn python(tacit: &Tacit, name: &str) -> Command {
    let mut command = tacit.program(&format!("{EXAMPLES}/python/.venv/bin/python"));
    command.arg(format!("{EXAMPLES}/python/{name}.py"));
    command
}

fn typescript(tacit: &Tacit, name: &str) -> Command {
    let mut command = tacit.program("node");
    command.arg(format!("{EXAMPLES}/typescript/dist/{name}.js"));
    command
}

fn socket(tacit: &Tacit) -> String {
    tacit.json(&["status"])["socket"].as_str().unwrap().into()
}

/// Its standard output and standard error.
#[track_caller]
fn finish(command: &mut Command, status: i32) -> (String, String) {
    let output = command.output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{out}{error}");
    (out, error)
}

fn the_tool_gets_a_track_record(language: Language) {
    let tacit = Tacit::by_keyword();
    let socket = socket(&tacit);
    let backup = |copy, status| finish(language(&tacit, "backup").args([&socket, "okapi.csv", copy]), status).1;
    tacit.write("okapi.csv", "1,2\n");
    assert!(!backup("okapi/copy.csv", 1).contains("without Tacit"));
    tacit.text(&["curate"]);

    let recalled = tacit.json(&["recall", "run the backup tool"]);
    let [text] = &field(&recalled["references"], "text")[..] else { panic!("{recalled}") };
    assert!(text.contains("backup tool has failed once") && text.to_lowercase().contains("no such file"), "{text}");
    assert_eq!(recalled["references"][0]["confidence"], "anecdote");

    assert_eq!(backup("copy.csv", 0), "");
    let seen = tacit.events().into_iter().rfind(|event| event["observation"].is_object()).unwrap();
    assert_eq!(
        [&seen["observation"]["ok"], &seen["observation"]["attributes"]],
        [&json!(true), &json!({"type": ".csv"})]
    );
    assert!(tacit.files_holding("okapi").is_empty());

    tacit.text(&["stop"]);
    assert!(backup("second.csv", 0).contains("went on without Tacit"));
    assert!(tacit.cwd.join("second.csv").exists());
}

#[test]
fn the_python_tool_gets_a_track_record() {
    the_tool_gets_a_track_record(python);
}

#[test]
fn the_typescript_tool_gets_a_track_record() {
    the_tool_gets_a_track_record(typescript);
}

fn the_agent_learns_and_recalls(language: Language) {
    let (pack, fact) = ("!tar cf dist/notes.tar notes.txt", "The release notes are published on the okapi wiki.");
    let tacit = Tacit::by_keyword();
    let socket = socket(&tacit);
    let converse = |tacit: &Tacit, lines: &[&str]| {
        let script = tacit.root.join("script");
        std::fs::write(&script, lines.join("\n") + "\n").unwrap();
        finish(language(tacit, "agent").arg(&socket).stdin(File::open(script).unwrap()), 0)
    };
    tacit.remember(fact, &[]);
    tacit.repository(&[("notes.txt", "notes\n")]);
    let (read, noted) = converse(&tacit, &[RULE, pack, "!mkdir dist", pack]);
    assert!(noted.contains(RULE) && !noted.contains("without Tacit"), "{noted}");
    assert!(!read.contains(fact), "{read}");
    // The end of the conversation is enough to start a pass.
    eventually("the fix is learned", || tacit.texts().len() == 3);

    std::fs::remove_dir_all(tacit.cwd.join("dist")).unwrap();
    let (read, _) = converse(&tacit, &["Where are the release notes published?", pack]);
    let (before, after) = read.split_once("tar: ").unwrap();
    assert!(before.contains(RULE) && before.contains(fact) && after.contains("mkdir dist"), "{read}");

    tacit.text(&["stop"]);
    let (read, noted) = converse(&tacit, &["Hello.", "!echo still here"]);
    assert_eq!(read.split_whitespace().collect::<Vec<_>>(), ["Hello.", "still", "here"]);
    assert!(noted.contains("went on without Tacit"), "{noted}");
}

#[test]
fn the_python_agent_learns_and_recalls() {
    the_agent_learns_and_recalls(python);
}

#[test]
fn the_typescript_agent_learns_and_recalls() {
    the_agent_learns_and_recalls(typescript);
}

#[tokio::test]
async fn the_rust_example_keeps_a_rule_and_is_given_it() {
    let tacit = Tacit::by_keyword();
    let home = Home::at(&tacit.home);
    let first = turn::converse(&home, &tacit.cwd, RULE.into()).await.unwrap();
    assert!(first.notes.iter().any(|note| note.text.contains(RULE)), "{first:?}");
    let later = turn::converse(&home, &tacit.cwd, "Draft the release notes.".into()).await.unwrap();
    assert!(later.context.contains(RULE), "{later:?}");
}
