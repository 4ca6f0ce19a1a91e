//! Ranks the agents for a task, by what they know of it and by their record.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Agent, history, read_agents};
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::relevance::{Query, content_terms, inverse_document_frequency};
use crate::base::stats;
use crate::base::trace::lenient::to_text;
use crate::base::trace::{AgentId, Outcome};
use crate::base::{Error, Result};
use crate::hosts;
use crate::knowledge::memory::{self, Note, NoteStatus, NoteStatuses, Stage};
use crate::store::cache::{Cache, Tally, Tenants};
use crate::store::project::Project;

/// How much a word in a failed task counts towards an agent's familiarity with that word, when
/// agents are ranked for a new task. A word in any other task counts 1.
const FAILED_TASK_WEIGHT: f64 = 0.25;
const NOTE_WEIGHT: f64 = 1.0;
const DESCRIPTION_WEIGHT: f64 = 3.0;
/// The summed weight of a word, over an agent's tasks, notes and description, at which routing
/// counts the agent as half familiar with that word.
const HALF_FAMILIAR: f64 = 2.0;
/// The lowest factor, from 0 to 1, by which an agent's success rate scales its routing score. It is
/// above 0 so that agents with no record are still ordered by their relevance to the task.
const MIN_TRUST: f64 = 0.2;

/// An agent that could take a task, with the figures that it was ranked by.
#[derive(Debug, Serialize)]
pub struct Routed {
    pub id: AgentId,
    pub stage: Stage,
    /// The score by which agents are ranked for a task: the product of the agent's `relevance`, a
    /// weight for its stage, and a weight for its `sure_rate`.
    pub score: f64,
    /// How much of the task the agent's runs and memory cover, from 0 to 1.
    pub relevance: f64,
    /// The lower end of the 95% interval of the agent's success rate: 3 of 3 gives 44%, and 45 of
    /// 50 gives 79%.
    pub sure_rate: f64,
    pub rate: Option<f64>,
    #[serde(flatten)]
    pub tally: Tally,
    /// The words of the task that the agent is familiar with.
    pub matched: Vec<String>,
}

/// Ranks the agents that know anything of a task, best first. Retired agents and `main` are left
/// out.
pub fn route(project: &Project, task: &str) -> Result<Vec<Routed>> {
    if task.trim().is_empty() {
        return Err(Error::new("the task is empty").hint("describe it as you would to the agent"));
    }
    let cache = Cache::open(project)?;
    let files = project.files()?;
    let query = Query::new(task);
    let notes = memory::notes(project, &files)?;
    let statuses = NoteStatuses::new(&files, &notes);
    let notes: Vec<_> = notes
        .iter()
        .filter(|it| it.scope.agent.is_some() && statuses.of(it) == NoteStatus::InForce)
        .collect();
    let agents =
        read_agents(project, &cache, &files)?.into_values().filter_map(|it| project.or_warn(it));
    let agents = agents.filter(|agent| agent.stage != Stage::Retired && !agent.id.is_main());
    let known = |agent: Agent| Ok((familiarity(project, &cache, &files, &notes, &agent)?, agent));
    let agents: Vec<_> = agents.map(known).collect::<Result<_>>()?;

    let holders = |key: &str| agents.iter().filter(|(known, _)| known.contains_key(key)).count();
    // A word that nobody knows weighs as much as one that only one agent does.
    let words = query.terms.iter().filter(|term| term.is_primary);
    let words: Vec<_> = words
        .map(|it| (it, inverse_document_frequency(holders(&it.key).max(1), agents.len())))
        .collect();
    let total_weight: f64 = words.iter().map(|(_, weight)| weight).sum();
    let rank = |(known, agent): &(BTreeMap<String, f64>, Agent)| {
        let found: Vec<_> = words
            .iter()
            .filter_map(|(it, weight)| Some((it, weight, known.get(&it.key)?)))
            .collect();
        let relevance = found
            .iter()
            .map(|&(_, weight, seen)| weight * seen / (seen + HALF_FAMILIAR))
            .sum::<f64>()
            / total_weight;
        let counted = agent.qualification.tally;
        let sure_rate = counted
            .rate()
            .map_or(0.0, |rate| stats::wilson_interval(rate, counted.decided() as usize).low);
        (!found.is_empty()).then(|| Routed {
            id: agent.id.clone(),
            stage: agent.stage,
            score: relevance
                * stage_weight(agent.stage)
                * (MIN_TRUST + (1.0 - MIN_TRUST) * sure_rate),
            relevance,
            sure_rate,
            rate: agent.rate,
            tally: agent.tally,
            matched: found.iter().map(|(term, ..)| term.word.clone()).collect(),
        })
    };
    let mut ranked: Vec<_> = agents.iter().filter_map(rank).collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(ranked)
}

fn stage_weight(stage: Stage) -> f64 {
    match stage {
        Stage::Retired => 0.0,
        Stage::Transient => 0.6,
        Stage::Candidate => 0.7,
        Stage::Permanent => 0.9,
        Stage::Evolved => 1.0,
    }
}

/// Adds up, for each search term, the weights of the agent's tasks, notes and description that
/// contain it.
fn familiarity(
    project: &Project,
    cache: &Cache<'_>,
    files: &Snapshot<'_>,
    notes: &[&Note],
    agent: &Agent,
) -> Result<BTreeMap<String, f64>> {
    let mut known: BTreeMap<String, f64> = BTreeMap::new();
    let mut add = |text: &str, weight| {
        content_terms(text).into_iter().for_each(|it| *known.entry(it).or_default() += weight)
    };
    let mut seen = BTreeSet::new();
    for run in history::recent(cache, &agent.id, Tenants::SharedAnd(project.tenant.clone()))? {
        let run = &run.record;
        let failed = run.outcome == Outcome::Failure;
        if seen.insert((run.task_key.clone(), failed)) {
            let task = format!("{} {}", run.kind, run.task.as_deref().unwrap_or_default());
            add(&AgentId::without_tags(&task), if failed { FAILED_TASK_WEIGHT } else { 1.0 });
        }
    }
    let is_own = |note: &&&Note| {
        agent.stage >= Stage::Permanent && note.scope.agent.as_ref() == Some(&agent.id)
    };
    notes
        .iter()
        .filter(is_own)
        .for_each(|it| add(&format!("{} {}", it.text, it.about.tags.join(" ")), NOTE_WEIGHT));
    let definition =
        hosts::definition_path(&agent.id).and_then(|path| Document::read(files, &path).ok()?);
    let description = definition.and_then(|file| file.loose_fields().remove("description"));
    add(&format!("{} {}", agent.id, to_text(description.unwrap_or_default())), DESCRIPTION_WEIGHT);
    Ok(known)
}
