//! Writes a proposal's key into the text of its pull request, and reads the key back.
//!
//! The commit of a closed pull request is often gone, and anyone can edit its title.

use super::key::Key;
use super::{Base, Branch, old_titles};
use crate::base::Result;
use crate::base::git::Repo;

impl Branch {
    /// Returns the title and body for the branch's pull request: its commit message, and then its
    /// key in a comment that forges do not display.
    pub fn pull_request_text(&self, repo: &Repo, base: &Base) -> Result<String> {
        let description = self.description(repo, base)?;
        Ok(match self.key(repo, base)?.trailer()? {
            Some(trailer) => format!("{description}\n\n<!--\n{trailer}\n-->"),
            None => description,
        })
    }
}

impl Key {
    /// Reads a proposal's key from the title and body of a pull request from the named branch.
    pub fn of_pull_request(branch: &str, title: &str, body: &str) -> Self {
        Self::from_trailer(branch, body).unwrap_or_else(|| old_titles::key(branch, title))
    }
}
