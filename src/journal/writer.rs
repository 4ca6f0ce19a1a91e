//! Appending to the journal: objects first, and the ref last.

use std::collections::BTreeMap;

use super::{HEADER_PATH, Header, Journal, REF, Record, record};
use crate::document::Document;
use crate::git::{Entry, Oid, Pack, Repo};
use crate::kit::Result;
use crate::kit::files::Lock;
use crate::trace::RunId;

/// Gathers records for one commit. Nothing is visible until [`Locked::commit`].
pub struct Writer<'r> {
    repo: &'r Repo,
    pack: Pack<'r>,
    files: BTreeMap<String, Option<Entry>>,
}

/// A writer that holds the journal's lock, and so knows its tip for certain.
pub struct Locked<'r> {
    pub journal: Journal<'r>,
    pub writer: Writer<'r>,
    _lock: Lock,
}

impl<'r> Writer<'r> {
    pub fn new(repo: &'r Repo) -> Result<Self> {
        Ok(Self { repo, pack: Pack::new(repo)?, files: BTreeMap::new() })
    }

    pub fn add(&mut self, record: Record) -> Result<()> {
        let blob = self.pack.blob(record.text.as_bytes())?;
        self.files.insert(record.path, Some(Entry::file(blob)));
        Ok(())
    }

    /// Takes back everything added about one run.
    pub fn withdraw(&mut self, id: &RunId) {
        for folder in record::folders(id) {
            self.files
                .extract_if(format!("{folder}/{id}.")..format!("{folder}/{id}/"), |_, _| true)
                .for_each(drop);
        }
    }

    /// Waits for other writers. Slow work belongs before this.
    pub fn lock(self) -> Result<Locked<'r>> {
        let lock = Lock::take(&self.repo.local_dir().join("journal.lock"))?;
        Ok(Locked { journal: Journal::open(self.repo)?, writer: self, _lock: lock })
    }
}

impl Locked<'_> {
    /// Appends one commit. Returns `None` if the journal already held every file.
    pub fn commit(self, message: &str) -> Result<Option<Oid>> {
        let Self { journal, writer: Writer { repo, mut pack, mut files }, _lock } = self;
        if files.is_empty() {
            return Ok(None);
        }
        if journal.tip.is_none() {
            files.insert(HEADER_PATH.into(), Some(header_file(&mut pack, journal.header)?));
        }
        let tree = pack.tree(journal.tree, &files)?;
        if Some(tree) == journal.tree {
            return Ok(None);
        }
        let commit = repo.commit_unsigned(&mut pack, tree, journal.tip.as_slice(), message)?;
        pack.store()?;
        repo.move_own_ref(REF, journal.tip, commit, message).map_err(|error| {
            error.hint("the journal is as it was; once the cause is gone, run the command again")
        })?;
        Ok(Some(commit))
    }
}

fn header_file(pack: &mut Pack<'_>, header: Header) -> Result<Entry> {
    pack.blob(Document::render(&header, "")?.as_bytes()).map(Entry::file)
}
