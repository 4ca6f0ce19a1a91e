//! Reads the files that are compared before and after a change. A file that cannot be read counts
//! as absent, and another rule reports why.

use crate::base::document::Document;
use crate::base::git::Snapshot;

pub fn readable(files: &Snapshot<'_>, path: &str) -> Option<Document> {
    let bytes = files.read(path).ok()??;
    Document::parse_leniently(path, bytes).ok().map(|(file, _)| file)
}

/// Reads each file below a folder whose path is `wanted`, and skips the files that cannot be read.
pub fn readable_in(files: &Snapshot<'_>, folder: &str, wanted: fn(&str) -> bool) -> Vec<Document> {
    let paths = files.list_through(folder).unwrap_or_default();
    paths.iter().filter(|path| wanted(path)).filter_map(|path| readable(files, path)).collect()
}
