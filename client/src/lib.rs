//! `tacit`, the command line. Each command is a few gRPC calls and the words to show their answer in.
//!
//! Invariant: standard output has only the result, as text or as one JSON value. Notes, questions, progress and errors
//! go to standard error.

mod arguments;
mod ask;
mod child;
mod commands;
mod failure;
mod jsonl;
mod output;
mod process;
mod session;
mod show;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::Arguments;

pub fn main() -> ExitCode {
    let Arguments { command, options } = Arguments::parse();
    match commands::run(command, options).and_then(|report| report.print(options.json)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.print();
            ExitCode::FAILURE
        }
    }
}
