//! `cargo bench --bench guards`: what 200 guards cost a call, beside `tacit --version`; and what noticing costs a prompt,
//! beside the same prompt from a subagent, which is not listened to.

#[allow(dead_code)]
mod support;

use std::io::{Seek, Write};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::workload::Picker;
use support::{Bench, Result, output_of};

const GUARDS: usize = 200;
const NOTES: usize = 1_000;
const ROUNDS: usize = 400;
const CORRECTIONS: [&str; 2] = ["why did you commit to main again?", "you forgot the changelog again"];

fn main() -> Result<()> {
    let (bench, mut picker) = (Bench::new("")?, Picker(1));
    bench.git(&["init", "-q"])?;
    bench.json(&["init", "--yes", "--enable", "remember,curate,use", "--model", "default"])?;
    bench.fed(&["remember", "--jsonl", "-"], &picker.notes(0..NOTES))?;
    bench.settle()?;
    prompts(&bench, "a request", |_| picker.request())?;
    prompts(&bench, "a correction", |round| format!("{} ({round})", CORRECTIONS[round % 2]))?;

    for n in 0..GUARDS {
        let (command, files) = (format!("{} task{n} --force", ["git", "npm", "cargo"][n % 3]), format!("gen{n}/**"));
        let guard: &[&str] = match n % 5 {
            0 => &["--never-edit", &files],
            1 => &["--never-write", "TODO", "--in-files", &files],
            2 => &["--before", &command, "--require", "make verify"],
            _ => &["--never", &command],
        };
        bench.json(&[&["remember", &format!("Keep to part{n} of the handbook.")], guard].concat())?;
    }
    bench.settle()?;
    let shell =
        |command| json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
    let edit = json!({"file_path": "src/main.rs", "old_string": "a", "new_string": "let total = a + b;\n".repeat(30)});
    let calls = [
        ("a command that none concerns", shell("git status --short && cargo test -q 2>&1 | tail -20")),
        (
            "an edit that none concerns",
            json!({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": edit}),
        ),
        ("a command that only mentions one", shell("grep -rn 'git task3 --force' docs")),
        ("a command that is stopped", shell("git task3 --force")),
    ];
    for (name, call) in calls {
        let [own, version] =
            medians(|round| Ok([hook(&bench, round, call.clone())?, timed(&bench, &["--version"], "")?]))?;
        println!("{name}: {own:.2?}, {:.2} times `tacit --version` ({version:.2?})", own.div_duration_f64(version));
    }
    Ok(())
}

/// Each prompt is sent both ways, with a word of its own so that no vector of it is cached.
fn prompts(bench: &Bench, name: &str, mut prompt: impl FnMut(usize) -> String) -> Result<()> {
    let [heard, unheard] = medians(|round| {
        let text = prompt(round);
        let event =
            |mark| json!({"hook_event_name": "UserPromptSubmit", "source": "user", "prompt": format!("{mark} {text}")});
        let mut of_subagent = event("so");
        of_subagent["agent_id"] = "a1".into();
        Ok([hook(bench, round, event("ok"))?, hook(bench, round, of_subagent)?])
    })?;
    println!("{name}: {heard:.2?}, and {unheard:.2?} without noticing");
    Ok(())
}

/// The two take turns, so that a busy moment slows both.
fn medians(pair: impl FnMut(usize) -> Result<[Duration; 2]>) -> Result<[Duration; 2]> {
    let mut pairs = (0..ROUNDS).map(pair).collect::<Result<Vec<_>>>()?;
    Ok([0, 1].map(|side| pairs.select_nth_unstable_by_key(ROUNDS / 2, |pair| pair[side]).1[side]))
}

fn hook(bench: &Bench, round: usize, mut event: Value) -> Result<Duration> {
    (event["session_id"], event["cwd"]) = (json!((round / 20).to_string()), json!(bench.project()));
    timed(bench, &["hook", "claude"], &event.to_string())
}

fn timed(bench: &Bench, arguments: &[&str], input: &str) -> Result<Duration> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes()).and_then(|()| file.rewind())?;
    let began = Instant::now();
    output_of(bench.tacit(arguments).stdin(file))?;
    Ok(began.elapsed())
}
