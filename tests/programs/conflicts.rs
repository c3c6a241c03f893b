//! What happens when a person says something that may not hold with what they said before. `tacit-language` tests
//! which pairs those are.

use serde_json::json;

use crate::support::{NONE, Tacit, field};

fn tacit() -> Tacit {
    let tacit = Tacit::by_keyword().patient();
    tacit.repository(&[("a.txt", "a")]);
    tacit
}

fn given(tacit: &Tacit, list: &str, request: &str) -> Vec<String> {
    field(&tacit.json(&["recall", request])[list], "text")
}

fn questions(tacit: &Tacit) -> Vec<String> {
    field(&tacit.json(&["review"])["reviews"], "id")
}

#[test]
fn a_rival_for_the_same_job_replaces_a_rule_with_a_note() {
    let tacit = tacit();
    tacit.chat("claude", "one").say("Always use npm.");
    tacit.chat("claude", "two").say("Always use pnpm.").tells("in place of \"Always use npm.\"");
    tacit.chat("claude", "three").say("add lodash").gives(&["use pnpm"], &["use npm"]);
    tacit.chat("claude", "four").say("Always use npm.").tells("in place of \"Always use pnpm.\"");
    assert_eq!(tacit.texts(), ["Always use npm."]);

    let plain = tacit.run_with(&["remember", "Always use yarn.", "--here"], "");
    assert!(String::from_utf8_lossy(&plain.stderr).contains("replaced \"Always use npm.\""));
    assert_eq!(tacit.texts(), ["Always use yarn."]);
    assert_eq!(questions(&tacit), NONE);
}

#[test]
fn two_ports_and_the_versions_of_two_projects_are_no_conflict() {
    let mut tacit = tacit();
    let rules = ["Always keep port 5432 closed.", "Always keep port 6379 closed.", "Always use Node 18."];
    for rule in rules {
        tacit.chat("claude", rule).say(rule);
    }
    tacit.enter("other");
    tacit.repository(&[]);
    tacit.chat("claude", "other").say("Always use Node 22.");
    tacit.json(&["curate"]);
    assert_eq!(given(&tacit, "rules", "start"), ["Always use Node 22."]);
    tacit.enter("app");
    assert_eq!(given(&tacit, "rules", "start"), rules);
    assert_eq!(questions(&tacit), NONE);
}

#[test]
fn in_doubt_both_are_kept_the_later_comes_first_and_the_person_is_asked_once() {
    let (zod, yup) = ("Always use zod for validation.", "Always use yup for validation.");
    for (answer, left) in [("To replace it:", &[yup][..]), ("to keep both:", &[zod, yup])] {
        let tacit = tacit();
        tacit.chat("claude", "one").say(zod);
        let asked = tacit.chat("claude", "two").say(yup);
        asked.tells("may conflict with").gives(&["this wins where the two conflict"], &[]);
        assert_eq!(given(&tacit, "rules", "add a form"), [yup, zod]);
        tacit.text(&asked.command_after(answer));
        tacit.chat("claude", "three").say(yup).gives(&[], &["this wins"]);
        tacit.json(&["curate"]);
        assert_eq!(given(&tacit, "rules", "add a form"), left);
        assert_eq!(questions(&tacit), NONE);
    }
}

#[test]
fn a_rule_of_wider_reach_or_with_more_to_say_is_not_replaced() {
    for (earlier, reach) in
        [("Always use npm.", "--everywhere"), ("Always use npm and never commit lockfiles.", "--here")]
    {
        let tacit = tacit();
        tacit.remember(earlier, &[reach]);
        tacit.chat("claude", "one").say("Always use pnpm.").tells("may conflict with");
        assert_eq!(given(&tacit, "rules", "add lodash"), ["Always use pnpm.", earlier]);
    }
}

#[test]
fn a_later_fact_hides_an_earlier_only_if_the_two_cannot_both_hold() {
    let tacit = Tacit::by_meaning();
    let [limited, unavailable] = ["The client retries on status 429.", "The client retries on status 503."];
    let [tuesdays, thursdays] = ["Deploys go out on Tuesdays.", "Deploys go out on Thursdays."];
    let [short, long] = ["The worker timeout is 30 seconds.", "The worker timeout is 300 seconds."];
    let said = |texts: [&str; 3], at| texts.map(|text| json!({"text": text, "kind": "fact", "at": at}));
    tacit.load(said([limited, tuesdays, short], "2026-03-02T09:00:00Z"));
    tacit.load(said([unavailable, thursdays, long], "2026-03-02T15:00:00Z"));
    tacit.settle();
    assert_eq!(given(&tacit, "references", "does the client retry on 429?")[0], limited);
    assert_eq!(given(&tacit, "references", "when do deploys go out?"), [thursdays, tuesdays]);
    assert_eq!(given(&tacit, "references", "what is the worker timeout?"), [long]);
    assert_eq!(given(&tacit, "references", "is the worker timeout 30 seconds?"), [long, short]);
}

#[test]
fn plain_remember_keeps_two_facts_that_conflict_and_asks() {
    let tacit = tacit();
    tacit.remember("The worker timeout is 30 seconds.", &["--fact"]);
    let later = tacit.run_with(&["remember", "The worker timeout is 300 seconds.", "--fact"], "");
    assert!(String::from_utf8_lossy(&later.stderr).contains("tacit review"));
    assert_eq!((tacit.texts().len(), questions(&tacit).len()), (2, 1));
}

#[test]
fn texts_that_differ_in_the_case_of_a_flag_or_a_unit_are_two() {
    let tacit = Tacit::by_meaning();
    for (pair, request) in [
        (["Old branches go with `git branch -d`.", "Old branches go with `git branch -D`."], "remove old git branches"),
        (["The uplink carries 100 Mb a second.", "The uplink carries 100 MB a second."], "what the uplink carries"),
    ] {
        assert_eq!(pair.map(|text| tacit.json(&["remember", text, "--fact"])["outcome"].take()), ["added"; 2]);
        assert_eq!(tacit.json(&["remember", pair[1], "--fact"])["outcome"], "repeated");
        assert_eq!(given(&tacit, "references", request).len(), 2, "{request}");
    }
    tacit.json(&["curate"]);
    assert_eq!((tacit.texts().len(), questions(&tacit).len()), (4, 0));
}
