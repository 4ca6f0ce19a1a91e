//! Defines a draft, which is a suggestion that has no file yet, and writes that file.

use serde::{Deserialize, Serialize};

use super::suggestions::{EVIDENCE_HEADING, SuggestionFile, Suggestions, explain};
use crate::base::Result;
use crate::base::document::Document;
use crate::knowledge::skill::{Suggestion, SuggestionState};
use crate::store::project::Project;

/// The text of `.gepa/pending/.gitignore`. Two clones that mine one lesson write files of the same
/// name, and git refuses to pull a committed file over an untracked one.
const IGNORE_ALL: &str =
    "# Pending suggestions stay in this clone. A review branch shares one with the team.\n*\n";

/// A suggestion that has not been written to a file yet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Draft {
    pub suggestion: Suggestion,
    pub explanation: String,
}

impl From<Suggestion> for Draft {
    fn from(suggestion: Suggestion) -> Self {
        Self { explanation: explain(&suggestion).unwrap_or_default(), suggestion }
    }
}

impl Draft {
    /// Writes the draft as a pending suggestion, unless it has been applied or rejected.
    pub fn file_unless_decided(&self, project: &Project) -> Result<Option<SuggestionFile>> {
        let suggestions = Suggestions::open(project)?;
        let id = &self.suggestion.id;
        if suggestions.is_rejected(id) || suggestions.is_adopted(id) {
            return Ok(None);
        }
        self.file(project).map(Some)
    }

    /// Writes the draft to `.gepa/pending`, where git ignores it.
    pub fn file(&self, project: &Project) -> Result<SuggestionFile> {
        let filed = self.as_pending()?;
        let ignore_file = format!("{}/.gitignore", SuggestionState::Pending.folder());
        if !project.files()?.exists(&ignore_file)? {
            project.repo.write_file(&ignore_file, IGNORE_ALL)?;
        }
        project.repo.write_file(&filed.path, filed.file.text())?;
        Ok(filed)
    }

    pub(super) fn as_pending(&self) -> Result<SuggestionFile> {
        let text = Document::render(
            &self.suggestion,
            &format!("{EVIDENCE_HEADING}\n\n{}\n", self.explanation.trim_end()),
        )?;
        let path = SuggestionState::Pending.path(&self.suggestion.id);
        SuggestionFile::new(SuggestionState::Pending, Document::parse(&path, text)?)
    }
}
