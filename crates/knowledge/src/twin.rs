//! When two texts say the same thing, but for case, spacing and punctuation.
//!
//! Punctuation that can carry meaning stays: `1.5` is not `15`, `.env` is not `env`, and `a < b` is not `a > b`.

use unicode_normalization::UnicodeNormalization;

use crate::Digest;

pub fn twin_digest(text: &str) -> Digest {
    Digest::of(plain(text))
}

/// Recognises an erased text without holding it. Without `key`, a guess cannot be tested against it.
pub fn erasure_digest(key: &[u8; 32], text: &str) -> Digest {
    blake3::keyed_hash(key, plain(text).as_bytes()).into()
}

fn plain(text: &str) -> String {
    let folded: String = text.nfkc().flat_map(char::to_lowercase).filter(|c| !"'’`\"“”„«»".contains(*c)).collect();
    let mut plain = String::new();
    let words: Vec<&str> = folded.split(|c: char| c.is_whitespace() || "。、「」—".contains(c)).collect();
    for (n, word) in words.iter().enumerate() {
        let bare = word.trim_start_matches(['(', '¿', '¡']).trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '…']);
        // A mark that stands alone is an argument, as in `git add .`, unless it ends the sentence.
        let word = if bare.is_empty() && (*word == "." || n + 1 < words.len()) { word } else { bare };
        let letters: Vec<char> = word.chars().collect();
        for (at, &c) in letters.iter().enumerate() {
            let between_letters =
                at > 0 && letters[at - 1].is_alphabetic() && letters.get(at + 1).is_some_and(|c| c.is_alphabetic());
            let separates = between_letters && "-,;".contains(c);
            if (at == 0 || separates) && !plain.is_empty() && !plain.ends_with(is_unspaced) {
                plain.push(' ');
            }
            if !separates {
                plain.push(c);
            }
        }
    }
    plain
}

/// Chinese and Japanese put no spaces between words.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spacing_and_punctuation_do_not_count() {
        for (one, other) in [
            ("The cache is warm.", "the  cache is warm"),
            ("Don't use `eval`!", "dont use eval"),
            ("Use tabs, not spaces", "use tabs not spaces."),
            ("It is read-only (for now)", "It is read only, for now !"),
            ("先清空缓存，再部署。", "先清空缓存 再部署"),
        ] {
            assert_eq!(twin_digest(one), twin_digest(other), "{one} / {other}");
        }
    }

    #[test]
    fn marks_that_carry_meaning_do() {
        for (one, other) in [
            ("Wait 1.5 s", "Wait 15 s"),
            ("Wait 1,5 s", "Wait 1 5 s"),
            ("The offset is -1", "The offset is 1"),
            ("It needs a < b", "It needs a > b"),
            ("Written in C++", "Written in C"),
            ("Ignore .env", "Ignore env"),
            ("Run git add .", "Run git add"),
            ("Check !ready", "Check ready"),
        ] {
            assert_ne!(twin_digest(one), twin_digest(other), "{one} / {other}");
        }
    }
}
