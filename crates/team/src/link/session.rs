//! Follows one of the team's servers and sends it the outbox. If that server fails, it tries the next.
//!
//! To **follow** a server is to append its events to this laptop's **copy** of the team's streams. The **outbox** holds
//! the commands that wait to go the other way. The copy may be kept until its **lease** ends, and the server's messages
//! extend the lease.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tacit_api::{Client, EnumWord, Reason, v1};
use tacit_engine::{ServerReply, now};
use tacit_knowledge::{Cursor, Id, RecordedEvent, RelayedCommand, StreamId};
use tacit_log::wire;

use super::{Connection, Link};
use crate::{Error, Result};

const FIRST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_RETRY: Duration = Duration::from_secs(10);
/// A refused token is still retried now and then, because the refusal may have been the server's mistake.
const RETRY_AFTER_REFUSAL: Duration = Duration::from_mins(5);
/// A working server sends a message at least every twenty seconds.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
/// The most commands, and the most bytes, that are sent in one call.
const BATCH: usize = 200;
const BATCH_BYTES: usize = 4 << 20;

/// Whether the error means that the token is not accepted.
pub fn is_bad_token(error: &Error) -> bool {
    matches!(error, Error::BadToken) || has_reason(error, Reason::BadToken)
}

fn has_reason(error: &Error, reason: Reason) -> bool {
    matches!(error, Error::Server(status) if Reason::of(status) == Some(reason))
}

impl Link {
    /// Tries each server in turn, waits, and starts again. The wait doubles while attempts keep failing quickly.
    pub(super) async fn keep_following(self: Arc<Self>) {
        let mut retry = FIRST_RETRY;
        loop {
            let Ok(account) = self.blocking(Self::account).await else { return };
            let (mut error, began) = (Error::BadToken, Instant::now());
            for server in &account.servers {
                let _ = self.blocking(Self::drop_if_lapsed).await;
                let Err(ended) = async { self.session(account.connect_to(server).await?, server).await }.await;
                self.connection.send_modify(|connection| connection.following = None);
                error = ended;
                // The servers share one log, so the others would answer the same.
                if is_bad_token(&error) || has_reason(&error, Reason::ForeignCursor) {
                    break;
                }
            }
            retry = if began.elapsed() > LONGEST_RETRY { FIRST_RETRY } else { LONGEST_RETRY.min(retry * 2) };
            let wait = if is_bad_token(&error) { RETRY_AFTER_REFUSAL } else { retry };
            match self.blocking(move |link| link.handle_disconnect(error)).await {
                Ok(lease_left) => self.wait_before_retry(lease_left.map_or(wait, |left| left.min(wait))).await,
                Err(error) => {
                    tracing::error!(%error, "cannot drop the team's copy");
                    tokio::time::sleep(retry).await;
                }
            }
        }
    }

    /// Records that every server has failed, and drops the copy if needed. Returns the time left on the lease.
    fn handle_disconnect(&self, error: Error) -> Result<Option<Duration>> {
        if is_bad_token(&error) {
            self.update(|account| (account.is_refused, account.lease_until) = (true, account.lease_until.min(now())))?;
            self.engine.outbox.refuse_awaited()?;
        }
        if has_reason(&error, Reason::ForeignCursor) {
            // The copy is not a part of the server's log, so it has to be fetched afresh.
            self.drop_copy()?;
        }
        let left = u64::try_from(self.account()?.lease_until.0 - now().0).ok().map(Duration::from_micros);
        let problem = match &error {
            // The engine reports a refused token itself.
            _ if self.account()?.is_refused => None,
            Error::Engine(error) => Some(format!("the team's knowledge is not being kept up to date: {error}")),
            _ => left
                .is_none()
                .then(|| "the team's lease has ended, so its copy was dropped until the server is reached".into()),
        };
        let dropped = self.drop_if_lapsed();
        self.engine.outbox.set_online(false, problem);
        let earlier = self.connection.send_replace(Connection { following: None, trouble: Some(error.to_string()) });
        if earlier.trouble.is_none() {
            tracing::warn!(%error, "not following the team's server");
        }
        dropped.map(|()| left)
    }

    fn drop_if_lapsed(&self) -> Result<()> {
        let is_due = self.engine.member_access().is_some_and(|member_access| member_access.is_lapsed)
            && !self.engine.team.followed()?.is_empty();
        if is_due { self.drop_copy() } else { Ok(()) }
    }

    /// Returns early if a new command is added to the outbox.
    async fn wait_before_retry(self: &Arc<Self>, wait: Duration) {
        let waiting = || self.blocking(|link| Ok(link.engine.outbox.outbox_size()?));
        let (mut commits, before) = (self.engine.commits(), waiting().await.unwrap_or_default());
        let posted =
            async { while commits.changed().await.is_ok() && waiting().await.is_ok_and(|size| size <= before) {} };
        let _ = tokio::time::timeout(wait, posted).await;
    }

    /// Follows one server and sends to it, until either fails.
    async fn session(self: &Arc<Self>, client: Client, server: &str) -> Result<Infallible> {
        let cursors =
            self.blocking(|link| Ok(link.engine.refresh().and_then(|()| link.engine.team.followed())?)).await?;
        let request = v1::FollowRequest { after: cursors.iter().map(cursor_out).collect() };
        let silent = |_| Error::Unreachable(format!("{server} has stopped responding"));
        let mut responses =
            tokio::time::timeout(SILENCE_TIMEOUT, client.sync().follow(request)).await.map_err(silent)??.into_inner();
        let follow = async {
            loop {
                let response = tokio::time::timeout(SILENCE_TIMEOUT, responses.message()).await.map_err(silent)??;
                let response =
                    response.ok_or_else(|| Error::Unreachable(format!("{server} has closed the connection")))?;
                let caught_up = response.caught_up;
                self.blocking(|link| link.apply_response(response)).await?;
                if caught_up && self.connection.borrow().following.is_none() {
                    self.connection.send_replace(Connection { following: Some(server.into()), trouble: None });
                }
            }
        };
        tokio::select! {
            ended = follow => ended,
            ended = self.send(client.with_timeout(Some(SILENCE_TIMEOUT))) => ended,
        }
    }

    fn apply_response(&self, response: v1::FollowResponse) -> Result<()> {
        self.update(|account| account.apply_standing(&response.standing.unwrap_or_default()))?;
        let events = response.events.into_iter().map(event_in).collect::<Result<Vec<_>>>()?;
        if !events.is_empty() {
            let _account_lock = self.account.lock();
            self.engine.team.follow(events)?;
        }
        if response.caught_up {
            self.engine.outbox.set_online(true, None);
        }
        Ok(())
    }

    /// Sends the outbox in order, then the choice of what to contribute, and then the contributed learnings.
    async fn send(self: &Arc<Self>, client: Client) -> Result<Infallible> {
        let _ = self.connection.subscribe().wait_for(|connection| connection.following.is_some()).await;
        // Learnings that were being sent when the last connection broke may not have arrived.
        self.blocking(|link| {
            link.engine.sharing.share_anew();
            Ok(())
        })
        .await?;
        let mut commits = self.engine.commits();
        loop {
            commits.mark_unchanged();
            let mut entries = self.blocking(|link| Ok(link.engine.outbox.next_entries(BATCH)?)).await?;
            if entries.is_empty() {
                self.send_contribution(&client).await?;
                entries = self.blocking(|link| Ok(link.engine.sharing.next_shares(BATCH)?)).await?;
            }
            if entries.is_empty() {
                commits.changed().await.map_err(|_| tacit_engine::LedgerError::Stopping)?;
            }
            while !entries.is_empty() {
                self.submit(&client, &mut entries).await?;
            }
        }
    }

    /// Removes and sends as many of the first entries as fit in one call.
    async fn submit(self: &Arc<Self>, client: &Client, entries: &mut Vec<RelayedCommand>) -> Result<()> {
        let (mut commands, mut bytes) = (Vec::new(), 0);
        for entry in entries.iter() {
            if bytes < BATCH_BYTES {
                commands.push(wire::command_bytes(entry.clone()).unwrap_or_default());
                bytes += commands.last().map_or(0, Vec::len);
            }
        }
        let sent: Vec<RelayedCommand> = entries.drain(..commands.len()).collect();
        let response = client.sync().submit(v1::SubmitRequest { commands }).await?.into_inner();

        // Deliver the replies only once the local copy has the new events, so that callers can read their own writes.
        let heads: Vec<Cursor> = response.heads.iter().filter_map(cursor_in).collect();
        let mut commits = self.engine.commits();
        while let followed = self.blocking(|link| Ok(link.engine.team.followed()?)).await?
            && !heads.iter().all(|head| head.is_within(&followed))
        {
            commits.changed().await.map_err(|_| tacit_engine::LedgerError::Stopping)?;
        }
        let replies = sent.into_iter().zip(response.results.into_iter().map(reply)).collect();
        self.blocking(|link| Ok(link.engine.outbox.deliver_replies(replies)?)).await
    }

    async fn send_contribution(self: &Arc<Self>, client: &Client) -> Result<()> {
        let chosen = |link: &Self| link.engine.machine().membership.as_ref().map(|joined| joined.contribution.clone());
        let unsent = self.blocking(move |link| {
            let (is_told, machine) = (link.account()?.is_told, link.engine.machine());
            Ok(chosen(link).filter(|_| !is_told).map(|contribution| {
                let teams = contribution.projects.iter().filter_map(|own| machine.teams_project(*own));
                let projects = teams.map(|project| v1::Project { id: project.id.to_string(), name: String::new() });
                let banks = contribution.banks.iter().map(ToString::to_string).collect();
                let everything = contribution.everything;
                (v1::Contribution { everything, projects: projects.collect(), banks }, contribution)
            }))
        });
        let Some((message, told)) = unsent.await? else { return Ok(()) };
        client.sync().contribute(v1::ContributeRequest { contribution: Some(message) }).await?;
        self.blocking(move |link| link.update(|account| account.is_told = chosen(link) == Some(told))).await
    }
}

fn reply(result: v1::ItemResult) -> ServerReply {
    match result.outcome().word().parse() {
        Ok(outcome) => Ok((Id::parse(&result.id), outcome)),
        Err(_) => Err((result.reason, result.message)),
    }
}

fn event_in(event: v1::StoredEvent) -> Result<RecordedEvent> {
    let cursor = event
        .cursor
        .as_ref()
        .and_then(cursor_in)
        .ok_or_else(|| Error::Unreachable("it sent an event without a valid cursor".into()))?;
    let newer = tacit_log::Error::NewerEvent { stream: cursor.stream, position: cursor.position };
    Ok(wire::event_from(cursor, &event.envelope, event.body.as_deref()).ok_or(newer)?)
}

fn cursor_in(cursor: &v1::Cursor) -> Option<Cursor> {
    Some(Cursor { stream: StreamId::parse(&cursor.stream)?, epoch: cursor.epoch, position: cursor.position })
}

fn cursor_out(cursor: &Cursor) -> v1::Cursor {
    v1::Cursor { stream: cursor.stream.to_string(), epoch: cursor.epoch, position: cursor.position }
}
