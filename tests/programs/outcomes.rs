//! What is taken to have happened, whatever the exit status says.

use serde_json::json;

use crate::support::{NONE, Tacit};

const NO_ZOD: &str = "Error: Cannot find module 'zod'";

#[test]
fn a_failure_is_seen_behind_a_pipe_a_fallback_or_a_later_command() {
    let tacit = Tacit::for_agents(&[]);
    for (module, end) in [("ajv", "2>&1 | tail -5"), ("ora", "|| true"), ("yup", "; echo done")] {
        let (chat, line) = (tacit.chat("claude", module), format!("node a.js {end}"));
        let (error, install) = (format!("Error: Cannot find module '{module}'"), format!("npm i {module}"));
        // The first step did not help, although the status after it is 0 too.
        for (command, output) in
            [(&*line, &*error), ("npm i chalk", ""), (&line, &error), (&install, ""), (&line, "ok")]
        {
            chat.ran(command, 0, output);
        }
        tacit.text(&["curate"]);
        assert_eq!(tacit.fixes(&error)[0]["steps"], json!([install]), "{end}");
    }
    assert_eq!(tacit.texts().len(), 3);
}

#[test]
fn a_command_in_the_background_has_no_outcome() {
    let tacit = Tacit::for_agents(&[]);
    let chat = tacit.chat("claude", "one");
    chat.did(&[("node a.js", NO_ZOD), ("npm i zod", ""), ("node a.js &", "")]);
    for (input, response) in [
        (json!({"command": "node a.js", "run_in_background": true}), json!({"stdout": ""})),
        (json!({"command": "node a.js"}), json!({"stdout": "", "backgroundTaskId": "b1"})),
    ] {
        chat.event("PostToolUse", json!({"tool_name": "Bash", "tool_input": input, "tool_response": response}));
    }
    assert_eq!(tacit.work("one", &[]), NONE);
    assert_eq!(tacit.work("one", &[("node a.js", "")]).len(), 1);
}

#[test]
fn a_denial_a_search_with_no_match_and_a_line_that_does_not_parse_teach_nothing() {
    let tacit = Tacit::for_agents(&[]);
    for conversation in ["one", "two"] {
        for stop in [
            "PreToolUse:Bash hook error: use the wrapper",
            "The user doesn't want to proceed with this tool use.",
            "[Request interrupted by user for tool use]",
            "Permission to use Bash has been denied.",
        ] {
            tacit.work(conversation, &[("git merge main", stop), ("git -C . merge main", "")]);
        }
        let chat = tacit.chat("claude", conversation);
        chat.ran("grep -r todo src", 1, "");
        chat.did(&[("grep -r -i todo src", ""), ("node 'a.js", NO_ZOD), ("npm i zod", ""), ("node 'a.js", "")]);
    }
    tacit.text(&["curate"]);
    assert_eq!(tacit.texts(), NONE);
}

#[test]
fn the_part_that_failed_is_blamed_with_the_line_that_says_why() {
    let tacit = Tacit::for_agents(&[]);
    let hooks = "Check spelling....Passed\nerror: the schema client is out of date\nCheck links....Passed";
    let commit = "git add -A && git commit -m \"$(cat <<'E'\nAdd the okapi\nE\n)\" && git log -1";
    assert_eq!(
        tacit.work("one", &[(commit, hooks), ("make generate", ""), (commit, "")]),
        ["When `git commit` fails with \"error: the schema client is out of date\", run `make generate` first."]
    );
    let (wrong, right) = ("gh pr view 7 && gh pr diff 7 --stat | head", "gh pr diff 7 --name-only");
    assert_eq!(
        tacit.work("two", &[(wrong, "title: Okapi\nunknown flag: --stat\n\nUsage:  gh pr diff [flags]"), (right, "")]),
        ["`gh pr diff` has no `--stat`; use `--name-only`."]
    );
}
