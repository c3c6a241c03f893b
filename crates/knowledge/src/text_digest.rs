//! When two texts say the same thing, but for case, spacing and punctuation.
//!
//! Punctuation that can carry meaning stays: `1.5` is not `15`, `.env` is not `env`, and `a < b` is not `a > b`. So does
//! the case of code: `-d` is not `-D`, and 100 Mb are not 100 MB.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use crate::Digest;

/// Equal for texts that say the same thing. Check a match with [`differ_in_code`] too.
pub fn twin_digest(text: &str) -> Digest {
    Digest::of(plain(text))
}

/// Recognises an erased text without holding it. Without `key`, a guess cannot be tested against it.
pub fn erasure_digest(key: &[u8; 32], text: &str) -> Digest {
    blake3::keyed_hash(key, plain(text).as_bytes()).into()
}

/// Whether two texts that read alike write a flag, a unit, a name or a piece of code differently.
pub fn differ_in_code(one: &str, other: &str) -> bool {
    let (own, others) = (spellings(one), spellings(other));
    let differs_in_case = own.iter().any(|(word, own)| {
        others.get(word).is_some_and(|other| {
            own.forms != other.forms && (own.is_code || other.is_code || own.is_mixed && other.is_mixed)
        })
    });
    let differs_in_marks =
        |(own, other): (&str, &str)| !own.split_whitespace().eq(other.split_whitespace()) && plain(own) == plain(other);
    differs_in_case || code_spans(one).zip(code_spans(other)).any(differs_in_marks)
}

/// How a text writes one word.
#[derive(Default)]
struct Spelling<'a> {
    forms: BTreeSet<&'a str>,
    is_code: bool,
    /// It has a capital within it, and small letters too: `userId`.
    is_mixed: bool,
}

/// How each word of the text is written, keyed by its lower-case form.
fn spellings(text: &str) -> BTreeMap<String, Spelling<'_>> {
    const LONGEST_UNIT: usize = 4;
    let mut spellings: BTreeMap<String, Spelling> = BTreeMap::new();
    let mut follows_number = false;
    for (n, part) in text.split('`').enumerate() {
        for word in part.split_whitespace() {
            let word = word.trim_start_matches(['(', '"', '\'', '“']).trim_end_matches(|c| ".,;:!?)\"'”".contains(c));
            let spelling = spellings.entry(word.to_lowercase()).or_default();
            spelling.forms.insert(word);
            spelling.is_code |= n % 2 == 1
                || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                || word.contains(['/', '\\', '_', '%', '$', '=', '+', '.'])
                || follows_number && word.chars().count() <= LONGEST_UNIT;
            spelling.is_mixed |= word.chars().skip(1).any(char::is_uppercase) && word.chars().any(char::is_lowercase);
            follows_number =
                word.starts_with(|c: char| c.is_ascii_digit()) && word.ends_with(|c: char| c.is_ascii_digit());
        }
    }
    spellings
}

fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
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
            ("We use PostgreSQL behind the API", "we use postgresql behind the api"),
            ("先清空缓存，再部署。", "先清空缓存 再部署"),
        ] {
            assert_eq!(twin_digest(one), twin_digest(other), "{one} / {other}");
            assert!(!differ_in_code(one, other), "{one} / {other}");
        }
    }

    #[test]
    fn code_is_compared_as_it_is_written_and_erased_whatever_its_case() {
        for (one, other) in [
            ("Clean up with git branch -d.", "Clean up with git branch -D."),
            ("The cap is 100 Mb", "The cap is 100 MB"),
            ("The cap is 100Mb", "The cap is 100MB"),
            ("It draws 5 mW", "It draws 5 MW"),
            ("Dates are %y-%m", "Dates are %Y-%m"),
            ("The key is userId", "The key is userID"),
            ("Edit `makefile`", "Edit `Makefile`"),
            ("Read docs/readme.md", "Read docs/README.md"),
            ("Set http_proxy", "Set HTTP_PROXY"),
            ("Run `rm \"$f\"`", "Run `rm $f`"),
            ("Run `docker-compose up`", "Run `docker compose up`"),
        ] {
            assert!(differ_in_code(one, other) && differ_in_code(other, one), "{one} / {other}");
            assert_eq!(erasure_digest(&[7; 32], one), erasure_digest(&[7; 32], other), "{one} / {other}");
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
