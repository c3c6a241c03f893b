//! `cargo bench --bench curation [-- SIZE]`: one pass of the built-in assessor over SIZE observations (100,000 by
//! default), with the default model loaded.
//!
//! The yardstick is what storing them took. Before that it shows how a pass grows with a backlog that is all fixes.

#[allow(dead_code)]
mod support;

use std::fs;
use std::time::{Duration, Instant};

use support::{Bench, Result, agents, megabytes};

const RUNS: usize = 3;

fn main() -> Result<()> {
    let (small, large) = (pass_over_fixes(4_000)?, pass_over_fixes(16_000)?);
    println!("four times the observations take {:.1} times as long", large.div_duration_f64(small));
    pass_over_mixed_work()
}

/// The median of a few passes, each in a home of its own.
fn pass_over_fixes(size: usize) -> Result<Duration> {
    let (mut times, mut learned) = (Vec::new(), String::new());
    for _ in 0..RUNS {
        let bench = Bench::new("")?;
        bench.json(&["init", "--yes", "--enable", "remember", "--model", "none"])?;
        bench.fed(&["observe"], &agents::fixes(size))?;
        bench.json(&["stop"])?;
        bench.json(&["start"])?;
        let started = Instant::now();
        bench.json(&["consent", "grant", "curate", "--yes"])?;
        bench.json(&["curate"])?;
        times.push(started.elapsed());
        learned = bench.json(&["status"])?["learnings"].to_string();
    }
    times.sort();
    println!("{size} observations of fixes curated in {:.2?}: {learned} learnings", times[RUNS / 2]);
    Ok(times[RUNS / 2])
}

fn pass_over_mixed_work() -> Result<()> {
    let size = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(100_000);
    let (bench, observations) = (Bench::new("")?, agents::observations(0..size));
    bench.json(&["init", "--yes", "--enable", "remember", "--model", "default"])?;
    let started = Instant::now();
    bench.fed(&["observe"], &observations)?;
    println!("{size} observations stored in {:.1?}", started.elapsed());

    // Consent comes now, so that no scheduled pass has done part of the work.
    bench.json(&["stop"])?;
    bench.json(&["start"])?;
    let process = bench.process()?;
    bench.json(&["consent", "grant", "curate", "--yes"])?;
    let at_start = megabytes(&process, "VmHWM:")?;
    // Resets the peak, which loading the model has just set.
    fs::write(process.join("clear_refs"), "5")?;
    let (started, before) = (Instant::now(), megabytes(&process, "VmRSS:")?);
    let pass = bench.json(&["curate"])?;
    println!(
        "curated {} in {:.1?}: {} learnings",
        pass["observations"],
        started.elapsed(),
        bench.json(&["status"])?["learnings"]
    );
    let peak = megabytes(&process, "VmHWM:")?;
    println!("daemon resident: {before} MB before, at most {peak} MB during the pass ({at_start} MB while starting)");
    Ok(())
}
