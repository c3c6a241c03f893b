//! One organisation on a node. Its roster is always in memory, and its engines are open only while it is in use.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use tacit_engine::{Call, Engine, RunningEngine, TeamStanding, now};
use tacit_knowledge::{
    AssessorIdentity, Caller, Channel, Digest, Id, Refusal, Role, Roster, RosterEvent, Switch, User,
};
use tacit_ledger::RosterLedger;
use tacit_log::Log;
use tokio::sync::watch;

use super::{AuthenticatedMember, Node};
use crate::{Error, Result};

pub struct Tenant {
    pub org: Id,
    pub log: Arc<Log>,
    pub changed: watch::Sender<()>,
    roster: RosterLedger,
    limiter: Mutex<Option<(u32, DefaultDirectRateLimiter)>>,
    open: Mutex<Option<OpenEngines>>,
}

struct OpenEngines {
    /// Declared first, so that these are dropped before `running` stops its threads.
    members: HashMap<Id, Arc<Engine>>,
    running: RunningEngine,
    used: Instant,
}

impl Tenant {
    pub fn new(org: Id, log: Arc<Log>) -> Self {
        let (roster, (limiter, open)) = (RosterLedger::new(org, log.clone()), Default::default());
        Self { org, log, changed: watch::Sender::new(()), roster, limiter, open }
    }

    pub fn authenticate(self: &Arc<Self>, hash: Digest) -> Result<AuthenticatedMember> {
        let authenticated = self.read_roster(|roster| {
            let (token, member) = roster.holder(hash, now())?;
            Some(AuthenticatedMember {
                tenant: self.clone(),
                token: token.clone(),
                member: member.clone(),
                member_access: roster.member_access(self.org, member),
                organisation: roster.name.clone(),
                policy: roster.policy,
                allowance: roster.allowance,
            })
        })?;
        authenticated.ok_or(Error::BadToken)
    }

    pub fn read_roster<T>(&self, read: impl FnOnce(&Roster) -> T) -> Result<T> {
        Ok(self.roster.read(read).map_err(tacit_engine::Error::from)?)
    }

    /// `by` is a member's id, or the organisation's id if the server's operator makes the change.
    pub fn change(
        &self,
        by: Id,
        decide: impl Fn(&Roster) -> std::result::Result<Vec<RosterEvent>, Refusal>,
    ) -> Result<()> {
        let caller = Caller::new(User { org: self.org, id: by }, Role::Person, Channel::Api);
        Ok(self.roster.change(caller, decide).map_err(tacit_engine::Error::from)?)
    }

    /// Enforces a limit of `most` calls a second, and allows bursts of twice that number.
    pub fn count_call(&self, most: u32) -> Result<()> {
        let (mut limiter, rate) = (self.limiter.lock(), NonZeroU32::new(most).unwrap_or(NonZeroU32::MIN));
        limiter.take_if(|(made_for, _)| *made_for != most);
        let quota = Quota::per_second(rate).allow_burst(rate.saturating_add(rate.get()));
        let (_, limiter) = limiter.get_or_insert_with(|| (most, RateLimiter::direct(quota)));
        limiter.check().map_err(|_| Error::RateLimited(most))
    }

    /// The engine of a member, or of the organisation itself. It opens the organisation's views if they are closed.
    pub fn engine(&self, node: &Node, user: User) -> Result<Arc<Engine>> {
        let mut open = self.open.lock();
        let open = match &mut *open {
            Some(open) => open,
            None => {
                let folder = node.logs.folder_of(self.org);
                let running = RunningEngine::start_organisation(&node.home, self.org, self.log.clone(), folder)?;
                open.insert(OpenEngines { members: HashMap::new(), running, used: Instant::now() })
            }
        };
        open.used = Instant::now();
        if user == open.running.engine.user() {
            return Ok(open.running.engine.clone());
        }
        if let Some(engine) = open.members.get(&user.id) {
            return Ok(engine.clone());
        }
        let engine = open.running.engine.for_member(user)?;
        open.members.insert(user.id, engine.clone());
        Ok(engine)
    }

    /// Turns on the organisation's switches, for the built-in assessor. A member consents through their tokens' scopes.
    pub fn grant_all_consent(&self, node: &Node) -> Result<()> {
        let engine = self.engine(node, User::organisation(self.org))?;
        let call = Call::new(engine.caller(Role::Person, Channel::Daemon));
        for switch in Switch::ALL {
            let terms = tacit_knowledge::identity::consent_terms(switch, &AssessorIdentity::BuiltIn);
            match engine.permissions.grant(&call, switch, terms) {
                // An outside assessor needs an admin to have read its terms.
                Ok(()) | Err(tacit_engine::Error::Refused(Refusal::OtherTerms(_))) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Returns nothing if the organisation is being opened. Like [`Self::idle_for`], it never waits for the lock.
    pub fn open_engines(&self) -> Vec<(Arc<Engine>, bool)> {
        let held = self.open.try_lock();
        let Some(open) = held.as_deref().and_then(Option::as_ref) else { return Vec::new() };
        let engines = |roster: &Roster| {
            let of_member = |(id, engine): (&Id, &Arc<Engine>)| {
                let member = roster.members.get(id).filter(|member| !member.is_removed)?;
                let (member_access, contribution) =
                    (roster.member_access(self.org, member), member.contribution.clone());
                engine.team.set_team(Some(TeamStanding { member_access, contribution, lease_until: None }));
                Some((engine.clone(), roster.may_curate_for(*id, now())))
            };
            open.members.iter().filter_map(of_member).chain([(open.running.engine.clone(), true)]).collect()
        };
        self.roster.peek(engines).unwrap_or_default()
    }

    /// `None` if it is not open.
    pub fn idle_for(&self) -> Option<Duration> {
        Some(self.open.try_lock()?.as_ref()?.used.elapsed())
    }

    /// Closes the engines unless a call is using one. The views' files cannot be opened again while they are in use.
    pub fn close(&self) {
        let is_free = |open: &mut OpenEngines| {
            !open.running.is_held() && open.members.values().all(|engine| Arc::strong_count(engine) == 1)
        };
        let mut open = self.open.lock();
        drop(open.take_if(is_free));
    }
}
