//! Builds the file edits that apply a suggestion, or that take an adopted rule out again.

use std::collections::BTreeSet;

use serde_json::json;

use super::copies;
use super::suggestions::{SuggestionFile, Suggestions};
use crate::base::document::{Document, carriage_returns, to_fields};
use crate::base::git::Snapshot;
use crate::base::{Error, Result, lines, text};
use crate::knowledge::memory;
use crate::knowledge::skill::{self, Rejection, Rule, Suggestion, SuggestionState};
use crate::store::project::Project;
use crate::store::review::{Edit, Edits};

/// Builds the edits that apply a suggestion: to the files of its rule, and to those of any rule
/// that it replaces or retires. With `blocks`, its trigger blocks the call.
pub(super) fn to_apply(
    project: &Project,
    suggestions: &Suggestions<'_>,
    filed: &SuggestionFile,
    blocks: bool,
) -> Result<Edits> {
    let Suggestion { id, rule, retires, .. } = &filed.suggestion;
    filed.refuse_other_targets(project, suggestions.reviewed_files())?;
    if rule.trim().is_empty() {
        return Err(filed
            .file
            .error_at("rule", "the rule is empty")
            .hint("write its text, or reject it"));
    }
    let mut edits = Edits::default();
    if let Some(old) = filed.suggestion.removes().filter(|old| suggestions.is_adopted(old)) {
        let reason = if retires.is_some() { "Retired".into() } else { format!("Replaced by {id}") };
        withdraw(
            project,
            suggestions,
            &suggestions.find(old.as_str())?,
            &reason,
            false,
            &mut edits,
        )?;
    }
    if retires.is_none() {
        let (files, mut suggestion) = (suggestions.reviewed_files(), filed.suggestion.clone());
        // An import that was added since the rule was suggested can make a copy needless.
        suggestion.also_in.retain(|path| !skill::is_covered_by(files, path, &suggestion.target));
        for path in suggestion.paths() {
            skill::refuse_switching_off(files, path)?;
        }
        refuse_if_line_changed(files, &suggestion)?;
        edits.extend(skill::adopt(&suggestion, blocks)?);
    }
    Ok(edits)
}

/// Refuses a suggestion that corrects a line which is no longer as it was.
fn refuse_if_line_changed(files: &Snapshot<'_>, suggestion: &Suggestion) -> Result<()> {
    let Some(correction) = &suggestion.corrects else { return Ok(()) };
    let content = files.read(&correction.path)?.unwrap_or_default();
    let whole = carriage_returns::as_line_feeds(&text::decode(&content));
    if lines::find(&whole, &correction.original(), correction.line).is_some() {
        return Ok(());
    }
    let (id, wrong) = (&suggestion.id, text::code(&correction.wrong, 120));
    let topic = suggestion.topic.as_ref().map_or("TOPIC".into(), |it| text::line(&it.id, 40));
    Err(Error::refusal(format!("the line with {wrong} has changed since {id} was suggested"))
        .at(&correction.path, correction.line)
        .hint(format!(
            "if it is still wrong, run `penta gepa suggest {topic}` again, or else `penta gepa reject {id}`"
        )))
}

/// Adds the edits that take a rule out of its files and out of agents' memory. The rule's
/// suggestion is then rejected, so it is never made again. With `restores`, a line that the rule
/// corrected is put back.
pub(super) fn withdraw(
    project: &Project,
    suggestions: &Suggestions<'_>,
    filed: &SuggestionFile,
    reason: &str,
    restores: bool,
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
    let restored = suggestion.corrects.as_ref().filter(|_| restores);
    if let Some(correction) = restored {
        let restoring = skill::restore(suggestion, files)?;
        if restoring.is_none() {
            let warning = Error::new("the corrected line has changed since, so it is not put back");
            project.warn(warning.in_file(&correction.path));
        }
        edits.extend(restoring);
    }
    // A person may have moved the rule to another file.
    let in_force = skill::adopted_rules(project, files)?;
    let present = in_force.iter().filter(|it| it.id == suggestion.id).flat_map(Rule::paths);
    let mut paths: BTreeSet<_> = suggestion.paths().chain(present).collect();
    paths.retain(|path| !restored.is_some_and(|it| it.by_rule && it.path == **path));
    for path in paths {
        edits.extend(skill::withdraw(suggestion, files, path)?);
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

/// Writes the paragraph of a commit message that says which rule is taken out of which files.
pub(super) fn describe_removal(SuggestionFile { suggestion, .. }: &SuggestionFile) -> String {
    format!(
        "Takes this rule out of {}:\n\n> {}",
        describe_paths(suggestion),
        text::line(&suggestion.rule, usize::MAX)
    )
}

/// Names the files that a suggestion's rule goes into, for a commit message.
pub(super) fn describe_paths(suggestion: &Suggestion) -> String {
    Vec::from_iter(suggestion.paths().map(|path| text::code(path, 200))).join(" and ")
}
