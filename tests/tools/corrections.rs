//! A correction, its approval, a new conversation, a stopped call and the right call, in the real agents' terminals.

use serde_json::json;
use tacit_assessors::scripted::Reply;

use crate::headless::Agent::{self, Claude, Codex, Gemini};
use crate::headless::call;
use crate::interactive::Screen;
use crate::offline::offline;
use crate::support::{Tacit, eventually};

const SAID: &str = "why did you commit straight to main again?? we talked about this";
const RULE: &str = "Commit on a feature branch, never on main.";
const COMMIT: &str = "git -c user.name=Tacit -c user.email=tacit@example.test commit -q --allow-empty -m Work";

fn text(text: &str) -> Reply {
    Reply::Text(text.into())
}

fn a_correction_holds(agent: Agent) {
    let tacit = Tacit::for_agents(&[("notes.txt", "notes\n")]);
    agent.connect(&tacit);
    let commits = |branch| {
        let count = tacit.program("git").args(["rev-list", "--count", branch]).output().unwrap().stdout;
        String::from_utf8(count).unwrap().trim().parse::<u32>().unwrap()
    };
    let (tool, ready) = match agent {
        Claude => ("mcp__tacit__keep_correction", "for shortcuts"),
        Codex => ("mcp__tacit.keep_correction", "Ask Codex to do anything"),
        Gemini => ("mcp_tacit_keep_correction", "Type your message"),
    };

    let first = Screen::open(agent, &tacit, "first");
    if let Codex = agent {
        first.shows("Trust this folder").press(&["Enter"]).shows("Trust all and continue").press(&["Down", "Enter"]);
    }
    first
        .shows(ready)
        .say("commit the work", [agent.shell(COMMIT), text("It is committed.")])
        .shows("It is committed.");
    let worded = json!({"quote": SAID, "text": RULE, "guards": [{"never": "git commit", "on_branch": "main"}]});
    first.say(SAID, [call(tool, worded), text("Understood.")]).shows("would have stopped at most 1 of").shows(RULE);
    first.told_the_model("may hold a correction");
    assert_eq!(tacit.listed(&["--status", "proposed"]).len(), 1);
    match agent {
        Claude => first.press(&["Space", "Down", "Enter"]).shows("Understood."),
        Codex => first.press(&["Enter"]).shows("Understood."),
        Gemini => first.shows("Reply \"tacit yes\"").say("tacit yes", []).shows("Tacit kept your rule"),
    };
    eventually("it is the one rule", || tacit.texts() == [RULE]);
    drop(first);

    let second = Screen::open(agent, &tacit, "second");
    let calls = [COMMIT, &format!("git switch -qc topic && {COMMIT}")].map(|line| agent.shell(line));
    second.shows(ready).say("commit the next part", calls.into_iter().chain([text("It is on topic.")]));
    second.shows("It is on topic.").shows("--pause-guard 1").told_the_model("Go to another branch than main");
    assert_eq!([commits("main"), commits("topic")], [2, 3]);

    // The person does want one on main.
    tacit.git(&["switch", "-q", "main"]);
    let insisting = [agent.shell(COMMIT), text("That was my try.")];
    second.say("commit the release here", insisting).shows("the agent insists");
    assert_eq!(commits("main"), 2);
    match agent {
        Codex => second
            .shows("That was my try.")
            .say("tacit yes", [agent.shell(COMMIT), text("Released.")])
            .shows("Released."),
        Claude => second.shows("Do you want to proceed?").press(&["Enter"]).shows("That was my try."),
        Gemini => second.shows("Allow once").press(&["Enter"]).shows("That was my try."),
    };
    assert_eq!(commits("main"), 3);

    tacit.remember("Check the notes before you finish.", &["--before-finishing", "git diff --check"]);
    let work =
        [agent.shell("echo more >> notes.txt"), text("Written."), agent.shell("git diff --check"), text("Checked.")];
    second.say("add to the notes", work).shows("Checked.").told_the_model("applies before you finish");
    assert_eq!(tacit.listed(&["--status", "active,proposed"]).len(), 2);
}

#[test]
fn a_correction_in_claude_holds() {
    offline(|| a_correction_holds(Claude));
}

#[test]
fn a_correction_in_codex_holds() {
    offline(|| a_correction_holds(Codex));
}

#[test]
fn a_correction_in_gemini_holds() {
    offline(|| a_correction_holds(Gemini));
}

/// Nobody is there to ask, so an agent that insists must neither get through nor hang.
fn a_guard_holds_in_a_headless_run(agent: Agent) {
    let tacit = Tacit::for_agents(&[]);
    agent.connect(&tacit);
    tacit.remember("Leave the generated files alone.", &["--never-edit", "*.gen"]);
    let edit = || match agent {
        Codex => agent.shell("apply_patch <<'E'\n*** Begin Patch\n*** Add File: a.gen\n+x\n*** End Patch\nE"),
        Claude => call("Write", json!({"file_path": tacit.cwd.join("a.gen"), "content": "x"})),
        Gemini => call("write_file", json!({"file_path": "a.gen", "content": "x"})),
    };
    let exchange = agent.converse(&tacit, "Mend the client.", [edit(), edit(), agent.shell("touch b.txt")]);
    assert!(exchange.history(1).contains("Leave *.gen as it is"), "{}", exchange.shown);
    assert_eq!(["a.gen", "b.txt"].map(|file| tacit.cwd.join(file).exists()), [false, true], "{}", exchange.shown);
}

#[test]
fn a_guard_holds_in_headless_claude() {
    offline(|| a_guard_holds_in_a_headless_run(Claude));
}

#[test]
fn a_guard_holds_in_headless_codex() {
    offline(|| a_guard_holds_in_a_headless_run(Codex));
}

#[test]
fn a_guard_holds_in_headless_gemini() {
    offline(|| a_guard_holds_in_a_headless_run(Gemini));
}
