//! After any sequence of commands, restarts and kills, the views equal a replay of the log.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::Tacit;
use crate::support::episodes::{episode, with};

/// Few enough that twins, keys and revivals collide often.
const TEXTS: &[&str] =
    &["The oak is old.", "the oak is OLD", "Always prune the elm.", "The elm is tall.", "白樺は白い。"];
const SAY_FLAGS: &[&[&str]] = &[
    &[],
    &["--rule"],
    &["--here"],
    &["--key", "k"],
    &["--scope", "org"],
    &["--bank", "trees"],
    &["--cite", "a.txt"],
    &["--cite", "b.txt:1", "--key", "j"],
];
const CHANGES: &[&[&str]] = &[
    &["edit", "--rule"],
    &["edit", "--fact"],
    &["edit", "--pause"],
    &["edit", "--resume"],
    &["edit", "--paths", "src/**"],
    &["edit", "--everywhere", "--bank", "woods"],
    &["edit", "--cite", "b.txt"],
    &["edit", "--no-cites"],
    &["edit", "--text", "The elm is tall."],
    &["unhelpful"],
    &["undo"],
    &["undo"],
    &["forget", "--yes"],
    &["forget", "--undo"],
    &["forget", "--erase", "--yes"],
];

#[derive(Clone, Debug)]
enum Step {
    Remember(&'static str, &'static [&'static str]),
    Supersede(&'static str, Index),
    Change(&'static [&'static str], Index),
    Load(Vec<(&'static str, Option<u8>)>),
    Observe(u8, u8),
    Save(&'static str, Option<u8>),
    Run(&'static [&'static str]),
    Restart,
    Kill,
}

fn step() -> impl Strategy<Value = Step> {
    let others: &[&[&str]] = &[
        &["rebuild"],
        &["undo"],
        &["search", "oak"],
        &["recall", "oak elm"],
        &["bank", "set", "npm", "--precision", "high"],
        &["bank", "move", "woods", "general"],
        &["consent", "revoke", "remember"],
        &["consent", "grant", "remember", "--yes"],
    ];
    prop_oneof![
        6 => (select(TEXTS), select(SAY_FLAGS)).prop_map(|(text, flags)| Step::Remember(text, flags)),
        1 => (select(TEXTS), any::<Index>()).prop_map(|(text, pick)| Step::Supersede(text, pick)),
        8 => (select(CHANGES), any::<Index>()).prop_map(|(change, pick)| Step::Change(change, pick)),
        2 => prop::collection::vec((select(TEXTS), prop::option::of(0..2u8)), 1..5).prop_map(Step::Load),
        3 => (0..3u8, 0..3u8).prop_map(|(module, conversation)| Step::Observe(module, conversation)),
        2 => (select(&["a.txt", "b.txt"][..]), prop::option::of(0..2u8)).prop_map(|(file, content)| Step::Save(file, content)),
        2 => select(others).prop_map(Step::Run),
        1 => Just(Step::Restart),
        2 => Just(Step::Kill),
    ]
}

/// All that a person can see of the learnings.
fn everything(tacit: &Tacit) -> [Value; 2] {
    [
        tacit.json(&["list", "--status", "proposed,active,paused,superseded,forgotten"]),
        tacit.json(&["search", "old oak elm 白樺", "-n", "100"]),
    ]
}

/// A command may be refused, but never for a fault of the daemon's.
fn attempt(tacit: &Tacit, arguments: &[&str], input: &str) -> Option<Value> {
    let output = tacit.run_with(&[arguments, &["--json"]].concat(), input);
    let said = String::from_utf8_lossy(&output.stderr);
    let refusals = [
        " is forgotten",
        "superseded",
        "not forgotten",
        "no learning",
        "no file",
        "switch is off",
        "supersede",
        "every line",
        "no recent receipt",
        "is a rule",
        "no such change",
        "changed since",
    ];
    assert!(output.status.success() || refusals.iter().any(|refusal| said.contains(refusal)), "{arguments:?}: {said}");
    serde_json::from_slice(&output.stdout).ok()
}

fn take(step: Step, tacit: &Tacit, ids: &mut Vec<String>) {
    let picked = |pick: Index| pick.get(ids).clone();
    let answer = match step {
        Step::Remember(text, flags) => attempt(tacit, &[&["remember", text], flags].concat(), ""),
        Step::Supersede(text, pick) => {
            attempt(tacit, &["remember", text, "--supersedes", &picked(pick), "--because", "so"], "")
        }
        Step::Change(change, pick) => attempt(tacit, &[change, &[&picked(pick)]].concat(), ""),
        Step::Load(lines) => {
            let lines: String =
                lines.iter().map(|(text, key)| format!("{}\n", json!({"text": text, "key": key}))).collect();
            attempt(tacit, &["remember", "--jsonl", "-"], &lines)
        }
        Step::Observe(module, conversation) => {
            let steps = episode("saw", &format!("Cannot find module 'blade{module}'"), &format!("npm i blade{module}"));
            let lines: String =
                with(json!({"conversation": conversation}), steps).iter().map(|line| format!("{line}\n")).collect();
            attempt(tacit, &["observe"], &lines);
            attempt(tacit, &["curate"], "")
                .map(|mut pass| pass["changes"].get_mut(0).map(Value::take).unwrap_or_default())
        }
        Step::Run(arguments) => attempt(tacit, arguments, ""),
        Step::Save(file, Some(content)) => return tacit.write(file, content.to_string()),
        Step::Save(file, None) => return drop(std::fs::remove_file(tacit.cwd.join(file))),
        Step::Restart | Step::Kill => {
            let before = everything(tacit);
            if matches!(step, Step::Kill) {
                tacit.kill()
            } else {
                drop(tacit.text(&["stop"]))
            }
            tacit.text(&["start"]);
            return assert_eq!(everything(tacit), before);
        }
    };
    ids.extend(answer.and_then(|answer| answer["id"].as_str().map(String::from)).filter(|id| !ids.contains(id)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        max_shrink_iters: 50,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn views_equal_a_replay(steps in prop::collection::vec(step(), 10..50)) {
        let tacit = Tacit::by_keyword();
        tacit.write("a.txt", "0");
        tacit.write("b.txt", "0");
        let mut ids = vec![tacit.remember("The seed.", &[])];
        for step in steps {
            take(step, &tacit, &mut ids);
        }
        tacit.text(&["verify"]);

        // `verify` is the daemon's own word for it. This compares what a person sees, with views made from nothing.
        let before = everything(&tacit);
        tacit.text(&["stop"]);
        std::fs::remove_dir_all(tacit.home.join("data/views")).unwrap();
        tacit.text(&["start"]);
        prop_assert_eq!(everything(&tacit), before);
    }
}
