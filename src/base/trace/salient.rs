//! Picks the lines that say what went wrong out of a long error output.

use std::collections::BTreeMap;

use regex::RegexSet;

use super::failure::line::{self, LineKind};
use crate::base::per_thread::PerThread;
use crate::base::text;

/// How many lines before or after a failed test's name can still be that test's output.
const TEST_OUTPUT: usize = 30;

/// How well a line of a command's output explains an error, from the most to the least informative.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exception,
    /// The line of output is a known tool's own report of one error, such as a compiler's.
    Diagnostic,
    /// The line of output opens with a word such as `error`.
    Error,
    /// The line names a test or a check that failed.
    FailedCheck,
    /// The line of output has words such as `denied` or `not found`.
    Complaint,
    /// The line of output has the word `fail`, but no clearer sign of what went wrong.
    Fail,
    /// The line counts failures without naming one.
    Summary,
    Plain,
    /// A script runner or build tool only says that a step failed.
    Closing,
    /// The line is a warning, quoted source code, or a report of success.
    Noise,
    Framing,
    /// The line looks like an error, but a passing test seems to have logged it.
    TestLog,
}

/// One non-blank line of a command's output, ranked by how well it explains an error.
pub struct Line<'a> {
    pub whole: &'a str,
    /// The line of output without its indentation, and without a task runner's prefix such as
    /// `[lint] `.
    pub message: &'a str,
    pub kind: LineKind,
    pub rank: Rank,
}

/// Ranks a line of output that matches no known tool's format by how well its words explain an
/// error.
fn rank_by_words(line: &str) -> Rank {
    static WORDS: PerThread<RegexSet> = PerThread::new(|| {
        RegexSet::new([
            r"^[^A-Za-z0-9]*(?i-u:error|fatal|panic)[:\[\] ]",
            r"(?i-u:error|fatal|denied|cannot|can't|could not|unable|no such|not found|no module|invalid|missing|unknown|refused|timed out|conflict|not exist| exception )|错误|失败|无法|找不到|不存在|拒绝",
            r"(?i-u:fail)",
        ])
        .unwrap_or_default()
    });
    let first = WORDS.matches(text::head(line, 400)).iter().next();
    first.map_or(Rank::Plain, |at| [Rank::Error, Rank::Complaint, Rank::Fail][at])
}

/// Tells whether a line only surrounds the real output: a lone tag, an exit code, or a line without
/// letters or digits.
fn is_framing(line: &str) -> bool {
    let is_tag = line.starts_with('<') && line.ends_with('>') && !line.contains(' ');
    let is_status =
        line.to_ascii_lowercase().strip_prefix("exit code").is_some_and(|rest| rest.len() < 6);
    is_tag || is_status || !line.contains(char::is_alphanumeric)
}

/// Lists the non-blank lines of a command's output, each ranked by how well it explains an error.
pub fn ranked(output: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    for whole in output.lines().filter(|line| !line.trim().is_empty()) {
        let (kind, message) = line::read(whole);
        let rank = match kind {
            _ if is_framing(message) => Rank::Framing,
            LineKind::Exception => Rank::Exception,
            LineKind::Diagnostic | LineKind::Assertion => Rank::Diagnostic,
            // These two only announce the line that names the error.
            LineKind::Error if message.starts_with("Traceback") => Rank::Summary,
            LineKind::TestCrash => Rank::Summary,
            LineKind::Error => Rank::Error,
            LineKind::FailedTest | LineKind::Cross => Rank::FailedCheck,
            LineKind::FailedTests | LineKind::Summary => Rank::Summary,
            LineKind::Closing => Rank::Closing,
            LineKind::PassedTest | LineKind::Noise | LineKind::Success => Rank::Noise,
            LineKind::Other => rank_by_words(message),
        };
        lines.push(Line { whole, message, kind, rank });
    }
    demote_test_logs(&mut lines);
    lines
}

/// Lowers the rank of error lines that passing tests only logged, so that none is taken for the
/// cause of a failure. If tests failed, those are the errors that are not near a failed test's
/// name. If the tests passed and a later step failed, they are the errors before the report of
/// success.
fn demote_test_logs(lines: &mut [Line<'_>]) {
    let names_test = |it: &Line<'_>| matches!(it.kind, LineKind::FailedTest | LineKind::TestCrash);
    let has_failed_tests =
        lines.iter().any(|it| names_test(it) || it.kind == LineKind::FailedTests);
    let first_verdict =
        lines.iter().position(|it| matches!(it.rank, Rank::Summary | Rank::Closing));
    // A count of errors right after `0 fail` belongs to the same summary.
    let is_success =
        |&at: &usize| lines[at].kind == LineKind::Success && lines[at + 1].rank != Rank::Summary;
    let success = (0..first_verdict.unwrap_or(0)).rfind(is_success);
    let mut is_near = vec![false; lines.len()];
    for at in (0..lines.len()).filter(|&at| names_test(&lines[at])) {
        let is_same_test = |&other: &usize| lines[other].kind != LineKind::PassedTest;
        let before = (0..at).rev().take(TEST_OUTPUT).take_while(is_same_test);
        let after = (at..lines.len()).take(TEST_OUTPUT).take_while(is_same_test);
        before.chain(after).for_each(|other| is_near[other] = true);
    }
    for (at, line) in lines.iter_mut().enumerate().filter(|(at, _)| !is_near[*at]) {
        let is_before_success = !has_failed_tests && success.is_some_and(|success| at < success);
        let is_logged = match line.rank {
            Rank::Error | Rank::Complaint | Rank::Fail => has_failed_tests || is_before_success,
            Rank::Exception => is_before_success,
            _ => false,
        };
        if is_logged {
            line.rank = Rank::TestLog;
        }
    }
}

/// Returns the index of the line of an output that best explains the error. Among chained
/// exceptions it picks the last, which stopped the program, and among other errors the first, from
/// which the rest follow. If no line looks like an error, it picks the one just above a task
/// runner's report that a step failed.
pub fn best(lines: &[Line<'_>]) -> Option<usize> {
    let rank = lines.iter().map(|line| line.rank).min()?;
    let has_best_rank = |line: &Line<'_>| line.rank == rank;
    match (rank, lines.iter().position(|line| line.rank == Rank::Closing)) {
        (Rank::Exception, _) => lines.iter().rposition(has_best_rank),
        (Rank::Plain, Some(closing)) => {
            // A runner may interleave the lines of several tasks, each under its own label.
            let Line { whole, message, .. } = lines[closing];
            let label = whole.trim().strip_suffix(message).unwrap_or_default();
            let is_of_task = |line: &Line<'_>| {
                line.whole.strip_prefix(label).is_some_and(|rest| !rest.starts_with(' '))
            };
            let above = &lines[..closing];
            let of_task = above.iter().rposition(|line| has_best_rank(line) && is_of_task(line));
            of_task.or_else(|| above.iter().rposition(has_best_rank)).or(Some(closing))
        }
        _ => lines.iter().position(has_best_rank),
    }
}

/// Returns the index of the line of output that says that tests failed or could not run. A
/// shortened output has to keep this line, so that the two cases can still be told apart.
fn test_verdict(lines: &[Line<'_>]) -> Option<usize> {
    let first = |kind| lines.iter().position(|line| line.kind == kind);
    let did_not_run = lines.iter().position(|line| line::says_tests_did_not_run(line.message));
    did_not_run.or_else(|| first(LineKind::FailedTest)).or_else(|| first(LineKind::FailedTests))
}

/// Returns the one line of an output that best says what went wrong, or `None` if the output has no
/// real content.
pub fn headline(output: &str) -> Option<&str> {
    let lines = ranked(output);
    let line = lines[best(&lines)?].message;
    let untagged = line.strip_prefix('<').and_then(|rest| {
        let (tag, text) = rest.split_once('>')?;
        text.strip_suffix(&format!("</{tag}>"))
    });
    Some(untagged.unwrap_or(line)).filter(|line| !is_framing(line))
}

/// Shortens an output to about `max` bytes. Its most informative lines and its first and last lines
/// are kept in order, and `[…]` marks each gap.
pub fn excerpt(output: &str, max: usize) -> String {
    let output = text::visible(output);
    if output.len() <= max {
        return output.trim_end().to_owned();
    }
    let lines = ranked(&output);
    let last = lines.iter().rposition(|line| line.rank != Rank::Framing);
    let mut by_rank: Vec<usize> = (0..lines.len()).collect();
    by_rank.sort_by_key(|&at| lines[at].rank);
    let shortened = |at: usize| text::shortened(lines[at].whole, (max / 2).max(120));

    let needed = best(&lines).into_iter().chain(test_verdict(&lines));
    let mut kept: BTreeMap<_, _> = needed.map(|at| (at, shortened(at))).collect();
    let mut size: usize = kept.values().map(|line| line.len() + 1).sum();
    let first = (!lines.is_empty()).then_some(0);
    for at in last.into_iter().chain(first).chain(by_rank) {
        if kept.contains_key(&at) || lines[at].rank == Rank::TestLog {
            continue;
        }
        let line = shortened(at);
        if size + line.len() > max {
            break;
        }
        size += line.len() + 1;
        kept.insert(at, line);
    }
    let mut excerpt = Vec::new();
    for (at, line) in &kept {
        excerpt.extend((*at > 0 && !kept.contains_key(&(at - 1))).then_some("[…]"));
        excerpt.push(line);
    }
    excerpt.extend((kept.keys().last().map_or(0, |at| at + 1) < lines.len()).then_some("[…]"));
    excerpt.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_headline_is_the_cause() {
        let traceback =
            "Exit code 1\nTraceback:\n  raise KeyError(x)\nKeyError: 'a'\nValueError: bad";
        assert_eq!(headline(traceback), Some("ValueError: bad"));
        assert_eq!(
            headline("Exit code 128\nPushing\nfatal: no upstream\nhint: x"),
            Some("fatal: no upstream")
        );
        assert_eq!(headline("开始\n找不到文件"), Some("找不到文件"));
        assert_eq!(headline("Exit code 1\n"), None);
    }

    #[test]
    fn a_runners_closing_line_yields_to_the_cause_above_it() {
        for (output, cause) in [
            (
                "$ vite build\nsh: vite: command not found\nerror: script \"build\" exited with code 127",
                "sh: vite: command not found",
            ),
            ("[lint] a.go:1:2: undefined: x\n[lint] ERROR task failed", "a.go:1:2: undefined: x"),
            ("./gen\nNode 20 is required\nmake: *** [all] Error 1", "Node 20 is required"),
            ("  1) test a (T)\n     ** (KeyError) no :a\n1 test, 1 failure", "** (KeyError) no :a"),
            ("make: *** [all] Error 1", "make: *** [all] Error 1"),
            ("error: logged\n(pass) a\nerror: no URL\n(fail) b\n 1 fail", "error: no URL"),
        ] {
            assert_eq!(headline(output), Some(cause));
        }
    }

    #[test]
    fn an_excerpt_keeps_the_headline_from_the_middle() {
        let noise = "compiling something\n".repeat(200);
        let excerpt = excerpt(&format!("{noise}error: disk is read-only\n{noise}done"), 300);
        assert!(excerpt.len() < 400 && excerpt.contains("[…]") && excerpt.ends_with("done"));
        assert_eq!(headline(&excerpt), Some("error: disk is read-only"));
    }
}
