//! Which of two things a sentence puts first.

use super::Agreement;
use super::lexicon::{Class, Word};
use super::terms::Terms;
use crate::tokens::Pause;

#[derive(Clone, Debug)]
pub struct Order {
    /// The terms before "before" or "after".
    left: Terms,
    all: Terms,
    is_before: bool,
}

impl Order {
    /// `None` unless the text is one sentence with "before" or "after" and no negation.
    pub fn of(words: &[Word]) -> Option<Self> {
        let pivot = words.iter().position(|word| matches!(word.text(), "before" | "after"))?;
        let terms = |words: &[Word]| words.iter().filter(|word| word.has_content()).flat_map(Word::terms).collect();
        let order =
            Self { left: terms(&words[..pivot]), all: terms(words), is_before: words[pivot].text() == "before" };
        let is_one_sentence = words.iter().rev().skip(1).all(|word| word.token.pause != Pause::Stop);
        (is_one_sentence && !order.left.is_empty() && !words.iter().any(|word| word.is(Class::Negation)))
            .then_some(order)
    }

    /// `None` unless the two put the same things in another order.
    pub fn against(&self, other: &Self) -> Option<Agreement> {
        let is_swapped = !self.left.is_within(&other.left) && !other.left.is_within(&self.left);
        match self.is_before == other.is_before {
            _ if self.all != other.all => None,
            true => is_swapped.then_some(Agreement::Conflict),
            // One can run the tests both before and after a merge.
            false => (self.left == other.left).then_some(Agreement::Doubtful),
        }
    }
}
