//! An organisation's standards: who may set them, and what happens when two changes cross.

use crate::support::cable::Cable;
use crate::support::teams::{Node, through};
use crate::support::{NONE, Tacit, eventually, field};

const ORG: [&str; 3] = ["--scope", "org", "--everywhere"];

#[track_caller]
fn accept_the_one(admin: &Tacit, concern: &str) {
    eventually("it waits for the admin", || field(&admin.json(&["review"])["reviews"], "concern") == [concern]);
    admin.text(&["review", admin.json(&["review"])["reviews"][0]["id"].as_str().unwrap(), "accept"]);
}

#[test]
fn an_admins_we_always_is_their_own_rule_for_that_project() {
    let node = Node::start("");
    let ada = node.pair().0.patient();
    ada.repository(&[("a.txt", "a")]);
    ada.chat("claude", "1").say("We always use patch changesets during beta.").tells("--scope org");
    ada.await_link(true);
    let kept = &ada.json(&["list"])["learnings"][0];
    assert_eq!([&kept["scope"], &kept["tier"], &kept["reach"]], ["user", "preference", "project"]);
    assert_eq!(ada.teams_texts(), NONE);
}

#[test]
fn a_members_standard_waits_for_an_admin_unless_the_policy_says_otherwise() {
    let node = Node::start("");
    let (ada, bo) = node.pair();
    let bo = bo.patient();
    bo.repository(&[("a.txt", "a")]);
    bo.chat("claude", "1").say("We always squash commits before merging, in every project.");
    bo.remember("We always squash commits before merging, in every project.", &ORG);
    bo.await_link(true);
    assert_eq!(bo.listed(&["--scope", "org", "--status", "proposed"]).len(), 1);
    assert_eq!(ada.recalled("rules", "merge it"), NONE);
    accept_the_one(&ada, "proposal");
    assert_eq!(ada.recalled("rules", "merge it").len(), 1);
    eventually("it holds for its author", || bo.teams_texts().len() == 1);
    assert_eq!(bo.recalled("rules", "merge it").len(), 1);

    assert!(bo.text(&[&["remember", "Never force-push."], &ORG[..]].concat()).contains("an admin accepts it"));
    bo.refuses(&["team", "policy", "--approval", "off"], "admin", "team members");
    ada.text(&["team", "policy", "--approval", "off"]);
    eventually("the policy has arrived", || bo.team()["approval"] == false);
    assert_eq!(bo.json(&[&["remember", "Always pin base images."], &ORG[..]].concat())["status"], "active");
}

#[test]
fn a_members_change_to_a_standard_is_an_amendment() {
    let node = Node::start("");
    let (ada, bo) = node.pair();
    let id = ada.remember("Always indent with two spaces.", &ORG);
    eventually("it has arrived", || bo.teams_texts().len() == 1);
    assert_eq!(bo.json(&["edit", &id, "--text", "Always indent with four spaces."])["outcome"], "proposed");
    assert_eq!(bo.teams_texts(), ["Always indent with two spaces."]);
    bo.refuses(&["edit", &id, "--pause"], "admin", "team members");
    accept_the_one(&ada, "amendment");
    eventually("it has changed", || bo.teams_texts() == ["Always indent with four spaces."]);

    assert!(bo.text(&["forget", &id, "--yes"]).contains("Proposed"));
    accept_the_one(&ada, "amendment");
    assert_eq!(ada.teams_texts(), NONE);
}

#[test]
fn of_two_changes_that_cross_neither_is_lost_and_forgetting_wins() {
    let node = Node::start("");
    let (ada, cable) = (Tacit::joined(&node.add("acme", "ada"), &[]), Cable::to(node.port));
    ada.text(&["team", "policy", "--approval", "off"]);
    let [edited, forgotten] =
        ["Builds time out after ten minutes.", "Logs are kept for a week."].map(|t| ada.remember(t, &ORG));
    let bo = Tacit::joined(&through(ada.invite("bo"), &[&cable.url]), &[]);
    cable.cut();
    bo.await_link(false);
    bo.text(&["edit", &edited, "--text", "Builds time out after an hour."]);
    bo.text(&["edit", &forgotten, "--text", "Logs are kept for a month."]);
    ada.text(&["edit", &edited, "--text", "Builds time out after twenty minutes."]);
    ada.text(&["forget", &forgotten, "--yes"]);

    cable.mend();
    bo.await_link(true);
    assert_eq!(bo.teams_texts(), ["Builds time out after twenty minutes."]);
    assert_eq!(bo.json(&["review"])["reviews"][0]["wished"]["text"], "Builds time out after an hour.");
    let shown = bo.text(&["team"]);
    assert!(shown.contains("for a month") && shown.contains("turned down"), "{shown}");
    assert_eq!(bo.json(&["team", "discard"])["discarded"], 1);
    assert_eq!(bo.team()["outbox_size"], 0);
}
