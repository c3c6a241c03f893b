//! `stats`: counts of what happened, and of what agents were given. It claims no saving, since none is measured.

use clap::Args;
use serde_json::{Value, json};
use tacit_api::v1::{GetStatsRequest, GetStatsResponse, Learning, LessonCounts, RuleCounts, Use};
use tacit_common::error::Result;
use tacit_common::output::{DIM, Report, STRONG, count, paint};
use tacit_common::session::Session;
use tacit_common::show::{json, text};

/// How many lessons and rules the text lists.
const MOST_SHOWN: usize = 10;

#[derive(Args)]
pub struct StatsArgs {
    /// How far back to look. The mistakes made before a lesson was known are counted for all time
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=36_500))]
    days: u32,
    /// Only this project's requests and mistakes, and the rules that apply in it
    #[arg(long)]
    here: bool,
}

pub fn run(session: &Session, StatsArgs { days, here }: StatsArgs) -> Result<Report> {
    let request = GetStatsRequest { folder: session.folder.clone(), days, here };
    let stats = session.call(session.patient.usage().get_stats(request))?;
    let parts = [
        totals(&stats, days, here),
        list("Mistakes, before each lesson and since", &stats.lessons, |one| (&one.learning, mistakes(one))),
        notes_on_lessons(&stats),
        list("Rules", &stats.rule_counts, |one| (&one.learning, incidents(one))),
        list("Most used", &stats.most_used, |one| (&one.learning, given(one))),
        list("Fixes", &stats.fixes, |fix| {
            let worked = count(fix.worked, "time");
            (&fix.learning, format!("{}; since then it worked {worked}, and failed {}", given(fix), fix.failed))
        }),
        list("Marked unhelpful", &stats.unhelpful, |one| (&one.learning, given(one))),
    ];
    Ok(Report::new(as_json(&stats), parts.concat()))
}

fn totals(stats: &GetStatsResponse, days: u32, here: bool) -> String {
    let period = format!("the last {}", count(days, "day"));
    let each = stats.tokens.checked_div(stats.requests);
    let nothing = if each.is_none() { format!("Nothing was recalled in {period}.\n") } else { String::new() };
    if each.is_none() && stats.rule_counts.is_empty() {
        return nothing;
    }
    let held = if stats.turns_held > 0 {
        format!(", and held back {}", count(stats.turns_held, "turn"))
    } else {
        String::new()
    };
    let place = if here { " (this project's rules, wherever they applied)" } else { "" };
    let mut rows = vec![
        ("period", period),
        ("guards", format!("stopped {}{held}{place}", count(stats.calls_stopped, "call"))),
        ("corrections", format!("{} had to be repeated{place}", stats.corrections_repeated)),
    ];
    rows.extend(each.into_iter().flat_map(|each| {
        let first = text::time(stats.since);
        [
            (
                "requests",
                format!("{} since {first}, of which {} got a reference", stats.requests, stats.with_references),
            ),
            ("given", format!("{}, {}", count(stats.rules, "rule"), count(stats.references, "reference"))),
            ("held back", format!("{} as outdated, {} that gave way", stats.outdated, stats.withheld)),
            ("failures", format!("{} matched a known fix", stats.errors_answered)),
            ("tokens", format!("about {} spent, or {each} a request", stats.tokens)),
        ]
    }));
    text::table(&rows) + &nothing
}

fn list<T>(heading: &str, items: &[T], describe: impl Fn(&T) -> (&Option<Learning>, String)) -> String {
    let mut shown = String::from_iter((!items.is_empty()).then(|| format!("\n{}\n", paint(STRONG, heading))));
    for (learning, about) in items.iter().take(MOST_SHOWN).map(describe) {
        let Some(Learning { id, text, .. }) = learning else { continue };
        shown += &format!("{}  {}\n{:10}{}\n", text::id(id), text::hanging(text, 10), "", paint(DIM, about));
    }
    let more = items.len().saturating_sub(MOST_SHOWN);
    shown.extend((more > 0).then(|| paint(DIM, format!("{:10}`--json` has {more} more", "")) + "\n"));
    shown
}

fn given(one: &Use) -> String {
    format!("given {}", count(one.given, "time"))
}

fn mistakes(one: &LessonCounts) -> String {
    let since = match one.since_without.map(|without| without + one.since) {
        None => one.since.to_string(),
        Some(0) => "none has run the command".into(),
        Some(all) => format!("{} of the {all} that ran the command", one.since),
    };
    format!("before: {}; since: {since}", count(one.before, "conversation"))
}

fn notes_on_lessons(stats: &GetStatsResponse) -> String {
    let days = count(stats.observed_days, "day");
    let note =
        format!("\"Before\" is for all time, and \"since\" for the last {days}. They are counts, and prove no saving.");
    String::from_iter((!stats.lessons.is_empty()).then(|| paint(DIM, note) + "\n"))
}

fn incidents(one: &RuleCounts) -> String {
    let parts = [
        ("stopped", one.calls_stopped, "call"),
        ("held back", one.turns_held, "turn"),
        ("had to be repeated", one.repeated, "time"),
    ];
    let said = parts.iter().filter(|(_, n, _)| *n > 0).map(|(verb, n, noun)| format!("{verb} {}", count(n, noun)));
    Vec::from_iter(said).join("; ")
}

fn as_json(stats: &GetStatsResponse) -> Value {
    let learning = |learning: &Option<Learning>| learning.as_ref().map(json::learning);
    let of_use = |one: &Use| json!({"learning": learning(&one.learning), "given": one.given, "worked": one.worked, "failed": one.failed});
    let of_lesson = |one: &LessonCounts| {
        json!({
            "learning": learning(&one.learning), "known_at": json::time(one.known_at),
            "before": one.before, "since": one.since, "since_without": one.since_without,
        })
    };
    let of_rule = |one: &RuleCounts| {
        json!({
            "learning": learning(&one.learning),
            "calls_stopped": one.calls_stopped, "turns_held": one.turns_held, "repeated": one.repeated,
        })
    };
    json!({
        "since": json::time(stats.since),
        "requests": stats.requests,
        "with_references": stats.with_references,
        "rules": stats.rules,
        "references": stats.references,
        "outdated": stats.outdated,
        "withheld": stats.withheld,
        "tokens": stats.tokens,
        "errors_answered": stats.errors_answered,
        "most_used": Vec::from_iter(stats.most_used.iter().map(of_use)),
        "fixes": Vec::from_iter(stats.fixes.iter().map(of_use)),
        "unhelpful": Vec::from_iter(stats.unhelpful.iter().map(of_use)),
        "lessons": Vec::from_iter(stats.lessons.iter().map(of_lesson)),
        "observed_days": stats.observed_days,
        "calls_stopped": stats.calls_stopped,
        "turns_held": stats.turns_held,
        "corrections_repeated": stats.corrections_repeated,
        "rule_counts": Vec::from_iter(stats.rule_counts.iter().map(of_rule)),
    })
}
