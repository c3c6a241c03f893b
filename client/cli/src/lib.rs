//! `tacit`, the command line. Each command is a few gRPC calls and the words to show their answer in.
//!
//! Invariant: standard output has only the result, as text or as one JSON value. Notes, questions, progress and errors
//! go to standard error.

mod ask;
mod commands;
mod help;
mod jsonl;

use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;
use tacit_agents::hook;

use crate::commands::{Arguments, Command};

pub fn main() -> ExitCode {
    // A hook runs before every message, so it skips building clap's parser, which would take much of its time.
    if let [command, agent] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..]
        && let Some(agent) = agent.to_str().filter(|agent| command == "hook" && !agent.starts_with('-'))
    {
        return run_hook(agent);
    }
    let Arguments { command, options } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // A usage error exits with 2, which blocks the prompt in every agent.
        Err(error)
            if error.use_stderr()
                && let Some(agent) = hook_agent() =>
        {
            return run_hook(&agent);
        }
        // The groups are laid out only when help is shown, since that would slow down every command.
        Err(error)
            if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand) =>
        {
            help::grouped().try_get_matches().err().unwrap_or(error).exit()
        }
        Err(error) => error.exit(),
    };
    if let Command::Hook { agent } = &command {
        return run_hook(agent);
    }
    match commands::run(command, options).and_then(|report| report.print(options.json)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.print();
            ExitCode::FAILURE
        }
    }
}

/// The word after `hook`, if that is the command, whatever flags stand around them.
fn hook_agent() -> Option<String> {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut words = words.filter(|word| !word.starts_with('-') && word.parse::<u64>().is_err());
    words.next().filter(|command| command == "hook").map(|_| words.next().unwrap_or_default())
}

fn run_hook(agent: &str) -> ExitCode {
    // Printing fails only if the agent has stopped reading.
    let _ = hook::run(agent).print(false);
    ExitCode::SUCCESS
}
