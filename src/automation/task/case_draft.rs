//! Drafts a regression case from a task of the queue.

use super::consent::is_kernel_chosen;
use super::queue::find;
use crate::base::Result;
use crate::knowledge::case::CaseFile;
use crate::learning::eval::CaseDraft;
use crate::store::project::Project;

/// Copies a task's text, agent, check and starting commit, with the trust that they have here.
pub fn case_draft(project: &Project, id: &str) -> Result<CaseDraft> {
    let task = find(project, id)?;
    let is_kernel_chosen = is_kernel_chosen(project, &task)?;
    let (terms, repo) = (task.opening.terms, &project.repo);
    let is_check_trusted = terms.grant().map(|it| it.is_given(project)).transpose()? == Some(true);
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
