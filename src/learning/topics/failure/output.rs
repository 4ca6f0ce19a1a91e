//! Finds the lines of a failed call's output that name its causes.

use std::cmp::Reverse;
use std::sync::LazyLock;

use super::Class;
use super::table::{Match, Table};
use crate::base::text;
use crate::base::trace::failure::line::{self, LineKind};
use crate::base::trace::salient::{self, Line, Rank};

/// The most causes of failure that are taken from one call's output. Further ones mostly follow
/// from the first.
const MAX_CAUSES: usize = 8;
/// The most characters that are kept of an error line.
const MAX_LINE: usize = 400;
/// The most lines that a failed call's output may have for a line without a word such as "error" to
/// be taken as its error message.
const SHORT_OUTPUT: usize = 4;
/// How many lines below an introduction that ends in a colon, such as "panicked at FILE:", are
/// searched for the error message itself.
const ANNOUNCED_WITHIN: usize = 3;

static CAUSES: LazyLock<Table> = LazyLock::new(|| Table::read(include_str!("causes.txt")));
static LINTERS: LazyLock<Table> = LazyLock::new(|| Table::read(include_str!("linters.txt")));

/// A line of a failed call's output that names a cause of the failure.
pub struct Sign {
    pub line: String,
    pub meaning: Meaning,
}

/// What a line of output says about the cause of a failure.
pub enum Meaning {
    /// The line of output matches a known cause of failure in `causes.txt`. The placeholders in
    /// `key`, such as `{name}`, are not yet filled in.
    Known { class: Class, key: &'static str, name: String },
    /// A linter reports findings, each of which is a rule's name with its line.
    Lint { linter: &'static str, findings: Vec<(String, String)> },
    /// A program that reads files did not find this path.
    MissingPath(String),
    /// The line names the first test that failed, and nothing shows a cause outside the code.
    FailedTest,
    /// The line looks most like an error among the failed call's output, but matches no known cause
    /// of failure or linter.
    Unknown { in_test: bool },
}

/// Finds one line for each distinct cause of failure in a call's output. `is_lint` says that the
/// call ran a linter.
pub fn signs(output: &str, is_lint: bool) -> Vec<Sign> {
    let mut output = text::visible(output).to_string();
    // Some tools draw a box round an error, whose margin would pass for that of quoted source code.
    if output.contains("╷\n│ ") {
        output = output.replace("\n│ ", "\n");
    }
    let lines = salient::ranked(&output);
    let has = |kinds: &[LineKind]| lines.iter().any(|line| kinds.contains(&line.kind));
    let names_failed_test = has(&[LineKind::FailedTest, LineKind::Assertion]);
    let in_test = names_failed_test || has(&[LineKind::FailedTests]);
    // If the output was cut so that it shows no test, an error cannot be put down to a passing one.
    let trusts_logs = in_test && !names_failed_test && !has(&[LineKind::PassedTest]);
    let can_be_cause = |line: &&Line<'_>| match line.rank {
        Rank::Noise | Rank::Framing => false,
        Rank::TestLog => trusts_logs,
        _ => line.kind != LineKind::Assertion,
    };
    let matched = lines.iter().filter(can_be_cause);
    let matched = matched.filter_map(|line| Some((line, CAUSES.find(line.message)?)));
    let (vague, mut clear): (Vec<_>, Vec<_>) =
        matched.filter(|(_, it)| it.label != "quoted").partition(|(_, it)| it.is_vague);

    // Of a formatter's lines, the one with the most words says more than the name of a file.
    let words = |line: &Line<'_>| {
        line.message.split(' ').filter(|it| it.chars().all(char::is_alphabetic)).count()
    };
    clear.sort_by_key(|(line, it)| (it.label == "format").then(|| Reverse(words(line))));
    let mut signs = distinct(&clear);
    // Warnings scroll by in many outputs, and are the cause only if nothing else went wrong.
    let has_other_fault = in_test || !clear.is_empty() || !vague.is_empty();
    if !in_test || has(&[LineKind::Summary]) || is_lint {
        signs.extend(lint(&lines, is_lint, !has_other_fault));
    }
    if !signs.is_empty() {
        return signs;
    }
    let Some(at) = salient::best(&lines) else { return signs };
    let is_work = |found: &Match| matches!(found.label, "work" | "code");
    let telling = vague.iter().find(|(_, it)| !is_work(it));
    let of_headline = vague.iter().find(|(line, _)| line.whole == lines[at].whole);
    // A test may well provoke a vague error, and a quiet line is no better than a known one.
    let is_quiet = lines[at].rank > Rank::Error;
    let chosen = if in_test { of_headline } else { telling.or(of_headline) };
    let sign = match chosen.or(vague.first().filter(|_| is_quiet && !in_test)) {
        Some((line, found)) => known(line, found),
        None => unknown(&lines, at, in_test),
    };
    let sign = sign.or_else(|| beside_failed_test(&lines, trusts_logs).filter(|_| in_test));
    let failed_test = lines.iter().find(|line| line.kind == LineKind::FailedTest);
    let failed_test = failed_test.map(|it| Sign { line: shown(it), meaning: Meaning::FailedTest });
    let is_known = |sign: &Sign| !matches!(sign.meaning, Meaning::Unknown { .. });
    let failed_test = failed_test.filter(|_| !sign.as_ref().is_some_and(is_known));
    sign.into_iter().chain(failed_test).collect()
}

/// Finds the first error line in a failing test's output that is not about an assertion, as a
/// possible cause of the failure.
fn beside_failed_test(lines: &[Line<'_>], trusts_logs: bool) -> Option<Sign> {
    let complains = |line: &&Line<'_>| match line.rank {
        Rank::Exception | Rank::Error | Rank::Complaint => true,
        Rank::TestLog => trusts_logs,
        _ => false,
    };
    let is_new = |line: &&Line<'_>| !line.message.ends_with(':') && !is_ordinary(line);
    let line = lines.iter().filter(complains).find(is_new)?;
    Some(Sign { line: shown(line), meaning: Meaning::Unknown { in_test: true } })
}

/// Tells whether a line is quoted source code, or an error that is part of writing code.
fn is_ordinary(line: &Line<'_>) -> bool {
    line.kind == LineKind::Assertion
        || CAUSES
            .find(line.message)
            .is_some_and(|it| matches!(it.label, "quoted" | "work" | "code"))
}

/// Keeps the first line for each distinct cause of failure, among the lines of output that match
/// `causes.txt`.
fn distinct(matched: &[(&Line<'_>, Match)]) -> Vec<Sign> {
    // What a sandbox refuses makes later steps fail in their own ways.
    let has_sandbox = matched.iter().any(|(_, it)| it.label == "sandbox");
    let mut seen = Vec::new();
    let mut signs = Vec::new();
    for (line, found) in matched.iter().filter(|(_, it)| !has_sandbox || it.label == "sandbox") {
        if signs.len() < MAX_CAUSES && !seen.contains(&(found.rest, &found.name)) {
            seen.push((found.rest, &found.name));
            signs.extend(known(line, found));
        }
    }
    signs
}

/// Turns a line of output that matches `causes.txt` into a cause of failure, unless the table marks
/// it as part of ordinary work.
fn known(line: &Line<'_>, found: &Match) -> Option<Sign> {
    let name = found.name.clone();
    let meaning = match found.label {
        "path" => Meaning::MissingPath(name),
        label => Meaning::Known { class: Class::named(label)?, key: found.rest, name },
    };
    Some(Sign { line: shown(line), meaning })
}

/// Collects the linter findings in a call's output, as one cause of failure for each linter.
fn lint(lines: &[Line<'_>], is_lint: bool, counts_warnings: bool) -> Vec<Sign> {
    let mut linters = Vec::<(&'static str, Vec<(String, String)>)>::new();
    // Each finding has a place, a rule's number, or a mark before its rule.
    let may_be_finding = |line: &Line<'_>| {
        line.kind != LineKind::PassedTest
            && line.whole.contains(|it: char| it.is_ascii_digit() || "([`#🪪".contains(it))
    };
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| may_be_finding(line)) {
        let Some(found) = LINTERS.find(line.whole.trim()) else { continue };
        let is_warning =
            [" warning ", " warning: ", "[WARN"].iter().any(|it| line.whole.contains(it));
        if found.label == "other"
            || (found.is_vague && !is_lint)
            || (is_warning && !counts_warnings)
        {
            continue;
        }
        // Clippy writes one rule both with hyphens and with underscores.
        let rule = if found.label == "Clippy" { found.name.replace('-', "_") } else { found.name };
        // A note that names the rule stands below the finding that it belongs to.
        let is_heading = |it: &&Line<'_>| it.message.starts_with("error");
        let heading =
            lines[..at].iter().rfind(is_heading).filter(|_| line.message.starts_with("= "));
        let heading = heading.map(|it| format!("{} ", shown(it))).unwrap_or_default();
        let finding = (rule, heading + &shown(line));
        match linters.iter_mut().find(|(linter, _)| *linter == found.label) {
            Some((_, findings)) if findings.iter().any(|(rule, _)| *rule == finding.0) => {}
            Some((_, findings)) => findings.push(finding),
            None => linters.push((found.label, vec![finding])),
        }
    }
    let sign = |(linter, findings): (_, Vec<(String, String)>)| Sign {
        line: findings[0].1.clone(),
        meaning: Meaning::Lint { linter, findings },
    };
    linters.into_iter().map(sign).collect()
}

/// Takes the line at `at` as an unrecognised cause of a call's failure, if that line reports an
/// error at all.
fn unknown(lines: &[Line<'_>], at: usize, in_test: bool) -> Option<Sign> {
    let headline = &lines[at];
    let has_closing = lines.iter().any(|line| line.rank == Rank::Closing);
    let names_error = match headline.rank {
        Rank::Exception | Rank::Diagnostic | Rank::Error => headline.kind != LineKind::Assertion,
        Rank::FailedCheck => headline.kind == LineKind::Cross && !in_test,
        Rank::Complaint | Rank::Fail => !in_test,
        Rank::Plain => !in_test && (has_closing || lines.len() <= SHORT_OUTPUT),
        _ => false,
    };
    if !names_error || is_ordinary(headline) {
        return None;
    }
    let mut line = shown(headline);
    // Some lines only announce the error, as a panic's place does.
    if line.ends_with(':') {
        let mut below = lines.iter().skip(at + 1).take(ANNOUNCED_WITHIN);
        let error = below.find(|it| it.rank < Rank::Closing || it.rank == Rank::TestLog)?;
        if is_ordinary(error) {
            return None;
        }
        let is_panic = line.contains("panicked at");
        line = if is_panic { shown(error) } else { format!("{line} {}", shown(error)) };
    }
    Some(Sign { line, meaning: Meaning::Unknown { in_test } })
}

/// Returns an error line in the form in which it is quoted, without the prefix that a task runner
/// or a test runner put before it.
fn shown(line: &Line<'_>) -> String {
    let is_labelled = line.kind == LineKind::Other;
    let message = if is_labelled { line::without_label(line.message) } else { line.message };
    let message = message.strip_prefix("E  ").unwrap_or(message);
    // One stroke stands for the ruled line with which some tools end a heading.
    let end = message.find('━').map_or(message.len(), |at| at + '━'.len_utf8());
    text::line(&message[..end], MAX_LINE)
}
