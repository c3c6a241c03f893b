use tacit_api::v1::team_service_server::TeamService;
use tacit_api::v1::*;
use tacit_engine::{Call, Engine};
use tacit_team::{Error, Invitation};
use tonic::{Request, Response, Status};

use super::{Reply, Services};
use crate::call::run_blocking;
use crate::convert::request::folder;
use crate::convert::{Failure, response, team};

impl Services {
    async fn team(&self) -> Result<Option<Team>, Status> {
        let (link, engine) = (self.link.clone(), self.engine.clone());
        run_blocking(move || link.state().map(|state| team::team(state, &engine)).transpose()).await
    }
}

#[tonic::async_trait]
impl TeamService for Services {
    async fn get_team(&self, request: Request<GetTeamRequest>) -> Reply<GetTeamResponse> {
        self.require_person(&request, "look at the team")?;
        Ok(Response::new(GetTeamResponse { team: self.team().await? }))
    }

    async fn describe_invitation(
        &self,
        request: Request<DescribeInvitationRequest>,
    ) -> Reply<DescribeInvitationResponse> {
        self.require_person(&request, "join a team")?;
        let invitation = Invitation::parse(&request.get_ref().invitation).map_err(Failure::from)?;
        let (disclosure, Invitation { organisation, member, servers, .. }) = (invitation.disclosure(), invitation);
        Ok(Response::new(DescribeInvitationResponse { organisation, member, servers, disclosure }))
    }

    async fn join_team(&self, request: Request<JoinTeamRequest>) -> Reply<JoinTeamResponse> {
        let call = Call { deadline: None, ..self.require_person(&request, "join a team")? };
        let asked = request.into_inner();
        let invitation = Invitation::parse(&asked.invitation).map_err(Failure::from)?;
        let (link, engine) = (self.link.clone(), self.engine.clone());
        let contribution = run_blocking(move || local_contribution(&engine, asked.contribution)).await?;
        run_detached(async move { link.join(call, invitation, contribution).await }).await?;
        Ok(Response::new(JoinTeamResponse { team: self.team().await? }))
    }

    async fn leave_team(&self, request: Request<LeaveTeamRequest>) -> Reply<LeaveTeamResponse> {
        let call = Call { deadline: None, ..self.require_person(&request, "leave a team")? };
        let (link, discard) = (self.link.clone(), request.get_ref().discard);
        let revoked = run_detached(async move { link.leave(call, discard).await }).await?;
        Ok(Response::new(LeaveTeamResponse { revoked }))
    }

    async fn set_contribution(&self, request: Request<SetContributionRequest>) -> Reply<SetContributionResponse> {
        let call = self.require_person(&request, "choose what goes to the team")?;
        let (link, engine) = (self.link.clone(), self.engine.clone());
        let asked = request.into_inner();
        run_blocking(move || Ok(link.contribute(&call, local_contribution(&engine, asked.contribution)?)?)).await?;
        Ok(Response::new(SetContributionResponse { team: self.team().await? }))
    }

    async fn share(&self, request: Request<ShareRequest>) -> Reply<ShareResponse> {
        self.answer(request, |engine, call, asked| {
            call.caller.must_be_person("share a learning")?;
            call.caller.member_access.ok_or(Error::NotInTeam)?;
            let (copy, outcome) = engine.sharing.share_one(call, folder(&asked.folder), &asked.id)?;
            let learning = Some(response::learning(&copy, &engine.machine()));
            Ok(ShareResponse { learning, outcome: response::word::<Outcome>(outcome) })
        })
        .await
    }

    async fn discard_queued(&self, request: Request<DiscardQueuedRequest>) -> Reply<DiscardQueuedResponse> {
        self.answer(request, |engine, call, asked| {
            call.caller.must_be_person("discard a command")?;
            call.caller.member_access.ok_or(Error::NotInTeam)?;
            let is_named = |entry: &tacit_log::OutboxEntry| entry.relayed.request.to_string().starts_with(&asked.id);
            if !asked.id.is_empty() && engine.outbox.entries()?.iter().filter(|entry| is_named(entry)).count() != 1 {
                let said = format!("no queued command, or more than one, has an id that starts with `{}`", asked.id);
                return Err(Failure::new(tacit_api::Reason::UnknownQueued, said));
            }
            let goes = |entry: &tacit_log::OutboxEntry| {
                if asked.id.is_empty() { entry.refusal.is_some() } else { is_named(entry) }
            };
            Ok(DiscardQueuedResponse { discarded: engine.outbox.discard_entries(goes)? as u64 })
        })
        .await
    }
}

/// Converts a contribution, and refuses it if it names a project that this home does not know.
fn local_contribution(engine: &Engine, asked: Option<Contribution>) -> Result<tacit_knowledge::Contribution, Failure> {
    let (chosen, machine) = (team::chosen(asked)?, engine.machine());
    match chosen.projects.iter().find(|project| machine.project(**project).is_none()) {
        Some(unknown) => Err(tacit_engine::Error::UnknownProject(unknown.to_string()).into()),
        None => Ok(chosen),
    }
}

/// Finishes `work` even if the caller disconnects. Otherwise an invitation could be used up without its token being
/// saved.
async fn run_detached<T: Send + 'static>(
    work: impl Future<Output = tacit_team::Result<T>> + Send + 'static,
) -> Result<T, Failure> {
    Ok(tokio::spawn(work).await.unwrap_or(Err(tacit_engine::LedgerError::Stopping.into()))?)
}
