//! Takes a correction that an agent has worded, and leaves it for the person to approve.
//!
//! Invariant: its quotation is from a message that the person has lately typed, so a tool's output cannot start one.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tacit_knowledge::{
    Command, Concern, Guard, Id, Incident, Kind, Learning, Refusal, Restating, Revision, State, Status, Wish,
    differ_in_code, limits, twin_digest,
};
use tacit_language::Message;
use tacit_language::tokens::tokens;
use tacit_ledger::Submission;

use super::offers::{LONGEST_WORDING, Offer};
use crate::intake::Intake;
use crate::place::Place;
use crate::{Call, Checked, Engine, OpenReview, ReachChoice, Result, Statement};

/// How many of a conversation's messages can be quoted, how many of all conversations', and for how long.
const MOST_OF_ONE: usize = 5;
const MOST_OF_ALL: usize = 128;
const HELD_FOR: Duration = Duration::from_hours(6);
/// A shorter quotation could be found in any message, so it has to be a whole sentence.
const FEWEST_WORDS: usize = 3;

pub struct Correction {
    pub quote: String,
    pub text: String,
    pub guards: Vec<Guard>,
    pub reach: Option<ReachChoice>,
    /// The start of the id of a rule that says it already.
    pub rule: Option<String>,
}

/// People's latest messages. They are only ever held in memory.
#[derive(Default)]
pub struct RecentMessages(Mutex<VecDeque<Recent>>);

struct Recent {
    conversation: Id,
    root: Option<PathBuf>,
    project: Option<Id>,
    sentences: Vec<String>,
    at: Instant,
}

/// Without case and punctuation, and with a space on each side of each word.
fn plain(text: &str) -> String {
    tokens(text).iter().fold(" ".to_owned(), |plain, token| plain + &token.lower + " ")
}

impl RecentMessages {
    pub(super) fn add(&self, conversation: Id, place: &Place, message: &Message) {
        let mut all = self.0.lock();
        let (root, sentences) = (place.root.clone().map(|root| root.path), message.sentences().map(plain).collect());
        all.push_front(Recent { conversation, root, project: place.project(), sentences, at: Instant::now() });
        let mut own = 0;
        all.retain(|recent| {
            own += usize::from(recent.conversation == conversation);
            recent.at.elapsed() < HELD_FOR && (recent.conversation != conversation || own <= MOST_OF_ONE)
        });
        all.truncate(MOST_OF_ALL);
    }

    pub(crate) fn forget(&self, conversation: Option<Id>) {
        self.0.lock().retain(|recent| conversation.is_some_and(|own| own != recent.conversation));
    }

    /// The conversation in which these sentences were typed.
    fn source_of(&self, quoted: &[&str], place: &Place) -> Option<Id> {
        let quoted: Vec<String> = quoted.iter().map(|sentence| plain(sentence)).collect();
        let is_long = quoted.iter().map(|words| words.split_whitespace().count()).sum::<usize>() >= FEWEST_WORDS;
        let is_source = |recent: &&Recent| {
            let is_here = recent.root.as_ref() == place.root.as_ref().map(|root| &root.path)
                || recent.project.is_some() && recent.project == place.project();
            let whole = recent.sentences.concat().replace("  ", " ");
            let has = |words: &String| recent.sentences.contains(words) || is_long && whole.contains(words);
            is_here && recent.at.elapsed() < HELD_FOR && !quoted.is_empty() && quoted.iter().all(has)
        };
        self.0.lock().iter().find(is_source).map(|recent| recent.conversation)
    }
}

impl Engine {
    /// Returns the rule, and what the person has to settle about it.
    pub fn keep_correction(
        &self,
        call: &Call,
        folder: Option<&Path>,
        correction: Correction,
    ) -> Result<(Checked, Option<OpenReview>)> {
        let call =
            &Call { caller: tacit_knowledge::Caller { role: tacit_knowledge::Role::Agent, ..call.caller }, ..*call };
        let mut intake = self.intake(call, folder)?;
        intake.place.viewer().may_look()?;
        limits::text("the wording", &correction.text, LONGEST_WORDING)?;
        limits::text("the quotation", &correction.quote, limits::TEXT)?;
        let quoted = Vec::from_iter(Message::read(&correction.quote).sentences());
        let conversation = self.recent_messages.source_of(&quoted, &intake.place).ok_or(Refusal::NotTheirWords)?;

        let named = correction.rule.as_deref().map(|id| self.visible(&intake.place, id)).transpose()?;
        let known = named.filter(Learning::is_active).or(self.worded_as(&correction.text, &intake.place)?);
        let rule = match known {
            Some(rule) => rule,
            None => {
                let statement = Statement {
                    text: correction.text,
                    kind: Some(Kind::Rule),
                    reach: correction.reach,
                    guards: correction.guards.clone(),
                    quote: Some(quoted.join(" ")),
                    picked_up: true,
                    ..Statement::default()
                };
                let command = intake.statement(statement, Restating::IsRefused)?;
                self.after(&self.submit(call, Submission::new(command))?, &intake.place)?.learning.into_inner()
            }
        };
        if rule.is_active() {
            if rule.kind == Kind::Rule && self.with_tally(conversation, |tally| tally.broken.insert(rule.id)) {
                self.submit(call, Submission::new(Command::Count(rule.id, Incident::Broken)))?;
            }
            self.offer_guards(call, &intake, &rule, correction.guards)?;
        }
        let rule = self.checked(rule.id, &intake.place)?;
        let review = self.question_about(&rule, &intake.place)?;
        let offer = review.as_ref().map(|open| Offer::of(open, &intake.place.machine));
        self.with_tally(conversation, |tally| offer.into_iter().for_each(|offer| tally.offers.add(offer)));
        Ok((rule, review))
    }

    /// What is in use here with these very words, such as a line of a studied document.
    fn worded_as(&self, text: &str, place: &Place) -> Result<Option<Learning>> {
        let twins = self.ledger.views().store.draft().twins(self.user.stream(), twin_digest(text))?;
        let is_here = |twin: &Learning| twin.reach.includes(place.project());
        let is_same = |twin: &Learning| twin.is_active() && !differ_in_code(&twin.text, text);
        Ok(twins.into_iter().find(|twin| is_same(twin) && is_here(twin) && place.viewer().sees(twin)))
    }

    /// Without any that are `given`, a rule that has none is offered those that it names. A fact is offered as a rule.
    fn offer_guards(&self, call: &Call, intake: &Intake, rule: &Learning, given: Vec<Guard>) -> Result<()> {
        let more = match given.is_empty() && rule.guards.is_empty() {
            true => intake.guards_named_in(&rule.text, None),
            false => given,
        };
        let guards = Some(intake.guards(Guard::merged(&rule.guards, more), &rule.guards)?);
        let wish = Wish::Revise(Revision { kind: Some(Kind::Rule), guards, ..Revision::default() });
        self.submit(call, Submission::new(Command::Request(rule.id, wish))).map(drop)
    }

    /// The review that would put the rule, or new guards for it, to use.
    fn question_about(&self, rule: &Checked, place: &Place) -> Result<Option<OpenReview>> {
        let learning = &rule.learning;
        let is_offer = |review: &tacit_knowledge::Review| {
            let Some(Wish::Revise(wish)) = &review.wish else { return false };
            let kind = wish.kind.filter(|kind| *kind != Kind::Rule);
            review.concern == Concern::Request && Revision { kind, guards: None, ..wish.clone() } == Revision::default()
        };
        let mut reviews = crate::curation::reviews_of(learning).into_iter();
        let review = reviews.find(|review| learning.status == Status::Proposed || is_offer(review));
        let Some(review) = review else { return Ok(None) };
        let other = review.other.and_then(|other| self.checked(other, place).ok());
        let mut open =
            [OpenReview { id: review.id(learning.id), review, learning: rule.clone(), other, trials: Vec::new() }];
        self.add_trials(&mut open, Some(place.project()))?;
        Ok(open.into_iter().next())
    }
}
