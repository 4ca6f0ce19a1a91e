//! Defines where the steps of gates, tasks and findings are in the journal's tree.
//!
//! Each has a folder, such as `tasks/3f/3fa9c01b77d2`, with a file `<number>.<hash>.md` for each
//! step.

use serde::Serialize;

use crate::base::git::{Folder, Oid};
use crate::base::{Result, hash, text};
use crate::store::journal::Journal;
use crate::store::journal::step_text::StepText;

/// The kinds of thing that the journal stores as a log of steps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum LogKind {
    #[serde(rename = "gate")]
    Gates,
    #[serde(rename = "task")]
    Tasks,
    #[serde(rename = "finding")]
    Findings,
}

/// Identifies the log of one gate, task or finding.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct LogId {
    #[serde(rename = "kind")]
    pub kind: LogKind,
    pub id: String,
}

/// The journal file of one step of a gate, task or finding. Its name is made of the step's number
/// and the hash of its text, so the name is the same in every clone.
#[derive(Clone)]
pub struct StepFile {
    pub name: String,
    pub text: String,
}

impl StepFile {
    pub(super) fn new(number: usize, step: &StepText) -> Result<Self> {
        let text = step.render()?;
        Ok(Self { name: format!("{number:04}.{}.md", hash::of(&[&text])), text })
    }

    /// Wraps a step file that was written elsewhere, such as in a task's claim. Returns `None` if
    /// the name does not have the form of a step's.
    pub fn named(name: &str, text: &str) -> Option<Self> {
        let (number, hash) = name.strip_suffix(".md")?.split_once('.')?;
        let is_step = number.parse::<usize>().is_ok() && hash::is_hash(hash);
        is_step.then(|| Self { name: name.into(), text: text.into() })
    }
}

/// Reads a step's number from the name of its file.
pub(super) fn step_number(file_name: &str) -> Option<usize> {
    file_name.split('.').next()?.parse().ok()
}

impl LogKind {
    pub const ALL: [Self; 3] = [Self::Tasks, Self::Gates, Self::Findings];

    /// Returns "gate", "task" or "finding", for use in a message.
    pub fn noun(self) -> &'static str {
        self.root().trim_end_matches('s')
    }

    /// Returns the top-level folder of the journal that holds the logs of this kind.
    pub(in crate::store::journal) fn root(self) -> &'static str {
        match self {
            Self::Gates => "gates",
            Self::Tasks => "tasks",
            Self::Findings => "findings",
        }
    }

    pub(super) fn path(self, id: &str, file_name: &str) -> String {
        format!("{}/{file_name}", self.folder(id))
    }

    fn folder(self, id: &str) -> String {
        format!("{}/{}/{id}", self.root(), text::head(id, 2))
    }
}

impl LogId {
    /// Finds the gate, task or finding that a path in the journal belongs to.
    pub fn at(path: &str) -> Option<Self> {
        let mut parts = path.split('/');
        let root = parts.next()?;
        let kind = LogKind::ALL.into_iter().find(|kind| kind.root() == root)?;
        Some(Self { kind, id: parts.nth(1)?.to_owned() })
    }

    /// Returns the folder of the journal that holds this log's step files.
    pub fn folder(&self) -> String {
        self.kind.folder(&self.id)
    }
}

impl Journal<'_> {
    /// Lists the ids of the gates, tasks or findings that start with `prefix`. Each comes with a
    /// version, which changes whenever its steps do.
    pub fn log_ids(&self, kind: LogKind, prefix: &str) -> Result<Vec<(String, Oid)>> {
        let shards = self.repo.folder_at(self.tree, kind.root())?;
        let shard_prefix = text::head(prefix, 2);
        let mut found = Vec::new();
        for (_, shard) in shards.iter().filter(|(name, _)| name.starts_with(shard_prefix)) {
            let logs = self.repo.folder(Some(shard.oid))?;
            let matching = logs.iter().filter(|(id, _)| id.starts_with(prefix));
            found.extend(matching.map(|(id, folder)| (id.clone(), folder.oid)));
        }
        Ok(found)
    }

    /// Lists the step files of a gate, task or finding. The list is empty for an unknown id.
    pub fn step_files(&self, kind: LogKind, id: &str) -> Result<Folder> {
        self.repo.folder_at(self.tree, &kind.folder(id))
    }
}
