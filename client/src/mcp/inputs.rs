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
