//! An edit is made whole or not at all, once, on what its author saw, and vouches for nothing unasked.

use serde_json::json;
use tacit_api::v1::*;
use tacit_api::{Client, Identity, Reason};

use crate::support::{Tacit, field};

const LIMITS: &str = "def retries():\n    return 3\n";

fn project() -> Tacit {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[("limits.py", LIMITS), ("other.py", "x = 1\n")]);
    tacit
}

/// An edit that changes nothing yet, on the learning and its code as they are now.
async fn open_editor(tacit: &Tacit, client: &Client, id: &str) -> EditRequest {
    let (folder, id) = (tacit.cwd.display().to_string(), id.to_owned());
    let why = client.knowledge().why(WhyRequest { folder: folder.clone(), id: id.clone() }).await.unwrap().into_inner();
    let seen = Some(Seen { revision: why.learning.unwrap().revision, sources: why.sources });
    EditRequest { folder, id, seen, request_id: fastrand::u64(..).to_string(), ..Default::default() }
}

async fn refusal(client: &Client, edit: EditRequest) -> Option<Reason> {
    Reason::of(&client.knowledge().edit(edit).await.err()?)
}

#[tokio::test]
async fn a_write_on_an_old_revision_is_refused_and_a_repeat_is_made_once() {
    let tacit = project();
    let (id, client) = (tacit.remember("The port is 80.", &[]), tacit.client(Identity::PERSON).await);
    let (first, second) = (open_editor(&tacit, &client, &id).await, open_editor(&tacit, &client, &id).await);
    for _ in 0..2 {
        assert_eq!(
            refusal(&client, EditRequest { text: Some("The port is 443.".into()), ..first.clone() }).await,
            None
        );
    }
    let forget = ForgetRequest { id: id.clone(), seen: second.seen.clone(), ..Default::default() };
    assert_eq!(Reason::of(&client.knowledge().forget(forget).await.unwrap_err()), Some(Reason::ChangedSince));
    assert_eq!(refusal(&client, EditRequest { active: Some(false), ..second }).await, Some(Reason::ChangedSince));
    assert_eq!(field(&tacit.json(&["why", &id])["history"], "type"), ["remembered", "revised"]);
}

#[tokio::test]
async fn vouching_is_for_the_code_that_was_seen_and_is_part_of_the_edit() {
    let tacit = project();
    let id = tacit.remember("Uploads are retried three times.", &["--cite", "limits.py#retries"]);
    let client = tacit.client(Identity::PERSON).await;
    let revise = |edit| EditRequest { text: Some("Uploads are retried five times.".into()), still_holds: true, ..edit };
    tacit.write("limits.py", LIMITS.replace('3', "5"));
    let edit = revise(open_editor(&tacit, &client, &id).await);
    let reach = Some(Reach { kind: ReachKind::Paths.into(), paths: vec!["../x".into()], project: None });
    assert_eq!(refusal(&client, EditRequest { reach, ..edit.clone() }).await, Some(Reason::BadPattern));
    tacit.write("limits.py", LIMITS.replace('3', "7"));
    assert_eq!(refusal(&client, edit.clone()).await, Some(Reason::SourcesChanged));
    let confirm =
        ConfirmRequest { folder: edit.folder.clone(), id: id.clone(), seen: edit.seen.clone(), ..Default::default() };
    assert_eq!(Reason::of(&client.sources().confirm(confirm).await.unwrap_err()), Some(Reason::SourcesChanged));
    assert_eq!(
        (tacit.texts(), tacit.freshness(&id)),
        (vec!["Uploads are retried three times.".into()], "stale".into())
    );

    tacit.write("limits.py", LIMITS.replace('3', "5"));
    for _ in 0..2 {
        assert_eq!(refusal(&client, edit.clone()).await, None);
    }
    assert_eq!((tacit.texts(), tacit.freshness(&id)), (vec!["Uploads are retried five times.".into()], "fresh".into()));
}

#[test]
fn rewording_or_adding_a_citation_leaves_a_stale_learning_stale() {
    let tacit = project();
    let cited = tacit.remember("Uploads are retried three times.", &["--cite", "limits.py#retries"]);
    let named = tacit.remember("`retries()` in limits.py returns 3.", &[]);
    tacit.write("limits.py", LIMITS.replace('3', "5"));
    for id in [&cited, &named] {
        for change in [
            ["--text", "`retries()` in limits.py always returns 3."],
            ["--text", "It is three."],
            ["--add-cite", "other.py"],
        ] {
            assert_eq!(tacit.json(&[&["edit", id], &change[..]].concat())["freshness"], "stale", "{change:?}");
        }
    }
    tacit.refuses(&["edit", &cited, "--drop-cite", "limits.py"], "does not cite limits.py", "");
    let edited = tacit.json(&["edit", &cited, "--drop-cite", "limits.py#retries"]);
    assert_eq!((field(&edited["cites"], "path"), &edited["freshness"]), (vec!["other.py".into()], &json!("fresh")));
}

#[test]
fn a_studied_fact_keeps_its_document_when_it_is_given_a_citation() {
    let tacit = project();
    tacit.write("README.md", "# App\n\nThe okapi service is released on Tuesdays from the main branch.\n");
    tacit.text(&["study"]);
    let id = tacit.listed(&[]).remove(0);
    for (flag, path) in [("--add-cite", "other.py"), ("--cite", "limits.py")] {
        assert_eq!(field(&tacit.json(&["edit", &id, flag, path])["cites"], "path"), ["README.md", path]);
    }
}

#[test]
fn a_rules_words_said_as_a_fact_leave_the_rule() {
    let tacit = project();
    let id = tacit.remember("Always sign the tags.", &[]);
    let again = tacit.json(&["remember", "always sign the tags", "--fact"]);
    assert_eq!([&again["id"], &again["kind"], &again["outcome"]], [id.as_str(), "rule", "unchanged"]);
}

#[test]
fn patterns_on_one_line_are_parted_at_commas() {
    let tacit = project().patient();
    let id = tacit.remember("Name each index.", &["--rule", "--paths", "db/**, src/*.{c,h}"]);
    for file in ["db/a.sql", "src/a.h"] {
        assert_eq!(tacit.json(&["recall", "add one", "--file", file])["rules"][0]["id"], id);
    }
    tacit.remember("Leave the generated code.", &["--never-edit", "gen/**, out/**"]);
    let write = json!({"file_path": tacit.cwd.join("out/a.c"), "content": "x"});
    assert_eq!(tacit.chat("claude", "1").tries_tool("Write", write).decision(), "deny");
}

#[tokio::test]
async fn a_guard_is_tried_on_what_was_observed_before_it_is_saved() {
    let tacit = project().patient();
    tacit.work("1", &[("npm install left-pad", ""), ("npm test", ""), ("cd web && npm install", "")]);
    let client = tacit.client(Identity::PERSON).await;
    let request =
        |guard| TryGuardsRequest { folder: tacit.cwd.display().to_string(), guards: vec![guard], everywhere: false };
    let never = request(Guard { never: Some("npm install".into()), ..Default::default() });
    let trial = client.curation().try_guards(never).await.unwrap().into_inner().trials.remove(0);
    assert_eq!((trial.calls, trial.stopped), (3, 2));
    let invalid = request(Guard { never_write: Some("(".into()), ..Default::default() });
    assert_eq!(Reason::of(&client.curation().try_guards(invalid).await.unwrap_err()), Some(Reason::BadGuard));
    assert!(tacit.listed(&[]).is_empty());
}
