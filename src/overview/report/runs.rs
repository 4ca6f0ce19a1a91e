//! The newest runs and their timelines. They come from the journal and never from a local trace,
//! so the page holds nothing of a run that the settings keep on this machine.

use serde::Serialize;

use super::section::Bounded;
use crate::archive::{RECENT_RUNS, Row};
use crate::base::trace::{ErrorKind, Step, action, salient};
use crate::base::{Result, text};
use crate::store::cache::{Cache, Filter, Tenants};
use crate::store::journal::RunState;
use crate::store::project::Project;

const MOST_TIMELINES: usize = 300;
/// Steps kept at each end of a long run.
const END_STEPS: usize = 40;
const WIDTH: usize = 300;

#[derive(Serialize)]
pub struct Run {
    #[serde(flatten)]
    row: Row,
    pub timeline: Option<Vec<Moment>>,
}

#[derive(Serialize)]
pub struct Moment {
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
    text: String,
}

pub fn newest(project: &Project) -> Result<Vec<RunState>> {
    let tenants = Tenants::listed_for(project);
    Cache::open(project)?.runs(&Filter { tenants, limit: Some(RECENT_RUNS), ..Filter::default() })
}

/// `total` is the number of runs that these are the newest of.
pub fn list(project: &Project, runs: &[RunState], total: usize) -> Bounded<Run> {
    let one = |(at, run): (usize, &RunState)| {
        let steps = (at < MOST_TIMELINES).then(|| project.or_warn(run.digest(&project.repo)));
        Run { row: run.clone().into(), timeline: steps.flatten().map(timeline) }
    };
    Bounded { total: total.max(runs.len()), items: runs.iter().enumerate().map(one).collect() }
}

fn timeline(mut steps: Vec<Step>) -> Vec<Moment> {
    if steps.len() > 2 * END_STEPS + 1 {
        let middle = steps.drain(END_STEPS..steps.len() - END_STEPS);
        let left_out = middle.map(|it| if let Step::Cut { steps } = it { steps } else { 1 });
        let left_out = left_out.fold(0, usize::saturating_add);
        steps.insert(END_STEPS, Step::Cut { steps: left_out });
    }
    steps.iter().filter_map(Moment::of).collect()
}

impl Moment {
    fn of(step: &Step) -> Option<Self> {
        let said = |kind, said: &str| Self { kind, tool: None, text: text::line(said, WIDTH) };
        Some(match step {
            Step::ToolCall { tool, input, .. } => {
                let arguments = action::in_brief(input).unwrap_or_default();
                Self { tool: Some(text::line(tool, WIDTH)), ..said("calls", &arguments) }
            }
            Step::Error { output, kind, .. } => {
                let kind = match kind {
                    ErrorKind::Tool => "error",
                    ErrorKind::Refusal => "refused",
                    ErrorKind::Interrupt => "stopped",
                    ErrorKind::Cancelled => "cancelled",
                };
                said(kind, salient::headline(output).unwrap_or(output))
            }
            Step::ToolResult { output, .. } => said("ok", output),
            Step::Correction { text } => said("corrected", text),
            Step::Prompt { text } => said("asked", text),
            Step::FinalAnswer { text } => said("answers", text),
            Step::Cut { steps } => {
                said("cut", &format!("{} left out", text::count(*steps, "step")))
            }
            Step::Thinking { .. } | Step::Unknown => return None,
        })
    }
}
