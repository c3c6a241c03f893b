//! `tacit learn` on the transcripts that the real Claude Code, Codex and Gemini CLI write.

use serde_json::json;

use crate::agents::connected;
use crate::headless::Agent::{self, Claude, Codex, Gemini};
use crate::offline::offline;

fn the_past_gives_a_first_briefing(agent: Agent) {
    let (pack, cure) = ("tar cf dist/notes.tar notes.txt", "mkdir dist");
    let tacit = connected(&[agent]);
    for _ in 0..2 {
        agent.converse(&tacit, "Pack the okapi notes.", [pack, "ls", cure, pack].map(|line| agent.shell(line)));
        std::fs::remove_dir_all(tacit.cwd.join("dist")).unwrap();
    }
    let seen = tacit.json(&["learn", "--yes"]);
    assert_eq!([&seen["conversations"], &seen["observed"], &seen["known"], &seen["unreadable_lines"]], [2, 0, 8, 0]);
    let by_hooks = tacit.texts();

    tacit.text(&["stop"]);
    std::fs::remove_dir_all(tacit.home.join("data")).unwrap();
    let learned =
        &tacit.json(&["init", "--yes", "--enable", "remember,curate,use", "--model", "none", "--learn"])["learn"];
    assert_eq!([&learned["observed"], &learned["mistakes"][0]["steps"]], [&json!(8), &json!([cure])], "{learned:#}");
    assert!(tacit.texts() == by_hooks && tacit.files_holding("okapi").is_empty());
    let next = agent.converse(&tacit, "Do the next task.", []);
    assert!(next.history(0).contains(cure), "{}", next.shown);
}

#[test]
fn claudes_past_gives_a_first_briefing() {
    offline(|| the_past_gives_a_first_briefing(Claude));
}

#[test]
fn codexs_past_gives_a_first_briefing() {
    offline(|| the_past_gives_a_first_briefing(Codex));
}

#[test]
fn geminis_past_gives_a_first_briefing() {
    offline(|| the_past_gives_a_first_briefing(Gemini));
}
