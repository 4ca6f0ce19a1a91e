//! One way to read the project's files, whether from the work tree, the index or a commit.

mod spelling;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::stamps::{self, Stamp, stamp_of};
use super::{Entry, Mode, Oid, Repo};
use crate::base::files::{self, absent_as_none};
use crate::base::{Context, Error, Result};

/// A file on disk is read only this far, which is past what any reader accepts.
const READ_LIMIT: u64 = 8 << 20;
const MAX_SYMLINKS: usize = 16;

/// The project's files at one moment. Paths are relative to the root and use `/`.
pub struct Snapshot<'r> {
    repo: &'r Repo,
    base: Base,
    /// Over a tree, what is staged. Under the disk, what a sparse checkout leaves out.
    listed: BTreeMap<String, Option<Entry>>,
}

enum Base {
    Disk,
    Tree(Option<Oid>),
}

impl<'r> Snapshot<'r> {
    /// The files of a commit; no files for no commit.
    pub fn of_commit(repo: &'r Repo, commit: Option<Oid>) -> Result<Self> {
        Ok(Self { repo, base: Base::Tree(repo.tree_of(commit)?), listed: BTreeMap::new() })
    }

    /// The work tree, with the files that a sparse checkout hides.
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

    /// Reads two parts of the index: the files that it changes, and those together with all files
    /// whose names have one of `endings`. Git is asked, because during `git commit -a` or
    /// `git commit PATH` only it knows which index counts. Its two processes run side by side.
    pub fn of_staged(repo: &'r Repo, endings: &[&str]) -> Result<(Self, Self)> {
        let diff = repo.git().args(["diff", "--cached", "--raw", "-z", "--no-abbrev"]);
        let diff = diff.args(["--no-renames", "--no-relative", "--no-color"]);
        // Some editors run git, and so its hooks, with literal pathspecs.
        let list = repo.git().args(["--no-literal-pathspecs", "ls-files", "--stage", "-z", "--"]);
        let list = list.args(endings.iter().map(|ending| format!(":(icase)*{ending}")));
        // The long list is read on its own thread, while git still compares.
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

    /// Staged files laid over `head`: what a commit would hold now.
    pub fn over(self, head: Option<Oid>) -> Result<Self> {
        Ok(Self { base: Base::Tree(self.repo.tree_of(head)?), ..self })
    }

    /// Lists the paths that were read from the index, each with its mode. A removed one has none.
    pub fn listed(&self) -> impl Iterator<Item = (&str, Option<Mode>)> {
        self.listed.iter().map(|(path, entry)| (path.as_str(), entry.map(|entry| entry.mode)))
    }

    /// Lists every file, except those of a work tree that git ignores.
    pub fn unignored(&self) -> Result<BTreeSet<String>> {
        if let Base::Tree(_) = self.base {
            return Ok(self.list("")?.into_iter().collect());
        }
        let git = self.repo.git().args(["ls-files", "--cached", "--others", "--exclude-standard"]);
        Ok(git.arg("-z").text()?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// A file's content. Symlinks are followed as long as they stay inside the repository.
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

    /// Whether there is a file or folder at `path`.
    pub fn exists(&self, path: &str) -> Result<bool> {
        let real = self.resolve(path)?;
        let inside = format!("{real}/");
        let listed =
            || self.listed.range(inside.clone()..).take_while(|it| it.0.starts_with(&inside));
        if matches!(self.base, Base::Disk) && self.repo.root.join(&real).exists()
            || listed().any(|(_, entry)| entry.is_some())
        {
            return Ok(true);
        }
        // A folder goes with the last of its files that the index removes.
        let is_emptied = || Ok(listed().next().is_some() && self.list(&real)?.is_empty());
        match self.entry(&real)? {
            Some(entry) if entry.mode == Mode::Folder => is_emptied().map(|is_gone| !is_gone),
            entry => Ok(entry.is_some()),
        }
    }

    /// The files at any depth below `folder`, in order. Symlinks are listed and not entered.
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

    /// Like [`Self::list`], with paths that start with `folder` even if that is a symlink.
    pub fn list_through(&self, folder: &str) -> Result<Vec<String>> {
        let real = self.resolve(folder)?;
        Ok(self.list(&real)?.iter().map(|path| path.replacen(&real, folder, 1)).collect())
    }

    /// The files of [`Self::list_through`] in a work tree, in no order, each with its stamp.
    pub fn stamps(&self, folder: &str) -> Result<Vec<(String, Stamp)>> {
        let (real, mut found) = (self.resolve(folder)?, Vec::new());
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

    /// The stamp of one file in a work tree.
    pub fn stamp(&self, path: &str) -> Stamp {
        let file = self.repo.root.join(path).metadata();
        match self.listed.get(path) {
            Some(Some(hidden)) if file.is_err() => Some(stamp_of(hidden.oid.to_string())),
            _ => stamps::of(file, std::time::SystemTime::now()),
        }
    }

    /// The path that `path` really names, once `..` and symlinks are followed.
    pub fn resolve(&self, path: &str) -> Result<String> {
        let outside = || {
            Error::new("this path leads out of the repository's files, so penta does not use it")
                .in_file(path)
                .hint("use a file, or a relative symlink, that stays inside the repository")
        };
        let parts = |path: &str| path.rsplit('/').map(str::to_owned).collect::<Vec<_>>();
        let (mut real, mut ahead, mut links) = (Vec::<String>::new(), parts(path), 0);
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

    /// What git records at `path`. The work tree has entries only for files it hides.
    pub fn entry(&self, path: &str) -> Result<Option<Entry>> {
        match (self.listed.get(path), &self.base) {
            (Some(entry), _) => Ok(*entry),
            (None, Base::Tree(root)) => self.repo.entry(*root, path),
            (None, Base::Disk) => Ok(None),
        }
    }

    fn link_target(&self, path: &str) -> Result<Option<String>> {
        if let (Base::Disk, Ok(target)) = (&self.base, self.repo.root.join(path).read_link()) {
            return Ok(Some(slashed(&target)));
        }
        let link = self.entry(path)?.filter(|entry| entry.mode == Mode::Symlink);
        link.map(|link| Ok(String::from_utf8_lossy(&self.repo.blob(link.oid)?).into())).transpose()
    }
}

impl Repo {
    /// Where a project path is on disk. Refuses one that leads out of the repository.
    pub fn file(&self, path: &str) -> Result<PathBuf> {
        let disk = Snapshot { repo: self, base: Base::Disk, listed: BTreeMap::new() };
        Ok(self.root.join(disk.resolve(path)?))
    }

    /// Replaces a file in the work tree.
    pub fn write_file(&self, path: &str, content: &str) -> Result<()> {
        files::replace(&self.file(path)?, content.as_bytes())
    }

    /// A path as typed on the command line, relative to the root.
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
