//! Defines the report of what an import added, skipped and failed to read.

use serde::Serialize;

use crate::base::Error;
use crate::base::git::Oid;

/// What an import added, skipped and failed to read.
#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub added: usize,
    /// How many runs were already archived, and have since grown or been corrected.
    pub updated: usize,
    pub unchanged: usize,
    /// How many runs and files could not be read. Each has an entry in `errors`.
    pub failed: usize,
    pub errors: Vec<Error>,
    pub warnings: Vec<Error>,
    pub skipped: Vec<Skipped>,
    /// The journal's new commit, if the import changed anything.
    pub commit: Option<Oid>,
}

/// A file, or a run in a file, that an import left out on purpose.
#[derive(Debug, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl Imported {
    pub(super) fn skip(&mut self, path: &str, reason: &str) {
        self.skipped.push(Skipped { path: path.to_owned(), reason: reason.to_owned() });
    }
}
