//! Defines what is known about an instruction topic.

/// What the different wordings of one repeated user instruction have in common.
#[derive(Debug, Clone)]
pub struct Instruction {
    /// The search terms that most wordings of a repeated user request share, the most distinctive
    /// first.
    pub terms: Vec<String>,
}
