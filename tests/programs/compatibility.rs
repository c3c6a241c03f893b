//! What a release stored opens in this one, and programs of two versions get along.
//!
//! Each folder of `data/releases` has a release's log, its export, and what that release showed of them. None is ever
//! changed. `TACIT_NEW_FIXTURE=VERSION` has the first test write a new one.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::Tacit;
use crate::support::history::NO_ZOD;

fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/data/releases")
}

/// A later version may add fields, and may add to a lesson's history when it judges it again.
#[track_caller]
fn assert_has(found: &Value, expected: &Value, at: &str) {
    match (found, expected) {
        // A summary is for people, and may be reworded.
        (_, Value::Object(fields)) => fields
            .iter()
            .filter(|(name, _)| *name != "summary" && !(*name == "updated" && expected["form"] == "fix"))
            .for_each(|(name, value)| assert_has(&found[name], value, &format!("{at}.{name}"))),
        (Value::Array(found), Value::Array(expected))
            if found.len() == expected.len() || (at.ends_with(".history") && found.len() > expected.len()) =>
        {
            found
                .iter()
                .zip(expected)
                .enumerate()
                .for_each(|(n, (one, other))| assert_has(one, other, &format!("{at}[{n}]")))
        }
        _ => assert_eq!(found, expected, "{at}"),
    }
}

#[test]
fn every_releases_log_and_export_open_whole() {
    if let Ok(version) = std::env::var("TACIT_NEW_FIXTURE") {
        let (mut tacit, folder) = (Tacit::by_keyword(), releases().join(version));
        tacit.live_a_little();
        fs::remove_dir_all(tacit.cwd.clone()).unwrap();
        tacit.enter("elsewhere");
        tacit.text(&["curate"]);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("shown.json"), format!("{:#}\n", tacit.everything())).unwrap();
        fs::write(folder.join("export.jsonl"), tacit.text(&["export", "-"])).unwrap();
        tacit.text(&["stop"]);
        fs::copy(tacit.home.join("data/log.db"), folder.join("log.db")).unwrap();
    }
    let folders = Vec::from_iter(releases().read_dir().unwrap().map(|folder| folder.unwrap().path()));
    assert!(!folders.is_empty());
    for folder in folders {
        let (opened, imported) = (Tacit::unstarted(), Tacit::by_keyword());
        opened.write(opened.home.join("data/log.db").to_str().unwrap(), fs::read(folder.join("log.db")).unwrap());
        opened.text(&["start"]);
        imported.text(&["import", folder.join("export.jsonl").to_str().unwrap()]);
        let shown = serde_json::from_slice(&fs::read(folder.join("shown.json")).unwrap()).unwrap();
        for tacit in [opened, imported] {
            assert_has(&tacit.everything(), &shown, &folder.display().to_string());
            assert_eq!(tacit.fixes(NO_ZOD)[0]["steps"][0], "npm i zod");
            tacit.remember("It goes on.", &[]);
            tacit.text(&["verify"]);
        }
    }
}

#[test]
fn a_command_restarts_an_older_daemon_and_says_so_of_a_newer_one() {
    let tacit = Tacit::by_keyword();
    let id = tacit.remember("The tide is out.", &[]);
    for (version, said, restarts) in [("99.0.0", "the daemon is version 99.0.0", false), ("0.0.1", "restarting", true)]
    {
        let pid = tacit.json(&["status"])["pid"].clone();
        fs::write(tacit.home.join("tacitd.version"), version).unwrap();
        let output = tacit.run_with(&["why", &id], "");
        assert!(output.status.success() && String::from_utf8(output.stderr).unwrap().contains(said));
        fs::write(tacit.home.join("tacitd.version"), env!("CARGO_PKG_VERSION")).unwrap();
        assert_eq!(tacit.json(&["status"])["pid"] != pid, restarts);
    }
}

#[test]
fn uninstalling_takes_out_every_hook_and_keeps_the_data_unless_told() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[]);
    let id = tacit.remember("The tide is out.", &[]);
    let (settings, hook) = (tacit.root.join("user/.claude/settings.json"), tacit.cwd.join(".git/hooks/post-commit"));
    tacit.write(settings.to_str().unwrap(), "{\"theme\": \"dark\"}\n");
    ["claude", "git"].iter().for_each(|agent| drop(tacit.text(&["connect", agent, "--yes"])));
    assert!(hook.exists());
    tacit.refuses(&["uninstall"], "no terminal", "--yes");

    tacit.text(&["uninstall", "--yes"]);
    assert_eq!((fs::read_to_string(settings).unwrap().as_str(), hook.exists()), ("{\"theme\": \"dark\"}\n", false));
    tacit.refuses(&["list"], "not running", "tacit start");
    tacit.text(&["start"]);
    assert_eq!(tacit.listed(&[]), [id]);

    fs::write(tacit.home.join("mine.txt"), "").unwrap();
    tacit.text(&["uninstall", "--yes", "--erase-data"]);
    assert_eq!(Vec::from_iter(tacit.home.read_dir().unwrap().map(|file| file.unwrap().file_name())), ["mine.txt"]);
}
