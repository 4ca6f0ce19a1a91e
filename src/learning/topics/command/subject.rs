//! Defines what is known about a command topic.

use super::purpose::Purpose;

/// The commands of one topic.
#[derive(Debug, Clone)]
pub struct ProjectCommand {
    /// Each command as a rule would give it, with what it is for, in the order in which they are
    /// run. A command is a whole shell line, which starts with `cd FOLDER &&` if it needs a folder.
    pub commands: Vec<(Purpose, String)>,
    /// Those of the commands that a rule has to give, since the instruction files lack them.
    pub needed: Vec<(Purpose, String)>,
    /// Whether agents mostly ran the commands before a commit.
    pub before_commit: bool,
    /// The failed tries of other commands, by run and call, if only they make the topic strong.
    pub(super) rests_on: Vec<(usize, usize)>,
}

impl ProjectCommand {
    /// Returns what the needed commands are for. Only the usual checks have several purposes.
    pub fn purpose(&self) -> Purpose {
        match &self.needed[..] {
            [(first, _), rest @ ..] if rest.iter().all(|(it, _)| it == first) => *first,
            _ => Purpose::AllChecks,
        }
    }
}
