//! Says which cited files may have changed, once the changes have settled.
//!
//! A [`Source`] is a path in a checkout. To **report** one is to return it from [`Watcher::wait`].
//!
//! It watches the folders from each file up to its checkout's root, and not the file or the whole tree: editors
//! replace files, a branch switch replaces folders, and a tree can have more folders than the system has watches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded, select};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;
use tacit_knowledge::Source;

/// Changes that never pause are reported anyway after this multiple of the quiet period.
const LONGEST_WAIT: u32 = 6;
/// A wildcard for the end of a source's path. It matches the folder's entries that pass `is_of_interest`.
pub const ENTRIES: &str = "*";
/// How often to look at what the system cannot watch.
const POLL: Duration = Duration::from_secs(2);
/// Notifications beyond this are dropped, and everything is looked at instead.
const QUEUE: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WatchedSource {
    pub root: PathBuf,
    /// Any value, such as one that changes with the anchors. [`Watcher::watch`] reports the source when it differs.
    pub version: Vec<u8>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum WatchEvent {
    Settled(Vec<Source>),
    /// [`WatcherHandle::refresh`] was called. The caller should list its sources again, for [`Watcher::watch`].
    Refresh,
    Stop,
}

/// Wakes the watcher from another thread.
pub struct WatcherHandle {
    notify: Sender<Vec<PathBuf>>,
    overflowed: Arc<AtomicBool>,
    refresh: Sender<()>,
    stop: Sender<()>,
    coverage: Arc<Mutex<WatchCoverage>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct WatchCoverage {
    pub watched_folders: usize,
    /// The folders that the system would not watch, whose sources are polled.
    pub unwatched_folders: usize,
}

impl WatcherHandle {
    /// A handle that is connected to no watcher, for a daemon that has no checkouts.
    pub fn idle() -> Self {
        let (overflowed, coverage) = Default::default();
        Self { notify: bounded(0).0, overflowed, refresh: bounded(0).0, stop: bounded(0).0, coverage }
    }

    pub fn coverage(&self) -> WatchCoverage {
        *self.coverage.lock()
    }

    pub fn refresh(&self) {
        // If the slot is full, a refresh is on its way already.
        let _ = self.refresh.try_send(());
    }

    /// Makes the watcher report every source under the folder, as if each had changed.
    pub fn rescan(&self, folder: PathBuf) {
        // A full queue is an overflow, after which everything is looked at.
        self.overflowed.fetch_or(self.notify.try_send(vec![folder]).is_err(), Ordering::SeqCst);
    }

    pub fn stop(&self) {
        let _ = self.stop.try_send(());
    }
}

pub struct Watcher {
    quiet: Duration,
    is_of_interest: fn(&Path) -> bool,
    /// `None` if the system has no watcher to give, in which case everything is polled.
    system: Option<RecommendedWatcher>,
    notifications: Receiver<Vec<PathBuf>>,
    overflowed: Arc<AtomicBool>,
    refresh: Receiver<()>,
    stop: Receiver<()>,
    sources: BTreeMap<Source, WatchedSource>,
    /// The sources to report when each path changes. A source that is a link is also listed under its target.
    paths: BTreeMap<PathBuf, BTreeSet<Source>>,
    /// The folders that the system is watching.
    folders: BTreeSet<PathBuf>,
    /// The folders that the system would not watch.
    refused: BTreeSet<PathBuf>,
    coverage: Arc<Mutex<WatchCoverage>>,
    /// The sources to report at `next_poll`. One that still cannot be watched is then put back.
    polled: BTreeSet<Source>,
    next_poll: Instant,
    changed: BTreeSet<Source>,
    /// When the first and the last of the unreported changes came.
    changing: Option<(Instant, Instant)>,
}

impl Watcher {
    /// A save is several system calls, so a change has settled only after some `quiet`.
    /// `is_of_interest` picks the entries that [`ENTRIES`] matches.
    pub fn new(quiet: Duration, is_of_interest: fn(&Path) -> bool) -> (Self, WatcherHandle) {
        let (notify, notifications) = bounded(QUEUE);
        let overflowed = Arc::new(AtomicBool::new(false));
        let (lost, by_hand) = (overflowed.clone(), notify.clone());
        let handler = move |event: notify::Result<notify::Event>| {
            let paths = event.ok().filter(|event| !event.need_rescan()).map(|event| event.paths);
            if paths.is_none_or(|paths| notify.try_send(paths).is_err()) {
                lost.store(true, Ordering::SeqCst);
                // An empty message wakes `wait`, which then sees the flag.
                let _ = notify.try_send(Vec::new());
            }
        };
        // Without the mask, Tacit's own reads would be reported to it.
        let system = RecommendedWatcher::new(handler, Config::default().with_event_kinds(EventKindMask::CORE));
        let system = system.inspect_err(|error| tracing::warn!(%error, "cannot watch files; polling instead")).ok();
        let ((refresh_sender, refresh), (stop_sender, stop)) = (bounded(1), bounded(1));
        let watcher = Self {
            quiet,
            is_of_interest,
            notifications,
            system,
            overflowed,
            refresh,
            stop,
            sources: BTreeMap::new(),
            paths: BTreeMap::new(),
            folders: BTreeSet::new(),
            refused: BTreeSet::new(),
            coverage: Arc::default(),
            polled: BTreeSet::new(),
            next_poll: Instant::now(),
            changed: BTreeSet::new(),
            changing: None,
        };
        let handle = WatcherHandle {
            notify: by_hand,
            overflowed: watcher.overflowed.clone(),
            refresh: refresh_sender,
            stop: stop_sender,
            coverage: watcher.coverage.clone(),
        };
        (watcher, handle)
    }

    /// Replaces what is watched. A new source is reported once, since it may have changed before now.
    pub fn watch(&mut self, sources: BTreeMap<Source, WatchedSource>) {
        let is_new = |(source, watched): &(&Source, &WatchedSource)| self.sources.get(source) != Some(watched);
        let new: Vec<Source> = sources.iter().filter(is_new).map(|(source, _)| source.clone()).collect();
        self.note_changes(new);
        self.sources = sources;

        self.paths.retain(|_, sources| {
            sources.retain(|source| self.sources.contains_key(source));
            !sources.is_empty()
        });
        let needed: BTreeSet<&Path> = self.paths.keys().flat_map(|path| path.ancestors()).collect();
        self.refused.retain(|folder| needed.contains(folder.as_path()));
        let unneeded: Vec<PathBuf> = self.folders.iter().filter(|f| !needed.contains(f.as_path())).cloned().collect();
        unneeded.iter().for_each(|folder| self.unwatch(folder));
    }

    /// Also reports the source when `path`, another file of its checkout, changes. A new `path` reports it once, since
    /// that file may have changed before now.
    pub fn follow(&mut self, source: &Source, path: &str) {
        let Some(root) = self.sources.get(source).map(|watched| watched.root.clone()) else { return };
        if !self.watch_folders(&root, &root.join(path)) {
            self.polled.insert(source.clone());
        }
        if self.paths.entry(root.join(path)).or_default().insert(source.clone()) {
            self.note_changes([source.clone()]);
        }
    }

    /// Reports these sources again in a while.
    pub fn put_off(&mut self, sources: impl IntoIterator<Item = Source>) {
        self.polled.extend(sources);
        self.next_poll = Instant::now() + POLL;
    }

    /// Blocks until there is something to do. It takes no processor time meanwhile.
    pub fn wait(&mut self) -> WatchEvent {
        *self.coverage.lock() =
            WatchCoverage { watched_folders: self.folders.len(), unwatched_folders: self.refused.len() };
        loop {
            if self.overflowed.swap(false, Ordering::SeqCst) {
                // Notifications were lost, so treat every source as changed.
                self.note_path(Path::new("/"));
            }
            let settles = self.changing.map(|(first, last)| (last + self.quiet).min(first + self.quiet * LONGEST_WAIT));
            if settles.is_some_and(|time| time <= Instant::now()) {
                return WatchEvent::Settled(self.take_changes());
            }
            let poll = (!self.polled.is_empty()).then_some(self.next_poll);
            if poll.is_some_and(|time| time <= Instant::now()) {
                let polled = std::mem::take(&mut self.polled);
                self.note_changes(polled);
                self.next_poll = Instant::now() + POLL;
                continue;
            }
            let timer =
                settles.into_iter().chain(poll).min().map_or_else(crossbeam_channel::never, crossbeam_channel::at);
            select! {
                recv(self.stop) -> _ => return WatchEvent::Stop,
                recv(self.refresh) -> asked => return if asked.is_ok() { WatchEvent::Refresh } else { WatchEvent::Stop },
                recv(self.notifications) -> paths => match paths {
                    Ok(paths) => paths.iter().for_each(|path| self.note_path(path)),
                    Err(_) => return WatchEvent::Stop,
                },
                recv(timer) -> _ => {}
            }
        }
    }

    /// Something happened to `path`, which may be a source, or a folder above some.
    fn note_path(&mut self, path: &Path) {
        let below = self.paths.range(path.to_owned()..).take_while(|(other, _)| other.starts_with(path));
        let listing = self.paths.get(&path.with_file_name(ENTRIES)).filter(|_| (self.is_of_interest)(path));
        let sources: Vec<Source> = below.map(|(_, sources)| sources).chain(listing).flatten().cloned().collect();
        self.note_changes(sources);
        // A watch belongs to a folder, not to its path. The folder may have been moved or deleted, so drop its
        // watch. `take_changes` places a new one.
        let folders = self.folders.range(path.to_owned()..).take_while(|folder| folder.starts_with(path));
        folders.cloned().collect::<Vec<_>>().iter().for_each(|folder| self.unwatch(folder));
    }

    fn note_changes(&mut self, sources: impl IntoIterator<Item = Source>) {
        for source in sources {
            let now = Instant::now();
            self.changing = Some((self.changing.map_or(now, |(first, _)| first), now));
            self.changed.insert(source);
        }
    }

    /// Returns the changed sources, and watches their folders.
    ///
    /// Watches are placed before the caller looks at the files, so no change can fall between the two.
    fn take_changes(&mut self) -> Vec<Source> {
        self.changing = None;
        let mut changed = Vec::new();
        for source in std::mem::take(&mut self.changed) {
            let Some(WatchedSource { root, .. }) = self.sources.get(&source).cloned() else { continue };
            let file = root.join(&source.path);
            let target = file.canonicalize().ok().filter(|target| target.starts_with(&root) && *target != file);
            for path in target.into_iter().chain([file]) {
                if !self.watch_folders(&root, &path) {
                    self.polled.insert(source.clone());
                }
                self.paths.entry(path).or_default().insert(source.clone());
            }
            changed.push(source);
        }
        changed
    }

    /// Watches each folder from `root` down to `file`. Returns whether a change to `file` will be noticed.
    fn watch_folders(&mut self, root: &Path, file: &Path) -> bool {
        let folders: Vec<&Path> = file.ancestors().skip(1).take_while(|folder| folder.starts_with(root)).collect();
        for folder in folders.into_iter().rev() {
            // A linked folder is watched under its real path, and a missing one's return is seen from its parent.
            if !self.folders.contains(folder) {
                if !folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                    return folder != root;
                }
                if self.system.as_mut().is_none_or(|system| system.watch(folder, RecursiveMode::NonRecursive).is_err())
                {
                    self.refused.insert(folder.into());
                    return false;
                }
                self.refused.remove(folder);
                self.folders.insert(folder.into());
            }
        }
        true
    }

    fn unwatch(&mut self, folder: &Path) {
        self.folders.remove(folder);
        if let Some(system) = &mut self.system {
            // It fails for a deleted folder, whose watch the system has dropped already.
            let _ = system.unwatch(folder);
        }
    }
}
