//! What made-up agents do.
//!
//! Eight work at once, in conversations of 50 steps. Each has a fix from a set of 2,000, a bug of its own, a flaky pass
//! and an opted-in tool's calls, among looking around.

use std::ops::Range;

use serde_json::{Value, json};

pub const STEPS: usize = 50;
const AGENTS: usize = 8;

/// That part of an endless run, as input to `tacit observe`.
pub fn observations(part: Range<usize>) -> String {
    let line = |n: usize| format!("{}\n", observation(n / (STEPS * AGENTS) * AGENTS + n % AGENTS, n / AGENTS % STEPS));
    part.map(line).collect()
}

/// Conversations of four steps that each show a fix. One in four shows the same one, and the others each their own.
pub fn fixes(observations: usize) -> String {
    let line = |n: usize| {
        let conversation = n / 4;
        let name = format!("lib{}x", if conversation.is_multiple_of(4) { 0 } else { conversation });
        let error = n.is_multiple_of(4).then(|| format!("ModuleNotFoundError: No module named '{name}'"));
        let input =
            ["python main.py", "cat main.py", &format!("pip install {name}"), "python main.py"][n % 4].to_owned();
        let conversation = conversation.to_string();
        format!(
            "{}\n",
            json!({"tool": "shell", "ok": error.is_none(), "conversation": conversation, "input": input, "error": error})
        )
    };
    (0..observations).map(line).collect()
}

pub fn observation(conversation: usize, step: usize) -> Value {
    let (module, file) = (format!("lib{}x", conversation % 2_000), format!("src/part{}.py", conversation * 7 + step));
    let traceback = |last: &str| {
        let frames =
            format!("  File \"/home/dev/app/{file}\", line {step}, in run\n    result = work(items)\n").repeat(6);
        Some(format!("Traceback (most recent call last):\n{frames}{last}"))
    };
    let (tool, input, error) = match step {
        5 => ("shell", "python main.py".into(), traceback(&format!("ModuleNotFoundError: No module named '{module}'"))),
        7 => ("shell", format!("pip install {module}"), None),
        9 => ("shell", "python main.py".into(), None),
        15 | 20 => ("shell", "pytest -q".into(), traceback(&format!("AssertionError: assert total == {step}"))),
        17 | 22 => ("edit", file.clone(), None),
        25 => ("shell", "pytest -q".into(), None),
        30 => ("shell", "git push".into(), Some("fatal: the remote end timed out".into())),
        31 => ("shell", "git push".into(), None),
        40..=43 => (
            "render",
            format!("render(scene={step})"),
            (step == 40).then(|| format!("farm{}q rejected the job", conversation % 20)),
        ),
        _ => ("shell", format!("grep -n work {file} | head"), None),
    };
    json!({"tool": tool, "ok": error.is_none(), "conversation": conversation.to_string(), "input": input, "error": error})
}
