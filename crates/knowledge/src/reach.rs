//! Where a learning applies.

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};

use crate::{Bank, Id, Refusal, limits};

/// Patterns over paths from a checkout's root. As in `.gitignore`, one without a slash matches at any depth, and one
/// that matches a folder matches what is in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Globs(Vec<String>);

impl Globs {
    pub fn parse(patterns: Vec<String>) -> Result<Self, Refusal> {
        limits::count("path patterns", patterns.len(), limits::GLOBS)?;
        for pattern in &patterns {
            limits::text("a path pattern", pattern, limits::NAME)?;
            let refuse = |why: String| Refusal::BadGlob { pattern: pattern.clone(), why };
            if pattern.split('/').any(|part| part == "..") {
                return Err(refuse("it leaves the project".into()));
            }
            matcher(pattern).map_err(|error| refuse(error.kind().to_string()))?;
        }
        Ok(Self(patterns))
    }

    /// Parts what a person typed as `db/**, src/**`. A comma that is escaped, or in braces or brackets, stays.
    pub fn parted(typed: Vec<String>) -> Vec<String> {
        let part = |line: String| {
            let (mut depth, mut is_escaped) = (0, false);
            let parts = line.split(|c| {
                let is_plain = !std::mem::replace(&mut is_escaped, c == '\\');
                depth += i32::from(is_plain && "{[".contains(c)) - i32::from(is_plain && "}]".contains(c));
                is_plain && c == ',' && depth == 0
            });
            let parts = Vec::from_iter(parts.map(str::trim).filter(|part| !part.is_empty()).map(String::from));
            if parts.is_empty() { vec![line] } else { parts }
        };
        typed.into_iter().flat_map(part).collect()
    }

    pub fn patterns(&self) -> &[String] {
        &self.0
    }

    pub fn matches(&self, path: &str) -> bool {
        self.match_any(&[path.into()])
    }

    pub fn match_any(&self, paths: &[String]) -> bool {
        let with_folders = || paths.iter().flat_map(|path| std::path::Path::new(path).ancestors());
        // Compiling a pattern is slow, so first check that some path contains its literal parts.
        let may_match = |pattern: &&String| {
            let parts = pattern.trim_start_matches("./").split(['*', '?', '/']);
            pattern.contains(['[', '{', '\\']) || paths.iter().any(|path| parts.clone().all(|part| path.contains(part)))
        };
        let mut globs = self.0.iter().filter(may_match).filter_map(|pattern| matcher(pattern).ok());
        globs.any(|glob| with_folders().any(|path| glob.is_match(path)))
    }
}

fn matcher(pattern: &str) -> Result<GlobSet, globset::Error> {
    let pattern = pattern.trim_end_matches('/');
    let rooted = pattern.trim_start_matches("./").trim_start_matches('/');
    let glob = if pattern.contains('/') { rooted.to_owned() } else { format!("**/{pattern}") };
    // Working in `src/api` itself counts as being under `src/api/**`.
    let glob = glob.strip_suffix("/**").unwrap_or(&glob);
    // A single glob's matcher panics on a pattern that a set refuses.
    GlobSet::new([GlobBuilder::new(glob).literal_separator(true).build()?])
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumDiscriminants)]
#[strum_discriminants(name(ReachKind), derive(strum::Display, strum::EnumString), strum(serialize_all = "lowercase"))]
pub enum Reach {
    Everywhere,
    Project(Id),
    Paths(Id, Globs),
    /// Wherever the learning's own bank is in use.
    Bank,
}

impl Reach {
    pub fn kind(&self) -> ReachKind {
        self.into()
    }

    pub fn patterns(&self) -> &[String] {
        if let Self::Paths(_, globs) = self { &globs.0 } else { &[] }
    }

    pub fn project(&self) -> Option<Id> {
        match *self {
            Self::Project(project) | Self::Paths(project, _) => Some(project),
            Self::Everywhere | Self::Bank => None,
        }
    }

    /// Whether it applies in this project, ignoring its paths and its bank.
    pub fn includes(&self, project: Option<Id>) -> bool {
        self.project().is_none_or(|own| Some(own) == project)
    }

    pub fn covers(&self, bank: &Bank, situation: &ReachContext) -> bool {
        match self {
            Self::Everywhere => true,
            Self::Project(project) => situation.project == Some(*project),
            Self::Paths(project, globs) => situation.project == Some(*project) && globs.match_any(&situation.paths),
            Self::Bank => situation.banks.contains(bank),
        }
    }
}

/// Where a request is made, as far as reach is concerned.
#[derive(Clone, Debug, Default)]
pub struct ReachContext {
    pub project: Option<Id>,
    /// The files in hand and the current folder, from the checkout's root.
    pub paths: Vec<String>,
    pub banks: Vec<Bank>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, path: &str) -> bool {
        Globs::parse(vec![pattern.into()]).unwrap().matches(path)
    }

    #[test]
    fn patterns_read_like_gitignore() {
        assert!(matches("*.sql", "db/migrations/001.sql"));
        assert!(matches("src/api/**", "src/api/v1/users.rs"));
        assert!(matches("src/api/**", "src/api"));
        assert!(matches("./src/api/", "src/api/users.rs"));
        assert!(!matches("src/*.rs", "src/api/users.rs"));
        assert!(!matches("src/api/**", "src/apiary.rs"));
        assert!(!matches("src/api/**", "src"));
    }

    #[test]
    fn commas_part_patterns_unless_they_belong_to_one() {
        let parted = |typed: &str| Globs::parted(vec![typed.into()]);
        assert_eq!(parted("db/**, src/**,*.{c,h},"), ["db/**", "src/**", "*.{c,h}"]);
        for one in [r"a\,b", "[,;].csv", "my notes/**", ","] {
            assert_eq!(parted(one), [one]);
        }
    }

    #[test]
    fn broken_patterns_are_refused() {
        let nested = "{a,".repeat(120) + &"}".repeat(120);
        for pattern in ["src/[a", "../other/**", " ", &nested] {
            assert!(Globs::parse(vec![pattern.into()]).is_err(), "{pattern}");
        }
    }
}
