//! Recall: builds a request for `tacit_recall`, and returns the context with its receipt.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use tacit_access::{Place, Places, Principal, Records, Result, Searcher};
use tacit_classify::{Bound, Version, versions_in};
use tacit_curation::{FailureMatch, Mistake};
use tacit_documents::AutoloadedDocuments;
use tacit_knowledge::{Bank, Learning, Occasion, Privacy, Receipt, ReceiptWords, Refusal, Switch};
use tacit_ledger::{Call, ReceiptKeeper, new_id, now};
use tacit_publishing::{Drafter, Publication};
use tacit_recall::{
    Context, DeliveredLearnings, DeliveryState, ErrorMatches, Explain, LocalEnvironment, Match, Query, QueryKind,
    RecentWork, Request, both_ends, receipt_of, unfinished_lines,
};
use tacit_shell::Line;

use crate::settings::EngineSettings;
use crate::unfinished::UnfinishedWorkFinder;

/// Paths that are tested against a rule's patterns, and the bytes of a request in which they are looked for.
const MOST_PATHS: usize = 256;
const PATH_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct RecallQuery {
    pub query: String,
    pub bank: Option<String>,
    /// The tool or program that the agent is about to use.
    pub tool: Option<String>,
    /// The files that the agent is working on.
    pub files: Vec<String>,
    pub budget: Option<usize>,
    /// Set when the query is an error's text: the command that failed, which may be empty.
    pub failed: Option<String>,
    /// A command line that is about to run, or has.
    pub command: Option<Line>,
    /// What its receipt may keep of the call that it comes with.
    pub kept_of_call: Option<String>,
    /// The name of the agent that it is for, which may be empty.
    pub agent: String,
    /// Set to have the answer explained. If not empty, it is the id prefix of one more learning to explain.
    pub explain: Option<String>,
    /// Whether it opens a conversation, and so gets the briefing.
    pub opens: bool,
    /// Whether the briefing leaves out the lines that are on trial.
    pub is_trial: bool,
}

/// What a request within a conversation adds to its question.
pub struct ConversationContext<'a> {
    /// The query, if it is a prompt, which has been read already.
    pub prompt: Option<Query<'a>>,
    pub given: &'a DeliveredLearnings,
    pub hold: DeliveryState,
    /// The files that were just read or changed.
    pub touched: &'a [String],
    pub recent_work: &'a RecentWork,
    /// Count the budget in bytes. Agents cap context in different units, and bytes are safe for all of them.
    pub counts_bytes: bool,
    /// The conversation's id, if it is only now beginning and is not a subagent's.
    pub beginning: Option<&'a str>,
}

/// The files that the caller named, the words of the query that look like paths, and the current folder.
fn paths_in_hand(place: &Place, query: &str, files: &[String]) -> Vec<String> {
    let query = both_ends(query, PATH_BYTES);
    let words =
        query.split(|c: char| c.is_whitespace() || "`'\"()[],:;@?".contains(c)).map(|word| word.trim_end_matches('.'));
    let mentioned: Vec<&str> = words.filter(|word| word.contains(['/', '.'])).take(MOST_PATHS).collect();
    let named = || files.iter().map(String::as_str).take(MOST_PATHS).chain(mentioned.iter().copied());
    let from_here = named().chain(["."]).filter_map(|path| place.path_from_root(path));
    // People write paths from the root too, wherever they are. Outside a checkout, a path still has its type.
    let as_written = named().skip(if place.root.is_some() { files.len().min(MOST_PATHS) } else { 0 });
    from_here.chain(as_written.map(String::from)).collect()
}

/// Finds the rules and references for a request. It has no `Writer`, so it may be called while a tally is locked.
pub struct Recalling {
    pub(crate) settings: Arc<EngineSettings>,
    pub(crate) principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) searcher: Arc<Searcher>,
    pub(crate) receipts: Arc<ReceiptKeeper>,
    pub(crate) unfinished: Arc<UnfinishedWorkFinder>,
}

impl Recalling {
    pub fn recall(&self, call: &Call, folder: Option<&Path>, question: RecallQuery) -> Result<(Context, Receipt)> {
        let is_trial = question.explain.is_some();
        let (context, receipt) = self.context(call, &self.places.place(call, folder)?, &question, None)?;
        // An explanation goes to a person, so no agent has used it.
        if !is_trial {
            self.keep_receipt(call, receipt.clone(), ReceiptWords { sent: context.text.clone(), call: None });
        }
        Ok((context, receipt))
    }

    /// A node keeps no words, since an erasure on another node would not reach them.
    pub(crate) fn keep_receipt(&self, call: &Call, receipt: Receipt, words: ReceiptWords) {
        let words = (!self.principal.is_on_server).then_some(words);
        self.receipts.keep(call.caller.user.id, Receipt { words, ..receipt });
    }

    /// Like `recall`, but the caller has to store the receipt.
    pub(crate) fn context(
        &self,
        call: &Call,
        place: &Place,
        question: &RecallQuery,
        mut following: Option<ConversationContext>,
    ) -> Result<(Context, Receipt)> {
        // Recall needs the `use` switch even for a person, since it shows what an agent would get.
        let (machine, began) = (self.records.machine(), now());
        machine.consent.require(Switch::Use)?;
        // An explanation says what was out of reach too, as far as its asker may see that.
        let place = &if question.explain.is_some() { place.clone() } else { place.for_agent() };
        let mistake = question.failed.as_ref().map(|command| self.mistake(place, command, &question.query));
        let failure = mistake.map(|mistake| mistake.ok_or(Refusal::Empty { what: "the error" })).transpose()?;
        let no_work = RecentWork::default();
        let recent_work = following.as_ref().map_or(&no_work, |following| following.recent_work);
        let files = [&question.files[..], &recent_work.files].concat();
        let (query, sought) = match &failure {
            Some(failure) => (Query::of(&failure.failure.line), QueryKind::Fix(self.recurrence(failure)?)),
            None => {
                let prompt = following.as_mut().and_then(|following| following.prompt.take());
                prompt.unwrap_or_else(|| Query::of(&question.query)).into_task(recent_work, &files)
            }
        };

        let touched = following.iter().flat_map(|following| following.touched).take(MOST_PATHS);
        let view = place.root.as_ref().map(|root| self.places.source_cache.view(root, place.began));
        let touched: Vec<String> = touched.filter_map(|path| place.path_from_root(path)).collect();
        let moved: Vec<String> =
            view.iter().flat_map(|view| touched.iter().flat_map(|path| view.moved_from(path))).collect();
        let loaded =
            LazyCell::new(|| Some(AutoloadedDocuments::by(&question.agent, view?, &place.path_from_root(".")?)));
        let publication = LazyCell::new(|| Publication::if_any(view?));
        let loads_line = |learning: &Learning| {
            let Some((publication, view)) = publication.as_ref().zip(view) else { return false };
            let lines = self.principal.with_trimmer(&machine, |trimmer| {
                publication.lines_for(learning, &Drafter { view, project: place.project(), trimmer })
            });
            lines.iter().any(|line| loaded.as_ref().is_some_and(|own| own.starts_with(&line.path, line.lines.last)))
        };
        let program = failure.as_ref().map(|mistake| mistake.program.clone());
        let tools = question.tool.iter().chain(&program).filter_map(|tool| machine.banks.of_tool(tool));
        let beginning = following.as_ref().and_then(|following| following.beginning);
        let is_beginning = question.opens && (following.is_none() || beginning.is_some());
        let unfinished = if is_beginning { self.unfinished.find(call, place, beginning)? } else { None };
        let request = Request {
            section_at: &|path, line| view?.section_at(path, line),
            command: question.command.clone(),
            loads: &|passage| {
                recent_work.has_read(&passage.path) || loaded.as_ref().is_some_and(|own| own.has(passage))
            },
            loads_line: &loads_line,
            offers_skill: &|path| {
                path.ends_with("/SKILL.md") && loaded.as_ref().is_some_and(|own| own.offers_skill(path))
            },
            local: LocalEnvironment {
                has_file: &|path| place.has_file(path),
                pinned: &|name| view.map(|view| view.versions_of(name)).unwrap_or_default(),
                named: if failure.is_some() { announced_in(&question.query) } else { versions_in(&query.text) },
            },
            sought,
            opens: question.opens,
            unfinished: unfinished.map(|work| unfinished_lines(&work, now())).unwrap_or_default(),
            is_trial: question.is_trial,
            size_of: if following.as_ref().is_some_and(|f| f.counts_bytes) {
                str::len
            } else {
                |text| text.chars().count()
            },
            touched: [touched, moved].concat(),
            given: following.as_ref().map(|following| (following.given, following.hold)),
            paths: paths_in_hand(place, &question.query, &files),
            bank: question.bank.as_deref().map(Bank::parse).transpose()?,
            tool_banks: tools.chain(&recent_work.banks).cloned().collect(),
            budget: question.budget.unwrap_or(self.settings.budget),
            explain: match question.explain.as_deref() {
                None => None,
                Some("") => Some(Explain::Nearest),
                Some(id) => Some(Explain::Also(self.places.visible(place, id)?.id)),
            },
        };
        let (context, notices) = match place.privacy {
            Privacy::Off => (Context::default(), vec![Refusal::ProjectOff.to_string()]),
            _ => self.searcher.searching(call, place, &query, |search| search.context(request))?,
        };
        let receipt = Receipt {
            is_for_error: failure.is_some(),
            occasion: Some(Occasion::Recall),
            ..receipt_of(&context, new_id(), began, place.project(), notices)
        };
        Ok((context, receipt))
    }

    /// `None` if the error has no words.
    pub(crate) fn mistake(&self, place: &Place, command: &str, error: &str) -> Option<Mistake> {
        let folder = place.path_from_root(".").unwrap_or_default();
        Mistake::new(&self.settings.curation.taxonomy, command, Path::new(&folder), error)
    }

    /// The learnings whose mistake is this one, or one like it.
    pub(crate) fn recurrence(&self, mistake: &Mistake) -> Result<ErrorMatches> {
        let (store, mut matches) = (&self.records.views().store, Vec::new());
        for entry in store.signatures() {
            let (id, signs) = entry?;
            if mistake.likeness_to(&signs.signatures).is_some() || signs.jobs.contains(&mistake.job) {
                // After the failure a warning would only repeat the error.
                let fit = store
                    .learning(id)?
                    .and_then(|one| mistake.fit(one.lesson.as_deref().filter(|l| !l.is_warning())?, &one.labels));
                matches
                    .extend(fit.map(|fit| (id, if fit == FailureMatch::Same { Match::Same } else { Match::Similar })));
            }
        }
        Ok(ErrorMatches { matches, program: Some(mistake.program.clone()).filter(|program| !program.is_empty()) })
    }
}

/// The version that an application gives for itself in its output.
fn announced_in(output: &str) -> Vec<Version> {
    let announced = tacit_curation::capture::version_in(output);
    Vec::from_iter(announced.map(|(tool, number)| Version { tool: tool.into(), number, bound: Bound::Exactly }))
}
