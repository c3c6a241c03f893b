//! Reads what a person hands over in a file or on standard input.

use std::io::Read;
use std::path::Path;

use encoding_rs::UTF_8;

use crate::failure::{Failure, Result};

/// `-` is standard input.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if path == "-" {
        std::io::stdin().read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    read.map_err(|error| {
        Failure::new(format!("cannot read {}: {error}", path.display()), "check the path; `-` reads standard input")
    })?;
    Ok(bytes)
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
