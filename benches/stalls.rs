//! `cargo bench --bench stalls [-- SIZE]`: whether hooks are answered while slow work runs among SIZE learnings (20,000
//! by default), with the default model and the default deadline.
//!
//! Each prompt opens a conversation and states a rule, so it has a write of its own. The yardstick is an idle daemon.

#[allow(dead_code)]
mod support;

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::workload::Picker;
use support::{Bench, Result, agents};

const RULE: &str = "Always indent with tabs.";
const PAUSE: Duration = Duration::from_millis(50);

fn main() -> Result<()> {
    let size = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(20_000);
    let (bench, mut picker) = (Bench::new("[curation]\nafter_episode_seconds = 3600\n")?, Picker(1));
    let clock = bench.0.path().join("clock");
    bench.git(&["init", "-q"])?;
    bench.json(&["init", "--yes", "--enable", "remember,curate,use", "--model", "default"])?;
    bench.json(&["stop"])?;
    // The day's chores wait until this file has a time.
    support::output_of(bench.tacit(&["start"]).env("TACIT_SCHEDULER_CLOCK", &clock))?;
    bench.json(&["remember", RULE])?;
    bench.fed(&["remember", "--jsonl", "-"], &picker.notes(0..size))?;
    let doomed = bench.json(&["remember", "The buyer is numbatcorp."])?["id"].as_str().unwrap_or_default().to_owned();
    bench.fed(&["observe"], &agents::observations(0..size))?;
    bench.settle()?;

    let back_up = || {
        std::fs::write(&clock, jiff::Timestamp::now().to_string())?;
        let has_one = || {
            Some(
                bench
                    .home()
                    .join("data/backups")
                    .read_dir()
                    .ok()?
                    .flatten()
                    .any(|file| file.path().extension().is_some()),
            )
        };
        while has_one() != Some(true) {
            std::thread::sleep(PAUSE);
        }
        Ok(())
    };
    let (mut prompts, run) = (0, |arguments: &[&str]| bench.json(arguments).map(drop));
    let jobs: [(&str, &(dyn Fn() -> Result<()> + Sync)); 6] = [
        ("nothing", &|| {
            std::thread::sleep(Duration::from_secs(2));
            Ok(())
        }),
        ("a pass", &|| run(&["curate"])),
        ("a backup", &back_up),
        ("an erasure", &|| run(&["forget", &doomed, "--erase", "--yes"])),
        ("a rebuild", &|| run(&["rebuild"])),
        ("a verification", &|| run(&["verify"])),
    ];
    for (name, job) in jobs {
        let (began, mut times, mut without_rules) = (Instant::now(), [Vec::new(), Vec::new()], 0);
        std::thread::scope(|scope| -> Result<()> {
            let job = scope.spawn(|| job().map_err(|error| error.to_string()));
            while !job.is_finished() {
                prompts += 1;
                let prompt =
                    format!("From now on, always name the queue{prompts} helper h{prompts}. Now {}.", picker.request());
                let (heard, took) =
                    hook(&bench, prompts, json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}))?;
                without_rules += usize::from(!heard.contains(RULE));
                times[0].push(took);
                let call = json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {}});
                times[1].push(hook(&bench, prompts, call)?.1);
                std::thread::sleep(PAUSE);
            }
            Ok(job.join().map_err(|_| "the job panicked")??)
        })?;
        let [of_prompts, of_calls] = times.each_mut().map(|times| {
            times.sort();
            format!("median {:.0?}, slowest {:.0?}", times[times.len() / 2], times[times.len() - 1])
        });
        println!(
            "during {name} ({:.1?}): {without_rules} of {} prompts without their rules",
            began.elapsed(),
            times[0].len()
        );
        println!("  prompts: {of_prompts}; tool calls: {of_calls}");
        bench.settle()?;
    }
    println!("{} of the {prompts} rules were kept", bench.json(&["status"])?["rules"].as_u64().unwrap_or_default() - 1);
    Ok(())
}

fn hook(bench: &Bench, conversation: usize, mut event: Value) -> Result<(String, Duration)> {
    (event["session_id"], event["cwd"]) = (json!(conversation.to_string()), json!(bench.project()));
    let began = Instant::now();
    let heard = bench.fed(&["hook", "claude"], &event.to_string())?;
    Ok((String::from_utf8(heard)?, began.elapsed()))
}
