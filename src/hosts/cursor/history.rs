//! Finds Cursor's history. Its rows name no folder, so the workspace is read from a marker file in
//! the project's folder, or else from that folder's name, which is the workspace's path with
//! dashes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::transcript::Cursor;
use super::{tool_results, workspace};
use crate::hosts::common::history::{AddLoggedResults, History, Owner, Owners, Search};
use crate::hosts::common::transcript::Format;

pub struct CursorHistory;

impl History for CursorHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        let owners = search.owners;
        let mut projects = HashMap::new();
        for file in search.files_in(&home.join(".cursor/projects")) {
            let Some(project) = workspace::project_of(&file).map(Path::to_owned) else { continue };
            let owner =
                *projects.entry(project).or_insert_with_key(|project| owner(project, owners));
            search.take(file, Ok(owner));
        }
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(Cursor))
    }

    /// Tells whether a file that is not JSON Lines may be a Cursor transcript. Older versions of
    /// Cursor write their transcripts as plain text.
    fn may_hold_a_conversation(&self, file: &Path) -> bool {
        workspace::project_of(file).is_some()
    }

    fn logged_results(&self) -> Option<AddLoggedResults> {
        Some(tool_results::add_results)
    }
}

fn owner(project: &Path, owners: &Owners<'_>) -> Owner {
    if owners.is_any() {
        return Owner::Ours;
    }
    match workspace::named_in(project) {
        Some(workspace) => owners.of_folder(&workspace),
        None => owner_by_name(Path::new(project.file_name().unwrap_or_default()), owners),
    }
}

/// Decides which repository owns a project folder in Cursor's history from the folder's name, which
/// is the workspace's path with dashes. Many paths give the same name, so all such paths that are
/// known have to agree.
fn owner_by_name(name: &Path, owners: &Owners<'_>) -> Owner {
    let wanted = words(name);
    let mut folders = folders_spelling(Path::new("/"), &wanted);
    folders.extend(owners.folders().iter().filter(|ours| words(ours) == wanted).cloned());
    let verdicts = folders.iter().map(|folder| owners.of_folder(folder));
    verdicts.reduce(|a, b| if a == b { a } else { Owner::Unknown }).unwrap_or(Owner::Unknown)
}

/// Lists the folders whose path below `top`, split at everything but ASCII letters and digits,
/// gives exactly the `wanted` words.
fn folders_spelling(top: &Path, wanted: &[String]) -> Vec<PathBuf> {
    let mut found = Vec::from_iter(wanted.is_empty().then(|| top.to_owned()));
    for entry in fs::read_dir(top).into_iter().flatten().flatten() {
        let path = entry.path();
        let name = words(entry.file_name().as_ref());
        // A symlink whose name uses up no word could lead in a circle.
        if let Some(rest) = wanted.strip_prefix(name.as_slice())
            && path.is_dir()
            && !(name.is_empty() && path.is_symlink())
        {
            found.extend(folders_spelling(&path, rest));
        }
    }
    found
}

/// Splits a path into its runs of ASCII letters and digits, which is all that Cursor keeps of a
/// path.
fn words(path: &Path) -> Vec<String> {
    let path = path.to_string_lossy();
    let words = path.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
