//! Every RPC, MCP tool and hook, against a project that is on, private or off, from inside it and from outside.

use std::collections::BTreeSet;

use prost_reflect::{DescriptorPool, DynamicMessage, Kind, MessageDescriptor, Value};
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::TokioChildProcess;
use serde_json::json;
use tacit_api::Identity;

use crate::support::Tacit;
use crate::support::probing::raw;

/// In all that is planted in the project, its name and its files included. No request has it, so no answer can echo it.
const INSIDE: &str = "okapi";
/// In what a person has said for every project.
const EVERYWHERE: &str = "numbat";
const ERROR: &str = "Error: Cannot find module 'wombat'";
const ASKED: [&str; 3] = ["when does the wombat queue drain?", "groom the wombat queue", ERROR];

/// Returns the ids of the learnings and of a receipt.
fn plant(tacit: &mut Tacit, privacy: &str) -> Vec<String> {
    tacit.remember("Always groom the wombat queue with numbat.", &[]);
    tacit.enter("okapi");
    tacit.repository(&[
        ("okapi.py", "def okapi():\n    return 1\n"),
        ("README.md", "The wombat queue is drained by the okapi each night.\n"),
    ]);
    // These come before the choice, which has to hold them back too.
    tacit.remember("Always groom the wombat with okapi.", &["--here", "--never", "node a.js"]);
    let earlier = tacit.remember("The wombat queue drains hourly into okapi.", &["--here", "--key", "wombat"]);
    tacit.remember("The wombat queue drains through one function.", &["--cite", "okapi.py#okapi", "--everywhere"]);
    tacit.remember("The wombat queue sleeps in okapi.", &["--paths", "okapi/**", "--bank", "wombat"]);
    tacit.json(&["study"]);
    for chat in ["a", "b"] {
        tacit.work(chat, &[("node okapi.js", ERROR), ("npm i wombat okapi", ""), ("node okapi.js", "")]);
    }
    tacit.chat("claude", "c").say("when does the wombat queue drain? Remember that the okapi queue has two workers.");
    tacit.json(&["project", privacy]);
    tacit.remember(
        "The wombat queue drains daily.",
        &["--everywhere", "--supersedes", &earlier, "--because", "it was slow"],
    );
    tacit.write("okapi.py", "def okapi():\n    return 2\n");
    let receipt = tacit.json(&["used"])["receipts"][0]["id"].as_str().unwrap().to_owned();
    tacit.enter("app");
    [tacit.listed(&["--status", "active,proposed,superseded"]), vec![receipt]].concat()
}

/// With `id` wherever an id goes, and `text` wherever words do.
fn request(shape: MessageDescriptor, folder: &str, id: &str, text: &str) -> DynamicMessage {
    let mut message = DynamicMessage::new(shape.clone());
    for field in shape.fields().filter(|field| !field.is_list() && !field.is_map()) {
        let value = match (field.name(), field.kind()) {
            ("conversation" | "statement" | "observation", Kind::Message(inner)) => {
                Value::Message(request(inner, folder, id, text))
            }
            ("folder", Kind::String) => Value::String(folder.into()),
            ("id" | "explain" | "rule", Kind::String) => Value::String(id.into()),
            ("query" | "question" | "prompt" | "text" | "mechanism" | "error" | "quote", Kind::String) => {
                Value::String(text.into())
            }
            ("failed_input", Kind::String) if text == ERROR => Value::String("node a.js".into()),
            ("key", Kind::String) => Value::String("wombat".into()),
            ("arguments", Kind::String) => Value::String(r#"{"command": "node a.js"}"#.into()),
            ("tool", Kind::String) => Value::String("shell".into()),
            ("path", Kind::String) => Value::String("README.md".into()),
            ("briefing", Kind::Bool) => Value::Bool(true),
            ("page_size", Kind::Uint32) => Value::U32(1_000),
            _ => continue,
        };
        message.set_field(&field, value);
    }
    message
}

/// Each way in, with all that it said to an agent in the working folder.
async fn heard_by_agent(tacit: &Tacit, ids: &[String]) -> Vec<(String, String)> {
    let (mut heard, folder) = (Vec::new(), tacit.cwd.display().to_string());
    let cases = || ids.iter().zip(ASKED.iter().cycle());
    for agent in ["claude", "codex", "gemini", "cursor"] {
        let chat = tacit.chat(agent, &folder);
        let mut replies =
            vec![chat.start(), chat.event("SubagentStart", json!({"agent_id": "s"})), chat.ran("node a.js", 1, ERROR)];
        replies.extend(ASKED.map(|text| chat.say(text)));
        replies.push(chat.ran("cat README.md", 0, "text"));
        heard.extend(replies.into_iter().map(|reply| (format!("hook {agent}"), reply.context)));
        let inside = format!("cd {}/o''kapi && node a.js", tacit.root.display());
        heard.extend(["node a.js", &inside].map(|line| (format!("guard {agent}"), chat.tries(line).reason().into())));
    }

    let server =
        ().serve(TokioChildProcess::new(tokio::process::Command::from(tacit.command(&["mcp"]))).unwrap())
            .await
            .unwrap();
    for tool in server.list_all_tools().await.unwrap() {
        let words = ["id", "about", "question", "query", "task", "text", "mechanism", "error", "quote"];
        let known = tool.input_schema.get("properties").and_then(|all| all.as_object()).cloned().unwrap_or_default();
        let required = tool.input_schema.get("required").cloned().unwrap_or(json!([]));
        // Each argument is tried alone, with those that are required.
        for ((id, text), chosen) in cases().flat_map(|case| {
            words.iter().filter(|word| known.contains_key(**word)).chain(&[""]).map(move |word| (case, word))
        }) {
            let wanted =
                words.iter().filter(|word| *word == chosen || required.as_array().unwrap().contains(&json!(word)));
            let arguments =
                wanted.map(|word| (word.to_string(), json!(if *word == "id" { id } else { *text }))).collect();
            let answer =
                server.call_tool(CallToolRequestParams::new(tool.name.clone()).with_arguments(arguments)).await;
            heard.push((format!("tool {}", tool.name), format!("{answer:?}")));
        }
    }
    server.cancel().await.unwrap();

    let (client, pool) = (tacit.client(Identity::AGENT).await, DescriptorPool::decode(tacit_api::DESCRIPTORS).unwrap());
    for method in pool.services().flat_map(|service| Vec::from_iter(service.methods())) {
        for (id, text) in cases().take(if method.is_server_streaming() { 1 } else { usize::MAX }) {
            let (_, answer) = raw::call(&client, &method, &request(method.input(), &folder, id, text)).await;
            heard.push((method.name().into(), String::from_utf8_lossy(&answer).into()));
        }
    }
    heard
}

fn ways_with(heard: &[(String, String)], marker: &str) -> BTreeSet<String> {
    heard.iter().filter(|(_, said)| said.contains(marker)).map(|(way, _)| way.clone()).collect()
}

/// The ways that show something of the project inside it. A probe that found nothing anywhere would prove nothing.
#[track_caller]
fn assert_finds_it(heard: &[(String, String)]) {
    let hooks = ["guard claude", "hook claude", "hook codex", "hook gemini", "hook cursor"];
    let reads = [
        "ListLearnings",
        "Why",
        "Search",
        "Recall",
        "Ask",
        "SubmitTurn",
        "StartConversation",
        "GetStatus",
        "Locate",
        "ListReceipts",
    ];
    let found = ways_with(heard, INSIDE);
    for way in hooks.iter().chain(&reads).chain(&["tool show_memory", "tool deep_search"]) {
        assert!(found.contains(*way), "{way} is not among {found:?}");
    }
}

#[track_caller]
fn assert_nothing_of(marker: &str, heard: &[(String, String)], but: &[&str]) {
    let leak = heard.iter().find(|(way, said)| said.contains(marker) && !but.contains(&way.as_str()));
    assert!(leak.is_none(), "{:?}: {leak:?}", ways_with(heard, marker));
}

#[tokio::test]
async fn a_project_that_is_on_hides_nothing() {
    let mut tacit = Tacit::for_agents(&[]);
    let ids = plant(&mut tacit, "on");
    let outside = ways_with(&heard_by_agent(&tacit, &ids).await, INSIDE);
    for way in ["ListLearnings", "Why", "ListEvents", "Subscribe", "GetStatus", "tool show_memory", "hook claude"] {
        assert!(outside.contains(way), "{way} is not among {outside:?}");
    }
}

#[tokio::test]
async fn a_private_project_is_seen_only_from_inside() {
    let mut tacit = Tacit::for_agents(&[]);
    let ids = plant(&mut tacit, "private");
    for folder in ["app", "plain"] {
        tacit.enter(folder);
        let heard = heard_by_agent(&tacit, &ids).await;
        assert_nothing_of(INSIDE, &heard, &[]);
        assert!(ways_with(&heard, EVERYWHERE).contains("hook claude"));
    }
    tacit.enter("okapi");
    assert_finds_it(&heard_by_agent(&tacit, &ids).await);
}

#[tokio::test]
async fn in_a_project_that_is_off_an_agent_sees_nothing_and_keeps_nothing() {
    let mut tacit = Tacit::for_agents(&[]);
    let ids = plant(&mut tacit, "off");
    assert_nothing_of(INSIDE, &heard_by_agent(&tacit, &ids).await, &[]);
    tacit.enter("okapi/src");
    let kept = || {
        tacit
            .events()
            .iter()
            .filter(|event| ["observed", "remembered"].contains(&event["type"].as_str().unwrap()))
            .count()
    };
    let (before, heard) = (kept(), heard_by_agent(&tacit, &ids).await);
    assert_nothing_of(INSIDE, &heard, &[]);
    // These two are not made in any folder.
    assert_nothing_of(EVERYWHERE, &heard, &["ListEvents", "Subscribe"]);
    assert!(before > 0 && kept() == before);
    assert!(tacit.texts().concat().contains(INSIDE), "a person still sees it");
}
