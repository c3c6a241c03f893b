//! The gRPC services. Each method converts its request, calls the engine and converts the answer.

mod archive;
mod bank;
mod conversation;
mod curation;
mod daemon;
mod events;
mod history;
mod knowledge;
mod pack;
mod roster;
mod server;
mod source;
mod sync;
mod team;
mod usage;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tacit_api::v1::archive_service_server::ArchiveServiceServer;
use tacit_api::v1::bank_service_server::BankServiceServer;
use tacit_api::v1::conversation_service_server::ConversationServiceServer;
use tacit_api::v1::curation_service_server::CurationServiceServer;
use tacit_api::v1::daemon_service_server::DaemonServiceServer;
use tacit_api::v1::event_service_server::EventServiceServer;
use tacit_api::v1::history_service_server::HistoryServiceServer;
use tacit_api::v1::knowledge_service_server::KnowledgeServiceServer;
use tacit_api::v1::pack_service_server::PackServiceServer;
use tacit_api::v1::roster_service_server::RosterServiceServer;
use tacit_api::v1::server_service_server::ServerServiceServer;
use tacit_api::v1::source_service_server::SourceServiceServer;
use tacit_api::v1::sync_service_server::SyncServiceServer;
use tacit_api::v1::team_service_server::TeamServiceServer;
use tacit_api::v1::usage_service_server::UsageServiceServer;
use tacit_api::{DESCRIPTORS, Home, MOST_REQUEST_BYTES};
use tacit_engine::Engine;
use tacit_team::{Link, Node};
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic_health::server::HealthReporter;

use crate::node::Monitor;
use crate::page::Page;

type Reply<T> = Result<tonic::Response<T>, tonic::Status>;
type Stream<T> = tokio_stream::wrappers::ReceiverStream<Result<T, tonic::Status>>;

/// The services that the socket, the web page and a node's port all serve.
const NAMES: [&str; 9] = [
    "tacit.v1.BankService",
    "tacit.v1.ConversationService",
    "tacit.v1.CurationService",
    "tacit.v1.DaemonService",
    "tacit.v1.EventService",
    "tacit.v1.KnowledgeService",
    "tacit.v1.PackService",
    "tacit.v1.SourceService",
    "tacit.v1.UsageService",
];
const LOCAL_NAMES: &[&str] = &[
    "tacit.v1.ArchiveService",
    "tacit.v1.HistoryService",
    "tacit.v1.RosterService",
    "tacit.v1.ServerService",
    "tacit.v1.TeamService",
];
const REMOTE_NAMES: &[&str] = &["tacit.v1.RosterService", "tacit.v1.SyncService"];
const STANDARD_NAMES: [&str; 2] = ["grpc.health.v1.Health", "grpc.reflection.v1.ServerReflection"];

/// The services of a node's port, or of the home's socket.
pub fn names(is_remote: bool) -> impl Iterator<Item = &'static str> {
    NAMES.into_iter().chain(if is_remote { REMOTE_NAMES } else { LOCAL_NAMES }.iter().copied())
}

#[derive(Clone)]
pub struct Services {
    /// The home's engine. Handlers get the right engine for their call from [`Self::engine_and_call`].
    pub engine: Arc<Engine>,
    pub link: Arc<Link>,
    pub node: Option<Arc<Node>>,
    /// Whether these are the services of a node's port.
    pub is_remote: bool,
    pub home: Home,
    pub page: Page,
    pub socket: PathBuf,
    pub default_deadline: Duration,
    pub stopping: CancellationToken,
}

impl Services {
    /// The routes of the common services and of reflection. It also reports this listener's services to `health`.
    pub async fn routes(self: Arc<Self>, health: &HealthReporter) -> Result<Routes, tonic_reflection::server::Error> {
        for service in names(self.is_remote) {
            health.set_service_status(service, tonic_health::ServingStatus::Serving).await;
        }
        let reflection = || {
            let builder =
                tonic_reflection::server::Builder::configure().register_encoded_file_descriptor_set(DESCRIPTORS);
            let builder = builder.register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET);
            names(self.is_remote).chain(STANDARD_NAMES).fold(builder, |builder, name| builder.with_service_name(name))
        };
        Ok(Routes::new(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .add_service(KnowledgeServiceServer::from_arc(self.clone()).max_decoding_message_size(MOST_REQUEST_BYTES))
            .add_service(
                ConversationServiceServer::from_arc(self.clone()).max_decoding_message_size(MOST_REQUEST_BYTES),
            )
            .add_service(CurationServiceServer::from_arc(self.clone()))
            .add_service(SourceServiceServer::from_arc(self.clone()))
            .add_service(BankServiceServer::from_arc(self.clone()))
            .add_service(UsageServiceServer::from_arc(self.clone()))
            .add_service(EventServiceServer::from_arc(self.clone()))
            .add_service(PackServiceServer::from_arc(self.clone()).max_decoding_message_size(MOST_REQUEST_BYTES))
            .add_service(DaemonServiceServer::from_arc(self)))
    }

    /// Adds the services that only the home's socket has.
    pub fn with_local_routes(self: Arc<Self>, routes: Routes) -> Routes {
        routes
            .add_service(ArchiveServiceServer::from_arc(self.clone()).max_decoding_message_size(MOST_REQUEST_BYTES))
            .add_service(HistoryServiceServer::from_arc(self.clone()).max_decoding_message_size(MOST_REQUEST_BYTES))
            .add_service(TeamServiceServer::from_arc(self.clone()))
            .add_service(ServerServiceServer::from_arc(self.clone()))
            .add_service(RosterServiceServer::new(roster::RosterProxy(self)))
    }

    /// Adds the services that only a node's port has.
    pub fn with_remote_routes(self: Arc<Self>, routes: Routes, monitor: Arc<Monitor>) -> Routes {
        let sync = SyncServiceServer::new(sync::SyncHandler { services: self.clone(), monitor });
        routes
            .add_service(RosterServiceServer::from_arc(self))
            .add_service(sync.max_decoding_message_size(MOST_REQUEST_BYTES))
    }

    fn node(&self) -> Result<Arc<Node>, tonic::Status> {
        self.node
            .clone()
            .ok_or_else(|| tacit_api::Reason::NotAServer.status("this daemon is not a node of a team's server"))
    }
}
