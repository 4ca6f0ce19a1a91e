//! Gathers one suggestion with its evidence and its diff, for `penta gepa show`.

use serde::Serialize;

use super::edits;
use super::suggestions::{SuggestionFile, Suggestions};
use crate::base::Result;
use crate::knowledge::skill::SuggestionState;
use crate::store::project::Project;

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

/// Finds a suggestion by the start of its id, and previews what applying it would change.
pub fn show(project: &Project, id: &str) -> Result<Details> {
    let suggestions = Suggestions::open(project)?;
    let filed = suggestions.find(id)?;
    if filed.status == SuggestionState::Pending {
        project.or_warn(filed.refuse_bypass());
    }
    let preview = || {
        edits::to_apply(project, &suggestions, &filed)?
            .preview(&project.repo, suggestions.reviewed_files())
    };
    let diff = match filed.status {
        SuggestionState::Applied => String::new(),
        _ => project.or_warn(preview()).unwrap_or_default(),
    };
    Ok(Details { explanation: filed.explanation(), filed, diff })
}
