//! Finds the tool errors and hidden failures that recur across recent runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::recent::newest_first;
use crate::base::Result;
use crate::base::trace::{AgentId, RunId, calls, signature};
use crate::store::cache::{Cache, Filter, Tenants};
use crate::store::journal::digest;
use crate::store::project::Project;

/// How many of the newest runs are searched for repeated errors. The limit keeps the cost constant
/// as the archive grows.
pub const RECENT_RUNS: usize = 1000;
/// How many repeated errors the archive's statistics list.
pub const LISTED_ERRORS: usize = 5;

#[derive(Debug, Serialize, Deserialize)]
pub struct Repeat {
    /// The error message, with the parts that vary between occurrences masked.
    pub error: String,
    pub times: usize,
    pub runs: usize,
}

/// A repeated error, with each call that failed with it. The newest run's calls come first.
pub struct RepeatedError {
    pub repeat: Repeat,
    pub failures: Vec<FailedCall>,
}

/// One call that failed with a repeated error.
pub struct FailedCall {
    pub run: RunId,
    pub agent: AgentId,
    pub started: Option<Timestamp>,
    /// The position of the call's reply, as [`digest::positions`] counts it.
    pub position: usize,
    /// The error as the call printed it.
    pub line: String,
}

/// Lists the first few tool errors of [`all_repeated_errors`]. The list is cached until the
/// archived runs change.
pub fn repeated_errors(project: &Project, cache: &Cache) -> Result<Vec<Repeat>> {
    let key = cache.key("repeated errors", &project.tenant)?;
    if let Some(repeats) = cache.kept(&key)? {
        return Ok(repeats);
    }
    let (errors, is_complete) = find(project, cache)?;
    let repeats: Vec<_> = errors.into_iter().take(LISTED_ERRORS).map(|it| it.repeat).collect();
    if is_complete {
        cache.keep(&key, &repeats)?;
    }
    Ok(repeats)
}

/// Lists the tool errors that occurred more than once in recent runs, starting with those in the
/// most runs.
pub fn all_repeated_errors(
    project: &Project,
    since: Option<Timestamp>,
) -> Result<Vec<RepeatedError>> {
    Ok(find(project, &Cache::open(project)?.since(since))?.0)
}

/// Finds the repeated errors, and tells whether every run could be read.
fn find(project: &Project, cache: &Cache) -> Result<(Vec<RepeatedError>, bool)> {
    let filter = Filter {
        tenants: Tenants::listed_for(project),
        limit: Some(RECENT_RUNS),
        ..Filter::default()
    };
    let runs = newest_first(project, cache, &filter)?;
    let mut seen: BTreeMap<String, Vec<FailedCall>> = BTreeMap::new();
    let mut is_complete = true;
    for run in runs.iter().filter(|it| it.record.tool_errors > 0 || it.record.hidden_failures > 0) {
        let steps = project.or_warn(run.digest(&project.repo));
        is_complete &= steps.is_some();
        let steps = steps.unwrap_or_default();
        let positions = digest::positions(&steps);
        for call in calls(&steps) {
            // Not every transcript format marks a refusal, whose text can hold a person's reason.
            let failure = call.reply.failure().filter(|it| !signature::is_refusal(it));
            if let Some(line) = failure.and_then(signature::obstacle) {
                seen.entry(signature::of(line)).or_default().push(FailedCall {
                    run: run.record.id.clone(),
                    agent: run.record.agent.clone(),
                    started: run.record.started,
                    position: positions[call.reply_step.unwrap_or(call.step)],
                    line: line.to_owned(),
                });
            }
        }
    }
    let counted = |(error, failures): (String, Vec<FailedCall>)| {
        let runs = failures.chunk_by(|a, b| a.run == b.run).count();
        RepeatedError { repeat: Repeat { error, times: failures.len(), runs }, failures }
    };
    let mut errors: Vec<_> =
        seen.into_iter().map(counted).filter(|it| it.repeat.times > 1).collect();
    errors.sort_by_key(|it| Reverse((it.repeat.runs, it.repeat.times)));
    Ok((errors, is_complete))
}
