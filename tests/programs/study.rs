//! Learning from documents.

use std::fs;

use serde_json::{Value, json};

use crate::support::terminal::Terminal;
use crate::support::{NONE, Tacit, eventually, field};

const AGENTS: &str = "# AGENTS.md\n\n## Uploads\n\n- `upload_retries()` returns 3 on a slow network.\n- Never push straight to the main branch.\n";
const RETRIES: &str = "Uploads: `upload_retries()` returns 3 on a slow network.";
const CODE: &str = "def upload_retries():\n    return 3\n";

fn studied() -> Tacit {
    let tacit = Tacit::by_keyword().patient();
    tacit.repository(&[("AGENTS.md", AGENTS), ("limits.py", CODE)]);
    assert_eq!(tacit.json(&["study"])["learned"], 2);
    tacit
}

fn saying(tacit: &Tacit, words: &str) -> Value {
    let all = tacit.json(&["list"])["learnings"].take();
    all.as_array()
        .unwrap()
        .iter()
        .find(|learning| learning["text"].as_str().unwrap().contains(words))
        .cloned()
        .unwrap_or_default()
}

/// One page with one line of text.
fn pdf(text: &str) -> String {
    let stream = format!("BT /F1 12 Tf 72 700 Td ({text}) Tj ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".into(),
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>".into(),
        format!("<< /Length {} >>\nstream\n{stream}\nendstream", stream.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len())
}

#[test]
fn a_passage_is_anchored_to_its_words_and_to_the_code_that_it_names() {
    let tacit = studied();
    let learning = saying(&tacit, "upload_retries");
    assert_eq!([&learning["text"], &learning["tier"], &learning["reach"]], [RETRIES, "know-how", "project"]);
    assert_eq!(field(&learning["cites"], "citation"), ["AGENTS.md:5", "limits.py#upload_retries"]);
    tacit.write("AGENTS.md", AGENTS.replace("- ", "\n* ").replace("a slow", "a\n  slow"));
    assert_eq!(tacit.listed(&["--stale"]), NONE);

    // That the document still says it does not make it true again.
    tacit.write("limits.py", CODE.replace('3', "5"));
    assert_eq!(tacit.json(&["study"])["known"], 2);
    assert_eq!(saying(&tacit, "upload_retries")["freshness"], "stale");
}

#[test]
fn a_document_reads_the_same_however_it_was_saved() {
    let tacit = studied();
    for saved in [
        AGENTS.replace('\n', "\r\n"),
        AGENTS.replace('\n', "\r"),
        AGENTS.replace("- ", "-\u{a0}"),
        format!("\u{feff}{AGENTS}"),
    ] {
        tacit.write("AGENTS.md", &saved);
        assert_eq!(tacit.json(&["study"])["known"], 2, "{saved:?}");
    }
}

#[test]
fn an_instruction_is_offered_as_a_rule_and_never_made_one_unasked() {
    let tacit = studied();
    tacit.json(&["curate"]);
    assert_eq!(tacit.listed(&["--rules"]), NONE);
    let reviews = tacit.json(&["review"])["reviews"].take();
    assert_eq!(field(&reviews, "concern"), ["instruction"]);
    tacit.chat("claude", "one").say("hello").is_silent();

    assert_eq!(tacit.json(&["study", "--accept-rules"])["rules"], 1);
    assert_eq!(saying(&tacit, "Never push")["tier"], "preference");
    tacit.chat("claude", "two").say("hello").gives(&["Never push"], &[]);
}

#[test]
fn init_offers_to_study_and_a_person_picks_the_rules() {
    let tacit = Tacit::unstarted();
    tacit.repository(&[("AGENTS.md", AGENTS)]);
    let mut terminal = Terminal::run(tacit.command(&["init", "--model", "none", "--enable", "use"]));
    terminal.answer("[y/N]", "y\n");
    assert!(terminal.answer("Do these?", "y\n").contains("AGENTS.md"));
    assert!(terminal.finish().0 && tacit.texts().len() == 2);

    tacit.write("notes.md", "Always sign the release tags.\n\nNever deploy on a Friday.\n");
    let mut terminal = Terminal::run(tacit.command(&["study", "notes.md"]));
    terminal.answer("Friday", " \n");
    assert!(terminal.finish().0);
    assert_eq!(field(&tacit.json(&["list", "--rules"])["learnings"], "text"), ["notes: Always sign the release tags."]);
}

#[test]
fn a_changed_or_new_document_is_studied_again_and_a_branch_keeps_its_own() {
    let tacit = studied();
    let first = saying(&tacit, "slow network")["id"].as_str().unwrap().to_owned();
    tacit.git(&["switch", "-qc", "feature"]);
    tacit.write("AGENTS.md", AGENTS.replace("slow", "mobile"));
    tacit.write(".cursor/rules/web.mdc", "---\nglobs: web/**/*.{ts,tsx}\n---\nComponents are plain functions.\n");
    eventually("both are learned", || tacit.texts().len() == 4);
    assert_eq!(saying(&tacit, "Components")["paths"], json!(["web/**/*.{ts,tsx}"]));
    let context = tacit.json(&["recall", "what does upload_retries return?"]);
    assert!(context["references"].as_array().unwrap().len() == 1 && context["outdated"] == json!([]), "{context}");
    assert_eq!(tacit.json(&["why", &first])["status"], "active");

    tacit.commit("Reword");
    tacit.git(&["branch", "-qD", "main"]);
    tacit.text(&["hook", "git"]);
    eventually("what no branch says is retired", || tacit.json(&["why", &first])["status"] == "superseded");
    tacit.write("AGENTS.md", AGENTS);
    eventually("it comes back with its words", || tacit.json(&["why", &first])["status"] == "active");
    tacit.json(&["verify"]);
}

#[test]
fn what_a_person_removed_stays_removed() {
    let tacit = studied();
    tacit.json(&["forget", saying(&tacit, "Never push")["id"].as_str().unwrap(), "--yes"]);
    tacit.json(&["forget", saying(&tacit, "slow network")["id"].as_str().unwrap(), "--erase", "--yes"]);
    assert_eq!(tacit.json(&["study"])["learned"], 0);
    assert!(tacit.texts().is_empty() && tacit.files_holding("slow network").is_empty());
}

#[test]
fn an_agent_is_not_sent_what_it_loads_itself_until_that_is_out_of_date() {
    let tacit = studied();
    let ask = |agent, conversation| tacit.chat(agent, conversation).say("what does upload_retries return?");
    ask("codex", "one").is_silent();
    ask("claude", "one").gives(&[RETRIES], &[]);
    tacit.write("CLAUDE.md", "@AGENTS.md\n");
    ask("claude", "two").is_silent();

    tacit.write("GEMINI.md", AGENTS);
    tacit.json(&["study"]);
    ask("gemini", "one").is_silent();
    assert_eq!(tacit.recalled("references", "what does upload_retries return?").len(), 1);

    tacit.write("limits.py", CODE.replace('3', "5"));
    ask("codex", "two").gives(&["No longer known to hold", "limits.py#upload_retries has changed"], &[]);
}

#[test]
fn a_passage_that_the_agent_never_gets_to_is_sent() {
    let tacit = studied();
    let ask = |agent, conversation| tacit.chat(agent, conversation).say("what does upload_retries return?");
    for (conversation, claude) in [("comma", "See @AGENTS.md, then start.\n"), ("fence", "```\n@AGENTS.md\n```\n")] {
        tacit.write("CLAUDE.md", claude);
        ask("claude", conversation).gives(&[RETRIES], &[]);
    }
    let padding = format!("<!-- {} -->\n\n", "x".repeat(32 << 10));
    tacit.write("AGENTS.md", format!("{AGENTS}\n{padding}"));
    ask("codex", "before").is_silent();
    tacit.write("AGENTS.md", format!("{padding}{AGENTS}"));
    ask("codex", "past").gives(&[RETRIES], &[]);
    tacit.write("AGENTS.md", AGENTS);
    tacit.write("AGENTS.override.md", "\n");
    ask("codex", "overridden").gives(&[RETRIES], &[]);
}

#[test]
fn a_rules_reach_is_read_as_yaml_and_a_skill_gives_no_rules() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[
        (".claude/rules/a.md", "---\npaths:\n  - a/** # one\n  # - b/**\n  - c/**\n---\nHandlers return a result.\n"),
        (".claude/rules/b.md", "---\npaths: [\n  'd/**',\n  'e/**'\n]\n---\nWorkers share one queue.\n"),
        (".claude/skills/ship/SKILL.md", "---\nname: ship\n---\nNever tag a release on a Friday.\n"),
    ]);
    tacit.json(&["study", "--accept-rules"]);
    assert_eq!(saying(&tacit, "Handlers")["paths"], json!(["a/**", "c/**"]));
    assert_eq!(saying(&tacit, "Workers")["paths"], json!(["d/**", "e/**"]));
    let skill = saying(&tacit, "Friday");
    assert_eq!([&skill["text"], &skill["kind"]], ["ship: Never tag a release on a Friday.", "fact"]);
}

#[test]
fn only_the_usual_documents_and_what_still_holds_in_them_are_studied() {
    let tacit = Tacit::unstarted();
    tacit.repository(&[
        ("README.md", "# Heron\n\nHeron uploads photos to the archive.\n"),
        ("api/CLAUDE.md", "Handlers return a typed result.\n\nRoutes are listed in `api/routes.py` by hand.\n"),
        ("api/routes.py", ""),
        (
            "docs/adr/1-queue.md",
            "# 1. Use one queue\n\n## Status\n\nAccepted\n\n## Decision\n\nAll jobs share one queue.\n",
        ),
        (
            "docs/adr/0-cron.md",
            "# 0. Use cron\n\n## Status\n\nSuperseded by 1\n\n## Decision\n\nAll jobs run from cron.\n",
        ),
        ("docs/guide.md", "This is not one of the usual ones.\n"),
        (".gitignore", "out\n"),
    ]);
    tacit.write("out/README.md", "This one is generated, and ignored.\n");
    fs::remove_file(tacit.cwd.join("api/routes.py")).unwrap();
    tacit.json(&["init", "--yes", "--study"]);
    let expected = [
        "Heron: Heron uploads photos to the archive.",
        "api: Handlers return a typed result.",
        "Use one queue › Decision: All jobs share one queue.",
    ];
    assert_eq!(tacit.texts(), expected);
    assert_eq!(saying(&tacit, "Handlers")["paths"], json!(["api/**"]));
}

#[test]
fn a_folder_of_notes_is_kept_up_with_and_a_bad_file_in_it_is_named() {
    let mut tacit = Tacit::by_keyword();
    tacit.enter("notes");
    let token = format!("ghp_{}", "Zq8".repeat(12));
    let utf16: Vec<u8> =
        "\u{feff}The oven runs ten degrees hot.\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    tacit.write("oven.txt", utf16);
    tacit.write("keys.md", format!("The deploy key is {token} for now.\n"));
    tacit.write("kiln.pdf", pdf("The kiln needs two hours to cool."));
    tacit.write("broken.pdf", "%PDF-1.4\nnothing");
    tacit.write("binary.txt", b"\0\x01");
    tacit.enter("app");
    let report = tacit.json(&["study", "../notes", "--everywhere"]);
    let problems: Vec<_> = report["documents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|d| d["problem"].is_string())
        .map(|d| &d["path"])
        .collect();
    assert_eq!((problems, &report["learned"]), (vec![&json!("binary.txt"), &json!("broken.pdf")], &json!(3)));
    assert!(tacit.text(&["recall", "how long does the kiln need to cool?"]).contains("kiln.pdf#page=1"));
    assert!(tacit.files_holding(&token).is_empty());

    tacit.write("../notes/kiln.pdf", pdf("The kiln needs six hours to cool."));
    assert!(!tacit.text(&["recall", "how long does the kiln need to cool?"]).contains("two hours"));
    tacit.write("../notes/glaze/blue.md", "The blue glaze needs three coats.\n");
    fs::remove_file(tacit.root.join("notes/oven.txt")).unwrap();
    let has = |words| tacit.texts().concat().contains(words);
    eventually("it has caught up", || has("six hours") && has("three coats") && !has("two hours") && !has("oven"));

    tacit.refuses(&["study", "../notes/broken.pdf"], "nothing could be studied", "reason");
    tacit.refuses(&["study", "absent.md"], "no file", "path");
    tacit.refuses(&["study"], "in no repository", "folder");
}

#[test]
fn what_check_finds_in_a_document_is_never_served_as_fresh() {
    let tacit = Tacit::by_keyword();
    let guide = "Seed the database with `npm run seed` first.\n\nShip it with `npm run ship` afterwards.\n\n\
                 `upload_retries()` returns 3 on a slow network.\n\nThe staging host is called heron.\n";
    let scripts = r#"{"scripts": {"seed": "node seed.js"}}"#;
    tacit.repository(&[("docs/guide.md", guide), ("package.json", scripts), ("limits.py", CODE)]);
    tacit.write("package.json", r#"{"scripts": {}}"#);
    tacit.write("limits.py", CODE.replace('3', "5"));
    tacit.commit("Change");
    assert_eq!(tacit.json(&["study", "docs"])["documents"][0]["outdated"], 3);
    assert_eq!(tacit.texts(), ["guide: The staging host is called heron."]);
    for check in [&["check"][..], &["check", "docs"]] {
        assert_eq!(field(&tacit.json_of_failure(check)["findings"], "subject"), ["seed", "ship", "upload_retries"]);
    }

    tacit.write("package.json", scripts);
    tacit.commit("Seed again");
    eventually("what holds again is learned", || tacit.texts().concat().contains("npm run seed"));
}

#[test]
fn check_fails_for_as_long_as_hooks_call_a_passage_outdated() {
    let tacit = studied();
    let id = saying(&tacit, "upload_retries")["id"].as_str().unwrap().to_owned();
    let problems = |check: &[&str]| field(&tacit.json_of_failure(check)["findings"], "problem");
    // The line alone gives no ground for a finding, since the function has only been added to.
    tacit.write("limits.py", CODE.replace("    return", "    wait()\n    return"));
    assert_eq!([problems(&["check"]), problems(&["check", "AGENTS.md"])], [["learning-outdated"]; 2]);
    tacit.write("limits.py", CODE.replace('3', "1 + 2"));
    assert_eq!(problems(&["check"]), ["changed"]);

    tacit.json(&["confirm", &id]);
    assert_eq!(tacit.json(&["study"])["known"], 2);
    assert_eq!((tacit.freshness(&id), &tacit.json(&["check"])["ok"]), ("fresh".into(), &json!(true)));
}

#[test]
fn a_known_passage_is_set_aside_if_check_finds_what_no_anchor_of_it_sees() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[("AGENTS.md", "Ship it with `npm run ship` afterwards.\n")]);
    assert_eq!(tacit.json(&["study"])["learned"], 1);
    tacit.write("package.json", r#"{"scripts": {}}"#);
    tacit.json(&["study"]);
    assert_eq!(tacit.texts(), NONE);
}

#[test]
fn a_conflicted_cherry_pick_or_revert_is_waited_out_however_references_are_kept() {
    for (format, operation) in [("files", "cherry-pick"), ("reftable", "cherry-pick"), ("reftable", "revert")] {
        let tacit = Tacit::by_keyword();
        let say = |host: &str| tacit.write("AGENTS.md", format!("The staging host is called {host}.\n"));
        tacit.git(&["init", "-q", "-b", "main", &format!("--ref-format={format}")]);
        for host in ["heron", "egret", "stork"] {
            say(host);
            tacit.commit(host);
        }
        tacit.json(&["study"]);
        let identity = ["-c", "user.name=Tacit", "-c", "user.email=tacit@example.test"];
        assert!(!tacit.program("git").args(identity).args([operation, "HEAD~"]).output().unwrap().status.success());
        tacit.refuses(&["study"], "nothing could be studied", "reason");

        // A change in another checkout is studied after this one's turn has come.
        say("crane");
        tacit.write("../notes/a.md", "The oven runs ten degrees hot.\n");
        tacit.json(&["study", "../notes"]);
        tacit.write("../notes/a.md", "The oven runs five degrees hot.\n");
        eventually("the note is studied again", || tacit.texts().concat().contains("five degrees"));
        assert!(!tacit.texts().concat().contains("crane"), "{format} {operation}");
        tacit.commit("Settle");
        eventually("the outcome is studied", || tacit.texts().concat().contains("crane"));
    }
}

#[tokio::test]
async fn one_document_is_left_out_of_a_study_until_it_is_named_again() {
    let tacit = Tacit::by_keyword();
    let says = |animal: &str| format!("# App\n\nThe {animal} service is released on Tuesdays from the main branch.\n");
    tacit.repository(&[("README.md", &says("okapi")), ("web/README.md", &says("wombat"))]);
    tacit.text(&["study"]);
    tacit.text(&["study", "--stop", "README.md"]);
    tacit.write("README.md", says("tapir"));
    tacit.write("web/README.md", says("quokka"));
    tacit.text(&["study"]);
    let knows = |animal| tacit.texts().iter().any(|text| text.contains(animal));
    assert_eq!(["okapi", "tapir", "quokka"].map(knows), [true, false, true]);

    let (client, request) = (tacit.client(tacit_api::Identity::PERSON).await, tacit_api::v1::ListDocumentsRequest {});
    let documents = client.sources().list_documents(request).await.unwrap().into_inner().documents;
    let studied = Vec::from_iter(documents.iter().map(|document| (document.path.as_str(), document.studied)));
    assert_eq!(studied, [("README.md", false), ("web/README.md", true)]);
    tacit.text(&["study", "README.md"]);
    assert!(knows("tapir"));
}
