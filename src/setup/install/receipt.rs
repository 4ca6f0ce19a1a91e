//! Records what uninstall could not tell from the files alone, such as that an empty folder, file
//! or `hooks` object was there before penta. The record holds no copy of any settings, which may
//! have keys in them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use similar::{DiffTag, TextDiff};

use super::plan::{Action, Plan};
use crate::base::git::Repo;
use crate::base::{Context, Result, files, hash};

/// What an uninstall needs in order to restore the user's files and folders exactly.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// The replacements that restore each file's original text, by a hash of the file's path and of
    /// its text without penta's entries.
    #[serde(rename = "mends")]
    replacements: BTreeMap<String, Vec<Replacement>>,
    empty_folders: BTreeSet<PathBuf>,
}

/// An edit that replaces the characters in `start..end` with `text`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Replacement {
    start: usize,
    end: usize,
    text: String,
}

impl Receipt {
    /// Reads this clone's record of how to restore the user's files at an uninstall. A damaged
    /// record counts as empty, and an uninstall then removes any file or folder that it leaves
    /// empty.
    pub fn load(repo: &Repo) -> Result<Self> {
        let bytes = files::read(&place(repo))?.unwrap_or_default();
        Ok(serde_json::from_slice(&bytes).unwrap_or_default())
    }

    /// Adds to a plan the step that saves or removes the record of how to restore the user's files,
    /// if that record has changed.
    pub fn save(&self, repo: &Repo, plan: &mut Plan) -> Result<()> {
        if *self == Self::load(repo)? {
            return Ok(());
        }
        if *self == Self::default() {
            plan.step(&place(repo), Action::Remove);
            plan.step(&repo.work_tree_dir(), Action::Tidy);
        } else {
            let text = serde_json::to_string(self).could_not("record what was there before")?;
            plan.step(&place(repo), Action::Write { text, executable: false });
        }
        Ok(())
    }

    /// Records how to get from `stripped`, the text that uninstall will leave in a file, back to
    /// the file's `original` text.
    pub fn note_file(&mut self, path: &Path, original: Option<&str>, stripped: &str) {
        let Some(original) = original.filter(|&it| it != stripped || it.is_empty()) else {
            self.replacements.remove(&key(path, stripped));
            return;
        };
        let diff = TextDiff::from_chars(stripped, original);
        let chars = Vec::from_iter(original.chars());
        let changes = diff.ops().iter().map(|op| op.as_tag_tuple());
        let replacements =
            changes.filter(|(tag, ..)| *tag != DiffTag::Equal).map(|(_, old, new)| Replacement {
                start: old.start,
                end: old.end,
                text: chars[new].iter().collect(),
            });
        self.replacements.insert(key(path, stripped), replacements.collect());
    }

    /// Returns a file's text from before the install, if nothing but penta's entries has changed in
    /// the file since, and forgets that record.
    pub fn take_original(&mut self, path: &Path, stripped: &str) -> Option<String> {
        let mut chars = Vec::from_iter(stripped.chars());
        for Replacement { start, end, text } in
            self.replacements.remove(&key(path, stripped))?.into_iter().rev()
        {
            chars.get(start..end)?;
            chars.splice(start..end, text.chars());
        }
        Some(chars.into_iter().collect())
    }

    /// Records the nearest existing folder above a new file if that folder is empty, so that
    /// uninstall keeps the folder.
    pub fn note_folder(&mut self, file: &Path) {
        let folder = file.ancestors().find(|it| it.is_dir());
        let is_empty = |it: &&Path| it.read_dir().is_ok_and(|mut all| all.next().is_none());
        self.empty_folders.extend(folder.filter(is_empty).map(Path::to_owned));
    }

    pub fn was_there(&self, folder: &Path) -> bool {
        self.empty_folders.contains(folder)
    }
}

fn key(path: &Path, stripped: &str) -> String {
    hash::of(&[&path.to_string_lossy(), stripped])
}

fn place(repo: &Repo) -> PathBuf {
    repo.work_tree_dir().join("install.json")
}
