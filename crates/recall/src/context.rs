//! Assembles what one request gets.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use tacit_knowledge::{Anchor, Bank, Id, Kind, Learning, Lines, Omission, ReachContext, RequestSketch};
use tacit_language::{Activity, RequestShape};
use tacit_shell::Line;

use crate::relevance::hundredths;
use crate::{
    Candidate, CandidateRecord, CheckedLearning, DeliveredLearnings, DeliveryState, ErrorMatches, Explain, Explanation,
    LocalEnvironment, Result, Retraction, Search, documents, render,
};

pub const MOST_REFERENCES: usize = 8;
/// How many learnings on one file are read.
const MOST_LISTED: usize = 512;
/// Each unhelpful mark on a similar request raises the relevance that a learning needs by this many hundredths.
const PAST_A_MARK: i32 = 5;
/// After this many marks, a learning is no longer given with an error or a file.
const MOST_MARKS: u32 = 2;

pub struct Request<'a> {
    /// The files in hand and the current folder, from the checkout's root.
    pub paths: Vec<String>,
    /// The one bank to search. Without it, the banks are chosen from the request.
    pub bank: Option<Bank>,
    /// The banks of the tools that are in use.
    pub tool_banks: Vec<Bank>,
    pub local: LocalEnvironment<'a>,
    /// The largest size that the text may have, and how that is counted.
    pub budget: usize,
    pub size_of: fn(&str) -> usize,
    pub sought: QueryKind,
    /// Whether it opens a conversation, and so gets the lines on what keeps going wrong.
    pub opens: bool,
    /// The lines on where the last conversation on the branch stopped.
    pub unfinished: Vec<String>,
    /// Whether the briefing omits some lines, to test if their mistakes are still made.
    pub is_trial: bool,
    /// Files that were just read or changed, from the checkout's root. What is anchored to them is added.
    pub touched: Vec<String>,
    /// A command line that is about to run, or has. The sections on its commands are added.
    pub command: Option<Line>,
    /// What the conversation has been given, and how surely this context will reach the agent.
    pub given: Option<(&'a DeliveredLearnings, DeliveryState)>,
    /// Whether the agent loads this passage by itself, or has opened its document.
    pub loads: &'a dyn Fn(&Anchor) -> bool,
    /// Whether the agent loads a published line that stands for this learning.
    pub loads_line: &'a dyn Fn(&Learning) -> bool,
    /// Whether the document at this path is a skill that the agent can load by its name.
    pub offers_skill: &'a dyn Fn(&str) -> bool,
    pub section_at: SectionAt<'a>,
    pub explain: Option<Explain>,
}

/// The lines of the section that holds a line of a document.
pub(crate) type SectionAt<'a> = &'a dyn Fn(&str, u32) -> Option<Lines>;

/// What the query is.
pub enum QueryKind {
    Nothing,
    Task(Task),
    Fix(ErrorMatches),
}

pub struct Task {
    pub shape: RequestShape,
    pub activity: Option<Activity>,
    /// It is the conversation's first message.
    pub opens: bool,
    /// It asks what happened in a period, and about nothing in particular.
    pub is_only_about_time: bool,
}

#[derive(Debug, Default)]
pub struct Context {
    pub rules: Vec<CheckedLearning>,
    /// The lines on where the last conversation on the branch stopped.
    pub unfinished: Vec<String>,
    /// The lessons whose mistakes keep being made here, the most worth telling first.
    pub briefing: Vec<CheckedLearning>,
    pub references: Vec<CheckedLearning>,
    /// Facts that would have been references, had their sources not changed.
    pub outdated: Vec<CheckedLearning>,
    pub retracted: Vec<Retraction>,
    /// What applies, and is not in the text because the conversation has it already.
    pub held: Vec<CheckedLearning>,
    /// What did not fit the budget.
    pub left_out: Vec<Id>,
    /// How many of those are rules.
    pub rules_left_out: usize,
    pub banks: Vec<Bank>,
    /// What happened to each learning that was considered.
    pub considered: Vec<CandidateRecord>,
    /// Set if any reference came from a search.
    pub request: Option<RequestSketch>,
    /// The conversation has been told how to take references.
    pub(crate) has_frame: bool,
    /// Only if they were asked for.
    pub explanations: Vec<Explanation>,
    /// Warnings that recall was limited, such as by a deadline.
    pub notices: Vec<String>,
    /// What the agent reads. Empty when there is nothing to say.
    pub text: String,
}

/// The parts of a request that decide which facts may be given.
pub(crate) struct Criteria<'a> {
    pub situation: ReachContext,
    pub local: LocalEnvironment<'a>,
    loads: &'a dyn Fn(&Anchor) -> bool,
    loads_line: &'a dyn Fn(&Learning) -> bool,
}

impl Search<'_> {
    pub fn context(&self, request: Request) -> Result<Context> {
        let banks = request.bank.clone().map_or_else(|| self.banks_for(&request), |bank| vec![bank]);
        let situation = ReachContext { project: self.environment.project, paths: request.paths, banks };
        let mut context =
            Context { rules: self.rules(&situation)?, unfinished: request.unfinished, ..Context::default() };
        self.drop_adopted_rules(&mut context);
        let criteria =
            Criteria { situation, local: request.local, loads: request.loads, loads_line: request.loads_line };
        self.rank_rules(&mut context);

        let mut pool = None;
        match &request.sought {
            QueryKind::Nothing => {}
            QueryKind::Task(task) => {
                let pool = pool.insert(self.pool(task, &criteria)?);
                self.add_references(&mut context, pool, task, &criteria)?;
                context.request = (!context.references.is_empty()).then_some(self.sketch);
            }
            QueryKind::Fix(error) => self.add_fixes(&mut context, error, &criteria)?,
        }
        if let Some(line) = &request.command {
            self.add_on_commands(&mut context, line, &criteria)?;
        }
        self.add_anchored(&mut context, &request.touched, &criteria)?;
        self.drop_copies(&mut context);
        drop_what_was_read(&mut context, &criteria);
        self.reduce_to_sections(&mut context);
        self.yield_to_version_in_use(&mut context, &criteria.local)?;
        if request.opens {
            self.add_briefing(&mut context, &criteria, request.is_trial)?;
        }
        if let Some((given, hold)) = request.given {
            self.reconcile(&mut context, given, hold)?;
        }
        documents::aim_pointers(&mut context, request.section_at, request.offers_skill);
        let shows_dates = self.period.is_some();
        render::fit(&mut context, request.budget, request.size_of, &self.store.machine(), shows_dates);
        if let Some(explain) = request.explain {
            context.explanations = self.explain(&context, pool.as_ref(), &criteria, explain)?;
        }
        context.banks = criteria.situation.banks;
        Ok(context)
    }

    fn add_anchored(&self, context: &mut Context, paths: &[String], criteria: &Criteria) -> Result<()> {
        let Some(project) = criteria.situation.project else { return Ok(()) };
        let citing = self.readable(paths.iter().flat_map(|path| self.store.citing(project, path))).take(MOST_LISTED);
        let mut anchored = citing.collect::<tacit_store::Result<Vec<_>>>()?;
        // Skip the passages of a document that the agent has just read.
        anchored.retain(|learning| learning.passage().is_none_or(|passage| !paths.contains(&passage.path)));
        anchored.sort_by_key(|learning| (learning.tier(), learning.confidence(), Reverse(learning.at)));
        let (passages, others): (Vec<_>, Vec<_>) = anchored.into_iter().partition(|one| one.documented_at().is_some());
        self.add_unsearched(context, others.iter().map(|learning| learning.id), criteria)?;
        self.add_on_files(context, paths, &passages, criteria)
    }

    /// Adds facts that were not found by searching, such as those anchored to a file, while there is room.
    pub(crate) fn add_unsearched(
        &self,
        context: &mut Context,
        ids: impl Iterator<Item = Id>,
        criteria: &Criteria,
    ) -> Result<()> {
        let from = context.references.len();
        for id in ids {
            if criteria.places_taken(context) >= MOST_REFERENCES {
                break;
            }
            let admitted = self.admit(context, id, None, criteria)?;
            context.references.extend(admitted);
        }
        self.yield_to_rules(context, from);
        Ok(())
    }

    /// Checks one learning, and returns it if it may be a reference. An outdated one goes to `context.outdated`.
    pub(crate) fn admit(
        &self,
        context: &mut Context,
        id: Id,
        candidate: Option<&Candidate>,
        criteria: &Criteria,
    ) -> Result<Option<CheckedLearning>> {
        let is_listed = context.references.iter().chain(&context.outdated).any(|listed| listed.learning.id == id);
        let learning = if is_listed { None } else { self.learning(id)? };
        let Some(learning) = learning.filter(|learning| self.is_fact_in_reach(learning, &criteria.situation)) else {
            return Ok(None);
        };
        if let Some(why) = self.shortcoming(&learning, candidate)? {
            context.omit(id, why, None);
            return Ok(None);
        }
        let mut checked = self.check(learning)?;
        if checked.freshness().is_outdated() {
            context.omit(id, Omission::Outdated, None);
            if context.outdated.len() < MOST_REFERENCES && !checked.is_beside_the_point(self.environment) {
                context.outdated.push(checked);
            }
            return Ok(None);
        }
        match self.mismatch(&checked, &criteria.local)? {
            Some(mismatch) if mismatch.is_certain => {
                context.omit(id, mismatch.why, None);
                return Ok(None);
            }
            mismatch => checked.caveats.extend(mismatch.map(|mismatch| mismatch.caveat)),
        }
        Ok(Some(checked))
    }

    /// Why the learning is held back, if it is: it is harmful, was marked unhelpful, or has too little evidence.
    pub(crate) fn shortcoming(&self, learning: &Learning, candidate: Option<&Candidate>) -> Result<Option<Omission>> {
        let unhelpful = self.store.marks(self.environment.user, learning)?;
        let marked = unhelpful.relevances_for(self.sketch);
        let needed = marked.clone().max().map(|highest| highest + PAST_A_MARK * marked.count() as i32);
        let is_unhelpful = match candidate {
            Some(found) => needed.is_some_and(|needed| hundredths(found.relevance) < needed),
            None => unhelpful.unsearched >= MOST_MARKS,
        };
        if (self.environment.is_unfit)(learning) {
            return Ok(Some(Omission::Unfit));
        }
        if is_unhelpful {
            return Ok(Some(Omission::Unhelpful));
        }
        let precision = self.store.machine().banks.profile(&learning.bank).precision;
        Ok((!precision.serves(learning)).then_some(Omission::TooLittleEvidence))
    }

    pub(crate) fn is_fact_in_reach(&self, learning: &Learning, situation: &ReachContext) -> bool {
        learning.kind == Kind::Fact && self.may_give(learning) && reaches(learning, situation)
    }

    /// Every rule in reach, by tier and then oldest first.
    fn rules(&self, situation: &ReachContext) -> Result<Vec<CheckedLearning>> {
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
}

/// Whether a fact is in reach. A passage of a folder's instruction file can be found from its whole project.
pub(crate) fn reaches(fact: &Learning, situation: &ReachContext) -> bool {
    let is_folders = fact.documented_at().is_some() && !fact.reach.patterns().is_empty();
    if is_folders { fact.reach.includes(situation.project) } else { fact.reach.covers(&fact.bank, situation) }
}

impl Criteria<'_> {
    /// Whether the agent has already read this passage. An outdated one does not count, so that it is reported.
    pub fn has_read(&self, checked: &CheckedLearning) -> bool {
        let is_as_written = checked.learning.revisions <= u32::from(checked.learning.kind == Kind::Rule);
        is_as_written && !checked.freshness().is_outdated() && checked.learning.passage().is_some_and(self.loads)
    }

    /// Whether the agent loads the learning's published line. A fix still comes with its failure.
    pub fn has_line(&self, checked: &CheckedLearning) -> bool {
        checked.matched.is_none() && !checked.freshness().is_outdated() && (self.loads_line)(&checked.learning)
    }

    /// The references that use up a place. Those that the agent has read are only kept to detect their copies.
    pub fn places_taken(&self, context: &Context) -> usize {
        context.references.iter().filter(|checked| !self.has_read(checked) && !self.has_line(checked)).count()
    }
}

/// Drops what the agent loads by itself, and the same text in other agents' instruction files.
fn drop_what_was_read(context: &mut Context, criteria: &Criteria) {
    let read = context.references.iter().filter(|checked| criteria.has_read(checked));
    let mut had: BTreeSet<String> = read.chain(&context.rules).map(|checked| checked.learning.text.clone()).collect();
    let is_repeated = |c: &mut CheckedLearning| c.learning.passage().is_some() && !had.insert(c.learning.text.clone());
    let mut known: Vec<CheckedLearning> = context.references.extract_if(.., is_repeated).collect();
    known.extend(context.references.extract_if(.., |reference| criteria.has_line(reference)));
    known.extend(context.rules.extract_if(.., |rule| criteria.has_read(rule) || criteria.has_line(rule)));
    known.iter().for_each(|checked| context.omit(checked.learning.id, Omission::AlreadyKnown, None));
}
