//! Secrets stay out of the home, and those that release 0.1.0 let in are taken out.
//!
//! `data/secrets-0.1.0/write.sh` shows what that release was told.

use std::io::Read;

use serde_json::json;

use crate::support::{Tacit, files};

const NO_FILES: [std::path::PathBuf; 0] = [];

#[test]
fn a_password_in_a_command_its_error_or_a_rule_is_never_stored() {
    let tacit = Tacit::for_agents(&[]);
    let chat = tacit.chat("claude", "a");
    chat.say("Always log in to staging with the password Okapi1x7Lq.");
    chat.did(&[
        ("redis-cli ping", "(error) NOAUTH Authentication required."),
        ("redis-cli -a Okapi2x7Lq ping", ""),
        ("mongosh -u app -p Okapi3x7Lq", "Error: bad auth for Okapi3x7Lq"),
        ("aws configure set aws_secret_access_key Okapi4x7Lq", ""),
        ("echo Okapi5x7Lq | docker login -u ci --password-stdin", ""),
    ]);
    tacit.remember("Reach the cache with `redis-cli -a Okapi6x7Lq`.", &[]);
    tacit.json(&["curate"]);
    tacit
        .chat("claude", "b")
        .ran("redis-cli ping", 1, "(error) NOAUTH Authentication required.")
        .gives(&[], &["Okapi"]);
    assert_eq!(tacit.json(&["status"])["observations"], 6);
    tacit.text(&["stop"]);
    assert_eq!([tacit.files_holding("Okapi"), tacit.files_holding("okapi")], [NO_FILES, NO_FILES]);
}

#[test]
fn what_the_last_release_stored_is_masked_everywhere_and_doctor_says_so() {
    let (tacit, backup) = (Tacit::unstarted(), "../home/data/backups/2026-01-01-20.jsonl.gz");
    tacit.write("../home/data/log.db", include_bytes!("data/secrets-0.1.0/log.db"));
    tacit.write(backup, include_bytes!("data/secrets-0.1.0/backup.jsonl.gz"));
    let backed_up = || {
        let (mut text, bytes) = (String::new(), std::fs::read(tacit.cwd.join(backup)).unwrap());
        flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut text).unwrap();
        text.to_lowercase()
    };
    let lines = backed_up().lines().count();
    for secret in ["Okapi1", "Okapi2", "Okapi3", "Okapi4"] {
        assert!(!tacit.files_holding(secret).is_empty() && backed_up().contains(&secret.to_lowercase()));
    }

    tacit.text(&["start"]);
    assert!(tacit.texts().contains(&"Always log in to staging with the password [masked].".into()));
    assert_eq!(
        (tacit.json(&["status"])["observations"].clone(), tacit.json(&["status"])["problems"].clone()),
        (json!(6), json!([]))
    );
    tacit.text(&["verify"]);
    tacit.text(&["stop"]);
    assert_eq!([tacit.files_holding("Okapi"), tacit.files_holding("okapi")], [NO_FILES, NO_FILES]);
    assert!(!backed_up().contains("okapi") && backed_up().lines().count() == lines);
    assert_eq!(files(&tacit.home.join("data/backups")).len(), 1);

    tacit.text(&["start"]);
    let said = String::from_utf8(tacit.run_with(&["doctor"], "").stdout).unwrap();
    assert!(
        said.contains("secrets in the clear")
            && said.contains("docker, mongosh, redis-cli")
            && said.contains("change them"),
        "{said}"
    );
    let other = Tacit::by_keyword();
    other.text(&["import", tacit.cwd.join(backup).to_str().unwrap()]);
    assert!(other.texts().contains(&"Always squash commits.".into()));
    assert!(!String::from_utf8(other.run_with(&["doctor"], "").stdout).unwrap().contains("secrets"));
}
