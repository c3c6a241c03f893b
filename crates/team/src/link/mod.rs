//! A laptop's link to its team: joining and leaving, and the task that follows the server in between.

mod account;
mod session;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tacit_api::{Client, Reason, v1};
use tacit_engine::{Call, Engine, TeamStanding};
use tacit_knowledge::{Contribution, Id, MemberAccess, Membership, Time, User};
use tokio::sync::watch;
use tokio::task::JoinHandle;

use self::account::Account;
use crate::{Error, Invitation, Result};

/// The time limit for one call to the server. Joining also waits this long for the first copy of the team's knowledge.
const CALL_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Link {
    engine: Arc<Engine>,
    file: PathBuf,
    /// `None` outside a team. The lock is also held while the local copy of the team's streams changes, so that nothing
    /// is appended to a copy that has been dropped.
    account: Mutex<Option<Account>>,
    connection: watch::Sender<Connection>,
    /// The task that follows the server. The lock is held for the whole of a join or a leave.
    task: tokio::sync::Mutex<Option<JoinHandle<()>>>,
}

#[derive(Clone, Default)]
struct Connection {
    /// The server that is being followed. It is set once the local copy has caught up.
    following: Option<String>,
    trouble: Option<String>,
}

pub struct LinkState {
    pub membership: Membership,
    pub member: String,
    pub is_admin: bool,
    pub approval: bool,
    pub servers: Vec<String>,
    pub lease_until: Time,
    pub following: Option<String>,
    pub trouble: Option<String>,
    pub is_refused: bool,
}

impl Link {
    /// Blocks. Call it before serving requests, so that no request sees a copy whose lease has ended.
    pub fn open(engine: Arc<Engine>, file: PathBuf) -> Result<Arc<Self>> {
        let (account, connection, task) = Default::default();
        let link = Self { engine, file, account, connection, task };
        if link.engine.machine().membership.is_some() {
            link.engine.outbox.open_outbox()?;
            link.set_account(Account::read(&link.file)?);
        }
        Ok(Arc::new(link))
    }

    /// Starts following the server. It does nothing if this home is not in a team.
    pub async fn start(self: &Arc<Self>) {
        let mut task = self.task.lock().await;
        if self.engine.member_access().is_some() {
            *task = Some(self.spawn());
        }
    }

    /// Blocks. `None` outside a team.
    pub fn state(&self) -> Option<LinkState> {
        let (account, membership) = (self.account.lock().clone()?, self.engine.machine().membership.clone()?);
        let Connection { following, trouble } = self.connection.borrow().clone();
        let Account { member, is_admin, approval, servers, lease_until, is_refused, .. } = account;
        let trouble = if is_refused { Some(removal(&membership)) } else { trouble };
        Some(LinkState { membership, member, is_admin, approval, servers, lease_until, following, trouble, is_refused })
    }

    /// Opens a new connection, for a call that is forwarded to the server.
    pub async fn client(self: &Arc<Self>) -> Result<Client> {
        let mut account = self.blocking(Self::account).await?;
        let following = self.connection.borrow().following.clone();
        account.servers.sort_by_key(|server| Some(server) != following.as_ref());
        if let Some(membership) = self.engine.machine().membership.as_ref().filter(|_| account.is_refused) {
            return Err(Reason::BadToken.status(removal(membership)).into());
        }
        Ok(account.connect().await?.with_timeout(Some(CALL_TIMEOUT)))
    }

    /// Joining the same organisation again, as after a token has expired, keeps the outbox.
    pub async fn join(self: &Arc<Self>, call: Call, invitation: Invitation, contribution: Contribution) -> Result<()> {
        let mut task = self.task.lock().await;
        let Invitation { servers, authority, token, .. } = invitation;
        let org = crate::secret::read(&token).ok_or(Error::BadInvitation)?.0;
        let earlier = self.blocking(|link| Ok(link.engine.machine().membership.clone())).await?;
        let is_followed = self.connection.borrow().following.is_some();
        if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.user.org != org || is_followed) {
            return Err(Error::InTeam(earlier.organisation.clone()));
        }

        let invited = Account { servers, authority, token, ..Account::default() };
        let enrolled =
            match invited.connect().await?.with_timeout(Some(CALL_TIMEOUT)).sync().enrol(v1::EnrolRequest {}).await {
                Err(status) if Reason::of(&status) == Some(Reason::BadToken) => return Err(Error::SpentInvitation),
                enrolled => enrolled?.into_inner(),
            };
        let standing = enrolled.standing.unwrap_or_default();
        let user = User { org, id: Id::parse(&standing.member_id).ok_or(Error::BadInvitation)? };
        let mut account = Account { token: enrolled.secret, ..invited };
        account.apply_standing(&standing);

        task.take().inspect(|task| task.abort());
        self.blocking(move |link| {
            link.engine.outbox.set_online(false, None);
            link.drop_copy()?;
            account.save(&link.file)?;
            link.engine.outbox.open_outbox()?;
            let membership = Membership { user, organisation: standing.organisation, contribution };
            link.engine.team.set_membership(&call, Some(membership))?;
            link.set_account(account);
            link.name_projects(&call)
        })
        .await?;
        let mut connection = self.connection.subscribe();
        *task = Some(self.spawn());
        let _ = tokio::time::timeout(CALL_TIMEOUT, connection.wait_for(|now| now.following.is_some())).await;
        Ok(())
    }

    /// Returns whether the server has revoked the token.
    pub async fn leave(self: &Arc<Self>, call: Call, discard: bool) -> Result<bool> {
        let mut task = self.task.lock().await;
        let (account, entries) = self.blocking(|link| Ok((link.account()?, link.engine.outbox.entries()?))).await?;
        let unsent = entries.iter().filter(|entry| entry.relayed.role != tacit_knowledge::Role::Assessor).count();
        if unsent > 0 && !discard {
            return Err(Error::OutboxNotEmpty(unsent));
        }
        task.take().inspect(|task| task.abort());
        let revoke = async {
            let client = account.connect().await?.with_timeout(Some(CALL_TIMEOUT));
            Ok::<_, Error>(client.roster().revoke_token(v1::RevokeTokenRequest { id: account.token_id.clone() }).await?)
        };
        let is_revoked = revoke.await.map_or_else(|error| session::is_bad_token(&error), |_| true);
        self.blocking(move |link| {
            let mut account = link.account.lock();
            let member_access = link.engine.member_access();
            link.engine.team.set_team(None);
            *account = None;
            member_access.iter().try_for_each(|member_access| link.engine.team.drop_copy(member_access))?;
            link.engine.outbox.remove_outbox()?;
            link.engine.team.set_membership(&call, None)?;
            link.engine.outbox.set_online(false, None);
            link.engine.outbox.set_shut_out(None);
            link.connection.send_replace(Connection::default());
            Ok(tacit_platform::files::remove_if_present(&link.file)?)
        })
        .await?;
        Ok(is_revoked)
    }

    /// Blocks. The choice takes effect at once, even offline.
    pub fn contribute(&self, call: &Call, contribution: Contribution) -> Result<()> {
        let membership = self.engine.machine().membership.clone().ok_or(Error::NotInTeam)?;
        self.engine.team.set_membership(call, Some(Membership { contribution, ..membership }))?;
        // The outbox is sent first, so the server knows the projects before it receives the choice.
        self.name_projects(call)?;
        self.update(|account| account.is_told = false)?;
        self.engine.sharing.share_anew();
        Ok(())
    }

    fn name_projects(&self, call: &Call) -> Result<()> {
        let machine = self.engine.machine();
        let call = Call { caller: self.engine.caller(call.caller.role, call.caller.channel), ..*call };
        let chosen = machine.membership.iter().flat_map(|membership| &membership.contribution.projects);
        let is_due =
            |id: &&Id| machine.teams_project(**id).is_none() && machine.privacy(Some(**id)) == Default::default();
        Ok(chosen.filter(is_due).try_for_each(|id| self.engine.team.name_project(&call, *id))?)
    }

    fn account(&self) -> Result<Account> {
        self.account.lock().clone().ok_or(Error::NotInTeam)
    }

    fn update(&self, change: impl FnOnce(&mut Account)) -> Result<()> {
        let mut held = self.account.lock();
        let account = held.as_mut().ok_or(Error::NotInTeam)?;
        let before = account.clone();
        change(account);
        self.update_engine(account);
        Ok(if *account == before { Ok(()) } else { account.save(&self.file) }?)
    }

    fn set_account(&self, account: Account) {
        self.update_engine(self.account.lock().insert(account));
    }

    /// Gives the engine the access, the contribution and the lease that follow from the account.
    fn update_engine(&self, account: &Account) {
        let membership = self.engine.machine().membership.clone();
        let refused = membership.as_ref().filter(|_| account.is_refused);
        self.engine.outbox.set_shut_out(refused.map(|membership| (Reason::BadToken.to_string(), removal(membership))));
        self.engine.team.set_team(membership.map(|membership| TeamStanding {
            member_access: MemberAccess::new(membership.user, account.is_admin, account.approval),
            // Once the token is refused, what would have gone to the team is kept for the user instead.
            contribution: if account.is_refused { Contribution::default() } else { membership.contribution },
            lease_until: Some(account.lease_until),
        }));
    }

    fn drop_copy(&self) -> Result<()> {
        let _account_lock = self.account.lock();
        self.engine.sharing.share_anew();
        let Some(member_access) = self.engine.member_access() else { return Ok(()) };
        Ok(self.engine.team.drop_copy(&member_access)?)
    }

    fn spawn(self: &Arc<Self>) -> JoinHandle<()> {
        self.connection.send_replace(Connection::default());
        // Assume that the server is reachable until an attempt fails, so that a write waits for its answer.
        self.engine.outbox.set_online(true, None);
        tokio::spawn(self.clone().keep_following())
    }

    async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let link = self.clone();
        tokio::task::spawn_blocking(move || work(&link))
            .await
            .unwrap_or(Err(tacit_engine::LedgerError::Stopping.into()))
    }
}

/// The server gives the same answer for every refused token, so the message lists all the possible causes.
fn removal(membership: &Membership) -> String {
    format!("you were removed from {}, or this laptop's token was revoked or has expired", membership.organisation)
}
