//! `cargo bench --bench learn [-- MEGABYTES]`: `tacit learn` over that much of Claude Code's transcripts (1,000 by
//! default), with the default model loaded. The peer is `jq -c .type` on the same files, so jq must be installed.

#[allow(dead_code)]
mod support;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use support::{Bench, Result, agents, megabytes};

/// With these, a call takes 10 KB of transcript. In real ones it takes 10 to 16 KB.
const SOURCE_LINES: usize = 60;
const THOUGHT_SENTENCES: usize = 74;
/// How many different mistakes are made. Real transcripts give about as many lessons for each gigabyte.
const MISTAKES: usize = 200;
const CALLS_IN_A_TURN: usize = 12;
const PROMPTS: [&str; 4] = [
    "Add a retry to the uploader of part",
    "No, don't change the generated client for part",
    "Why is the test slow in part",
    "Run the whole suite before you commit part",
];

fn main() -> Result<()> {
    let size: u64 = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1_000);
    let bench = Bench::new("")?;
    bench.git(&["init", "-q"])?;
    bench.git(&["commit", "-q", "--allow-empty", "-m", "Start"])?;
    let claude = bench.0.path().join("user/.claude");
    let files = write_transcripts(&claude.join("projects/project"), &bench.project(), size * 1_000_000)?;

    let started = Instant::now();
    let status = Command::new("jq").args(["-c", ".type"]).args(&files).stdout(Stdio::null()).status()?;
    let peer = Some(started.elapsed()).filter(|_| status.success()).ok_or("jq failed")?;

    bench.json(&["init", "--yes", "--enable", "remember,curate,use", "--model", "default"])?;
    let (daemon, report) = (bench.process()?, bench.0.path().join("report"));
    let mut learn = bench.tacit(&["learn", "--yes", "--json"]);
    learn.env("HOME", bench.0.path().join("user")).env("CLAUDE_CONFIG_DIR", claude);
    learn.env_remove("CODEX_HOME").env_remove("GEMINI_CLI_HOME").stdout(File::create(&report)?).stderr(Stdio::null());
    let (started, mut client, mut client_peak) = (Instant::now(), learn.spawn()?, 0);
    while client.try_wait()?.is_none() {
        client_peak = megabytes(Path::new(&format!("/proc/{}", client.id())), "VmHWM:").unwrap_or(client_peak);
        std::thread::sleep(Duration::from_millis(50));
    }
    let (time, report) = (started.elapsed(), serde_json::from_slice::<Value>(&fs::read(report)?)?);

    println!(
        "{size} MB in {} files: {} calls, {} lessons",
        files.len(),
        report["observed"],
        bench.json(&["status"])?["learnings"]
    );
    println!("learn {time:.1?}, jq {peer:.1?}: {:.2} times", time.div_duration_f64(peer));
    println!("peak memory: the client {client_peak} MB, the daemon {} MB", megabytes(&daemon, "VmHWM:")?);
    Ok(())
}

/// The made-up agents' conversations, one in each file, until they have this many bytes.
fn write_transcripts(folder: &Path, project: &Path, bytes: u64) -> Result<Vec<PathBuf>> {
    fs::create_dir_all(folder)?;
    let source = String::from_iter((0..SOURCE_LINES).map(|n| format!("    total_{n} = work(items[{n}], \"limit\")\n")));
    let thought = "The next step is to look at how the items are passed along. ".repeat(THOUGHT_SENTENCES);
    let (mut files, mut written, mut at) = (Vec::new(), 0, "2026-01-01T00:00:00Z".parse::<Timestamp>()?);
    while written < bytes {
        let (session, path) = (files.len(), folder.join(format!("{}.jsonl", files.len())));
        let mut file = BufWriter::new(File::create(&path)?);
        let mut write = |kind: &str, content: Value, result: Value| {
            at += SignedDuration::from_secs(5);
            let record = json!({
                "isSidechain": false, "type": kind, "message": {"role": kind, "content": content}, "timestamp": at.to_string(),
                "toolUseResult": result, "entrypoint": "cli", "cwd": project, "sessionId": session.to_string(),
            });
            writeln!(file, "{record}")
        };
        for step in 0..agents::STEPS {
            if step % CALLS_IN_A_TURN == 0 {
                let prompt = PROMPTS[step / CALLS_IN_A_TURN % PROMPTS.len()];
                write("user", json!(format!("{prompt} {session}.")), Value::Null)?;
            }
            let (seen, id) = (agents::observation(session % MISTAKES, step), format!("call-{session}-{step}"));
            let (name, input) = match seen["tool"].as_str() {
                Some("shell") => ("Bash", json!({"command": seen["input"]})),
                Some("edit") => ("Edit", json!({"file_path": seen["input"], "old_string": "a", "new_string": "b"})),
                _ => ("Read", json!({"file_path": "main.py"})),
            };
            let output = seen["error"].as_str().map_or(source.clone(), |error| format!("Exit code 1\n{error}"));
            let result =
                json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": seen["ok"] == false});
            write("assistant", json!([{"type": "thinking", "thinking": thought}]), Value::Null)?;
            write("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]), Value::Null)?;
            write("user", json!([result]), json!({"stdout": output, "stderr": "", "interrupted": false}))?;
        }
        written += file.into_inner()?.metadata()?.len();
        files.push(path);
    }
    Ok(files)
}
