//! Telling whether files have changed, without reading them.

use std::fs::{self, DirEntry, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

/// Fewer files than this are looked at sooner than threads start.
const WORTH_THREADS: usize = 256;

/// Equal as long as a file is unchanged. `None` for one that was written so lately that the next
/// write could get the same time.
pub type Stamp = Option<i64>;

pub fn stamp_of(value: impl Hash) -> i64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value).cast_signed()
}

/// Adds the files at any depth below `folder`, each named by `prefix` and its path from there.
pub fn walk(folder: &Path, prefix: &str, found: &mut Vec<(String, Stamp)>) -> io::Result<()> {
    let (now, mut files) = (SystemTime::now(), Vec::new());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = [prefix, "/", &entry.file_name().to_string_lossy()].concat();
        match entry.file_type()? {
            kind if kind.is_file() || kind.is_symlink() => files.push((path, entry)),
            kind if kind.is_dir() && entry.file_name() != ".git" => {
                walk(&entry.path(), &path, found)?;
            }
            _ => {}
        }
    }
    let stamp = |(path, entry): (String, DirEntry)| {
        let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
        (path, of(if is_link { fs::metadata(entry.path()) } else { entry.metadata() }, now))
    };
    if files.len() < WORTH_THREADS {
        found.extend(files.into_iter().map(stamp));
    } else {
        found.par_extend(files.into_par_iter().map(stamp));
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
