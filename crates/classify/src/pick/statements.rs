//! Finds the runs of clauses that could stand alone, and drops those that the person does not assert: questions,
//! musings, other people's words, and the details of something to build.

use std::sync::LazyLock;

use regex::Regex;

use super::sentences::{Clause, Sentence};
use super::setting::{self, Setting, is_request, opens_with_request};
use super::{Pick, Picked, any_of, languages, pattern, rules, words};

struct Signs {
    turns_to_task: Regex,
    subordinate: Regex,
    question: Regex,
    polite_rule: Regex,
    musing: Regex,
    reported: Regex,
    describes_behaviour: Regex,
    title: Regex,
    aside: Regex,
}

static SIGNS: LazyLock<Signs> = LazyLock::new(|| {
    let verb = words::verbs();
    Signs {
        // After a statement, these start a request rather than go on with the statement.
        turns_to_task: any_of(&[
            r"^(?:now|can you|could you|would you|let's|go ahead|go back|help me|try again|continue|carry on|why|what|how)\b",
            r"^(?:then |go )?(?:fix|implement|refactor|debug|investigate|redo|revert|undo|draft|finish|rewrite|tighten|trim|shorten|cut)\b",
            &format!(
                r"^(?:{verb})(?: \w+)? (?:this|that|these|those)\b|^(?:change|switch|swap|remove|update|make|take|replace|convert|move|do) (?:it|them|the)\b"
            ),
        ]),
        subordinate: pattern(r"^(?:when|whenever|if|unless|before|after|once|while|every time|each time|any ?time)\b"),
        // People often leave the question mark out.
        question: any_of(&[
            r"^(?:why|what|what's|which|who|where|how|is|are|does|did|should|shall|was|were|isn't|shouldn't|wouldn't|any idea)\b",
            r"^(?:do|can|could|would|will|have|when (?:do|should|did)) (?:i|we|you|they|it)\b|\b(?:right|or not|or what)$|^¿",
        ]),
        polite_rule: pattern(
            r"^(?:can|could|would|will) you (?:always|never|stop|quit)\b|^(?:can|could|would|will) (?:you|we) .*(?:from now on|going forward|in (?:the )?future$)|^(?:for the future|from now on|going forward|in (?:the )?future),? (?:can|could) you|^how many times\b.*\b(?:tell|told|say)\b",
        ),
        musing: any_of(&[
            r"\b(?:maybe|perhaps|probably|might|wonder(?:ing)?|what if|suppose|imagine|hypothetically|in theory|pretend|let's say)\b",
            r"\b(?:not sure|i guess|thinking (?:about|of)|considering|debating|tempted|someday|wish|used to|assum(?:e|ing) (?:we|that)|if (?:we|i) (?:were|had))\b",
            r"\b(?:just kidding|kidding|jk)\b",
        ]),
        reported: any_of(&[
            r"\b(?:says|said|saying|wrote|writes|claims?|states|insists?|suggest(?:s|ed)|recommend(?:s|ed)|argues?|thinks|tells|told (?:me|us)|according to|apparently|supposedly)\b",
            r"\b(?:they|people|docs|some|others) (?:always |often )?say\b|\bi (?:read|heard)\b|\b(?:lint|eslint|validation|firewall|add an?) rule\b",
            r"\b(?:motto|slogan|tagline|quote|title|headline|advice|phrase|lyrics?|proverb)(?: \w+)?[:,]|^as an? (?:\w+ )?(?:user|admin|customer),|\b(?:titled|old (?:job|company|team|rule)|last (?:job|company))\b",
        ]),
        // What comes after "a function that…" or "it should…" is more of the same description.
        describes_behaviour: pattern(
            r"\b(?:(?:that|which) (?:\w+s|will|can)|should|must|make (?:it|sure)|so (?:that|it)|needs? to|supposed to|(?:post|article|essay|poem|story|list) (?:on|about|of))\b|^(?:it|they|users?) ",
        ),
        title: pattern(r"^(?:Always|Never|Don't|Stop)(?: [A-Z][a-z]+){2}"),
        aside: pattern(r"\b(?:btw|by the way|oh and|remember|reminder|note|in general|as always|p\.?s)\b"),
    }
});

pub fn warm_up() {
    LazyLock::force(&SIGNS);
}

/// Something that the person asserts in their own voice.
pub struct Statement<'a> {
    pub text: &'a str,
    pub plain: String,
    /// The plain form of its first clause.
    pub opening: &'a str,
    /// The plain form of what leads up to it: "no,", "fyi", or the earlier clauses.
    pub before: String,
    /// The sentence from its first clause to the end of this statement, if that clause tells what the agent did.
    pub with_blame: Option<&'a str>,
    /// It comes after the description of something to build.
    pub may_specify: bool,
    /// It comes after a request for a new piece of work, and is not marked as an aside.
    pub follows_making: bool,
    /// Only "and", with no comma, joins it to the clause before.
    pub is_conjoined: bool,
    /// The message also asks for some work, so a plain order is probably about that work.
    pub is_beside_request: bool,
    /// The person has had to say it before.
    pub is_insistent: bool,
    /// The next sentence says that it is to be remembered.
    pub is_made_standing: bool,
    pub setting: &'a Setting,
    pub next_clause: usize,
}

impl<'a> Statement<'a> {
    /// The statement that opens with clause `first` and runs until the person turns to the task.
    pub fn starting_at(first: usize, sentence: &'a Sentence, setting: &'a Setting) -> Option<Self> {
        let signs = &*SIGNS;
        let (earlier, clauses) = sentence.clauses.split_at_checked(first)?;
        let opening = clauses.first()?;
        let next_clause = first + length_of(clauses, sentence);
        let span = opening.span.start..sentence.clauses.get(next_clause - 1)?.span.end;
        let plain = sentence.plain(span.clone());
        let head = sentence.plain(0..span.start);

        let is_asked = signs.question.is_match(&opening.plain)
            || (sentence.has_question_mark() && next_clause == sentence.clauses.len())
            || earlier.iter().any(|clause| signs.question.is_match(&clause.plain) && !is_request(&clause.plain));
        let is_polite =
            signs.polite_rule.is_match(&plain) || (plain.starts_with("can you") && rules::is_standing(&head));
        // Without its condition, a statement would say more than the person did.
        let is_conditional = earlier.last().is_some_and(|clause| signs.subordinate.is_match(&clause.plain));
        if (is_asked && !is_polite)
            || (is_conditional && !rules::is_standing(&opening.plain))
            || is_reported_or_mused(&head, &opening.plain, &plain)
        {
            return None;
        }

        let joint = earlier.last().map(|clause| &sentence.text[clause.span.end..span.start]);
        // "Add a check so we never…" gives a purpose.
        if joint.is_some_and(|joint| joint.eq_ignore_ascii_case(" so ")) && plain.starts_with("we ") {
            return None;
        }
        // "Write a sign: always…" gives the words of the sign.
        let follows_request = earlier.last().is_some_and(|clause| is_request(&clause.plain));
        if follows_request && joint.is_some_and(|joint| joint.trim() == ":")
            || signs.title.is_match(&sentence.text[span.clone()])
        {
            return None;
        }
        let describes_something =
            setting.is_building || setting::builds(&head) || signs.describes_behaviour.is_match(&head);
        let blames = earlier.first().filter(|clause| setting::blames(&clause.plain));
        Some(Self {
            text: balanced(&sentence.text[span.clone()]),
            with_blame: blames.map(|clause| &sentence.text[clause.span.start..span.end]),
            may_specify: describes_something && !signs.aside.is_match(&head),
            follows_making: (setting.is_making || setting::makes(&head)) && !signs.aside.is_match(&head),
            is_conjoined: joint.is_some_and(|joint| joint.eq_ignore_ascii_case(" and ")),
            is_insistent: setting.is_insistent || setting::insists(&head),
            is_beside_request: setting.requests > usize::from(first == 0 && opens_with_request(sentence)),
            is_made_standing: setting.ends_standing,
            before: format!("{} {head}", setting.preamble).trim().to_owned(),
            plain,
            opening: &opening.plain,
            setting,
            next_clause,
        })
    }

    pub fn pick(&self, what: Picked) -> Pick {
        let is_for_every_project = words::speak_of_every_project(&format!("{}, {}", self.before, self.text));
        Pick { sentence: self.text.to_owned(), what, is_for_every_project }
    }
}

/// In an order, a "maybe" or a "says" is only subject matter. Before it, either one disowns it.
fn is_reported_or_mused(head: &str, opening: &str, plain: &str) -> bool {
    let signs = &*SIGNS;
    let head = head.replace("i said", "");
    // "Our team always writes tests" reports no words.
    let up_to_here = format!("{head} {opening}").replace("i said", "").replace("always writes", "");
    signs.reported.is_match(&head)
        || signs.musing.is_match(&head)
        || languages::is_reported(&up_to_here)
        || ((signs.reported.is_match(&up_to_here) || signs.musing.is_match(plain)) && !rules::opens_as_order(plain))
}

/// How many of `clauses` belong to the statement that the first one opens.
fn length_of(clauses: &[Clause], sentence: &Sentence) -> usize {
    let ends_before = |pair: &[Clause]| {
        let [last, next] = pair else { return false };
        // "From now on" and "whenever you…" are waiting for their main clause, whatever it looks like.
        if SIGNS.subordinate.is_match(&last.plain) || rules::is_only_marker(&last.plain) {
            return false;
        }
        let joint = sentence.text[last.span.end..next.span.start].to_lowercase();
        SIGNS.turns_to_task.is_match(&next.plain)
            || languages::is_request(&next.plain)
            || (is_request(&next.plain) && ["so", "also", "anyway"].iter().any(|word| joint.contains(word)))
            || (rules::is_standing(&next.plain) && rules::opens_as_order(&next.plain) && !joint.trim().is_empty())
            || (rules::opens_as_order(&next.plain) && ["also", "btw"].iter().any(|word| joint.contains(word)))
    };
    let asks_first = clauses.first().is_some_and(|first| languages::is_request(&first.plain));
    if asks_first { 1 } else { 1 + clauses.windows(2).take_while(|pair| !ends_before(pair)).count() }
}

/// Without the closing bracket of an aside that the statement was taken from.
fn balanced(text: &str) -> &str {
    match text.split_once(')') {
        Some((inside, _)) if !inside.contains('(') && !inside.trim().is_empty() => inside.trim(),
        _ => text.trim(),
    }
}
