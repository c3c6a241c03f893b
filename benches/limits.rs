//! `cargo bench --bench limits`: each input at a large usual size and at ten times that, and how soon one beyond a limit
//! is refused. Each runs in a new home without a model. Memory is what the job adds to the daemon's peak.

#[allow(dead_code)]
mod support;

use std::fs;
use std::time::Instant;

use serde_json::{Value, json};
use support::workload::Picker;
use support::{Bench, Result, agents, megabytes};

/// Prepares a job of a size, and returns its arguments and its input.
type Job = fn(&Bench, usize) -> Result<(&'static [&'static str], String)>;

const WITHIN: [(&str, usize, Job); 11] = [
    ("notes", 3_000, |_, size| Ok((&["remember", "--jsonl", "-"], Picker(1).notes(0..size)))),
    ("observations", 10_000, |_, size| Ok((&["observe"], agents::observations(0..size)))),
    ("notes exported", 3_000, |bench, size| with_notes(bench, size).map(|()| (&["export", "-"][..], String::new()))),
    ("notes imported", 3_000, |_, size| {
        let other = home()?;
        with_notes(&other, size)?;
        Ok((&["import", "-"], String::from_utf8(other.fed(&["export", "-"], "")?)?))
    }),
    ("notes erased", 3_000, |bench, size| {
        with_notes(bench, size).map(|()| (&["forget", "--erase", "--everything", "--yes"][..], String::new()))
    }),
    ("paragraphs studied", 700, |bench, size| {
        fs::write(bench.project().join("README.md"), prose(size))?;
        Ok((&["study", "README.md"], String::new()))
    }),
    ("lines that name code, checked", 300, |bench, size| documented(bench, size, &["check"])),
    ("lines that name code, studied", 300, |bench, size| documented(bench, size, &["study"])),
    ("functions in a cited file", 2_000, cited),
    ("paragraphs in a prompt", 800, |bench, size| Ok(hook(bench, "UserPromptSubmit", json!({"prompt": prose(size)})))),
    ("paragraphs of a tool's error", 800, |bench, size| {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "error": prose(size)});
        Ok(hook(bench, "PostToolUseFailure", call))
    }),
];

const BEYOND: [(&str, usize, Job); 5] = [
    ("characters in a text", 1 << 20, |_, size| {
        Ok((&["remember", "--jsonl", "-"], json!({"text": "a".repeat(size)}).to_string()))
    }),
    ("levels of JSON", 1 << 20, |_, size| Ok((&["observe"], "[".repeat(size)))),
    ("bytes in a file", 300 << 20, |_, size| Ok((&["observe"], "a".repeat(size)))),
    ("bytes in an export's line", 100 << 20, |_, size| Ok((&["import", "-"], "a".repeat(size)))),
    ("functions in a cited file", 600_000, cited),
];

fn main() -> Result<()> {
    for (name, usual, job) in WITHIN {
        for size in [usual, usual * 10] {
            let bench = home()?;
            let ((arguments, input), process) = (job(&bench, size)?, bench.process()?);
            // Resets the peak.
            fs::write(process.join("clear_refs"), "5")?;
            let (before, began) = (megabytes(&process, "VmRSS:")?, Instant::now());
            bench.fed(arguments, &input)?;
            let (took, added) = (began.elapsed(), megabytes(&process, "VmHWM:")?.saturating_sub(before));
            println!("{size} {name}: {took:.2?}, {added} MB");
        }
    }
    let bench = home()?;
    for (name, size, job) in BEYOND {
        let ((arguments, input), began) = (job(&bench, size)?, Instant::now());
        let refusal = bench.fed(arguments, &input).err().ok_or("it was not refused")?.to_string();
        println!(
            "{size} {name}: refused in {:.0?}: {:.80}",
            began.elapsed(),
            refusal.lines().next().unwrap_or_default()
        );
    }
    Ok(())
}

fn home() -> Result<Bench> {
    let bench = Bench::new("")?;
    bench.json(&["init", "--yes", "--enable", "remember,use", "--model", "none"]).map(|_| bench)
}

fn with_notes(bench: &Bench, size: usize) -> Result<()> {
    bench.fed(&["remember", "--jsonl", "-"], &Picker(1).notes(0..size)).map(drop)
}

fn prose(paragraphs: usize) -> String {
    let mut picker = Picker(1);
    (0..paragraphs).map(|n| picker.note(n) + "\n\n").collect()
}

/// An instruction file whose lines name functions, constants, scripts and paths, of which there are as many.
fn documented(
    bench: &Bench,
    size: usize,
    command: &'static [&'static str],
) -> Result<(&'static [&'static str], String)> {
    let line = |n: usize| match n % 4 {
        0 => format!("- `limit_{n}()` returns {n} on a slow network.\n"),
        1 => format!("- Use `limit_{n}` and `LIMIT_{n}` for uploads of that size.\n"),
        2 => format!("- The report is built with `npm run report:{n}` every night.\n"),
        _ => format!("- The limit of batch {n} lives in `limits.py`.\n"),
    };
    let code: String =
        (0..size).map(|n| format!("LIMIT_{n} = {n}\ndef limit_{n}():\n    return LIMIT_{n}\n")).collect();
    let scripts: Value = (0..size).map(|n| (format!("report:{n}"), "node report.js")).collect();
    fs::write(bench.project().join("AGENTS.md"), (0..size).map(line).collect::<String>())?;
    fs::write(bench.project().join("limits.py"), code)?;
    fs::write(bench.project().join("package.json"), json!({"scripts": scripts}).to_string())?;
    [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Start"]].iter().try_for_each(|step| bench.git(step))?;
    Ok((command, String::new()))
}

fn cited(bench: &Bench, size: usize) -> Result<(&'static [&'static str], String)> {
    let code: String = (0..size).map(|n| format!("def limit{n}():\n    return {n}\n")).collect();
    fs::write(bench.project().join("limits.py"), code)?;
    Ok((&["remember", "The limit is low.", "--cite", "limits.py#limit7"], String::new()))
}

fn hook(bench: &Bench, name: &str, mut event: Value) -> (&'static [&'static str], String) {
    (event["hook_event_name"], event["session_id"], event["cwd"]) = (name.into(), "1".into(), json!(bench.project()));
    (&["hook", "claude"], event.to_string())
}
