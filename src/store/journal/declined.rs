//! Defines the journal's record of a suggestion whose pull request was closed unmerged.
//!
//! A nightly job cannot commit to a protected branch, and has a fresh clone each time. Without this
//! record it would make the same suggestions for ever. Use it through `store::review::outcome`.

use serde::Serialize;

use super::{Journal, Record};
use crate::base::document::Document;
use crate::base::{Result, hash};

/// The journal file for a declined review branch. It holds only the branch's name, so that every
/// clone writes the same file.
#[derive(Serialize)]
pub struct Declined<'a> {
    pub branch: &'a str,
}

impl Declined<'_> {
    pub fn to_record(&self) -> Result<Record> {
        Ok(Record { path: self.path(), text: Document::render(self, "")? })
    }

    pub fn is_in(&self, journal: &Journal<'_>) -> Result<bool> {
        Ok(journal.repo.entry(journal.tree, &self.path())?.is_some())
    }

    fn path(&self) -> String {
        format!("declined/{}.md", hash::of(&[self.branch]))
    }
}
