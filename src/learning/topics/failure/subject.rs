//! Defines what a failure topic is about, and the classes of failures.

use std::collections::BTreeMap;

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
    /// The name of the linter, if the failures are a linter's findings.
    pub linter: Option<String>,
    /// The linter rules that the failed calls broke most often, the commonest first.
    pub rules: Vec<String>,
    /// The typical message of each of the most often broken linter rules, by the rule's name.
    pub messages: BTreeMap<String, String>,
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
    /// A server was out of order or overloaded.
    Outage,
    Unknown,
    /// The code that was being written did not compile.
    Code,
}

impl Class {
    /// Returns the class that has this name in `causes.txt`.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "usage" => Self::Usage,
            "setup" => Self::Setup,
            "format" => Self::Format,
            "platform" => Self::Platform,
            "sandbox" => Self::Sandbox,
            "outage" => Self::Outage,
            "code" => Self::Code,
            _ => return None,
        })
    }

    /// Tells whether a tool did its work and found fault with the code.
    pub(super) fn is_about_code(self) -> bool {
        matches!(self, Self::Lint | Self::Format | Self::Code)
    }
}
