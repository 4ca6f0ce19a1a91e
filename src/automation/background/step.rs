//! Runs one part of the work in the background, and logs its failure until it works again.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::store::hook_log::{self, state};

/// How long one step of the background work, such as a sync, may take. Git sets no limit of its own
/// on a connection that has gone silent, and a stuck process would hold up all later background
/// work.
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

/// What this clone remembers of the last time that a step of the background work, such as a sync,
/// was run.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// Whether this step of the background work has begun and not ended. If a later process finds
    /// the flag set, the earlier process crashed.
    is_running: bool,
    /// The error that was logged for this step of the background work. It is kept until the step
    /// succeeds.
    fault: Option<Error>,
}

impl Step {
    /// Runs one step of the background work, and logs its error or clears an earlier one. `work`
    /// returns `None` if the step was not due, in which case an earlier error stays logged.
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

    /// Removes the last error of a background step, such as the automatic sync, from the log. It is
    /// called when that step is turned off.
    pub(super) fn clear_fault(self, repo: &Repo) {
        if let Ok(Some(mut record)) = state::read::<Record>(&self.path(repo)) {
            record.replace_fault(repo, None);
        }
    }

    /// Runs the `work` of a background step. If it takes longer than `TIME_LIMIT`, an error is
    /// logged and the whole process exits.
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

    /// Adds the name of the failed background step to an error. If the error has no hint, it gets
    /// one with the command that runs the step by hand.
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
