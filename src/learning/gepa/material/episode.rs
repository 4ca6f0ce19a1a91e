//! Episodes: an error, what the agent did about it, and whether the failed work then succeeded.
//!
//! Another call succeeding is not the failed work succeeding, so an error that is never
//! followed by another attempt at the same work is no episode at all.

use std::sync::Arc;

use super::response::{self, Callee, Response};
use super::{Label, Sample, bypass};
use crate::base::safeguard::Bypass;
use crate::base::text;
use crate::base::trace::action::{Action, Effect, Style};
use crate::base::trace::{Call, Reply, salient, signature};

/// How many calls after an error can still be a response to it.
const WINDOW: usize = 6;
/// More of a command than any rule quotes.
const MAX_TEXT: usize = 160;

pub struct Episode {
    pub run: Arc<Label>,
    /// The error's most telling line.
    pub line: Arc<str>,
    pub signature: Arc<str>,
    pub failed: Callee,
    /// The script that it ran, if it is an interpreter.
    pub script: Option<Box<str>>,
    /// The top folder of what the failed call worked on.
    pub folder: Option<Box<str>>,
    pub responses: Box<[Response]>,
    /// The calls that succeeded between the error and the next attempt, each with its opening words.
    pub steps: Box<[(Callee, Box<str>)]>,
    /// The opening words of the next attempt, if it is a shell command.
    pub attempt: Box<str>,
    pub is_changed: bool,
    /// The error's own text spelled out a command that was then run.
    pub is_dictated: bool,
    /// How a step, or what was changed in the next attempt, got round a safeguard.
    pub bypass: Option<Box<Bypass>>,
    pub worked: bool,
    /// If it is the first of a row of unchanged repeats: their number, and whether the last worked.
    pub row: Option<(usize, bool)>,
}

impl Episode {
    /// A row of repeats is judged by how it ends.
    pub fn ended_well(&self) -> bool {
        self.row.map_or(self.worked, |(_, worked)| worked)
    }
}

/// An error that a run met, however often.
pub struct Trouble {
    pub line: Arc<str>,
    pub signature: Arc<str>,
    /// Calls from when it was first met until the failed work succeeded, if it ever did.
    pub calls_to_recover: Option<usize>,
}

/// Adds the episodes and troubles in some calls. Returns, for each call, whether it was made in
/// response to an error.
pub fn find(calls: &[Call<'_>], actions: &[Action], sample: &mut Sample) -> Vec<bool> {
    let errors: Vec<_> = calls.iter().map(|call| error_of(call, sample)).collect();
    let next: Vec<_> = (0..calls.len()).map(|at| next_attempt(calls, actions, at)).collect();
    let worked = |at: usize| match calls[at].reply {
        Reply::Success => Some(true),
        // The tests ran, which is what the call was for.
        Reply::Error(output) => Some(signature::is_test_failure(output)),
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
    let (mut responding, mut is_repeat) = (vec![false; calls.len()], vec![false; calls.len()]);

    for (at, known) in errors.iter().enumerate() {
        let Some(trouble) = known.map(|known| &mut sample.troubles[known]) else { continue };
        let mut attempts = std::iter::successors(next[at], |&it| next[it]);
        let recovered = attempts.find(|&it| worked(it) == Some(true));
        trouble.calls_to_recover = trouble.calls_to_recover.or(recovered.map(|it| it - at));

        let Some((attempt, did_work)) = next[at].and_then(|it| Some((it, worked(it)?))) else {
            // The tool that an agent turns to when one has failed is a fallback, and no habit.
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
        let (failed, steps) =
            (&actions[at], Vec::from_iter(steps_of(at, attempt).map(|it| &actions[it])));
        // Once files were edited, there is no telling the edit's effect from anything else's.
        let is_edited = steps.iter().any(|it| it.effect == Effect::EditsFiles || it.after_edit)
            || actions[attempt].after_edit;
        if is_edited || is_test_failure(&calls[at]) {
            continue;
        }
        let repeats: Vec<_> =
            std::iter::successors(repeat_of(&at).filter(|_| !is_repeat[at]), repeat_of).collect();
        repeats.iter().for_each(|&it| is_repeat[it] = true);
        sample.episodes.push(Episode {
            run: Arc::clone(&sample.label),
            line: Arc::clone(&trouble.line),
            signature: Arc::clone(&trouble.signature),
            failed: Callee::of(failed),
            script: failed.script().map(Box::from),
            folder: folder(failed),
            responses: response::all(failed, &steps, &actions[attempt]),
            steps: steps.iter().map(|step| (Callee::of(step), opening(step))).collect(),
            attempt: if failed.style == Style::Shell {
                opening(&actions[attempt])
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
            row: repeats.last().map(|&last| (repeats.len(), worked(last) == Some(true))),
        });
    }
    responding
}

/// The position among the sample's troubles of a call's error, if that says anything.
fn error_of(call: &Call<'_>, sample: &mut Sample) -> Option<usize> {
    let Reply::Error(output) = call.reply else { return None };
    let line = text::head(salient::headline(output)?, 2 * MAX_TEXT);
    let troubles = &mut sample.troubles;
    Some(troubles.iter().position(|it| *it.line == *line).unwrap_or_else(|| {
        troubles.push(Trouble {
            line: line.into(),
            signature: signature::of(line).into(),
            calls_to_recover: None,
        });
        troubles.len() - 1
    }))
}

fn is_test_failure(call: &Call<'_>) -> bool {
    matches!(call.reply, Reply::Error(output) if signature::is_test_failure(output))
}

/// Whether a call's error has the opening words of a later command, which the call itself lacked.
fn dictates(call: &Call<'_>, failed: &Action, later: &Action) -> bool {
    let Reply::Error(output) = call.reply else { return false };
    let is_spelled_out = |command: &String| {
        let opening = Vec::from_iter(command.split(' ').take(3)).join(" ");
        opening.contains([' ', '/']) && !failed.text.contains(&opening) && output.contains(&opening)
    };
    later.style == Style::Shell
        && later.effect != Effect::Reads
        && later.lead.difference(&failed.lead).chain([&later.text]).any(is_spelled_out)
}

/// Where a failed call's work is tried again. Calls issued together with it do not count, and nor
/// does a dry run.
fn next_attempt(calls: &[Call<'_>], actions: &[Action], at: usize) -> Option<usize> {
    let Reply::Error(output) = calls[at].reply else { return None };
    let (failed, later) = (&actions[at], at + 1..calls.len());
    let later = later.filter(|&it| calls[it].turn > calls[at].turn).take(WINDOW);
    let mut later = later.filter(|&it| failed.is_dry_run() || !actions[it].is_dry_run());
    let is_retry = |it: &Action| it.is_retry_of(failed) && same_subject(failed, it, output);
    let stands_in = |it: &Action| {
        failed.style != Style::Statement
            && (it.stands_in_for(failed) || response::wrapper(failed, it).is_some())
    };
    // Another script that ran before this one's next turn was a step, however alike they are named.
    let mut retries = later.clone().filter(|&it| is_retry(&actions[it]));
    let same = retries.clone().find(|&it| !actions[it].runs_another_script(failed));
    let retry = same.or_else(|| retries.next());
    retry.or_else(|| later.find(|&it| stands_in(&actions[it])))
}

/// One program does many jobs: running it on something unrelated is not a retry, unless that
/// takes the place of the very word that the error complains of.
fn same_subject(failed: &Action, later: &Action, error: &str) -> bool {
    // Scripts in one folder are no more alike for that.
    let scripts = later.runs_another_script(failed);
    let telling =
        |word: &'_ String| word.rsplit('/').next().filter(|_| scripts).unwrap_or(word).to_owned();
    let alike = |a: &String| {
        later.operands.iter().any(|b| strsim::sorensen_dice(&telling(a), &telling(b)) >= 0.6)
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

fn folder(failed: &Action) -> Option<Box<str>> {
    let mut folders = failed.operands.iter().filter_map(|path| Some(path.split_once('/')?.0));
    folders
        .find(|folder| failed.style == Style::Shell && !["", ".", ".."].contains(folder))
        .map(Box::from)
}

fn opening(action: &Action) -> Box<str> {
    if action.style == Style::Structured { "" } else { text::head(&action.text, MAX_TEXT) }.into()
}
