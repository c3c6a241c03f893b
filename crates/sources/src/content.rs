//! Reads a source, without leaving its checkout.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use encoding_rs::Encoding;

pub const MOST_BYTES: u64 = 16 << 20;

#[derive(Debug)]
pub enum Unreadable {
    Missing,
    /// A link leads out of the checkout.
    Outside,
    NotAFile,
    TooLarge,
    Other(io::Error),
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
            Self::Missing
        } else {
            Self::Other(error)
        }
    }
}

/// `root` must be canonical.
pub fn read(root: &Path, file: &Path) -> Result<Vec<u8>, Unreadable> {
    let real = file.canonicalize()?;
    if !real.starts_with(root) {
        return Err(Unreadable::Outside);
    }
    // Opening a pipe would block.
    if !real.metadata()?.is_file() {
        return Err(Unreadable::NotAFile);
    }
    let mut bytes = Vec::new();
    File::open(real)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MOST_BYTES { Err(Unreadable::TooLarge) } else { Ok(bytes) }
}

/// The text, or `None` if it is binary. What is not UTF-8 is read as Windows-1252, which loses no byte.
pub fn text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    let text = text.unwrap_or_else(|| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0);
    (!text.contains('\0')).then_some(text)
}
