//! Reads the work tree's symlinks. Where `core.symlinks` is off, as it is by default on Windows, git
//! checks a symlink out as a text file that holds its target, and such a file counts too.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Repo;

/// The size of the largest text file that may stand for a symlink by holding its target, as it does
/// where `core.symlinks` is off. Windows allows no longer path.
const MAX_TARGET_BYTES: u64 = 260;

impl Repo {
    /// Returns the target of the symlink at a path of the work tree, if there is a symlink.
    pub(super) fn symlink_target(&self, path: &str) -> Option<PathBuf> {
        let file = self.root.join(path);
        let metadata = file.symlink_metadata().ok()?;
        if metadata.is_symlink() {
            return file.read_link().ok();
        }
        if !metadata.is_file() || !(1..=MAX_TARGET_BYTES).contains(&metadata.len()) {
            return None;
        }
        // Only the index knows for sure, but reading it starts git, so ordinary text is ruled out
        // first.
        let text = fs::read_to_string(&file).ok()?;
        let could_be_a_path =
            !text.contains(char::is_whitespace) || file.with_file_name(&text).exists();
        (could_be_a_path && self.indexed_symlinks().contains(path)).then(|| text.into())
    }

    /// Finds the symlink, at `path` or at a folder above it, that git has checked out as a plain
    /// text file because `core.symlinks` is off.
    pub fn symlink_as_text<'p>(&self, path: &'p str) -> Option<&'p str> {
        let mut places = Path::new(path).ancestors().filter_map(Path::to_str);
        places.find(|it| !self.root.join(it).is_symlink() && self.symlink_target(it).is_some())
    }

    fn indexed_symlinks(&self) -> &BTreeSet<String> {
        self.indexed_symlinks.get_or_init(|| {
            let rows = self.git().args(["ls-files", "--stage", "-z"]).text().unwrap_or_default();
            let symlinks = rows.split('\0').filter(|row| row.starts_with("120000 "));
            symlinks.filter_map(|row| Some(row.split_once('\t')?.1.to_owned())).collect()
        })
    }
}
