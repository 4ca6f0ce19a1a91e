//! Prepares the newest runs for the review desk, and the older runs that its links lead to.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;

use super::audience::Audience;
use super::links::{MAX_QUOTE, Targets};
use super::section::Bounded;
use super::timeline::{self, TimelineEntry};
use crate::archive::{self, RECENT_RUNS, Row};
use crate::base::text;
use crate::base::trace::{self, RunId, Step};
use crate::learning::topics::history;
use crate::store::journal::{RunRecord, RunState};
use crate::store::project::Project;

/// How many of the newest runs get a timeline on the review desk, even if no topic, error or rule
/// links to them.
const RECENT_TIMELINES: usize = 300;

/// The runs on the review desk.
#[derive(Serialize)]
pub struct Runs {
    #[serde(flatten)]
    pub listed: Bounded<Run>,
    /// The runs that are too old for the review desk's list of runs, but that a topic, an error or
    /// a rule links to.
    linked: Vec<Run>,
}

#[derive(Serialize)]
pub struct Run {
    #[serde(flatten)]
    row: Row,
    /// When the run was archived, if it has no date of its own.
    archived: Option<Timestamp>,
    /// The run's cost and duration as the terminal shows them, if they are known.
    cost: Option<String>,
    duration: Option<String>,
    pub timeline: Option<Vec<TimelineEntry>>,
}

/// Prepares the review desk's section of runs.
pub fn list(
    project: &Project,
    mut runs: Vec<&RunState>,
    targets: &Targets,
    audience: Audience,
) -> Runs {
    let total = runs.len();
    let undated = runs.iter().filter(|it| it.record.started.is_none()).map(|it| &it.record.id);
    let archived = archive::when_archived(project, undated.collect(), RECENT_RUNS, None);
    let archived: HashMap<_, _> = project.or_warn(archived).into_iter().flatten().collect();
    runs.sort_by_cached_key(|&RunState { record, .. }| {
        (Reverse(record.started.or_else(|| archived.get(&record.id).copied())), &record.id)
    });

    let recent: HashSet<_> = runs.iter().take(RECENT_TIMELINES).map(|it| &it.record.id).collect();
    let has_timeline = |id: &RunId| recent.contains(id) || !targets.in_run(id).is_empty();
    let mut older = runs.split_off(total.min(RECENT_RUNS));
    older.retain(|it| has_timeline(&it.record.id));

    let needs_trace = |RunState { record, .. }: &RunState| {
        has_timeline(&record.id) || (audience.is_private() && record.task.is_none())
    };
    let to_read = runs.iter().chain(&older).copied().filter(|it| needs_trace(it));
    let reduce = |record: &RunRecord, run: trace::Run| {
        let id = &record.id;
        let task = run.header.task.as_deref().map(|task| text::line(task, MAX_QUOTE));
        let steps = has_timeline(id)
            .then(|| timeline::of(record, run, targets.in_run(id), recent.contains(id), audience));
        (id.clone(), (task, steps))
    };
    let read = archive::read_each(project, &Vec::from_iter(to_read.cloned()), shorten, reduce);
    let mut read: HashMap<_, _> = read.into_iter().collect();

    let mut prepare = |run: &RunState| {
        let (task, timeline) = read.remove(&run.record.id).unwrap_or_default();
        let mut row = Row::from(run.clone());
        if audience.is_private() {
            row.record.task = row.record.task.take().or(task);
        } else if row.record.conversation {
            row.record.task = None;
        }
        let archived = archived.get(&run.record.id).copied();
        let cost = archive::cost_of(project, &run.record).map(|it| it.brief());
        Run { row, archived, cost, duration: run.record.duration_ms.map(text::duration), timeline }
    };
    Runs {
        listed: Bounded { total, items: runs.into_iter().map(&mut prepare).collect() },
        linked: older.into_iter().map(prepare).collect(),
    }
}

/// Shortens a run's step as the search for topics does, so that the review desk and that search see
/// the same text. The run's final answer is left whole.
fn shorten(step: &mut Step) {
    if !matches!(step, Step::FinalAnswer { .. }) {
        history::shorten(step);
    }
}
