//! The marked section of an instruction file, which holds the published lines.
//!
//! Each line ends in a comment with its id, by which it is known however it is reworded. Git cannot merge two lines that
//! were added at the same place, so a section also has numbered comments, called gaps, after which lines can be added.

mod words;

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Tag, TagEnd};
use regex::Regex;
use tacit_knowledge::Lines;
use tacit_syntax::{LineStarts, markdown_events};

pub use self::words::plain_words;
use self::words::{escaped, unescaped};
use crate::regex;

pub const GAPS: u32 = 8;
const OPENING: &str =
    "<!-- tacit:begin · Reword or delete any line, but keep its id. The numbers let branches merge. -->";
const HEADING: &str = "## Rules and lessons";
const CLOSING: &str = "<!-- tacit:end -->";

#[derive(Debug)]
pub struct Section {
    /// The published lines and the gaps, in order. What else a person has written there is not listed.
    pub parts: Vec<SectionPart>,
    /// Where the line with the end marker starts.
    pub end: usize,
}

#[derive(Clone, Debug)]
pub struct SectionPart {
    /// A line's id, or a gap's number.
    pub key: String,
    /// `None` for a gap.
    pub words: Option<String>,
    /// Whole lines, with the last line end.
    pub bytes: Range<usize>,
    pub lines: Lines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BrokenSection {
    pub line: u32,
    pub why: &'static str,
}

/// A list item or a paragraph that may turn out to have an id.
struct OpenBlock {
    bytes: Range<usize>,
    is_item: bool,
    /// The id, and where its comment is.
    id: Option<(String, Range<usize>)>,
}

impl Section {
    /// `None` if the text has no section. A marker in code or in a quotation is not one.
    pub fn of(text: &str) -> Result<Option<Self>, BrokenSection> {
        static MARKER: LazyLock<Regex> =
            LazyLock::new(|| regex(r"^<!--\s*(?:tacit:(begin|end)\b.*|([0-9]{1,2})\s*-->)$"));
        static ID: LazyLock<Regex> = LazyLock::new(|| regex(r"^<!--\s*tacit:([0-9a-hjkmnp-tv-z]{8})\s*-->$"));
        let starts = LineStarts::of(text);
        let broken = |at: usize, why| Err(BrokenSection { line: starts.lines(at..at + 1).first, why });
        if let Some(at) = conflict_in(text) {
            return broken(at, "it has a merge conflict");
        }
        let mut parts = Vec::<SectionPart>::new();
        let mut add = |key: &str, words, bytes: Range<usize>| {
            let bytes = whole_lines(text, bytes);
            let lines = starts.lines(bytes.start..text[..bytes.end].trim_end().len());
            let is_apart = parts.last().is_none_or(|last| last.bytes.end <= bytes.start);
            parts.extend(is_apart.then(|| SectionPart { key: key.into(), words, lines, bytes }));
        };
        let (mut begin, mut end, mut open) = (None, None, None::<OpenBlock>);
        for (event, at) in markdown_events(text) {
            let is_inside = begin.is_some() && end.is_none();
            match event {
                Event::Start(Tag::Item) => open = Some(OpenBlock { bytes: at, is_item: true, id: None }),
                Event::Start(Tag::Paragraph) if open.is_none() => {
                    open = Some(OpenBlock { bytes: at, is_item: false, id: None })
                }
                Event::End(TagEnd::Paragraph) if open.as_ref().is_some_and(|block| block.is_item) => {}
                // A list under a line is not part of it.
                Event::End(TagEnd::Item | TagEnd::Paragraph) | Event::Start(Tag::List(_)) => {
                    let Some(OpenBlock { bytes, id: Some((id, comment)), .. }) = open.take() else { continue };
                    let end = if matches!(event, Event::Start(_)) { at.start } else { bytes.end }.max(comment.end);
                    let words =
                        format!("{} {}", without_bullet(&text[bytes.start..comment.start]), &text[comment.end..end]);
                    let start = comment.start.min(bytes.end - text[bytes].trim_start().len());
                    add(&id, Some(unescaped(&words)), start..end);
                }
                Event::Html(_) | Event::InlineHtml(_) => {
                    if let Some(id) = ID.captures(text[at.clone()].trim()).filter(|_| is_inside)
                        && let Some(block) = &mut open
                    {
                        block.id.get_or_insert((id[1].to_owned(), at));
                        continue;
                    }
                    let line = text[whole_lines(text, at.clone())].trim();
                    let Some(marker) = MARKER.captures(line).filter(|_| line == text[at.clone()].trim()) else {
                        continue;
                    };
                    match marker.get(1).map(|word| word.as_str()) {
                        Some("begin") if begin.is_some() => return broken(at.start, "it has a second `tacit:begin`"),
                        Some("begin") => begin = Some(at.start),
                        Some(_) if !is_inside => return broken(at.start, "its `tacit:end` has no `tacit:begin`"),
                        Some(_) if open.is_some() => return broken(at.start, "its `tacit:end` is indented"),
                        Some(_) => end = Some(whole_lines(text, at).start),
                        None if is_inside && open.is_none() => add(&marker[2], None, at),
                        None => {}
                    }
                }
                _ => {}
            }
        }
        match (begin, end) {
            (Some(at), None) => broken(at, "its `tacit:begin` has no `tacit:end`"),
            _ => Ok(end.map(|end| Self { parts, end })),
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = (&SectionPart, &str)> {
        self.parts.iter().filter_map(|part| Some((part, part.words.as_deref()?)))
    }
}

/// A section with no published lines yet.
pub fn empty_section() -> String {
    let gaps: String = (1..=GAPS).map(|number| format!("<!-- {number} -->\n")).collect();
    format!("{OPENING}\n\n{HEADING}\n\n{gaps}{CLOSING}\n")
}

/// A published line, without its line end. `words` are from [`plain_words`].
pub fn published_line(id: &str, words: &str) -> String {
    format!("- {} <!-- tacit:{id} -->", escaped(words))
}

/// The text with empty lines in place of its published ones.
pub(crate) fn without_published(text: &str) -> Result<String, BrokenSection> {
    let mut rest = text.to_owned();
    let section = text.contains("tacit:").then(|| Section::of(text)).transpose()?.flatten();
    for part in section.iter().flat_map(|section| section.parts.iter().rev()) {
        rest.replace_range(part.bytes.clone(), &"\n".repeat(text[part.bytes.clone()].matches('\n').count()));
    }
    Ok(rest)
}

fn without_bullet(item: &str) -> &str {
    static BULLET: LazyLock<Regex> = LazyLock::new(|| regex(r"^[\s>]*(?:[-+*]|[0-9]+[.)])\s"));
    BULLET.find(item).map_or(item, |bullet| &item[bullet.end()..])
}

/// From the start of the first line to after the end of the last one that is not blank.
fn whole_lines(text: &str, bytes: Range<usize>) -> Range<usize> {
    let last = bytes.start + text[bytes.clone()].trim_end().len();
    let start = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
    start..text[last..].find('\n').map_or(text.len(), |at| last + at + 1)
}

/// Where a merge conflict begins, unless it is only an example in a code block.
fn conflict_in(text: &str) -> Option<usize> {
    let marks = text.match_indices("<<<<<<< ").map(|(at, _)| at).filter(|at| *at == 0 || text[..*at].ends_with('\n'));
    let mut marks = marks.filter(|at| text[*at..].contains("\n>>>>>>> ")).peekable();
    marks.peek()?;
    let blocks = markdown_events(text).filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))));
    let code: Vec<Range<usize>> = blocks.map(|(_, at)| at).collect();
    marks.find(|at| !code.iter().any(|block| block.contains(at)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ID: &str = "<!-- tacit:3f9k2m1x -->";

    fn read(body: &str) -> Vec<String> {
        let section = Section::of(&format!("{OPENING}\n\n{body}\n{CLOSING}\n")).unwrap().unwrap();
        section.lines().map(|(_, words)| words.to_owned()).collect()
    }

    #[test]
    fn a_line_is_known_however_it_is_laid_out() {
        for body in [
            format!("- Use tabs here. {ID}"),
            format!("1. Use tabs\r\n   here.\r\n   {ID}\r\n\r\n2. Another."),
            format!("* Use tabs {ID} here.\n  * A detail."),
            format!("- Style:\n  - Use tabs here. {ID}"),
            format!("Use tabs here. {ID}\n"),
        ] {
            assert_eq!(read(&body), ["Use tabs here."], "{body}");
        }
        assert_eq!(read(&format!("- `{ID}`\n\n```\n- Not this. {ID}\n```")), [""; 0]);
    }

    #[test]
    fn only_whole_markers_outside_code_count() {
        let line = |text: String| Section::of(&text).map(|section| section.is_some()).map_err(|broken| broken.line);
        let section = empty_section();
        assert_eq!(line(format!("~~~\n{section}~~~\n> {OPENING}\n\nSee `{CLOSING}`.")), Ok(false));
        assert_eq!(line(format!("```\n<<<<<<< a\n=======\n>>>>>>> b\n```\n{section}")), Ok(true));
        assert_eq!(line(format!("a\n\n{OPENING}\n")), Err(3));
        assert_eq!(line(format!("{CLOSING}\n")), Err(1));
        assert_eq!(line(format!("{section}{section}")), Err(14));
        assert_eq!(line(format!("a\n<<<<<<< a\n=======\n>>>>>>> b\n{section}")), Err(2));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_stays_one_line_and_imports_nothing(
            text in r"(a|é| |\n|\r|`|``|```|\\|@|@a\.md|<|<!--|-->|<!-- tacit:end -->|<!-- tacit:00000000 -->|\[|\]|\(|\)|\]\(|\*|_|~~~|#|>|- |1\. |&amp;|\||:){1,16}",
        ) {
            let words = plain_words(&text);
            prop_assume!(!words.is_empty());
            let file = format!("{OPENING}\n\n{}\n{}\n{CLOSING}\n", published_line("3f9k2m1x", &words), published_line("00000001", "`a` b"));
            let section = Section::of(&file).unwrap().unwrap();
            prop_assert_eq!(Vec::from_iter(section.lines().map(|(_, words)| words)), [words.as_str(), "`a` b"]);
            prop_assert!(crate::imports::imports(&file).is_empty(), "{file}");
        }

        #[test]
        fn the_parts_of_any_section_do_not_overlap(
            body in r"(a|é| |\n|\n\n|\n- |- |\n  - |\n> |\n```\n|<!-- 1 -->|<!-- tacit:00000000 -->){0,20}",
        ) {
            if let Ok(Some(section)) = Section::of(&format!("{OPENING}\n\n{body}\n{CLOSING}\n")) {
                prop_assert!(section.parts.windows(2).all(|pair| pair[0].bytes.end <= pair[1].bytes.start));
                prop_assert!(section.parts.iter().all(|part| part.bytes.end <= section.end));
            }
        }
    }
}
