//! What happened, as a tool or an agent reported it.

use std::collections::BTreeMap;

use strum::{Display, EnumString};

use crate::{Bank, Id, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Ending {
    Succeeded,
    Failed,
    /// The agent did not say.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    pub id: Id,
    pub tool: String,
    pub ending: Ending,
    /// When it happened, which may be long before it was reported.
    pub at: Time,
    /// The caller's own id for the tool call.
    pub call: Option<String>,
    pub conversation: Option<String>,
    pub subagent: Option<String>,
    pub project: Option<Id>,
    pub checkout: Option<Id>,
    pub bank: Option<Bank>,
    pub input: Option<String>,
    pub error: Option<String>,
    pub note: Option<String>,
    pub attributes: BTreeMap<String, String>,
}
