//! An agent's latest run, and what a run answered.

use super::query::local_trace;
use crate::base::trace::{AgentId, Step};
use crate::base::{Error, Result};
use crate::store::cache::{Cache, Filter, Tenants};
use crate::store::journal::{Journal, RunState};
use crate::store::project::Project;

/// Journal commits that are looked through for runs that have no time of their own.
const RECENT_COMMITS: usize = 50;

/// A run that does not say when it started counts from when it was recorded.
pub fn latest(
    project: &Project,
    cache: &Cache<'_>,
    agent: AgentId,
    tenants: &Tenants,
) -> Result<Option<RunState>> {
    let filter = Filter {
        agent: Some(agent),
        tenants: tenants.clone(),
        limit: Some(1),
        ..Filter::default()
    };
    let Some(newest) = cache.runs(&filter)?.pop() else { return Ok(None) };
    let (repo, mut journal) = (&project.repo, cache.journal);
    for _ in 0..RECENT_COMMITS {
        let Some(commit) = journal.tip.map(|tip| repo.commit(tip)).transpose()? else { break };
        if newest.record.started.is_some_and(|started| started >= commit.time) {
            break;
        }
        let before = Journal::at(repo, commit.parents.first().copied())?;
        let mut arrived = cache.runs_with(&journal.runs_not_in(&before)?, &newest.record.agent)?;
        let is_newest_here = arrived.iter().any(|run| run.record.id == newest.record.id);
        arrived.retain(|run| {
            run.record.started.is_none() && tenants.admits(run.record.user.as_deref())
        });
        // Sources that give no time mostly number their runs.
        arrived.sort_by_key(|run| run.record.source_id.clone().map(|id| (id.len(), id)));
        if arrived.len() > 1 {
            let warning = Error::new(format!(
                "several runs of {} were recorded together with no `started`, so the latest is a guess",
                newest.record.agent
            ));
            project.warn(warning.hint("name the run by its id"));
        }
        match arrived.pop() {
            Some(run) => return Ok(Some(run)),
            None if is_newest_here => break,
            None => journal = before,
        }
    }
    Ok(Some(newest))
}

/// From the trace if that is on this machine, and else from the journal's digest.
pub fn steps(project: &Project, run: &RunState) -> Result<Vec<Step>> {
    local_trace(project, &run.record)
        .map_or_else(|| run.digest(&project.repo), |trace| Ok(trace.steps))
}

/// The last answer: whole if the trace is on this machine, and else the opening that the journal has.
pub fn answer(project: &Project, run: &RunState) -> Result<Option<String>> {
    Ok(steps(project, run)?.into_iter().rev().find_map(|step| match step {
        Step::FinalAnswer { text } if !text.trim().is_empty() => Some(text),
        _ => None,
    }))
}
