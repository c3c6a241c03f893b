//! Shows what `learn` found.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tacit_api::v1::{GetFindingsResponse, RepeatedCorrection, RepeatedMistake};
use tacit_common::output::{DIM, Report, STRONG, count, paint};
use tacit_common::show::{json, text};

const MOST_LISTED: usize = 10;
const MOST_WORDINGS: usize = 3;

/// Adds the findings to the report of what was read.
pub fn report(read: Report, found: &GetFindingsResponse) -> Report {
    let mut shown = format!("{}{}", read.text(), mistakes(found));
    if !found.corrections.is_empty() {
        shown += &format!("\n{}\n", paint(STRONG, "Corrections that you gave more than once"));
        shown.extend(found.corrections.iter().take(MOST_LISTED).map(correction));
        shown += &more(found.corrections.len());
        shown += &paint(DIM, "None is a rule yet. In a terminal, `tacit learn` lets you make each one a rule.\n");
    }
    let json = json!({
        "mistakes": json::each(&found.mistakes, mistake_as_json),
        "corrections": json::each(&found.corrections, correction_as_json),
    });
    Report::new(json::with(read.json().clone(), json), shown)
}

pub fn mistakes(found: &GetFindingsResponse) -> String {
    if found.mistakes.is_empty() {
        return "No mistake with a known cure keeps coming back.\n".into();
    }
    let line = |mistake: &RepeatedMistake| {
        let lesson = mistake.lesson.clone().unwrap_or_default();
        let cost = format!(
            "in {}, at a cost of {}",
            count(mistake.conversations, "conversation"),
            count(mistake.wasted_calls, "call")
        );
        format!("  {}  {}\n{:12}{}\n", text::id(&lesson.id), text::hanging(&lesson.text, 12), "", paint(DIM, cost))
    };
    let lines = String::from_iter(found.mistakes.iter().take(MOST_LISTED).map(line));
    format!("\n{}\n{lines}{}", paint(STRONG, "Mistakes that keep coming back"), more(found.mistakes.len()))
}

/// The person's words, with some other wordings beneath them.
pub fn correction(correction: &RepeatedCorrection) -> String {
    let mut seen = BTreeSet::new();
    let wordings = correction.said.iter().filter(|said| seen.insert(said.text.to_lowercase())).take(MOST_WORDINGS);
    let mut wordings = wordings.map(|said| format!("\"{}\"", text::hanging(&said.text, 4)));
    let first = wordings.next().unwrap_or_default();
    let times = paint(DIM, format!("in {}", count(correction.conversations, "conversation")));
    wordings.fold(format!("  {first}  {times}\n"), |text, other| text + &format!("    {}\n", paint(DIM, other)))
}

fn more(found: usize) -> String {
    if found > MOST_LISTED {
        format!("  and {} more, which --json lists\n", found - MOST_LISTED)
    } else {
        String::new()
    }
}

fn mistake_as_json(mistake: &RepeatedMistake) -> Value {
    let lesson = mistake.lesson.as_ref().map(json::learning).unwrap_or_default();
    json::with(lesson, json!({"conversations": mistake.conversations, "wasted_calls": mistake.wasted_calls}))
}

fn correction_as_json(correction: &RepeatedCorrection) -> Value {
    let said = json::each(
        &correction.said,
        |said| json!({"text": said.text, "at": json::time(said.at), "conversation": said.conversation, "refused": said.refused}),
    );
    let first = correction.said.first();
    json!({
        "text": first.map(|said| &said.text), "folder": first.map(|said| &said.root),
        "conversations": correction.conversations, "said": said,
    })
}
