//! Writing to disk without leaving half a file, and locks that die with their process.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::{Context, Result, dry_run};

/// Replaces a file whole, creating its folder if need be.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let mut file = Replacement::new(path)?;
    file.write(content).and_then(|()| file.finish(true))
}

/// Like [`replace`], without waiting for the disk. For bulk data that can be made again.
pub fn replace_unsynced(path: &Path, content: &[u8]) -> Result<()> {
    let mut file = Replacement::new(path)?;
    file.write(content).and_then(|()| file.finish(false))
}

/// Like [`replace_unsynced`], for a file that only its owner may read.
pub fn replace_private(path: &Path, content: &[u8]) -> Result<()> {
    let mut file = Replacement::private(path)?;
    file.write(content).and_then(|()| file.finish(false))
}

/// Opens a file for appending. It and its folders are created, private to their owner, if need be.
pub fn open_private(path: &Path) -> io::Result<File> {
    create_private_folder(path.parent().unwrap_or(Path::new(".")))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}

fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Closes a folder that others can enter, and all that is in it, to everyone but its owner. What
/// belongs to someone else stays as it is.
#[cfg(unix)]
pub fn make_private(folder: &Path) {
    use std::os::unix::fs::PermissionsExt;
    const OTHERS: u32 = 0o077;
    if !folder.metadata().is_ok_and(|it| it.permissions().mode() & OTHERS != 0) {
        return;
    }
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    for entry in entries.filter(|entry| entry.depth() == 0 || !entry.path_is_symlink()) {
        if let Ok(file) = entry.path().metadata() {
            let private = fs::Permissions::from_mode(file.permissions().mode() & !OTHERS);
            fs::set_permissions(entry.path(), private).ok();
        }
    }
}

#[cfg(not(unix))]
pub fn make_private(_: &Path) {}

/// A file's new content, which takes the old one's place by rename, or not at all.
pub struct Replacement<'a> {
    path: &'a Path,
    file: NamedTempFile,
}

impl<'a> Replacement<'a> {
    pub fn new(path: &'a Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let create = || {
            if path.metadata().is_ok_and(|old| !old.is_file()) {
                return Err(io::Error::other("it is not a plain file"));
            }
            fs::create_dir_all(folder)?;
            // `File::create_new` follows the umask, where a temporary file would be private.
            tempfile::Builder::new().prefix(".tmp-").make_in(folder, |path| File::create_new(path))
        };
        Ok(Self { path, file: create().could_not(format_args!("write {}", path.display()))? })
    }

    /// Like [`Self::new`], for a file that only its owner may read, in folders that are as private.
    pub fn private(path: &'a Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let file = create_private_folder(folder).and_then(|()| NamedTempFile::new_in(folder));
        Ok(Self { path, file: file.could_not(format_args!("write {}", path.display()))? })
    }

    pub fn write(&mut self, content: &[u8]) -> Result<()> {
        self.file
            .as_file_mut()
            .write_all(content)
            .could_not(format_args!("write {}", self.path.display()))
    }

    /// For a writer of its own.
    pub fn as_file(&self) -> &File {
        self.file.as_file()
    }

    /// Keeps the old file's permissions. With `sync`, waits for the disk first.
    pub fn finish(self, sync: bool) -> Result<()> {
        let Self { path, file } = self;
        let finish = || {
            if let Ok(old) = fs::metadata(path) {
                file.as_file().set_permissions(old.permissions())?;
            }
            if sync {
                file.as_file().sync_all()?;
            }
            file.persist(path).map(drop).map_err(io::Error::from)
        };
        finish().could_not(format_args!("write {}", path.display()))
    }
}

/// Removes a file. Returns whether there was one.
pub fn remove(path: &Path) -> Result<bool> {
    let removed = absent_as_none(fs::remove_file(path));
    Ok(removed.could_not(format_args!("remove {}", path.display()))?.is_some())
}

/// Reads a file, or returns `None` if there is none.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    absent_as_none(fs::read(path)).could_not(format_args!("read {}", path.display()))
}

/// Keeps a value in a private file of penta's own.
pub fn replace_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace_private(path, &serde_json::to_vec(value).could_not("write JSON")?)
}

/// Reads what [`replace_json`] kept, or returns `None` if there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parse = |bytes: Vec<u8>| {
        serde_json::from_slice(&bytes).could_not(format_args!("read {}", path.display()))
    };
    read(path)?.map(parse).transpose()
}

/// The folder to which an environment variable has moved a host's files.
pub fn moved_by(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

pub fn absent_as_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Lets everyone who can read the file run it.
#[cfg(unix)]
pub fn make_executable(path: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path)
        .map(|file| file.permissions().mode())
        .and_then(|mode| {
            fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
        })
        .could_not(format_args!("make {} executable", path.display()))
}

#[cfg(not(unix))]
pub fn make_executable(_: &Path) -> Result<()> {
    Ok(())
}

/// An exclusive lock, held until it is dropped or the process ends.
pub struct Lock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl Lock {
    /// Waits for the lock.
    pub fn take(path: &Path) -> Result<Self> {
        Self::open(path, File::lock)
    }

    /// Waits for the lock, but no longer than `patience`.
    pub fn within(path: &Path, patience: Duration) -> Result<Self> {
        let start = Instant::now();
        Self::open(path, |file| {
            loop {
                match file.try_lock() {
                    Err(TryLockError::WouldBlock) if start.elapsed() < patience => {
                        std::thread::sleep(Duration::from_millis(10));
                    }
                    result => return result.map_err(io::Error::from),
                }
            }
        })
    }

    /// `None` if another holds it.
    pub fn if_free(path: &Path) -> Result<Option<Self>> {
        let mut is_held = false;
        let lock = Self::open(path, |file| {
            let taken = file.try_lock();
            is_held = matches!(taken, Err(TryLockError::WouldBlock));
            taken.map_err(io::Error::from)
        });
        if is_held { Ok(None) } else { lock.map(Some) }
    }

    fn open(path: &Path, mut lock: impl FnMut(&File) -> io::Result<()>) -> Result<Self> {
        // A dry run changes nothing that a lock guards, and must not create the lock's file.
        let path = &dry_run::substitute_for(path).unwrap_or_else(|| path.to_owned());
        let mut take = || {
            let file = open_private(path)?;
            lock(&file).map(|()| Self(file))
        };
        take().could_not(format_args!("lock {}", path.display()))
    }
}
