//! Nodes of a team's server, and laptops that join it.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::Value;
use tacit_api::v1::{EnrolRequest, Observation, ObserveRequest};
use tacit_api::{Client, Identity};
use tacit_team::Invitation;

use super::{Tacit, eventually, field};

/// Below the ports that the system hands out, so it stays free while a program restarts.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || (10_000 + (std::process::id() * 200 + TAKEN.fetch_add(1, Ordering::SeqCst)) % 20_000) as u16;
    std::iter::repeat_with(next).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

pub struct Node {
    tacit: Tacit,
    pub port: u16,
    monitor: u16,
}

impl Deref for Node {
    type Target = Tacit;

    fn deref(&self) -> &Tacit {
        &self.tacit
    }
}

impl Node {
    /// With TLS and no model. `more` goes on from the `[server]` table.
    pub fn start(more: &str) -> Self {
        let (tacit, port, monitor) = (Tacit::unstarted(), free_port(), free_port());
        tacit.configure(&format!("[server]\nlisten = '127.0.0.1:{port}'\nmonitor = '127.0.0.1:{monitor}'\n{more}\n"));
        tacit.text(&["start"]);
        Self { tacit, port, monitor }
    }

    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port)
    }

    /// Returns the admin's invitation.
    #[track_caller]
    pub fn add(&self, organisation: &str, admin: &str) -> Invitation {
        invitation(self.json(&["server", "add", organisation, "--admin", admin]))
    }

    /// The status code and the body, from the monitor's port.
    pub fn get(&self, path: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(("127.0.0.1", self.monitor)).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    /// The admin `ada` and the member `bo` of `acme`, who both contribute everything.
    pub fn pair(&self) -> (Tacit, Tacit) {
        let ada = Tacit::joined(&self.add("acme", "ada"), &["--everything"]);
        let bo = Tacit::joined(&ada.invite("bo"), &["--everything"]);
        (ada, bo)
    }
}

fn invitation(answer: Value) -> Invitation {
    Invitation::parse(answer["invitation"].as_str().unwrap()).unwrap()
}

/// The same invitation, to be reached at other addresses.
pub fn through(invitation: Invitation, servers: &[&str]) -> Invitation {
    Invitation { servers: servers.iter().map(ToString::to_string).collect(), ..invitation }
}

pub async fn connect(like: &Invitation, token: &str, identity: Identity) -> Client {
    Client::connect_to_server(&like.servers[0], like.authority.as_deref(), token, identity).await.unwrap()
}

/// Spends an invitation without a laptop, and returns the person's token.
pub async fn enrol(invitation: &Invitation) -> String {
    let invited = connect(invitation, &invitation.token, Identity::PERSON).await;
    invited.sync().enrol(EnrolRequest {}).await.unwrap().into_inner().secret
}

/// As an agent without a daemon does.
pub async fn report_a_fix(agent: &Client, module: &str) {
    let call = |input: &str, error: Option<String>| Observation {
        tool: "shell".into(),
        ok: Some(error.is_none()),
        input: Some(input.into()),
        error,
        conversation: Some(module.into()),
        ..Default::default()
    };
    let error = format!("Error: Cannot find module '{module}'");
    let observations =
        vec![call("node a.js", Some(error)), call(&format!("npm i {module}"), None), call("node a.js", None)];
    agent.knowledge().observe(ObserveRequest { observations, ..Default::default() }).await.unwrap();
}

impl Tacit {
    #[track_caller]
    pub fn joined(invitation: &Invitation, flags: &[&str]) -> Self {
        let tacit = Self::by_keyword();
        tacit.join(invitation, flags);
        tacit
    }

    #[track_caller]
    pub fn join(&self, invitation: &Invitation, flags: &[&str]) {
        self.json(&[&["team", "join", &invitation.code(), "--yes"], flags].concat());
        self.await_link(true);
    }

    #[track_caller]
    pub fn invite(&self, name: &str) -> Invitation {
        invitation(self.json(&["team", "invite", name]))
    }

    pub fn team(&self) -> Value {
        self.json(&["team"])["team"].clone()
    }

    /// Until it is following a server with nothing left to send, or until it is offline.
    #[track_caller]
    pub fn await_link(&self, is_online: bool) {
        eventually("the link is as it should be", || {
            let team = self.team();
            let waits = team["outbox"].as_array().unwrap().iter().any(|queued| queued["refusal"].is_null());
            if is_online { team["following"].is_string() && !waits } else { team["trouble"].is_string() }
        });
    }

    /// The texts of the organisation's active learnings, in order.
    pub fn teams_texts(&self) -> Vec<String> {
        let mut texts = field(&self.json(&["list", "--scope", "org"])["learnings"], "text");
        texts.sort();
        texts
    }

    /// Waits for what was written before this to arrive, by following a write of its own.
    #[track_caller]
    pub fn catch_up(&self) {
        self.await_link(true);
        let id = self.remember(&format!("Round trip {}.", fastrand::u64(..)), &["--scope", "org", "--fact"]);
        self.await_link(true);
        self.text(&["forget", &id, "--yes"]);
    }

    /// The team's fix for an error, once it has arrived.
    #[track_caller]
    pub fn teams_fix(&self, error: &str) -> Value {
        let fix = || self.fixes(error).into_iter().find(|fix| fix["scope"] == "org");
        eventually("the team's fix has arrived", || fix().is_some());
        fix().unwrap()
    }
}
