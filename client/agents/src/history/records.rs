//! Reads the JSON records of one file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use ruzstd::decoding::StreamingDecoder;
use serde_json::Value;

use crate::hook::event::parse;

/// A longer record is counted as unreadable, which bounds the memory that any file takes.
const LONGEST_RECORD: u64 = 32 << 20;
const BUFFER_BYTES: usize = 64 << 10;

pub struct Records {
    text: BufReader<Box<dyn Read>>,
    /// Shares its position with the reader.
    file: File,
    /// A `.json` file is one record. Any other has one on each line.
    is_one_record: bool,
    pub unreadable: u64,
}

impl Records {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (file, extension) = (File::open(path)?, path.extension().unwrap_or_default());
        let mut bytes: Box<dyn Read> = Box::new(file.try_clone()?);
        if extension == "zst" {
            bytes = Box::new(StreamingDecoder::new(BufReader::new(bytes)).map_err(io::Error::other)?);
        }
        let text: Box<dyn Read> = Box::new(DecodeReaderBytes::new(bytes));
        let is_one_record = extension == "json";
        Ok(Self { text: BufReader::with_capacity(BUFFER_BYTES, text), file, is_one_record, unreadable: 0 })
    }

    pub fn next_record(&mut self) -> io::Result<Option<Value>> {
        loop {
            let (mut bytes, mut record) = (Vec::new(), self.text.by_ref().take(LONGEST_RECORD));
            let length = if self.is_one_record {
                record.read_to_end(&mut bytes)?
            } else {
                record.read_until(b'\n', &mut bytes)?
            };
            if length == 0 {
                return Ok(None);
            }
            if length as u64 == LONGEST_RECORD {
                self.skip_rest_of_record()?;
            } else if let Some(record) = parse(&String::from_utf8_lossy(&bytes)).filter(Value::is_object) {
                return Ok(Some(record));
            }
            self.unreadable += u64::from(!bytes.trim_ascii().is_empty());
        }
    }

    /// How much of the file has been read.
    pub fn position(&self) -> u64 {
        (&self.file).stream_position().unwrap_or_default()
    }

    fn skip_rest_of_record(&mut self) -> io::Result<()> {
        match self.is_one_record {
            true => io::copy(&mut self.text, &mut io::sink()).map(drop),
            false => self.text.skip_until(b'\n').map(drop),
        }
    }
}
