//! Notices when what is done has steadily moved away from what a person once said, and proposes the change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use tacit_knowledge::identity::shift_topic;
use tacit_knowledge::{
    Ending, Id, Learning, LearningDraft, Lesson, Observation, Proposal, Review, ReviewKind, Stance, ToolClass,
};
use tacit_shell::{Line, alternatives_to};

use crate::calls::circumstances;
use crate::{CurationContext, regex};

/// This many conversations in a row make a habit.
const STEADY: usize = 3;

/// The values that one choice has taken, oldest first.
type RunHistory<'a> = Vec<(String, &'a Observation)>;

pub fn notice(context: &CurationContext, learnings: &[Learning], recent: &[Observation]) -> Vec<Proposal> {
    let mut choices: BTreeMap<String, RunHistory> = BTreeMap::new();
    for seen in recent.iter().filter(|seen| seen.ending == Ending::Succeeded) {
        for (choice, value) in choices_in(seen) {
            choices.entry(choice).or_default().push((value, seen));
        }
    }
    let stated: Vec<&Learning> =
        learnings.iter().filter(|l| l.is_active() && l.is_stated() && l.lesson.is_none()).collect();
    let mut proposals = Vec::new();
    for history in choices.values() {
        let mut options: BTreeSet<&str> = history.iter().map(|(value, _)| value.as_str()).collect();
        options.extend(alternatives_to(&history[0].0).into_iter().flatten().map(String::as_str));
        // A choice with many values is data, such as a file's name.
        if (2..=8).contains(&options.len()) && history.len() >= STEADY {
            let drafts = stated.iter().filter_map(|learning| successor(context, learning, &options, history));
            proposals.extend(drafts.map(Proposal::learn));
        }
    }
    proposals
}

/// Which program did a job, and which word an attribute or a keyword argument had.
fn choices_in(seen: &Observation) -> Vec<(String, String)> {
    static KEYWORD: LazyLock<Regex> = LazyLock::new(|| regex(r#"(\w+)"?\s*[:=]\s*["']([A-Za-z][\w-]{2,30})["']"#));
    let input = seen.input.as_deref().unwrap_or_default();
    if seen.class == ToolClass::Shell {
        let line = Line::parse(input);
        let first = line.as_ref().and_then(Line::main).and_then(|main| main.wrappers.iter().chain(&main.words).next());
        let program = first.map(|word| word.value.clone()).unwrap_or_default();
        return Vec::from_iter(alternatives_to(&program).map(|group| (group.join(" "), program.clone())));
    }
    let keywords = KEYWORD.captures_iter(input).map(|found| (found[1].to_owned(), found[2].to_owned()));
    let named = circumstances(&seen.attributes)
        .into_iter()
        .chain(keywords)
        .filter(|(_, value)| value.len() >= 3 && value.starts_with(char::is_alphabetic));
    named.map(|(name, value)| (format!("{} {name}", seen.tool), value)).collect()
}

fn successor(
    context: &CurationContext,
    learning: &Learning,
    options: &BTreeSet<&str>,
    history: &RunHistory,
) -> Option<LearningDraft> {
    static DENIAL: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)\b(?:never|not|no|avoid|stop)\b|n't"));
    let named: Vec<(&str, usize)> =
        options.iter().filter_map(|option| Some((*option, place_of(option, &learning.text)?))).collect();
    let [(earlier, at)] = named[..] else { return None };

    let mut since = history.iter().rev().filter(|(_, seen)| context.counts_for(seen, &learning.reach)).peekable();
    let now = &since.peek()?.0;
    let mut conversations: BTreeSet<Option<Id>> = BTreeSet::new();
    let run = since.take_while(|(value, _)| value == now).map(|(_, seen)| seen.as_evidence(Stance::Supports));
    let evidence: Vec<_> = run.filter(|evidence| conversations.insert(evidence.conversation())).take(8).collect();
    // A statement made after the habit began asks to change the habit, so it is not superseded.
    let is_older = evidence.first().is_some_and(|latest| latest.at >= learning.at)
        || history.iter().any(|(value, _)| value == earlier);
    if now.eq_ignore_ascii_case(earlier) || evidence.len() < STEADY || !is_older || DENIAL.is_match(&learning.text) {
        return None;
    }
    let reason = format!("the last {} conversations used {now} instead of {earlier}", evidence.len());
    let lesson = Lesson { topic: shift_topic(learning.id, now), ..Lesson::default() };
    Some(LearningDraft {
        text: format!("{}{now}{}", &learning.text[..at], &learning.text[at + earlier.len()..]),
        evidence,
        review: Some(Review::new(ReviewKind::Supersession, Some(learning.id), reason)),
        rewords: false,
        ..LearningDraft::revising(learning, lesson)
    })
}

fn place_of(word: &str, text: &str) -> Option<usize> {
    let stands_alone = |at: &usize| {
        let neighbours = [text[..*at].chars().next_back(), text[at + word.len()..].chars().next()];
        !neighbours.into_iter().flatten().any(char::is_alphanumeric)
    };
    // "Make" and "just" are also plain English.
    let is_ambiguous = ["make", "just", "black"].contains(&word) && !text.contains(&format!("`{word}"));
    text.to_ascii_lowercase()
        .match_indices(&word.to_ascii_lowercase())
        .map(|(at, _)| at)
        .find(stands_alone)
        .filter(|_| !is_ambiguous)
}
