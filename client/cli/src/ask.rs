//! Questions for the person at the terminal.

use std::io::IsTerminal;
use std::path::Path;

use dialoguer::console::{Key, Term};
use dialoguer::{Confirm, Input};
use tacit_common::error::{ClientError, Result, cannot};
use tacit_common::output::{aside, inert};

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

pub fn yes_or_no(question: &str, default: bool) -> Result<bool> {
    if !has_terminal() {
        return Err(ClientError::new(format!("there is no terminal to ask \"{question}\""), "add --yes to confirm"));
    }
    let answer = Confirm::new().with_prompt(question).default(default).wait_for_newline(true).interact();
    answer.map_err(cannot("read the answer", "add --yes to confirm"))
}

/// Waits for one of the keys in `allowed`. Escape counts as the last of them.
pub fn key(question: &str, allowed: &str) -> Result<char> {
    aside(question);
    loop {
        let key = match Term::stderr().read_key().map_err(cannot("read the answer", "run it in a terminal"))? {
            Key::Char(key) => Some(key.to_ascii_lowercase()),
            Key::Escape => allowed.chars().last(),
            _ => None,
        };
        if let Some(key) = key.filter(|key| allowed.contains(*key)) {
            return Ok(key);
        }
    }
}

/// Lets the person edit a line that starts as `initial`.
pub fn line(question: &str, initial: &str) -> Result<String> {
    let input = Input::new().with_prompt(question).with_initial_text(inert(initial)).allow_empty(true);
    input.interact_text().map_err(cannot("read the answer", "run it in a terminal"))
}

/// Asks which of several things to do. The answer is yes for all, no for none, or some of their names.
pub fn some_of<'a>(question: &str, names: &[&'a str]) -> Result<Vec<&'a str>> {
    let choices = if names.len() > 1 { format!(", or some of: {}", names.join(" ")) } else { String::new() };
    loop {
        let answer = line(&format!("{question} [y/N{choices}]"), "")?.to_lowercase();
        let words = Vec::from_iter(answer.split([' ', ',']).filter(|word| !word.is_empty()));
        match (&words[..], words.iter().find(|word| !names.contains(word))) {
            (["y" | "yes" | "all"], _) => return Ok(names.into()),
            (["n" | "no" | "none"], _) => return Ok(Vec::new()),
            (_, None) => return Ok(names.iter().copied().filter(|name| words.contains(name)).collect()),
            (_, Some(unknown)) => aside(format_args!("`{}` is not one of the choices.", inert(unknown))),
        }
    }
}

/// Fails unless `yes` was given or the person agrees.
pub fn confirm(question: &str, yes: bool) -> Result<()> {
    if yes || yes_or_no(question, false)? {
        Ok(())
    } else {
        Err(ClientError::new("not confirmed, so nothing was changed", "run the command again if you change your mind"))
    }
}

/// Fails unless writing `file` would destroy nothing, or the person agrees. A pipe or a device holds nothing.
pub fn confirm_overwriting(file: &Path, yes: bool) -> Result<()> {
    if yes || !file.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        return Ok(());
    }
    let name = inert(&file.display().to_string());
    if !has_terminal() {
        let cause = format!("{name} exists, and there is no terminal to ask whether to overwrite it");
        return Err(ClientError::new(cause, "name another file, or add --yes to overwrite it"));
    }
    confirm(&format!("{name} exists. Overwrite it?"), false)
}
