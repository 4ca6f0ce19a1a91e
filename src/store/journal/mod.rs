//! The journal: an append-only chain of commits at `refs/penta/journal`, which holds the records of
//! runs and the steps of gates, tasks and findings.
//!
//! Its files are named by their content, so two journals merge as the union of their trees. A file
//! is edited only to take text out of it, and then keeps its name.
//!
//! [`Journal`] reads one version and [`Writer`] appends. [`record`] defines the files about a run,
//! and [`history`] works out the run's state from them. [`event_log`] does both for gates, tasks
//! and findings. [`merge`] and [`before_push`] serve a sync, and [`purge`] removes a run for good.
//! [`row_owners`] makes copied history count once.
//!
//! # Layout
//!
//! In these paths, `AB` and `CD` are the first two pairs of characters of `ID`, and `HASH` is the
//! hash of the file's original content.
//!
//! - `journal.md` has the `format`, and the `epoch`, which each purge raises.
//! - `runs/AB/CD/ID.HASH.md` is one revision of a run. Its front matter describes the run, and its
//!   body has the shortened steps in the run format.
//! - `marks/AB/CD/ID.HASH.md` is a person's or a gate's verdict on a run.
//! - `gates/AB/ID/NUMBER.HASH.md` is one step of a gate. `tasks` and `findings` have the same
//!   layout.
//! - `declined/` has a file for each suggestion whose pull request was closed without a merge.
//! - `rows/YEAR-MONTH/DAY/HOUR/HASH.md` lists, as hashes, the transcript rows that count for one
//!   session. It stays when the run is forgotten.
//! - `tombstones/ID.HASH.md` says that a run is forgotten or purged.
//!
//! Keys and kinds of file may be added to this format, but none is renamed or changes its meaning.

mod before_push;
mod claims;
mod contents;
mod declined;
pub mod digest;
mod event_log;
mod history;
mod merge;
mod purge;
mod quotes;
mod recheck;
mod record;
mod repacking;
mod row_owners;
mod shared;
mod step_buffer;
mod step_text;
pub mod traces;
mod writer;

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use claims::CLAIMS;
pub use contents::{Contents, WithSecrets};
pub use declined::Declined;
pub use event_log::{EventLog, LogEntry, LogId, LogKind, Replay, StepFile, TimedStep};
use history::RawHistory;
pub use history::{History, RunState};
pub use quotes::Quotes;
pub use recheck::trace_has_secret;
pub use record::{ArchivedRun, EncodedRecord, Mark, Record, RunRecord, Tombstone};
pub use row_owners::{RowOwners, RowQuery, SessionKey};
pub use shared::SharedJournal;
pub use writer::Writer;

use crate::base::Result;
use crate::base::document::Document;
use crate::base::git::{Change, Oid, Repo};
use crate::base::trace::{RunId, Step};
use crate::store::config::{FORMAT, check_format};

pub const REF: &str = "refs/penta/journal";
/// The prefix of the refs that remotes' journals are fetched to, each as `<remote>/journal`.
pub const REMOTES: &str = "refs/penta/remotes/";
/// How many runs a caller should pass to [`Journal::histories`] at a time, to limit memory use.
pub const CHUNK: usize = 512;
const HEADER_PATH: &str = "journal.md";

/// The front matter of `journal.md`, the file that describes the journal itself.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Header {
    format: u32,
    /// A counter that rises each time a purge restarts the journal's history.
    epoch: u32,
}

impl Header {
    fn read(bytes: Vec<u8>) -> Result<Self> {
        let file = Document::parse(&place(HEADER_PATH), bytes)?;
        // The format is checked first, because a newer header may have other keys.
        if let Some(format) = file.fields()?.get("format").and_then(|it| it.as_u64()) {
            check_format(format).map_err(|error| error.in_file(REF))?;
        }
        file.data()
    }
}

/// A read-only view of the journal at one commit.
#[derive(Clone, Copy)]
pub struct Journal<'r> {
    repo: &'r Repo,
    /// The journal's commit, which is `None` until something has been recorded or fetched.
    pub tip: Option<Oid>,
    tree: Option<Oid>,
    header: Header,
}

impl<'r> Journal<'r> {
    pub fn open(repo: &'r Repo) -> Result<Self> {
        Self::at(repo, repo.resolve(REF)?)
    }

    /// Opens the journal at a given commit. With no commit, the journal is empty.
    pub fn at(repo: &'r Repo, tip: Option<Oid>) -> Result<Self> {
        let tree = repo.tree_of(tip)?;
        let header = match repo.entry(tree, HEADER_PATH)? {
            Some(entry) => Header::read(repo.blob(entry.oid)?)?,
            None => Header { format: FORMAT, epoch: 0 },
        };
        Ok(Self { repo, tip, tree, header })
    }

    /// Returns a version string that changes when a run's record, mark or tombstone does, and not
    /// when anything else is recorded.
    pub fn version_of_runs(&self) -> Result<String> {
        let version = |folder| {
            Ok(self.repo.entry(self.tree, folder)?.map_or("-".into(), |it| it.oid.to_string()))
        };
        [record::RUNS, record::MARKS, record::TOMBSTONES].into_iter().map(version).collect()
    }

    /// Reads every journal file about one run, without parsing the files.
    fn raw_history(&self, id: &RunId) -> Result<RawHistory> {
        let prefix = format!("{id}.");
        let mut files = Vec::new();
        for folder in record::folders(id) {
            let entries = self.repo.folder_at(self.tree, &folder)?;
            let from_prefix = entries.range(prefix.clone()..);
            for (name, entry) in from_prefix.take_while(|(name, _)| name.starts_with(&prefix)) {
                files.push((format!("{folder}/{name}"), entry.oid, self.repo.blob(entry.oid)?));
            }
        }
        Ok(RawHistory { id: id.clone(), files })
    }

    /// Reads one run's journal files: its revisions, the verdicts on it, and any tombstones that
    /// say it was forgotten.
    pub fn history(&self, id: &RunId) -> Result<History> {
        self.raw_history(id).map(RawHistory::parse)
    }

    /// Reads the journal files about each of several runs. Git's objects are read on one thread and
    /// parsed in parallel.
    pub fn histories(&self, ids: &[RunId]) -> Result<Vec<History>> {
        let raw: Vec<_> = ids.iter().map(|id| self.raw_history(id)).collect::<Result<_>>()?;
        Ok(raw.into_par_iter().map(RawHistory::parse).collect())
    }

    /// Lists the runs that have a file in this journal which the `other` journal lacks.
    pub fn runs_not_in(&self, other: &Self) -> Result<Vec<RunId>> {
        Ok(runs_added(&self.repo.changes(other.tree, self.tree)?))
    }

    /// Lists the runs that have gained a file since the `earlier` journal. Returns `None` if any
    /// file was changed or removed since then.
    pub fn runs_changed_since(&self, earlier: &Self) -> Result<Option<Vec<RunId>>> {
        let changes = self.repo.changes(earlier.tree, self.tree)?;
        Ok(changes.iter().all(|change| change.old.is_none()).then(|| runs_added(&changes)))
    }
}

fn runs_added(changes: &[Change]) -> Vec<RunId> {
    let added = changes.iter().filter(|change| change.old.is_none());
    BTreeSet::from_iter(added.filter_map(|change| record::run_of(&change.path)))
        .into_iter()
        .collect()
}

/// Reads the digest of one revision of a run: the shortened steps that the journal keeps.
pub fn digest(repo: &Repo, id: &RunId, revision: Oid) -> Result<Vec<Step>> {
    digest_in(id, repo.blob(revision)?)
}

/// Parses a run's digest from the bytes of its record. It needs no repository, so any thread can
/// call it.
pub fn digest_in(id: &RunId, record: Vec<u8>) -> Result<Vec<Step>> {
    let path = place(id.as_str());
    digest::parse(Document::parse(&path, record)?.body()).map_err(|error| error.in_file(path))
}

impl RunState {
    pub fn digest(&self, repo: &Repo) -> Result<Vec<Step>> {
        digest(repo, &self.record.id, self.blob)
    }
}

/// Returns the name by which messages refer to a journal file, in the form that `git show` accepts.
fn place(path: &str) -> String {
    format!("{REF}:{path}")
}
