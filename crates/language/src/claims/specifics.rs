//! The details that an embedding blurs: numbers, names, identifiers and opposites.

use super::lexicon::{Class, Word};
use super::terms::Terms;
use super::values::Value;
use crate::tokens::Pause;

#[derive(Clone, Debug, Default)]
pub struct Specifics {
    values: Vec<Value>,
    names: Terms,
    /// Capitalised words that open a sentence, which may or may not be names.
    openers: Terms,
    /// Paths and identifiers, in order, since "copy a to b" is not "copy b to a".
    identifiers: Vec<Terms>,
    all: Terms,
}

impl Specifics {
    pub fn of(prose: &[Word], steps: &[Vec<Word>]) -> Self {
        let mut specifics = Self::default();
        specifics.read(prose);
        for step in steps {
            specifics.read(step);
            specifics.names.extend(step.iter().flat_map(Word::terms));
        }
        specifics
    }

    fn read(&mut self, words: &[Word]) {
        let mut at = 0;
        while let Some(word) = words.get(at) {
            if let Some((value, end)) = Value::at(words, at).or_else(|| Some((Value::weekday(word)?, at + 1))) {
                self.values.push(value);
                at = end;
                continue;
            }
            let token = &word.token;
            let opens = at == 0 || words[at - 1].token.pause == Pause::Stop;
            let is_name = token.is_capitalised() && !opens && (word.has_content() || token.text == "A");
            if token.is_identifier() {
                self.identifiers.push(word.terms().collect());
            } else if is_name
                || token.is_code
                || word.is_any(&[Class::Telling, Class::Tools])
                || !word.entry.choices.is_empty()
            {
                self.names.extend(word.terms());
            } else if token.is_capitalised() && word.has_content() && !word.is_verb() {
                self.openers.extend(word.terms());
            }
            self.all.extend(word.terms());
            at += 1;
        }
    }

    pub fn differ_from(&self, other: &Self) -> bool {
        self.values != other.values
            || self.identifiers != other.identifiers
            || !self.names.is_within(&other.all)
            || !other.names.is_within(&self.all)
            || !self.openers.is_within(&other.all) && !other.openers.is_within(&self.all)
    }
}
