//! Reads the project's files through one interface, whether they come from the work tree, the index
//! or a commit. `spelling` adds the check for paths that differ only in letter case.

mod spelling;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::stamps::{self, Stamp, stamp_of};
use super::{Entry, Mode, Oid, Repo};
use crate::base::files::{self, absent_as_none};
use crate::base::{Context, Error, Result};

/// The most bytes that are read from a file in the work tree. The rest is dropped without an error,
/// so this has to stay above the size at which penta's parsers refuse a file.
const READ_LIMIT: u64 = 8 << 20;
const MAX_SYMLINKS: usize = 16;

/// The project's files at one moment. Paths are relative to the root and use `/`.
pub struct Snapshot<'r> {
    repo: &'r Repo,
    base: Base,
    /// The entries of git's index that take precedence over a snapshot's other files. For a
    /// snapshot of the index, these are the staged files that were read, and `None` marks a removed
    /// file. For the work tree, they are the files that a sparse checkout omits.
    listed: BTreeMap<String, Option<Entry>>,
}

/// The place that a snapshot reads files from: the work tree on disk, or a git tree.
enum Base {
    Disk,
    Tree(Option<Oid>),
}

impl<'r> Snapshot<'r> {
    /// Takes a snapshot of a commit's files. It is empty if no commit is given.
    pub fn of_commit(repo: &'r Repo, commit: Option<Oid>) -> Result<Self> {
        Ok(Self { repo, base: Base::Tree(repo.tree_of(commit)?), listed: BTreeMap::new() })
    }

    /// Takes a snapshot of the files of a tree that no commit has yet.
    pub fn of_tree(repo: &'r Repo, tree: Oid) -> Self {
        Self { repo, base: Base::Tree(Some(tree)), listed: BTreeMap::new() }
    }

    /// Takes a snapshot of the work tree, including the files that a sparse checkout omits.
    pub fn of_work_tree(repo: &'r Repo) -> Result<Self> {
        let mut listed = BTreeMap::new();
        if repo.git_dir.join("info/sparse-checkout").exists() {
            for row in repo.git().args(["ls-files", "-t", "--stage", "-z"]).text()?.split('\0') {
                if let Some((about, path)) = row.split_once('\t')
                    && let ["S", mode, id, _] = about.split(' ').collect::<Vec<_>>()[..]
                {
                    listed.insert(path.to_owned(), parse_entry(mode, id)?);
                }
            }
        }
        Ok(Self { repo, base: Base::Disk, listed })
    }

    /// Takes two snapshots of the index. The first has only the staged changes. The second also has
    /// every file whose name has one of `endings`.
    ///
    /// The `git` program reads the index, because during `git commit -a` or `git commit PATH` only
    /// git knows which index is being committed. The two git processes run in parallel.
    pub fn of_staged(repo: &'r Repo, endings: &[&str]) -> Result<(Self, Self)> {
        let diff = repo.git().args(["diff", "--cached", "--raw", "-z", "--no-abbrev"]);
        let diff = diff.args(["--no-renames", "--no-relative", "--no-color"]);
        // Some editors run git, and so its hooks, with literal pathspecs.
        let list = repo.git().args(["--no-literal-pathspecs", "ls-files", "--stage", "-z", "--"]);
        let list = list.args(endings.iter().map(|ending| format!(":(icase)*{ending}")));
        // The list of indexed files is read on its own thread, while git finds the staged changes.
        let mut listed = Ok(BTreeMap::new());
        let raw = std::thread::scope(|scope| {
            scope.spawn(|| listed = list.text().and_then(|rows| merged_entries(&rows)));
            diff.text()
        })?;

        let mut changes = Self::of_commit(repo, None)?;
        let mut documents = Self { listed: listed?, ..Self::of_commit(repo, None)? };
        let mut fields = raw.split('\0');
        while let (Some(about), Some(path)) = (fields.next(), fields.next()) {
            if let [_, mode, _, id, status] = about.split(' ').collect::<Vec<_>>()[..]
                && status != "U"
            {
                changes.listed.insert(path.to_owned(), parse_entry(mode, id)?);
            }
        }
        documents.listed.extend(changes.listed.clone());
        Ok((changes, documents))
    }

    /// Applies the snapshot's staged files on top of the commit `head`, which gives the files that
    /// a new commit would have.
    pub fn over(self, head: Option<Oid>) -> Result<Self> {
        Ok(Self { base: Base::Tree(self.repo.tree_of(head)?), ..self })
    }

    /// Lists the paths that were read from the index, each with its mode. A removed file has no
    /// mode.
    pub fn listed(&self) -> impl Iterator<Item = (&str, Option<Mode>)> {
        self.listed.iter().map(|(path, entry)| (path.as_str(), entry.map(|entry| entry.mode)))
    }

    /// Lists every file in the snapshot. For a work tree, the files that git ignores are left out.
    pub fn unignored(&self) -> Result<BTreeSet<String>> {
        if let Base::Tree(_) = self.base {
            return Ok(self.list("")?.into_iter().collect());
        }
        let git = self.repo.git().args(["ls-files", "--cached", "--others", "--exclude-standard"]);
        Ok(git.arg("-z").text()?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// Reads a file, or returns `None` if it does not exist. Symlinks are followed as long as they
    /// stay inside the repository.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let real = self.resolve(path)?;
        if let Base::Disk = self.base {
            let mut content = Vec::new();
            let read = File::open(self.repo.root.join(&real))
                .and_then(|file| file.take(READ_LIMIT).read_to_end(&mut content));
            if absent_as_none(read).could_not(format_args!("read {path}"))?.is_some() {
                return Ok(Some(content));
            }
        }
        let file = self.entry(&real)?.filter(|entry| entry.mode.is_file());
        file.map(|entry| self.repo.blob(entry.oid)).transpose()
    }

    /// Returns whether the snapshot has a file or a folder at `path`.
    pub fn exists(&self, path: &str) -> Result<bool> {
        let real = self.resolve(path)?;
        let inside = format!("{real}/");
        let listed = || {
            self.listed.range(inside.clone()..).take_while(|(path, _)| path.starts_with(&inside))
        };
        if matches!(self.base, Base::Disk) && self.repo.root.join(&real).exists()
            || listed().any(|(_, entry)| entry.is_some())
        {
            return Ok(true);
        }
        match self.entry(&real)? {
            Some(entry) if entry.mode == Mode::Folder => {
                // A folder no longer exists once the index has removed the last of its files.
                let is_emptied = listed().next().is_some() && self.list(&real)?.is_empty();
                Ok(!is_emptied)
            }
            entry => Ok(entry.is_some()),
        }
    }

    /// Returns whether the snapshot or the work tree has a file or a folder at `path`. Only the work
    /// tree has what git ignores.
    pub fn exists_here_or_on_disk(&self, path: &str) -> bool {
        self.exists(path) == Ok(true) || self.repo.file(path).is_ok_and(|file| file.exists())
    }

    /// Lists the files at any depth below `folder`, sorted by path. Symlinks below the folder are
    /// listed but not followed.
    pub fn list(&self, folder: &str) -> Result<Vec<String>> {
        let folder = self.resolve(folder)?;
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let mut paths: BTreeSet<String> = match self.base {
            Base::Disk => files_below(&self.repo.root.join(&folder))?,
            Base::Tree(root) => {
                let tree = self.repo.entry(root, &folder)?.and_then(Entry::as_folder);
                self.repo.changes(None, tree)?.into_iter().map(|change| change.path).collect()
            }
        };
        for (path, entry) in &self.listed {
            match (path.strip_prefix(&prefix), entry) {
                (Some(path), Some(_)) => paths.insert(path.to_owned()),
                (Some(path), None) => paths.remove(path),
                (None, _) => continue,
            };
        }
        Ok(paths.into_iter().map(|path| format!("{prefix}{path}")).collect())
    }

    /// Lists the files below `folder` like [`Self::list`], but each path starts with `folder` as
    /// given, even if that is a symlink.
    pub fn list_through(&self, folder: &str) -> Result<Vec<String>> {
        let real = self.resolve(folder)?;
        Ok(self.list(&real)?.iter().map(|path| path.replacen(&real, folder, 1)).collect())
    }

    /// Lists the work tree's files below `folder`, unsorted, each with a hash of its metadata that
    /// shows whether it has changed. The paths are those that [`Self::list_through`] gives.
    pub fn stamps(&self, folder: &str) -> Result<Vec<(String, Stamp)>> {
        let real = self.resolve(folder)?;
        let mut found = Vec::new();
        absent_as_none(stamps::walk(&self.repo.root.join(&real), folder, &mut found))
            .could_not(format_args!("list {folder}"))?;
        let inside = format!("{real}/");
        let hidden = self
            .listed
            .iter()
            .filter(|(path, _)| path.starts_with(&inside) && !self.repo.root.join(path).exists());
        found.extend(hidden.map(|(path, _)| (path.replacen(&real, folder, 1), self.stamp(path))));
        Ok(found)
    }

    /// Returns a hash of the metadata of a file in the work tree, which shows whether the file has
    /// changed.
    pub fn stamp(&self, path: &str) -> Stamp {
        let file = self.repo.root.join(path).metadata();
        match self.listed.get(path) {
            Some(Some(hidden)) if file.is_err() => Some(stamp_of(hidden.oid.to_string())),
            _ => stamps::of(file, std::time::SystemTime::now()),
        }
    }

    /// Resolves `..` and symlinks in a path. A path that leads out of the repository or into `.git`
    /// is an error.
    pub fn resolve(&self, path: &str) -> Result<String> {
        let outside = || {
            Error::new("this path leads out of the repository's files, so penta does not use it")
                .in_file(path)
                .hint("use a file, or a relative symlink, that stays inside the repository")
        };
        let parts = |path: &str| path.rsplit('/').map(str::to_owned).collect::<Vec<_>>();
        let mut real = Vec::<String>::new();
        // The parts still to resolve, in reverse, so that the next one can be popped.
        let mut ahead = parts(path);
        let mut links = 0;
        while let Some(part) = ahead.pop() {
            match part.as_str() {
                "" | "." => continue,
                ".." => drop(real.pop().ok_or_else(outside)?),
                name if name.eq_ignore_ascii_case(".git") => return Err(outside()),
                _ => real.push(part),
            }
            if let Some(target) = self.link_target(&real.join("/"))? {
                links += 1;
                if links > MAX_SYMLINKS || Path::new(&target).has_root() {
                    return Err(outside());
                }
                real.pop();
                ahead.extend(parts(&target));
            }
        }
        if Path::new(path).has_root() { Err(outside()) } else { Ok(real.join("/")) }
    }

    /// Returns the git entry at `path`. A snapshot of the work tree has entries only for the files
    /// that a sparse checkout omits.
    pub fn entry(&self, path: &str) -> Result<Option<Entry>> {
        match (self.listed.get(path), &self.base) {
            (Some(entry), _) => Ok(*entry),
            (None, Base::Tree(root)) => self.repo.entry(*root, path),
            (None, Base::Disk) => Ok(None),
        }
    }

    fn link_target(&self, path: &str) -> Result<Option<String>> {
        if let Base::Disk = self.base
            && let Some(target) = self.repo.symlink_target(path)
        {
            return Ok(Some(slashed(&target)));
        }
        let Some(link) = self.entry(path)?.filter(|entry| entry.mode == Mode::Symlink) else {
            return Ok(None);
        };
        Ok(Some(String::from_utf8_lossy(&self.repo.blob(link.oid)?).into()))
    }
}

impl Repo {
    /// Converts a path relative to the repository's root into a path on disk. A path that leads out
    /// of the repository is an error.
    pub fn file(&self, path: &str) -> Result<PathBuf> {
        let disk = Snapshot { repo: self, base: Base::Disk, listed: BTreeMap::new() };
        Ok(self.root.join(disk.resolve(path)?))
    }

    /// Replaces a file in the work tree.
    pub fn write_file(&self, path: &str, content: &str) -> Result<()> {
        files::replace(&self.file(path)?, content.as_bytes())
    }

    /// Converts a path typed on the command line into a path relative to the repository's root.
    pub fn project_path(&self, typed: &Path) -> Result<String> {
        let real =
            |path: &Path| path.canonicalize().could_not(format_args!("find {}", path.display()));
        real(typed)?.strip_prefix(real(&self.root)?).map(slashed).map_err(|_| {
            Error::new("this is outside the repository")
                .in_file(typed.display())
                .hint("name a path inside it, or choose another repository with -C")
        })
    }
}

/// Reads the output of `git ls-files --stage -z`, without the files that have a conflict.
fn merged_entries(rows: &str) -> Result<BTreeMap<String, Option<Entry>>> {
    let entry = |row: &str| {
        let (about, path) = row.split_once('\t')?;
        let (mode, id) = about.strip_suffix(" 0")?.split_once(' ')?;
        Some(parse_entry(mode, id).map(|entry| (path.to_owned(), entry)))
    };
    rows.split('\0').filter_map(entry).collect()
}

/// Parses the mode and id that git prints for a file. Mode 0 marks a removed file and gives `None`.
fn parse_entry(mode: &str, id: &str) -> Result<Option<Entry>> {
    match i32::from_str_radix(mode, 8).could_not("read git's list of files")? {
        0 => Ok(None),
        bits => Ok(Some(Entry { oid: id.parse()?, mode: Mode::from_bits(bits) })),
    }
}

fn files_below(folder: &Path) -> Result<BTreeSet<String>> {
    let mut paths = BTreeSet::new();
    if folder.is_dir() {
        let walk = walkdir::WalkDir::new(folder).into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
            let entry = entry.could_not(format_args!("list {}", folder.display()))?;
            if entry.file_type().is_file() || entry.path_is_symlink() {
                paths.extend(entry.path().strip_prefix(folder).map(slashed));
            }
        }
    }
    Ok(paths)
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
