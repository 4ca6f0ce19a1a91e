//! Reads and writes files so that a crash never leaves half a file, and takes file locks that end
//! with their process.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::{Context, Result, dry_run, hash};

/// Replaces a file's whole content in one step, creating its folder if need be.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let mut file = Replacement::new(path)?;
    file.write(content)?;
    file.finish(true)
}

/// Replaces a file's content without waiting for the disk, which suits bulk data that can be made
/// again.
pub fn replace_unsynced(path: &Path, content: &[u8]) -> Result<()> {
    let mut file = Replacement::new(path)?;
    file.write(content)?;
    file.finish(false)
}

/// Replaces the content of a file that only its owner may read, without waiting for the disk.
pub fn replace_private(path: &Path, content: &[u8]) -> Result<()> {
    let mut file = Replacement::private(path)?;
    file.write(content)?;
    file.finish(false)
}

/// Opens a file for appending. A missing file and its missing folders are created so that only
/// their owner can read them.
pub fn open_private(path: &Path) -> io::Result<File> {
    create_private_folder(path.parent().unwrap_or(Path::new(".")))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Windows cannot lock a file that is open only for appending.
    options.create(true).read(true).append(true).open(path)
}

fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Takes away other users' access to a folder and to everything in it, if they have any access to
/// the folder. Files that belong to another user stay as they are.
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

/// Stands in for the function that takes away other users' access to a folder. It does nothing,
/// because this platform has no Unix permissions.
#[cfg(not(unix))]
pub fn make_private(_: &Path) {}

/// A temporary file that collects the new content of another file. [`Self::finish`] renames it over
/// that file, and dropping this value leaves that file as it was.
pub struct Replacement<'a> {
    path: &'a Path,
    file: NamedTempFile,
}

impl<'a> Replacement<'a> {
    /// Starts to replace the file at `path`, creating its folder if need be.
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

    /// Starts to replace a file that only its owner may read. Missing folders are created as
    /// private too.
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

    /// Returns the temporary file that collects the new content of a file being replaced, so that a
    /// caller can wrap it in its own writer.
    pub fn as_file(&self) -> &File {
        self.file.as_file()
    }

    /// Completes the replacement of a file by renaming the temporary file over it, keeping the old
    /// file's permissions. With `sync`, the content is flushed to disk first.
    pub fn finish(self, sync: bool) -> Result<()> {
        let Self { path, file } = self;
        let finish = || {
            if let Ok(old) = fs::metadata(path) {
                file.as_file().set_permissions(old.permissions())?;
            }
            if sync {
                file.as_file().sync_all()?;
            }
            // On Windows, `persist` fails while the old file is open, and `fs::rename` does not.
            file.persist(path).map(drop).or_else(|failed| fs::rename(failed.file.path(), path))
        };
        finish().could_not(format_args!("write {}", path.display()))
    }
}

/// Removes a file, and returns whether it existed.
pub fn remove(path: &Path) -> Result<bool> {
    let removed = absent_as_none(fs::remove_file(path));
    Ok(removed.could_not(format_args!("remove {}", path.display()))?.is_some())
}

/// Reads a file, or returns `None` if it does not exist.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    absent_as_none(fs::read(path)).could_not(format_args!("read {}", path.display()))
}

/// Stores a value as JSON in a file that only its owner may read.
pub fn replace_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace_private(path, &serde_json::to_vec(value).could_not("write JSON")?)
}

/// Reads a JSON file that [`replace_json`] wrote, or returns `None` if there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(bytes) = read(path)? else { return Ok(None) };
    serde_json::from_slice(&bytes).map(Some).could_not(format_args!("read {}", path.display()))
}

/// Tells whether this process is forbidden to create files in a folder, as it is in the `.git`
/// folder inside some agents' sandboxes.
pub fn is_read_only(folder: &Path) -> bool {
    let is_refusal =
        |kind| matches!(kind, ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied);
    let existing = folder.ancestors().find(|it| it.is_dir()).unwrap_or(folder);
    tempfile::tempfile_in(existing).is_err_and(|error| is_refusal(error.kind()))
}

/// Returns the folder that an environment variable names, unless the variable is unset or empty.
/// Agent hosts let users move their files in this way.
pub fn folder_from_env(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// Turns the error for a path that does not exist into `None`, and passes any other result on.
pub fn absent_as_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Makes a file executable for everyone who can read it.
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

/// Stands in for the function that makes a file executable. It does nothing, because this platform
/// has no Unix permissions.
#[cfg(not(unix))]
pub fn make_executable(_: &Path) -> Result<()> {
    Ok(())
}

/// An exclusive lock on a file, held until the value is dropped or the process ends.
pub struct Lock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl Lock {
    /// Takes the lock on the file at `path`, waiting for as long as another process holds it.
    pub fn take(path: &Path) -> Result<Self> {
        Self::open(path, File::lock)
    }

    /// Does what [`Self::take`] does, also where the lock's folder is read-only. Locking needs no
    /// right to write, so a file that exists still excludes every other process. If it cannot be
    /// created, a file in the temporary folder is locked in its place.
    pub fn take_even_if_read_only(path: &Path) -> Result<Self> {
        Self::take(path).or_else(|error| {
            if !path.parent().is_some_and(is_read_only) {
                return Err(error);
            }
            let Ok(file) = File::open(path) else {
                let name = format!("penta-{}.lock", hash::of(&[&path.to_string_lossy()]));
                return Self::take(&std::env::temp_dir().join(name));
            };
            file.lock().could_not(format_args!("lock {}", path.display()))?;
            Ok(Self(file))
        })
    }

    /// Takes the lock on the file at `path`, and fails if it is still held after `timeout`.
    pub fn within(path: &Path, timeout: Duration) -> Result<Self> {
        let start = Instant::now();
        Self::open(path, |file| {
            loop {
                match file.try_lock() {
                    Err(TryLockError::WouldBlock) if start.elapsed() < timeout => {
                        std::thread::sleep(Duration::from_millis(10));
                    }
                    result => return result.map_err(io::Error::from),
                }
            }
        })
    }

    /// Takes the lock on the file at `path` without waiting, or returns `None` if it is already
    /// held.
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
        let mut take = || -> io::Result<Self> {
            let file = open_private(path)?;
            lock(&file)?;
            Ok(Self(file))
        };
        take().could_not(format_args!("lock {}", path.display()))
    }
}
