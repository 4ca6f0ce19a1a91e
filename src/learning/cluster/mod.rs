//! Tracks agents' stages: the stage that each has, the stage that it has earned, and the proposal
//! that moves it from one to the other.
//!
//! [`agent`] measures an agent against the [`thresholds`], and [`propose`] puts a change of stage
//! on a review branch, which [`offer`] does unasked. [`verify`] audits recorded stages, and
//! [`blockers`] says why a promotion is not happening.
//! [`profile`], [`route`] and [`share`] make use of what an agent has learned.

mod agent;
mod blockers;
mod history;
mod offer;
mod period;
mod profile;
mod propose;
mod route;
mod share;
mod thresholds;
mod verify;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

pub use agent::{Agent, Shortfall};
pub use blockers::blockers;
pub use offer::{earned_stage, offer_promotions, supersedes};
pub use profile::Profile;
pub use propose::{Proposer, StageChange};
pub use route::{Routed, route};
pub use share::share;
pub use thresholds::{Qualification, Requirement};
pub use verify::{Audited, Claim, Verdict, audit, refuse_unearned, verify};

use crate::base::cost::Spending;
use crate::base::error::by_prefix;
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Error, Result, text};
use crate::knowledge::memory::{self, AgentFile, Scope, Stage};
use crate::knowledge::skill;
use crate::store::cache::{Cache, Tally, Tenants, Totals};
use crate::store::journal::RunRecord;
use crate::store::project::Project;

const RECENT_TASKS: usize = 5;

/// One agent with all that `penta cluster show` prints about it.
#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub agent: Agent,
    pub profile: Profile,
    pub shared_skills: Vec<String>,
    /// The agent's most recent runs, newest first.
    pub recent_tasks: Vec<RunRecord>,
}

/// One agent as `penta cluster list` shows it, with what its runs have cost.
#[derive(Debug, Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub agent: Agent,
    #[serde(flatten)]
    pub spending: Spending,
    /// The tokens that the agent's runs used and what they cost, by model.
    pub models: BTreeMap<String, Spending>,
}

/// Counts over all agents, for `penta cluster stats`.
#[derive(Debug, Serialize)]
pub struct Stats {
    pub agents: usize,
    pub stages: BTreeMap<Stage, usize>,
    /// The share of all agents that is at each stage, from 0 to 1.
    pub shares: BTreeMap<Stage, f64>,
    /// The mean of the agents' own success rates, whereas `rate` is taken over all runs. Agents
    /// with no known outcome are left out, and it is `None` if that leaves no agent.
    pub mean_rate: Option<f64>,
    pub rated_agents: usize,
    /// How many agents have earned a higher stage than their files record, and are due for
    /// promotion.
    pub due: usize,
    #[serde(flatten)]
    pub total: Tally,
    pub rate: Option<f64>,
}

/// Lists every agent that has a run or a file, the most advanced first.
pub fn list(project: &Project) -> Result<Vec<Agent>> {
    list_in(project, &project.files()?)
}

/// Lists every agent with its stage, and with only the runs in `totals` counted.
pub fn list_narrowed(project: &Project, totals: &Totals) -> Result<Vec<Agent>> {
    let mut agents = list(project)?;
    period::narrow(&mut agents, totals);
    Ok(agents)
}

/// Lists every agent with the counts and the cost of all its runs, or of those `since` a time.
pub fn list_with_cost(project: &Project, since: Option<Timestamp>) -> Result<Vec<Listed>> {
    let mut totals = Cache::open(project)?.since(since).totals()?;
    let agents = list_narrowed(project, &totals)?;
    let prices = &project.config.prices;
    let with_cost = |agent: Agent| {
        let used = totals.tokens.agents.remove(&agent.id).unwrap_or_default();
        Listed { agent, spending: prices.spending(&used), models: prices.by_model(&used) }
    };
    Ok(agents.into_iter().map(with_cost).collect())
}

/// Lists the agents, with their stages read from the given files instead of the work tree.
pub fn list_in(project: &Project, files: &Snapshot<'_>) -> Result<Vec<Agent>> {
    let agents = read_agents(project, &Cache::open(project)?, files)?;
    let mut agents: Vec<_> =
        agents.into_values().filter_map(|agent| project.or_warn(agent)).collect();
    agents
        .sort_by_key(|agent| std::cmp::Reverse((agent.stage, agent.earned, agent.tally.successes)));
    Ok(agents)
}

/// Describes one agent. With `since`, its counts, profile and tasks are those since that time.
pub fn show(project: &Project, name: &str, since: Option<Timestamp>) -> Result<Shown> {
    let cache = Cache::open(project)?;
    let files = project.files()?;
    let mut agent = pick(read_agents(project, &cache, &files)?, name)?;
    let cache = cache.since(since);
    period::narrow(std::slice::from_mut(&mut agent), &cache.totals()?);
    let recent = history::recent(&cache, &agent.id, Tenants::SharedAnd(project.tenant.clone()))?;
    Ok(Shown {
        profile: Profile::of(project, &cache, &agent.id)?,
        shared_skills: AgentFile::read(&files, &agent.id)?.shared_skills,
        recent_tasks: recent.into_iter().take(RECENT_TASKS).map(|run| run.record).collect(),
        agent,
    })
}

/// Returns the memory that a new note goes to: the project's, or the named agent's. An agent below
/// the permanent stage has no memory of its own, and is refused.
pub fn writable_memory(project: &Project, agent: Option<&str>) -> Result<Scope> {
    let files = project.files()?;
    let agent = agent.map(|name| memory::agent_named(&files, name)).transpose()?;
    if let Some(id) = &agent
        && AgentFile::read(&files, id)?.stage < Stage::Permanent
    {
        let tally = Cache::open(project)?.tallies()?.remove(id).unwrap_or_default();
        let mut error = Agent::new(project, &files, id, tally, 0)?
            .refuse_below_stage(Stage::Permanent, "has specialist memory");
        error.hint = error.hint.map(|it| it + "; with no agent, the note goes to project memory");
        return Err(error);
    }
    Scope::own(project, agent)
}

/// Counts the agents at each stage, and all their runs or those `since` a time.
pub fn stats(project: &Project, since: Option<Timestamp>) -> Result<Stats> {
    let agents = list_narrowed(project, &Cache::open(project)?.since(since).totals()?)?;
    let total: Tally = agents.iter().map(|agent| agent.tally).sum();
    let at = |stage| (stage, agents.iter().filter(|agent| agent.stage == stage).count());
    let due = agents.iter().filter(|agent| agent.due).count();
    let share = |(stage, count)| (stage, count as f64 / agents.len().max(1) as f64);
    let rates: Vec<_> = agents.iter().filter_map(|agent| agent.rate).collect();
    Ok(Stats {
        agents: agents.len(),
        stages: Stage::ALL.map(at).into(),
        shares: Stage::ALL.map(at).map(share).into(),
        mean_rate: (!rates.is_empty()).then(|| rates.iter().sum::<f64>() / rates.len() as f64),
        rated_agents: rates.len(),
        due,
        total,
        rate: total.rate(),
    })
}

/// All agents by id. An agent whose file cannot be read holds its own error, so that the other
/// agents can still be used.
type AgentsById = BTreeMap<AgentId, Result<Agent>>;

fn read_agents(project: &Project, cache: &Cache<'_>, files: &Snapshot<'_>) -> Result<AgentsById> {
    let tallies = cache.tallies()?;
    let adopted = skill::adopted_counts(project, files)?;
    let ids: BTreeSet<_> = tallies.keys().cloned().chain(AgentFile::owners(files)?).collect();
    let agent = |id: &AgentId| {
        let tally = tallies.get(id).copied();
        let adopted = adopted.get(id).copied();
        Agent::new(project, files, id, tally.unwrap_or_default(), adopted.unwrap_or(0))
    };
    Ok(ids.iter().map(|id| (id.clone(), agent(id))).collect())
}

/// Finds an agent by its name, or by a unique start of its name.
fn pick(agents: AgentsById, name: &str) -> Result<Agent> {
    if !agents.keys().any(|id| id.as_str().starts_with(name))
        && let Some(meant) = text::nearest(name, agents.keys().map(AgentId::as_str))
    {
        return Err(Error::new(format!("no agent matches `{name}`"))
            .hint(format!("did you mean `{meant}`?")));
    }
    let (_, agent) = by_prefix(agents, |(id, _)| id.as_str(), name, "agent", "penta cluster list")?;
    agent
}
