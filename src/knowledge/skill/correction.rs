//! Defines a correction: the part of an instruction that the history contradicts, which a rule
//! replaces or removes. It keeps the lines as they were, so that a revert can put them back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A wrong statement in a file. Together, `before`, `wrong` and `after` are whole lines.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Correction {
    pub path: String,
    /// The number of the line on which the statement starts.
    pub line: usize,
    /// The lines before the statement's own, from the last one that is not blank.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub above: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub before: String,
    /// The sentence, the cell of a table, or the command that is wrong.
    pub wrong: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub after: String,
    /// Whether the statement is the cell of a table.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_table: bool,
    /// Whether the rule itself takes the statement's place.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_rule: bool,
    /// The command that takes the place of a wrong one in a code block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

impl Correction {
    /// Returns the whole lines that hold a wrong statement, as they were before it was corrected.
    pub fn original(&self) -> String {
        format!("{}{}{}", self.before, self.wrong, self.after)
    }
}
