//! Error recall: the known fix, from any project and any bank.

use std::cmp::Reverse;

use tacit_knowledge::{Flexibility, Id, Kind, Learning, Omission, Reach};

use crate::context::Criteria;
use crate::{CheckedLearning, Context, Match, Result, Search};

/// An agent that has just failed will try one or two things, not eight.
const MOST_FIXES: usize = 3;

/// An error, with the learnings whose signatures are like its own.
#[derive(Debug, Default)]
pub struct ErrorMatches {
    pub matches: Vec<(Id, Match)>,
    /// The program that failed.
    pub program: Option<String>,
}

impl Search<'_> {
    pub(crate) fn add_fixes(&self, context: &mut Context, error: &ErrorMatches, criteria: &Criteria) -> Result<()> {
        for &(id, matched) in &error.matches {
            if let Some(learning) = self.store.learning(id)?.filter(|l| l.kind == Kind::Fact && self.may_give(l)) {
                self.add_fix(context, learning, matched, criteria)?;
            }
        }
        self.drop_copies(context);
        self.yield_to_rules(context, 0);
        self.yield_to_version_in_use(context, &criteria.local)?;
        let found = &mut context.references;
        let is_of_program = |found: &CheckedLearning| {
            error.program.as_ref().is_some_and(|p| found.learning.text.contains(&format!("`{p}")))
        };
        found.sort_by_key(|f| {
            let doubts = (f.learning.unhelpful.marks, f.caveats.len(), f.steps().is_empty());
            let fit = (f.freshness().is_outdated(), f.matched);
            (fit, doubts, f.learning.confidence(), !is_of_program(f), !f.is_home, Reverse(f.learning.at))
        });
        if found.iter().any(|found| found.matched == Some(Match::Same) && !found.freshness().is_outdated()) {
            found.retain(|found| found.matched == Some(Match::Same));
        }
        found.truncate(MOST_FIXES);

        let from = found.len();
        self.add_notes(context, criteria)?;
        self.yield_to_rules(context, from);
        context.outdated.extend(context.references.extract_if(.., |found| found.freshness().is_outdated()));
        Ok(())
    }

    /// Adds notes about this error. They have no signature, so they are found by searching.
    fn add_notes(&self, context: &mut Context, criteria: &Criteria) -> Result<()> {
        let ranking = self.ranking(None, |partition| {
            let is_here = partition.project.is_none_or(|project| criteria.situation.project == Some(project));
            partition.kind == Kind::Fact && partition.drawn_in.is_none() && is_here
        })?;
        let has_most_words = |shared: u16| shared >= 3 && shared * 3 >= ranking.threshold.query_words * 2;
        let is_near = |cosine: f32| cosine >= ranking.threshold.calibration.error;
        let near = ranking.best(MOST_FIXES, |signal| {
            has_most_words(signal.shared_words) || (signal.shared_words > 0 && signal.cosine.is_some_and(is_near))
        });
        let in_reach = |l: &Learning| l.reach == Reach::Bank || l.reach.covers(&l.bank, &criteria.situation);
        for candidate in near {
            let note = self.learning(candidate.signal.id)?;
            // Among many passages some are near any error, so a passage must share most of the error's words.
            let is_about_it =
                |l: &Learning| l.documented_at().is_none() || has_most_words(candidate.signal.shared_words);
            if let Some(note) = note.filter(|l| l.lesson.is_none() && self.may_give(l) && in_reach(l) && is_about_it(l))
            {
                self.add_fix(context, note, Match::Similar, criteria)?;
            }
        }
        Ok(())
    }

    /// Adds a fix. One from another version or with missing files is still given, with a caveat.
    fn add_fix(&self, context: &mut Context, learning: Learning, matched: Match, criteria: &Criteria) -> Result<()> {
        let is_strict = self.store.machine().banks.profile(&learning.bank).flexibility == Flexibility::Strict;
        let is_too_loose = is_strict && matched == Match::Similar && learning.lesson.is_some();
        if let Some(why) = self.shortcoming(&learning, None)?.or(is_too_loose.then_some(Omission::NotRelevant)) {
            context.omit(learning.id, why, None);
            return Ok(());
        }
        let mut checked = CheckedLearning { matched: Some(matched), ..self.check(learning)? };
        checked.caveats.extend(self.mismatch(&checked, &criteria.local)?.map(|mismatch| mismatch.caveat));
        context.references.push(checked);
        Ok(())
    }
}
