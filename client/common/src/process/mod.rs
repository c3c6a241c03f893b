//! Starts and stops the daemon's process.
//!
//! Invariant: after `stop` returns, no daemon runs or is on its way until the person asks for one. `stop` leaves its
//! marker and then waits for any launch; a launch is claimed and then looks for the marker.
//! Tested by `a_stop_straight_after_a_wake_leaves_no_daemon`.

mod installation;
mod launch;
pub mod quick;
mod scratch;
mod service;
mod upgrade;

use std::fs;
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use tacit_api::Home;
use tacit_api::v1::StopRequest;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

pub use self::installation::{Invocation, VARIABLES, check_configuration, salvage};
use self::launch::Launch;
pub use self::launch::failed_wakes;
pub use self::scratch::ScratchDaemon;
pub use self::service::SystemService;
pub use self::upgrade::restart_if_older;
use crate::error::{ClientError, Result};
use crate::output::note;
use crate::session::{GlobalOptions, Session, home, not_running};

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Long enough to replay years of events.
const PATIENCE: Duration = Duration::from_secs(300);
const MENTION_AFTER: Duration = Duration::from_secs(5);
/// How long a service manager that has agreed to start the daemon may take to do so. launchd waits up to 10 s.
const SERVICE_DELAY: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WakeOutcome {
    /// A daemon is on its way or already there, whoever started it.
    Starting,
    LeftToService,
    StoppedByPerson,
    NotSetUp,
    /// It keeps dying as it starts, or cannot be run. `tacit doctor` says why.
    Failing,
}

/// Starts the daemon in the background if that is wanted, and never waits.
pub fn wake(home: &Home) -> WakeOutcome {
    if let Some(reason) = reason_not_to_launch(home) {
        return reason;
    }
    match Launch::claim(home) {
        Ok(None) => WakeOutcome::Starting,
        Ok(Some(_)) if home.stopped_file().exists() => WakeOutcome::StoppedByPerson,
        Ok(Some(launch)) => launch.spawn_within_cap().map_or(WakeOutcome::Failing, |()| WakeOutcome::Starting),
        Err(_) => WakeOutcome::Failing,
    }
}

fn reason_not_to_launch(home: &Home) -> Option<WakeOutcome> {
    if !home.is_set_up() {
        Some(WakeOutcome::NotSetUp)
    } else if home.stopped_file().exists() {
        Some(WakeOutcome::StoppedByPerson)
    } else if home.is_locked() {
        Some(WakeOutcome::Starting)
    } else {
        SystemService::installed(home).map(|_| WakeOutcome::LeftToService)
    }
}

/// Like `wake`, but waits. Attempts are not limited, since a person is there to read why a start fails.
pub fn start_if_wanted(home: &Home, options: GlobalOptions) -> Result<Session> {
    let mut launched = false;
    until_ready(home, options, || match reason_not_to_launch(home) {
        None => launch_once(home, &mut launched),
        Some(WakeOutcome::Starting) => Ok(()),
        Some(_) => Err(not_running(home)),
    })
}

/// Returns once the daemon is ready, and says whether this call started it.
pub fn start(options: GlobalOptions) -> Result<(Session, bool)> {
    let home = home()?;
    let unmarked = fs::remove_file(home.stopped_file());
    if let Some(error) = unmarked.err().filter(|error| error.kind() != ErrorKind::NotFound) {
        return Err(launch::unusable(error));
    }
    let service = SystemService::installed(&home);
    let (mut launched, mut asked) = (false, None::<Instant>);
    let session = until_ready(&home, options, || match (&service, asked) {
        // If the home is locked, some daemon is on its way, whichever command started it.
        _ if home.is_locked() => Ok(()),
        (None, _) => launch_once(&home, &mut launched),
        (Some(service), None) => {
            check_configuration(&home)?;
            service.start(options.time_limit().unwrap_or(PATIENCE))?;
            asked = Some(Instant::now());
            Ok(())
        }
        (Some(_), Some(asked)) if asked.elapsed() < SERVICE_DELAY => Ok(()),
        (Some(service), Some(_)) => {
            Err(ClientError::new("the service did not start the daemon", service.where_to_look()))
        }
    })?;
    Ok((session, launched || asked.is_some()))
}

/// Fails if the daemon that an earlier call launched has ended.
fn launch_once(home: &Home, launched: &mut bool) -> Result<()> {
    match Launch::claim(home)? {
        None => Ok(()),
        Some(_) if home.stopped_file().exists() => Err(not_running(home)),
        Some(_) if *launched => Err(launch::last_failure(home)),
        Some(launch) => {
            *launched = true;
            launch.spawn()
        }
    }
}

fn until_ready(home: &Home, options: GlobalOptions, mut meanwhile: impl FnMut() -> Result<()>) -> Result<Session> {
    let mut wait = Wait::new(options, "the daemon is catching up on its log");
    loop {
        if let Ok(session) = Session::open_in(home, options) {
            let health =
                session.call(HealthClient::new(session.client.transport()).check(HealthCheckRequest::default()));
            if health.is_ok_and(|health| health.status() == ServingStatus::Serving) {
                return Ok(session);
            }
            wait.limit_to_one_call();
        }
        meanwhile()?;
        wait.pause(home)?;
    }
}

/// Returns once the daemon is gone, and says whether it was running. It stays stopped until `start`.
pub fn stop(options: GlobalOptions) -> Result<bool> {
    let home = home()?;
    if home.is_set_up()
        && let Err(error) = launch::private_file(&home.stopped_file())
    {
        note(&format!("the next hook or command may start the daemon again, as the stop cannot be noted: {error}"));
    }
    let is_alive = || home.is_locked() || launch::is_under_way(&home);
    let was_running = is_alive();
    // The manager may be about to restart it. Without the manager's help it can still be asked to stop.
    if let Some(Err(failure)) = SystemService::installed(&home).map(|service| service.stop()) {
        note(&failure.cause);
    }
    let mut wait = Wait::new(options, "the daemon is finishing its work");
    let mut asked = false;
    while is_alive() {
        if !asked && let Ok(session) = Session::open_in(&home, options) {
            asked = session.call(session.client.daemon().stop(StopRequest {})).is_ok();
            if !asked {
                wait.limit_to_one_call();
            }
        }
        wait.pause(&home)?;
    }
    Ok(was_running)
}

/// The error for a daemon that is running and does not answer.
pub fn frozen(home: &Home) -> ClientError {
    let pid = fs::read_to_string(home.lock_file()).unwrap_or_default();
    let hint = format!("end it with `kill -9 {}`, which loses nothing that it acknowledged", pid.trim());
    ClientError::new("the daemon does not answer", hint)
}

struct Wait {
    started: Instant,
    limit: Duration,
    explanation: Option<&'static str>,
}

impl Wait {
    fn new(options: GlobalOptions, explanation: &'static str) -> Self {
        Self {
            started: Instant::now(),
            limit: options.time_limit().unwrap_or(PATIENCE),
            explanation: Some(explanation),
        }
    }

    /// A daemon that listens and does not answer is stuck, not busy.
    fn limit_to_one_call(&mut self) {
        self.limit = self.limit.min(crate::session::TIMEOUT);
    }

    fn pause(&mut self, home: &Home) -> Result<()> {
        if self.started.elapsed() > self.limit {
            return Err(frozen(home));
        }
        if let Some(explanation) = self.explanation.take_if(|_| self.started.elapsed() > MENTION_AFTER) {
            note(explanation);
        }
        std::thread::sleep(POLL_INTERVAL);
        Ok(())
    }
}
