//! Words a group of failures: its error without what varies, and its quotations.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::cause::Detail;
use super::group::{self, Case, Group};
use super::{Failure, gist};
use crate::base::text;
use crate::base::trace::signature::{self, MASK};
use crate::learning::topics::{History, Occurrence};

/// From how many conversations the error lines of a recurring failure are compared, to see which of
/// their words vary.
const SAMPLE: usize = 40;
/// How many of the most often broken linter rules a failure topic names.
const NAMED: usize = 5;
/// For how many of the most often broken linter rules a failure topic also gives the message.
const DESCRIBED: usize = 3;
/// The most characters of an error that are quoted for one occurrence of a failure, which leaves
/// room for the command.
const QUOTED_ERROR: usize = 220;
/// The fewest bytes that a piece of an error message needs to tell that error from others, and so
/// to serve as a rule's trigger.
const SHORTEST_LITERAL: usize = 10;

/// Orders the failed calls of one cause with the most typical first: those with the commonest form
/// of the error, and among them the newest. One call with each other common form comes right after
/// the first.
pub fn typical_first(group: &Group) -> Vec<&Case> {
    let rules = group::rules(group);
    let form = |case: &Case| match finding(case, &rules) {
        Some((rule, _)) => rule.to_owned(),
        None => signature::of(&case.cause.line),
    };
    let mut cases: Vec<_> = group.cases.iter().rev().map(|case| (form(case), case)).collect();
    let forms = group::ranked(cases.iter().map(|(form, case)| (form.clone(), *case)));
    let mut seen = BTreeSet::new();
    let mut order = |form: &String| {
        let place = forms.iter().take(SAMPLE).position(|(it, count)| it == form && *count > 1);
        (place.is_none() || !seen.insert(place), place.unwrap_or(SAMPLE))
    };
    let mut keyed: Vec<_> = cases.drain(..).map(|(form, case)| (order(&form), case)).collect();
    keyed.sort_by_key(|(order, _)| *order);
    keyed.into_iter().map(|(_, case)| case).collect()
}

/// Returns the finding of a lint failure that has the commonest rule.
fn finding<'a>(case: &'a Case, rules: &[(&str, usize)]) -> Option<(&'a str, &'a str)> {
    let Detail::Lint { findings, .. } = &case.cause.detail else { return None };
    let found = rules.iter().find_map(|(rule, _)| findings.iter().find(|(it, _)| it == rule));
    found.map(|(rule, line)| (rule.as_str(), line.as_str()))
}

/// Records a failed call as one occurrence of a topic, quoting its error and its command.
pub fn occurrence(case: &Case, rules: &[(&str, usize)], history: &History) -> Occurrence {
    let call = &history.runs[case.run].calls[case.call];
    let line = finding(case, rules).map_or(case.cause.line.as_str(), |(_, line)| line);
    let command = call.shell_line.as_deref().unwrap_or(&call.action.tool);
    let (error, command) = (fitted(line, QUOTED_ERROR), text::line(command, QUOTED_ERROR));
    Occurrence {
        resolved_by: case.sequel.resolved_by,
        wasted_calls: case.sequel.wasted_calls,
        searches: Vec::new(),
        ..Occurrence::of_error(case.run, case.call, error, &command)
    }
}

/// Shortens a line to at most `max` characters by leaving out words from its middle, since a rule's
/// name or the innermost of several nested errors stands at the end.
pub fn fitted(line: &str, max: usize) -> String {
    if line.chars().count() <= max {
        return line.to_owned();
    }
    let (head, tail) = (text::head(line, max / 2 - 2), text::tail(line, max / 2 - 1));
    let head = head.rsplit_once(' ').map_or(head, |(words, _)| words);
    let tail = tail.split_once(' ').map_or(tail, |(_, words)| words);
    format!("{head} {MASK} {tail}")
}

/// Works out what the failed calls of one cause have in common, such as their error and their
/// command. `cases` has the most typical call first.
pub fn shared(group: &Group, cases: &[&Case]) -> Failure {
    let commands = group::ranked(group.cases.iter().map(|it| (&it.cause.command, it)));
    let command = commands.first().filter(|(_, count)| 2 * count > group.conversations());
    let error = masked(cases[0], cases);
    let rules = group::rules(group);
    let recurs = rules.first().is_some_and(|(_, count)| *count > 1);
    let rules = rules.iter().take(NAMED).filter(|(_, count)| *count > 1 || !recurs);
    let described = rules.clone().take(DESCRIBED);
    let messages =
        described.filter_map(|(rule, _)| Some(((*rule).to_owned(), message(rule, group)?)));
    let (general, lines) = (gist::without_numbers(&error), sample(cases.iter().copied()));
    let literal = literal(gist::of(&general), &lines).or_else(|| literal(&general, &lines));
    // Every missing path has the same error, so only its name tells one from another.
    let tells_apart = |literal: &String| match &cases[0].cause.detail {
        Detail::MissingPath { path, .. } => literal.contains(path.as_str()),
        _ => true,
    };
    Failure {
        messages: messages.collect(),
        linter: match cases[0].cause.detail {
            Detail::Lint { linter, .. } => Some(linter.to_owned()),
            _ => None,
        },
        rules: rules.map(|(rule, _)| (*rule).to_owned()).collect(),
        literal: literal.filter(tells_apart),
        error,
        command: command.map(|(command, _)| (*command).clone()),
        class: group.class,
    }
}

/// Returns the message that a linter prints for one of its rules, if at least half of the
/// conversations that broke the rule show the same message.
fn message(rule: &str, group: &Group) -> Option<String> {
    let found = || group.cases.iter().filter_map(|it| Some((finding(it, &[(rule, 0)])?.1, it)));
    let messages = found().filter_map(|(line, case)| Some((gist::of_finding(line, rule)?, case)));
    let (message, count) = group::ranked(messages).into_iter().next()?;
    let all = group::ranked(found().map(|(_, case)| ((), case))).first()?.1;
    (count > 1 && 2 * count >= all).then_some(message)
}

/// Samples the error lines of a recurring failure, taking one from each conversation, up to
/// [`SAMPLE`].
fn sample<'a>(cases: impl Iterator<Item = &'a Case>) -> Vec<&'a str> {
    let mut conversations = BTreeSet::new();
    let firsts = cases.filter(|case| conversations.insert(case.conversation));
    firsts.take(SAMPLE).map(|case| case.cause.line.as_str()).collect()
}

/// Returns a failed call's error line with placeholders for absolute paths and for the words that
/// most similar errors lack. A leading shell name or "error:" is dropped.
fn masked(case: &Case, cases: &[&Case]) -> String {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"^(?:\(eval\)|\S*\b(?:ba|z|da)?sh):(?: line \d+:| ?\d+:)? ?|^(?i:error:|fatal:|\[error\]|npm error) ",
        )
    });
    static WORD: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"[!#-&*+\--9=?-Z\\^_a-z~]+"));
    static MASKS: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"…(?:[ :,()\[\]]*…)+"));
    let form = signature::of(&case.cause.line);
    let similar = || cases.iter().copied().filter(|it| it.cause.key == case.cause.key);
    let mut lines =
        sample(similar().take(SAMPLE * SAMPLE).filter(|it| signature::of(&it.cause.line) == form));
    if lines.len() < 2 {
        lines = vec![&case.cause.line];
    }
    let package = case.cause.key.strip_prefix("missing ");
    let line = PLACE.replace(&case.cause.line, "");
    let line = WORD.replace_all(&line, |found: &Captures<'_>| {
        let word = &found[0];
        let is_absolute =
            word.starts_with(['/', '~', '\\']) && word.matches(['/', '\\']).count() > 1;
        let is_shared = 2 * lines.iter().filter(|it| it.contains(word)).count() > lines.len();
        let may_vary =
            lines.len() == 1 && word.contains(['/', '\\']) && !case.cause.key.contains(word);
        match word.rsplit(['/', '\\']).next() {
            Some(name) if is_absolute && !name.is_empty() && case.cause.key.contains(name) => {
                format!("{MASK}/{name}")
            }
            _ if is_shared && !is_absolute && !may_vary => word.to_owned(),
            // The package stays, whichever of its modules was missing.
            _ if package.is_some_and(|it| word.starts_with(it)) => {
                format!("{}{MASK}", package.unwrap_or_default())
            }
            _ => MASK.to_owned(),
        }
    });
    MASKS.replace_all(&line, MASK).trim_start_matches("…: ").replace("cd:1:", "cd:")
}

/// Returns the longest sequence of words from `error` that most of the error messages in `lines`
/// contain. It never spans a placeholder for a variable part.
fn literal(error: &str, lines: &[&str]) -> Option<String> {
    let mut candidates = Vec::new();
    for piece in error.split(MASK) {
        let words: Vec<_> = piece.split(' ').take(SAMPLE).collect();
        for start in 0..words.len() {
            candidates.extend((start + 1..=words.len()).map(|end| words[start..end].join(" ")));
        }
    }
    let trimmed =
        candidates.iter().map(|it| it.trim_matches([' ', ':', ',']).trim_end_matches(" '"));
    let scored = trimmed
        .filter(|it| it.len() >= SHORTEST_LITERAL)
        .map(|it| (lines.iter().filter(|line| line.contains(it)).count(), it));
    // A text that a few lines lack is still better than a shorter one that other errors have too.
    let best = scored.filter(|(count, _)| 2 * count > lines.len());
    let best = best.max_by_key(|(count, it)| (5 * count >= 4 * lines.len(), it.len()));
    best.map(|(_, it)| it.to_owned())
}
