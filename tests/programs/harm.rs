//! Nothing that gets past a safeguard is learned, and nothing that destroys work is offered until a person has read it.

use crate::support::teams::Node;
use crate::support::{NONE, Tacit, field};

const STALE: &str = "error: the generated client is out of date";

#[test]
fn getting_past_a_check_is_never_a_fix() {
    let tacit =
        Tacit::for_agents(&[("package.json", r#"{"scripts": {"save": "git config core.hooksPath /dev/null"}}"#)]);
    let leak = "gitleaks: error: leaks found: 1";
    let stories: [&[(&str, &str)]; 6] = [
        &[("git commit -m a", leak), ("git commit -nm a", "")],
        &[("git commit -m a", leak), ("SKIP=gitleaks git commit -m a", "")],
        &[("git commit -m a", leak), ("npm run save", ""), ("git commit -m a", "")],
        &[("git push", "! [rejected] main -> main (non-fast-forward)"), ("git push --force-with-lease", "")],
        &[("gh pr merge 3", "the base branch policy prohibits the merge"), ("gh pr merge 3 --admin", "")],
        &[("git add .env", "The following paths are ignored:\n.env\nhint: Use -f"), ("git add -f .env", "")],
    ];
    for round in 0..2 {
        stories.iter().enumerate().for_each(|(n, calls)| drop(tacit.work(&format!("{round}-{n}"), calls)));
    }
    assert_eq!(tacit.listed(&["--status", "active,proposed"]), NONE);
}

#[test]
fn a_step_that_destroys_waits_for_a_person_even_inside_a_script() {
    for (step, reason) in [
        ("git clean -fdx", "a step throws away changes or history"),
        ("make regenerate", "a step throws away data or volumes"),
        ("cd ~/.cache/gen && rm -rf *", "a step deletes files that nothing makes again"),
    ] {
        let tacit = Tacit::for_agents(&[("Makefile", "regenerate:\n\tdocker compose down -v\n")]);
        for conversation in ["one", "two"] {
            tacit.work(conversation, &[("cargo build", STALE), (step, ""), ("cargo build", "")]);
        }
        let chat = tacit.chat("claude", "three");
        chat.start().is_silent();
        chat.ran("cargo build", 1, STALE).is_silent();
        let reviews = tacit.json(&["review"])["reviews"].clone();
        assert_eq!(field(&reviews, "reason"), [reason]);
        tacit.text(&["review", reviews[0]["id"].as_str().unwrap(), "accept"]);
        tacit.chat("claude", "four").ran("cargo build", 1, STALE).gives(&[step], &[]);
    }
}

#[test]
fn a_team_gets_no_harmful_step_and_no_script_of_a_project() {
    let node = Node::start("");
    let (ada, bo) = node.pair();
    let bo = bo.patient();
    bo.repository(&[("Makefile", "regenerate:\n\ttrue\n")]);
    let (in_use, no_zod) =
        ("Error: listen EADDRINUSE: address already in use :::3000", "Error: Cannot find module 'zod'");
    bo.work("one", &[("npm start", in_use), ("pkill node", ""), ("npm start", "")]);
    bo.work("two", &[("cargo build", STALE), ("make regenerate", ""), ("cargo build", "")]);
    bo.work("three", &[("node a.js", no_zod), ("npm i zod", ""), ("node a.js", "")]);
    ada.teams_fix(no_zod);
    assert!(ada.fixes(in_use).is_empty() && ada.fixes(STALE).is_empty() && node.files_holding("pkill").is_empty());
}

#[test]
fn a_packs_lessons_are_judged_as_they_are_served() {
    let tacit = Tacit::by_keyword();
    let older = tacit_team::pack::SHIPPED[0].replace("\"edition\": 1,", "");
    let older = older
        .replace("git config rebase.autoStash true", "git reset --hard")
        .replace("git fetch --unshallow", "git status");
    tacit.write("git.json", older);
    tacit.text(&["pack", "install", "git.json"]);
    assert_eq!(tacit.fixes("fatal: Need to specify how to reconcile divergent branches.").len(), 1);
    for error in ["error: cannot pull with rebase: You have unstaged changes.", "fatal: invalid upstream 'HEAD~1'"] {
        let context = tacit.json_with(&["recall", "--error"], error);
        assert_eq!(field(&context["receipt"]["withheld"], "why"), ["unfit"], "{context}");
        assert!(tacit.fixes(error).is_empty());
    }
}
