//! Finds the lines of a failed call's output that name its causes.

use std::sync::LazyLock;

use super::Class;
use super::table::{Match, Table};
use crate::base::text;
use crate::base::trace::failure::line::{self, LineKind};
use crate::base::trace::salient::{self, Line, Rank};

/// The most causes that are taken from one output. Further ones mostly follow from the first.
const MAX_CAUSES: usize = 3;
/// The most characters that are kept of an error line.
const MAX_LINE: usize = 400;
/// The most lines of an output in which a line without any word of complaint can be the error.
const SHORT_OUTPUT: usize = 4;
/// How far below a line that announces an error the error can stand.
const ANNOUNCED_WITHIN: usize = 3;

static CAUSES: LazyLock<Table> = LazyLock::new(|| Table::read(include_str!("causes.txt")));
static LINTERS: LazyLock<Table> = LazyLock::new(|| Table::read(include_str!("linters.txt")));

/// A line of output that names a cause.
pub struct Sign {
    pub line: String,
    pub meaning: Meaning,
}

/// What a line of output says about the cause of a failure.
pub enum Meaning {
    /// The table of causes has the line. `key` still has its placeholders.
    Known { class: Class, key: &'static str, name: String },
    /// A linter reports findings, each of which is a rule's name with its line.
    Lint { linter: &'static str, findings: Vec<(String, String)> },
    /// A program that reads files did not find this path.
    MissingPath(String),
    /// The line names the first test that failed, and nothing shows a cause outside the code.
    FailedTest,
    /// The line is the output's most telling one, but no table has it.
    Unknown { in_test: bool },
}

/// Lists the signs of the distinct causes in an output. `is_lint` says that a lint command ran.
pub fn signs(output: &str, is_lint: bool) -> Vec<Sign> {
    let output = text::visible(output);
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
    let (vague, clear): (Vec<_>, Vec<_>) =
        matched.filter(|(_, it)| it.label != "quoted").partition(|(_, it)| it.is_vague);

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
    let failed_test = lines.iter().find(|line| line.kind == LineKind::FailedTest);
    let failed_test = failed_test.map(|it| Sign { line: shown(it), meaning: Meaning::FailedTest });
    sign.or(failed_test).into_iter().collect()
}

/// Makes a sign of the first line of each distinct cause.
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

/// Makes a sign of a line that the table of causes has, unless the line is part of ordinary work.
fn known(line: &Line<'_>, found: &Match) -> Option<Sign> {
    let name = found.name.clone();
    let meaning = match found.label {
        "path" => Meaning::MissingPath(name),
        label => Meaning::Known { class: Class::named(label)?, key: found.rest, name },
    };
    Some(Sign { line: shown(line), meaning })
}

/// Makes one sign for each linter that reports findings.
fn lint(lines: &[Line<'_>], is_lint: bool, counts_warnings: bool) -> Vec<Sign> {
    let mut linters = Vec::<(&'static str, Vec<(String, String)>)>::new();
    for line in lines.iter().filter(|line| line.kind != LineKind::PassedTest) {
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
        let finding = (rule, shown(line));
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

/// Makes a sign of an output's most telling line, if that line names an error at all.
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
    if !names_error {
        return None;
    }
    let mut line = shown(headline);
    // Some lines only announce the error, as a panic's place does.
    if line.ends_with(':') {
        let mut below = lines.iter().skip(at + 1).take(ANNOUNCED_WITHIN);
        let error = below.find(|it| it.rank < Rank::Closing || it.rank == Rank::TestLog)?;
        let is_work = CAUSES.find(error.message).is_some_and(|it| it.rest.is_empty());
        if is_work || error.kind == LineKind::Assertion {
            return None;
        }
        let is_panic = line.contains("panicked at");
        line = if is_panic { shown(error) } else { format!("{line} {}", shown(error)) };
    }
    Some(Sign { line, meaning: Meaning::Unknown { in_test } })
}

/// Returns a line as it is quoted: on its own, without a task runner's label or a test runner's
/// margin.
fn shown(line: &Line<'_>) -> String {
    let is_labelled = line.kind == LineKind::Other;
    let message = if is_labelled { line::without_label(line.message) } else { line.message };
    let message = message.strip_prefix("E  ").unwrap_or(message);
    text::line(message.trim_end_matches('━'), MAX_LINE)
}
