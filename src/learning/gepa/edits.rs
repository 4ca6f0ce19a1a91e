//! Builds the file edits that apply a suggestion, or that take an adopted rule out again.

use serde_json::json;

use super::copies;
use super::suggestions::{SuggestionFile, Suggestions};
use crate::base::document::{Document, to_fields};
use crate::base::{Error, Result, text};
use crate::knowledge::memory;
use crate::knowledge::skill::{self, Rejection, Suggestion, SuggestionState};
use crate::store::project::Project;
use crate::store::review::{Edit, Edits};

/// Builds the edits that apply a suggestion: to its skill, and to the files of any rule that it
/// replaces or retires.
pub(super) fn to_apply(
    project: &Project,
    suggestions: &Suggestions<'_>,
    filed: &SuggestionFile,
) -> Result<Edits> {
    let Suggestion { id, rule, retires, .. } = &filed.suggestion;
    filed.refuse_other_targets(project, suggestions.reviewed_files())?;
    if rule.trim().is_empty() {
        return Err(filed
            .file
            .error_at("rule", "the rule is empty")
            .hint("write the text for the skill, or reject it"));
    }
    let mut edits = Edits::default();
    if let Some(old) = filed.suggestion.removes().filter(|old| suggestions.is_adopted(old)) {
        let reason = if retires.is_some() { "Retired".into() } else { format!("Replaced by {id}") };
        withdraw(project, suggestions, &suggestions.find(old.as_str())?, &reason, &mut edits)?;
    }
    if retires.is_none() {
        edits.extend(skill::adopt(&filed.suggestion)?);
    }
    Ok(edits)
}

/// Adds the edits that take a rule out of its skill and out of agents' memory. The rule's
/// suggestion is then rejected, so it is never made again.
pub(super) fn withdraw(
    project: &Project,
    suggestions: &Suggestions<'_>,
    filed: &SuggestionFile,
    reason: &str,
    edits: &mut Edits,
) -> Result<()> {
    let suggestion = &filed.suggestion;
    let files = suggestions.reviewed_files();
    let Some(file) = Document::read(files, &SuggestionState::Applied.path(&suggestion.id))? else {
        return Err(Error::refusal(format!(
            "{} is not adopted on the default branch",
            suggestion.id
        ))
        .hint("`penta gepa reject` turns down one that is pending"));
    };
    filed.refuse_other_targets(project, files)?;
    if files.exists(&suggestion.target)? {
        edits.extend(skill::withdraw(suggestion)?);
    }
    for copy in copies::of(suggestion, &memory::notes(project, files)?) {
        edits.extend(copy.removal(files)?);
    }
    edits.push(Edit::Consume {
        path: file.path().into(),
        blob: project.repo.blob_id(file.text().as_bytes())?,
    });
    let rejected = Rejection { by: project.repo.user_name(), reason: Some(reason.into()) };
    let file = file.with_keys(&to_fields(&json!({"rejected": rejected}))?)?;
    edits.write(&project.repo, SuggestionState::Rejected.path(&suggestion.id), file.text().into())
}

/// Writes the paragraph of a commit message that says which rule is taken out of which skill.
pub(super) fn describe_removal(SuggestionFile { suggestion, .. }: &SuggestionFile) -> String {
    format!(
        "Takes this rule out of {}:\n\n> {}",
        text::code(&suggestion.target, 200),
        text::line(&suggestion.rule, usize::MAX)
    )
}
