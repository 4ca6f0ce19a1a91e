//! Telling whether files have changed, without reading them.

use std::fs::{self, DirEntry, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

/// Fewer files than this are looked at sooner than threads start.
const BATCH: usize = 128;

/// Equal as long as a file is unchanged. `None` for one that was written so lately that the next
/// write could get the same time.
pub type Stamp = Option<i64>;

pub fn stamp_of(value: impl Hash) -> i64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value).cast_signed()
}

/// Adds the files at any depth below `folder`, each named by `prefix` and its path from there.
pub fn walk(folder: &Path, prefix: &str, found: &mut Vec<(String, Stamp)>) -> io::Result<()> {
    let (now, mut entries) = (SystemTime::now(), fs::read_dir(folder)?);
    let mut batches = std::iter::from_fn(|| {
        Some(entries.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    });
    let look_at = |batch: Vec<io::Result<DirEntry>>| {
        let mut found = Vec::with_capacity(batch.len());
        for entry in batch {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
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
        found.extend(look_at(first)?);
    } else {
        // One thread lists the next batch while the others look at theirs.
        let all = std::iter::once(first).chain(batches).par_bridge().map(look_at);
        found.extend(all.collect::<io::Result<Vec<_>>>()?.into_iter().flatten());
    }
    Ok(())
}

pub fn of(file: io::Result<Metadata>, now: SystemTime) -> Stamp {
    let file = file.ok()?;
    let (changed, identity) = last_change(&file)?;
    // File systems keep time in whole seconds, or else to the kernel's tick.
    let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 20 });
    let is_settled = SystemTime::UNIX_EPOCH + changed + tick < now;
    is_settled.then(|| stamp_of((file.len(), changed, identity)))
}

/// The inode's own time of change, which no tool can set back.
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
