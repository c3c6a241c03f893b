//! Finds the corrections that a person gave in more than one past conversation.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use tacit_knowledge::{Digest, Id, Time};
use tacit_language::tokens::subject_words;
use tacit_language::{RequestShape, objects};

use crate::tallies::Tallies;

/// From this cosine on, two sentences are about the same thing. From the second, they are much the same words.
const ALIKE: f32 = 0.58;
const SAME_WORDS: f32 = 0.8;
/// The least chance of being a correction for the sentence that stands for a group.
const LIKELY: f32 = 0.6;
/// The least chance for a sentence that is repeated only in other words.
const VERY_LIKELY: f32 = 0.8;
/// From this chance on, a sentence counts as a correction even if it reads like a request.
const CERTAIN: f32 = 0.95;
/// Conversations that are closer than this are often about one task, whose sentences are alike without repeating.
const ANOTHER_OCCASION: Duration = Duration::from_hours(6);
/// Longer sentences that are alike mostly discuss the same part of the work.
const LONGEST_REWORDED: usize = 160;
const MOST_DISMISSED: usize = 2_000;

/// A sentence of a person's that may say how the agent should work.
#[derive(Clone, Debug)]
pub struct PossibleCorrection {
    pub text: String,
    pub conversation: String,
    /// The root of the checkout that it was said in, or else the folder.
    pub root: PathBuf,
    pub at: Time,
    /// How likely it is to be a correction.
    pub chance: f32,
    /// The command line that the person refused with it.
    pub refused: Option<String>,
}

pub struct RepeatedCorrection {
    /// The wording that best stands for them all is first.
    pub said: Vec<PossibleCorrection>,
    pub conversations: usize,
}

/// What two sentences are compared by.
pub struct SentenceMeaning {
    vector: Option<Vec<f32>>,
    words: BTreeSet<String>,
}

impl SentenceMeaning {
    pub fn new(text: &str, vector: Option<Vec<f32>>) -> Self {
        Self { vector, words: subject_words(text) }
    }

    /// The cosine of the vectors, or else of the sets of words.
    fn likeness(&self, other: &Self) -> f32 {
        let shared = self.words.intersection(&other.words).count();
        match (&self.vector, &other.vector) {
            // Short orders have near vectors whatever they are about, so they must share a word too.
            _ if shared == 0 => 0.0,
            (Some(own), Some(other)) => own.iter().zip(other).map(|(a, b)| a * b).sum(),
            _ => shared as f32 / ((self.words.len() * other.words.len()) as f32).sqrt(),
        }
    }
}

/// Groups one project's sentences, and leaves out the groups that one of its `rules` says already.
pub fn repeated_corrections(
    sentences: &[(PossibleCorrection, SentenceMeaning)],
    rules: &[SentenceMeaning],
) -> Vec<RepeatedCorrection> {
    let neighbours = Vec::from_iter(sentences.iter().map(|own| {
        let all = sentences.iter().map(|other| likeness(own, other)).enumerate();
        Vec::from_iter(all.filter(|(_, likeness)| *likeness >= ALIKE))
    }));
    // A sentence stands well for others if it is a correction, and is close to many that are.
    let merit = |at: &usize| {
        let support: f32 = neighbours[*at].iter().map(|(other, likeness)| sentences[*other].0.chance * likeness).sum();
        sentences[*at].0.chance * support
    };
    let mut by_merit = Vec::from_iter((0..sentences.len()).map(|at| (merit(&at), at)));
    by_merit.sort_by(|a, b| b.0.total_cmp(&a.0));

    let (mut is_taken, mut found) = (vec![false; sentences.len()], Vec::new());
    for (_, first) in by_merit {
        let (leader, meaning) = &sentences[first];
        if is_taken[first] || !may_lead(leader, meaning) {
            continue;
        }
        let repeats = |(at, likeness): &&(usize, f32)| {
            *at != first && !is_taken[*at] && is_repeat(leader, &sentences[*at].0, *likeness)
        };
        let others = Vec::from_iter(neighbours[first].iter().filter(repeats).map(|(at, _)| *at));
        if others.iter().all(|at| sentences[*at].0.conversation == leader.conversation) {
            continue;
        }
        let members = [first].into_iter().chain(others).inspect(|at| is_taken[*at] = true);
        let said = Vec::from_iter(members.map(|at| sentences[at].0.clone()));
        let conversations = BTreeSet::from_iter(said.iter().map(|one| &one.conversation)).len();
        if rules.iter().all(|rule| rule.likeness(meaning) < ALIKE) {
            found.push(RepeatedCorrection { said, conversations });
        }
    }
    found
}

/// Two sentences that refuse the same command, and share a word, say the same.
fn likeness(one: &(PossibleCorrection, SentenceMeaning), other: &(PossibleCorrection, SentenceMeaning)) -> f32 {
    let (likeness, refuse_the_same) =
        (one.1.likeness(&other.1), one.0.refused.is_some() && one.0.refused == other.0.refused);
    if refuse_the_same && likeness > 0.0 { likeness.max(SAME_WORDS) } else { likeness }
}

/// People repeat requests such as "please commit" far more than any correction, so those lead no group.
fn may_lead(sentence: &PossibleCorrection, meaning: &SentenceMeaning) -> bool {
    let is_routine = || matches!(RequestShape::of(&sentence.text), RequestShape::Chore | RequestShape::GoAhead);
    let is_likely = sentence.chance >= LIKELY && meaning.words.len() > 1 && is_objection(sentence);
    sentence.chance >= CERTAIN || (is_likely && !is_routine())
}

fn is_objection(sentence: &PossibleCorrection) -> bool {
    sentence.chance >= CERTAIN || sentence.refused.is_some() || objects(&sentence.text)
}

fn is_repeat(leader: &PossibleCorrection, other: &PossibleCorrection, likeness: f32) -> bool {
    let is_another_occasion = leader.at.max(other.at) > leader.at.min(other.at).after(ANOTHER_OCCASION);
    let are_short = leader.text.len().max(other.text.len()) <= LONGEST_REWORDED;
    likeness >= SAME_WORDS || (is_another_occasion && are_short && leader.chance >= VERY_LIKELY && is_objection(other))
}

impl Tallies {
    /// Adds to the hashes of the sentences that the person has dismissed, and returns them all. Asking also keeps them
    /// from expiring.
    pub fn dismissed_corrections(&self, more: impl IntoIterator<Item = Digest>) -> Vec<Digest> {
        let id = Id::derive(&[b"dismissed", &self.user.0]);
        let mut all: Vec<Digest> = self.load(id);
        all.splice(..0, more);
        all.truncate(MOST_DISMISSED);
        if !all.is_empty() {
            self.store(id, &all);
        }
        all
    }
}
