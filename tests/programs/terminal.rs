//! What a person sees. The snapshots let wording be reviewed as a diff.

use crate::support::Tacit;
use crate::support::hub::real_model;
use crate::support::terminal::Terminal;

fn assert_shown(name: &str, shown: &str) {
    let filters = vec![
        (r"\b[0-9a-hjkmnp-tv-z]{26}\b", "<long id>"),
        (
            r"(?m)(^|^  |\[|edit |forget |commit |Receipt |person  |: )[0-9a-hjkmnp-tv-z]{8}(\]|  [fr`]|  cites| --| is |,|$)",
            "$1<id>$2",
        ),
        (r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "<time>"),
        (r"since \d{4}-\d\d-\d\d \(.*?\)", "since <day> (<size>)"),
    ];
    insta::with_settings!({filters => filters, omit_expression => true, prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!(name, shown);
    });
}

#[test]
fn the_demo_plays_the_main_job_and_leaves_nothing_behind() {
    real_model();
    let mut tacit = Tacit::unstarted();
    tacit.env.insert("TMPDIR", tacit.cwd.display().to_string());
    assert_shown("demo", &tacit.text(&["demo"]));
    assert!(!tacit.home.exists() && tacit.cwd.read_dir().unwrap().next().is_none());
}

#[test]
fn the_demo_works_without_the_model_and_downloads_nothing() {
    let mut tacit = Tacit::unstarted();
    tacit.env.insert("HF_HUB_CACHE", tacit.root.join("models").display().to_string());
    let shown = tacit.text(&["demo"]);
    assert!(
        ["by keyword only", "References from memory", "has changed"].iter().all(|part| shown.contains(part)),
        "{shown}"
    );
    assert!(!tacit.root.join("models").exists());
}

#[test]
fn a_session_reads_well() {
    let tacit = Tacit::by_keyword();
    tacit.repository(&[("db/pool.toml", "size = 8\nidle = 2\n")]);
    let mut shown = String::new();
    let mut show = |arguments: &[&str]| shown += &format!("$ tacit {}\n{}\n", arguments[0], tacit.text(arguments));
    show(&["remember", "Always name constraints.", "--paths", "db/**"]);
    show(&["remember", "The pool size is eight.", "--cite", "db/pool.toml:1", "--scope", "org"]);
    let id = tacit.listed(&["--facts"]).remove(0);
    show(&["recall", "raise the pool size", "--file", "db/pool.toml"]);
    show(&["used"]);
    show(&["why", &id]);
    show(&["forget", &id, "--yes"]);
    show(&["list"]);
    show(&["consent"]);
    assert_shown("session", &shown);
}

#[test]
fn colour_is_for_terminals_and_respects_no_color() {
    let mut tacit = Tacit::by_keyword();
    tacit.remember("The sky is blue.", &[]);
    let is_coloured = |tacit: &Tacit| Terminal::run(tacit.command(&["list"])).finish().1.contains('\u{1b}');
    assert!(is_coloured(&tacit) && !tacit.text(&["list"]).contains('\u{1b}'));
    tacit.env.insert("NO_COLOR", "1".into());
    assert!(!is_coloured(&tacit));
}

#[test]
fn forgetting_shows_the_learning_and_takes_no_for_an_answer() {
    let tacit = Tacit::by_keyword();
    let id = tacit.remember("The sky is blue.", &[]);
    for (answer, left) in [("\n", 1), ("y\n", 0)] {
        let mut terminal = Terminal::run(tacit.command(&["forget", &id, "--erase"]));
        assert!(terminal.answer("cannot be undone", answer).contains("The sky is blue."));
        assert_eq!((terminal.finish().0, tacit.listed(&[]).len()), (left == 0, left));
    }
}

#[test]
fn edit_opens_the_editor() {
    let mut tacit = Tacit::by_keyword();
    let id = tacit.remember("The sky is blue.", &[]);
    tacit.write("editor.sh", "sleep 1; text=$(sed s/blue/grey/ \"$1\"); echo \"$text\" > \"$1\"");
    tacit.env.insert("VISUAL", "sh editor.sh".into());
    assert!(Terminal::run(tacit.command(&["edit", &id])).finish().0);
    assert_eq!(tacit.json(&["why", &id])["text"], "The sky is grey.");
}

#[test]
fn completions_know_the_commands() {
    let tacit = Tacit::unstarted();
    for shell in ["bash", "zsh", "fish"] {
        assert!(tacit.text(&["completions", shell]).contains("supersedes"));
    }
}
