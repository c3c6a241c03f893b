//! The tables in `config/positions.toml` and `config/rivals.toml`, and what they say of each word.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::terms::{Term, Terms};
use crate::tokens::{Pause, TextToken, tokens};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub enum Class {
    Filler, Determiner, Definite, Copula, Finite, Past, Negation, Absolute, Duty, Condition, Exception, Place, Reason,
    Harm, Praise, AtLeast, AtMost, Above, Below, Label, Telling, Light, Verb, Undoing, Skipping, Looking, Weak, Tools,
    NotTools, Belonging, Adding, Numbered, Admitting, Binding, Choosing, Answering, Trying,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tables {
    words: HashMap<Class, String>,
    stems: HashMap<Class, String>,
    versions: HashMap<Class, String>,
    same: HashMap<String, String>,
    numbers: HashMap<String, f64>,
    units: HashMap<String, HashMap<String, f64>>,
    families: Vec<FamilyTable>,
    opposites: Vec<String>,
    /// Classes that say nothing of whether a word is a verb.
    leads: HashMap<Class, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FamilyTable {
    members: Vec<String>,
    about: String,
    #[serde(default)]
    loose: bool,
}

pub struct Family {
    pub names: Terms,
    pub about: Terms,
    pub is_loose: bool,
}

/// One of a family of rivals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rival {
    pub family: usize,
    pub member: usize,
}

#[derive(Clone, Copy)]
pub struct Unit {
    pub kind: Term,
    pub size: f64,
}

#[derive(Default)]
pub struct Entry {
    classes: u64,
    /// The word is a verb's base form, with no ending.
    pub is_base: bool,
    pub same: Option<String>,
    pub number: Option<f64>,
    pub unit: Option<Unit>,
    pub choices: Vec<Rival>,
    /// A term that the word shares with its opposite.
    pub opposite: Option<Term>,
}

#[derive(Default)]
pub struct Lexicon {
    entries: HashMap<String, Entry>,
    stems: HashMap<Term, u64>,
    unknown: Entry,
    pub families: Vec<Family>,
}

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let source =
        concat!(include_str!("../../../../config/rivals.toml"), include_str!("../../../../config/positions.toml"));
    Lexicon::new(toml::from_str(source).expect("valid tables of positions and rivals"))
});

impl Lexicon {
    fn new(tables: Tables) -> Self {
        let mut lexicon = Self::default();
        for (class, list) in tables.words.iter().chain(&tables.versions) {
            lexicon.note(list, |entry| entry.classes |= 1 << *class as u32);
        }
        tables.stems.values().for_each(|list| lexicon.note(list, |entry| entry.is_base = true));
        tables.opposites.iter().for_each(|pair| lexicon.note(pair, |entry| entry.opposite = Some(Term::of(pair))));
        for (class, list) in tables.stems.iter().chain(&tables.leads) {
            for word in list.split_whitespace() {
                *lexicon.stems.entry(Term::of(word)).or_default() |= 1 << *class as u32;
            }
        }
        tables.same.iter().for_each(|(word, same)| lexicon.note(word, |entry| entry.same = Some(same.clone())));
        tables.numbers.iter().for_each(|(word, number)| lexicon.note(word, |entry| entry.number = Some(*number)));
        for (kind, units) in &tables.units {
            for (names, &size) in units {
                lexicon.note(names, |entry| entry.unit = Some(Unit { kind: Term::of(kind), size }));
            }
        }
        for (family, table) in tables.families.iter().enumerate() {
            for (member, names) in table.members.iter().enumerate() {
                lexicon.note(names, |entry| entry.choices.push(Rival { family, member }));
            }
            let names = table.members.iter().flat_map(|names| names.split([' ', '-'])).map(Term::of).collect();
            let about = table.about.split_whitespace().map(Term::of).collect();
            lexicon.families.push(Family { names, about, is_loose: table.loose });
        }
        lexicon
    }

    fn note(&mut self, list: &str, change: impl Fn(&mut Entry)) {
        list.split_whitespace().for_each(|word| change(self.entries.entry(word.to_owned()).or_default()));
    }

    pub fn entry(&self, word: &str) -> &Entry {
        self.entries.get(word).unwrap_or(&self.unknown)
    }
}

pub struct Word<'a> {
    pub token: TextToken<'a>,
    pub entry: &'static Entry,
    classes: u64,
}

/// The words of a text, as far as `most`.
pub fn words(text: &str, most: usize) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = tokens(text).into_iter().take(most).map(Word::new).collect();
    for at in 1..words.len() {
        // "Stop using it" is a ban, and "stop the server" is not.
        if matches!(words[at - 1].text(), "stop" | "quit") && words[at].is_verb() && words[at].text().ends_with("ing") {
            words[at - 1].classes = 1 << Class::Negation as u32;
        }
        // "From now on" and the like only say that the rule is permanent.
        let marker = match (words[at - 1].text(), words[at].text()) {
            ("now", "on") if at > 1 && words[at - 2].text() == "from" => at - 2,
            ("going" | "moving", "forward") | ("in" | "the", "future") => at - 1,
            _ => continue,
        };
        for word in &mut words[marker..=at] {
            word.classes = 1 << Class::Filler as u32 | 1 << Class::Absolute as u32;
            word.token.lower = "now".into();
            word.token.pause = if word.token.pause == Pause::Stop { Pause::Stop } else { Pause::None };
        }
    }
    words
}

impl<'a> Word<'a> {
    fn new(mut token: TextToken<'a>) -> Self {
        let lexicon = &*LEXICON;
        // `-d` is not `-D`.
        if token.text.starts_with('-') && !token.text.starts_with("--") {
            token.text.clone_into(&mut token.lower);
        }
        if let Some(same) = &lexicon.entry(&token.lower).same {
            token.lower.clone_from(same);
        }
        let first = token.lower.split(' ').next().unwrap_or_default();
        let (entry, head) = (lexicon.entry(first), Term::of(first));
        Self { classes: entry.classes | lexicon.stems.get(&head).unwrap_or(&0), token, entry }
    }

    pub fn text(&self) -> &str {
        &self.token.lower
    }

    pub fn is(&self, class: Class) -> bool {
        self.classes & (1 << class as u32) != 0
    }

    pub fn is_any(&self, classes: &[Class]) -> bool {
        classes.iter().any(|class| self.is(*class))
    }

    pub fn is_verb(&self) -> bool {
        self.is_any(&[Class::Light, Class::Verb, Class::Undoing, Class::Skipping, Class::Looking])
    }

    /// Whether it helps to say what a text is about.
    pub fn has_content(&self) -> bool {
        use Class::*;
        let is_grammar = self.is_any(&[Filler, Copula, Negation, Absolute, Duty, Place, Light, Weak, Praise])
            || self.is_any(&[AtLeast, AtMost, Exception])
            || matches!(self.text(), "has" | "have" | "does" | "can" | "will" | "may" | "goes" | "and" | "or" | "but");
        !is_grammar && !self.is(Condition) || self.text() == "without"
    }

    /// The word's terms. A flag also gives its name without the dashes, and a compound gives its parts.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        let text = self.text();
        let bare = text.strip_prefix("--").filter(|bare| !bare.contains('-'));
        let is_compound = !self.token.is_identifier();
        text.split(move |c| c == ' ' && is_compound || c == '-' && is_compound && !text.contains(' '))
            .chain(bare)
            .filter(|part| !part.is_empty())
            .take(8)
            .map(Term::of)
    }
}
