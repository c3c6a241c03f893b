//! What one document teaches.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use tacit_knowledge::identity::passage_text;
use tacit_knowledge::{Anchor, AnchorKind, AnchorPart, Citation, Globs, Reach, Refusal, Study, Time};
use tacit_sources::CheckoutView;
use tacit_syntax::{extension, file_name};

use crate::front_matter::front_matter;
use crate::passages::{self, Passage};
use crate::published::without_published;
use crate::{Document, DocumentKind, pdf, regex};

const MOST_BYTES: usize = 1 << 20;

/// One passage, worded to stand alone. Nothing in it is masked yet.
pub struct StudiedPassage {
    pub text: String,
    /// The passage without its headings, in which to look for what it names.
    pub own_words: String,
    /// Other forms in which a person may have removed this passage: without its headings, or row by row.
    pub other_wordings: Vec<String>,
    pub passage: Citation,
    pub is_instruction: bool,
    /// Globs for the paths that it applies to. If empty, it applies to the whole project.
    pub patterns: Vec<String>,
}

impl StudiedPassage {
    /// Where it applies. It fails if its patterns do not parse.
    pub fn reach(&self, study: &Study) -> Result<Reach, Refusal> {
        Ok(match Globs::parse(self.patterns.clone())? {
            globs if !self.patterns.is_empty() => Reach::Paths(study.project, globs),
            _ if study.everywhere => Reach::Everywhere,
            _ => Reach::Project(study.project),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum StudyError {
    #[strum(to_string = "it cannot be read, leads out of the checkout, or is over 16 MB")]
    Unreadable,
    #[strum(to_string = "it is not text")]
    Binary,
    #[strum(to_string = "it has over 1 MB of text")]
    TooLarge,
    #[strum(to_string = "no text can be taken from it: it may be scanned, encrypted or damaged")]
    NoText,
    #[strum(to_string = "it has a merge conflict")]
    Conflicted,
    #[strum(to_string = "{0}")]
    BrokenSection(&'static str),
}

pub fn study(document: &Document, view: CheckoutView) -> Result<Vec<StudiedPassage>, StudyError> {
    let reading = view.reading(&document.path).ok_or(StudyError::Unreadable)?;
    let is_pdf = extension(&document.path) == "pdf";
    let texts = match &reading.text {
        _ if is_pdf => {
            let pages = pdf::pages(&view.root.path.join(&document.path));
            pages.filter(|pages| pages.concat().contains(char::is_alphabetic)).ok_or(StudyError::NoText)?
        }
        Some(text) if text.lines().any(|line| line.starts_with("<<<<<<< =======")) && view.root.is_mid_operation() => {
            return Err(StudyError::Conflicted);
        }
        // Published lines are taken up one by one, with what is recorded of them.
        Some(text) => {
            let text = without_published(text).map_err(|broken| StudyError::BrokenSection(broken.why))?;
            vec![text.replace("\r\n", "\n").replace('\u{a0}', " ")]
        }
        None => return Err(StudyError::Binary),
    };
    if texts.iter().map(String::len).sum::<usize>() > MOST_BYTES {
        return Err(StudyError::TooLarge);
    }
    if document.sort == DocumentKind::Decision && texts.iter().any(|text| is_overturned(text)) {
        return Ok(Vec::new());
    }

    let (mut taught, mut seen) = (Vec::new(), HashSet::new());
    let is_markdown = extension(&document.path).starts_with('m');
    for (text, page) in texts.iter().zip(1..) {
        let patterns = document.patterns(text);
        for passage in passages::of(text, is_markdown, &document.path) {
            let part = if is_pdf { AnchorPart::Page(page) } else { AnchorPart::Span(passage.lines) };
            let (text, is_instruction) =
                (with_subject(document, &passage, &passage.text), is_instruction(document, &passage.own_words));
            let rows = passage.rows.iter().flat_map(|row| [passage_text(row), with_subject(document, &passage, row)]);
            let other_wordings = rows.chain([passage_text(&passage.text)]).collect();
            let Some(mut citation) =
                view.cite(&reading, part, AnchorKind::Passage).ok().filter(|_| seen.insert(text.clone()))
            else {
                continue;
            };
            if is_pdf {
                (citation.text, citation.partial) = (passage.own_words.clone(), false);
            }
            taught.push(StudiedPassage {
                text,
                own_words: passage.own_words,
                other_wordings,
                passage: citation,
                is_instruction,
                patterns: patterns.clone(),
            });
        }
    }
    Ok(taught)
}

/// When the passage's first line was last changed. `blame` holds the commit of each line, once Git has been asked.
pub fn written_at(view: CheckoutView, passage: &Anchor, blame: &OnceCell<Vec<Option<String>>>) -> Option<Time> {
    let (git, AnchorPart::Span(lines)) = (view.root.git(), &passage.part) else { return None };
    let commits = blame.get_or_init(|| git.blame(&passage.path).unwrap_or_default());
    Some(git.describe(commits.get(lines.first as usize - 1)?.as_ref()?)?.at)
}

/// Prefixes the text with its subject: the document's title or folder, and the nearest headings.
fn with_subject(document: &Document, passage: &Passage, text: &str) -> String {
    static OF_THE_FILE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)\.md$|\.cursorrules|agents?\b|claude|copilot|instructions|guidelines|^readme|project context|^overview$|^introduction$",
        )
    });
    let mut headings: Vec<&str> = passage.headings.iter().map(String::as_str).collect();
    let title = passage.has_title.then(|| headings.remove(0));
    let stem = file_name(&document.path).rsplit_once('.').map_or("", |(stem, _)| stem).replace(['-', '_'], " ");
    let subject = match (document.sort, document.folder()) {
        (DocumentKind::Decision | DocumentKind::Note, _) => title.or(Some(&stem)),
        (DocumentKind::Skill, folder) => title.or(Some(file_name(folder))),
        (_, "") => title
            .filter(|title| !OF_THE_FILE.is_match(title) && (headings.is_empty() || document.path.contains("rules/"))),
        (_, folder) => Some(folder),
    };
    let nearest = headings.split_off(headings.len().saturating_sub(2));
    let about: Vec<&str> = subject.into_iter().chain(nearest).filter(|name| !name.is_empty()).collect();
    if about.is_empty() { text.into() } else { format!("{}: {text}", about.join(" › ")) }
}

/// Whether the passage is an instruction. A README mostly explains how to do things, so there only firm words such as
/// "always" and "never" count.
fn is_instruction(document: &Document, words: &str) -> bool {
    static FIRM: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i)^(?:we |you |please )?(?:always|never|must|do not|don't)\s"));
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            "必须|禁止|不要|不能|不得|避免|确保|优先|应[该当]|^(?:请|使用|尽)|ください|ないで|必ず|こと。?$|하세요|해야|금지",
        )
    });
    match document.sort {
        // "Run the tests: `make test`" only says how.
        DocumentKind::Instructions if words.contains(": `") || words.contains("```") => tacit_language::is_rule(words),
        DocumentKind::Instructions => tacit_language::is_order(words) || DIRECTIVE.is_match(words),
        // A skill's instructions apply only while that skill is in use.
        DocumentKind::Skill => false,
        _ => FIRM.is_match(words),
    }
}

/// Whether a decision record's status says that it no longer applies.
fn is_overturned(text: &str) -> bool {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"(?im)^[-*#\s]*status[*:\s"']*(?:supersed|supercede|deprecated|rejected|withdrawn|obsolete)"#)
    });
    STATUS.is_match(text) && !front_matter(text, "status").concat().contains("accepted")
}
