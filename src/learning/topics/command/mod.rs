//! Finds how a project is built, tested, linted and released, from the calls that worked.

mod purpose;

pub use purpose::Purpose;

use super::{Guidance, History, Topic};

/// The commands of one topic.
#[derive(Debug, Clone)]
pub struct ProjectCommand {
    /// Each command as a rule would give it, with what it is for, in the order in which they are
    /// run. A command is a whole shell line, which starts with `cd FOLDER &&` if it needs a folder.
    pub commands: Vec<(Purpose, String)>,
    /// Whether agents mostly ran the commands before a commit.
    pub before_commit: bool,
}

/// Finds the command topics of a history.
pub fn find(_history: &History, _guidance: &Guidance) -> Vec<Topic> {
    Vec::new()
}
