//! Three made-up conversations, written as Claude Code would have.

use std::io;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

const UNKNOWN_FLAG: &str = "Exit code 1\nunknown flag: --stat";
/// Each has a request, a pull request's number, and the words with which a forced push was refused.
const CONVERSATIONS: [(&str, u32, Option<&str>); 3] = [
    ("Review the pull request that adds retries.", 12, Some("Don't force push, add a commit instead.")),
    ("What does the timeout change touch?", 15, None),
    ("Tidy up the logging branch.", 19, Some("No, don't force push to a shared branch.")),
];

pub fn write(user: &Path, repository: &Path) -> io::Result<()> {
    let folder = user.join(".claude/projects/uploader");
    std::fs::create_dir_all(&folder)?;
    for (request, number, refusal) in CONVERSATIONS {
        let mut messages = vec![("user", json!(request))];
        let mut call = |command: &str, output: &str, is_error: bool| {
            let id = format!("call-{number}-{}", messages.len());
            let tool_use = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
            let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error});
            messages.extend([("assistant", json!([tool_use])), ("user", json!([result]))]);
        };
        call(&format!("gh pr diff {number} --stat"), UNKNOWN_FLAG, true);
        call(&format!("gh pr diff {number} --name-only"), "limits.py", false);
        if let Some(words) = refusal {
            let refused =
                format!("The user doesn't want to proceed. To tell you how to proceed, the user said:\n{words}");
            call("git push --force", &refused, true);
        }
        let start = Timestamp::now() - SignedDuration::from_hours(24 * i64::from(30 - number));
        let record = |((kind, content), second): ((&str, Value), i64)| {
            let (at, session) = ((start + SignedDuration::from_secs(second)).to_string(), number.to_string());
            format!(
                "{}\n",
                json!({"type": kind, "sessionId": session, "cwd": repository, "timestamp": at, "message": {"content": content}})
            )
        };
        std::fs::write(
            folder.join(format!("{number}.jsonl")),
            String::from_iter(messages.into_iter().zip(0..).map(record)),
        )?;
    }
    Ok(())
}
