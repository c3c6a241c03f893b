//! One command's connection to the daemon. The runtime runs only during a call, so commands are plain blocking code.

use std::time::Duration;

use tacit_api::v1::{Checkout, GetStatusRequest, GetStatusResponse, WatchRequest, WhyRequest, WhyResponse};
use tacit_api::{Client, Home, Identity};
use tokio::runtime::Runtime;
use tonic::{Response, Status};

use crate::error::{ClientError, Result, cannot};
use crate::process;

pub const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Global options")]
pub struct GlobalOptions {
    /// Print the result as one JSON value
    #[arg(long, global = true)]
    pub json: bool,
    /// Give up on the daemon after this long [default: 30, and no limit for commands whose work grows with the data]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
}

impl GlobalOptions {
    /// The value of `--timeout`.
    pub fn time_limit(self) -> Option<Duration> {
        self.timeout.map(|seconds| Duration::from_secs(seconds.into()))
    }
}

pub struct Session {
    pub client: Client,
    /// For calls whose time grows with the data. They have no limit unless the person gave one.
    pub patient: Client,
    /// Empty if the current folder is gone.
    pub folder: String,
    runtime: Runtime,
}

pub fn home() -> Result<Home> {
    Home::from_env().map_err(cannot("tell where Tacit's files go", "set TACIT_HOME"))
}

pub fn runtime() -> Result<Runtime> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| ClientError::new(error, "check this process's limit on open files"))
}

pub fn current_folder() -> Option<String> {
    std::env::current_dir().ok()?.into_os_string().into_string().ok()
}

/// A new idempotency key.
pub fn request_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

impl Session {
    /// Starts the daemon and waits for it, unless the person has stopped it or a service manager runs it.
    pub fn open(options: GlobalOptions) -> Result<Self> {
        let home = home()?;
        let session = Self::open_in(&home, options).or_else(|_| process::start_if_wanted(&home, options))?;
        process::restart_if_older(session, &home, options)
    }

    /// Connects to a daemon that is running, and never starts one.
    pub fn open_in(home: &Home, options: GlobalOptions) -> Result<Self> {
        let runtime = runtime()?;
        let client = runtime.block_on(Client::connect(home, Identity::CLI)).map_err(|_| not_running(home))?;
        let timeout = options.time_limit();
        Ok(Self {
            patient: client.with_timeout(timeout),
            client: client.with_timeout(timeout.or(Some(TIMEOUT))),
            folder: current_folder().unwrap_or_default(),
            runtime,
        })
    }

    pub fn call<T>(&self, call: impl Future<Output = std::result::Result<Response<T>, Status>>) -> Result<T> {
        Ok(self.runtime.block_on(call)?.into_inner())
    }

    /// The next message of a stream, or `None` at its end.
    pub fn next<T>(&self, stream: &mut tonic::Streaming<T>) -> Result<Option<T>> {
        Ok(self.runtime.block_on(stream.message())?)
    }

    pub fn status(&self) -> Result<GetStatusResponse> {
        self.call(self.client.daemon().get_status(GetStatusRequest { folder: self.folder.clone() }))
    }

    /// Makes the checkout or plain folder at `folder` a known project.
    pub fn watch(&self, folder: String) -> Result<Option<Checkout>> {
        Ok(self.call(self.client.knowledge().watch(WatchRequest { folder }))?.checkout)
    }

    pub fn why(&self, id: &str) -> Result<WhyResponse> {
        self.call(self.client.knowledge().why(WhyRequest { folder: self.folder.clone(), id: id.into() }))
    }
}

/// For a write that must be refused if the learning is no longer as it was shown.
pub fn seen(learning: &tacit_api::v1::Learning) -> tacit_api::v1::Seen {
    tacit_api::v1::Seen { revision: learning.revision.clone(), sources: String::new() }
}

pub fn not_running(home: &Home) -> ClientError {
    match home.socket() {
        Err(error) => ClientError::new(error, "remove that folder, or set TACIT_HOME to a shorter path"),
        Ok(_) if home.is_locked() => {
            ClientError::new("the daemon is starting or stopping", "`tacit start` waits until it is ready")
        }
        Ok(_) if home.stopped_file().exists() => {
            ClientError::new("the daemon is not running, because `tacit stop` stopped it", "run `tacit start`")
        }
        Ok(_) if process::SystemService::installed(home).is_some() => {
            ClientError::new("the daemon is not running, though it is installed as a service", "run `tacit start`")
        }
        Ok(_) if home.is_set_up() => ClientError::new("the daemon is not running", "run `tacit start`"),
        Ok(_) => ClientError::new("the daemon is not running, and Tacit is not set up", "run `tacit init`"),
    }
}
