//! Reports a project's topics, and what mining would suggest. It writes nothing.

use jiff::Timestamp;
use serde::Serialize;

use super::funnel::Funnel;
use super::mine::{MiningResult, mine};
use super::period;
use super::suggestions::Suggestions;
use super::topic_rules::{RuleStatus, TopicRules, Trend};
use crate::base::Result;
use crate::knowledge::skill::Suggestion;
use crate::learning::topics::{RECENT_RUNS, Topic};
use crate::store::project::Project;

/// The output of `penta gepa candidates`.
#[derive(Debug, Serialize)]
pub struct Candidates {
    /// What keeps coming up in the history, best first.
    pub topics: Vec<ListedTopic>,
    /// How many topics are left out because they were rejected.
    pub rejected_topics: usize,
    /// How many conversations were searched for topics.
    pub conversations: usize,
    /// How many runs were too old to be searched for topics.
    pub older_runs: usize,
    #[serde(flatten)]
    pub funnel: Funnel,
    /// The suggestions that `gepa run` would write, best first.
    pub ready: Vec<Suggestion>,
}

/// A topic, with what became of its rule.
#[derive(Debug, Serialize)]
pub struct ListedTopic {
    #[serde(flatten)]
    pub topic: Topic,
    pub rule: Option<RuleStatus>,
}

/// Mines the archive and reports what it finds, without writing any suggestion. With `since`, it
/// lists the topics that came up since that time, and counts only those occurrences.
pub fn candidates(project: &Project, since: Option<Timestamp>) -> Result<Candidates> {
    let MiningResult { funnel, drafts, topics, runs, .. } = mine(project)?;
    let suggestions = Suggestions::open(project)?;
    let rules = TopicRules::new(project, &suggestions, &topics, &runs);
    let to_listed = |whole: &Topic| {
        Some(ListedTopic::new(period::topic(whole, &topics.history, since)?, rules.status(whole)))
    };
    let mut listed: Vec<_> = topics.all.iter().filter_map(to_listed).collect();
    let with_rejected = listed.len();
    listed.retain(|it| !it.rule.as_ref().is_some_and(RuleStatus::is_rejected));
    listed.sort_by_key(|it| !it.topic.strong);
    Ok(Candidates {
        rejected_topics: with_rejected - listed.len(),
        topics: listed,
        conversations: period::conversations(&topics.history, since),
        older_runs: runs.len().saturating_sub(RECENT_RUNS),
        funnel,
        ready: drafts.into_iter().map(|draft| draft.suggestion).collect(),
    })
}

impl ListedTopic {
    /// Pairs a topic with its rule's status. A topic whose rule was adopted needs no action, and so
    /// is not strong, unless it goes on as before.
    fn new(mut topic: Topic, rule: Option<RuleStatus>) -> Self {
        if let Some(since) = rule.as_ref().and_then(|rule| rule.since) {
            topic.strong &= since.trend == Trend::Continues;
        }
        Self { topic, rule }
    }

    /// Tells whether the topic's rule has been adopted.
    pub fn has_adopted_rule(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.since.is_some())
    }
}
