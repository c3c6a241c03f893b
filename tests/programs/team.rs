//! Joining and leaving a team, and what a laptop does while it is offline or shut out.

use serde_json::json;

use crate::support::cable::Cable;
use crate::support::teams::{Node, through};
use crate::support::terminal::Terminal;
use crate::support::{NONE, Tacit, eventually, field};

const STANDARD: &str = "Always sign the wombat releases.";

fn standard(admin: &Tacit, on: &Tacit) -> String {
    let id = admin.remember(STANDARD, &["--scope", "org", "--everywhere"]);
    eventually("the standard has arrived", || on.teams_texts() == [STANDARD]);
    id
}

#[test]
fn a_lone_user_notices_none_of_it() {
    let tacit = Tacit::by_keyword();
    let kept = tacit.json(&["remember", STANDARD, "--scope", "org"]);
    assert_eq!((&kept["status"], kept.get("queued")), (&json!("active"), None));
    assert!(tacit.json(&["status"]).get("team").is_none() && !tacit.text(&["status"]).contains("team"));
    assert!(["team.json", "data/outbox.db", "data/server"].iter().all(|file| !tacit.home.join(file).exists()));
    assert_eq!(tacit.team(), json!(null));
    tacit.refuses(&["team", "members"], "no team", "tacit team join");
    tacit.refuses(&["server"], "server", "[server]");
    tacit.refuses(&["team", "join", "tacit-invite-abc", "--yes"], "invitation", "copy all of it");
}

#[test]
fn an_invitation_is_all_that_a_colleague_needs_and_works_once() {
    let node = Node::start("");
    let ada = Tacit::joined(&node.add("acme", "ada"), &[]);
    standard(&ada, &ada);
    let (bo, line) = (Tacit::by_keyword(), ada.text(&["team", "invite", "bo"]));
    bo.repository(&[("a.txt", "a")]);
    bo.text(&["watch"]);
    let arguments: Vec<&str> = line.split_whitespace().skip(1).collect();
    bo.refuses(&arguments, "no terminal", "--yes");

    let mut terminal = Terminal::run(bo.command(&arguments));
    let screen = terminal.answer("Join?", "y\n");
    assert!(screen.contains("acme") && screen.contains("--scope org"), "{screen}");
    terminal.answer("everything that is not private", " ");
    terminal.answer("[x] the project app", "\n");
    assert!(terminal.finish().0);
    let team = bo.team();
    assert_eq!([&team["organisation"], &team["member"], &team["role"]], ["acme", "bo", "member"]);
    assert_eq!(field(&team["shares"]["projects"], "name"), ["app"]);
    assert_eq!(field(&bo.json(&["recall", "cut a release"])["rules"], "text"), [STANDARD]);
    assert_eq!(field(&bo.json(&["team", "members"])["members"], "name"), ["ada", "bo"]);

    Tacit::by_keyword().refuses(&[&arguments[..], &["--yes"]].concat(), "invitation", "new invitation");
    bo.refuses(&["team", "join", &node.add("rival", "rae").code(), "--yes"], "acme", "team leave");
    bo.refuses(&["team", "invite", "cy"], "admin", "team members");
    ada.refuses(&["team", "role", "ada", "member"], "admin", "someone else");
    let second = Tacit::by_keyword();
    second.json_with(&["team", "join", "-", "--yes"], format!("\u{feff}{}\r\n", bo.invite("bo").code()));
    assert_eq!(second.team()["member"], "bo");
}

#[test]
fn offline_it_recalls_and_queues_and_nothing_is_made_twice() {
    let node = Node::start("");
    let cable = Cable::to(node.port);
    let ada = Tacit::joined(&through(node.add("acme", "ada"), &[&cable.url]), &[]);
    let bo = Tacit::joined(&ada.invite("bo"), &[]);
    let id = standard(&ada, &bo);

    cable.lose_answers();
    assert_eq!(ada.json(&["remember", "Staging is reset on Sundays.", "--scope", "org"])["queued"], true);
    eventually("the server has made it", || bo.teams_texts().len() == 2);
    cable.cut();
    ada.await_link(false);
    assert_eq!(ada.recalled("rules", "cut a release"), [id.as_str()]);
    assert!(ada.text(&["forget", &id, "--yes"]).contains("outbox"));
    assert_eq!(ada.recalled("rules", "cut a release"), NONE);
    ada.refuses(&["team", "leave", "--yes"], "2 command", "--discard");
    ada.refuses(&["team", "members"], "server", "network");
    ada.kill();
    ada.text(&["start"]);
    assert_eq!(ada.json(&["status"])["outbox"], 2);

    cable.mend();
    ada.await_link(true);
    eventually("the forgetting has arrived", || bo.teams_texts() == ["Staging is reset on Sundays."]);
    assert_eq!(ada.json(&["why", &ada.listed(&[])[0]])["history"].as_array().unwrap().len(), 1);
    [ada, bo].iter().for_each(|laptop| drop(laptop.text(&["verify"])));
}

#[test]
fn erasing_reaches_the_server_and_a_laptop_that_was_away() {
    let node = Node::start("");
    let (ada, bo) = node.pair();
    let id = standard(&ada, &bo);
    assert!(!bo.files_holding("wombat").is_empty() && !node.files_holding("wombat").is_empty());
    bo.refuses(&["forget", &id, "--erase", "--yes"], "admin", "team members");
    bo.text(&["stop"]);
    assert_eq!(ada.json(&["forget", &id, "--erase", "--yes"])["erased"], true);
    bo.text(&["start"]);
    eventually("no file has it", || [&ada, &bo, &node].iter().all(|home| home.files_holding("wombat").is_empty()));
    assert_eq!(bo.teams_texts(), NONE);
}

#[test]
fn a_laptop_drops_its_copy_when_its_member_is_removed_or_it_leaves() {
    let node = Node::start("");
    let (ada, bo) = node.pair();
    let own = bo.remember("I prefer tabs.", &[]);
    standard(&ada, &bo);
    ada.text(&["team", "remove", "bo", "--yes"]);
    eventually("the copy is gone", || bo.files_holding("wombat").is_empty());
    bo.await_link(false);
    assert_eq!(bo.listed(&[]), [own]);
    assert!(bo.text(&["status"]).contains("removed from acme"));

    bo.join(&ada.invite("bo"), &[]);
    assert_eq!(bo.teams_texts(), [STANDARD]);
    assert_eq!(bo.json(&["team", "leave", "--yes"])["revoked"], true);
    assert!(bo.files_holding("wombat").is_empty() && bo.team().is_null());
    assert_eq!(field(&ada.json(&["team", "token"])["tokens"], "member"), ["ada"]);
    bo.text(&["verify"]);
}

#[test]
fn a_member_who_is_removed_is_told_and_nothing_more_is_queued() {
    let node = Node::start("");
    let (ada, cable) = (Tacit::joined(&node.add("acme", "ada"), &[]), Cable::to(node.port));
    let bo = Tacit::joined(&through(ada.invite("bo"), &[&cable.url]), &["--everything"]).patient();
    ada.text(&["team", "policy", "--approval", "off"]);
    let write = ["remember", "The lift is slow.", "--scope", "org"];
    cable.cut();
    bo.await_link(false);
    assert_eq!(bo.json(&["remember", "Staging is reset on Sundays.", "--scope", "org"])["queued"], true);
    bo.text(&["stop"]);
    ada.text(&["team", "remove", "bo", "--yes"]);
    cable.mend();
    bo.text(&["start"]);
    bo.refuses(&write, "removed from acme", "new invitation");

    // It still knows when it cannot ask.
    cable.cut();
    bo.kill();
    bo.text(&["start"]);
    let (team, shown) = (bo.team(), bo.text(&["team"]));
    assert!(team["removed"] == true && team["outbox_size"] == 1, "{team}");
    assert!(shown.contains("removed from acme") && !shown.contains("offline"), "{shown}");
    bo.refuses(&write, "removed from acme", "new invitation");
    bo.refuses(&["team", "members"], "removed from acme", "new invitation");
    let said = bo.run_with(&["hook", "claude"], prompt(&bo, "We always squash our commits.").to_string()).stdout;
    assert!(String::from_utf8(said).unwrap().contains("removed from acme"));
    assert_eq!(field(&bo.json(&["list", "--rules"])["learnings"], "scope"), ["user"]);

    bo.join(&ada.invite("bo"), &[]);
    assert_eq!(bo.team()["removed"], false);
    eventually("what was queued has arrived", || ada.teams_texts() == ["Staging is reset on Sundays."]);
}

fn prompt(tacit: &Tacit, text: &str) -> serde_json::Value {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": tacit.cwd, "prompt": text})
}

#[test]
fn a_laptop_drops_its_copy_when_its_lease_ends_and_gets_it_back() {
    let node = Node::start("");
    let (ada, cable) = (Tacit::joined(&node.add("acme", "ada"), &[]), Cable::to(node.port));
    ada.text(&["team", "policy", "--lease", "4s"]);
    let bo = Tacit::joined(&through(ada.invite("bo"), &[&cable.url]), &[]);
    standard(&ada, &bo);
    cable.cut();
    eventually("the copy is gone", || bo.files_holding("wombat").is_empty());
    assert_eq!(bo.recalled("rules", "cut a release"), NONE);
    eventually("status says why", || bo.text(&["status"]).contains("lease has ended"));
    cable.mend();
    eventually("the copy is back", || bo.teams_texts() == [STANDARD]);
}
