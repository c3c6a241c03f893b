//! What a text asks for, forbids and states, in a form that is cheap to compare with another's.

mod choosing;
mod claim;
mod clauses;
mod conflict;
mod lexicon;
mod mentions;
mod mood;
mod order;
mod specifics;
mod terms;
mod values;
mod versions;

use claim::Claim;
use lexicon::{LEXICON, Rival, Word, words};
use mood::Mood;
use order::Order;
use specifics::Specifics;
use terms::{Term, Terms};
pub use versions::{Bound, Version, versions_in};

use crate::tokens::Pause;

/// These bound the cost of a comparison. Little is lost, since a learning makes its point early.
const MOST_WORDS: usize = 600;
const MOST_CLAIMS: usize = 24;
const MOST_STEPS: usize = 16;
const LONGEST_SENTENCE: usize = 80;

/// Whether two statements can hold together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    BothHold,
    /// They may conflict, or one may be an exception to the other. Only a person can say.
    Doubtful,
    Conflict,
}

impl Agreement {
    /// Why a person should choose between the two, if they should.
    pub fn objection(self) -> Option<&'static str> {
        match self {
            Self::BothHold => None,
            Self::Doubtful => Some("the two may not hold together"),
            Self::Conflict => Some("the two cannot both hold"),
        }
    }
}

/// What a text is about, apart from what it claims about that.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Topic(Vec<Term>);

/// A text parsed into claims, so that it can be checked for conflicts with another text.
#[derive(Clone, Debug, Default)]
pub struct ClaimSet {
    claims: Vec<Claim>,
    /// Set if the text puts one thing before or after another: "lint before you commit".
    order: Option<Order>,
    /// Whether the text exceeds the limits above, so that some of it is in no claim.
    is_cut: bool,
    /// Every word that is not just grammar.
    words: Terms,
    /// The same words, without those that appear only in negated claims.
    affirmed: Terms,
    /// Its values, names, paths and identifiers.
    specifics: Specifics,
}

/// Loads the word lists, so that the first comparison does not wait for them.
pub fn warm_up() {
    std::sync::LazyLock::force(&LEXICON);
}

impl ClaimSet {
    pub fn of(text: &str) -> Self {
        Self::with_steps(text, &[])
    }

    /// `steps` are shell commands that the text tells its reader to run.
    pub fn with_steps(text: &str, steps: &[String]) -> Self {
        let prose = words(text, MOST_WORDS);
        let steps: Vec<_> = steps.iter().take(MOST_STEPS).map(|step| words(step, LONGEST_SENTENCE)).collect();
        let sentences = prose.split_inclusive(|word| word.token.pause == Pause::Stop);
        let is_long = prose.len() == MOST_WORDS || sentences.clone().any(|sentence| sentence.len() > LONGEST_SENTENCE);
        let sentences = sentences.filter(|sentence| sentence.len() <= LONGEST_SENTENCE);
        let mut claims: Vec<Claim> = sentences.flat_map(claim::of_sentence).take(MOST_CLAIMS).collect();
        let commands = steps.iter().flat_map(|step| step.split_inclusive(|word| word.token.pause != Pause::None));
        claims.extend(commands.map(claim::of_command).take(MOST_STEPS));

        let all = || prose.iter().chain(steps.iter().flatten());
        let words: Terms = all().filter(|word| word.has_content()).flat_map(Word::terms).collect();
        let (order, is_cut) = (Order::of(&prose), is_long || claims.len() >= MOST_CLAIMS);
        let specifics = Specifics::of(&prose, &steps);
        let mut set = Self { claims, order, is_cut, words, affirmed: Terms::default(), specifics };
        let denied = set.only(true);
        set.affirmed = set.words.iter().filter(|term| !denied.has(*term)).collect();
        set
    }

    /// Whether `other` can hold if `self` does. The order matters: it is a conflict if `self` rules out something in
    /// `other`, but only doubtful if just the reverse is so, since `self` may be an exception.
    pub fn judge(&self, other: &Self) -> Agreement {
        if let Some(agreement) = self.order_against(other) {
            return agreement;
        }
        let agreement = match self.rules_out(other) {
            Agreement::BothHold => other.rules_out(self).min(Agreement::Doubtful),
            agreement => agreement,
        };
        if agreement != Agreement::BothHold && self.is_restated_by(other) { Agreement::BothHold } else { agreement }
    }

    /// As [`Self::judge`], for a text that may replace `earlier`. A changed limit also counts as a conflict. A conflict
    /// is only doubtful if `earlier` says something more, which replacing it would lose.
    pub fn judge_as_successor(&self, earlier: &Self) -> Agreement {
        let is_answered = |old: &Claim| {
            old.mood == Mood::Report || self.claims.iter().any(|new| conflict::answers(self, new, earlier, old))
        };
        let moves_limit =
            self.claims.iter().any(|new| earlier.claims.iter().any(|old| conflict::moves_limit(new, old)));
        match if moves_limit && !self.is_restated_by(earlier) { Agreement::Conflict } else { self.judge(earlier) } {
            Agreement::Conflict if self.order_against(earlier).is_some() => Agreement::Conflict,
            Agreement::Conflict if earlier.is_cut || !earlier.claims.iter().all(is_answered) => Agreement::Doubtful,
            agreement => agreement,
        }
    }

    /// The topic. Texts that differ only in a value, a choice, a "not" or their order have the same one.
    pub fn topic(&self) -> Topic {
        let terms: Terms = self.claims.iter().flat_map(Claim::topic).collect();
        Topic(if self.claims.is_empty() { &self.words } else { &terms }.iter().collect())
    }

    /// Whether `request` asks for this text rather than `other`: it has a word of this text that `other` lacks.
    pub fn is_singled_out(&self, request: &Self, other: &Self) -> bool {
        self.words.iter().any(|term| request.words.has(term) && !other.words.has(term))
    }

    /// The worst result of setting each claim of this text (`high`) against each claim of `other` (`low`).
    fn rules_out(&self, other: &Self) -> Agreement {
        let related = self.claims.iter().filter(|high| !high.choices.is_empty() || high.terms.meets(&other.words));
        let pairs = related.flat_map(|high| other.claims.iter().map(move |low| (high, low)));
        pairs.map(|(high, low)| conflict::between(self, high, other, low)).max().unwrap_or(Agreement::BothHold)
    }

    fn order_against(&self, other: &Self) -> Option<Agreement> {
        self.order.as_ref()?.against(other.order.as_ref()?)
    }

    /// For texts that are known to be alike: whether they differ in a number, a name or polarity, and so say two things.
    pub fn differs_from(&self, other: &Self) -> bool {
        let denies = |set: &Self| set.claims.iter().any(|claim| claim.is_denial);
        self.specifics.differ_from(&other.specifics)
            || denies(self) != denies(other)
            || self.order_against(other).is_some()
            || self.only(true).meets(&other.only(false))
            || other.only(true).meets(&self.only(false))
    }

    /// The claims that say how things are, without the "not 18" that may follow "we use 20".
    fn standing(&self) -> impl Iterator<Item = &Claim> + Clone {
        self.claims.iter().filter(|claim| !claim.is_denial && claim.mood != Mood::Report)
    }

    /// Whether the texts say the same. This is checked because a text with several cases, such as a value for each of
    /// two hosts, can seem to contradict its own copy.
    fn is_restated_by(&self, other: &Self) -> bool {
        self.words == other.words && !self.differs_from(other)
    }

    /// Whether the text picks this rival from its family in `config/rivals.toml`, such as one package manager.
    fn chooses(&self, choice: Rival) -> bool {
        self.standing().any(|claim| claim.choices.contains(&choice) && !claim.act.is_some_and(|act| act.avoids))
    }

    /// The terms that are found only in negated claims if `is_denial`, or else only in the other claims.
    fn only(&self, is_denial: bool) -> Terms {
        let side = |is_denial| self.claims.iter().filter(move |claim| claim.is_denial == is_denial);
        let is_on_other_side = |term: Term| side(!is_denial).any(|claim| claim.terms.has(term));
        side(is_denial).flat_map(|claim| claim.terms.iter()).filter(|term| !is_on_other_side(*term)).collect()
    }
}
