//! Whether a result has put right what `penta check` or `wiki lint` found.

use jiff::Timestamp;

use crate::base::git::{Oid, Snapshot};
use crate::base::{Error, Result, text};
use crate::knowledge::wiki;
use crate::quality::check;
use crate::store::project::Project;

/// The first error in the result that is new, or that the task's text quotes.
pub(super) fn unmended(
    project: &Project,
    task: &str,
    start: Oid,
    result: Oid,
) -> Result<Option<Error>> {
    let before = errors(project, start)?;
    let is_fault = |found: &Found| {
        let Found { error, is_secret } = found;
        let is_old = before
            .iter()
            .any(|old| old.error.path() == error.path() && old.error.message == error.message);
        let is_quoted =
            task.contains(error.path()) && task.contains(&text::line(&error.message, usize::MAX));
        // What looks like a new secret is for a person to judge, and holds the result until then.
        is_quoted || !(is_old || *is_secret)
    };
    Ok(errors(project, result)?.into_iter().find(is_fault).map(|found| found.error))
}

struct Found {
    error: Error,
    is_secret: bool,
}

fn errors(project: &Project, commit: Oid) -> Result<Vec<Found>> {
    let files = Snapshot::of_commit(&project.repo, Some(commit))?;
    let in_wiki = wiki::lint_in(project, &files, Timestamp::now())?
        .into_iter()
        .filter(|it| it.severity == wiki::Severity::Error)
        .map(|it| Found { error: it.problem, is_secret: false });
    let others = check::files(project, &files)?
        .into_iter()
        .filter(|it| it.severity == check::Severity::Error)
        .map(|it| Found {
            is_secret: it.rule == "secret",
            error: Error::new(it.message).at(it.path, it.line),
        });
    Ok(in_wiki.chain(others).collect())
}
