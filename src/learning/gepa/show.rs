//! Gathers what `penta gepa show` prints: a suggestion with its diff, or a topic's evidence.

use jiff::Timestamp;
use serde::Serialize;

use super::suggestions::{SuggestionFile, Suggestions};
use super::{edits, material, period};
use crate::base::error::by_prefix;
use crate::base::{Error, Result};
use crate::knowledge::skill::SuggestionState;
use crate::learning::topics::Topics;
use crate::learning::topics::evidence::{Evidence, Trend};
use crate::store::project::Project;

/// What `penta gepa show` found for an id: a suggestion or a topic.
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

/// Finds a suggestion by the start of its id, or else a topic. With `since`, a topic's evidence is
/// that since this time.
pub fn show(project: &Project, id: &str, since: Option<Timestamp>) -> Result<Shown> {
    if Suggestions::open(project)?.has_id_starting_with(id) {
        if since.is_some() {
            let warning = Error::new("a suggestion keeps the evidence that it was made with");
            project
                .warn(warning.hint("--since narrows only a topic's; see `penta gepa candidates`"));
        }
        return Ok(Shown::Suggestion(details(project, id)?.into()));
    }
    let topics = Topics::of(project, &material::select(project)?.1)?;
    let lists = "penta gepa candidates";
    let topic = by_prefix(&topics.all, |it| it.id.as_str(), id, "suggestion or topic", lists).map_err(|error| {
        if topics.all.iter().any(|it| it.id.as_str().starts_with(id)) {
            return error;
        }
        error.hint(format!(
            "`{lists}` shows what there is; an instruction is a topic only in a clone that has the prompts"
        ))
    })?;
    let recent = period::topic(topic, &topics.history, since).ok_or_else(|| {
        Error::new(format!("the topic {} has not come up since then", topic.id))
            .hint("give an earlier --since, or leave it out")
    })?;
    let conversations = period::conversations(&topics.history, since);
    let trend = Trend::of(&recent, &topics.history, since);
    Ok(Shown::Topic(Evidence { conversations, trend, ..Evidence::of(&topics, &recent) }.into()))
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
