//! Finds corrections, rules and facts in what a person types to an agent.
//!
//! A trained model finds the sentence that is most likely a correction. A table of wordings finds the few statements
//! that can be kept as they stand.

mod unmistakable;

pub use self::unmistakable::{ExplicitStatement, objects};
use crate::model::{CORRECTION, ORDER, RULE, chance, features};
use crate::own_words::{self, Sentence};

/// From this probability on, a sentence is worth asking about as a correction.
pub const LIKELY_CORRECTION: f32 = 0.34;
/// A sentence whose words give it a lower probability of being a correction is not embedded.
const WORTH_EMBEDDING: f32 = 0.15;
/// In a longer message the best sentence scores higher by chance. So this, times the logarithm of the number of
/// sentences, is subtracted from each score.
const PER_SENTENCE: f32 = 0.35;
/// What a phrase such as "never…" or "from now on" adds to the log-odds, in any language of the table.
const SOUNDS_LASTING: f32 = 2.5;
/// The log-odds above which a note is a rule.
const LIKELY_RULE: f32 = 0.4;

/// A person's own words in a prompt, without what they pasted.
pub struct Message<'a> {
    sentences: Vec<Sentence<'a>>,
}

/// What came just before a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PrecedingTurn {
    /// Nothing: it opens the conversation.
    #[default]
    Opening,
    /// The agent has used its tools.
    AfterWork,
    /// The agent has only answered.
    AfterTalk,
}

/// A sentence that may be a correction.
pub struct CorrectionCandidate<'a> {
    pub sentence: &'a str,
    score: f32,
}

impl<'a> Message<'a> {
    pub fn read(prompt: &'a str) -> Self {
        Self { sentences: own_words::read(prompt).sentences }
    }

    /// Leaves out the sentences that may be pasted, that introduce something, or that begin with a program's symbol.
    pub fn surely_typed(mut self) -> Self {
        let opens_like_prose = |text: &str| text.starts_with(|c: char| c.is_alphanumeric() || "`\"'“@".contains(c));
        self.sentences.retain(|own| !own.may_be_pasted && !own.text.ends_with(':') && opens_like_prose(own.text));
        self
    }

    pub fn sentences(&self) -> impl Iterator<Item = &'a str> {
        self.sentences.iter().map(|sentence| sentence.text)
    }

    /// The rules and facts in it that are unmistakable, and make sense alone.
    pub fn statements(&self) -> Vec<ExplicitStatement<'a>> {
        unmistakable::statements(&self.sentences)
    }

    /// Of the sentences that are not among `kept`, the one that reads most like a correction.
    pub fn suspect(&self, moment: PrecedingTurn, kept: &[ExplicitStatement]) -> Option<CorrectionCandidate<'a>> {
        let others = self.sentences().filter(|sentence| kept.iter().all(|statement| statement.said != *sentence));
        let length_penalty = PER_SENTENCE * (self.sentences.len() as f32).ln();
        let scored = others.map(|sentence| {
            let marks = if unmistakable::sounds_lasting(sentence) { SOUNDS_LASTING } else { 0.0 };
            CorrectionCandidate {
                sentence,
                score: CORRECTION.score(&features(sentence), Some(moment)) + marks - length_penalty,
            }
        });
        scored.max_by(|a, b| a.score.total_cmp(&b.score)).filter(|best| chance(best.score) >= WORTH_EMBEDDING)
    }
}

impl<'a> CorrectionCandidate<'a> {
    /// The candidate whose words alone gave it this probability.
    pub fn with_chance(sentence: &'a str, chance: f32) -> Self {
        Self { sentence, score: (chance / (1.0 - chance)).ln() }
    }

    /// The probability that it is a correction. `vector` is an embedder's identity and the sentence's vector, and
    /// counts only if the model was trained with that embedder.
    pub fn chance(&self, vector: Option<(&str, &[f32])>) -> f32 {
        chance(self.score + vector.map_or(0.0, |(embedder, vector)| CORRECTION.head_score(embedder, vector)))
    }
}

/// Whether a text that someone asks to have remembered is a standing instruction. In doubt it is not, since a rule goes
/// with every task.
pub fn is_rule(text: &str) -> bool {
    let message = Message::read(text);
    message.statements().iter().any(|statement| statement.is_rule) || message.sentences().any(reads_as_rule)
}

/// Whether a sentence tells someone to do something, for good or for now.
pub fn is_order(sentence: &str) -> bool {
    is_rule(sentence) || ORDER.score(&features(sentence), None) > 0.0
}

fn reads_as_rule(sentence: &str) -> bool {
    !sentence.ends_with(['?', '？'])
        && !unmistakable::is_remark(sentence)
        && RULE.score(&features(sentence), None) > LIKELY_RULE
}

pub(crate) fn warm_up() {
    Message::read("From now on, be brief.").statements();
    for model in [&CORRECTION, &RULE, &ORDER] {
        std::sync::LazyLock::force(model);
    }
}
