//! Runs one part of the work in the background, and logs its failure until it works again.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::store::hook_log::{self, state};

/// How long one step may take. Git sets no limit of its own on a connection that has gone silent,
/// and a stuck process would hold up all later ones.
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Copy)]
pub(super) enum Step {
    Index,
    Sync,
    Tidy,
    Promote,
    Deduplicate,
    Mine,
    Push,
}

/// What this clone remembers of a step's last run.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// Whether the step has begun and not ended. The next process finds this after a crash.
    is_running: bool,
    /// The fault that was logged for the step, until the step succeeds.
    fault: Option<Error>,
}

impl Step {
    /// Runs the step. `work` returns `None` if it was not due, which leaves an earlier fault logged.
    pub(super) fn run<T>(self, repo: &Repo, work: impl FnOnce() -> Result<Option<T>>) -> Option<T> {
        let path = self.path(repo);
        let mut record: Record = state::read(&path).ok().flatten().unwrap_or_default();
        if record.is_running {
            let error = Error::new("its process was killed, or crashed");
            record.replace_fault(repo, Some(self.describe(error)));
        }
        record.save(&path, true);
        let result = self.within_time_limit(repo.root(), work);
        match &result {
            Ok(None) => {}
            Ok(Some(_)) => record.replace_fault(repo, None),
            Err(error) => record.replace_fault(repo, Some(self.describe(error.clone()))),
        }
        record.save(&path, false);
        result.ok().flatten()
    }

    /// Takes the step's last fault out of the log, since the step will not run again.
    pub(super) fn clear_fault(self, repo: &Repo) {
        if let Ok(Some(mut record)) = state::read::<Record>(&self.path(repo)) {
            record.replace_fault(repo, None);
        }
    }

    /// Runs `work`, and ends the whole process with a logged fault if it takes too long.
    fn within_time_limit<T>(self, root: &Path, work: impl FnOnce() -> T) -> T {
        let (_while_working, ended) = mpsc::channel::<()>();
        let root = root.to_owned();
        std::thread::spawn(move || {
            if ended.recv_timeout(TIME_LIMIT) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            if let Ok(repo) = Repo::discover(&root) {
                let minutes = TIME_LIMIT.as_secs() / 60;
                let error = Error::new(format!("it was given up after {minutes} minutes"));
                let mut record = Record::default();
                record.replace_fault(&repo, Some(self.describe(error)));
                record.save(&self.path(&repo), false);
            }
            std::process::exit(1);
        });
        work()
    }

    /// Names the step in an error, and says how to run it by hand if the error gives no advice.
    fn describe(self, error: Error) -> Error {
        let (name, command) = self.name_and_command();
        let hint = error.hint.clone().unwrap_or_else(|| format!("try `penta {command}`"));
        Error::new(format!("{name} in the background stopped: {error}")).hint(hint)
    }

    fn name_and_command(self) -> (&'static str, &'static str) {
        match self {
            Self::Index => ("indexing", "context main"),
            Self::Sync => ("syncing", "sync"),
            Self::Tidy => ("tidying", "review refresh"),
            Self::Promote => ("promoting", "cluster promote --due"),
            Self::Deduplicate => ("deduplicating", "check"),
            Self::Mine => ("mining", "gepa run"),
            Self::Push => ("pushing", "review push"),
        }
    }

    fn path(self, repo: &Repo) -> PathBuf {
        state::folder(repo, "background").join(self.name_and_command().0)
    }
}

impl Record {
    fn replace_fault(&mut self, repo: &Repo, fault: Option<Error>) {
        self.fault.iter().for_each(|old| hook_log::clear_fault(repo, old));
        fault.iter().for_each(|new| hook_log::record_fault(repo, None, new));
        self.fault = fault;
    }

    fn save(&mut self, path: &Path, is_running: bool) {
        self.is_running = is_running;
        // A failure to write is ignored, since the log could not be written either.
        state::write(path, self).ok();
    }
}
