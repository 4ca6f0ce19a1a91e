//! The execution log: an append-only chain of commits at `refs/penta/journal`.
//!
//! Its files are named by their content, so two journals merge as the union of their trees. A file
//! is edited only to take text out of it, and then keeps its name. What a run *is* follows from all the files about it: see [`History`].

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
pub use event_log::{EventLog, LogEntry, Member, Replay, Series, StepFile, TimedStep};
use history::RawHistory;
pub use history::{History, RunState};
pub use quotes::Quotes;
pub use recheck::trace_has_secret;
pub use record::{Archived, Mark, Record, RunRecord, Tombstone};
pub use writer::Writer;

use crate::base::Result;
use crate::base::document::Document;
use crate::base::git::{Change, Oid, Repo};
use crate::base::trace::{RunId, Step};
use crate::store::config::{FORMAT, check_format};

pub const REF: &str = "refs/penta/journal";
/// Where each remote's journal is fetched to, as `<remote>/journal`.
pub const REMOTES: &str = "refs/penta/remotes/";
/// How many runs to ask [`Journal::histories`] for at a time.
pub const CHUNK: usize = 512;
const HEADER_PATH: &str = "journal.md";

/// The one file that describes the journal itself.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Header {
    format: u32,
    /// Rises each time a purge starts the history anew.
    epoch: u32,
}

impl Header {
    fn read(bytes: Vec<u8>) -> Result<Self> {
        let file = Document::parse(&place(HEADER_PATH), bytes)?;
        // The format comes first: a newer header may well have other keys.
        if let Some(format) = file.fields()?.get("format").and_then(|it| it.as_u64()) {
            check_format(format).map_err(|error| error.in_file(REF))?;
        }
        file.data()
    }
}

/// The journal as it was at one commit.
#[derive(Clone, Copy)]
pub struct Journal<'r> {
    repo: &'r Repo,
    /// `None` until something has been recorded or fetched.
    pub tip: Option<Oid>,
    tree: Option<Oid>,
    header: Header,
}

impl<'r> Journal<'r> {
    pub fn open(repo: &'r Repo) -> Result<Self> {
        Self::at(repo, repo.resolve(REF)?)
    }

    pub fn at(repo: &'r Repo, tip: Option<Oid>) -> Result<Self> {
        let tree = repo.tree_of(tip)?;
        let header = match repo.entry(tree, HEADER_PATH)? {
            Some(entry) => Header::read(repo.blob(entry.oid)?)?,
            None => Header { format: FORMAT, epoch: 0 },
        };
        Ok(Self { repo, tip, tree, header })
    }

    /// Changes when the runs do, and not when anything else is recorded.
    pub fn version_of_runs(&self) -> Result<String> {
        let version = |folder| {
            Ok(self.repo.entry(self.tree, folder)?.map_or("-".into(), |it| it.oid.to_string()))
        };
        [record::RUNS, record::MARKS, record::TOMBSTONES].into_iter().map(version).collect()
    }

    /// Every file about one run, read and not yet parsed.
    fn raw_history(&self, id: &RunId) -> Result<RawHistory> {
        let (mut files, prefix) = (Vec::new(), format!("{id}."));
        for folder in record::folders(id) {
            let entries = self.repo.folder_at(self.tree, &folder)?;
            for (name, entry) in
                entries.range(prefix.clone()..).take_while(|it| it.0.starts_with(&prefix))
            {
                files.push((format!("{folder}/{name}"), entry.oid, self.repo.blob(entry.oid)?));
            }
        }
        Ok(RawHistory { id: id.clone(), files })
    }

    pub fn history(&self, id: &RunId) -> Result<History> {
        self.raw_history(id).map(RawHistory::parse)
    }

    /// Git's objects are read on one thread, and parsed on all.
    pub fn histories(&self, ids: &[RunId]) -> Result<Vec<History>> {
        let raw: Vec<_> = ids.iter().map(|id| self.raw_history(id)).collect::<Result<_>>()?;
        Ok(raw.into_par_iter().map(RawHistory::parse).collect())
    }

    /// The runs that have a file here which `other` lacks.
    pub fn runs_not_in(&self, other: &Self) -> Result<Vec<RunId>> {
        Ok(runs_added(&self.repo.changes(other.tree, self.tree)?))
    }

    /// The runs that have gained a file since `earlier`. `None` if any file was taken away.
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

/// The bounded steps that the journal keeps in one revision of a run.
pub fn digest(repo: &Repo, id: &RunId, revision: Oid) -> Result<Vec<Step>> {
    digest_in(id, repo.blob(revision)?)
}

/// The same from the record's bytes, which any thread can do.
pub fn digest_in(id: &RunId, record: Vec<u8>) -> Result<Vec<Step>> {
    let path = place(id.as_str());
    digest::parse(Document::parse(&path, record)?.body()).map_err(|error| error.in_file(path))
}

impl RunState {
    pub fn digest(&self, repo: &Repo) -> Result<Vec<Step>> {
        digest(repo, &self.record.id, self.blob)
    }
}

/// How a journal file is named in messages: as `git show` takes it.
fn place(path: &str) -> String {
    format!("{REF}:{path}")
}
