//! Quantities, versions, weekdays and names, each as the range that it allows.

use super::lexicon::{Class, LEXICON, Unit, Word};
use super::terms::Term;
use crate::tokens::Pause;

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// How many words before a number its bound may stand, as in "the minimum wall thickness is 2 mm".
const BOUND_REACH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    /// Only values of one kind can be compared.
    pub kind: Term,
    low: f64,
    high: f64,
}

impl Value {
    fn exactly(kind: &str, number: f64) -> Self {
        Self { kind: Term::of(kind), low: number, high: number }
    }

    pub fn name(word: &Word) -> Self {
        let (kind, term) = (word.entry.opposite.unwrap_or(Term::of("name")), f64::from(Term::of(word.text()).0));
        Self { kind, low: term, high: term }
    }

    pub fn weekday(word: &Word) -> Option<Self> {
        let day = WEEKDAYS.iter().position(|day| *day == word.text().trim_end_matches('s'))?;
        Some(Self::exactly("weekday", day as f64))
    }

    /// Whether it is a number with no unit.
    pub fn is_plain(&self) -> bool {
        self.kind == Term::of("count")
    }

    pub fn is_version(&self) -> bool {
        self.kind == Term::of("version")
    }

    pub fn is_bound(&self) -> bool {
        self.low.is_infinite() || self.high.is_infinite()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.kind == other.kind && self.low <= other.high && other.low <= self.high
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.kind == other.kind && self.low <= other.low && other.high <= self.high
    }

    /// Whether the two are limits on the same side, and differ.
    pub fn moves(&self, other: &Self) -> bool {
        self.is_bound() && other.is_bound() && self != other && (self.covers(other) || other.covers(self))
    }

    /// Whether following `other` can satisfy this value. A looser limit on the same side cannot: it invites a breach.
    pub fn allows(&self, other: &Self) -> bool {
        let is_same_side = self.is_bound() && (self.low == other.low || self.high == other.high) && other.is_bound();
        if is_same_side { self.covers(other) } else { self.overlaps(other) }
    }

    /// The value that begins at `at`, and the index after it.
    pub fn at(words: &[Word], at: usize) -> Option<(Self, usize)> {
        let word = words.get(at)?;
        let before = at.checked_sub(1).map(|at| &words[at]);
        let (mut value, end) = match before.filter(|word| word.is(Class::Tools)) {
            Some(tool) => (Self::version(tool.text(), word.text())?, at + 1),
            None => Self::quantity(words, at).or_else(|| Some((Self::version("version", word.text())?, at + 1)))?,
        };
        let text = |at: usize| words.get(at).map_or("", Word::text);
        let is_or = matches!(text(end), "or" | "and");
        let after =
            words.get(end + usize::from(is_or)).filter(|word| is_or || word.is_any(&[Class::AtLeast, Class::AtMost]));
        let is_bound = |word: &&Word| word.is_any(&[Class::AtLeast, Class::AtMost, Class::Above, Class::Below]);
        let earlier = words[..at].iter().rev().take(BOUND_REACH);
        let earlier = earlier.take_while(|word| word.token.pause == Pause::None && !word.token.is_number()).enumerate();
        // "Over" and its like have other meanings, so they must be close.
        let mut earlier = earlier.filter(|(n, word)| *n < 3 || word.is_any(&[Class::AtLeast, Class::AtMost]));
        let bound = earlier.find(|(_, word)| is_bound(word) && word.text() != "lower").map(|(_, word)| word);
        let is_up_to = at >= 2 && (text(at - 2), text(at - 1)) == ("up", "to") || at >= 1 && text(at - 1) == "within";
        let after = after.filter(is_bound);
        let says = |class| bound.is_some_and(|word| word.is(class));
        let ends = |classes| after.is_some_and(|word| word.is_any(classes));
        if says(Class::AtLeast) || ends(&[Class::AtLeast, Class::Above]) || word.text().ends_with('+') {
            value.high = f64::INFINITY;
        } else if says(Class::AtMost) || ends(&[Class::AtMost, Class::Below]) || is_up_to {
            value.low = f64::NEG_INFINITY;
        } else if says(Class::Above) {
            (value.low, value.high) = (value.high.next_up(), f64::INFINITY);
        } else if says(Class::Below) {
            (value.low, value.high) = (f64::NEG_INFINITY, value.low.next_down());
        }
        Some((value, end + if after.is_some() { 1 + usize::from(is_or) } else { 0 }))
    }

    /// 3.11 spans every 3.11.x.
    fn version(tool: &str, text: &str) -> Option<Self> {
        let (mut low, mut step) = (0.0, 1e12);
        for part in text.trim_start_matches('v').trim_end_matches('+').trim_end_matches(".x").split('.') {
            step /= 1e3;
            low += step * f64::from(part.parse::<u16>().ok()?);
        }
        Some(Self { kind: Term::of(tool), low, high: low + step - 1.0 })
    }

    fn quantity(words: &[Word], at: usize) -> Option<(Self, usize)> {
        let (low, mut rest) = number(&words[at])?;
        let (mut high, mut end) = (low, at + 1);
        let is_between = at > 0 && words[at - 1].text() == "between";
        let joins = |word: &Word| word.text() == "to" || is_between && word.text() == "and";
        if let Some((number, tail)) = rest.strip_prefix('-').and_then(leading_number) {
            (high, rest) = (number, tail);
        } else if let [join, second, ..] = &words[end..]
            && joins(join)
            && let Some((number, tail)) = number(second)
        {
            (high, rest, end) = (number, tail, end + 2);
        }
        let unit = match rest.trim_matches(['+', '-']) {
            "" => words.get(end).and_then(|word| word.entry.unit).inspect(|_| end += 1),
            "k" => Some(Unit { kind: Term::of("count"), size: 1e3 }),
            name => Some(LEXICON.entry(name).unit?),
        };
        let Unit { kind, size } = unit.unwrap_or(Unit { kind: Term::of("count"), size: 1.0 });
        let scaled = |number: f64| (number * size * 1e6).round() / 1e6;
        (low <= high).then(|| (Self { kind, low: scaled(low), high: scaled(high) }, end))
    }
}

fn number<'a>(word: &'a Word) -> Option<(f64, &'a str)> {
    let text = word.text().trim_start_matches(['$', '€', '£', '~']);
    word.entry.number.map(|number| (number, "")).or_else(|| leading_number(text))
}

/// A comma is a decimal point unless three digits follow it. A time of day counts in hours and hundredths.
fn leading_number(text: &str) -> Option<(f64, &str)> {
    let sign = usize::from(text.starts_with('-'));
    let length =
        text[sign..].find(|c: char| !c.is_ascii_digit() && !".,:".contains(c)).map_or(text.len(), |n| n + sign);
    let (digits, rest) = text.split_at(length);
    let is_grouped = digits.rsplit_once(',').is_some_and(|(_, group)| group.len() >= 3);
    Some((digits.replace(',', if is_grouped { "" } else { "." }).replace(':', ".").parse().ok()?, rest))
}
