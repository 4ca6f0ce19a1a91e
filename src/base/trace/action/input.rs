//! Reads a tool call's input: its shell line, its main text and its named arguments.

use serde_json::Value;

use super::tool_name::{EDITING_TOOLS, SHELL_TOOLS, ToolName};
use crate::base::hash;

/// The arguments with which a shell tool is told its working folder.
const FOLDER_ARGUMENTS: [&str; 4] = ["workdir", "cwd", "working_directory", "dir_path"];

/// Returns the shell line that a tool call runs, or `None` if the call is not to a shell.
pub fn shell_line(tool: &str, input: &Value) -> Option<String> {
    let command = argument(input, "command").or_else(|| argument(input, "cmd"));
    let is_among = |tools| ToolName(tool).has_word(tools);
    let command = command.filter(|_| !is_among(&EDITING_TOOLS)).and_then(command_line);
    command.or_else(|| main_text(input).filter(|_| is_among(&SHELL_TOOLS)).map(str::to_owned))
}

/// Returns a call's argument by its name. A call has so few that comparing their names is quicker
/// than hashing one.
fn argument<'a>(input: &'a Value, name: &str) -> Option<&'a Value> {
    input.as_object()?.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
}

/// Hashes all that a tool call asks for: its shell line, or else its whole input. The hash lets
/// [`super::Action::is_same_as`] compare calls whose input has since been shortened.
pub fn input_hash(tool: &str, input: &Value) -> String {
    hash::of(&[shell_line(tool, input).unwrap_or_else(|| input.to_string()).trim()])
}

/// Returns the working folder that a shell call gives as an argument of its own.
pub fn given_folder(input: &Value) -> Option<&str> {
    FOLDER_ARGUMENTS.iter().find_map(|name| argument(input, name)?.as_str())
}

/// Returns the argument of a tool call that names a file or a folder.
pub fn given_path(input: &Value) -> Option<&str> {
    let names_path = |name: &str| ["path", "file", "dir"].iter().any(|it| name.contains(it));
    let mut arguments = input.as_object()?.iter();
    arguments.find_map(|(name, value)| value.as_str().filter(|_| names_path(&name.to_lowercase())))
}

/// Tells whether a shell call's arguments ask for escalated permissions, which a host then asks a
/// person to approve.
pub fn asks_approval(input: &Value) -> bool {
    input.as_object().into_iter().flatten().any(|(name, value)| {
        name.ends_with("_permissions")
            && match value {
                Value::Bool(is_on) => *is_on,
                Value::String(level) => level.contains("escalated"),
                Value::Array(wanted) => !wanted.is_empty(),
                _ => false,
            }
    })
}

/// Lists a call's named arguments. An argument inside an object is named by its path, such as
/// `fields.priority`.
pub fn arguments(input: &Value) -> Vec<(String, &Value)> {
    let mut all = Vec::new();
    for (name, value) in input.as_object().into_iter().flatten() {
        match arguments(value) {
            inner if inner.is_empty() => all.push((name.clone(), value)),
            inner => all.extend(inner.into_iter().map(|(key, it)| (format!("{name}.{key}"), it))),
        }
    }
    all
}

/// Returns the one text that a tool call is about: the input itself, its only argument, or its
/// `query` or `statement` argument.
pub fn main_text(input: &Value) -> Option<&str> {
    match input {
        Value::Object(fields) if fields.len() == 1 => fields.values().next()?.as_str(),
        Value::Object(_) => argument(input, "query").or(argument(input, "statement"))?.as_str(),
        other => other.as_str(),
    }
}

/// Describes a tool call's input for a person: its command or its main text, or else all its
/// arguments as JSON.
pub fn in_brief(input: &Value) -> Option<String> {
    let command = input.get("command").and_then(command_line);
    let text = command.or_else(|| main_text(input).map(str::to_owned));
    text.or_else(|| (!input.is_null()).then(|| input.to_string()))
}

/// Returns the first word of a text, if that word is all letters and more text follows it.
pub fn opening_word(text: &str) -> Option<&str> {
    let (word, _) = text.trim().split_once(char::is_whitespace)?;
    word.chars().all(|c| c.is_ascii_alphabetic()).then_some(word)
}

/// Returns the shell line of a command that is given as a string, or as a list such as `["bash",
/// "-lc", "make"]`.
pub fn command_line(command: &Value) -> Option<String> {
    let Value::Array(words) = command else { return command.as_str().map(str::to_owned) };
    match &words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
        [_, "-c" | "-lc", line] => Some((*line).to_owned()),
        words => Some(words.join(" ")),
    }
}
