//! Stops the daemon between the steps of its work, then does to the views' files what a power cut can.
//!
//! `TACIT_POWER_CUTS=1000` runs that many. The log's own syncs are shown by `tests/tools/disk.rs`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Tacit, eventually, files};

const CUTS_TO_A_HOME: u64 = 10;
const WHILE_MIGRATING: [&str; 2] = ["migrating", "migrated"];
/// With how often each may be passed first.
const WHILE_WORKING: [(&str, u32); 8] = [
    ("appending", 6),
    ("appended", 6),
    ("projected", 6),
    ("saving", 3),
    ("rebuilt", 1),
    ("cleared", 1),
    ("backing-up", 1),
    ("vacuumed", 1),
];

/// The active learnings' texts, by key.
type Known = BTreeMap<String, String>;

#[test]
fn nothing_that_was_acknowledged_is_lost_or_comes_back() {
    let cuts = std::env::var("TACIT_POWER_CUTS").map_or(3 * CUTS_TO_A_HOME, |cuts| cuts.parse().unwrap());
    let reached: BTreeSet<&str> = (0..cuts / CUTS_TO_A_HOME).flat_map(one_home).collect();
    assert_eq!(reached.len(), WHILE_MIGRATING.len() + WHILE_WORKING.len(), "{reached:?}");
}

/// Returns the places at which the daemon stopped.
fn one_home(seed: u64) -> Vec<&'static str> {
    let (mut tacit, mut random, mut reached) = (Tacit::unstarted(), Rng::with_seed(seed), Vec::new());
    tacit.env.insert("TACIT_SCHEDULER_CLOCK", tacit.root.join("clock").display().to_string());
    // One home in ten has vectors too, since the model takes a while to load.
    if seed % 10 == 1 {
        crate::support::hub::real_model();
        tacit.configure("[model]\nname = 'default'");
    }
    let (mut known, mut erased, mut earlier) = (Known::new(), Vec::new(), BTreeMap::new());
    for cut in 0..CUTS_TO_A_HOME {
        let context = format!("seed {seed}, cut {cut}");
        let (point, most) = match cut {
            0 => (WHILE_MIGRATING[seed as usize % 2], 2),
            1 => WHILE_WORKING[random.usize(..4)],
            _ => WHILE_WORKING[cut as usize - 2],
        };
        fs::write(tacit.root.join("clock"), format!("2001-01-{:02}T12:00:00Z", cut + 1)).unwrap();
        let mut daemon = start(&tacit, &format!("{point}:{}", random.u32(1..=most)));
        let mut perhaps = known.clone();
        for step in 0..25 {
            let word = format!("w{cut}x{step}z");
            let (arguments, erases) = next_command(&tacit, &mut random, &mut perhaps, &word, step == 3);
            if !tacit.run_with(&Vec::from_iter(arguments.iter().map(String::as_str)), "").status.success() {
                break;
            }
            known.clone_from(&perhaps);
            erased.extend(erases);
        }
        daemon.kill().unwrap();
        reached.extend((daemon.wait().unwrap().code() == Some(99)).then_some(point));

        let now = view_files(&tacit);
        spoil(&tacit, &mut random, &now, &earlier);
        earlier = now;
        let started = tacit.run_with(&["start"], "");
        assert!(started.status.success(), "{context}: {started:?}");
        let found = active(&tacit);
        assert!(found == known || found == perhaps, "{context}: {found:?}\n{known:?}");
        known = found;
        for (key, text) in known.iter().rev().take(2) {
            assert_eq!(&tacit.json(&["search", text])["results"][0]["key"], key, "{context}");
        }
        assert!(tacit.run_with(&["verify"], "").status.success(), "{context}: {:?}", tacit.run_with(&["verify"], ""));
        for word in erased.drain(..) {
            assert!(tacit.files_holding(&word).is_empty(), "{context}: {:?}", tacit.files_holding(&word));
            assert!(tacit.backups().iter().all(|(_, text)| !text.contains(&word)), "{context}");
        }
        tacit.text(&["stop"]);
    }
    reached
}

/// No command starts another while the home is marked as stopped.
fn start(tacit: &Tacit, fail_at: &str) -> Child {
    let mut command = tacit.program(env!("CARGO_BIN_EXE_tacitd"));
    let mut daemon = command.env("TACIT_FAIL_AT", fail_at).stderr(Stdio::null()).spawn().unwrap();
    let socket = tacit.home.join("tacitd.sock");
    eventually("it listens or has ended", || socket.exists() || daemon.try_wait().unwrap().is_some());
    fs::write(tacit.home.join("stopped"), "").unwrap();
    daemon
}

/// Changes `known` as the command will, and also returns the text that it erases.
fn next_command(
    tacit: &Tacit,
    random: &mut Rng,
    known: &mut Known,
    word: &str,
    erases: bool,
) -> (Vec<String>, Option<String>) {
    let listed = tacit.run_with(&["list", "--json"], "").stdout;
    let listed = serde_json::from_slice(&listed).unwrap_or(json!({"learnings": []}));
    let some: Option<&Value> = random.choice(listed["learnings"].as_array().unwrap());
    let [id, key] = ["id", "key"].map(|name| some.map_or("", |some| some[name].as_str().unwrap()));
    let (arguments, erased): (&[&str], _) = match random.u8(..6) {
        _ if erases && some.is_some() => (&["forget", id, "--yes", "--erase"], known.remove(key)),
        0 if some.is_some() => (&["forget", id, "--yes"], known.remove(key).and(None)),
        1 if some.is_some() => (&["edit", id, "--text", word], known.insert(key.into(), word.into()).and(None)),
        _ => (&["remember", word, "--key", &format!("k{word}")], known.insert(format!("k{word}"), word.into())),
    };
    (arguments.iter().map(ToString::to_string).collect(), erased)
}

fn active(tacit: &Tacit) -> Known {
    let learnings = &tacit.json(&["list"])["learnings"];
    crate::support::field(learnings, "key").into_iter().zip(crate::support::field(learnings, "text")).collect()
}

fn view_files(tacit: &Tacit) -> BTreeMap<PathBuf, Vec<u8>> {
    ["views", "vectors"].into_iter().flat_map(|folder| files(&tacit.home.join("data").join(folder))).collect()
}

/// Each file is left, put back as it was a cut ago, cut short, garbled, zeroed in part or removed.
fn spoil(tacit: &Tacit, random: &mut Rng, now: &BTreeMap<PathBuf, Vec<u8>>, earlier: &BTreeMap<PathBuf, Vec<u8>>) {
    // When few are hit, the damage is harder to see.
    let odds = *random.choice(&[5, 12, 40]).unwrap();
    for (path, bytes) in now {
        let mut bytes = bytes.clone();
        // sled's file is mostly padding.
        let used = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
        let start = random.usize(..=used);
        let part = start..(start + random.usize(1..4096)).min(bytes.len());
        match random.u8(..if path.ends_with("db") { 6 } else { odds }) {
            // An erasure syncs what it rewrites, so that cannot go back.
            0 if !path.starts_with(tacit.home.join("data/vectors")) => {
                bytes = earlier.get(path).cloned().unwrap_or_default()
            }
            1 => bytes.truncate(start),
            2 => random.fill(&mut bytes[part]),
            3 => bytes[part].fill(0),
            4 => {
                fs::remove_file(path).unwrap();
                continue;
            }
            _ => continue,
        }
        fs::write(path, bytes).unwrap();
    }
    // The log's write-ahead file may end in a part of a write that was never synced.
    if let Ok(mut wal) = fs::read(tacit.home.join("data/log.db-wal")) {
        wal.extend(std::iter::repeat_with(|| random.u8(..)).take(5000));
        fs::write(tacit.home.join("data/log.db-wal"), wal).unwrap();
    }
}
