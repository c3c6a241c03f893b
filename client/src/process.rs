//! Starts and stops the daemon's process.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tacit_api::Home;
use tacit_api::v1::StopRequest;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::arguments::Options;
use crate::failure::{Failure, Result};
use crate::output::note;
use crate::session::{Session, home};

const LOOK_EVERY: Duration = Duration::from_millis(10);
/// Long enough to replay years of events.
const PATIENCE: Duration = Duration::from_secs(300);
const MENTION_AFTER: Duration = Duration::from_secs(5);

/// Returns once the daemon is ready, and says whether this call started it.
pub fn start(options: Options) -> Result<(Session, bool)> {
    let home = home()?;
    let mut wait = Wait::new(options, "the daemon is catching up on its log");
    let mut launched: Option<Launched> = None;
    loop {
        if let Ok(session) = Session::open(options) {
            let health =
                session.call(HealthClient::new(session.client.transport()).check(HealthCheckRequest::default()));
            if health.is_ok_and(|health| health.status() == ServingStatus::Serving) {
                return Ok((session, launched.is_some()));
            }
            wait.limit_to_one_call();
        }
        // If the home is locked, some daemon is on its way, whichever command started it.
        if !home.is_locked() {
            if let Some(mut ended) = launched.take_if(Launched::has_ended) {
                return Err(ended.failure());
            }
            if launched.is_none() {
                launched = Some(Launched::new(&home)?);
            }
        }
        wait.a_moment(&home)?;
    }
}

/// Returns once the daemon is gone, and says whether it was running.
pub fn stop(options: Options) -> Result<bool> {
    let home = home()?;
    let mut wait = Wait::new(options, "the daemon is finishing its work");
    let (mut was_running, mut asked) = (false, false);
    while home.is_locked() {
        was_running = true;
        if !asked && let Ok(session) = Session::open(options) {
            asked = session.call(session.client.daemon().stop(StopRequest {})).is_ok();
            if !asked {
                wait.limit_to_one_call();
            }
        }
        wait.a_moment(&home)?;
    }
    Ok(was_running)
}

struct Wait {
    started: Instant,
    limit: Duration,
    excuse: Option<&'static str>,
}

impl Wait {
    fn new(options: Options, excuse: &'static str) -> Self {
        let limit = options.timeout.map_or(PATIENCE, |seconds| Duration::from_secs(seconds.into()));
        Self { started: Instant::now(), limit, excuse: Some(excuse) }
    }

    /// A daemon that listens and does not answer is stuck, not busy.
    fn limit_to_one_call(&mut self) {
        self.limit = self.limit.min(crate::session::TIMEOUT);
    }

    fn a_moment(&mut self, home: &Home) -> Result<()> {
        if self.started.elapsed() > self.limit {
            let pid = std::fs::read_to_string(home.lock_file()).unwrap_or_default();
            let hint = format!("end it with `kill -9 {}`, which loses nothing that it acknowledged", pid.trim());
            return Err(Failure::new("the daemon does not answer", hint));
        }
        if let Some(excuse) = self.excuse.take_if(|_| self.started.elapsed() > MENTION_AFTER) {
            note(excuse);
        }
        std::thread::sleep(LOOK_EVERY);
        Ok(())
    }
}

struct Launched {
    child: Child,
    /// Its standard error. A pipe would tie the daemon to this process.
    complaints: File,
}

impl Launched {
    fn new(home: &Home) -> Result<Self> {
        let unusable =
            |error| Failure::new(format!("cannot set up Tacit's home: {error}"), "set TACIT_HOME to a folder of yours");
        home.create().map_err(unusable)?;
        let complaints = tempfile::tempfile_in(home.logs_folder()).map_err(unusable)?;
        let mut command = Command::new(daemon_program());
        // It must not keep the current folder busy, so a relative home has to be spelled out.
        command.arg("--detach").current_dir("/").stdin(Stdio::null()).stdout(Stdio::null());
        if let Some(folder) = std::env::var_os("TACIT_HOME").and_then(|folder| std::path::absolute(folder).ok()) {
            command.env("TACIT_HOME", folder);
        }
        let child = command.stderr(complaints.try_clone().map_err(unusable)?).spawn();
        let child = child.map_err(|error| {
            Failure::new(format!("cannot run tacitd: {error}"), "install it in the same folder as tacit")
        })?;
        Ok(Self { child, complaints })
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn failure(&mut self) -> Failure {
        let mut said = String::new();
        let _ = self.complaints.rewind().and_then(|()| self.complaints.read_to_string(&mut said));
        match said.trim().strip_prefix("error: ").and_then(|said| said.rsplit_once("\nhint: ")) {
            Some((cause, hint)) => Failure::new(cause, hint),
            None => Failure::new(format!("the daemon ended as it started. {}", said.trim()), "run `tacitd` to see why"),
        }
    }
}

/// The sibling of this program is of the same version, which one on the `PATH` need not be.
fn daemon_program() -> PathBuf {
    let sibling = std::env::current_exe().and_then(|own| own.canonicalize()).map(|own| own.with_file_name("tacitd"));
    sibling.ok().filter(|sibling| sibling.exists()).unwrap_or_else(|| "tacitd".into())
}
