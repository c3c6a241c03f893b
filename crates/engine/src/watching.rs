//! Records what the watcher sees as events in the machine's stream.
//!
//! Every cited file is checked at the start, to catch changes made while the daemon was down.

mod upgrade;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tacit_access::{Error, LedgerError, Places, Principal, Records, Result, Writer};
use tacit_knowledge::{Command, Id, Source, SourceChange};
use tacit_ledger::Submission;
use tacit_sources::{CheckoutRoot, WatchEvent, WatchedSource, Watcher, WatcherHandle, is_present, may_be_upgraded};

use crate::curation::Curator;

const QUIET: Duration = Duration::from_millis(25);
/// The fewest changed files that are worth a thread of their own.
const MANY: usize = 32;

/// Records changes to cited files, and upgrades old anchors.
pub struct SourceWatch {
    pub(crate) principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) curator: Arc<Curator>,
    pub(crate) document_watcher: Arc<WatcherHandle>,
    pub(crate) watcher: Arc<WatcherHandle>,
}

pub fn watcher() -> (Watcher, WatcherHandle) {
    Watcher::new(QUIET, |_| false)
}

impl SourceWatch {
    /// Checks the checkout's cited files and documents again, and brings the next curation pass forward.
    pub fn note_git_change(&self, folder: Option<&Path>) -> Result<()> {
        if let Some(checkout) = self.places.place(&self.principal.own_call(), folder)?.checkout {
            self.watcher.rescan(checkout.root.clone());
            self.document_watcher.rescan(checkout.root);
            self.curator.hasten_curation();
        }
        Ok(())
    }
}

pub fn run(watch: &SourceWatch, mut watcher: Watcher) {
    let mut wake = WatchEvent::Refresh;
    loop {
        let done = match wake {
            WatchEvent::Refresh => sources(watch).map(|sources| watcher.watch(sources)),
            WatchEvent::Settled(sources) => record(watch, sources, &mut watcher),
            WatchEvent::Stop => return,
        };
        if let Err(error) = done
            && !matches!(error, Error::Ledger(LedgerError::Stopping))
        {
            tracing::error!(%error, "cannot record a change to a source");
        }
        wake = watcher.wait();
    }
}

/// Each cited file, in each checkout of its project.
fn sources(watch: &SourceWatch) -> Result<BTreeMap<Source, WatchedSource>> {
    let store = &watch.records.views().store;
    let machine = store.machine();
    let present: Vec<_> = machine.checkouts.iter().filter(|checkout| is_present(checkout)).collect();
    let mut sources = BTreeMap::new();
    for (cited, version) in store.cited_sources()? {
        for checkout in present.iter().filter(|checkout| checkout.project == cited.project) {
            let watched = WatchedSource { root: checkout.root.clone(), version: version.clone() };
            sources.insert(Source { checkout: checkout.id, path: cited.path.clone() }, watched);
        }
    }
    Ok(sources)
}

fn record(watch: &SourceWatch, sources: Vec<Source>, watcher: &mut Watcher) -> Result<()> {
    let began = Instant::now();
    let inspect = |sources: &[Source]| {
        sources.iter().filter_map(|source| status_of(watch, source, began).transpose()).collect::<Result<Vec<_>>>()
    };
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
    let mut shares = sources.chunks(sources.len().div_ceil(cores).max(MANY));
    let seen: Vec<_> = std::thread::scope(|scope| {
        let (own, others) =
            (shares.next(), shares.map(|share| scope.spawn(move || inspect(share))).collect::<Vec<_>>());
        let others =
            others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        own.map(inspect).into_iter().chain(others).collect()
    });
    let (mut changes, mut upgradable) = (Vec::new(), BTreeSet::new());
    for seen in seen.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        seen.other_files.iter().for_each(|path| watcher.follow(&seen.change.source, path));
        changes.push(Submission::new(Command::RecordChange(seen.change)));
        upgradable.extend(seen.upgradable);
    }
    watch
        .writer
        .submit_all(&watch.principal.own_call(), changes)?
        .into_iter()
        .try_for_each(|answer| answer.map(drop))?;
    watch.upgrade_anchors(upgradable.into_iter(), began)
}

/// How the learnings that cite one source now stand.
struct SourceStatus {
    change: SourceChange,
    /// The files that their anchors have moved to, and the files with the constants that those use.
    other_files: BTreeSet<String>,
    /// Those with an anchor of an earlier release.
    upgradable: Vec<Id>,
}

fn status_of(watch: &SourceWatch, source: &Source, began: Instant) -> Result<Option<SourceStatus>> {
    let machine = watch.records.machine();
    // A checkout that is gone says nothing of the learnings: it may be on a disk that is not mounted.
    let Some(checkout) = machine.checkouts.iter().find(|c| c.id == source.checkout && is_present(c)) else {
        return Ok(None);
    };
    let root = CheckoutRoot::from(checkout);
    let view = watch.places.source_cache.view(&root, began);
    let (mut learnings, mut other_files, mut upgradable) = (Vec::new(), BTreeSet::new(), Vec::new());
    let citing =
        watch.records.views().store.citing(checkout.project, &source.path).collect::<tacit_store::Result<Vec<_>>>()?;
    for learning in citing {
        let anchors =
            learning.anchors.iter().filter(|anchor| anchor.project == checkout.project && anchor.path == source.path);
        let standings: Vec<_> = anchors.map(|anchor| (anchor, view.standing(anchor))).collect();
        learnings.extend(standings.iter().map(|(_, now)| now.freshness).max().map(|worst| (learning.id, worst)));
        other_files.extend(standings.iter().flat_map(|(anchor, now)| view.files_under(anchor, now)));
        upgradable.extend(standings.iter().any(|(anchor, _)| may_be_upgraded(anchor)).then_some(learning.id));
    }
    let change = SourceChange { content: view.content(&source.path), source: source.clone(), learnings };
    Ok(Some(SourceStatus { change, other_files, upgradable }))
}
