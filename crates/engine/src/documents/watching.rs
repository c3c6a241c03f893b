//! Studies documents again when they change or appear, and waits out a Git operation first.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use tacit_access::{Error, LedgerError, Result};
use tacit_documents::{documents_of, folders_to_watch, sources_to_watch, studies};
use tacit_knowledge::{Checkout, Id, Machine};
use tacit_sources::{CheckoutRoot, WatchEvent, Watcher, WatcherHandle};

use crate::documents::Documents;

/// Longer than an editor takes to save, so that less of what is half typed is learned.
const QUIET: Duration = Duration::from_millis(400);

pub fn watcher() -> (Watcher, WatcherHandle) {
    Watcher::new(QUIET, |path| tacit_documents::is_document(path) || path.is_dir())
}

pub fn run(service: &Documents, mut watcher: Watcher) {
    let (mut folders, mut wake) = (HashMap::<Id, BTreeSet<String>>::new(), WatchEvent::Refresh);
    loop {
        let machine = service.records.machine();
        match wake {
            WatchEvent::Stop => return,
            WatchEvent::Refresh => {}
            WatchEvent::Settled(sources) => {
                for checkout in machine
                    .checkouts
                    .iter()
                    .filter(|checkout| sources.iter().any(|source| source.checkout == checkout.id))
                {
                    if CheckoutRoot::from(checkout).is_mid_operation() {
                        watcher
                            .put_off(sources.iter().filter(|source| source.checkout == checkout.id).take(1).cloned());
                        continue;
                    }
                    match study_again(service, &machine, checkout) {
                        Ok(found) => drop(folders.insert(checkout.id, found)),
                        Err(Error::Ledger(LedgerError::Stopping) | Error::Folder { .. }) => {}
                        Err(error) => tracing::error!(%error, "cannot study a changed document"),
                    }
                }
            }
        }
        watcher.watch(sources_to_watch(&machine, &folders));
        wake = watcher.wait();
    }
}

/// Returns the folders in which a change would matter.
fn study_again(service: &Documents, machine: &Machine, checkout: &Checkout) -> Result<BTreeSet<String>> {
    let (_pending, mut folders) = (service.restudies.begin(), BTreeSet::new());
    let place = service.places.place(&service.principal.own_call(), Some(&checkout.root))?;
    for study in studies(machine, checkout).filter(|_| place.project() == Some(checkout.project)) {
        let documents = documents_of(&checkout.into(), study.path.as_deref())?;
        service.read_documents(&place, study, &documents, &mut service.studied.lock())?;
        folders.extend(folders_to_watch(&checkout.root, study, &documents));
    }
    Ok(folders)
}
