//! The encodings of what is stored and later compared: topics, study keys, the terms of consent, and reviews' ids.
//!
//! Invariant: no value here ever changes. A forgotten or erased learning is kept out by its topic or key, and consent
//! holds only while its terms are equal. Some of the strings read like English or Rust, but none is made from a name in
//! the code or from words that a person is shown. Tested by `the_encodings_are_those_of_version_1`.

use std::collections::BTreeMap;

use crate::{
    AssessorIdentity, Bank, Digest, GuardFields, Id, Kind, Reach, RequestedChange, Review, ReviewKind, Revision,
    Service, Switch,
};

/// Where a lesson applies. The same key in another context gives another topic.
#[derive(Clone, Copy)]
pub struct TopicContext<'a> {
    pub bank: &'a Bank,
    /// The project that it is confined to.
    pub project: Option<Id>,
    pub version: Option<&'a str>,
}

/// The parts of a lesson that identify it, whatever its wording. They are hashed into its topic.
#[derive(Clone, Copy)]
pub enum TopicKey<'a> {
    /// These steps come before the retry.
    Steps {
        signature: &'a [String],
        steps: &'a [String],
    },
    /// `right` takes the place of `wrong`. Either may be empty.
    Change {
        signature: &'a [String],
        wrong: &'a str,
        right: &'a str,
    },
    /// A program is missing, and this one is there.
    Program {
        signature: &'a [String],
        right: &'a str,
    },
    /// Identifies a mistake by its cure, whatever its errors say.
    Cure(&'a [String]),
    Workflow {
        steps: &'a [String],
        when: &'a BTreeMap<String, String>,
    },
    TrackRecord {
        tool: &'a str,
        signature: &'a [String],
    },
    /// A language model's own words, in lower case.
    Note(&'a str),
}

impl TopicKey<'_> {
    pub fn topic(self, context: TopicContext) -> Digest {
        let (form, gist) = match self {
            Self::Steps { signature, steps } => ("fix", format!("{} {}", list(signature), steps.join("\n"))),
            Self::Change { signature, wrong: "", right } => ("fix", format!("{} add `{right}`", list(signature))),
            Self::Change { signature, wrong, right: "" } => ("fix", format!("{} leave out `{wrong}`", list(signature))),
            Self::Change { signature, wrong, right } => {
                ("fix", format!("{} use `{right}` instead of `{wrong}`", list(signature)))
            }
            Self::Program { signature, right } => ("fix", format!("{} {right}", list(signature))),
            Self::Cure(parts) => ("fix", format!("cure {}", list(parts))),
            Self::Workflow { steps, when } => {
                let pairs = when.iter().map(|(name, value)| format!("{}: {}", quoted(name), quoted(value)));
                ("workflow", format!("{} {{{}}}", list(steps), pairs.collect::<Vec<_>>().join(", ")))
            }
            Self::TrackRecord { tool, signature } => ("note", format!("{tool} {}", list(signature))),
            Self::Note(text) => ("note", text.into()),
        };
        let (project, version) = (optional(context.project), optional(context.version.map(quoted)));
        Digest::of(format!("{form} {} {project} {version} {gist}", context.bank.as_str()))
    }
}

pub fn handed_in_topic(project: Option<Id>, text: &str) -> Digest {
    Digest::of(format!("handed in {} {text}", optional(project)))
}

/// `cause` and `operation` are names of the taxonomy.
pub fn principle_topic(cause: &str, operation: &str, project: Option<Id>) -> Digest {
    Digest::of(format!("principle cause:{cause} operation:{operation} {}", optional(project)))
}

/// For the proposal that `choice` take the place of what a learning says.
pub fn shift_topic(learning: Id, choice: &str) -> Digest {
    Digest::of(format!("shift {learning} {choice}"))
}

/// A topic as a text, so that erasure can keep a keyed hash of it as it does of each wording.
pub fn topic_text(topic: Digest) -> String {
    format!("topic {}", Id(topic.0))
}

/// The text that identifies a passage under any heading and in any document.
pub fn passage_text(words: &str) -> String {
    format!("passage {words}")
}

/// Every possible [`passage_text`] of a studied learning. Any of its first colons may be where the headings end.
pub fn passage_texts(text: &str) -> impl Iterator<Item = String> {
    let starts = text.match_indices(": ").take(4).map(|(at, colon)| at + colon.len());
    [0].into_iter().chain(starts).map(|start| passage_text(&text[start..]))
}

/// The idempotency key of a call's next incident, from that of the one before. It shows that the two are of one call.
pub fn next_incident_key(earlier: Id) -> Id {
    Id::derive(&[b"next incident", &earlier.0])
}

pub fn study_key(project: Id, path: &str, reach: &Reach, text: &str) -> String {
    format!("study:{}", Id(Digest::of(format!("{project}\0{path}\0{}\0{text}", of_reach(reach))).0))
}

/// The key of the learning that was taken up from the published line with this id.
pub fn published_key(project: Id, line: &str) -> String {
    format!("published:{project}:{line}")
}

/// The line's id, if this is a [`published_key`] of the project.
pub fn published_line_of(project: Id, key: &str) -> Option<&str> {
    key.strip_prefix(&published_key(project, ""))
}

/// How a repository records what was written for a published line, so that a person's edit can be told from it.
pub fn published_mark(parts: &[impl AsRef<[u8]>]) -> String {
    Id::derive(&Vec::from_iter(parts.iter().map(AsRef::as_ref))).short()
}

/// What consent is given to. It lapses when they change.
pub fn consent_terms(switch: Switch, assessor: &AssessorIdentity) -> String {
    let (service, model) = match (switch, assessor) {
        (Switch::Remember, _) => return "kept on this machine".into(),
        (Switch::Use, _) => return "handed to agents that ask".into(),
        (Switch::Curate, AssessorIdentity::BuiltIn) => return "assessor: built-in; evidence goes nowhere".into(),
        (Switch::Curate, AssessorIdentity::Outside { service, model }) => (service, model),
    };
    let model = model.as_ref().map(|model| format!(" (model {model})")).unwrap_or_default();
    match service {
        Service::OpenAi { url } => format!("assessor: openai; evidence goes to {url}{model}"),
        Service::Claude { program } => {
            format!("assessor: claude; evidence goes to the provider that {program} is logged in to{model}")
        }
        Service::Codex { program, url } => format!(
            "assessor: codex; evidence goes to {}{model}, through {program}, which adds its own AGENTS.md,",
            url.as_deref().unwrap_or("OpenAI")
        ),
    }
}

/// The id covers the requested change, so a person cannot accept a different change from the one shown.
pub fn review_id(learning: Id, review: &Review) -> Id {
    let concern = match review.concern {
        ReviewKind::Proposal => "proposal",
        ReviewKind::Risk => "risk",
        ReviewKind::Harm => "harm",
        ReviewKind::Contradiction => "contradiction",
        ReviewKind::Twin => "twin",
        ReviewKind::Supersession => "supersession",
        ReviewKind::Outdated => "outdated",
        ReviewKind::Widening => "widening",
        ReviewKind::Feedback => "feedback",
        ReviewKind::Request => "request",
        ReviewKind::Instruction => "instruction",
        ReviewKind::Amendment => "amendment",
        ReviewKind::Published => "published",
    };
    let change = review.change.as_ref().map(|change| match change {
        RequestedChange::Forget => "Forget".into(),
        RequestedChange::Revise(revision) => format!("Revise({})", of_revision(revision)),
    });
    let question = format!("{concern} {} {}", optional(review.other), optional(change));
    Id::derive(&[&learning.0, question.as_bytes()])
}

fn of_revision(Revision { text, kind, reach, bank, at, guards }: &Revision) -> String {
    let of_guard = |guard: &crate::Guard| format!("{} {}", Id(guard.condition.id().0), guard.is_paused);
    let guards = guards.as_ref().map(|all| format!(", guards: {}", list(&Vec::from_iter(all.iter().map(of_guard)))));
    format!(
        "Revision {{ text: {}, kind: {}, reach: {}, bank: {}, at: {}{} }}",
        optional(text.as_deref().map(quoted)),
        optional(kind.map(|kind| if kind == Kind::Rule { "Rule" } else { "Fact" })),
        optional(reach.as_ref().map(of_reach)),
        optional(bank.as_ref().map(|bank| format!("Bank({})", quoted(bank.as_str())))),
        optional(at.map(|at| format!("Time({})", at.0))),
        guards.unwrap_or_default(),
    )
}

/// What a guard's count of stops is kept under.
pub fn guard_id(fields: &GuardFields) -> Digest {
    let lists = [
        ("never", fields.never.as_slice()),
        ("on_branch", fields.on_branch.as_slice()),
        ("never_edit", &fields.never_edit),
        ("never_write", fields.never_write.as_slice()),
        ("in_files", &fields.in_files),
        ("before", fields.before.as_slice()),
        ("require", fields.require.as_slice()),
        ("require_change", &fields.require_change),
        ("remind_at", fields.remind_at.as_slice()),
        ("remind_at_files", &fields.remind_at_files),
        ("before_finishing", fields.before_finishing.as_slice()),
    ];
    let set = lists.iter().filter(|(_, values)| !values.is_empty());
    Digest::of(set.map(|(name, values)| format!("{name} {} ", list(values))).collect::<String>())
}

fn of_reach(reach: &Reach) -> String {
    match reach {
        Reach::Everywhere => "Everywhere".into(),
        Reach::Project(project) => format!("Project({project})"),
        Reach::Paths(project, _) => format!("Paths({project}, Globs({}))", list(reach.patterns())),
        Reach::Bank => "Bank".into(),
    }
}

fn optional(value: Option<impl std::fmt::Display>) -> String {
    value.map_or("None".into(), |value| format!("Some({value})"))
}

fn list(texts: &[String]) -> String {
    format!("[{}]", texts.iter().map(|text| quoted(text)).collect::<Vec<_>>().join(", "))
}

/// Backslashes, double quotes, and characters that do not print by themselves are escaped.
fn quoted(text: &str) -> String {
    let escaped = |c: char| if c == '\'' { c.to_string() } else { c.escape_debug().to_string() };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests;
