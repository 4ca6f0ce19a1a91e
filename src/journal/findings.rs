//! The steps of findings: a folder for each finding, and a file for each step.

use serde::Serialize;

use super::{Journal, Record, place};
use crate::document::Document;
use crate::kit::{Result, hash, text};

impl Record {
    pub fn of_finding(id: &str, number: usize, step: &impl Serialize) -> Result<Self> {
        let text = Document::render(step, "")?;
        Ok(Self { path: format!("{}/{number:04}.{}.md", folder(id), hash::of(&[&text])), text })
    }
}

impl Journal<'_> {
    /// Their ids.
    pub fn findings(&self) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for shard in self.repo.folder_at(self.tree, "findings")?.values() {
            ids.extend(self.repo.folder(Some(shard.oid))?.keys().cloned());
        }
        Ok(ids)
    }

    /// In order.
    pub fn finding_steps(&self, id: &str) -> Result<Vec<Result<Document>>> {
        let (folder, repo) = (folder(id), self.repo);
        let read =
            |name, oid| Document::parse(&place(&format!("{folder}/{name}")), repo.blob(oid)?);
        Ok(repo
            .folder_at(self.tree, &folder)?
            .iter()
            .map(|(name, it)| read(name, it.oid))
            .collect())
    }
}

fn folder(id: &str) -> String {
    format!("findings/{}/{id}", text::head(id, 2))
}
