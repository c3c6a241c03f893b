//! What each command does.

mod archive;
mod bank;
mod bulk;
mod capture;
mod check;
pub mod connect;
mod consent;
mod curate;
mod daemon;
mod demo;
mod doctor;
mod erase;
mod init;
mod log;
mod model;
mod pack;
mod project;
mod read;
mod review;
mod run;
mod salvage;
mod server;
mod service;
mod study;
mod team;
mod ui;
mod uninstall;
mod usage;
mod write;

use clap::CommandFactory;
use serde_json::json;

use crate::arguments::{Arguments, Command, Options};
use crate::failure::{Failure, Result};
use crate::output::Report;
use crate::session::Session;

pub fn run(command: Command, options: Options) -> Result<Report> {
    let session = || Session::open(options);
    match command {
        Command::Init(init) => init::run(init, options),
        Command::Connect(choice) => connect::connect(choice),
        Command::Disconnect(choice) => connect::disconnect(choice),
        Command::Service { action } => service::run(action, options),
        Command::Doctor => doctor::run(options),
        Command::Demo => demo::run(options),
        Command::Remember(remember) => match &remember.jsonl {
            Some(file) => bulk::remember(&session()?, file, write::statement(&remember)),
            None => write::remember(&session()?, &remember),
        },
        Command::Recall(recall) => read::recall(&session()?, recall),
        Command::Brief => read::brief(&session()?),
        Command::Search(search) => read::search(&session()?, search),
        Command::List(list) => read::list(&session()?, list),
        Command::Why { id } => read::why(&session()?, &id),
        Command::Ui(choice) => ui::run(&session()?, choice, options),
        Command::Confirm { id, text, cites } => write::confirm(&session()?, id, text, cites),
        Command::Study(study) => study::run(&session()?, study, crate::ask::has_terminal() && !options.json),
        Command::Check(check) => check::run(check, options),
        Command::Edit(edit) => write::edit(&session()?, edit),
        Command::Forget(forget) => write::forget(&session()?, forget),
        Command::Used { receipt, limit } => usage::used(&session()?, receipt, limit),
        Command::Unhelpful { id, receipt, undo } => usage::unhelpful(&session()?, id, receipt, undo),
        Command::Stats { days, here } => usage::stats(&session()?, days, here),
        Command::Bank { action } => bank::run(&session()?, action),
        Command::Observe => bulk::observe(&session()?),
        Command::Run { conversation, command } => run::run(&command, conversation, options),
        Command::Curate { dry_run } => curate::curate(&session()?, dry_run),
        Command::Review { id, verdict } => review::run(&session()?, id.zip(verdict), options),
        Command::Digest { days } => curate::digest(&session()?, days),
        Command::Ask { question } => read::ask(&session()?, question),
        Command::Capture(choice) => capture::tool(&session()?, choice),
        Command::Project { action } => project::run(&session()?, action),
        Command::Watch { dir } => write::watch(&session()?, dir),
        Command::Consent { change } => consent::run(&session()?, change),
        Command::Model { name, yes } => model::run(&session()?, name, yes),
        Command::Team { action } => team::run(&session()?, action, options),
        // A node is started by its own unit, and as its own user.
        Command::Server { action } => server::run(&Session::open_in(&crate::session::home()?, options)?, action),
        Command::Pack { action } => pack::run(&session()?, action),
        Command::Start => daemon::start(options),
        Command::Stop => daemon::stop(options),
        Command::Status => daemon::status(&session()?),
        Command::Log(log) if log.follow => log::follow(&session()?, log.resume, options),
        Command::Log(log) => log::latest(&session()?, log.limit),
        Command::Export(export) => archive::export(&session()?, export, options),
        Command::Import(import) => archive::import(&session()?, import),
        Command::Salvage { yes } => salvage::run(yes, options),
        Command::Uninstall { erase_data, yes } => uninstall::run(erase_data, yes, options),
        Command::Verify => daemon::verify(&session()?),
        Command::Rebuild { vectors } => daemon::rebuild(&session()?, vectors),
        Command::Hook { agent } => Ok(crate::hook::run(&agent)),
        Command::Mcp => crate::mcp::run(),
        Command::Lsp { .. } => crate::lsp::run(),
        Command::Completions { shell } => Ok(completions(shell)),
        Command::Manual { folder } => manual(&folder),
    }
}

fn completions(shell: clap_complete::Shell) -> Report {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "tacit", &mut script);
    let script = String::from_utf8_lossy(&script);
    Report::new(json!({"script": script}), script)
}

fn manual(folder: &std::path::Path) -> Result<Report> {
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Arguments::command(), folder));
    written.map_err(|error| {
        Failure::new(format!("cannot write to {}: {error}", folder.display()), "name a folder of yours")
    })?;
    Ok(Report::new(json!({"folder": folder.to_string_lossy()}), ""))
}
