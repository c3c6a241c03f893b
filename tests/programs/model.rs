use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::{Duration, Instant};

use serde_json::json;
use tacit_api::Identity;
use tacit_api::v1::RecallRequest;

use crate::support::hub::{Hub, Manner, real_model};
use crate::support::terminal::Terminal;
use crate::support::{PATIENCE, Tacit, ids};

/// A running daemon with an empty model cache, whose commands download from `hub`.
fn downloading_from(hub: &Hub) -> Tacit {
    let mut tacit = Tacit::unstarted();
    tacit.env.insert("HF_HUB_CACHE", tacit.root.join("models").display().to_string());
    tacit.text(&["init"]);
    tacit.env.extend([("HF_ENDPOINT", hub.url.clone()), ("no_proxy", "*".into())]);
    tacit
}

const RERANKER: [&str; 3] = ["config.json from 0", "tokenizer.json from 0", "model.safetensors from 0"];
const INIT: &[&str] = &["init", "--yes", "--enable", "use", "--model", "default"];

#[test]
fn a_failed_download_changes_nothing_and_the_next_one_resumes() {
    let hub = Hub::new(Manner::Refuses);
    let tacit = downloading_from(&hub);
    let before = tacit.json(&["status"]);
    for (manner, cause) in [
        (Manner::Refuses, "403"),
        (Manner::Corrupts, "published checksum"),
        (Manner::BreaksAt(1_000_000), "model.safetensors"),
    ] {
        hub.behave(manner);
        tacit.refuses(INIT, cause, "it resumes");
        assert_eq!(tacit.json(&["status"]), before);
    }
    assert!(!tacit.home.join("config.toml").exists());

    hub.requests();
    hub.behave(Manner::Honest);
    assert_eq!(tacit.json(INIT)["model"], "sentence-transformers/all-MiniLM-L6-v2");
    tacit.text(INIT);
    assert_eq!(hub.requests(), [&["model.safetensors from 1000000"], &RERANKER[..]].concat());
}

#[test]
fn a_download_goes_through_the_proxy_and_copes_with_ignored_ranges() {
    let (hub, proxy) = (Hub::new(Manner::BreaksAt(1_000)), Hub::new(Manner::IgnoresRanges));
    let mut tacit = downloading_from(&hub);
    tacit.env.insert("http_proxy", proxy.url.clone());
    tacit.refuses(INIT, "tokenizer.json", "it resumes");
    assert_eq!(proxy.requests(), [""; 0], "no_proxy is honoured");

    tacit.env.insert("no_proxy", "example.test".into());
    tacit.text(INIT);
    assert_eq!(proxy.requests(), [&["tokenizer.json from 1000", "model.safetensors from 0"], &RERANKER[..]].concat());
}

/// Gives these answers in turn, and then sends each request on to `hub`.
fn busy_before(hub: &Hub, answers: &'static [&str]) -> String {
    let (listener, hub) = (TcpListener::bind("127.0.0.1:0").unwrap(), hub.url.clone());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (n, mut stream) in listener.incoming().flatten().enumerate() {
            let head =
                Vec::from_iter(BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
            let onwards = format!("302 Found\r\nLocation: {hub}{}", head[0].split(' ').nth(1).unwrap());
            let answer = answers.get(n).copied().unwrap_or(&onwards);
            write!(stream, "HTTP/1.1 {answer}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n").unwrap();
        }
    });
    url
}

#[test]
fn a_busy_hub_is_waited_out_unless_that_takes_too_long() {
    let hub = Hub::new(Manner::Honest);
    let mut tacit = downloading_from(&hub);
    let answers = &[
        "429 Busy\r\nRateLimit: \"resolvers\";r=0;t=86400",
        "429 Busy",
        "429 Busy\r\nRateLimit: \"resolvers\";r=0;t=2",
        "429 Busy\r\nRetry-After: 1",
        "503 Busy\r\nRetry-After: 1",
    ];
    tacit.env.insert("HF_ENDPOINT", busy_before(&hub, answers));
    tacit.refuses(INIT, "try again in 86400 seconds", "it resumes");
    let said = String::from_utf8(tacit.run_with(INIT, "").stderr).unwrap();
    assert!(said.contains("the hub is busy; waiting 2 seconds"), "{said}");
    assert_eq!(tacit.json(&["model"])["model"], "sentence-transformers/all-MiniLM-L6-v2");
}

#[test]
fn guided_set_up_shows_the_size_first_and_then_progress() {
    let hub = Hub::new(Manner::Honest);
    let tacit = downloading_from(&hub);
    let mut terminal = Terminal::run(tacit.command(&["init"]));
    assert!(terminal.answer("Download it?", "").contains("182.92 MB"));
    assert_eq!(hub.requests(), [""; 0]);
    terminal.answer("Download it?", "\n");
    assert!(terminal.answer("Turn these on?", "used\n").contains("secrets masked"));
    terminal.answer("not one of the choices", "use\n");
    let (succeeded, shown) = terminal.finish();
    assert!(succeeded && shown.contains("of 182.92 MB") && shown.contains("Try next:"), "{shown}");
    assert_eq!(tacit.json(&["status"])["consent"], json!({"remember": false, "curate": false, "use": true}));
}

#[test]
fn changing_the_model_embeds_again_while_search_goes_on() {
    let tacit = Tacit::by_keyword();
    // The real weights, run with fewer layers, are another model with other vectors.
    let folder = tacit.cwd.join("shallow");
    let config = fs::read_to_string(real_model().join("config.json")).unwrap();
    tacit.write("shallow/config.json", config.replace("\"num_hidden_layers\": 6", "\"num_hidden_layers\": 5"));
    for name in ["tokenizer.json", "model.safetensors"] {
        std::os::unix::fs::symlink(real_model().join(name), folder.join(name)).unwrap();
    }
    let id = tacit.remember("The automobile needs fuel.", &[]);
    tacit.load((0..600).map(|n| json!({"text": format!("Invoice {n} was paid in week {}.", n % 52)})));
    let best = || ids(&tacit.json(&["search", "car petrol", "-n", "1"])["results"]);
    assert!(best().is_empty());
    tacit.text(&["model", "default"]);
    tacit.settle();

    let changing = tacit.json(&["model", "shallow"]);
    assert_eq!(
        (&changing["model"], &changing["next_model"]),
        (&json!("sentence-transformers/all-MiniLM-L6-v2"), &json!(folder))
    );
    while tacit.json(&["status"])["pending"] != 0 {
        assert_eq!(best(), [&*id]);
    }
    tacit.text(&["stop"]);
    tacit.text(&["start"]);
    assert_eq!(tacit.json(&["model"]), json!({"model": folder, "next_model": null, "pending": 0}));
    assert_eq!(best(), [&*id]);
}

#[test]
fn a_model_that_has_gone_is_reported_and_not_downloaded() {
    let hub = Hub::new(Manner::Honest);
    let tacit = downloading_from(&hub);
    tacit.text(&["stop"]);
    tacit.configure("[model]\nname = 'default'\n");
    tacit.text(&["start"]);
    let id = tacit.remember("The pump is loud.", &[]);
    let found = tacit.json(&["search", "pump"]);
    assert_eq!(ids(&found["results"]), [id]);
    assert!(found["notices"][0].as_str().unwrap().contains("not downloaded"));
    assert!(tacit.json(&["status"])["problems"][0].as_str().unwrap().contains("tacit model"));
    assert_eq!(hub.requests(), [""; 0]);
}

#[test]
fn while_the_model_loads_a_hook_gets_rules_and_keywords_and_the_receipt_says_so() {
    let tacit = Tacit::by_keyword();
    tacit.remember("Always use metric units.", &[]);
    let id = tacit.remember("The automobile needs fuel.", &[]);
    tacit.text(&["stop"]);
    // Loading stands still until something is written to the pipe.
    let folder = tacit.cwd.join("slow");
    let pipe = folder.join("1_Pooling/config.json");
    fs::create_dir_all(folder.join("1_Pooling")).unwrap();
    assert!(tacit.program("mkfifo").arg(&pipe).status().unwrap().success());
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        std::os::unix::fs::symlink(real_model().join(name), folder.join(name)).unwrap();
    }
    tacit.configure(&format!("[model]\nname = '{}'\n", folder.display()));
    let tacit = tacit.patient();
    tacit.text(&["start", "--timeout", "4"]);

    let heard = tacit.chat("claude", "one").say("fuel the automobile");
    let receipt = tacit.json(&["used"])["receipts"][0].clone();
    fs::write(pipe, "{}").unwrap();
    heard.gives(&["metric", "needs fuel"], &[]);
    assert_eq!(receipt["notices"], json!(["searched by keyword only: the model is still loading"]));
    tacit.settle();
    assert_eq!(tacit.recalled("references", "put petrol in the car"), [id]);
}

#[tokio::test]
async fn with_little_time_left_the_answer_is_by_keyword_and_says_so() {
    let tacit = Tacit::by_meaning();
    let rule = tacit.remember("Always use metric units.", &[]);
    let id = tacit.remember("The automobile needs fuel.", &[]);
    let hurried = tacit.client(Identity::AGENT).await.with_timeout(Some(Duration::from_millis(55)));
    let request = RecallRequest { query: "fuel the automobile".into(), ..Default::default() };
    // A busy machine may miss so short a deadline altogether.
    let started = Instant::now();
    let context = loop {
        match hurried.knowledge().recall(request.clone()).await {
            Ok(context) => break context.into_inner(),
            Err(failure) => assert!(started.elapsed() < PATIENCE, "{failure}"),
        }
    };
    let receipt = context.receipt.unwrap();
    assert_eq!((receipt.rules, receipt.references), (vec![rule], vec![id]));
    assert_eq!(receipt.notices, ["searched by keyword only: time ran out"]);
}

#[test]
fn a_home_without_the_reranker_still_searches_by_meaning_and_says_how_to_get_it() {
    let hub = Hub::new(Manner::Honest);
    let tacit = downloading_from(&hub);
    tacit.text(INIT);
    tacit.text(&["stop"]);
    fs::remove_dir_all(tacit.root.join("models/models--cross-encoder--ms-marco-MiniLM-L6-v2")).unwrap();
    tacit.text(&["start"]);
    let id = tacit.remember("The automobile needs diesel.", &[]);
    let context = tacit.json(&["recall", "what fuel does the car take?"]);
    assert_eq!(ids(&context["references"]), [id]);
    assert!(context["receipt"]["notices"][0].as_str().unwrap().contains("tacit model default"));
    tacit.text(&["model", "default"]);
    assert_eq!(tacit.json(&["status"])["problems"], json!([]));
}
