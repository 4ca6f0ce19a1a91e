//! Shortens a run to a timeline for the review desk: both its ends, and the steps around each step
//! that a link leads to.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::audience::Audience;
use super::links::{MAX_QUOTE, StepAddress, Target};
use crate::base::text;
use crate::base::trace::{self, Call, ErrorKind, Run, Step, action, quote, salient, signature};
use crate::learning::topics::failure;
use crate::store::journal::RunRecord;
use crate::store::journal::digest::{self, AllowedText};

/// How many steps the review desk's timeline keeps at the start and at the end of a recent run.
const RECENT_ENDS: usize = 40;
/// How many steps the review desk's timeline keeps at the start and at the end of an older run,
/// which is on the page only because something links to it.
const OLDER_ENDS: usize = 2;
/// How many steps a run's timeline on the review desk keeps before a step that a topic, an error or
/// a rule links to.
const STEPS_BEFORE: usize = 5;
/// How many steps a run's timeline on the review desk keeps after a step that a topic, an error or
/// a rule links to, to show what the agent did next.
const STEPS_AFTER: usize = 10;
/// How many bytes of a step's text are searched for the one line that the timeline shows.
const SEARCHED_BYTES: usize = 600;

/// One step of a run's timeline, cut to one line.
#[derive(Serialize)]
pub struct TimelineEntry {
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
    text: String,
    /// The topics, errors and rules that link to this step of a timeline, each with the line of the
    /// step's output that shows it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    marks: Marks,
}

type Marks = BTreeMap<String, Option<String>>;

/// Makes a run's timeline for the review desk. Each step in `targets`, which a topic, an error or a
/// rule links to, is kept and marked.
pub fn of(
    record: &RunRecord,
    Run { header, mut steps }: Run,
    targets: &[Target],
    is_recent: bool,
    audience: Audience,
) -> Vec<TimelineEntry> {
    steps.retain(|it| !matches!(it, Step::Thinking { .. } | Step::Context { .. } | Step::Unknown));
    let mut positions: Vec<_> = digest::positions(&steps).into_iter().map(Some).collect();
    if record.conversation {
        // A conversation's first prompt is stored as its task, so it has no position.
        steps.insert(0, Step::Prompt { text: header.task.unwrap_or_default() });
        positions.insert(0, None);
    }
    let calls = trace::calls(&steps);
    let mut marks = HashMap::<usize, Marks>::new();
    for Target { subject, step, line } in targets {
        if let Some(at) = find(step, &steps, &calls, &positions) {
            marks.entry(at).or_default().insert(subject.clone(), line.clone());
        }
    }

    let order = replies_after_their_calls(steps.len(), &calls);
    let ends = if is_recent { RECENT_ENDS } else { OLDER_ENDS };
    let mut is_kept: Vec<_> =
        (0..order.len()).map(|at| at < ends || at + ends >= order.len()).collect();
    for (at, _) in order.iter().enumerate().filter(|(_, step)| marks.contains_key(step)) {
        is_kept[at.saturating_sub(STEPS_BEFORE)..order.len().min(at + 1 + STEPS_AFTER)].fill(true);
    }

    let is_private = audience.is_private();
    let allowed = AllowedText { text: is_private || !record.text_withheld, prompts: is_private };
    let (mut entries, mut left_out) = (Vec::new(), 0_usize);
    for (at, is_kept) in order.into_iter().zip(is_kept) {
        match &steps[at] {
            Step::Cut { steps } => left_out = left_out.saturating_add(*steps),
            _ if !is_kept => left_out = left_out.saturating_add(1),
            step => {
                entries.extend(TimelineEntry::cut(std::mem::take(&mut left_out)));
                let marks = marks.remove(&at).unwrap_or_default();
                entries.extend(
                    TimelineEntry::of(step, allowed).map(|it| TimelineEntry { marks, ..it }),
                );
            }
        }
    }
    entries.extend(TimelineEntry::cut(left_out));
    entries
}

/// Returns the index of the step in a run that a [`StepAddress`] identifies. For a tool call that
/// failed, that is the step with the call's error.
fn find(
    address: &StepAddress,
    steps: &[Step],
    calls: &[Call<'_>],
    positions: &[Option<usize>],
) -> Option<usize> {
    match address {
        StepAddress::Call(at) => {
            let call = calls.get(*at)?;
            Some(call.reply.failure().and(call.reply_step).unwrap_or(call.step))
        }
        StepAddress::Position(position) => positions.binary_search(&Some(*position)).ok(),
        StepAddress::Message { calls_before, text: typed } => {
            let start = calls.get(..*calls_before)?.last().map_or(0, |call| call.step);
            (start..steps.len()).find(|&at| {
                matches!(&steps[at], Step::Prompt { text } | Step::Correction { text } if text.starts_with(typed))
            })
        }
        StepAddress::Failure(errors) => {
            let has_error =
                |call: &&Call<'_>| call.reply.failure().is_some_and(|it| is_among(it, errors));
            calls.iter().find(has_error)?.reply_step
        }
    }
}

/// Tells whether a failed call's output has one of the errors that a rule names.
fn is_among(output: &str, errors: &[String]) -> bool {
    let cause = failure::cause_line(output);
    let Some(line) = cause.as_deref().or_else(|| salient::headline(output)) else { return false };
    let seen = quote::error(&signature::of(line));
    errors.iter().any(|it| quote::fits(it, &seen) || quote::fits(&seen, &signature::of(it)))
}

/// Orders a run's steps so that each reply comes right after its call, also where several calls
/// were issued together.
fn replies_after_their_calls(step_count: usize, calls: &[Call<'_>]) -> Vec<usize> {
    let pairs = calls.iter().filter_map(|call| Some((call.step, call.reply_step?)));
    let reply_to: HashMap<_, _> = pairs.filter(|(call, reply)| call != reply).collect();
    let replies: HashSet<_> = reply_to.values().copied().collect();
    let others = (0..step_count).filter(|at| !replies.contains(at));
    others.flat_map(|at| [Some(at), reply_to.get(&at).copied()]).flatten().collect()
}

impl TimelineEntry {
    fn new(kind: &'static str, words: &str) -> Self {
        Self { kind, tool: None, text: text::line(words, MAX_QUOTE), marks: Marks::new() }
    }

    /// Makes the timeline entry that says how many of a run's steps are left out, or returns `None`
    /// if none is.
    fn cut(steps: usize) -> Option<Self> {
        (steps > 0).then(|| Self::new("cut", &format!("{} left out", text::count(steps, "step"))))
    }

    /// Makes the timeline entry for one step of a run. It shows no more of the step's text than the
    /// journal would store under the privacy settings in `allowed`.
    fn of(step: &Step, allowed: AllowedText) -> Option<Self> {
        let failed = |output: &str| Self::new("error", salient::headline(output).unwrap_or(output));
        Some(match digest::shorten(step, SEARCHED_BYTES, allowed)? {
            Step::ToolCall { tool, input, .. } => {
                // The text of an edit would crowd out the steps around it.
                let file = input["file_path"].as_str().map(str::to_owned);
                let arguments = file.or_else(|| action::in_brief(&input)).unwrap_or_default();
                Self { tool: Some(tool), ..Self::new("calls", &arguments) }
            }
            // Not every transcript format marks a refusal, whose text can hold a person's reason.
            Step::Error { .. } if step.text().is_some_and(signature::is_refusal) => {
                Self::new("refused", "")
            }
            Step::Error { output, kind, .. } => match kind {
                ErrorKind::Tool => failed(&output),
                ErrorKind::Refusal => Self::new("refused", ""),
                ErrorKind::Interrupt => Self::new("stopped", ""),
                ErrorKind::Cancelled => Self::new("cancelled", ""),
            },
            Step::ToolResult { output, failed: true, .. } => failed(&output),
            Step::ToolResult { .. } => Self::new("ok", ""),
            Step::Correction { text } => Self::new("corrected", &text),
            Step::Prompt { text } => Self::new("asked", &text),
            Step::FinalAnswer { text } => Self::new("answers", &text),
            Step::Cut { .. } | Step::Thinking { .. } | Step::Context { .. } | Step::Unknown => {
                return None;
            }
        })
    }
}
