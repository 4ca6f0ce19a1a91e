//! Tells what a tool does from the words in its name.

use super::Effect;
use crate::base::word_list::has;

pub const READING_TOOLS: &str =
    "read get list ls search find grep glob view show fetch lookup describe";
pub const EDITING_TOOLS: &str = "edit multiedit write patch replace strreplace";
/// The verbs that mark a tool as changing something when they appear in its name.
pub const CHANGING_TOOLS: &str = "add append apply book cancel close create delete insert modify move \
                              overwrite post put remove rename save send set submit update";
pub const PLANNING_TOOLS: &str = "think todo todowrite update_plan taskcreate taskupdate";
pub const SHELL_TOOLS: &str = "bash sh zsh shell terminal powershell";

/// A tool's name, such as `read_file` or `WebFetch`, in lower case and split into words.
pub struct ToolName {
    whole: String,
    /// A tool's name with a space before each capital and in place of its punctuation.
    spaced: String,
}

impl ToolName {
    pub fn of(tool: &str) -> Self {
        let mut spaced = String::with_capacity(2 * tool.len());
        for c in tool.chars() {
            spaced.extend(c.is_uppercase().then_some(' '));
            spaced.push(if matches!(c, '_' | '-' | '.') { ' ' } else { c.to_ascii_lowercase() });
        }
        Self { whole: tool.to_lowercase(), spaced }
    }

    /// Tells whether a tool's name, or one of the words in that name, is in a list.
    pub fn has_word(&self, list: &str) -> bool {
        has(list, &self.whole) || self.spaced.split_ascii_whitespace().any(|word| has(list, word))
    }

    pub fn last_word(&self) -> &str {
        self.spaced.rsplit(' ').next().unwrap_or_default()
    }

    /// Works out from a tool's name what kind of effect the tool has, such as only reading.
    pub fn effect(&self) -> Effect {
        let changes_a_file = self.has_word(CHANGING_TOOLS) && self.has_word("file files code");
        if changes_a_file || self.has_word(EDITING_TOOLS) {
            Effect::EditsFiles
        } else if self.has_word(READING_TOOLS) {
            Effect::Reads
        } else {
            Effect::Other
        }
    }
}
