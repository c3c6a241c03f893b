use std::fs;

use serde_json::json;

use crate::support::hub::{Hub, Manner, real_model};
use crate::support::terminal::Terminal;
use crate::support::{Tacit, ids};

/// A running daemon with an empty model cache, whose commands download from `hub`.
fn downloading_from(hub: &Hub) -> Tacit {
    let mut tacit = Tacit::unstarted();
    tacit.env.insert("HF_HUB_CACHE", tacit.root.join("models").display().to_string());
    tacit.text(&["init"]);
    tacit.env.extend([("HF_ENDPOINT", hub.url.clone()), ("no_proxy", "*".into())]);
    tacit
}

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
    assert_eq!(hub.requests(), ["model.safetensors from 1000000"]);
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
    assert_eq!(proxy.requests(), ["tokenizer.json from 1000", "model.safetensors from 0"]);
}

#[test]
fn guided_set_up_shows_the_size_first_and_then_progress() {
    let hub = Hub::new(Manner::Honest);
    let tacit = downloading_from(&hub);
    let mut terminal = Terminal::run(tacit.command(&["init"]));
    assert!(terminal.answer("Download it?", "").contains("91.34 MB"));
    assert_eq!(hub.requests(), [""; 0]);
    terminal.answer("Download it?", "\n");
    assert!(terminal.answer("Turn on `remember`?", "\n").contains("secrets masked"));
    terminal.answer("Turn on `curate`?", "n\n");
    terminal.answer("Turn on `use`?", "y\n");
    let (succeeded, shown) = terminal.finish();
    assert!(succeeded && shown.contains("of 91.34 MB") && shown.contains("Try next:"), "{shown}");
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
