//! Stages: what each agent is recorded as, what it has earned, and proposing the step between.

mod merit;
mod propose;
mod verify;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use merit::{Merit, Requirement};
pub use propose::{Proposer, StageChange};
pub use verify::{Audited, Claim, Verdict, audit, verify};

use crate::cache::{Cache, Tally};
use crate::git::Snapshot;
use crate::kit::{Error, Result, text};
use crate::memory::{AgentFile, Evidence, Override, Stage};
use crate::project::Project;
use crate::skill;
use crate::trace::AgentId;

#[derive(Debug, Serialize)]
pub struct Agent {
    pub id: AgentId,
    /// What the agent's file says.
    pub stage: Stage,
    /// What the journal supports.
    pub earned: Stage,
    #[serde(flatten)]
    pub tally: Tally,
    pub rate: Option<f64>,
    pub unverified: u64,
    pub adopted: u64,
    /// It has earned more than its file says, and no person has decided against that.
    pub due: bool,
    /// The stage after both `stage` and `earned`, and how near it is.
    pub next: Option<Stage>,
    pub progress: Vec<Requirement>,
    pub evidence: Option<Evidence>,
    #[serde(rename = "override")]
    pub overridden: Option<Override>,
    #[serde(skip)]
    merit: Merit,
    #[serde(skip)]
    peak: Option<Stage>,
}

#[derive(Debug, Serialize)]
pub struct Stats {
    pub agents: usize,
    pub stages: BTreeMap<Stage, usize>,
    /// Agents that can be promoted.
    pub due: usize,
    #[serde(flatten)]
    pub total: Tally,
    pub rate: Option<f64>,
}

/// Every agent that has a run or a file, the most advanced first.
pub fn list(project: &Project) -> Result<Vec<Agent>> {
    let agents = roster(project, &Cache::open(project)?, &project.files()?)?;
    let mut agents: Vec<_> =
        agents.into_values().filter_map(|agent| project.or_warn(agent)).collect();
    agents
        .sort_by_key(|agent| std::cmp::Reverse((agent.stage, agent.earned, agent.tally.successes)));
    Ok(agents)
}

pub fn show(project: &Project, name: &str) -> Result<Agent> {
    pick(roster(project, &Cache::open(project)?, &project.files()?)?, name)
}

pub fn stats(project: &Project) -> Result<Stats> {
    let agents = list(project)?;
    let total: Tally = agents.iter().map(|agent| agent.tally).sum();
    let at = |stage| (stage, agents.iter().filter(|agent| agent.stage == stage).count());
    let due = agents.iter().filter(|agent| agent.due).count();
    Ok(Stats {
        agents: agents.len(),
        stages: Stage::ALL.map(at).into(),
        due,
        total,
        rate: total.rate(),
    })
}

/// An agent whose file cannot be read is an error of its own, so that it stops no other.
type Roster = BTreeMap<AgentId, Result<Agent>>;

fn roster(project: &Project, cache: &Cache<'_>, files: &Snapshot<'_>) -> Result<Roster> {
    let (tallies, adopted) = (cache.tallies()?, skill::adopted_counts(project, files)?);
    let ids: BTreeSet<_> = tallies.keys().cloned().chain(AgentFile::owners(files)?).collect();
    let agent = |id: &AgentId| {
        let AgentFile { stage, peak, evidence, overridden, .. } = AgentFile::read(files, id)?;
        let (tally, adopted) =
            (tallies.get(id).copied().unwrap_or_default(), adopted.get(id).copied().unwrap_or(0));
        let merit = Merit::new(tally, adopted, project.config.thresholds(id));
        let earned = if id.is_main() { Stage::Transient } else { merit.earned() };
        let is_held_down = overridden.is_some() && peak > Some(stage);
        let can_rise = !id.is_main() && stage != Stage::Retired;
        let next = Stage::EARNED.into_iter().find(|&next| can_rise && next > stage.max(earned));
        Ok(Agent {
            id: id.clone(),
            stage,
            earned,
            tally,
            rate: tally.rate(),
            unverified: tally.unverified(),
            adopted,
            due: can_rise && earned > stage && !is_held_down,
            next,
            progress: next.map(|next| merit.requirements(next)).unwrap_or_default(),
            evidence,
            overridden,
            merit,
            peak,
        })
    };
    Ok(ids.iter().map(|id| (id.clone(), agent(id))).collect())
}

fn pick(roster: Roster, name: &str) -> Result<Agent> {
    if !roster.keys().any(|id| id.as_str().starts_with(name))
        && let Some(meant) = text::nearest(name, roster.keys().map(AgentId::as_str))
    {
        return Err(Error::new(format!("no agent matches `{name}`"))
            .hint(format!("did you mean `{meant}`?")));
    }
    crate::kit::error::by_prefix(
        roster,
        |(id, _)| id.as_str(),
        name,
        "agent",
        "penta cluster list",
    )?
    .1
}
