//! Reads and writes the stable knowledge in `wiki/`, for people and agents. Git keeps its history.
//!
//! [`pages`] lists and shows pages, [`mod@new`] starts a page, [`links`] resolves links with
//! the help of [`vault`] and [`lookalike`], and [`mod@lint`] finds what is wrong.

mod links;
mod lint;
mod lookalike;
mod new;
mod pages;
mod vault;

pub use links::Links;
pub use lint::{lint, lint_in, rule};
pub use new::{Created, STARTERS, Template, new};
pub use pages::{log, show, status};

use crate::base::Result;
use crate::base::document::Document;
use crate::base::git::Snapshot;

pub const FOLDER: &str = "wiki";

/// Tells whether a path in the wiki is a page. Hidden folders hold no pages, since editors keep
/// their settings and deleted files there.
pub fn is_page(path: &str) -> bool {
    path.ends_with(".md") && !path.contains("/.")
}

/// Reads a wiki page. A page that opens with a horizontal rule is taken to have no front matter.
pub fn read(files: &Snapshot<'_>, path: &str) -> Result<Option<Document>> {
    let Some(bytes) = files.read(path)? else { return Ok(None) };
    match Document::parse_leniently(path, bytes)? {
        (page, _) if page.opens_with_horizontal_rule() => Ok(Some(page.into_all_body())),
        (page, None) => Ok(Some(page)),
        (_, Some(fault)) => Err(fault),
    }
}

/// Tells whether the wiki has any page besides those that `penta wiki init` writes.
pub fn has_own_pages(files: &Snapshot<'_>) -> Result<bool> {
    Ok(paths(files)?.iter().any(|path| STARTERS.iter().all(|(starter, ..)| starter != path)))
}

fn paths(files: &Snapshot<'_>) -> Result<Vec<String>> {
    Ok(files.list_through(FOLDER)?.into_iter().filter(|path| is_page(path)).collect())
}
