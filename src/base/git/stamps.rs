//! Tells whether files have changed from their metadata, without reading them.

use std::fs::{self, DirEntry, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

/// How many folder entries one thread handles at a time when files' metadata is read in parallel.
/// For fewer entries, starting threads would take longer than the work.
const BATCH: usize = 128;

/// A hash of a file's metadata, which stays equal as long as the file is unchanged. It is `None` if
/// the file is missing, or was written so recently that another write could get the same time.
pub type Stamp = Option<i64>;

/// Hashes any value into a number that can be stored, and compared later to see whether the value
/// has changed.
pub fn stamp_of(value: impl Hash) -> i64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value).cast_signed()
}

/// Returns a hash of the running penta's version, file size and modification time. It lets a cache
/// detect that another build wrote it, whose results may differ.
pub fn stamp_of_program() -> i64 {
    let file = std::env::current_exe().and_then(fs::metadata).ok();
    stamp_of((env!("CARGO_PKG_VERSION"), file.map(|file| (file.len(), file.modified().ok()))))
}

/// Adds the files at any depth below `folder` to `found`, each with a hash of its metadata. A file
/// is named by `prefix` followed by its path below `folder`.
pub fn walk(folder: &Path, prefix: &str, found: &mut Vec<(String, Stamp)>) -> io::Result<()> {
    let now = SystemTime::now();
    let mut entries = fs::read_dir(folder)?;
    let mut batches = std::iter::from_fn(|| {
        Some(entries.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    });
    let stamp_batch = |batch: Vec<io::Result<DirEntry>>| {
        let mut found = Vec::with_capacity(batch.len());
        for entry in batch {
            let entry = entry?;
            let name = entry.file_name();
            let kind = entry.file_type()?;
            let path = [prefix, "/", &name.to_string_lossy()].concat();
            if kind.is_file() {
                found.push((path, of(entry.metadata(), now)));
            } else if kind.is_symlink() {
                found.push((path, of(fs::metadata(entry.path()), now)));
            } else if kind.is_dir() && name != ".git" {
                walk(&entry.path(), &path, &mut found)?;
            }
        }
        io::Result::Ok(found)
    };
    let first = batches.next().unwrap_or_default();
    if first.len() < BATCH {
        found.extend(stamp_batch(first)?);
    } else {
        // One thread lists the next batch while the others read the metadata of theirs.
        let all = std::iter::once(first).chain(batches).par_bridge().map(stamp_batch);
        found.extend(all.collect::<io::Result<Vec<_>>>()?.into_iter().flatten());
    }
    Ok(())
}

/// Hashes a file's size, time of last change and inode, to tell later whether it has changed.
/// Returns `None` for a file that is missing or was written only just before `now`.
pub fn of(file: io::Result<Metadata>, now: SystemTime) -> Stamp {
    let file = file.ok()?;
    let (changed, identity) = last_change(&file)?;
    // File systems keep time in whole seconds, or else to the kernel's tick.
    let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 20 });
    let is_old_enough = SystemTime::UNIX_EPOCH + changed + tick < now;
    is_old_enough.then(|| stamp_of((file.len(), changed, identity)))
}

/// Returns a file's `ctime` and inode number. Unlike the modification time, `ctime` cannot be set
/// back by a tool.
#[cfg(unix)]
fn last_change(file: &Metadata) -> Option<(Duration, u64)> {
    use std::os::unix::fs::MetadataExt;
    let time = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    Some((time, file.ino()))
}

#[cfg(not(unix))]
fn last_change(file: &Metadata) -> Option<(Duration, u64)> {
    Some((file.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?, 0))
}
