//! Turns the episodes that share a cure into one lesson, or adds them to the lesson that their mistake has.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use tacit_knowledge::{
    Id, Learning, LearningDraft, Lesson, Privacy, Proposal, Reach, RejectedProposal, RejectionReason, Status,
};
use tacit_shell::Line;

use super::change::Kind;
use super::episode::Cure;
use super::history::{CuredEpisode, RunHistory};
use super::lessons::Lessons;
use super::wording;
use crate::failure::{FailureMatch, likeness};
use crate::{Assessment, CurationContext};

/// The most signatures, topics or jobs of one lesson, and the most commands that its text names.
const MOST_ALIASES: usize = 12;
const MOST_NAMED: usize = 3;

impl RunHistory {
    pub(crate) fn propose_lessons(&self, context: &CurationContext, known: &Lessons, assessment: &mut Assessment) {
        let mut groups: Vec<Vec<&CuredEpisode>> = Vec::new();
        for all in self.new_cures.iter().filter_map(|key| self.cures.get(key)) {
            let believed = self.believed(all, known);
            if believed.iter().any(|one| self.is_new_episode(&one.episode)) {
                groups.push(believed);
            } else if let Some(guess) = all.iter().rfind(|one| self.is_new_episode(&one.episode)) {
                let observation = Some(guess.episode.failed.seen.id);
                assessment.left_out.push(RejectedProposal { objection: RejectionReason::Unconfirmed, observation });
            }
        }
        // Of two cures for one mistake, the one that more conversations show is the lesson.
        groups.sort_by_cached_key(|group| {
            (Reverse(conversations(group)), !group[0].episode.is_sure, group[0].episode.failed.order)
        });
        let mut taken = HashSet::new();
        for group in groups {
            let draft = merged(&group);
            let mistake = |signature: &Vec<String>| (draft.project, draft.lesson.version.clone(), signature.clone());
            if let Some(learning) = same_lesson(context, &group, known) {
                assessment.proposals.extend(self.more_of(learning, &group, draft));
                continue;
            }
            let rivals = rivals(&draft, known);
            let is_outdone = |rival: &&Learning| {
                !rival.is_stated()
                    && rival.reach == draft.reach
                    && rival.weight.supports < rival.weight.disputes + conversations(&group)
            };
            if !rivals.iter().all(is_outdone) || taken.contains(&mistake(&draft.lesson.signature)) {
                continue;
            }
            if draft.review.is_none() {
                taken.extend(draft.lesson.signatures().map(mistake));
                assessment
                    .proposals
                    .extend(rivals.iter().map(|rival| Proposal::SetAside(rival.id, RejectionReason::Outdone)));
            }
            let sightings = self.sightings_of(context, &draft, &group);
            assessment.proposals.push(Proposal::learn(LearningDraft { sightings, ..draft }));
        }
    }

    /// The episodes to trust: the sure ones, and guesses that another conversation or a known lesson confirms.
    fn believed<'h>(&self, all: &'h [CuredEpisode], known: &Lessons) -> Vec<&'h CuredEpisode> {
        let undisputed =
            || all.iter().filter(|one| !one.episode.observations().iter().any(|id| self.disputed.contains(id)));
        let mut by_error: HashMap<&[String], BTreeSet<Id>> = HashMap::new();
        for one in undisputed() {
            by_error.entry(&one.draft.lesson.signature).or_default().insert(one.episode.failed.conversation());
        }
        let is_known = |lesson: &Lesson| {
            let learned = lesson.topics().find_map(|topic| known.with_topic(&topic)?.lesson.as_deref());
            learned.is_some_and(|learned| learned.signatures().any(|signature| *signature == lesson.signature))
        };
        let is_borne_out = |lesson: &Lesson| by_error[&lesson.signature[..]].len() > 1 || is_known(lesson);
        undisputed().filter(|one| one.episode.is_sure || is_borne_out(&one.draft.lesson)).collect()
    }

    fn more_of(&self, learning: &Learning, group: &[&CuredEpisode], new: LearningDraft) -> Vec<Proposal> {
        let Some(earlier) = learning.lesson.as_deref() else { return Vec::new() };
        let newest: Vec<&CuredEpisode> =
            group.iter().filter(|one| self.is_new_episode(&one.episode)).copied().collect();
        let count = Proposal::Count(learning.id, newest.iter().map(|one| self.sighting(&one.episode.failed)).collect());
        let evidence = newest.iter().flat_map(|one| one.draft.evidence.clone()).collect();
        if learning.is_set_aside || learning.status == Status::Forgotten {
            let lesson = Lesson { topic: earlier.topic, ..new.lesson.clone() };
            return vec![Proposal::learn(LearningDraft { lesson, rewords: true, ..new })];
        }
        let mut draft = LearningDraft { evidence, ..LearningDraft::revising(learning, earlier.clone()) };
        if new.reach == learning.reach && new.review.is_none() {
            // Do not replace wording that an agent, a model or a person wrote.
            let has_own_words =
                earlier.cause.is_empty() && earlier.mechanism == new.lesson.mechanism && learning.revisions == 0;
            let is_in_sight = group.iter().any(|one| one.draft.lesson.own_steps == earlier.own_steps);
            if has_own_words && earlier.edition > 0 && (is_in_sight || conversations(group) > learning.weight.supports)
            {
                (draft.text, draft.labels) = (new.text, new.labels);
                draft.lesson = Lesson { topic: earlier.topic, ..new.lesson.clone() };
                add_aliases(&mut draft.lesson, earlier);
            }
            add_aliases(&mut draft.lesson, &new.lesson);
        }
        vec![Proposal::learn(draft), count]
    }
}

fn conversations(group: &[&CuredEpisode]) -> u32 {
    group.iter().map(|one| one.episode.failed.conversation()).collect::<BTreeSet<_>>().len() as u32
}

/// Merges episodes into one draft, with the commonest form of the cure and all their evidence and errors.
fn merged(group: &[&CuredEpisode]) -> LearningDraft {
    let spelling = |one: &CuredEpisode| match &one.episode.cure {
        Cure::Changed(change) => Vec::from_iter(change.right.iter().map(|word| word.value.clone())),
        Cure::Avoided(avoided) => vec![avoided.right.clone()],
        _ => one.draft.lesson.own_steps.clone(),
    };
    let mut counts: HashMap<Vec<String>, usize> = HashMap::new();
    group.iter().for_each(|one| *counts.entry(spelling(one)).or_default() += 1);
    let merit = |one: &&&CuredEpisode| {
        let (spelling, episode) = (spelling(one), &one.episode);
        let is_plain = (one.draft.review.is_none(), episode.is_sure, !spelling.is_empty());
        // A wrapper's arguments are settings that change, so the latest that worked is the one that holds.
        let is_wrapped = matches!(&episode.cure, Cure::Changed(change) if change.kind == Kind::Wrapped);
        (
            is_plain,
            is_wrapped.then_some(episode.worked.order),
            counts[&spelling],
            Reverse(spelling.concat().len()),
            Reverse(episode.failed.order),
        )
    };
    let best = group.iter().max_by_key(merit).unwrap_or(&group[0]);
    let mut draft = best.draft.clone();
    draft.evidence = group.iter().flat_map(|one| one.draft.evidence.clone()).collect();
    group.iter().for_each(|one| add_aliases(&mut draft.lesson, &one.draft.lesson));
    draft.former_topics =
        group.iter().rev().take(MOST_ALIASES).flat_map(|one| one.draft.former_topics.clone()).collect();

    let mut failed: Vec<&CuredEpisode> = vec![best];
    for one in group {
        if failed.len() < MOST_NAMED && failed.iter().all(|named| named.episode.failed.job != one.episode.failed.job) {
            failed.push(one);
        }
    }
    if draft.lesson.covers_jobs() && draft.reach != Reach::Everywhere && failed.len() > 1 {
        let subjects: Vec<String> = failed.iter().map(|one| wording::subject(&one.episode, false)).collect();
        draft.text = wording::sentence(&best.episode, &draft.lesson, &subjects, true);
    }
    draft
}

/// Adds the signatures, topics and jobs of `other` to `lesson`.
pub fn add_aliases(lesson: &mut Lesson, other: &Lesson) {
    fn add<T: PartialEq + Clone>(all: &mut Vec<T>, own: Option<&T>, more: impl IntoIterator<Item = T>) {
        for one in more {
            if all.len() < MOST_ALIASES && !all.contains(&one) && own != Some(&one) {
                all.push(one);
            }
        }
    }
    add(&mut lesson.other_signatures, Some(&lesson.signature), other.signatures().cloned());
    add(&mut lesson.aliases, Some(&lesson.topic), other.aliases.iter().copied().chain([other.topic]));
    lesson.edit_detail(|detail| add(&mut detail.jobs, None, other.jobs().iter().cloned()));
}

/// The known lesson with this cure, whatever its status. One that was forgotten comes first, so that it stays so.
fn same_lesson<'k>(context: &CurationContext, group: &[&CuredEpisode], known: &'k Lessons) -> Option<&'k Learning> {
    let drafts = || group.iter().rev().take(MOST_ALIASES).map(|one| &one.draft);
    let topics = drafts().flat_map(|draft| draft.lesson.topics().chain(draft.former_topics.iter().copied()));
    let by_steps = drafts().flat_map(|draft| {
        let has_same_steps =
            |learning: &&Learning| learning.lesson.as_ref().is_some_and(|l| same_steps(l, &draft.lesson));
        known.with_signature(&draft.lesson.signature).filter(has_same_steps)
    });
    let (project, version) = (group[0].draft.project, &group[0].draft.lesson.version);
    let is_about_it = |learning: &&Learning| {
        let is_in_reach = match learning.reach.project() {
            Some(own) => Some(own) == project,
            None => learning.status == Status::Forgotten || context.machine.privacy(project) == Privacy::On,
        };
        is_in_reach && learning.lesson.as_ref().is_some_and(|lesson| lesson.version == *version)
    };
    let found = topics.filter_map(|topic| known.with_topic(&topic)).chain(by_steps).filter(is_about_it);
    // One that was set aside comes back only under its own reach.
    let found = found.filter(|learning| !learning.is_set_aside || learning.reach == group[0].draft.reach);
    found.min_by_key(|learning| (learning.status != Status::Forgotten, learning.is_set_aside))
}

/// Whether two lessons run the same commands on the same things, whatever their options.
pub fn same_steps(one: &Lesson, other: &Lesson) -> bool {
    let gist = |lesson: &Lesson| -> Vec<Vec<String>> {
        let commands = lesson.own_steps.iter().filter_map(|step| Line::parse_step(step)).flat_map(|line| line.commands);
        let acting = commands.filter(super::could_cure);
        acting.map(|step| [step.job()].into_iter().chain(step.operands().map(|w| w.value.clone())).collect()).collect()
    };
    one.blamed() == other.blamed() && !gist(one).is_empty() && gist(one) == gist(other)
}

/// The active lessons that give another cure for the same error.
fn rivals<'k>(draft: &LearningDraft, known: &'k Lessons) -> Vec<&'k Learning> {
    let is_rival = |learning: &&Learning| {
        let is_same = |lesson: &Lesson| {
            lesson.version == draft.lesson.version
                && likeness(&draft.lesson.signature, &lesson.signature) == Some(FailureMatch::Same)
        };
        learning.is_active()
            && learning.reach.includes(draft.project)
            && learning.lesson.as_deref().is_some_and(|lesson| !lesson.own_steps.is_empty() && is_same(lesson))
    };
    known.with_signature(&draft.lesson.signature).filter(is_rival).collect()
}
