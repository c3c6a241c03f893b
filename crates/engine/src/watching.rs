//! Records what the watcher sees as events in the machine's stream.
//!
//! Every cited file is looked at once at the start, which is how changes made while the daemon was down are caught.

use std::collections::BTreeMap;

use tacit_knowledge::{Command, Source, SourceChange};
use tacit_sources::{Inspector, Wake, Watched, Watcher, is_present};

use crate::writer::Submission;
use crate::{Engine, Error, Result};

pub fn run(engine: &Engine, mut watcher: Watcher) {
    let mut wake = Wake::Refresh;
    loop {
        let done = match wake {
            Wake::Refresh => sources(engine).map(|sources| watcher.watch(sources)),
            Wake::Settled(sources) => record(engine, sources),
            Wake::Stop => return,
        };
        if let Err(error) = done
            && !matches!(error, Error::Stopping)
        {
            tracing::error!(%error, "cannot record a change to a source");
        }
        wake = watcher.wait();
    }
}

/// Each cited file, in each checkout of its project.
fn sources(engine: &Engine) -> Result<BTreeMap<Source, Watched>> {
    let store = &engine.views.read().store;
    let machine = store.machine();
    let present: Vec<_> = machine.checkouts.iter().filter(|checkout| is_present(checkout)).collect();
    let mut sources = BTreeMap::new();
    for (cited, version) in store.cited_sources()? {
        for checkout in present.iter().filter(|checkout| checkout.project == cited.project) {
            let watched = Watched { root: checkout.root.clone(), version: version.clone() };
            sources.insert(Source { checkout: checkout.id, path: cited.path.clone() }, watched);
        }
    }
    Ok(sources)
}

fn record(engine: &Engine, sources: Vec<Source>) -> Result<()> {
    let mut changes = Vec::new();
    for source in sources {
        changes.extend(look_at(engine, source)?.map(|change| Submission::new(Command::RecordChange(change))));
    }
    engine.submit_all(&engine.own_call(), changes)?.into_iter().try_for_each(|answer| answer.map(drop))
}

fn look_at(engine: &Engine, source: Source) -> Result<Option<SourceChange>> {
    let store = &engine.views.read().store;
    let machine = store.machine();
    // A checkout that is gone says nothing of the learnings: it may be on a disk that is not mounted.
    let Some(checkout) = machine.checkouts.iter().find(|c| c.id == source.checkout && is_present(c)) else {
        return Ok(None);
    };
    let mut learnings = Vec::new();
    for learning in store.citing(checkout.project, &source.path) {
        let learning = learning?;
        let anchors =
            learning.anchors.iter().filter(|anchor| anchor.project == checkout.project && anchor.path == source.path);
        learnings.extend(
            anchors
                .map(|anchor| engine.inspector.freshness(&checkout.root, anchor))
                .max()
                .map(|worst| (learning.id, worst)),
        );
    }
    Ok(Some(SourceChange { content: Inspector::content(&checkout.root, &source.path), source, learnings }))
}
