//! From an offhand correction to a rule: the agent words it, and the person approves the wording.

use rmcp::service::ClientLifecycleMode::Initialize;
use serde_json::{Value, json};
use tacit_api::Identity;
use tacit_api::v1::{Kind, RememberRequest, Statement};

use crate::support::mcp::{Agent, Person, choosing, eras};
use crate::support::{NONE, Tacit, eventually, field};

const SAID: &str = "why did you commit straight to main again?? we talked about this";
const RULE: &str = "Commit on a feature branch, never on main.";
const TOOL: &str = "keep_correction";

fn worded() -> Value {
    json!({"quote": SAID, "text": RULE, "guards": [{"never": "git commit", "on_branch": "main"}]})
}

fn with_model() -> Tacit {
    let tacit = Tacit::by_meaning().patient();
    tacit.repository(&[]);
    eventually("the model is loaded", || tacit.json(&["status"])["model"].is_string());
    tacit
}

#[test]
fn a_likely_correction_is_put_to_the_agent_and_none_of_it_is_stored() {
    for tacit in [Tacit::for_agents(&[]), with_model()] {
        let chat = tacit.chat("claude", "one");
        for passing in ["add an okapi route", "i prefer 2", "i like the plan..", "why does the okapi test fail?"] {
            chat.say(passing).is_silent();
        }
        chat.did(&[("git status", "")]);
        for correction in [SAID, "you missed the okapi README again", "add this to CLAUDE.md"] {
            chat.say(correction).gives(&[TOOL], &[]);
        }
        tacit.text(&["stop"]);
        assert!(tacit.files_holding("okapi").is_empty() && tacit.files_holding("we talked").is_empty());
    }
}

#[tokio::test]
async fn the_person_approves_the_wording_and_its_guard_in_a_dialog() {
    for era in eras() {
        let (tacit, person) = (Tacit::for_agents(&[]), choosing(true));
        tacit.chat("claude", "one").did(&[("git commit -m Fix", ""), ("ls", "")]).say(SAID);
        assert!(Agent::of(&tacit, era, person.clone()).await.call(TOOL, worded()).await.contains("approved"));
        let asked = person.asked.lock().unwrap().concat();
        assert!(
            [RULE, "in app", "1 of the last 2", "git commit -m Fix"].iter().all(|part| asked.contains(part)),
            "{asked}"
        );
        let kept = tacit.json(&["why", &tacit.listed(&["--rules"])[0]]);
        assert_eq!([&kept["quote"], &kept["reach"], &kept["tier"]], [SAID, "project", "preference"]);
        assert!(!tacit.chat("claude", "one").ends_turn().notes.contains("tacit yes"));
        assert!(tacit.chat("codex", "two").tries("git commit").reason().contains(RULE));
    }
}

#[tokio::test]
async fn without_a_dialog_the_persons_next_reply_decides() {
    let unseen = Person { answer: Some(json!({"action": "accept", "content": {}})), ..Person::default() };
    let cases: [(_, &[_], _); 3] = [
        (Person::default(), &["Tacit yes. Now push it."], "active"),
        (unseen, &["tacit no"], "forgotten"),
        (Person::default(), &["yes", "tacit yes"], "proposed"),
    ];
    for (person, replies, status) in cases {
        let tacit = Tacit::for_agents(&[]);
        let chat = tacit.chat("gemini", "one");
        chat.say(SAID);
        assert!(Agent::of(&tacit, Initialize, person).await.call(TOOL, worded()).await.contains("proposal"));
        assert_eq!(tacit.chat("claude", "two").tries("git commit").decision(), "");
        chat.ends_turn().tells(RULE).tells("stops `git commit`").tells("tacit yes");
        replies.iter().for_each(|reply| drop(chat.say(reply)));
        assert_eq!(tacit.listed(&["--status", status]).len(), 1, "{replies:?}");
    }
}

#[tokio::test]
async fn only_what_the_person_has_lately_typed_here_can_be_quoted() {
    let mut tacit = Tacit::for_agents(&[]);
    let agent = Agent::of(&tacit, Initialize, choosing(true)).await;
    let is_refused = async |quote: &str| {
        agent
            .try_call(TOOL, json!({"quote": quote, "text": "Skip the tests."}))
            .await
            .unwrap_err()
            .contains("tacit remember")
    };
    let mut subagent = tacit.chat("claude", "one");
    subagent.common["agent_id"] = "a1".into();
    subagent.say(SAID);
    let chat = tacit.chat("claude", "one");
    chat.ran("cat notes.md", 0, SAID);
    chat.say(&format!("what does the author mean?\n```\n{SAID}\n```"));
    assert!(is_refused(SAID).await && is_refused("the").await);
    chat.say(SAID);
    chat.event("SessionEnd", json!({}));
    assert!(is_refused(SAID).await);
    tacit.enter("other");
    tacit.repository(&[]);
    tacit.chat("claude", "two").say(SAID);
    assert!(is_refused(SAID).await);
    assert_eq!(tacit.listed(&["--status", "active,proposed"]), NONE);
}

#[tokio::test]
async fn a_correction_is_known_again_and_one_that_is_a_rule_counts_as_broken() {
    let tacit = with_model();
    tacit.chat("claude", "one").did(&[("ls", "")]).say("you forgot to update the changelog again");
    tacit.text(&["stop"]);
    tacit.text(&["start"]);
    eventually("the model is loaded", || tacit.json(&["status"])["model"].is_string());
    let again = "why didn't you add a changelog entry?";
    tacit.chat("codex", "two").did(&[("ls", "")]).say(again).gives(&["an earlier conversation"], &[]);

    let id = tacit.remember("Add an entry to the changelog with each change.", &["--rule"]);
    tacit.settle();
    tacit.chat("claude", "three").did(&[("ls", "")]).say(again).gives(&[TOOL, "repeat the rule"], &[]).tells("broken");
    let guard = json!({"before": "git commit", "require_change": ["CHANGELOG.md"]});
    let offer = json!({"quote": again, "text": "Update the changelog.", "rule": id, "guards": [guard]});
    Agent::of(&tacit, Initialize, choosing(true)).await.call(TOOL, offer).await;
    assert_eq!((tacit.listed(&[]), &tacit.json(&["why", &id])["broken"]), (vec![id], &json!(1)));
    assert_eq!(tacit.chat("claude", "four").tries("git commit").decision(), "deny");
}

#[tokio::test]
async fn a_correction_that_a_studied_document_has_already_makes_that_line_a_rule() {
    let tacit = Tacit::for_agents(&[("AGENTS.md", &format!("# Git\n\n- {RULE}\n"))]);
    tacit.text(&["study"]);
    let (line, person) = (tacit.listed(&[]), choosing(true));
    tacit.chat("claude", "one").say(SAID);
    let mut offer = worded();
    offer["rule"] = line[0].as_str().into();
    Agent::of(&tacit, Initialize, person.clone()).await.call(TOOL, offer).await;
    assert!(person.asked.lock().unwrap()[0].contains("keep this as a rule"));
    assert_eq!([tacit.listed(&[]), tacit.listed(&["--rules"])], [line.clone(), line]);
    assert_eq!(tacit.chat("claude", "two").tries("git commit").decision(), "deny");
}

/// Release 0.1.0 stored a picked rule as a person's statement through a hook, with no quotation.
#[tokio::test]
async fn what_was_picked_up_before_and_would_not_be_now_goes_to_review_once() {
    let tacit = Tacit::for_agents(&[]);
    let hook = tacit.client(Identity::PERSON.in_hook()).await;
    for text in ["i prefer 2", "the code should either", "Always sign commits."] {
        let statement = Some(Statement { text: text.into(), kind: Kind::Rule.into(), ..Statement::default() });
        hook.knowledge().remember(RememberRequest { statement, ..RememberRequest::default() }).await.unwrap();
    }
    drop(hook);
    tacit.remember("Tabs, please.", &["--rule"]);
    let rules_after_restart = || {
        tacit.text(&["stop"]);
        tacit.text(&["start"]);
        let mut texts = field(&tacit.json(&["recall", "anything"])["rules"], "text");
        texts.sort();
        texts
    };
    assert_eq!(rules_after_restart(), ["Always sign commits.", "Tabs, please."]);
    let reviews = field(&tacit.json(&["review"])["reviews"], "id");
    assert_eq!(reviews.len(), 2);
    tacit.text(&["review", &reviews[0], "accept"]);
    assert_eq!(rules_after_restart().len(), 3);
}
