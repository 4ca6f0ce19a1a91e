//! Defines the outcome of working on one of several watched repositories.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::Error;

/// The outcome of a tick or a report in one repository: a result or an error, and any warnings.
#[derive(Debug, Serialize)]
pub struct RepoOutcome<T> {
    pub repository: PathBuf,
    #[serde(flatten)]
    pub result: Option<T>,
    pub error: Option<Error>,
    pub warnings: Vec<Error>,
}

impl<T> RepoOutcome<T> {
    /// Returns the error that stopped the work in a repository, with that repository's path added.
    pub fn located_error(&self) -> Option<Error> {
        self.error.as_ref().map(|error| self.locate(error))
    }

    /// Adds the repository's path to an error or a warning, so that the user can tell which of the
    /// watched repositories it is about.
    pub fn locate(&self, error: &Error) -> Error {
        let placed = Error { message: error.to_string(), ..error.clone() };
        placed.in_file(self.repository.display())
    }
}
