//! Appending to the journal: objects first, and the ref last.

use std::collections::BTreeMap;

use super::{HEADER_PATH, Header, Journal, REF, Record, record};
use crate::base::Result;
use crate::base::document::Document;
use crate::base::files::Lock;
use crate::base::git::{Entry, Oid, Pack, Repo};
use crate::base::trace::RunId;

/// Gathers records for one commit. Nothing is visible until [`Locked::commit`].
pub struct Writer<'r> {
    repo: &'r Repo,
    pack: Pack<'r>,
    pub(super) files: BTreeMap<String, Option<Entry>>,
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
        self.replace(&record.path, &record.text)
    }

    /// Sets the text of the file at `path`.
    pub(super) fn replace(&mut self, path: &str, text: &str) -> Result<()> {
        let blob = self.pack.blob(text.as_bytes())?;
        self.files.insert(path.to_owned(), Some(Entry::file(blob)));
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
    pub fn commit(mut self, message: &str) -> Result<Option<Oid>> {
        let Journal { tip, header, .. } = self.journal;
        if self.writer.files.is_empty() {
            return Ok(None);
        }
        Ok(Some(self.publish(header, tip.as_slice(), message)?).filter(|&new| Some(new) != tip))
    }

    /// Moves the journal to a commit with the gathered files laid over its present ones. A lone
    /// parent that has exactly those files is that commit.
    pub(super) fn publish(
        &mut self,
        header: Header,
        parents: &[Oid],
        message: &str,
    ) -> Result<Oid> {
        let (repo, old) = (self.journal.repo, self.journal.tip);
        let Writer { mut pack, mut files, .. } =
            std::mem::replace(&mut self.writer, Writer::new(repo)?);
        let header = pack.blob(Document::render(&header, "")?.as_bytes())?;
        files.insert(HEADER_PATH.into(), Some(Entry::file(header)));
        let tree = pack.tree(self.journal.tree, &files)?;
        let new = match *parents {
            [parent] if repo.commit(parent)?.tree == tree => parent,
            _ => {
                let commit = repo.commit_unsigned(&mut pack, tree, parents, message)?;
                pack.store().map(|()| commit)?
            }
        };
        repo.healing(REF, || repo.move_ref(REF, old, new, message)).map_err(|error| {
            error.hint("the journal is as it was; once the cause is gone, run the command again")
        })?;
        Ok(new)
    }
}
