//! Takes stamps (hashes of file metadata) of a transcript and of the other files that reading it
//! depends on, to tell later whether any of them has changed.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::base::files::absent_as_none;
use crate::base::git::{Stamp, stamp_of, stamp_of_file};
use crate::base::text;
use crate::hosts::transcript::side_files::{Place, SideFiles};

/// How many bytes at the end of a wanted part of a file name are searched for in a folder's file
/// names. A short text is found much faster, and can only match more files.
const SEARCHED_BYTES: usize = 32;

/// The stamps (hashes of file metadata) that one import has taken to detect changed files. A file
/// that has changed since just before the import began gets no stamp, so a stamp describes what was
/// read, even if it is taken afterwards.
pub struct Stamps {
    started: SystemTime,
    /// The listing of each place that holds files which a transcript depends on, or `None` for a
    /// place that could not be listed.
    listings: HashMap<Place, Option<Listing>>,
    taken: HashMap<SideFiles, Stamp>,
}

/// The files in one place that is searched for the other files which a transcript depends on.
struct Listing {
    /// When the import began.
    started: SystemTime,
    /// The path and the name of each file.
    files: Vec<(PathBuf, String)>,
    /// Whether a folder has changed since the import began, and so may have lost a file that was
    /// read.
    is_changing: bool,
}

impl Stamps {
    /// Starts to take stamps (hashes of file metadata) for an import. It has to be called before
    /// any file is read.
    pub fn new() -> Self {
        Self { started: SystemTime::now(), listings: HashMap::new(), taken: HashMap::new() }
    }

    pub fn of_file(&self, path: &Path) -> Stamp {
        stamp_of_file(path.metadata(), self.started)
    }

    /// Returns one hash of the paths and metadata of all the files that `wanted` describes, by
    /// which a later import can tell whether they have changed.
    pub fn of_side_files(&mut self, wanted: &SideFiles) -> Stamp {
        if let Some(&stamp) = self.taken.get(wanted) {
            return stamp;
        }
        let started = self.started;
        let listing = self.listings.entry(wanted.place.clone());
        let listing = listing.or_insert_with_key(|place| Listing::of(place, started).ok());
        let files = listing.as_ref()?.files.iter();
        // A short text is searched for many times faster, and can only match more files.
        let name_part = text::tail(&wanted.name_part, SEARCHED_BYTES);
        let stamps: Option<Vec<_>> = files
            .filter(|(_, name)| name.contains(name_part))
            .map(|(path, _)| Some((path, stamp_of_file(path.metadata(), started)?)))
            .collect();
        let stamp = stamps.map(stamp_of);
        self.taken.insert(wanted.clone(), stamp);
        stamp
    }

    /// Returns one hash of the metadata of the other files that a transcript depended on in this
    /// import. Returns `None` if a file may have been added to them or removed from them meanwhile.
    pub fn of_side_files_as_read(&mut self, read: &SideFiles) -> Stamp {
        let stamp = self.of_side_files(read)?;
        (!self.listings.get(&read.place)?.as_ref()?.is_changing).then_some(stamp)
    }
}

impl Listing {
    fn of(place: &Place, started: SystemTime) -> io::Result<Self> {
        let mut listing = Self { started, files: Vec::new(), is_changing: false };
        match place {
            Place::Tree { root, depth } => listing.add_tree(root, *depth)?,
            Place::InEachFolder { parent, name } => {
                listing.check_folder(parent);
                for entry in parent.read_dir()? {
                    let folder = entry?.path();
                    if folder.is_dir() {
                        listing.add_tree(&folder.join(name), 1)?;
                    }
                }
            }
        }
        listing.files.sort();
        Ok(listing)
    }

    fn add_tree(&mut self, root: &Path, depth: usize) -> io::Result<()> {
        if absent_as_none(root.metadata())?.is_none() {
            let root = std::path::absolute(root)?;
            self.check_folder(root.ancestors().find(|above| above.exists()).unwrap_or(&root));
            return Ok(());
        }
        for entry in WalkDir::new(root).follow_links(true).max_depth(depth) {
            // A broken link counts as absent, as it does for the readers.
            let Some(entry) = absent_as_none(entry.map_err(io::Error::from))? else { continue };
            if !entry.file_type().is_dir() {
                let name = entry.file_name().to_string_lossy().into_owned();
                self.files.push((entry.into_path(), name));
            } else if entry.depth() < depth {
                self.check_folder(entry.path());
            }
        }
        Ok(())
    }

    fn check_folder(&mut self, folder: &Path) {
        self.is_changing |= stamp_of_file(folder.metadata(), self.started).is_none();
    }
}
