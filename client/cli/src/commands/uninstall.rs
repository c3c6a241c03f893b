//! `uninstall`: removes Tacit from agents, repositories and the service manager. It leaves the two programs.

use std::process::Command;

use clap::Args;
use serde_json::json;
use tacit_common::error::{Result, cannot};
use tacit_common::output::{Report, inert, note};
use tacit_common::process::{self, Invocation};
use tacit_common::session::{GlobalOptions, home};

use super::connect::ConfirmFlags;
use super::{connect, service};
use crate::ask;

const PROGRAMS: &str =
    "Remove tacit and tacitd as they were installed: `cargo uninstall tacit`, `apt remove tacit`, or by hand.";

#[derive(Args)]
pub struct UninstallArgs {
    /// Also remove the log, the backups and the configuration. This cannot be undone
    #[arg(long)]
    erase_data: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(UninstallArgs { erase_data, yes }: UninstallArgs, options: GlobalOptions) -> Result<Report> {
    let home = home()?;
    let data = home.data_folder().display().to_string();
    let more = if erase_data {
        format!(", and erase all that it knows, with its backups, from {data}, and its configuration and logs too")
    } else {
        String::new()
    };
    ask::confirm(&inert(&format!("Remove Tacit's hooks and service{more}?")), yes)?;

    let agents = connect::disconnect_each(&[], ConfirmFlags { yes: true, dry_run: false, was_shown: false })?;
    let status = home.is_set_up().then(|| process::start(options).and_then(|(session, _)| session.status()));
    let status =
        status.transpose().inspect_err(|_| note("repositories are not known; `tacit disconnect git` is for each"));
    let checkouts =
        status.ok().flatten().into_iter().flat_map(|status| status.checkouts).filter(|checkout| checkout.git);
    let program = Invocation::client()?.program;
    for checkout in checkouts {
        let output = Command::new(&program).args(["disconnect", "git", "--yes"]).current_dir(&checkout.root).output();
        if !output.is_ok_and(|output| output.status.success()) {
            note(&format!("cannot look at the Git hooks of {}; run `tacit disconnect git` there", checkout.root));
        }
    }
    let service = service::uninstall(&home)?;
    process::stop(options)?;

    // Without connections.json, an agent that failed could not be disconnected later.
    let erases = erase_data && agents.failure().is_none();
    if erases {
        home.remove().map_err(cannot(format!("remove {data}"), "remove it by hand"))?;
    }
    let kept = if erases { "Its data is erased.".into() } else { format!("Its data is kept in {data}.") };
    let said =
        format!("{}The daemon has stopped, and no service starts it. {}\n{PROGRAMS}", agents.text(), inert(&kept));
    let fields = json!({"agents": agents.json(), "service": service.json(), "data": data, "erased": erases});
    Ok(Report::new(fields, said).failing(agents.failure()))
}
