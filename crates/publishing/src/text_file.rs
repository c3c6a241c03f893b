//! A file of the checkout that is edited as text, and written back as it was encoded.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use similar::TextDiff;
use tacit_access::{Error, Result, resolved};
use tempfile::NamedTempFile;

const MOST_BYTES: u64 = 16 << 20;

#[derive(Clone)]
pub struct TextFile {
    /// From the checkout's root, behind any links.
    pub path: String,
    pub text: String,
    whole_path: PathBuf,
    /// `None` if there is no such file yet.
    pub before: Option<String>,
    encoding: &'static Encoding,
    byte_order_mark: Vec<u8>,
    /// Its lines end in a carriage return alone. `text` has line feeds in their place.
    has_bare_returns: bool,
}

/// A file's new content, on the disk beside it. Dropping it leaves the file as it was.
pub struct StagedFile<'a>(&'a TextFile, NamedTempFile);

impl TextFile {
    /// The file need not exist. `root` must be canonical.
    pub fn open(root: &Path, name: &str) -> Result<Self> {
        let refuse = |why: &str| Error::PublishedFile { place: name.into(), why: why.into() };
        let whole_path = resolved(&root.join(name));
        let path =
            whole_path.strip_prefix(root).ok().filter(|path| path.iter().all(|part| part != ".." && part != ".git"));
        let path = path.and_then(Path::to_str).ok_or_else(|| refuse("it leads out of the checkout"))?.to_owned();
        if whole_path.ancestors().any(Path::is_symlink) {
            return Err(refuse("it is a link to nothing"));
        }
        let bytes = match whole_path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Ok(found) if !found.is_file() || found.len() > MOST_BYTES => {
                return Err(refuse("it is not a file of up to 16 MB"));
            }
            _ => Some(fs::read(&whole_path).map_err(|error| refuse(&error.to_string()))?),
        };
        let content = bytes.as_deref().unwrap_or_default();
        let unmarked = if str::from_utf8(content).is_ok() { UTF_8 } else { WINDOWS_1252 };
        let (encoding, mark) = Encoding::for_bom(content).unwrap_or((unmarked, 0));
        let text = encoding.decode_without_bom_handling_and_without_replacement(&content[mark..]);
        let text = text.filter(|text| !text.contains('\0')).ok_or_else(|| refuse("it is not text"))?;
        let has_bare_returns = text.contains('\r') && !text.contains('\n');
        let text = if has_bare_returns { text.replace('\r', "\n") } else { text.into_owned() };
        let (before, byte_order_mark) = (bytes.is_some().then(|| text.clone()), content[..mark].to_vec());
        Ok(Self { path, text, whole_path, before, encoding, byte_order_mark, has_bare_returns })
    }

    /// The one that most of its lines have.
    pub fn line_end(&self) -> &'static str {
        if 2 * self.text.matches("\r\n").count() > self.text.matches('\n').count() { "\r\n" } else { "\n" }
    }

    pub fn is_changed(&self) -> bool {
        self.before.as_deref().unwrap_or_default() != self.text
    }

    pub fn diff(&self) -> String {
        let earlier = if self.before.is_some() { format!("a/{}", self.path) } else { "/dev/null".into() };
        let diff = TextDiff::from_lines(self.before.as_deref().unwrap_or_default(), &self.text);
        diff.unified_diff().context_radius(2).header(&earlier, &format!("b/{}", self.path)).to_string()
    }

    pub fn refuse(&self, why: impl ToString) -> Error {
        Error::PublishedFile { place: self.path.clone(), why: why.to_string() }
    }

    /// What would be written. It fails if the file is not to be written, or cannot hold the text.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        // A rename could replace a read-only file, so the mode has to be checked.
        if self.whole_path.metadata().is_ok_and(|found| found.permissions().readonly()) {
            return Err(self.refuse("it is read-only"));
        }
        let text = if self.has_bare_returns { self.text.replace('\n', "\r") } else { self.text.clone() };
        let content: Vec<u8> = match self.encoding {
            encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding => match encoding.encode(&text) {
                (_, _, true) => {
                    return Err(self.refuse("it is not UTF-8, and its encoding lacks a character of the text"));
                }
                (content, ..) => content.into_owned(),
            },
        };
        Ok([self.byte_order_mark.as_slice(), &content].concat())
    }

    pub fn stage(&self) -> Result<StagedFile<'_>> {
        let bytes = self.bytes()?;
        let stage = || -> io::Result<NamedTempFile> {
            let folder = self.whole_path.parent().ok_or(ErrorKind::InvalidInput)?;
            // The daemon's own files are for its user alone. A repository's are not.
            for missing in Vec::from_iter(folder.ancestors().take_while(|folder| !folder.exists())).into_iter().rev() {
                fs::create_dir(missing)?;
                fs::set_permissions(missing, Permissions::from_mode(0o755))?;
            }
            let mut file = tempfile::Builder::new().prefix(".tacit-").tempfile_in(folder)?;
            file.write_all(&bytes)?;
            let mode = self.whole_path.metadata().map_or(Permissions::from_mode(0o644), |old| old.permissions());
            file.as_file().set_permissions(mode)?;
            file.as_file().sync_all()?;
            Ok(file)
        };
        Ok(StagedFile(self, stage().map_err(|error| self.refuse(error))?))
    }
}

impl StagedFile<'_> {
    pub fn commit(self) -> Result<()> {
        let Self(file, content) = self;
        content.persist(&file.whole_path).map(drop).map_err(|failed| file.refuse(failed.error))
    }
}
