//! The log's syncs as the system sees them, and a disk that is really full.

use std::collections::HashMap;
use std::fs;
use std::io::Write;

use crate::offline::unshared;
use crate::support::{Tacit, eventually};
use crate::trace::Traced;

#[test]
fn every_write_is_synced_before_it_is_acknowledged() {
    let tacit = Tacit::unstarted();
    let traced = Traced::daemon(&tacit, "pwrite64,fsync,fdatasync,write,writev,sendto,sendmsg");
    let words = Vec::from_iter((0..40).map(|n| format!("wombat{n}z")));
    std::thread::scope(|scope| {
        for some in words.chunks(10) {
            scope.spawn(|| some.iter().for_each(|word| drop(tacit.remember(word, &[]))));
        }
    });
    let trace = traced.finish();

    // A call that another thread's interrupts has two lines, and has ended only at the second.
    let (mut syncing, mut synced) = (HashMap::new(), Vec::new());
    for (at, line) in trace.lines().enumerate() {
        let thread = line.split(' ').next().unwrap();
        if line.contains("sync(") && line.contains("log.db-wal>") {
            syncing.insert(thread, at);
        }
        if line.contains("sync") && line.ends_with("= 0") {
            synced.extend(syncing.remove(thread).map(|began| (began, at)));
        }
    }
    for word in words {
        let first = |file| trace.lines().position(|line| line.contains(file) && line.contains(&word)).unwrap();
        let (written, answered) = (first("log.db-wal>"), first("<socket:"));
        assert!(synced.iter().any(|(began, ended)| written < *began && *ended < answered), "{word}");
    }
}

#[test]
fn a_full_disk_refuses_writes_answers_reads_lets_consent_be_revoked_and_recovers() {
    unshared("--mount", || {
        let tacit = Tacit::unstarted();
        fs::create_dir(&tacit.home).unwrap();
        let mut mount = tacit.program(&crate::tool("bin/mount"));
        assert!(mount.args(["-t", "tmpfs", "-o", "size=40m", "tmpfs"]).arg(&tacit.home).status().unwrap().success());
        tacit.text(&["init", "--yes", "--enable", "remember,curate,use", "--model", "none"]);
        let ferry = tacit.remember("The ferry leaves at nine.", &[]);
        let filler = tacit.home.join("filler");
        let fill = || {
            let mut file = fs::File::options().create(true).append(true).open(&filler).unwrap();
            while file.write_all(&[1; 4096]).is_ok() {}
        };

        for (switch, restarts) in [("remember", false), ("curate", true)] {
            if restarts {
                tacit.text(&["stop"]);
            }
            fill();
            tacit.text(&["start"]);
            tacit.refuses(&["remember", "The train leaves at ten."], "the disk is full", "make room");
            assert_eq!(tacit.recalled("references", "when does the ferry leave?"), [&*ferry]);
            assert!(tacit.text(&["status"]).contains("the disk is full"));
            tacit.text(&["consent", "revoke", switch]);
            fill();
            assert_eq!(tacit.listed(&[])[0], ferry);

            fs::remove_file(&filler).unwrap();
            tacit.remember(&format!("There is room after {switch}."), &[]);
            tacit.text(&["recall", "is there room?"]);
            eventually("nothing is wrong", || tacit.json(&["status"])["problems"] == serde_json::json!([]));
        }
        tacit.kill();
        tacit.text(&["verify"]);
        assert_eq!((tacit.listed(&[]).len(), tacit.text(&["consent", "--json"]).matches("true").count()), (3, 1));
    });
}
