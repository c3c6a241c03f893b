//! `tacit`, the command line. Each command is a few gRPC calls and the words to show their answer in.
//!
//! Invariant: standard output has only the result, as text or as one JSON value. Notes, questions, progress and errors
//! go to standard error.

mod arguments;
mod ask;
mod child;
mod commands;
mod ends;
mod failure;
mod hook;
mod input;
mod jsonl;
mod lsp;
mod mcp;
mod output;
mod process;
mod session;
mod show;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Command};
#[doc(hidden)]
pub use crate::hook::understands as hook_understands;

pub fn main() -> ExitCode {
    // A hook runs before every message, and describing every command to the parser is a good part of its time.
    if let [command, agent] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..]
        && let Some(agent) = agent.to_str().filter(|agent| command == "hook" && !agent.starts_with('-'))
    {
        return hook_ending(agent);
    }
    let Arguments { command, options } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // A usage error exits with 2, which blocks the prompt in every agent.
        Err(error)
            if error.use_stderr()
                && let Some(agent) = hook_agent() =>
        {
            return hook_ending(&agent);
        }
        Err(error) => error.exit(),
    };
    if let Command::Hook { agent } = &command {
        return hook_ending(agent);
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

fn hook_ending(agent: &str) -> ExitCode {
    // An agent that has stopped reading has no use for the news.
    let _ = hook::run(agent).print(false);
    ExitCode::SUCCESS
}
