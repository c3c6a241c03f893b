//! Questions for the person at the terminal.

use std::io::IsTerminal;

use dialoguer::Confirm;

use crate::failure::{Failure, Result};

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

pub fn yes_or_no(question: &str, default: bool) -> Result<bool> {
    if !has_terminal() {
        return Err(Failure::new(format!("there is no terminal to ask \"{question}\""), "add --yes to confirm"));
    }
    let answer = Confirm::new().with_prompt(question).default(default).wait_for_newline(true).interact();
    answer.map_err(|error| Failure::new(format!("cannot read the answer: {error}"), "add --yes to confirm"))
}

/// Fails unless `yes` was given or the person agrees.
pub fn confirm(question: &str, yes: bool) -> Result<()> {
    if yes || yes_or_no(question, false)? {
        Ok(())
    } else {
        Err(Failure::new("not confirmed, so nothing was changed", "run the command again if you change your mind"))
    }
}
