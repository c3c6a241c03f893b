//! The engine's part in a team: following its streams, sending it commands, sharing with it, and on its server,
//! taking in what laptops send.

mod follow;
mod letter;
mod receive;
mod relay;
mod share;
mod vetting;

use tacit_knowledge::{Bank, Command, Contribution, Id, Machine, Membership, Privacy, Seat, Time};
use tacit_ledger::{Submission, now};

pub(crate) use self::relay::Relay;
pub use self::relay::Reply;
pub(crate) use self::share::Sharer;
pub(crate) use self::vetting::{is_sound, vet_shared};
use crate::{Call, Engine, Result};

/// How an engine's user stands in their team.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Team {
    pub seat: Seat,
    pub contribution: Contribution,
    /// On a laptop. It is by the wall clock, which runs on while the laptop sleeps.
    pub lease_until: Option<Time>,
}

impl Engine {
    pub fn set_team(&self, team: Option<Team>) {
        let contribution = |team: &Option<Team>| team.as_ref().map(|team| team.contribution.clone());
        let earlier = std::mem::replace(&mut *self.team.write(), team.clone());
        if contribution(&earlier) != contribution(&team) {
            self.share_anew();
        }
    }

    pub fn seat(&self) -> Option<Seat> {
        let team = self.team.read();
        let Team { seat, lease_until, .. } = team.as_ref()?;
        Some(Seat { is_lapsed: lease_until.is_some_and(|until| until <= now()), ..*seat })
    }

    /// Records a person's choice of a team and of what goes to it, or that they have left.
    pub fn set_membership(&self, call: &Call, membership: Option<Membership>) -> Result<()> {
        let contribution = membership.as_ref().map(|membership| membership.contribution.clone()).unwrap_or_default();
        self.submit(call, Submission::new(Command::SetMembership(membership)))?;
        self.team.write().iter_mut().for_each(|team| team.contribution = contribution.clone());
        self.sharer.start_over();
        self.relay.withdraw_outcomes()
    }

    pub(crate) fn contributes_anything(&self) -> bool {
        self.team.read().as_ref().is_some_and(|team| team.contribution != Contribution::default())
    }

    /// Whether what is learned in a project, or for a bank, may go to the team. From a private project nothing does.
    pub(crate) fn contributes(&self, machine: &Machine, project: Option<Id>, bank: Option<&Bank>) -> bool {
        let is_chosen = |team: &Team| match bank {
            Some(bank) => team.contribution.covers(project, bank),
            None => team.contribution.covers_project(project),
        };
        machine.privacy(project) == Privacy::On && self.team.read().as_ref().is_some_and(is_chosen)
    }
}
