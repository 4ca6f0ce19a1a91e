//! Records what an already imported file adds to an import's report, so that a later import can
//! report the same without reading the file.

use serde::{Deserialize, Serialize};

use crate::archive::batch::{Batch, Effect, Fork, Stored};
use crate::base::trace::RunId;
use crate::base::{Error, Result};
use crate::store::journal::SessionKey;
use crate::store::journal::traces::TraceName;

/// What a transcript file would add to an import's report if it were read again after its runs have
/// been archived. It is cached so that the file can be skipped.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    pub runs: Vec<RunId>,
    /// How many of a transcript file's runs a repeated import would report as unchanged. It would
    /// not count the file's other runs at all.
    unchanged: usize,
    /// The traces that reading the file would restore, if this machine had lost them.
    pub traces: Vec<TraceName>,
    pub sessions: Vec<SessionKey>,
    pub forks: Vec<Fork>,
    pub warnings: Vec<Error>,
    /// The reasons why the file, or runs in it, are skipped.
    pub skipped: Vec<String>,
}

impl Summary {
    pub fn add_run(&mut self, run: Stored) {
        self.runs.push(run.id);
        self.unchanged += usize::from(run.effect != Effect::LeftOut);
        self.traces.extend(run.trace);
    }

    /// Tells whether reading an already imported file again would still change nothing, given what
    /// the current import has written so far.
    pub fn holds_for(&self, batch: &Batch<'_>) -> Result<bool> {
        for fork in &self.forks {
            if batch.has_copies_of(fork)? {
                return Ok(false);
            }
        }
        Ok(!self.runs.iter().any(|id| batch.has_written(id)))
    }

    /// Adds a skipped file's cached counts, warnings and skips to an import, as if the file with
    /// the given name had been read again.
    pub fn replay(&self, name: &str, batch: &mut Batch<'_>) {
        batch.sessions.extend(&self.sessions);
        batch.report.unchanged += self.unchanged;
        batch.report.warnings.extend_from_slice(&self.warnings);
        self.skipped.iter().for_each(|reason| batch.report.skip(name, reason));
        self.forks.iter().for_each(|fork| batch.skip_fork(fork, name));
    }
}
