//! Reads what a person hands over in a file or on standard input.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::failure::{Failure, Result};

/// The most that is read into memory.
const MOST_BYTES: u64 = 256 << 20;

/// `-` is standard input.
fn open(path: &Path) -> Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(std::fs::File::open(path).map_err(|error| unreadable(path, error))?))
}

pub fn unreadable(path: &Path, error: io::Error) -> Failure {
    Failure::new(format!("cannot read {}: {error}", path.display()), "check the path; `-` reads standard input")
}

pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
    if bytes.len() as u64 > MOST_BYTES {
        let cause = format!("{} is longer than {} MiB", path.display(), MOST_BYTES >> 20);
        return Err(Failure::new(cause, "split it, as with `split -C 200m`"));
    }
    Ok(bytes)
}

/// Of any length, and out of gzip and of what a byte-order mark says.
pub fn stream(path: &Path) -> Result<Box<dyn Read>> {
    let mut reader = BufReader::new(open(path)?);
    let is_compressed = reader.fill_buf().map_err(|error| unreadable(path, error))?.starts_with(&[0x1f, 0x8b]);
    let reader: Box<dyn Read> = if is_compressed { Box::new(MultiGzDecoder::new(reader)) } else { Box::new(reader) };
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)))
}

/// UTF-8, or what a byte-order mark says.
pub fn text(path: &Path) -> Result<String> {
    match UTF_8.decode(&bytes(path)?) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Failure::new(format!("{} is not UTF-8 text", path.display()), "save it as UTF-8")),
    }
}

/// The argument, or for `-` standard input, which keeps a secret out of the shell's history.
pub fn secret(argument: String) -> Result<String> {
    if argument == "-" { Ok(text(Path::new("-"))?.trim().into()) } else { Ok(argument) }
}
