//! `cargo bench --bench freshness`: how soon a change is known, in a repository of 50,000 files with 10,000 anchors.
//!
//! Each anchor is a function in a file of its own, and a branch changes 1,000 of them. The peer is `git status`, which
//! is what a tool without a watcher would run to learn the same.

#[allow(dead_code)]
mod support;

use std::collections::HashSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::{Bench, Result, megabytes, processor_time};

const FILES: usize = 50_000;
const ANCHORS: usize = 10_000;
const SWITCHED: usize = 1_000;
const SAVES: usize = 200;
const IDLE: Duration = Duration::from_secs(20);

fn path(file: usize) -> String {
    format!("src/area{}/part{}/module{file}.py", file % 50, file / 50 % 40)
}

/// Ten functions in about eighty lines.
fn code(file: usize, limit: usize) -> String {
    let function = |n| {
        let limit = if n == 4 { limit } else { n };
        format!(
            "def step_{file}_{n}(items, limit={limit}):\n    total = 0\n    for item in items:\n        if item.size > limit:\n            total += weigh(item, \"large\")\n    return total\n\n\n"
        )
    };
    (0..10).map(function).collect()
}

fn main() -> Result<()> {
    let bench = Bench::new("")?;
    let save = |file, limit| fs::write(bench.project().join(path(file)), code(file, limit));
    let git = |arguments: &[&str]| bench.git(arguments);
    for file in 0..FILES {
        fs::create_dir_all(bench.project().join(path(file)).with_file_name(""))?;
        save(file, 3)?;
    }
    [&["init", "-q", "-b", "main"][..], &["add", "."], &["commit", "-qm", "Start"], &["switch", "-qc", "other"]]
        .into_iter()
        .try_for_each(git)?;
    (0..SWITCHED).try_for_each(|n| save(n * (ANCHORS / SWITCHED), 5))?;
    git(&["commit", "-qam", "Change"])?;
    git(&["switch", "-q", "main"])?;

    bench.json(&["init", "--yes", "--model", "none"])?;
    let notes = bench.0.path().join("notes.jsonl");
    let note = |n| {
        json!({"text": format!("Step {n} stops at three."), "cites": [format!("{}#step_{n}_4", path(n))]}).to_string()
            + "\n"
    };
    fs::write(&notes, (0..ANCHORS).map(note).collect::<String>())?;
    let started = Instant::now();
    bench.json(&["remember", "--jsonl", &notes.to_string_lossy()])?;
    println!("citing {ANCHORS} symbols: {:.1?}", started.elapsed());
    let process = bench.process()?;

    let mut follower =
        bench.tacit(&["log", "--follow", "--json"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut events = BufReader::new(follower.stdout.take().ok_or("no pipe")?).lines();
    let mut until = |files: usize, freshness: &str| -> Result<()> {
        let mut seen = HashSet::new();
        while seen.len() < files {
            let event: Value = serde_json::from_str(&events.next().ok_or("the log has ended")??)?;
            let has_it = event["learnings"].as_object().is_some_and(|all| all.values().any(|now| now == freshness));
            seen.extend(has_it.then(|| event["path"].to_string()));
        }
        Ok(())
    };
    std::thread::sleep(Duration::from_secs(5));

    let mut times = Vec::new();
    for file in (0..SAVES).map(|n| n * 47 + 1) {
        let started = Instant::now();
        save(file, 4)?;
        until(1, "stale")?;
        times.push(started.elapsed());
        save(file, 3)?;
        until(1, "fresh")?;
    }
    times.sort();
    println!(
        "from a save to its event: median {:.1?}, 95th percentile {:.1?}",
        times[SAVES / 2],
        times[SAVES * 95 / 100]
    );

    for (branch, freshness) in [("other", "stale"), ("main", "fresh")].repeat(2) {
        let started = Instant::now();
        git(&["switch", "-q", branch])?;
        let switched = started.elapsed();
        until(SWITCHED, freshness)?;
        println!(
            "switching to {branch}: settled after {} ms, of which Git took {switched:.0?}",
            started.elapsed().as_millis()
        );
    }
    follower.kill()?;
    follower.wait()?;

    git(&["status", "--porcelain"])?;
    let started = Instant::now();
    git(&["status", "--porcelain"])?;
    println!("git status: {:.0?}", started.elapsed());
    std::thread::sleep(Duration::from_secs(2));
    let before = processor_time(&process)?;
    std::thread::sleep(IDLE);
    println!(
        "in {IDLE:?} idle: {:?} of processor time; resident {} MB",
        processor_time(&process)?.saturating_sub(before),
        megabytes(&process, "VmRSS:")?
    );
    Ok(())
}
