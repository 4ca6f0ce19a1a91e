//! Verifies that a task's result fixed what `penta check` or `penta wiki lint` found.

use jiff::Timestamp;

use crate::base::git::{Oid, Snapshot};
use crate::base::{Diagnostic, Error, Result, text};
use crate::knowledge::wiki;
use crate::quality::check;
use crate::store::project::Project;

/// Returns the first error of `penta check` or `penta wiki lint` in the commit `result` that the
/// task's text quotes, or that the commit `start` did not have. A new secret does not count.
pub(super) fn remaining_error(
    project: &Project,
    task: &str,
    start: Oid,
    result: Oid,
) -> Result<Option<Error>> {
    let before = errors_in(project, start)?;
    let fails_the_task = |error: &&Diagnostic| {
        let is_old =
            before.iter().any(|old| old.path() == error.path() && old.message == error.message);
        let is_quoted =
            task.contains(error.path()) && task.contains(&text::line(&error.message, usize::MAX));
        // A new secret does not fail the task. The result is held until a person has judged it.
        is_quoted || (!is_old && error.rule != check::SECRET)
    };
    Ok(errors_in(project, result)?.iter().find(fails_the_task).map(Diagnostic::detail))
}

/// Lists the errors that `penta wiki lint` and `penta check` find in a commit.
fn errors_in(project: &Project, commit: Oid) -> Result<Vec<Diagnostic>> {
    let files = Snapshot::of_commit(&project.repo, Some(commit))?;
    let mut diagnostics = wiki::lint_in(project, &files, Timestamp::now())?;
    diagnostics.extend(check::files(project, &files)?);
    diagnostics.retain(Diagnostic::is_error);
    Ok(diagnostics)
}
