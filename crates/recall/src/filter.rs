//! Which learnings a list or a search is narrowed to.

use tacit_index::Partition;
use tacit_knowledge::{
    Bank, Channel, Form, Freshness, Id, Kind, Label, Learning, Machine, ReachKind, Role, Scope, Status, Tier, Viewer,
};
use tacit_store::LearningSummary;

/// A field that is not set lets everything through.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub statuses: Vec<Status>,
    pub kind: Option<Kind>,
    pub form: Option<Form>,
    /// The path of the document that they were studied from.
    pub document: Option<String>,
    pub outdated: bool,
    pub freshness: Option<Freshness>,
    pub scope: Option<Scope>,
    pub tier: Option<Tier>,
    pub reach: Option<ReachKind>,
    pub bank: Option<Bank>,
    pub role: Option<Role>,
    pub channel: Option<Channel>,
    /// A project's name or id: those that came from it or are limited to it.
    pub project: Option<String>,
    /// Only those whose reach is not limited to another project.
    pub here: bool,
    /// Only a search goes by this. It leaves out what shares neither a word nor its meaning with the query.
    pub related_only: bool,
    /// Only a list goes by these two.
    pub ids: Option<Vec<Id>>,
    pub label: Option<Label>,
}

/// A filter in one place. Its tests are in the order of their cost.
pub struct BoundFilter<'a> {
    pub(crate) filter: &'a Filter,
    here: Option<Id>,
    projects: Option<Vec<Id>>,
}

impl Filter {
    /// `here` is the request's project. It fails with the name of a project that the viewer does not know.
    pub fn at(
        &self,
        viewer: &Viewer,
        machine: &Machine,
        here: Option<Id>,
    ) -> std::result::Result<BoundFilter<'_>, String> {
        let called = |name: &String| {
            let called = machine.all_projects().filter(|p| p.name == *name || p.id.to_string() == *name);
            let ids: Vec<Id> = called.map(|project| project.id).filter(|id| viewer.sees_project(Some(*id))).collect();
            if ids.is_empty() { Err(name.clone()) } else { Ok(ids) }
        };
        Ok(BoundFilter { filter: self, here, projects: self.project.as_ref().map(called).transpose()? })
    }

    fn is_of(&self, kind: Kind, tier: Tier, bank: &Bank) -> bool {
        self.kind.is_none_or(|wanted| wanted == kind)
            && self.tier.is_none_or(|wanted| wanted == tier)
            && self.bank.as_ref().is_none_or(|wanted| wanted == bank)
    }
}

impl BoundFilter<'_> {
    pub fn passes_partition(&self, partition: &Partition) -> bool {
        self.filter.is_of(partition.kind, partition.tier, &partition.bank)
    }

    pub fn passes_outline(&self, outline: &LearningSummary) -> bool {
        let is_related =
            |projects: &Vec<Id>| outline.origin.iter().chain(&outline.reach).any(|id| projects.contains(id));
        (self.filter.statuses.is_empty() || self.filter.statuses.contains(&outline.status))
            && self.filter.is_of(outline.kind, outline.tier, &outline.bank)
            && (outline.is_perishable || self.passes_freshness(Freshness::Fresh))
            && (!self.filter.here || outline.reach.is_none_or(|project| self.here == Some(project)))
            && self.projects.as_ref().is_none_or(is_related)
    }

    pub fn passes(&self, learning: &Learning) -> bool {
        let (filter, caller) = (self.filter, learning.origin.caller);
        self.passes_outline(&LearningSummary::of(learning))
            && filter.form.is_none_or(|form| form == learning.form)
            && filter.document.as_ref().is_none_or(|path| learning.passage().is_some_and(|own| own.path == *path))
            && filter.scope.is_none_or(|scope| scope == learning.scope())
            && filter.reach.is_none_or(|wanted| wanted == learning.reach.kind())
            && filter.role.is_none_or(|role| role == caller.role)
            && filter.channel.is_none_or(|channel| channel == caller.channel)
            && filter.label.as_ref().is_none_or(|label| learning.is_active() && learning.labels.contains(label))
    }

    pub fn asks_for_freshness(&self) -> bool {
        self.filter.outdated || self.filter.freshness.is_some()
    }

    pub fn passes_freshness(&self, freshness: Freshness) -> bool {
        (!self.filter.outdated || freshness.is_outdated())
            && self.filter.freshness.is_none_or(|wanted| wanted == freshness)
    }
}
