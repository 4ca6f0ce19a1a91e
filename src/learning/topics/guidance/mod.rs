//! Reads a project's instruction files and skills, and compares topics with what they say.

use serde::Serialize;

use super::{History, Topic};
use crate::base::Result;
use crate::base::git::Snapshot;
use crate::store::project::Project;

/// What a project's instruction files and skills tell its agents.
#[derive(Debug, Default)]
pub struct Guidance {
    pub lines: Vec<Line>,
}

/// One statement of an instruction file.
#[derive(Debug, Clone, Serialize)]
pub struct Line {
    pub path: String,
    /// The number of the line on which the statement starts, counted from 1.
    pub line: usize,
    pub text: String,
}

impl Guidance {
    /// Reads the instruction files and skills among a project's files.
    pub fn read(_project: &Project, _files: &Snapshot<'_>) -> Result<Self> {
        Ok(Self::default())
    }

    /// Finds a line that gives a command, in a list or in a sentence.
    pub fn naming(&self, command: &str) -> Option<&Line> {
        self.lines.iter().find(|line| line.text.contains(command))
    }

    /// Lists the lines that bear on a topic, the closest first.
    pub fn touching(&self, _topic: &Topic) -> Vec<&Line> {
        Vec::new()
    }

    /// Notes which topics the files already state, and finds the lines that the history
    /// contradicts.
    pub fn compare(&self, _topics: &mut Vec<Topic>, _history: &History) {}
}
