//! Lists and shows archived runs, and computes statistics over them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::recent::newest_first;
use super::repeats::{Repeat, repeated_errors};
use crate::base::cost::{Cost, Prices, Spending};
use crate::base::trace::usage::ModelUsage;
use crate::base::trace::{AgentId, Run, Step, Tokens};
use crate::base::{Result, text};
use crate::store::cache::{Cache, Filter, Tally, TokenTotals, Totals};
use crate::store::journal::traces::{SharedTraces, TraceName, Traces};
use crate::store::journal::{RunRecord, RunState};
use crate::store::project::Project;

/// A run as it appears in a list: its record, and who has verified its outcome.
#[derive(Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub record: RunRecord,
    pub verified: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marked_by: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub row: Row,
    /// What the run cost, or `None` if it records no tokens.
    #[serde(flatten)]
    pub cost: Option<Cost>,
    /// Whether the steps shown for the run come from its full trace. If not, they come from the
    /// digest in the journal.
    pub full_trace: bool,
    pub timeline: Vec<Step>,
}

#[derive(Debug, Serialize)]
pub struct Stats {
    #[serde(flatten)]
    pub total: Tally,
    pub rate: Option<f64>,
    pub agents: BTreeMap<AgentId, AgentStats>,
    #[serde(flatten)]
    pub spending: Spending,
    /// The tokens that each model has used.
    pub models: BTreeMap<String, ModelTokens>,
    /// The cost of the tokens that are not broken down by model.
    #[serde(skip)]
    pub estimate: Cost,
    pub repeated_errors: Vec<Repeat>,
}

/// The outcomes, calls, tokens and cost of one agent's runs.
#[derive(Debug, Serialize)]
pub struct AgentStats {
    #[serde(flatten)]
    pub tally: Tally,
    #[serde(flatten)]
    pub spending: Spending,
}

/// The tokens that one model has used in all runs, and their cost.
#[derive(Debug, Serialize)]
pub struct ModelTokens {
    #[serde(flatten)]
    pub kinds: Tokens,
    pub total: u64,
    #[serde(flatten)]
    pub cost: Cost,
}

pub fn list(project: &Project, filter: &Filter) -> Result<Vec<Row>> {
    let runs = newest_first(project, &Cache::open(project)?, filter)?;
    Ok(runs.into_iter().map(|run| row(project, run)).collect())
}

pub fn show(project: &Project, id: &str) -> Result<Shown> {
    let run = Cache::open(project)?.run(id)?;
    let from_store = || any_trace(project, SharedTraces::open(project)?.as_ref(), &run.record);
    let trace =
        local_trace(project, &run.record).or_else(|| project.or_warn(from_store()).flatten());
    let mut shown = Shown {
        row: run.clone().into(),
        cost: cost_of(project, &run.record),
        full_trace: trace.is_some(),
        timeline: Vec::new(),
    };
    match trace {
        Some(trace) => {
            shown.row.record.task = trace.header.task;
            shown.timeline = trace.steps;
        }
        None => shown.timeline = run.digest(&project.repo)?,
    }
    Ok(shown)
}

/// Works out what a run cost, or returns `None` if it records no tokens.
pub fn cost_of(project: &Project, run: &RunRecord) -> Option<Cost> {
    let Spending { tokens, cost } = project.config.prices.spending(&TokenTotals::of_run(run));
    (tokens.total > 0).then_some(cost)
}

/// Counts all runs, or those that started `since` a time. Totals cover all tenants, while a
/// tenant's repeated errors are its own.
pub fn stats(project: &Project, since: Option<Timestamp>) -> Result<Stats> {
    let cache = Cache::open(project)?.since(since);
    let stats = Stats::of(&cache.totals()?, &project.config.prices);
    Ok(Stats { repeated_errors: repeated_errors(project, &cache)?, ..stats })
}

impl Stats {
    /// Prices the totals of some runs. The list of repeated errors is left empty.
    pub fn of(Totals { tallies, tokens }: &Totals, prices: &Prices) -> Self {
        let total: Tally = tallies.values().copied().sum();
        let of_agent = |(agent, &tally): (&AgentId, &Tally)| {
            let spending = tokens.agents.get(agent).map(|it| prices.spending(it));
            (agent.clone(), AgentStats { tally, spending: spending.unwrap_or_default() })
        };
        let of_model = |(model, used): (&String, &ModelUsage)| {
            let cost = prices.cost(model, used);
            (model.clone(), ModelTokens { kinds: used.tokens, total: used.tokens.total(), cost })
        };
        let all = tokens.all();
        Self {
            total,
            rate: total.rate(),
            agents: tallies.iter().map(of_agent).collect(),
            spending: prices.spending(&all),
            models: all.models.iter().map(of_model).collect(),
            estimate: prices.estimate(&all),
            repeated_errors: Vec::new(),
        }
    }
}

/// Builds the list row for a run. If the settings keep the run's task out of the journal, it is
/// read from the local trace.
pub(super) fn row(project: &Project, run: RunState) -> Row {
    let mut row = Row::from(run);
    let record = &mut row.record;
    if record.task.is_none() && (record.conversation || record.text_withheld) {
        record.task = local_trace(project, record)
            .and_then(|trace| trace.header.task)
            .map(|task| text::line(&task, 400));
    }
    row
}

impl From<RunState> for Row {
    fn from(RunState { record, mark, .. }: RunState) -> Self {
        Self { verified: record.is_verified(), marked_by: mark.map(|mark| mark.by), record }
    }
}

pub(super) fn local_trace(project: &Project, record: &RunRecord) -> Option<Run> {
    project.or_warn(Traces::of(&project.repo).load(record)).flatten()
}

/// Loads a run's full trace from this machine, or else from the team's trace store.
pub(super) fn any_trace(
    project: &Project,
    store: Option<&SharedTraces>,
    record: &RunRecord,
) -> Result<Option<Run>> {
    match (local_trace(project, record), store.zip(TraceName::of(record))) {
        (None, Some((store, name))) => store.load(&name),
        (trace, _) => Ok(trace),
    }
}
