//! Tells what one line of a program's output reports.

use regex::bytes::{Regex, RegexSet, RegexSetBuilder};

pub use super::patterns::LineKind;
use super::patterns::{self, LINES, LINES_BY_TEXT};
use crate::base::per_thread::PerThread;
use crate::base::text;

/// How many bytes of one line of a program's output are examined to tell what it reports.
const MAX_LINE: usize = 400;
/// The most prefixes, such as `[lint] `, that are stripped from one line of output. A line has
/// several when one task runner starts another.
const MAX_LABELS: usize = 3;
/// The most bytes that each thread caches of the lazily built automaton for [`LINES`], the patterns
/// that classify lines of output. With the default of 2 MiB, varied output would have it built
/// again and again.
const MAX_AUTOMATON: usize = 8 << 20;

static LABEL: PerThread<Regex> = PerThread::new(|| ascii_pattern(patterns::LABEL));

/// Classifies a line of output, for example as a failed test, and returns it without the prefixes
/// such as `[lint] ` that a task runner added. A line of no known kind keeps its prefixes, since
/// they may be part of its message.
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

/// Returns a line of output without the prefix, such as `[lint] `, that a task runner seems to have
/// added.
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
    static RESULT: PerThread<Regex> =
        PerThread::new(|| ascii_pattern(r"^(?:\d+[:-]|\S+\.\w+(?::\d+:\D|-\d+-|:[^\d ]))"));
    RESULT.is_match(line.as_bytes())
}

/// Tells whether a message names a reason for which the system or a server refused a request.
pub(super) fn is_os_error(message: &str) -> bool {
    static REFUSED: PerThread<Regex> = PerThread::new(|| ascii_pattern(patterns::OS_ERROR));
    REFUSED.is_match(message.as_bytes())
}

fn kind_of(line: &str) -> LineKind {
    static BY_START: PerThread<RegexSet> =
        PerThread::new(|| anchored_set(&LINES.map(|(_, patterns)| patterns.join("|"))));
    static TEXTS: PerThread<Regex> = PerThread::new(|| {
        ascii_pattern(&LINES_BY_TEXT.map(|(_, _, text, _)| regex::escape(text)).join("|"))
    });
    static BY_TEXT: PerThread<RegexSet> = PerThread::new(|| {
        let source = |(_, before, text, after)| format!("{before}{}{after}", regex::escape(text));
        anchored_set(&LINES_BY_TEXT.map(source))
    });
    let line = text::head(line, MAX_LINE).as_bytes();
    let mut first = BY_START.matches(line).iter().next();
    if TEXTS.is_match(line) {
        let place = |at: usize| LINES.iter().position(|(kind, _)| *kind == LINES_BY_TEXT[at].0);
        first = BY_TEXT.matches(line).iter().filter_map(place).chain(first).min();
    }
    first.map_or(LineKind::Other, |at| LINES[at].0)
}

/// Compiles patterns that match at the start of a line, in which classes such as `\w` are ASCII.
fn anchored_set(sources: &[String]) -> RegexSet {
    let anchored = sources.iter().map(|source| format!("(?-u)^(?:{source})"));
    let set = RegexSetBuilder::new(anchored).dfa_size_limit(MAX_AUTOMATON).build();
    set.expect("built-in patterns are compiled by the tests")
}

/// Compiles a pattern in which classes such as `\w` are ASCII, which makes it small and fast.
fn ascii_pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("built-in patterns are compiled by the tests")
}
