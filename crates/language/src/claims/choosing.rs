//! Tells whether a number or a name in a clause excludes the alternatives to it.
//!
//! A timeout has one length, and a project one package manager. A client retries on many statuses, and an importer
//! reads many formats. Which it is shows in the words that lead up to the value.

use super::lexicon::{Class, Word};
use super::values::Value;
use crate::tokens::Pause;

/// How surely a value excludes the alternatives, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exclusion {
    /// It only says which thing the clause is about: "keep port 5432 closed".
    None,
    Possible,
    #[default]
    Certain,
}

/// How exclusive the value at `words[at..end]` is.
pub fn of_value(value: &Value, words: &[Word], at: usize, end: usize) -> Exclusion {
    let lead = &words[..at];
    let says = |class| lead.iter().any(|word| word.is(class));
    let is_complement = lead.iter().rev().filter(|word| !word.is_any(&[Class::Filler, Class::Place])).take(2);
    let is_complement = is_complement.into_iter().any(|word| word.is(Class::Copula));
    let is_version = lead.last().is_some_and(|word| word.is(Class::Tools)) || value.is_version();
    let is_placed = lead.iter().rev().take(2).any(|word| matches!(word.text(), "on" | "at" | "to"));
    let is_bound_to = says(Class::Binding) && (is_version || is_placed);
    let is_said_of_many = lead.windows(2).any(|pair| {
        pair[0].has_content()
            && pair[0].text().ends_with('s')
            && pair[0].token.pause == Pause::None
            && pair[1].is(Class::Choosing)
    });
    let has_job = words.iter().any(|word| word.text() == "for");
    match () {
        _ if value.is_bound() || is_complement => Exclusion::Certain,
        _ if !is_version && !is_identifier(value, words, at, end) => Exclusion::Certain,
        // An item of a list, whose verb is in the clause before.
        _ if is_version && end == words.len() && matches!(lead, [join, _] if join.text() == "and") => {
            Exclusion::Certain
        }
        _ if says(Class::Admitting) => Exclusion::None,
        _ if says(Class::Trying) && is_bound_to || says(Class::Answering) => Exclusion::Possible,
        _ if is_bound_to => Exclusion::Certain,
        _ if says(Class::Choosing) && (is_version || has_job) && !is_said_of_many => Exclusion::Certain,
        _ if says(Class::Choosing) => Exclusion::Possible,
        _ => Exclusion::None,
    }
}

/// Whether a plain number stands for something, as a port or a status does, and counts nothing.
fn is_identifier(value: &Value, words: &[Word], at: usize, end: usize) -> bool {
    let next = words.get(end).filter(|_| words[end - 1].token.pause == Pause::None);
    let counts = next.is_some_and(|next| {
        // German writes its nouns with a capital.
        let is_noun = next.text().ends_with('s')
            || next.token.is_capitalised() && next.token.text.ends_with(char::is_lowercase)
            || at > 0 && words[at - 1].is(Class::Finite);
        is_noun
            && !next.is_any(&[
                Class::Numbered,
                Class::Filler,
                Class::Copula,
                Class::Exception,
                Class::Place,
                Class::Condition,
            ])
    });
    let is_amount = words[..at].last().is_none_or(|word| {
        word.token.pause != Pause::None || word.text() == "at" || word.is(Class::Filler) && word.text() != "with"
    });
    value.is_plain() && !counts && (!is_amount || next.is_some_and(|next| next.is(Class::Numbered)))
}

pub fn of_weekday(lead: &[Word]) -> Exclusion {
    if lead.last().is_some_and(|word| word.is(Class::Copula)) { Exclusion::Certain } else { Exclusion::Possible }
}

/// How exclusive the word at `at` is, which is one of a family of rivals such as npm and pnpm.
pub fn of_rival(words: &[Word], at: usize) -> Exclusion {
    let (word, lead) = (&words[at], &words[..at]);
    let qualifies_noun = word.token.is_capitalised() && words.get(at + 1).is_some_and(Word::has_content);
    let introduces = |word: &Word| {
        word.is_any(&[Class::Light, Class::Choosing, Class::Copula, Class::Negation, Class::Absolute])
            || matches!(word.text(), "with" | "as" | "in" | "to" | "via" | "of" | "over")
    };
    let is_passed_over = |word: &&Word| {
        !introduces(word)
            && (word.is(Class::Filler)
                || word.token.is_number()
                || word.entry.number.is_some()
                || word.is(Class::Condition))
    };
    match lead.iter().rev().find(|word| !is_passed_over(word)) {
        _ if lead.iter().any(|word| word.is(Class::Admitting)) => Exclusion::None,
        // "Rebase" and "merge" each have their occasions.
        _ if word.is_verb() && !lead.iter().any(|word| word.is(Class::Light)) => Exclusion::Possible,
        // "Validate JSON input" chooses no format.
        Some(before) if !introduces(before) && qualifies_noun => Exclusion::None,
        Some(before) if !introduces(before) => Exclusion::Possible,
        _ => Exclusion::Certain,
    }
}

/// How exclusive the clause's last word is. `None` unless it is what the subject is said to be.
pub fn of_name(words: &[Word]) -> Option<Exclusion> {
    let (word, lead) = words.split_last()?;
    let says = |class| lead.iter().any(|word| word.is(class));
    let before = lead.last()?.text();
    let is_literal = word.token.is_identifier() || word.token.is_code;
    let has_subject = lead[0].is(Class::Definite) && says(Class::Copula);
    // "It is used by `a.py`" leaves room for `b.py`.
    let is_linked = |word: &&Word| !word.is_any(&[Class::Filler, Class::Place, Class::Weak, Class::Negation]);
    let follows_copula = lead.iter().rev().find(is_linked).is_some_and(|word| word.is(Class::Copula));
    match () {
        _ if says(Class::Admitting) || word.token.is_number() => None,
        _ if word.entry.opposite.is_some() && (says(Class::Copula) || says(Class::Light)) => Some(Exclusion::Certain),
        _ if has_subject && follows_copula && (is_literal || matches!(before, "called" | "named")) => {
            Some(Exclusion::Certain)
        }
        _ if has_subject && is_literal && matches!(before, "in" | "at") => Some(Exclusion::Possible),
        _ if before == "to" && is_literal && says(Class::Binding) => Some(Exclusion::Certain),
        _ if has_subject && follows_copula && word.token.is_capitalised() && word.entry.choices.is_empty() => {
            Some(Exclusion::Possible)
        }
        _ => None,
    }
}
