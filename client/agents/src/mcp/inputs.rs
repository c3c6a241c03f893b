//! What the tools take. The comments here are the descriptions that a model reads.

use rmcp::schemars::{self, JsonSchema};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use tacit_api::v1;

#[derive(JsonSchema)]
pub struct In<T> {
    #[serde(flatten)]
    pub input: T,
    /// The absolute path of the folder being worked in, if it is not the one that the agent was started in.
    pub folder: Option<String>,
}

/// Models often send `null` for an argument that they mean to leave out.
impl<'de, T: DeserializeOwned> Deserialize<'de> for In<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut arguments = Map::deserialize(deserializer)?;
        arguments.retain(|_, value| !value.is_null());
        let folder = arguments.remove("folder").map(String::deserialize).transpose().map_err(Error::custom)?;
        Ok(Self { input: T::deserialize(Value::Object(arguments)).map_err(Error::custom)?, folder })
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Kind {
    Rule,
    Fact,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Scope {
    User,
    Org,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Reach {
    Everywhere,
    Project,
}

#[derive(Deserialize, JsonSchema)]
pub struct Recall {
    /// The task or question, in a sentence.
    pub query: String,
    /// The files in hand.
    #[serde(default)]
    pub files: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct LookUpError {
    /// The error's output, as it was printed.
    pub error: String,
    /// The command that failed.
    pub command: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct DeepSearch {
    /// A question, or an error's text.
    pub question: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct ShowMemory {
    /// Only what is about this. Leave it out to list everything.
    pub about: Option<String>,
    /// Only rules, or only facts.
    pub kind: Option<Kind>,
    /// One learning, with its evidence.
    pub id: Option<String>,
    /// Carries on a list where an earlier answer said so.
    pub page: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ShowUsed {
    /// The id in a "Knowledge used" note. Leave it out for the latest messages.
    pub receipt: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Remember {
    /// One point, in the user's words, that makes sense alone.
    pub text: String,
    /// A rule goes with every task, and a fact only when it is relevant. If unsure, a fact.
    pub kind: Kind,
    /// `org` only if the user asks to make it a standard of their organisation. Otherwise it is the user's.
    pub scope: Option<Scope>,
    /// Left out, it reaches this project. Give `everywhere` only if the user said so.
    pub reach: Option<Reach>,
}

#[derive(Deserialize, JsonSchema)]
pub struct KeepCorrection {
    /// The user's own words, copied from one of their last messages.
    pub quote: String,
    /// The rule, in one sentence that makes sense alone.
    pub text: String,
    /// Only those that would stop nothing but a breach of this rule.
    #[serde(default)]
    pub guards: Vec<Guard>,
    /// Left out, it reaches this project. Give `everywhere` only if the user said so.
    pub reach: Option<Reach>,
    /// The id of a rule or a reference that says this already, however it is worded.
    pub rule: Option<String>,
}

/// Give the fields of one sort of guard. A command is a program with the words and flags that must be among its
/// arguments, as in `git push --force`. Files are patterns as in .gitignore.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Guard {
    /// Stops this command.
    never: Option<String>,
    /// With `never`: only on this branch.
    on_branch: Option<String>,
    /// Stops edits of these files.
    never_edit: Option<Vec<String>>,
    /// Stops an edit that adds a match of this regular expression.
    never_write: Option<String>,
    /// With `never_write`: only in these files.
    in_files: Option<Vec<String>>,
    /// Stops this command until `require` or `require_change` is met.
    before: Option<String>,
    /// A command that must have passed since the last edit.
    require: Option<String>,
    /// Files of which one must have changed.
    require_change: Option<Vec<String>>,
    /// Gives the rule again, once, at this command.
    remind_at: Option<String>,
    /// The same, at an edit of these files.
    remind_at_files: Option<Vec<String>>,
    /// A command that must have passed since the last edit, before a turn ends.
    before_finishing: Option<String>,
}

impl From<Guard> for v1::Guard {
    fn from(guard: Guard) -> Self {
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        Self {
            never: given(guard.never),
            on_branch: given(guard.on_branch),
            never_edit: guard.never_edit.unwrap_or_default(),
            never_write: given(guard.never_write),
            in_files: guard.in_files.unwrap_or_default(),
            before: given(guard.before),
            require: given(guard.require),
            require_change: guard.require_change.unwrap_or_default(),
            remind_at: given(guard.remind_at),
            remind_at_files: guard.remind_at_files.unwrap_or_default(),
            before_finishing: given(guard.before_finishing),
            ..Self::default()
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct HandInLesson {
    /// What the next agent should know, in a sentence or two that make sense alone.
    pub text: String,
    /// The root cause.
    #[serde(default)]
    pub cause: String,
    /// Why the cure works.
    pub mechanism: String,
    /// The episode's id, if Tacit named one.
    pub episode: Option<String>,
    /// Without an episode: the error that it answers, as it was printed.
    pub error: Option<String>,
    /// The code that it rests on, each as PATH#SYMBOL, PATH:FIRST-LAST or PATH. The lesson goes stale when that changes.
    #[serde(default)]
    pub cites: Vec<String>,
    /// `org` if it is for the whole organisation. Otherwise it is the user's.
    pub scope: Option<Scope>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Change {
    /// The learning's id, as shown in square brackets.
    pub id: String,
    /// Makes a fact a rule, or a rule a fact.
    pub kind: Option<Kind>,
    /// Narrows it to this project, or widens it.
    pub reach: Option<Reach>,
    /// Narrows it to the paths of this project that match these patterns, which read as in .gitignore.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Its new wording.
    pub text: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Forget {
    /// The learning's id, as shown in square brackets.
    pub id: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Confirm {
    /// The learning's id, as shown in square brackets.
    pub id: String,
    /// What is true now. Leave it out if the learning still holds as it is worded.
    pub text: Option<String>,
    /// What it rests on now, if what it cited is gone: `path`, `path#Symbol` or `path:10-20`.
    pub cites: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Study {
    /// Files or folders in this project. Leave it out for its instruction files, READMEs and decision records.
    #[serde(default)]
    pub paths: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Publish {
    /// Rules or lessons that reach only this project, by the ids shown in square brackets.
    #[serde(default)]
    pub ids: Vec<String>,
    /// A new point, in one sentence that makes sense alone.
    pub text: Option<String>,
    /// With `text`: a rule says how to work, and a fact says how things are. Left out, its words decide.
    pub kind: Option<Kind>,
    /// Only if the user named one. Left out, it is the instruction file that the project has.
    pub file: Option<String>,
}

pub fn kind(kind: Option<Kind>) -> i32 {
    kind.map_or(v1::Kind::Unspecified, |kind| if kind == Kind::Rule { v1::Kind::Rule } else { v1::Kind::Fact }).into()
}

pub fn scope(scope: Option<Scope>) -> i32 {
    if matches!(scope, Some(Scope::Org)) { v1::Scope::Org } else { v1::Scope::User }.into()
}

pub fn reach(reach: Option<Reach>, paths: Vec<String>) -> Option<v1::Reach> {
    let kind = match reach {
        _ if !paths.is_empty() => v1::ReachKind::Paths,
        Some(Reach::Everywhere) => v1::ReachKind::Everywhere,
        Some(Reach::Project) => v1::ReachKind::Project,
        None => return None,
    };
    Some(v1::Reach { kind: kind.into(), project: None, paths })
}
