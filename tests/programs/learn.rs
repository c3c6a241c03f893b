//! `tacit learn`: what it takes from past conversations, what it leaves, and what it says it found.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::terminal::Terminal;
use crate::support::transcripts::{AGENTS, REFUSED};
use crate::support::{NONE, Tacit, eventually, field, files};

const MISTAKE: [(&str, &str); 2] = [("gh pr diff 7 --stat", "unknown flag: --stat"), ("gh pr diff 7 --name-only", "")];
const CORRECTION: &str = "No, don't edit the generated files by hand.";

fn project() -> Tacit {
    Tacit::for_agents(&[("main.txt", "main\n")])
}

fn learn(tacit: &Tacit, flags: &[&str]) -> Value {
    tacit.json(&[&["learn", "--yes"], flags].concat())
}

fn observations(tacit: &Tacit) -> Vec<Value> {
    let all = tacit.events().into_iter().map(|mut event| event["observation"].take());
    let mut all = Vec::from_iter(all.filter(Value::is_object));
    all.sort_by_key(|seen| seen["at"].to_string());
    all
}

fn commands(tacit: &Tacit) -> Vec<(String, Value)> {
    observations(tacit).iter().map(|seen| (seen["input"].as_str().unwrap().into(), seen["ok"].clone())).collect()
}

#[test]
fn each_agents_past_gives_the_lesson_that_its_hooks_would_have() {
    let live = project();
    live.work("one", &MISTAKE);
    live.work("two", &MISTAKE);
    for agent in AGENTS {
        let tacit = project();
        for (id, day) in [("one", 1), ("two", 2)] {
            tacit.transcript(agent, id, day).say("Review the okapi change.").did(&MISTAKE).save();
        }
        let before = files(&tacit.root.join("user"));
        let found = learn(&tacit, &[]);
        assert_eq!([&found["conversations"], &found["observed"], &found["unreadable_lines"]], [2, 4, 0], "{agent}");
        assert_eq!(
            (field(&found["mistakes"], "text"), &found["mistakes"][0]["conversations"]),
            (live.texts(), &json!(2))
        );
        tacit.chat("claude", "next").start().gives(&["--name-only"], &[]);
        assert!(observations(&tacit)[0]["at"].as_str().unwrap().starts_with("2026-03-01T10:00:0"));
        assert!(tacit.files_holding("okapi").is_empty() && files(&tacit.root.join("user")) == before);

        let again = learn(&tacit, &[]);
        assert_eq!([&again["observed"], &again["known"], &again["mistakes"][0]["conversations"]], [0, 4, 2], "{agent}");
    }
}

#[test]
fn it_says_what_it_will_read_and_keeps_nothing_unasked() {
    let tacit = project();
    tacit.transcript("claude", "one", 1).did(&MISTAKE).save();
    let events = tacit.events().len();
    let plan = tacit.text(&["learn", "--dry-run"]);
    assert!(
        plan.contains("1 conversation of this project since 2026-03-01") && plan.contains("secrets masked"),
        "{plan}"
    );
    tacit.refuses(&["learn"], "no terminal", "--yes");
    let mut terminal = Terminal::run(tacit.command(&["learn"]));
    terminal.answer("Read them?", "\n");
    assert!(!terminal.finish().0 && tacit.events().len() == events);

    tacit.text(&["consent", "revoke", "remember"]);
    tacit.refuses(&["learn", "--yes"], "`remember` is off", "consent grant remember");
    assert!(observations(&tacit).is_empty());
}

#[test]
fn what_the_hooks_saw_and_what_a_fork_copied_is_not_doubled() {
    let tacit = project();
    let original = tacit.transcript("claude", "one", 1).did(&MISTAKE);
    original.save();
    let call = json!({"tool_name": "Bash", "tool_input": {"command": MISTAKE[0].0}, "tool_use_id": "call-0", "error": MISTAKE[0].1});
    tacit.chat("claude", "one").event("PostToolUseFailure", call);
    // Its hooks give no call's id.
    tacit.chat("gemini", "two").did(&[("make", "")]);
    tacit.transcript("gemini", "two", 2).did(&[("make", "")]).save();
    tacit.transcript("claude", "three", 1).did(&MISTAKE).did(&[("make check", "")]).save();
    let found = learn(&tacit, &[]);
    assert_eq!([&found["observed"], &found["known"]], [2, 2]);
}

#[test]
fn a_forks_copies_are_known_after_the_agent_has_deleted_the_original() {
    let tacit = project();
    tacit.transcript("claude", "one", 1).did(&MISTAKE).save();
    assert_eq!(learn(&tacit, &[])["observed"], 2);
    std::fs::remove_file(tacit.root.join("user/.claude/projects/app/one.jsonl")).unwrap();
    tacit.transcript("claude", "fork", 1).did(&MISTAKE).did(&[("make check", "")]).save();
    let found = learn(&tacit, &[]);
    assert_eq!([&found["observed"], &found["known"]], [1, 2]);
}

#[test]
fn a_run_that_is_interrupted_is_finished_by_the_next() {
    let tacit = project();
    for day in 1..=4 {
        tacit.transcript("claude", &day.to_string(), day).did(&[("ls", ""); 500]).did(&MISTAKE).save();
    }
    let mut first = tacit.command(&["learn", "--yes"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("some calls are kept", || tacit.json(&["status"])["observations"] != 0);
    first.kill().and_then(|()| first.wait()).unwrap();
    assert_eq!(learn(&tacit, &[])["mistakes"][0]["conversations"], 4);
    assert_eq!(tacit.json(&["status"])["observations"], 4 * 502);
}

#[test]
fn only_this_project_is_read_unless_all_are_asked_for_and_privacy_holds() {
    let mut tacit = project();
    tacit.git(&["worktree", "add", "-q", "../side"]);
    for (name, day) in [("other", 1), ("closed", 2)] {
        tacit.enter(name);
        tacit.repository(&[]);
        tacit.transcript("codex", name, day).did(&[(&format!("make {name}"), "")]).save();
    }
    tacit.text(&["project", "off"]);
    tacit.enter("side");
    let reaching_out = format!("cat {}/closed/plan.txt", tacit.root.display());
    let secret = "curl -H 'Authorization: Bearer ghp_0123456789abcdefghijklmnopqrstuvwxyz' localhost";
    tacit.transcript("claude", "side", 3).did(&[("make side", ""), (&reaching_out, ""), (secret, "")]).save();
    tacit.enter("app");

    let found = learn(&tacit, &[]);
    assert_eq!(found["left_out"], json!({"elsewhere": 1, "off": 1, "gone": 0}));
    assert_eq!([&found["observed"], &found["steps_left_out"]], [2, 1]);
    assert_eq!(learn(&tacit, &["--all"])["observed"], 1);
    assert!(["make closed", "plan.txt", "ghp_0123"].iter().all(|text| tacit.files_holding(text).is_empty()));
}

#[test]
fn a_folder_that_is_gone_counts_only_when_its_project_is_known() {
    let mut tacit = project();
    tacit.git(&["worktree", "add", "-q", "../watched"]);
    tacit.text(&["watch"]);
    tacit.text(&["watch", "../watched"]);
    for (folder, day) in [("watched", 1), ("workspaces/lisbon", 2), ("app/removed", 3)] {
        tacit.enter(folder);
        let command = format!("make -f {}/Makefile day{day}", tacit.cwd.display());
        tacit.transcript("claude", &day.to_string(), day).did(&[(&command, "")]).save();
        std::fs::remove_dir_all(&tacit.cwd).unwrap();
    }
    tacit.enter("app");
    assert!(tacit.text(&["learn", "--all", "--dry-run"]).contains("workspaces/lisbon"));
    assert_eq!(learn(&tacit, &["--all"])["observed"], 2);
    assert_eq!(learn(&tacit, &["--from", tacit.root.join("workspaces").to_str().unwrap()])["observed"], 1);
    assert_eq!(commands(&tacit)[1].0, format!("make -f {}/Makefile day2", tacit.cwd.display()));
}

#[test]
fn it_reads_since_a_date() {
    let tacit = project();
    tacit.transcript("claude", "old", 1).did(&[("make old", "")]).save();
    tacit.transcript("claude", "new", 9).did(&[("make new", "")]).save();
    assert_eq!(learn(&tacit, &["--since", "1d"])["observed"], 0);
    learn(&tacit, &["--since", "2026-03-05"]);
    assert_eq!(commands(&tacit), [("make new".into(), json!(true))]);
    let refusal = tacit.run_with(&["learn", "--since", "spring"], "");
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("give a date such as"));
}

#[test]
fn lines_that_cannot_be_read_are_counted_and_the_rest_is_kept() {
    let tacit = project();
    let text = |id, day| tacit.transcript("claude", id, day).did(&[("make a", ""), ("make b", "")]).text();
    let lines = Vec::from_iter(text("torn", 1).lines().map(String::from));
    let torn = [
        lines[..3].join("\n").as_bytes(),
        b"\n\xff\0\0\n[1]\n\n",
        lines[3..].join("\n").as_bytes(),
        b"\n{\"type\": \"us",
    ]
    .concat();
    tacit.write_user_file(".claude/projects/app/torn.jsonl", torn);
    let saved = format!("\u{feff}{}", text("saved", 2).replace('\n', "\r\n"));
    tacit.write_user_file(".claude/projects/app/saved.jsonl", saved.replace("make b", "make b \\ud83d"));
    let wide = format!("\u{feff}{}", text("wide", 3));
    tacit.write_user_file(
        ".claude/projects/app/wide.jsonl",
        Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    tacit.write_user_file(".claude/projects/app/empty.jsonl", "");
    tacit.write_user_file(".codex/sessions/rollout-cut.jsonl.zst", "not compressed");
    let found = learn(&tacit, &[]);
    assert_eq!([&found["observed"], &found["unreadable_lines"]], [6, 3]);
}

#[test]
fn a_subagents_calls_are_taken_and_calls_that_never_ran_are_not() {
    let tacit = project();
    let denied = "Permission to use Bash with command git push has been denied.";
    let main =
        tacit.transcript("claude", "one", 1).answered("git push", denied, true).answered("rm -r x", REFUSED, true);
    main.answered("make serve", "Command running in background with ID: b1.", false).save();
    let subagent = tacit.transcript("claude", "one", 2).say(CORRECTION).did(&[("make lint", "")]);
    let subagent = subagent.with("isSidechain", true).with("agentId", "a1");
    tacit.write_user_file(".claude/projects/app/one/subagents/agent-a1.jsonl", subagent.text());
    assert_eq!(learn(&tacit, &[])["conversations"], 1);
    assert_eq!(commands(&tacit), [("make serve".into(), Value::Null), ("make lint".into(), json!(true))]);
}

#[test]
fn the_older_and_newer_forms_of_codex_and_gemini_are_read() {
    let tacit = project();
    let mut codex = tacit.transcript("codex", "one", 1);
    let mut call = |name: &str, arguments: Value, output: &str| {
        let id = format!("call-{}", codex.records.len());
        codex.item(json!({"type": "function_call", "name": name, "arguments": arguments.to_string(), "call_id": id}));
        codex.item(json!({"type": "function_call_output", "call_id": id, "output": output}));
    };
    call(
        "shell",
        json!({"command": ["bash", "-lc", "make old"]}),
        r#"{"output": "no rule", "metadata": {"exit_code": 2}}"#,
    );
    call("exec_command", json!({"cmd": "make slow"}), "Process running with session ID 7\nOutput:\nerror: first half");
    call("write_stdin", json!({"session_id": 7}), "Process exited with code 1\nOutput:\n");
    call("exec_command", json!({"cmd": "make refused"}), "aborted by user after 2.0s");
    let folder = format!("file://{}", tacit.cwd.display());
    let item = json!({"type": "CommandExecution", "id": "exec-1", "command": ["zsh", "-lc", "make new"], "cwd": folder, "exit_code": 0});
    codex.add(json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}}));
    let packed =
        ruzstd::encoding::compress_to_vec(codex.text().as_bytes(), ruzstd::encoding::CompressionLevel::Fastest);
    tacit.write_user_file(".codex/archived_sessions/rollout-one.jsonl.zst", packed);

    let output = "Command: make first\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: (none)";
    let call = json!({
        "id": "1", "name": "run_shell_command", "args": {"command": "make first"}, "status": "success",
        "result": [{"functionResponse": {"response": {"output": output}}}],
    });
    let hash = data_encoding::HEXLOWER.encode(&<sha2::Sha256 as sha2::Digest>::digest(tacit.cwd.to_str().unwrap()));
    let messages = json!([{"type": "gemini", "timestamp": "2026-03-02T10:00:00Z", "toolCalls": [call]}]);
    let chat = json!({"sessionId": "two", "projectHash": hash, "messages": messages});
    tacit.write_user_file(&format!(".gemini/tmp/{hash}/chats/session-two.json"), format!("{chat:#}"));

    learn(&tacit, &[]);
    let expected = [("make old", false), ("make slow", false), ("make new", true), ("make first", false)];
    assert_eq!(commands(&tacit), expected.map(|(command, ok)| (command.into(), json!(ok))));
    assert_eq!(observations(&tacit)[1]["error"], "error: first half");
}

#[test]
fn a_mistake_that_stopped_is_not_briefed_and_older_conversations_do_not_stop_one() {
    let uneventful = |tacit: &Tacit, days: std::ops::Range<u32>| {
        days.for_each(|day| tacit.transcript("claude", &day.to_string(), day).did(&MISTAKE[1..]).save());
    };
    let tacit = project();
    (1..3).for_each(|day| tacit.transcript("claude", &day.to_string(), day).did(&MISTAKE).save());
    uneventful(&tacit, 3..13);
    assert_eq!((learn(&tacit, &[])["mistakes"].clone(), tacit.texts().len()), (json!([]), 1));

    let tacit = project();
    tacit.work("one", &MISTAKE);
    tacit.work("two", &MISTAKE);
    uneventful(&tacit, 3..13);
    tacit.transcript("claude", "older tool", 14).did(&[(MISTAKE[0].0, "")]).save();
    assert_eq!(learn(&tacit, &[])["mistakes"][0]["conversations"], 2);
}

#[test]
fn only_a_persons_repeated_corrections_are_listed_and_none_becomes_a_rule() {
    let tacit = project();
    let work = |agent, id, day| {
        tacit
            .transcript(agent, id, day)
            .say("Add the export button.")
            .did(&[("make", "")])
            .say("please commit and push")
            .say("can you give me a short PR description")
    };
    let note = "Note: The user's next message may contain a correction.";
    let refusal = format!("{REFUSED} To tell you how to proceed, the user said:\n{CORRECTION}\n\n{note}");
    work("claude", "one", 1).answered("vi gen/api.rs", &refusal, true).say("From now on, always sign the tags.").save();
    work("codex", "two", 2).say(CORRECTION).save();
    work("gemini", "three", 3).say("Don't edit generated files by hand!").save();
    for day in [4, 5] {
        let scripted = "Never use tabs in the okapi module.";
        tacit.transcript("claude", &format!("script{day}"), day).say(scripted).with("entrypoint", "sdk-cli").save();
        tacit.transcript("claude", &format!("skill{day}"), day + 2).say(scripted).with("isMeta", true).save();
        let pasted = "it printed this:\nNever commit the wombat folder.\n⚠ Do not run this as root.";
        tacit.transcript("claude", &format!("paste{day}"), day + 4).say(pasted).save();
    }
    let found = learn(&tacit, &[])["corrections"].clone();
    assert_eq!((found.as_array().unwrap().len(), &found[0]["conversations"]), (1, &json!(3)), "{found:#}");
    assert!(found[0]["said"].as_array().unwrap().iter().any(|said| said["refused"] == "vi gen/api.rs"));
    assert_eq!(tacit.listed(&["--status", "active,proposed"]), NONE);
    assert!(["generated files", "sign the tags"].iter().all(|words| tacit.files_holding(words).is_empty()));
}

#[test]
fn each_correction_is_settled_with_one_key_and_not_offered_again() {
    let tacit = project();
    let said =
        ["Never force push.", "Never edit the lock file by hand.", "Always answer in French.", "Always sign the tags."];
    for day in 1..=5 {
        let transcript = tacit.transcript("claude", &day.to_string(), day);
        said[..(6 - day as usize).min(4)].iter().fold(transcript, |transcript, words| transcript.say(words)).save();
    }
    let mut terminal = Terminal::run(tacit.command(&["learn"]));
    terminal.answer("Read them?", "y\n");
    terminal.answer("[q] quit", "g");
    terminal.answer("The command to stop", "git push --force\n");
    terminal.answer("lock file", "w");
    terminal.answer("The rule", " Run the installer.\n");
    terminal.answer("French", "d");
    terminal.answer("sign the tags", "r");
    let (succeeded, shown) = terminal.finish();
    assert!(succeeded && shown.contains("Made 3 rules"), "{shown}");

    let mut rules = tacit.json(&["list", "--rules"])["learnings"].as_array().unwrap().clone();
    rules.sort_by_key(|rule| rule["text"].to_string());
    assert_eq!(
        field(&json!(rules), "text"),
        [said[3], "Never edit the lock file by hand. Run the installer.", said[0]]
    );
    assert!(rules.iter().all(|rule| rule["reach"] == "project"), "{rules:?}");
    assert_eq!(tacit.chat("claude", "next").tries("git push --force").decision(), "deny");
    assert_eq!(learn(&tacit, &[])["corrections"], json!([]));
    assert!(tacit.files_holding("French").is_empty());
}

#[test]
fn init_asks_three_questions_and_ends_with_the_findings() {
    let tacit = Tacit::unstarted();
    crate::support::hub::real_model();
    tacit.repository(&[("AGENTS.md", "The limits are in `src/limits.py`.\n"), ("src/limits.py", "")]);
    tacit.git(&["rm", "-q", "src/limits.py"]);
    tacit.commit("Remove the limits");
    (1..3).for_each(|day| tacit.transcript("claude", &day.to_string(), day).did(&MISTAKE).say(CORRECTION).save());
    let mut terminal = Terminal::run(tacit.command(&["init"]));
    terminal.answer("[Y/n", "\n");
    terminal.answer("Turn these on?", "y\n");
    let offered = terminal.answer("Do these?", "claude learn\n");
    assert!(offered.contains("+hooks.SessionStart") && offered.contains("will read 2 conversations"), "{offered}");
    let (succeeded, shown) = terminal.finish();
    let findings = shown.split_once("Try next:").unwrap().1;
    assert!(
        succeeded && ["--name-only", "generated files", "AGENTS.md:1"].iter().all(|part| findings.contains(part)),
        "{shown}"
    );
    assert!(tacit.texts().len() == 1 && !tacit.read_user_file(".claude/settings.json").contains("permissions"));
    assert!(tacit.text(&["brief"]).contains("--name-only"));
}
