//! Drafts a regression case from a task of the queue.

use super::consent::is_kernel_chosen;
use super::queue::find;
use crate::base::Result;
use crate::knowledge::case::CaseFile;
use crate::learning::eval::CaseDraft;
use crate::store::project::Project;

/// Drafts a case from a task's text, agent, check and starting commit, and notes whether this clone
/// trusts its check and kernel.
pub fn case_draft(project: &Project, id: &str) -> Result<CaseDraft> {
    let task = find(project, id)?;
    let is_kernel_chosen = is_kernel_chosen(project, &task)?;
    let terms = task.opening.terms;
    let repo = &project.repo;
    let is_check_trusted = match terms.grant() {
        Some(grant) => grant.is_given(project)?,
        None => false,
    };
    let start = match (&task.result, repo.resolve("HEAD")?) {
        (Some(result), _) => Some(result.start),
        (None, Some(head)) => repo.last_before(head, task.added)?,
        (None, None) => None,
    };
    let file = CaseFile {
        agent: task.result.map(|result| result.agent).or(terms.agent),
        kernel: terms.kernel,
        check: terms.check,
        timeout_seconds: terms.timeout_seconds,
        source: Some(format!("task {}", task.id)),
        ..CaseFile::default()
    };
    Ok(CaseDraft { task: Some(task.text), file, start, is_check_trusted, is_kernel_chosen })
}
