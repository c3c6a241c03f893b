//! Whether a clause advises, states or only reports, and with which verb.

use super::lexicon::{Class, Word};
use super::terms::Term;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mood {
    /// It says what to do, or what not to.
    Advice,
    #[default]
    Statement,
    /// It reports an event or a harm, and so neither advises nor claims anything.
    Report,
}

/// The verb of an order, unless it says as little as "use" does.
#[derive(Clone, Copy, Debug)]
pub struct MainVerb {
    pub term: Term,
    /// The verb means doing without its object: skip, disable.
    pub skips: bool,
    /// The verb does not mean using its object: skip, remove, look for.
    pub avoids: bool,
}

impl MainVerb {
    pub fn of(word: &Word) -> Option<Self> {
        let avoids = word.is_any(&[Class::Skipping, Class::Undoing, Class::Looking]);
        let term = word.terms().next().filter(|_| word.is_verb() && !word.is(Class::Light))?;
        Some(Self { term, skips: word.is(Class::Skipping), avoids })
    }

    /// Treats the word as a verb even if the lexicon does not list it, for when its position shows that it is one.
    fn of_any(word: &Word) -> Option<Self> {
        Self::of(word).or(word.terms().next().map(|term| Self { term, skips: false, avoids: false }))
    }

    /// The verb of a clause of advice, whose first word with content is at `lead`.
    pub fn leading(words: &[Word], lead: usize) -> Option<Self> {
        let word = words.get(lead)?;
        match lead.checked_sub(1).map_or("", |at| words[at].text()) {
            "no" | "a" | "an" | "the" => None,
            "don't" | "never" => Self::of_any(word),
            _ if words.iter().any(|word| word.is_any(&[Class::Copula, Class::Past])) && word.token.is_code => None,
            "" if words.get(1).is_some_and(|next| next.is(Class::Determiner)) => Self::of_any(word),
            _ => Self::of(word).filter(|_| word.entry.is_base || word.text().ends_with("ing")),
        }
    }
}

/// `lead` is the first word with content.
pub fn mood(words: &[Word], lead: usize, is_denial: bool) -> Mood {
    let says = |classes: &[Class]| words.iter().any(|word| !word.token.is_code && word.is_any(classes));
    let opens = |class| words[..lead].iter().any(|word| word.is(class));
    let verdict = words.iter().skip(1).find(|word| !word.token.is_code && word.is_any(&[Class::Harm, Class::Praise]));
    let is_past = says(&[Class::Past])
        || words.windows(2).any(|pair| is_past_verb(&pair[1]) && !pair[0].is_any(&[Class::Determiner, Class::Copula]))
            && !says(&[Class::Copula, Class::Duty, Class::Finite]);
    let is_order = words.get(lead).is_some_and(|word| {
        let takes_object = words.get(lead + 1).is_some_and(|next| next.is(Class::Determiner)) && !is_past_verb(word);
        (word.is_verb() && word.entry.is_base || takes_object) && !opens(Class::Determiner) || word.token.is_code
    });
    let has_subject =
        words[lead..].iter().any(|word| !word.token.is_code && word.is_any(&[Class::Copula, Class::Finite]));
    let is_led = opens(Class::Light) || opens(Class::Negation) || opens(Class::Absolute) && !opens(Class::Determiner);
    let is_gerund = words.first().is_some_and(|word| word.text().ends_with("ing") && !word.is(Class::Negation));
    let is_command = words.get(lead).is_some_and(|word| word.token.is_code) && !is_led;
    let is_imperative = (is_led || is_order) && !has_subject && !is_gerund && !opens(Class::Past);
    match verdict {
        _ if is_denial && opens(Class::Negation) && !opens(Class::Past) => Mood::Advice,
        _ if lead > 0 && words.get(lead).is_some_and(is_past_verb) && matches!(words[lead - 1].text(), "we" | "i") => {
            Mood::Report
        }
        Some(word) if word.is(Class::Harm) && !(is_imperative && is_past_verb(word) && !is_command) => Mood::Report,
        Some(word) if word.is(Class::Praise) => Mood::Advice,
        _ if is_imperative && !(is_command && words.iter().any(|word| !word.token.is_code)) => Mood::Advice,
        _ if says(&[Class::Duty]) || opens(Class::Praise) || words.first().is_some_and(is_fix) => Mood::Advice,
        _ if is_past => Mood::Report,
        _ if words.windows(2).any(|pair| is_fix(&pair[0]) && pair[1].is(Class::Copula)) => Mood::Advice,
        _ => Mood::Statement,
    }
}

fn is_fix(word: &Word) -> bool {
    word.text() == "fix"
}

pub fn is_past_verb(word: &Word) -> bool {
    let text = word.text();
    text.len() > 4 && text.ends_with("ed") && !text.ends_with("eed") && !word.is_any(&[Class::Weak, Class::Duty])
}
