//! The text that is searched for: the part of a request that is read, and the earlier work that a short reply refers to.

use std::borrow::Cow;
use std::collections::BTreeSet;

use tacit_knowledge::Bank;
use tacit_language::{Activity, RequestShape};

use crate::{QueryKind, Task};

/// Bytes of a request that are searched for by keyword, and by meaning. The model would read little more.
pub const KEYWORD_BYTES: usize = 4 << 10;
const MEANING_BYTES: usize = 1 << 10;
/// Bytes of a request that stand for a conversation's topic.
const TOPIC_BYTES: usize = 400;
/// Bytes at the start of a plan or another document, where it says what it is about.
const OPENING_BYTES: usize = 600;
const FEW_LINES: usize = 4;
const MOST_FILES: usize = 3;
const MOST_COMMANDS: usize = 2;

/// What a conversation has been about. It is only ever held in memory.
#[derive(Clone, Default, PartialEq)]
pub struct RecentWork {
    pub topic: Option<String>,
    /// The latest first, as are its commands' names and the banks of the tools that it has called.
    pub files: Vec<String>,
    pub commands: Vec<String>,
    pub banks: Vec<Bank>,
    /// The documents that the agent has opened, from the checkout's root, and the skills that it has loaded, by name.
    pub opened: BTreeSet<String>,
    pub skills: BTreeSet<String>,
}

impl RecentWork {
    pub fn has_read(&self, path: &str) -> bool {
        self.opened.contains(path) || skill_name(path).is_some_and(|name| self.skills.contains(name))
    }
}

/// The name of the skill that the file at this path defines.
pub fn skill_name(path: &str) -> Option<&str> {
    path.strip_suffix("/SKILL.md")?.rsplit('/').next()
}

pub struct Query<'a> {
    pub text: Cow<'a, str>,
    pub shape: RequestShape,
    /// Whether the middle of the request was passed over.
    pub is_cut: bool,
}

impl<'a> Query<'a> {
    pub fn of(request: &'a str) -> Self {
        let text = both_ends(request, KEYWORD_BYTES);
        Self { shape: RequestShape::of(&text), is_cut: request.len() > KEYWORD_BYTES, text }
    }

    /// Nobody gives an order to a search, so there a question mark makes a question, in the script that the reranker reads.
    pub fn of_search(request: &'a str) -> Self {
        let is_question =
            request.trim_end().ends_with('?') && request.is_ascii() && request.trim().lines().count() == 1;
        let query = Self::of(request);
        Self { shape: if is_question { RequestShape::Question } else { query.shape }, ..query }
    }

    /// What to search for, and the task that the request sets. A mere go-ahead sets none.
    pub fn into_task(mut self, recent_work: &RecentWork, files: &[String]) -> (Self, QueryKind) {
        if self.shape == RequestShape::GoAhead {
            return (Self::of(""), QueryKind::Nothing);
        }
        let is_only_about_time = tacit_classify::is_only_about_time(&self.text);
        // No learning's text answers a question that is only about time, so the reranker would reject them all.
        self.shape = if is_only_about_time { RequestShape::Task } else { self.shape };
        let activity = (self.shape != RequestShape::Report).then(|| Activity::started_by(&self.text)).flatten();
        let task = Task { shape: self.shape, activity, opens: recent_work.topic.is_none(), is_only_about_time };
        (self.leaning_on(recent_work, files), QueryKind::Task(task))
    }

    /// "Now fix it" is about the last topic, the files in hand and the last commands.
    fn leaning_on(mut self, recent_work: &RecentWork, files: &[String]) -> Self {
        if self.shape == RequestShape::Reply {
            let names = files.iter().take(MOST_FILES).map(|path| words_of_path(path));
            let commands = recent_work.commands.iter().take(MOST_COMMANDS).cloned();
            let parts = recent_work.topic.iter().cloned().chain(names).chain(commands).chain([self.text.into_owned()]);
            self.text = parts.collect::<Vec<_>>().join(". ").into();
        }
        self
    }

    /// A page of pasted code or log would drown the one sentence that says what is wanted. Keywords still find it.
    pub fn gist(&self) -> Cow<'_, str> {
        let sentences: Vec<&str> = self.text.lines().filter(|line| is_prose(line)).collect();
        if self.text.lines().count() <= FEW_LINES || sentences.is_empty() {
            return both_ends(&self.text, MEANING_BYTES);
        }
        let (is_document, prose) = (self.text.starts_with('#'), sentences.join("\n"));
        if is_document {
            prose[..prose.floor_char_boundary(OPENING_BYTES)].to_owned()
        } else {
            both_ends(&prose, MEANING_BYTES).into_owned()
        }
        .into()
    }

    /// What later replies are about, if this request has a subject of its own.
    pub fn topic(&self) -> Option<String> {
        self.shape.has_subject().then(|| both_ends(&self.gist(), TOPIC_BYTES).into_owned())
    }
}

/// What is asked for comes before or after whatever was pasted.
pub fn both_ends(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(bytes / 2), text.ceil_char_boundary(text.len() - bytes / 2));
    format!("{}\n{}", &text[..head], &text[tail..]).into()
}

/// Whether nearly all of a line is letters, in a few words or in a script without spaces.
fn is_prose(line: &str) -> bool {
    let others = line.chars().filter(|c| !c.is_alphabetic() && !c.is_whitespace()).count();
    !line.starts_with(['\t', ' '])
        && others * 8 <= line.chars().count()
        && (line.split_whitespace().count() >= 3 || !line.is_ascii())
}

/// The file's name without its extension, after its folder's unless that says nothing.
fn words_of_path(path: &str) -> String {
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let folder = parts.next().filter(|folder| !["src", "lib", "app", "."].contains(folder)).unwrap_or_default();
    format!("{folder} {}", name.rsplit_once('.').map_or(name, |(stem, _)| stem)).replace(['_', '-'], " ").trim().into()
}
