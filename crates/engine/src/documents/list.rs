//! Lists the documents that learnings were studied from.

use std::collections::BTreeMap;

use tacit_access::Result;
use tacit_documents::{Document, selection, studies};
use tacit_knowledge::{Checkout, Id, Machine};
use tacit_ledger::Call;

use crate::documents::Documents;

pub struct KnownDocument {
    pub project: Id,
    pub path: String,
    /// How many active learnings were studied from it.
    pub learnings: usize,
    pub is_studied: bool,
}

impl Documents {
    /// By project and path. Those that are left out of a study are listed even if they have no learnings.
    pub fn list(&self, call: &Call) -> Result<Vec<KnownDocument>> {
        call.caller.must_be_person("list the studied documents")?;
        let (views, machine) = (self.records.views(), self.records.machine());
        let left_out = machine.studies.iter().filter(|study| study.is_left_out);
        let mut counts =
            BTreeMap::from_iter(left_out.filter_map(|study| Some(((study.project, study.path.clone()?), 0))));
        for source in views.store.cited_sources()?.into_keys().filter(|source| Document::at(&source.path).is_some()) {
            for learning in views.store.citing(source.project, &source.path) {
                let learning = learning?;
                let is_from_it = learning.passage().is_some_and(|passage| passage.path == source.path);
                if is_from_it && call.caller.may_read(learning.stream) {
                    *counts.entry((source.project, source.path.clone())).or_default() += 1;
                }
            }
        }
        let known = |((project, path), learnings): ((Id, String), usize)| {
            let is_studied = machine.checkouts_of(project).any(|checkout| is_studied(&machine, checkout, &path));
            KnownDocument { project, path, learnings, is_studied }
        };
        Ok(counts.into_iter().map(known).collect())
    }
}

fn is_studied(machine: &Machine, checkout: &Checkout, path: &str) -> bool {
    let Some(document) = Document::at(path).filter(|_| checkout.root.join(path).exists()) else { return false };
    studies(machine, checkout)
        .any(|study| document.is_chosen_by(selection(study.path.as_deref())) && !machine.leaves_out(study, path))
}
