//! Splits text into words in one pass. It runs before every message, where regular expressions would be too slow.

use std::collections::BTreeSet;

/// Words past this many are not read, which bounds the work on any text.
const MOST_TOKENS: usize = 4096;

/// The punctuation after a word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pause {
    None,
    Comma,
    Stop,
}

pub struct TextToken<'a> {
    pub text: &'a str,
    pub lower: String,
    pub pause: Pause,
    /// It is between backticks.
    pub is_code: bool,
    /// Its line, from 0.
    pub line: usize,
}

impl TextToken<'_> {
    pub fn is_capitalised(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    pub fn is_number(&self) -> bool {
        self.text.trim_start_matches(['v', '-', '$', '€', '£', '~']).starts_with(|c: char| c.is_ascii_digit())
    }

    /// A path, a flag, or a name that no dictionary has.
    pub fn is_identifier(&self) -> bool {
        self.text.starts_with('-') || self.text.contains(|c: char| c.is_ascii_digit() || "/\\._@:=".contains(c))
    }
}

/// Splits text into words. Flags, paths and numbers stay whole. Each Chinese or Japanese character is a word.
pub fn tokens(text: &str) -> Vec<TextToken<'_>> {
    let mut tokens: Vec<TextToken> = Vec::new();
    let (mut start, mut line, mut is_code, mut is_fenced) = (None, 0, false, false);
    let mut previous = ' ';
    for (at, c) in text.char_indices().chain([(text.len(), '\n')]) {
        let rest = text.get(at + c.len_utf8()..).unwrap_or_default();
        let next = rest.chars().next().unwrap_or(' ');
        let is_inside = match c {
            ',' => previous.is_ascii_digit() && next.is_ascii_digit(),
            ':' | '\'' | '’' => start.is_some() && (next.is_alphanumeric() || (c == ':' && "/:".contains(next))),
            '.' => next.is_alphanumeric() && !is_unspaced(next) || next == '/',
            '-' => start.is_some() || next.is_alphanumeric() || next == '-',
            _ => c.is_alphanumeric() && !is_unspaced(c) || "_/\\@#$€£%+=<>~^°".contains(c),
        };
        let alone = is_unspaced(c).then_some(at..at + c.len_utf8());
        if is_inside {
            start.get_or_insert(at);
        } else {
            for span in start.take().map(|start| start..at).into_iter().chain(alone) {
                let text = &text[span];
                let lower =
                    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().replace('’', "'") };
                tokens.push(TextToken { text, lower, pause: Pause::None, is_code: is_code || is_fenced, line });
            }
            if let Some(last) = tokens.last_mut().filter(|_| !is_code || c == '\n') {
                last.pause = last.pause.max(pause_of(c));
            }
        }
        match c {
            '`' if previous != '`' && rest.starts_with("``") => is_fenced = !is_fenced,
            '`' if previous != '`' => is_code = !is_code,
            '\n' => (line, is_code) = (line + 1, false),
            _ => {}
        }
        if tokens.len() >= MOST_TOKENS {
            break;
        }
        previous = c;
    }
    tokens
}

fn pause_of(c: char) -> Pause {
    match c {
        '.' | '!' | '?' | ';' | '\n' | '。' | '！' | '？' | '；' => Pause::Stop,
        ',' | ':' | '(' | ')' | '-' | '–' | '—' | '&' | '|' | '，' | '、' | '：' => Pause::Comma,
        _ => Pause::None,
    }
}

/// Kana and Han, which are written without spaces.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}')
}

/// The words that say what a text is about, in lower case and without a plural's ending. In a script without spaces,
/// they are the pairs of characters.
pub fn subject_words(text: &str) -> BTreeSet<String> {
    let tokens = tokens(text);
    let is_character = |token: &TextToken| token.text.starts_with(is_unspaced);
    let pairs = tokens.windows(2).filter(|pair| pair.iter().all(is_character));
    let words = tokens.iter().filter(|token| !is_character(token) && !is_common(token.text));
    let words = words.map(|word| word.lower.trim_end_matches('s').to_owned());
    words.chain(pairs.map(|pair| [pair[0].text, pair[1].text].concat())).collect()
}

/// Whether it is one of the English words that say nothing of a subject.
pub(crate) fn is_common(word: &str) -> bool {
    const COMMON: &str = include_str!("../../../config/common-words.txt");
    COMMON.split_whitespace().any(|common| common.eq_ignore_ascii_case(word))
}
