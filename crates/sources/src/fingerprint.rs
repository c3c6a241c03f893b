//! Version 1 fingerprints: lines of text, whatever their line ends, trailing spaces and the blank lines between them.
//!
//! A span is found again by its content. Equal lines elsewhere must not vouch for it, so its fingerprint also covers
//! the less indented lines that it stands under, and as many lines before it as it takes to be unique.

use serde::{Deserialize, Serialize};
use tacit_knowledge::{Digest, Fingerprint, Lines};

use crate::content;

const VERSION: u32 = 1;
/// A span that is not unique with this many lines before it is watched as its whole file.
const MOST_LEAD: usize = 16;

/// Stored in the log as postcard, so its layout is fixed for this version.
#[derive(Serialize, Deserialize)]
enum Value {
    Whole(Digest),
    Span(Span),
}

#[derive(Serialize, Deserialize)]
struct Span {
    /// Lines before the span that are part of `digest`.
    lead: usize,
    /// Lines in `digest`, and their length in bytes, which rules out most places without hashing.
    lines: usize,
    bytes: usize,
    digest: Digest,
    headings: Digest,
}

pub fn of_file(bytes: &[u8]) -> Fingerprint {
    encode(&Value::Whole(whole(bytes)))
}

/// `None` if the span has only blank lines.
pub fn of_span(text: &str, span: Lines) -> Option<Fingerprint> {
    let lines = significant(text);
    let up_to = |line: u32| text.lines().take(line as usize).filter(|line| !line.trim_end().is_empty()).count();
    let (start, end) = (up_to(span.first - 1), up_to(span.last));
    if start == end {
        return None;
    }
    let with_lead = |lead: usize| {
        let window = &lines[start - lead..end];
        let bytes = window.iter().map(|line| line.len()).sum();
        Span { lead, lines: window.len(), bytes, digest: digest(window), headings: headings(&lines, start) }
    };
    let unique = (0..=MOST_LEAD.min(start)).map(with_lead).find(|span| span.places(&lines).nth(1).is_none());
    Some(encode(&unique.map_or_else(|| Value::Whole(digest(&lines)), Value::Span)))
}

/// Whether the content is still there. `None` for a fingerprint that this version cannot read.
pub fn is_found(fingerprint: &Fingerprint, bytes: &[u8]) -> Option<bool> {
    match postcard::from_bytes(&fingerprint.value).ok().filter(|_| fingerprint.version == VERSION)? {
        Value::Whole(digest) => Some(whole(bytes) == digest),
        Value::Span(span) => {
            Some(content::text(bytes).is_some_and(|text| span.places(&significant(&text)).next().is_some()))
        }
    }
}

impl Span {
    fn places(&self, lines: &[&str]) -> impl Iterator<Item = usize> {
        let mut offsets = vec![0];
        offsets.extend(lines.iter().scan(0, |total, line| {
            *total += line.len();
            Some(*total)
        }));
        (0..(lines.len() + 1).saturating_sub(self.lines)).filter(move |&at| {
            offsets[at + self.lines] - offsets[at] == self.bytes
                && digest(&lines[at..at + self.lines]) == self.digest
                && headings(lines, at + self.lead) == self.headings
        })
    }
}

fn encode(value: &Value) -> Fingerprint {
    Fingerprint { version: VERSION, value: postcard::to_stdvec(value).expect("plain data can be serialised") }
}

fn whole(bytes: &[u8]) -> Digest {
    content::text(bytes).map_or_else(|| Digest::of(bytes), |text| digest(&significant(&text)))
}

fn significant(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect()
}

fn digest(lines: &[&str]) -> Digest {
    Digest::of(lines.join("\n"))
}

/// The lines that `lines[at]` is nested under, such as its function and class.
fn headings(lines: &[&str], at: usize) -> Digest {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut depth = lines.get(at).map_or(0, |line| indent(line));
    let mut headings = Vec::new();
    for line in lines.iter().take(at).rev() {
        if depth == 0 {
            break;
        }
        if indent(line) < depth && !["#", "//"].iter().any(|comment| line.trim_start().starts_with(comment)) {
            headings.push(*line);
            // `{` or `) -> u8 {` ends a heading that began above it, at the same depth.
            depth = indent(line) + usize::from(line.trim_start().starts_with(['{', ')']));
        }
    }
    digest(&headings)
}
