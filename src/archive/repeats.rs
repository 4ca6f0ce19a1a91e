//! Finds the tool errors and hidden failures that recur across recent runs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::base::trace::{calls, signature};
use crate::store::cache::{Cache, Filter, Tenants};
use crate::store::project::Project;

/// How many of the newest runs are searched for repeated errors. The limit keeps the cost constant
/// as the archive grows.
pub const RECENT_RUNS: usize = 1000;
const LISTED: usize = 5;

#[derive(Debug, Serialize, Deserialize)]
pub struct Repeat {
    /// The error message, with the parts that vary between occurrences masked.
    pub error: String,
    pub times: usize,
    pub runs: usize,
}

/// Lists the tool errors that occurred more than once in recent runs, starting with those in the
/// most runs.
pub fn repeated_errors(project: &Project, cache: &Cache) -> Result<Vec<Repeat>> {
    let key = cache.key("repeated errors", &project.tenant)?;
    if let Some(repeats) = cache.kept(&key)? {
        return Ok(repeats);
    }
    let runs = cache.runs(&Filter {
        tenants: Tenants::listed_for(project),
        limit: Some(RECENT_RUNS),
        ..Filter::default()
    })?;
    let mut seen: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    let mut is_complete = true;
    for (at, run) in runs.iter().enumerate() {
        if run.record.tool_errors == 0 && run.record.hidden_failures == 0 {
            continue;
        }
        let steps = project.or_warn(run.digest(&project.repo));
        is_complete &= steps.is_some();
        for call in calls(&steps.unwrap_or_default()) {
            if let Some(line) = call.reply.failure().and_then(signature::obstacle) {
                seen.entry(signature::of(line)).or_default().push(at);
            }
        }
    }
    let repeat = |(error, runs): (String, Vec<_>)| Repeat {
        error,
        times: runs.len(),
        runs: BTreeSet::from_iter(runs).len(),
    };
    let mut repeats: Vec<_> =
        seen.into_iter().map(repeat).filter(|repeat| repeat.times > 1).collect();
    repeats.sort_by_key(|repeat| Reverse((repeat.runs, repeat.times)));
    repeats.truncate(LISTED);
    if is_complete {
        cache.keep(&key, &repeats)?;
    }
    Ok(repeats)
}
