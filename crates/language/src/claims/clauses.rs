//! Cuts a sentence into clauses, and tells what each is for.

use std::ops::Range;

use super::lexicon::{Class, Word};
use crate::tokens::Pause;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Main,
    /// "… or exec": one more item for the clause before.
    Item,
    /// "… instead of npm".
    Rejected,
    Condition,
    Exception,
    /// "… to keep tests fast".
    Purpose,
    Reason,
}

pub struct Clause {
    pub role: Role,
    pub span: Range<usize>,
}

pub fn split(words: &[Word]) -> Vec<Clause> {
    let last_join = words.iter().rposition(|word| matches!(word.text(), "or" | "nor" | "and"));
    let mut clauses: Vec<Clause> = Vec::new();
    let mut prefers = false;
    for (at, word) in words.iter().enumerate() {
        prefers |= matches!(word.text(), "prefer" | "prefers" | "preferred" | "favour" | "favor" | "choose");
        let current = clauses.last().map(|clause| (clause.role, &words[clause.span.clone()]));
        let role = match current {
            None => Some(opening(word).unwrap_or(Role::Main)),
            Some((role, so_far)) => {
                boundary(role, so_far, &words[at..], prefers, last_join.is_some_and(|join| at < join))
            }
        };
        match (role, clauses.last_mut()) {
            (None, Some(clause)) => clause.span.end = at + 1,
            (role, _) => clauses.push(Clause { role: role.unwrap_or(Role::Main), span: at..at + 1 }),
        }
    }
    clauses
}

/// The role of a clause that begins with this word, if the word settles it.
fn opening(word: &Word) -> Option<Role> {
    match word.text() {
        _ if word.is_any(&[Class::Condition, Class::Place]) => Some(Role::Condition),
        _ if word.is(Class::Exception) => Some(Role::Exception),
        "to" => Some(Role::Purpose),
        "instead" | "rather" => Some(Role::Rejected),
        _ => None,
    }
}

/// The role of the clause that begins with `rest`, or none if the current one goes on.
fn boundary(role: Role, so_far: &[Word], rest: &[Word], prefers: bool, is_list: bool) -> Option<Role> {
    let (previous, word, next) = (so_far.last()?, rest.first()?, rest.get(1));
    let next_text = next.map_or("", Word::text);
    let is_paused = previous.token.pause != Pause::None;
    let is_order =
        |word: &Word| word.is_verb() && word.entry.is_base || word.is_any(&[Class::Negation, Class::Absolute]);
    let is_main = matches!(role, Role::Main | Role::Item | Role::Rejected);
    if word.token.is_code && !is_paused {
        return None;
    }
    match word.text() {
        "instead" if next_text == "of" => Some(Role::Rejected),
        "rather" if next_text == "than" => Some(Role::Rejected),
        "statt" | "anstatt" | "zamiast" | "вместо" | "plutôt" => Some(Role::Rejected),
        "over" if prefers && is_main => Some(Role::Rejected),
        "to" if prefers && is_main && previous.has_content() && !next.is_some_and(Word::is_verb) => {
            Some(Role::Rejected)
        }
        "not" if is_paused || is_main && previous.has_content() && so_far.iter().any(|word| word.is(Class::Light)) => {
            Some(Role::Rejected)
        }
        "and" | "or" if next.is_some_and(|next| next.is_any(&[Class::Above, Class::Below])) => None,
        "and" if previous.token.is_number() && next.is_some_and(|next| next.token.is_number()) => None,
        "and" | "or" | "nor" if !is_main && !next.is_some_and(is_order) => None,
        "and" | "or" | "nor" => Some(Role::Item),
        "but" | "then" => Some(Role::Main),
        "to" if previous.has_content() && next.is_some_and(|next| next.is_verb() && next.entry.is_base) => {
            Some(Role::Purpose)
        }
        "as" if matches!(next_text, "it" | "they" | "that" | "this") => Some(Role::Reason),
        _ if word.is(Class::Reason) => Some(Role::Reason),
        _ if word.is(Class::Exception) => Some(Role::Exception),
        _ if role == Role::Exception && !is_paused => None,
        // In "the limit for uploads is 5 MB" the phrase belongs to the subject.
        "for" | "from" if is_main && !is_paused => None,
        // "After 15 minutes" is a value.
        "after" if is_main && !is_paused && rest.get(2).is_some_and(|unit| unit.entry.unit.is_some()) => None,
        _ if word.is(Class::Condition) => Some(Role::Condition),
        _ if is_paused && is_main && is_list && !is_order(word) && !word.is(Class::Filler) => Some(Role::Item),
        _ if is_paused && (word.token.is_number() && is_main) => None,
        _ if is_paused => Some(opening(word).filter(|role| *role != Role::Rejected).unwrap_or(Role::Main)),
        // A condition often runs into its order with no comma.
        "use" | "run" | "always" | "never" | "don't" if role == Role::Condition && previous.has_content() => {
            Some(Role::Main)
        }
        _ => None,
    }
}
