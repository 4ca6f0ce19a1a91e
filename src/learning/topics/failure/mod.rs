//! Finds the causes of failed calls that recur across conversations.

use super::{History, Topic};

/// What the failed calls of one topic have in common.
#[derive(Debug, Clone)]
pub struct Failure {
    /// The error's line, with the parts that vary between occurrences masked.
    pub error: String,
    /// The longest literal text that the outputs of the failed calls share, if there is a telling
    /// one. A rule can use it as its trigger.
    pub literal: Option<String>,
    /// The command or tool that failed, if it was mostly the same one.
    pub command: Option<String>,
    pub class: Class,
}

/// The sort of a failure, which decides how much a rule about it could save.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A command, option or request was written wrongly.
    Usage,
    /// Something was not installed, built, set or started first.
    Setup,
    Lint,
    Format,
    /// The shell or the system's own programs differ from what the agent expected.
    Platform,
    /// A sandbox or a missing permission stopped the call.
    Sandbox,
    Unknown,
    /// The code that was being written did not compile or did not work yet.
    Code,
}

/// Returns the line of a failed call's output that best names its cause, or `None` if the output
/// names none, as when a test only fails an assertion.
pub fn cause_line(output: &str) -> Option<String> {
    crate::base::trace::signature::obstacle(output).map(str::to_owned)
}

/// Finds the failure topics of a history.
pub fn find(_history: &History) -> Vec<Topic> {
    Vec::new()
}
