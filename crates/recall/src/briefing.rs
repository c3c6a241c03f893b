//! The lines that a conversation opens with: what keeps going wrong in this project and on this machine.

use tacit_knowledge::{Facet, Learning, Omission};

use crate::context::Criteria;
use crate::{CheckedLearning, Context, Result, Search};

pub const MOST_LINES: usize = 8;
/// Beyond this many, warnings of a linter's rules get only the lines that are left over.
const SURE_WARNINGS: usize = 2;
/// The factor on a tool mistake's priority in a project where it has not been made yet.
const NOT_MADE_HERE: f32 = 0.5;

impl Search<'_> {
    pub(crate) fn add_briefing(&self, context: &mut Context, criteria: &Criteria, is_trial: bool) -> Result<()> {
        let here = self.environment.project;
        let of_project = here.into_iter().flat_map(|project| self.store.recurring(Some(project)));
        let mut ranked = Vec::new();
        for learning in self.readable(of_project.chain(self.store.recurring(None))) {
            let learning = learning?;
            let is_given = self.may_give(&learning) && learning.weight.disputes <= learning.weight.supports;
            ranked.extend(self.worth_here(&learning).filter(|_| is_given).map(|worth| (worth, learning)));
        }
        ranked.sort_by(|(one, a), (other, b)| other.total_cmp(one).then(b.at.cmp(&a.at)).then(a.id.cmp(&b.id)));
        // A linter has so many rules that its warnings would leave no room for cures.
        let is_warning =
            |(_, learning): &mut (f32, Learning)| learning.lesson.as_ref().is_some_and(|own| own.is_warning());
        let mut warnings = 0;
        let spare: Vec<_> = ranked
            .extract_if(.., |line| {
                warnings += usize::from(is_warning(line));
                is_warning(line) && warnings > SURE_WARNINGS
            })
            .collect();
        ranked.extend(spare);

        // The lines are put in `references` for now, so that the checks for conflicts and copies apply to them.
        let references = std::mem::take(&mut context.references);
        for (_, learning) in ranked {
            if context.references.len() == 2 * MOST_LINES {
                break;
            }
            let on_trial = (is_trial && learning.occurrences.is_on_trial()).then_some(Omission::OnTrial);
            if let Some(why) = self.shortcoming(&learning, None)?.or(on_trial) {
                context.omit(learning.id, why, None);
                continue;
            }
            let checked = self.check(learning)?;
            if checked.freshness().is_outdated() {
                context.omit(checked.learning.id, Omission::Outdated, None);
            } else if criteria.has_line(&checked) {
                context.omit(checked.learning.id, Omission::AlreadyKnown, None);
            } else if self.mismatch(&checked, &criteria.local)?.is_none() {
                context.references.push(checked);
            }
        }
        self.drop_copies(context);
        self.yield_to_rules(context, 0);
        context.briefing = std::mem::replace(&mut context.references, references);
        context.briefing.truncate(MOST_LINES);
        let is_a_reference =
            |line: &CheckedLearning| context.references.iter().any(|one| one.learning.id == line.learning.id);
        context.briefing.retain(|line| !is_a_reference(line));
        Ok(())
    }

    /// The lesson's priority here. `None` if it is from another project and not about how a tool is called.
    fn worth_here(&self, learning: &Learning) -> Option<f32> {
        let occurrences = &learning.occurrences;
        let is_of_tool = learning.label(Facet::Resolution).is_some_and(|label| label.name == "correct-the-call");
        match () {
            () if occurrences.conversations == 0 => Some(learning.weight.supports as f32),
            () if learning.reach.project().is_some() || occurrences.projects.contains(&self.environment.project) => {
                Some(occurrences.worth())
            }
            () => is_of_tool.then(|| occurrences.worth() * NOT_MADE_HERE),
        }
    }
}
