//! Splits a command into parts that can be kept or left out one by one, and writes parts as a shell
//! line.

use super::purpose::{Purpose, Task, file_name};
use super::roots;
use super::vocabulary;
use crate::base::text;
use crate::base::word_list::has;

/// One piece of a shell command: a word, an option with its value, or a preceding command that
/// prepares the environment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub role: Role,
    /// This piece of a command, such as an option with its value, as it is written on a shell line.
    pub text: String,
    /// The name of the option or variable that this piece of a command sets, by which pieces that
    /// differ only in their value are matched. It is empty for an operand.
    pub slot: String,
}

/// What a piece of a shell command does, such as naming the program or setting a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// This piece of the shell line is a separate command that prepares the environment, such as
    /// `source env.sh`.
    Activation,
    Variable,
    /// This piece of the command is its program, a launcher such as `npx` before the program, or
    /// the name of its task.
    Name,
    /// This piece of the command is an option that is known to take a value which matters, such as
    /// an Xcode scheme or a build tag.
    Setting,
    /// This piece of the command is an operand, or an option that penta knows nothing about.
    Argument,
    /// This piece of the command only picks one test or changes what is printed, so a rule that
    /// gives the command leaves it out.
    Incidental,
}

impl Part {
    pub fn variable(assignment: &str) -> Self {
        let name = assignment.split('=').next().unwrap_or_default();
        Self { role: Role::Variable, text: quoted(assignment), slot: name.to_owned() }
    }

    /// Reads an assignment such as `$env:CI=1`, which PowerShell runs as a statement of its own.
    pub fn powershell_variable(assignment: &str) -> Option<Self> {
        let (name, value) = assignment.split_once('=')?;
        let text = format!("{name}=\"{value}\";");
        Some(Self { role: Role::Activation, text, slot: name.to_owned() })
    }

    /// Tells whether this piece of a command is an operand that names one file, and not a folder or
    /// a pattern.
    pub fn names_a_file(&self) -> bool {
        let ending = file_name(&self.text).rsplit_once('.').map_or("", |(_, ending)| ending);
        self.slot.is_empty() && !ending.is_empty()
    }

    pub fn activation(words: &[String]) -> Self {
        let words: Vec<_> = words.iter().map(|word| quoted(word)).collect();
        let slot = words.first().cloned().unwrap_or_default();
        Self { role: Role::Activation, text: format!("{} &&", words.join(" ")), slot }
    }
}

/// Splits a command's words, from its program on, into its name, its options with their values, and
/// its operands.
pub fn split(words: &[String], task: &Task) -> Vec<Part> {
    let runs_tests = task.purpose.is_some_and(Purpose::runs_tests);
    let mut parts = Vec::new();
    let mut rest = words.iter().enumerate().peekable();
    while let Some((at, word)) = rest.next() {
        let is_in_name = at < task.length;
        if !word.starts_with('-') || at + 1 == task.length {
            let role = match is_in_name {
                true => Role::Name,
                false if roots::is_absolute(word) => Role::Incidental,
                false if runs_tests && is_one_test(word) => Role::Incidental,
                false => Role::Argument,
            };
            parts.push(Part { role, text: quoted(word), slot: String::new() });
            continue;
        }
        let option = word.split(['=', ':']).next().unwrap_or(word);
        let selects = runs_tests && !is_in_name && has(vocabulary::TEST_SELECTORS, option);
        let is_setting = has(vocabulary::OPTIONS_WITH_VALUE, option);
        let is_output = has(vocabulary::OUTPUT_FILES, option);
        let is_value = |&(next_at, next): &(usize, &String)| {
            let is_plain = !next.contains(['/', '.']) && !is_in_name && option.len() > 2;
            let may_follow = option == word && next_at + 1 != task.length && !next.starts_with('-');
            may_follow
                && (selects || is_setting || is_output || is_plain || next.parse::<u32>().is_ok())
        };
        let value = rest.next_if(is_value).map(|(_, value)| format!(" {}", quoted(value)));
        let role = match is_setting {
            _ if selects || is_output || has(vocabulary::OUTPUT_OPTIONS, option) => {
                Role::Incidental
            }
            true => Role::Setting,
            false => Role::Argument,
        };
        let text = quoted(word) + &value.unwrap_or_default();
        parts.push(Part { role, text, slot: option.to_owned() });
    }
    parts
}

/// Joins the pieces of a command into a shell line that can be run from the repository's root, with
/// a `cd` to `folder` if needed.
pub fn line<'p>(folder: &str, parts: impl IntoIterator<Item = &'p Part>) -> String {
    let mut words: Vec<_> = parts.into_iter().map(|part| part.text.as_str()).collect();
    // The `--` before a task's own arguments is not needed without them.
    words.pop_if(|last| *last == "--");
    match folder {
        "" => words.join(" "),
        _ => format!("cd {} && {}", quoted(folder), words.join(" ")),
    }
}

/// Tells whether an operand of a test command is one file of tests, or one test in such a file.
fn is_one_test(operand: &str) -> bool {
    let Some((stem, ending)) = file_name(operand).rsplit_once('.') else {
        return operand.contains("::");
    };
    let stem = stem.to_lowercase();
    let is_project_file =
        ending.ends_with("proj") || has("json sln slnx toml xml yaml yml", ending);
    (stem.contains("test") || stem.contains("spec")) && !is_project_file
}

/// Quotes a word where a shell needs it. Variables and patterns stay as the shell expands them.
fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "$%*+,-./:=@_{}~".contains(c);
    if word.chars().all(is_plain) {
        return word.to_owned();
    }
    let (name, value) = match word.split_once('=') {
        Some((name, _)) if name.chars().all(|c| c.is_ascii_uppercase() || c == '_') => {
            word.split_at(name.len() + 1)
        }
        _ => ("", word),
    };
    match value.contains("$(") {
        true => format!("{name}\"{value}\""),
        false => format!("{name}{}", text::shell_word(value)),
    }
}
