//! Reads a command line: its commands, the folder that each runs in, and what each does.
//!
//! Invariant: nothing here runs a command or opens a file. A caller that wants a project's scripts followed passes
//! their text in through [`Files`]. `config/programs.toml` has what is known of particular programs.

mod checks;
mod command;
mod effects;
mod harm;
mod line;
mod parse;
mod pattern;
mod programs;
mod scripts;
mod wanted;
mod wrappers;

pub use checks::CheckKind;
pub use command::{Action, ShellCommand, ShellWord, is_path};
pub use harm::{Harm, Severity, harm_in_text};
pub use line::{ControlOperator, Line, joined};
pub use programs::{alternatives_to, is_derived};
pub use scripts::{Files, NoFiles, Script};
pub use wanted::CommandPattern;
