//! Defines what is known about a command topic.

use super::purpose::Purpose;

/// The build, test or similar commands that one topic is about.
#[derive(Debug, Clone)]
pub struct ProjectCommand {
    /// Each command as a rule would give it, with what it is for, in the order in which they are
    /// run. A command is a whole shell line, which starts with `cd FOLDER &&` if it needs a folder.
    pub commands: Vec<(Purpose, String)>,
    /// The topic's commands that a rule has to give, because the instruction files lack them.
    pub needed: Vec<(Purpose, String)>,
    /// Whether agents mostly ran the topic's commands just before a commit.
    pub before_commit: bool,
    /// Agents' failed guesses at the topic's commands, as positions of run and call, if those
    /// failures are the only reason to recommend a rule.
    pub(super) rests_on: Vec<(usize, usize)>,
}

impl ProjectCommand {
    /// Returns what the commands that a rule has to give are for. If they have several purposes,
    /// they count as the project's checks in general.
    pub fn purpose(&self) -> Purpose {
        match &self.needed[..] {
            [(first, _), rest @ ..] if rest.iter().all(|(it, _)| it == first) => *first,
            _ => Purpose::AllChecks,
        }
    }
}
