//! Assembles what one request gets.

use std::collections::BTreeSet;

use tacit_knowledge::{Bank, Id, Kind, Situation};

use crate::ranking::ranked;
use crate::relevance::is_relevant;
use crate::{Checked, Recurrence, Result, Search, render};

pub const MOST_REFERENCES: usize = 8;
/// How many relevant learnings are read and checked before giving up on filling the places.
const MOST_CANDIDATES: usize = 512;

pub struct Request {
    /// The files in hand and the current folder, from the checkout's root.
    pub paths: Vec<String>,
    /// The one bank to search. Without it, the banks are chosen from the request.
    pub bank: Option<Bank>,
    /// The most characters that the text may have.
    pub budget: usize,
    /// Set when the request is an error.
    pub error: Option<Recurrence>,
}

#[derive(Debug, Default)]
pub struct Context {
    pub rules: Vec<Checked>,
    pub references: Vec<Checked>,
    /// Facts that would have been references, had their sources not changed.
    pub outdated: Vec<Checked>,
    /// What did not fit the budget.
    pub left_out: Vec<Id>,
    pub banks: Vec<Bank>,
    /// What the agent reads. Empty when there is nothing to say.
    pub text: String,
}

impl Search<'_> {
    pub fn context(&self, request: Request) -> Result<Context> {
        let banks = request.bank.map_or_else(|| self.banks_for(self.viewpoint.project), |bank| vec![bank]);
        let situation = Situation { project: self.viewpoint.project, paths: request.paths, banks };
        let mut context = Context { rules: self.rules(&situation)?, ..Context::default() };

        match &request.error {
            Some(error) => self.add_fixes(&mut context, error, &situation)?,
            None => self.add_references(&mut context, &situation)?,
        }
        self.yield_to_version_in_use(
            &mut context.references,
            request.error.as_ref().and_then(|error| error.version.as_ref()),
        )?;
        context.banks = situation.banks;
        render::fit(&mut context, request.budget, &self.store.machine());
        Ok(context)
    }

    fn add_references(&self, context: &mut Context, situation: &Situation) -> Result<()> {
        let signals = self.signals(|partition| {
            partition.kind == Kind::Fact
                && situation.banks.contains(&partition.bank)
                && partition.project.is_none_or(|project| situation.project == Some(project))
        })?;
        for signal in
            ranked(&signals.learnings, |signal| is_relevant(signal, signals.query_words)).take(MOST_CANDIDATES)
        {
            let learning = self
                .learning(&signal)?
                .filter(|l| l.kind == Kind::Fact && self.may_give(l) && l.reach.covers(&l.bank, situation));
            let Some(checked) = learning.map(|learning| self.check(learning)).transpose()? else { continue };
            if !checked.freshness().is_outdated() {
                context.references.push(checked);
            } else if context.references.len() + context.outdated.len() < MOST_REFERENCES {
                context.outdated.push(checked);
            }
            if context.references.len() == MOST_REFERENCES {
                break;
            }
        }
        Ok(())
    }

    /// Every rule in reach, by tier and then oldest first.
    fn rules(&self, situation: &Situation) -> Result<Vec<Checked>> {
        let mut rules = Vec::new();
        for rule in self.store.active_rules() {
            let rule = rule?;
            if self.may_give(&rule) && rule.reach.covers(&rule.bank, situation) {
                rules.push(self.check(rule)?);
            }
        }
        rules.sort_by_key(|rule| (rule.learning.tier(), rule.learning.created, rule.learning.id));
        Ok(rules)
    }

    /// `general`, the banks that the project has learnings in, and those that the request names.
    fn banks_for(&self, project: Option<Id>) -> Vec<Bank> {
        let query = self.query.to_lowercase();
        let is_named = |bank: &Bank| {
            query.match_indices(bank.as_str()).any(|(at, name)| {
                let neighbours = [query[..at].chars().next_back(), query[at + name.len()..].chars().next()];
                !neighbours.into_iter().flatten().any(|c| c.is_ascii_alphanumeric())
            })
        };
        let readable = self.index.partitions().into_iter().filter(|partition| self.caller.may_read(partition.stream));
        let pointed_to = readable.filter(|p| (p.project.is_some() && p.project == project) || is_named(&p.bank));
        pointed_to
            .map(|partition| partition.bank)
            .chain([Bank::general()])
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }
}
