//! `cargo bench --bench recall [-- SIZE]`: what a person waits for, and what the daemon costs meanwhile.
//!
//! It times the prompt hook as a whole process over SIZE learnings (10,000 by default), a tenth of which cite code.
//! The peer is what one would write in an afternoon: a process that asks SQLite's FTS5 for the best eight by keyword.
//! Memory and processor time come from `/proc`, so those lines need Linux.

#[allow(dead_code)]
mod support;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde_json::json;
use support::workload::Picker;
use support::{Bench, Result, megabytes, output_of, processor_time};

const REQUESTS: usize = 300;
const FILES: usize = 200;
const IDLE: Duration = Duration::from_secs(20);

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [mode, database, request] = &arguments[..]
        && mode == "--peer"
    {
        return peer(Path::new(database), request);
    }
    let size = arguments.iter().find_map(|argument| argument.parse().ok()).unwrap_or(10_000);
    let (bench, mut picker) = (Bench::new("")?, Picker(1));
    let notes: Vec<String> = (0..size).map(|n| picker.note(n)).collect();
    let requests: Vec<String> = (0..REQUESTS).map(|_| picker.request()).collect();
    load(&bench, &notes)?;

    let database = bench.0.path().join("peer.db");
    let connection = Connection::open(&database)?;
    connection.execute_batch("CREATE VIRTUAL TABLE notes USING fts5(text, tokenize = porter); BEGIN")?;
    notes.iter().try_for_each(|note| connection.execute("INSERT INTO notes VALUES (?)", [note]).map(drop))?;
    connection.execute_batch("COMMIT")?;

    let own_program = std::env::current_exe()?;
    let hook = |n: usize, prompt: &str| {
        let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": n.to_string(), "cwd": bench.project(), "prompt": prompt});
        let (file, mut command) = (bench.0.path().join("event.json"), bench.tacit(&["hook", "claude"]));
        fs::write(&file, event.to_string())?;
        command.stdin(fs::File::open(file)?);
        Ok(command)
    };
    let questions: Vec<String> = (0..REQUESTS).map(|_| picker.question()).collect();
    let pasted = vec!["at com.example.Frame.run(Frame.java:17)\n".repeat(26_000) + &requests[0]; 20];
    time("the hook, for a task", &requests, hook)?;
    time("the hook, for a question", &questions, |n, question| hook(REQUESTS + n, question))?;
    time("the hook, for a task under a megabyte of log", &pasted, |n, prompt| hook(2 * REQUESTS + n, prompt))?;
    time("SQLite FTS5 (keywords), for a task", &requests, |_, request| {
        let mut command = Command::new(&own_program);
        command.arg("--peer").arg(&database).arg(request);
        Ok(command)
    })?;

    let process = bench.process()?;
    println!("daemon resident: {} MB, peak {} MB", megabytes(&process, "VmRSS:")?, megabytes(&process, "VmHWM:")?);
    std::thread::sleep(Duration::from_secs(1));
    let before = processor_time(&process)?;
    std::thread::sleep(IDLE);
    println!("daemon processor time in {IDLE:?} of idleness: {:?}", processor_time(&process)?.saturating_sub(before));

    bench.json(&["stop"])?;
    let started = Instant::now();
    bench.json(&["start"])?;
    println!("start, until the model has loaded: {} ms", started.elapsed().as_millis());

    let mut add = |count: usize, kind: &str| {
        let lines = (0..count).map(|n| format!("{}\n", json!({"text": picker.note(size + n), "kind": kind})));
        fs::write(bench.project().join("more.jsonl"), lines.collect::<String>())?;
        bench.json(&["remember", "--jsonl", "more.jsonl"])
    };
    add(3_000, "fact")?;
    time("the hook, while 3,000 more are embedded", &requests[..100], |n, task| hook(3 * REQUESTS + n, task))?;
    add(1_000, "rule")?;
    bench.settle()?;
    time("the hook, with a thousand rules", &requests[..100], |n, task| hook(4 * REQUESTS + n, task))?;
    Ok(())
}

fn load(bench: &Bench, notes: &[String]) -> Result<()> {
    for file in 0..FILES {
        let code: String = (0..100).map(|line| format!("setting_{line} = {}\n", file * line)).collect();
        fs::write(bench.project().join(format!("{file}.py")), code)?;
    }
    let line = |(n, text): (usize, &String)| {
        let cites = Vec::from_iter(n.is_multiple_of(10).then(|| format!("{}.py:{}", n / 10 % FILES, n % 97 + 1)));
        format!("{}\n", json!({"text": text, "kind": if n < 20 { "rule" } else { "fact" }, "cites": cites}))
    };
    fs::write(bench.project().join("notes.jsonl"), notes.iter().enumerate().map(line).collect::<String>())?;

    bench.json(&["init", "--yes", "--enable", "use", "--model", "default"])?;
    let started = Instant::now();
    let added = bench.json(&["remember", "--jsonl", "notes.jsonl"])?["added"].clone();
    let stored = started.elapsed();
    bench.settle()?;
    println!("{added} learnings: stored in {stored:.1?}, embedded in {:.0?}", started.elapsed());
    Ok(())
}

fn peer(database: &Path, request: &str) -> Result<()> {
    let any_word = request.split(' ').map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" OR ");
    let connection = Connection::open(database)?;
    let mut best = connection.prepare("SELECT text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 8")?;
    for note in best.query_map([any_word], |row| row.get::<_, String>(0))? {
        println!("{}", note?);
    }
    Ok(())
}

fn time(name: &str, requests: &[String], command: impl Fn(usize, &str) -> Result<Command>) -> Result<()> {
    let (mut times, mut answered) = (Vec::new(), 0);
    for (n, request) in requests.iter().enumerate() {
        let mut command = command(n, request)?;
        let started = Instant::now();
        let output = output_of(&mut command)?;
        times.push(started.elapsed());
        // Saying nothing would be quick. Twenty rules come with every answer of Tacit's.
        let mentions = String::from_utf8_lossy(&output).matches("incident").count();
        answered += usize::from(mentions != 0 && mentions != 20);
    }
    times.sort();
    let [p50, p95, p99] = [50, 95, 99].map(|share| times[times.len() * share / 100]);
    println!("{name}: p50 {p50:.1?}, p95 {p95:.1?}, p99 {p99:.1?}; {answered} of {} answered", times.len());
    Ok(())
}
