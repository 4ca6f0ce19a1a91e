//! Appends commits to the journal. Objects are written first and the ref is moved last, so a crash
//! leaves the journal intact.

use std::collections::BTreeMap;

use super::repacking::RepackOnDrop;
use super::traces::{TraceName, Traces};
use super::{HEADER_PATH, Header, Journal, REF, Record, record};
use crate::base::Result;
use crate::base::document::Document;
use crate::base::files::Lock;
use crate::base::git::{Entry, Oid, Pack, Repo};
use crate::base::trace::RunId;

/// Gathers files for one commit to the journal. Readers see none of them until
/// [`LockedWriter::commit`].
pub struct Writer<'r> {
    repo: &'r Repo,
    pack: Pack<'r>,
    pub(super) files: BTreeMap<String, Option<Entry>>,
}

/// A journal writer that holds the journal's lock, so no other process can move the tip before it
/// commits.
pub struct LockedWriter<'r> {
    pub journal: Journal<'r>,
    pub writer: Writer<'r>,
    /// The traces that the run records in the next commit no longer name. They are deleted only
    /// after the commit, because the journal's present records still need them if the commit fails.
    pub(super) replaced_traces: Vec<TraceName>,
    _lock: Lock,
    /// A guard that packs loose git objects when it is dropped, if there are too many. It is set
    /// once the journal has a new commit, and is the last field so that it is dropped after the
    /// lock.
    repack: Option<RepackOnDrop<'r>>,
}

impl<'r> Writer<'r> {
    pub fn new(repo: &'r Repo) -> Result<Self> {
        Ok(Self { repo, pack: Pack::new(repo)?, files: BTreeMap::new() })
    }

    pub fn add(&mut self, record: Record) -> Result<()> {
        self.replace(&record.path, &record.text)
    }

    pub fn add_encoded(&mut self, record: record::EncodedRecord) -> Result<()> {
        let blob = self.pack.add_encoded(record.blob)?;
        self.files.insert(record.path, Some(Entry::file(blob)));
        Ok(())
    }

    /// Sets the text that the journal file at `path` will have after the commit.
    pub(super) fn replace(&mut self, path: &str, text: &str) -> Result<()> {
        let blob = self.pack.blob(text.as_bytes())?;
        self.files.insert(path.to_owned(), Some(Entry::file(blob)));
        Ok(())
    }

    /// Removes every file about one run from the files gathered for the commit.
    pub fn withdraw(&mut self, id: &RunId) {
        for folder in record::folders(id) {
            self.files
                .extract_if(format!("{folder}/{id}.")..format!("{folder}/{id}/"), |_, _| true)
                .for_each(drop);
        }
    }

    /// Takes the journal's lock, waiting for other writers. Callers should do slow work before they
    /// lock.
    pub fn lock(self) -> Result<LockedWriter<'r>> {
        let lock = Lock::take(&self.repo.local_dir().join("journal.lock"))?;
        let journal = Journal::open(self.repo)?;
        Ok(LockedWriter {
            journal,
            writer: self,
            replaced_traces: Vec::new(),
            _lock: lock,
            repack: None,
        })
    }
}

impl LockedWriter<'_> {
    /// Appends the gathered files to the journal as one commit, and returns it. Returns `None` if
    /// the journal already held every file.
    pub fn commit(mut self, message: &str) -> Result<Option<Oid>> {
        let Journal { tip, header, .. } = self.journal;
        if self.writer.files.is_empty() {
            return Ok(None);
        }
        let new_tip = self.publish(header, tip.as_slice(), message)?;
        Ok((Some(new_tip) != tip).then_some(new_tip))
    }

    /// Commits the journal's files, with this writer's additions and removals, on the given
    /// parents, and moves the journal's ref there. If there is a single parent and it has exactly
    /// those files, the ref moves to that parent instead.
    pub(super) fn publish(
        &mut self,
        header: Header,
        parents: &[Oid],
        message: &str,
    ) -> Result<Oid> {
        let Journal { repo, tip: old, .. } = self.journal;
        let Writer { mut pack, mut files, .. } =
            std::mem::replace(&mut self.writer, Writer::new(repo)?);
        let header = pack.blob(Document::render(&header, "")?.as_bytes())?;
        files.insert(HEADER_PATH.into(), Some(Entry::file(header)));
        let tree = pack.tree(self.journal.tree, &files)?;
        let new = match *parents {
            [parent] if repo.commit(parent)?.tree == tree => parent,
            _ => {
                let commit = repo.commit_unsigned(&mut pack, tree, parents, message)?;
                pack.store()?;
                commit
            }
        };
        repo.clearing_stale_lock(REF, || repo.move_ref(REF, old, new, message)).map_err(
            |error| {
                error
                    .hint("the journal is as it was; once the cause is gone, run the command again")
            },
        )?;
        self.repack.get_or_insert_with(|| RepackOnDrop(repo));
        let traces = Traces::of(repo);
        for name in self.replaced_traces.drain(..) {
            traces.remove(&name)?;
        }
        Ok(new)
    }
}
