//! Lists the newest runs for a person. A run without a date counts from when it was archived.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use crate::base::Result;
use crate::base::trace::RunId;
use crate::store::cache::{Cache, Filter};
use crate::store::journal::{Journal, RunState};
use crate::store::project::Project;

/// How many of the journal's newest commits are searched for the runs that have no date.
const COMMITS_SEARCHED: usize = 2000;

/// Lists the runs that match a filter, newest first.
pub fn newest_first(project: &Project, cache: &Cache, filter: &Filter) -> Result<Vec<RunState>> {
    let mut runs = cache.runs(filter)?;
    let undated = cache.undated(filter)?;
    if undated.is_empty() {
        return Ok(runs);
    }
    let limit = filter.limit.unwrap_or(usize::MAX);
    let oldest_listed = runs.last().and_then(|run| run.record.started);
    let archived = when_archived(project, undated.iter().collect(), limit, oldest_listed)?;
    let listed: HashSet<_> = runs.iter().map(|run| &run.record.id).collect();
    let missing: Vec<_> =
        archived.iter().map(|(id, _)| id).filter(|id| !listed.contains(id)).collect();
    runs.extend(cache.runs_by_id(&missing)?);

    // A commit's time has only whole seconds, so the position in the journal settles a tie.
    let places: HashMap<_, _> =
        archived.iter().enumerate().map(|(at, (id, time))| (id, (Some(*time), at))).collect();
    runs.sort_by_key(|run| {
        let (time, at) = places.get(&run.record.id).copied().unwrap_or((run.record.started, 0));
        (Reverse(time), at)
    });
    runs.truncate(limit);
    Ok(runs)
}

/// Finds when some runs entered this clone's journal, the latest first. It stops after `limit` of
/// them, or at a commit that is older than `not_before`.
pub fn when_archived(
    project: &Project,
    mut wanted: HashSet<&RunId>,
    limit: usize,
    not_before: Option<Timestamp>,
) -> Result<Vec<(RunId, Timestamp)>> {
    let mut archived = Vec::new();
    let mut journal = Journal::open(&project.repo)?;
    for _ in 0..COMMITS_SEARCHED {
        let has_enough = wanted.is_empty() || archived.len() >= limit;
        let Some(tip) = journal.tip.filter(|_| !has_enough) else { break };
        let commit = project.repo.commit(tip)?;
        if Some(commit.time) < not_before {
            break;
        }
        let earlier = Journal::at(&project.repo, commit.parents.first().copied())?;
        for id in journal.runs_not_in(&earlier)? {
            // A run also gains a file when it is marked or updated.
            if archived.len() < limit
                && wanted.contains(&id)
                && earlier.history(&id)?.state().is_none()
            {
                wanted.remove(&id);
                archived.push((id, commit.time));
            }
        }
        journal = earlier;
    }
    Ok(archived)
}
