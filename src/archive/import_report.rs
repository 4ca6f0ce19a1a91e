//! Defines the report of what an import added, skipped and failed to read.

use serde::Serialize;

use crate::base::Error;
use crate::base::git::Oid;

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub added: usize,
    /// Runs that were known, and have grown or been corrected.
    pub updated: usize,
    pub unchanged: usize,
    /// Runs and files that could not be read. Each is in `errors`.
    pub failed: usize,
    pub errors: Vec<Error>,
    pub warnings: Vec<Error>,
    pub skipped: Vec<Skipped>,
    /// The journal's new commit, if anything went in.
    pub commit: Option<Oid>,
}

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
