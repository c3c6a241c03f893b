//! What a checkout has published, as it is on the disk.

use std::collections::BTreeSet;

use tacit_access::Error;
use tacit_documents::published::{BrokenSection, Section};
use tacit_documents::{Document, real_path};
use tacit_knowledge::Lines;
use tacit_sources::CheckoutView;

use crate::record::{Entry, MOST_ENTRIES, RECORD, Record};
use crate::target::usual_files;

pub struct Publication {
    pub(crate) record: Record,
    /// The files in which lines were looked for.
    pub files: Vec<String>,
    /// Several may have the same id, as when one instruction file is a copy of another.
    pub lines: Vec<PublishedLine>,
}

pub struct PublishedLine {
    pub id: String,
    pub path: String,
    pub lines: Lines,
    pub words: String,
}

/// Why a published file cannot be used.
#[derive(Debug)]
pub struct Fault {
    pub path: String,
    pub line: u32,
    pub why: String,
}

impl Fault {
    pub(crate) fn of_section(path: &str, broken: BrokenSection) -> Self {
        Self { path: path.into(), line: broken.line, why: broken.why.into() }
    }
}

impl From<Fault> for Error {
    fn from(Fault { path, line, why }: Fault) -> Self {
        Self::PublishedFile { place: format!("{path}:{line}"), why }
    }
}

impl Publication {
    /// For the hooks: it costs one look at the disk where nothing is published. What is broken counts as nothing.
    pub fn if_any(view: CheckoutView) -> Option<Self> {
        view.root.path.join(RECORD).is_file().then(|| Self::read(view).ok())?
    }

    pub fn read(view: CheckoutView) -> Result<Self, Fault> {
        let reading = view.reading(RECORD);
        let text = reading.as_ref().and_then(|reading| reading.text.as_deref());
        if text.is_none() && view.root.path.join(RECORD).symlink_metadata().is_ok() {
            let why = "it cannot be read as text, or leads out of the checkout".into();
            return Err(Fault { path: RECORD.into(), line: 1, why });
        }
        let record = Record::parse(text.unwrap_or_default())?;
        let named = BTreeSet::from_iter(record.entries().filter_map(|entry| real_path(view, &entry.file)));
        let mut files = usual_files(view);
        files.extend(Vec::from_iter(
            named.into_iter().filter(|path| Document::at(path).is_some() && !files.contains(path)),
        ));
        let mut lines = Vec::new();
        for path in &files {
            let Some(reading) = view.reading(path).filter(|file| file.text_or_empty().contains("tacit:")) else {
                continue;
            };
            let section = Section::of(reading.text_or_empty()).map_err(|broken| Fault::of_section(path, broken))?;
            for (number, (part, words)) in section.iter().flat_map(Section::lines).enumerate() {
                if number == MOST_ENTRIES {
                    let why = format!("it has more than {MOST_ENTRIES} published lines");
                    return Err(Fault { path: path.clone(), line: part.lines.first, why });
                }
                let line =
                    PublishedLine { id: part.key.clone(), path: path.clone(), lines: part.lines, words: words.into() };
                lines.extend((!words.is_empty()).then_some(line));
            }
        }
        Ok(Self { record, files, lines })
    }

    pub fn line(&self, id: &str) -> Option<&PublishedLine> {
        self.lines.iter().find(|line| line.id == id)
    }

    /// The first line with each id.
    pub fn distinct_lines(&self) -> impl Iterator<Item = &PublishedLine> {
        let mut seen = BTreeSet::new();
        self.lines.iter().filter(move |line| seen.insert(&line.id))
    }

    /// Its entry in the record. A line with none is a fact with no guards.
    pub fn entry(&self, line: &PublishedLine) -> Entry {
        self.record.entry(&line.id).cloned().unwrap_or_else(|| Entry { id: line.id.clone(), ..Entry::default() })
    }

    /// The ids that are recorded, and no longer have a line.
    pub fn deleted(&self) -> impl Iterator<Item = &str> {
        self.record.entries().map(|entry| entry.id.as_str()).filter(|id| self.line(id).is_none())
    }
}
