//! Makes the copy of a lesson that may leave its owner.
//!
//! Invariant: the copy is built from named fields, never cloned, so a field that is added later stays behind.

use std::collections::BTreeMap;

use tacit_knowledge::limits::start_of;
use tacit_knowledge::{
    DetailFields, Evidence, Guard, Id, Learning, Lesson, Machine, Observation, SharedLearning, SharedObservation, Time,
    ToolClass, limits,
};
use tacit_redact::ProjectIdentifiers;

use crate::failure::{ANY_WORDS, ErrorLine};

const LONGEST_DETAIL: usize = 300;
/// Stands in a signature for a word that names something of the owner's.
const WITHHELD: &str = "<withheld>";
const DAY: i64 = 86_400_000_000;

pub struct Trimmer<'a> {
    pub machine: &'a Machine,
    /// The person's account on this machine.
    pub login: Option<&'a str>,
    pub home: Option<&'a std::path::Path>,
}

impl Trimmer<'_> {
    /// `seen` are the observations that it lists as evidence. The copy has no citations, grounds or digests yet.
    pub fn copy(&self, learning: &Learning, lesson: &Lesson, seen: &[Observation]) -> SharedLearning {
        let stays_home = learning.reach.project().is_some();
        let projects: Vec<Id> = seen.iter().filter_map(|seen| seen.project).chain(learning.origin.project).collect();
        let mut failed = seen.iter().filter_map(|seen| ErrorLine::of(seen.error.as_ref()?));
        let line = failed.find(|failure| failure.signature == lesson.signature).map(|failure| failure.line);
        let lesson = self.lesson(lesson, line.as_ref().unwrap_or(&lesson.error), &projects, stays_home);
        SharedLearning {
            text: self.words(&learning.text, &projects, stays_home),
            form: learning.form,
            reach: learning.reach.clone(),
            bank: learning.bank.clone(),
            witnesses: self.witnesses(&learning.weight.evidence, seen, &lesson),
            lesson,
            grounds: Vec::new(),
            labels: learning.labels.clone(),
            citations: Vec::new(),
            erasure_digests: Vec::new(),
        }
    }

    /// Trims a lesson of the details of `projects`, unless it `stays_home`. `line` is the error of its signature.
    pub fn lesson(&self, lesson: &Lesson, line: &str, projects: &[Id], stays_home: bool) -> Lesson {
        let words = |text: &String| self.words(text, projects, stays_home);
        let shown = self.words(line, projects, stays_home).to_lowercase();
        let is_shown = |word: &String| {
            word == "port" || word == ANY_WORDS || word.starts_with('<') || shown.contains(word.as_str())
        };
        let circumstances = |all: &BTreeMap<String, String>| all.iter().map(|(k, v)| (words(k), words(v))).collect();
        let steps: Vec<String> = if stays_home { &lesson.own_steps } else { &lesson.steps }.iter().map(words).collect();
        let is_in_steps = |job: &String| steps.iter().any(|step| step.starts_with(job));
        let detail = DetailFields {
            // A job may be one of the project's scripts.
            jobs: lesson.jobs().iter().filter(|job| stays_home || is_in_steps(job)).map(words).collect(),
            blamed: lesson.blamed().iter().map(words).collect(),
            covers_jobs: lesson.covers_jobs(),
            when: circumstances(lesson.when()),
            other_order: lesson.other_order().iter().map(words).collect(),
            other_when: circumstances(lesson.other_when()),
            drawn_from: Vec::new(),
        };
        Lesson {
            topic: lesson.topic,
            tool: words(&lesson.tool),
            version: lesson.version.as_ref().map(words),
            error: words(&lesson.error),
            signature: lesson.signature.iter().map(|w| if is_shown(w) { w.clone() } else { WITHHELD.into() }).collect(),
            own_steps: steps.clone(),
            steps: steps.clone(),
            cause: words(&lesson.cause),
            mechanism: words(&lesson.mechanism),
            aliases: Vec::new(),
            other_signatures: Vec::new(),
            detail: detail.into(),
            edition: lesson.edition,
        }
    }

    /// An observation keeps its tool, its ending and its day. Of its details it keeps only what `lesson` says already:
    /// the step that it was, or the line of the error.
    pub fn witnesses(&self, evidence: &[Evidence], seen: &[Observation], lesson: &Lesson) -> Vec<SharedObservation> {
        let witness = |evidence: &Evidence| {
            let seen = seen.iter().find(|seen| Some(seen.id) == evidence.observation())?;
            let words = |text: &str| start_of(&self.words(text, seen.project.as_slice(), false), LONGEST_DETAIL);
            let input = seen.input.as_deref().map(words).unwrap_or_default();
            let trimmed = Observation {
                id: seen.id,
                tool: words(&seen.tool),
                class: if seen.class == ToolClass::Feedback { ToolClass::Other } else { seen.class },
                ending: seen.ending,
                inferred: seen.inferred,
                at: Time(seen.at.day() * DAY),
                input: lesson.steps.iter().find(|step| input.contains(*step)).cloned(),
                error: seen.error.as_ref().map(|_| lesson.error.clone()).filter(|line| !line.is_empty()),
                ..Observation::default()
            };
            Some(SharedObservation { stance: evidence.stance, conversation: evidence.conversation()?, seen: trimmed })
        };
        evidence.iter().filter_map(witness).take(limits::PARTS).collect()
    }

    /// A learning's text as it may be read by those who work on the project `audience`, or on any.
    ///
    /// A person's own words lose only what belongs to this machine. What was drawn from observations is trimmed as a
    /// lesson is.
    pub fn text_for(&self, audience: Option<Id>, learning: &Learning, text: &str) -> String {
        let own = learning.reach.project().or(learning.origin.project);
        let text = self.without_machine(text, &Vec::from_iter(own.into_iter().chain(audience)));
        if learning.is_stated() { text } else { self.words(&text, own.as_slice(), own == audience) }
    }

    /// Whether the guard names nothing of this machine. It cannot be trimmed, since it would then no longer match.
    pub fn is_portable(&self, guard: &Guard, project: Option<Id>) -> bool {
        let text = guard.condition.to_string();
        self.without_machine(&text, project.as_slice()) == text
    }

    /// The text without the login, paths in a home, and the roots of these projects' checkouts.
    pub fn without_machine(&self, text: &str, projects: &[Id]) -> String {
        let checkouts = projects.iter().flat_map(|project| self.machine.checkouts_of(*project));
        let mut roots = Vec::from_iter(checkouts.map(|checkout| checkout.root.as_path()));
        // A worktree may lie inside another checkout.
        roots.sort_by_key(|root| std::cmp::Reverse(root.as_os_str().len()));
        ProjectIdentifiers { names: Vec::new(), roots, login: self.login }.scrub_machine(text, self.home)
    }

    /// A lesson that `stays_home` is only ever served in its project, and may name it.
    fn words(&self, text: &str, projects: &[Id], stays_home: bool) -> String {
        let projects = if stays_home { &[] } else { projects };
        let checkouts = projects.iter().flat_map(|project| self.machine.checkouts_of(*project));
        let names =
            projects.iter().filter_map(|project| self.machine.project(*project)).map(|project| project.name.as_str());
        let roots = checkouts.map(|checkout| checkout.root.as_path());
        ProjectIdentifiers { names: names.collect(), roots: roots.collect(), login: self.login }.scrub(text)
    }
}
