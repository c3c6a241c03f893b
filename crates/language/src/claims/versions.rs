//! Finds the versions of tools that a text speaks of.

use std::cmp::Ordering;

use super::lexicon::{Class, Word, words};
use crate::tokens::Pause;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    /// In lower case.
    pub tool: String,
    pub number: String,
    pub bound: Bound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Exactly,
    AtLeast,
    Below,
}

impl Version {
    /// Whether `number` fits. Only the components that both have are compared, so 3.11 admits 3.11.4. Text that is not
    /// a number always fits.
    pub fn admits(&self, number: &str) -> bool {
        let mut pairs = components(number).zip(components(&self.number)).peekable();
        if pairs.peek().is_none() {
            return true;
        }
        let order = pairs.map(|(given, own)| given.cmp(&own)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal);
        match self.bound {
            Bound::Exactly => order.is_eq(),
            Bound::AtLeast => order.is_ge(),
            Bound::Below => order.is_lt(),
        }
    }
}

fn components(number: &str) -> impl Iterator<Item = u64> {
    let number = number.trim_start_matches(['v', 'V', '^', '~', '=', ' ']);
    let digits = number.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
    digits.split('.').map_while(|part| part.parse().ok())
}

/// "Up to 3.11" is given as below 3.12, and "after 3.11" as at least 3.12.
pub fn versions_in(text: &str) -> Vec<Version> {
    let words = words(text, usize::MAX);
    (0..words.len()).filter_map(|at| version_at(&words, at)).collect()
}

/// The version of the tool that is named at `at`.
fn version_at(words: &[Word], at: usize) -> Option<Version> {
    let text = |at: usize| words.get(at).map_or("", Word::text);
    let word = &words[at];
    let is_sign = |c| "<>=~^@".contains(c);
    let name_length = word.text().rfind(|c: char| !is_sign(c) && !c.is_ascii_digit() && !".x,".contains(c));
    let joined = word.text().char_indices().find(|(n, c)| is_sign(*c) && name_length.is_some() && *n > 0);
    let (tool, mut rest) = word.text().split_at(joined.map_or(word.text().len(), |(n, _)| n));
    let (mut end, mut sign, mut is_announced) = (at + 1, "", false);
    if rest.is_empty() {
        is_announced = text(end) == "version";
        end += usize::from(is_announced);
        if text(end).chars().all(is_sign) {
            sign = text(end);
            end += 1;
        }
        rest = words.get(end).filter(|_| word.token.pause == Pause::None)?.text();
        end += 1;
    }
    let number = rest.trim_start_matches(is_sign);
    if sign.is_empty() {
        sign = &rest[..rest.len() - number.len()];
    }
    is_announced |= number.starts_with('v') || joined.is_some() && sign != "=";
    let is_open = number.ends_with('+');
    let number = number.split(',').next()?.trim_start_matches('v').trim_end_matches('+').trim_end_matches(".x");
    let is_number = number.split('.').all(|part| part.parse::<u32>().is_ok()) && number.split('.').count() <= 3;

    let is_name = tool.starts_with(|c: char| c.is_ascii_alphabetic() || c == '@')
        && word.has_content()
        && !word.is_verb()
        && !word.is_any(&[
            Class::NotTools,
            Class::Label,
            Class::Above,
            Class::Below,
            Class::Past,
            Class::Finite,
            Class::Reason,
        ]);
    let looks_like_one = is_announced
        || number.contains('.') && (word.token.is_capitalised() || !sign.is_empty())
        || number.matches('.').count() == 2;
    let is_quantity = words[end - 1].token.pause == Pause::None
        && words.get(end).is_some_and(|next| next.entry.unit.is_some() || next.text() == "times");
    if !is_number || is_quantity || !(word.is(Class::Tools) || is_name && looks_like_one) {
        return None;
    }

    let before = |n: usize| at.checked_sub(n).map_or("", text);
    let after = if matches!(text(end), "or" | "and") { text(end + 1) } else { text(end) };
    let is_joined = matches!(text(end), "or" | "and");
    let (bound, is_next) = match (sign, before(2), before(1)) {
        (">=", ..) | (_, _, "since" | "least") | (_, "as", "of") | (_, "starting", "with" | "from" | "in") => {
            (Bound::AtLeast, false)
        }
        (">", ..) => (Bound::AtLeast, false),
        (_, _, "after") | (_, "newer" | "later", "than") => (Bound::AtLeast, true),
        ("<", ..) | (_, _, "before" | "below" | "until") | (_, "prior", "to") | (_, "older" | "earlier", "than") => {
            (Bound::Below, false)
        }
        ("<=", ..) | (_, "up", "to") => (Bound::Below, true),
        _ if is_open || matches!(after, "onwards" | "onward") => (Bound::AtLeast, false),
        _ if is_joined && matches!(after, "later" | "newer" | "above" | "higher" | "up") => (Bound::AtLeast, false),
        _ if is_joined && matches!(after, "earlier" | "older" | "below" | "lower") => (Bound::Below, true),
        _ => (Bound::Exactly, false),
    };
    Some(Version { tool: tool.to_owned(), number: if is_next { successor(number)? } else { number.to_owned() }, bound })
}

fn successor(number: &str) -> Option<String> {
    let (head, last) = number.split_at(number.rfind('.').map_or(0, |dot| dot + 1));
    Some(format!("{head}{}", last.parse::<u64>().ok()? + 1))
}
