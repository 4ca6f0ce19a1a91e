//! Things that go forward in steps: a folder for each, and a numbered file for each step.

use serde::Serialize;

use super::{Journal, Record, place};
use crate::document::Document;
use crate::git::{Folder, Oid};
use crate::kit::{Result, hash, text};

#[derive(Debug, Clone, Copy)]
pub enum Series {
    Gates,
    Tasks,
    Findings,
}

/// One step as a file. Its name sorts by its number, and is the same in every clone.
#[derive(Clone)]
pub struct StepFile {
    pub name: String,
    pub text: String,
}

impl StepFile {
    pub fn new(number: usize, data: &impl Serialize, body: &str) -> Result<Self> {
        let text = Document::render(data, body)?;
        Ok(Self { name: format!("{number:04}.{}.md", hash::of(&[&text])), text })
    }

    /// One that was made elsewhere. `None` if that is not the name of a step with this text.
    pub fn named(name: &str, text: &str) -> Option<Self> {
        let number = name.strip_suffix(&format!(".{}.md", hash::of(&[text])))?;
        number.parse::<usize>().ok().map(|_| Self { name: name.into(), text: text.into() })
    }
}

impl Series {
    pub fn record(self, id: &str, step: StepFile) -> Record {
        Record { path: format!("{}/{}", self.folder(id), step.name), text: step.text }
    }

    fn root(self) -> &'static str {
        match self {
            Self::Gates => "gates",
            Self::Tasks => "tasks",
            Self::Findings => "findings",
        }
    }

    fn folder(self, id: &str) -> String {
        format!("{}/{}/{id}", self.root(), text::head(id, 2))
    }
}

impl Journal<'_> {
    /// The ids that start with `prefix`, each with a version that changes when it gains a step.
    pub fn members(&self, series: Series, prefix: &str) -> Result<Vec<(String, Oid)>> {
        let (shards, mut found) = (self.repo.folder_at(self.tree, series.root())?, Vec::new());
        for (_, shard) in shards.iter().filter(|it| it.0.starts_with(text::head(prefix, 2))) {
            let members = self.repo.folder(Some(shard.oid))?;
            let members = members.iter().filter(|(id, _)| id.starts_with(prefix));
            found.extend(members.map(|(id, folder)| (id.clone(), folder.oid)));
        }
        Ok(found)
    }

    /// Empty if there is no such member.
    pub fn step_files(&self, series: Series, id: &str) -> Result<Folder> {
        self.repo.folder_at(self.tree, &series.folder(id))
    }

    /// In order. Each is read only when it is asked for.
    pub fn steps(
        &self,
        series: Series,
        id: &str,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Document>>> {
        let folder = series.folder(id);
        let files = self.step_files(series, id)?;
        let files: Vec<_> =
            files.iter().map(|(name, it)| (format!("{folder}/{name}"), it.oid)).collect();
        Ok(files
            .into_iter()
            .map(|(path, blob)| Document::parse(&place(&path), self.repo.blob(blob)?)))
    }
}
