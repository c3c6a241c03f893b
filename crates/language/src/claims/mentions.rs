//! The words that a clause mentions without recommending them.

use super::lexicon::{Class, Word};
use super::terms::{Term, Terms};
use crate::tokens::Pause;

#[derive(Clone, Debug, Default)]
pub struct Mentions {
    /// What is worked on or for, rather than with: "wrap the callback", "an insert for threads".
    pub unused: Terms,
    /// Words that only qualify the next, each with that next: "the database proxy".
    qualifiers: Vec<(Term, Term)>,
}

impl Mentions {
    /// `verb` is the index of the clause's verb, if that says more than "use".
    pub fn of(words: &[Word], verb: Option<usize>) -> Self {
        let ends_phrase = |word: &Word| {
            word.is_any(&[Class::Place, Class::Light])
                || matches!(word.text(), "with" | "to" | "as" | "via" | "by" | "into")
        };
        let worked_on = verb.filter(|at| !words[*at].is(Class::Adding) && !words[*at].token.is_code);
        let worked_for = words.iter().position(|word| word.is(Class::Condition));
        let phrases = worked_on.into_iter().chain(worked_for);
        let unused = phrases.flat_map(|at| words[at + 1..].iter().take_while(|word| !ends_phrase(word)));

        let is_noun = |word: &Word| word.has_content() && !word.token.is_code && !word.text().ends_with("ly");
        let qualifiers = words.array_windows().filter_map(|[before, word, next]| {
            let qualifies =
                before.is(Class::Determiner) && is_noun(word) && is_noun(next) && word.token.pause == Pause::None;
            word.terms().next().zip(next.terms().next()).filter(|_| qualifies)
        });
        Self { unused: unused.flat_map(Word::terms).collect(), qualifiers: qualifiers.collect() }
    }

    /// Whether one of the terms only qualifies something that is not among them.
    pub fn shifts(&self, terms: &Terms) -> bool {
        self.qualifiers.iter().any(|(word, next)| terms.has(*word) && !terms.has(*next))
    }
}
