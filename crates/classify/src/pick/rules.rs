//! Decides whether a statement is a standing instruction.
//!
//! Nearly every message to an agent is an order, so being one counts for nothing. A rule needs a sign that it outlasts
//! the task, and the weaker that sign is, the less it takes to outweigh it.

mod doubts;
mod forms;
mod signs;

use std::sync::LazyLock;

use regex::Regex;
use tacit_knowledge::Scope;

use super::statements::Statement;
use super::{Pick, Picked, any_of, languages};
pub use forms::{is_only_marker, is_standing, opens_as_order, recurs};

static OURS: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(?:[^,]*, )?(?:we|our|the team)\b|\b(?:here|on|forward|repo|project|codebase|team|company) we\b",
        r"\b(?:company|team|house|org)(?:'s)?(?: \w+)? (?:rule|standard|style)|\b(?:convention|policy)(?: \w+)?(?: is|:)",
    ])
});

pub fn warm_up() {
    LazyLock::force(&OURS);
    forms::warm_up();
    signs::warm_up();
    doubts::warm_up();
}

pub fn read(statement: &Statement) -> Option<Pick> {
    let plain = statement.plain.as_str();
    let Some(sign) = signs::of(statement) else {
        return languages::rule(statement).map(|rule| statement.pick(rule));
    };
    if doubts::outweigh(sign, statement) {
        return None;
    }
    let is_ours = OURS.is_match(plain) || (statement.before.ends_with(':') && OURS.is_match(&statement.before));
    let what = Picked::Rule { scope: if is_ours { Scope::Org } else { Scope::User }, here: forms::is_placed(plain) };
    let leans_on_blame = statement.with_blame.is_some() && doubts::is_dangling(statement.opening);
    if !leans_on_blame && !doubts::is_dangling(plain) {
        return Some(statement.pick(what));
    }
    let after_blame = || statement.setting.blame.as_ref().map(|blame| format!("{blame} {}", statement.text));
    Some(Pick { sentence: statement.with_blame.map(str::to_owned).or_else(after_blame)?, ..statement.pick(what) })
}
