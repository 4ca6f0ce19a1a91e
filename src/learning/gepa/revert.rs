//! Proposes taking an adopted rule out of its file again.

use super::decide::Applied;
use super::edits::{describe_removal, withdraw};
use super::impact::impact;
use super::suggestions::Suggestions;
use crate::base::{Result, text};
use crate::knowledge::skill;
use crate::store::project::Project;
use crate::store::review::{self, Base, Edits, Key, Proposal};

/// Makes the review branch that removes a rule from its file, puts back any line that it
/// corrected, and records its suggestion as rejected.
pub fn revert(project: &Project, id: &str, reason: Option<&str>) -> Result<Applied> {
    let base = Base::find(project)?;
    let suggestions = Suggestions::open(project)?;
    let filed = suggestions.find(id)?;
    let mut edits = Edits::default();
    let id = filed.suggestion.id.clone();
    let target = filed.suggestion.target.clone();
    let reason = reason.map(|it| text::line(&project.redactor().text(it), 1000));
    withdraw(
        project,
        &suggestions,
        &filed,
        reason.as_deref().unwrap_or("Reverted"),
        true,
        &mut edits,
    )?;
    let measured = impact(project, Some(id.as_str()))?
        .pop()
        .map(|it| format!("In the runs so far: {}.", it.reason));
    let paragraphs = [
        Some(format!("Revert a rule of {}", skill::name_of(&target))),
        Some(describe_removal(&filed)),
        reason,
        measured,
    ];
    let message = paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    let proposed = review::propose(
        project,
        &base,
        &Proposal { key: Key::revert(id.as_str()), message, edits },
    )?;
    Ok(Applied { id, target, proposed })
}
