//! Finds what changed in a period: how the adopted rules stand, and which topics became strong.

use std::collections::BTreeSet;
use std::mem::discriminant;

use jiff::Timestamp;

use super::impact::{Impact, Rules};
use super::material;
use super::suggestions::Suggestions;
use super::topic_rules::TopicRules;
use crate::base::Result;
use crate::base::trace::RunId;
use crate::learning::topics::{Moment, Topic, Topics};
use crate::store::project::Project;

/// What `penta digest` reports about a recent period: its number of runs, its new topics, and the
/// impact of the adopted rules.
#[derive(Debug, Default)]
pub struct News {
    /// How many runs started in the period.
    pub runs: usize,
    /// The impact of every adopted rule, judged by all runs.
    pub impacts: Vec<Impact>,
    /// The topics that became worth acting on during the period, and whose rule has been neither
    /// adopted nor rejected, best first.
    pub new_topics: Vec<Topic>,
}

/// Reports the runs and the new topics since `start`, with the impact of the adopted rules. A run
/// without a date counts as earlier than `start`.
pub fn news(project: &Project, start: Timestamp) -> Result<News> {
    let (_, runs) = material::select(project)?;
    let on_file = Suggestions::open(project)?;
    let suggestions = on_file.list();
    let topics = Topics::of(project, &runs)?;
    let adopted = Rules::new(project, &on_file, &suggestions, &runs)?;
    let mut impacts = adopted.read_lessons();
    impacts.extend(adopted.of_topics(&topics));

    let earlier: Vec<_> =
        runs.iter().filter(|it| it.record.started < Some(start)).cloned().collect();
    let rules = TopicRules::new(project, &on_file, &topics, &runs);
    let is_decided =
        |topic| rules.status(topic).is_some_and(|it| it.is_adopted() || it.is_rejected());
    let is_open = |topic: &&Topic| topic.strong && topic.last_seen >= Some(start);
    let mut new_topics: Vec<_> =
        topics.all.iter().filter(is_open).filter(|it| !is_decided(*it)).cloned().collect();
    if !new_topics.is_empty() {
        let before = Topics::of(project, &earlier)?;
        for old in before.all.iter().filter(|it| it.strong) {
            // A topic's id can change as the history grows, but the places where it came up stay.
            let old_places = places(old, &before);
            new_topics.retain(|new| {
                let shared = places(new, &topics).intersection(&old_places).count();
                let is_same_kind = discriminant(&new.subject) == discriminant(&old.subject);
                new.id != old.id && !(is_same_kind && 2 * shared > old_places.len())
            });
        }
    }
    Ok(News { runs: runs.len() - earlier.len(), impacts, new_topics })
}

fn places<'t>(topic: &Topic, topics: &'t Topics) -> BTreeSet<(&'t RunId, Moment)> {
    topic.occurrences.iter().map(|it| (&topics.history.runs[it.run].id, it.moment)).collect()
}
