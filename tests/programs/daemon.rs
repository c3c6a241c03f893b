use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Mutex;

use rustix::process::{Signal, kill_process};
use serde_json::json;
use tacit_api::Home;

use crate::support::{Tacit, eventually, files, ids};

const TACITD: &str = env!("CARGO_BIN_EXE_tacitd");

#[test]
fn the_socket_and_the_data_are_for_their_owner_alone() {
    let tacit = Tacit::unstarted();
    fs::create_dir(&tacit.home).unwrap();
    fs::set_permissions(&tacit.home, fs::Permissions::from_mode(0o777)).unwrap();
    let socket = tacit.json(&["init"])["socket"].as_str().unwrap().to_owned();
    for path in files(&tacit.home).into_keys().chain([socket.into(), tacit.home.join("data")]) {
        assert!(
            path.metadata().is_ok_and(|found| found.permissions().mode() & 0o077 == 0) || !path.exists(),
            "{path:?}"
        );
    }
}

#[test]
fn a_home_has_one_daemon_however_many_start_it() {
    let tacit = Tacit::unstarted();
    let pids: Vec<_> = std::thread::scope(|scope| {
        let starts: Vec<_> = (0..4).map(|_| scope.spawn(|| tacit.json(&["start"])["pid"].clone())).collect();
        starts.into_iter().map(|start| start.join().unwrap()).collect()
    });
    assert!(pids.iter().all(|pid| *pid == pids[0]));
    let second = tacit.program(TACITD).output().unwrap();
    assert!(!second.status.success() && String::from_utf8_lossy(&second.stderr).contains("another tacitd"));
    assert_eq!(tacit.json(&["start"]), json!({"pid": pids[0], "started": false}));
    assert_eq!([tacit.json(&["stop"]), tacit.json(&["stop"])], [json!({"stopped": true}), json!({"stopped": false})]);
}

#[test]
fn sigterm_ends_it_cleanly_even_with_a_subscriber() {
    let tacit = Tacit::unstarted();
    let mut daemon = tacit.program(TACITD).spawn().unwrap();
    // Any sooner, and `status` would start one of its own.
    eventually("it has the home", || Home::at(&tacit.home).is_locked());
    eventually("it answers", || tacit.run_with(&["status"], "").status.success());
    let mut follower = crate::support::terminal::Terminal::run(tacit.command(&["log", "--follow"]));
    follower.answer("Following", "");
    tacit.remember("The tide is out.", &[]);
    follower.answer("The tide is out.", "");

    tacit.signal(Signal::TERM);
    assert!(daemon.wait().unwrap().success());
    assert!(!tacit.home.join("tacitd.sock").exists() && !tacit.home.join("data/log.db-wal").exists());
    assert!(follower.finish().1.contains("the daemon is stopping"));
}

#[test]
fn whatever_was_acknowledged_survives_a_kill_under_writes() {
    let tacit = Tacit::by_keyword();
    let acknowledged = Mutex::new(Vec::new());
    for round in 1..=3 {
        std::thread::scope(|scope| {
            for writer in 0..3 {
                let (tacit, acknowledged) = (&tacit, &acknowledged);
                scope.spawn(move || {
                    let words = (0..).map(|n| format!("r{round}w{writer}n{n}z"));
                    for word in words.take_while(|word| tacit.run_with(&["remember", word], "").status.success()) {
                        acknowledged.lock().unwrap().push(word);
                    }
                });
            }
            eventually("writes are flowing", || acknowledged.lock().unwrap().len() >= 15 * round);
            // Or the writers would start it again.
            fs::write(Home::at(&tacit.home).stopped_file(), "").unwrap();
            tacit.kill();
        });
        assert!(tacit.home.join("tacitd.sock").exists());
        tacit.text(&["start"]);
    }
    for word in acknowledged.into_inner().unwrap() {
        assert_eq!(tacit.json(&["search", &word])["results"][0]["text"], word);
    }
    tacit.text(&["verify"]);
}

#[test]
fn a_frozen_daemon_runs_into_the_deadline() {
    let tacit = Tacit::by_keyword();
    let pid = tacit.signal(Signal::STOP);
    let outputs =
        [&["list", "--timeout", "1"], &["stop", "--timeout", "1"]].map(|arguments| tacit.run_with(arguments, ""));
    kill_process(pid, Signal::CONT).unwrap();
    let said = outputs.map(|output| String::from_utf8(output.stderr).unwrap());
    assert!(said[0].contains("did not answer in time") && said[1].contains("kill -9"), "{said:?}");
}

#[test]
fn views_that_are_missing_behind_garbled_or_foreign_come_back_from_the_log() {
    let (tacit, other) = (Tacit::by_keyword(), Tacit::by_keyword());
    let views = tacit.home.join("data/views");
    let snapshot = |tacit: &Tacit| {
        tacit.text(&["stop"]);
        let root = tacit.home.join("data/views");
        let taken: Vec<_> = files(&root)
            .into_iter()
            .map(|(path, bytes)| (path.strip_prefix(&root).unwrap().to_owned(), bytes))
            .collect();
        tacit.text(&["start"]);
        taken
    };
    let first = tacit.remember("The first lighthouse.", &[]);
    let (behind, foreign) = (snapshot(&tacit), snapshot(&other));
    tacit.text(&["edit", &first, "--text", "The old lighthouse."]);
    let second = tacit.remember("The second lighthouse.", &[]);
    let garbled = behind.iter().map(|(path, bytes)| (path.clone(), bytes.iter().map(|byte| !byte).collect())).collect();

    for replacement in [Vec::new(), behind, garbled, foreign] {
        tacit.text(&["stop"]);
        fs::remove_dir_all(&views).unwrap();
        replacement.iter().for_each(|(path, bytes)| tacit.write(views.join(path).to_str().unwrap(), bytes));
        tacit.text(&["start"]);
        assert_eq!(ids(&tacit.json(&["search", "old lighthouse"])["results"]), [&*first, &second]);
        tacit.text(&["verify"]);
    }
}

#[test]
fn verify_finds_a_wrong_view_and_rebuild_mends_it() {
    let tacit = Tacit::by_meaning();
    let copy = |from: &str, to: &str| {
        tacit.text(&["stop"]);
        fs::copy(tacit.home.join(from), tacit.home.join(to)).unwrap();
        tacit.text(&["start"]);
    };
    tacit.remember("The start.", &[]);
    // Two histories of one length: the views of the one fit the other's cursors, and not its content.
    copy("data/log.db", "before.db");
    let id = tacit.remember("The ferry leaves at nine.", &[]);
    copy("data/log.db", "one.db");
    copy("before.db", "data/log.db");
    tacit.remember("The train leaves at ten.", &[]);
    copy("one.db", "data/log.db");

    let faults = String::from_utf8(tacit.run_with(&["verify"], "").stdout).unwrap();
    assert!(faults.contains("the knowledge view differs") && faults.contains("the keyword index differs"), "{faults}");
    tacit.refuses(&["verify"], "do not match the log", "tacit rebuild");
    tacit.text(&["rebuild"]);
    tacit.settle();
    tacit.text(&["verify"]);
    assert_eq!(tacit.recalled("references", "when does the boat depart?"), [&*id]);

    fs::write(files(&tacit.home.join("data/vectors")).into_keys().next().unwrap(), "").unwrap();
    tacit.refuses(&["verify"], "do not match the log", "tacit rebuild");
    tacit.text(&["rebuild", "--vectors"]);
    tacit.settle();
    tacit.text(&["verify"]);
}

#[test]
fn a_home_may_be_too_deep_for_a_socket_or_have_odd_characters() {
    for folder in ["deep/".repeat(30), "a b#c%20é?".into()] {
        let mut tacit = Tacit::unstarted();
        tacit.home = tacit.root.join(folder);
        tacit.text(&["init"]);
        assert_eq!([tacit.remember("It works.", &[])], *tacit.listed(&[]));
    }
}

#[test]
fn without_tacit_home_the_usual_folders_are_used() {
    let mut tacit = Tacit::unstarted();
    tacit.env.insert("TACIT_HOME", String::new());
    let status = tacit.json(&["init", "--model", "none"]);
    assert_eq!(Path::new(status["data"].as_str().unwrap()), tacit.root.join("user/.local/share/tacit/data"));
    assert!(tacit.root.join("user/.config/tacit/config.toml").exists());
}
