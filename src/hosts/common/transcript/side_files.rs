//! Describes the other files on which the reading of a transcript depends, such as a sub-agent's
//! parent. An import reads the transcript again if any of them has changed, appeared or gone.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A description of other files that the reading of a transcript depends on: those in one place
/// whose names contain a given text. There may be no such files.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SideFiles {
    pub place: Place,
    pub name_part: String,
}

/// The place to search for other files that the reading of a transcript depends on.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    /// A path, and what lies up to `depth` levels below it.
    Tree { root: PathBuf, depth: usize },
    /// The folders `parent/*/name`, without their subfolders.
    InEachFolder { parent: PathBuf, name: String },
}

impl SideFiles {
    /// Describes one file, or all files at any depth in a folder.
    pub fn at(path: PathBuf) -> Self {
        Self::named("", path, usize::MAX)
    }

    /// Describes the files with `name_part` in their name that lie up to `depth` levels below a
    /// folder. The folder's own files are one level below it.
    pub fn named(name_part: &str, folder: PathBuf, depth: usize) -> Self {
        Self { place: Place::Tree { root: folder, depth }, name_part: name_part.to_owned() }
    }

    /// Describes the files with `name_part` in their name in the folders `parent/*/name`.
    pub fn in_each_folder(name_part: &str, parent: PathBuf, name: &str) -> Self {
        let place = Place::InEachFolder { parent, name: name.to_owned() };
        Self { place, name_part: name_part.to_owned() }
    }
}
