//! `cargo bench --bench year [-- LEARNINGS]`: a home's size and start through a year of heavy use, with the default
//! model, retention and backups. It ends with 100,000 learnings by default, and ten observations for each.
//!
//! A month takes a minute. The scheduler's clock is then set so that what was stored three months ago is due to expire.
//! The yardstick for a start is `tacit rebuild`, which replays the log.

#[allow(dead_code)]
mod support;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use support::workload::Picker;
use support::{Bench, Result, agents, megabytes, output_of};

const MONTHS: usize = 12;
const MONTHS_KEPT: usize = 3;

fn main() -> Result<()> {
    let size: usize = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(100_000);
    let (bench, mut picker, mut ends) = (Bench::new("")?, Picker(1), vec![Timestamp::now(); MONTHS_KEPT]);
    let (data, clock) = (bench.home().join("data"), bench.0.path().join("clock"));
    bench.json(&["init", "--yes", "--enable", "remember,curate,use", "--model", "default"])?;
    for month in 0..MONTHS {
        let share = |of: usize| of * month / MONTHS..of * (month + 1) / MONTHS;
        bench.fed(&["remember", "--jsonl", "-"], &picker.notes(share(size)))?;
        bench.fed(&["observe"], &agents::observations(share(size * 10)))?;
        bench.json(&["curate"])?;
        bench.settle()?;
        ends.push(Timestamp::now());

        // One day more each month, since chores are done once a day.
        let days = 90 + month as i64;
        let now = ends[month] + SignedDuration::from_hours(24 * days);
        bench.json(&["stop"])?;
        bench.configure(&format!("[model]\nname = 'default'\n[retention]\nobservation_days = {days}"))?;
        fs::write(&clock, now.to_string())?;
        output_of(bench.tacit(&["start"]).env("TACIT_SCHEDULER_CLOCK", &clock))?;
        let is_todays = |file: fs::DirEntry| file.file_name().to_string_lossy().starts_with(&now.to_string()[..10]);
        while !fs::read_dir(data.join("backups")).into_iter().flatten().flatten().any(is_todays) {
            std::thread::sleep(Duration::from_millis(100));
        }
        let [all, log, views, vectors, backups] =
            ["", "log.db", "views", "vectors", "backups"].map(|part| bytes(&data.join(part)) / 1_000_000);
        println!("month {}: {all} MB; log {log}, views {views}, vectors {vectors}, backups {backups}", month + 1);
    }
    let status = bench.json(&["status"])?;
    println!("{} learnings, and {} observations that have not expired", status["learnings"], status["observations"]);
    for _ in 0..3 {
        bench.json(&["stop"])?;
        let began = Instant::now();
        bench.json(&["start"])?;
        bench.json(&["search", &picker.request()])?;
        let answered = began.elapsed();
        bench.settle()?;
        let (settled, resident) = (began.elapsed(), megabytes(&bench.process()?, "VmRSS:")?);
        println!("a start: it answers after {answered:.2?}, and by meaning after {settled:.2?}, in {resident} MB");
    }
    let began = Instant::now();
    bench.json(&["rebuild"])?;
    println!("a replay of the log: {:.1?}", began.elapsed());
    Ok(())
}

fn bytes(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| bytes(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}
