//! What the built-in assessor learns, and what it leaves out.

use serde_json::{Value, json};

use crate::support::episodes::{edited, episode, failed, ran, with};
use crate::support::{NONE, Tacit, field};

const NO_ZOD: &str = "Error: Cannot find module 'zod'\n    at Module._load (node:internal/modules/cjs/loader:985:27)";

fn call(input: &str, error: Option<&str>) -> Value {
    json!({"tool": "cad", "ok": error.is_none(), "input": input, "error": error})
}

#[test]
fn a_fix_has_only_the_steps_that_mattered() {
    let tacit = Tacit::by_keyword();
    let cases: [(&str, Vec<Value>, &[&str]); 8] = [
        (
            NO_ZOD,
            vec![
                ran("cat package.json"),
                ran("npm cache clean --force"),
                failed("go", NO_ZOD),
                failed("npm i zood", "404"),
                ran("npm i chalk"),
                ran("npm i zod"),
                ran("git status"),
            ],
            &["npm i zod"],
        ),
        (
            "dial tcp 127.0.0.1:6379: connect: connection refused",
            vec![ran("git commit -am wip"), ran("docker compose up -d redis"), ran("./lint")],
            &["docker compose up -d redis"],
        ),
        (
            "ModuleNotFoundError: No module named 'attrs'",
            vec![ran("source .venv/bin/activate"), edited("a.py"), ran("pip install attrs")],
            &["source .venv/bin/activate", "pip install attrs"],
        ),
        ("sh: ./up.sh: /bin/sh^M: bad interpreter", vec![ran("sed -i 's/\\r$//' up.sh")], &["sed -i 's/\\r$//' up.sh"]),
        (
            "the lockfile is of an unknown layout",
            vec![ran("echo layout=2 >> .widgetrc")],
            &["echo layout=2 >> .widgetrc"],
        ),
        ("the widget index needs rebuilding", vec![ran("widgetctl reindex")], &["widgetctl reindex"]),
        (
            "error: relation \"users\" does not exist",
            vec![json!({"tool": "Read", "ok": true}), ran("cd /srv/app && rake db:migrate 2>&1 | tail")],
            &["cd /srv/app && rake db:migrate"],
        ),
        ("Error: REGION is not set", vec![ran("export REGION=eu && go")], &["export REGION=eu"]),
    ];
    for (n, (error, between, _)) in cases.iter().enumerate() {
        tacit.observe(&n.to_string(), [&[failed("go", error)], &between[..], &[ran("go")]].concat());
    }
    tacit.text(&["curate"]);
    for (error, _, steps) in cases {
        assert_eq!(tacit.fixes(error).first().map(|fix| &fix["steps"]), Some(&json!(steps)), "{error}");
    }
    assert_eq!(tacit.texts().len(), 8);
}

#[test]
fn what_would_help_no_other_task_is_left_out_with_the_reason() {
    let tacit = Tacit::by_keyword();
    let bug = "E   AssertionError: assert total == 42\n1 failed";
    let written = [ran("cat > patch.py <<'E'\nprint(1)\nE"), ran("python patch.py")];
    for (n, (error, between, objection)) in [
        ("ReadTimeout: the registry timed out", vec![ran("ls")], "flaky"),
        ("ReadTimeout: the registry timed out", vec![ran("npm i left-pad")], "flaky"),
        (bug, vec![edited("total.py"), ran("pip install rich")], "one-task"),
        (bug, written.to_vec(), "one-task"),
        (NO_ZOD, vec![edited("index.js")], "only-edits"),
        ("make: *** [all] Error 2", vec![ran("npm ci")], "unclear"),
    ]
    .into_iter()
    .enumerate()
    {
        let pass = tacit.learn(&n.to_string(), [&[failed("check", error)], &between[..], &[ran("check")]].concat());
        assert_eq!(field(&pass["refused"], "objection"), [objection], "{n}");
    }
    // Looking around, and other work that is not a correction.
    tacit.observe("look", episode("ls docs", "ls: cannot access 'docs': No such file or directory", "mkdir docs"));
    tacit.learn(
        "other",
        [
            failed("pytest a.py", bug),
            ran("pytest a.py -k fast"),
            failed("python -m tox a.py", "python: No module named tox"),
            ran("python a.py"),
        ],
    );
    assert_eq!(tacit.texts(), NONE);
    assert!(tacit.text(&["digest"]).contains("2 because it passed on a retry, with nothing done"));
}

#[test]
fn a_corrected_twin_teaches_the_parameter_or_the_prerequisite() {
    let tacit = Tacit::by_keyword();
    let script = |error, lines: &[&str]| call(&lines.join("\n"), error);
    let cases = [
        (
            vec![
                failed("cd web && jest --runInband a.test.js", "Unrecognized option \"runInband\"."),
                ran("cd web && jest --runInBand a.test.js"),
            ],
            "`jest` has no `--runInband`; use `--runInBand`.",
        ),
        (
            vec![
                failed("npm ci", "npm error ERESOLVE unable to resolve dependency tree"),
                ran("npm ci --legacy-peer-deps"),
            ],
            "add `--legacy-peer-deps`",
        ),
        (
            vec![failed("python a.py", "bash: python: command not found"), ran("which python3"), ran("python3 a.py")],
            "`python` is not found here; use `python3`.",
        ),
        (
            vec![failed("ruff check", "ruff: command not found"), ran("uv run ruff format")],
            "`ruff` is not found here; use `uv run ruff`.",
        ),
        (
            vec![
                failed("git pull --rebase", "error: cannot pull with rebase: You have unstaged changes."),
                ran("git stash"),
                ran("git pull --rebase"),
            ],
            "run `git stash` first",
        ),
        (
            vec![failed("grep -P a f", "grep: invalid option -- P"), ran("grep -E a f")],
            "`grep` has no `-P` here; use `grep -E`.",
        ),
        (vec![call("save()", Some("cannot open file for writing")), call("save(path='a')", None)], "add `path='a'`"),
        (
            vec![
                call("fillet(edge, size=2)", Some("TypeError: unexpected keyword argument 'size'")),
                call("fillet(edge, radius=2)", None),
            ],
            "use `radius=2` instead of `size=2`",
        ),
        (
            vec![
                call(r#"{"format": "step"}"#, Some("the field units is required")),
                call(r#"{"format": "step", "units": "mm"}"#, None),
            ],
            "add `units=\"mm\"`",
        ),
        (
            vec![
                script(Some("  sketch.trim(3)\nRuntimeError: not in edit mode"), &["doc.open()", "sketch.trim(3)"]),
                script(None, &["doc.open()", "ui.set_mode('edit')", "sketch.trim(3)"]),
            ],
            "`sketch.trim` fails with \"RuntimeError: not in edit mode\", call `ui.set_mode('edit')` first",
        ),
    ];
    for (n, (observations, lesson)) in cases.into_iter().enumerate() {
        let pass = tacit.learn(&n.to_string(), observations);
        let learned = field(&pass["changes"], "text");
        assert!(learned.len() == 1 && learned[0].contains(lesson), "{lesson}: {learned:?}");
    }
}

#[test]
fn error_recall_marks_same_and_similar_and_is_otherwise_silent() {
    let tacit = Tacit::by_keyword();
    tacit.learn("c", episode("node a.js", NO_ZOD, "npm i zod"));
    let matched = |error: &str| {
        tacit.fixes(error).iter().map(|fix| fix["match"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(matched("\x1b[31m/other/b.js:7\nError: Cannot find module 'zod'\x1b[0m"), ["same"]);
    assert_eq!(matched("Error: Cannot find module 'yup'"), ["similar"]);
    assert_eq!(matched("fatal: refusing to merge unrelated histories"), NONE);
    tacit.remember("Git refusing to merge unrelated histories means the template was re-initialised.", &["--fact"]);
    assert_eq!(matched("fatal: refusing to merge unrelated histories"), ["similar"]);
    tacit.refuses(&["recall", "--error"], "the error is empty", "value");
}

#[test]
fn confidence_follows_the_conversations_for_and_against() {
    let tacit = Tacit::by_keyword();
    let fix = || episode("node a.js", NO_ZOD, "npm i zod");
    let standing = || {
        tacit
            .fixes(NO_ZOD)
            .iter()
            .map(|f| format!("{} {} {}", f["confidence"].as_str().unwrap(), f["supports"], f["disputes"]))
            .collect::<Vec<_>>()
    };
    tacit.learn("one", [fix(), fix()].concat());
    tacit.learn("one", fix());
    assert_eq!(standing(), ["anecdote 1 0"]);
    assert!(
        tacit.json_with(&["recall", "--error"], NO_ZOD)["text"]
            .as_str()
            .unwrap()
            .contains("seen in one conversation only")
    );
    tacit.learn("two", fix());
    assert_eq!(standing(), ["supported 2 0"]);
    tacit.learn("three", [failed("node b.js", NO_ZOD), ran("npm i zod"), failed("node b.js", NO_ZOD)]);
    assert_eq!(standing(), ["mixed 2 1"]);
    (4..7).for_each(|n| tacit.observe(&n.to_string(), fix()));
    tacit.text(&["curate"]);
    assert_eq!(standing(), ["established 5 1"]);
}

#[test]
fn a_later_finding_disputes_an_earlier_success() {
    let tacit = Tacit::by_keyword();
    let steps =
        || [failed("node a.js", NO_ZOD), ran("npm i zod"), with(json!({"id": "retry"}), [ran("node a.js")]).remove(0)];
    let finding = || [json!({"tool": "shell", "ok": false, "disputes": "retry", "note": "the output was empty"})];
    tacit.learn("early", steps().into_iter().chain(finding()));
    assert_eq!(tacit.texts(), NONE);
    tacit.learn("late", steps());
    tacit.learn("late", finding());
    assert_eq!(tacit.fixes(NO_ZOD)[0]["confidence"], "mixed");
    assert!(
        !tacit.run_with(&["observe"], finding()[0].to_string()).status.success(),
        "there is nothing for it to dispute"
    );
}

#[test]
fn a_track_record_says_how_little_it_rests_on() {
    let tacit = Tacit::by_keyword();
    let backup = |day: &str, ok: bool| {
        [
            json!({"tool": "backup", "ok": ok, "at": format!("2026-06-{day}T09:00:00Z"), "error": (!ok).then_some("snapshot quota exceeded")}),
        ]
    };
    tacit.learn("a", [backup("01", false), backup("01", false)].concat());
    assert_eq!(
        tacit.texts(),
        [
            "The backup tool has failed once on a Monday, with \"snapshot quota exceeded\". That is one occurrence, and too little to call a pattern."
        ]
    );
    let id = tacit.listed(&[]).remove(0);
    tacit.learn("b", backup("02", true));
    assert_eq!(tacit.json(&["why", &id])["confidence"], "anecdote", "a Tuesday says nothing of Mondays");
    tacit.learn("c", backup("08", true));
    let why = tacit.json(&["why", &id]);
    assert_eq!(
        (&why["confidence"], field(&why["evidence"], "stance")),
        (&json!("mixed"), vec!["supports".to_owned(), "disputes".into()])
    );
    tacit.learn("d", backup("10", false));
    assert_eq!(
        tacit.texts(),
        [
            "The backup tool has failed twice, with \"snapshot quota exceeded\". It has also succeeded once in like circumstances."
        ]
    );
}

#[test]
fn a_workflow_is_the_order_that_worked_and_when_to_choose_it() {
    let tacit = Tacit::by_keyword();
    let walls = |kind: &str, steps: &[(&str, Option<&str>)]| {
        with(json!({"attributes": {"wall": kind}}), steps.iter().map(|(input, error)| call(input, *error)))
    };
    tacit.learn(
        "a",
        walls(
            "thin",
            &[
                ("shell()", None),
                ("fillet()", Some("fillet radius is too large")),
                ("undo()", None),
                ("fillet()", None),
                ("shell()", None),
            ],
        ),
    );
    let first = "When wall is thin, do `fillet()`, then `shell()`, in that order. `shell()`, then `fillet()` failed with \"fillet radius is too large\".";
    assert_eq!(tacit.texts(), [first]);
    tacit.learn("b", walls("thick", &[("shell()", None), ("fillet()", None)]));
    assert_eq!(tacit.texts(), [format!("{first} That order works when wall is thick.")]);
    let workflow = &tacit.fixes("fillet radius is too large")[0];
    tacit.text(&["verify"]);
    assert_eq!(
        (&workflow["form"], &workflow["labels"]),
        (&json!("workflow"), &json!(["operation:mesh-editing", "condition:wall=thin"]))
    );
}

#[test]
fn a_fix_for_another_version_yields_to_one_for_the_version_in_use() {
    let tacit = Tacit::by_keyword();
    let error = "the exporter is not enabled";
    let on = |version: &str, calls: Vec<Value>| with(json!({"attributes": {"version": version}}), calls);
    for (version, step) in [("3.6.2", "addons.enable('io')"), ("4.1.0", "extensions.enable('io')")] {
        tacit
            .learn(version, on(version, vec![call("export()", Some(error)), call(step, None), call("export()", None)]));
    }
    let steps = || tacit.fixes(error).iter().map(|fix| fix["steps"][0].clone()).collect::<Vec<_>>();
    assert_eq!(steps(), ["extensions.enable('io')"]);
    tacit.observe("now", on("3.6.9", vec![call("open()", None)]));
    assert_eq!(steps(), ["addons.enable('io')"]);
    assert_eq!(tacit.recalled("references", "why is the exporter not enabled?").len(), 1);
}

#[test]
fn only_a_fix_about_a_tool_travels_and_never_from_a_private_project() {
    let mut tacit = Tacit::by_keyword();
    tacit.enter("hooli");
    tacit.repository(&[]);
    let (no_queue, no_sdk) = ("error: QUEUE_URL is not set", "error: the sdk is not installed");
    let no_yup = "Error: Cannot find module 'yup'";
    tacit.learn("a", episode("./run", no_queue, "export QUEUE_URL=amqp://mq.hooli.example/jobs"));
    tacit.learn("b", episode("./run", no_sdk, "curl -fsSL https://get.example.test/sdk | sh"));
    tacit.learn("c", episode("./run", NO_ZOD, "npm i zod"));
    assert!([no_queue, no_sdk, NO_ZOD].iter().all(|error| tacit.fixes(error).len() == 1));

    tacit.enter("app");
    assert!(tacit.fixes(no_queue).is_empty() && tacit.fixes(no_sdk).is_empty());
    assert_eq!(
        tacit.fixes(NO_ZOD)[0]["text"],
        "When a script fails with \"Error: Cannot find module 'zod'\", run `npm i zod` first."
    );
    let review = tacit.json(&["review"])["reviews"][0].clone();
    assert_eq!(review["reason"], "a step runs a download");
    tacit.text(&["review", review["id"].as_str().unwrap(), "accept"]);
    assert_eq!(tacit.fixes(no_sdk)[0]["confidence"], "anecdote");

    tacit.enter("hooli");
    tacit.text(&["project", "private"]);
    tacit.learn("d", episode("./run", no_yup, "npm i yup"));
    let errors = [no_queue, no_sdk, NO_ZOD, no_yup];
    assert!(errors.iter().all(|error| tacit.fixes(error)[0]["match"] == "same"));
    tacit.text(&["project", "off"]);
    assert!(tacit.fixes(no_queue).is_empty() && !tacit.run_with(&["observe"], ran("ls").to_string()).status.success());
    tacit.enter("app");
    assert!(errors.iter().all(|error| tacit.fixes(error).is_empty()));
    tacit.text(&["verify"]);
}

#[test]
fn what_was_forgotten_or_erased_is_not_learned_again() {
    for flags in [&["--yes"][..], &["--yes", "--erase"]] {
        let tacit = Tacit::by_keyword();
        tacit.learn("a", episode("node a.js", NO_ZOD, "npm i zod"));
        tacit.text(&[&["forget", &tacit.listed(&[])[0]], flags].concat());
        let pass = tacit.learn("b", episode("tsx b.ts", NO_ZOD, "npm i zod"));
        assert_eq!(
            (tacit.texts(), field(&pass["refused"], "objection")),
            (vec![], vec!["restates-forgotten".to_owned()])
        );
        tacit.text(&["verify"]);
    }
}
