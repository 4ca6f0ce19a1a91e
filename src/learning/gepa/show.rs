//! Gathers what `penta gepa show` prints: a suggestion with its diff, or a topic's evidence.

use serde::Serialize;

use super::suggestions::{SuggestionFile, Suggestions};
use super::{edits, material};
use crate::base::Result;
use crate::base::error::by_prefix;
use crate::knowledge::skill::SuggestionState;
use crate::learning::topics::Topics;
use crate::learning::topics::evidence::Evidence;
use crate::store::project::Project;

/// What an id stands for.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Shown {
    Suggestion(Box<Details>),
    Topic(Box<Evidence>),
}

/// A suggestion with all that a person needs in order to decide on it.
#[derive(Debug, Serialize)]
pub struct Details {
    #[serde(flatten)]
    pub filed: SuggestionFile,
    /// The evidence for the suggestion, in words.
    pub explanation: String,
    /// The diff that applying the suggestion would make. It is empty for one that is applied.
    pub diff: String,
}

/// Finds a suggestion by the start of its id, or else a topic.
pub fn show(project: &Project, id: &str) -> Result<Shown> {
    if Suggestions::open(project)?.has_id_starting_with(id) {
        return Ok(Shown::Suggestion(details(project, id)?.into()));
    }
    let topics = Topics::of(project, &material::select(project)?.1)?;
    let lists = "penta gepa candidates";
    let topic = by_prefix(&topics.all, |it| it.id.as_str(), id, "suggestion or topic", lists)?;
    Ok(Shown::Topic(Evidence::of(&topics, topic).into()))
}

/// Finds a topic by the start of its id, and gathers its evidence.
pub fn evidence(project: &Project, id: &str) -> Result<Evidence> {
    let topics = Topics::of(project, &material::select(project)?.1)?;
    Ok(Evidence::of(&topics, topics.get(id)?))
}

/// Finds a suggestion by the start of its id, and previews what applying it would change.
pub fn details(project: &Project, id: &str) -> Result<Details> {
    let suggestions = Suggestions::open(project)?;
    let filed = suggestions.find(id)?;
    if filed.status == SuggestionState::Pending {
        project.or_warn(filed.refuse_bypass());
    }
    let preview = || {
        edits::to_apply(project, &suggestions, &filed, false)?
            .preview(&project.repo, suggestions.reviewed_files())
    };
    let diff = match filed.status {
        SuggestionState::Applied => String::new(),
        _ => project.or_warn(preview()).unwrap_or_default(),
    };
    Ok(Details { explanation: filed.explanation(), filed, diff })
}
