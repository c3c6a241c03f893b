//! The main help, with the commands in groups. clap has no headings for commands, so they are put into its list.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use crate::commands::Arguments;

/// Each heading with its commands, in the order in which they are shown.
const GROUPS: &[(&str, &str)] = &[
    ("Every day", "init learn remember brief review publish list search why forget undo stats ui"),
    ("Keeping it true", "check study confirm edit unhelpful"),
    ("What agents are given", "recall used ask digest"),
    ("Learning from work", "run observe curate capture bank"),
    ("Setting up", "demo connect disconnect consent project watch model service completions uninstall"),
    ("Teams", "team share pack server"),
    ("The daemon and its data", "status doctor start stop log export import verify rebuild salvage"),
    ("For agents and editors to run", "hook mcp lsp"),
];

fn names() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|(_, names)| names.split(' '))
}

/// The command line's definition, with the grouped list as its help. Building it renders that list.
pub fn grouped() -> Command {
    let command = Arguments::command().mut_subcommands(|one| {
        let place = names().position(|name| name == one.get_name());
        one.display_order(place.unwrap_or(usize::MAX))
    });
    let list = command.clone().disable_help_subcommand(true).help_template("{subcommands}").render_help();
    let (style, mut template) =
        (*command.get_styles().get_header(), String::from("{about}\n\n{usage-heading} {usage}\n"));
    for (plain, styled) in list.to_string().lines().zip(list.ansi().to_string().lines()) {
        let name = plain.strip_prefix("  ").and_then(|entry| entry.split(' ').next());
        if let Some((heading, _)) = GROUPS.iter().find(|(_, names)| names.split(' ').next() == name) {
            let _ = writeln!(template, "\n{style}{heading}:{style:#}");
        }
        let _ = writeln!(template, "{styled}");
    }
    let _ = write!(
        template,
        "\n`tacit help COMMAND` says more about each.\n\n{style}Options:{style:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let command = Arguments::command();
        let shown = command.get_subcommands().filter(|one| !one.is_hide_set());
        let (mut shown, mut grouped) = (Vec::from_iter(shown.map(Command::get_name)), Vec::from_iter(names()));
        shown.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, shown, "each command must be named once in GROUPS");
    }
}
