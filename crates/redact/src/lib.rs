//! Masks keys, tokens, passwords and private keys in text.
//!
//! A secret is known by its provider's format or by what it is called, never by looking random: commit hashes,
//! checksums and UUIDs look random too, and they have to survive.

mod patterns;

use std::ops::Range;

use patterns::PATTERNS;

/// What stands where a secret was.
pub const MASK: &str = "[masked]";

/// Text with its secrets masked.
#[derive(Debug, PartialEq, Eq)]
pub struct Masked {
    pub text: String,
    pub secrets: usize,
}

pub fn mask(text: &str) -> Masked {
    let mut found: Vec<Range<usize>> = PATTERNS.iter().flat_map(|pattern| pattern.secrets_in(text)).collect();
    found.sort_by_key(|range| range.start);

    let mut masked = Masked { text: String::with_capacity(text.len()), secrets: 0 };
    let mut copied = 0;
    for secret in found {
        if secret.start >= copied {
            masked.text.push_str(&text[copied..secret.start]);
            masked.text.push_str(MASK);
            masked.secrets += 1;
        }
        copied = copied.max(secret.end);
    }
    masked.text.push_str(&text[copied..]);
    masked
}

/// Masks a value that is kept apart from its name, as an attribute's is.
pub fn mask_named(name: &str, value: &str) -> Masked {
    let quoted = format!("{name}=\"{}\"", value.replace(['"', '\n'], " "));
    let whole_value = name.len() + 2..quoted.len() - 1;
    if PATTERNS.iter().any(|pattern| pattern.secrets_in(&quoted).any(|secret| secret == whole_value)) {
        return Masked { text: MASK.into(), secrets: 1 };
    }
    mask(value)
}

#[cfg(test)]
mod tests;
