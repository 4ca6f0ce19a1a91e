//! The steps of quality gates: a folder for each gate, and a file for each step.

use serde::Serialize;

use super::{Journal, Record, place};
use crate::document::Document;
use crate::kit::{Result, hash, text};

const GATES: &str = "gates";

pub struct GateStep<'a, T> {
    pub gate: &'a str,
    pub number: usize,
    pub data: &'a T,
}

impl<T: Serialize> GateStep<'_, T> {
    pub fn to_record(&self) -> Result<Record> {
        let Self { gate, number, data } = self;
        let text = Document::render(data, "")?;
        Ok(Record { path: format!("{}/{number:04}.{}.md", folder(gate), hash::of(&[&text])), text })
    }
}

impl Journal<'_> {
    /// Their ids.
    pub fn gates(&self) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for shard in self.repo.folder_at(self.tree, GATES)?.keys() {
            ids.extend(
                self.repo.folder_at(self.tree, &format!("{GATES}/{shard}"))?.keys().cloned(),
            );
        }
        Ok(ids)
    }

    /// In order. Each is read only when it is asked for.
    pub fn gate_steps(
        &self,
        gate: &str,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Document>>> {
        let folder = folder(gate);
        let files = self.repo.folder_at(self.tree, &folder)?;
        let files: Vec<_> =
            files.iter().map(|(name, it)| (format!("{folder}/{name}"), it.oid)).collect();
        Ok(files
            .into_iter()
            .map(|(path, blob)| Document::parse(&place(&path), self.repo.blob(blob)?)))
    }
}

fn folder(gate: &str) -> String {
    format!("{GATES}/{}/{gate}", text::head(gate, 2))
}
