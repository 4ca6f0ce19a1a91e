//! Finds the call with which an agent tried a failed call's work again.

use super::action::{Action, Effect, Style};
use super::failure::{CheckKind, check_kind};
use super::response;

/// The options with which test runners select some of the tests, with white space between them.
const TEST_SELECTORS: &str = "-k -t -g -e -run -skip -Dtest --deselect --example --filter --grep \
    --ignore --last-failed --lf --name --only --plain-name --skip --test-name-pattern \
    --testNamePattern --testPathPattern --tests";

/// Finds the retry of a failed call among `later` calls, which are given with their positions, and
/// returns its position. `error` is the failed call's output. A dry run of a real call is no retry,
/// and nor is a run of fewer tests, which only leaves out what failed.
pub fn among<'a>(
    failed: &Action,
    error: &str,
    later: impl Iterator<Item = (usize, &'a Action)> + Clone,
) -> Option<usize> {
    let mut later =
        later.filter(|(_, it)| (failed.is_dry_run() || !it.is_dry_run()) && !narrows(failed, it));
    let stands_in = |it: &Action| {
        failed.style != Style::Statement
            && (it.is_substitute_for(failed)
                || response::wrapper(failed, it).is_some()
                || response::dropped_prefix(failed, it).is_some())
    };
    // A retry of the same script is preferred. Another script that ran before that retry was a
    // step, however alike the two are named.
    let mut retries =
        later.clone().filter(|(_, it)| it.is_retry_of(failed) && same_subject(failed, it, error));
    let reshaped = retries.clone().find(|(_, it)| response::reshape(failed, it).is_some());
    let same = retries.clone().find(|(_, it)| !it.runs_another_script(failed));
    let retry = reshaped.or(same).or_else(|| retries.next());
    retry.or_else(|| later.find(|(_, it)| stands_in(it))).map(|(at, _)| at)
}

/// Tells whether a later call runs only some of the tests that a failed call ran.
pub fn narrows(failed: &Action, later: &Action) -> bool {
    let is_selector = |flag: &String| TEST_SELECTORS.split_whitespace().any(|it| it == flag);
    let selects = later.flags.difference(&failed.flags).any(is_selector);
    let names_more = later.flags == failed.flags && later.operands.len() > failed.operands.len();
    later.style == Style::Shell
        && later.is_retry_of(failed)
        && (selects || names_more)
        && check_kind(&failed.text) == Some(CheckKind::Test)
}

/// Tells whether the error message of a failed call told the agent to run a later command. That is
/// so if the message has the command's first words, and the failed call did not.
pub fn is_dictated(error: &str, failed: &Action, later: &Action) -> bool {
    let is_spelled_out = |command: &String| {
        let first_words = Vec::from_iter(command.split(' ').take(3)).join(" ");
        first_words.contains([' ', '/'])
            && !failed.text.contains(&first_words)
            && error.contains(&first_words)
    };
    later.style == Style::Shell
        && later.effect != Effect::Reads
        && later
            .preceding_commands
            .difference(&failed.preceding_commands)
            .chain([&later.text])
            .any(is_spelled_out)
}

/// Tells whether a later call works on the same thing as the failed call. Running the same program
/// on something unrelated is not a retry, unless the new word replaces the very word that the error
/// complains of.
fn same_subject(failed: &Action, later: &Action, error: &str) -> bool {
    // Different scripts are compared by file name, since sharing a folder does not make them alike.
    let is_other_script = later.runs_another_script(failed);
    let compared_part = |word: &'_ String| {
        word.rsplit('/').next().filter(|_| is_other_script).unwrap_or(word).to_owned()
    };
    let alike = |a: &String| {
        later
            .operands
            .iter()
            .any(|b| strsim::sorensen_dice(&compared_part(a), &compared_part(b)) >= 0.6)
    };
    let is_corrected = || {
        failed.effect != Effect::Reads
            && response::swap(failed, later).is_some_and(|(from, _)| error.contains(from))
    };
    failed.style != Style::Shell
        || failed.operands.is_empty()
        || failed.operands.iter().any(alike)
        || is_corrected()
}
