//! Mistakes that are known by the command's shape, because their errors read differently each time.

use std::path::{Path, PathBuf};

use tacit_shell::{Action, ControlOperator, Line, ShellCommand, ShellWord, is_derived, is_path, joined};

use super::blame::{has_word, pointed_at};
use super::change::Between;
use super::folder::{is_not_found, repeats_subfolder};
use super::run::Run;
use crate::CurationContext;

/// Begins the signature of a lesson about a path that is not there.
pub const MISSING: &str = "<missing>";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pitfall {
    /// The agent's shell has joined the lines of a command.
    LostLineEnds,
    /// The agent's shell has put a backslash before `!`.
    EscapedMark,
    /// A check was given files that it cannot judge apart from their neighbours.
    SingleFiles,
    /// It looked for a file or a folder that is not there.
    NoPath(String),
    /// It called a route that a server does not have.
    NoRoute(String),
}

/// A pitfall, and how it was got round.
#[derive(Clone, Debug)]
pub struct Avoided {
    pub pitfall: Pitfall,
    /// For a path or a route: the one that was not there, and the one that was.
    pub wrong: String,
    pub right: String,
}

impl Pitfall {
    /// Finds a pitfall that affects the whole line, and is the fault of no single command.
    pub fn of_line(input: &str, line: &Line, error: &str) -> Option<Self> {
        let takes_next_line = |pair: &[ShellCommand]| {
            let (first, next) = (&pair[0], &pair[1]);
            let mut said = error.lines().filter_map(|text| text.strip_prefix(first.program())?.strip_prefix(": "));
            next.joint == ControlOperator::Then
                && first.values().all(|value| !has_word(value, next.program(), "-_"))
                && said.any(|text| text.split(": ").any(|part| part == next.program()))
        };
        let runs_nothing =
            |text: &str| ["permission denied:", "command not found:"].iter().any(|end| text.ends_with(end));
        let is_joined = (input.contains('\n') && line.commands.windows(2).any(takes_next_line))
            || (input.contains("\\\n") && error.lines().any(|text| runs_nothing(text.trim_end())));
        let is_escaped = input.contains('!') && !input.contains("\\!") && error.contains("\\!");
        [(is_joined, Self::LostLineEnds), (is_escaped, Self::EscapedMark)]
            .into_iter()
            .find_map(|(is, it)| is.then_some(it))
    }

    /// `start` is the folder that the command's line started in.
    pub fn of_command(command: &ShellCommand, start: &Path, error: &str) -> Option<Self> {
        let mut paths = command.operands().filter(|word| word.value.trim_matches('/').contains('/') && word.is_literal);
        if has_word(error, "404", "") && is_not_found(error) && command.action() != Action::Checks {
            return paths.find(|word| is_route(&word.value)).map(|word| Self::NoRoute(word.value.clone()));
        }
        if command.action() == Action::Looks {
            let lacks = |word: &&ShellWord| {
                error.lines().any(|text| is_not_found(text) && pointed_at(text, word) == Some(&word.value))
            };
            let path = paths.find(lacks).filter(|_| !repeats_subfolder(command, start, error))?;
            return Some(Self::NoPath(path.value.trim_end_matches('/').into()));
        }
        let is_test = command.job().contains("test") || command.runs_project_code();
        (command.action() == Action::Checks && !is_test && files_of(command).next().is_some())
            .then_some(Self::SingleFiles)
    }

    /// The fixed signature of this pitfall. `job` is that of the failed command.
    pub fn signature(&self, job: &str) -> Vec<String> {
        let end = |path: &str, count| path.rsplit('/').take(count).collect::<Vec<_>>().join("/");
        match self {
            Self::LostLineEnds => vec!["<lost line ends>".into()],
            Self::EscapedMark => vec!["<escaped mark>".into()],
            Self::SingleFiles => vec!["<single files>".into(), job.into()],
            Self::NoPath(path) => vec![MISSING.into(), end(path, 2)],
            Self::NoRoute(route) => vec!["<no route>".into(), end(&without_ids(route), 4)],
        }
    }

    pub fn is_of_shell(&self) -> bool {
        matches!(self, Self::LostLineEnds | Self::EscapedMark)
    }

    /// How `worked` got round it, if it did, and whether one episode is enough to believe that.
    pub fn avoided(
        &self,
        context: &CurationContext,
        failed: &Run,
        worked: &Run,
        between: Between,
    ) -> Option<(Avoided, bool)> {
        let input = worked.seen.input.as_deref()?;
        let is_same_work =
            failed.line.commands.iter().any(|command| !command.changes_folder() && command.job() == worked.job);
        let (wrong, right, is_sure) = match self {
            Self::LostLineEnds if is_same_work && !input.contains('\n') => (String::new(), String::new(), true),
            Self::EscapedMark if is_same_work && !input.contains('!') => (String::new(), String::new(), true),
            Self::SingleFiles if between != Between::Much && is_wider(failed, worked) => {
                (String::new(), String::new(), true)
            }
            // One missing path is only exploration, so it takes a second conversation to make a lesson.
            Self::NoPath(path) => {
                found_instead(context, path, failed, worked).map(|(wrong, right)| (wrong, right, false))?
            }
            Self::NoRoute(route) if between != Between::Much => {
                let is_same_thing =
                    route.rsplit('/').find(|part| is_id(part)).is_some_and(|id| has_word(input, id, ""));
                (without_ids(route), other_route(route, failed, worked)?, is_same_thing)
            }
            _ => return None,
        };
        Some((Avoided { pitfall: self.clone(), wrong, right }, is_sure))
    }
}

fn files_of(command: &ShellCommand) -> impl Iterator<Item = &Path> {
    let paths = command.operands().filter(|word| is_path(&word.value) && !word.value.ends_with("..."));
    let is_source =
        |path: &&Path| path.extension().is_some_and(|end| !["json", "yaml", "yml", "toml"].iter().any(|e| end == *e));
    paths.map(|word| Path::new(&word.value)).filter(is_source)
}

/// Whether the same check passed on folders that hold all of the files on which it failed.
fn is_wider(failed: &Run, worked: &Run) -> bool {
    let (command, root) = (worked.command(), Path::new(""));
    let folders =
        command.operands().skip(command.subcommands().len()).filter(|word| is_path(&word.value) || word.value == ".");
    let folders: Vec<PathBuf> = folders.map(|word| joined(root, word.value.trim_end_matches("..."))).collect();
    let is_covered = |file: &Path| {
        folders.is_empty() || folders.iter().any(|folder| joined(root, &file.to_string_lossy()).starts_with(folder))
    };
    failed.job == worked.job
        && !worked.is_elsewhere_than(failed)
        && files_of(command).next().is_none()
        && files_of(failed.command()).all(is_covered)
}

/// The missing path from the checkout's root, with the file of that name or the folder that was then looked at.
fn found_instead(context: &CurationContext, missing: &str, failed: &Run, worked: &Run) -> Option<(String, String)> {
    let root = context.root_of(&failed.seen)?;
    let from_root = |run: &Run, path: &str| {
        let whole = joined(&root.join(run.folder.as_ref()?), path);
        let parts: Vec<&str> = whole.strip_prefix(root).ok()?.iter().filter_map(|part| part.to_str()).collect();
        let worktree = parts.iter().rposition(|part| part.contains("worktree")).map_or(0, |at| at + 2);
        Some(PathBuf::from_iter(parts.get(worktree..)?))
    };
    let missing = from_root(failed, missing)?;
    let is_passing = missing.iter().any(|part| part.to_string_lossy().starts_with('.')) || is_derived(&missing);
    let parent = missing.parent().filter(|parent| *parent != Path::new("") && !is_passing)?;
    let mut paths =
        worked.command().operands().filter_map(|word| from_root(worked, &word.value).filter(|_| is_path(&word.value)));
    let right = paths.find_map(|path| match () {
        () if path.starts_with(&missing) => None,
        () if path.file_name() == missing.file_name() => Some(path),
        () => (path == parent || path.parent() == Some(parent)).then(|| parent.into()),
    })?;
    let is_there = context.checkouts.files(failed.seen.checkout).exists(&missing);
    (worked.action == Action::Looks && !is_there).then(|| (missing.display().to_string(), right.display().to_string()))
}

fn is_route(word: &str) -> bool {
    !word.contains(char::is_whitespace) && word.split('/').any(is_id)
}

fn is_id(part: &str) -> bool {
    !part.is_empty() && part.chars().all(|c| c.is_ascii_digit())
}

fn without_ids(route: &str) -> String {
    let path = route.split('?').next().unwrap_or_default();
    path.split('/').map(|part| if is_id(part) { "<id>" } else { part }).collect::<Vec<_>>().join("/")
}

/// The same request, to a route that is made of the same names.
fn other_route(wrong: &str, failed: &Run, worked: &Run) -> Option<String> {
    let (wrong, right) =
        (without_ids(wrong), without_ids(&worked.command().operands().find(|w| is_route(&w.value))?.value));
    let mut options = failed.command().arguments().iter().filter(|word| word.is_option() && word.value != "--jq");
    let is_same_request = failed.job == worked.job && options.all(|option| worked.command().has_option(option.name()));
    let has_same_names = right.split('/').all(|part| wrong.split('/').any(|own| own == part));
    (is_same_request && has_same_names && wrong != right).then_some(right)
}
