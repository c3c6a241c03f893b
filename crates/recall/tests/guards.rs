//! Which calls a rule's guard stops.

#![allow(clippy::unwrap_used)]

use std::path::{Path, PathBuf};

use tacit_knowledge::{
    Bank, Caller, Channel, Cursor, Envelope, Form, Globs, Guard, GuardCondition, Id, Kind, Learning, LearningEvent,
    Reach, Remembered, Role, Status, Time, User,
};
use tacit_recall::guards::{FileEdit, GuardEnvironment, GuardSet, ToolCall, WorkDone};

const ROOT: &str = "/shop";

/// One checkout, on the branch `main`.
struct Shop;

impl GuardEnvironment for Shop {
    fn root_of(&self, path: &Path) -> Option<PathBuf> {
        path.starts_with(ROOT).then(|| ROOT.into())
    }

    fn applies(&self, _: Id, path: &Path) -> bool {
        path.starts_with(ROOT)
    }

    fn is_on_branch(&self, _: &Path, pattern: &str) -> bool {
        pattern == "main"
    }

    fn changed_files(&self, _: &Path) -> Option<Vec<String>> {
        None
    }

    fn has_left(&self, _: &Guard, _: &Path) -> bool {
        false
    }
}

/// The guards in force after `role` states a rule with this guard.
fn guards(role: Role, condition: GuardCondition) -> GuardSet {
    let (id, user) = (Id([3; 16]), User { org: Id([1; 16]), id: Id([2; 16]) });
    let (cursor, caller) =
        (Cursor { stream: user.stream(), epoch: 1, position: 1 }, Caller::new(user, role, Channel::Cli));
    let envelope = Envelope { cursor, id, request: id, action: None, caller, time: Time(0), subjects: vec![id] };
    let (kind, form, status, reach, bank) =
        (Kind::Rule, Form::Note, Status::Active, Reach::Everywhere, Bank::general());
    let new =
        Remembered { key: None, text: "A rule.".into(), kind, form, status, reach, bank, project: None, at: Time(0) };
    let mut rule = Learning::apply(None, id, &envelope, &LearningEvent::Remembered(Box::new(new))).unwrap();
    rule.guards.push(Guard { condition, is_paused: false, script_folder: None });
    let mut set = GuardSet::default();
    set.update(id, Some(&rule));
    set
}

fn never(command: &str, branch: Option<&str>) -> GuardCondition {
    GuardCondition::NeverRun { command: command.into(), branch: branch.map(String::from) }
}

fn line(text: &str) -> ToolCall {
    ToolCall::of_line(text, &|path| Path::new(ROOT).join(path))
}

fn edit(path: &str, removed: &str, added: &str) -> ToolCall {
    let edit = FileEdit { path: path.into(), added: added.into(), removed: removed.into() };
    ToolCall::of_edits(vec![edit], &|path| Path::new(ROOT).join(path))
}

fn stops(set: &GuardSet, call: ToolCall) -> bool {
    !set.breaches(&call, &WorkDone::default(), &Shop).is_empty()
}

#[test]
fn a_banned_command_is_stopped_wherever_it_stands_in_a_line() {
    let set = guards(Role::Person, never("npm install", None));
    for text in ["npm install", "npm install left-pad", "git pull && npm install"] {
        assert!(stops(&set, line(text)), "{text}");
    }
    for text in ["npm test", "echo 'npm install'"] {
        assert!(!stops(&set, line(text)), "{text}");
    }
}

#[test]
fn only_a_persons_rule_stops_a_call() {
    assert!(!stops(&guards(Role::Agent, never("npm install", None)), line("npm install")));
}

#[test]
fn a_ban_on_a_branch_holds_only_there() {
    assert!(stops(&guards(Role::Person, never("git commit", Some("main"))), line("git commit -m x")));
    assert!(!stops(&guards(Role::Person, never("git commit", Some("release"))), line("git commit -m x")));
}

#[test]
fn an_edit_is_stopped_by_its_path_or_by_what_it_adds() {
    let set = guards(Role::Person, GuardCondition::NeverEdit(Globs::parse(vec!["gen/**".into()]).unwrap()));
    assert!(stops(&set, edit("gen/api.rs", "", "a")) && !stops(&set, edit("src/api.rs", "", "a")));

    let set = guards(Role::Person, GuardCondition::NeverWrite { pattern: "dbg!".into(), files: None });
    assert!(stops(&set, edit("a.rs", "a", "dbg!(a)")) && !stops(&set, edit("a.rs", "dbg!(a)", "dbg!(b)")));
}

#[test]
fn a_check_must_have_passed_since_the_last_edit() {
    let set =
        guards(Role::Person, GuardCondition::CheckBefore { command: "git commit".into(), check: "make lint".into() });
    let mut done = WorkDone::default();
    let mut may_commit_after = |call: ToolCall, succeeded| {
        set.record(&call, succeeded, &mut done, &Shop);
        set.breaches(&line("git commit -m x"), &done, &Shop).is_empty()
    };
    assert!(!may_commit_after(line("make lint"), false));
    assert!(may_commit_after(line("make lint"), true));
    assert!(!may_commit_after(edit("a.rs", "", "a"), true));

    assert!(!stops(&set, line("make lint && git commit -m x")));
    assert!(stops(&set, line("make lint; git commit -m x")));
}
