//! Finds the claims in an instruction file that the code no longer bears out.
//!
//! A finding stops a build, so it needs evidence. The best is Git's: what a line names was there when the line was
//! written, and is not now. Without that, only what is plainly missing is reported.

mod baselines;
mod judge;

use std::cell::Cell;
use std::collections::HashSet;

use tacit_sources::{Catalogue, Look};
use tacit_syntax::{LineStarts, extension, places_of_word};

use self::baselines::{Baselines, Blame};
use self::judge::Judge;
use crate::claim::sentence;
use crate::mention::{Mention, Sort, mentions};
use crate::{Document, Namer};

/// A document's later findings do not name what may have been meant.
const MOST_SUGGESTIONS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Problem {
    PathGone,
    ScriptGone,
    SymbolGone,
    DependencyGone,
    /// What the line makes a claim about has changed since it was written.
    Changed,
    /// An anchor of a learning is stale or withdrawn.
    LearningOutdated,
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// From the checkout's root.
    pub path: String,
    pub line: u32,
    /// The character at which `subject` starts, counted from 1, or 0 if the line does not have it.
    pub column: u32,
    pub problem: Problem,
    /// What the line names.
    pub subject: String,
    pub message: String,
}

/// Why a document could not be checked, or not wholly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Obstacle {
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

impl Obstacle {
    /// Whether the document itself was read.
    pub fn is_partial(self) -> bool {
        matches!(self, Self::History | Self::Shallow)
    }
}

#[derive(Default)]
pub struct Checked {
    pub findings: Vec<Finding>,
    /// How many were looked at.
    pub mentions: usize,
    pub obstacle: Option<Obstacle>,
}

pub struct Checker<'a> {
    look: Look<'a>,
    now: Catalogue<'a>,
    baselines: Baselines<'a>,
}

impl<'a> Checker<'a> {
    /// With `since`, only what has stopped holding since that commit is reported.
    pub fn new(look: Look<'a>, since: Option<String>) -> Self {
        Self { look, now: Catalogue::of_disk(look.inspector, look.root), baselines: Baselines::new(look, since) }
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.now.files()
    }

    pub fn check(&mut self, document: &Document) -> Checked {
        let reading = self.look.reading(&document.path);
        let obstacle = match reading.as_ref().map(|reading| reading.text.as_deref()) {
            _ if extension(&document.path) == "pdf" => Obstacle::Pdf,
            None => Obstacle::Unreadable,
            Some(None) => Obstacle::Binary,
            Some(Some(text)) => return self.check_text(document, text),
        };
        Checked { obstacle: Some(obstacle), ..Checked::default() }
    }

    fn check_text(&mut self, document: &Document, text: &str) -> Checked {
        let (starts, blame, mut mentions) =
            (LineStarts::of(text), Blame::new(self.look, &document.path), mentions(text));
        mentions.sort_by_key(|mention| mention.at.start);
        let (mut checked, mut found) = (Checked { mentions: mentions.len(), ..Checked::default() }, HashSet::new());
        for mention in &mentions {
            let (line, sentence) = (starts.lines(mention.at.clone()).first, sentence(text, &mention.at));
            let (baselines, obstacle) = (&mut self.baselines, Cell::new(None));
            let written = || blame.written(line).unwrap_or_default();
            let is_new = baselines.since.is_none() || baselines.commit(written()) != baselines.since;
            let place = |at: usize| mentions.partition_point(|other| other.at.start < at);
            let judge = Judge {
                look: self.look,
                now: Namer { catalogue: &self.now, folder: document.folder() },
                document,
                text,
                beside: &mentions[place(sentence.start)..place(sentence.end)],
                sentence: &text[sentence],
                mention,
                is_new,
                may_suggest: checked.findings.len() < MOST_SUGGESTIONS,
                is_committed: &|| written().is_some(),
            };
            let verdict = judge.verdict(|| {
                let commit = baselines.commit(written())?;
                let is_cut_off = written().is_some() && baselines.is_cut_off(&commit);
                let catalogue = baselines.catalogue(&commit);
                let unread = blame.written(line).err().or(catalogue.is_none().then_some(Obstacle::History));
                obstacle.set(unread.or(is_cut_off.then_some(Obstacle::Shallow)));
                catalogue
            });
            match verdict {
                None => checked.obstacle = checked.obstacle.or(obstacle.get()),
                Some((problem, message)) if found.insert((line, &mention.name)) => checked.findings.push(Finding {
                    path: document.path.clone(),
                    line,
                    column: column(text, mention),
                    problem,
                    subject: mention.name.clone(),
                    message,
                }),
                Some(_) => {}
            }
        }
        checked
    }
}

/// A path comes first in what is written, as in `src/retry.py#retry`, and any other name last.
fn column(text: &str, mention: &Mention) -> u32 {
    let mut places = places_of_word(&text[mention.at.clone()], &mention.name);
    let at = mention.at.start + if mention.sort == Sort::Path { places.next() } else { places.last() }.unwrap_or(0);
    text[..at].chars().rev().take_while(|c| *c != '\n').count() as u32 + 1
}
