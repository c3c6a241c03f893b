//! Finds the lines of a tool's output that matter.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::regex;

/// An output of no more lines than this is kept whole.
const SHORT: usize = 30;
const LONGEST_LINE: usize = 400;

static ALARMING: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?i)error|exception|fatal|fail|panic|denied|refused|not found|no such|cannot|can't|could not|unable to|invalid|missing|\*\*\*|^E  ",
    )
});

/// The lines as a terminal would have left them: no colours, no overwritten progress, and no binary.
pub(crate) fn plain_lines(output: &str) -> Vec<String> {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| regex(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()][A-Z0-9]|.)"));
    let is_junk = |c: &char| *c == '\u{fffd}' || (c.is_control() && *c != '\t');
    let plain = |line: &str| {
        let line = line.rsplit('\r').find(|part| !part.is_empty())?;
        let line = ESCAPE.replace_all(&line[..line.floor_char_boundary(4 * LONGEST_LINE)], "");
        let is_binary = line.chars().filter(is_junk).count() * 10 > line.chars().count();
        let text: String = line.chars().filter(|c| !is_junk(c)).take(LONGEST_LINE).collect();
        (!is_binary && !text.trim().is_empty()).then(|| text.trim_end().to_owned())
    };
    output.split('\n').filter_map(plain).collect()
}

/// The line that names the error, the first and last alarming ones, what surrounds each, and the end.
pub fn error_lines(output: &str) -> String {
    let lines = plain_lines(output);
    if lines.len() <= SHORT {
        return lines.join("\n");
    }
    let alarming: Vec<usize> = (0..lines.len()).filter(|at| ALARMING.is_match(&lines[*at])).collect();
    let marks = alarming.iter().take(3).chain(alarming.iter().rev().take(3)).copied();
    let mut kept: BTreeSet<usize> = marks.flat_map(|at| at..=at + 1).chain(lines.len() - 3..lines.len()).collect();
    kept.extend(crate::signature::key_line(&lines).into_iter().flat_map(|at| at.saturating_sub(6)..=at + 2));
    // A script's own frame comes first in a traceback, with the call that failed.
    kept.extend(lines.iter().rposition(|line| line.contains("Traceback (most")).into_iter().flat_map(|at| at..=at + 2));
    kept.into_iter().filter_map(|at| lines.get(at).map(String::as_str)).collect::<Vec<_>>().join("\n")
}

/// Whether the output shows a failure so plainly that it overrules a report of success.
pub fn shows_crash(output: &str) -> bool {
    static CRASH: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"Traceback \(most recent call last\):$|^Error: Python: |^Exception (?:in thread|while processing file)|^Segmentation fault|^Unhandled exception|^panic: ",
        )
    });
    // A test runner prints the tracebacks that its tests expect, and then its verdict.
    static PASSED: LazyLock<Regex> = LazyLock::new(|| regex(r"^OK\b|^[= ]*\d+ passed|^test result: ok"));
    let lines = plain_lines(output);
    lines
        .iter()
        .rposition(|line| CRASH.is_match(line))
        .is_some_and(|at| !lines[at..].iter().any(|line| PASSED.is_match(line)))
}

/// Whether the output reads as a failure, when nothing says how the tool ended.
pub fn shows_failure(output: &str) -> bool {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?i:^(?:\S+:\s*){0,3}(?:fatal error|fatal|error)(?:\[\w+\]| \w+\d+)?:)|^[\w.]*(?:Error|Exception)\b(?: \[\w+\])?:|^npm (?:error|ERR!)|^FAIL(?:ED|URE)?\b",
            r"|^make.*\*\*\*|\*\*\* .*Stop\.|command not found|: No such file or directory|: Permission denied|: No module named|: cannot execute",
            r"|\b[1-9]\d* (?:failed|failing|errors?)\b|panicked at|(?i:exit(?:ed with)? (?:code|status):? [1-9])",
        ))
    });
    shows_crash(output) || plain_lines(output).iter().any(|line| FAILURE.is_match(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn huge_coloured_and_binary_output_is_trimmed_to_what_matters() {
        let noise = "compiling a module\n".repeat(5_000);
        let output =
            format!("{noise}10%\r90%\r\x1b[1;31merror\x1b[0m: linker `cc` not found\n\0\x01\u{fffd}\x02ELF\n{noise}");
        let kept = error_lines(&output);
        assert!(kept.lines().any(|line| line == "error: linker `cc` not found"), "{kept}");
        assert!(kept.lines().count() < 15 && !kept.contains("ELF"));
    }

    #[test]
    fn an_ending_is_read_from_the_output() {
        let traceback = "Traceback (most recent call last):\n  File \"a.py\", line 1\nValueError: no\n";
        assert!(
            shows_crash(&format!("{traceback}Blender quit")) && !shows_crash(&format!("{traceback}Ran 3 tests\nOK"))
        );
        for failed in ["src/a.c:3:1: error: expected ';'", "bash: foo: command not found", "== 2 failed, 5 passed =="] {
            assert!(shows_failure(failed) && !shows_crash(failed), "{failed}");
        }
        for fine in
            ["", "12 passed, 0 failed", "warning: unused variable `error`", "Found 0 errors", "Added error handling"]
        {
            assert!(!shows_failure(fine), "{fine}");
        }
    }
}
