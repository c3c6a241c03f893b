//! Where an anchor lies in a file as it is now, and what to cite for some of a file's lines.

use tacit_knowledge::{Anchor, AnchorKind, AnchorPart, AnchorState, Lines};
use tacit_syntax::{FileOutline, Format, places_of_word};

use crate::change::most_similar_lines;
use crate::fingerprint::Value;
use crate::{CheckoutView, FileSnapshot};

/// How many lines of a symbol are searched for its name.
const MOST_LINES_TO_NAME: usize = 200;
/// How decorators, attributes and comments start. They may mention a symbol's name before its definition does.
const PREAMBLE_STARTS: [&str; 6] = ["@", "#[", "[", "//", "/*", "*"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The cited lines. Empty if the part is gone, or if only its existence is cited.
    pub lines: Vec<Lines>,
    /// The lines that an editor should mark.
    pub head: Lines,
    /// The name in `head`, and the character at which it starts, counted from 1.
    pub name: Option<(String, u32)>,
}

impl CheckoutView<'_> {
    /// Where the anchor is now. `cited_text` is needed only to find a changed span again, by its words.
    pub fn placement(&self, anchor: &Anchor, now: &AnchorState, cited_text: &str) -> Placement {
        let (path, part) = now.place(anchor);
        let reading = self.reading(path);
        let Some((reading, text)) = reading.as_ref().and_then(|reading| Some((reading, reading.text.as_deref()?)))
        else {
            return Placement::at(1);
        };
        let count = || text.lines().count().max(1) as u32;
        let top =
            || Placement::at(text.lines().position(|line| !line.trim().is_empty()).unwrap_or_default() as u32 + 1);
        match part {
            AnchorPart::Named(name) => named(reading, name, anchor.kind).unwrap_or_else(top),
            AnchorPart::Span(then) => {
                let same = anchor.accepted.iter().find_map(|fingerprint| Value::of(fingerprint)?.place_in(reading));
                // A span that was not unique was fingerprinted as its whole file, so if it is fresh it has not moved.
                let guess = || {
                    if now.freshness.is_outdated() {
                        most_similar_lines(cited_text, *then, reading)
                    } else {
                        Some(*then)
                    }
                };
                match same.or_else(guess) {
                    Some(lines) => Placement { lines: vec![lines], head: lines, name: None },
                    None => Placement::at(then.first.min(count())),
                }
            }
            // A text that only speaks of a file is not about each of its lines.
            AnchorPart::File if anchor.kind == AnchorKind::Cited => {
                Placement { lines: vec![Lines { first: 1, last: count() }], ..top() }
            }
            AnchorPart::File | AnchorPart::Page(_) => top(),
        }
    }
}

impl Placement {
    fn at(line: u32) -> Self {
        Self { lines: Vec::new(), head: Lines { first: line, last: line }, name: None }
    }
}

/// Places a named part. If it is gone, this points at its nearest enclosing part that still exists.
fn named(reading: &FileSnapshot, name: &str, kind: AnchorKind) -> Option<Placement> {
    let outline = reading.outline().ok()?;
    let likeness = |part: &tacit_syntax::OutlinePart| {
        let own = outline.full_name(part);
        let rest = name.strip_prefix(&own)?;
        (rest.is_empty() || [".", "::", " > "].iter().any(|mark| rest.starts_with(mark))).then_some(own.len())
    };
    let may_own = |part: &&tacit_syntax::OutlinePart| part.names.first().is_some_and(|first| name.starts_with(first));
    let parts = outline.parts.iter().filter(may_own).filter_map(|part| Some((likeness(part)?, part)));
    let (length, part) = parts.max_by_key(|(length, _)| *length)?;
    let lines = if length == name.len() && kind != AnchorKind::Existence { part.lines.clone() } else { Vec::new() };
    Some(Placement { lines, ..name_of(reading.text.as_deref()?, outline, part) })
}

fn name_of(text: &str, outline: &FileOutline, part: &tacit_syntax::OutlinePart) -> Placement {
    let (Lines { first, last }, name) = (part.lines[0], part.names.last().map_or("", String::as_str));
    let is_preamble = |line: &str| {
        matches!(outline.format, Format::Code(_))
            && PREAMBLE_STARTS.iter().any(|lead| line.trim_start().starts_with(lead))
    };
    let lines = text.lines().skip(first as usize - 1).zip(first..=last).take(MOST_LINES_TO_NAME);
    let places = lines.filter_map(|(line, number)| Some((line, number, places_of_word(line, name).next()?)));
    match places.min_by_key(|(line, ..)| is_preamble(line)) {
        Some((line, number, at)) => {
            Placement { name: Some((name.into(), line[..at].chars().count() as u32 + 1)), ..Placement::at(number) }
        }
        None => Placement::at(first),
    }
}

/// What to cite for a selection, with its lines: the narrowest named part that holds it, or else the selection itself.
pub fn holder(reading: &FileSnapshot, lines: Lines) -> (AnchorPart, Vec<Lines>) {
    let named = reading.outline().ok().and_then(|outline| {
        let size = |part: &tacit_syntax::OutlinePart| {
            let around = part.lines.iter().find(|own| own.first <= lines.first && lines.last <= own.last)?;
            // A line of a function is about that function, and not about the variable that it declares.
            Some(around.last - around.first).filter(|size| *size > 0 || !part.is_local)
        };
        let least = outline.parts.iter().filter_map(size).min()?;
        let narrowest: Vec<_> = outline.parts.iter().filter(|part| size(part) == Some(least)).collect();
        // Lines cannot tell apart the parts that share them, unless one owns the others.
        let owner = narrowest.iter().min_by_key(|part| part.names.len())?;
        let owns_all = narrowest.iter().all(|part| part.names.starts_with(&owner.names));
        owns_all.then(|| (AnchorPart::Named(outline.full_name(owner)), owner.lines.clone()))
    });
    named.unwrap_or((AnchorPart::Span(lines), vec![lines]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CheckoutRoot, SourceCache};

    /// The lines, and then the head's line, with the name and its column.
    fn placed(citation: &str, before: &str, after: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let (root, source_cache) = (CheckoutRoot::plain(folder.path().canonicalize().unwrap()), SourceCache::default());
        let view = source_cache.view(&root, std::time::Instant::now());
        let file = root.path.join(citation.split([':', '#']).next().unwrap());
        std::fs::write(&file, before).unwrap();
        let cited = view.resolve(citation, &root.path).unwrap();
        std::fs::write(&file, after).unwrap();
        let view = source_cache.view(&root, std::time::Instant::now());
        let Placement { lines, head, name } = view.placement(&cited.anchor, &view.standing(&cited.anchor), &cited.text);
        let lines: String = lines.iter().map(|lines| format!("{}-{} ", lines.first, lines.last)).collect();
        format!("{lines}at {}{}", head.first, name.map(|(name, at)| format!(":{at} {name}")).unwrap_or_default())
    }

    #[test]
    fn every_sort_of_anchor_has_a_place() {
        let class = "\nclass Pool:\n    @route('/get')\n    def get(self):\n        return 1\n";
        let (lock, notes) = ("[[package]]\nname = \"serde\"\nversion = \"1.0.0\"\n", "one\ntwo three four\nfive\n");
        let cases = [
            ("a.py#get", class, class, "3-5 at 4:9 get"),
            ("a.py#get", class, "\nclass Pool:\n    pass\n", "at 2:7 Pool"),
            ("a.py#Pool", class, "\n\nx = 1\n", "at 3"),
            ("a.py", class, class, "1-5 at 2"),
            ("a.md#Use", "# Use\nIt.\n", "Hello.\n\n# Use\nThat.\n", "3-4 at 3:3 Use"),
            ("a.json#語.port", r#"{"語": {"port": 1}}"#, r#"{"語": {"ports": 1, "port": 2}}"#, "1-1 at 1:21 port"),
            ("Cargo.lock#serde", lock, &lock.replace("1.0", "2.0"), "2-3 at 2:9 serde"),
            ("a.txt:2", notes, "new\none\ntwo three four\n", "3-3 at 3"),
            ("a.txt:2", notes, "new\none\ntwo three six\n", "3-3 at 3"),
            ("a.txt:2-3", notes, "other\n", "at 1"),
            ("a.txt", notes, "\0", "at 1"),
        ];
        for (citation, before, after, expected) in cases {
            assert_eq!(placed(citation, before, after), expected, "{citation} in {after}");
        }
    }

    #[test]
    fn a_selection_is_cited_by_the_narrowest_name_that_holds_it() {
        let code =
            "import x from 'x';\nclass Pool {\n  get() {\n    const n = 1;\n  }\n  put() {}\n}\nlet a = 1, b = 2;\n";
        let cases = [
            ("a.js", code, 4, 4, "#Pool.get"),
            ("a.js", code, 3, 5, "#Pool.get"),
            ("a.js", code, 3, 6, "#Pool"),
            ("a.js", code, 1, 3, ":1-3"),
            ("a.js", code, 8, 8, ":8"),
            ("a.md", "# A\none\n## B\ntwo\n", 4, 4, "#A > B"),
            ("a.toml", "[a]\nb = 1\nc = 2\n", 2, 2, "#a.b"),
            ("a.txt", "one\ntwo\n", 1, 2, ":1-2"),
        ];
        for (path, text, first, last, expected) in cases {
            let (part, _) = holder(&FileSnapshot::new(path, text.as_bytes()), Lines { first, last });
            assert_eq!(part.to_string(), expected, "{path}:{first}-{last}");
        }
    }
}
