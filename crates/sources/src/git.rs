//! Queries through the `git` command, which unlike libgit2 can read every kind of repository.
//!
//! Invariant: it changes nothing, takes no lock and fetches nothing. `None` means that Git failed, or that the folder
//! is not a repository.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use tacit_knowledge::Time;
use tacit_platform::child::{self, ChildError, ChildRunner};

use crate::CheckoutRoot;

const PATIENCE: Duration = Duration::from_secs(30);
const STATUS: [&str; 6] =
    ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules"];

#[derive(Clone, Copy)]
pub struct Git<'a>(&'a CheckoutRoot);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    pub author: String,
    pub at: Time,
    pub subject: String,
}

#[derive(Debug, thiserror::Error)]
#[error("Git cannot read the repository at {}: {why}", root.display())]
pub struct GitFailure {
    root: PathBuf,
    why: String,
}

/// A file that differs, and whether it is new.
pub type Difference = (String, bool);

impl<'a> Git<'a> {
    pub(crate) fn at(root: &'a CheckoutRoot) -> Self {
        Self(root)
    }

    /// Fails if this is a repository, and Git refuses it or cannot read its index or its last commit.
    pub fn ensure_readable(self) -> Result<(), GitFailure> {
        let complaint = |arguments: &[&str]| match (ChildRunner { keeps_stdout: false, ..ChildRunner::new(PATIENCE) })
            .run(&mut self.command(arguments)?)
        {
            Ok(output) => (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned()),
            Err(ChildError::CannotStart(error)) => Some(format!("it cannot be run: {error}")),
            Err(_) => Some("it did not answer in time".into()),
        };
        // A repository with no commit yet has no head to read.
        let has_head = || self.branch().is_none() || self.line(&["rev-parse", "--verify", "--quiet", "HEAD"]).is_some();
        let said = complaint(&["ls-files"]).or_else(|| complaint(&["ls-tree", "HEAD"]).filter(|_| has_head()));
        let Some(said) = said else { return Ok(()) };
        let why = said.lines().next().unwrap_or("it failed").trim_start_matches("fatal: ").into();
        Err(GitFailure { root: self.0.path.clone(), why })
    }

    pub fn commit(self, revision: &str) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    pub fn merge_base(self, one: &str, other: &str) -> Option<String> {
        self.line(&["merge-base", "--end-of-options", one, other])
    }

    pub fn is_shallow(self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_some_and(|answer| answer == "true")
    }

    /// The commits at which a shallow clone's history is cut off.
    pub fn cut_off(self) -> Vec<String> {
        self.is_shallow()
            .then(|| self.list(&["rev-list", "--max-parents=0", "HEAD"], b'\n'))
            .flatten()
            .unwrap_or_default()
    }

    /// The files in the index.
    pub fn tracked(self) -> Vec<String> {
        self.list(&["ls-files", "-z"], 0).unwrap_or_default()
    }

    pub fn is_ignored(self, path: &str) -> bool {
        self.run(&["--no-literal-pathspecs", "check-ignore", "--quiet", "--no-index", "--", &format!("./{path}")])
            .is_some()
    }

    /// Whether the index has the file, or any in the folder.
    pub fn tracks(self, path: &str) -> bool {
        self.run(&["ls-files", "--error-unmatch", "--", path]).is_some()
    }

    pub fn describe(self, commit: &str) -> Option<Commit> {
        let line = self.line(&[
            "log",
            "-1",
            "--no-show-signature",
            "--format=%H%x00%an%x00%at%x00%s",
            "--end-of-options",
            commit,
        ])?;
        let [id, author, at, subject] = line.splitn(4, '\0').collect::<Vec<_>>()[..] else { return None };
        let at = Time(at.parse::<i64>().ok()?.checked_mul(1_000_000)?);
        Some(Commit { id: id.into(), author: author.into(), at, subject: subject.into() })
    }

    /// The commit that last changed each line of the file as it is on the disk. `None` for a line that is in none.
    pub fn blame(self, path: &str) -> Option<Vec<Option<String>>> {
        let lines = self.list(&["blame", "-w", "-l", "-s", "--root", "--no-textconv", "--", path], b'\n')?;
        let commit = |line: &String| line.trim_start_matches(['^', '?', '*']).split(' ').next().map(String::from);
        Some(lines.iter().map(|line| commit(line).filter(|commit| commit.contains(|c| c != '0'))).collect())
    }

    /// The last commit that changed a file or a folder.
    pub fn last_change(self, path: &str) -> Option<String> {
        self.line(&["rev-list", "-1", "HEAD", "--", path])
    }

    /// The files that have been removed or renamed, on the disk or in any commit that led to it.
    pub fn removed(self) -> Option<Vec<String>> {
        let removals = ["-z", "--name-only", "--no-renames", "--diff-filter=D", "HEAD", "--"];
        let log = ["log", "--format=", "--no-show-signature", "--full-history", "--diff-merges=first-parent"];
        let mut paths = self.list(&[&["diff-index"][..], &removals].concat(), 0)?;
        paths.extend(self.list(&[&log[..], &removals].concat(), 0)?);
        Some(paths)
    }

    /// What a file or a folder was renamed to in that commit.
    pub fn new_name(self, commit: &str, path: &str) -> Option<String> {
        let renames = self
            .list(&["diff-tree", "-r", "-z", "-M", "--no-commit-id", "--name-status", "--diff-filter=R", commit], 0)?;
        renames.chunks_exact(3).find_map(|rename| {
            let rest = rename[1].strip_prefix(path).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            rename[2].strip_suffix(rest).map(String::from)
        })
    }

    /// The last commits of the most recent local branches.
    pub fn branch_tips(self) -> Vec<String> {
        let newest = ["for-each-ref", "--count=50", "--sort=-committerdate", "--format=%(objectname)", "refs/heads"];
        self.list(&newest, b'\n').unwrap_or_default()
    }

    /// The same, with the branches that were fetched from remotes.
    pub fn all_branch_tips(self) -> Vec<String> {
        let newest = [
            "for-each-ref",
            "--count=50",
            "--sort=-committerdate",
            "--format=%(objectname)",
            "refs/heads",
            "refs/remotes",
        ];
        self.list(&newest, b'\n').unwrap_or_default()
    }

    /// The files that are new or changed since the checkout left the main branch, committed or not.
    pub fn changed_on_branch(self) -> Option<Vec<String>> {
        let mains = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];
        let base = mains.iter().find_map(|main| self.merge_base(main, "HEAD"))?;
        let changed = self.committed_since(&base)?.into_iter().chain(self.uncommitted()?);
        Some(changed.map(|(path, _)| path).filter(|path| self.0.path.join(path).exists()).collect())
    }

    pub(crate) fn branch(self) -> Option<String> {
        self.line(&["symbolic-ref", "--quiet", "HEAD"])?.strip_prefix("refs/heads/").map(String::from)
    }

    pub(crate) fn common_folder(self) -> Option<PathBuf> {
        self.line(&["rev-parse", "--git-common-dir"]).map(|folder| self.0.path.join(folder))
    }

    pub(crate) fn remotes(self) -> Vec<(String, String)> {
        let lines = self.list(&["config", "--get-regexp", crate::checkout::REMOTE_URLS], b'\n').unwrap_or_default();
        lines
            .iter()
            .filter_map(|line| line.split_once(' '))
            .filter_map(|(key, url)| crate::checkout::remote(key, url))
            .collect()
    }

    pub(crate) fn root_commit(self) -> Option<String> {
        self.line(&["rev-list", "--first-parent", "--max-parents=0", "HEAD"]).filter(|_| !self.is_shallow())
    }

    pub(crate) fn file(self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.run(&["cat-file", "blob", &format!("{commit}:{path}")])
    }

    /// Whether the commit has that file or folder.
    pub fn has(self, commit: &str, path: &str) -> bool {
        self.run(&["cat-file", "-e", &format!("{commit}:{path}")]).is_some()
    }

    pub(crate) fn files(self, commit: &str) -> Option<Vec<String>> {
        self.list(&["ls-tree", "-r", "-z", "--name-only", commit], 0)
    }

    pub(crate) fn files_with(self, commit: &str, word: &str) -> Vec<String> {
        let found = self.list(&["grep", "-I", "-l", "-z", "-w", "-F", "-e", word, commit, "--"], 0).unwrap_or_default();
        found.iter().filter_map(|name| Some(name.split_once(':')?.1.into())).collect()
    }

    /// The commits since `commit` that changed these files, oldest first. A merge counts as one.
    pub(crate) fn changes_since(self, commit: &str, paths: &[&str]) -> Option<Vec<String>> {
        self.list(
            &[&["rev-list", "--first-parent", "--reverse", &format!("{commit}..HEAD"), "--"], paths].concat(),
            b'\n',
        )
    }

    /// The commits of the checkout's history that changed these files and that `base` lacks, on whichever side of a merge.
    /// They are oldest first.
    pub(crate) fn commits_changing(self, base: Option<&str>, paths: &[&str]) -> Option<Vec<String>> {
        let range = base.map_or("HEAD".into(), |base| format!("{base}..HEAD"));
        self.list(&[&["rev-list", "--full-history", "--topo-order", "--reverse", &range, "--"], paths].concat(), b'\n')
    }

    pub(crate) fn committed_since(self, commit: &str) -> Option<Vec<Difference>> {
        let found = self.list(&["diff-tree", "-r", "-z", "--name-status", "--diff-filter=d", commit, "HEAD"], 0)?;
        Some(found.chunks_exact(2).map(|pair| (pair[1].clone(), pair[0] == "A")).collect())
    }

    /// The files that may not be on the disk as they are in the commit.
    pub(crate) fn differing(self, commit: &str) -> Option<Vec<String>> {
        let mut paths = self.list(&["diff-index", "-z", "--name-only", "--ignore-submodules", commit, "--"], 0)?;
        paths.extend(self.skipped());
        Some(paths)
    }

    pub(crate) fn uncommitted(self) -> Option<Vec<Difference>> {
        let entry =
            |entry: &String| entry.split_at_checked(3).map(|(state, path)| (path.into(), state.contains(['?', 'A'])));
        Some(self.list(&STATUS, 0)?.iter().filter_map(entry).collect())
    }

    /// Those of the files that differ from the last commit, or are new and not ignored. Git looks at no other file.
    pub fn uncommitted_among(self, paths: &[String], patience: Duration) -> Option<Vec<String>> {
        if paths.is_empty() {
            return Some(Vec::new());
        }
        let output = child::output(self.command(&STATUS)?.arg("--").args(paths), patience)?;
        let entries = output.split(|byte| *byte == 0).filter_map(|entry| entry.get(3..));
        Some(entries.map(|path| String::from_utf8_lossy(path).into_owned()).collect())
    }

    /// The files and folders outside a sparse checkout.
    pub(crate) fn skipped(self) -> Vec<String> {
        let entries = self.list(&["ls-files", "-z", "-t", "--sparse"], 0).unwrap_or_default();
        entries.iter().filter_map(|entry| Some(entry.strip_prefix("S ")?.trim_end_matches('/').into())).collect()
    }

    fn line(self, arguments: &[&str]) -> Option<String> {
        self.list(arguments, b'\n')?.into_iter().next()
    }

    fn list(self, arguments: &[&str], separator: u8) -> Option<Vec<String>> {
        let output = self.run(arguments)?;
        let items = output.split(|byte| *byte == separator).filter(|item| !item.is_empty());
        Some(items.map(|item| String::from_utf8_lossy(item).into_owned()).collect())
    }

    fn run(self, arguments: &[&str]) -> Option<Vec<u8>> {
        child::output(&mut self.command(arguments)?, PATIENCE)
    }

    fn command(self, arguments: &[&str]) -> Option<Command> {
        self.0.mark.as_ref()?;
        let mut git = Command::new("git");
        git.args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"]).args(arguments);
        git.current_dir(&self.0.path).env("GIT_NO_LAZY_FETCH", "1").env("GIT_TERMINAL_PROMPT", "0");
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        Some(git)
    }
}
