//! A conversation's receipts: what was sent at each step, in the words of the time.

use serde_json::{Value, json};
use tacit_api::v1::ListReceiptsRequest;
use tacit_api::{Identity, Reason};

use crate::support::episodes::episode;
use crate::support::{Tacit, field};

const ERROR: &str = "Error: Cannot find module 'zod'";

fn steps(tacit: &Tacit) -> Value {
    tacit.json(&["used", "--conversation"])["receipts"].clone()
}

#[tokio::test]
async fn a_conversation_is_shown_in_order_with_its_words_until_something_is_erased() {
    let tacit = Tacit::for_agents(&[("a.js", "")]);
    tacit.learn("earlier", episode("node a.js", ERROR, "npm i zod"));
    let rule = tacit.remember("Never force-push the wombat branch.", &["--never", "git push --force"]);
    tacit.chat("claude", "other").start();
    let chat = tacit.chat("claude", "1");
    let opening = chat.start();
    let ask = chat.say("no, don't touch the aardvark importer again, I told you that before");
    ask.gives(&["keep_correction"], &[]);
    let (fix, stop) = (chat.ran("node a.js", 1, ERROR), chat.tries("git push --force --token=hunter2hunter2"));
    tacit.text(&["edit", &rule, "--text", "Never force-push anything."]);

    let shown = steps(&tacit);
    assert_eq!(field(&shown, "occasion"), ["opening", "message", "failure", "stopped-call"]);
    let sent = Vec::from_iter(field(&shown, "sent").into_iter().map(|sent| sent.trim().to_owned()));
    assert_eq!(sent, [opening.context.trim(), ask.context.trim(), fix.context.trim(), stop.reason().trim()]);
    assert_eq!((&shown[2]["call"], &shown[3]["rules"]), (&json!("node a.js"), &json!([rule])));
    assert!(shown[3]["call"].as_str().unwrap().starts_with("git push --force"));
    assert!(tacit.text(&["used"]).contains("reworded since"));
    assert!(["aardvark", "hunter2"].iter().all(|words| tacit.files_holding(words).is_empty()));

    let request = ListReceiptsRequest { words: true, ..Default::default() };
    let refusal = tacit.client(Identity::AGENT).await.knowledge().list_receipts(request).await.unwrap_err();
    assert_eq!(Reason::of(&refusal), Some(Reason::NeedsPerson));

    tacit.text(&["forget", &rule, "--erase", "--yes"]);
    assert!(tacit.files_holding("wombat").is_empty() && steps(&tacit)[0]["sent"].is_null());
}

#[test]
fn a_stopped_call_is_kept_only_as_far_as_an_observation_would_be() {
    let tacit = Tacit::for_agents(&[("a.js", "")]);
    tacit.remember("Never force-push.", &["--never", "git push --force"]);
    tacit.text(&["capture", "Bash", "--input", "command", "--yes"]);
    tacit.text(&["capture", "shell", "--off"]);
    tacit.chat("claude", "1").ran("ls okapi", 0, "");
    tacit.chat("claude", "1").tries("git push --force origin okapi");
    tacit.text(&["capture", "shell", "--reset", "--yes"]);
    tacit.text(&["consent", "revoke", "remember"]);
    tacit.chat("claude", "1").tries("git push --force origin okapi");
    assert_eq!(field(&steps(&tacit), "occasion").iter().filter(|one| *one == "stopped-call").count(), 2);
    assert!(tacit.files_holding("okapi").is_empty());
}

#[tokio::test]
async fn a_mark_names_its_receipt() {
    let tacit = Tacit::by_keyword();
    let id = tacit.remember("The okapi queue drains hourly.", &[]);
    let receipt = tacit.json(&["recall", "okapi queue"])["receipt"]["id"].as_str().unwrap().to_owned();
    tacit.text(&["unhelpful", &id]);
    let request = tacit_api::v1::WhyRequest { id, ..Default::default() };
    let why = tacit.client(Identity::PERSON).await.knowledge().why(request).await.unwrap().into_inner();
    assert_eq!(why.learning.unwrap().unhelpful_in, [receipt]);
}
