//! The reads that callers can ask for.

use std::path::Path;

use tacit_classify::{CommandLine, Failure, Likeness, likeness};
use tacit_knowledge::{
    Bank, Channel, Id, Kind, Learning, Observation, Privacy, ReachKind, Receipt, Recorded, Refusal, Role, Scope,
    Status, Switch, Tier, Time,
};
use tacit_recall::{Edge, Match, Meaning, Recurrence, Request, Search};

use crate::engine::{new_id, now};
use crate::place::Place;
use crate::{Call, Checked, Context, Engine, Error, ModelState, Result};

/// Bytes of a query that are read. What a request is about is plain long before this.
const QUERY_BYTES: usize = 16 << 10;
/// A page ends once it has this many bytes of text, to stay under gRPC's usual 4 MiB.
const PAGE_BYTES: usize = 1 << 20;
/// Paths that are tested against a rule's patterns.
const MOST_PATHS: usize = 256;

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

pub struct Why {
    pub learning: Checked,
    /// Every event about it, oldest first.
    pub history: Vec<Recorded>,
    /// The observations that it lists as evidence, as far as the caller may see them here.
    pub observations: Vec<Observation>,
    pub edges: Vec<Edge>,
}

pub struct Question {
    pub query: String,
    pub bank: Option<String>,
    /// The files in hand.
    pub files: Vec<String>,
    pub budget: Option<usize>,
    /// Set when the query is an error's text: the command that failed, which may be empty.
    pub failed: Option<String>,
}

pub struct Summary {
    pub learnings: u64,
    pub rules: u64,
    /// Active learnings that are stale or withdrawn.
    pub outdated: u64,
    pub observations: u64,
    pub model: ModelState,
    pub curation: crate::CurationState,
    pub problems: Vec<String>,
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

    pub fn why(&self, call: &Call, folder: Option<&Path>, id: &str) -> Result<Why> {
        self.may_read_knowledge(call)?;
        let (place, learning) = (self.place(folder)?, self.find(call, id)?);
        let mut history = self.log.about(learning.id)?;
        history.retain(|event| call.caller.may_read(event.envelope.cursor.stream));
        if !self.may_show(call, &place, &learning) {
            return Err(Refusal::Unknown(id.into()).into());
        }
        let mut observations =
            self.observations(learning.weight.evidence.iter().filter_map(|evidence| evidence.observation()))?;
        // A fix travels without its evidence.
        observations.retain(|seen| call.caller.is_person() || seen.project == place.project());
        let (edges, _) = self.searching(call, &place, "", |search| search.edges(&learning))?;
        Ok(Why {
            learning: Checked::new(learning, &self.views.read().store, &self.viewpoint(&place))?,
            history,
            observations,
            edges,
        })
    }

    /// A person sees all of their memory. Nobody else sees what was learned in a private project from outside it.
    fn may_show(&self, call: &Call, place: &Place, learning: &Learning) -> bool {
        call.caller.is_person()
            || learning.origin.caller.is_person()
            || place.machine.may_cross(learning.origin.project, place.project())
    }

    pub(crate) fn observations(&self, ids: impl IntoIterator<Item = Id>) -> Result<Vec<Observation>> {
        let mut observations = Vec::new();
        for id in ids {
            observations.extend(self.log.about(id)?.into_iter().find_map(tacit_knowledge::Recorded::into_observation));
        }
        Ok(observations)
    }

    /// The best matches however weak, and the reasons why they may not be the best there are.
    pub fn search(
        &self,
        call: &Call,
        folder: Option<&Path>,
        query: &str,
        bank: Option<&str>,
        limit: usize,
    ) -> Result<(Vec<Checked>, Vec<String>)> {
        self.may_read_knowledge(call)?;
        let bank = bank.map(Bank::parse).transpose()?;
        self.searching(call, &self.place(folder)?, query, |search| search.best(bank.as_ref(), limit))
    }

    pub fn recall(&self, call: &Call, folder: Option<&Path>, question: Question) -> Result<(Context, Receipt)> {
        // Whoever asks, this is what an agent gets.
        self.machine().consent.require(Switch::Use)?;
        let place = self.place(folder)?;
        let failure = question
            .failed
            .as_ref()
            .map(|_| Failure::of(&question.query).ok_or(Refusal::Empty { what: "the error" }))
            .transpose()?;
        let request = Request {
            error: failure
                .as_ref()
                .map(|failure| self.recurrence(failure, &question.query, question.failed.as_deref()))
                .transpose()?,
            paths: paths_in_hand(&place, &question),
            bank: question.bank.as_deref().map(Bank::parse).transpose()?,
            budget: question.budget.unwrap_or(self.settings.budget),
        };
        let query = failure.as_ref().map_or(&question.query, |failure| &failure.line);
        let (context, mut notices) = match self.machine().privacy(place.project()) {
            Privacy::Off => (Context::default(), vec![Refusal::ProjectOff.to_string()]),
            _ => self.searching(call, &place, query, |search| search.context(request))?,
        };
        if !context.left_out.is_empty() {
            notices.push(format!("{} learning(s) did not fit the size budget", context.left_out.len()));
        }
        let ids = |learnings: &[Checked]| learnings.iter().map(|checked| checked.learning.id).collect();
        let receipt = Receipt {
            id: new_id(),
            at: now(),
            project: place.project(),
            banks: context.banks.clone(),
            rules: ids(&context.rules),
            references: ids(&context.references),
            outdated: ids(&context.outdated),
            left_out: context.left_out.clone(),
            notices,
        };
        self.receipts.keep(call.caller.user.id, receipt.clone());
        Ok((context, receipt))
    }

    /// The learnings whose error is this one, or one like it.
    pub(crate) fn recurrence(&self, failure: &Failure, output: &str, command: Option<&str>) -> Result<Recurrence> {
        let mut matches = Vec::new();
        for entry in self.views.read().store.signatures() {
            let (id, signature) = entry?;
            matches.extend(
                likeness(&failure.signature, &signature)
                    .map(|l| (id, if l == Likeness::Same { Match::Same } else { Match::Similar })),
            );
        }
        let version = tacit_curation::capture::version_in(output)
            .map(|(tool, version)| (tool.to_owned(), tacit_knowledge::minor_version(&version)));
        let program =
            command.map(|command| CommandLine::parse(command).program()).filter(|program| !program.is_empty());
        Ok(Recurrence { matches, version, program })
    }

    /// The caller's newest receipts whose ids start with `prefix`.
    pub fn receipts(&self, call: &Call, prefix: &str, limit: usize) -> Result<Vec<Receipt>> {
        self.may_read_knowledge(call)?;
        self.receipts.latest(call.caller.user.id, prefix.to_lowercase(), limit)
    }

    pub fn summary(&self, call: &Call, folder: Option<&Path>) -> Result<Summary> {
        let (place, model) = (self.place(folder)?, self.meaning.state());
        let mut problems = Vec::from_iter(model.problem.clone());
        if self.log.erasure_is_unfinished()? {
            problems.push("an erased text may still be on the disk; `tacit rebuild` finishes removing it".into());
        }
        problems.extend(self.receipts.problem());
        let curation = self.curation_state()?;
        problems.extend(curation.stopped.as_ref().map(|why| format!("learning has stopped: {why}")));
        let mut summary = Summary { learnings: 0, rules: 0, outdated: 0, observations: 0, model, curation, problems };

        let store = &self.views.read().store;
        for cursor in store.cursors()?.into_iter().filter(|cursor| call.caller.may_read(cursor.stream)) {
            let counts = store.counts(cursor.stream)?;
            summary.learnings += counts.learnings;
            summary.rules += counts.rules;
            summary.observations += counts.observations;
        }
        let viewpoint = self.viewpoint(&place);
        for id in store.perishable()? {
            if let Some(learning) = store.learning(id)?.filter(|learning| call.caller.may_read(learning.stream)) {
                summary.outdated += u64::from(Checked::new(learning, store, &viewpoint)?.freshness().is_outdated());
            }
        }
        Ok(summary)
    }

    /// The learning whose id starts with `prefix`.
    pub(crate) fn find(&self, call: &Call, prefix: &str) -> Result<Learning> {
        let prefix = prefix.trim().trim_matches(['[', ']']).to_lowercase();
        if prefix.is_empty() {
            return Err(Refusal::Empty { what: "the id" }.into());
        }
        let store = &self.views.read().store;
        let readable =
            store.with_prefix(&prefix).filter(|l| l.as_ref().map_or(true, |l| call.caller.may_read(l.stream)));
        let mut found = readable.take(5).collect::<tacit_store::Result<Vec<_>>>()?;
        match found.len() {
            0 => Err(Refusal::Unknown(prefix).into()),
            1 => Ok(found.remove(0)),
            _ => Err(Error::Ambiguous { prefix, ids: found.iter().map(|learning| learning.id).collect() }),
        }
    }

    /// A person needs no switch to see their own memory. Showing it to anyone else is `use`.
    pub(crate) fn may_read_knowledge(&self, call: &Call) -> Result<()> {
        if call.caller.is_person() { Ok(()) } else { Ok(self.machine().consent.require(Switch::Use)?) }
    }

    fn projects_called(&self, name: &str) -> Result<Vec<Id>> {
        let machine = self.machine();
        let called = machine.projects.values().filter(|project| project.name == name || project.id.to_string() == name);
        Some(called.map(|project| project.id).collect::<Vec<_>>())
            .filter(|ids| !ids.is_empty())
            .ok_or_else(|| Error::UnknownProject(name.into()))
    }

    pub(crate) fn searching<T>(
        &self,
        call: &Call,
        place: &Place,
        query: &str,
        run: impl FnOnce(&Search) -> tacit_recall::Result<T>,
    ) -> Result<(T, Vec<String>)> {
        let query = &query[..query.floor_char_boundary(QUERY_BYTES)];
        let understood = self.meaning.of_query(query);
        let views = self.views.read();
        let search = Search {
            store: &views.store,
            index: &views.index,
            caller: &call.caller,
            viewpoint: &self.viewpoint(place),
            query,
            meaning: understood.vector.as_ref().map(|(space, query)| Meaning { vectors: &space.vectors, query }),
        };
        Ok((run(&search)?, understood.notices))
    }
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

/// The current folder, the files that the caller named, and the words of the query that look like paths.
fn paths_in_hand(place: &Place, question: &Question) -> Vec<String> {
    let query = &question.query[..question.query.floor_char_boundary(QUERY_BYTES)];
    let words =
        query.split(|c: char| c.is_whitespace() || "`'\"()[],:;@?".contains(c)).map(|word| word.trim_end_matches('.'));
    let mentioned: Vec<&str> = words.filter(|word| word.contains(['/', '.'])).take(MOST_PATHS).collect();
    let named = question.files.iter().map(String::as_str).take(MOST_PATHS);
    let from_here =
        ["."].into_iter().chain(named).chain(mentioned.iter().copied()).filter_map(|path| place.path_from_root(path));
    // People write paths from the root too, wherever they are.
    from_here.chain(mentioned.iter().map(|path| path.to_string())).collect()
}
