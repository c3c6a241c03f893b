//! Error recall: the known fix, from any project and any bank.

use std::cmp::Reverse;

use tacit_knowledge::{Form, Id, Kind, Lesson, Reach, Situation};

use crate::ranking::ranked;
use crate::{Checked, Context, Match, Result, Search};

/// An agent that has just failed will try one or two things, not eight.
const MOST_FIXES: usize = 3;
/// How near in meaning a note has to be to an error's line. Errors all sound alike, so it is far above the usual.
const NOTE_COSINE: f32 = 0.6;

/// An error, with the learnings whose signatures are like its own.
#[derive(Debug, Default)]
pub struct Recurrence {
    pub matches: Vec<(Id, Match)>,
    /// The tool and version that the error's text announces.
    pub version: Option<(String, String)>,
    /// The program that failed.
    pub program: Option<String>,
}

impl Search<'_> {
    pub(crate) fn add_fixes(&self, context: &mut Context, error: &Recurrence, situation: &Situation) -> Result<()> {
        let mut found = Vec::new();
        for &(id, matched) in &error.matches {
            // One that fails more often than it works is not worth a retry.
            let is_discredited =
                |l: &tacit_knowledge::Learning| l.form == Form::Fix && l.weight.disputes > l.weight.supports + 1;
            if let Some(learning) =
                self.store.learning(id)?.filter(|l| l.kind == Kind::Fact && self.may_give(l) && !is_discredited(l))
            {
                found.push(Checked { matched: Some(matched), ..self.check(learning)? });
            }
        }
        self.yield_to_version_in_use(&mut found, error.version.as_ref())?;
        let is_of_program =
            |found: &Checked| error.program.as_ref().is_some_and(|p| found.learning.text.contains(&format!("`{p}`")));
        found.sort_by_key(|f| {
            (
                f.matched,
                f.steps().is_empty(),
                f.learning.confidence(),
                !is_of_program(f),
                !f.is_home,
                Reverse(f.learning.at),
            )
        });
        if found.iter().any(|found| found.matched == Some(Match::Same) && !found.freshness().is_outdated()) {
            found.retain(|found| found.matched == Some(Match::Same));
        }
        found.truncate(MOST_FIXES);

        // What a person or an agent noted about this error has no signature.
        let signals = self.signals(|partition| partition.kind == Kind::Fact)?;
        let has_most_words = |shared: u16| shared >= 3 && shared * 3 >= signals.query_words * 2;
        let near = ranked(&signals.learnings, |s| {
            has_most_words(s.shared_words) || (s.shared_words > 0 && s.cosine.is_some_and(|c| c >= NOTE_COSINE))
        });
        for signal in near.take(MOST_FIXES) {
            let in_reach = |l: &tacit_knowledge::Learning| l.reach == Reach::Bank || l.reach.covers(&l.bank, situation);
            if let Some(note) =
                self.learning(&signal)?.filter(|l| l.lesson.is_none() && self.may_give(l) && in_reach(l))
            {
                found.push(Checked { matched: Some(Match::Similar), ..self.check(note)? });
            }
        }
        (context.outdated, context.references) = found.into_iter().partition(|found| found.freshness().is_outdated());
        Ok(())
    }

    /// Drops what was learned on another version of a tool, where the same failure has an answer for the one in use.
    pub(crate) fn yield_to_version_in_use(
        &self,
        found: &mut Vec<Checked>,
        announced: Option<&(String, String)>,
    ) -> Result<()> {
        let mut current: Vec<Lesson> = Vec::new();
        for lesson in
            found.iter().filter_map(|found| found.learning.lesson.as_deref()).filter(|lesson| lesson.version.is_some())
        {
            let in_use = match announced.filter(|(tool, _)| *tool == lesson.tool) {
                Some((_, version)) => Some(version.clone()),
                None => self.store.version_in_use(self.viewpoint.project, &lesson.tool)?,
            };
            current.extend((in_use == lesson.version).then(|| lesson.clone()));
        }
        let yields = |own: &Lesson| {
            current.iter().any(|l| {
                (&l.tool, &l.signature) == (&own.tool, &own.signature)
                    && own.version.is_some()
                    && l.version != own.version
            })
        };
        found.retain(|found| !found.learning.lesson.as_deref().is_some_and(yields));
        Ok(())
    }
}
