//! The word tables in `config/words.toml`.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;
use tacit_language::tokens::{Pause, tokens};

use super::languages::Language;
use crate::kind::english::{ACTIONS, DIRECTIVES};
use crate::phrases::Phrases;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    every: Phrases,
    projects: Phrases,
    every_project: Phrases,
    verbs: String,
    not_verbs: String,
    crafts: String,
    products: String,
    styles: String,
    spellings: HashMap<String, String>,
    pub works: BTreeMap<String, String>,
    pub parts: BTreeMap<String, Part>,
    pub faults: BTreeMap<String, String>,
    pub merits: BTreeMap<String, String>,
    pub languages: BTreeMap<String, Language>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub words: String,
    #[serde(default)]
    pub of: Vec<String>,
}

pub static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../../../config/words.toml")).expect("valid word tables"));

/// A list of the table as the alternatives of a pattern.
fn alternatives(list: &str) -> String {
    list.split_whitespace().collect::<Vec<_>>().join("|").replace('_', " ")
}

/// Whether the words say that they hold in every project, and do not deny it.
pub fn speak_of_every_project(text: &str) -> bool {
    let tokens = tokens(text);
    (0..tokens.len()).any(|at| {
        let is_denied = tokens[..at].iter().rev().take(2).any(|token| token.lower == "not");
        let is_every = WORDS.every.at(&tokens[at..]).is_some_and(|length| {
            // "All project files" are those of one project.
            let is_last = |noun: usize| {
                tokens[noun].pause != Pause::None || tokens[noun].lower.ends_with('s') || tokens[at].lower != "all"
            };
            WORDS.projects.at(&tokens[at + length..]).is_some() && is_last(at + length)
        });
        !is_denied && (is_every || WORDS.every_project.at(&tokens[at..]).is_some())
    })
}

/// Verbs in the form that gives an order.
pub fn verbs() -> String {
    format!("{DIRECTIVES}|{ACTIONS}|{}", alternatives(&WORDS.verbs))
}

pub fn not_verbs() -> String {
    alternatives(&WORDS.not_verbs)
}

/// What a team does in its work.
pub fn crafts() -> String {
    alternatives(&WORDS.crafts)
}

/// What an agent makes in task after task, one or many.
pub fn products() -> String {
    format!("(?:{})(?:e?s)?|code|sql|documentation|output|copy|everything", alternatives(&WORDS.products))
}

pub fn plural_products() -> String {
    format!("(?:{})e?s|code|sql|documentation", alternatives(&WORDS.products))
}

/// Matters of style, on which people have standing views.
pub fn styles() -> String {
    alternatives(&WORDS.styles)
}

/// The usual spelling of a word; empty for one that adds only emphasis or politeness.
pub fn respelled(word: &str) -> &str {
    WORDS.spellings.get(word).map_or(word, String::as_str)
}
