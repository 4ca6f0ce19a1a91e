//! The execution log: an append-only chain of commits at `refs/penta/journal`.
//!
//! Its files are never edited and are named by their content, so two journals merge as the
//! union of their trees. What a run *is* follows from all the files about it: see [`History`].

mod digest;
mod history;
mod record;
pub mod traces;
mod writer;

use serde::{Deserialize, Serialize};

pub use history::{History, RawHistory, RunState};
pub use record::{Archived, Record, RunRecord};
pub use writer::Writer;

use crate::config::{FORMAT, check_format};
use crate::document::Document;
use crate::git::{Oid, Repo};
use crate::kit::Result;
use crate::trace::{RunId, Step};

pub const REF: &str = "refs/penta/journal";
const HEADER_PATH: &str = "journal.md";

/// The one file that describes the journal itself.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Header {
    format: u32,
    /// Rises each time a purge starts the history anew.
    epoch: u32,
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
            Some(entry) => Document::parse(&place(HEADER_PATH), repo.blob(entry.oid)?)?.data()?,
            None => Header { format: FORMAT, epoch: 0 },
        };
        check_format(header.format.into()).map_err(|error| error.in_file(REF))?;
        Ok(Self { repo, tip, tree, header })
    }

    /// Every file about one run, read and not yet parsed.
    pub fn raw_history(&self, id: &RunId) -> Result<RawHistory> {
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

    /// The runs that have gained a file since `earlier`. `None` if any file was taken away.
    pub fn runs_changed_since(&self, earlier: &Self) -> Result<Option<Vec<RunId>>> {
        let changes = self.repo.changes(earlier.tree, self.tree)?;
        if changes.iter().any(|change| change.old.is_some()) {
            return Ok(None);
        }
        let mut ids: Vec<_> =
            changes.iter().filter_map(|change| record::run_of(&change.path)).collect();
        ids.sort();
        ids.dedup();
        Ok(Some(ids))
    }
}

/// The bounded steps that the journal keeps of a run.
pub fn digest(repo: &Repo, run: &RunState) -> Result<Vec<Step>> {
    let path = place(run.record.id.as_str());
    let file = Document::parse(&path, repo.blob(run.blob)?)?;
    digest::parse(file.body()).map_err(|error| error.in_file(path))
}

/// How a journal file is named in messages: as `git show` takes it.
fn place(path: &str) -> String {
    format!("{REF}:{path}")
}
