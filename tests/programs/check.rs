//! `tacit check`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Tacit, field};

const AGENTS: &str = "# Notes
- Routes are in `src/routes.py`, and the build goes to `dist/app.js`.
- Run `npm run test:unit` and `make lint` before pushing.
- `upload_retries()` returns 3.
- Use `parse_header` for headers, and `upload_timeout` for timeouts.
- We are on `serde` 1.0.
- Name a new test like `src/test_thing.py`, and a module by a noun (e.g. `src/routes.py`).
";
const LIMITS: &str =
    "def upload_retries():\n    return 3\ndef upload_timeout():\n    return 30\ndef parse_header():\n    pass\n";

fn repository(tacit: &Tacit) {
    tacit.repository(&[
        ("AGENTS.md", AGENTS),
        (".gitignore", "dist\n"),
        ("src/routes.py", "ROUTES = []\n"),
        ("src/limits.py", LIMITS),
        ("package.json", r#"{"scripts": {"test:unit": "vitest"}}"#),
        ("Makefile", "lint:\n\truff check\n"),
        ("Cargo.toml", "[dependencies]\nserde = '*'\n"),
        ("Cargo.lock", "[[package]]\nname = \"serde\"\nversion = \"1.0.1\"\n"),
    ]);
}

/// Each as `LINE PROBLEM SUBJECT`.
fn findings(tacit: &Tacit, flags: &[&str]) -> Vec<String> {
    let found = tacit.json_of_failure(&[&["check"], flags].concat())["findings"].take();
    let describe =
        |f: &Value| format!("{} {} {}", f["line"], f["problem"].as_str().unwrap(), f["subject"].as_str().unwrap());
    found.as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn with_no_set_up_it_finds_what_the_code_no_longer_bears_out_and_leaves_nothing_behind() {
    let mut tacit = Tacit::unstarted();
    fs::create_dir(tacit.root.join("tmp")).unwrap();
    tacit.env.insert("TMPDIR", tacit.root.join("tmp").display().to_string());
    repository(&tacit);
    tacit.write("src/limits.py", LIMITS.replace("return 3\n", "return (3)  # why\n").replace("30", "60"));
    assert!(tacit.text(&["check"]).contains("Nothing is out of date"));

    tacit.git(&["mv", "src/routes.py", "src/urls.py"]);
    tacit.write("package.json", r#"{"scripts": {"test:units": "vitest"}}"#);
    tacit.write("Makefile", "check:\n\truff check\n");
    tacit.commit("Rename things");
    tacit.write("src/limits.py", LIMITS.replace("return 3\n", "return 5\n").replace("parse_header", "read_header"));
    tacit.write("Cargo.lock", "[[package]]\nname = \"serde\"\nversion = \"2.0.0\"\n");
    let expected = [
        "2 path-gone src/routes.py",
        "3 script-gone test:unit",
        "3 script-gone lint",
        "4 changed upload_retries",
        "5 symbol-gone parse_header",
        "6 changed serde",
    ];
    assert_eq!(findings(&tacit, &[]), expected);
    let shown = String::from_utf8(tacit.run_with(&["check"], "").stdout).unwrap();
    assert!(
        shown.contains("AGENTS.md:2: `src/routes.py` was renamed to `src/urls.py`")
            && shown.contains("the nearest is `test:units`"),
        "{shown}"
    );
    assert!(!tacit.home.exists() && fs::read_dir(tacit.root.join("tmp")).unwrap().count() == 0);
}

#[test]
fn since_gives_only_what_the_branch_outdates_learnings_included() {
    let tacit = Tacit::by_keyword();
    repository(&tacit);
    let earlier = tacit.remember("Linting is by ruff.", &["--cite", "Makefile#lint"]);
    let later = tacit.remember("An upload may take half a minute.", &["--cite", "src/limits.py#upload_timeout"]);
    tacit.write("Makefile", "check:\n");
    tacit.commit("Drop lint");
    tacit.git(&["switch", "-qc", "feature"]);
    assert_eq!(tacit.json(&["check", "--since", "main"])["ok"], true);

    tacit.write("src/limits.py", LIMITS.replace("30", "60").replace("parse_header", "read_header"));
    tacit.commit("Change");
    assert_eq!(
        findings(&tacit, &["--since", "main"]),
        ["5 symbol-gone parse_header".into(), format!("3 learning-outdated {later}")]
    );
    assert!(findings(&tacit, &[]).concat().contains(&earlier));
    tacit.refuses(&["check", "--since=--output=x"], "no revision", "branch");
    tacit.refuses(&["check", "src"], "not a text", ".md");
}

#[test]
fn a_shallow_clone_says_so_and_finds_what_is_plainly_missing() {
    let mut tacit = Tacit::unstarted();
    repository(&tacit);
    tacit.git(&["rm", "-q", "src/routes.py"]);
    tacit.commit("Remove");
    tacit.git(&["clone", "-q", "--depth=1", &format!("file://{}", tacit.cwd.display()), "../ci"]);
    tacit.enter("ci");
    let found = tacit.json_of_failure(&["check"]);
    assert!(
        field(&found["findings"], "subject") == ["src/routes.py"]
            && found["notices"][0].as_str().unwrap().contains("shallow")
    );
}

#[test]
fn findings_are_written_as_sarif_and_as_annotations() {
    let tacit = Tacit::unstarted();
    tacit.repository(&[("a, b/CLAUDE.md", "See `src/a.py`.\n"), ("src/a.py", "")]);
    fs::remove_file(tacit.cwd.join("src/a.py")).unwrap();
    let written = |format| String::from_utf8(tacit.run_with(&["check", "--format", format], "").stdout).unwrap();
    assert_eq!(written("github"), "::error file=a%2C b/CLAUDE.md,line=1,title=path-gone::`src/a.py` is gone\n");
    let run = serde_json::from_str::<Value>(&written("sarif")).unwrap()["runs"][0].take();
    let place = json!({"artifactLocation": {"uri": "a%2C%20b/CLAUDE.md", "uriBaseId": "%SRCROOT%"}, "region": {"startLine": 1}});
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], place);
    assert!(field(&run["tool"]["driver"]["rules"], "id").contains(&field(&run["results"], "ruleId")[0]));
}

#[test]
fn a_claim_is_compared_with_the_constants_that_its_code_uses() {
    let tacit = Tacit::unstarted();
    let code = "from config import TRIES\ndef upload_retries():\n    return TRIES\n";
    tacit.repository(&[("AGENTS.md", "`upload_retries()` returns 3.\n"), ("a.py", code), ("config.py", "TRIES = 3\n")]);
    tacit.write("config.py", "TRIES = 5\n");
    assert_eq!(findings(&tacit, &[]), ["1 changed upload_retries"]);
    tacit.write("AGENTS.md", "`upload_retries()` returns 5.\n");
    assert_eq!(tacit.json(&["check"])["ok"], true);
}

#[test]
fn a_repository_that_git_cannot_read_is_an_error() {
    let mut tacit = Tacit::unstarted();
    repository(&tacit);
    // Git then takes the repository for another user's.
    tacit.env.insert("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1".into());
    tacit.env.insert("GIT_CONFIG_NOSYSTEM", "1".into());
    tacit.refuses(&["check"], "dubious ownership", "safe.directory");
    tacit.env.remove("GIT_TEST_ASSUME_DIFFERENT_OWNER");

    let path = tacit.env.insert("PATH", tacit.root.join("bin").display().to_string()).unwrap();
    tacit.refuses(&["check"], "cannot be run", "git status");
    tacit.env.insert("PATH", path);

    tacit.write(".git/refs/heads/main", format!("{}\n", "1".repeat(40)));
    tacit.refuses(&["check"], "Git cannot read", "git status");
}

/// What a check that has no findings, and fails, could not look at.
#[track_caller]
fn unchecked(tacit: &Tacit) -> Vec<String> {
    let found = tacit.json_of_failure(&["check"]);
    assert_eq!((&found["ok"], &found["findings"]), (&json!(false), &json!([])));
    assert!(!String::from_utf8(tacit.run_with(&["check"], "").stdout).unwrap().contains("Nothing is out of date"));
    field(&found["unchecked"], "subject")
}

#[test]
fn it_never_passes_for_want_of_looking() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[("lib/a.py", "A = 1\n")]);
    assert!(unchecked(&tacit).is_empty());
    tacit.refuses(&["check"], "nothing to check", "README.md");

    tacit.write("AGENTS.md", "Be brief.\n");
    tacit.write("CLAUDE.md", b"\0\x01");
    std::os::unix::fs::symlink("absent.md", tacit.cwd.join("GEMINI.md")).unwrap();
    assert_eq!(unchecked(&tacit), ["CLAUDE.md", "GEMINI.md"]);
    ["CLAUDE.md", "GEMINI.md"].iter().for_each(|name| fs::remove_file(tacit.cwd.join(name)).unwrap());

    let id = tacit.remember("A is one.", &["--cite", "lib/a.py#A"]);
    tacit.git(&["sparse-checkout", "set", "docs"]);
    assert!(id.starts_with(&unchecked(&tacit)[0]));
    tacit.git(&["sparse-checkout", "disable"]);
    assert_eq!(tacit.json(&["check"])["ok"], true);

    tacit.text(&["stop"]);
    assert_eq!(unchecked(&tacit), ["the learnings"]);
    assert_eq!(tacit.json(&["check", "AGENTS.md"])["ok"], true);
}

#[test]
fn a_clone_without_the_history_that_a_claim_needs_does_not_pass() {
    let mut tacit = Tacit::unstarted();
    repository(&tacit);
    tacit.write("AGENTS.md", format!("{AGENTS}- Be brief.\n"));
    tacit.write("src/limits.py", LIMITS.replace("return 3\n", "return 5\n"));
    tacit.commit("Retry more");
    tacit.git(&["config", "uploadpack.allowFilter", "true"]);
    let origin = format!("file://{}", tacit.cwd.display());
    for (clone, option) in [("shallow", "--depth=1"), ("partial", "--filter=blob:none")] {
        tacit.git(&["clone", "-q", option, &origin, &format!("../{clone}")]);
        tacit.enter(clone);
        assert_eq!(unchecked(&tacit), ["AGENTS.md"], "{clone}");
    }
}

#[test]
fn an_instruction_file_is_checked_behind_a_link_and_though_it_is_ignored() {
    let tacit = Tacit::unstarted();
    std::os::unix::fs::symlink("docs/guide.md", tacit.cwd.join("CLAUDE.md")).unwrap();
    tacit.repository(&[("docs/guide.md", "See `src/a.py`.\n"), ("AGENTS.md", "See `src/a.py`.\n"), ("src/a.py", "")]);
    tacit.write(".gitignore", "AGENTS.md\n");
    fs::remove_file(tacit.cwd.join("src/a.py")).unwrap();
    assert_eq!(field(&tacit.json_of_failure(&["check"])["findings"], "path"), ["AGENTS.md", "docs/guide.md"]);
}

#[test]
fn many_names_are_judged_as_a_few_are() {
    let tacit = Tacit::unstarted();
    let functions =
        |range: std::ops::Range<u8>| range.map(|n| format!("def step_{n}():\n    pass\n")).collect::<String>();
    let lines: String = (0..60).map(|n| format!("- Use `step_{n}` for that.\n")).collect();
    tacit.repository(&[
        ("AGENTS.md", &lines),
        ("a.py", &functions(0..20)),
        ("b.py", &functions(20..30)),
        ("c.py", &functions(30..50)),
    ]);
    tacit.write("a.py", "");
    fs::remove_file(tacit.cwd.join("c.py")).unwrap();
    let gone = (0..20).chain(30..50).map(|n| format!("{} symbol-gone step_{n}", n + 1));
    assert_eq!(findings(&tacit, &[]), gone.collect::<Vec<_>>());
}
