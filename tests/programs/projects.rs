//! Which project a folder or a call belongs to, and how far `private` and `off` reach.

use serde_json::json;

use crate::support::episodes::{episode, failed};
use crate::support::{NONE, Tacit};

const ERROR: &str = "Error: Cannot find module 'zod'";
const FIX: [(&str, &str); 3] = [("node a.js", ERROR), ("npm i zod", ""), ("node a.js", "")];

impl Tacit {
    fn enter_repository(&mut self, folder: &str) {
        self.enter(folder);
        self.repository(&[("a.py", "def f():\n    return 1\n")]);
    }

    /// A clone of `starter` with this origin.
    fn enter_clone(&mut self, folder: &str, origin: &str) {
        self.enter("starter");
        self.git(&["clone", "-q", ".", &format!("../{folder}")]);
        self.enter(folder);
        self.git(&["remote", "set-url", "origin", &format!("https://git.example.test/{origin}.git")]);
    }

    fn rules_here(&self) -> Vec<String> {
        self.recalled("rules", "go on")
    }

    fn observations(&self) -> u64 {
        self.json(&["status"])["observations"].as_u64().unwrap()
    }
}

#[test]
fn off_covers_submodules_nested_repositories_and_calls_from_outside() {
    let mut tacit = Tacit::for_agents(&[]);
    tacit.enter_repository("library");
    tacit.enter_repository("clients/acme");
    tacit.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../../library", "lib"]);
    tacit.enter_repository("clients/acme/nested");
    tacit.enter_repository("clients/known");
    tacit.json(&["watch"]);
    // A folder of repositories.
    tacit.enter("clients");
    tacit.json(&["project", "off"]);
    for folder in ["clients/acme", "clients/acme/lib", "clients/acme/nested", "clients/known"] {
        tacit.enter(folder);
        tacit.chat("claude", folder).did(&FIX).say("Always use tabs.").is_silent();
        let shown = tacit.json(&["project"]);
        assert_eq!((&shown["privacy"], &shown["covered_by"]), (&json!("off"), &json!(tacit.root.join("clients"))));
    }
    tacit.refuses(&["project", "on"], "is off because of", "tacit project on");

    tacit.enter("app");
    std::os::unix::fs::symlink(tacit.root.join("clients/acme"), tacit.root.join("link")).unwrap();
    std::os::unix::fs::symlink(tacit.root.join("clients"), tacit.root.join("user")).unwrap();
    let chat = tacit.chat("claude", "outside");
    for command in [
        "cd ../clients/acme && node a.js",
        "(cd ../clients/acme/lib; node a.js) | tail",
        "cd ../link && node a.js",
        "cd \"$HOME/acme\" && node a.js",
        "node ~/acme/a.js",
        "npm --prefix=../clients/acme test",
        "git -C ../clients/known pull",
        "bash -c 'cd ../clients && ls' && make",
    ] {
        chat.ran(command, 1, ERROR);
        let line = format!("{}\n", failed(command, ERROR));
        assert!(
            String::from_utf8_lossy(&tacit.run_with(&["observe", "--json"], line).stdout).contains("turned off"),
            "{command}"
        );
    }
    chat.touched("Edit", "../clients/acme/a.py");
    assert_eq!((tacit.observations(), tacit.listed(&[]).len()), (0, 0));
    chat.ran("node a.js", 1, ERROR);
    assert_eq!(tacit.observations(), 1);
}

#[test]
fn a_pattern_covers_folders_that_come_later_and_plain_ones() {
    let mut tacit = Tacit::for_agents(&[]);
    tacit.text(&["project", "private", "~/clients/**"]);
    tacit.text(&["project", "off", "../*/secret"]);
    tacit.enter_repository("user/clients/acme");
    tacit.work("a", &FIX);
    assert_eq!(tacit.fixes(ERROR).len(), 1);
    tacit.enter("user/clients/plain/notes");
    assert!(tacit.fixes(ERROR).is_empty());
    tacit.work("b", &FIX);
    let rule = tacit.remember("Always bill by the hour.", &[]);
    tacit.enter("user/clients/plain");
    assert_eq!((tacit.fixes(ERROR).len(), tacit.rules_here()), (1, vec![rule]));
    tacit.enter("app/secret");
    tacit.work("c", &FIX);
    tacit.enter("app");
    assert_eq!((tacit.fixes(ERROR).len(), tacit.rules_here().len(), tacit.observations()), (0, 0, 6));

    tacit.refuses(&["project", "on", "~/client/**"], "no folders are private or off by", "lists the patterns");
    tacit.refuses(&["project", "off", "~/[a"], "is not a path pattern", "");
    tacit.text(&["export", "all.jsonl"]);
    let other = Tacit::by_keyword();
    other.text(&["import", tacit.cwd.join("all.jsonl").to_str().unwrap()]);
    assert_eq!(other.json(&["project"])["patterns"].as_array().unwrap().len(), 2);
    tacit.text(&["project", "on", "../*/secret"]);
    tacit.enter("app/secret");
    assert_eq!(tacit.json(&["project"])["privacy"], "on");
}

#[test]
fn a_plain_remember_stays_in_a_project_that_is_private_or_off() {
    for privacy in ["private", "off"] {
        let mut tacit = Tacit::for_agents(&[]);
        tacit.json(&["project", privacy]);
        tacit.remember("Always call the merger okapi.", &[]);
        tacit.remember("Always model the okapi in Blender.", &["--bank", "blender"]);
        tacit.load([json!({"text": "Always feed the okapi."})]);
        let sent = tacit.remember("Always use tabs.", &["--everywhere"]);
        tacit.enter_repository("other");
        assert_eq!(tacit.recalled("rules", "model it in blender"), [sent]);
    }
}

#[test]
fn a_call_belongs_to_the_project_that_it_acts_on() {
    let mut tacit = Tacit::for_agents(&[]);
    let error = "psql: error: FATAL: database \"contoso_merger\" does not exist";
    tacit.enter_repository("work/shop");
    tacit.enter("work");
    tacit.work(
        "a",
        &[
            ("cd shop && psql contoso_merger", error),
            ("cd shop && createdb contoso_merger", ""),
            ("cd shop && psql contoso_merger", ""),
        ],
    );
    tacit
        .chat("claude", "b")
        .ran("cd shop && psql contoso_merger", 1, error)
        .gives(&["`createdb contoso_merger`"], &[]);
    tacit.enter("work/shop");
    assert_eq!(tacit.fixes(error).len(), 1);
    tacit.enter("app");
    assert!(tacit.fixes(error).is_empty());

    // What touches a private project stays in it, from whichever side.
    tacit.enter("work/shop");
    tacit.json(&["project", "private"]);
    tacit.learn("c", episode("cd ../../app && node a.js", ERROR, "cd ../../app && npm i zod"));
    tacit.enter("app");
    tacit.work(
        "d",
        &[
            ("cd ../work/shop && node a.js", ERROR),
            ("cd ../work/shop && npm i zod", ""),
            ("cd ../work/shop && node a.js", ""),
        ],
    );
    assert!(tacit.fixes(ERROR).is_empty());
    tacit.enter("work/shop");
    assert!(!tacit.fixes(ERROR).is_empty());
}

#[test]
fn a_cited_file_brings_its_facts_wherever_the_agent_was_started() {
    let mut tacit = Tacit::for_agents(&[]);
    tacit.enter_repository("library");
    tacit.enter_repository("work/shop");
    tacit.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../../library", "lib"]);
    tacit.remember("The heron counts from one.", &["--cite", "a.py#f"]);
    tacit.remember("The wren is vendored.", &["--cite", "lib/a.py#f"]);
    tacit.enter("work/shop/lib");
    tacit.remember("The finch is the library's own.", &["--cite", "a.py#f"]);
    for (start, file, facts) in [
        ("work", "shop/a.py", &["heron"][..]),
        ("app", "../work/shop/a.py", &["heron"]),
        ("work/shop/lib", "a.py", &["wren", "finch"]),
        ("work/shop", "lib/a.py", &["wren", "finch"]),
    ] {
        tacit.enter(start);
        tacit.chat("claude", start).touched("Read", file).gives(facts, &[]);
        tacit.chat("codex", start).ran(&format!("sed -n 1,9p {file}"), 0, "def f():").gives(facts, &[]);
    }
}

#[test]
fn a_clone_with_its_own_origin_is_its_own_project_unless_it_is_a_fork() {
    let mut tacit = Tacit::by_keyword();
    tacit.enter_repository("starter");
    tacit.remember("Always keep the starter small.", &["--here"]);
    tacit.enter_clone("shop", "shop");
    let rule = tacit.remember("Always squash commits.", &["--here"]);
    assert_eq!(tacit.rules_here(), [rule.as_str()]);
    tacit.enter_clone("blog", "blog");
    assert_eq!(tacit.rules_here(), NONE);
    tacit.enter_clone("again", "shop");
    assert_eq!(tacit.rules_here(), [rule.as_str()]);
    tacit.enter_clone("fork", "me/shop");
    tacit.git(&["remote", "add", "upstream", "git@git.example.test:shop.git"]);
    assert_eq!(tacit.rules_here(), [rule]);

    // It was first seen with the template's origin, and then given its own.
    tacit.enter_clone("first", "template");
    tacit.remember("Always write tests.", &["--here"]);
    tacit.git(&["remote", "set-url", "origin", "https://git.example.test/first.git"]);
    tacit.enter_clone("second", "template");
    assert_eq!(tacit.rules_here(), NONE);
    tacit.enter_clone("first-again", "first");
    assert_eq!(tacit.rules_here().len(), 1);
}

#[test]
fn clones_that_the_last_release_took_for_one_project_stay_one() {
    let mut tacit = Tacit::unstarted();
    tacit.write("../home/data/log.db", include_bytes!("data/secrets-0.1.0/log.db"));
    tacit.text(&["start"]);
    tacit.enter_repository("starter");
    for name in ["blog", "shop"] {
        tacit.enter_clone(name, name);
        assert!(tacit.text(&["recall", "go on"]).contains("Always squash commits."), "{name}");
    }
}

#[test]
fn projects_can_be_split_and_merged() {
    let mut tacit = Tacit::for_agents(&[]);
    tacit.enter_repository("starter");
    tacit.enter_clone("shop", "shop");
    let shops = tacit.remember("Always squash commits.", &["--here"]);
    tacit.refuses(&["project", "split", "--yes"], "no other clone", "tacit status");
    tacit.enter_clone("blog", "shop");
    tacit.git(&["worktree", "add", "-q", "../draft"]);
    tacit.enter("draft");
    tacit.json(&["watch"]);
    tacit.enter("blog");
    tacit.json(&["project", "split", "--yes"]);
    let blogs = tacit.remember("Always spell out numbers.", &["--here"]);
    let fact = tacit.remember("The heron counts from one.", &["--cite", "a.py#f"]);
    tacit.work(
        "a",
        &[("psql blog", "FATAL: database \"blog\" does not exist"), ("createdb blog", ""), ("psql blog", "")],
    );
    tacit.json(&["project", "private"]);
    for (folder, rule) in [("blog", &blogs), ("draft", &blogs), ("shop", &shops)] {
        tacit.enter(folder);
        assert_eq!(tacit.rules_here(), [rule.as_str()], "{folder}");
    }

    let merged = tacit.json(&["project", "merge", "../blog", "--yes"]);
    assert_eq!((&merged["learnings"], &merged["privacy"]), (&json!(3), &json!("private")));
    tacit.refuses(&["project", "merge", "../draft", "--yes"], "already", "tacit status");
    for folder in ["draft", "shop"] {
        tacit.enter(folder);
        assert_eq!(tacit.rules_here(), [shops.clone(), blogs.clone()]);
        assert_eq!(tacit.fixes("FATAL: database \"blog\" does not exist").len(), 1);
    }
    tacit.write("a.py", "def f():\n    return 2\n");
    assert!(tacit.text(&["why", &fact]).contains("-    return 1"));
    tacit.text(&["verify"]);
    assert_eq!(tacit.json(&["forget", "--erase", "--project", ".", "--yes"])["observations"], 3);
}
