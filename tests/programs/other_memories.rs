//! `import --from`.

use serde_json::{Value, json};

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
    let taken =
        tacit.json_with(&["import", "--from", "mcp", "-"], format!("{entity}\n{relation}\n{{\"type\": \"other\"}}"));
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
