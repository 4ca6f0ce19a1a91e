//! Defines a command as it is written in the settings.

use std::fmt;
use std::process::Command;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text;

/// A line for `sh -c`, or a list of a program and its arguments.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "RawCommandLine", into = "RawCommandLine")]
#[schemars(!try_from, !into, with = "RawCommandLine")]
pub enum CommandLine {
    Shell(String),
    Words { program: String, arguments: Vec<String> },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
#[serde(untagged, expecting = "a command is a line of text or a list of words; quote any numbers")]
enum RawCommandLine {
    Shell(String),
    Words(Vec<String>),
}

impl CommandLine {
    /// Returns a copy of the command with more arguments appended.
    pub fn with(&self, more: &[&str]) -> Self {
        match self.clone() {
            Self::Shell(line) => {
                let more: Vec<_> = more.iter().map(|word| text::shell_word(word)).collect();
                Self::Shell(format!("{} {}", line.trim_end(), more.join(" ")))
            }
            Self::Words { program, mut arguments } => {
                arguments.extend(more.iter().map(|&word| word.to_owned()));
                Self::Words { program, arguments }
            }
        }
    }

    /// Returns whether the command has any of these options as an argument, alone or with `=VALUE`.
    pub fn has_any(&self, names: &[&str]) -> bool {
        let is_match = |word: &str| word.split('=').next().is_some_and(|it| names.contains(&it));
        match self {
            Self::Shell(line) => line.split_whitespace().skip(1).any(is_match),
            Self::Words { arguments, .. } => arguments.iter().any(|word| is_match(word)),
        }
    }

    pub(super) fn to_command(&self) -> Command {
        let (program, arguments) = match self {
            Self::Shell(line) => ("sh", vec!["-c", line]),
            Self::Words { program, arguments } => {
                (program.as_str(), arguments.iter().map(String::as_str).collect())
            }
        };
        let mut command = Command::new(program);
        command.args(arguments);
        command
    }
}

impl TryFrom<RawCommandLine> for CommandLine {
    type Error = &'static str;

    fn try_from(raw: RawCommandLine) -> Result<Self, Self::Error> {
        match raw {
            RawCommandLine::Shell(line) if !line.trim().is_empty() => Ok(Self::Shell(line)),
            RawCommandLine::Words(mut words)
                if words.first().is_some_and(|word| !word.is_empty()) =>
            {
                Ok(Self::Words { program: words.remove(0), arguments: words })
            }
            _ => Err("the command is empty"),
        }
    }
}

impl From<CommandLine> for RawCommandLine {
    fn from(command: CommandLine) -> Self {
        match command {
            CommandLine::Shell(line) => Self::Shell(line),
            CommandLine::Words { program, arguments } => {
                Self::Words([program].into_iter().chain(arguments).collect())
            }
        }
    }
}

/// Formats the command as it would be typed into a shell.
impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shell(line) => f.write_str(line),
            Self::Words { program, arguments } => {
                f.write_str(&text::shell_word(program))?;
                arguments.iter().try_for_each(|word| write!(f, " {}", text::shell_word(word)))
            }
        }
    }
}
