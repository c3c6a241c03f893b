//! What must never be on the disk: secrets, erased text, and memory in the daemon's own logs.

use serde_json::json;

use crate::support::episodes::{episode, with};
use crate::support::teams::{Node, connect, report_a_fix};
use crate::support::{NONE, Tacit, eventually, files};

#[test]
fn a_secret_is_masked_on_every_way_in_and_a_hash_is_not() {
    let tacit = Tacit::by_keyword();
    let body = "Xy7".repeat(12);
    let (token, hash) = (format!("ghp_{body}"), "9fceb02d0ae598e95dc970b74767f19372d61af8");
    let key = format!("-----BEGIN RSA {0} KEY-----\n{body}\n{body}\n-----END RSA {0} KEY-----\n", "PRIVATE");
    tacit.repository(&[(".env", &format!("TOKEN={token}\n")), ("id.pem", &key)]);
    tacit.git(&["remote", "add", "origin", &format!("https://ci:{body}@git.example.test/app.git")]);

    let said = tacit.json(&[
        "remember",
        &format!("Commit {hash} deploys with {token}."),
        "--cite",
        ".env",
        "--cite",
        "id.pem",
    ]);
    assert_eq!((&said["text"], &said["masked"]), (&json!(format!("Commit {hash} deploys with [masked].")), &json!(1)));
    let id = said["id"].as_str().unwrap();
    tacit.text(&["edit", id, "--text", &format!("It is at https://ci:{body}@ci.example.test"), "--cite", "id.pem:3"]);
    tacit.remember("It has moved.", &["--supersedes", id, "--because", &format!("{token} leaked")]);
    tacit.load([json!({"text": key})]);
    let seen = json!({"tool": token, "id": token, "conversation": token, "input": token, "error": token, "note": token,
        "attributes": {"password": body, token.clone(): 1}});
    assert_eq!(tacit.json_with(&["observe"], seen.to_string())["added"], 1);
    tacit.text(&["recall", &token]);
    tacit.refuses(&["remember", "A text.", "--key", &token], "looks like a secret", "without the secret");

    tacit.text(&["stop"]);
    assert!(!tacit.files_holding(hash).is_empty());
    assert_eq!(tacit.files_holding(&body), [""; 0].map(std::path::PathBuf::from));
}

#[test]
fn erasing_removes_every_wording_and_citation_from_every_file() {
    let tacit = Tacit::by_meaning();
    tacit.repository(&[("deal.txt", "buyer: wombatcorp\n")]);
    let id = tacit.remember("The buyer is numbatcorp.", &["--cite", "deal.txt", "--key", "quollkey"]);
    tacit.load((0..300).map(|n| json!({"text": format!("Shelf {n} is full.")})));
    tacit.text(&["edit", &id, "--text", "The buyer is dingocorp."]);
    tacit.settle();
    assert_eq!(tacit.recalled("references", "who is the buyer?"), [&*id]);
    let markers = ["wombatcorp", "numbatcorp", "dingocorp", "quollkey"];
    assert!(markers.iter().all(|marker| !tacit.files_holding(marker).is_empty()));
    let vector_bytes = || files(&tacit.home.join("data/vectors")).values().map(Vec::len).sum::<usize>();
    let (events, vectors) = (tacit.events().len(), vector_bytes());

    tacit.text(&["forget", &id, "--erase", "--yes"]);
    assert_eq!(
        markers.iter().flat_map(|marker| tacit.files_holding(marker)).collect::<Vec<_>>(),
        Vec::<std::path::PathBuf>::new()
    );
    assert_eq!(vector_bytes(), vectors / 302 * 300);
    assert_eq!(tacit.events().len(), events + 1, "positions are kept");
    tacit.refuses(&["why", &id], "no learning", "tacit list");
    tacit.text(&["verify"]);
    assert_eq!(tacit.listed(&[]).len(), 300);

    let lines = json!([{"text": "the buyer is NUMBATCORP"}, {"text": "The seller is known."}]);
    let loaded = tacit.json_of_failure_with(&["remember", "--jsonl", "-"], lines.to_string());
    assert_eq!(loaded["rejected"], json!([{"line": 1, "reason": "this text was erased"}]));
    let longer = json!({"text": "The buyer is numbatcorp.\n\nWho the buyer is."}).to_string();
    assert!(
        String::from_utf8_lossy(&tacit.run_with(&["remember", "--jsonl", "-", "--json"], longer).stdout)
            .contains("was erased")
    );
    assert_ne!(tacit.remember("The buyer is numbatcorp.", &[]), id);
}

#[test]
fn an_erasure_that_a_crash_cut_short_is_finished_at_the_next_start() {
    let tacit = Tacit::by_keyword();
    let id = tacit.remember("The buyer is numbatcorp.", &[]);
    tacit.text(&["stop"]);
    let earlier_views = files(&tacit.home.join("data/views"));
    tacit.text(&["start"]);
    tacit.text(&["forget", &id, "--erase", "--yes"]);
    tacit.text(&["stop"]);

    // As it was just after the log had dropped the bodies.
    std::fs::remove_dir_all(tacit.home.join("data/views")).unwrap();
    earlier_views.iter().for_each(|(path, bytes)| tacit.write(path.to_str().unwrap(), bytes));
    rusqlite::Connection::open(tacit.home.join("data/log.db"))
        .unwrap()
        .execute_batch("UPDATE erasure SET unfinished = TRUE")
        .unwrap();
    assert!(!tacit.files_holding("numbatcorp").is_empty());
    tacit.text(&["start"]);
    assert!(tacit.files_holding("numbatcorp").is_empty());
}

#[test]
fn erasing_a_fix_takes_its_evidence_and_names_what_was_drawn_from_it() {
    let tacit = Tacit::by_keyword();
    let failures = [
        ("RuntimeError: Boolean failed, numbat has non-manifold edges", "bpy.ops.mesh.fill_holes()"),
        ("RuntimeError: result is empty, operand has inverted normals", "bpy.ops.mesh.normals_make_consistent()"),
        ("RuntimeError: solver gave a distorted cut", "bpy.ops.object.transform_apply(scale=True)"),
    ];
    for (error, step) in failures {
        let calls = episode("bpy.ops.object.modifier_apply(modifier='Boolean')", error, step);
        tacit.learn(step, with(json!({"tool": "blender", "bank": "blender"}), calls));
    }
    let all = tacit.json(&["list"])["learnings"].as_array().unwrap().clone();
    let id = |word: &str| all.iter().find(|one| one["steps"][0] == word || one["form"] == word).unwrap()["id"].clone();
    let erased = tacit.json(&["forget", id(failures[0].1).as_str().unwrap(), "--erase", "--yes"]);
    assert_eq!((&erased["derived"], &erased["observations"]), (&json!([id("principle")]), &json!(3)));
    assert_eq!(tacit.json(&["status"])["observations"], 6);
    tacit.text(&["forget", id("principle").as_str().unwrap(), "--erase", "--yes"]);
    assert_eq!(tacit.files_holding("numbat"), NONE.map(std::path::PathBuf::from));
    tacit.text(&["verify"]);
}

#[test]
fn erasing_follows_a_rules_words_into_curations_copy_and_lists_what_stays() {
    let tacit = Tacit::for_agents(&[]);
    let rule = tacit.remember("Always install the numbat packages with npm.", &[]);
    for conversation in 0..8 {
        tacit.observe(&conversation.to_string(), [crate::support::episodes::ran("pnpm install")]);
    }
    tacit.json(&["curate"]);
    let copy = tacit.listed(&["--status", "proposed"]);
    tacit.observe("note", [json!({"tool": "chat", "note": "She said: always install the numbat packages with npm!"})]);
    let erased = tacit.json(&["forget", &rule, "--erase", "--yes"]);
    assert_eq!((&erased["copies"], copy.len(), &erased["observations"]), (&json!(copy), 1, &json!(1)));
    assert_eq!(tacit.files_holding("numbat"), NONE.map(std::path::PathBuf::from));
    tacit.text(&["verify"]);

    let [one, other] =
        ["Mondays", "Fridays"].map(|day| tacit.remember(&format!("The wombat queue is drained on {day}."), &[]));
    assert_eq!(tacit.json(&["forget", &one, "--erase", "--yes"])["derived"], json!([other]));
}

#[test]
fn erasing_a_passage_takes_it_out_of_what_other_learnings_cite() {
    let readme = "# Notes\n\nThe service is started by the init script.\n\n## Deal\n\nThe buyer of the company is\nnumbatcorp.\n";
    let tacit = Tacit::for_agents(&[("README.md", readme)]);
    let other = tacit.remember("The notes are short.", &["--cite", "README.md"]);
    tacit.text(&["study"]);
    let passage = crate::support::ids(&tacit.json(&["search", "numbatcorp"])["results"]).remove(0);
    tacit.text(&["forget", &passage, "--erase", "--yes"]);
    assert_eq!(tacit.files_holding("numbatcorp"), NONE.map(std::path::PathBuf::from));
    assert!(tacit.json(&["why", &other]).to_string().contains("started by the init script"));
    assert_eq!(tacit.freshness(&other), "fresh");
    tacit.text(&["verify"]);
}

#[test]
fn erasing_a_project_shows_what_goes_and_leaves_the_rules_for_every_project() {
    let tacit = Tacit::for_agents(&[]);
    let rule = tacit.remember("Always use tabs.", &[]);
    tacit.remember("The buyer is numbatcorp.", &[]);
    let asked = String::from_utf8(tacit.run_with(&["forget", "--erase", "--project", "."], "").stderr).unwrap();
    let (going, staying) = asked.split_once("stay because").unwrap();
    assert!(going.contains("The buyer is numbatcorp.") && staying.contains("Always use tabs."), "{asked}");
    assert_eq!(tacit.json(&["forget", "--erase", "--project", ".", "--yes"])["staying"], json!([rule]));
    assert_eq!(tacit.listed(&[]), [rule]);
}

/// Makes one that is not today's, and returns a way to see the names of all.
fn back_up(tacit: &Tacit) -> impl Fn() -> Vec<String> + use<> {
    let folder = tacit.home.join("data/backups");
    std::fs::create_dir_all(&folder).unwrap();
    tacit.text(&["export", folder.join("2026-01-01-1.jsonl.gz").to_str().unwrap()]);
    move || {
        let names = files(&folder).into_keys().map(|path| path.file_name().unwrap().to_str().unwrap().to_owned());
        names.filter(|name| name.ends_with(".gz")).collect()
    }
}

#[test]
fn a_backup_stays_until_its_replacement_is_on_the_disk() {
    let tacit = Tacit::by_keyword();
    let id = tacit.remember("The buyer is numbatcorp.", &[]);
    tacit.remember("The seller is known.", &[]);
    let (backups, obstacle) = (back_up(&tacit), tacit.home.join("data/backups/unfinished"));
    std::fs::create_dir(&obstacle).unwrap();
    let erased = tacit.json(&["forget", &id, "--erase", "--yes"]);
    assert!(
        backups() == ["2026-01-01-1.jsonl.gz"] && erased["beyond_reach"].to_string().contains("2026-01-01-1"),
        "{erased}"
    );

    std::fs::remove_dir(obstacle).unwrap();
    tacit.text(&["rebuild"]);
    let [new] = &backups()[..] else { panic!("{:?}", backups()) };
    let other = Tacit::by_keyword();
    other.text(&["import", tacit.home.join("data/backups").join(new).to_str().unwrap()]);
    assert_eq!(other.texts(), ["The seller is known."]);
}

#[test]
fn ones_own_backups_stay_when_a_colleague_erases_a_standard_or_the_team_is_left() {
    let node = Node::start("");
    let ada = Tacit::joined(&node.add("acme", "ada"), &[]);
    let bo = Tacit::joined(&ada.invite("bo"), &[]);
    let standard = ada.remember("Always feed the numbat.", &["--scope", "org"]);
    bo.remember("The seller is known.", &[]);
    eventually("it has arrived", || !bo.files_holding("numbat").is_empty());
    let backups = back_up(&bo);
    ada.text(&["forget", &standard, "--erase", "--yes"]);
    eventually("it is gone", || bo.files_holding("numbat").is_empty());
    bo.text(&["team", "leave", "--yes"]);
    assert!(backups().contains(&"2026-01-01-1.jsonl.gz".into()));
}

#[test]
fn a_whole_project_or_everything_is_erased_and_no_older_export_brings_it_back() {
    let (mut tacit, other) = (Tacit::by_keyword(), Tacit::by_keyword());
    for (project, word) in [("shop", "numbat"), ("blog", "wombat")] {
        tacit.enter(project);
        tacit.repository(&[("README.md", &format!("# Notes\n\nThe {word} queue is drained by the nightly job.\n"))]);
        tacit.text(&["study"]);
        tacit.remember(&format!("Always feed the {word}."), &["--here"]);
        tacit.learn(
            word,
            episode("node a.js", &format!("Error: Cannot find module '{word}'"), &format!("npm i {word}")),
        );
        tacit.observe(word, [crate::support::episodes::ran(&format!("make {word}"))]);
    }
    let older = tacit.export("older.jsonl");
    tacit.refuses(&["forget", "--erase", "--project", "shpo", "--yes"], "no project", "tacit status");
    tacit.refuses(&["forget", "--erase", "--project", "shop"], "3 learnings and 4 observations of shop", "--yes");
    tacit.text(&["forget", "--erase", "--project", "../shop", "--yes"]);
    for (home, files) in [(&tacit, vec![older.clone()]), (&other, vec![tacit.export("newer.jsonl"), older.clone()])] {
        files.iter().for_each(|file| drop(home.text(&["import", file])));
        home.text(&["curate"]);
        let status = home.json(&["status"]);
        assert_eq!([&status["learnings"], &status["observations"]], [3, 4]);
        assert!(home.files_holding("numbat").is_empty() && !home.files_holding("wombat").is_empty());
        home.text(&["verify"]);
    }

    tacit.text(&["forget", "--erase", "--everything", "--yes"]);
    tacit.text(&["import", &older]);
    assert!(tacit.texts().is_empty() && tacit.files_holding("wombat").is_empty());
    assert_eq!(tacit.json(&["status"])["observations"], 0);
}

#[tokio::test]
async fn a_members_own_stream_is_erased_from_the_server_by_an_admin_even_after_they_have_left() {
    let node = Node::start("");
    let invitation = node.add("acme", "ada");
    let ada = Tacit::joined(&invitation, &[]);
    let [bo, cy] = ["bo", "cy"].map(|name| Tacit::joined(&ada.invite(name), &[]));
    for (laptop, module) in [(&bo, "numbat"), (&cy, "wombat")] {
        let token = laptop.json(&["team", "token", "issue", "bot"])["secret"].as_str().unwrap().to_owned();
        report_a_fix(&connect(&invitation, &token, tacit_api::Identity::AGENT).await, module).await;
    }
    ada.text(&["team", "remove", "bo", "--yes"]);
    cy.refuses(&["team", "remove", "bo", "--erase", "--yes"], "only an admin", "tacit team members");
    assert!(!node.files_holding("numbat").is_empty());
    ada.text(&["team", "remove", "bo", "--erase", "--yes"]);
    assert!(node.files_holding("numbat").is_empty() && !node.files_holding("wombat").is_empty());
    eventually("their laptop has dropped it", || bo.files_holding("numbat").is_empty());
    ada.catch_up();
}

#[test]
fn logs_rotate_and_hold_no_memory_text() {
    let tacit = Tacit::unstarted();
    tacit.configure("[logs]\nlevel = 'debug'\nfile_kilobytes = 1\nolder_files = 2\n");
    tacit.text(&["init", "--yes", "--enable", "remember,use"]);
    let logs =
        || files(&tacit.home.join("logs")).into_values().map(|log| String::from_utf8(log).unwrap()).collect::<Vec<_>>();
    for n in 0..8 {
        tacit.remember(&format!("The kakapo count is {n}."), &[]);
        tacit.text(&["recall", "how many kakapo?"]);
        tacit.json_with(&["observe"], r#"{"tool": "shell", "input": "count kakapo"}"#);
        tacit.refuses(&["remember", "More.", "--cite", "kakapo.txt"], "no file", "cite a file");
        assert!(logs().concat().contains("Remember") && !logs().concat().contains("kakapo"));
    }
    assert_eq!(logs().iter().filter(|log| !log.is_empty()).count(), 3);
}
