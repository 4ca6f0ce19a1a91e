//! Finds how a project is built, tested, linted and released, from the calls that worked.

use super::{Guidance, History, Topic};
use crate::base::trace::failure::CheckKind;

/// The commands of one topic.
#[derive(Debug, Clone)]
pub struct ProjectCommand {
    /// Each command as a rule would give it, with what it is for, in the order in which they are run.
    pub commands: Vec<(CheckKind, String)>,
}

/// Finds the command topics of a history.
pub fn find(_history: &History, _guidance: &Guidance) -> Vec<Topic> {
    Vec::new()
}
