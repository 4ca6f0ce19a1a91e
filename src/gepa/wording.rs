//! Putting a lesson into words.
//!
//! The sentences are ours. What comes from transcripts goes into short code spans, and only
//! what several tasks had in common gets that far.

use std::collections::{BTreeMap, BTreeSet};

use super::episode::Episode;
use super::recovery::{Callee, Lesson, Response, Standing};
use crate::kit::text::{self, code};
use crate::skill::Evidence;
use crate::trace::RunId;
use crate::trace::action::{Action, Style};
use crate::trace::signature::MASK;

const MAX_ERROR: usize = 140;
const MAX_COMMAND: usize = 60;
const MAX_WORDS: usize = 6;
/// The share of tasks in which something must hold to be said of the lesson as a whole.
const MOSTLY: f64 = 0.6;
const EXAMPLES: usize = 5;
pub const CAUTION: &str =
    "Caution: this may work by overriding a safeguard, or by destroying something.";

pub fn rule(lesson: &Lesson<'_>, min_tasks: usize) -> String {
    let worked: Vec<_> = lesson.tried.iter().copied().filter(|episode| episode.worked).collect();
    let failed = usual(&worked, |episode| Some(&episode.failed.head)).unwrap_or(&lesson.tool);
    let error = code(&error(lesson, &worked), MAX_ERROR);
    let remedy = match &lesson.response {
        Response::Step(step) => steps_before_retry(step, &worked),
        Response::With(flag) => format!("retry it with {}", code(flag, MAX_COMMAND)),
        Response::After(command) => {
            format!("put {} before it", code(&format!("{command} &&"), MAX_COMMAND))
        }
        Response::Without(flag) => format!("retry it without {}", code(flag, MAX_COMMAND)),
        Response::Instead(_) => {
            let name =
                code(worked.first().map_or("", |episode| &episode.attempt.head), MAX_COMMAND);
            format!("use {name} instead{}", scope(&worked, &lesson.others).unwrap_or_default())
        }
    };
    let is_repeat = |episode: &&Episode<'_>| {
        episode.steps.is_empty() && episode.attempt.text == episode.failed.text
    };
    let repeats: Vec<_> = lesson.others.iter().copied().filter(is_repeat).collect();
    let tasks: BTreeSet<_> = repeats.iter().map(|episode| &episode.run.task_key).collect();
    let is_futile = tasks.len() >= min_tasks && Standing::of(&repeats).rate < 0.05;
    let warning = if is_futile { " Do not just repeat the call." } else { "" };
    format!("When {} fails with {error}, {remedy}.{warning}", code(failed, MAX_COMMAND))
}

/// The error as it was printed if that hardly varies, and else its signature.
fn error(lesson: &Lesson<'_>, worked: &[&Episode<'_>]) -> String {
    let always = worked
        .first()
        .map(|first| &first.line)
        .filter(|line| worked.iter().all(|it| it.line == **line));
    always
        .filter(|line| !line.contains(['/', '\\']) && !line.contains(": line "))
        .unwrap_or(&lesson.signature)
        .clone()
}

/// The step that the lesson is about, with those that usually went with it, in their usual order.
fn steps_before_retry(main: &Callee, worked: &[&Episode<'_>]) -> String {
    let seen: BTreeSet<_> =
        worked.iter().flat_map(|episode| &episode.steps).map(|step| Callee::of(step)).collect();
    let is_usual =
        |callee: &&Callee| usual(worked, |episode| step_to(episode, callee).map(drop)).is_some();
    let mut steps: Vec<_> = seen.iter().filter(is_usual).collect();
    steps.sort_by_key(|callee| {
        usual(worked, |it| Some(step_to(it, callee)?.0.cmp(&step_to(it, main)?.0)))
    });
    let names: Vec<_> =
        steps.iter().map(|callee| code(&name(callee, worked), MAX_COMMAND)).collect();
    let changed =
        usual(worked, |episode| (episode.attempt.text != episode.failed.text).then_some(()));
    let ending = if changed.is_some() {
        ", and use what you see to correct the call"
    } else {
        " before you retry"
    };
    format!("run {}{ending}", names.join(", then "))
}

/// An episode's first step that calls `callee`, and its position.
fn step_to<'e>(episode: &'e Episode<'_>, callee: &Callee) -> Option<(usize, &'e Action)> {
    episode
        .steps
        .iter()
        .map(|step| &**step)
        .enumerate()
        .find(|(_, step)| Callee::of(step) == *callee)
}

/// A step by as many of its words as were usually typed alike, stopping at any absolute path.
fn name(callee: &Callee, worked: &[&Episode<'_>]) -> String {
    let uses: Vec<_> =
        worked.iter().copied().filter(|episode| step_to(episode, callee).is_some()).collect();
    let opening = |length: usize| {
        usual(&uses, |episode| {
            let (_, step) =
                step_to(episode, callee).filter(|(_, step)| step.style != Style::Structured)?;
            let words: Vec<_> = step.text.split_whitespace().collect();
            let kept = words
                .get(..length)
                .filter(|kept| !kept.iter().any(|word| word.starts_with(['/', '~'])))?;
            Some(if words.len() > length {
                format!("{} {MASK}", kept.join(" "))
            } else {
                kept.join(" ")
            })
        })
    };
    (1..=MAX_WORDS).rev().find_map(opening).unwrap_or_else(|| callee.head.clone())
}

/// Limits a rule to one folder, if it only ever worked there and may well not elsewhere.
fn scope(worked: &[&Episode<'_>], others: &[&Episode<'_>]) -> Option<String> {
    let folder = |episode: &&Episode<'_>| {
        let folders = episode
            .failed
            .operands
            .iter()
            .filter_map(|path| Some(path.split_once('/')?.0.to_owned()));
        folders.into_iter().find(|folder| !folder.is_empty() && folder != ".")
    };
    let only = folder(worked.first()?)?;
    let holds = worked.iter().all(|episode| folder(episode).as_ref() == Some(&only));
    let is_project_script = worked.first()?.attempt.head.contains('/');
    let matters =
        is_project_script || others.iter().any(|episode| folder(episode).as_ref() != Some(&only));
    (holds && matters)
        .then(|| format!(" for paths under {}", code(&format!("{only}/"), MAX_COMMAND)))
}

/// The value that most of the episodes' tasks share, if there is one.
fn usual<'e, T: Ord>(
    episodes: &[&'e Episode<'e>],
    value: impl Fn(&'e Episode<'e>) -> Option<T>,
) -> Option<T> {
    let mut tasks_with: BTreeMap<T, BTreeSet<&str>> = BTreeMap::new();
    for &episode in episodes {
        if let Some(value) = value(episode) {
            tasks_with.entry(value).or_default().insert(&episode.run.task_key);
        }
    }
    let all: BTreeSet<_> = episodes.iter().map(|episode| &episode.run.task_key).collect();
    let (value, tasks) = tasks_with.into_iter().max_by_key(|(_, tasks)| tasks.len())?;
    (tasks.len() as f64 >= MOSTLY * all.len() as f64).then_some(value)
}

/// Whether a response may clear an error by overriding the check that raised it.
fn is_forceful(response: &Response) -> bool {
    const WORDS: [&str; 9] =
        ["force", "no-verify", "insecure", "no-check", "skip", "ignore", "break", "sudo", "unsafe"];
    match response {
        Response::With(flag) => {
            ["-f", "-k"].contains(&flag.as_str()) || WORDS.iter().any(|word| flag.contains(word))
        }
        Response::Step(callee) => {
            ["rm", "chmod", "kill", "git reset", "git clean"].contains(&callee.head.as_str())
        }
        _ => false,
    }
}

pub fn evidence(lesson: &Lesson<'_>) -> Evidence {
    let worked =
        |episodes: &[&Episode<'_>]| episodes.iter().filter(|episode| episode.worked).count();
    let examples = |worked: bool| -> Vec<RunId> {
        let matching = lesson.tried.iter().filter(|episode| episode.worked == worked);
        let by_task: BTreeMap<_, _> =
            matching.map(|episode| (&episode.run.task_key, &episode.run.id)).collect();
        by_task.into_values().take(EXAMPLES).cloned().collect()
    };
    Evidence {
        error: lesson.signature.clone(),
        forceful: is_forceful(&lesson.response),
        tried: lesson.tried.len(),
        worked: worked(&lesson.tried),
        tasks: lesson.standing.tasks_worked,
        others_tried: lesson.others.len(),
        others_worked: worked(&lesson.others),
        score: (lesson.standing.score() * 1000.0).round() / 1000.0,
        supporting: examples(true),
        contrary: examples(false),
    }
}

/// The evidence as Markdown, for the suggestion's file and its pull request.
pub fn explain(evidence: &Evidence) -> String {
    let share = |worked: usize, tried: usize| {
        format!(
            "{} of {} ({})",
            text::number(worked),
            text::count(tried, "time"),
            text::percent(worked as f64 / tried.max(1) as f64)
        )
    };
    let runs = |label: &str, ids: &[RunId]| match ids {
        [] => String::new(),
        _ => {
            format!("- {label}: {}\n", ids.iter().map(RunId::short).collect::<Vec<_>>().join(", "))
        }
    };
    let others = match evidence.others_tried {
        0 => "- No other response was tried, so there is nothing to compare it with.\n".to_owned(),
        tried => format!("- After any other response: {}.\n", share(evidence.others_worked, tried)),
    };
    format!(
        "- The error: {}\n- After this response the failed work succeeded {}, on {}.\n{others}{}{}\n\
         These counts are observed in past runs; they are not from an experiment.\n{}",
        code(&evidence.error, MAX_ERROR),
        share(evidence.worked, evidence.tried),
        text::count(evidence.tasks, "distinct task"),
        runs("Runs where it worked", &evidence.supporting),
        runs("Runs where it did not", &evidence.contrary),
        if evidence.forceful { format!("\n{CAUTION}\n") } else { String::new() },
    )
}
