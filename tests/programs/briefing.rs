//! What a conversation opens with, and when a line leaves.

use serde_json::json;

use crate::support::{Tacit, field};

const NO_STAT: [(&str, &str); 2] = [("gh pr diff 7 --stat", "unknown flag: --stat"), ("gh pr diff 7 --name-only", "")];
const LINE: &str = "`gh pr diff` has no `--stat`; use `--name-only`.";

fn briefed(tacit: &Tacit) -> Vec<String> {
    field(&tacit.json(&["brief"])["briefing"], "text")
}

fn twice(tacit: &Tacit, calls: &[(&str, &str)]) {
    (0..2).for_each(|n| drop(tacit.work(&format!("{n} {}", calls[0].0), calls)));
}

#[test]
fn a_mistake_of_two_conversations_is_told_to_the_next_and_to_its_subagents() {
    let mut tacit = Tacit::for_agents(&[]);
    tacit.remember("Always use metric units.", &[]);
    tacit.work("one", &[NO_STAT, NO_STAT].concat());
    tacit.chat("claude", "two").start().gives(&["metric"], &["--stat"]);
    tacit.work("two", &NO_STAT);

    let chat = tacit.chat("claude", "three");
    let opening = chat.start();
    opening.gives(&["metric", LINE], &[]);
    assert!(tacit.text(&opening.command_after("·")).contains(LINE));
    chat.say("show me the diff of the pull request").is_silent();
    chat.event("SubagentStart", json!({"agent_id": "a1", "agent_type": "Explore"})).gives(&["metric", LINE], &[]);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": NO_STAT[0].0}});
    assert!(chat.event("PreToolUse", call).reply["hookSpecificOutput"]["permissionDecision"].is_null());
    for agent in ["codex", "gemini"] {
        tacit.chat(agent, "no start").say("write a slug helper").gives(&[LINE], &[]);
    }
    let shown = tacit.text(&["brief"]);
    assert!(shown.contains("metric") && shown.contains(LINE), "{shown}");

    // What is about a tool is told in every project.
    twice(&tacit, &[("make e2e", "Error: REGION is not set"), ("REGION=eu make e2e", "")]);
    assert_eq!(briefed(&tacit).len(), 2);
    tacit.enter("other");
    assert_eq!(briefed(&tacit), [LINE]);
    tacit.text(&["consent", "revoke", "use"]);
    tacit.chat("claude", "four").start().is_silent();
}

#[test]
fn the_eight_lines_are_those_that_cost_most() {
    let tacit = Tacit::for_agents(&[]);
    let names = ["alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine"];
    for (name, conversation) in
        names.iter().flat_map(|name| [(*name, "one"), (name, "two")]).chain([("birch", "three")])
    {
        let (wrong, error) = (format!("{name} list --{name}"), format!("unknown flag: --{name}"));
        let looking = vec![("ls", ""); if name == "alder" { 8 } else { 0 }];
        let calls = [&[(&*wrong, &*error)], &looking[..], &[(&format!("{name} list"), "")]];
        tacit.chat("claude", conversation).did(&calls.concat());
    }
    tacit.text(&["curate"]);
    let lines = briefed(&tacit);
    assert!(lines.len() == 8 && lines[0].contains("alder") && lines[1].contains("birch"), "{lines:#?}");
}

#[test]
fn a_line_stays_while_it_works_and_leaves_when_it_is_not_needed() {
    let tacit = Tacit::for_agents(&[]);
    twice(&tacit, &NO_STAT);
    for n in 0..10 {
        tacit.chat("claude", &format!("told {n}")).start().gives(&[LINE], &[]);
        tacit.work(&format!("told {n}"), &NO_STAT[1..]);
    }
    for n in 0..8 {
        assert_eq!(briefed(&tacit), [LINE]);
        tacit.learn(&format!("not told {n}"), [crate::support::episodes::ran(NO_STAT[1].0)]);
    }
    assert!(briefed(&tacit).is_empty());
    tacit.chat("claude", "again").ran(NO_STAT[0].0, 1, NO_STAT[0].1).gives(&["--name-only"], &[]);
    tacit.text(&["curate"]);
    assert_eq!(briefed(&tacit), [LINE]);

    // The tool has gained the option.
    tacit.work("newer", &[(NO_STAT[0].0, "")]);
    assert!(briefed(&tacit).is_empty());
    tacit.text(&["verify"]);
}

#[test]
fn a_line_that_has_long_been_quiet_is_tried_without() {
    let tacit = Tacit::for_agents(&[]);
    twice(&tacit, &NO_STAT);
    let is_told = |n: usize| {
        let chat = tacit.chat("claude", &format!("later {n}"));
        let is_told = chat.start().context.contains(LINE);
        chat.did(&NO_STAT[1..]);
        is_told
    };
    assert!((0..100).all(is_told));
    tacit.text(&["curate"]);
    let untold = (100..120).filter(|n| !is_told(*n)).count();
    assert!((1..8).contains(&untold), "{untold}");

    // The mistake comes back, so the line was needed.
    tacit.text(&["curate"]);
    tacit.work("again", &NO_STAT);
    assert!((120..140).all(is_told));
}

#[test]
fn a_line_leaves_when_the_script_that_it_names_changes() {
    let manifest =
        |generate: &str, version: &str| json!({"scripts": {"generate": generate}, "version": version}).to_string();
    let tacit = Tacit::for_agents(&[("package.json", &manifest("openapi a.yml", "1"))]);
    twice(&tacit, &[("npm test", "error: the client is out of date"), ("npm run generate", ""), ("npm test", "")]);
    tacit.write("package.json", manifest("openapi a.yml", "2"));
    assert_eq!(briefed(&tacit).len(), 1);
    tacit.write("package.json", manifest("protoc a.proto", "2"));
    assert!(briefed(&tacit).is_empty());
}

#[test]
fn a_rule_that_three_conversations_break_is_quoted_before_and_not_after() {
    let tacit = Tacit::for_agents(&[("main.txt", "")]);
    let found = |n| {
        format!(
            "a{n}.py:3:5: B904 Within an `except` clause, raise with a cause\na.py:1:8: F401 `os` imported but unused"
        )
    };
    for n in 0..3 {
        assert!(briefed(&tacit).is_empty());
        tacit.work(&n.to_string(), &[("ruff check", &found(n)), ("EDIT", ""), ("ruff check", "")]);
    }
    let line = "`ruff check` keeps failing on the rule `B904`: \"Within an … clause, raise with a cause\". Keep to it as you write.";
    assert_eq!(briefed(&tacit), [line]);
    assert!(tacit.fixes(&found(4)).is_empty());
}
