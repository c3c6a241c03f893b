//! `tacit publish`: what goes into a repository, how it merges, and what a clone makes of it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::support::mcp::{Agent, choosing, eras};
use crate::support::terminal::Terminal;
use crate::support::{NONE, Tacit, field, ids};

const RECORD: &str = ".tacit/published.jsonl";
const INTRO: &str = "# Shop\n\nThe shop sells kites to schools.\n";
const LIMITS: &str = "def retries():\n    return 3\n";
const RULE: &str = "Deploy only from the pipeline.";
const NO_REGION: [(&str, &str); 2] = [("make e2e", "Error: REGION is not set"), ("REGION=eu make e2e", "")];

fn shop() -> Tacit {
    Tacit::for_agents(&[("AGENTS.md", INTRO), ("limits.py", LIMITS)])
}

impl Tacit {
    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.cwd.join(path)).unwrap()
    }

    #[track_caller]
    fn replace(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "{}", self.read(path));
        self.write(path, self.read(path).replace(old, new));
    }

    fn delete_line(&self, words: &str) {
        let text = self.read("AGENTS.md");
        self.write("AGENTS.md", text.split_inclusive('\n').filter(|line| !line.contains(words)).collect::<String>());
    }

    /// Returns what became of each line.
    #[track_caller]
    fn publish(&self, arguments: &[&str]) -> Vec<String> {
        field(&self.json(&[&["publish", "--yes"], arguments].concat())["lines"], "outcome")
    }

    #[track_caller]
    fn publish_rule(&self, text: &str, flags: &[&str]) -> String {
        let id = self.remember(text, &[&["--rule", "--here"], flags].concat());
        assert_eq!(self.publish(&[&id]), ["added"]);
        id
    }

    fn clone_into(&self, other: Tacit) -> Tacit {
        other.git(&["clone", "-q", self.cwd.to_str().unwrap(), "."]);
        other
    }

    fn offers(&self) -> Vec<Value> {
        self.json(&["review"])["reviews"].as_array().unwrap().clone()
    }

    #[track_caller]
    fn answer_offer(&self, verdict: &str) {
        let [offer] = &self.offers()[..] else { panic!("{:#?}", self.offers()) };
        self.text(&["review", offer["id"].as_str().unwrap(), verdict]);
    }

    fn stops(&self, command: &str) -> bool {
        self.chat("claude", &fastrand::u64(..).to_string()).tries(command).decision() == "deny"
    }

    fn opening(&self, agent: &'static str) -> String {
        self.chat(agent, &fastrand::u64(..).to_string()).say("write a slug helper").context
    }
}

#[test]
fn it_offers_only_the_projects_own_and_can_be_repeated() {
    let mut tacit = shop();
    let personal = tacit.remember("Always answer in Dutch.", &[]);
    tacit.enter("other");
    tacit.repository(&[]);
    let foreign = tacit.remember("Always use tabs.", &["--here"]);
    tacit.enter("app");
    let rule = tacit.remember(RULE, &["--rule", "--here", "--never", "make deploy"]);
    let paused = tacit.remember("Always sign the tags.", &["--here"]);
    tacit.text(&["edit", &paused, "--pause"]);
    for chat in ["one", "two"] {
        tacit.work(chat, &NO_REGION);
        tacit.work(chat, &[("python -V", "bash: python: command not found"), ("python3 -V", "")]);
    }

    let offered = tacit.json(&["publish", "--yes"]);
    let texts = field(&offered["candidates"], "text");
    assert!(texts.len() == 2 && texts[0] == RULE && texts[1].contains("REGION=eu"), "{texts:?}");
    let chosen = ids(&offered["candidates"]);
    assert!(tacit.text(&["publish", &rule, "--dry-run"]).contains(&format!("+- {RULE}")));
    tacit.refuses(&["publish", &rule], "no terminal", "--yes");
    tacit.refuses(&["publish", &rule, &paused, "--yes"], "it is paused", "tacit why");
    assert!(tacit.read("AGENTS.md") == INTRO && !tacit.cwd.join(".tacit").exists());

    assert_eq!(tacit.publish(&[&chosen[0], &chosen[1]]), ["added", "added"]);
    let written = [tacit.read("AGENTS.md"), tacit.read(RECORD)];
    assert!(written[0].starts_with(INTRO) && written[0].contains("REGION=eu") && written[1].contains("make deploy"));
    assert!(!written.concat().contains("Dutch") && !written.concat().contains("python"));
    assert_eq!(tacit.publish(&[&chosen[1], &chosen[0]]), ["unchanged", "unchanged"]);
    assert_eq!(tacit.json(&["publish", "--yes"])["candidates"], json!([]));
    assert_eq!([tacit.read("AGENTS.md"), tacit.read(RECORD)], written);

    assert_eq!(tacit.publish(&[&personal, &foreign]), ["added", "added"]);
    assert_eq!(tacit.publish(&["--remove", &personal, "--remove", &foreign[..4]]), ["removed", "removed"]);
    assert_eq!([tacit.read("AGENTS.md"), tacit.read(RECORD)], written);
    tacit.refuses(&["publish", "--remove", &personal], "no published line", "tacit:");
}

#[test]
fn a_person_picks_and_confirms_in_a_terminal() {
    let tacit = shop();
    tacit.remember(RULE, &["--rule", "--here"]);
    let mut terminal = Terminal::run(tacit.command(&["publish"]));
    terminal.answer("Which should go", " \r");
    assert!(terminal.answer("Write AGENTS.md and", "y\r").contains(&format!("+- {RULE}")));
    assert!(terminal.finish().0 && tacit.read("AGENTS.md").contains(RULE));
}

#[test]
fn it_writes_in_the_file_that_the_agents_load() {
    let mut tacit = shop();
    let id = tacit.remember(RULE, &["--rule"]);
    let mut count = 0;
    let mut written = |files: &[(&str, &str)], link: Option<(&str, &str)>, flags: &[&str]| {
        count += 1;
        tacit.enter(&format!("case-{count}"));
        link.inspect(|(name, target)| symlink(target, tacit.cwd.join(name)).unwrap());
        tacit.repository(files);
        let result = tacit.json(&[&["publish", &id, "--yes"], flags].concat());
        assert!(link.is_none_or(|(name, _)| tacit.cwd.join(name).is_symlink()));
        assert_eq!(tacit.publish(&[&id]), ["unchanged"]);
        (result["files"][0].as_str().unwrap().to_owned(), result["notices"].to_string().contains("@AGENTS.md"))
    };
    let (agents, claude) = (("AGENTS.md", INTRO), ("CLAUDE.md", INTRO));
    assert_eq!(written(&[], None, &[]), ("AGENTS.md".into(), false));
    assert_eq!(written(&[claude], None, &[]), ("CLAUDE.md".into(), false));
    assert_eq!(written(&[("GEMINI.md", INTRO), ("CLAUDE.local.md", INTRO)], None, &[]).0, "GEMINI.md");
    assert_eq!(written(&[agents, ("CLAUDE.md", "@AGENTS.md\n")], None, &[]), ("AGENTS.md".into(), false));
    assert_eq!(written(&[agents], Some(("CLAUDE.md", "AGENTS.md")), &[]), ("AGENTS.md".into(), false));
    assert_eq!(written(&[claude], Some(("AGENTS.md", "CLAUDE.md")), &[]), ("CLAUDE.md".into(), false));
    assert_eq!(written(&[agents, claude], None, &[]), ("AGENTS.md".into(), true));
    assert_eq!(written(&[agents], None, &["--file", "docs/rules.md"]).0, "docs/rules.md");
}

#[test]
fn the_rest_of_the_file_keeps_its_bytes_and_its_mode() {
    let tacit = shop();
    let (id, path) = (tacit.remember("Order café au lait.", &["--rule", "--here"]), tacit.cwd.join("AGENTS.md"));
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let example = "```\n<!-- tacit:begin -->\n```\n";
    for (before, added) in [
        ("\u{feff}# Shop\r\n\r\nNo last line end".into(), "café au lait. <!-- tacit:ID -->\r\n".into()),
        (b"# Caf\xe9\n".to_vec(), b"caf\xe9 au lait".to_vec()),
        (b"# Shop\rOld\r".to_vec(), "tacit:ID -->\r<!--".into()),
        (utf16("\u{feff}# Shop\r\n"), utf16("café au lait")),
        (example.into(), "\n\n<!-- tacit:begin".into()),
    ] {
        let added: Vec<u8> =
            String::from_utf8(added).map_or_else(|raw| raw.into_bytes(), |text| text.replace("ID", &id[..8]).into());
        tacit.write("AGENTS.md", &before);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o664)).unwrap();
        assert_eq!(tacit.publish(&[&id, "--overwrite"]), ["added"]);
        assert_eq!(tacit.publish(&[&id]), ["unchanged"]);
        let after = fs::read(&path).unwrap();
        assert!(after.starts_with(&before) && after.windows(added.len()).any(|part| part == added), "{after:?}");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o664);
    }
    assert_eq!(tacit.cwd.join(RECORD).metadata().unwrap().permissions().mode() & 0o777, 0o644);
}

#[test]
fn a_file_that_cannot_be_written_safely_is_left_alone() {
    let tacit = shop();
    let (id, path) = (tacit.remember(RULE, &["--rule", "--here"]), tacit.cwd.join("AGENTS.md"));
    let refuses = |cause| tacit.refuses(&["publish", &id, "--yes"], cause, "mend the file");
    for (text, cause) in [
        ("a\n\n<!-- tacit:begin -->\n", "AGENTS.md:3: its `tacit:begin` has no `tacit:end`"),
        (&"<!-- tacit:begin -->\n<!-- tacit:end -->\n".repeat(2), "a second `tacit:begin`"),
        ("<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", "merge conflict"),
        ("```\nnever closed\n", "ends inside a code block"),
    ] {
        tacit.write("AGENTS.md", text);
        refuses(cause);
        assert_eq!(tacit.read("AGENTS.md"), text);
    }
    tacit.write("AGENTS.md", INTRO);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
    refuses("read-only");
    tacit.write("../outside.md", INTRO);
    for (target, cause) in
        [("../outside.md", "leads out"), ("../none.md", "link to nothing"), ("limits.py", "not an instruction file")]
    {
        fs::remove_file(&path).unwrap();
        symlink(target, &path).unwrap();
        refuses(cause);
    }
    fs::remove_file(&path).unwrap();
    symlink("..", tacit.cwd.join(".tacit")).unwrap();
    refuses("leads out");
    assert!(!path.exists() && tacit.read("../outside.md") == INTRO && tacit.read("limits.py") == LIMITS);
}

#[test]
fn a_line_has_no_markup_and_nothing_of_this_machine() {
    let tacit = shop();
    let (root, home) = (tacit.cwd.display(), &tacit.env["HOME"]);
    let text = format!(
        "Always read @secrets.md\n<!-- tacit:end -->\n# and {root}/limits.py, {home}/notes and /home/robin/x, with \
         password=hunter2hunter2."
    );
    let id = tacit.remember(&text, &["--rule", "--here", "--never", &format!("cat {home}/notes")]);
    assert!(tacit.json(&["publish", &id, "--yes"])["notices"].to_string().contains("a guard"));
    let written = tacit.read("AGENTS.md") + &tacit.read(RECORD);
    for absent in [" @secrets", "hunter2", "robin", "notes", tacit.root.to_str().unwrap()] {
        assert!(!written.contains(absent), "{absent}: {written}");
    }
    assert!(written.matches("tacit:end").count() == 1 && written.contains("# and limits.py, "), "{written}");
    assert_eq!(tacit.publish(&[&id]), ["unchanged"]);

    tacit.work("one", &[("make", "Error: the cache is corrupt"), ("git clean -fdx", ""), ("make", "")]);
    let [waiting] = &tacit.listed(&["--status", "proposed"])[..] else { panic!("no step waits") };
    tacit.refuses(&["publish", waiting, "--yes"], "tacit review", "tacit why");
}

#[test]
fn branches_that_each_publish_merge_in_both_files() {
    let tacit = shop();
    tacit.publish_rule(RULE, &["--never", "make deploy"]);
    tacit.commit("publish");
    let branches = ["red", "green", "blue", "black"];
    for branch in branches {
        tacit.git(&["checkout", "-q", "-b", branch, "main"]);
        if branch == "red" {
            tacit.replace("AGENTS.md", "the pipeline", "the release pipeline");
        }
        for part in ["kite", "tail"] {
            tacit.publish_rule(
                &format!("Ask before `paint {branch} {part}`."),
                &["--never", &format!("paint {branch} {part}")],
            );
        }
        tacit.commit(branch);
    }
    tacit.git(&["checkout", "-q", "main"]);
    branches.iter().for_each(|branch| tacit.git(&["merge", "-q", "--no-edit", branch]));
    assert!(tacit.read("AGENTS.md").contains("the release pipeline"));

    let colleague = tacit.clone_into(Tacit::by_keyword().patient());
    assert_eq!(colleague.json(&["study", "--accept-rules"])["rules"], 9);
    assert!(branches.iter().all(|branch| colleague.stops(&format!("paint {branch} tail"))));
}

#[test]
fn a_persons_edit_wins() {
    let tacit = shop();
    let edited = tacit.publish_rule(RULE, &["--never", "make deploy"]);
    let deleted = tacit.publish_rule("Leave the kiln alone.", &["--never", "kiln fire"]);
    let untouched = tacit.publish_rule("Measure in metres.", &[]);
    tacit.replace("AGENTS.md", RULE, "Only CI deploys.");
    tacit.delete_line("kiln");
    tacit.text(&["edit", &edited, "--text", "Deploy from the pipeline alone."]);
    tacit.text(&["edit", &untouched, "--text", "Measure in millimetres."]);

    assert_eq!(tacit.publish(&[&edited, &deleted]), ["edited", "deleted", "updated"]);
    assert_eq!(tacit.publish(&[&deleted]), ["deleted"]);
    assert_eq!(tacit.json(&["publish"])["candidates"], json!([]));
    let (text, record) = (tacit.read("AGENTS.md"), tacit.read(RECORD));
    assert!(text.contains("- Only CI deploys.") && text.contains("millimetres") && !text.contains("kiln"), "{text}");
    assert!(record.contains("make deploy") && !record.contains("kiln"), "{record}");

    // The publisher is asked about an edit, as anyone is, and their own guards hold meanwhile.
    tacit.replace(RECORD, "make deploy", "make ship");
    assert_eq!(tacit.publish(&[&edited]), ["edited"]);
    assert!(tacit.stops("make deploy") && tacit.stops("kiln fire") && !tacit.stops("make ship"));
    tacit.answer_offer("accept");
    assert!(tacit.json(&["why", &edited])["text"] == "Only CI deploys." && tacit.stops("make ship"));
    assert_eq!(tacit.publish(&[&deleted, "--overwrite"])[0], "added");
    assert!(tacit.read(RECORD).contains("kiln fire"));
}

#[test]
fn check_holds_the_lines_to_the_code_with_no_home() {
    let tacit = shop();
    tacit.write("notes.cfg", "top\nthe pool has four workers and one spare\nbottom\n");
    let symbol = tacit.remember("Uploads are retried three times.", &["--fact", "--cite", "limits.py#retries"]);
    let span = tacit.remember("The pool is small.", &["--fact", "--cite", "notes.cfg:2"]);
    tacit.publish(&[&symbol, &span]);
    tacit.commit("publish");
    let ci = tacit.clone_into(Tacit::unstarted());
    ci.write("limits.py", format!("import os\n\n\n{LIMITS}"));
    assert_eq!(ci.json(&["check"])["ok"], true);

    ci.replace("limits.py", "3", "5");
    ci.write("notes.cfg", "new\ntop\nthe pool has five workers and one spare\nbottom\n");
    ci.commit("change");
    let findings = ci.json_of_failure(&["check", "--since", "origin/main"])["findings"].clone();
    assert_eq!(field(&findings, "problem"), ["published-outdated"; 2]);
    let line = ci.read("AGENTS.md").lines().position(|line| line.contains("Uploads")).unwrap() + 1;
    assert_eq!([&findings[0]["path"], &findings[0]["line"]], [&json!("AGENTS.md"), &json!(line)]);
    assert_eq!(ci.json(&["check", "--since", "HEAD"])["ok"], true);
    assert_eq!(ci.publish(&["--confirm", &symbol[..8], "--confirm", &span[..8]]), ["confirmed"; 2]);
    assert!(ci.json(&["check"])["ok"] == true && ci.read(RECORD).contains("[3,3]"));

    ci.write("limits.py", "def attempts():\n    return 3\n");
    assert!(ci.json_of_failure(&["check"])["findings"][0]["message"].as_str().unwrap().contains("is gone"));
    ci.refuses(&["publish", "--confirm", &symbol[..8], "--yes"], "is gone", "--cite");
    ci.publish(&["--confirm", &symbol[..8], "--cite", "limits.py#attempts"]);
    assert!(ci.json(&["check"])["ok"] == true && !ci.home.exists());

    // For its publisher it is one finding, and one confirmation.
    tacit.replace("limits.py", "3", "4");
    assert_eq!(field(&tacit.json_of_failure(&["check"])["findings"], "problem"), ["published-outdated"]);
    tacit.refuses(&["publish", &symbol, "--yes"], "has changed", "tacit why");
    tacit.publish(&["--confirm", &symbol]);
    assert!(tacit.json(&["check"])["ok"] == true && tacit.freshness(&symbol) == "fresh");
    // Confirming other words says nothing of the learning's.
    tacit.replace("limits.py", "4", "6");
    tacit.replace("AGENTS.md", "three times", "six times");
    tacit.publish(&["--confirm", &symbol]);
    assert_eq!(tacit.freshness(&symbol), "stale");
}

#[test]
fn a_colleague_is_offered_the_guards_once_and_again_if_they_change() {
    let tacit = shop();
    tacit.publish_rule(RULE, &["--never", "make deploy"]);
    tacit.commit("publish");
    let colleague = tacit.clone_into(Tacit::by_keyword().patient());
    let notes = |chat| colleague.chat("claude", chat).say("write a slug helper").notes;
    colleague.chat("claude", "earlier").ran("make deploy", 0, "");
    assert!(notes("one").contains("new guards for 1 rule"));
    assert!(!notes("two").contains("guards") && colleague.texts().is_empty());

    assert_eq!(colleague.offers()[0]["trials"][0]["stopped"], 1);
    assert!(!colleague.stops("make deploy"));
    colleague.answer_offer("reject");
    colleague.replace("AGENTS.md", RULE, "Only CI deploys.");
    assert_eq!(colleague.json(&["study", "--accept-rules"])["rules"], 0);
    assert!(colleague.offers().is_empty() && !colleague.stops("make deploy"));

    colleague.replace(RECORD, "make deploy", "make ship");
    colleague.answer_offer("accept");
    assert!(colleague.stops("make ship") && !colleague.stops("make deploy"));
    colleague.replace(RECORD, "make ship", "make launch");
    assert!(notes("three").contains("new guards"));
    colleague.json(&["study"]);
    assert!(colleague.offers().len() == 1 && colleague.stops("make ship") && !colleague.stops("make launch"));
    colleague.replace(RECORD, "make launch", "make ship");
    assert!(colleague.offers().is_empty());
    assert_eq!(field(&colleague.json(&["list", "--rules"])["learnings"], "text"), ["Only CI deploys."]);
    assert_eq!(colleague.texts().len(), 2);

    colleague.delete_line("Only CI");
    assert!(field(&json!(colleague.offers()), "concern") == ["outdated"] && colleague.stops("make ship"));
    colleague.text(&["verify"]);
}

#[test]
fn an_accepted_rule_is_not_made_fresh_by_a_line_with_other_words() {
    let tacit = shop();
    let id = tacit.publish_rule("Retry three times.", &["--cite", "limits.py#retries"]);
    tacit.commit("publish");
    let colleague = tacit.clone_into(Tacit::by_keyword());
    colleague.json(&["study", "--accept-rules"]);
    let rule = colleague.listed(&["--rules"]).remove(0);
    colleague.replace("limits.py", "3", "5");
    colleague.replace("AGENTS.md", "three times", "five times");
    colleague.publish(&["--confirm", &id[..8]]);
    colleague.json(&["study"]);
    assert_eq!(colleague.freshness(&rule), "stale");
    colleague.json(&["study", "--accept-rules"]);
    assert!(colleague.freshness(&rule) == "fresh" && colleague.json(&["why", &rule])["text"] == "Retry five times.");
}

#[test]
fn a_record_that_is_not_valid_offers_nothing_and_fails_the_check() {
    let tacit = shop();
    let id = tacit.publish_rule(RULE, &["--never", "make deploy"]);
    tacit.commit("publish");
    let colleague = tacit.clone_into(Tacit::by_keyword().patient());
    let entry = |fields: Value| {
        let mut entry = json!({"id": id[..8], "rule": true, "guards": [{"never": "make deploy"}]});
        entry.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        entry.to_string()
    };
    for record in [
        entry(json!({"guards": [{"never_write": "("}]})),
        entry(json!({"guards": [{"never_edit": ["../../x"]}]})),
        entry(json!({"guards": [{"never": "make deploy", "unless": "asked"}]})),
        entry(json!({"guards": vec![json!({"never": "make deploy"}); 17]})),
        entry(json!({"cites": [{"path": "../outside", "tie": "cited", "fingerprints": ["1.00"]}]})),
        format!("<<<<<<< ours\n{}\n=======\n>>>>>>> theirs\n", entry(json!({}))),
        format!("{{\"format\": 2}}\n{}", entry(json!({}))),
        entry(json!({})) + &" ".repeat(1 << 20),
    ] {
        colleague.write(RECORD, &record);
        let studied = colleague.json(&["study", "--accept-rules"]);
        assert!(studied["rules"] == 0 && studied["documents"][0]["problem"].is_string(), "{studied}");
        assert!(colleague.offers().is_empty() && !colleague.stops("make deploy"));
        assert_eq!(field(&colleague.json_of_failure(&["check"])["findings"], "problem"), ["published-broken"]);
    }
}

#[test]
fn what_an_agent_loads_is_not_sent_again() {
    let tacit = shop();
    (0..2).for_each(|chat| drop(tacit.work(&chat.to_string(), &NO_REGION)));
    let rule = tacit.remember(RULE, &["--rule", "--never", "make deploy"]);
    let lesson = ids(&tacit.json(&["brief"])["briefing"]).remove(0);
    let has_both = |agent| [RULE, "REGION"].map(|words| tacit.opening(agent).contains(words));
    assert_eq!(has_both("codex"), [true; 2]);
    tacit.git(&["checkout", "-q", "-b", "rules"]);
    tacit.publish(&[&rule, &lesson]);
    assert_eq!([has_both("codex"), has_both("claude")], [[false; 2], [true; 2]]);
    tacit.write("CLAUDE.md", "@AGENTS.md\n");
    assert_eq!(has_both("claude"), [false; 2]);
    tacit.chat("claude", "fails").ran(NO_REGION[0].0, 1, NO_REGION[0].1).gives(&["REGION=eu"], &[]);

    let before = tacit.texts().len();
    tacit.json(&["study"]);
    assert!(tacit.texts().len() == before + 1 && tacit.offers().is_empty() && tacit.stops("make deploy"));
    tacit.replace("AGENTS.md", RULE, "Only CI deploys.");
    assert_eq!(has_both("codex"), [false; 2]);
    tacit.commit("publish");
    tacit.git(&["checkout", "-q", "main"]);
    assert_eq!(has_both("codex"), [true; 2]);
    tacit.git(&["checkout", "-q", "rules"]);
    tacit.delete_line("REGION");
    tacit.text(&["edit", &rule, "--text", "Never deploy on Fridays."]);
    assert!(["Fridays", "REGION"].iter().all(|words| tacit.opening("codex").contains(words)));
}

#[tokio::test]
async fn an_agent_publishes_only_what_the_person_confirms() {
    for era in eras() {
        let tacit = shop();
        let personal = tacit.remember("Always answer in Dutch.", &[]);
        let own = tacit.remember(RULE, &["--rule", "--here", "--never", "make deploy"]);
        let new = json!({"text": "Never run `npm install`.", "kind": "rule"});
        let refusing = Agent::of(&tacit, era.clone(), choosing(false)).await;
        assert!(refusing.call("publish", new.clone()).await.contains("declined"));
        assert_eq!(tacit.listed(&["--status", "active,proposed"]).len(), 2);
        let alone = Agent::plain(&tacit).await;
        let listed = alone.call("publish", json!({})).await;
        assert!(listed.contains(RULE) && !listed.contains("Dutch"), "{listed}");
        assert!(alone.call("publish", json!({"ids": [own]})).await.contains("`tacit publish "));
        assert!(alone.call("publish", new.clone()).await.contains("tacit review"));
        assert!(tacit.read("AGENTS.md") == INTRO && !tacit.stops("npm install"));

        let person = choosing(true);
        let agent = Agent::of(&tacit, era, person.clone()).await;
        assert!(agent.try_call("publish", json!({"ids": [personal]})).await.unwrap_err().contains("personal"));
        assert_eq!(*person.asked.lock().unwrap(), NONE);
        for arguments in [json!({"ids": [own]}), new.clone(), json!({"text": "Kites ship flat.", "kind": "fact"}), new]
        {
            agent.call("publish", arguments).await;
        }
        let (asked, text) = (person.asked.lock().unwrap().clone(), tacit.read("AGENTS.md"));
        assert!(
            asked.len() == 3 && asked[0].contains("stops `make deploy`") && asked[1].contains("stops `npm install`")
        );
        assert!([RULE, "npm install", "Kites ship"].iter().all(|words| text.matches(words).count() == 1), "{text}");
        assert!(tacit.stops("npm install") && tacit.json(&["publish"])["files"] == json!([]));
    }
}
