//! Checks a reader against labelled texts. The tests of `tacit-classify` use it too.

/// A line is what is expected, then texts, with ` | ` between them and `\n` for a line break.
pub fn check(data: &str, read: impl Fn(&str) -> String) {
    let mut misread = Vec::new();
    for line in data.lines() {
        let mut columns = line.split(" | ");
        let expected = columns.next().unwrap_or_default();
        let read = columns.map(|text| (text, read(&text.replace(r"\n", "\n"))));
        let wrong = read.filter(|(_, got)| !expected.split(" or ").any(|right| right == got));
        misread.extend(wrong.map(|(text, got)| format!("{expected} => {got}: {text}")));
    }
    assert!(misread.is_empty(), "{} misread:\n{}", misread.len(), misread.join("\n"));
}
