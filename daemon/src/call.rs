//! The steps that all calls share: identifying the caller, setting the deadline, and moving to a blocking thread.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tacit_api::{CALLER_HEADER, CHANNEL_HEADER, Reason};
use tacit_engine::{Call, Engine, new_id};
use tacit_knowledge::{Caller, Channel, MemberAccess, Refusal, Role, Switch, TokenKind};
use tonic::{Request, Response, Status};

use crate::convert::Failure;
use crate::node::AuthenticatedCall;
use crate::services::Services;

/// Deadlines end this much early. Otherwise tonic would end the call first, and report it as cancelled and not as late.
const DEADLINE_MARGIN: Duration = Duration::from_millis(3);

impl Services {
    /// Runs `work` within the call's deadline, or the configured one if the call has none.
    pub async fn answer<In: Send + 'static, Out: Send + 'static>(
        &self,
        request: Request<In>,
        work: impl FnOnce(&Engine, &Call, In) -> Result<Out, Failure> + Send + 'static,
    ) -> Result<Response<Out>, Status> {
        let (engine, mut call) = self.engine_and_call(&request)?;
        call.deadline.get_or_insert_with(|| Instant::now() + self.default_deadline);
        let work = |engine: &Engine, call: &Call| work(engine, call, request.into_inner());
        run(method_name::<In>(), engine, call, work).await.map(Response::new)
    }

    /// Like [`Self::answer`], for work that grows with the data. It has a deadline only if the caller sets one.
    pub async fn answer_long_running<In: Send + 'static, Out: Send + 'static>(
        &self,
        request: Request<In>,
        work: impl FnOnce(&Engine, &Call, In) -> Result<Out, Failure> + Send + 'static,
    ) -> Result<Response<Out>, Status> {
        let (engine, call) = self.engine_and_call(&request)?;
        let work = |engine: &Engine, call: &Call| work(engine, call, request.into_inner());
        run(method_name::<In>(), engine, call, work).await.map(Response::new)
    }

    /// Identifies the caller and picks the engine: the home's on the socket, or the token's member's on a node's port.
    pub fn engine_and_call<In>(&self, request: &Request<In>) -> Result<(Arc<Engine>, Call), Status> {
        let call = self.call(request)?;
        let opened = || request.extensions().get::<AuthenticatedCall>()?.engine.clone();
        let engine = if self.is_remote { opened() } else { Some(self.engine.clone()) };
        Ok((engine.ok_or_else(|| Failure::from(tacit_team::Error::BadToken))?, call))
    }

    /// Identifies the caller, and refuses the call unless a person made it. `to` completes "only a person can".
    pub fn require_person<In>(&self, request: &Request<In>, to: &'static str) -> Result<Call, Status> {
        let call = self.call(request)?;
        call.caller.must_be_person(to).map_err(Failure::from)?;
        Ok(call)
    }

    fn call<In>(&self, request: &Request<In>) -> Result<Call, Status> {
        let header = |name| request.metadata().get(name).map(|value| value.to_str().unwrap_or_default());
        let role = match header(CALLER_HEADER) {
            None | Some("agent") => Role::Agent,
            Some("person") => Role::Person,
            Some("tool") => Role::Tool,
            Some(_) => return Err(Reason::BadField.status(format!("{CALLER_HEADER} is `person`, `agent` or `tool`"))),
        };
        let channel = match header(CHANNEL_HEADER) {
            Some("cli") => Channel::Cli,
            Some("hook") => Channel::Hook,
            Some("mcp") => Channel::Mcp,
            Some("web") => Channel::Web,
            Some("editor") => Channel::Editor,
            _ => Channel::Api,
        };
        let deadline = header("grpc-timeout")
            .and_then(timeout)
            .and_then(|t| Instant::now().checked_add(t.saturating_sub(DEADLINE_MARGIN)));
        let action = (role == Role::Person).then(new_id);
        if !self.is_remote {
            return Ok(Call { caller: self.engine.caller(role, channel), deadline, action });
        }
        let AuthenticatedCall { authenticated, is_read_only, .. } = AuthenticatedCall::of(request)?;
        if role == Role::Person && authenticated.token.bearer == TokenKind::Agent {
            return Err(Failure::from(Refusal::NeedsPerson {
                to: "make a call as a person, and this token belongs to an agent",
            })
            .into());
        }
        let bars_assessor = is_read_only || !authenticated.token.scopes.contains(&Switch::Curate);
        let member_access = Some(MemberAccess { is_read_only, bars_assessor, ..authenticated.member_access });
        Ok(Call {
            caller: Caller { user: authenticated.member_access.user, role, channel, member_access },
            deadline,
            action,
        })
    }
}

/// The RPC's name, for the log file. Every request message is named after its RPC.
fn method_name<In>() -> &'static str {
    std::any::type_name::<In>().rsplit("::").next().unwrap_or_default().trim_end_matches("Request")
}

/// Runs `work` on a blocking thread, enforces the call's deadline, and logs the outcome.
pub async fn run<Out: Send + 'static>(
    name: &'static str,
    engine: Arc<Engine>,
    call: Call,
    work: impl FnOnce(&Engine, &Call) -> Result<Out, Failure> + Send + 'static,
) -> Result<Out, Status> {
    let work = Box::new(|engine: &Engine, call: &Call| Ok(Box::new(work(engine, call)?) as Output));
    downcast(run_boxed(name, engine, call, work).await?)
}

/// Work and its output are boxed so that the code which runs them is compiled once, and not for each RPC.
type Work = Box<dyn FnOnce(&Engine, &Call) -> Result<Output, Failure> + Send>;
type Output = Box<dyn Any + Send>;

fn downcast<Out: 'static>(output: Output) -> Result<Out, Status> {
    Ok(*output.downcast().map_err(|_| bug())?)
}

async fn run_boxed(name: &'static str, engine: Arc<Engine>, call: Call, work: Work) -> Result<Output, Status> {
    let started = Instant::now();
    let late = || Failure::new(Reason::Deadline, "the daemon did not finish in time");
    let is_late = move || call.deadline.is_some_and(|deadline| deadline <= Instant::now());
    let weak_engine = Arc::downgrade(&engine);
    let task = tokio::task::spawn_blocking(move || if is_late() { Err(late()) } else { work(&engine, &call) });
    let finished = match call.deadline {
        Some(deadline) => tokio::time::timeout_at(deadline.into(), task).await.unwrap_or_else(|_| Ok(Err(late()))),
        None => task.await,
    };
    let result = finished.unwrap_or_else(|_| Err(bug()));
    if result.as_ref().is_err_and(|failure| failure.reason == Reason::DamagedView) {
        tokio::task::spawn_blocking(move || weak_engine.upgrade().inspect(|engine| engine.archive.heal()).is_some());
    }
    // A failure's message can quote the request, so only its reason is logged.
    let reason = result.as_ref().err().map(|failure| failure.reason.to_string());
    tracing::debug!(name, caller = %call.caller.role, reason, took = ?started.elapsed(), "call");
    result.map_err(Status::from)
}

/// Runs work that needs no engine on a blocking thread.
pub async fn run_blocking<Out: Send + 'static>(
    work: impl FnOnce() -> Result<Out, Failure> + Send + 'static,
) -> Result<Out, Status> {
    let work: Box<dyn FnOnce() -> Result<Output, Failure> + Send> = Box::new(|| Ok(Box::new(work()?)));
    downcast(tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(bug()))?)
}

fn bug() -> Failure {
    Failure::new(Reason::Internal, "the daemon hit a bug in this request")
}

/// Parses a `grpc-timeout` header, which is up to eight digits and a unit.
fn timeout(header: &str) -> Option<Duration> {
    let (count, unit) = header.split_at_checked(header.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
