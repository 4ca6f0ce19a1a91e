//! Writes one mined lesson as a suggestion.

use super::mine::{MiningResult, mine};
use super::suggestions::SuggestionFile;
use crate::base::Result;
use crate::base::error::by_prefix;
use crate::store::project::Project;

/// Writes one mined lesson as a pending suggestion.
pub fn suggest_lead(project: &Project, id: &str) -> Result<SuggestionFile> {
    let MiningResult { drafts, .. } = mine(project)?;
    by_prefix(drafts, |it| it.suggestion.id.as_str(), id, "lesson", "penta gepa candidates")?
        .file(project)
}
