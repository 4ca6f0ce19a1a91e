//! Writes git objects. They are collected in an unnamed temporary file in git's pack format and
//! enter the repository together, so memory use stays flat and a crash before [`Pack::store`]
//! leaves nothing behind.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};

use git2::{ObjectFormat, ObjectType, Odb, Repository};
use sha2::Digest;

use super::{EncodedObject, Entry, Mode, Oid, Repo, objects};
use crate::base::{Context, Error, Result, dry_run};

/// A pack with fewer objects than this is stored as loose objects, as `git fetch` does.
const UNPACK_LIMIT: usize = 100;
const HEADER_SIZE: usize = 12;

/// A batch of new git objects, which enter the repository when [`Pack::store`] is called.
pub struct Pack<'r> {
    repo: &'r Repo,
    file: BufWriter<File>,
    added: HashSet<Oid>,
}

impl<'r> Pack<'r> {
    pub fn new(repo: &'r Repo) -> Result<Self> {
        let mut file = tempfile::tempfile_in(&repo.common_dir)
            .map(BufWriter::new)
            .could_not(format_args!("write in {}", repo.common_dir.display()))?;
        file.write_all(&[0; HEADER_SIZE]).could_not("start a pack")?;
        Ok(Self { repo, file, added: HashSet::new() })
    }

    pub fn blob(&mut self, content: &[u8]) -> Result<Oid> {
        self.add(ObjectType::Blob, content)
    }

    /// Builds a tree from `base` by setting each path in `edits` to its entry, or removing the path
    /// if its entry is `None`.
    pub fn tree(
        &mut self,
        base: Option<Oid>,
        edits: &BTreeMap<String, Option<Entry>>,
    ) -> Result<Oid> {
        let scratch = Odb::new_ext(self.repo.objects.format)
            .and_then(|odb| {
                odb.add_new_mempack_backend(1)?;
                objects::wrap(odb)
            })
            .could_not("build a tree")?;
        let edits: Vec<_> = edits.iter().map(|(path, entry)| (path.as_str(), *entry)).collect();
        match self.subtree(&scratch, base, &edits)? {
            Some(tree) => Ok(tree),
            None => self.add(ObjectType::Tree, b""),
        }
    }

    /// Applies additions, changes and removals of files to the git tree of one folder. Returns the
    /// new tree, or `None` if the folder ends up empty.
    fn subtree(
        &mut self,
        scratch: &Repository,
        base: Option<Oid>,
        edits: &[(&str, Option<Entry>)],
    ) -> Result<Option<Oid>> {
        let mut own = Vec::new();
        let mut deeper: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for &(path, entry) in edits {
            match path.split_once('/') {
                Some((name, rest)) => deeper.entry(name).or_default().push((rest, entry)),
                None => own.push((path, entry)),
            }
        }
        let existing = self.repo.folder(base)?;
        for (name, edits) in deeper {
            let old = existing.get(name);
            if old.is_some_and(|old| old.mode != Mode::Folder) {
                return Err(Error::new(format!("`{name}` has to be a folder, and is not"))
                    .hint("rename it and commit, then run the command again"));
            }
            let tree = self.subtree(scratch, old.map(|old| old.oid), &edits)?;
            own.push((name, tree.map(|oid| Entry { oid, mode: Mode::Folder })));
        }
        let content = self.encode_tree(scratch, base, &own).could_not("build a tree")?;
        if content.is_empty() { Ok(None) } else { self.add(ObjectType::Tree, &content).map(Some) }
    }

    fn encode_tree(
        &self,
        scratch: &Repository,
        base: Option<Oid>,
        edits: &[(&str, Option<Entry>)],
    ) -> Result<Vec<u8>, git2::Error> {
        let base = base.map(|base| self.repo.objects.store.find_tree(base.0)).transpose()?;
        let mut builder = scratch.treebuilder(base.as_ref())?;
        for &(name, entry) in edits {
            match entry {
                Some(entry) => drop(builder.insert(name, entry.oid.0, entry.mode as i32)?),
                None if builder.get(name)?.is_some() => builder.remove(name)?,
                None => {}
            }
        }
        if builder.is_empty() {
            return Ok(Vec::new());
        }
        Ok(scratch.odb()?.read(builder.write()?)?.data().to_vec())
    }

    pub(super) fn add(&mut self, kind: ObjectType, content: &[u8]) -> Result<Oid> {
        self.add_encoded(self.repo.encoder().object(kind, content)?)
    }

    pub fn add_encoded(&mut self, object: EncodedObject) -> Result<Oid> {
        if self.added.insert(object.oid) {
            self.file.write_all(&object.bytes).could_not("write a git object")?;
        }
        Ok(object.oid)
    }

    /// Stores the pack's objects in the repository. Git checks them and flushes them to disk.
    pub fn store(self) -> Result<()> {
        let repo = self.repo;
        let count = self.added.len();
        let file = match repo.objects.format {
            ObjectFormat::Sha256 => self.finish_file::<sha2::Sha256>(),
            _ => self.finish_file::<sha1::Sha1>(),
        };
        let file = file.could_not("finish a pack")?;
        // Unpacking an object that the repository already has would touch its file.
        let is_unpacked = count < UNPACK_LIMIT && !dry_run::is_on();
        let command =
            if is_unpacked { ["unpack-objects", "-q"] } else { ["index-pack", "--stdin"] };
        retry_after_repack(|| {
            let file = (&file).rewind().and_then(|()| file.try_clone()).could_not("read a pack")?;
            let git =
                repo.git().args(["-c", "core.fsync=committed", "-c", "core.fsyncMethod=batch"]);
            git.args(command).input_file(file).run()
        })
    }

    /// Completes the pack file by filling in its header and appending its checksum.
    fn finish_file<D: Digest>(self) -> io::Result<File> {
        let mut file = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
        let count = u32::try_from(self.added.len()).map_err(io::Error::other)?;
        file.rewind()?;
        file.write_all(&[*b"PACK", 2u32.to_be_bytes(), count.to_be_bytes()].concat())?;
        file.rewind()?;
        let mut checksum = D::new();
        let mut buffer = vec![0; 1 << 16];
        while let read @ 1.. = file.read(&mut buffer)? {
            checksum.update(&buffer[..read]);
        }
        file.write_all(&checksum.finalize())?;
        Ok(file)
    }
}

/// Runs a git command that writes objects, and runs it up to twice more if it could not write a
/// loose object. That happens when a concurrent `git repack` removes an emptied object folder just
/// as the command is about to write into it.
pub(super) fn retry_after_repack<T>(write: impl Fn() -> Result<T>) -> Result<T> {
    const SIGNS: [&str; 2] = ["unpack-objects", "unable to create temporary file"];
    for _ in 0..2 {
        match write() {
            Err(error) if SIGNS.iter().any(|sign| error.message.contains(sign)) => {}
            other => return other,
        }
    }
    write()
}

impl Repo {
    /// Measures how many bytes a commit and all its history take on disk.
    pub fn disk_usage(&self, tip: Oid) -> Result<u64> {
        let git = self.git().args(["rev-list", "--disk-usage", "--objects", "--missing=allow-any"]);
        git.arg(tip.to_string()).text()?.trim().parse().could_not("measure the history")
    }
}
