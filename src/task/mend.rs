//! Whether a result has put right what `penta check` or `wiki lint` found.

use jiff::Timestamp;

use crate::check;
use crate::git::{Oid, Snapshot};
use crate::kit::{Error, Result, text};
use crate::project::Project;
use crate::wiki;

/// The first error in the result that is new, or that the task's text quotes.
pub(super) fn unmended(
    project: &Project,
    task: &str,
    start: Oid,
    result: Oid,
) -> Result<Option<Error>> {
    let before = errors(project, start)?;
    let is_fault = |error: &Error| {
        let is_old =
            before.iter().any(|old| old.path() == error.path() && old.message == error.message);
        !is_old
            || (task.contains(error.path())
                && task.contains(&text::line(&error.message, usize::MAX)))
    };
    Ok(errors(project, result)?.into_iter().find(is_fault))
}

fn errors(project: &Project, commit: Oid) -> Result<Vec<Error>> {
    let files = Snapshot::of_commit(&project.repo, Some(commit))?;
    let in_wiki = wiki::lint_in(project, &files, Timestamp::now())?.into_iter();
    let in_wiki = in_wiki.filter(|it| it.severity == wiki::Severity::Error).map(|it| it.problem);
    let others = check::files(project, &files)?
        .into_iter()
        .filter(|it| it.severity == check::Severity::Error);
    Ok(in_wiki.chain(others.map(|it| Error::new(it.message).at(it.path, it.line))).collect())
}
