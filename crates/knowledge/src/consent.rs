//! The three switches, and what a person is shown before turning one on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Switch {
    Remember,
    Curate,
    Use,
}

impl Switch {
    pub const ALL: [Self; 3] = [Self::Remember, Self::Curate, Self::Use];

    /// What the switch will do, for a person to read.
    pub fn disclosure(self) -> &'static str {
        match self {
            Self::Remember => {
                "Tacit keeps what agents and tools report to it: that a tool ran, how it ended, and the details that \
                 were opted in, with secrets masked. It never keeps a transcript. All of it stays on this machine."
            }
            Self::Curate => {
                "The built-in assessor may read what was kept and propose learnings from it. It uses no language \
                 model and no network, so the evidence stays on this machine."
            }
            Self::Use => {
                "Tacit hands your rules and relevant learnings to agents that ask. An agent sends what it is given \
                 to its own model provider, and what was sent cannot be pulled back."
            }
        }
    }

    /// The substance of the disclosure. Consent is given to these terms, and lapses when they change.
    pub fn terms(self) -> &'static str {
        match self {
            Self::Remember => "kept on this machine",
            Self::Curate => "assessor: built-in; evidence goes nowhere",
            Self::Use => "handed to agents that ask",
        }
    }
}

/// The terms to which each switch was turned on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Consent(pub(crate) BTreeMap<Switch, String>);

impl Consent {
    pub fn allows(&self, switch: Switch) -> bool {
        self.0.get(&switch).is_some_and(|terms| terms == switch.terms())
    }

    pub fn require(&self, switch: Switch) -> Result<(), Refusal> {
        if self.allows(switch) { Ok(()) } else { Err(Refusal::NeedsConsent(switch)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn consent_to_other_terms_has_lapsed() {
        let given = |terms: &str| Consent(BTreeMap::from([(Switch::Curate, terms.to_owned())]));
        assert!(given(Switch::Curate.terms()).allows(Switch::Curate));
        assert!(!given("assessor: another").allows(Switch::Curate));
    }
}
