//! `service`: hands the daemon over to systemd or launchd, and takes it back.

use std::{fs, io};

use clap::Subcommand;
use serde_json::json;
use tacit_api::Home;
use tacit_common::error::{ClientError, Result, cannot};
use tacit_common::output::{Report, inert, note};
use tacit_common::process::{self, SystemService};
use tacit_common::session::{GlobalOptions, home};
use tacit_common::show::text;
use tacit_platform::files::write_atomically;

const NOT_INSTALLED: &str = "No service is installed for this home. Hooks and commands start the daemon when needed.";

#[derive(Subcommand)]
pub enum ServiceAction {
    /// Write the unit, enable it, and hand the daemon over to it
    Install,
    /// Stop the service and remove its unit. Hooks and commands then start the daemon when they need it
    Uninstall,
    /// Show whether it is installed and running
    Status,
}

pub fn run(action: ServiceAction, options: GlobalOptions) -> Result<Report> {
    match action {
        ServiceAction::Install => install(options),
        ServiceAction::Uninstall => uninstall(&home()?),
        ServiceAction::Status => status(&home()?),
    }
}

pub fn install(options: GlobalOptions) -> Result<Report> {
    let home = home()?;
    let installed = SystemService::installed(&home);
    let is_new = installed.is_none();
    let service = installed.map_or_else(SystemService::available, Ok)?;
    if is_new && service.file.symlink_metadata().is_ok() {
        return Err(ClientError::new(
            format!("{} is there already, and was not written for this home", service.file.display()),
            "run `tacit service uninstall` with the TACIT_HOME that it serves, or remove the file",
        ));
    }
    process::check_configuration(&home)?;
    home.create().map_err(cannot("set up Tacit's home", "set TACIT_HOME"))?;
    let wanted = service.wanted_text(&home)?;
    let changed = service.text().as_ref() != Some(&wanted);
    if changed {
        let folder = service.file.parent().map_or(Ok(()), fs::create_dir_all);
        // Only its owner can read the new file. A proxy's address may hold a password.
        let written = folder.and_then(|()| write_atomically(&service.file, wanted.as_bytes()));
        written.map_err(|error| unwritable(&service, error))?;
    }

    let hand_over = || {
        service.enable()?;
        if changed || service.pid()?.is_none() {
            process::stop(options)?;
        }
        Ok(process::start(options)?.0.status()?.pid)
    };
    let was_stopped = home.stopped_file().exists();
    let pid = hand_over().map_err(|failure: ClientError| {
        if !is_new {
            return failure;
        }
        // A unit that does not work would also keep hooks from starting the daemon.
        let _ = remove(&service);
        if !was_stopped {
            let _ = fs::remove_file(home.stopped_file());
        }
        ClientError::new(failure.cause, "no service was installed, so hooks and commands start the daemon when needed")
    })?;
    let said = format!("{} runs the daemon (pid {pid}) from {}.", service.manager(), service.file.display());
    let json = json!({"installed": true, "changed": changed, "manager": service.manager(), "pid": pid});
    Ok(Report::new(json, inert(&said)))
}

pub fn uninstall(home: &Home) -> Result<Report> {
    let Some(service) = SystemService::installed(home) else {
        return Ok(Report::new(json!({"installed": false, "changed": false}), NOT_INSTALLED));
    };
    if let Some(complaint) = remove(&service)? {
        note(&complaint.cause);
    }
    let starter = if home.stopped_file().exists() { "`tacit start`" } else { "The next hook or command" };
    let said = format!("Removed {}. {starter} starts the daemon without it.", service.file.display());
    Ok(Report::new(json!({"installed": false, "changed": true}), inert(&said)))
}

/// The file goes even if the manager cannot be reached. Returns the manager's complaint.
fn remove(service: &SystemService) -> Result<Option<ClientError>> {
    let ended = service.stop().and(service.disable());
    fs::remove_file(&service.file).map_err(|error| unwritable(service, error))?;
    Ok(ended.and(service.reload()).err())
}

fn status(home: &Home) -> Result<Report> {
    let Some(service) = SystemService::installed(home) else {
        return Ok(Report::new(json!({"installed": false}), NOT_INSTALLED));
    };
    let (pid, at_login, file) = (service.pid()?, service.starts_at_login()?, service.file.display().to_string());
    let rows = [
        ("manager", service.manager().into()),
        ("unit", inert(&file)),
        ("daemon", pid.map_or("not run by it now; see `tacit doctor`".into(), |pid| format!("running (pid {pid})"))),
        ("at login", if at_login { "starts" } else { "does not start; `tacit service install` enables it" }.into()),
    ];
    let json = json!({"installed": true, "manager": service.manager(), "file": file, "pid": pid, "enabled": at_login});
    Ok(Report::new(json, text::table(&rows)))
}

fn unwritable(service: &SystemService, error: io::Error) -> ClientError {
    ClientError::new(format!("cannot change {}: {error}", service.file.display()), "check that its folder is yours")
}
