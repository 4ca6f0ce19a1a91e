//! Reads a suggestion back from its review branch. Mining in the background writes no pending file,
//! and a teammate's pending files never leave their clone.

use serde_json::json;

use crate::base::Result;
use crate::base::document::{Document, to_fields};
use crate::base::git::{Repo, Snapshot};
use crate::knowledge::skill::{Suggestion, SuggestionId, SuggestionState};
use crate::store::review::{Base, Branch};

/// Returns the file that the suggestion `id` would have in `.gepa/pending`, from what its review
/// branch records. Returns `None` if the branch records no suggestion.
pub(super) fn pending_file(
    repo: &Repo,
    base: &Base,
    branch: &Branch,
    id: &SuggestionId,
) -> Result<Option<Document>> {
    let files = Snapshot::of_commit(repo, Some(branch.tip.id))?;
    let text = match Document::read(&files, &SuggestionState::Applied.path(id))? {
        Some(applied) => applied.with_keys(&to_fields(&json!({"journal": null}))?)?.text().into(),
        None => match retirement(repo, base, branch, id)? {
            Some(suggestion) => Document::render(&suggestion, &branch.description(repo, base)?)?,
            None => return Ok(None),
        },
    };
    Document::parse(&SuggestionState::Pending.path(id), text).map(Some)
}

/// Rebuilds the suggestion to retire a rule. Its branch only moves that rule's file to
/// `.gepa/rejected`.
fn retirement(
    repo: &Repo,
    base: &Base,
    branch: &Branch,
    id: &SuggestionId,
) -> Result<Option<Suggestion>> {
    let start = repo.tree_of(repo.merge_base(base.tip, branch.tip.id)?)?;
    let is_rejection =
        |path: &String| matches!(SuggestionState::of(path), Some((SuggestionState::Rejected, _)));
    let changes = repo.changes(start, Some(branch.tip.tree))?;
    let Some(path) = changes.into_iter().map(|it| it.path).find(is_rejection) else {
        return Ok(None);
    };
    let files = Snapshot::of_commit(repo, Some(branch.tip.id))?;
    let Some(file) = Document::read(&files, &path)? else { return Ok(None) };
    let old: Suggestion = file.data()?;
    let blank = Suggestion::new(id.clone(), old.kind, old.rule, old.target, old.agents);
    Ok(Some(Suggestion { retires: Some(old.id), ..blank }))
}
