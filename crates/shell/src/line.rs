//! A whole command line.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use crate::{Action, ShellCommand, parse};

/// How a command follows the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ControlOperator {
    /// It is the first, or comes after `;`, `&` or a new line.
    #[default]
    Then,
    And,
    Or,
    Pipe,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// In the order in which they are written. Those of `bash -c LINE` stand in the place of `bash`.
    pub commands: Vec<ShellCommand>,
}

impl Line {
    /// `None` unless all of the text is valid shell, with at least one command.
    pub fn parse(text: &str) -> Option<Self> {
        // Capture, privacy and masking each ask for the same line in turn, so the last one is kept.
        thread_local!(static LAST: RefCell<(String, Option<Line>)> = RefCell::default());
        if let Some(line) = LAST.with_borrow(|(last, line)| (last == text).then(|| line.clone())) {
            return line;
        }
        let commands = parse::commands(text, Some(PathBuf::new()), 0).filter(|all| !all.is_empty());
        let line = commands.map(|commands| Self { commands });
        LAST.set((text.into(), line.clone()));
        line
    }

    /// As [`Self::parse`], for a lesson's step, where a placeholder such as `<file>` is a word and not a redirection.
    pub fn parse_step(step: &str) -> Option<Self> {
        let mut parts = step.split('<');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('>') {
                Some((name, rest)) if !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase()) => {
                    text.extend(["%", name, "%", rest]);
                }
                _ => text.extend(["<", part]),
            }
        }
        Self::parse(&text)
    }

    /// The text without the bodies of its here-documents, which are files' contents and no part of a command.
    pub fn without_here_documents(text: &str) -> String {
        let Some(at) = text.find("<<") else { return text.into() };
        let Some(bodies) = parse::here_documents(text) else {
            return text[..text[at..].find('\n').map_or(text.len(), |end| at + end)].into();
        };
        let (mut kept, mut copied) = (String::new(), 0);
        for body in bodies {
            kept += &text[copied..body.start.max(copied)];
            copied = body.end.max(copied);
        }
        kept + &text[copied..]
    }

    /// The bodies of the text's here-documents.
    pub fn here_documents(text: &str) -> Vec<&str> {
        parse::here_documents(text).into_iter().flatten().filter_map(|body| text.get(body)).collect()
    }

    /// The command that does the line's work: the first that does more than look.
    pub fn main(&self) -> Option<&ShellCommand> {
        let mut others = self.commands.iter().filter(|command| !command.changes_folder());
        others.clone().find(|command| command.action() != Action::Looks).or_else(|| others.next())
    }

    /// The greatest [`Action`] among its commands.
    pub fn action(&self) -> Action {
        self.commands.iter().map(ShellCommand::action).max().unwrap_or(Action::Looks)
    }

    /// The commands of the pipeline that the one at `at` is in.
    pub fn pipeline(&self, at: usize) -> Range<usize> {
        let is_piped = |command: &&ShellCommand| command.joint == ControlOperator::Pipe;
        let before = self.commands[..=at].iter().rev().take_while(is_piped).count();
        let after = self.commands[at + 1..].iter().take_while(is_piped).count();
        at.saturating_sub(before)..at + after + 1
    }

    /// Whether the line fails if the command at `at` does. A pipe, `||`, `;` or `&` after it hides its status.
    pub fn shows_status_of(&self, at: usize) -> bool {
        let sets_pipefail =
            |command: &ShellCommand| command.program() == "set" && command.values().any(|v| v == "pipefail");
        let end = self.pipeline(at).end;
        (end == at + 1 || self.commands[..at].iter().any(sets_pipefail))
            && !self.commands[at].is_in_background
            && self.commands[end..]
                .iter()
                .all(|later| matches!(later.joint, ControlOperator::And | ControlOperator::Pipe))
    }
}

/// `path` as seen from `folder`, with `.` and `..` resolved by their spelling.
pub fn joined(folder: &Path, path: &str) -> PathBuf {
    let mut whole = if path.starts_with('~') { PathBuf::new() } else { folder.to_owned() };
    for part in Path::new(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if whole.file_name().is_some_and(|name| name != "~") => {
                whole.pop();
            }
            other => whole.push(other),
        }
    }
    whole
}
