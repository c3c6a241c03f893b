//! The daemon as a service of the user's own systemd or launchd.
//!
//! The unit file is the only record: a service is installed for a home if the file names that home.

mod unit;

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use tacit_api::Home;

use super::installation::Invocation;
use super::quick::{self, QuickOutput};
use crate::error::{ClientError, Result};

const UNIT: &str = "tacitd.service";
const LABEL: &str = "local.tacit.tacitd";
const TO_ANSWER: Duration = Duration::from_secs(10);
/// Longer than either unit gives the daemon to stop.
const TO_STOP: Duration = Duration::from_secs(45);

#[derive(Clone, Copy, PartialEq)]
enum ServiceManager {
    Systemd,
    Launchd,
}

impl ServiceManager {
    fn program(self) -> &'static str {
        match self {
            Self::Systemd => "systemctl",
            Self::Launchd => "launchctl",
        }
    }
}

pub struct SystemService {
    manager: ServiceManager,
    pub file: PathBuf,
}

impl SystemService {
    /// Reads a file or two, and runs nothing.
    pub fn installed(home: &Home) -> Option<Self> {
        Self::possible().find(|service| service.text().is_some_and(|text| text.contains(&unit::stamp(home))))
    }

    /// The service for whichever manager this machine has.
    pub fn available() -> Result<Self> {
        Self::possible().find(|service| which::which(service.manager.program()).is_ok()).ok_or_else(|| {
            let hint = "none is needed: hooks and commands start the daemon. Any other supervisor can run `tacitd`";
            ClientError::new("there is no service manager: neither systemctl nor launchctl is on the PATH", hint)
        })
    }

    fn possible() -> impl Iterator<Item = Self> {
        std::env::home_dir().into_iter().flat_map(|user| {
            let config = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
            let units = config.unwrap_or_else(|| user.join(".config")).join("systemd/user");
            [
                Self { manager: ServiceManager::Systemd, file: units.join(UNIT) },
                Self {
                    manager: ServiceManager::Launchd,
                    file: user.join(format!("Library/LaunchAgents/{LABEL}.plist")),
                },
            ]
        })
    }

    pub fn manager(&self) -> &'static str {
        match self.manager {
            ServiceManager::Systemd => "systemd",
            ServiceManager::Launchd => "launchd",
        }
    }

    pub fn text(&self) -> Option<String> {
        fs::read_to_string(&self.file).ok()
    }

    /// What the unit file should hold.
    pub fn wanted_text(&self, home: &Home) -> Result<String> {
        Ok(unit::render(self.manager, home, Invocation::daemon()?))
    }

    pub fn runs_this_installation(&self) -> Result<bool> {
        let line = unit::program_line(self.manager, &Invocation::daemon()?.program);
        Ok(self.text().is_some_and(|text| text.contains(&line)))
    }

    /// Makes the daemon start at login.
    pub fn enable(&self) -> Result<()> {
        match self.manager {
            ServiceManager::Systemd => self.reload().and_then(|()| self.must(&["enable", UNIT], TO_ANSWER)),
            ServiceManager::Launchd => self.must(&["enable", &job()], TO_ANSWER),
        }
    }

    pub fn disable(&self) -> Result<()> {
        match self.manager {
            ServiceManager::Systemd => self.must(&["disable", UNIT], TO_ANSWER),
            ServiceManager::Launchd => Ok(()),
        }
    }

    pub fn reload(&self) -> Result<()> {
        match self.manager {
            ServiceManager::Systemd => self.must(&["daemon-reload"], TO_ANSWER),
            ServiceManager::Launchd => Ok(()),
        }
    }

    pub fn start(&self, limit: Duration) -> Result<()> {
        match self.manager {
            ServiceManager::Systemd => {
                // A unit that has used up its restarts refuses to start until this. It fails for one that has not run.
                self.ask(&["reset-failed", UNIT], TO_ANSWER)?;
                self.must(&["start", UNIT], limit)
            }
            // Loading a job twice is an error.
            ServiceManager::Launchd if self.described()?.succeeded => self.must(&["kickstart", &job()], limit),
            ServiceManager::Launchd => self.must(&["bootstrap", &domain(), &self.file.to_string_lossy()], limit),
        }
    }

    pub fn stop(&self) -> Result<()> {
        match self.manager {
            ServiceManager::Systemd => self.must(&["stop", UNIT], TO_STOP),
            ServiceManager::Launchd if self.described()?.succeeded => self.unload(),
            ServiceManager::Launchd => Ok(()),
        }
    }

    /// `bootout` returns before the job has gone, and until then the job cannot be started again.
    fn unload(&self) -> Result<()> {
        let (bootout, asked) = (["bootout", &job()], Instant::now());
        self.must(&bootout, TO_STOP)?;
        while self.described()?.succeeded {
            if asked.elapsed() > TO_STOP {
                return Err(self.failed(&bootout, "the job is still loaded"));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    /// The process that the manager is running, if any.
    pub fn pid(&self) -> Result<Option<u32>> {
        let (answer, before) = match self.manager {
            ServiceManager::Systemd => (self.answered(&["show", "--property=MainPID", UNIT], TO_ANSWER)?, "MainPID="),
            ServiceManager::Launchd => (self.described()?, "pid = "),
        };
        let pid = answer.stdout.lines().find_map(|line| line.trim().strip_prefix(before)?.parse().ok());
        Ok(pid.filter(|pid| *pid != 0))
    }

    pub fn starts_at_login(&self) -> Result<bool> {
        Ok(self.manager == ServiceManager::Launchd || self.ask(&["is-enabled", UNIT], TO_ANSWER)?.succeeded)
    }

    pub fn where_to_look(&self) -> String {
        let look = match self.manager {
            ServiceManager::Systemd => format!("journalctl --user -u {UNIT}"),
            ServiceManager::Launchd => format!("launchctl print {}", job()),
        };
        format!("`{look}` may say more. Without the service (`tacit service uninstall`), hooks start the daemon")
    }

    fn described(&self) -> Result<QuickOutput> {
        self.ask(&["print", &job()], TO_ANSWER)
    }

    fn must(&self, arguments: &[&str], limit: Duration) -> Result<()> {
        self.answered(arguments, limit).map(drop)
    }

    fn answered(&self, arguments: &[&str], limit: Duration) -> Result<QuickOutput> {
        let answer = self.ask(arguments, limit)?;
        if answer.succeeded { Ok(answer) } else { Err(self.failed(arguments, &answer.stderr)) }
    }

    fn ask(&self, arguments: &[&str], limit: Duration) -> Result<QuickOutput> {
        let mut command = Command::new(self.manager.program());
        command.args((self.manager == ServiceManager::Systemd).then_some("--user")).args(arguments);
        quick::run(&mut command, "", limit).map_err(|error| self.failed(arguments, &error.to_string()))
    }

    fn failed(&self, arguments: &[&str], why: &str) -> ClientError {
        let command = format!("{} {}", self.manager.program(), arguments.join(" "));
        ClientError::new(format!("`{command}` failed: {why}"), self.where_to_look())
    }
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn job() -> String {
    format!("{}/{LABEL}", domain())
}
