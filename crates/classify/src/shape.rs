//! Tells what kind of answer a request calls for, by the lists in `config/requests.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::phrases::Phrases;
use tacit_language::tokens::{Pause, Token, tokens};

/// Past these sizes a request is a task, however it begins.
const MOST_BYTES: usize = 1000;
const LONGEST_QUESTION: usize = 40;
const LONGEST_FOLLOW_UP: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A short request in English for a fact, which a stored sentence could answer.
    Question,
    /// It asks for a way or a diagnosis.
    HowTo,
    /// It has no subject of its own, and leans on the conversation.
    FollowUp,
    /// It needs no references at all. So does an empty message.
    Pleasantry,
    Task,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    pleasantry: Phrases,
    padding: Phrases,
    lead_in: Phrases,
    asking: Phrases,
    question_word: Phrases,
    auxiliary: Phrases,
    preposition: Phrases,
    request: Phrases,
    how_to: Phrases,
    way: Phrases,
    trouble: Phrases,
    pointer: Phrases,
    general: Phrases,
    relative_time: Phrases,
}

static LISTS: LazyLock<Lists> =
    LazyLock::new(|| toml::from_str(include_str!("../../../config/requests.toml")).expect("valid request lists"));

pub fn warm_up() {
    LazyLock::force(&LISTS);
}

impl Shape {
    pub fn of(text: &str) -> Self {
        if text.len() > MOST_BYTES || text.contains("```") || text.trim().lines().count() > 3 {
            return Self::Task;
        }
        let lists = &*LISTS;
        let tokens = tokens(text);
        let is_pleasantry = skip(&tokens, &[&lists.pleasantry, &lists.padding]).is_empty()
            && (tokens.is_empty() || lists.pleasantry.is_in(&tokens));
        let is_question = text.contains(['?', '？']);
        if is_pleasantry && (!is_question || tokens.iter().any(|token| token.lower == "how")) {
            return Self::Pleasantry;
        }
        if is_pleasantry || leans_on_conversation(&tokens) {
            return Self::FollowUp;
        }
        // A question may follow a sentence of background, but an order after it makes the whole a task.
        let mut sentences = tokens.split_inclusive(|token| token.pause == Pause::Stop).rev();
        let last = sentences.find(|sentence| !skip(sentence, &[&lists.pleasantry, &lists.padding]).is_empty());
        let last = last.unwrap_or_default();
        let after_comma = || last.iter().position(|token| token.pause == Pause::Comma).map(|at| &last[at + 1..]);
        let shape = asked(last, is_question).or_else(|| asked(after_comma().filter(|_| is_question)?, true));
        match shape {
            Some(Self::Question) if tokens.len() > LONGEST_QUESTION => Self::Task,
            // "The build is red. Why is that?" has its subject in the background.
            Some(Self::Question) if leans_on_conversation(last) && lists.trouble.is_in(&tokens) => Self::HowTo,
            shape => shape.unwrap_or(Self::Task),
        }
    }
}

/// Whether a text says "tomorrow" or the like, and so cannot be understood without the day on which it was said.
pub fn leans_on_its_date(text: &str) -> bool {
    let tokens = tokens(text);
    let is_unit = |token: &Token| ["hour", "day", "week", "month", "year"].contains(&token.lower.trim_end_matches('s'));
    let is_span_ahead = |run: &[Token]| run[0].lower == "in" && run[2..].iter().take(2).any(is_unit);
    LISTS.relative_time.is_in(&tokens) || (0..tokens.len().saturating_sub(2)).any(|at| is_span_ahead(&tokens[at..]))
}

/// What is left after any run of phrases from the lists.
fn skip<'a, 'b>(mut tokens: &'a [Token<'b>], lists: &[&Phrases]) -> &'a [Token<'b>] {
    while let Some(length) = lists.iter().filter_map(|list| list.at(tokens)).max() {
        tokens = &tokens[length..];
    }
    tokens
}

fn leans_on_conversation(tokens: &[Token]) -> bool {
    let Lists { pointer, general, lead_in, pleasantry, question_word, auxiliary, .. } = &*LISTS;
    tokens.len() <= LONGEST_FOLLOW_UP
        && skip(tokens, &[pointer, general, lead_in, pleasantry, question_word, auxiliary]).is_empty()
        && (pointer.is_in(tokens) || tokens.len() <= 2 && !tokens.iter().any(|token| token.lower.starts_with("test")))
}

/// The shape of a sentence, if it asks something.
fn asked(sentence: &[Token], has_question_mark: bool) -> Option<Shape> {
    let lists = &*LISTS;
    let opened = skip(sentence, &[&lists.lead_in]);
    let rest = skip(opened, &[&lists.asking, &lists.lead_in]);
    let is_asked_for = rest.len() < opened.len();
    let word = |at: usize| rest.get(at).map_or("", |token| token.lower.as_str());
    if lists.how_to.at(rest).is_some() {
        return Some(Shape::HowTo);
    }
    if let Some(length) = lists.request.at(rest) {
        return lists.how_to.at(skip(&rest[length..], &[&lists.lead_in])).map(|_| Shape::HowTo);
    }
    let is_inverted = |at: usize| lists.auxiliary.at(rest.get(at..).unwrap_or_default()).is_some();
    let is_question = match word(0) {
        // "When the build fails, retry" and "do the migration" are orders.
        "when" | "where" => {
            is_inverted(1) || is_asked_for || has_question_mark && rest.iter().all(|token| token.pause != Pause::Comma)
        }
        "do" | "have" | "don't" => matches!(word(1), "i" | "we" | "you" | "they") || has_question_mark,
        "what" if matches!(word(1), "i" | "we") => is_asked_for || has_question_mark,
        _ => is_asked_for || is_inverted(0) || lists.question_word.at(skip(rest, &[&lists.preposition])).is_some(),
    };
    let wants_way = lists.way.is_in(rest) || word(0) == "why" && lists.trouble.is_in(rest);
    is_question.then_some(if wants_way { Shape::HowTo } else { Shape::Question })
}
