//! What kind of check a command is, by the words of its name.

use serde::Deserialize;

use crate::programs::PROGRAMS;
use crate::{Action, ShellCommand};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckKind {
    Tests,
    Lint,
    Types,
    Build,
    /// Its name does not say what it checks, as with `make check`.
    Any,
}

impl CheckKind {
    /// Whether the two may find the same fault.
    pub fn overlaps(self, other: Self) -> bool {
        self == other
            || matches!((self, other), (Self::Any, _) | (_, Self::Any))
            || matches!((self, other), (Self::Types, Self::Build) | (Self::Build, Self::Types))
    }
}

impl ShellCommand {
    /// `None` unless it tests, lints, checks types or builds.
    pub fn check_kind(&self) -> Option<CheckKind> {
        let (action, parts, words) = (self.action(), self.name_parts(), &PROGRAMS.words);
        let says = |words: &[String]| parts.iter().any(|part| words.contains(part));
        let is_check = match action {
            Action::Checks => true,
            Action::Acts => says(&words.checking) || words.kinds.get(&CheckKind::Build).is_some_and(|own| says(own)),
            Action::Looks | Action::Edits => false,
        };
        let kind = words.kinds.iter().find(|(_, own)| says(own)).map_or(CheckKind::Any, |(kind, _)| *kind);
        (is_check && !says(&words.not_checking) && !self.sets_up_machine() && !self.is_housekeeping()).then_some(kind)
    }
}

#[cfg(test)]
mod tests {
    use super::CheckKind::*;
    use crate::Line;

    #[test]
    fn a_check_is_known_by_its_name() {
        for (text, kind) in [
            ("uv run pytest -x tests/a.py", Some(Tests)),
            ("mise run test:ci", Some(Tests)),
            ("cargo clippy --all-targets", Some(Lint)),
            ("npm run lint:fix", Some(Lint)),
            ("npx tsc --noEmit", Some(Types)),
            ("go build ./...", Some(Build)),
            ("make check", Some(Any)),
            ("cargo fmt", None),
            ("npm install jest", None),
            ("npm run build:deploy", None),
            ("git checkout test", None),
            ("git verify-commit HEAD", None),
            ("gh pr checks 7", None),
            ("test -f a.txt", None),
            ("mkdir build", None),
        ] {
            assert_eq!(Line::parse(text).unwrap().commands[0].check_kind(), kind, "{text}");
        }
    }
}
