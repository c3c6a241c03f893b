//! A connection to the daemon of one home, or to a team's server.

use std::time::Duration;

use crate::v1::history_service_client::HistoryServiceClient;
use tonic::metadata::{Ascii, MetadataValue};
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Uri};
use tonic::{Request, Status};

use crate::v1::archive_service_client::ArchiveServiceClient;
use crate::v1::bank_service_client::BankServiceClient;
use crate::v1::conversation_service_client::ConversationServiceClient;
use crate::v1::curation_service_client::CurationServiceClient;
use crate::v1::daemon_service_client::DaemonServiceClient;
use crate::v1::event_service_client::EventServiceClient;
use crate::v1::knowledge_service_client::KnowledgeServiceClient;
use crate::v1::pack_service_client::PackServiceClient;
use crate::v1::roster_service_client::RosterServiceClient;
use crate::v1::server_service_client::ServerServiceClient;
use crate::v1::source_service_client::SourceServiceClient;
use crate::v1::sync_service_client::SyncServiceClient;
use crate::v1::team_service_client::TeamServiceClient;
use crate::v1::usage_service_client::UsageServiceClient;
use crate::{CALLER_HEADER, CHANNEL_HEADER, Home};

/// Pages are small, but a thousand search results or one long history need not be.
const MOST_RESPONSE_BYTES: usize = 64 << 20;
/// How long a server has to take a connection or answer a ping, and how often it is pinged during a call.
const CONNECT: Duration = Duration::from_secs(5);
const PING: Duration = Duration::from_secs(15);

/// Who the calls are from. Use [`Self::PERSON`] only for what a person has asked for in so many words.
#[derive(Clone, Copy, Debug)]
pub struct Identity {
    caller: &'static str,
    channel: &'static str,
}

impl Identity {
    pub const AGENT: Self = Self { caller: "agent", channel: "api" };
    pub const TOOL: Self = Self { caller: "tool", channel: "api" };
    pub const PERSON: Self = Self { caller: "person", channel: "api" };
    /// A person at the command line.
    pub const CLI: Self = Self { caller: "person", channel: "cli" };

    /// The same caller, through an agent's hook.
    pub const fn in_hook(self) -> Self {
        Self { channel: "hook", ..self }
    }

    /// The same caller, through MCP.
    pub const fn over_mcp(self) -> Self {
        Self { channel: "mcp", ..self }
    }

    /// The same caller, in an editor.
    pub const fn in_editor(self) -> Self {
        Self { channel: "editor", ..self }
    }
}

/// Puts the caller and the deadline on each request.
#[derive(Clone, Debug)]
pub struct Headers {
    authorization: Option<MetadataValue<Ascii>>,
    identity: Identity,
    timeout: Option<Duration>,
}

impl Interceptor for Headers {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert(CALLER_HEADER, MetadataValue::from_static(self.identity.caller));
        request.metadata_mut().insert(CHANNEL_HEADER, MetadataValue::from_static(self.identity.channel));
        if let Some(authorization) = &self.authorization {
            request.metadata_mut().insert("authorization", authorization.clone());
        }
        if let Some(timeout) = self.timeout {
            request.set_timeout(timeout);
        }
        Ok(request)
    }
}

pub type Transport = InterceptedService<Channel, Headers>;

/// Cheap to clone; the clones share one connection.
#[derive(Clone, Debug)]
pub struct Client {
    channel: Channel,
    headers: Headers,
}

impl Client {
    pub async fn connect(home: &Home, identity: Identity) -> std::io::Result<Self> {
        let endpoint =
            Endpoint::from_shared(format!("unix://{}", home.socket()?.display())).map_err(std::io::Error::other)?;
        let channel = endpoint.connect().await.map_err(std::io::Error::other)?;
        Ok(Self { channel, headers: Headers { authorization: None, identity, timeout: None } })
    }

    /// For an agent without a daemon. `authority` is the certificate to trust, in PEM, in place of the system's roots.
    /// A token is not sent without TLS, except over loopback.
    pub async fn connect_to_server(
        url: &str,
        authority: Option<&str>,
        token: &str,
        identity: Identity,
    ) -> std::io::Result<Self> {
        let mut endpoint = Endpoint::from_shared(url.to_owned()).map_err(std::io::Error::other)?;
        if endpoint.uri().scheme_str() == Some("https") {
            let tls = ClientTlsConfig::new().domain_name(host_of(endpoint.uri())).timeout(CONNECT);
            let tls = authority.map_or_else(
                || tls.clone().with_native_roots(),
                |pem| tls.clone().ca_certificate(Certificate::from_pem(pem)),
            );
            endpoint = endpoint.tls_config(tls).map_err(std::io::Error::other)?;
        } else if !is_loopback(host_of(endpoint.uri())) {
            return Err(std::io::Error::other("a server beyond loopback needs an https:// address"));
        }
        let mut authorization: MetadataValue<Ascii> =
            format!("Bearer {token}").parse().map_err(std::io::Error::other)?;
        authorization.set_sensitive(true);
        let endpoint = endpoint.connect_timeout(CONNECT).http2_keep_alive_interval(PING).keep_alive_timeout(CONNECT);
        let channel = endpoint.connect().await.map_err(std::io::Error::other)?;
        Ok(Self { channel, headers: Headers { authorization: Some(authorization), identity, timeout: None } })
    }

    /// A client whose calls each give up after `timeout`. With `None`, the daemon's own default applies.
    pub fn with_timeout(&self, timeout: Option<Duration>) -> Self {
        Self { channel: self.channel.clone(), headers: Headers { timeout, ..self.headers.clone() } }
    }

    /// A client on the same connection whose calls are from someone else.
    pub fn with_identity(&self, identity: Identity) -> Self {
        Self { channel: self.channel.clone(), headers: Headers { identity, ..self.headers.clone() } }
    }

    pub fn knowledge(&self) -> KnowledgeServiceClient<Transport> {
        KnowledgeServiceClient::new(self.transport()).max_decoding_message_size(MOST_RESPONSE_BYTES)
    }

    pub fn conversations(&self) -> ConversationServiceClient<Transport> {
        ConversationServiceClient::new(self.transport()).max_decoding_message_size(MOST_RESPONSE_BYTES)
    }

    pub fn curation(&self) -> CurationServiceClient<Transport> {
        CurationServiceClient::new(self.transport()).max_decoding_message_size(MOST_RESPONSE_BYTES)
    }

    pub fn sources(&self) -> SourceServiceClient<Transport> {
        SourceServiceClient::new(self.transport()).max_decoding_message_size(MOST_RESPONSE_BYTES)
    }

    pub fn banks(&self) -> BankServiceClient<Transport> {
        BankServiceClient::new(self.transport())
    }

    pub fn usage(&self) -> UsageServiceClient<Transport> {
        UsageServiceClient::new(self.transport())
    }

    pub fn events(&self) -> EventServiceClient<Transport> {
        EventServiceClient::new(self.transport())
    }

    pub fn daemon(&self) -> DaemonServiceClient<Transport> {
        DaemonServiceClient::new(self.transport())
    }

    pub fn packs(&self) -> PackServiceClient<Transport> {
        PackServiceClient::new(self.transport()).max_decoding_message_size(MOST_RESPONSE_BYTES)
    }

    pub fn archive(&self) -> ArchiveServiceClient<Transport> {
        ArchiveServiceClient::new(self.transport()).max_decoding_message_size(MOST_RESPONSE_BYTES)
    }

    pub fn history(&self) -> HistoryServiceClient<Transport> {
        HistoryServiceClient::new(self.transport()).max_decoding_message_size(MOST_RESPONSE_BYTES)
    }

    pub fn team(&self) -> TeamServiceClient<Transport> {
        TeamServiceClient::new(self.transport()).max_decoding_message_size(MOST_RESPONSE_BYTES)
    }

    pub fn roster(&self) -> RosterServiceClient<Transport> {
        RosterServiceClient::new(self.transport())
    }

    pub fn sync(&self) -> SyncServiceClient<Transport> {
        SyncServiceClient::new(self.transport()).max_decoding_message_size(MOST_RESPONSE_BYTES)
    }

    pub fn server(&self) -> ServerServiceClient<Transport> {
        ServerServiceClient::new(self.transport())
    }

    /// For the standard services, such as health and reflection.
    pub fn transport(&self) -> Transport {
        InterceptedService::new(self.channel.clone(), self.headers.clone())
    }
}

/// Without the brackets of an IPv6 address.
pub fn host_of(url: &Uri) -> &str {
    url.host().unwrap_or_default().trim_matches(['[', ']'])
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}
