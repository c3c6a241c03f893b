//! What one clause asks for, forbids or states.

use super::choosing::{self, Exclusion};
use super::clauses::{self, Role};
use super::lexicon::{Class, LEXICON, Rival, Word};
use super::mentions::Mentions;
use super::mood::{MainVerb, Mood, is_past_verb, mood};
use super::terms::{Term, Terms};
use super::values::Value;

const MOST_VALUES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub mood: Mood,
    pub is_denial: bool,
    /// It says "always", "never" or the like.
    pub is_absolute: bool,
    pub act: Option<MainVerb>,
    /// It holds code or a tool's name, so any of its words may be a verb: "git rebase".
    pub has_command: bool,
    /// The subject, verb and object.
    pub core: Terms,
    /// Where and what for: "in tests".
    pub place: Terms,
    /// The core and the place together.
    pub terms: Terms,
    /// When: "if the push is rejected".
    pub condition: Terms,
    pub exception: Terms,
    /// What it is done for: "for validation", "to install packages".
    pub job: Terms,
    /// What it is done with: "with Ansible".
    pub means: Terms,
    /// How surely its values and choices exclude the alternatives. This is the weakest among them.
    pub exclusion: Exclusion,
    pub values: Vec<Value>,
    /// The term of a name that is also among the values.
    pub name: Option<Term>,
    pub choices: Vec<Rival>,
    /// Its verb takes any number of objects: "supports", "works with".
    pub admits_many: bool,
    pub mentions: Mentions,
}

pub fn of_sentence(words: &[Word]) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    let (mut condition, mut exception) = (Terms::default(), Terms::default());
    for clause in clauses::split(words) {
        let words = &words[clause.span];
        let terms = words.iter().filter(|word| word.has_content()).flat_map(Word::terms);
        match (clause.role, claims.last_mut()) {
            (Role::Condition, _) => condition.extend(terms),
            (Role::Exception, _) => exception.extend(terms),
            // "Never use sudo to install" bans less than "never use sudo".
            (Role::Purpose, Some(last)) if last.is_denial => last.condition.extend(terms),
            (Role::Purpose, Some(last)) => last.job.extend(terms),
            (Role::Purpose | Role::Reason, _) => {}
            (Role::Rejected, last) => {
                let mut claim = Claim { is_denial: true, ..Claim::of(words) };
                claim.mood = Mood::Advice;
                if let Some(last) = last {
                    claim.share_place(last);
                }
                claims.push(claim);
            }
            (Role::Item, Some(last)) => {
                let claim = Claim::of(words).following(last, words);
                claims.push(claim);
            }
            (Role::Main | Role::Item, _) => claims.push(Claim::of(words)),
        }
    }
    claims.retain(|claim| !claim.terms.is_empty() || !claim.values.is_empty());
    for claim in &mut claims {
        claim.condition.extend(condition.iter());
        claim.exception = exception.clone();
    }
    claims
}

/// A shell command: all of it is advice, and none of its words are grammar.
pub fn of_command(words: &[Word]) -> Claim {
    let mut claim = Claim { mood: Mood::Advice, has_command: true, ..Claim::default() };
    claim.act = words.iter().take(2).find_map(MainVerb::of).filter(|act| act.avoids);
    words.iter().for_each(|word| claim.take(word, words));
    claim.core = claim.terms.clone();
    claim
}

impl Claim {
    fn of(words: &[Word]) -> Self {
        let prose = || words.iter().filter(|word| !word.token.is_code);
        let says = |class| prose().any(|word| word.is(class));
        let is_denial = prose().filter(|word| word.is(Class::Negation)).count() % 2 == 1;
        let mut claim = Self { is_denial, is_absolute: says(Class::Absolute), ..Self::default() };
        claim.admits_many = says(Class::Admitting);
        let lead = words.iter().position(Word::has_content).unwrap_or(words.len());
        claim.mood = mood(words, lead, is_denial);
        claim.act = MainVerb::leading(words, lead).filter(|_| claim.mood == Mood::Advice);
        claim.mentions = Mentions::of(words, claim.act.map(|_| lead));
        let (mut at, mut is_place, mut is_choice, mut preposition) = (0, false, true, "");
        while let Some(word) = words.get(at) {
            let value = Value::at(words, at).filter(|_| !is_label(words, at));
            if let Some((value, end)) = value
                && claim.add_value(value, choosing::of_value(&value, words, at, end))
            {
                at = end;
                continue;
            }
            let lead = &words[..at];
            at += 1;
            if word.is_any(&[Class::Place, Class::Condition]) && !word.token.is_code {
                (is_place, is_choice, preposition) = (true, word.is(Class::Place), word.text());
            } else if word.is_any(&[Class::Copula, Class::Duty]) || matches!(word.text(), "with" | "as") {
                (is_place, is_choice, preposition) = (false, true, word.text());
            }
            let name = (at == words.len() && claim.values.is_empty()).then(|| choosing::of_name(words)).flatten();
            let is_letter = at > 1 && word.token.text == "A";
            let is_bound = word.is_any(&[Class::Above, Class::Below]) || word.text() == "between";
            if preposition == "for" && word.text() == "new" {
                claim.job.extend(word.terms());
            }
            if let Some(day) = Value::weekday(word) {
                claim.add_value(day, choosing::of_weekday(lead));
            } else if word.has_content() && !is_bound || is_letter || name.is_some() {
                let choices = claim.choices.len();
                claim.take(word, words);
                let is_size = word.entry.unit.is_some() && at > 1 && words[at - 2].token.is_number();
                if !is_choice || is_size || words.get(at).is_some_and(|next| next.is(Class::Belonging)) {
                    claim.choices.truncate(choices);
                }
                if claim.choices.len() > choices {
                    match choosing::of_rival(words, at - 1) {
                        Exclusion::None => claim.choices.truncate(choices),
                        // The first says what is chosen: "run npm on main".
                        exclusion if choices == 0 => claim.exclusion = claim.exclusion.min(exclusion),
                        _ => {}
                    }
                }
                if is_place { &mut claim.place } else { &mut claim.core }.extend(word.terms());
                match preposition {
                    "for" => claim.job.extend(word.terms()),
                    "with" => claim.means.extend(word.terms()),
                    _ => {}
                }
                if let Some(exclusion) = name {
                    claim.add_value(Value::name(word), exclusion);
                    claim.name = word.terms().next();
                }
            }
        }
        claim.values.truncate(MOST_VALUES);
        claim
    }

    /// Adds the value if it excludes alternatives, and returns whether it did. Any other value is part of the subject.
    fn add_value(&mut self, value: Value, exclusion: Exclusion) -> bool {
        if exclusion != Exclusion::None {
            self.values.push(value);
            self.exclusion = self.exclusion.min(exclusion);
        }
        exclusion != Exclusion::None
    }

    fn take(&mut self, word: &Word, clause: &[Word]) {
        self.terms.extend(word.terms());
        self.has_command |= word.token.is_code || word.is(Class::Tools);
        if word.text() == "-f" && clause.iter().take(4).any(|word| word.text() == "push") {
            self.terms.extend(["force", "--force"].map(Term::of));
        }
        if self.choices.len() < MOST_VALUES {
            self.choices.extend(&word.entry.choices);
        }
    }

    /// Gives an item of a list what it shares with the one before: "never edit or delete migrations or seeds".
    fn following(mut self, last: &mut Self, words: &[Word]) -> Self {
        let is_alternative = words.first().is_none_or(|word| word.text() != "and");
        let has_verb = words.iter().any(|word| word.is_verb() || word.is_any(&[Class::Copula, Class::Finite]))
            || words.windows(2).any(|pair| pair[0].has_content() && pair[1].is(Class::Determiner));
        let has_own_stance = words.iter().any(|word| word.is_any(&[Class::Negation, Class::Absolute, Class::Praise]));
        if has_own_stance || has_verb && !is_alternative || self.mood == Mood::Report {
            return self;
        }
        (self.mood, self.is_denial, self.is_absolute) = (last.mood, last.is_denial, last.is_absolute);
        if self.act.is_none() && !has_verb {
            self.act = last.act;
            self.add_core(last.act.map(|act| act.term));
        } else if last.act.is_some_and(|act| last.terms.iter().eq([act.term])) {
            last.add_core(self.core.iter().filter(|term| self.act.is_none_or(|act| act.term != *term)));
        }
        if self.core.is_empty() || self.values.iter().any(|own| last.values.iter().any(|value| value.kind == own.kind))
        {
            last.values.extend(self.values.iter().take(MOST_VALUES.saturating_sub(last.values.len())));
        }
        self.share_place(last);
        self
    }

    /// Gives both of two alternatives the place that only one of them names, as in "use pnpm, not npm, in CI".
    fn share_place(&mut self, last: &mut Self) {
        if self.place.is_empty() {
            self.condition.extend(last.place.iter());
        } else if last.place.is_empty() {
            last.condition.extend(self.place.iter());
        }
    }

    fn add_core(&mut self, terms: impl IntoIterator<Item = Term>) {
        for term in terms {
            self.core.insert(term);
            self.terms.insert(term);
        }
    }

    /// The terms that its values are about.
    pub fn subject(&self) -> impl Iterator<Item = Term> {
        self.terms.iter().filter(|term| Some(*term) != self.name)
    }

    /// Whether the term names one of the rivals that the claim chooses among, or the job that they do.
    pub fn is_of_its_choice(&self, term: Term) -> bool {
        let mut families = self.choices.iter().map(|choice| &LEXICON.families[choice.family]);
        families.any(|family| family.names.has(term) || family.about.has(term))
    }

    /// Its subject and circumstances, with each choice as its family.
    pub fn topic(&self) -> impl Iterator<Item = Term> {
        let skipping = self.act.filter(|act| act.skips).map(|act| act.term);
        let terms = self.subject().chain(self.condition.iter());
        let families = self.choices.iter().map(|choice| Term(choice.family as u32));
        terms.filter(move |term| !self.is_of_its_choice(*term) && Some(*term) != skipping).chain(families)
    }
}

/// Whether a number is not the subject's value, but says which one ("server 2", "Node 18 needs…") or by how much.
fn is_label(words: &[Word], at: usize) -> bool {
    let Some(before) = at.checked_sub(1).map(|at| &words[at]) else { return false };
    let next = words.get(at + 1).filter(|next| next.entry.unit.is_none());
    let is_verb = |word: &Word| word.is_any(&[Class::Copula, Class::Finite, Class::Past]) || is_past_verb(word);
    before.is(Class::Label)
        || before.text() == "by"
        || before.has_content() && next.is_some_and(|next| is_verb(next) || at == 1 && before.is(Class::Tools))
}
