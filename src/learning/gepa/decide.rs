//! Applies and rejects suggestions.

use serde::Serialize;
use serde_json::json;

use super::copies;
use super::draft::Draft;
use super::edits::{self, describe_paths, describe_removal};
use super::suggestions::{SuggestionFile, Suggestions};
use super::topic_explanation;
use crate::base::document::{Document, to_fields};
use crate::base::{Error, Result, files, text};
use crate::knowledge::memory;
use crate::knowledge::skill::{
    self, Occasion, Rejection, Suggestion, SuggestionId, SuggestionState,
};
use crate::store::journal::Journal;
use crate::store::project::Project;
use crate::store::review::{self, Base, Edit, Key, Proposal, Proposed};

/// A suggestion whose rule a review branch adds to a file, or takes out of it.
#[derive(Debug, Serialize)]
pub struct Applied {
    pub id: SuggestionId,
    pub target: String,
    #[serde(flatten)]
    pub proposed: Proposed,
}

/// Makes the review branch that edits a suggestion's files and records the suggestion as applied.
pub fn apply(project: &Project, id: &str) -> Result<Applied> {
    let suggestions = Suggestions::open(project)?;
    propose(project, &suggestions, &suggestions.find(id)?, false)
}

/// Does what [`apply`] does, and has the rule block the commands that its trigger fires on.
pub fn apply_blocking(project: &Project, id: &str) -> Result<Applied> {
    let suggestions = Suggestions::open(project)?;
    let filed = suggestions.find(id)?;
    let Suggestion { id, trigger, .. } = &filed.suggestion;
    if trigger.as_ref().is_none_or(|it| it.occasion != Occasion::Command) {
        return Err(Error::refusal(format!(
            "{id} cannot block, because it has no trigger on a command"
        ))
        .hint("suggest it again with --on-command TEXT, or leave out --block"));
    }
    propose(project, &suggestions, &filed, true)
}

/// Makes the review branch for a suggestion that may have no file yet. Returns `None` if the
/// suggestion has been applied or rejected in the meantime.
pub fn apply_draft(project: &Project, draft: &Draft) -> Result<Option<Applied>> {
    let suggestions = Suggestions::open(project)?;
    let id = &draft.suggestion.id;
    let filed = if suggestions.contains(id.as_str()) {
        suggestions.find(id.as_str())?
    } else {
        draft.as_pending()?
    };
    let is_open = filed.status == SuggestionState::Pending && !suggestions.is_rejected(id);
    if !is_open {
        return Ok(None);
    }
    propose(project, &suggestions, &filed, false).map(Some)
}

fn propose(
    project: &Project,
    suggestions: &Suggestions<'_>,
    filed: &SuggestionFile,
    blocks: bool,
) -> Result<Applied> {
    let repo = &project.repo;
    let base = Base::find(project)?;
    let Suggestion { id, target, .. } = &filed.suggestion;
    match filed.status {
        SuggestionState::Pending => {}
        SuggestionState::Applied => {
            return Err(Error::refusal(format!("{id} is already applied"))
                .hint(format!("its rule is in {target}")));
        }
        SuggestionState::Rejected => {
            return Err(Error::refusal(format!("{id} was rejected")).hint(format!(
                "to reconsider it, move {} to {} and commit",
                filed.path,
                SuggestionState::Pending.folder()
            )));
        }
    }
    filed.refuse_bypass()?;
    let mut edits = edits::to_apply(project, suggestions, filed, blocks)?;
    for path in filed.suggestion.paths() {
        if !suggestions.reviewed_files().exists(path)? && project.files()?.exists(path)? {
            let what = if skill::is_instruction_file(path) { "file" } else { "skill" };
            let base = &base.name;
            let cause = format!("this {what} is not on {base}, so a review branch cannot edit it");
            return Err(Error::new(cause).in_file(path).hint(format!("commit it to {base} first")));
        }
    }
    edits.push(Edit::Forbid { path: SuggestionState::Rejected.path(id) });
    edits.push(Edit::Remove {
        path: filed.path.clone(),
        blob: repo.blob_id(filed.file.text().as_bytes())?,
    });
    if filed.suggestion.retires.is_none() {
        let journal = Journal::open(repo)?.tip.map(String::from);
        let file = filed.file.with_keys(&to_fields(&json!({"journal": journal}))?)?;
        edits.write(repo, SuggestionState::Applied.path(id), file.text().to_owned())?;
    }
    let message = message(suggestions, filed, blocks);
    let proposed = review::propose(
        project,
        &base,
        &Proposal { key: Key::apply(id.as_str()), message, edits },
    )?;
    Ok(Applied { id: id.clone(), target: target.clone(), proposed })
}

fn message(suggestions: &Suggestions<'_>, filed: &SuggestionFile, blocks: bool) -> String {
    let Suggestion { id, target, rule, retires, evidence, evolution, .. } = &filed.suggestion;
    let about = evidence.iter().flat_map(|it| [&it.error, &it.action]).find(|it| !it.is_empty());
    let about = text::code(about.map_or(id.as_str(), |it| it), 56);
    let skill = skill::name_of(target);
    let mut paragraphs = if retires.is_some() {
        vec![format!("Retire a rule of {skill}")]
    } else if evolution.is_some() {
        vec![format!("Evolve {skill}")]
    } else {
        let target = describe_paths(&filed.suggestion);
        let rule = text::line(rule, usize::MAX);
        vec![
            topic_explanation::subject(&filed.suggestion)
                .unwrap_or_else(|| format!("Teach {skill} about {about}")),
            format!("Adds this rule to {target}:\n\n> {rule}"),
        ]
    };
    if let Some(trigger) = filed.suggestion.trigger.as_ref().filter(|_| blocks) {
        paragraphs.push(format!(
            "The rule blocks a call that has {trigger}, and is given as the reason."
        ));
    }
    if let Some(old) = filed.suggestion.removes()
        && let Ok(old) = suggestions.find(old.as_str())
    {
        paragraphs.push(describe_removal(&old));
    }
    paragraphs.push(text::visible(&filed.explanation()).into_owned());
    paragraphs.join("\n\n")
}

/// Moves a suggestion to `.gepa/rejected` in the work tree, and drops its review branch.
pub fn reject(project: &Project, id: &str, reason: Option<&str>) -> Result<SuggestionFile> {
    let filed = Suggestions::open(project)?.find(id)?;
    let id = &filed.suggestion.id;
    match filed.status {
        SuggestionState::Pending => {}
        SuggestionState::Rejected => return Ok(filed),
        SuggestionState::Applied => {
            return Err(Error::refusal(format!("{id} is already applied"))
                .hint(format!("`penta gepa revert {id}` takes it back")));
        }
    }
    if let Some(branch) = filed.review_branch(project)? {
        review::drop_unless_edited(project, &branch)?;
    }
    for copy in copies::of(&filed.suggestion, &memory::notes(project, &project.files()?)?) {
        let warning = Error::new("a promotion wrote the same advice here, so agents still get it");
        let hint = format!("`penta memory forget {}` takes it out", copy.id);
        project.warn(warning.at(&copy.path, copy.line).hint(hint));
    }
    let reason = reason.map(|reason| project.redactor().text(reason).to_string());
    let rejected = Rejection { by: project.repo.user_name(), reason };
    let path = SuggestionState::Rejected.path(id);
    let file = filed.file.with_keys(&to_fields(&json!({"rejected": rejected}))?)?;
    project.repo.write_file(&path, file.text())?;
    files::remove(&project.repo.file(&filed.path)?)?;
    SuggestionFile::new(SuggestionState::Rejected, Document::parse(&path, file.text())?)
}

/// Moves a suggestion whose pull request was closed unmerged to `.gepa/rejected`, and returns its
/// new path. Returns `None` if this clone has no file for the suggestion, or, with a warning, if
/// the suggestion cannot be rejected.
pub fn reject_declined(project: &Project, id: &str, pull_request: &str) -> Result<Option<String>> {
    if !Suggestions::open(project)?.contains(id) {
        return Ok(None);
    }
    let reason = format!("Its pull request was closed unmerged: {pull_request}");
    Ok(project.or_warn(reject(project, id, Some(&reason))).map(|filed| filed.path))
}
