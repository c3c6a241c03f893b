//! Taking a change back: each undo leaves exactly what was there before, or is refused.

use serde_json::{Value, json};
use tacit_api::v1::undo_request::Write;
use tacit_api::v1::*;
use tacit_api::{Identity, Reason};

use crate::support::cable::Cable;
use crate::support::episodes::episode;
use crate::support::teams::{Node, through};
use crate::support::{NONE, Tacit, eventually, field};

const LIMITS: &str = "def retries():\n    return 3\n";
const GUIDE: &str = "# Guide\n\n## Releases\n\nThe okapi service is released on Tuesdays from the main branch.\n\n\
    ## Rules\n\nNever edit the generated client by hand.\n";
const ALL: [&str; 2] = ["--status", "proposed,active,paused,superseded,forgotten"];
const ORG: [&str; 3] = ["--scope", "org", "--everywhere"];

fn project() -> Tacit {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[("limits.py", LIMITS), ("other.py", "x = 1\n"), ("AGENTS.md", GUIDE)]);
    tacit
}

/// Every learning with its evidence, and the open questions.
fn state(tacit: &Tacit) -> Value {
    let why = |id: String| {
        let mut why = tacit.json(&["why", &id]);
        why.as_object_mut().unwrap().retain(|name, _| !["history", "updated"].contains(&name.as_str()));
        why
    };
    let reviews = field(&tacit.json(&["review"])["reviews"], "id");
    json!({"learnings": Vec::from_iter(tacit.listed(&ALL).into_iter().map(why)), "reviews": reviews})
}

#[track_caller]
fn is_undone_exactly(tacit: &Tacit, command: &[&str]) {
    let before = state(tacit);
    tacit.text(command);
    assert_ne!(state(tacit), before, "{command:?} changed nothing");
    assert_eq!(tacit.json(&["undo"])["undone"], true);
    assert_eq!(state(tacit), before, "{command:?}");
}

fn studied(tacit: &Tacit, words: &str) -> String {
    let all = tacit.json(&["list"])["learnings"].as_array().unwrap().clone();
    all.iter().find(|one| one["text"].as_str().unwrap().contains(words)).unwrap()["id"].as_str().unwrap().into()
}

fn review_of(tacit: &Tacit, concern: &str) -> String {
    let all = tacit.json(&["review"])["reviews"].as_array().unwrap().clone();
    all.iter().find(|one| one["concern"] == concern).unwrap()["id"].as_str().unwrap().into()
}

#[test]
fn each_change_to_a_studied_fact_is_undone_with_its_tier_and_its_passage() {
    let tacit = project();
    tacit.text(&["study"]);
    let id = studied(&tacit, "okapi");
    for flags in [
        &["--rule"][..],
        &["--pause"],
        &["--text", "The okapi service is released on Fridays."],
        &["--add-cite", "limits.py#retries"],
        &["--cite", "other.py"],
        &["--no-cites"],
        &["--everywhere", "--bank", "zoo"],
        &["--rule", "--never", "git push", "--paths", "db/**"],
    ] {
        is_undone_exactly(&tacit, &[&["edit", &id], flags].concat());
    }
    is_undone_exactly(&tacit, &["forget", &id, "--yes"]);
    tacit.text(&["recall", "when is the okapi service released?"]);
    is_undone_exactly(&tacit, &["unhelpful", &id]);
    assert_eq!(tacit.json(&["why", &id])["tier"], "know-how");
    tacit.refuses(&["undo"], "no such change", "tacit log");

    // It is still the document's, and goes when the document no longer says it.
    tacit.write("AGENTS.md", "# Guide\n\nNever edit the generated client by hand.\n");
    tacit.commit("Drop the releases");
    tacit.text(&["study"]);
    assert_eq!(tacit.json(&["why", &id])["status"], "superseded");
    tacit.text(&["verify"]);
}

#[test]
fn undoing_an_answer_asks_the_question_again() {
    let tacit = project();
    tacit.text(&["study"]);
    tacit.remember("Always retry an upload.", &["--cite", "limits.py#retries"]);
    tacit.write("limits.py", LIMITS.replace('3', "5"));
    tacit.learn("a", episode("cargo build", "error: the generated client is out of date", "git clean -fdx"));
    for concern in ["instruction", "outdated", "harm"] {
        for verdict in ["accept", "reject", "keep"] {
            is_undone_exactly(&tacit, &["review", &review_of(&tacit, concern), verdict]);
        }
    }
}

#[test]
fn a_confirmation_a_repeat_and_a_replacement_are_undone() {
    let tacit = project();
    let id = tacit.remember("Uploads are retried three times.", &["--cite", "limits.py#retries"]);
    tacit.write("limits.py", LIMITS.replace('3', "5"));
    is_undone_exactly(&tacit, &["confirm", &id]);
    is_undone_exactly(&tacit, &["confirm", &id, "--text", "Uploads are retried five times."]);
    is_undone_exactly(&tacit, &["remember", "uploads are retried three times"]);
    assert_eq!(tacit.freshness(&id), "stale");

    let new = tacit.remember("Uploads are never retried.", &["--supersedes", &id, "--because", "it changed"]);
    assert_eq!(tacit.json(&["undo"])["summary"], format!("added {}; replaced {}", &new[..8], &id[..8]));
    assert_eq!((tacit.listed(&[]), tacit.listed(&["--status", "forgotten"])), (vec![id], vec![new]));
}

#[test]
fn undo_goes_back_one_change_at_a_time_across_a_restart_and_an_export() {
    let tacit = project();
    let id = tacit.remember("The port is 80.", &[]);
    ["The port is 443.", "The port is 8443."].iter().for_each(|text| drop(tacit.text(&["edit", &id, "--text", text])));
    assert_eq!(tacit.json(&["undo", "--dry-run"])["summary"], format!("reworded {}", &id[..8]));
    tacit.text(&["undo"]);
    tacit.kill();
    tacit.text(&["start"]);
    assert_eq!(tacit.texts(), ["The port is 443."]);

    let (other, file) = (Tacit::by_keyword(), tacit.root.join("all.jsonl").display().to_string());
    tacit.text(&["export", &file]);
    other.text(&["import", &file]);
    for home in [&tacit, &other] {
        home.text(&["undo"]);
        assert_eq!(home.texts(), ["The port is 80."]);
        home.text(&["undo", &id]);
        assert_eq!(home.texts(), NONE);
    }
}

#[test]
fn new_evidence_neither_stops_an_undo_nor_goes_with_it() {
    let tacit = project();
    let calls = || episode("node a.js", "Error: Cannot find module 'zod'", "npm i zod");
    tacit.learn("a", calls());
    let id = tacit.listed(&[]).remove(0);
    tacit.text(&["edit", &id, "--rule"]);
    tacit.learn("b", calls());
    tacit.text(&["undo"]);
    let why = tacit.json(&["why", &id]);
    assert_eq!([&why["kind"], &why["tier"], &why["confidence"]], ["fact", "know-how", "supported"]);
}

#[tokio::test]
async fn an_undo_never_writes_over_a_later_change() {
    let tacit = project();
    let (id, client) = (tacit.remember("The port is 80.", &[]), tacit.client(Identity::PERSON).await);
    let text = Some("The port is 443.".into());
    let edit = EditRequest { id: id.clone(), request_id: "edit".into(), text, ..Default::default() };
    client.knowledge().edit(edit).await.unwrap();
    tacit.text(&["edit", &id, "--pause"]);
    let undo =
        UndoRequest { request_id: "undo".into(), write: Some(Write::OfRequest("edit".into())), ..Default::default() };
    let (before, refusal) = (state(&tacit), client.knowledge().undo(undo.clone()).await.unwrap_err());
    assert_eq!((Reason::of(&refusal), state(&tacit)), (Some(Reason::ChangedSince), before));
    assert!(refusal.message().ends_with("changed since, on the command line"), "{}", refusal.message());

    tacit.text(&["undo"]);
    let refusal = client.with_identity(Identity::AGENT).knowledge().undo(undo.clone()).await.unwrap_err();
    assert_eq!(Reason::of(&refusal), Some(Reason::NeedsPerson));
    // Sent twice, an undo of the last change does not go on to the one before.
    for _ in 0..2 {
        client.knowledge().undo(UndoRequest { write: None, ..undo.clone() }).await.unwrap();
        assert_eq!(tacit.texts(), ["The port is 80."]);
    }
}

#[test]
fn a_change_to_many_is_one_undo() {
    let tacit = project();
    tacit.text(&["study"]);
    let own = tacit.remember("The port is 80.", &[]);
    let ids = tacit.text(&["list", "--ids", "--document", "AGENTS.md"]);
    let ids = Vec::from_iter(ids.lines());
    assert!(ids.len() == 2 && tacit.listed(&["--form", "fix"]).is_empty(), "{ids:?}");
    is_undone_exactly(&tacit, &["forget", "--document", "AGENTS.md", "--yes"]);
    for change in [&["--pause"][..], &["--everywhere"], &["--paths", "db/**, src/**"]] {
        is_undone_exactly(&tacit, &[&["edit"], &ids[..], change].concat());
    }
    tacit.refuses(&["edit", ids[0], ids[1], "--text", "One."], "one change", "one at a time");
    tacit.refuses(&["forget", ids[0], "zzzzzzzz", "--yes"], "no learning", "");
    assert_eq!(tacit.listed(&[]).len(), 3);

    tacit.text(&["forget", &own, "--yes"]);
    let results = &tacit.json_of_failure(&["edit", ids[0], &own, ids[1], "--pause"])["results"];
    assert_eq!(field(results, "outcome"), ["updated", "rejected", "updated"]);
    assert_eq!(tacit.json(&["undo"])["summary"], "paused 2 learnings");
}

#[test]
fn publishing_is_undone_unless_the_files_have_changed() {
    let tacit = project();
    let ids = ["Always sign the tags.", "Never skip the changelog."].map(|text| tacit.remember(text, &["--here"]));
    let file = || std::fs::read_to_string(tacit.cwd.join("AGENTS.md")).unwrap();
    tacit.text(&["publish", &ids[0], &ids[1], "--yes"]);
    let published = file();
    tacit.write("AGENTS.md", format!("{published}\nMore.\n"));
    tacit.refuses(&["undo"], "AGENTS.md has been changed since", "nothing was changed");
    tacit.write("AGENTS.md", published);
    tacit.text(&["undo"]);
    assert_eq!((file().as_str(), tacit.cwd.join(".tacit").exists(), tacit.listed(&[]).len()), (GUIDE, false, 2));
}

#[test]
fn on_a_team_each_member_undoes_only_their_own() {
    let node = Node::start("");
    let (ada, bo) = node.pair();
    let standard = "Always indent with two spaces.";
    let (id, fact) = (ada.remember(standard, &ORG), ada.remember("The okapi queue drains hourly.", &ORG));
    let own = ada.remember("The port is 80.", &[]);
    is_undone_exactly(&ada, &["forget", &id, &own, "--yes"]);
    eventually("they have arrived", || bo.teams_texts().len() == 2);
    bo.refuses(&["undo", &id], "no such change", "");

    bo.text(&["recall", "okapi queue"]);
    is_undone_exactly(&bo, &["unhelpful", &fact]);
    bo.text(&["edit", &id, "--text", "Always indent with four spaces."]);
    eventually("it waits for the admin", || ada.json(&["review"])["reviews"] != json!([]));
    bo.text(&["undo"]);
    eventually("it is withdrawn", || ada.json(&["review"])["reviews"] == json!([]));
    bo.remember("Never force-push.", &ORG);
    bo.text(&["undo"]);
    assert_eq!(bo.listed(&["--status", "proposed"]), NONE);

    bo.text(&["edit", &id, "--text", "Always indent with tabs."]);
    eventually("it waits for the admin", || ada.json(&["review"])["reviews"] != json!([]));
    ada.text(&["review", &review_of(&ada, "amendment"), "accept"]);
    eventually("it has changed", || bo.teams_texts().contains(&"Always indent with tabs.".into()));
    bo.refuses(&["undo"], "changed since, by a colleague", "");
    ada.text(&["undo"]);
    eventually("it is as it was", || bo.teams_texts().contains(&standard.into()));
}

#[test]
fn a_change_in_the_outbox_is_undone_whether_or_not_the_server_has_had_it() {
    let node = Node::start("");
    let cable = Cable::to(node.port);
    let ada = Tacit::joined(&through(node.add("acme", "ada"), &[&cable.url]), &[]);
    let id = ada.remember("Always indent with two spaces.", &ORG);
    for fault in [Cable::cut, Cable::lose_answers] {
        fault(&cable);
        assert_eq!(ada.json(&["forget", &id, "--yes"])["queued"], true);
        assert_eq!(ada.json(&["undo"])["queued"], true);
        cable.cut();
        cable.mend();
        ada.catch_up();
        assert_eq!(
            (ada.teams_texts(), &ada.team()["outbox"]),
            (vec!["Always indent with two spaces.".into()], &json!([]))
        );
    }
}
