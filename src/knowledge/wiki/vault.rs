//! Finds the Obsidian vault that a file lies in. There a link of either form may name a file
//! anywhere in the vault, by the end of its path.

use crate::base::git::Snapshot;
use crate::base::text;

const SETTINGS: &str = ".obsidian";

/// Returns the folder of the Obsidian vault that holds a file, if any does. The folder is empty if
/// the vault is the repository's root.
pub fn around<'p>(files: &Snapshot<'_>, path: &'p str) -> Option<&'p str> {
    let folders = || path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""]);
    let inside = |folder: &str, name: &str| format!("./{folder}/{name}");
    let has_settings = |folder: &&str| files.exists_here_or_on_disk(&inside(folder, SETTINGS));
    // Many vaults ignore their settings, and a fresh clone then has only the ignore file to go by.
    let ignores_settings = |folder: &&str| {
        let patterns = files.read(&inside(folder, ".gitignore")).ok().flatten();
        patterns.is_some_and(|bytes| text::decode(&bytes).contains(SETTINGS))
    };
    folders().find(has_settings).or_else(|| folders().find(ignores_settings))
}

/// Lists a vault's files. Obsidian leaves out hidden folders, such as that of deleted notes.
pub fn paths(files: &Snapshot<'_>, vault: &str) -> Vec<String> {
    let all = match vault {
        "" => files.unignored().map(Vec::from_iter),
        folder => files.list_through(folder),
    };
    let is_shown = |path: &String| !path[vault.len()..].split('/').any(|it| it.starts_with('.'));
    all.unwrap_or_default().into_iter().filter(is_shown).collect()
}
