//! Sets of words that can be compared in a few instructions.

/// The hash of a word's stem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub u32);

impl Term {
    pub fn of(word: &str) -> Self {
        Self(stem(word).bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)))
    }

    fn bit(self) -> u128 {
        1 << ((self.0 ^ (self.0 >> 15)) % 128)
    }
}

/// A crude stem, which is the same for "commit", "commits" and "committing".
fn stem(word: &str) -> &str {
    if !word.bytes().all(|byte| byte.is_ascii_lowercase()) || word == "https" {
        return word;
    }
    let without = |word, ending| str::strip_suffix(word, ending).filter(|stem| stem.len() >= 3);
    let word = without(word, "s").filter(|stem| !stem.ends_with('s')).unwrap_or(word);
    if matches!(word, "using" | "used") {
        return "use";
    }
    let word =
        ["ing", "ied", "ed", "ie", "e", "y"].into_iter().find_map(|ending| without(word, ending)).unwrap_or(word);
    match word.as_bytes() {
        [_, _, .., one, other] if one == other => &word[..word.len() - 1],
        _ => word,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    /// One bit for each term, which settles most comparisons without a look at the list.
    bits: u128,
    sorted: Vec<Term>,
}

impl Terms {
    pub fn insert(&mut self, term: Term) {
        if let Err(at) = self.sorted.binary_search(&term) {
            self.sorted.insert(at, term);
            self.bits |= term.bit();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bits == 0
    }

    pub fn has(&self, term: Term) -> bool {
        self.bits & term.bit() != 0 && self.sorted.binary_search(&term).is_ok()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.bits & !other.bits == 0 && self.iter().all(|term| other.has(term))
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.bits & other.bits != 0 && self.iter().any(|term| other.has(term))
    }

    pub fn iter(&self) -> impl Iterator<Item = Term> {
        self.sorted.iter().copied()
    }
}

impl Extend<Term> for Terms {
    fn extend<I: IntoIterator<Item = Term>>(&mut self, terms: I) {
        terms.into_iter().for_each(|term| self.insert(term));
    }
}

impl FromIterator<Term> for Terms {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Self {
        let mut set = Self::default();
        set.extend(terms);
        set
    }
}
