//! `import --from`.

use serde_json::{Value, json};
use tacit_api::Identity;
use tacit_api::v1::{Reach, ReachKind, RememberRequest, Statement};

use crate::support::{NONE, Tacit, field};

fn sorted_texts(tacit: &Tacit) -> Vec<String> {
    let mut texts = tacit.texts();
    texts.sort();
    texts
}

#[test]
fn mem0s_memories_come_in_once_as_know_how_and_its_rules_wait() {
    let tacit = Tacit::by_keyword();
    let memories = [
        json!({"id": "a", "memory": "Works on billing", "created_at": "2025-03-07T10:00:00.123456-08:00", "updated_at": null}),
        json!({"id": "b", "memory": "Always use tabs", "hash": "0f", "metadata": {"x": 1}, "user_id": "u"}),
    ];
    let lines: String = memories.iter().map(|memory| format!("{memory}\n")).collect();
    let wrapped = json!({"count": 2, "results": memories});
    for (n, file) in
        [wrapped.to_string(), format!("{wrapped:#}"), json!(memories).to_string(), lines].into_iter().enumerate()
    {
        let taken = tacit.json_with(&["import", "--from", "mem0", "-"], file);
        assert_eq!([&taken["added"], &taken["known"]], if n == 0 { [2, 0] } else { [0, 2] });
    }
    let fact = &tacit.json(&["list"])["learnings"][0];
    assert_eq!([&fact["text"], &fact["tier"]], ["Works on billing", "know-how"]);
    assert!(fact["at"].as_str().unwrap().starts_with("2025-03-07T18:00"));
    assert_eq!(field(&tacit.json(&["list", "--status", "proposed"])["learnings"], "text"), ["Always use tabs"]);

    tacit.text(&["forget", fact["id"].as_str().unwrap(), "--yes"]);
    tacit.json_with(&["import", "--from", "mem0", "-"], wrapped.to_string());
    assert_eq!(tacit.texts(), NONE);
    tacit.write("other.json", r#"{"results": []}"#);
    tacit.refuses(&["import", "--from", "mem0", "other.json"], "no memories", "--from");
}

#[test]
fn the_mcp_servers_graph_becomes_a_fact_for_each_observation_and_relation() {
    let tacit = Tacit::by_keyword();
    let entity = json!({"type": "entity", "name": "Billing_API", "entityType": "service", "observations": ["Runs on port 81", "Is slow"]});
    let relation = json!({"type": "relation", "from": "Billing_API", "to": "Ledger", "relationType": "writes_to"});
    let taken = tacit.json_of_failure_with(
        &["import", "--from", "mcp", "-"],
        format!("{entity}\n{relation}\n{{\"type\": \"other\"}}"),
    );
    assert_eq!(taken["rejected"][0]["line"], 3);
    let whole: Value = json!({"entities": [entity], "relations": [relation]});
    assert_eq!(tacit.json_with(&["import", "--from", "mcp", "-"], whole.to_string())["known"], 3);
    assert_eq!(
        sorted_texts(&tacit),
        ["Billing API (service): Is slow", "Billing API (service): Runs on port 81", "Billing API writes to Ledger."]
    );
}

#[test]
fn claude_codes_folder_gives_its_notes_and_not_its_index() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[]);
    tacit.write(
        "memory/MEMORY.md",
        "- [Freeze](freeze.md) — the freeze\n\n# Builds\n- The cache is in /var/c,\n  on the runner.\n- It is warm.\n",
    );
    let freeze = "\u{feff}---\r\nname: freeze\r\ntype: project\r\n---\r\n\r\nThe freeze is in March.\r\n\r\n**Why:** an audit.\r\n";
    tacit.write("memory/freeze.md", freeze);
    tacit.write("memory/ci.md", "## CI\n\nThe job is:\n\n```\n# all of it\n\nmake ci\n```\n");
    tacit.refuses(&["import", "--from", "claude", "memory"], "one project", "--here");
    for added in [4, 0] {
        assert_eq!(tacit.json(&["import", "--from", "claude", "memory", "--here"])["added"], added);
    }
    let expected = [
        "Builds: It is warm.",
        "Builds: The cache is in /var/c,\n  on the runner.",
        "CI: The job is:\n```\n# all of it\n\nmake ci\n```",
        "The freeze is in March.\n\n**Why:** an audit.",
    ];
    assert_eq!(sorted_texts(&tacit), expected);
    assert_eq!(tacit.listed(&["--reach", "project"]).len(), 4);
}

#[test]
fn a_paged_mem0_export_is_whole_or_the_command_fails() {
    let (tacit, import) = (Tacit::by_keyword(), ["import", "--from", "mem0", "-"]);
    let page = |n: usize| {
        let results =
            [2 * n, 2 * n + 1].map(|id| json!({"id": id, "memory": format!("Shelf {id} is full"), "relations": []}));
        json!({"count": 6, "next": (n < 2).then_some("next"), "previous": (n > 0).then_some("previous"), "results": results})
    };
    let uncounted = json!({"next": "next", "results": {"results": page(0)["results"]}});
    for (file, lack) in [
        (page(0).to_string(), "only 2 of its 6 memories"),
        (format!("{}\n{0}\n{}\n", page(0), page(2)), "only 4 of its 6 memories"),
        (uncounted.to_string(), "a next page"),
    ] {
        tacit.write("pages.json", file);
        tacit.refuses(&["import", "--from", "mem0", "pages.json"], lack, "every page");
    }
    assert_eq!(tacit.texts().len(), 4);
    let pages = [0, 1, 2].map(page);
    let joined =
        [pages.each_ref().map(|page| format!("{page:#}\n")).concat(), pages.each_ref().map(Value::to_string).concat()];
    for file in joined.into_iter().chain([json!(pages).to_string()]) {
        tacit.json_with(&import, file);
        assert_eq!(tacit.texts().len(), 6);
    }
    let graph =
        json!({"results": [], "relations": [{"source": "billing", "relationship": "writes_to", "target": "ledger"}]});
    tacit.json_with(&import, graph.to_string());
    assert!(tacit.texts().contains(&"billing writes to ledger.".into()));
}

const FROM_CLAUDE: [&str; 5] = ["import", "--from", "claude", "memory", "--here"];

fn memory(description: &str, body: &str) -> String {
    format!("---\nname: a name\ndescription: {description}\ntype: project\n---\n\n{body}\n")
}

#[test]
fn a_claude_memory_keeps_its_description_however_that_is_written() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[]);
    let cases = [
        ("Freeze: see #12", "Freeze: see #12"),
        (r#""The \"freeze\" dates""#, "The \"freeze\" dates"),
        (">-\n  When the\n  freeze is", "When the freeze is"),
        ("'Freeze' and thaw", "'Freeze' and thaw"),
    ];
    for (written, meant) in cases {
        tacit.write("memory/freeze.md", memory(written, "It is in March."));
        tacit.json(&FROM_CLAUDE);
        assert_eq!(tacit.texts(), [format!("It is in March.\n\n{meant}")]);
    }
    tacit.write("memory/freeze.md", memory("The freeze is in May.", "").trim_end());
    tacit.json(&FROM_CLAUDE);
    assert_eq!(tacit.texts(), ["The freeze is in May."]);
}

#[test]
fn an_edited_claude_memory_takes_the_place_of_its_earlier_self() {
    let mut tacit = Tacit::by_keyword();
    tacit.repository(&[]);
    let write = |tacit: &Tacit, month: &str, cache: &str| {
        tacit.write("memory/freeze.md", memory("Dates", &format!("The freeze is in {month}.")));
        tacit.write("memory/MEMORY.md", format!("- The cache is in {cache} on the runner.\n- The lift is slow.\n"));
        let taken = tacit.json(&FROM_CLAUDE);
        ["added", "updated", "known"].map(|count| taken[count].as_u64().unwrap())
    };
    // As version 0.1 imported it: without the description, and under a digest of the words.
    as_agent(&tacit, "The freeze is in March.", "claude:71ae39bc2f72e00a");
    assert_eq!(write(&tacit, "March", "/var/a"), [2, 1, 0]);
    assert_eq!(write(&tacit, "April", "/var/b"), [0, 2, 1]);
    std::fs::rename(tacit.cwd.join("memory/freeze.md"), tacit.cwd.join("memory/dates.md")).unwrap();
    assert_eq!(tacit.json(&FROM_CLAUDE)["known"], 3);
    let expected = ["The cache is in /var/b on the runner.", "The freeze is in April.\n\nDates", "The lift is slow."];
    assert_eq!(sorted_texts(&tacit), expected);

    tacit.enter("other");
    tacit.repository(&[]);
    assert_eq!(write(&tacit, "May", "/var/c"), [3, 0, 0], "another project's files are its own");
    let freeze = tacit.json(&["search", "May", "-n", "1"])["results"][0]["id"].clone();
    tacit.text(&["forget", freeze.as_str().unwrap(), "--yes"]);
    assert_eq!(write(&tacit, "June", "/var/c"), [0, 0, 3], "what was forgotten stays so");
}

#[tokio::main(flavor = "current_thread")]
async fn as_agent(tacit: &Tacit, text: &str, key: &str) {
    let reach = Some(Reach { kind: ReachKind::Project.into(), ..Reach::default() });
    let statement = Some(Statement { text: text.into(), key: Some(key.into()), reach, ..Statement::default() });
    let request = RememberRequest { folder: tacit.cwd.display().to_string(), statement, ..Default::default() };
    tacit.client(Identity::AGENT).await.knowledge().remember(request).await.unwrap();
}

#[test]
fn an_edited_rule_waits_once_and_the_accepted_words_hold_meanwhile() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[]);
    let edit = |tool: &str| {
        tacit.write("memory/tools.md", memory("Which package manager", &format!("Always use {tool}.")));
        (0..2).for_each(|_| drop(tacit.json(&FROM_CLAUDE)));
        let reviews = tacit.json(&["review"])["reviews"].clone();
        assert_eq!(reviews.as_array().unwrap().len(), 1, "{reviews}");
        reviews[0]["id"].as_str().unwrap().to_owned()
    };
    edit("npm");
    let review = edit("yarn");
    assert_eq!(tacit.texts(), NONE);
    tacit.text(&["review", &review, "accept"]);
    let review = edit("pnpm");
    assert_eq!(tacit.texts(), ["Always use yarn.\n\nWhich package manager"]);
    tacit.text(&["review", &review, "accept"]);
    assert_eq!(tacit.texts(), ["Always use pnpm.\n\nWhich package manager"]);
}
