//! Writes a cure as the steps that another task would run.

use std::path::Path;
use std::rc::Rc;

use tacit_redact::with_root_as;
use tacit_shell::{ShellCommand, ShellWord};

use crate::CurationContext;
use crate::commands::change::{Change, Kind};
use crate::commands::episode::{Cure, Episode};
use crate::commands::folder::Move;
use crate::commands::pitfall::{Avoided, Pitfall};
use crate::commands::placeholders::generalised;
use crate::commands::run::Run;

pub fn steps_of(context: &CurationContext, episode: &Episode) -> Vec<String> {
    let (worked, root) = (&episode.worked, context.root_of(&episode.failed.seen));
    let relative = |run: &Run, text: String| {
        with_root_as(&text, root, if run.folder.as_deref() == Some(Path::new("")) { "" } else { "<root>" })
    };
    match &episode.cure {
        Cure::Before(runs) => runs.iter().map(|run| relative(run, whole_step(run, &episode.failed))).collect(),
        Cure::Changed(change) => {
            let input = if worked.command().has_here_document { " < <text>" } else { "" };
            vec![relative(worked, generalised(worked.command(), |word| change.right.contains(word)) + input)]
        }
        Cure::Moved(Move::To(folder)) => vec![change_to(folder)],
        Cure::Moved(Move::BackToRoot) if worked.folder.as_deref() == Some(Path::new("")) => {
            vec![change_to(Path::new(""))]
        }
        Cure::Avoided(Avoided { pitfall: Pitfall::NoRoute(_), right, .. }) => {
            vec![format!("{} {right}", worked.command().name())]
        }
        Cure::Moved(_) | Cure::Avoided(_) => Vec::new(),
    }
}

/// A step's text, with the commands piped into it, and with a `cd` if its folder matters.
fn whole_step(run: &Rc<Run>, failed: &Run) -> String {
    let pipeline = &run.line.commands[run.line.pipeline(run.at).start..=run.at];
    // The arguments of `git stash` are specific to the task. Those of other steps are part of the cure.
    let general = |command: &ShellCommand| generalised(command, |_| !command.job().starts_with("git stash"));
    let step = pipeline.iter().map(general).collect::<Vec<_>>().join(" | ");
    let names_files = |command: &ShellCommand| {
        command.is_script()
            || (command.subcommands().is_empty() && !["export", "unset", ""].contains(&command.program()))
    };
    let matters = |folder: &&Path| {
        run.is_elsewhere_than(failed) || (*folder != Path::new("") && pipeline.iter().any(names_files))
    };
    run.folder.as_deref().filter(matters).map_or(step.clone(), |folder| format!("{} && {step}", change_to(folder)))
}

fn change_to(folder: &Path) -> String {
    match folder.to_string_lossy() {
        folder if folder.is_empty() => "cd <root>".into(),
        folder => match folder.strip_prefix("~/") {
            Some(rest) => format!("cd ~/{}", shlex::try_quote(rest).unwrap_or_default()),
            None => format!("cd {}", shlex::try_quote(&folder).unwrap_or_default()),
        },
    }
}

/// For another project: only the program, its subcommands, its options and what was changed.
pub fn anonymous(command: &ShellCommand, change: &Change) -> String {
    let (mut command, subcommands) = (command.clone(), Vec::from_iter(command.subcommands().into_iter().cloned()));
    let is_kept = |word: &ShellWord| change.kind != Kind::Quoting && change.right.contains(word);
    for word in command.words.iter_mut().skip(1).filter(|word| !is_kept(word)) {
        match word.value.split_once('=') {
            _ if change.right.contains(word) => *word = ShellWord::plain("'<pattern>'"),
            Some((name, _)) if word.is_option() => *word = ShellWord::plain(&format!("{name}=<value>")),
            _ if word.is_option() || (subcommands.contains(word) && !tacit_shell::is_path(&word.value)) => {}
            _ if tacit_shell::is_path(&word.value) => *word = ShellWord::plain("<file>"),
            _ if !word.value.chars().all(|c| c.is_ascii_digit()) => *word = ShellWord::plain("<value>"),
            _ => {}
        }
    }
    command.assignments.retain(is_kept);
    generalised(&command, is_kept)
}
