//! The gRPC services. Each method converts its request, calls the engine and converts the answer.

mod curation;
mod daemon;
mod events;
mod knowledge;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tacit_api::Home;
use tacit_engine::Engine;
use tokio_util::sync::CancellationToken;

type Reply<T> = Result<tonic::Response<T>, tonic::Status>;
type Stream<T> = tokio_stream::wrappers::ReceiverStream<Result<T, tonic::Status>>;

pub struct Services {
    pub engine: Arc<Engine>,
    pub home: Home,
    pub socket: PathBuf,
    pub default_deadline: Duration,
    pub stopping: CancellationToken,
}
