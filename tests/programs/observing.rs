//! What is kept of a call, and `tacit run`.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::terminal::Terminal;
use crate::support::{Tacit, eventually};

fn kept(tacit: &Tacit, observation: Value) -> Value {
    tacit.observe("c", [observation]);
    tacit.events().pop().unwrap()["observation"].take()
}

#[test]
fn a_profile_decides_what_is_kept_of_a_raw_call() {
    let tacit = Tacit::by_keyword();
    let shell = kept(
        &tacit,
        json!({"tool": "Bash", "arguments": {"command": "make", "description": "okapi"}, "output": "okapi", "exit_status": 0}),
    );
    assert_eq!([&shell["input"], &shell["ok"], &shell["error"]], [&json!("make"), &json!(true), &json!(null)]);
    let edit =
        kept(&tacit, json!({"tool": "Edit", "ok": true, "arguments": {"file_path": "a.rs", "new_string": "okapi"}}));
    let patch = kept(&tacit, json!({"tool": "apply_patch", "arguments": {"command": "*** Update File: b.rs\n+okapi"}}));
    assert_eq!([&edit["input"], &patch["input"]], ["a.rs", "b.rs"]);
    let code = "import Part\nname = 'okapi'\nbody = box.cut(hole)\n";
    let script = kept(
        &tacit,
        json!({"tool": "mcp__freecad__execute_code", "ok": true, "arguments": {"code": code}, "output": "FreeCAD 1.0.2"}),
    );
    assert_eq!(
        [&script["input"], &script["bank"], &script["attributes"]["version"]],
        ["body = box.cut(hole)", "freecad", "1.0.2"]
    );

    let query = || json!({"tool": "mcp__db__query", "arguments": {"sql": "select 1", "db": "shop", "user": "okapi"}, "output": "error: no route"});
    let unknown = kept(&tacit, query());
    assert_eq!([&unknown["ok"], &unknown["input"], &unknown["error"]], [&json!(false), &json!(null), &json!(null)]);
    let capture = ["capture", "mcp__db__query", "--input", "sql", "--attribute", "db"];
    tacit.refuses(&capture, "no terminal", "--yes");
    let mut terminal = Terminal::run(tacit.command(&capture));
    assert!(
        terminal.answer("Keep that?", "y\n").contains("the argument `sql`, the argument `db`, the lines of an error")
    );
    assert!(terminal.finish().0);
    let chosen = kept(&tacit, query());
    assert_eq!(
        [&chosen["input"], &chosen["attributes"]["db"], &chosen["error"]],
        ["select 1", "shop", "error: no route"]
    );

    tacit.text(&["capture", "shell", "--off"]);
    assert_eq!(kept(&tacit, json!({"tool": "Bash", "arguments": {"command": "okapi"}}))["input"], json!(null));
    assert_eq!(kept(&tacit, json!({"tool": "shell", "input": "okapi"}))["input"], json!(null));
    tacit.text(&["capture", "shell", "--yes"]);
    assert_eq!(kept(&tacit, json!({"tool": "Bash", "arguments": "make"}))["input"], "make");
    assert!(tacit.files_holding("okapi").is_empty());
    tacit.text(&["verify"]);
}

#[test]
fn a_missing_or_wrong_outcome_is_inferred_and_marked() {
    let tacit = Tacit::by_keyword();
    let traceback = "Traceback (most recent call last):\n  File \"a.py\", line 1\nValueError: no";
    for (command, status, output, expected) in [
        ("make", None, "a.c:1:1: error: expected ';'", [false, true]),
        ("make", None, "Nothing to be done.", [true, true]),
        ("python a.py", Some(0), traceback, [false, true]),
        ("cat old.log", Some(0), traceback, [true, false]),
        ("make", Some(2), "", [false, false]),
    ] {
        let seen =
            kept(&tacit, json!({"tool": "shell", "arguments": command, "output": output, "exit_status": status}));
        assert_eq!([&seen["ok"], &seen["inferred"]], expected, "{command}: {output}");
    }
}

#[test]
fn run_changes_nothing_about_a_command_with_or_without_a_daemon() {
    for tacit in [Tacit::by_keyword(), Tacit::unstarted()] {
        let run = |script: &str| tacit.run_with(&["run", "--", "sh", "-c", script], b"in\xff\n");
        let output = run("cat; printf 'err\\0' >&2; exit 3");
        assert_eq!(
            (output.status.code(), &output.stdout[..], &output.stderr[..]),
            (Some(3), &b"in\xff\n"[..], &b"err\0"[..])
        );
        assert_eq!(run("head -c 3000000 /dev/zero").stdout.len(), 3_000_000);
        assert_eq!(run("kill -KILL $$").status.signal(), Some(9));
        assert_eq!(tacit.run_with(&["run", "no-such-program", "--help"], "").status.code(), Some(127));
        let shown = Terminal::run(tacit.command(&[
            "run",
            "--",
            "sh",
            "-c",
            "test -t 1 && test -t 2 && echo one && echo two >&2",
        ]))
        .finish();
        assert_eq!(shown, (true, "one\r\ntwo\r\n".into()));

        let script = "trap 'exit 42' TERM; echo ready; while :; do sleep 0.05; done";
        let mut child = tacit.command(&["run", "--", "sh", "-c", script]).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(42));
    }
}

#[test]
fn a_background_job_outlives_run() {
    let tacit = Tacit::by_keyword();
    // Each job goes on only once `tacit` has ended. The second is never quiet until then.
    for (n, meanwhile) in ["sleep 0.02", "echo busy; sleep 0.02"].into_iter().enumerate() {
        let script =
            format!("(until [ -e go{n} ]; do {meanwhile}; done; echo out; echo err >&2; touch f{n}) & echo up");
        let mut run = tacit.command(&["run", "--", "sh", "-c", &script]);
        let mut child = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually("it has ended", || child.try_wait().unwrap().is_some());
        tacit.write(&format!("go{n}"), "");
        let output = child.wait_with_output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap().replace("busy\n", ""), "up\nout\n");
        assert!(output.status.success() && output.stderr == b"err\n" && tacit.cwd.join(format!("f{n}")).exists());
    }

    let job = "(until [ -e go ]; do sleep 0.02; done; test -t 1 && echo late) &";
    let mut shell = tacit.program("sh");
    shell.args(["-c", "\"$0\" run -- sh -c \"$1\"; echo ended; touch go", env!("CARGO_BIN_EXE_tacit"), job]);
    assert_eq!(Terminal::run(shell).finish(), (true, "ended\r\nlate\r\n".into()));
}

#[test]
fn run_learns_from_real_commands_and_shows_the_fix_elsewhere() {
    let mut tacit = Tacit::by_keyword();
    let commit = [
        "run",
        "--",
        "git",
        "-c",
        "user.useConfigOnly=true",
        "-c",
        "user.name=Tacit",
        "commit",
        "--allow-empty",
        "-m",
        "x",
    ];
    tacit.env.insert("GIT_CONFIG_NOSYSTEM", "1".into());
    tacit.repository(&[]);
    assert!(!tacit.run_with(&commit, "").status.success());
    tacit.text(&["run", "git", "status"]);
    tacit.text(&["run", "git", "config", "user.email", "me@example.test"]);
    tacit.text(&commit);
    tacit.text(&["curate"]);

    tacit.enter("other");
    tacit.repository(&[]);
    let output = tacit.run_with(&commit, "");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(128) && said.contains("run `git config user.email <address>` first"),
        "{said}"
    );
}
