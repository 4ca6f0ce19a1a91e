//! Finds episodes. An episode is an error, what the agent did about it, and whether the failed work
//! then succeeded.
//!
//! The success of some other call says nothing about the failed work, so an error makes an episode
//! only if the same work is attempted again.

use std::sync::Arc;

use super::{Label, Sample};
use crate::base::safeguard::{self, Bypass};
use crate::base::text;
use crate::base::trace::action::{Action, Effect, Style};
use crate::base::trace::response::{self, Callee, Response};
use crate::base::trace::{Call, Reply, retry, salient, signature};
use crate::hosts;
use crate::learning::topics::failure;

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
    /// The error's line with placeholders for its variable parts, such as paths and numbers, by
    /// which similar errors are grouped.
    pub signature: Arc<str>,
    pub failed: Callee,
    /// The path of the script file that the failed call ran, if the call was to an interpreter.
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
    /// How the agent went on to repeat a failed call unchanged, if it did. It is set only for the
    /// first failure in such a series.
    pub repeats: Option<Repeats>,
}

/// A series of unchanged repeats of a failed call.
#[derive(Clone, Copy)]
pub struct Repeats {
    pub count: usize,
    pub last_worked: bool,
}

impl Episode {
    /// Tells whether the agent's retry of a failed call succeeded. A series of unchanged repeats is
    /// judged by the last one.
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
    /// How many calls the run lost to the error, each time that it came up. They are counted as a
    /// topic's are.
    pub wasted_calls: usize,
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
        error.wasted_calls += failure::wasted_calls(at, recovered, |it| errors[it] == *known);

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
        let output = calls[at].reply.failure().unwrap_or_default();
        let steps: Vec<_> = steps_of(at, attempt).map(|step| &actions[step]).collect();
        // Once files were edited, the edit's effect cannot be told from that of any other response.
        let is_edited = steps.iter().any(|it| it.effect == Effect::EditsFiles || it.after_edit)
            || actions[attempt].after_edit;
        if is_edited || signature::is_test_failure(output) {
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
                .any(|it| retry::is_dictated(output, failed, it)),
            bypass: safeguard::in_response(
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
/// already, and returns its position in that list. Returns `None` if the call did not fail,
/// printed nothing useful, or only broke a rule of the host's own tools.
fn record_error(call: &Call<'_>, sample: &mut Sample) -> Option<usize> {
    let output = call.reply.failure().filter(|it| !hosts::is_protocol_error(it))?;
    let cause = failure::cause_line(output);
    let line = text::head(cause.as_deref().or_else(|| salient::headline(output))?, 2 * MAX_TEXT);
    let errors = &mut sample.errors;
    Some(errors.iter().position(|it| *it.line == *line).unwrap_or_else(|| {
        errors.push(SeenError {
            line: line.into(),
            signature: signature::of(line).into(),
            calls_to_recover: None,
            wasted_calls: 0,
        });
        errors.len() - 1
    }))
}

/// Finds the position of the call that tries a failed call's work again. Calls that were issued in
/// the same turn do not count.
fn next_attempt(calls: &[Call<'_>], actions: &[Action], at: usize) -> Option<usize> {
    let output = calls[at].reply.failure()?;
    let later = (at + 1..calls.len()).filter(|&it| calls[it].turn > calls[at].turn).take(WINDOW);
    retry::among(&actions[at], output, later.map(|it| (it, &actions[it])))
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
