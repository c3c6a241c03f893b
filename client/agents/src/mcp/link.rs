//! The connection to the daemon. It is made for each call, since the daemon may restart while an agent runs.

use std::time::{Duration, Instant};

use tacit_api::v1::{WhyRequest, WhyResponse};
use tacit_api::{Client, Home, Identity};
use tacit_common::error::{ClientError, Result};
use tacit_common::process::{self, WakeOutcome};
use tacit_common::session::current_folder;

use crate::adapters::ADAPTERS;

/// Agents give up on a tool after a minute.
const TIMEOUT: Duration = Duration::from_secs(50);
const START_TIME: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub struct Connection {
    /// Its calls are an agent's.
    pub client: Client,
    pub folder: String,
}

impl Connection {
    pub async fn open(home: &Home, folder: Option<String>) -> Result<Self> {
        let project = || ADAPTERS.iter().find_map(|adapter| adapter.project_folder());
        let folder =
            folder.filter(|folder| !folder.is_empty()).or_else(project).or_else(current_folder).unwrap_or_default();
        let started = Instant::now();
        loop {
            if let Ok(client) = Client::connect(home, Identity::AGENT.over_mcp()).await {
                return Ok(Self { client: client.with_timeout(Some(TIMEOUT)), folder });
            }
            let home = home.clone();
            match tokio::task::spawn_blocking(move || process::wake(&home)).await {
                Ok(WakeOutcome::Starting) if started.elapsed() < START_TIME => tokio::time::sleep(POLL_INTERVAL).await,
                Ok(WakeOutcome::Starting) => {
                    return Err(ClientError::new("Tacit is still starting", "try again in a moment"));
                }
                Ok(WakeOutcome::StoppedByPerson) => {
                    return Err(ClientError::new("the user has stopped Tacit", "they can run `tacit start`"));
                }
                Ok(WakeOutcome::NotSetUp) => {
                    return Err(ClientError::new("Tacit is not set up", "the user can run `tacit init`"));
                }
                _ => return Err(ClientError::new("Tacit is not running", "the user can run `tacit doctor`")),
            }
        }
    }

    /// Asks as an agent, so that no dialog can be about a learning that the agent may not see.
    pub async fn why(&self, id: &str) -> Result<WhyResponse> {
        let request = WhyRequest { folder: self.folder.clone(), id: id.into() };
        Ok(self.client.knowledge().why(request).await?.into_inner())
    }

    /// Only for what a person has just confirmed.
    pub fn as_person(&self) -> Client {
        self.client.with_identity(Identity::PERSON.over_mcp())
    }
}
