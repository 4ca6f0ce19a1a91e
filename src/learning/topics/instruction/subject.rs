//! Defines what is known about an instruction topic.

/// What the requests of one topic have in common.
#[derive(Debug, Clone)]
pub struct Instruction {
    /// The search terms that most wordings of the request share, the most telling first.
    pub terms: Vec<String>,
}
