//! Reads the histories of runs from several threads at once.

use std::sync::{Mutex, PoisonError};

use super::{Header, History, Journal};
use crate::base::Result;
use crate::base::git::{Oid, Repo};
use crate::base::trace::RunId;

/// A view of the journal at one commit, which threads can share.
pub struct SharedJournal {
    repo: Mutex<Repo>,
    tip: Option<Oid>,
    tree: Option<Oid>,
    header: Header,
}

impl Journal<'_> {
    pub fn shared(&self) -> Result<SharedJournal> {
        let Self { repo, tip, tree, header } = *self;
        Ok(SharedJournal { repo: Mutex::new(repo.reopen()?), tip, tree, header })
    }
}

impl SharedJournal {
    /// Reads one run's journal files: its revisions, the verdicts on it, and any tombstones that
    /// say it was forgotten. Threads take turns to read git's objects, and parse them at the same
    /// time.
    pub fn history(&self, id: &RunId) -> Result<History> {
        let Self { tip, tree, header, .. } = *self;
        let repo = self.repo.lock().unwrap_or_else(PoisonError::into_inner);
        let raw = Journal { repo: &repo, tip, tree, header }.raw_history(id)?;
        drop(repo);
        Ok(raw.parse())
    }
}
