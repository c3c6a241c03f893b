//! `cargo bench --bench curation [-- SIZE]`: one pass of the built-in assessor over SIZE observations (100,000 by
//! default), with the default model loaded.
//!
//! The yardstick is what storing them took.

#[allow(dead_code)]
mod support;

use std::fs;
use std::time::Instant;

use support::{Bench, Result, agents, megabytes};

fn main() -> Result<()> {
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
