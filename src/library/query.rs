//! Looking at the archive.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::cache::{Cache, Filter, Tally};
use crate::journal::traces::Traces;
use crate::journal::{self, RunRecord, RunState};
use crate::kit::{Result, text};
use crate::project::Project;
use crate::trace::{AgentId, Run, Step};

#[derive(Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub record: RunRecord,
    pub verified: bool,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub row: Row,
    /// False when only the journal's digest is on this machine.
    pub full_trace: bool,
    pub timeline: Vec<Step>,
}

#[derive(Debug, Serialize)]
pub struct Stats {
    #[serde(flatten)]
    pub total: Tally,
    pub rate: Option<f64>,
    pub agents: BTreeMap<AgentId, Tally>,
}

pub fn list(project: &Project, filter: &Filter) -> Result<Vec<Row>> {
    Ok(Cache::open(project)?
        .runs(filter)?
        .into_iter()
        .map(|run| row(project, run.record))
        .collect())
}

pub fn show(project: &Project, id: &str) -> Result<Shown> {
    let run = Cache::open(project)?.run(id)?;
    let mut row = row(project, run.record.clone());
    let trace = trace(project, &run.record);
    row.record.task = trace.as_ref().map_or(row.record.task, |trace| trace.header.task.clone());
    Ok(Shown { row, full_trace: trace.is_some(), timeline: steps(project, &run, trace)? })
}

pub fn stats(project: &Project) -> Result<Stats> {
    let agents = Cache::open(project)?.tallies()?;
    let total: Tally = agents.values().copied().sum();
    Ok(Stats { total, rate: total.rate(), agents })
}

/// A task that the settings keep out of the journal is taken from the local trace.
fn row(project: &Project, mut record: RunRecord) -> Row {
    if record.task.is_none() && (record.conversation || record.text_withheld) {
        record.task = trace(project, &record)
            .and_then(|trace| trace.header.task)
            .map(|task| text::line(&task, 400));
    }
    Row { verified: record.outcome_source.is_verified(), record }
}

fn trace(project: &Project, record: &RunRecord) -> Option<Run> {
    project.or_warn(Traces::of(&project.repo).load(record)).flatten()
}

fn steps(project: &Project, run: &RunState, trace: Option<Run>) -> Result<Vec<Step>> {
    trace.map_or_else(|| journal::digest(&project.repo, run), |trace| Ok(trace.steps))
}
