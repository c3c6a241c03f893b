//! Named anchors, moves, anchors that nobody asked for, and confirming. `tacit-syntax` tests what counts as a change.

use std::fs;

use serde_json::{Value, json};

use crate::support::{NONE, Tacit, eventually, field};

const LIMITS: &str = "def retries():\n    return 3\n\n\ndef timeout():\n    return 30\n";
const CLAIM: &str = "Uploads are retried three times.";

fn cited(citation: &str) -> (Tacit, String) {
    let tacit = Tacit::by_keyword().patient();
    tacit.repository(&[("limits.py", LIMITS), ("other.py", "def other():\n    pass\n")]);
    let id = tacit.remember(CLAIM, &["--cite", citation]);
    (tacit, id)
}

/// Each anchor as `CITATION FRESHNESS`.
fn anchors(tacit: &Tacit, id: &str) -> Vec<String> {
    let cites = &tacit.json(&["why", id])["cites"];
    field(cites, "citation")
        .iter()
        .zip(field(cites, "freshness"))
        .map(|(citation, now)| format!("{citation} {now}"))
        .collect()
}

fn change(tacit: &Tacit, id: &str) -> Value {
    tacit.json(&["why", id])["evidence"].as_array().unwrap().iter().find(|piece| piece["type"] == "anchor").unwrap()["change"].clone()
}

#[test]
fn a_symbol_is_followed_to_another_file_and_watched_there() {
    let (tacit, id) = cited("limits.py#retries");
    tacit.write("limits.py", "def timeout():\n    return 60\n");
    assert_eq!(anchors(&tacit, &id), ["limits.py#retries withdrawn"]);
    tacit.write("net/policy.py", "class Policy:\n    def retries():\n        return 3  # as before\n");
    assert_eq!(anchors(&tacit, &id), ["net/policy.py#Policy.retries fresh"]);
    tacit.chat("claude", "one").touched("Read", "net/policy.py").gives(&[CLAIM], &[]);

    tacit.write("net/policy.py", "def retries():\n    return 3\n");
    tacit.commit("Move it");
    tacit.text(&["hook", "git"]);
    let last_verdict =
        || tacit.events().iter().rev().find_map(|event| event["learnings"][&id].as_str().map(String::from));
    eventually("the move is recorded", || last_verdict().is_none_or(|verdict| verdict == "fresh"));
    tacit.write("net/policy.py", "def retries():\n    return 4\n");
    eventually("the change is recorded", || last_verdict().is_some_and(|verdict| verdict == "stale"));
    assert_eq!(anchors(&tacit, &id), ["net/policy.py#retries stale"]);
}

#[test]
fn a_renamed_file_is_followed() {
    for citation in ["limits.py", "limits.py:1-2", "limits.py#retries"] {
        let (tacit, id) = cited(citation);
        (0..30).for_each(|n| tacit.write(&format!("added{n}.py"), format!("def retries_{n}():\n    return {n}\n")));
        tacit.git(&["mv", "limits.py", "bounds.py"]);
        assert_eq!(anchors(&tacit, &id), [format!("{} fresh", citation.replace("limits", "bounds"))]);
    }
}

#[test]
fn a_twin_that_was_always_there_or_is_ignored_does_not_vouch_for_it() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[("a.py", LIMITS), ("b.py", LIMITS), (".gitignore", "build\n")]);
    let id = tacit.remember(CLAIM, &["--cite", "a.py#retries"]);
    tacit.write("b.py", format!("import os\n{LIMITS}"));
    tacit.write("build/a.py", LIMITS);
    fs::remove_file(tacit.cwd.join("a.py")).unwrap();
    assert_eq!(tacit.freshness(&id), "withdrawn");
}

#[test]
fn a_file_that_cannot_be_parsed_is_never_fresh_by_default() {
    let (tacit, id) = cited("limits.py#retries");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let huge = format!("{LIMITS}{}", "x = 1\n".repeat(400_000));
    let broken: [&[u8]; 6] = [
        b"",
        b"def retries():\n    ret",
        b"\0\x01\xff",
        b"def retries(:\n    return 3\n",
        huge.as_bytes(),
        &utf16("def retries():\n    return 4\n"),
    ];
    for content in broken {
        tacit.write("limits.py", content);
        assert_ne!(tacit.freshness(&id), "fresh");
    }
    tacit.write("limits.py", utf16(LIMITS));
    assert_eq!(tacit.freshness(&id), "fresh");
}

#[test]
fn a_name_that_is_unknown_or_ambiguous_is_refused_with_the_choices() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[
        ("src/a.py", "class A:\n  def run(): pass\nclass B:\n  def run(): pass\ndef backoff(): pass\n"),
        ("a.json", "{"),
        ("a.txt", "a"),
    ]);
    let refuses = |citation, cause, hint| tacit.refuses(&["remember", CLAIM, "--cite", citation], cause, hint);
    refuses("src/a.py#run", "`A.run` or `B.run`", "one of those");
    refuses("src/a.py#backof", "the nearest is `backoff`", "cite a symbol");
    refuses("a.py#run", "the nearest is `src/a.py`", "path");
    refuses("a.json#key", "does not parse", "lines");
    refuses("a.txt#key", "this type of file", "lines");
}

#[test]
fn a_learning_is_anchored_to_what_it_names_as_narrowly_as_its_claim() {
    let tacit = Tacit::by_keyword();
    let lock =
        "[[package]]\nname = \"serde\"\nversion = \"1.0.1\"\n[[package]]\nname = \"time\"\nversion = \"0.3.0\"\n";
    tacit.repository(&[
        ("src/billing.py", "MAX_RETRIES = 3\ndef charge_card():\n    pass\n"),
        ("a/util.py", "def helper_one(): pass\n"),
        ("b/util.py", "def helper_one(): pass\n"),
        ("package.json", r#"{"scripts": {"test": "vitest", "gen:api": "orval"}}"#),
        ("Cargo.toml", "[dependencies]\nserde = '1'\n"),
        ("Cargo.lock", lock),
    ]);
    let cases = [
        ("Ask before touching billing.py.", "src/billing.py existence"),
        ("billing.py rounds half up.", "src/billing.py content"),
        ("billing.py sets MAX_RETRIES to 3.", "src/billing.py#MAX_RETRIES content, src/billing.py existence"),
        ("Never call `charge_card()` from a test.", "src/billing.py#charge_card existence"),
        ("`npm test` runs Vitest.", "package.json#scripts.test content"),
        ("Always run `npm run gen:api` after changing a route.", "package.json#scripts.gen:api existence"),
        ("We are on serde 1.0.", "Cargo.lock#serde content"),
        ("Always run `npm test` and read package.json first.", ""),
        ("util.py has helper_one, and the build is on time.", ""),
    ];
    for (text, expected) in cases {
        let kept = tacit.json(&["remember", text]);
        let named: Vec<_> = field(&kept["cites"], "citation")
            .iter()
            .zip(field(&kept["cites"], "tie"))
            .map(|(at, tie)| format!("{at} {tie}"))
            .collect();
        assert_eq!((named.join(", ").as_str(), &kept["reach"]), (expected, &json!("everywhere")), "{text}");
    }

    tacit.write("src/billing.py", "MAX_RETRIES = 3\ndef charge_card():\n    return 1\n");
    let stale = || field(&tacit.json(&["list", "--stale"])["learnings"], "text");
    assert_eq!(stale(), ["billing.py rounds half up."]);
    fs::rename(tacit.cwd.join("src"), tacit.cwd.join("app")).unwrap();
    assert_eq!(stale(), ["billing.py rounds half up."]);
    fs::remove_dir_all(tacit.cwd.join("app")).unwrap();
    assert_eq!(stale().len(), 4);
}

#[test]
fn new_words_are_anchored_to_what_they_name() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[("limits.py", LIMITS)]);
    let id = tacit.remember("`retries()` returns 3.", &[]);
    tacit.json(&["edit", &id, "--text", "`timeout()` returns 30."]);
    assert_eq!(anchors(&tacit, &id), ["limits.py#timeout fresh"]);
}

#[test]
fn why_shows_the_diff_and_the_commit_with_secrets_masked() {
    let (tacit, id) = cited("limits.py#retries");
    let token = format!("ghp_{}", "Zq8".repeat(12));
    tacit.write("limits.py", LIMITS.replace("30", "31"));
    tacit.commit("Wait longer");
    tacit.write("limits.py", LIMITS.replace("return 3\n", &format!("return ask('{token}')\n")));
    assert_eq!(change(&tacit, &id)["uncommitted"], true);
    tacit.commit("Ask the server");
    tacit.write("limits.py", fs::read_to_string(tacit.cwd.join("limits.py")).unwrap() + "x = 1\n");
    tacit.commit("Add x");
    assert_eq!(change(&tacit, &id)["commit"]["subject"], "Ask the server");
    let shown = tacit.text(&["why", &id]);
    assert!(
        shown.contains("-    return 3") && shown.contains("+    return ask(") && shown.contains("\"Ask the server\""),
        "{shown}"
    );
    assert!(shown.contains("tacit confirm") && !shown.contains(&token));
}

#[test]
fn confirming_accepts_both_versions_and_revising_only_the_new() {
    for citation in ["limits.py#retries", "limits.py:1-2", "limits.py"] {
        let (tacit, id) = cited(citation);
        let logged = format!("import log\n\n{}", LIMITS.replace("    return 3\n", "    log.note()\n    return 3\n"));
        tacit.write("limits.py", &logged);
        assert_eq!(tacit.freshness(&id), "stale");
        assert_eq!(tacit.json(&["confirm", &id])["freshness"], "fresh");
        tacit.write("limits.py", LIMITS);
        assert_eq!(tacit.freshness(&id), "fresh");

        tacit.write("limits.py", logged.replace("return 3\n", "return 5\n"));
        assert_eq!(
            tacit.json(&["confirm", &id, "--text", "Uploads are retried five times."])["freshness"],
            "fresh",
            "{citation}"
        );
        tacit.write("limits.py", LIMITS);
        assert_eq!(tacit.freshness(&id), "stale");
        fs::remove_file(tacit.cwd.join("limits.py")).unwrap();
        tacit.refuses(&["confirm", &id], "is gone", "--cite");
    }
}

#[test]
fn what_was_learned_on_an_unmerged_branch_is_quiet_elsewhere() {
    let (tacit, on_main) = cited("limits.py#retries");
    tacit.git(&["switch", "-qc", "feature"]);
    tacit.write("limits.py", LIMITS.replace("return 3\n", "return 9\n"));
    let on_feature = tacit.remember("Uploads are retried nine times.", &["--cite", "limits.py#retries"]);
    tacit.commit("Retry more");
    let recalled = |list| tacit.recalled(list, "how many times are uploads retried?");
    assert_eq!([recalled("references"), recalled("outdated")], [[on_feature.clone()], [on_main.clone()]]);

    tacit.git(&["switch", "-q", "main"]);
    assert_eq!((recalled("references"), recalled("outdated")), (vec![on_main], vec![]));
    assert_eq!(change(&tacit, &on_feature)["unmerged_branch"], "feature");
    assert_eq!(tacit.json(&["check"])["findings"], json!([]));

    tacit.git(&["merge", "-q", "feature"]);
    tacit.write("limits.py", LIMITS.replace("return 3\n", "return 1\n"));
    assert!(recalled("references") == NONE && recalled("outdated").contains(&on_feature));
}

#[test]
fn a_fix_that_runs_the_projects_own_script_goes_with_it() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[("scripts/gen_stubs.sh", "true\n")]);
    let error = "ModuleNotFoundError: No module named 'stubs'";
    tacit.learn("one", crate::support::episodes::episode("python main.py", error, "./scripts/gen_stubs.sh"));
    tacit.write("scripts/gen_stubs.sh", "false\n");
    assert_eq!(tacit.fixes(error).len(), 0);
    tacit.write("scripts/gen_stubs.sh", "true\n");
    assert_eq!(tacit.fixes(error).len(), 1);
    fs::remove_file(tacit.cwd.join("scripts/gen_stubs.sh")).unwrap();
    assert_eq!(tacit.fixes(error).len(), 0);
}

#[test]
fn what_was_merged_by_a_squash_or_a_rebase_is_outdated_by_a_later_change() {
    let merges: [&[&[&str]]; 3] = [
        &[&["merge", "-q", "--squash", "feature"], &["commit", "-qm", "Squash"]],
        &[&["cherry-pick", "main..feature"]],
        &[
            &["merge", "-q", "--squash", "feature"],
            &["commit", "-qm", "Squash"],
            &["branch", "-qD", "feature"],
            &["reflog", "expire", "--expire=now", "--all"],
            &["gc", "-q", "--prune=now"],
        ],
    ];
    for merge in merges {
        let tacit = Tacit::by_keyword();
        tacit.repository(&[("limits.py", LIMITS), ("AGENTS.md", "Be brief.\n")]);
        tacit.git(&["switch", "-qc", "feature"]);
        tacit.write("limits.py", LIMITS.replace("return 3\n", "return 9\n"));
        tacit.commit("Retry more");
        let id = tacit.remember("Uploads are retried nine times.", &["--cite", "limits.py#retries"]);
        tacit.git(&["switch", "-q", "main"]);
        tacit.commit("Meanwhile");
        tacit.git(&["tag", "before"]);
        assert_eq!(tacit.json(&["check"])["ok"], true);

        merge.iter().for_each(|step| tacit.git(step));
        assert_eq!(tacit.freshness(&id), "fresh");
        tacit.write("limits.py", LIMITS.replace("return 3\n", "return 1\n"));
        tacit.commit("Retry less");
        assert_eq!(tacit.recalled("outdated", "how many times are uploads retried?"), [&*id]);
        for check in [&["check"][..], &["check", "--since", "before"]] {
            assert_eq!(field(&tacit.json_of_failure(check)["findings"], "subject"), [&*id]);
        }
        assert!(merge.len() > 2 || change(&tacit, &id)["commit"]["subject"] == "Retry less");
    }
}

#[test]
fn what_its_own_branch_changed_again_is_outdated_once_that_is_squashed() {
    let (tacit, _) = cited("limits.py#timeout");
    tacit.git(&["switch", "-qc", "feature"]);
    tacit.write("limits.py", LIMITS.replace("return 3\n", "return 9\n"));
    tacit.commit("Retry more");
    let id = tacit.remember("Uploads are retried nine times.", &["--cite", "limits.py#retries"]);
    tacit.write("limits.py", LIMITS.replace("return 3\n", "return 7\n"));
    tacit.commit("Not that much");
    tacit.git(&["switch", "-q", "main"]);
    assert_eq!(tacit.json(&["check"])["ok"], true);
    tacit.git(&["merge", "-q", "--squash", "feature"]);
    tacit.commit("Squash");
    assert_eq!(field(&tacit.json_of_failure(&["check"])["findings"], "subject"), [id]);
}

#[test]
fn a_changed_constant_is_shown_with_its_commit_and_can_be_confirmed() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[
        ("limits.py", "from config import TRIES\ndef retries():\n    return TRIES\n"),
        ("config.py", "TRIES = 3\n"),
    ]);
    let id = tacit.remember(CLAIM, &["--cite", "limits.py#retries"]);
    tacit.write("config.py", "TRIES = 4\n");
    tacit.commit("Try harder");
    tacit.commit("Later");
    let change = change(&tacit, &id);
    assert_eq!(change["diff"], "@@ `TRIES` in config.py @@\n-TRIES = 3\n+TRIES = 4\n");
    assert_eq!(change["commit"]["subject"], "Try harder");
    assert!(field(&tacit.json_of_failure(&["check"])["findings"], "message")[0].starts_with("`TRIES` in config.py"));

    tacit.json(&["confirm", &id]);
    for (tries, expected) in [(3, "fresh"), (4, "fresh"), (5, "stale")] {
        tacit.write("config.py", format!("TRIES = {tries}\n"));
        assert_eq!(tacit.freshness(&id), expected);
    }
}

#[test]
fn what_is_gone_is_cited_anew() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[("limits.py", LIMITS), ("other.py", "X = 1\n")]);
    let id = tacit.remember(CLAIM, &["--cite", "limits.py#retries", "--cite", "other.py#X"]);
    tacit.write("limits.py", "");
    tacit.write("other.py", "X = 2\n");
    tacit.write("policy.py", "def attempts():\n    return 5\n");
    let reword = ["confirm", &id, "--text", "Uploads are tried five times."];
    tacit.refuses(&reword, "is gone", "--cite PATH#NAME");
    tacit.refuses(&[&reword[..], &["--cite", "policy.py#attemps"]].concat(), "the nearest is `attempts`", "cite");
    assert_eq!(tacit.texts(), [CLAIM]);
    tacit.json(&[&reword[..], &["--cite", "policy.py#attempts"]].concat());
    assert_eq!(anchors(&tacit, &id), ["other.py#X fresh", "policy.py#attempts fresh"]);
    assert_eq!(tacit.texts(), ["Uploads are tried five times."]);
}
