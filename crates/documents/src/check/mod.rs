//! Finds the claims in a document that no longer match the code.
//!
//! A finding fails a build, so it needs evidence. The best comes from Git: what a line names existed when the line was
//! written, and does not now. Without that, only what is plainly missing is reported.

mod baselines;
mod changes;
mod cues;
mod declarations;
mod flags;
mod genre;
mod headings;
mod history;
mod imports;
mod judge;
mod learnings;
mod links;
mod names;
mod page;
mod paths;
mod project;
mod report;
mod scripts;
mod wording;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashSet};

use tacit_sources::CheckoutView;
use tacit_syntax::{LineStarts, extension};

use self::baselines::{Baselines, Blame};
use self::history::History;
use self::judge::ClaimChecker;
pub use self::learnings::LearningCheck;
use self::page::Page;
use self::project::Project;
pub use self::report::{CheckReport, UncheckedItem};
use crate::imports::with_imports;
use crate::{Document, DocumentKind, NameResolver};

/// How many of a document's findings say what became of the name, which is slow to find out.
const MOST_EXPLAINED: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Problem {
    PathGone,
    ScriptGone,
    SymbolGone,
    DependencyGone,
    FlagGone,
    ImportGone,
    HeadingGone,
    /// A reference-style link has lost its definition.
    LinkGone,
    /// What the line makes a claim about has changed since it was written.
    Changed,
    /// An anchor of a learning is stale or withdrawn.
    LearningOutdated,
    /// What a published line cites has changed or is gone.
    PublishedOutdated,
    /// A published section, or the record of its guards and citations, cannot be read.
    PublishedBroken,
}

#[derive(Clone, Debug)]
pub struct DocumentFinding {
    /// From the checkout's root.
    pub path: String,
    pub line: u32,
    /// The character at which `subject` starts, counted from 1, or 0 if the line does not have it.
    pub column: u32,
    pub problem: Problem,
    /// What the line names.
    pub subject: String,
    pub message: String,
    pub doubt: Option<Doubt>,
}

/// Why a finding may need no fix. Study still skips a line that has such a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// Nobody keeps the line up to date: it is in a plan, a release note, a template or someone else's document.
    Unmaintained,
    /// The code has changed in a way that may well leave the line true.
    Unspecific,
}

/// Why a document could not be checked, or not wholly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum IncompleteReason {
    #[strum(to_string = "it is a PDF")]
    Pdf,
    #[strum(to_string = "it cannot be read, leads out of the checkout, or is over 16 MB")]
    Unreadable,
    #[strum(to_string = "it is not text")]
    Binary,
    #[strum(to_string = "Git cannot read its history; a partial clone needs `git fetch --refetch --no-filter`")]
    History,
    #[strum(to_string = "some of its lines may be older than this shallow clone; run `git fetch --unshallow`")]
    Shallow,
}

impl IncompleteReason {
    /// Whether the document itself was read.
    pub fn is_partial(self) -> bool {
        matches!(self, Self::History | Self::Shallow)
    }
}

#[derive(Default)]
pub struct DocumentReport {
    pub findings: Vec<DocumentFinding>,
    /// How many names, links and flags were checked.
    pub mentions: usize,
    pub obstacle: Option<IncompleteReason>,
}

pub struct Checker<'a> {
    view: CheckoutView<'a>,
    project: Project<'a>,
    history: History<'a>,
    baselines: RefCell<Baselines<'a>>,
    wants_unspecific: bool,
    /// The files whose `@` imports an agent follows.
    importers: OnceCell<BTreeSet<String>>,
}

impl<'a> Checker<'a> {
    /// With `since`, only what has stopped holding since that commit is reported.
    pub fn new(view: CheckoutView<'a>, since: Option<String>) -> Self {
        let (history, baselines) = (History::new(view.root.git()), RefCell::new(Baselines::new(view, since)));
        Self {
            view,
            project: Project::new(view),
            history,
            baselines,
            wants_unspecific: true,
            importers: OnceCell::new(),
        }
    }

    /// Skips the findings that would be [`Doubt::Unspecific`], which avoids most of the parsing.
    pub fn without_unspecific(self) -> Self {
        Self { wants_unspecific: false, ..self }
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.project.files.files()
    }

    /// The documents that these instruction files import, at any depth, and the files themselves.
    pub fn imported_by<'d>(&self, documents: impl IntoIterator<Item = &'d Document>) -> Vec<Document> {
        let files =
            documents.into_iter().filter(|one| one.sort == DocumentKind::Instructions).map(|one| one.path.clone());
        let is_document = |import: &crate::imports::Import| Document::at(&import.path).is_some();
        with_imports(self.view, files, usize::MAX, is_document).iter().filter_map(|path| Document::at(path)).collect()
    }

    fn has_imports(&self, document: &Document) -> bool {
        let list = || {
            let importers = self.files().filter(|path| Document::at(path).is_some_and(|one| one.has_imports()));
            with_imports(self.view, importers.map(String::from), usize::MAX, |_| true)
        };
        document.has_imports() || self.importers.get_or_init(list).contains(&document.path)
    }

    pub fn check(&self, document: &Document) -> DocumentReport {
        let reading = self.view.reading(&document.path);
        let obstacle = match reading.as_ref().map(|reading| reading.text.as_deref()) {
            _ if extension(&document.path) == "pdf" => IncompleteReason::Pdf,
            None => IncompleteReason::Unreadable,
            Some(None) => IncompleteReason::Binary,
            Some(Some(text)) => return self.check_text(document, text),
        };
        DocumentReport { obstacle: Some(obstacle), ..DocumentReport::default() }
    }

    fn check_text(&self, document: &Document, text: &str) -> DocumentReport {
        let (page, starts) = (Page::new(document, text), LineStarts::of(text));
        let blame = Blame::new(self.view, &document.path);
        let claims = page.claims(document, self.has_imports(document), &self.project.remotes);
        let (mut checked, mut seen) =
            (DocumentReport { mentions: claims.len(), ..DocumentReport::default() }, HashSet::new());
        for claim in &claims {
            let line = starts.lines(claim.at.clone()).first;
            let is_new = self.baselines.borrow_mut().is_new(|| blame.written(line).unwrap_or_default());
            let judge = ClaimChecker {
                view: self.view,
                project: &self.project,
                history: &self.history,
                baselines: &self.baselines,
                blame: &blame,
                now: NameResolver { file_index: &self.project.files, folder: document.folder() },
                document,
                page: &page,
                at: claim.at.clone(),
                line,
                is_new,
                wants_unspecific: self.wants_unspecific,
                may_explain: checked.findings.len() < MOST_EXPLAINED,
                found: Default::default(),
            };
            match judge.verdict(&claim.subject) {
                None => checked.obstacle = checked.obstacle.or(judge.found.obstacle.get()),
                Some(_) if judge.found.is_unspecific.get() && !self.wants_unspecific => {}
                Some((problem, message)) if seen.insert((line, &claim.name)) => {
                    checked.findings.push(DocumentFinding {
                        path: document.path.clone(),
                        line,
                        column: page.column(claim),
                        problem,
                        subject: claim.name.clone(),
                        message,
                        doubt: judge.doubt(&claim.subject),
                    })
                }
                Some(_) => {}
            }
        }
        checked
    }
}
