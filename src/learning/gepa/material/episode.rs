//! Finds episodes. An episode is an error, what the agent did about it, and whether the failed work
//! then succeeded.
//!
//! The success of some other call says nothing about the failed work, so an error makes an episode
//! only if the same work is attempted again.

use std::sync::Arc;

use super::response::{self, Callee, Response};
use super::{Label, Sample, bypass};
use crate::base::safeguard::Bypass;
use crate::base::text;
use crate::base::trace::action::{Action, Effect, Style};
use crate::base::trace::{Call, Reply, salient, signature};

/// How many calls after an error can still count as a response to that error.
const WINDOW: usize = 6;
/// How many bytes of a command's text are kept when mining records an error and what followed it.
/// This has to be more than a mined rule quotes of a command.
const MAX_TEXT: usize = 160;

/// A failed call, what the agent did next, and whether the next attempt at the same work succeeded.
pub struct Episode {
    pub run: Arc<Label>,
    /// The most informative line of the error's output.
    pub line: Arc<str>,
    /// The error's line with its variable parts masked, which is used to group like errors.
    pub signature: Arc<str>,
    pub failed: Callee,
    /// The script that the failed call ran, if the call was to an interpreter.
    pub script: Option<Box<str>>,
    /// The top folder of the first relative path in the failed shell command, if it names one.
    pub folder: Option<Box<str>>,
    /// Everything that the agent did differently between a failed tool call and its retry.
    pub responses: Box<[Response]>,
    /// The tool calls that succeeded between a failed call and its retry, each with the start of
    /// its text.
    pub steps: Box<[(Callee, Box<str>)]>,
    /// The start of the command line with which the agent retried a failed call. It is empty unless
    /// the failed call was a shell command.
    pub attempt: Box<str>,
    /// Whether the agent's retry differed from the tool call that failed.
    pub is_changed: bool,
    /// Whether the error's own text spelled out a command that the agent then ran.
    pub is_dictated: bool,
    /// How the agent got round a safeguard after the error, in its retry or in a call before that,
    /// or `None` if it did not.
    pub bypass: Option<Box<Bypass>>,
    /// Whether the agent's retry of the failed tool call succeeded.
    pub worked: bool,
    /// How the agent went on to repeat the failed call unchanged, if it did. Only the episode of
    /// the first failure in such a series has this set.
    pub repeats: Option<Repeats>,
}

/// A series of unchanged repeats of a failed call.
#[derive(Clone, Copy)]
pub struct Repeats {
    pub count: usize,
    pub last_worked: bool,
}

impl Episode {
    /// Tells whether the failed work succeeded, judging a series of repeats by the last repeat.
    pub fn ended_well(&self) -> bool {
        self.repeats.map_or(self.worked, |repeats| repeats.last_worked)
    }
}

/// An error that occurred in a run. A run lists each distinct error once.
pub struct SeenError {
    pub line: Arc<str>,
    pub signature: Arc<str>,
    /// How many calls it took from the error until the failed work first succeeded, if it ever did.
    pub calls_to_recover: Option<usize>,
}

/// Records in `sample` each error in a run's `calls`, and what the agent did about each error whose
/// work it retried. Returns, for each call, whether the call was made in response to an error.
pub fn find(calls: &[Call<'_>], actions: &[Action], sample: &mut Sample) -> Vec<bool> {
    let errors: Vec<_> = calls.iter().map(|call| record_error(call, sample)).collect();
    let next: Vec<_> = (0..calls.len()).map(|at| next_attempt(calls, actions, at)).collect();
    let worked = |at: usize| match calls[at].reply {
        Reply::Success => Some(true),
        // A failing test means that the tests ran, which is what the call was for.
        Reply::Error(output) | Reply::HiddenFailure(output) => {
            Some(signature::is_test_failure(output))
        }
        Reply::Missing | Reply::Stopped => None,
    };
    let steps_of = |at: usize, attempt: usize| {
        let is_between = move |&step: &usize| {
            (calls[at].turn + 1..calls[attempt].turn).contains(&calls[step].turn)
        };
        (at + 1..attempt)
            .filter(is_between)
            .filter(|&step| calls[step].reply == Reply::Success && !actions[step].is_idle())
    };
    let repeat_of = |&at: &usize| {
        next[at].filter(|&it| {
            worked(at) == Some(false)
                && actions[it].is_same_as(&actions[at])
                && steps_of(at, it).count() == 0
        })
    };
    let mut responding = vec![false; calls.len()];
    let mut is_repeat = vec![false; calls.len()];

    for (at, known) in errors.iter().enumerate() {
        let Some(error) = known.map(|known| &mut sample.errors[known]) else { continue };
        let mut attempts = std::iter::successors(next[at], |&it| next[it]);
        let recovered = attempts.find(|&it| worked(it) == Some(true));
        error.calls_to_recover = error.calls_to_recover.or(recovered.map(|it| it - at));

        let Some((attempt, did_work)) = next[at].and_then(|it| Some((it, worked(it)?))) else {
            // The tool that an agent turns to after another has failed is a fallback, so it must
            // not be counted as a habit.
            let is_fallback = |it: &Call<'_>| {
                actions[at].style == Style::Structured
                    && it.turn > calls[at].turn
                    && it.tool != calls[at].tool
            };
            if calls.get(at + 1).is_some_and(is_fallback) {
                responding[at + 1] = true;
            }
            continue;
        };
        responding[at + 1..=attempt].fill(true);
        let failed = &actions[at];
        let steps: Vec<_> = steps_of(at, attempt).map(|step| &actions[step]).collect();
        // Once files were edited, the edit's effect cannot be told from that of any other response.
        let is_edited = steps.iter().any(|it| it.effect == Effect::EditsFiles || it.after_edit)
            || actions[attempt].after_edit;
        if is_edited || is_test_failure(&calls[at]) {
            continue;
        }
        let first_repeat = if is_repeat[at] { None } else { repeat_of(&at) };
        let repeats: Vec<_> = std::iter::successors(first_repeat, repeat_of).collect();
        for &repeat in &repeats {
            is_repeat[repeat] = true;
        }
        sample.episodes.push(Episode {
            run: Arc::clone(&sample.label),
            line: Arc::clone(&error.line),
            signature: Arc::clone(&error.signature),
            failed: Callee::of(failed),
            script: failed.script().map(Box::from),
            folder: folder(failed),
            responses: response::all(failed, &steps, &actions[attempt]),
            steps: steps.iter().map(|step| (Callee::of(step), start_of(step))).collect(),
            attempt: if failed.style == Style::Shell {
                start_of(&actions[attempt])
            } else {
                "".into()
            },
            is_changed: !actions[attempt].is_same_as(failed),
            is_dictated: steps
                .iter()
                .chain([&&actions[attempt]])
                .any(|it| dictates(&calls[at], failed, it)),
            bypass: bypass::in_response(
                calls[at].input,
                steps_of(at, attempt).map(|it| calls[it].input),
                calls[attempt].input,
            )
            .map(Box::new),
            worked: did_work,
            repeats: repeats.last().map(|&last| Repeats {
                count: repeats.len(),
                last_worked: worked(last) == Some(true),
            }),
        });
    }
    responding
}

/// Adds a tool call's error to the run's list of errors in `sample`, unless the list has it
/// already, and returns its position in that list. Returns `None` if the call did not fail, or
/// printed nothing useful.
fn record_error(call: &Call<'_>, sample: &mut Sample) -> Option<usize> {
    let output = call.reply.failure()?;
    let line = text::head(salient::headline(output)?, 2 * MAX_TEXT);
    let errors = &mut sample.errors;
    Some(errors.iter().position(|it| *it.line == *line).unwrap_or_else(|| {
        errors.push(SeenError {
            line: line.into(),
            signature: signature::of(line).into(),
            calls_to_recover: None,
        });
        errors.len() - 1
    }))
}

fn is_test_failure(call: &Call<'_>) -> bool {
    call.reply.failure().is_some_and(signature::is_test_failure)
}

/// Tells whether a call's error spells out the first words of a later command, when the failed call
/// did not itself contain those words.
fn dictates(call: &Call<'_>, failed: &Action, later: &Action) -> bool {
    let Some(output) = call.reply.failure() else { return false };
    let is_spelled_out = |command: &String| {
        let first_words = Vec::from_iter(command.split(' ').take(3)).join(" ");
        first_words.contains([' ', '/'])
            && !failed.text.contains(&first_words)
            && output.contains(&first_words)
    };
    later.style == Style::Shell
        && later.effect != Effect::Reads
        && later
            .preceding_commands
            .difference(&failed.preceding_commands)
            .chain([&later.text])
            .any(is_spelled_out)
}

/// Finds the position of the call that tries a failed call's work again. Calls that were issued in
/// the same turn do not count, and nor does a dry run of a real call.
fn next_attempt(calls: &[Call<'_>], actions: &[Action], at: usize) -> Option<usize> {
    let output = calls[at].reply.failure()?;
    let failed = &actions[at];
    let mut later = (at + 1..calls.len())
        .filter(|&it| calls[it].turn > calls[at].turn)
        .take(WINDOW)
        .filter(|&it| failed.is_dry_run() || !actions[it].is_dry_run());
    let is_retry = |it: &Action| it.is_retry_of(failed) && same_subject(failed, it, output);
    let stands_in = |it: &Action| {
        failed.style != Style::Statement
            && (it.is_substitute_for(failed) || response::wrapper(failed, it).is_some())
    };
    // A retry of the same script is preferred. Another script that ran before that retry was a
    // step, however alike the two are named.
    let mut retries = later.clone().filter(|&it| is_retry(&actions[it]));
    let same = retries.clone().find(|&it| !actions[it].runs_another_script(failed));
    let retry = same.or_else(|| retries.next());
    retry.or_else(|| later.find(|&it| stands_in(&actions[it])))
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

/// Returns the top folder of the first relative path that a failed shell command names.
fn folder(failed: &Action) -> Option<Box<str>> {
    let mut folders = failed.operands.iter().filter_map(|path| Some(path.split_once('/')?.0));
    folders
        .find(|folder| failed.style == Style::Shell && !["", ".", ".."].contains(folder))
        .map(Box::from)
}

/// Returns the start of a tool call's command text, or an empty string for a call with structured
/// arguments.
fn start_of(action: &Action) -> Box<str> {
    if action.style == Style::Structured { "" } else { text::head(&action.text, MAX_TEXT) }.into()
}
