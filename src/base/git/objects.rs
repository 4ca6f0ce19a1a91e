//! Reads blobs and trees from the object database, and compares trees.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use git2::{ErrorCode, ObjectFormat, Odb, Repository};
use serde::{Deserialize, Serialize};

use super::Repo;
use crate::base::{Context, Error, Result, text};

/// The id of a git object, which is a SHA-1 or a SHA-256 hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Oid(pub(super) git2::Oid);

impl Oid {
    /// Returns the first ten hex digits of the id, for showing to users.
    pub fn short(self) -> String {
        self.to_string().chars().take(10).collect()
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Oid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let oid = hex::decode(text).ok().and_then(|bytes| git2::Oid::from_bytes(&bytes).ok());
        oid.map(Self).ok_or_else(|| Error::new(format!("`{text}` is not a full git object id")))
    }
}

impl TryFrom<String> for Oid {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Oid> for String {
    fn from(oid: Oid) -> Self {
        oid.to_string()
    }
}

/// The kind of an entry in a git tree. Each value is the file mode that git stores.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Folder = 0o040000,
    File = 0o100644,
    Executable = 0o100755,
    Symlink = 0o120000,
    Submodule = 0o160000,
}

impl Mode {
    pub(super) fn from_bits(bits: i32) -> Self {
        [Self::Folder, Self::Executable, Self::Symlink, Self::Submodule]
            .into_iter()
            .find(|&mode| mode as i32 == bits)
            .unwrap_or(Self::File)
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

/// An entry of a git tree: the object that a name refers to, and its kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub oid: Oid,
    pub mode: Mode,
}

impl Entry {
    pub fn file(oid: Oid) -> Self {
        Self { oid, mode: Mode::File }
    }

    pub(super) fn as_folder(self) -> Option<Oid> {
        (self.mode == Mode::Folder).then_some(self.oid)
    }
}

/// A path whose content differs between two trees.
#[derive(Debug, Clone)]
pub struct Change {
    pub path: String,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

/// The entries of one git tree, by name.
pub type Folder = Arc<BTreeMap<String, Entry>>;

/// A repository's object database, opened without its refs, index or config.
pub(super) struct Objects {
    pub dir: String,
    pub format: ObjectFormat,
    pub store: Repository,
    /// A cache of the trees that have many entries. Many lookups pass through such trees, and
    /// libgit2 does not cache them.
    large_trees: RefCell<HashMap<Oid, Folder>>,
}

impl Objects {
    pub fn open(dir: &str, format: &str) -> Result<Self> {
        let format = if format == "sha256" { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        Self::with_format(dir, format)
    }

    pub fn reopen(&self) -> Result<Self> {
        Self::with_format(&self.dir, self.format)
    }

    fn with_format(dir: &str, format: ObjectFormat) -> Result<Self> {
        // A new tree may refer to blobs that are in the same pack, and so not stored yet.
        git2::opts::strict_object_creation(false);
        let store = Odb::new_ext(format)
            .and_then(|odb| odb.add_disk_alternate(dir).and_then(|()| wrap(odb)))
            .could_not(format_args!("open the git objects in {dir}"))?;
        Ok(Self { dir: dir.to_owned(), format, store, large_trees: RefCell::default() })
    }
}

/// Wraps an object database in a `git2` repository that has an empty config.
pub(super) fn wrap(odb: Odb<'_>) -> Result<Repository, git2::Error> {
    let store = Repository::from_odb(odb)?;
    store.set_config(&git2::Config::new()?)?;
    Ok(store)
}

impl Repo {
    pub fn blob(&self, oid: Oid) -> Result<Vec<u8>> {
        self.read_or_fetch(oid, |store| Ok(store.find_blob(oid.0)?.content().to_vec()))
    }

    /// Computes the id that a blob with this content would have, without storing the blob.
    pub fn blob_id(&self, content: &[u8]) -> Result<Oid> {
        git2::Oid::hash_object_ext(git2::ObjectType::Blob, content, self.objects.format)
            .map(Oid)
            .could_not("hash a file")
    }

    /// Returns whether this clone has the commit. It never uses the network.
    pub fn has_commit(&self, oid: Oid) -> bool {
        oid.0.object_format() == self.objects.format
            && self.objects.store.find_commit(oid.0).is_ok()
    }

    /// Reads the entries of a tree. A `tree` of `None` stands for the empty tree.
    pub fn folder(&self, tree: Option<Oid>) -> Result<Folder> {
        let Some(tree) = tree else { return Ok(Folder::default()) };
        if let Some(folder) = self.objects.large_trees.borrow().get(&tree) {
            return Ok(Arc::clone(folder));
        }
        let folder = self.read_or_fetch(tree, |store| {
            let tree = store.find_tree(tree.0)?;
            let entries = tree.iter().map(|entry| {
                let name = String::from_utf8_lossy(entry.name_bytes()).into_owned();
                (name, Entry { oid: Oid(entry.id()), mode: Mode::from_bits(entry.filemode()) })
            });
            Ok(Folder::new(entries.collect()))
        })?;
        if folder.len() >= 16 {
            self.objects.large_trees.borrow_mut().insert(tree, Arc::clone(&folder));
        }
        Ok(folder)
    }

    /// Looks up the entry at `path` below `tree`. Symlinks are not followed.
    pub fn entry(&self, tree: Option<Oid>, path: &str) -> Result<Option<Entry>> {
        let mut entry = tree.map(|oid| Entry { oid, mode: Mode::Folder });
        for name in path.split('/').filter(|name| !name.is_empty()) {
            entry = self.folder(entry.and_then(Entry::as_folder))?.get(name).copied();
        }
        Ok(entry)
    }

    /// Reads the entries of the folder at `path` below `tree`. The result is empty if there is no
    /// such folder.
    pub fn folder_at(&self, tree: Option<Oid>, path: &str) -> Result<Folder> {
        self.folder(self.entry(tree, path)?.and_then(Entry::as_folder))
    }

    /// Lists the files that differ between two trees. Equal subtrees are never opened, so the cost
    /// depends on the size of the difference and not on the size of the trees.
    pub fn changes(&self, old: Option<Oid>, new: Option<Oid>) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        self.compare("", old, new, &mut changes)?;
        Ok(changes)
    }

    /// Writes the difference between two trees as a unified diff. The user's diff settings and
    /// tools have no effect on it.
    pub fn diff(&self, old: Option<Oid>, new: Oid) -> Result<String> {
        let content = |entry: Option<Entry>| {
            entry.filter(|it| it.mode.is_file()).map(|it| self.blob(it.oid)).transpose()
        };
        let diff = |change: Change| {
            Ok(text::diff(&change.path, content(change.old)?, content(change.new)?))
        };
        self.changes(old, Some(new))?.into_iter().map(diff).collect()
    }

    fn compare(
        &self,
        prefix: &str,
        old: Option<Oid>,
        new: Option<Oid>,
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        if old == new {
            return Ok(());
        }
        let (old, new) = (self.folder(old)?, self.folder(new)?);
        for name in new.keys().chain(old.keys().filter(|name| !new.contains_key(*name))) {
            let sides = [old.get(name).copied(), new.get(name).copied()];
            let [old, new] = sides.map(|side| side.and_then(Entry::as_folder));
            self.compare(&format!("{prefix}{name}/"), old, new, changes)?;
            let [old, new] = sides.map(|side| side.filter(|entry| entry.mode != Mode::Folder));
            if old != new {
                changes.push(Change { path: format!("{prefix}{name}"), old, new });
            }
        }
        Ok(())
    }

    /// Reads an object with `read`. If a partial clone lacks the object, git fetches it first.
    pub(super) fn read_or_fetch<T>(
        &self,
        oid: Oid,
        read: impl Fn(&Repository) -> Result<T, git2::Error>,
    ) -> Result<T> {
        match read(&self.objects.store) {
            Err(error) if error.code() == ErrorCode::NotFound => {
                self.git().args(["cat-file", "-t", &oid.to_string()]).run().map_err(|error| {
                    error
                        .hint("a partial clone needs its remote for this; otherwise try `git fsck`")
                })?;
                read(&self.objects.store)
            }
            other => other,
        }
        .could_not(format_args!("read git object {oid}"))
    }
}
