//! Turns a person's verdicts on the work into anecdotes, and offers one that keeps being given as a rule.

use std::collections::{BTreeMap, BTreeSet};

use tacit_knowledge::identity::Gist;
use tacit_knowledge::{
    Concern, Digest, Draft, Evidence, Facet, Form, Kind, Label, Learning, Lesson, Observation, Privacy, Proposal,
    Reach, Review, Revision, Stance, Wish,
};

use crate::Setting;
use crate::draft::{Placing, placed};

/// The name that stands where other observations have their tool's.
pub const TOOL: &str = "feedback";
/// The attribute that is equal for the same note, however it was worded.
pub const GIST: &str = "gist";
/// The attribute with the kinds of work that it was given on, with spaces between them.
pub const WORKS: &str = "works";

const CONVERSATIONS_FOR_A_RULE: usize = 3;

pub fn find<'a>(
    setting: &Setting,
    verdicts: impl IntoIterator<Item = &'a Observation>,
    known: &[Learning],
) -> Vec<Proposal> {
    let mut drafts: BTreeMap<Digest, (Draft, &str)> = BTreeMap::new();
    for seen in verdicts {
        let (Some(sentence), Some(gist)) = (&seen.note, seen.attributes.get(GIST)) else { continue };
        let new = first_draft(setting, seen, sentence, gist);
        let earlier = known.iter().find(|learning| topic(learning) == Some(new.lesson.topic));
        let revising = earlier.map(|earlier| Draft::revising(earlier, new.lesson.clone()));
        let (draft, _) = drafts.entry(new.lesson.topic).or_insert((revising.unwrap_or(new), sentence));
        let unlisted = works_of(seen).map(|work| Label::new(Facet::Work, work)).filter(|l| !draft.labels.contains(l));
        draft.labels.extend(unlisted.collect::<Vec<_>>());
        draft.evidence.push(seen.as_evidence(Stance::Supports));
    }
    drafts.into_values().flat_map(|(draft, sentence)| with_question(setting, draft, sentence, known)).collect()
}

fn first_draft(setting: &Setting, seen: &Observation, sentence: &str, gist: &str) -> Draft {
    let on = if let [work] = works_of(seen).collect::<Vec<_>>()[..] { work.replace('-', " ") } else { "work".into() };
    let text = format!("The user's feedback on earlier {on}: \"{sentence}\"");
    let lesson = Lesson { when: BTreeMap::from([(GIST.into(), gist.into())]), ..Lesson::default() };
    placed(setting, seen, Form::Note, text, lesson, Placing::LOCAL, Gist::Feedback(gist))
}

/// The draft, and what a person should be asked now that the note has been given again.
fn with_question(setting: &Setting, mut draft: Draft, sentence: &str, known: &[Learning]) -> Vec<Proposal> {
    let is_open = |project| setting.machine.privacy(project) == Privacy::On;
    let own = known.iter().find(|learning| topic(learning) == Some(draft.lesson.topic));
    let is_kin = |learning: &&Learning| {
        let is_same_note = learning.lesson.as_ref().is_some_and(|l| l.tool == TOOL && l.when == draft.lesson.when);
        let may_count =
            learning.origin.project == draft.project || (is_open(learning.origin.project) && is_open(draft.project));
        is_same_note && may_count && (learning.is_active() || learning.superseded_by.is_some())
    };
    let kin: Vec<&Learning> = known.iter().filter(is_kin).collect();
    let evidence = kin.iter().flat_map(|learning| &learning.weight.evidence).chain(&draft.evidence);
    let conversations = evidence.filter_map(Evidence::conversation).collect::<BTreeSet<_>>().len();
    let is_settled = |learning: &&Learning| {
        let was_offered = learning.reviews.iter().chain(&learning.settled).any(|r| r.concern == Concern::Feedback);
        was_offered || learning.kind == Kind::Rule
    };

    let review = if kin.iter().any(is_settled) {
        None
    } else if conversations >= CONVERSATIONS_FOR_A_RULE {
        let rule = Revision {
            text: Some(format!("Keep to this feedback, which the user has given repeatedly: \"{sentence}\"")),
            kind: Some(Kind::Rule),
            reach: is_open(draft.project).then_some(Reach::Everywhere),
            ..Revision::default()
        };
        let reason = format!("you have given this feedback in {conversations} conversations");
        Some(Review { wish: Some(Wish::Revise(rule)), ..Review::new(Concern::Feedback, None, reason) })
    } else {
        let elsewhere = kin.iter().find(|learning| learning.is_active() && learning.reach.project().is_some());
        let elsewhere = elsewhere.filter(|_| own.is_none() && draft.reach.project().is_some());
        elsewhere.map(|other| Review::new(Concern::Widening, Some(other.id), "it has come up in two projects"))
    };
    match (own, review) {
        (Some(own), Some(review)) => vec![Proposal::Learn(Box::new(draft)), Proposal::Raise(own.id, review)],
        (_, review) => {
            draft.review = review;
            vec![Proposal::Learn(Box::new(draft))]
        }
    }
}

fn topic(learning: &Learning) -> Option<Digest> {
    learning.lesson.as_ref().map(|lesson| lesson.topic)
}

fn works_of(seen: &Observation) -> impl Iterator<Item = &str> {
    seen.attributes.get(WORKS).into_iter().flat_map(|works| works.split_whitespace())
}
