//! Lists learnings, a page at a time.

use crate::place::Place;
use crate::{Call, Checked, Engine, Error, Result};
use std::path::Path;
use tacit_knowledge::{Bank, Channel, Id, Kind, Learning, ReachKind, Role, Scope, Status, Tier, Time};

/// A page ends once it has this many bytes of text, to stay under gRPC's usual 4 MiB.
const PAGE_BYTES: usize = 1 << 20;

/// Which learnings to list. A field that is not set lets everything through.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub statuses: Vec<Status>,
    pub kind: Option<Kind>,
    pub outdated: bool,
    pub scope: Option<Scope>,
    pub tier: Option<Tier>,
    pub reach: Option<ReachKind>,
    pub bank: Option<String>,
    pub role: Option<Role>,
    pub channel: Option<Channel>,
    /// A project's name or id: those that came from it or are limited to it.
    pub project: Option<String>,
    /// Only those whose reach is not limited to another project.
    pub here: bool,
}

pub struct Page {
    pub learnings: Vec<Checked>,
    /// Where the next page starts, if there is one.
    pub next: Option<(Time, Id)>,
}

impl Filter {
    fn passes(&self, learning: &Learning, place: &Place) -> bool {
        self.statuses.contains(&learning.status)
            && self.kind.is_none_or(|kind| kind == learning.kind)
            && self.scope.is_none_or(|scope| scope == learning.scope())
            && self.tier.is_none_or(|tier| tier == learning.tier())
            && self.reach.is_none_or(|wanted| wanted == learning.reach.kind())
            && self.role.is_none_or(|role| role == learning.origin.caller.role)
            && self.channel.is_none_or(|channel| channel == learning.origin.caller.channel)
            && (!self.here || learning.reach.project().is_none_or(|project| place.project() == Some(project)))
    }
}

impl Engine {
    pub fn list(
        &self,
        call: &Call,
        folder: Option<&Path>,
        filter: &Filter,
        after: Option<(Time, Id)>,
        size: usize,
    ) -> Result<Page> {
        self.may_read_knowledge(call)?;
        let place = self.place(folder)?;
        let bank = filter.bank.as_deref().map(Bank::parse).transpose()?;
        let projects = filter.project.as_deref().map(|name| self.projects_called(name)).transpose()?;
        let passes = |learning: &Learning| {
            let related = [learning.origin.project, learning.reach.project()];
            call.caller.may_read(learning.stream)
                && self.may_show(call, &place, learning)
                && filter.passes(learning, &place)
                && bank.as_ref().is_none_or(|bank| *bank == learning.bank)
                && projects.as_ref().is_none_or(|projects| related.iter().flatten().any(|id| projects.contains(id)))
        };

        let store = &self.views.read().store;
        let (mut page, mut bytes) = (Page { learnings: Vec::new(), next: None }, 0);
        for learning in store.in_order(after) {
            let Some(learning) = Some(learning?).filter(passes) else { continue };
            let checked = Checked::new(learning, store, &self.viewpoint(&place))?;
            if filter.outdated && !checked.freshness().is_outdated() {
                continue;
            }
            if page.learnings.len() >= size || bytes >= PAGE_BYTES {
                page.next = page.learnings.last().map(|last| (last.learning.created, last.learning.id));
                break;
            }
            bytes += checked.learning.text.len() + 256 * checked.anchors.len();
            page.learnings.push(checked);
        }
        Ok(page)
    }

    fn projects_called(&self, name: &str) -> Result<Vec<Id>> {
        let machine = self.machine();
        let called = machine.projects.values().filter(|project| project.name == name || project.id.to_string() == name);
        Some(called.map(|project| project.id).collect::<Vec<_>>())
            .filter(|ids| !ids.is_empty())
            .ok_or_else(|| Error::UnknownProject(name.into()))
    }
}
