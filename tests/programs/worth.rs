//! The counts that show what the memory is worth, and the order in which a person is asked things.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::episodes::{episode, failed, ran, with};
use crate::support::{Tacit, eventually, field};

const RIGHT: &str = "gh pr diff 7 --name-only";

fn mistake() -> [Value; 2] {
    [failed("gh pr diff 7 --stat", "unknown flag: --stat"), ran(RIGHT)]
}

fn last_month(observations: impl IntoIterator<Item = Value>) -> Vec<Value> {
    with(json!({"at": (Timestamp::now() - SignedDuration::from_hours(40 * 24)).to_string()}), observations)
}

fn counts(tacit: &Tacit, flags: &[&str]) -> Value {
    let stats = tacit.json(&[&["stats"], flags].concat());
    json!(["before", "since", "since_without"].map(|name| &stats["lessons"][0][name]))
}

#[test]
fn a_mistake_counts_as_before_or_since_by_when_it_was_made() {
    let mut tacit = Tacit::for_agents(&[]);
    tacit.learn("one", [mistake(), mistake()].concat());
    tacit.observe("one", [ran(RIGHT)]);
    assert_eq!(counts(&tacit, &[]), json!([1, 0, 0]));
    assert!(tacit.text(&["stats"]).contains("before: 1 conversation; since: none has run the command"));

    tacit.learn("imported", last_month(mistake()));
    tacit.learn("imported, and right", last_month([ran(RIGHT)]));
    tacit.learn("two", [ran(RIGHT), ran(RIGHT)]);
    tacit.learn("three", [ran(RIGHT)].into_iter().chain(mistake()));
    tacit.learn("unrelated", [ran("gh pr view 7"), ran("echo gh pr diff")]);
    assert_eq!(counts(&tacit, &["--days", "1"]), json!([2, 1, 1]));
    let shown = tacit.text(&["stats"]);
    assert!(shown.contains("since: 1 of the 2 that ran the command") && shown.contains("for all time"), "{shown}");
    assert_eq!(tacit.json(&["stats", "--days", "365"])["observed_days"], 90);

    tacit.enter("other");
    tacit.repository(&[]);
    tacit.learn("elsewhere", mistake());
    assert_eq!([counts(&tacit, &[]), counts(&tacit, &["--here"])], [json!([2, 2, 1]), json!([0, 1, 0])]);
    tacit.text(&["rebuild"]);
    assert_eq!(counts(&tacit, &[]), json!([2, 2, 1]));

    let (file, restored) = (tacit.root.join("all.jsonl").display().to_string(), Tacit::by_keyword());
    tacit.text(&["export", &file]);
    restored.text(&["import", &file]);
    assert_eq!(counts(&restored, &[]), json!([2, 2, 1]));
}

#[test]
fn the_count_before_outlasts_its_observations() {
    let tacit = Tacit::with_clock();
    tacit.observe("never cured", mistake().into_iter().take(1));
    tacit.learn("cured", mistake());
    tacit.observe("later", [ran(RIGHT)]);
    assert_eq!(counts(&tacit, &[]), json!([2, 0, 1]));
    tacit.go_to(&(Timestamp::now() + SignedDuration::from_hours(100 * 24)).strftime("%F").to_string());
    assert_eq!(counts(&tacit, &[]), json!([2, 0, 0]));
}

#[test]
fn an_applications_mistake_is_counted_without_a_denominator() {
    let tacit = Tacit::for_agents(&[]);
    let calls = episode(
        "bpy.ops.object.modifier_apply()",
        "RuntimeError: the mesh is non-manifold",
        "bpy.ops.mesh.fill_holes()",
    );
    for conversation in ["one", "two"] {
        tacit.learn(conversation, with(json!({"tool": "blender"}), calls.clone()));
    }
    assert_eq!(counts(&tacit, &[]), json!([1, 1, null]));
}

#[test]
fn stopped_calls_held_turns_and_repeated_corrections_are_counted() {
    let mut tacit = Tacit::for_agents(&[("main.txt", "")]);
    let history = tacit.remember("Keep history.", &["--never", "git push --force"]);
    tacit.remember("Leave pushing to me.", &["--here", "--never", "git push"]);
    tacit.remember("Finish with the linter.", &["--here", "--before-finishing", "ruff check"]);
    let chat = tacit.chat("claude", "one");
    chat.say("From now on, write comments in English.");
    assert_eq!(chat.tries("git push --force").decision(), "deny");
    chat.did(&[("EDIT", "")]).ends_turn();
    let next = tacit.chat("claude", "two");
    assert_eq!(next.tries("git push").decision(), "deny");
    next.did(&[("ls", "")]).say("From now on, write comments in English.");

    let totals = |tacit: &Tacit, flags: &[&str]| {
        let stats = tacit.json(&[&["stats"], flags].concat());
        json!(["calls_stopped", "turns_held", "corrections_repeated"].map(|name| &stats[name]))
    };
    eventually("the incidents are recorded", || totals(&tacit, &[]) == json!([2, 1, 1]));
    let shown = tacit.text(&["stats"]);
    assert!(shown.contains("stopped 2 calls, and held back 1 turn") && shown.contains("repeated 1 time"), "{shown}");
    tacit.enter("other");
    assert_eq!(totals(&tacit, &["--here"]), json!([1, 0, 0]));
    assert_eq!(tacit.json(&["stats", "--here"])["rule_counts"][0]["learning"]["id"], history);
}

#[test]
fn review_puts_stale_lessons_and_risky_steps_before_the_lines_of_documents() {
    let manifest = |generate: &str| json!({"scripts": {"generate": generate}}).to_string();
    let instructions = "# Working here\n\n- Do not log request bodies.\n";
    let tacit = Tacit::for_agents(&[("package.json", &manifest("openapi a.yml")), ("AGENTS.md", instructions)]);
    tacit.text(&["study", "AGENTS.md"]);
    tacit.learn("one", episode("pytest", "UndefinedColumn: column a.etag does not exist", "docker compose down -v"));
    tacit.learn("two", episode("npm test", "error: the client is out of date", "npm run generate"));
    let concerns = || field(&tacit.json(&["review"])["reviews"], "concern");
    assert_eq!(concerns(), ["harm", "instruction"]);
    tacit.write("package.json", manifest("protoc a.proto"));
    assert_eq!(concerns(), ["outdated", "harm", "instruction"]);

    let stale = &tacit.json(&["review"])["reviews"][0];
    assert_eq!(tacit.json(&["review", stale["id"].as_str().unwrap(), "accept"])["freshness"], "fresh");
    assert_eq!(concerns(), ["harm", "instruction"]);
}
