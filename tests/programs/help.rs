//! The grouped help, and what else is made from the list of commands.

use crate::support::Tacit;

#[test]
fn help_lists_each_command_once_under_a_heading_with_the_everyday_ones_first() {
    let tacit = Tacit::unstarted();
    for way in ["--help", "-h", "help"] {
        let help = tacit.text(&[way]);
        let parts = [
            "Usage: tacit",
            "\nEvery day:\n  init ",
            "\n  remember ",
            "\nTeams:\n  team ",
            "\n  lsp ",
            "--json",
            "Examples:",
        ];
        let places = parts.map(|part| {
            assert!(help.contains(part), "{part} in {help}");
            help.find(part)
        });
        assert!(places.is_sorted() && help.matches("\n  remember ").count() == 1, "{help}");
        assert!(!help.contains("Commands:") && !help.contains("\n  manual ") && !help.contains('\u{1b}'), "{help}");
    }
    let bare = tacit.run_with(&[], "");
    assert!(bare.status.code() == Some(2) && String::from_utf8_lossy(&bare.stderr).contains("Every day:"));
    for arguments in [["help", "team"], ["team", "--help"]] {
        let help = tacit.text(&arguments);
        assert!(help.contains("\n  invite ") && !help.contains("Every day:"), "{help}");
    }
}

#[test]
fn suggestions_completions_and_manual_pages_know_the_commands() {
    let tacit = Tacit::unstarted();
    assert!(String::from_utf8_lossy(&tacit.run_with(&["remembr"], "").stderr).contains("'remember'"));
    assert!(tacit.text(&["completions", "fish"]).contains("-a \"salvage\""));
    tacit.text(&["manual", "man"]);
    assert!(std::fs::read_to_string(tacit.cwd.join("man/tacit.1")).unwrap().contains("tacit\\-salvage"));
    assert!(tacit.cwd.join("man/tacit-salvage.1").is_file());
}
