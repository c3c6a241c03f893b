//! The addresses and the token with which a laptop reaches its team. They are in a file that only the home's owner can
//! read, and not in the log, because the log is copied and exported.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tacit_api::{Client, Identity, v1};
use tacit_engine::now;
use tacit_knowledge::Time;

use crate::{Error, Result};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    pub servers: Vec<String>,
    pub authority: Option<String>,
    pub token: String,
    pub token_id: String,
    pub member: String,
    pub is_admin: bool,
    pub approval: bool,
    pub lease_until: Time,
    /// Whether the server has received the latest choice of what to contribute.
    pub is_told: bool,
    /// Whether the server refused the token the last time that it answered.
    pub is_refused: bool,
}

impl Account {
    /// A missing or damaged file gives an account with no token and no lease. The laptop's copy of the team's knowledge
    /// is then dropped, and the person is told to join again.
    pub fn read(file: &Path) -> io::Result<Self> {
        match std::fs::read_to_string(file) {
            Ok(text) => Ok(serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidData) => Ok(Self::default()),
            Err(error) => Err(error),
        }
    }

    pub fn save(&self, file: &Path) -> io::Result<()> {
        tacit_platform::files::write_atomically(file, &serde_json::to_vec_pretty(self)?)
    }

    /// Records the role, policy and lease that the server reported. The lease is extended only in steps, so that most
    /// messages from the server do not cause a write of the file.
    pub fn apply_standing(&mut self, standing: &v1::Standing) {
        let policy = standing.policy.unwrap_or_default();
        let lease = Duration::from_secs(policy.lease_seconds());
        if !(now().after(lease - lease / 16)..=now().after(lease)).contains(&self.lease_until) {
            self.lease_until = now().after(lease);
        }
        (self.is_admin, self.approval) = (standing.role() == v1::Role::Admin, policy.approval());
        (self.member, self.token_id) = (standing.member.clone(), standing.token_id.clone());
        self.is_refused = false;
    }

    pub async fn connect_to(&self, server: &str) -> Result<Client> {
        let client = Client::connect_to_server(server, self.authority.as_deref(), &self.token, Identity::CLI).await;
        client.map_err(|error| Error::Unreachable(format!("{server}: {}", root_cause(&error))))
    }

    /// Connects to the first server that accepts the connection.
    pub async fn connect(&self) -> Result<Client> {
        let mut last = Err(Error::BadToken);
        for server in &self.servers {
            last = self.connect_to(server).await;
            if last.is_ok() {
                break;
            }
        }
        last
    }
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
