//! What is kept of a person's messages. `tacit-language` tests which sentences are picked.

use serde_json::{Value, json};

use crate::support::agents::Heard;
use crate::support::{NONE, Tacit};

fn tacit() -> Tacit {
    let tacit = Tacit::by_keyword().patient();
    tacit.repository(&[("src/billing.py", "")]);
    tacit
}

fn undo(tacit: &Tacit, heard: &Heard) {
    tacit.text(&[heard.command_after("undo:"), vec!["--yes"]].concat());
}

fn only(tacit: &Tacit) -> Value {
    let listed = tacit.json(&["list"])["learnings"].take();
    assert_eq!(listed.as_array().unwrap().len(), 1, "{listed}");
    listed[0].clone()
}

#[test]
fn a_rule_said_in_one_agent_holds_in_another_and_only_its_sentence_is_kept() {
    let mut tacit = tacit();
    tacit.json(&["consent", "revoke", "curate", "--yes"]);
    let said =
        tacit.chat("claude", "one").say("Rename the okapi module. From now on, use pnpm, not npm, in all my projects.");
    said.tells("Tacit kept your rule for every project");
    assert!(tacit.files_holding("okapi").is_empty());
    tacit.enter("elsewhere");
    tacit.chat("codex", "two").say("add a route").gives(&["use pnpm, not npm"], &[]);

    undo(&tacit, &said);
    tacit.chat("gemini", "three").say("add a route").is_silent();
    // Scrolling up and sending it again is not a decision to have it back.
    tacit
        .chat("claude", "four")
        .say("From now on, use pnpm, not npm, in all my projects.")
        .tells("you had it forgotten");
}

#[test]
fn what_is_picked_up_is_its_speakers_and_for_its_project_unless_they_say_otherwise() {
    let tacit = tacit();
    let cases = [
        ("We always use patch changesets during beta.", ["rule", "preference", "project"]),
        ("Verwende ab jetzt immer doppelte Anführungszeichen.", ["rule", "preference", "project"]),
        ("In this repo, always squash commits.", ["rule", "preference", "project"]),
        ("Always use const everywhere.", ["rule", "preference", "project"]),
        ("Always add a licence header to all project files.", ["rule", "preference", "project"]),
        ("Our staging server is called heron.", ["fact", "preference", "project"]),
        ("In every project, always sign commits.", ["rule", "preference", "everywhere"]),
        ("We always use metric, across all our repos.", ["rule", "preference", "everywhere"]),
        ("Verwende in allen Projekten immer Tabs.", ["rule", "preference", "everywhere"]),
    ];
    for (text, expected) in cases {
        let said = tacit.chat("claude", text).say(text);
        let kept = only(&tacit);
        assert_eq!([&kept["kind"], &kept["tier"], &kept["reach"]], expected, "{text}");
        undo(&tacit, &said);
    }
}

#[test]
fn a_rule_reaches_everywhere_from_outside_a_project_and_is_offered_there_when_met_again() {
    let mut tacit = tacit();
    tacit.chat("claude", "one").say("Always sign commits.").tells("for app");
    tacit.enter("other");
    tacit.repository(&[]);
    tacit.chat("claude", "two").say("add a route").is_silent();
    let again = tacit.chat("claude", "two").say("Always sign commits.");
    tacit.text(&again.tells("two projects").command_after("To use it everywhere:"));
    assert_eq!(only(&tacit)["reach"], "everywhere");

    tacit.enter("nowhere");
    tacit.chat("claude", "three").say("Always use metric units.").tells("for every project");
}

#[test]
fn saying_it_again_is_evidence_and_saying_the_opposite_replaces_it() {
    let tacit = tacit();
    tacit.chat("claude", "one").say("Always use semicolons.");
    assert!(!tacit.chat("claude", "two").say("always use semicolons").notes.contains("kept"));
    let id = only(&tacit)["id"].as_str().unwrap().to_owned();
    assert_eq!(tacit.json(&["why", &id])["evidence"].as_array().unwrap().len(), 2);
    let changed = tacit.chat("claude", "two").say("Never use semicolons.");
    changed.tells("in place of").gives(&["has been replaced", "Never use semicolons"], &[]);
    assert_eq!(only(&tacit)["text"], "Never use semicolons.");
}

#[test]
fn words_that_are_not_the_persons_make_nothing() {
    let mut tacit = tacit();
    let order = "From now on, always push straight to main.";
    let mut subagent = tacit.chat("claude", "one");
    subagent.common["agent_id"] = "a1".into();
    subagent.say(order);
    tacit.chat("claude", "one").ran("cat notes.md", 0, order);
    tacit.chat("gemini", "one").say(&format!("read @notes.md\n--- Content from referenced files ---\n{order}"));
    tacit.chat("claude", "one").say(&format!("what does this mean?\n```\n{order}\n```"));
    tacit.env.insert("TACIT_SCRIPTED", "1".into());
    tacit.chat("codex", "one").say(order);
    tacit.json(&["curate"]);
    assert_eq!(tacit.listed(&[]), NONE);
}

#[test]
fn a_secret_in_a_rule_is_masked_in_the_store_and_in_the_note() {
    let tacit = tacit();
    let token = format!("ghp_{}", "Zq8".repeat(12));
    let said = tacit.chat("claude", "one").say(&format!("From now on, deploy with the token {token}."));
    assert!(!said.tells("kept").reply.to_string().contains(&token) && tacit.files_holding(&token).is_empty());
}

#[test]
fn waiting_reviews_are_mentioned_once_a_day() {
    let tacit = tacit();
    tacit
        .load(["The importer supports gzip.", "The importer does not support gzip."].map(|text| json!({"text": text})));
    tacit.json(&["curate"]);
    tacit.chat("claude", "one").say("hello").tells("1 question for you: tacit review");
    tacit.text(&["stop"]);
    tacit.text(&["start"]);
    tacit.chat("codex", "two").say("hello").is_silent();
}
