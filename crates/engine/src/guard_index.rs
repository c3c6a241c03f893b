//! Holds in memory what a call is checked against: the guards, and the sections that are about commands.

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use tacit_access::Result;
use tacit_documents::is_document;
use tacit_knowledge::Id;
use tacit_ledger::LedgerReader;
use tacit_recall::SectionIndex;
use tacit_recall::guards::GuardSet;
use tacit_shell::Line;
use tacit_store::Changes;

use crate::settings::PublishGuardWords;

/// Finds the guards that may apply to a call. Each rule is read from the view again before it stops anything.
pub struct GuardIndex {
    pub(crate) reader: LedgerReader,
    /// `None` on a server, whose hooks are on other machines.
    pub(crate) publish_words: Option<PublishGuardWords>,
    pub(crate) guards: Mutex<Arc<GuardSet>>,
    pub(crate) sections: Arc<RwLock<SectionIndex>>,
}

impl GuardIndex {
    pub(crate) fn guard_set(&self) -> Arc<GuardSet> {
        self.guards.lock().clone()
    }

    pub(crate) fn has_section_on(&self, project: Id, line: &Line) -> bool {
        self.sections.read().is_about(project, line)
    }

    pub(crate) fn load_guards_and_sections(&self) -> Result<()> {
        // Lock before reading the view, so that a concurrent commit is applied after this load.
        let (views, mut set) = (self.reader.views(), GuardSet::default());
        let mut held = self.guards.lock();
        for rule in views.store.active_rules() {
            let rule = rule?;
            set.update(rule.id, Some(&rule));
        }
        let mut sections = SectionIndex::default();
        for source in views.store.cited_sources()?.into_keys().filter(|source| is_document(source.path.as_ref())) {
            for passage in views.store.citing(source.project, &source.path) {
                let passage = passage?;
                sections.update(passage.id, Some(&passage));
            }
        }
        *self.sections.write() = sections;
        self.publish(&set);
        *held = Arc::new(set);
        Ok(())
    }

    /// It runs before the write is acknowledged, so a guard holds from the next call on.
    pub(crate) fn update_guards_and_sections(&self, changes: &Changes) {
        let (mut held, mut is_changed) = (self.guards.lock(), false);
        for (id, learning) in &changes.learnings {
            if held.has(*id) || learning.as_ref().is_some_and(|learning| !learning.guards.is_empty()) {
                is_changed |= Arc::make_mut(&mut held).update(*id, learning.as_ref());
            }
            is_changed |= self.sections.write().update(*id, learning.as_ref());
        }
        if is_changed {
            self.publish(&held);
        }
    }

    fn publish(&self, set: &GuardSet) {
        if let Some(publish) = &self.publish_words
            && let Err(error) = publish(&[set.certain_words(), self.sections.read().certain_words()].concat())
        {
            tracing::warn!(%error, "cannot write the guards' words, so hooks will ask about every call");
        }
    }
}
