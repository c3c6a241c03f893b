//! Picks out what should be kept from a message that a person typed to an agent.
//!
//! The message is cut down to the person's own words, then into sentences and clauses. A run of clauses that could
//! stand alone is a statement, and each is read as a rule, as feedback and as a fact, in that order.
//!
//! Invariant: in doubt, nothing. A wrong rule goes with every later task, and every pick is announced to the person.
//! Tested on the labelled messages in `tests/data`.

mod facts;
mod feedback;
mod languages;
mod own_words;
mod rules;
mod sentences;
mod setting;
mod statements;
mod words;
mod work;

use regex::Regex;
use tacit_knowledge::Scope;

use sentences::Sentence;
use setting::Setting;
use statements::Statement;
pub use work::work_of;

const MOST_PICKS: usize = 5;
const LONGEST_PICK: usize = 300;

/// One statement that is worth keeping.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pick {
    /// The person's own words, without their lead-in or the request beside them.
    pub sentence: String,
    pub what: Picked,
    /// The person said that it holds in every project.
    pub is_for_every_project: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Picked {
    /// `scope` is whom the words speak for: `Org` for "we always…" and `User` for "I prefer…" or a bare order. `here`
    /// is set when the words themselves narrow it, as "in this repo" does.
    Rule {
        scope: Scope,
        here: bool,
    },
    Fact {
        scope: Scope,
    },
    Feedback(Feedback),
}

/// A verdict on the agent's work, or on how it fared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Feedback {
    /// Equal for the same note however it is worded, such as `opening too-long`.
    pub gist: String,
    pub is_praise: bool,
    /// The kinds of work that the sentence points to, in the words of [`work_of`]. May be empty.
    pub works: Vec<String>,
}

/// The rules, facts and feedback in a message, in the order said. At most five.
pub fn picks(prompt: &str) -> Vec<Pick> {
    let own_words = own_words::of(prompt);
    let sentences = sentences::split(&own_words);
    let mut setting = Setting::of(&sentences);
    let mut picks: Vec<Pick> = Vec::new();
    for sentence in &sentences {
        for pick in picks_in(sentence, &setting) {
            if pick.sentence.chars().count() <= LONGEST_PICK && !picks.contains(&pick) {
                picks.push(pick);
            }
        }
        setting.pass(sentence);
    }
    picks.truncate(MOST_PICKS);
    picks
}

fn picks_in(sentence: &Sentence, setting: &Setting) -> Vec<Pick> {
    let mut picks = Vec::new();
    let mut first = 0;
    while first < sentence.clauses.len() {
        let statement = Statement::starting_at(first, sentence, setting);
        let pick = statement.as_ref().and_then(|statement| {
            rules::read(statement).or_else(|| feedback::read(statement)).or_else(|| facts::read(statement))
        });
        first = statement.filter(|_| pick.is_some()).map_or(first + 1, |statement| statement.next_clause);
        picks.extend(pick);
    }
    picks
}

/// Compiles the patterns, so that the first prompt does not wait for it.
pub fn warm_up() {
    own_words::warm_up();
    sentences::warm_up();
    setting::warm_up();
    statements::warm_up();
    rules::warm_up();
    languages::warm_up();
    facts::warm_up();
    feedback::warm_up();
    work::warm_up();
}

/// A pattern whose `\b` and `\w` are ASCII: Unicode ones would put the regex crate on its slow path.
fn pattern(source: &str) -> Regex {
    crate::regex(&source.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9A-Za-z_]"))
}

/// A pattern that matches where any of `sources` does.
fn any_of(sources: &[&str]) -> Regex {
    pattern(&sources.iter().map(|source| format!("(?:{source})")).collect::<Vec<_>>().join("|"))
}
