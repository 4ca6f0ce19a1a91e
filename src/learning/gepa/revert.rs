//! Taking an adopted rule out again.

use serde_json::json;

use super::copies;
use super::decide::Applied;
use super::desk::{Desk, Filed};
use super::impact::impact;
use crate::base::document::{Document, to_fields};
use crate::base::{Error, Result, text};
use crate::knowledge::memory;
use crate::knowledge::skill::{self, Rejection, Shelf};
use crate::store::project::Project;
use crate::store::review::{self, Base, Edit, Edits, Proposal};

/// Makes the review branch that removes the rule from its skill and files it as rejected.
pub fn revert(project: &Project, id: &str, reason: Option<&str>) -> Result<Applied> {
    let (base, desk) = (Base::find(project)?, Desk::open(project)?);
    let (filed, mut edits) = (desk.find(id)?, Edits::default());
    let (id, target) = (filed.suggestion.id.clone(), filed.suggestion.target.clone());
    let reason = reason.map(|it| text::line(&project.redactor().text(it), 1000));
    withdraw(project, &desk, &filed, reason.as_deref().unwrap_or("Reverted"), &mut edits)?;
    let measured = impact(project, Some(id.as_str()))?
        .pop()
        .map(|it| format!("In the runs so far: {}.", it.reason));
    let paragraphs = [
        Some(format!("Revert a rule of {}", skill::name_of(&target))),
        Some(removal(&filed)),
        reason,
        measured,
    ];
    let message = paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    let proposed = review::propose(
        project,
        &base,
        &Proposal { name: format!("revert/{id}"), message, edits },
    )?;
    Ok(Applied { id, target, proposed })
}

/// Adds the edits that take a rule out of its skill and of agents' memory. Its suggestion is then
/// rejected, and so never comes back.
pub(super) fn withdraw(
    project: &Project,
    desk: &Desk<'_>,
    filed: &Filed,
    reason: &str,
    edits: &mut Edits,
) -> Result<()> {
    let (suggestion, files) = (&filed.suggestion, desk.reviewed_files());
    let Some(file) = Document::read(files, &Shelf::Applied.path(&suggestion.id))? else {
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
    edits.write(&project.repo, Shelf::Rejected.path(&suggestion.id), file.text().into())
}

pub(super) fn removal(Filed { suggestion, .. }: &Filed) -> String {
    format!(
        "Takes this rule out of {}:\n\n> {}",
        text::code(&suggestion.target, 200),
        text::line(&suggestion.rule, usize::MAX)
    )
}
