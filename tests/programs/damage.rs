//! A log that is damaged is reported and kept, and salvaged only on request.

use std::fs;

use serde_json::json;

use crate::support::{Tacit, eventually};

fn damage(tacit: &Tacit, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    tacit.text(&["stop"]);
    let log = tacit.home.join("data/log.db");
    let mut bytes = fs::read(&log).unwrap();
    change(&mut bytes);
    fs::write(log, &bytes).unwrap();
    bytes
}

/// Every copy of it, since SQLite leaves old ones behind.
fn misspell(bytes: &mut [u8], word: &str) {
    let places = Vec::from_iter((0..bytes.len()).filter(|at| bytes[*at..].starts_with(word.as_bytes())));
    places.into_iter().for_each(|at| bytes[at] = b'_');
}

#[test]
fn a_changed_byte_costs_one_learning_and_the_backup_brings_that_back() {
    let tacit = Tacit::with_clock();
    tacit.live_a_little();
    tacit.text(&["curate"]);
    tacit.go_to("2001-01-01");
    assert_eq!(tacit.json(&["salvage", "--yes"])["damaged_copy"], json!(null));
    let before = tacit.everything();
    // Only its anchor is hit. Without that, it would be served as fresh for ever.
    let damaged = damage(&tacit, |bytes| misspell(bytes, "RETRIES = 3"));
    tacit.text(&["start"]);
    tacit.refuses(&["verify"], "the log is damaged", "tacit salvage");
    tacit.refuses(&["rebuild"], "is damaged", "tacit salvage");
    tacit.refuses(&["salvage"], "no terminal", "--yes");
    assert!(tacit.text(&["list"]).contains("Uploads"));
    tacit.remember("This is later.", &[]);
    fs::write(tacit.root.join("clock"), "2001-01-02T12:00:00Z").unwrap();
    eventually("it is reported", || tacit.text(&["status"]).contains("backups have stopped"));
    fs::remove_file(tacit.root.join("clock")).unwrap();

    let salvaged = tacit.json(&["salvage", "--yes"]);
    assert_eq!([&salvaged["lost"], &salvaged["consent_revoked"]], [&json!(2), &json!(false)]);
    assert!(fs::read(salvaged["damaged_copy"].as_str().unwrap()).unwrap().len() >= damaged.len());
    assert!(!tacit.text(&["list"]).contains("Uploads"));
    assert_eq!(tacit.json(&["import", salvaged["backup"].as_str().unwrap()])["learnings"], 1);
    let later = tacit.json(&["search", "later"])["results"][0]["id"].as_str().unwrap().to_owned();
    assert!(tacit.text(&["forget", &later, "--erase", "--yes"]).contains("log.damaged-1.db"));
    assert_eq!(tacit.everything(), before);
    tacit.text(&["verify"]);
}

#[test]
fn a_lost_setting_turns_every_switch_off() {
    let tacit = Tacit::by_keyword();
    tacit.text(&["consent", "revoke", "curate"]);
    let id = tacit.remember("The ferry leaves at nine.", &[]);
    tacit.text(&["stop"]);
    let log = rusqlite::Connection::open(tacit.home.join("data/log.db")).unwrap();
    log.execute_batch(
        "UPDATE events SET envelope = x'00' WHERE id = 1 OR id = (SELECT max(id) FROM events WHERE stream = 1)",
    )
    .unwrap();
    drop(log);
    assert_eq!(tacit.json(&["salvage", "--yes"])["consent_revoked"], true);
    assert!(!tacit.text(&["consent", "--json"]).contains("true"));
    assert_eq!(tacit.listed(&[]), [id]);
}

#[test]
fn whatever_is_done_to_the_file_it_is_kept_and_what_is_lost_is_counted() {
    let mut random = fastrand::Rng::with_seed(9);
    for round in 0..8 {
        let tacit = Tacit::by_keyword();
        tacit.load((0..300).map(|n| json!({"text": format!("Shelf {n} is full.")})));
        let (events, texts, file) = (tacit.events().len() as u64, tacit.texts(), tacit.export("all.jsonl"));
        let damaged = damage(&tacit, |bytes| {
            let page = random.usize(2..bytes.len() / 4096) * 4096;
            match round {
                0 => bytes.clear(),
                1 => bytes[..100].fill(7),
                2 | 3 => bytes.truncate(page),
                _ => random.fill(&mut bytes[page..page + 4096]),
            }
        });
        fs::remove_dir_all(tacit.home.join("data/views/1")).unwrap();
        let started = tacit.run_with(&["start"], "");
        let said = if started.status.success() { tacit.run_with(&["verify"], "") } else { started };
        assert!(String::from_utf8_lossy(&said.stderr).contains("tacit salvage"), "round {round}: {said:?}");

        let salvaged = tacit.json(&["salvage", "--yes"]);
        assert_eq!(
            fs::read(salvaged["damaged_copy"].as_str().unwrap()).unwrap()[100.min(damaged.len())..],
            damaged[100.min(damaged.len())..]
        );
        let (kept, lost) = (salvaged["kept"].as_u64().unwrap(), salvaged["lost"].as_u64());
        assert_eq!(kept + lost.unwrap_or(events), events, "round {round}");
        assert!(round < 4 || kept > events / 2, "round {round}: {salvaged}");
        tacit.text(&["import", &file]);
        assert_eq!(tacit.texts(), texts, "round {round}");
        tacit.text(&["verify"]);
    }
}
