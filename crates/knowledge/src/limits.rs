//! How large an input may be. `docs/reference.md` has the same table for users.

use crate::Refusal;

/// Characters in a learning's text or a reason.
pub const TEXT: usize = 4_000;
/// Characters in a key, a tool's name, an id given by a caller, an attribute's name or a path pattern.
pub const NAME: usize = 512;
pub const BANK_NAME: usize = 64;
pub const BANK_TOOLS: usize = 64;
pub const CITATIONS: usize = 32;
pub const GLOBS: usize = 32;
/// Guards of one rule.
pub const GUARDS: usize = 16;
/// Bytes of a cited text that the log keeps.
pub const CITED_TEXT: usize = 64 << 10;
/// Bytes kept of each detail of an observation.
pub const DETAIL: usize = 8 << 10;
pub const ATTRIBUTES: usize = 64;
/// Tokens of one member.
pub const TOKENS: usize = 64;
/// Steps, labels, grounds or observations of a learning that is shared.
pub const PARTS: usize = 128;

/// The text, cut with an ellipsis if it is longer.
pub fn start_of(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.to_owned(), |(cut, _)| format!("{}…", &text[..cut]))
}

pub fn text(what: &'static str, text: &str, most: usize) -> Result<(), Refusal> {
    let invisible = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}');
    if text.chars().all(invisible) {
        return Err(Refusal::Empty { what });
    }
    match text.chars().count() {
        length if length > most => Err(Refusal::TooLong { what, length, most }),
        _ => Ok(()),
    }
}

pub fn count(what: &'static str, count: usize, most: usize) -> Result<(), Refusal> {
    if count > most { Err(Refusal::TooMany { what, count, most }) } else { Ok(()) }
}
