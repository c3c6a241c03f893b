//! The three switches by which a person gives consent, and what they are shown before turning one on.
//!
//! Consent is given to **terms**: a short text from [`consent_terms`] that says where the data goes. If the terms
//! change, as they do for `curate` with another assessor or model, the switch counts as off.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::Refusal;
use crate::identity::consent_terms;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Switch {
    Remember,
    Curate,
    Use,
}

/// The assessor in use, as far as consent is concerned. An assessor reads what was kept and proposes learnings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssessorIdentity {
    BuiltIn,
    Outside { service: Service, model: Option<String> },
}

/// How an outside assessor is reached. A URL has its secrets masked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Service {
    OpenAi { url: String },
    Claude { program: String },
    Codex { program: String, url: Option<String> },
}

impl AssessorIdentity {
    /// The assessor's name in the configuration file.
    pub fn name(&self) -> &'static str {
        match self {
            Self::BuiltIn => "built-in",
            Self::Outside { service: Service::OpenAi { .. }, .. } => "openai",
            Self::Outside { service: Service::Claude { .. }, .. } => "claude",
            Self::Outside { service: Service::Codex { .. }, .. } => "codex",
        }
    }

    /// Where evidence goes, worded to fit the sentence in [`Switch::disclosure`]. `None` if it stays on this machine.
    pub fn destination(&self) -> Option<String> {
        let Self::Outside { service, model } = self else { return None };
        let model = model.as_ref().map(|model| format!(" (model {model})")).unwrap_or_default();
        Some(match service {
            Service::OpenAi { url } => format!("{url}{model}"),
            Service::Claude { program } => format!("the provider that {program} is logged in to{model}"),
            Service::Codex { program, url } => {
                let provider = url.as_deref().unwrap_or("OpenAI");
                format!("{provider}{model}, through {program}, which adds its own AGENTS.md,")
            }
        })
    }
}

impl Switch {
    pub const ALL: [Self; 3] = [Self::Remember, Self::Curate, Self::Use];

    /// What the switch will do, for a person to read.
    pub fn disclosure(self, assessor: &AssessorIdentity) -> String {
        match (self, assessor.destination()) {
            (Self::Remember, _) => {
                "Tacit keeps what agents and tools report to it, with secrets masked: of a shell, the \
                command, its folder in the project and its error lines; of an edit, the path; of other tools, only that they ran, unless they are \
                opted in (`tacit capture`). Of your messages it keeps only a sentence that sets a rule or states a fact, and tells you when it \
                does; and, of one that may be a correction, a mark without words by which to know it again. It never keeps a transcript. All of it stays on this machine."
                    .into()
            }
            (Self::Curate, None) => {
                "The built-in assessor may read what was kept and propose learnings from \
                it. It uses no language model and no network, so the evidence stays on this machine."
                    .into()
            }
            (Self::Curate, Some(destination)) => format!(
                "Beside the built-in assessor, the assessor `{}` may propose learnings. Tacit sends {destination} \
                 the commands, calls and error lines of each episode, with secrets masked, and for `tacit ask` the \
                 question and the learnings found. It sends nothing from a private project. What was sent cannot be \
                 pulled back.",
                assessor.name()
            ),
            (Self::Use, _) => {
                "Tacit hands your rules and relevant learnings to agents that ask, and tells them what the last \
                conversation on a branch left failing or uncommitted. An agent sends what it is given to its own model provider, and what was sent cannot be pulled back."
                    .into()
            }
        }
    }
}

/// The switches that were turned on, each with the terms that the person agreed to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Consent(pub(crate) BTreeMap<Switch, String>);

impl Consent {
    pub fn allows(&self, switch: Switch, assessor: &AssessorIdentity) -> bool {
        self.0.get(&switch) == Some(&consent_terms(switch, assessor))
    }

    /// Whether the switch was turned on, but its terms have changed since.
    pub fn has_lapsed(&self, switch: Switch, assessor: &AssessorIdentity) -> bool {
        self.0.contains_key(&switch) && !self.allows(switch, assessor)
    }

    /// For `remember` and `use`, whose terms do not depend on the assessor.
    pub fn require(&self, switch: Switch) -> Result<(), Refusal> {
        self.require_for(switch, &AssessorIdentity::BuiltIn)
    }

    pub fn require_for(&self, switch: Switch, assessor: &AssessorIdentity) -> Result<(), Refusal> {
        if self.allows(switch, assessor) { Ok(()) } else { Err(Refusal::NeedsConsent(switch)) }
    }
}
