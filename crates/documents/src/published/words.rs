//! Writes a text as one line of Markdown, and reads it back.
//!
//! Invariant: whatever the text, the line is one list item with no HTML, no marker and no `@` import in it.

use std::sync::LazyLock;

use regex::Regex;

use crate::regex;

/// The text as it will be read back: on one line, and without what a reviewer could not see or a parser could misread.
pub fn plain_words(text: &str) -> String {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)(tacit:)(\w)"));
    let is_hidden = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
    };
    let text = text.replace(is_hidden, "").split_whitespace().collect::<Vec<_>>().join(" ");
    let (mut words, mut rest) = (String::new(), text.as_str());
    while let Some(at) = rest.find('`') {
        let (length, is_code) = backticks(&rest[at..]);
        // A backtick that closes nothing here could pair with one on another line.
        words.extend([&rest[..at], if is_code { &rest[at..at + length] } else { "'" }]);
        rest = &rest[at + length..];
    }
    MARKER.replace_all(&(words + rest), "$1 $2").into_owned()
}

/// `words` are from [`plain_words`].
pub fn escaped(words: &str) -> String {
    static BLOCK_START: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:([#>\[~])|([-+*])(?: |$)|[0-9]+([.)])(?: |$))"));
    static PLAIN_TARGET: LazyLock<Regex> = LazyLock::new(|| regex(r"^\([\w./:#?=&%-]*\)"));
    let opener = BLOCK_START.captures(words).and_then(|found| found.iter().skip(1).flatten().next());
    let (mut line, mut at) = (String::new(), 0);
    while let Some(c) = words[at..].chars().next() {
        let (before, rest) = words.split_at(at);
        let length = if c == '`' { backticks(rest).0 } else { c.len_utf8() };
        let is_markup = match c {
            '<' => true,
            '\\' => rest[1..].starts_with(|next: char| next.is_ascii_punctuation()),
            '@' => !before.ends_with(|last: char| last.is_ascii_alphanumeric()),
            // A link's target could take in the backtick that opens some code.
            '(' => before.ends_with(']') && !PLAIN_TARGET.is_match(rest),
            _ => opener.is_some_and(|opener| opener.start() == at),
        };
        line.extend([if is_markup { "\\" } else { "" }, &rest[..length]]);
        at += length;
    }
    line
}

/// The words of a line as it is written, which a person may have wrapped.
pub fn unescaped(written: &str) -> String {
    let written = written.split_whitespace().collect::<Vec<_>>().join(" ");
    let (mut words, mut rest) = (String::new(), written.as_str());
    while let Some(c) = rest.chars().next() {
        let (start, end) = match c {
            '\\' if rest[1..].starts_with(|next: char| next.is_ascii_punctuation()) => (1, 2),
            '`' => (0, backticks(rest).0),
            _ => (0, c.len_utf8()),
        };
        words.push_str(&rest[start..end]);
        rest = &rest[end..];
    }
    words
}

/// The length of the code span that the text begins with. If nothing closes it, the length of its backticks and false.
fn backticks(text: &str) -> (usize, bool) {
    let run = |text: &str| text.len() - text.trim_start_matches('`').len();
    let opening = run(text);
    let mut at = opening;
    while let Some(next) = text[at..].find('`') {
        let closing = run(&text[at + next..]);
        at += next + closing;
        if closing == opening {
            return (at, true);
        }
    }
    (opening, false)
}
