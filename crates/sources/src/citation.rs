//! Resolves `PATH`, `PATH:LINE` and `PATH:FIRST-LAST` to an anchor.

use std::path::{Path, PathBuf};

use tacit_knowledge::{Anchor, Citation, Id, Lines, Part};

use crate::content::{self, MOST_BYTES, Unreadable};
use crate::fingerprint;

#[derive(Debug, thiserror::Error)]
pub enum CitationError {
    #[error("there is no file `{0}`")]
    Missing(String),
    #[error("`{path}` is outside the checkout {}", root.display())]
    Outside { path: String, root: PathBuf },
    #[error("`{0}` is not a file")]
    NotAFile(String),
    #[error("`{0}` is larger than {most} MB", most = MOST_BYTES >> 20)]
    TooLarge(String),
    #[error("cannot read `{0}`: {1}")]
    Unreadable(String, std::io::Error),
    #[error("`{0}` is not a range of lines")]
    BadRange(String),
    #[error("`{path}` ends at line {lines}")]
    PastTheEnd { path: String, lines: usize },
    #[error("`{0}` has only blank lines")]
    Blank(String),
    #[error("`{0}` is binary, so it has no lines")]
    Binary(String),
    #[error("`{0}` cites by name, which this version cannot resolve")]
    ByName(String),
}

/// Resolves a citation that was made in `folder`, in the checkout at `root`. Both must be canonical.
///
/// The citation's text is whole and not yet masked, and its anchor has no commit.
pub fn resolve(citation: &str, folder: &Path, root: &Path, project: Id) -> Result<Citation, CitationError> {
    let (name, lines) = split(citation, |name| folder.join(name).symlink_metadata().is_ok())?;
    let refuse = |why| match why {
        Unreadable::Missing => CitationError::Missing(name.into()),
        Unreadable::Outside => CitationError::Outside { path: name.into(), root: root.into() },
        Unreadable::NotAFile => CitationError::NotAFile(name.into()),
        Unreadable::TooLarge => CitationError::TooLarge(name.into()),
        Unreadable::Other(error) => CitationError::Unreadable(name.into(), error),
    };
    let bytes = content::read(root, &folder.join(name)).map_err(refuse)?;
    let path = path_in(root, &folder.join(name)).map_err(refuse)?;
    let text = content::text(&bytes);

    let (part, fingerprint, text) = match (lines, text) {
        (None, text) => (Part::File, fingerprint::of_file(&bytes), text.map(String::from)),
        (Some(_), None) => return Err(CitationError::Binary(name.into())),
        (Some(span), Some(text)) => {
            let lines: Vec<&str> = text.lines().collect();
            let cited = lines.get(span.first as usize - 1..span.last as usize);
            let cited = cited.ok_or_else(|| CitationError::PastTheEnd { path: name.into(), lines: lines.len() })?;
            let fingerprint = fingerprint::of_span(&text, span).ok_or_else(|| CitationError::Blank(citation.into()))?;
            // The middle of a private key cannot be told from any other text, so it could not be masked.
            let armour = lines[..span.first as usize - 1].iter().rfind(|line| line.contains("PRIVATE KEY"));
            let inside_key = armour.is_some_and(|line| line.contains("-----BEGIN") && !line.contains("-----END"));
            (Part::Span(span), fingerprint, (!inside_key).then(|| cited.join("\n")))
        }
    };
    let anchor = Anchor { project, path, part, accepted: vec![fingerprint], commit: None };
    Ok(Citation { anchor, partial: text.is_none(), text: text.unwrap_or_default() })
}

/// The text of a file that is named from `folder`, if it is inside the checkout at `root`.
pub fn text_of(path: &str, folder: &Path, root: &Path) -> Option<String> {
    content::text(&content::read(root, &folder.join(path)).ok()?).map(String::from)
}

/// A file whose own name has `:` or `#` in it is taken as it is.
pub(crate) fn split(citation: &str, exists: impl Fn(&str) -> bool) -> Result<(&str, Option<Lines>), CitationError> {
    if exists(citation) {
        return Ok((citation, None));
    }
    let mut splits = citation.rmatch_indices([':', '#']).map(|(at, _)| citation.split_at(at));
    let Some((name, suffix)) = splits.find(|(name, _)| !name.is_empty() && exists(name)) else {
        return Err(CitationError::Missing(citation.rsplit_once(':').map_or(citation, |(name, _)| name).into()));
    };
    let range = suffix.strip_prefix(':').ok_or_else(|| CitationError::ByName(citation.into()))?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    match (first.parse(), last.parse()) {
        (Ok(first), Ok(last)) if 1 <= first && first <= last => Ok((name, Some(Lines { first, last }))),
        _ => Err(CitationError::BadRange(range.into())),
    }
}

/// The path from the root. A link keeps its own name, so that pointing it elsewhere is a change.
fn path_in(root: &Path, file: &Path) -> Result<String, Unreadable> {
    let as_written =
        file.strip_prefix(root).ok().filter(|path| !path.components().any(|part| part.as_os_str() == ".."));
    let path: PathBuf = match as_written {
        Some(path) => path.components().collect(),
        None => file.canonicalize()?.strip_prefix(root).map_err(|_| Unreadable::Outside)?.into(),
    };
    path.into_os_string().into_string().map_err(|_| Unreadable::Other(std::io::Error::other("its path is not UTF-8")))
}
