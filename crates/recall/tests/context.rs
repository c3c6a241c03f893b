//! What a request is given, from real views in a temporary folder. There is no model, so matches are by keyword.

#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;

use parking_lot::RwLock;
use tacit_index::Index;
use tacit_knowledge::{
    Anchor, AnchorKind, AnchorPart, Bank, Caller, Channel, Citation, Cursor, Envelope, Event, Form, Freshness, Globs,
    Id, Kind, LearningEvent, Omission, Privacy, Reach, Remembered, RequestSketch, Role, Status, StreamId, Time, User,
    Viewer,
};
use tacit_language::RequestShape;
use tacit_recall::{
    CheckedLearning, ClaimCache, Context, LocalEnvironment, QueryKind, Request, RequestEnvironment, Search, Task,
};
use tacit_store::Store;

const USER: User = User { org: Id([1; 16]), id: Id([2; 16]) };
const OWN: StreamId = StreamId::User(USER);
const ORG: StreamId = StreamId::Org(USER.org);
const HERE: Id = Id([3; 16]);
const ELSEWHERE: Id = Id([4; 16]);

/// The views, and the circumstances of the next request, which is made in the project `HERE`.
struct Memory {
    store: Store,
    index: Index,
    events: u64,
    paths: Vec<String>,
    budget: usize,
    /// The freshness of every anchor.
    freshness: Freshness,
    _folder: tempfile::TempDir,
}

impl Memory {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder.path().join("store"), 1 << 20).unwrap();
        let index = Index::open(&folder.path().join("index")).unwrap();
        Self {
            store,
            index,
            events: 0,
            paths: Vec::new(),
            budget: 10_000,
            freshness: Freshness::Fresh,
            _folder: folder,
        }
    }

    fn apply(&mut self, stream: StreamId, role: Role, id: Id, event: LearningEvent) {
        self.events += 1;
        let cursor = Cursor { stream, epoch: 1, position: self.events };
        let (caller, time) = (Caller::new(USER, role, Channel::Cli), Time(self.events as i64));
        let envelope = Envelope { cursor, id, request: id, action: None, caller, time, subjects: vec![id] };
        let mut draft = self.store.draft();
        draft.apply(&envelope, Some(&Event::Learning(id, event))).unwrap();
        let changes = draft.commit().unwrap();
        self.index.update(&changes.learnings, self.store.cursors().unwrap()).unwrap();
    }

    fn add(&mut self, stream: StreamId, role: Role, kind: Kind, reach: Reach, text: &str) -> Id {
        let (id, text, at) = (Id::derive(&[&self.events.to_le_bytes()]), text.into(), Time(self.events as i64));
        let (form, status, bank) = (Form::Note, Status::Active, Bank::general());
        let new = Remembered { key: None, text, kind, form, status, reach, bank, project: None, at };
        self.apply(stream, role, id, LearningEvent::Remembered(Box::new(new)));
        id
    }

    fn rule(&mut self, text: &str) -> Id {
        self.add(OWN, Role::Person, Kind::Rule, Reach::Everywhere, text)
    }

    fn fact(&mut self, text: &str) -> Id {
        self.add(OWN, Role::Person, Kind::Fact, Reach::Everywhere, text)
    }

    fn cite(&mut self, id: Id, path: &str) {
        let (path, part, accepted) = (path.into(), AnchorPart::File, Vec::new());
        let anchor =
            Anchor { project: HERE, path, part, kind: AnchorKind::Cited, accepted, commit: None, branch: None };
        let added = vec![Citation { anchor, text: String::new(), partial: false }];
        self.apply(OWN, Role::Person, id, LearningEvent::Cited { added, dropped: Vec::new() });
    }

    fn recall(&self, query: &str) -> Context {
        let (person, freshness) = (Caller::new(USER, Role::Person, Channel::Cli), self.freshness);
        let environment = RequestEnvironment {
            viewer: Viewer::new(person, self.store.machine(), Some(HERE), Privacy::On).for_agent(),
            user: USER,
            project: Some(HERE),
            standing: Box::new(move |_| freshness.into()),
            is_unmerged: Box::new(|_| false),
            is_unfit: Box::new(|_| false),
            has_left: Box::new(|_, _| false),
        };
        let search = Search {
            store: &self.store,
            index: &self.index,
            claim_sets: &ClaimCache::default(),
            set_aside: &BTreeSet::new(),
            environment: &environment,
            sections: &RwLock::default(),
            query,
            gist: query,
            shape: RequestShape::Task,
            sketch: RequestSketch { method: 0, bits: 0 },
            meaning: None,
            reader: None,
            period: None,
            enough_at: None,
        };
        let request = Request {
            paths: self.paths.clone(),
            bank: None,
            tool_banks: Vec::new(),
            local: LocalEnvironment { has_file: &|_| None, pinned: &|_| Vec::new(), named: Vec::new() },
            budget: self.budget,
            size_of: str::len,
            sought: QueryKind::Task(Task {
                shape: RequestShape::Task,
                activity: None,
                opens: false,
                is_only_about_time: false,
            }),
            opens: false,
            unfinished: Vec::new(),
            is_trial: false,
            touched: Vec::new(),
            command: None,
            given: None,
            loads: &|_| false,
            loads_line: &|_| false,
            offers_skill: &|_| false,
            section_at: &|_, _| None,
            explain: None,
        };
        search.context(request).unwrap()
    }
}

fn ids(given: &[CheckedLearning]) -> Vec<Id> {
    given.iter().map(|checked| checked.learning.id).collect()
}

#[test]
fn a_fact_is_given_only_when_it_is_relevant_and_active() {
    let mut memory = Memory::new();
    let fact = memory.fact("The invoice exporter runs at night.");
    assert_eq!(ids(&memory.recall("invoice exporter").references), [fact]);
    assert_eq!(memory.recall("button colour").text, "");

    memory.apply(OWN, Role::Person, fact, LearningEvent::StatusChanged(Status::Forgotten));
    assert_eq!(memory.recall("invoice exporter").text, "");
}

#[test]
fn a_rule_is_given_only_within_its_reach() {
    let mut memory = Memory::new();
    let mut rule = |reach, text| memory.add(OWN, Role::Person, Kind::Rule, reach, text);
    let here = rule(Reach::Project(HERE), "Sign every commit.");
    let for_sql = rule(Reach::Paths(HERE, Globs::parse(vec!["*.sql".into()]).unwrap()), "Name each index.");
    rule(Reach::Project(ELSEWHERE), "Answer in French.");
    assert_eq!(ids(&memory.recall("anything").rules), [here]);

    memory.paths = vec!["db/001.sql".into()];
    assert_eq!(BTreeSet::from_iter(ids(&memory.recall("anything").rules)), BTreeSet::from([here, for_sql]));
}

#[test]
fn nothing_comes_from_another_project_or_another_user() {
    let mut memory = Memory::new();
    let stranger = StreamId::User(User { id: Id([9; 16]), ..USER });
    memory.add(OWN, Role::Person, Kind::Fact, Reach::Project(ELSEWHERE), "The invoice exporter runs at night.");
    memory.add(stranger, Role::Person, Kind::Fact, Reach::Everywhere, "The invoice exporter is slow.");
    memory.add(stranger, Role::Person, Kind::Rule, Reach::Everywhere, "Answer in French.");
    assert_eq!(memory.recall("invoice exporter").text, "");
}

#[test]
fn a_standard_comes_first_and_the_preference_that_it_overrules_says_so() {
    let mut memory = Memory::new();
    let preference = memory.rule("Indent with 4 spaces");
    let standard = memory.add(ORG, Role::Person, Kind::Rule, Reach::Everywhere, "Use tabs");
    let context = memory.recall("anything");
    assert_eq!(ids(&context.rules), [standard, preference]);
    assert!(context.text.contains(&format!("conflicts with the standard [{}]", standard.short())), "{}", context.text);
}

#[test]
fn know_how_that_contradicts_a_rule_is_withheld() {
    let mut memory = Memory::new();
    let advice = "Run npm install to fix the missing module";
    let fact = memory.add(OWN, Role::Agent, Kind::Fact, Reach::Everywhere, advice);
    assert_eq!(ids(&memory.recall("missing module").references), [fact]);

    let rule = memory.rule("Always use pnpm");
    let context = memory.recall("missing module");
    assert!(context.references.is_empty());
    let withheld = Vec::from_iter(context.withheld().iter().map(|one| (one.id, one.why, one.in_favour_of)));
    assert_eq!(withheld, [(fact, Omission::Contradicted, Some(rule))]);
}

#[test]
fn an_outdated_fact_is_listed_apart_and_an_outdated_rule_still_applies() {
    let mut memory = Memory::new();
    let (fact, rule) = (memory.fact("The invoice exporter runs at night."), memory.rule("Sign every commit."));
    memory.cite(fact, "exporter.rs");
    memory.cite(rule, "policy.md");
    assert_eq!(ids(&memory.recall("invoice exporter").references), [fact]);

    memory.freshness = Freshness::Stale;
    let context = memory.recall("invoice exporter");
    assert_eq!(
        (ids(&context.rules), ids(&context.references), ids(&context.outdated)),
        (vec![rule], vec![], vec![fact])
    );
    assert!(context.text.contains("exporter.rs has changed"), "{}", context.text);
    assert!(context.text.contains("still applies, but policy.md has changed"), "{}", context.text);
}

#[test]
fn a_small_budget_keeps_the_rules_and_says_what_was_left_out() {
    let mut memory = Memory::new();
    let (fact, rule) = (memory.fact("The invoice exporter runs at night."), memory.rule("Sign every commit."));
    memory.budget = 200;
    let context = memory.recall("invoice exporter");
    assert_eq!(ids(&context.rules), [rule]);
    assert_eq!(context.left_out, [fact]);
    assert!(context.text.len() <= 200 && context.text.contains("0 rule(s), 1 reference(s)"), "{}", context.text);
}
