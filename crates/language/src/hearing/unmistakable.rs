//! Finds the statements that can be kept in a person's own words, by the wordings in `config/words.toml`.
//!
//! Invariant: a doubtful statement is not kept. One that is missed here is still shown to the agent, while a wrong rule
//! would be sent with every task.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::model::{CORRECTION, features};
use crate::own_words::Sentence;
use crate::tokens::{Pause, TextToken, is_unspaced, tokens};

const LONGEST: usize = 300;
/// A longer message is a specification or a document, whose orders are about its own task.
const MOST_SENTENCES: usize = 6;
/// A pronoun among the first words points at something that was said before.
const FIRST_WORDS: usize = 3;
/// The log-odds that the correction model must also give. The bar is lower after "from now on" or "never", and higher
/// when the sentence follows a request.
const SURE: f32 = 0.0;
const SURE_IF_MARKED: f32 = -1.0;
const SURE_IF_ORDERED: f32 = -3.0;
const SURE_AFTER_A_TASK: f32 = 2.5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExplicitStatement<'a> {
    /// The sentence as it was typed.
    pub said: &'a str,
    /// The same without its lead-in.
    pub text: &'a str,
    pub is_rule: bool,
    /// It speaks for a team, as "we always" does.
    pub is_ours: bool,
    pub is_for_every_project: bool,
}

/// Words and phrases, each as it would stand in [`spaced`] text.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
struct Phrases(Vec<String>);

/// The content of `config/words.toml`, which explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    lead_ins: Phrases,
    interjections: Phrases,
    every_project: Phrases,
    english: English,
    languages: BTreeMap<String, Language>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct English {
    lasting: Phrases,
    always: Phrases,
    objecting: Phrases,
    places: Phrases,
    not_verbs: Phrases,
    continuations: Phrases,
    passing: Phrases,
    hedges: Phrases,
    pronouns: Phrases,
    hands_over: Phrases,
    to_remember: Phrases,
    naming: Phrases,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Language {
    lasting: Phrases,
    order: Phrases,
    passing: Phrases,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("../../../../config/words.toml")).expect("a valid table"));

impl From<String> for Phrases {
    fn from(list: String) -> Self {
        let needle = |entry: &str| {
            let letters = entry.trim_matches('*').replace('_', " ");
            let words =
                letters.chars().map(|c| if is_unspaced(c) { format!(" {c} ") } else { c.into() }).collect::<String>();
            let [start, end] =
                [entry.starts_with('*'), entry.ends_with('*')].map(|is_open| if is_open { "" } else { " " });
            format!("{start}{}{end}", words.split_whitespace().collect::<Vec<_>>().join(" "))
        };
        Self(list.split_whitespace().map(needle).collect())
    }
}

impl Phrases {
    fn is_in(&self, words: &[TextToken]) -> bool {
        let text = spaced(words);
        self.0.iter().any(|needle| text.contains(needle))
    }

    /// The length, in words, of the longest phrase that `words` start with.
    fn at(&self, words: &[TextToken]) -> Option<usize> {
        let text = spaced(&words[..words.len().min(8)]);
        let found = self.0.iter().filter(|needle| text[2..].starts_with(needle.as_str()));
        found.map(|needle| needle.split_whitespace().count()).max()
    }

    fn ends(&self, words: &[TextToken]) -> bool {
        (0..words.len()).rev().take(8).any(|at| self.at(&words[at..]) == Some(words.len() - at))
    }
}

/// The words in lower case between `^` and `$`, with a space on each side of each. Code and quotations are one backtick.
fn spaced(words: &[TextToken]) -> String {
    let words = words.iter().map(|word| if word.is_code { "`" } else { &word.lower });
    [" ^"].into_iter().chain(words).chain(["$ "]).collect::<Vec<_>>().join(" ")
}

pub fn statements<'a>(sentences: &[Sentence<'a>]) -> Vec<ExplicitStatement<'a>> {
    let (mut found, mut follows_task) = (Vec::new(), false);
    for sentence in sentences.iter().take_while(|own| !own.may_be_pasted && sentences.len() <= MOST_SENTENCES) {
        // The replacements keep the byte length, so that a word's offset in `quoted` is its offset in the sentence.
        let quoted = sentence.text.replace('"', "`").replace(['“', '”', '「', '」'], " ` ");
        let words = tokens(&quoted);
        match statement(sentence.text, &quoted, &words, follows_task) {
            Some(statement) => found.push(statement),
            None if TABLE.english.hands_over.is_in(&words) => break,
            None => follows_task |= lead_in(&words) < words.len(),
        }
    }
    found
}

/// Reads one sentence as a statement. `follows_task` raises the bar, since after a request "always…" may only describe
/// what is being asked for.
fn statement<'a>(said: &'a str, quoted: &str, all: &[TextToken], follows_task: bool) -> Option<ExplicitStatement<'a>> {
    let (english, mut start) = (&TABLE.english, lead_in(all));
    let to_remember = english.to_remember.at(&all[start..]).filter(|length| {
        let last = &all[start + length - 1];
        last.lower == "that" || last.pause == Pause::Comma
    });
    start += to_remember.unwrap_or_default();
    let words = &all[start..];
    let first = words.first().filter(|first| !first.is_code)?;
    let text = said.get(first.text.as_ptr() as usize - quoted.as_ptr() as usize..)?;
    if text.chars().count() > LONGEST || text.contains(['?', '？', '؟']) || !stands_alone(words) {
        return None;
    }
    let is_rule = is_english_rule(words, text, follows_task) || is_other_rule(words, text, follows_task);
    let is_named = ["our", "my"].contains(&first.lower.as_str()) && english.naming.is_in(words) && !follows_task;
    (is_rule || (to_remember.is_some() && words.len() > 2) || is_named).then(|| ExplicitStatement {
        said,
        text,
        is_rule: is_rule || (to_remember.is_some() && super::reads_as_rule(text)),
        is_ours: words.iter().take(5).any(|word| word.lower == "we"),
        is_for_every_project: is_for_every_project(words),
    })
}

/// Whether the sentence is worded like a rule, even if it is not clear enough to keep.
pub fn sounds_lasting(sentence: &str) -> bool {
    let (english, all) = (&TABLE.english, tokens(sentence));
    let words = &all[lead_in(&all)..];
    let order = english.always.at(words).map(|length| &words[length..]);
    order.is_some_and(|order| english.not_verbs.at(order).is_none())
        || english.lasting.is_in(words)
        || TABLE.languages.values().any(|own| own.lasting.is_in(words) && own.order.is_in(words))
}

/// Whether the sentence objects to something or insists on it, as a plain request does not.
pub fn objects(sentence: &str) -> bool {
    TABLE.english.objecting.is_in(&tokens(sentence)) || sounds_lasting(sentence)
}

/// Whether the sentence only wonders or remembers: "perhaps we should…", "we always had…".
pub fn is_remark(sentence: &str) -> bool {
    let (english, words) = (&TABLE.english, tokens(sentence));
    let after_always = english.always.at(&words).map(|length| &words[length..]);
    let recalls =
        |rest: &[TextToken]| english.not_verbs.at(rest).is_some() && (words[0].lower == "we" || rest[0].lower == "is");
    english.hedges.at(&words).is_some() || after_always.is_some_and(recalls)
}

/// The number of filler words that open the sentence, as in "no," or "ok and also".
fn lead_in(words: &[TextToken]) -> usize {
    let mut at = 0;
    loop {
        let is_set_off = |length: &usize| words[at + length - 1].pause != Pause::None || at + length == words.len();
        match TABLE.lead_ins.at(&words[at..]).or(TABLE.interjections.at(&words[at..]).filter(is_set_off)) {
            Some(length) => at += length,
            None => return at,
        }
    }
}

fn stands_alone(words: &[TextToken]) -> bool {
    let english = &TABLE.english;
    let mut at = 0;
    while at < words.len() {
        if english.passing.at(&words[at..]).is_some() && english.lasting.at(&words[at..]).is_none() {
            return false;
        }
        at += english.places.at(&words[at..]).or(english.lasting.at(&words[at..])).unwrap_or(1);
    }
    true
}

fn is_english_rule(words: &[TextToken], text: &str, follows_task: bool) -> bool {
    let english = &TABLE.english;
    let (mut rest, mut is_lasting) = (words, english.lasting.ends(words));
    while let Some(length) = english.lasting.at(rest).or(english.places.at(rest)).or(TABLE.every_project.at(rest)) {
        is_lasting |= english.lasting.at(rest).is_some();
        rest = &rest[length..];
    }
    let is_marked_first = is_lasting && rest.len() < words.len();
    let after_always = english.always.at(rest).map(|length| &rest[length..]);
    let order = after_always.unwrap_or(rest);
    let is_verb = |word: &TextToken| {
        let is_inflected = ["ed", "ing"].iter().any(|end| word.lower.len() > 5 && word.lower.ends_with(end))
            || word.lower.ends_with('s') && !word.lower.ends_with("ss") && !word.lower.ends_with("us");
        // "Never Say Die" is a title.
        let is_capitalised = word.text.starts_with(char::is_uppercase) && word.text.ends_with(char::is_lowercase);
        (word.is_code || !is_inflected && !is_capitalised) && english.not_verbs.at(order).is_none()
    };
    // Another clause may be about something else.
    let goes_on = |pair: &[TextToken]| pair[0].pause == Pause::None || english.continuations.at(&pair[1..]).is_some();
    let is_one_thought = order.windows(2).enumerate().all(|(at, pair)| {
        goes_on(pair) || english.places.at(&order[at + 1..]).or(TABLE.every_project.at(&order[at + 1..])).is_some()
    });
    let is_plain = order.len() > 1 && is_one_thought && !english.pronouns.is_in(&order[..order.len().min(FIRST_WORDS)]);
    let is_habit = after_always.is_some() && order.first().is_some_and(is_verb);
    let needed = match () {
        () if is_marked_first => SURE_IF_MARKED,
        () if follows_task && !is_lasting => SURE_AFTER_A_TASK,
        () if is_habit && rest[0].lower != "we" => SURE_IF_ORDERED,
        () => SURE,
    };
    is_plain && (is_lasting || is_habit) && CORRECTION.score(&features(text), None) > needed
}

/// Whether it is a rule in a language other than English. "Always" describes as often as it instructs, so it counts
/// only beside an imperative.
fn is_other_rule(words: &[TextToken], text: &str, follows_task: bool) -> bool {
    let is_rule = |own: &Language| own.lasting.is_in(words) && own.order.is_in(words) && !own.passing.is_in(words);
    let is_one_clause =
        !text.contains([':', '：']) && words.iter().filter(|word| word.pause == Pause::Comma).count() < 3;
    let reads_so = |words: Vec<String>| !CORRECTION.reads(&words) || CORRECTION.score(&words, None) > SURE;
    !follows_task && is_one_clause && TABLE.languages.values().any(is_rule) && reads_so(features(text))
}

fn is_for_every_project(words: &[TextToken]) -> bool {
    (0..words.len()).any(|at| {
        let mut before = words[..at].iter().rev().take(2).take_while(|word| word.pause == Pause::None);
        let is_denied = before.any(|word| word.lower == "not");
        // "In every project file" is about one project.
        let is_whole = |length: usize| words.get(at + length).is_none_or(|next| !next.lower.starts_with("file"));
        !is_denied && TABLE.every_project.at(&words[at..]).is_some_and(is_whole)
    })
}
