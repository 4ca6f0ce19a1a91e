//! Tells what one line of a program's output reports.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexSet};

pub use super::patterns::LineKind;
use super::patterns::{self, LINES};
use crate::base::text;

/// How many bytes of a line are read.
const MAX_LINE: usize = 400;
/// How many labels are taken off a line, as when one task runner starts another.
const MAX_LABELS: usize = 3;

static LABEL: LazyLock<Regex> = LazyLock::new(|| ascii_pattern(patterns::LABEL));

/// Returns the kind of a line, and the line without the labels that a task runner put before it.
/// A line of no known kind keeps its labels, since they may be part of its message.
pub fn read(line: &str) -> (LineKind, &str) {
    let mut rest = line.trim_end();
    for _ in 0..=MAX_LABELS {
        let kind = kind_of(rest.trim_start());
        if kind != LineKind::Other {
            return (kind, rest.trim_start());
        }
        let label = LABEL.find(text::head(rest, MAX_LINE).as_bytes());
        let Some(after) = label.and_then(|label| rest.get(label.end()..)) else { break };
        if after.is_empty() {
            return (LineKind::Noise, after);
        }
        rest = after;
    }
    (LineKind::Other, line.trim())
}

/// Returns a line without the label that a task runner seems to have put before it.
pub fn without_label(line: &str) -> &str {
    let label = LABEL.find(text::head(line, MAX_LINE).as_bytes());
    let label = label.filter(|label| label.as_bytes().ends_with(b" "));
    label.and_then(|label| line.get(label.end()..)).unwrap_or(line)
}

/// Tells whether a test runner's line says that tests could not be compiled or loaded. The runner
/// may still count them as failed.
pub fn says_tests_did_not_run(line: &str) -> bool {
    line.ends_with("[build failed]")
        || line.ends_with("[setup failed]")
        || kind_of(line) == LineKind::TestCrash
}

/// Tells whether a line has the form in which `grep -n` shows a line of a file.
pub(super) fn is_search_result(line: &str) -> bool {
    static RESULT: LazyLock<Regex> =
        LazyLock::new(|| ascii_pattern(r"^(?:\d+[:-]|\S+\.\w+(?::\d+:\D|-\d+-|:[^\d ]))"));
    RESULT.is_match(line.as_bytes())
}

/// Tells whether a message names a reason for which the system or a server refused a request.
pub(super) fn is_os_error(message: &str) -> bool {
    static REFUSED: LazyLock<Regex> = LazyLock::new(|| ascii_pattern(patterns::OS_ERROR));
    REFUSED.is_match(message.as_bytes())
}

fn kind_of(line: &str) -> LineKind {
    static KINDS: LazyLock<RegexSet> = LazyLock::new(|| {
        let sources = LINES.map(|(_, patterns)| format!("(?-u)^(?:{})", patterns.join("|")));
        RegexSet::new(sources).expect("built-in patterns are compiled by the tests")
    });
    let first = KINDS.matches(text::head(line, MAX_LINE).as_bytes()).iter().next();
    first.map_or(LineKind::Other, |at| LINES[at].0)
}

/// Compiles a pattern in which classes such as `\w` are ASCII, which makes it small and fast.
fn ascii_pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("built-in patterns are compiled by the tests")
}
