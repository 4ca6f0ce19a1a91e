//! Finds an agent's latest run, and reads a run's answer.

use super::query::local_trace;
use crate::base::trace::{AgentId, Step};
use crate::base::{Error, Result};
use crate::store::cache::{Cache, Filter, Tenants};
use crate::store::journal::{Journal, RunState};
use crate::store::project::Project;

/// How many of the newest journal commits are searched for runs that have no start time.
const RECENT_COMMITS: usize = 50;

/// Finds an agent's latest run. A run that has no start time is dated by the commit that recorded
/// it.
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
    let repo = &project.repo;
    let mut journal = cache.journal;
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
        // Sources that give no time usually number their runs, so sort by that number.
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

/// Reads a run's steps from its full trace if that is on this machine, and otherwise from the
/// digest in the journal.
fn steps(project: &Project, run: &RunState) -> Result<Vec<Step>> {
    match local_trace(project, &run.record) {
        Some(trace) => Ok(trace.steps),
        None => run.digest(&project.repo),
    }
}

/// Returns a run's last answer. It is complete if the trace is on this machine, and otherwise only
/// the start that the journal keeps.
pub fn answer(project: &Project, run: &RunState) -> Result<Option<String>> {
    Ok(steps(project, run)?.into_iter().rev().find_map(|step| match step {
        Step::FinalAnswer { text } if !text.trim().is_empty() => Some(text),
        _ => None,
    }))
}
