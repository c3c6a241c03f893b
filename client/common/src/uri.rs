//! File URIs and paths. Editors differ in what they escape, so a URI is only ever sent back as it came.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` for anything but a file on this machine whose path is UTF-8.
pub fn path(uri: &str) -> Option<PathBuf> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let path = rest.strip_prefix("//").map_or(rest, |rest| rest.strip_prefix("localhost").unwrap_or(rest));
    let path = percent_decode_str(path).decode_utf8().ok()?;
    // Neovim calls a buffer without a name `file://`.
    (path.starts_with('/') && !path.contains('\0')).then(|| PathBuf::from(&*path))
}

pub fn of(path: &Path) -> String {
    format!("file://{}", escaped(path))
}

pub fn escaped(path: &Path) -> String {
    percent_encode(path.as_os_str().as_bytes(), ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_local_file_has_a_path() {
        let odd = Path::new("/a b/100%/#é?.rs");
        assert_eq!(path(&of(odd)).as_deref(), Some(odd));
        for uri in ["file:///a/%5bb%5D", "file:/a/[b]", "FILE://localhost/a/[b]"] {
            assert_eq!(path(uri), Some("/a/[b]".into()), "{uri}");
        }
        for uri in ["untitled:Untitled-1", "git:/a/b", "file://", "file://other/a", "file:///%ff", "file:///%00", ""] {
            assert_eq!(path(uri), None, "{uri}");
        }
    }
}
