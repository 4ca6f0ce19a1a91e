//! Prepares the newest runs and their timelines for the review desk. They come from the journal and
//! never from a local trace, so the page holds nothing that the settings keep on this machine.

use jiff::Timestamp;
use serde::Serialize;

use super::section::Bounded;
use crate::archive::{RECENT_RUNS, Row};
use crate::base::trace::{ErrorKind, Step, action, salient};
use crate::base::{Result, text};
use crate::store::cache::{Cache, Filter, Tenants};
use crate::store::journal::RunState;
use crate::store::project::Project;

/// How many of the newest runs have their steps shown as a timeline on the review desk.
const MAX_TIMELINES: usize = 300;
/// How many steps a timeline keeps at each end of a long run.
const END_STEPS: usize = 40;
/// The most characters that a timeline shows of one step.
const MAX_STEP_CHARS: usize = 300;

#[derive(Serialize)]
pub struct Run {
    #[serde(flatten)]
    row: Row,
    pub timeline: Option<Vec<TimelineEntry>>,
}

/// One step of a run's timeline, cut to one line.
#[derive(Serialize)]
pub struct TimelineEntry {
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
    text: String,
}

/// Reads the newest runs that the current tenant may see, back to `since` at most.
pub fn newest(project: &Project, since: Option<Timestamp>) -> Result<Vec<RunState>> {
    let tenants = Tenants::listed_for(project);
    Cache::open(project)?.runs(&Filter {
        tenants,
        since,
        limit: Some(RECENT_RUNS),
        ..Filter::default()
    })
}

/// Prepares the newest runs for the review desk. `total` is the number of runs in the whole
/// archive.
pub fn list(project: &Project, runs: &[RunState], total: usize) -> Bounded<Run> {
    let row = |(index, run): (usize, &RunState)| {
        let has_timeline = index < MAX_TIMELINES;
        let steps = if has_timeline { project.or_warn(run.digest(&project.repo)) } else { None };
        Run { row: run.clone().into(), timeline: steps.map(timeline) }
    };
    Bounded { total: total.max(runs.len()), items: runs.iter().enumerate().map(row).collect() }
}

fn timeline(mut steps: Vec<Step>) -> Vec<TimelineEntry> {
    if steps.len() > 2 * END_STEPS + 1 {
        let middle = steps.drain(END_STEPS..steps.len() - END_STEPS);
        let left_out = middle.map(|it| if let Step::Cut { steps } = it { steps } else { 1 });
        let left_out = left_out.fold(0, usize::saturating_add);
        steps.insert(END_STEPS, Step::Cut { steps: left_out });
    }
    steps.iter().filter_map(TimelineEntry::of).collect()
}

impl TimelineEntry {
    fn of(step: &Step) -> Option<Self> {
        let entry =
            |kind, words: &str| Self { kind, tool: None, text: text::line(words, MAX_STEP_CHARS) };
        Some(match step {
            Step::ToolCall { tool, input, .. } => {
                let arguments = action::in_brief(input).unwrap_or_default();
                Self { tool: Some(text::line(tool, MAX_STEP_CHARS)), ..entry("calls", &arguments) }
            }
            Step::Error { output, kind, .. } => {
                let kind = match kind {
                    ErrorKind::Tool => "error",
                    ErrorKind::Refusal => "refused",
                    ErrorKind::Interrupt => "stopped",
                    ErrorKind::Cancelled => "cancelled",
                };
                entry(kind, salient::headline(output).unwrap_or(output))
            }
            Step::ToolResult { output, failed: true, .. } => {
                entry("error", salient::headline(output).unwrap_or(output))
            }
            Step::ToolResult { output, .. } => entry("ok", output),
            Step::Correction { text } => entry("corrected", text),
            Step::Prompt { text } => entry("asked", text),
            Step::FinalAnswer { text } => entry("answers", text),
            Step::Cut { steps } => {
                entry("cut", &format!("{} left out", text::count(*steps, "step")))
            }
            Step::Thinking { .. } | Step::Context { .. } | Step::Unknown => return None,
        })
    }
}
