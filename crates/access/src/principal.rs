//! The user that every call is made for, and their membership of a team.

use parking_lot::RwLock;
use tacit_curation::trim::Trimmer;
use tacit_knowledge::{Bank, Caller, Channel, Contribution, Id, Machine, MemberAccess, Privacy, Role, Time, User};
use tacit_ledger::{Call, now};

/// What a user may do in their team, and what they have chosen to contribute to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TeamStanding {
    pub member_access: MemberAccess,
    pub contribution: Contribution,
    /// When a laptop's right to its copy of the team's data ends. This is wall-clock time, so sleep counts too.
    pub lease_until: Option<Time>,
}

/// The user that an engine works for.
pub struct Principal {
    pub user: User,
    /// On a server, other nodes may append to the log, and no request's folder is on this machine.
    pub is_on_server: bool,
    team: RwLock<Option<TeamStanding>>,
}

impl Principal {
    pub fn new(user: User, is_on_server: bool) -> Self {
        Self { user, is_on_server, team: RwLock::default() }
    }

    /// The user as a caller, with their current access to the team.
    pub fn caller(&self, role: Role, channel: Channel) -> Caller {
        Caller { member_access: self.member_access(), ..Caller::new(self.user, role, channel) }
    }

    /// The call for work that the daemon does by itself.
    pub fn own_call(&self) -> Call {
        Call::new(self.caller(Role::Tool, Channel::Daemon))
    }

    pub fn assessor_call(&self) -> Call {
        Call::new(Caller { role: Role::Assessor, ..self.own_call().caller })
    }

    /// Sets the user's standing in their team. Returns whether that changed what they contribute.
    pub fn replace_team(&self, team: Option<TeamStanding>) -> bool {
        let contribution = |team: &Option<TeamStanding>| team.as_ref().map(|team| team.contribution.clone());
        let earlier = std::mem::replace(&mut *self.team.write(), team.clone());
        contribution(&earlier) != contribution(&team)
    }

    pub fn set_contribution(&self, contribution: Contribution) {
        if let Some(team) = &mut *self.team.write() {
            team.contribution = contribution;
        }
    }

    pub fn member_access(&self) -> Option<MemberAccess> {
        let team = self.team.read();
        let TeamStanding { member_access, lease_until, .. } = team.as_ref()?;
        Some(MemberAccess { is_lapsed: lease_until.is_some_and(|until| until <= now()), ..*member_access })
    }

    pub fn contributes_anything(&self) -> bool {
        self.team.read().as_ref().is_some_and(|team| team.contribution != Contribution::default())
    }

    /// Whether what is learned in a project, or for a bank, may go to the team. Nothing from a private project may.
    pub fn contributes(&self, machine: &Machine, project: Option<Id>, bank: Option<&Bank>) -> bool {
        let is_chosen = |team: &TeamStanding| match bank {
            Some(bank) => team.contribution.covers(project, bank),
            None => team.contribution.covers_project(project),
        };
        machine.privacy(project) == Privacy::On && self.team.read().as_ref().is_some_and(is_chosen)
    }

    /// Runs `work` with a trimmer, which removes personal details from a lesson before it is shared.
    pub fn with_trimmer<T>(&self, machine: &Machine, work: impl FnOnce(Trimmer) -> T) -> T {
        let login = std::env::var("USER").ok().filter(|_| !self.is_on_server);
        let home = std::env::home_dir().filter(|_| !self.is_on_server);
        work(Trimmer { machine, login: login.as_deref(), home: home.as_deref() })
    }
}
