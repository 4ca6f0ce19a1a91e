//! Detects paths that differ only in letter case or Unicode form, which macOS and Windows treat as
//! the same path.

use std::collections::BTreeSet;
use std::fs;

use unicode_normalization::UnicodeNormalization;

use super::{Base, Snapshot};
use crate::base::{Error, Result, text};

impl Snapshot<'_> {
    /// Normalizes a path's letter case and Unicode form, so that all spellings of it compare equal.
    /// It also undoes percent-encoding, which penta uses for combining accents in file names.
    pub fn folded(path: &str) -> String {
        let decoded = text::unescape(path);
        decoded.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
    }

    /// Refuses a new path if it, or a new folder in it, already exists in another letter case or
    /// Unicode form.
    pub fn refuse_other_spelling(&self, path: &str) -> Result<()> {
        let mut folder = String::new();
        for name in self.resolve(path)?.split('/') {
            let names = self.names_in(&folder)?;
            // Some file systems list a name in another Unicode form than it was written in.
            let is_same_name = |other: &String| {
                other.nfd().eq(name.nfd()) && self.exists(&format!("{folder}{name}")) == Ok(true)
            };
            let folded = Self::folded(name);
            if !names.iter().any(is_same_name)
                && let Some(other) = names.iter().find(|other| Self::folded(other) == folded)
            {
                let error = Error::refusal(format!(
                    "{folder}{other} exists, and differs from {folder}{name} only in letter case \
                     or Unicode form"
                ));
                return Err(error.hint(
                    "macOS and Windows cannot keep both; use the existing spelling or another name",
                ));
            }
            folder = format!("{folder}{name}/");
        }
        Ok(())
    }

    fn names_in(&self, folder: &str) -> Result<BTreeSet<String>> {
        let mut names: BTreeSet<String> = match self.base {
            Base::Tree(root) => self.repo.folder_at(root, folder)?.keys().cloned().collect(),
            // A folder that cannot be listed cannot be written to either, and the write says so.
            Base::Disk => (fs::read_dir(self.repo.root.join(folder)).into_iter().flatten())
                .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
                .collect(),
        };
        let listed = self.listed().filter(|(_, mode)| mode.is_some());
        let inside = listed.filter_map(|(path, _)| path.strip_prefix(folder)?.split('/').next());
        names.extend(inside.map(str::to_owned));
        Ok(names)
    }
}
