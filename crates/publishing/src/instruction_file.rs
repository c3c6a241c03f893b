//! Edits the published lines of one instruction file.
//!
//! Invariant: no byte outside those lines changes, but for a new section at the file's end.

use std::path::Path;

use tacit_access::Result;
use tacit_documents::published::{Section, SectionPart, empty_section, published_line};
use tacit_documents::{Document, DocumentKind};

use crate::publication::Fault;
use crate::text_file::TextFile;

pub struct InstructionFile {
    pub file: TextFile,
    section: Option<Section>,
}

impl InstructionFile {
    pub fn open(root: &Path, name: &str) -> Result<Self> {
        let file = TextFile::open(root, name)?;
        let is_instructions = Document::at(&file.path).is_some_and(|own| own.sort == DocumentKind::Instructions);
        if !is_instructions && !file.path.to_lowercase().ends_with(".md") {
            return Err(file.refuse("it is not an instruction file or a Markdown document"));
        }
        let mut opened = Self { file, section: None };
        opened.read_section()?;
        Ok(opened)
    }

    fn read_section(&mut self) -> Result<()> {
        self.section = Section::of(&self.file.text).map_err(|broken| Fault::of_section(&self.file.path, broken))?;
        Ok(())
    }

    pub fn parts(&self) -> &[SectionPart] {
        self.section.as_ref().map_or(&[], |section| &section.parts)
    }

    /// What each line with this id says.
    pub fn words_of(&self, id: &str) -> impl Iterator<Item = &str> {
        self.parts().iter().filter(move |part| part.key == id).filter_map(|part| part.words.as_deref())
    }

    /// Adds a line after the part with this key. With no such part it goes first, in a new section if need be.
    pub fn add(&mut self, id: &str, words: &str, after: &str) -> Result<()> {
        let line_end = self.file.line_end();
        if self.section.is_none() {
            let text = &mut self.file.text;
            while !text.is_empty() && !text.ends_with("\n\n") && !text.ends_with("\n\r\n") {
                text.push_str(line_end);
            }
            text.push_str(&empty_section().replace('\n', line_end));
            self.read_section()?;
        }
        let Some(Section { parts, end }) = &self.section else {
            return Err(self.file.refuse("it ends inside a code block or a comment"));
        };
        let before = parts.iter().find(|part| part.key == after);
        let at = before.map_or(parts.first().map_or(*end, |first| first.bytes.start), |before| before.bytes.end);
        // Text on the next line would become part of this one.
        let is_apart = ["- ", "<!--", "\n", "\r\n"].iter().any(|start| self.file.text[at..].starts_with(start));
        let line = published_line(id, words) + &line_end.repeat(if is_apart { 1 } else { 2 });
        self.file.text.insert_str(at, &line);
        self.read_section()?;
        let is_there = self.words_of(id).any(|read| read == words);
        if is_there { Ok(()) } else { Err(self.file.refuse("what is in its section would hide a new line")) }
    }

    /// Rewrites the lines with this id whose words pass `is_chosen`. With no `words` it removes them.
    pub fn replace(&mut self, id: &str, words: Option<&str>, is_chosen: impl Fn(&str) -> bool) -> Result<()> {
        let is_due = |part: &&SectionPart| {
            part.key == id && part.words.as_deref().is_some_and(|own| is_chosen(own) && Some(own) != words)
        };
        let due = Vec::from_iter(self.parts().iter().filter(is_due).map(|part| part.bytes.clone()));
        let line = words.map(|words| published_line(id, words) + self.file.line_end()).unwrap_or_default();
        due.iter().rev().for_each(|bytes| self.file.text.replace_range(bytes.clone(), &line));
        if due.is_empty() { Ok(()) } else { self.read_section() }
    }
}
