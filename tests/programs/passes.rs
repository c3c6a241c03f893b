//! When passes run, and what a crash does to one.

use serde_json::json;

use crate::support::episodes::{episode, failed, ran, with};
use crate::support::{NONE, Tacit, eventually, field};

const NO_ZOD: &str = "Error: Cannot find module 'zod'";

#[test]
fn a_dry_run_says_what_a_pass_does_and_changes_nothing() {
    let tacit = Tacit::by_keyword();
    tacit.observe("c", episode("node a.js", NO_ZOD, "npm i zod"));
    let (events, rehearsed) = (tacit.events(), tacit.json(&["curate", "--dry-run"]));
    assert_eq!((tacit.events(), &rehearsed["learned"]), (events, &json!(1)));
    assert_eq!(field(&tacit.json(&["curate"])["changes"], "text"), field(&rehearsed["changes"], "text"));
    let events = tacit.events();
    assert_eq!((&tacit.json(&["curate"])["observations"], tacit.events()), (&json!(0), events));
    assert_eq!(tacit.json(&["digest"])["changes"][0]["reason"], "new evidence: 3 for it, 0 against");

    tacit.text(&["consent", "revoke", "curate"]);
    tacit.refuses(&["curate"], "`curate` switch is off", "consent grant curate");
}

#[test]
fn an_episode_that_spans_two_passes_is_learned() {
    let tacit = Tacit::by_keyword();
    tacit.learn("c", [failed("node a.js", NO_ZOD), ran("npm i zod")]);
    assert_eq!(tacit.texts(), NONE);
    assert_eq!(tacit.learn("c", [ran("node a.js")])["learned"], 1);
}

#[test]
fn a_pass_runs_by_itself_after_an_episode_closes_or_things_go_quiet() {
    let tacit = Tacit::by_keyword();
    tacit.curate_with("after_episode_seconds = 0");
    tacit.observe("c", episode("node a.js", NO_ZOD, "npm i zod"));
    eventually("the fix is learned", || tacit.texts().len() == 1);
    tacit.curate_with("after_quiet_seconds = 1");
    tacit.observe("c", [json!({"tool": "backup", "ok": false, "error": "snapshot quota exceeded"})]);
    eventually("the track record is begun", || tacit.texts().len() == 2);
}

#[test]
fn the_nightly_pass_runs_once_at_its_local_time_and_is_caught_up_after_downtime() {
    let mut tacit = Tacit::unstarted();
    tacit
        .env
        .extend([("TZ", "JST-9".into()), ("TACIT_SCHEDULER_CLOCK", tacit.cwd.join("clock").display().to_string())]);
    tacit.text(&["init", "--yes", "--enable", "remember,curate"]);
    let nights = || tacit.events().iter().filter(|event| event["summary"] == "the nightly pass has ended").count();
    let at = |time: &str, expected: usize| {
        tacit.write("clock", format!("2099-01-{time}:00+09:00"));
        eventually(time, || nights() >= expected);
        // Several looks at the clock, in which no further pass may start.
        std::thread::sleep(std::time::Duration::from_millis(1200));
        assert_eq!(nights(), expected, "{time}");
    };
    at("01T12:00", 1);
    tacit.observe(
        "c",
        [failed("npm ci", "npm error ERESOLVE unable to resolve tree"), ran("npm ci --legacy-peer-deps")],
    );
    at("02T02:59", 1);
    assert_eq!(tacit.texts(), NONE);
    at("02T03:00", 2);
    assert_eq!(tacit.texts().len(), 1);

    tacit.text(&["stop"]);
    tacit.write("clock", "2099-01-06T15:00:00+09:00");
    tacit.text(&["start"]);
    at("06T15:01", 3);
}

#[test]
fn a_pass_that_is_killed_resumes_without_doubling_anything() {
    let tacit = Tacit::by_keyword();
    let conversation = |n: usize| {
        let looking = (0..37).map(|_| ran("ls"));
        with(json!({"conversation": n.to_string()}), looking.chain(episode("node a.js", NO_ZOD, "npm i zod")))
    };
    tacit.json_with(&["observe"], (0..400).flat_map(conversation).map(|line| format!("{line}\n")).collect::<String>());
    let mut pass = tacit.command(&["curate"]).stderr(std::process::Stdio::null()).spawn().unwrap();
    eventually("its first step is committed", || tacit.texts().len() == 1);
    tacit.kill();
    assert!(!pass.wait().unwrap().success(), "the kill came too late to show anything");
    tacit.text(&["start"]);
    tacit.text(&["curate"]);
    assert_eq!(tacit.fixes(NO_ZOD).iter().map(|fix| &fix["supports"]).collect::<Vec<_>>(), [400]);
    tacit.text(&["verify"]);
}
