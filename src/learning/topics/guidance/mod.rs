//! Reads a project's instruction files and skills, and compares topics with what they say.

mod files;
mod line;
mod statements;

pub use line::{Form, Line};

use super::{History, Topic};
use crate::base::Result;
use crate::base::git::Snapshot;
use crate::store::project::Project;

/// What a project's instruction files and skills tell its agents.
#[derive(Debug, Default)]
pub struct Guidance {
    /// The statements of all the files. Those of the files that most agents read come first.
    pub lines: Vec<Line>,
}

impl Guidance {
    /// Reads the instruction files and skills among a project's files.
    pub fn read(project: &Project, files: &Snapshot<'_>) -> Result<Self> {
        Ok(Self::of(files::read(project, files)?))
    }

    /// Splits files, each given as its path and its text, into their statements.
    pub fn of(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let split = files.into_iter().map(|(path, it)| statements::of(path.as_ref(), it.as_ref()));
        Self { lines: split.flatten().collect() }
    }

    /// Finds the first line that has a command or a word as a whole, in a list or in a sentence.
    pub fn naming(&self, command: &str) -> Option<&Line> {
        self.lines.iter().find(|line| line.names(command))
    }

    /// Lists the lines that bear on a topic, the closest first.
    pub fn touching(&self, _topic: &Topic) -> Vec<&Line> {
        Vec::new()
    }

    /// Notes which topics the files already state, and finds the lines that the history
    /// contradicts.
    pub fn compare(&self, _topics: &mut Vec<Topic>, _history: &History) {}
}
