//! Stable, documented knowledge in `wiki/`, for people and agents. Its history is git's.

mod links;
mod lint;
mod new;
mod pages;

pub use links::Links;
pub use lint::{Rule, Severity, lint, lint_in};
pub use new::{STARTERS, Template, new};
pub use pages::{log, show, status};

use crate::base::Result;
use crate::base::document::Document;
use crate::base::git::Snapshot;

pub const FOLDER: &str = "wiki";

/// Editors keep their settings and their bins in hidden folders.
pub fn is_page(path: &str) -> bool {
    path.ends_with(".md") && !path.contains("/.")
}

/// Reads a page. One that opens with a horizontal rule has no front matter.
pub fn read(files: &Snapshot<'_>, path: &str) -> Result<Option<Document>> {
    let Some(bytes) = files.read(path)? else { return Ok(None) };
    match Document::salvage(path, bytes)? {
        (page, _) if page.opens_with_rule() => Ok(Some(page.into_all_body())),
        (page, None) => Ok(Some(page)),
        (_, Some(fault)) => Err(fault),
    }
}

/// Whether there is a page that penta did not start.
pub fn is_begun(files: &Snapshot<'_>) -> Result<bool> {
    Ok(paths(files)?.iter().any(|path| STARTERS.iter().all(|(starter, ..)| starter != path)))
}

fn paths(files: &Snapshot<'_>) -> Result<Vec<String>> {
    Ok(files.list_through(FOLDER)?.into_iter().filter(|path| is_page(path)).collect())
}
