//! Looks up a checkout's files by their names, and by the names that they define. Ignored files are not in it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use fnv::FnvHashSet;
use tacit_knowledge::{AnchorKind, AnchorPart, Citation, Digest, Lines};
use tacit_syntax::{Format, file_name};

use crate::files::File;
use crate::words::{self, WordFilter};
use crate::{CheckoutRoot, CheckoutView, CitationError, FileSnapshot, SourceCache};

/// The most files that are listed. A folder with more is probably a whole disk, and not a project.
pub(crate) const MOST_FILES: usize = 500_000;
/// A member's name that may be in more files than this is taken to be ambiguous.
const MOST_PARSED: usize = 8;
/// How many searches of a commit are left to `git grep`. After that it may be quicker to read its files once.
const FEW_SEARCHES: usize = 16;
/// Folders that tools fill, which are skipped even if no ignore file lists them.
const INSTALLED: [&str; 5] = [".git", "node_modules", ".venv", "__pycache__", ".obsidian"];

/// An index of one version of a checkout, on the disk or in a commit, for finding files, words and definitions.
pub struct FileIndex<'a> {
    source_cache: &'a SourceCache,
    root: CheckoutRoot,
    /// `None` for what is on the disk.
    commit: Option<String>,
    paths: Vec<String>,
    by_name: HashMap<String, Vec<usize>>,
    words: Vec<OnceCell<Option<Arc<WordFilter>>>>,
    /// All the words of the files that [`Self::has_word`] has had to read.
    read: RefCell<HashMap<String, FnvHashSet<u64>>>,
    locks: OnceCell<Vec<String>>,
    recipes: OnceCell<Vec<String>>,
    began: Instant,
    searches: Cell<usize>,
    /// For a commit: the files whose content on the disk differs from it. `None` if Git cannot say.
    differing: OnceCell<Option<HashSet<String>>>,
    deadline: Cell<Option<Instant>>,
}

pub struct Definition {
    pub reading: Arc<FileSnapshot>,
    /// The symbol's fully qualified name.
    pub name: String,
}

impl<'a> FileIndex<'a> {
    pub fn of_disk(source_cache: &'a SourceCache, root: &CheckoutRoot) -> Self {
        Self::new(source_cache, root, None, walk(root))
    }

    pub fn of_commit(view: CheckoutView<'a>, commit: &str) -> Option<Self> {
        Some(Self::new(view.source_cache, view.root, Some(commit.into()), view.root.git().files(commit)?))
    }

    fn new(source_cache: &'a SourceCache, root: &CheckoutRoot, commit: Option<String>, mut paths: Vec<String>) -> Self {
        let folders = paths.iter().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..=at]));
        let folders: BTreeSet<&str> = folders.collect();
        paths.extend(folders.into_iter().map(String::from).collect::<Vec<_>>());
        paths.sort();
        let mut by_name = HashMap::<String, Vec<usize>>::new();
        for (at, path) in paths.iter().enumerate() {
            by_name.entry(file_name(path.trim_end_matches('/')).into()).or_default().push(at);
        }
        Self {
            source_cache,
            root: root.clone(),
            commit,
            words: vec![OnceCell::new(); paths.len()],
            paths,
            by_name,
            read: RefCell::default(),
            locks: OnceCell::new(),
            recipes: OnceCell::new(),
            began: Instant::now(),
            searches: Cell::new(0),
            differing: OnceCell::new(),
            deadline: Cell::new(None),
        }
    }

    /// Sets the time at which searches through the files' text give up.
    pub fn give_up_at(&self, deadline: Option<Instant>) {
        self.deadline.set(deadline);
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str).filter(|path| !path.ends_with('/'))
    }

    /// The files and folders whose paths end with these parts. A folder's has a `/` at its end.
    pub fn ending_with(&self, end: &str) -> Vec<&str> {
        let end = end.trim_end_matches('/');
        let named = self.by_name.get(file_name(end)).into_iter().flatten().map(|at| self.paths[*at].as_str());
        named.filter(|path| Path::new(path).ends_with(end)).collect()
    }

    /// Whether it has this file or folder.
    pub fn has(&self, path: &str) -> bool {
        self.ending_with(path).iter().any(|own| own.trim_end_matches('/') == path)
    }

    pub fn locks(&self) -> Vec<&str> {
        self.of_format(Format::Lock, &self.locks)
    }

    /// The Makefiles and justfiles.
    pub fn recipes(&self) -> Vec<&str> {
        self.of_format(Format::Recipes, &self.recipes)
    }

    fn of_format<'b>(&self, format: Format, known: &'b OnceCell<Vec<String>>) -> Vec<&'b str> {
        let list = || self.files().filter(|path| Format::of(path) == Some(format)).map(String::from).collect();
        known.get_or_init(list).iter().map(String::as_str).collect()
    }

    /// As [`CheckoutView::cite`], for a reading from the disk.
    pub fn cite(&self, reading: &FileSnapshot, part: AnchorPart, kind: AnchorKind) -> Result<Citation, CitationError> {
        self.view().cite(reading, part, kind)
    }

    /// The constants that some lines use, by name, with their digests and their definitions' text.
    pub fn constants(&self, path: &str, lines: &[Lines]) -> BTreeMap<String, (Digest, String)> {
        self.view().constants(File { commit: self.commit.as_deref(), ..self.file(path) }, lines)
    }

    pub fn reading(&self, path: &str) -> Option<Arc<FileSnapshot>> {
        self.source_cache.files.reading(self.file(path)).ok()
    }

    /// Whether the file has a part with this fully qualified name. It uses the cached summary, so it rarely parses.
    pub fn has_part(&self, path: &str, name: &str) -> bool {
        self.source_cache.files.summary(self.file(path)).is_ok_and(|summary| summary.part(name).is_some())
    }

    /// Whether the file has a part that the name could mean. It also uses the cached summary.
    pub fn may_define(&self, path: &str, name: &str) -> bool {
        let summary = self.source_cache.files.summary(self.file(path));
        summary.is_ok_and(|summary| words::split(name).last().is_some_and(|own| summary.defines(own)))
    }

    /// Whether any file that passes `among` has the word, in whatever role. It is true when time runs out.
    pub fn has_word(&self, word: &str, among: impl Fn(&str) -> bool) -> bool {
        let has = |path: &String| {
            let read = || {
                let reading = self.reading(path);
                words::hashes(reading.as_ref().and_then(|file| file.text.as_deref()).unwrap_or_default()).collect()
            };
            let mut files = self.read.borrow_mut();
            let words = files.entry(path.clone()).or_insert_with(read);
            words::hashes(word).all(|word| words.contains(&word))
        };
        self.candidates(word, among).is_none_or(|paths| paths.iter().any(has))
    }

    /// The files that pass `among` and have exactly this text, other than within a longer word or a hyphenated one.
    pub fn files_with<'b>(
        &'b self,
        phrase: &'b str,
        among: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = String> + 'b {
        let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        self.candidates(phrase, among).unwrap_or_default().into_iter().filter(move |path| {
            let reading = self.reading(path);
            let text = reading.as_ref().and_then(|file| file.text.as_deref()).unwrap_or_default();
            let is_whole =
                |at: usize| !text[..at].ends_with(is_part) && !text[at + phrase.len()..].starts_with(is_part);
            text.match_indices(phrase).any(|(at, _)| is_whole(at))
        })
    }

    /// The one symbol that the name can mean among the files that pass `among`. `None` also when time runs out.
    pub fn definition(&self, name: &str, among: impl Fn(&str) -> bool) -> Option<Definition> {
        let own = words::split(name).last()?;
        let owners: Vec<&str> = words::split(name).filter(|word| *word != own).collect();
        let (mut definers, mut found) = (Vec::new(), None);
        // Summaries are cached and outlines are not, so use the summaries to rule files out before parsing any.
        for path in self.candidates(own, |path| matches!(Format::of(path), Some(Format::Code(_))) && among(path))? {
            let has_owner = |owner: &&str| {
                words::split(&path).any(|word| word == *owner)
                    || self
                        .source_cache
                        .files
                        .words(self.file(&path))
                        .is_ok_and(|words| words.may_have(&words::hashes(owner).collect::<Vec<_>>()))
            };
            if self.may_define(&path, own) && owners.iter().all(has_owner) {
                definers.push(path);
            }
            if self.is_late() || definers.len() > if owners.is_empty() { 1 } else { MOST_PARSED } {
                return None;
            }
        }
        for path in definers {
            let reading = self.reading(&path)?;
            let Ok(outline) = reading.outline() else { continue };
            // A module's name may stand before the symbol's.
            let in_module =
                name.split_once(['.', ':']).filter(|(module, _)| words::split(&path).any(|word| word == *module));
            let part = outline.lookup(name).or_else(|error| {
                in_module.map_or(Err(error), |(_, rest)| outline.lookup(rest.trim_start_matches(':')))
            });
            match part {
                Ok(part) if part.is_local => {}
                Ok(part) if found.is_none() => {
                    found = Some(Definition { name: outline.full_name(part), reading: reading.clone() })
                }
                Err(choices) if choices.is_empty() => {}
                Ok(_) | Err(_) => return None,
            }
        }
        found
    }

    /// The files that may have the word.
    fn candidates(&self, word: &str, among: impl Fn(&str) -> bool) -> Option<Vec<String>> {
        if let Some(commit) = self.commit.as_deref().filter(|commit| self.is_searched_by_git(commit)) {
            return Some(self.root.git().files_with(commit, word).into_iter().filter(|path| among(path)).collect());
        }
        let (hashes, mut found) = (words::hashes(word).collect::<Vec<_>>(), Vec::new());
        for (path, words) in self.paths.iter().zip(&self.words).filter(|(path, _)| !path.ends_with('/')) {
            if words.get().is_none() && self.is_late() {
                return None;
            }
            let lacks = |words: &Option<Arc<WordFilter>>| !words.as_ref().is_some_and(|words| words.may_have(&hashes));
            if words.get().is_some_and(lacks) || !among(path) {
                continue;
            }
            found.extend(
                (!lacks(words.get_or_init(|| self.source_cache.files.words(self.file(path)).ok())))
                    .then(|| path.clone()),
            );
        }
        Some(found)
    }

    /// Whether `git grep` is still the cheaper way to search. It scans the whole commit each time, while reading the
    /// commit costs one call to Git for each file that has changed since.
    fn is_searched_by_git(&self, commit: &str) -> bool {
        let searches = self.searches.replace(self.searches.get() + 1);
        let differing =
            || self.differing.get_or_init(|| Some(self.root.git().differing(commit)?.into_iter().collect()));
        searches < FEW_SEARCHES || differing().as_ref().is_none_or(|files| searches < files.len() / 4)
    }

    fn is_late(&self) -> bool {
        self.deadline.get().is_some_and(|deadline| deadline <= Instant::now())
    }

    fn file<'b>(&'b self, path: &'b str) -> File<'b> {
        let is_as_on_disk = self.differing.get().and_then(Option::as_ref).is_some_and(|files| !files.contains(path));
        File { commit: self.commit.as_deref().filter(|_| !is_as_on_disk), ..self.view().file(path) }
    }

    fn view(&self) -> CheckoutView<'_> {
        self.source_cache.view(&self.root, self.began)
    }
}

/// The paths of a checkout's files, its submodules' included, without what is ignored or is another checkout's.
pub fn walk(root: &CheckoutRoot) -> Vec<String> {
    walk_lazily(root).take(MOST_FILES).collect()
}

pub(crate) fn walk_lazily(root: &CheckoutRoot) -> impl Iterator<Item = String> {
    let submodules: Vec<_> = submodules(root).iter().map(|path| root.path.join(path)).collect();
    let is_own = move |entry: &ignore::DirEntry| {
        let is_checkout = entry.depth() > 0
            && entry.file_type().is_some_and(|kind| kind.is_dir())
            && entry.path().join(".git").exists();
        INSTALLED.iter().all(|name| entry.file_name() != *name)
            && (!is_checkout || submodules.iter().any(|path| path == entry.path()))
    };
    let mut walk = ignore::WalkBuilder::new(&root.path);
    walk.hidden(false).ignore(false).parents(false).require_git(false).filter_entry(is_own);
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    files.filter_map(|entry| entry.path().strip_prefix(&root.path).ok()?.to_str().map(String::from))
}

pub(crate) fn submodules(root: &CheckoutRoot) -> Vec<String> {
    let listed = crate::content::read(&root.path, &root.path.join(".gitmodules")).unwrap_or_default();
    let listed = String::from_utf8_lossy(&listed);
    let settings = listed.lines().filter_map(|line| line.split_once('=')).filter(|(key, _)| key.trim() == "path");
    settings.map(|(_, path)| path.trim().trim_matches('"').into()).collect()
}
