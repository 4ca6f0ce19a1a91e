//! Finds what people keep telling their agents, in whatever words.

use super::{History, Topic};

/// What the requests of one topic have in common.
#[derive(Debug, Clone)]
pub struct Instruction {
    /// The search terms that most wordings of the request share, the most telling first.
    pub terms: Vec<String>,
}

/// Finds the instruction topics of a history.
pub fn find(_history: &History) -> Vec<Topic> {
    Vec::new()
}
