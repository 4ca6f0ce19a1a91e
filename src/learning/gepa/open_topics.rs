//! Lists the strong topics that have no rule, quickly enough for `penta status`.
//!
//! Finding topics reads runs. So mining leaves their ids in a small file in the git folder. The file
//! has no titles, because those can quote a person or a run that is later forgotten.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::suggestions::Suggestions;
use super::topic_rules::{RuleStatus, suggestion_id};
use crate::base::{Result, dry_run, files};
use crate::knowledge::skill::SuggestionId;
use crate::learning::topics::{Topic, TopicId};
use crate::store::project::Project;

#[derive(PartialEq, Serialize, Deserialize)]
struct OpenTopic {
    id: String,
    /// The ids under which a rule for the topic, or its rejection, would be filed.
    suggestions: Vec<SuggestionId>,
}

/// Lists the ids of the strong topics that the last mining found, best first, except those that
/// have been given a suggestion or been rejected.
pub fn open_topics(project: &Project) -> Result<Vec<String>> {
    let saved = read(project);
    if saved.is_empty() {
        return Ok(Vec::new());
    }
    let on_file = Suggestions::open(project)?;
    let is_filed = |id: &SuggestionId| on_file.contains(id.as_str()) || on_file.is_rejected(id);
    let open = saved.into_iter().filter(|topic| !topic.suggestions.iter().any(is_filed));
    Ok(open.map(|topic| topic.id).collect())
}

/// Saves which topics are worth acting on and have no suggested rule yet, so that `penta status`
/// need not find them again. `lessons` has the ids of the mined lessons about each topic.
pub(super) fn save(
    project: &Project,
    topics: &[Topic],
    statuses: &[Option<RuleStatus>],
    lessons: &BTreeMap<&TopicId, Vec<SuggestionId>>,
) {
    let to_saved = |(topic, _): (&Topic, _)| {
        let of_lessons = lessons.get(&topic.id).into_iter().flatten().cloned();
        let suggestions = of_lessons.chain([suggestion_id(topic)]).collect();
        OpenTopic { id: topic.id.to_string(), suggestions }
    };
    let open = topics.iter().zip(statuses).filter(|(topic, rule)| topic.strong && rule.is_none());
    let open: Vec<_> = open.map(to_saved).collect();
    if !dry_run::is_on() && open != read(project) {
        project.or_warn(files::replace_json(&path(project), &open));
    }
}

/// Reads the saved list of topics that still need a rule. A damaged file counts as empty until
/// mining replaces it.
fn read(project: &Project) -> Vec<OpenTopic> {
    files::read_json(&path(project)).ok().flatten().unwrap_or_default()
}

fn path(project: &Project) -> PathBuf {
    project.repo.local_dir().join("open-topics.json")
}
