//! Reports how a project's topics and adopted rules stand. Unlike mining, it drafts no suggestion,
//! and reads a bounded number of runs.

use jiff::Timestamp;

use super::candidates::ListedTopics;
use super::impact::{Impact, impact_so_far};
use super::suggestions::Suggestions;
use super::topic_rules::TopicRules;
use crate::base::Result;
use crate::learning::topics::Topics;
use crate::store::journal::RunState;
use crate::store::project::Project;

/// A project's topics as `penta gepa candidates` lists them, and its rules as `penta gepa impact`
/// measures them.
pub struct Standing {
    /// All topics, with the history that they were found in.
    pub found: Topics,
    pub list: ListedTopics,
    pub impacts: Vec<Impact>,
    /// Whether the impact was measured on only the newest runs, because the archive is large.
    pub is_sampled: bool,
}

/// Finds the topics and measures the adopted rules. `runs` are all the runs that may be mined, newest
/// first. `since` narrows only the list of topics.
pub fn standing(
    project: &Project,
    runs: &[RunState],
    since: Option<Timestamp>,
) -> Result<Standing> {
    let on_file = Suggestions::open(project)?;
    let found = Topics::of(project, runs)?;
    let (impacts, is_sampled) = impact_so_far(project, &on_file, runs, &found)?;
    let rules = TopicRules::new(project, &on_file, &found, runs);
    let statuses = found.all.iter().map(|topic| rules.status(topic)).collect();
    let list = ListedTopics::new(project, &found, statuses, &impacts, runs, since);
    Ok(Standing { found, list, impacts, is_sampled })
}
